"""Conditions with every roll and choice taken to go as wished, so that only the position decides them."""

from collections.abc import Callable, Collection

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_LARGEST_NUMBER = 1 << 40


class Relaxation:
    """`known` are the variables that a position gives a value. Any other may be whatever suits."""

    def __init__(self, known: Collection[Term]) -> None:
        self.known = known
        self.work = 0  # terms looked at
        self._free: dict[Term, bool] = {}
        self._possible: dict[tuple[Term, bool], Term] = {}
        self._bounds: dict[tuple[Term, bool], Term] = {}

    def is_free(self, root: Term) -> bool:
        """Whether the position alone does not give its value, or that is too large to work with."""
        free = self._free
        for term in () if root in free else t.below([root], free):
            self.work += 1
            is_open = term.op == "var" and term not in self.known
            free[term] = (
                is_open or max(-term.low, term.high) > _LARGEST_NUMBER or any(free[x] for x in term.args)
            )
        return free[root]

    def possible(self, term: Term, wanted: bool = True) -> Term:
        """Holds wherever some rolls and choices give the condition the wanted value."""
        if not self.is_free(term):
            return term if wanted else t.not_(term)
        if (term, wanted) not in self._possible:
            self._possible[term, wanted] = self._relaxed(term, wanted)
        return self._possible[term, wanted]

    def _relaxed(self, term: Term, wanted: bool) -> Term:
        args = term.args
        if term.op == "not":
            return self.possible(args[0], not wanted)
        if term.op in ("and", "or"):
            join = t.and_ if (term.op == "and") == wanted else t.or_
            return join(*(self.possible(arg, wanted) for arg in args))
        if term.op == "ite":
            return t.or_(
                *(
                    t.and_(self.possible(args[0], x), self.possible(args[1 if x else 2], wanted))
                    for x in (True, False)
                )
            )
        if term.op == "le":
            a, b = args
            return (
                t.le(self.bound(a, False), self.bound(b, True))
                if wanted
                else t.lt(self.bound(b, False), self.bound(a, True))
            )
        if term.op == "eq" and wanted:
            a, b = (
                args if args[0].op in ("ite", "narrow") or args[1].op not in ("ite", "narrow") else args[::-1]
            )
            if a.op == "narrow":
                return self.possible(t.eq(a.args[0], b))
            if a.op == "ite" and not self.is_free(b):
                return self.possible(t.ite(a.args[0], t.eq(a.args[1], b), t.eq(a.args[2], b)))
            return t.and_(
                t.le(self.bound(a, False), self.bound(b, True)),
                t.le(self.bound(b, False), self.bound(a, True)),
            )
        return TRUE

    def bound(self, term: Term, upper: bool) -> Term:
        """The most, or the least, that rolls and choices can make of a number."""
        if not self.is_free(term):
            return term
        if (term, upper) not in self._bounds:
            self._bounds[term, upper] = self._bounded(term, upper)
        return self._bounds[term, upper]

    def _bounded(self, term: Term, upper: bool) -> Term:
        if max(-term.low, term.high) > _LARGEST_NUMBER:
            return t.const(_LARGEST_NUMBER if upper else -_LARGEST_NUMBER)
        if term.op == "add":
            constant, factors = term.data
            bounds = [self.bound(x, upper == (f > 0)) for x, f in zip(term.args, factors, strict=True)]
            return t.add(bounds, factors, constant)
        if term.op == "narrow":
            return t.clamp(self.bound(term.args[0], upper), term.low, term.high)
        if term.op == "ite":
            test, then, otherwise = term.args[0], *(self.bound(arg, upper) for arg in term.args[1:])
            if not self.is_free(test):
                return t.ite(test, then, otherwise)
            best = (t.greatest if upper else t.least)(then, otherwise)
            return t.ite(self.possible(test), t.ite(self.possible(test, False), best, then), otherwise)
        if term.op in ("not", "and", "or", "eq", "le"):
            return self.possible(term) if upper else t.not_(self.possible(term, False))
        return t.const(term.high if upper else term.low)


def given(
    root: Term,
    values: dict[Term, Term],
    done: dict[Term, Term],
    matters: Callable[[Term], bool] = lambda _: True,
) -> Term:
    """The term with values put in. Unlike a `Substitution`, it does not look at a side that is ruled out."""

    def put(term: Term) -> Term:
        if term.op in ("var", "const") or term in values or not matters(term):
            return values.get(term, term)
        if term not in done:
            if term.op == "ite" and (test := put(term.args[0])).op == "const":
                done[term] = put(term.args[1 if test is TRUE else 2])
            elif term.op in ("and", "or"):
                settling, parts = FALSE if term.op == "and" else TRUE, []
                for arg in term.args:
                    parts.append(put(arg))
                    if parts[-1] is settling:
                        break
                done[term] = t.rebuilt(term, parts)
            else:
                done[term] = t.rebuilt(term, [put(arg) for arg in term.args])
        return done[term]

    return put(root) if values else root
