"""Moves as WebAssembly text: the listing of open ones, and code that can pause and go on."""

from dataclasses import replace
from typing import assert_never

from ruleslawyer.execute.wasm import runtime, text
from ruleslawyer.execute.wasm.expressions import Context
from ruleslawyer.execute.wasm.function import Function, added, get, put, raised, scaled
from ruleslawyer.execute.wasm.statements import StatementWriter
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir import listing as ir
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action
from ruleslawyer.model.parts import Check


class MoveWriter(StatementWriter):
    most_saved = 0  # words that a paused move may need

    def switch(self, index: str, cases: list[str]) -> str:
        """Runs the case of that number, and none for any other number."""
        labels, end = [self.fresh("l") for _ in cases], self.fresh("l")
        opened = " ".join(f"block {label}" for label in reversed(labels))
        bodies = "\n".join(f"end {case} br {end}" for case in cases)
        return f"block {end} {opened} {index} i32.wrap_i64 br_table {' '.join(labels)} {end}\n{bodies} end"

    # Pausing

    def resumable(self, routine: c.Routine, cx: Context) -> str:
        """The listing as blocks in one loop. A jump forwards is direct; any other goes by `place`."""
        steps, place = ir.listing(routine), cx.function.temporary()
        entries = [step for step in steps if isinstance(step, ir.Label | ir.Pause)]
        labels = {entry: self.fresh("l") for entry in entries}
        start, top = self.fresh("l"), self.fresh("l")
        passed: set[object] = set()
        advances: dict[ir.Enter, str] = {}

        def goto(entry: ir.Label | ir.Pause) -> str:
            if entry in passed:
                return f"i64.const {entries.index(entry)} local.set {place} br {top}"
            return f"br {labels[entry]}"

        lines, local = [], cx.function.local
        for step in steps:
            inner = replace(cx, known={})
            match step:
                case ir.Label():
                    passed.add(step)
                    lines.append("end")
                case ir.Run():
                    lines.append(self.block(step.block, inner))
                case ir.Jump():
                    holds = self.test(step.unless, replace(inner, site=step.site)) if step.unless else False
                    lines.append(self.when(holds, "", goto(step.target)))
                case ir.Enter(loop=loop):
                    ends = local(step.cursor), local(step.end)
                    begin, advances[step] = self.enter(loop.among, *ends, replace(inner, site=loop.site))
                    lines.append(begin)
                case ir.Advance(entered=entered):
                    is_over = f"local.get {local(entered.cursor)} local.get {local(entered.end)} i64.ge_s"
                    lines += [self.when(is_over, goto(step.exit)), advances[entered]]
                    lines.append(f"local.set {local(entered.loop.local)}")
                case ir.Pause():
                    lines.append(self._pause(step, entries.index(step), replace(inner, site=step.node.site)))
                case _:
                    assert_never(step)
        pauses = [entry for entry in entries if isinstance(entry, ir.Pause)]
        self.most_saved += 1 + max((len(pause.kept) for pause in pauses), default=0)
        restored = [self._restore(entry, cx) if entry in pauses else "" for entry in entries]
        resume = f"{self._pop()} local.set {place} {self.switch(f'local.get {place}', restored)}"
        opened = " ".join(f"block {label}" for label in [*reversed(labels.values()), start])
        dispatch = f"local.get {place} i32.wrap_i64 br_table {' '.join(labels.values())} {start} end"
        first = f"i64.const -1 local.set {place} {self.when(get('resuming') + ' i32.wrap_i64', resume)}"
        return f"{first} loop {top} {opened} {dispatch}\n" + "\n".join(lines) + "\nend"

    def _push(self, value: Code) -> str:
        saved = runtime.here.address + self.layout.size
        return f"{text.store('q', saved, scaled(get('saved'), 8), value)} {raised('saved')}"

    def _pop(self) -> str:
        saved = runtime.here.address + self.layout.size
        return f"{raised('saved', -1)} {text.load('q', saved, scaled(get('saved'), 8))}"

    def _restore(self, pause: ir.Label | ir.Pause, cx: Context) -> str:
        assert isinstance(pause, ir.Pause)
        code = [f"{self._pop()} local.set {cx.function.local(local)}" for local in reversed(pause.kept)]
        if isinstance(pause.node, c.Decision):
            code.append(f"{get('answer')} local.set {cx.function.local(pause.node.local)}")
        if not isinstance(pause.node, c.Do):
            code.append(put("resuming", 0))
        return " ".join(code)

    def _pause(self, pause: ir.Pause, number: int, cx: Context) -> str:
        """Its `end` is where the move resumes: after a decision or a round's head, or at a call."""
        node = pause.node
        save = " ".join(self._push(value) for value in [*(self.value(x, cx) for x in pause.kept), number])
        paused = self.when(f"{get('stop')} i64.const {runtime.PAUSED} i64.eq", save)
        leave = self.when(f"{get('stop')} i32.wrap_i64", f"{paused} br {cx.exit}")
        if isinstance(node, c.Do):
            held = [self.held(pushed(self.value(argument, cx)), cx) for argument in node.arguments]
            call = f"{' '.join(pushed(pair[1]) for pair in held)} call {self.name(node.routine)}"
            return f"{' '.join(pair[0] for pair in held)} end {call} {leave}"
        if isinstance(node, c.While):
            waiting = f"{put('loop', self.number(Check('loop', node.site)))} {put('option_count', 0)}"
            return f"{self.round(node, cx)} {waiting} {save} {self.stop(runtime.PAUSED, cx)} end"
        return f"{self.bind(node.local, self.decision(node, cx), cx)} {leave} end"

    # Open moves

    def arguments(self, action: Action, place: str) -> list[Code]:
        """The arguments that have this place among the action's moves."""
        found: list[Code] = []
        for parameter in reversed(action.routine.parameters):
            type_ = parameter.type
            own = f"{place} i64.const {type_.size} i64.rem_u"
            if type_.contiguous and not type_.optional:
                found.append(added(own, self.layout.code(type_.low)))
            else:
                found.append(self.entry(list(map(self.layout.code, type_.values)), own))
            place = f"{place} i64.const {type_.size} i64.div_u"
        return found[::-1]

    def open_moves(self, number: int, action: Action, moves: int) -> str:
        """A function that lists them. Each part of the `when` is tested once its parameters are bound."""
        guard, parameters = action.guard, action.routine.parameters
        tests = list(guard.operands) if isinstance(guard, c.Logic) and guard.operator == "and" else [guard]

        def level(bound: int, tests: list[c.Expr], cx: Context) -> str:
            unbound, closed = set(parameters[bound:]), self.fresh("l")
            ready = next((n for n, test in enumerate(tests) if effects(test).uses & unbound), len(tests))
            inner = replace(cx, exit=self.fresh("l"))
            code = self.jump_unless(self.test(build.both(*tests[:ready]), inner), closed)
            code += onward(bound, tests[ready:], inner) if unbound else listed(cx)
            caught = self.unless_stopped(self.caught(), Context(cx.function, None))
            return f"block {closed} block {inner.exit} {code} br {closed} end {caught} end"

        def onward(bound: int, tests: list[c.Expr], cx: Context) -> str:
            """Goes over a parameter's values, or only over those that the next test names."""
            parameter = parameters[bound]
            named = _named_values(tests[0], parameter) if tests else None
            if named is None or effects(named).uses.intersection(parameters[bound:]):
                return " " + self.each(
                    parameter, build.every(parameter.type), 99, lambda x: level(bound + 1, tests, x), cx
                )
            is_own = c.Member(build.TRUE.type, parameter, build.every(parameter.type))
            if named.type.is_set:
                return " " + self.each(
                    parameter, named, 99, lambda x: level(bound + 1, [is_own, *tests[1:]], x), cx
                )
            first, value = self.held(self.value(named, cx), cx)
            fits = replace(is_own, value=(given := c.Local(named.type, "given")))
            inner = cx.knowing(parameter, value).knowing(given, value)
            return f" {first} {level(bound + 1, [fits, *tests[1:]], inner)}"

        def listed(cx: Context) -> str:
            place: Code = 0
            for parameter in parameters:
                place = added(scaled(place, parameter.type.size), self.rank(parameter, cx))
            move = text.store("q", moves, scaled(get("move_count"), 8), added(place, number << ACTION_SHIFT))
            return f" {move} {raised('move_count')}"

        function = Function(self.fresh("m"), [])
        self.define(function, level(0, tests, Context(function, action.site)))
        return function.name


def _named_values(test: c.Expr, parameter: c.Local) -> c.Expr | None:
    """The set that the test looks for the parameter in, or the value that it compares it with."""
    if isinstance(test, c.Member) and test.value is parameter:
        return test.among
    if isinstance(test, c.Compare) and test.operator == "==" and parameter in (test.left, test.right):
        return test.right if test.left is parameter else test.left
    return None
