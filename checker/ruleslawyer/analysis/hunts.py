"""Steering play towards the condition under which a fault would be met, from the nearest positions known."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Learnt, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.trace import Trace
from ruleslawyer.model.parts import Check
from ruleslawyer.prove.targets import steps_with
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide

_ROAMING = 0.1  # of a job's work, before the hunts
_TRYING_OUT = 0.02  # of work, at the end of each try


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
        directed, count = Directed(arena, bench.operators), arena.tree.count
        for place, check in enumerate(hunted):

            def is_open(check: Check = check) -> bool:
                verdicts.extend(tester.drain())
                tester.watch_comparisons()
                return check in tester.open and not any(
                    one.check and one.check[:2] == check[:2] for one in verdicts
                )

            def try_out(nearest: Trace) -> None:
                """Readings and orders are compared only in random play, and luck is quickest tried there."""
                verdicts.extend(tester.try_out(tester.retrace(nearest), _TRYING_OUT))

            if count and is_open():
                directed.heard = is_open
                directed.aim(bench.operators.meeting(check, steps_with(bench.system(), check)), range(count))
                directed.by_rules(range(count), arena.left / (len(hunted) - place), try_out)
                arena.tree.count = count
            yield from verdicts
            verdicts.clear()
