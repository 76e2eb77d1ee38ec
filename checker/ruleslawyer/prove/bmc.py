"""Bounded search: all plays of up to so many moves, as one formula. It finds the shortest line."""

from collections.abc import Sequence

from ruleslawyer.budget import Budget
from ruleslawyer.execute.trace import Lead
from ruleslawyer.prove.prover import QUESTION_WORK
from ruleslawyer.prove.solver import ReplyStore, Solver, Unknown
from ruleslawyer.prove.targets import Target, played
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, System
from ruleslawyer.symbolic.terms import Term, Valuation

_DEEPEST = 16
_TERMS = 30_000  # in the whole formula, at effort 1


class BMC:
    def __init__(self, system: System, effort: float, store: ReplyStore | None = None) -> None:
        self.system, self.effort = system, effort
        self.steps = [system.step(number) for number in system.numbers]
        self.budget = Budget(0)
        self.solver = Solver(int(effort * QUESTION_WORK / 2), self.budget, store)
        size = t.size(term for step in self.steps for term in (step.happens, *step.after.values()))
        self.deepest = min(_DEEPEST, int(effort * _TERMS / (1 + size))) if self.steps else 0
        start = system.step(START)
        self._legal = [t.and_(start.happens, t.not_(start.rough))]
        self._views = [self._view(0, {cell: start.after.get(cell, cell) for cell in system.cells})]
        self._picks: list[Term] = []

    def _view(self, depth: int, state: dict[Term, Term]) -> t.Substitution:
        """Terms as they are after so many moves, with rolls and choices of their own."""
        fixed = state | {parameter: parameter for parameter in self.system.parameters}
        return t.Substitution(lambda x: fixed.get(x) or t.variable(f"{x.data[0]}@{depth}", x.data[1]))

    def _deepen(self) -> None:
        view, depth = self._views[-1], len(self._views)
        pick = t.variable(f"pick@{depth}", range(len(self.steps)))
        legal, state = [], {cell: view(cell) for cell in self.system.cells}
        for number, step in enumerate(self.steps):
            taken, can = t.eq(pick, t.const(number)), view(t.and_(step.happens, t.not_(step.rough)))
            legal.append(t.and_(taken, can))
            if can is t.FALSE:
                continue
            for cell, new in step.after.items():
                state[cell] = t.ite(taken, t.narrow(view(new), cell.low, cell.high), state[cell])
        self._legal.append(t.or_(*legal))
        self._picks.append(pick)
        self._views.append(self._view(depth, state))

    def find(self, targets: Sequence[Target], among: Term = t.TRUE) -> tuple[Lead | None, int]:
        """A shortest play to one of the targets under settings `among`; and how many moves were ruled out."""
        self.budget.left = self.effort * QUESTION_WORK / 2
        for depth in range(self.deepest + 1):
            if depth == len(self._views):
                self._deepen()
            for target in targets:
                try:
                    model = self.solver.model(
                        among, *self._legal[: depth + 1], self._views[depth](target.condition)
                    )
                except Unknown:
                    return None, depth
                if model:
                    return self._lead(model, depth, target), depth
        return None, self.deepest + 1

    def _lead(self, model: Valuation, depth: int, target: Target) -> Lead:
        def at(moment: int, roots: Sequence[Term]) -> Valuation:
            return Valuation({x: model(self._views[moment](x)) for x in t.variables(*roots)})

        path = [(self.system.step(START), model)]
        for moment in range(depth):
            step = self.steps[model(self._picks[moment])]
            path.append((step, at(moment, step.terms)))
        return played(self.system, path, target, at(depth, [target.condition, *target.step.terms]))
