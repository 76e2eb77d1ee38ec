"""The work that speed.py measures and no command does alone. Each job imports only what it needs."""

import json
import resource
import sys
import time
from random import Random


def play(file: str, plays: str, length: str) -> object:
    """Random play as `check` does it: at each position the claims, the endings and the list of open moves."""
    from ruleslawyer.api import load
    from ruleslawyer.bench import Bench
    from ruleslawyer.execute.python.deciders import Dice
    from ruleslawyer.execute.trace import SETUP

    game, rng, made = load(file).game, Random(1), 0
    world, dice = Bench(game).world(()), Dice(rng)
    for _ in range(int(plays)):
        position = world.play(game.blank, SETUP, dice)
        for _ in range(int(length)):
            assert position
            dice.begin()
            position = world.play(position, rng.choice(world.look(position)[1]), dice)
            made += 1
    assert {mark.kind for mark in world.marks} == {"dead"}, "a fault was met"
    return made


def steps(file: str) -> object:
    """Loads and compiles a game, and asks of each fault whether one step from any position can show it."""
    from ruleslawyer import limits
    from ruleslawyer.api import load
    from ruleslawyer.bench import Bench
    from ruleslawyer.checks.proofs import prove
    from ruleslawyer.checks.verdicts import SOFTLOCK, UNWINNABLE, Never
    from ruleslawyer.front.parser import parse_fragment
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
    cleared = sum(isinstance(verdict, Never) for verdict in prove(checks, [], [], False, 1, bench))
    after = spent()
    return {
        "loading": loaded[0] - before[0],
        "checking": after[0] - loaded[0],
        "megabytes": after[1] - before[1],
        "checks": len(checks),
        "cleared": cleared,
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
    job = {job.__name__: job for job in (play, steps, export, storm)}[sys.argv[1]]
    print(json.dumps(job(*sys.argv[2:])))
