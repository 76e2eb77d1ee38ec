"""Random games: odds against Storm, and reachability against Spin.

python benchmarks/second_opinions.py [--games 400] [--log FILE]

Needs stormpy, spin and gcc. With `--log`, a run that is cut short goes on where it left off.
`against_reference.py --show SEED` prints a game.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import ruleslawyer
from peers import prism, promela
from peers.formulas import TooLong
from random_games.generator import random_folder
from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import Rules
from ruleslawyer.bench import Bench
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Question, Settings
from ruleslawyer.schedule.effort import Effort

_GOALS, _GOALS_COMPARED = 40, 10


def settings_with_a_start(game: Game) -> list[Settings]:
    bench, every = Bench(game), product(*(cell.type.values for cell in game.parameter_cells))
    return [one for one in every if bench.setups.allows(one) and bench.start(bench.world(one))]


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
    return [game.won, *(build.both(*rng.sample(facts, 2 if n % 3 else 1)) for n in range(_GOALS - 1))]


def our_answers(game: Game, kind: str, goal: c.Expr) -> list[str]:
    question = Question(kind, kind, goal, game.sites[0].span, game)
    answer = ask(question, Effort(workers=0, engines=("exhaustive",)))
    return [row.answer for row in answer.table] or [answer.answer]


def against_peers(rules: Rules, seed: int, with_spin: bool, counts: Counter[str]) -> Iterator[str]:
    """The disagreements under one setting of the game."""
    rng = Random(seed)
    if not (settings := settings_with_a_start(rules.game)):
        return
    game = replace(rules.game, pins=dict(enumerate(rng.choice(settings))))
    goals = goals_in(game, rng)
    try:
        chances = sorted(enumerate(prism.best_chances(game, goals)), key=lambda pair: pair[1] in (0, 1))
        for n, theirs in chances[:_GOALS_COMPARED]:  # true fractions first: they tell most
            ours = max(map(Fraction, our_answers(game, "chance", goals[n])))
            counts["Storm: odds compared"] += 1
            if 0 < ours < 1:
                counts["Storm: odds strictly between 0 and 1"] += 1
            if ours != theirs:
                yield f"goal {n}: Storm gives {theirs}, and we give {ours}"
        counts["Storm: games"] += 1
    except TooLong:
        counts["Storm: games too long to write in PRISM"] += 1
    if not with_spin:
        return
    counts["Spin: games"] += 1
    for n, reached in enumerate(promela.reachable(game, goals[:_GOALS_COMPARED])):
        counts[f"Spin: goals {'reached' if reached else 'out of reach'}"] += 1
        if our_answers(game, "possible", goals[n]) != ["yes" if reached else "no"]:
            yield f"goal {n}: Spin says {reached}, and we do not"


def compared(seed: int, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    started = time.process_time()
    game, counts = random_folder(seed), Counter(games=1)
    rules = ruleslawyer.load(game.write(folder / str(seed)), errata=game.errata)
    disagreements = list(against_peers(rules, seed, seed % options.spin_every == 0, counts))
    return {
        "seed": seed,
        "counts": counts,
        "disagreements": disagreements,
        "seconds": time.process_time() - started,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--spin-every", type=int, default=5, metavar="N", help="run Spin on every Nth game")
    parser.add_argument("--log", type=Path)
    options = parser.parse_args()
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
