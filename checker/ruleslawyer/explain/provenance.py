"""Evaluates an expression, and says which facts decided its value. Nothing here settles a verdict."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, assert_never

from ruleslawyer.budget import Budget
from ruleslawyer.explain.phrasebook import Fact, Phrasebook
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.build import OPERATORS
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import BOOL, TRUTH, Value, in_order

Why = tuple[Fact, ...]
Traced = tuple[Any, Why]
MORE = Fact("(more)", (), BOOL, True)  # stands for facts that are too many to tell
_FEW = 4


class Fault(Exception):
    """`subject` is what has no value, or a value that does not fit, if the game has a name for it."""

    def __init__(self, node: c.Fallible, why: Why, subject: Fact | None = None) -> None:
        self.node, self.why, self.subject = node, why, subject


@dataclass
class Scope:
    """The locals of one call. `given` has the last value that each site has bound."""

    locals: dict[c.Local, Traced] = field(default_factory=dict)
    given: dict[int, Traced] = field(default_factory=dict)
    call: Fact | None = None


def joined(whys: Iterable[Why]) -> Why:
    return tuple(dict.fromkeys(chain.from_iterable(whys)))


class Evaluator:
    def __init__(self, book: Phrasebook, settings: Settings, position: Position, budget: Budget) -> None:
        self.book, self.game, self.settings, self.budget = book, book.game, settings, budget
        self.state = list(position)
        self.kept: frozenset[str] = frozenset()  # the readings at stake, whose facts are never summed up
        self.entry: Why = ()  # why the member that is being counted is among those to count

    def run(self, routine: c.Routine, scope: Scope) -> None:
        """A ruling's statements."""
        raise NotImplementedError

    def is_told(self, fact: Fact) -> bool:
        return fact is MORE or not self.book.is_plumbing(fact.name) and bool(self.book.fact(fact))

    def all(self, parts: Iterable[c.Expr], scope: Scope) -> tuple[tuple[Any, ...], Why]:
        traced = [self.value(part, scope) for part in parts]
        return tuple(value for value, _ in traced), joined(why for _, why in traced)

    def subject(self, expr: c.Expr, scope: Scope, value: Value) -> Fact | None:
        """The expression as a fact, if it reads something that has a name."""
        while isinstance(expr, c.Fit):
            expr = expr.value
        if isinstance(expr, c.Read):
            variable = expr.variable
            key = tuple(zip(variable.indices, self.all(expr.indices, scope)[0], strict=True))
            return Fact(variable.name, key, variable.type, value)
        if isinstance(expr, c.Call) and self.book.kind(expr.routine.name) in ("def", "ruling", "const"):
            types = (local.type for local in expr.routine.parameters)
            return Fact(
                expr.routine.name,
                tuple(zip(types, self.all(expr.arguments, scope)[0], strict=True)),
                expr.type,
                value,
            )
        if isinstance(expr, c.Lookup) and expr.name or isinstance(expr, c.Distance):
            parts = (*expr.indices, *expr.fixed) if isinstance(expr, c.Lookup) else (expr.start, expr.goal)
            types = (part.type for part in parts)
            if isinstance(expr, c.Distance) or expr.name == c.DISTANCE:
                boards = [expr.board] if isinstance(expr, c.Distance) else self.game.boards
                board = next((b for b in boards if all(b.type.covers(x.type) for x in parts)), None)
                types = (board.type if board else x.type for x in parts)
            elif own := next((b for b in self.game.boards if expr.name.startswith(f"{b.name}.")), None):
                types = (x.type if x.type.name or not own.type.covers(x.type) else own.type for x in parts)
            name = expr.name if isinstance(expr, c.Lookup) else c.DISTANCE
            return Fact(name, tuple(zip(types, self.all(parts, scope)[0], strict=True)), expr.type, value)
        return None

    def value(self, expr: c.Expr, scope: Scope) -> Traced:
        self.budget.spend()
        match expr:
            case c.Const():
                return expr.value, ()
            case c.Local():
                return scope.locals[expr]
            case c.Relaxed():
                return False, ()
            case c.Read(variable=variable):
                key, why = self.all(expr.indices, scope)
                value = (self.settings if variable.is_parameter else self.state)[variable.cell(key)]
                return value, (
                    *why,
                    Fact(variable.name, tuple(zip(variable.indices, key, strict=True)), variable.type, value),
                )
            case c.Lookup():
                key, why = self.all(expr.indices, scope)
                if key not in expr.entries:
                    raise Fault(expr, why, self.subject(expr, scope, None))
                return self._named(expr, scope, expr.entries[key], why)
            case c.Fit():
                value, why = self.value(expr.value, scope)
                if not expr.wanted.holds(value):
                    raise Fault(
                        expr, why, self.subject(expr, scope, value) or Fact("", (), expr.wanted, value)
                    )
                return value, why
            case c.Sum():
                values, why = self.all(expr.operands, scope)
                return sum(sign * value for sign, value in zip(expr.signs, values, strict=True)), why
            case c.Arithmetic() | c.Compare():
                (left, right), why = self.all((expr.left, expr.right), scope)
                if isinstance(expr, c.Arithmetic) and expr.hazard and not right:
                    raise Fault(expr, why, self.subject(expr.right, scope, 0))
                return OPERATORS[expr.operator](left, right), why
            case c.Extreme():
                values, why = self.all(expr.operands, scope)
                return OPERATORS[expr.operator](*values), why
            case c.Not():
                value, why = self.value(expr.operand, scope)
                return not value, why
            case c.Logic():
                whys = []
                for operand in expr.operands:
                    value, why = self.value(operand, scope)
                    if bool(value) == (expr.operator == "or"):
                        return value, why
                    whys.append(why)
                turning = [why for why in whys if any(fact.name in self.kept for fact in why)]
                if not turning or sum(1 for x in joined(whys) if self.is_told(x)) <= 2 * _FEW:
                    return value, joined(whys)
                summed = (why[-1:] for why in whys if why and self.book.is_worded_call(why[-1].name))
                return value, joined([*turning, *summed])
            case c.Cases():
                why, result = (), expr.results[-1]
                for condition, its_result in zip(expr.conditions, expr.results, strict=False):
                    holds, why = self.value(condition, scope)
                    if holds:
                        result = its_result
                        break
                value, more = self.value(result, scope)
                return value, joined([more, why])
            case c.SetOf():
                values, why = self.all(expr.items, scope)
                parts = (x if item.type.is_set else [x] for item, x in zip(expr.items, values, strict=True))
                return in_order(chain.from_iterable(parts)), why
            case c.Interval():
                (low, high), why = self.all((expr.low, expr.high), scope)
                return range(low, high + 1), why
            case c.Member():
                (value, among), why = self.all((expr.value, expr.among), scope)
                return value in among, why
            case c.Fold():
                return self._fold(expr, scope)
            case c.Distance():
                return self._distance(expr, scope)
            case c.Call():
                return self._call(expr, scope)
            case c.Status():
                return self.result(expr.endings, Scope())
            case _:
                assert_never(expr)

    def _named(self, expr: c.Expr, scope: Scope, value: Any, why: Why) -> Traced:
        """An entry of a fixed table is a fact too, if it is a number or the author has words for it."""
        fact = None if expr.type.is_set else self.subject(expr, scope, value)
        is_told = fact and (not expr.type.sort.labels or fact.name in self.book.phrases)
        return value, (*why, fact) if fact and is_told else why

    def result(self, routine: c.Routine, scope: Scope) -> Traced:
        assert routine.result
        self.run(routine, scope)
        return self.value(routine.result, scope)

    def _call(self, expr: c.Call, scope: Scope) -> Traced:
        """A `def` or a ruling speaks for the facts behind it where those are many."""
        routine, arguments = expr.routine, [self.value(x, scope) for x in expr.arguments]
        key = tuple(
            (local.type, value) for local, (value, _) in zip(routine.parameters, arguments, strict=True)
        )
        call = Fact(routine.name, key, expr.type, None)
        value, why = self.result(
            routine, Scope(dict(zip(routine.parameters, arguments, strict=True)), call=call)
        )
        if expr.type.is_set or self.book.kind(routine.name) not in ("def", "ruling", "const"):
            return value, why
        is_few = sum(1 for x in why if self.is_told(x)) <= _FEW
        fact, is_long = call._replace(value=value), not is_few or MORE in why
        if self.book.fact(fact) and (is_long or routine.name in self.book.phrases):
            given = joined(why for _, why in arguments)
            rest = [x for x in why if x is not MORE and (is_few or x in given or x.name in self.kept)]
            return value, (*rest, fact)
        return value, why

    def among_many(self, whys: Sequence[Why]) -> Why:
        """Why none of several things is so. What is simply absent is a bystander."""
        counts = Counter(chain.from_iterable(whys))
        if len(counts) <= 2:
            return tuple(counts)
        shared = [x for x, count in counts.items() if count > 1 or x.name in self.kept]
        own = [x for x in counts if x not in shared and not _is_absent(x)]
        if len(shared) + len(own) <= 2 * _FEW:
            return (*shared, *own) if own else (*shared, MORE)
        return (*(x for n, x in enumerate(shared) if n < _FEW or x.name in self.kept), MORE)

    def conditions(self, expr: c.Expr, scope: Scope) -> Iterator[Traced]:
        """The parts of an `and`, or of a `def` that is one, up to the first that fails."""
        if isinstance(expr, c.Call) and not expr.routine.body and expr.routine.result:
            arguments = [self.value(x, scope) for x in expr.arguments]
            scope = Scope(dict(zip(expr.routine.parameters, arguments, strict=True)))
            expr = expr.routine.result
        for part in expr.operands if isinstance(expr, c.Logic) and expr.operator == "and" else [expr]:
            yield (traced := self.value(part, scope))
            if not traced[0]:
                return

    def bindings(self, binders: Sequence[c.Binder], scope: Scope, passed_over: list[Why]) -> Iterator[Why]:
        """Binds each member that passes its filter, and gives the reason why it does."""
        if not binders:
            yield ()
            return
        members, because = self.value(binders[0].among, scope)
        passed_over.append(because)
        for member in members:
            scope.locals[binders[0].local] = member, ()
            passes, why = self._passes(binders[0].filter, scope)
            if passes:
                yield from (
                    (*because, *why, *more) for more in self.bindings(binders[1:], scope, passed_over)
                )
            else:
                passed_over.append(why)

    def _passes(self, condition: c.Expr, scope: Scope) -> Traced:
        """The first part of a filter says where to look, and so is the `entry` for the other parts."""
        outer = self.entry
        try:
            if self.kept and isinstance(condition, c.Logic) and condition.operator == "and":
                first = condition.operands[0]
                if not any(variable.name in self.kept for variable in effects(first).reads):
                    self.entry = self.value(first, scope)[1]
            return self.value(condition, scope)
        finally:
            self.entry = outer

    def _fold(self, expr: c.Fold, scope: Scope) -> Traced:
        others: list[Why] = []
        members, outer = [], self.entry
        try:
            for entry in self.bindings(expr.binders, scope, others):
                self.entry = entry
                members.append((*self.value(expr.body, scope), entry))
        finally:
            self.entry = outer
        if expr.hazard and not members:
            raise Fault(expr, self.among_many(others))
        result = OPERATORS[expr.operator]([value for value, _, _ in members])
        if expr.operator in ("min", "max", "all", "any"):
            deciding = [(*entry, *why) for value, why, entry in members if value == result]
            is_universal = expr.operator in ("all", "any") and result == (expr.operator == "all")
            deciding = [] if is_universal else deciding[:1]
        else:
            deciding = [(*entry, *why) for value, why, entry in members if value]
        if not deciding:
            whys = [*(why for _, why, _ in members), *others]
            return result, joined([self.among_many(whys), _odd_ones_out(whys) if self.kept else ()])
        deciding += [why for why in others if any(x.name in self.kept for x in why)]  # left out by a reading
        return result, joined(deciding) if len(deciding) <= _FEW else self.among_many(deciding)

    def _distance(self, expr: c.Distance, scope: Scope) -> Traced:
        (start, goal), why = self.all((expr.start, expr.goal), scope)
        closed: list[Why] = []
        if cost := expr.cost:
            costs = [self.value(cost, scope)[0] for _ in self.bindings([expr.passable], scope, closed)]
            return self._named(expr, scope, expr.board.cost_between(start, goal, costs), why)
        spaces = [scope.locals[expr.passable.local][0] for _ in self.bindings([expr.passable], scope, closed)]
        steps = expr.board.distances(start, spaces).get(goal)
        return self._named(
            expr, scope, steps, joined([why, self.among_many(closed)]) if steps is None else why
        )


def _odd_ones_out(whys: Sequence[Why]) -> Why:
    """Of many that do not count, the one or two that are left out for something that is true of them."""
    odd = tuple(dict.fromkeys(why[-1] for why in whys if why and why[-1].key and why[-1].value is True))
    return odd if len(whys) > 2 * _FEW and len(odd) <= 2 else ()


def _is_absent(fact: Fact) -> bool:
    return fact.value is None or not fact.value and (fact.type.sort == TRUTH or not fact.type.sort.labels)
