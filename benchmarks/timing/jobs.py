"""The work that speed.py measures and no command does alone. Each job imports only what it needs."""

import json
import resource
import sys
import time
from itertools import cycle
from random import Random

LONGEST_PLAY = 200  # moves
_WORLDS = 8


def play(file: str, moves: str) -> object:
    """Random play as `release_play` does it, on this checkout. Returns {"moves": n, "seconds": s}."""
    from ruleslawyer import limits
    from ruleslawyer.api import load
    from ruleslawyer.bench import Bench
    from ruleslawyer.execute.wasm.transfer import cells_of
    from ruleslawyer.search.guide import Guide
    from ruleslawyer.search.random_walk import RandomWalk

    sys.setrecursionlimit(limits.STACK)
    bench, rng = Bench(load(file).game), Random(1)
    with bench.arena(Guide(), float("inf"), rng) as arena:
        walk = arena.machine.new(RandomWalk, arena.tree, cells_of(arena.machine, ()), [0])
        for world, start in filter(None, (bench.any_world(rng) for _ in range(_WORLDS))):
            walk.add_root(arena.plant(world.settings, start))
        started = time.perf_counter()
        walk.play(int(moves), 1 + LONGEST_PLAY)
        return {"moves": walk.moves, "seconds": time.perf_counter() - started}


def release_play(file: str, moves: str) -> object:
    """Random play on the release: at each position the claims, the endings and one of all open moves.

    A play starts again at its end, at a fault or after 200 moves. Its set-up counts as a move.
    """
    from ruleslawyer.run.deciders import Dice
    from ruleslawyer.run.world import SETUP

    from ruleslawyer.api import load
    from ruleslawyer.bench import Bench

    bench, rng = Bench(load(file).game), Random(1)
    worlds = [found for _ in range(_WORLDS) if (found := bench.any_world(rng))]
    dice, made, wanted = Dice(rng), 0, int(moves)
    started = time.perf_counter()
    for world, start in cycle(worlds):
        dice.begin()
        position = world.play(start, SETUP, dice)
        made += 1
        for _ in range(LONGEST_PLAY):
            if position is None or not (open_moves := world.look(position)[1]):
                break
            dice.begin()
            position = world.play(position, rng.choice(open_moves), dice)
            made += 1
        if made >= wanted:
            break
    return {"moves": made, "seconds": time.perf_counter() - started}


def steps(file: str) -> object:
    """Loads and compiles a game, and asks of each fault whether one step from any position can show it."""
    from ruleslawyer import limits
    from ruleslawyer.analysis.proofs import screen
    from ruleslawyer.analysis.verdicts import Never
    from ruleslawyer.api import load
    from ruleslawyer.bench import Bench
    from ruleslawyer.front.parser import parse_fragment
    from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE
    from ruleslawyer.schedule import launch

    def spent() -> tuple[float, float]:
        return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    sys.setrecursionlimit(limits.STACK)
    launch.collect_seldom()  # as the commands do
    parse_fragment("warm-up", "1", "lone_expression")  # reading the grammar is the same for any game
    before = spent()
    bench = Bench(game := load(file).game)
    bench.world(())
    loaded = spent()
    checks = [check for check in game.checks if check.kind != "dead" and check not in (SOFTLOCK, UNWINNABLE)]
    cleared = [verdict for verdict in screen(checks, [], [], False, 1, bench) if isinstance(verdict, Never)]
    after = spent()
    return {
        "loading": loaded[0] - before[0],
        "checking": after[0] - loaded[0],
        "megabytes": after[1] - before[1],
        "checks": len(checks),
        "cleared": len(cleared),
    }


def export(language: str, file: str, *questions: str) -> object:
    """The game in a peer's language, with one goal for each question."""
    from peers.prism import prism
    from peers.promela import promela
    from ruleslawyer.api import load, typed

    rules = load(file)
    goals = [typed(rules, question).expr for question in questions]
    return {"prism": prism, "promela": promela}[language](rules.game, goals)


def storm(file: str, label: str) -> object:
    import stormpy  # type: ignore[import-untyped]  # under the GPL, so only for development

    program = stormpy.parse_prism_program(file)
    properties = stormpy.parse_properties(f'Pmax=? [F "{label}"]', program)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    chance = stormpy.model_checking(model, properties[0])[model.initial_states[0]]
    return {"chance": str(chance).split()[0], "states": model.nr_states}


if __name__ == "__main__":
    job = {job.__name__: job for job in (play, release_play, steps, export, storm)}[sys.argv[1]]
    print(json.dumps(job(*sys.argv[2:])))
