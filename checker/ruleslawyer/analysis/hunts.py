"""Steering play towards the condition under which a fault would be met, from the nearest positions known."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Fired, Found, Learnt, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.trace import Trace
from ruleslawyer.model.code import WON
from ruleslawyer.model.parts import Check
from ruleslawyer.prove.targets import steps_with
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide

_ROAMING = 0.1  # of a job's work, before the hunts
_TRYING_OUT, _LOOKING_AROUND = 0.01, 0.05  # of work: at the end of each try, and where a hunt has ended


def hunt(
    hunted: Sequence[Check],
    checks: Sequence[Check],
    known: Sequence[Check],
    traces: Sequence[Trace],
    seed: int,
    work: float,
    bench: Bench,
) -> Iterator[Verdict | Learnt]:
    """Any of the `checks` may be met on the way. A hunt may set out from where earlier ones have got."""
    with bench.arena(Guide(), work, Random(seed)) as arena, suppress(OverBudget):
        tester = Tester(bench, arena, checks, known)
        tester.deal()
        for trace in traces:
            tester.walk.add_focus(tester.retrace(trace))
        yield from tester.roam(_ROAMING * work)
        directed = Directed(arena, bench.operators)
        for place, check in enumerate(hunted):
            if arena.tree.count and check in tester.open:
                yield from _Hunt(tester, directed, check).run(arena.left / (len(hunted) - place))


def _is_won(bench: Bench, trace: Trace) -> bool:
    end = end_of(world := bench.world(trace.settings), trace)
    return end is not None and world.status(end) == WON


class _Hunt:
    def __init__(self, tester: Tester, directed: Directed, check: Check) -> None:
        self.tester, self.directed, self.check = tester, directed, check
        self.verdicts: list[Verdict] = []

    def run(self, work: float) -> Iterator[Verdict | Learnt]:
        tester, directed, bench = self.tester, self.directed, self.tester.bench
        nodes, directed.heard = range(tester.arena.tree.count), self._goes_on
        with suppress(OverBudget):
            directed.aim(bench.operators.meeting(self.check, steps_with(bench.system(), self.check)), nodes)
            directed.by_rules(nodes, work, self._try_out)
        tester.arena.tree.count = len(nodes)
        yield from self.verdicts
        leads = [one.lead for one in self.verdicts if isinstance(one, Found | Fired) and one.lead]
        if reached := [lead.line.then(lead.last) if lead.last else lead.line for lead in leads[-1:]]:
            yield from tester.try_out(tester.retrace(reached[0]), _LOOKING_AROUND)
        else:
            reached = directed.best[-1:]
            for trace in reached:
                tester.retrace(trace)
        wins = tuple(trace for trace in reached if _is_won(bench, trace))
        yield Learnt(wins=wins) if wins else Learnt(reached=tuple(reached))

    def _goes_on(self) -> bool:
        self.verdicts += self.tester.drain()
        self.tester.watch_comparisons()
        is_met = any(one.check and one.check[:2] == self.check[:2] for one in self.verdicts)
        return self.check in self.tester.open and not is_met

    def _try_out(self, nearest: int) -> None:
        """Readings and orders are compared only in random play, and luck is quickest tried there."""
        self.verdicts += self.tester.try_out(nearest, _TRYING_OUT)
