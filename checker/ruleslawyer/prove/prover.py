"""Questions about single steps, over every position that meets the known facts."""

from collections.abc import Sequence

from ruleslawyer.budget import Budget
from ruleslawyer.prove.solver import Refuted, Solver
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, Step, System
from ruleslawyer.symbolic.terms import Term, Valuation

QUESTION_WORK = 4_000_000  # Z3's units for one question at effort 1: about a second
_SHARED_SIZE = 4000  # terms


class Prover:
    """`facts` hold in every position under the settings `among`. Small steps share a solver."""

    def __init__(
        self, system: System, effort: float, facts: Sequence[Term] = (), among: Term = t.TRUE
    ) -> None:
        self.system, self.effort = system, effort
        self.settings = [*t.conjuncts(system.allowed), *t.conjuncts(among)]
        self.facts = list(facts)
        self.budget = Budget(float("inf"))
        self._solvers: dict[Step, Solver] = {}
        self._newest: Solver | None = None
        self._supports: dict[Term, frozenset[Term]] = {}

    def allow(self, questions: float) -> None:
        """Starts a new budget, worth so many hard questions."""
        self.budget.left = questions * self.effort * QUESTION_WORK

    def support(self, term: Term) -> frozenset[Term]:
        if term not in self._supports:
            self._supports[term] = frozenset(t.variables(term))
        return self._supports[term]

    def check(self, step: Step, *conditions: Term) -> Valuation | Refuted:
        """The conditions, with the facts. Before the set-up there is no position, so no fact applies."""
        if step not in self._solvers:
            if self._newest is None or self._newest.size > _SHARED_SIZE:
                self._newest = Solver(int(self.effort * QUESTION_WORK), self.budget)
            self._solvers[step] = self._newest
        facts = [] if step.number == START else self.facts
        return self._solvers[step].check(t.and_(*self.settings, *facts), *conditions)

    def model(self, step: Step, *conditions: Term) -> Valuation | None:
        answer = self.check(step, *(part for condition in conditions for part in t.conjuncts(condition)))
        return answer if isinstance(answer, Valuation) else None

    def exact_model(self, step: Step, *conditions: Term) -> Valuation | None:
        """A model that stays clear of the step's summaries if it can, since only that is sure to replay."""
        model = self.model(step, *conditions)
        if model and model(step.rough):
            return self.model(step, *conditions, t.not_(step.rough)) or model
        return model


def after(step: Step) -> t.Substitution:
    """Turns a condition on a position into one on the position after the step."""
    return t.replacing(step.after)
