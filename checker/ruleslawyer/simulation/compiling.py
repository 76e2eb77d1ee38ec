"""The game as WebAssembly for the referee: its decisions go to `dice`, and it says who moves and who wins."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ruleslawyer.execute.wasm import runtime, text, translator
from ruleslawyer.execute.wasm.expressions import Context
from ruleslawyer.execute.wasm.kernel import fields
from ruleslawyer.execute.wasm.program import Program
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Check
from ruleslawyer.simulation import dice
from ruleslawyer.simulation.labels import choice_sites
from ruleslawyer.simulation.nearness import nearness
from ruleslawyer.simulation.plan import Plan
from ruleslawyer.simulation.screens import screened
from ruleslawyer.simulation.stage import NOBODY
from ruleslawyer.simulation.straight import StraightWriter


def _tied(value: int) -> str:
    return text.store("q", dice.desk.address + fields(dice.Desk)["is_tied"][0], 0, value)


class _Writer(StraightWriter):
    _deciding: tuple[c.Decision, Context]

    @cached_property
    def _choices(self) -> dict[c.Select, int]:
        return choice_sites(self.layout.game)

    @cached_property
    def _screened(self) -> set[c.Node]:
        return screened(self.layout.game)

    def decision(self, node: c.Decision, cx: Context) -> str:
        self._deciding = node, cx
        return f"{_tied(0) if node in self._choices else ''} {super().decision(node, cx)}"

    def helper(self, function: translator.Function, *arguments: Code) -> str:
        if function is not runtime.decide:
            return super().helper(function, *arguments)
        (node, cx), (options, weights, count, _) = self._deciding, arguments
        if isinstance(node, c.Select) and node in self._choices:
            seats = self.layout.game.seats
            chooser = self.value(build.read(seats.mover), cx) if seats else 0
            return super().helper(dice.choice, options, count, self._choices[node], chooser)
        if isinstance(node, c.Roll) and len(set(node.weights)) == 1:
            weights = 0
        luck = dice.hidden_luck if node in self._screened else dice.open_luck
        return super().helper(luck, options, weights, count)

    def mark(self, check: Check) -> str:
        return f"{super().mark(check)} {_tied(1) if check.kind == 'tie' else ''}"

    def statement(self, node: c.Statement, cx: Context) -> str:
        ending = self.mark(Check("dead", node.site)) if isinstance(node, c.End) else ""
        return f"{ending} {super().statement(node, cx)}"


class RefereesProgram(Program):
    writer_type = _Writer

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        super().__init__(plan.game, [*plan.teams.values(), *plan.scores])
        self.most_saved = self._writer.most_saved

    def _moving(self) -> None:
        super()._moving()
        self._owners()
        plan = self._plan
        self._switched("nearness", [] if plan.guide.progress else nearness(plan.game, plan.scores))
        self._switched("in_team", list(plan.teams.values()))
        self._valued("date", plan.calendar or build.number(0))
        if seats := self.game.seats:
            assert seats.winner
            self._valued("mover", self._place(build.read(seats.mover)))
            self._valued("winners", self._bits(seats.winner))
            self._valued("seated", self._bits(seats.seated))
        else:
            for name, value in (("mover", 0), ("winners", 1), ("seated", 1)):
                self._valued(name, build.number(value))

    def _seats(self) -> list[c.Const]:
        seats = self.game.seats
        assert seats
        return [build.constant(seats.type.sort, seat) for seat in seats.type.values]

    def _place(self, seat: c.Expr | None) -> c.Expr:
        if not self.game.seats:
            return build.number(0)
        tests = [build.compare(seat, "==", one) for one in self._seats()] if seat else []
        return build.cases(tests, [*map(build.number, range(len(tests))), build.number(NOBODY)])

    def _bits(self, holds: c.Routine) -> c.Expr:
        calls = [c.Call(build.TRUE.type, holds, (seat,)) for seat in self._seats()]
        bits = [build.cases([x], [build.number(1 << n), build.number(0)]) for n, x in enumerate(calls)]
        return build.total(bits, [1] * len(bits))

    def _returned(self, expr: c.Expr, cx: Context) -> str:
        return f"{pushed(self._writer.value(expr, cx))} return"

    def _valued(self, name: str, expr: c.Expr) -> None:
        cx = self._export(name)
        self._writer.define(cx.function, self._returned(expr, cx), 0, export=name)

    def _switched(self, name: str, exprs: Sequence[c.Expr]) -> None:
        cx = self._export(name, "$n")
        body = self._writer.switch("local.get $n", [self._returned(expr, cx) for expr in exprs])
        self._writer.define(cx.function, body, 0, export=name)

    def _owners(self) -> None:
        writer, cx, cases = self._writer, self._export("owner", "$move"), []
        place = f"local.get $move i64.const {(1 << ACTION_SHIFT) - 1} i64.and"
        for action in self.game.actions:
            known = dict(zip(action.routine.parameters, writer.arguments(action, place), strict=True))
            cases.append(self._returned(self._place(action.owner), replace(cx, known=known)))
        body = writer.switch(f"local.get $move i64.const {ACTION_SHIFT} i64.shr_u", cases)
        writer.define(cx.function, body, NOBODY, export="owner")
