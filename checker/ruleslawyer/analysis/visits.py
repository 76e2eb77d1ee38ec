"""Playing to the deep situations that the hints name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Learnt, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Check
from ruleslawyer.parameters.venues import settings_allowing
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide

_ROAMING = 0.12  # of work, from the situation on
_RULE_TRIES = 3  # settings, for a search that no hint steers


def visit(
    checks: Sequence[Check], known: Sequence[Check], place: int, attempt: int, work: float, bench: Bench
) -> Iterator[Verdict | Learnt]:
    """Reaches the situation of a `hint visit` or `hint hopeless`, tries every move there, and roams on."""
    game, hint, rng = bench.game, bench.game.hints[place], Random(f"{place} {attempt} {work}")
    own, winning = (hint.by,) if hint.by else (), tuple(one.expr for one in game.hinted("progress"))
    steering = [own, own + winning] if own else [winning, ()]  # what lies deep often lies on the way to a win
    goal = hint.expr
    if hint.kind == "hopeless":  # a game that is over is no soft-lock, however hopeless
        goal = build.both(goal, game.has_status(c.PLAYING))
    guide, system = Guide(goal, steering[attempt % 2]), bench.system()
    with bench.arena(guide, work + _ROAMING, rng) as arena:
        tester, condition = Tester(bench, arena, checks, known), system.holds(hint.expr)
        directed, limit = Directed(arena, bench.operators), arena.limit(work)
        worlds = map(bench.world, settings_allowing(bench.setups, condition, rng))
        roots = (arena.plant(world.settings, x) for world in worlds if (x := bench.start(world)) is not None)
        with suppress(OverBudget):
            # The situation may need a reading that its condition does not name, so the first tries are short.
            for number, root in enumerate(roots):
                arena.machine.budget.spend(0.005)
                tester.watch_comparisons()
                if guide.progress:
                    directed.by_hints([root], arena.left - limit, 1 + number)
                else:
                    directed.aim(bench.operators.condition(hint.expr), [root])
                    directed.by_rules([root], min(work / _RULE_TRIES, arena.left - limit))
                yield from tester.drain()
                if not arena.goes_on(limit):
                    break
            if trace := arena.take_found():
                yield Learnt(visits=((place, trace),))
                yield from tester.try_out(tester.retrace(trace), _ROAMING)
        yield from tester.drain()
