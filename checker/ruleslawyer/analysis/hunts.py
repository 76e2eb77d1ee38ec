"""Steering play towards the condition under which a fault would be met, from the nearest positions known."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Learnt, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.model.parts import Check
from ruleslawyer.prove import candidates
from ruleslawyer.prove.targets import at_position, targets
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.heuristic import heuristic
from ruleslawyer.search.outline import outline
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge

_ROAMING = 0.1  # of a job's work, before the hunts
_TRYING_OUT = 0.2  # of a hunt's


def hunt(
    hunted: Sequence[Check],
    checks: Sequence[Check],
    known: Sequence[Check],
    learnt: Learnt,
    seed: int,
    work: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """Any of the `checks` may be met on the way."""
    with bench.arena(Guide(), work, Random(seed)) as arena, suppress(OverBudget):
        tester, verdicts = Tester(bench, arena, checks, known), list[Verdict]()
        tester.deal()
        for trace in learnt.traces:
            tester.walk.add_focus(tester.retrace(trace))
        yield from tester.roam(_ROAMING * work)
        for place, check in enumerate(hunted):

            def is_open(check: Check = check) -> bool:
                verdicts.extend(tester.drain())
                tester.watch_comparisons()
                return check in tester.open and not any(
                    one.check[:2] == check[:2] for one in verdicts if one.check
                )

            share, count = arena.left / (len(hunted) - place), arena.tree.count
            if not is_open() or not count or not (goals := _goals(bench, check, known, learnt.facts)):
                continue
            directed = Directed(arena, bench.system(), is_open)
            # Of two goals, the one with more parts has lost less of the condition.
            goal = max(arena.rng.choices(goals, k=2), key=lambda one: len(t.conjuncts(one)))
            directed.steer(heuristic(bench.system(), goal))
            directed.by_width(range(count), (1 - _TRYING_OUT) * share)
            is_met, nearest = not is_open(), arena.trace(directed.best[0])
            arena.tree.count = count  # what the hunt has kept is of no use to the next
            if not is_met:  # readings and orders are compared only in random play
                verdicts += tester.try_out(tester.retrace(nearest), _TRYING_OUT * share)
            yield from verdicts
            verdicts.clear()
        yield from verdicts


def _goals(bench: Bench, check: Check, known: Sequence[Check], facts: Sequence[t.Term]) -> list[t.Term]:
    """Being stuck is hard to aim at. It often begins where something that should always hold does not."""
    system, ways = bench.system(), []
    with suppress(TooLarge):
        if check.kind == "stuck":
            ways = [at_position(t.not_(fact)) for fact in candidates.stated(system) if fact not in facts]
        ways = ways or targets(system, check, known)
    cells = {*system.cells, *system.parameters}
    return list(dict.fromkeys(outline(way.condition, cells, way.step.arguments) for way in ways))
