"""Random games and their variants: every set of engines against the reference interpreter.

python benchmarks/against_reference.py [--form core] [--games 10000] [--first 0]
python benchmarks/against_reference.py --show SEED [--form core] [--variant] [--into FOLDER]
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from random_games.forms import FORMS, folder_of
from random_games.opinions import TOO_LARGE, Tally, Truth
from random_games.trials import EVERY, VARIANTS, planned, trial, variant_of

_COLUMNS = ("games", "agree", "undecided", TOO_LARGE, "disagree")


def tried(form: str, engine_sets: list[str] | None, seed: int) -> tuple[Tally, float]:
    started, (usual, kind) = time.process_time(), planned(seed, form)
    try:
        tally = trial(seed, engine_sets or usual, kind, form)
    except Exception as error:  # a crash counts as a disagreement, and must not hide the next game
        (tally := Tally()).disagree("crashes", repr(error))
    return tally, time.process_time() - started


def show(form: str, seed: int, as_variant: bool, into: Path | None) -> None:
    folder = folder_of(form, seed)
    if as_variant:
        with TemporaryDirectory() as place:
            folder = variant_of(seed, planned(seed)[1], folder, Truth(folder, folder.write(place))).folder
    if into:
        folder.write(into)
    print(folder, end="")


def print_table(counts: Counter[tuple[str, str]]) -> None:
    print(f"\n{'':<14}" + "".join(f"{column:>11}" for column in _COLUMNS))
    for who in dict.fromkeys([*EVERY, *VARIANTS, "crashes"]):
        if any(counts[who, column] for column in _COLUMNS):
            print(f"{who:<14}" + "".join(f"{counts[who, column]:>11,}" for column in _COLUMNS))
    kinds = (f"{kind} {count:,}" for (who, kind), count in counts.most_common() if who == "reference")
    print(f"\nGames by what the reference finds: {', '.join(kinds)}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--form", choices=FORMS, default="core", help="the kind of game")
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--engines", action="append", choices=EVERY, help="give every game to these")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one game")
    parser.add_argument("--variant", action="store_true", help="with --show: its variant instead")
    parser.add_argument("--into", type=Path, metavar="FOLDER", help="with --show: write its files too")
    options = parser.parse_args()
    if options.show is not None:
        show(options.form, options.show, options.variant, options.into)
        return 0
    seeds, total, seconds = range(options.first, options.first + options.games), Tally(), 0.0
    with ProcessPoolExecutor(options.processes) as pool:
        for seed, (tally, spent) in zip(
            seeds, pool.map(partial(tried, options.form, options.engines), seeds), strict=True
        ):
            total.add(tally)
            seconds += spent
            for disagreement in tally.disagreements:
                print(f"game {seed}, {disagreement}", flush=True)
    print_table(total.counts)
    print(f"{len(seeds):,} games in {seconds:,.0f} CPU seconds: {len(total.disagreements):,} disagreements.")
    return 1 if total.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
