"""Formulas as shared terms that know their bounds. A truth value is a number between 0 and 1.

The bounds fold most of a game away before a solver sees it, and give bit-vectors their exact widths.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice, repeat
from typing import Any
from weakref import WeakValueDictionary

from ruleslawyer.model.build import arithmetic_bounds

_HEAVIEST = 1_000_000


class Term:
    """`data` is a variable's name and members, or a sum's constant and factors.

    `weight` is its size as a tree, up to a cap. `digest` is filled in by `fingerprint`.
    """

    __slots__ = ("op", "args", "low", "high", "data", "weight", "digest", "__weakref__")

    def __init__(self, op: str, args: tuple["Term", ...], low: int, high: int, data: Any = None) -> None:
        self.op, self.args, self.low, self.high, self.data = op, args, low, high, data
        weight = 1
        for arg in args:
            weight += arg.weight
        self.weight: int = weight if weight < _HEAVIEST else _HEAVIEST
        self.digest = b""

    def __reduce__(self) -> tuple[object, ...]:
        return _make, (self.op, self.args, self.low, self.high, self.data)


FALSE, TRUE = Term("const", (), 0, 0), Term("const", (), 1, 1)
# Equal terms are one object for as long as anything uses them.
_shared: WeakValueDictionary[object, Term] = WeakValueDictionary()


def const(value: int) -> Term:
    if 0 <= value <= 1:
        return TRUE if value else FALSE
    return _shared.get(value) or _shared.setdefault(value, Term("const", (), value, value))


def _make(op: str, args: tuple[Term, ...], low: int, high: int, data: Any = None) -> Term:
    if low >= high:
        return const(low)
    key = (op, args, data)
    return _shared.get(key) or _shared.setdefault(key, Term(op, args, low, high, data))


def variable(name: str, members: Sequence[int]) -> Term:
    return _make("var", (), members[0], members[-1], (name, members))


def not_(term: Term) -> Term:
    if term.low == term.high:
        return FALSE if term.low else TRUE
    return term.args[0] if term.op == "not" else _make("not", (term,), 0, 1)


def _junction(op: str, terms: Iterable[Term], absorbing: Term, neutral: Term) -> Term:
    kept = dict.fromkeys(terms)
    if absorbing in kept:
        return absorbing
    kept.pop(neutral, None)
    if len(kept) < 2:
        return next(iter(kept), neutral)
    for term in kept:
        if term.op == "not" and term.args[0] in kept:
            return absorbing
    return _make(op, tuple(kept), 0, 1)


def and_(*terms: Term) -> Term:
    return _junction("and", terms, FALSE, TRUE)


def or_(*terms: Term) -> Term:
    return _junction("or", terms, TRUE, FALSE)


def implies(premise: Term, conclusion: Term) -> Term:
    return or_(not_(premise), conclusion)


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    if then is otherwise or condition is TRUE:
        return then
    if condition is FALSE:
        return otherwise
    low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
    if low == 0 and high == 1:
        if then.op == "const":
            return or_(condition, otherwise) if then is TRUE else and_(not_(condition), otherwise)
        if otherwise.op == "const":
            return implies(condition, then) if otherwise is TRUE else and_(condition, then)
    return _make("ite", (condition, then, otherwise), low, high)


def eq(a: Term, b: Term) -> Term:
    if a is b:
        return TRUE
    if a.high < b.low or b.high < a.low:
        return FALSE
    if a.op == "const":
        a, b = b, a
    if b.op == "const":
        if a.op == "const":
            return TRUE
        if a.low == 0 and a.high == 1:
            return a if b is TRUE else not_(a)
        if a.op == "add" and b.low == a.low and _counts(a):
            return not_(or_(*a.args))
        if a.op == "narrow":
            return eq(a.args[0], b)
        if a.op == "ite" and a.args[1].op == a.args[2].op == "const":
            return ite(a.args[0], eq(a.args[1], b), eq(a.args[2], b))
        if a.op == "var" and b.low not in a.data[1]:
            return FALSE
    return _make("eq", (a, b), 0, 1)


def le(a: Term, b: Term) -> Term:
    if a is b or a.high <= b.low:
        return TRUE
    if a.low > b.high:
        return FALSE
    if b.op == "const" and b.low == a.low:
        return eq(a, b)
    if a.op == "const" and a.low == b.low + 1:
        return not_(eq(b, const(b.low)))
    return _make("le", (a, b), 0, 1)


def _counts(total: Term) -> bool:
    """Whether a sum counts truth values. Asking whether that is zero then needs no adding."""
    return all(arg.low == 0 and arg.high == 1 for arg in total.args) and min(total.data[1]) > 0


def lt(a: Term, b: Term) -> Term:
    return not_(le(b, a))


def add(terms: Iterable[Term], factors: Iterable[int] | None = None, constant: int = 0) -> Term:
    summed: dict[Term, int] = {}
    for term, factor in zip(terms, repeat(1) if factors is None else factors, strict=False):
        if term.op == "const":
            constant += factor * term.low
        else:
            summed[term] = summed.get(term, 0) + factor
    summed = {term: factor for term, factor in summed.items() if factor}
    if not constant and list(summed.values()) == [1]:
        return next(iter(summed))
    low = constant + sum(f * (term.low if f > 0 else term.high) for term, f in summed.items())
    high = constant + sum(f * (term.high if f > 0 else term.low) for term, f in summed.items())
    return _make("add", tuple(summed), low, high, (constant, tuple(summed.values())))


def arithmetic(op: str, a: Term, b: Term) -> Term:
    """`*`, `/` or `%`, as Python has them. What a zero divisor gives is not defined."""
    if op == "*" and "const" in (a.op, b.op):
        return add([b], [a.low]) if a.op == "const" else add([a], [b.low])
    if a.op == b.op == "const":
        return const(_apply(op, a.low, b.low))
    return _make(op, (a, b), *arithmetic_bounds(op, (a.low, a.high), (b.low, b.high)))


def _apply(op: str, a: int, b: int) -> int:
    return a * b if op == "*" else 0 if b == 0 else a // b if op == "/" else a % b


def narrow(term: Term, low: int, high: int) -> Term:
    """`term`, on a path where it is known to lie within the bounds. Elsewhere its value means nothing."""
    if low <= term.low and term.high <= high:
        return term
    bounds = min(max(low, term.low), high), min(high, term.high)
    return _make("narrow", (term,), *bounds, bounds)


def least(a: Term, b: Term) -> Term:
    return narrow(ite(le(a, b), a, b), min(a.low, b.low), min(a.high, b.high))


def greatest(a: Term, b: Term) -> Term:
    return narrow(ite(le(a, b), b, a), max(a.low, b.low), max(a.high, b.high))


def clamp(term: Term, low: int, high: int) -> Term:
    return least(greatest(term, const(low)), const(high))


def within(term: Term, members: Sequence[int]) -> Term:
    runs: list[list[int]] = []
    if isinstance(members, range) and members:
        runs.append([members[0], members[-1]])
    else:
        for member in members:
            if runs and runs[-1][1] + 1 == member:
                runs[-1][1] = member
            else:
                runs.append([member, member])
    tests = (eq(term, const(a)) if a == b else and_(le(const(a), term), le(term, const(b))) for a, b in runs)
    return or_(*tests)


def first(options: Sequence[tuple[Term, Term]]) -> Term:
    """The value of the first option whose condition holds, or else of the last."""
    result = options[-1][1]
    for condition, value in options[-2::-1]:
        result = ite(condition, value, result)
    return result


def below(roots: Iterable[Term], known: Container[Term] = ()) -> Iterator[Term]:
    """Each term once, after its arguments, and none that is in `known` or only below one that is."""
    seen: set[Term] = set()
    parents: list[Term] = []
    waiting = [iter(roots)]
    while waiting:
        for term in waiting[-1]:
            if term not in seen and term not in known:
                seen.add(term)
                if term.args:
                    parents.append(term)
                    waiting.append(reversed(term.args))
                    break
                yield term
        else:
            waiting.pop()
            if parents:
                yield parents.pop()


def size(roots: Iterable[Term], most: int | None = None) -> int:
    """How many different terms there are below the roots, counting no further than `most`."""
    return sum(1 for _ in islice(below(roots), most))


def variables(*roots: Term) -> list[Term]:
    return [term for term in below(roots) if term.op == "var"]


def conjuncts(root: Term) -> list[Term]:
    found, stack = dict[Term, None](), [root]
    while stack:
        term = stack.pop()
        if term.op == "and":
            stack += term.args[::-1]
        elif term.op == "not" and term.args[0].op == "or":
            stack += map(not_, term.args[0].args[::-1])
        elif term is not TRUE:
            found[term] = None
    return list(found)


_REBUILD: dict[str, Callable[..., Term]] = {
    "not": not_,
    "and": and_,
    "or": or_,
    "ite": ite,
    "eq": eq,
    "le": le,
}


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments."""
    if term.op in _REBUILD:
        return _REBUILD[term.op](*args)
    if term.op == "add":
        return add(args, term.data[1], term.data[0])
    return narrow(args[0], term.low, term.high) if term.op == "narrow" else arithmetic(term.op, *args)


class Substitution:
    """Rewrites terms with other terms in place of variables, remembering what it has rewritten."""

    def __init__(
        self, replace: Callable[[Term], Term], narrowing: Callable[[Term, int, int], Term] = narrow
    ) -> None:
        self._replace, self._narrowing = replace, narrowing
        self._done: dict[Term, Term] = {}

    def fix(self, terms: Mapping[Term, Term]) -> None:
        """Gives whole terms their replacements, so that nothing below them is looked at."""
        self._done.update(terms)

    def __call__(self, root: Term) -> Term:
        done = self._done
        if root in done:
            return done[root]
        for term in below([root], done):
            args = [done[arg] for arg in term.args]
            if term.op == "narrow":
                done[term] = self._narrowing(args[0], term.low, term.high)
            elif args:
                done[term] = rebuilt(term, args)
            else:
                done[term] = self._replace(term) if term.op == "var" else term
        return done[root]


def replacing(terms: Mapping[Term, Term]) -> Substitution:
    return Substitution(lambda variable: terms.get(variable, variable))


def total(root: Term) -> Term:
    """The same wherever no fault is met, and with one fixed meaning elsewhere.

    Only then may a part of a term be taken out and used by itself, as a guess or as a measure.
    """
    return Substitution(lambda variable: variable, clamp)(root)


class Valuation:
    """Works out terms from values of their variables. A variable without one takes its lowest."""

    def __init__(self, values: Mapping[Term, int]) -> None:
        self.given = values
        self._done: dict[Term, int] = {}

    def __call__(self, root: Term) -> int:
        done = self._done
        if root in done:
            return done[root]
        for term in below([root], done):
            op, args = term.op, [done[arg] for arg in term.args]
            if op == "and" or op == "or":
                value = int(all(args) if op == "and" else any(args))
            elif op == "ite":
                value = args[1] if args[0] else args[2]
            elif op == "eq" or op == "le":
                value = int(args[0] == args[1] if op == "eq" else args[0] <= args[1])
            elif op == "not":
                value = int(not args[0])
            elif op == "add":
                value = term.data[0] + sum(map(int.__mul__, term.data[1], args))
            elif op == "narrow":
                value = args[0]
            else:
                value = _apply(op, *args) if args else self.given.get(term, term.low)
            done[term] = value
        return done[root]

    def reasons(self, root: Term) -> list[Term]:
        """Variables whose values are enough to give `root` its value."""
        self(root)
        done, seen, stack = self._done, {root: None}, [root]
        while stack:
            term = stack.pop()
            needed = term.args
            if term.op == "ite":
                needed = (needed[0], needed[1 if done[needed[0]] else 2])
            elif term.op == ("or" if done[term] else "and"):
                deciding = [arg for arg in needed if bool(done[arg]) == bool(done[term])]
                needed = (next((arg for arg in deciding if arg in seen), deciding[0]),)
            new = [arg for arg in needed if arg not in seen]
            stack += new
            seen |= dict.fromkeys(new)
        return [term for term in seen if term.op == "var"]
