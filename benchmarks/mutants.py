"""Injects faults into the built-in games, with their errata applied, and counts those that `check` catches.

python benchmarks/mutants.py [--sample main|held-out] [--no-hints] [--faulty] [--only PATTERN] [--in-full]
"""

import argparse
import json
import re
import sys
from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path

import ruleslawyer
from mutation.mutants import GAMES, SAMPLES, Mutant, sample
from mutation.operators import OPERATORS
from mutation.sorting import CLEAN, OUTCOMES, Label, labels, outcome
from mutation.trial import Trial, trial
from ruleslawyer import limits
from ruleslawyer.schedule import launch

_BRIEF = 6  # seconds, for a mutant that is labelled as holding no fault


def tried(
    mutants: list[Mutant], known: dict[str, Label], in_full: bool, keep: Path | None, hints: bool
) -> dict[str, Trial]:
    """Each game comes first as it is. With `keep`, a run that was cut off goes on where it stopped."""
    kept = map(json.loads, keep.read_text("utf-8").splitlines()) if keep and keep.exists() else ()
    trials = {entry.pop("name"): Trial(**entry) for entry in kept}
    games = dict.fromkeys(mutant.game for mutant in mutants)
    loaders = {game: partial(ruleslawyer.load, f"{game}@1", errata="all") for game in games}
    for name, load in (loaders | {mutant.name: mutant.load for mutant in mutants}).items():
        if name not in trials:
            is_brief = not in_full and name in known and known[name].label in CLEAN
            trials[name] = trial(load(hints=hints), _BRIEF if is_brief else None)
            print(name, trials[name].seconds, *trials[name].faults[:1], file=sys.stderr)
            if keep:
                with keep.open("a", encoding="utf-8") as file:
                    print(json.dumps({"name": name, **asdict(trials[name])}), file=file)
    return trials


def report(mutants: list[Mutant], known: dict[str, Label], trials: dict[str, Trial]) -> bool:
    """Prints the table and the mutants that call for a look. Returns whether labels and `check` agree."""
    outcomes = {mutant: outcome(known.get(mutant.name), trials[mutant.name]) for mutant in mutants}
    print("| Edit | Mutants |", " | ".join(OUTCOMES), "|")
    for group in (*OPERATORS, *GAMES, "all"):
        counts = Counter(to for one, to in outcomes.items() if group in (one.kind, one.game, "all"))
        print(f"| {group} | {counts.total()} |", " | ".join(str(counts[to]) for to in OUTCOMES), "|")
    for mutant, to in outcomes.items():
        if to not in ("caught", *CLEAN):
            label, run = known.get(mutant.name), trials[mutant.name]
            print(
                f"\n{to}: {mutant.name}",
                label.reason if label else "",
                *run.faults,
                *run.suspicions,
                sep="\n  ",
            )
    alarms = [
        told for game in GAMES if game in trials for told in trials[game].faults + trials[game].suspicions
    ]
    print("\nIn the games as they are:", *alarms or ["no fault and no suspicion"], sep="\n  ")
    return not alarms and "disputed" not in outcomes.values()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", choices=SAMPLES, default="main")
    parser.add_argument("--only", metavar="PATTERN", default="", help="the mutants whose names match")
    parser.add_argument("--no-hints", action="store_true", help="ignore the games' hints")
    parser.add_argument("--faulty", action="store_true", help="only the mutants that are labelled so")
    parser.add_argument("--in-full", action="store_true", help="give every mutant the default timeout")
    parser.add_argument("--keep", metavar="FILE", type=Path, help="record the runs, and reuse those recorded")
    parser.add_argument("--diffs", action="store_true", help="print the edits, and run nothing")
    options = parser.parse_args()
    sys.setrecursionlimit(limits.STACK)
    launch.collect_seldom()
    known = labels()
    every = (mutant for game in GAMES for mutant in sample(game, SAMPLES[options.sample], known))
    mutants = [mutant for mutant in every if re.search(options.only, mutant.name)]
    if options.faulty:
        mutants = [one for one in mutants if known[one.name].label not in CLEAN]
    if options.diffs:
        print(*(f"=== {mutant.name}\n{mutant.diff}\n" for mutant in mutants), sep="\n")
        return 0
    return (
        0
        if report(mutants, known, tried(mutants, known, options.in_full, options.keep, not options.no_hints))
        else 1
    )


if __name__ == "__main__":
    sys.exit(main())
