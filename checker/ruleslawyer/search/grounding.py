"""Turning a condition on a move into one on the position: for some arguments, with the rolls as wished."""

from collections.abc import Callable, Collection

from ruleslawyer.search.atoms import TOO_LARGE, disjuncts
from ruleslawyer.search.operators import is_choice
from ruleslawyer.search.relaxation import Relaxation, given
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_MOST_VALUES, _MOST_CASES = 100, 400  # of one choice and of all together, up to which they are told apart
_LARGEST_PART = 3000  # terms


class Grounder:
    """`known` are the variables that a position gives a value. `pins` are those that never change."""

    def __init__(self, known: Collection[Term], pins: dict[Term, Term]) -> None:
        self._relaxation, self._pins = Relaxation({*known, TOO_LARGE}), pins
        self._done: dict[object, dict[Term, Term]] = {}
        self._put_in = 0  # terms rewritten
        self.limit = 0  # the work from which on a condition is given up
        self._is_large: dict[Term, bool] = {}
        self._choices: dict[Term, frozenset[Term]] = {}

    @property
    def work(self) -> int:
        return self._relaxation.work + self._put_in

    def grounded(
        self, condition: Term, value: Term = TRUE, test: Callable[[Term], Term] = lambda _: TRUE
    ) -> Term:
        """The `value` has to pass the `test` too. That is put once the choices that it rests on are made."""
        done = self._done.setdefault("pins", {})
        ways, value = disjuncts(given(condition, self._pins, done)), given(value, self._pins, done)
        ways.sort(key=lambda way: way.weight)
        return t.or_(*(self._cases(self._trimmed(way), value, test, _MOST_CASES) for way in ways))

    def _trimmed(self, condition: Term) -> Term:
        if self.work > self.limit:
            return TOO_LARGE
        parts = t.conjuncts(condition)
        for part in (part for part in parts if part not in self._is_large):
            self._is_large[part] = (
                part.weight >= _LARGEST_PART and t.size([part], _LARGEST_PART) == _LARGEST_PART
            )
        return t.and_(*(TOO_LARGE if self._is_large[part] else part for part in parts))

    def _cases(self, condition: Term, value: Term, test: Callable[[Term], Term] | None, most: int) -> Term:
        if condition is FALSE:
            return FALSE
        if self.work > self.limit:
            return TOO_LARGE
        parts = t.conjuncts(condition)
        for part in parts:
            if (forced := _forced(part)) is not None:
                return self._cases(self._put(condition, *forced), self._put(value, *forced), test, most)
        if test and not self._fewest(self._choices_in(value) & self._choices_in(condition), most):
            return self._cases(t.and_(condition, test(value)), TRUE, None, most)
        if (choice := self._fewest(self._choices_in(value if test else condition), most)) is None:
            return self._relaxation.possible(condition)
        inside = self._linked(parts, {choice, *self._choices_in(value)})
        rest, members = t.and_(*(part for part in parts if part not in inside)), choice.data[1]
        cases = (
            self._cases(
                self._put(t.and_(*inside), choice, n), self._put(value, choice, n), test, most // len(members)
            )
            for n in members
        )
        return t.and_(self._cases(rest, TRUE, None, most), t.or_(*cases))

    def _fewest(self, choices: Collection[Term], most: int) -> Term | None:
        listed = [choice for choice in choices if len(choice.data[1]) <= min(most, _MOST_VALUES)]
        return min(listed, key=lambda choice: (len(choice.data[1]), choice.data[0]), default=None)

    def _linked(self, parts: list[Term], choices: set[Term]) -> list[Term]:
        """The parts that speak of the choices, or of others that those parts speak of."""
        while True:
            inside = [part for part in parts if not choices.isdisjoint(self._choices_in(part))]
            if (more := choices.union(*map(self._choices_in, inside))) == choices:
                return inside
            choices = more

    def _choices_in(self, root: Term) -> frozenset[Term]:
        found = self._choices
        for term in () if root in found else t.below([root], found):
            own = frozenset([term] if is_choice(term) else ())
            found[term] = own.union(*(found[arg] for arg in term.args))
        return found[root]

    def _put(self, term: Term, choice: Term, number: int) -> Term:
        if choice not in self._choices_in(term):
            return term
        done = self._done.setdefault((choice, number), {})
        before = len(done)
        made = given(term, {choice: t.const(number)}, done, lambda one: choice in self._choices_in(one))
        self._put_in += len(done) - before
        return made


def _forced(part: Term) -> tuple[Term, int] | None:
    """A choice, and the one value that this part leaves it."""
    if part.op == "eq" and is_choice(part.args[0]) and part.args[1].op == "const":
        return part.args[0], part.args[1].low
    if part.op == "not" and is_choice(part.args[0]):
        return part.args[0], 0
    return (part, 1) if is_choice(part) else None
