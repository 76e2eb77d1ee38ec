"""Statements and routines as WebAssembly text."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import assert_never

from ruleslawyer.execute.wasm import runtime, text
from ruleslawyer.execute.wasm.conditions import Test, joined
from ruleslawyer.execute.wasm.expressions import Context, ExpressionWriter
from ruleslawyer.execute.wasm.function import Function, added, get, put, raised, scaled
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import Layout
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.cost import typical_work
from ruleslawyer.model.parts import Check

_INLINED_SIZE = 14  # nodes
_REMEMBERED_WORK = 30  # nodes that a call must cost, for its result to be kept
_MOST_REMEMBERED = 1 << 16  # results of one routine
MOST_CLASHING = 62  # rules whose clashes are told apart by one bit each


class StatementWriter(ExpressionWriter):
    def __init__(self, layout: Layout, marks: int, first_free: int, is_game: bool) -> None:
        super().__init__(layout, marks, first_free, is_game)
        self.rolls: dict[c.Roll, int] = {}
        self._routines: dict[c.Routine, str] = {}
        self._in_trial = False

    def resumable(self, routine: c.Routine, cx: Context) -> str:
        raise NotImplementedError

    # Routines

    def call(self, routine: c.Routine, arguments: Sequence[Code], cx: Context) -> Code:
        found = effects(routine)
        own = effects(*routine.body, *([routine.result] if routine.result else []))
        if own.size * cx.copies <= _INLINED_SIZE and not found.decides:
            return self._inlined(routine, arguments, cx)
        blamed = [self.blame(cx)] if found.faults else []
        return self.unless_stopped(
            f"{' '.join(map(pushed, [*arguments, *blamed]))} call {self.name(routine)}", cx
        )

    def _inlined(self, routine: c.Routine, arguments: Sequence[Code], cx: Context) -> Code:
        held = [self.held(argument, cx) for argument in arguments]
        inner = replace(
            cx, known={local: pair[1] for local, pair in zip(routine.parameters, held, strict=True)}
        )
        first = " ".join([*(pair[0] for pair in held), self.block(routine.body, inner)])
        if routine.result is None:
            return first
        value = self.value(routine.result, inner)
        return f"{first} {pushed(value)}" if first.strip() else value

    def name(self, routine: c.Routine) -> str:
        if routine not in self._routines:
            in_trial, self._in_trial = self._in_trial, False
            function = Function(self.fresh("r"), [f"$p{n}" for n in range(len(routine.parameters))])
            self._routines[routine] = function.name
            function.locals |= zip(routine.parameters, function.parameters, strict=True)
            if effects(routine).faults:
                function.parameters.append("$at")
            cx = Context(function, None)
            if effects(routine).decides:
                self.define(function, self.resumable(routine, cx))
            elif routine.result is None:
                self.define(function, self.block(routine.body, cx))
            else:
                body = f"{self.block(routine.body, cx)} {pushed(self.value(routine.result, cx))}"
                self.define(function, f"{self._remembered(routine, body, cx)} return", 0)
            self._in_trial = in_trial
        return self._routines[routine]

    def _remembered(self, routine: c.Routine, body: str, cx: Context) -> str:
        """A costly result is kept until the position changes, or for good if it does not depend on that."""
        types = [parameter.type for parameter in routine.parameters]
        count = prod(type_.size for type_ in types)
        if count > _MOST_REMEMBERED or typical_work([routine])[0] < _REMEMBERED_WORK:
            return body
        found = effects(routine)
        is_fixed = not found.reads and not found.checks
        is_fixed &= not any(isinstance(node, c.Relaxed) for node in descendants([routine]) if is_fixed)
        now: Code = 1 if is_fixed else get("epoch")
        index: Code = 0
        for parameter in routine.parameters:
            index = added(scaled(index, parameter.type.size), self.rank(parameter, cx))
        first, index = self.held(scaled(index, 16), cx)
        table, result = self.reserve(16 * count), cx.function.temporary()
        is_known = f"{text.load('q', table, index)} {pushed(now)} i64.eq"
        keep = (
            f"{text.store('q', table, index, now)} {text.store('q', table + 8, index, f'local.get {result}')}"
        )
        known = self.when(is_known, f"{text.load('q', table + 8, index)} return")
        return f"{first} {known} {body} local.set {result} {keep} local.get {result}"

    def rank(self, local: c.Local, cx: Context) -> Code:
        """Where the local's value stands among those of its type, with none last."""
        type_, value = local.type, self.value(local, cx)
        if not type_.optional:
            return self.place(value, type_.members)
        is_none = f"{pushed(value)} i64.const {self.layout.none} i64.eq"
        place = pushed(self.place(value, type_.members))
        return f"{is_none} if (result i64) i64.const {type_.size - 1} else {place} end"

    # Statements

    def block(self, block: c.Block, cx: Context) -> str:
        """Learns in `cx.known` which locals are constants afterwards."""
        return "\n".join(self.statement(node, replace(cx, site=node.site)) for node in block)

    def statement(self, node: c.Statement, cx: Context) -> str:
        match node:
            case c.Let():
                return self.bind(node.local, self.value(node.value, cx), cx)
            case c.Assign(target=target):
                first, value = self.held(self.value(node.value, cx), cx)
                address = self.address(target.variable, self.cell(target.variable, target.indices, cx))
                return f"{first} {text.store(*address, value)} {raised('epoch')}"
            case c.If():
                return self._if(node, cx)
            case c.While():
                leave, top, inner = self.fresh("l"), self.fresh("l"), _forgetting(node, cx)
                head = f"{self.jump_unless(self.test(node.condition, inner), leave)} {self.round(node, cx)}"
                return f"block {leave} loop {top} {head}\n{self.block(node.body, inner)} br {top} end end"
            case c.For():
                size, inner = effects(node).size, _forgetting(node, cx)
                return self.each(node.local, node.among, size, lambda one: self.block(node.body, one), inner)
            case c.Do():
                return pushed(self.call(node.routine, [self.value(x, cx) for x in node.arguments], cx))
            case c.End():
                ended = text.store(*self.address(self.layout.game.states[0], 0), node.status)
                return f"{ended} {raised('epoch')} {self.stop(runtime.ENDED, cx)}"
            case c.Note():
                return "" if node.check.kind == "overridden" else self.mark(node.check)
            case c.Halt():
                return self._halt(node, cx)
            case c.Require():
                fails, holds = self.fresh("l"), self.fresh("l")
                test = self.jump_unless(self.test(node.condition, replace(cx, exit=fails)), fails)
                excluded = f"{self.unless_stopped(self.forgiven(), cx)} {self.stop(runtime.EXCLUDED, cx)}"
                return f"block {holds} block {fails} {test} br {holds} end {excluded} end"
            case c.Reorder():
                return "" if self._in_trial else self._reorder(node, cx)
            case c.Roll() | c.Draw() | c.Select():
                return self.bind(node.local, self.unless_stopped(self.decision(node, cx), cx), cx)
            case _:
                assert_never(node)

    def bind(self, local: c.Local, value: Code, cx: Context) -> str:
        if isinstance(value, int):
            cx.known[local] = value
        else:
            cx.known.pop(local, None)
        return f"{pushed(value)} local.set {cx.function.local(local)}"

    def _if(self, node: c.If, cx: Context) -> str:
        arms: list[tuple[Test, c.Block]] = []
        for branch in node.branches:
            if (test := self.test(branch.condition, replace(cx, site=branch.site))) is not False:
                arms.append((test, branch.body))
            if test is True:
                break
        else:
            arms.append((True, node.otherwise))
        if len(arms) == 1:
            return self.block(arms[0][1], cx)
        bodies = [self.block(body, replace(cx, known=dict(cx.known))) for _, body in arms]
        _forgetting(node, cx)
        code = bodies.pop()
        for (test, _), body in reversed(list(zip(arms, bodies, strict=False))):
            code = self.when(test, body, code)
        return code

    def round(self, node: c.While, cx: Context) -> str:
        """A loop that goes on for too long is given up, with a mark that has Python look at it."""
        given_up = f"{self.mark(Check('loop', node.site))} {self.stop(runtime.UNSUPPORTED, cx)}"
        return f"{raised('rounds', -1)} {self.when(get('rounds') + ' i64.const 0 i64.lt_s', given_up)}"

    def _halt(self, node: c.Halt, cx: Context) -> str:
        mark = self.number(Check(node.kind, node.site))
        if node.kind != "contradiction" or not self.is_game:
            return self.halt(mark, cx)
        rules: Code = 0
        if len(node.flags) <= MOST_CLASHING:
            for place, flag in enumerate(node.flags):
                rules = added(rules, scaled(self.value(flag, cx), 1 << place))
        return f"{self.helper(runtime.clash, mark, rules)} {self.halt(0, cx)}"

    def _reorder(self, node: c.Reorder, cx: Context) -> str:
        """Marks the checks that could be tried here. For the one on `trial`, runs the members and stops."""
        first, members = self.held(self.value(node.among, cx), cx)
        order, done, start = c.Local(node.among.type, "order"), self.fresh("l"), self.fresh("l")
        among, tries = c.Local(node.among.type, "members"), []
        inner = _forgetting(node, replace(cx, known=cx.known | {among: members}))
        for pair, check in node.pairs.items():
            constants = (build.constant(node.local.type.sort, member) for member in pair or ())
            both = (self.test(c.Member(build.TRUE.type, member, among), inner) for member in constants)
            applies = joined(True, both) if pair else f"{text.load('q', 0, members)} i64.const 2 i64.ge_s"
            is_tried = [f"{get('trial')} i64.const {self.number(check)} i64.eq"]
            is_tried.append(
                f"{self.helper(runtime.random_below, 4)} i32.wrap_i64"
            )  # or it waits for a later one
            swapped = self.helper(runtime.reordered, members, *map(self.layout.code, pair or (0, 0)))
            tried = self.when(joined(True, is_tried), f"{self.bind(order, swapped, inner)} br {start}")
            tries.append(self.when(applies, f"{self.mark(check)} {tried}"))
        self._in_trial = True
        rounds = self.each(node.local, order, 0, lambda one: self.block(node.body, one), inner)
        self._in_trial = False
        carried: Code = 0
        for local in sorted(node.carried, key=lambda local: local.name):
            carried = added(scaled(carried, 1009), self.value(local, inner))
        ending = f"{put('carried', carried)} {self.stop(runtime.ENDED, cx)}"
        return f"{first} block {done} block {start} {' '.join(tries)} br {done} end {rounds} {ending} end"

    # Decisions

    def decision(self, node: c.Decision, cx: Context) -> str:
        """Leaves the value that is picked, unless it pauses."""
        if isinstance(node, c.Roll):
            faces, weights = self.table("q", map(self.layout.code, node.faces)), self.table("q", node.weights)
            roll = self.rolls.setdefault(node, len(self.rolls) + 1)
            return self.helper(runtime.decide, faces, weights, len(node.faces), roll)
        size = node.local.type.size
        options = self.once(("options", size), lambda: self.reserve(16 * size))
        keys, count = options + 8 * size, cx.function.temporary()
        offered = f"local.get {count}"
        one_more = f"{offered} i64.const 1 i64.add local.set {count}"

        def offer(inner: Context) -> str:
            return f"{text.store('q', options, scaled(offered, 8), self.value(node.local, inner))} {one_more}"

        def offer_token(inner: Context) -> str:
            assert isinstance(node, c.Draw)
            cell = added(row, self.rank(node.local, inner))
            first, left = self.held(text.load(*self.address(node.bag, cell)), inner)
            weighed = f"{text.store('q', keys, scaled(offered, 8), left)} {offer(inner)}"
            return f"{first} {self.when(f'{left} i64.const 0 i64.gt_s', weighed)}"

        empty = self.when(f"{offered} i64.eqz", self.fail("gap", cx))
        if isinstance(node, c.Draw):
            first, row = self.held(self.cell(node.bag, node.row, cx), cx)
            listed = self.each(node.local, build.every(node.local.type), 20, offer_token, cx)
            steps = [first, listed, empty, self.helper(runtime.decide, options, keys, offered, 0)]
        else:
            binder = c.Binder(node.local, node.among, node.filter)
            steps = [self.bound([binder], 10 + effects(binder).size, offer, cx), empty]
            steps += [
                self._narrowed(node, options, keys, count, cx),
                self.helper(runtime.decide, options, 0, offered, 0),
            ]
        return f"i64.const 0 local.set {count} {' '.join(steps)}"

    def _narrowed(self, node: c.Select, options: int, keys: int, count: str, cx: Context) -> str:
        several, place, steps = f"local.get {count} i64.const 1 i64.gt_s", cx.function.temporary(), []
        at = scaled(f"local.get {place}", 8)
        for criterion in node.criteria:
            top = self.fresh("l")
            first, candidate = self.held(text.load("q", options, at), cx)
            key = text.store("q", keys, at, self.value(criterion.key, cx.knowing(node.local, candidate)))
            advance = f"local.get {place} i64.const 1 i64.add local.tee {place}"
            again = f"{advance} local.get {count} i64.lt_s br_if {top}"
            kept = self.helper(
                runtime.narrow, options, keys, f"local.get {count}", 1 if criterion.highest else -1
            )
            weighed = f"i64.const 0 local.set {place} loop {top} {first} {key} {again} end"
            steps.append(self.when(several, f"{weighed} {kept} local.set {count}"))
        if not build.is_const(node.by_players, True):
            last = cx.knowing(node.local, text.load("q", options - 8, scaled(f"local.get {count}", 8)))
            steps.append(
                self.when(
                    several,
                    self.when(self.test(node.by_players, last), "", self.mark(Check("tie", node.site))),
                )
            )
        return " ".join(steps)


def _forgetting(node: c.Statement, cx: Context) -> Context:
    """Drops what is known of the locals that the statement assigns, and gives a context for its inside."""
    for local in effects(node).binds:
        cx.known.pop(local, None)
    return replace(cx, known=dict(cx.known))
