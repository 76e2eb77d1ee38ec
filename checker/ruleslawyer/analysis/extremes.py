"""`highest` and `lowest` at full size: lines from below, proofs from above, and the gap if they do not meet.

Values are signed here, so that higher is always better.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.inferring import Refuter
from ruleslawyer.analysis.reach import Reach
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain import reasons
from ruleslawyer.explain.caveats import asking
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.results import UNKNOWN
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide

_CLIMBING = 0.75  # of work, at effort 1
_MOST_TRIALS = 30  # for one part of the settings
_PASSES = 40  # of the beam, at effort 1; a small game needs no more


class Extremes:
    def __init__(self, reach: Reach, expr: c.Expr, sign: int) -> None:
        self.reach, self.bench, self.expr, self.sign = reach, reach.bench, expr, sign
        self.refuter = Refuter(reach.bench, reach.effort, reach.proving and reach.searching)
        self.low, self.high = sorted((sign * expr.type.low, sign * expr.type.high))

    def cases(self, within: Sequence[Cube]) -> list[Case]:
        """Of those that stay open, the best comes first, since only one line is told."""
        found: list[Case] = []
        for cube in within:
            trial = self.high
            if self.reach.searching and (trace := self._climbed(cube)):
                self.reach.traces.append(trace)
                trial = self._value(trace)
            found += self._narrowed(cube, None, self.low, self.high, trial, _MOST_TRIALS)
        return sorted(found, key=lambda case: (case.answer != UNKNOWN, case.reached), reverse=True)

    def _goal(self, value: int) -> c.Expr:
        return build.compare(self.expr, ">=" if self.sign > 0 else "<=", build.number(self.sign * value))

    def _label(self, value: int) -> str:
        return self.expr.type.label(self.sign * value)

    def _value(self, trace: Trace) -> int:
        world = self.bench.world(trace.settings)
        value: int = asking(world, self.expr)(end_of(world, trace) or ())
        return self.sign * value

    def _climbed(self, cube: Cube) -> Trace | None:
        """One search that the value itself steers gets further than many that each aim one higher."""
        bench, reach, work = self.bench, self.reach, _CLIMBING * self.reach.effort
        if not (begun := bench.any_world(reach.rng, cube)):
            return None
        guide = Guide(self._goal(self.high), (build.total([self.expr], [self.sign]),))
        with suppress(Unsupported), bench.arena(guide, work, reach.rng) as arena:
            directed = Directed(arena, bench.operators)
            with suppress(OverBudget):
                directed.by_hints([arena.plant(begun[0].settings, begun[1])], work, _PASSES * reach.effort)
            traces = filter(None, [arena.take_found(), *directed.best])
            played = (x for x in traces if x.turns and end_of(bench.world(x.settings), x))
            return max(played, key=self._value, default=None)
        return None

    def _narrowed(
        self,
        cube: Cube,
        best: Case | None,
        low: int,
        high: int,
        trial: int,
        trials: int,
        may_leap: bool = True,
    ) -> Iterator[Case]:
        """The best value is `low - 1`, which `best` has reached, or else lies between `low` and `high`."""
        if low > high:
            yield replace(best, cube=cube) if best else Case(cube, "none", "No set-up gets to its end.")
            return
        if not trials:
            yield self._bounded(Case(cube), best, low, high)
            return
        for case in list(self.reach.cases(self._goal(trial), [cube])):
            if case.line:
                after = self._value(case.line) + 1
                found = replace(case, answer=self._label(after - 1), reason=reasons.NOTHING_BEYOND)
                leap = (after + high + 1) // 2 if may_leap and trial == low else after
                yield from self._narrowed(case.cube, found, after, high, leap, trials - 1, may_leap)
            elif case.answer == "no":
                middle = (low + trial) // 2 if best and may_leap else low
                yield from self._narrowed(case.cube, best, low, trial - 1, middle, trials - 1, may_leap)
            elif trial > low:  # a search that fails is dear, so from here on the steps are small
                yield from self._narrowed(case.cube, best, low, high, low, min(trials - 1, 6), may_leap=False)
            else:
                yield self._bounded(case, best, low, high)

    def _bounded(self, case: Case, best: Case | None, low: int, high: int) -> Case:
        """No line gets further. Halving finds the least value that can be proved out of reach."""
        unproved, self.refuter.traces = low - 1, [best.line] if best and best.line else []
        while unproved < high:
            middle = (unproved + high + 1) // 2
            if self.refuter.rules_out(self._goal(middle), case.cube):
                high = middle - 1
            else:
                unproved = middle
        if not best:
            return replace(case, reason=reasons.gap(None, self._label(high), self.sign, bool(case.cube)))
        if high < low:
            return replace(best, cube=case.cube)
        reason = reasons.gap(best.answer, self._label(high), self.sign, bool(case.cube))
        return replace(best, cube=case.cube, answer=UNKNOWN, reason=reason, reached=(low - 1, -high))
