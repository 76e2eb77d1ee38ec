"""How much time and memory it takes to refuse each game that is past a limit on size.

python benchmarks/refusals.py    (needs a Unix)
"""

import os
import subprocess
import sys
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from front.oversized import PAST_THE_LIMITS, long_games

_SECONDS, _BAD_INPUT = 2, 2
_LENGTHS = {20_000: _SECONDS, 199_000: inf}  # words, and the seconds promised for them
_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def refused(name: str, text: str, within: float = _SECONDS) -> bool:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "game.rules")).write_text(text)
        command = [sys.executable, "-m", "ruleslawyer", "check", str(path)]
        _, status, used = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    seconds, status = used.ru_utime + used.ru_stime, os.waitstatus_to_exitcode(status)
    print(f"{name:28} {seconds:5.2f} CPU s {used.ru_maxrss / _PER_MEGABYTE:5.0f} MB  exit {status}")
    return seconds <= within and status == _BAD_INPUT


def main() -> int:
    passed = [refused(name, text) for name, (text, _) in PAST_THE_LIMITS.items()]
    for words, within in _LENGTHS.items():
        passed += [
            refused(f"{name}, {words:,} words", text, within) for name, text in long_games(words).items()
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
