"""Expressions as WebAssembly text. A set is the address of its members."""

import operator
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product
from math import prod
from typing import assert_never

from ruleslawyer.execute.wasm import runtime, text
from ruleslawyer.execute.wasm.conditions import Test, as_value, joined, jump_if, negated, picked
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER, Function, ModuleWriter, added, get, put, scaled
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import LARGEST, Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.model.types import Type, ascending

_UNROLLED_SIZE = 64  # nodes that a loop may grow to when it is written out
_WIDEST_TABLE = 1 << 22
_COMPARISONS = {
    "==": ("eq", operator.eq), "!=": ("ne", operator.ne), "<": ("lt_s", operator.lt),
    "<=": ("le_s", operator.le), ">": ("gt_s", operator.gt), ">=": ("ge_s", operator.ge),
}  # fmt: skip


@dataclass(frozen=True)
class Context:
    """`site` is blamed for a fault; without one, the caller is. A stop jumps to `exit`."""

    function: Function
    site: int | None
    exit: str = Function.exit
    known: dict[c.Local, Code] = field(default_factory=dict)  # stand-ins for locals
    copies: int = 1

    def knowing(self, local: c.Local, value: Code, copies: int = 1) -> "Context":
        return replace(self, known=self.known | {local: value}, copies=self.copies * copies)


def _is_wide(type_: Type) -> bool:
    return max(-type_.low, type_.high) > LARGEST


class ExpressionWriter(ModuleWriter):
    def call(self, routine: c.Routine, arguments: Sequence[Code], cx: Context) -> Code:
        raise NotImplementedError

    # Stops

    def blame(self, cx: Context) -> Code:
        return "local.get $at" if cx.site is None else self.number(Check("gap", cx.site))

    def fail(self, kind: str, cx: Context) -> str:
        return self.halt(added(self.blame(cx), 1 if kind == "range" else 0), cx)

    def halt(self, mark: Code, cx: Context) -> str:
        return f"{put('fault', mark)} {self.stop(runtime.FAULT, cx)}"

    def stop(self, cause: int, cx: Context) -> str:
        return f"{put('stop', cause)} br {cx.exit}"

    def unless_stopped(self, code: str, cx: Context) -> str:
        return f"{code} {get('stop')} i32.wrap_i64 br_if {cx.exit}"

    def when(self, test: Test, then: str, otherwise: str = "") -> str:
        return picked(test, then, otherwise, self.fresh, gives=False)

    def held(self, code: Code, cx: Context) -> tuple[str, Code]:
        """Instructions to run first, and then a form of the value that may be used many times."""
        if isinstance(code, int):
            return "", code
        local = cx.function.temporary()
        return f"{code} local.set {local}", f"local.get {local}"

    # Values

    def value(self, expr: c.Expr, cx: Context) -> Code:
        match expr:
            case c.Const():
                return self._constant(expr.value, cx)
            case c.Local():
                return cx.known[expr] if expr in cx.known else f"local.get {cx.function.local(expr)}"
            case c.Relaxed():
                return get("relaxed")
            case c.Read():
                return self._read(expr, cx)
            case c.Lookup():
                return self._lookup(expr, cx)
            case c.Fit():
                return self._fit(expr, cx)
            case c.Sum():
                terms = (scaled(self.value(x, cx), s) for x, s in zip(expr.operands, expr.signs, strict=True))
                return reduce(lambda a, b: self._plus(a, b, expr.type, cx), terms)
            case c.Arithmetic():
                return self._arithmetic(expr, cx)
            case c.Extreme():
                return self._extreme(
                    expr.operator, [self.value(operand, cx) for operand in expr.operands], cx
                )
            case c.Compare() | c.Not() | c.Logic() | c.Member():
                return as_value(self.test(expr, cx), self.fresh)
            case c.Cases():
                return self._cases(expr, cx)
            case c.SetOf():
                sets = (self._as_set(item, cx) for item in expr.items)
                return reduce(lambda a, b: self._made(cx, runtime.union, a, b, self.layout.none), sets)
            case c.Interval():
                return self._made(cx, runtime.interval, self.value(expr.low, cx), self.value(expr.high, cx))
            case c.Fold():
                return self._fold(expr, cx)
            case c.Distance():
                return self._cheapest(expr, expr.cost, cx) if expr.cost else self._distance(expr, cx)
            case c.Call():
                return self.call(expr.routine, [self.value(argument, cx) for argument in expr.arguments], cx)
            case c.Status():
                return self.status(expr.endings, cx)
            case _:
                assert_never(expr)

    def status(self, endings: c.Routine, cx: Context) -> str:
        end, stopped = self.fresh("l"), self.fresh("l")
        found = pushed(self.call(endings, [], replace(cx, exit=stopped)))
        otherwise = self.unless_stopped(self.caught() if self.is_game else self.forgiven(), cx)
        attempt = f"block {stopped} {found} br {end} end"
        return f"block {end} (result i64) {attempt} {otherwise} i64.const {c.STOPPED} end"

    def forgiven(self) -> str:
        return self.when(f"{get('stop')} i64.const {runtime.FAULT} i64.eq", put("stop", runtime.RUNNING))

    def _constant(self, value: c.Constant, cx: Context) -> Code:
        try:
            return self.constant(value)
        except Unsupported:
            return f"{self.stop(runtime.UNSUPPORTED, cx)} i64.const 0"

    def constant(self, value: c.Constant) -> int:
        if isinstance(value, tuple):
            return self.table("q", [len(value), *map(self.layout.code, value)])
        return self.layout.code(value)

    def _made(self, cx: Context, helper: Callable[..., object], *arguments: Code) -> Code:
        return self.unless_stopped(self.helper(helper, *arguments), cx)

    def _as_set(self, item: c.Expr, cx: Context) -> Code:
        value = self.value(item, cx)
        return value if item.type.is_set else self._made(cx, runtime.singleton, value)

    def _plus(self, one: Code, other: Code, type_: Type, cx: Context) -> Code:
        total = added(one, other)
        if isinstance(total, int):
            return self._constant(total, cx)
        return self._made(cx, runtime.checked, total) if _is_wide(type_) else total

    def _arithmetic(self, expr: c.Arithmetic, cx: Context) -> Code:
        left, right = self.value(expr.left, cx), self.value(expr.right, cx)
        if isinstance(left, int) and isinstance(right, int) and right:
            return self._constant(
                {"*": left * right, "/": left // right, "%": left % right}[expr.operator], cx
            )
        if expr.hazard:
            first, right = self.held(right, cx)
            right = f"{first} {self.when(f'{pushed(right)} i64.eqz', self.fail('range', cx))} {pushed(right)}"
        if expr.operator == "*":
            plain = f"{pushed(left)} {pushed(right)} i64.mul"
            return self._made(cx, runtime.product, left, right) if _is_wide(expr.type) else plain
        if min(expr.left.type.low, expr.right.type.low) >= 0:
            return f"{pushed(left)} {pushed(right)} i64.{'div_u' if expr.operator == '/' else 'rem_u'}"
        return self.helper(runtime.quotient if expr.operator == "/" else runtime.remainder, left, right)

    def _extreme(self, name: str, operands: list[Code], cx: Context) -> Code:
        new, fixed = cx.function.temporary, [operand for operand in operands if isinstance(operand, int)]
        if len(fixed) == len(operands):
            return abs(fixed[0]) if name == "abs" else min(fixed) if name == "min" else max(fixed)
        if name == "abs":
            return text.absolute(operands[0], new())
        return reduce(lambda a, b: text.extreme(name, a, b, new(), new()), operands)

    def _cases(self, expr: c.Cases, cx: Context) -> Code:
        arms: list[tuple[Test, Code]] = []
        for condition, result in zip([*expr.conditions, None], expr.results, strict=True):
            if (test := self.test(condition, cx) if condition else True) is not False:
                arms.append((test, self.value(result, cx)))
            if test is True:
                break
        code = arms.pop()[1]
        for test, value in reversed(arms):
            code = picked(test, pushed(value), pushed(code), self.fresh)
        return code

    def _fit(self, expr: c.Fit, cx: Context) -> Code:
        have, wanted = expr.value.type, expr.wanted
        first, value = self.held(self.value(expr.value, cx), cx)
        absent = have.optional and self._is(value, "==", self.layout.none)
        inside = wanted.covers(have) or self.within(value, wanted.members, cx)
        ranged = self.when(negated(inside), self.fail("range", cx) if inside is not True else "")
        missing = "" if wanted.optional or absent is False else self.fail("gap", cx)
        checks = self.when(absent, missing, ranged)
        return f"{first} {checks} {pushed(value)}" if first or checks else value

    # Conditions

    def test(self, expr: c.Expr, cx: Context) -> Test:
        if isinstance(expr, c.Not):
            return negated(self.test(expr.operand, cx))
        if isinstance(expr, c.Logic):
            return joined(expr.operator == "and", (self.test(operand, cx) for operand in expr.operands))
        if isinstance(expr, c.Compare):
            left, right = (self._beside(expr.left, expr.right, cx), self._beside(expr.right, expr.left, cx))
            return self._is(left, expr.operator, right)
        if isinstance(expr, c.Member):
            first, value = self.held(self._beside(expr.value, expr.among, cx), cx)
            return self.after(first, self._member(value, expr.value.type, expr.among, cx))
        value = self.value(expr, cx)
        return bool(value) if isinstance(value, int) else f"{value} i32.wrap_i64"

    def after(self, first: str, test: Test) -> Test:
        return f"{first} {pushed(as_value(test, self.fresh))} i32.wrap_i64" if first.strip() else test

    def _beside(self, expr: c.Expr, other: c.Expr, cx: Context) -> Code:
        """A number that happens to be the code of none must not pass for none."""
        value, none = self.value(expr, cx), self.layout.none
        if expr.type.optional or not other.type.optional or expr.type.low > none:
            return value
        first, value = self.held(value, cx)
        return f"{first} {picked(self._is(value, '==', none), pushed(none - 1), pushed(value), self.fresh)}"

    def _is(self, left: Code, sign: str, right: Code) -> Test:
        name, compare = _COMPARISONS[sign]
        if isinstance(left, int) and isinstance(right, int):
            return bool(compare(left, right))
        return f"{pushed(left)} {pushed(right)} i64.{name}"

    def within(self, value: Code, members: Sequence[int], cx: Context) -> Test:
        """`value` must be held."""
        if isinstance(value, int) or not members:
            return value in members
        low, high = max(members[0], -LARGEST), min(members[-1], LARGEST)
        if low > high:
            return False
        bounded = f"{added(value, -low)} i64.const {high - low} i64.le_u"
        if isinstance(members, range):
            return bounded
        if high - low > _WIDEST_TABLE:
            return f"{self.place(value, members)} i64.const 0 i64.ge_s"
        flags = bytearray(high - low + 1)
        for member in members:
            flags[self.layout.code(member) - low] = 1
        return joined(True, [bounded, f"{self.entry(flags, added(value, -low))} i32.wrap_i64"])

    def _member(self, value: Code, type_: Type, among: c.Expr, cx: Context) -> Test:
        absent = type_.optional and self._is(value, "==", self.layout.none)
        if isinstance(among, c.Const):
            inside = self.within(value, among.type.members, cx)
            return (
                joined(False, [absent, inside])
                if among.type.optional
                else joined(True, [negated(absent), inside])
            )
        if isinstance(among, c.Interval):
            (one, low), (other, high) = (
                self.held(self.value(end, cx), cx) for end in (among.low, among.high)
            )
            inside = joined(True, [negated(absent), self._is(low, "<=", value), self._is(value, "<=", high)])
            return self.after(f"{one} {other}", inside)
        first, members = self.held(self.value(among, cx), cx)
        place = self.helper(runtime.place_among, value, added(members, 8), text.load("q", 0, members))
        return f"{first} {place} i64.const 0 i64.ge_s"

    # Tables

    def place(self, value: Code, members: Sequence[int]) -> Code:
        """Where a member stands among the members."""
        if isinstance(value, int):
            return members.index(value) if value in members else 0
        low = self.layout.code(members[0])
        if isinstance(members, range):
            return added(value, -low)
        if members[-1] - low > _WIDEST_TABLE:
            listed = self.table("q", map(self.layout.code, members))
            return self.helper(runtime.place_among, value, listed, len(members))
        places = [0] * (members[-1] - low + 1)
        for place, member in enumerate(members):
            places[member - low] = place
        return self.entry(places, added(value, -low))

    def _index(self, keys: Sequence[Code], dimensions: Sequence[Sequence[int]]) -> Code:
        strides = (prod(map(len, dimensions[n + 1 :])) for n in range(len(keys)))
        return reduce(added, [0, *map(scaled, map(self.place, keys, dimensions), strides)])

    def cell(self, variable: Variable, indices: Sequence[c.Expr], cx: Context) -> Code:
        """Counted from the variable's first. With fewer indices than it has, the first cell of that row."""
        return self._index(
            [self.value(index, cx) for index in indices], [x.members for x in variable.indices]
        )

    def address(self, variable: Variable, cell: Code) -> tuple[str, int, Code]:
        """A format, an offset and an address, for `text.load` and `text.store`."""
        letter = self.layout.formats[variable]
        return (
            letter,
            runtime.here.address + self.layout.offsets[variable],
            scaled(cell, struct.calcsize(letter)),
        )

    def _read(self, expr: c.Read, cx: Context) -> Code:
        variable, cell = expr.variable, self.cell(expr.variable, expr.indices, cx)
        if not variable.is_parameter:
            return text.load(*self.address(variable, cell))
        if isinstance(cell, int) and variable.offset + cell in self.layout.game.pins:
            return self._constant(self.layout.game.pins[variable.offset + cell], cx)
        first, cell = self.held(cell, cx)
        mark = text.store("B", self.marks_address + FIRST_PARAMETER + variable.offset, cell, 1)
        return f"{first} {mark} {text.load(*self.address(variable, cell))}"

    def _lookup(self, expr: c.Lookup, cx: Context) -> Code:
        entries, firsts, keys = expr.entries, [], []
        for index in expr.indices:
            first, key = self.held(self.value(index, cx), cx)
            firsts.append(first)
            keys.append(key)
        fixed = tuple(key for key in keys if isinstance(key, int))
        if fixed in entries:
            return self._constant(entries[fixed], cx)
        if not entries:
            return f"{' '.join(firsts)} {self.fail('gap', cx)} i64.const 0"
        dimensions = [ascending(column) for column in zip(*entries, strict=True)]
        if prod(map(len, dimensions)) > _WIDEST_TABLE:
            raise Unsupported
        place = self._index(keys, dimensions)
        if expr.hazard:
            present = self.entry([1 if key in entries else 0 for key in product(*dimensions)], place)
            inside = [self.within(key, members, cx) for key, members in zip(keys, dimensions, strict=True)]
            firsts.append(
                self.when(joined(True, [*inside, self._is(present, "!=", 0)]), "", self.fail("gap", cx))
            )
        values = [self.constant(entries.get(key, 0)) for key in product(*dimensions)]
        return f"{' '.join(firsts)} {pushed(self.entry(values, place))}"

    # Loops

    def enter(self, among: c.Expr, cursor: str, end: str, cx: Context) -> tuple[str, str]:
        """Instructions that begin a loop over a set, and those that give the next member and move on."""
        low: Code
        high: Code
        if isinstance(among, c.Interval):
            low, high = self.value(among.low, cx), self.value(among.high, cx)
        elif isinstance(among, c.Const) and among.value and among.type.contiguous and not among.type.optional:
            low, high = self._constant(among.type.low, cx), self._constant(among.type.high, cx)
        else:
            last = f"local.get {cursor} {scaled(text.load('q', 0, f'local.get {cursor}'), 8)} i64.add"
            begin = f"{pushed(self.value(among, cx))} local.set {cursor} {last} local.set {end}"
            return begin, text.load("q", 0, f"local.get {cursor} i64.const 8 i64.add local.tee {cursor}")
        begin = f"{pushed(added(low, -1))} local.set {cursor} {pushed(high)} local.set {end}"
        return begin, f"local.get {cursor} i64.const 1 i64.add local.tee {cursor}"

    def each(
        self, local: c.Local, among: c.Expr, size: int, body: Callable[[Context], str], cx: Context
    ) -> str:
        """A short loop over a fixed set is written out, with each member as a constant."""
        members = among.value if isinstance(among, c.Const) else None
        if isinstance(members, tuple) and (not members or cx.copies * len(members) * size <= _UNROLLED_SIZE):
            return " ".join(body(cx.knowing(local, self._constant(x, cx), len(members))) for x in members)
        cursor, end, own = (cx.function.temporary() for _ in range(3))
        begin, advance = self.enter(among, cursor, end, cx)
        leave, top = self.fresh("l"), self.fresh("l")
        head = f"local.get {cursor} local.get {end} i64.ge_s br_if {leave} {advance} local.set {own}"
        inside = body(cx.knowing(local, f"local.get {own}"))
        return f"{begin} block {leave} loop {top} {head}\n{inside} br {top} end end"

    def bound(
        self, binders: Sequence[c.Binder], size: int, body: Callable[[Context], str], cx: Context
    ) -> str:
        """Runs `body` for each combination of members that passes the filters."""
        if not binders:
            return body(cx)

        def one(inner: Context) -> str:
            test = self.test(binders[0].filter, inner)
            return "" if test is False else self.when(test, self.bound(binders[1:], size, body, inner))

        return self.each(binders[0].local, binders[0].among, size, one, cx)

    def _fold(self, fold: c.Fold, cx: Context) -> Code:
        name, result, done = fold.operator, cx.function.temporary(), self.fresh("l")
        so_far, found = f"local.get {result}", effects(fold)
        first = {"all": 1, "min": LARGEST + 1, "max": -LARGEST - 1}.get(name, 0)

        def step(inner: Context) -> str:
            if name in ("all", "any"):
                settles = (
                    self.test(fold.body, inner) if name == "any" else negated(self.test(fold.body, inner))
                )
                leave = f"br {done}" if found.quiet else ""  # or else a later member may still meet a fault
                return self.when(settles, f"i64.const {1 - first} local.set {result} {leave}")
            value = self.value(fold.body, inner)
            if name in ("min", "max"):
                return f"{self._extreme(name, [so_far, value], inner)} local.set {result}"
            return f"{self._plus(so_far, value, fold.type, inner)} local.set {result}"

        loops = self.bound(fold.binders, found.size, step, cx)
        empty = self.when(self._is(so_far, "==", first), self.fail("gap", cx)) if fold.hazard else ""
        return f"i64.const {first} local.set {result} block {done} {loops} end {empty} {so_far}"

    def _distance(self, expr: c.Distance, cx: Context) -> Code:
        """Which spaces are passable is worked out again only if the position or a local has changed."""
        board, found = expr.board, effects(expr.passable)
        spaces, count = board.type.members, len(board.type.members)
        (one, start), (other, goal) = (self.held(self.value(end, cx), cx) for end in (expr.start, expr.goal))
        inputs = [get("epoch"), *(self.value(x, cx) for x in sorted(found.uses - found.binds, key=_by_name))]
        kept, passable = self.reserve(8 * len(inputs)), self.reserve(2 * count)

        def enter(inner: Context) -> str:
            space = self.value(expr.passable.local, inner)
            place = self.place(space, spaces)
            return self.when(self.within(space, spaces, inner), text.store("B", passable, place, 1))

        zeroed = f"i32.const {passable} i32.const 0 i32.const {2 * count} memory.fill"
        wipe = f"{zeroed} {text.store('q', kept, 0, 0)}"
        remember = " ".join(text.store("q", kept, 8 * n, value) for n, value in enumerate(inputs))
        is_same = joined(True, (self._is(text.load("q", kept, 8 * n), "==", x) for n, x in enumerate(inputs)))
        refresh = self.when(
            is_same, "", f"{wipe} {self.bound([expr.passable], found.size, enter, cx)} {remember}"
        )
        firsts, links = [count + 1], list[int]()
        for space in spaces:
            links += map(board.type.place, board.neighbours[space])
            firsts.append(count + 1 + len(links))
        tables = self.table("i", firsts + links), count, passable, self.reserve(4 * count * (count + 1))
        first, steps = self.held(
            self.helper(runtime.distance, *tables, self.place(start, spaces), self.place(goal, spaces)), cx
        )
        result = picked(self._is(steps, "<", 0), pushed(self.layout.none), pushed(steps), self.fresh)
        return f"{one} {other} {refresh} {first} {result}"

    def _cheapest(self, expr: c.Distance, cost: c.Expr, cx: Context) -> Code:
        if _is_wide(expr.type):
            raise Unsupported
        board, spaces, count = expr.board, expr.board.type.members, expr.board.type.size
        (one, start), (other, goal) = (self.held(self.value(end, cx), cx) for end in (expr.start, expr.goal))
        costs = self.reserve(8 * len(board.edges))

        def price(inner: Context) -> str:
            link = self.value(expr.passable.local, inner)
            return text.store("q", costs, scaled(link, 8), self.value(cost, inner))

        priced = self.bound([expr.passable], effects(cost).size, price, cx)
        firsts, ways = [count + 1], list[int]()
        for space in spaces:
            ways += (x for link, end in board.leaving[space] for x in (link, board.type.place(end)))
            firsts.append(count + 1 + len(ways))
        tables = self.table("i", firsts + ways), count, costs, self.reserve(16 * count)
        ends = self.place(start, spaces), self.place(goal, spaces)
        first, total = self.held(self.helper(runtime.cheapest, *tables, *ends), cx)
        result = picked(self._is(total, "<", 0), pushed(self.layout.none), pushed(total), self.fresh)
        return f"{one} {other} {priced} {first} {result}"

    def jump_unless(self, test: Test, label: str) -> str:
        return jump_if(negated(test), label, self.fresh)


def _by_name(local: c.Local) -> str:
    return local.name
