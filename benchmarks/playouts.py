"""Holds `simulate` against OpenSpiel: playouts a second, and on small boards position counts and game values.

It needs `pip install open_spiel cvxpy`, and exits with 1 if a target is missed or an answer differs.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from math import sqrt
from pathlib import Path

import pyspiel
from open_spiel.python.algorithms import get_all_states, minimax, value_iteration

import ruleslawyer
from timing.meter import Failed, data, measure

GAMES = Path(__file__).parent / "games"
PLAYS = {"tic_tac_toe": 10_000_000, "connect_four": 1_500_000, "pig": 1_500_000}
SMALL = [
    ("tic_tac_toe", {}, {}),
    ("connect_four", {"columns": 4, "rows": 4}, {"columns": 4, "rows": 4}),
    ("pig", {"target": 10}, {"winscore": 10}),
    ("pig", {"target": 20}, {"winscore": 20}),
]
# A search of one simulation is one call of the evaluator, whose playouts all run in C++.
ROLLOUTS = """
import sys, pyspiel
game, plays = pyspiel.load_game(sys.argv[1]), int(sys.argv[2])
bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(plays, 1), 2, 1, 1000, False, 1, False)
print(bot.mcts_search(game.new_initial_state()).total_reward)
"""
BOTS = """
import sys, pyspiel
game, plays = pyspiel.load_game(sys.argv[1]), int(sys.argv[2])
bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
print(sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, n)[0] for n in range(plays)) / plays)
"""
_SECONDS = 1800

Row = tuple[str, str, str, bool]


def speed(game: str, plays: int) -> Iterator[Row]:
    """Whole processes, by CPU time. The bots get a tenth of the plays, since they are the slower."""
    flags = [
        "--player",
        "random",
        "--plays",
        plays,
        "--workers",
        1,
        "--timeout",
        _SECONDS,
        "--effort",
        "normal",
    ]
    command = [sys.executable, "-m", "ruleslawyer", "simulate", GAMES / f"{game}.rules", *flags, "--json"]
    ours = measure(command, _SECONDS)
    rollouts = measure([sys.executable, "-c", ROLLOUTS, game, plays], _SECONDS)
    bots = measure([sys.executable, "-c", BOTS, game, plays // 10], _SECONDS)
    if ours.status or data(ours)["plays"] != plays:
        raise Failed(ours)
    rate, peers = plays / ours.cpu, (plays / rollouts.cpu, plays // 10 / bots.cpu)
    yield (
        f"{game}, playouts a second",
        f"{rate:,.0f} ({rate / max(peers):.2f} times)",
        f"{peers[0]:,.0f} by rollouts, {peers[1]:,.0f} by bots",
        rate >= max(peers),
    )
    first, second = (seat["share"] for seat in data(ours)["seats"].values())
    agrees = abs(first - second - data(rollouts)) < 4 * sqrt(2 / plays)
    yield f"{game}, first seat's edge at random", f"{first - second:.4f}", f"{data(rollouts):.4f}", agrees


def answers(game: str, constants: dict[str, int], parameters: dict[str, int]) -> Iterator[Row]:
    """A game's value is the first seat's chance of winning less the second's, under best play."""
    with tempfile.TemporaryDirectory() as folder:
        text = (GAMES / f"{game}.rules").read_text("utf-8")
        for name, value in constants.items():
            text = re.sub(rf"const {name} = \d+", f"const {name} = {value}", text)
        (path := Path(folder, "small.rules")).write_text(text, "utf-8")
        rules = ruleslawyer.load(path)
    peer, title = (
        pyspiel.load_game(game, parameters),
        ", ".join([game, *(f"{k} {v}" for k, v in constants.items())]),
    )

    def asked(question: str) -> ruleslawyer.Answer:
        return ruleslawyer.ask(rules, question, effort="normal", timeout=_SECONDS)

    ours = re.search(
        r"([\d,]+) positions", asked("terminates" if game != "pig" else "highest at_stake").reason
    )
    states = get_all_states.get_all_states(peer, to_string=str, stop_if_encountered=True)
    yield (
        f"{title}, positions",
        ours[1] if ours else "unknown",
        f"{len(states):,}",
        bool(ours) and ours[1] == f"{len(states):,}",
    )

    seats = ruleslawyer.simulate(rules, players="random", plays=1).players
    chances = [asked(f"chance wins({seat}) for {seat}") for seat in seats]
    if game == "pig":
        theirs = value_iteration.value_iteration(peer, -1, 1e-12, cyclic_game=True)[
            str(peer.new_initial_state())
        ]
    else:
        theirs = minimax.alpha_beta_search(peer)[0]
    if not all(chance.settled for chance in chances):
        yield f"{title}, value", "unknown", f"{theirs:.9f}", False
        return
    value = float(Fraction(chances[0].answer) - Fraction(chances[1].answer))
    yield f"{title}, value", f"{value:.9f}", f"{theirs:.9f}", abs(value - theirs) < 1e-8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=("speed", "answers"), default=("speed", "answers"))
    parser.add_argument("--share", type=float, default=1, help="of the usual number of plays")
    options, all_hold = parser.parse_args(), True
    groups = {
        "speed": (row for game, plays in PLAYS.items() for row in speed(game, int(plays * options.share))),
        "answers": (row for small in SMALL for row in answers(*small)),
    }
    print("| What | ruleslawyer | OpenSpiel | Holds |\n|---|---|---|---|")
    for group in options.rows:
        for *cells, holds in groups[group]:
            print(f"| {' | '.join(cells)} | {'yes' if holds else '**no**'} |", flush=True)
            all_hold &= holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
