"""Loads and compiles many damaged games, and lists those that give a traceback or are slow.

python benchmarks/fuzzing.py [COUNT]
"""

import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import ruleslawyer
from front.mangling import mangled
from ruleslawyer.execute.python.program import Program

_SLOW = 2  # CPU seconds


def outcome(path: Path) -> str:
    started = time.process_time()
    try:
        Program(ruleslawyer.load(path, errata="all").game)
        result = "loaded"
    except ruleslawyer.RulesError as error:
        result = "refused" if str(error) else "refused without a message"
    except Exception as error:
        result = repr(error)
    return "slow" if time.process_time() - started > _SLOW else result


def main(count: int) -> int:
    outcomes, sound = Counter[str](), {"loaded", "refused"}
    with TemporaryDirectory() as folder:
        for seed in range(count):
            (path := Path(folder, "game.rules")).write_text(mangled(seed), "utf-8")
            outcomes[result := outcome(path)] += 1
            if result not in sound:
                print(f"seed {seed}: {result}", flush=True)
    print(dict(outcomes))
    return 1 if outcomes.keys() - sound else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1000))
