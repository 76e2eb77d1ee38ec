"""Questions about single steps, over every position that meets the known facts."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from math import ceil

from ruleslawyer.budget import Budget
from ruleslawyer.prove.solver import Refuted, ReplyStore, Solver, Unknown
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.abstraction import abstracted
from ruleslawyer.symbolic.steps import START, Step, System
from ruleslawyer.symbolic.terms import Term, Valuation

QUESTION_WORK = 4_000_000  # Z3's units for one question at effort 1: about a second
_LARGE = 1000  # terms in one condition
_DETAILS = (100, 800)  # of the outlines of a large question, which are tried before the whole
_SHARED_SIZE = 2500  # terms, after which a solver for small questions is replaced
_STRUCTURE_SIZE = 3000  # terms
_STEPS_PER_SOLVER = 8  # at least
_SMALL_SOLVERS = 4  # at most, for the actions: each takes some 20 MB
_KEPT_SIZE = 25_000  # terms in all solvers for large questions, which bounds their memory
_EMPTY_SIZE = 3000  # a solver takes as much memory as so many terms


class Prover:
    """`facts` hold in every position under the settings `among`. `store` keeps Z3's answers between runs."""

    def __init__(
        self,
        system: System,
        effort: float,
        facts: Sequence[Term] = (),
        among: Term = t.TRUE,
        store: ReplyStore | None = None,
    ) -> None:
        self.system, self.effort, self.store = system, effort, store
        self.settings = [*t.conjuncts(system.allowed), *t.conjuncts(among)]
        self.facts = list(facts)
        self.budget = Budget(float("inf"))
        self._small: dict[int, Solver] = {}
        self._large: dict[int, Solver] = {}
        self._sizes: dict[Term, int] = {}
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
        background = self._background(step, conditions)
        if self._is_small(conditions):
            with suppress(Unknown):
                return self._small_solver(step).glance(background, *conditions)
            return self._new_solver().check(background, *conditions)
        if step.number not in self._large and (refuted := self._refuted_in_outline(step, conditions)):
            return refuted
        return self._large_solver(step).check(background, *conditions)

    def glance(self, step: Step, *conditions: Term) -> Valuation | Refuted:
        """As `check`, but soon `Unknown`: tries are short, and no large step is handed to Z3 for them."""
        background = self._background(step, conditions)
        if self._is_small(conditions):
            return self._small_solver(step).glance(background, *conditions)
        if step.number in self._large:
            return self._large_solver(step).glance(background, *conditions)
        if refuted := self._refuted_in_outline(step, conditions):
            return refuted
        raise Unknown

    def model(self, step: Step, *conditions: Term) -> Valuation | None:
        answer = self.check(step, *conditions)
        return answer if isinstance(answer, Valuation) else None

    def exact_model(self, step: Step, *conditions: Term) -> Valuation | None:
        """A model that stays clear of the step's summaries if it can, since only that is sure to replay."""
        model = self.model(step, *conditions)
        if model and model(step.rough):
            return self.model(step, *conditions, t.not_(step.rough)) or model
        return model

    def _is_small(self, conditions: Sequence[Term]) -> bool:
        for condition in conditions:
            if condition.weight >= _LARGE:
                if condition not in self._sizes:
                    self._sizes[condition] = t.size([condition], _LARGE)
                if self._sizes[condition] == _LARGE:
                    return False
        return True

    def _background(self, step: Step, conditions: Sequence[Term]) -> Term:
        if step.number == START:
            return t.and_(*self.settings)
        return t.and_(*self.settings, *self._structure(conditions), *self.facts)

    @cached_property
    def _invariants(self) -> dict[Term, int]:
        """The game's own, with their sizes, the smallest first."""
        sized = {fact: t.size([fact]) for fact in self.system.invariants}
        return dict(sorted(sized.items(), key=lambda entry: entry[1]))

    def _structure(self, conditions: Sequence[Term]) -> list[Term]:
        """The game's own invariants. Where they are many, just the smallest that bear on the question."""
        sizes = self._invariants
        if sum(sizes.values()) <= _STRUCTURE_SIZE:
            return list(sizes)
        asked = frozenset[Term]().union(*map(self.support, conditions))
        near = [fact for fact in sizes if not asked.isdisjoint(self.support(fact))]
        totals = accumulate(sizes[fact] for fact in near)
        return [fact for fact, total in zip(near, totals, strict=True) if total <= _STRUCTURE_SIZE]

    def _refuted_in_outline(self, step: Step, conditions: Sequence[Term]) -> Refuted | None:
        for detail in _DETAILS:
            outlines = abstracted(conditions, detail)
            if outlines is None:
                break
            try:
                answer = self._small_solver(step).glance(self._background(step, outlines), *outlines)
            except Unknown:
                break
            if isinstance(answer, Refuted):
                core = set(answer.core)
                return Refuted(
                    [x for x, outline in zip(conditions, outlines, strict=True) if outline in core]
                )
        return None

    def _new_solver(self) -> Solver:
        return Solver(int(self.effort * QUESTION_WORK), self.budget, self.store)

    def _small_solver(self, step: Step) -> Solver:
        """Starting one takes as long as many small questions, so neighbouring steps share it."""
        steps = max(_STEPS_PER_SOLVER, ceil(len(self.system.numbers) / _SMALL_SOLVERS))
        group = step.number // steps
        if group not in self._small or self._small[group].size > _SHARED_SIZE:
            self._small[group] = self._new_solver()
        return self._small[group]

    def _large_solver(self, step: Step) -> Solver:
        """Each step has its own. Those that were used longest ago make room."""
        solver = self._large.pop(step.number, None) or self._new_solver()
        room = max(0, _KEPT_SIZE - step.size)
        while sum(other.size + _EMPTY_SIZE for other in self._large.values()) > room:
            del self._large[next(iter(self._large))]
        self._large[step.number] = solver
        return solver


def after(step: Step) -> t.Substitution:
    """Turns a condition on a position into one on the position after the step."""
    return t.replacing(step.after)
