"""Measures `coverage --repairs`. docs/reference/repairs.md has the method.

python benchmarks/repairs.py games            the first editions, and the repairs known to be in them
python benchmarks/repairs.py random [COUNT]   against the reference interpreter, on files edited as by hand
"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import ruleslawyer
from random_games.generator import random_folder
from reference import Game, NoStart, TooLarge
from ruleslawyer.repairs.plan import Trial
from ruleslawyer.repairs.safeguards import Safeguard
from ruleslawyer.repairs.variants import Workshop
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.stack import deep_stack

# By game, the rules that a model's reading found to decide something for the rulebook.
_KNOWN = {
    "mine": ("advance", "mission_done", "first_player"),
    "choranat": ("roll_letter", "quick", "no_adding_up"),
    "hidden-leaders": (),
    "joan-of-arc": (),
}
_GROUPS = ("repairs", "undecided")
_NO_FAULTS = ("dead", "unbounded", "wording", "unprinted")
_SCALES = {"exhaustive": 1, "search": 0.02}  # a search spends all its work, however small the game


def games() -> int:
    print("| Game | Listed | Undecided | CPU seconds | Known repairs |\n|---|--:|--:|--:|---|")
    for game, known in _KNOWN.items():
        command = ["coverage", f"{game}@1", "--repairs", "--json", "--effort", "normal", "--timeout", "3000"]
        before = os.times()
        output = subprocess.run([sys.executable, "-m", "ruleslawyer", *command], capture_output=True).stdout
        found, seconds = json.loads(output), sum(os.times()[2:4]) - sum(before[2:4])
        groups = {entry["rule"]: group for group in _GROUPS[::-1] for entry in found[group]}
        told = ", ".join(f"{rule}: {groups.get(rule, 'absent')}" for rule in known)
        counts = " | ".join(str(len(found[group])) for group in _GROUPS)
        print(f"| {game} | {counts} | {seconds:.0f} | {told} |", flush=True)
    return 0


def by_hand(safeguard: Safeguard) -> str | None:
    """What an author would write in its place, for the kinds that are edited within one line."""
    at, kind = safeguard.at, safeguard.kind
    if kind in ("guard", "alternative"):
        return "true" if kind == "guard" else "false"
    if at.kind in ("lowest", "highest", "prefer", "players_choose"):
        return "prefer true"
    if kind == "clamp" and len(operands := at.parts[1].parts) == 2:
        return next((f"({x.written})" for x in operands if f"`{x.written}`" not in safeguard.detail), None)
    return None


def faults(path: Path, folder: Any) -> set[Any]:
    found = Game(path, errata=folder.errata, settings=folder.settings).findings()
    return {one for one in found if one.kind not in _NO_FAULTS}


def has_new_fault(safeguard: Safeguard, path: Path, folder: Any, own: set[Any]) -> bool | None:
    at, span = safeguard.at, safeguard.at.span
    old = Path(span.file).read_text("utf-8")
    lines = old.split("\n")
    head, tail = lines[span.line - 1][: span.column - 1], lines[span.line - 1][span.column - 1 :]
    if (new := by_hand(safeguard)) is None or not tail.startswith(at.written):
        return None
    lines[span.line - 1] = head + new + tail.removeprefix(at.written)
    Path(span.file).write_text("\n".join(lines), "utf-8")
    try:
        ruleslawyer.load(path, errata=folder.errata, settings=folder.settings)
        return bool(faults(path, folder) - own)
    except (NoStart, TooLarge, ruleslawyer.RulesError):
        return None
    finally:
        Path(span.file).write_text(old, "utf-8")


def verdicts(seed: int, place: str) -> Iterator[tuple[str, str]]:
    path = (folder := random_folder(seed)).write(place)
    try:
        own = faults(path, folder)
    except (NoStart, TooLarge):
        return
    rules = ruleslawyer.load(path, errata=folder.errata, settings=folder.settings)
    shop = Workshop(rules.game, rules.names.sources, {})
    truths = [has_new_fault(one.safeguard, path, folder, own) for one in shop.cited]
    for engine, scale in _SCALES.items():
        trial = Trial(shop, range(len(truths)), Effort(3000, 0, (engine,), scale=scale))
        trial.lay_out()
        trial.queue.run()
        for number, truth in enumerate(truths):
            is_cleared = number in trial.settled and not trial.settled[number].problem
            said = True if number in trial.needed else False if is_cleared else None
            if truth is not None and said is not None and said != truth:
                print(f"seed {seed}, {engine}: `{shop.cited[number].safeguard.quote}`", flush=True)
                yield engine, "wrong"
            elif truth is not None:
                yield (
                    engine,
                    {True: "listed", False: "cleared", None: "missed" if truth else "undecided"}[said],
                )


@deep_stack()
def random_games(count: int) -> int:
    counts = Counter[tuple[str, str]]()
    for seed in range(count):
        with TemporaryDirectory() as place:
            counts.update(verdicts(seed, place))
    for (engine, outcome), times in sorted(counts.items()):
        print(f"{engine}: {times} {outcome}")
    return 1 if any(outcome == "wrong" for _, outcome in counts) else 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["games"]:
            sys.exit(games())
        case ["random", *count]:
            sys.exit(random_games(int(count[0]) if count else 60))
        case _:
            sys.exit(__doc__)
