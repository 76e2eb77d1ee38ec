"""Expressions as terms, with the condition under which each fault is met."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeVar, assert_never

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check, CheckKind, Variable
from ruleslawyer.model.types import Type, in_order
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term
from ruleslawyer.symbolic.values import SetValue

Store = dict[Variable, tuple[Term, ...]]
Marks = dict[Check, list[Term]]
T = TypeVar("T")

BLURRED = "blurred"  # the mode in which a distance that avoids some spaces may be anything
_CALLER = -1  # stands for the site of whoever calls a def


class TooLarge(Exception):
    """The formula would take more work to write than is allowed."""


@dataclass(frozen=True)
class Evaluation:
    """Something worked out on its own: its value, when it gets through, and the marks that it leaves."""

    value: Any
    passes: Term
    marks: Marks


class Evaluator:
    """`path` is the condition under which play gets to the present point."""

    def __init__(self, store: Store, modes: Collection[str | Check], allowance: int) -> None:
        self.store, self.modes, self.allowance = store, modes, allowance
        self.locals: dict[c.Local, Any] = {}
        self.path, self.site, self.work = TRUE, 0, 0
        self.marks: Marks = {}
        self._calls: dict[object, Evaluation] = {}
        self._entries: dict[object, tuple[Term, int]] = {}

    def run(self, block: c.Block) -> None:
        raise NotImplementedError

    def unknown(self, key: Hashable, members: Sequence[int]) -> Term:
        """Stands for a value that is not worked out."""
        raise NotImplementedError

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.allowance:
            raise TooLarge

    def mark(self, check: Check, condition: Term = TRUE) -> None:
        if (met := t.and_(self.path, condition)) is not FALSE:
            self.marks.setdefault(check, []).append(met)

    def fault(self, kind: CheckKind, condition: Term) -> None:
        self.mark(Check(kind, self.site), condition)
        self.path = t.and_(self.path, t.not_(condition))

    def under(self, condition: Term, work: Callable[[], T]) -> T:
        """Does `work`, which changes no state, only where `condition` holds."""
        before = self.path
        inside = self.path = t.and_(before, condition)
        result = work()
        self.path = before if self.path is inside else t.or_(t.and_(before, t.not_(condition)), self.path)
        return result

    def attempt(self, work: Callable[[], object]) -> Evaluation:
        outer = self.path, self.marks, self.site
        self.path, self.marks = TRUE, {}
        done = Evaluation(work(), self.path, self.marks)
        self.path, self.marks, self.site = outer
        return done

    def adopt(self, marks: Marks) -> None:
        for check, conditions in marks.items():
            self.mark(check._replace(site=self.site) if check.site == _CALLER else check, t.or_(*conditions))

    def any(self, expr: c.Expr, wanted: Type) -> Any:
        """A set, or a value in the coding of `wanted`."""
        return self.set(expr) if expr.type.is_set else v.convert(self.value(expr), expr.type, wanted)

    def value(self, expr: c.Expr) -> Term:
        self.spend(1)
        match expr:
            case c.Const(value=value):
                assert not isinstance(value, tuple)
                return v.encode(value, expr.type)
            case c.Local() | c.Call() | c.Cases():
                term: Term = self._either_kind(expr)
                return term
            case c.Read(variable=variable):
                return self.entry(variable, list(map(self.value, expr.indices)))
            case c.Compare():
                return self._compare(expr)
            case c.Logic():
                return self._logic(expr)
            case c.Not():
                return t.not_(self.value(expr.operand))
            case c.Fit():
                return self._fit(expr)
            case c.Sum():
                return t.add(list(map(self.value, expr.operands)), expr.signs)
            case c.Lookup(entries=entries):
                keys, types = self._keys(expr)
                table: Any = entries
                type_ = expr.type
                return self._looked_up(
                    expr, keys, types, lambda key: v.encode(table.get(key, type_.low), type_)
                )
            case c.Relaxed():
                return TRUE if c.RELAXED in self.modes else FALSE
            case c.Arithmetic():
                left, right = self.value(expr.left), self.value(expr.right)
                if expr.hazard:
                    self.fault("range", t.eq(right, FALSE))
                    right = t.ite(t.eq(right, FALSE), TRUE, right)
                return t.arithmetic(expr.operator, left, right)
            case c.Extreme(operator="abs"):
                operand = self.value(expr.operands[0])
                return t.narrow(t.greatest(operand, t.add([operand], [-1])), 0, expr.type.high)
            case c.Extreme():
                return reduce(
                    t.least if expr.operator == "min" else t.greatest, map(self.value, expr.operands)
                )
            case c.Member():
                return self._member(expr)
            case c.Fold():
                return self._fold(expr)
            case c.Distance():
                return self._cheapest(expr, expr.cost) if expr.cost else self._distance(expr)
            case c.Status(endings=endings):
                status = self.attempt(partial(self.call, endings, []))
                return t.ite(status.passes, status.value, t.const(c.STOPPED))
            case c.SetOf() | c.Interval():
                raise AssertionError("a set is no single value")
            case _:
                assert_never(expr)

    def set(self, expr: c.Expr) -> SetValue:
        if isinstance(expr, c.Lookup):
            return self._listed(expr)
        self.spend(expr.type.size)
        members: SetValue
        if isinstance(expr, c.Const) and isinstance(expr.value, tuple):
            return dict.fromkeys(expr.value, TRUE)
        if isinstance(expr, c.Interval):
            low, high = self.value(expr.low), self.value(expr.high)
            spread = range(max(low.low, expr.type.low), min(high.high, expr.type.high) + 1)
            members = {n: t.and_(t.le(low, t.const(n)), t.le(t.const(n), high)) for n in spread}
        elif isinstance(expr, c.SetOf):
            parts = [self.set(item) if item.type.is_set else self._singleton(item) for item in expr.items]
            members = {m: t.or_(*(part.get(m, FALSE) for part in parts)) for m in expr.type.values}
        else:
            members = self._either_kind(expr)
        return {member: held for member, held in members.items() if held is not FALSE}

    def _listed(self, expr: c.Lookup) -> SetValue:
        """Kept, since a filter such as `s in Space.neighbours[here]` asks for it once for each space."""
        indices, types = self._keys(expr)
        if (call := (expr, *indices)) not in self._calls:
            self.spend(expr.type.size)
            holders: dict[Any, list[Term]] = {}
            for key, is_key in self.keys(indices, types):
                for member in expr.entries.get(key, ()):  # type: ignore[union-attr]
                    holders.setdefault(member, []).append(is_key)
            members = {m: held for m in in_order(holders) if (held := t.or_(*holders[m])) is not FALSE}
            self._calls[call] = Evaluation(members, TRUE, {})
        listed: SetValue = self._calls[call].value
        return listed

    def _singleton(self, expr: c.Expr) -> SetValue:
        term = self.value(expr)
        return {value: v.equals(term, expr.type, value) for value in expr.type.values}

    def _either_kind(self, expr: c.Expr) -> Any:
        if isinstance(expr, c.Local):
            return self.locals[expr]
        if isinstance(expr, c.Call):
            pairs = zip(expr.arguments, expr.routine.parameters, strict=True)
            return self.call(expr.routine, [self.any(argument, local.type) for argument, local in pairs])
        assert isinstance(expr, c.Cases)
        arms, left = [], TRUE
        for condition, result in zip([*expr.conditions, None], expr.results, strict=True):
            test = self.under(left, partial(self.value, condition)) if condition else TRUE
            if test is not FALSE:
                arms.append((test, self.under(t.and_(left, test), partial(self.any, result, expr.type))))
            if test is TRUE:
                break
            left = t.and_(left, t.not_(test))
        merge: Any = v.merge_sets if expr.type.is_set else t.ite
        return reduce(lambda later, arm: merge(*arm, later), arms[-2::-1], arms[-1][1])

    def call(self, routine: c.Routine, arguments: list[Term]) -> Any:
        """A def or a ruling. Its formula is shared by all calls with the same arguments and state."""
        key = (routine, *arguments, *(self.store[variable] for variable in effects(routine).reads))
        if key not in self._calls:

            def work() -> object:
                assert routine.result is not None
                self.run(routine.body)
                self.site = _CALLER
                return self.any(routine.result, routine.result.type)

            outer, self.locals = self.locals, dict(zip(routine.parameters, arguments, strict=True))
            self._calls[key] = self.attempt(work)
            self.locals = outer
        done = self._calls[key]
        self.adopt(done.marks)
        self.path = t.and_(self.path, done.passes)
        return done.value

    def _logic(self, expr: c.Logic) -> Term:
        is_and, parts = expr.operator == "and", list[Term]()
        join = t.and_ if is_and else t.or_
        for operand in expr.operands:
            if effects(operand).quiet:
                parts.append(self.value(operand))
            else:
                going = join(*parts) if is_and else t.not_(join(*parts))
                parts.append(self.under(going, partial(self.value, operand)))
            if parts[-1] is (FALSE if is_and else TRUE):
                break
        return join(*parts)

    def _compare(self, expr: c.Compare) -> Term:
        have = expr.left.type, expr.right.type
        joint = have[0].union(have[1]) if have[0].optional or have[1].optional else have[0]
        a, b = self.any(expr.left, joint), self.any(expr.right, joint)
        if expr.operator in ("==", "!="):
            return t.eq(a, b) if expr.operator == "==" else t.not_(t.eq(a, b))
        a, b = (b, a) if ">" in expr.operator else (a, b)
        return t.le(a, b) if "=" in expr.operator else t.lt(a, b)

    def _fit(self, expr: c.Fit) -> Term:
        have, wanted, result = expr.value.type, expr.wanted, expr.type
        term = self.value(expr.value)
        absent = v.is_none(term, have)
        if not wanted.optional:
            self.fault("gap", absent)
        if expr.stored and c.CAPPED in self.modes:
            term = t.clamp(term, wanted.low, wanted.high)
        if not wanted.covers(have):
            self.fault("range", t.and_(t.not_(absent), t.not_(t.within(term, wanted.members))))
        fitted = t.narrow(term, result.low, result.high)
        return t.ite(absent, v.encode(None, result), fitted) if result.optional else fitted

    def _member(self, expr: c.Member) -> Term:
        term, type_, among = self.value(expr.value), expr.value.type, expr.among
        if isinstance(among, c.Interval):
            inside = t.and_(t.le(self.value(among.low), term), t.le(term, self.value(among.high)))
            return t.and_(t.not_(v.is_none(term, type_)), inside)
        if isinstance(among, c.Const):
            absent = v.is_none(term, type_)
            return t.ite(absent, t.const(among.type.optional), t.within(term, among.type.members))
        members = self.set(among)
        if term.op == "const":
            return members.get(v.decode(term.low, type_), FALSE)
        return t.or_(*(t.and_(held, v.equals(term, type_, member)) for member, held in members.items()))

    # Tables

    def entry(self, variable: Variable, indices: Sequence[Term]) -> Term:
        cells = self.store[variable]
        return self._looked_up(
            (variable, cells),
            indices,
            variable.indices,
            lambda key: cells[variable.cell(key) - variable.offset],
        )

    def keys(self, indices: Sequence[Term], types: Sequence[Type]) -> list[tuple[tuple[int, ...], Term]]:
        """Each key that the indices may be, with the condition that they are."""
        found: list[tuple[tuple[int, ...], Term]] = [((), TRUE)]
        for index, type_ in zip(indices, types, strict=False):
            members = v.possible(index, type_.members)
            self.spend(len(found) * len(members))
            found = [
                ((*key, m), t.and_(test, t.eq(index, t.const(m)))) for key, test in found for m in members
            ]
        return found

    def _keys(self, lookup: c.Lookup) -> tuple[list[Term], list[Type]]:
        indices, types = list(map(self.value, lookup.indices)), [index.type for index in lookup.indices]
        if lookup.hazard:
            self.fault(
                "gap", t.or_(*(test for key, test in self.keys(indices, types) if key not in lookup.entries))
            )
        return indices, types

    def _looked_up(
        self,
        table: Hashable,
        indices: Sequence[Term],
        types: Sequence[Type],
        at: Callable[[tuple[int, ...]], Term],
    ) -> Term:
        """Kept, but counted as work each time: the count stands for how hard a formula is, too."""
        key = (table, *indices)
        if key in self._entries:
            term, work = self._entries[key]
            self.spend(work)
            return term
        before = self.work
        term = self._entry(indices, types, at)
        self._entries[key] = term, self.work - before
        return term

    def _entry(
        self,
        indices: Sequence[Term],
        types: Sequence[Type],
        at: Callable[[tuple[int, ...]], Term],
        key: tuple[int, ...] = (),
    ) -> Term:
        if len(key) == len(indices):
            return at(key)
        index, members = indices[len(key)], types[len(key)].members
        groups: dict[Term, list[int]] = {}
        for member in v.possible(index, members) or members[:1] or [0]:
            self.spend(1)
            groups.setdefault(self._entry(indices, types, at, (*key, member)), []).append(member)
        ordered = sorted(groups.items(), key=lambda group: len(group[1]))
        tested = [(t.within(index, keys), entry) for entry, keys in ordered[:-1]]
        return t.first([*tested, (TRUE, ordered[-1][0])])

    # Folds

    def bindings(self, binders: Sequence[c.Binder], outer: Term = TRUE) -> Iterator[Term]:
        """Binds each combination of members in turn, and gives the condition that it counts."""
        if not binders:
            yield outer
            return
        binder = binders[0]
        for member, held in self.under(outer, partial(self.set, binder.among)).items():
            self.locals[binder.local] = v.encode(member, binder.local.type)
            listed = t.and_(outer, held)
            counts = t.and_(listed, self.guarded(listed, binder.filter))
            if counts is not FALSE:
                yield from self.bindings(binders[1:], counts)

    def members(self, binder: c.Binder) -> SetValue:
        """Those members that pass the filter."""
        found = {}
        for counts in self.bindings([binder]):
            found[v.decode(self.locals[binder.local].low, binder.local.type)] = counts
        return found

    def guarded(self, condition: Term, expr: c.Expr) -> Term:
        return self.value(expr) if effects(expr).quiet else self.under(condition, partial(self.value, expr))

    def _fold(self, fold: c.Fold) -> Term:
        pairs = [(counts, self.guarded(counts, fold.body)) for counts in self.bindings(fold.binders)]
        if fold.operator == "all":
            return t.and_(*(t.implies(*pair) for pair in pairs))
        if fold.operator == "any":
            return t.or_(*(t.and_(*pair) for pair in pairs))
        if fold.operator in ("count", "sum"):
            return t.add([t.ite(*pair, FALSE) for pair in pairs])
        self.fault("gap", t.not_(t.or_(*(counts for counts, _ in pairs))))
        return extreme(pairs, fold.operator == "max") if pairs else t.const(fold.type.low)

    def _distance(self, expr: c.Distance) -> Term:
        start, goal, binder = self.value(expr.start), self.value(expr.goal), expr.passable
        links = expr.board.sources
        passable = self.members(binder)
        key = (expr.board, start, *passable.items())
        if BLURRED in self.modes:
            return self.unknown((key, goal), v.codes(expr.type))
        if key not in self._calls:
            layers = [{space: t.eq(start, t.const(space)) for space in links}]
            while len(layers) < len(links) and (len(layers) < 2 or layers[-1] != layers[-2]):
                self.spend(4 * len(links))
                last = layers[-1]
                entered = {
                    s: t.and_(passable.get(s, FALSE), t.or_(*(last[n] for n in links[s]))) for s in links
                }
                layers.append({space: t.or_(layers[0][space], entered[space]) for space in links})
            self._calls[key] = Evaluation(layers, TRUE, {})
        steps = []
        for number, layer in enumerate(self._calls[key].value):
            arrived = (
                t.and_(is_goal, layer[space]) for (space,), is_goal in self.keys([goal], [expr.board.type])
            )
            steps.append((t.or_(*arrived), t.const(number)))
        return t.first([*steps, (TRUE, v.encode(None, expr.type))])

    def _cheapest(self, expr: c.Distance, cost: c.Expr) -> Term:
        """The algorithm of Bellman and Ford. `far` stands for no way."""
        board, start, goal = expr.board, self.value(expr.start), self.value(expr.goal)
        costs = tuple(self.guarded(counts, cost) for counts in self.bindings([expr.passable]))
        far = t.const(expr.type.high + 1)
        key = (board, start, far, costs)
        if BLURRED in self.modes:
            return self.unknown((key, goal), v.codes(expr.type))
        if key not in self._calls:
            prices = [t.ite(t.lt(one, FALSE), far, t.narrow(one, 0, max(0, one.high))) for one in costs]
            best = {space: t.ite(t.eq(start, t.const(space)), FALSE, far) for space in board.leaving}
            for _ in range(len(best) - 1):
                self.spend(8 * len(costs))
                before = dict(best)
                for space, ways in board.leaving.items():
                    for link, end in ways:
                        best[end] = t.least(best[end], t.add([best[space], prices[link]]))
                if best == before:
                    break
            self._calls[key] = Evaluation(best, TRUE, {})
        best = self._calls[key].value
        total = t.first([(t.eq(goal, t.const(space)), best[space]) for space in best])
        return t.ite(t.lt(total, far), t.narrow(total, 0, expr.type.high), v.encode(None, expr.type))


def extreme(pairs: Sequence[tuple[Term, Term]], highest: bool) -> Term:
    """The best of the values whose conditions hold."""
    if all(value.op == "const" for _, value in pairs):
        return t.first(sorted(pairs, key=lambda pair: pair[1].low, reverse=highest))
    worst = min(value.low for _, value in pairs) if highest else max(value.high for _, value in pairs)
    values = [t.ite(counts, value, t.const(worst)) for counts, value in pairs]
    while len(values) > 1:
        paired = map(t.greatest if highest else t.least, values[::2], values[1::2])
        values = [*paired, *values[len(values) // 2 * 2 :]]
    return values[0]
