"""Random games: Z3 and search against exhaustive play, odds against Storm, reachability against Spin.

python benchmarks/second_opinions.py [--games 2000] [--log FILE]

Needs stormpy, spin and gcc. With `--log`, a run that is cut short goes on where it left off.
`--show SEED` prints one game.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import ruleslawyer
from peers import prism, promela
from peers.formulas import TooLong
from random_games.generator import random_game
from random_games.opinions import EXHAUSTIVE, RIVALS, Reference, worlds
from ruleslawyer.api import Rules
from ruleslawyer.effort import Effort
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Question
from ruleslawyer.questions.plan import ask

_GOALS, _GOALS_COMPARED = 40, 10


def goals_in(game: Game, rng: Random) -> list[c.Expr]:
    """A win, and some cells having some values, alone and in pairs."""
    facts = []
    for cell in game.cells[1:]:
        key = tuple(
            build.constant(i.sort, i.typed(n)) for i, n in zip(cell.variable.indices, cell.key, strict=True)
        )
        read = c.Read(cell.type, cell.variable, key)
        facts += [
            build.compare(read, "==", build.constant(cell.type.sort, value)) for value in cell.type.values
        ]
    return [game.won, *(build.both(*rng.sample(facts, 1 + (n % 3 > 0))) for n in range(_GOALS - 1))]


def our_answers(game: Game, kind: str, goal: c.Expr) -> list[str]:
    answer = ask(Question(kind, kind, goal, game.sites[0].span, game), Effort(workers=0, engines=EXHAUSTIVE))
    return [row.answer for row in answer.table] or [answer.answer]


def against_peers(rules: Rules, seed: int, with_spin: bool, counts: Counter[str]) -> Iterator[str]:
    """The disagreements under one setting of the game."""
    rng = Random(seed)
    if not (settings := [values for _, values in worlds(rules.game)]):
        return
    game = replace(rules.game, pins=dict(enumerate(rng.choice(settings))))
    goals = goals_in(game, rng)
    try:
        chances = sorted(enumerate(prism.best_chances(game, goals)), key=lambda pair: pair[1] in (0, 1))
        for n, theirs in chances[:_GOALS_COMPARED]:  # true fractions first: they tell most
            ours = max(map(Fraction, our_answers(game, "chance", goals[n])))
            counts["Storm: odds compared"] += 1
            counts["Storm: odds strictly between 0 and 1"] += 0 < ours < 1
            yield from [f"goal {n}: Storm gives {theirs}, and we give {ours}"] * (ours != theirs)
        counts["Storm: games"] += 1
    except TooLong:
        counts["Storm: games too long to write in PRISM"] += 1
    for n, reached in enumerate(promela.reachable(game, goals[:_GOALS_COMPARED]) if with_spin else []):
        counts["Spin: games"] += n == 0
        counts[f"Spin: goals {'reached' if reached else 'out of reach'}"] += 1
        if our_answers(game, "possible", goals[n]) != ["yes" if reached else "no"]:
            yield f"goal {n}: Spin says {reached}, and we do not"


def compared(seed: int, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    started = time.process_time()
    (path := folder / f"game{seed}.rules").write_text(random_game(seed))
    rules = ruleslawyer.load(path, errata="all")
    reference, counts, disagreements = Reference(rules), Counter(games=1), []
    counts.update(
        f"found by play: {key[0]}" for key, verdict in reference.verdicts.items() if verdict == "found"
    )
    counts["games too large to play out"] += "unknown" in reference.verdicts.values()
    for engines in RIVALS if seed % options.search_every == 0 else RIVALS[:1]:
        comparison, name = reference.against(engines), " and ".join(engines)
        counts[f"{name}: games"] += 1
        counts.update({f"{name}: {what}": n for what, n in comparison.counts.items()})
        disagreements += [f"{name}: {one}" for one in comparison.disagreements]
    if seed % options.storm_every == 0:
        disagreements += against_peers(rules, seed, seed % options.spin_every == 0, counts)
    return {
        "seed": seed,
        "counts": counts,
        "disagreements": disagreements,
        "seconds": time.process_time() - started,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--search-every", type=int, default=8, metavar="N", help="search in every Nth game")
    parser.add_argument("--storm-every", type=int, default=5, metavar="N")
    parser.add_argument("--spin-every", type=int, default=25, metavar="N", help="a multiple of --storm-every")
    parser.add_argument("--log", type=Path)
    parser.add_argument("--show", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.show is not None:
        print(random_game(options.show), end="")
        return 0
    seeds = range(options.first, options.first + options.games)
    with TemporaryDirectory() as folder, (options.log or Path(folder, "log")).open("a+", buffering=1) as log:
        log.seek(0)
        records = {record["seed"]: record for record in map(json.loads, log)}
        for seed in seeds:
            if seed not in records:
                try:
                    records[seed] = compared(seed, options, Path(folder))
                except Exception as error:  # a crash counts against us, and must not hide the next game
                    records[seed] = {"seed": seed, "counts": {}, "disagreements": [repr(error)], "seconds": 0}
                print(json.dumps(records[seed]), file=log)
            for disagreement in records[seed]["disagreements"]:
                print(f"game {seed}: {disagreement}", flush=True)
    totals = sum((Counter(records[seed]["counts"]) for seed in seeds), Counter[str]())
    totals["CPU seconds, without Spin"] = round(sum(records[seed]["seconds"] for seed in seeds))
    totals["disagreements and crashes"] = sum(len(records[seed]["disagreements"]) for seed in seeds)
    for name, count in sorted(totals.items()):
        print(f"{count:>8,}  {name}")
    return 1 if totals["disagreements and crashes"] else 0


if __name__ == "__main__":
    sys.exit(main())
