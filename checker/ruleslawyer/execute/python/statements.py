"""Statements and routines as Python source. `k` stands for what the callers have left to run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import assert_never

from ruleslawyer.execute.python.expressions import (
    Context,
    ExpressionWriter,
    indented,
    is_pure,
    leading_arguments,
)
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects, may_overflow
from ruleslawyer.model.build import is_const
from ruleslawyer.model.types import Value

_ROUNDS_UNWATCHED = 32  # a power of two


@dataclass(frozen=True)
class _Flow:
    """The locals that are bound here, and those that are still used afterwards."""

    bound: frozenset[c.Local]
    later: frozenset[c.Local] = frozenset()
    in_trial: bool = False
    is_capped: bool = False

    def then(self, *nodes: c.Node) -> "_Flow":
        return replace(self, later=self.later | effects(*nodes).uses)

    def binding(self, local: c.Local) -> "_Flow":
        return replace(self, bound=self.bound | {local})


class StatementWriter(ExpressionWriter):
    def __init__(self, pins: Mapping[int, Value]) -> None:
        super().__init__(pins)
        self._routines: dict[c.Routine, str] = {}

    def routine(self, routine: c.Routine) -> str:
        if routine not in self._routines:
            name = self._routines[routine] = self.fresh("r")
            flow = _Flow(frozenset(routine.parameters))
            body = self._block(routine.body, flow.then(routine.result) if routine.result else flow)
            if routine.result:
                body.append(f"return {self.expr(routine.result, Context('at'))}")
            leading = leading_arguments(routine, "at") if routine.result else ["s", "k"]
            if is_pure(routine):
                self.functions.append("@cache")
            self.define(name, [*leading, *map(self.local, routine.parameters)], body)
        return self._routines[routine]

    def _block(self, block: c.Block, flow: _Flow) -> list[str]:
        afterwards = [flow.later]
        for statement in block[:0:-1]:
            afterwards.append(afterwards[-1] | effects(statement).uses)
        lines = []
        for statement, later in zip(block, reversed(afterwards), strict=False):
            lines += self._statement(statement, replace(flow, later=later))
            if isinstance(statement, c.Let | c.Decision):
                flow = flow.binding(statement.local)
        return lines

    def _tuple(self, locals_: Iterable[c.Local]) -> str:
        return "".join(f"{name}, " for name in sorted(map(self.local, locals_)))

    def _rest(self, flow: _Flow) -> str:
        return f"(k, {self.fresh('')}, {self._tuple(flow.bound & flow.later)})"

    def _statement(self, node: c.Statement, flow: _Flow) -> list[str]:
        cx = Context(str(node.site))
        match node:
            case c.Let():
                return [f"{self.local(node.local)} = {self._stored(node.value, self.held(node.local), cx)}"]
            case c.Assign(target=target):
                cell = self.cell(target.variable, target.indices, cx)
                return [f"s[{cell}] = {self._stored(node.value, cell, cx)}"]
            case c.If():
                return self._if(node, flow)
            case c.While():
                return self._while(node, flow.then(node), cx)
            case c.For():
                return self._for(node, flow.then(*node.body), cx)
            case c.Do(routine=routine):
                rest = self._rest(flow) if effects(routine).decides else "k"
                arguments = "".join(f", {self.expr(argument, cx)}" for argument in node.arguments)
                return [f"{self.routine(routine)}(s, {rest}{arguments})"]
            case c.End():
                return [f"s[0] = {node.status}", "raise Ended"]
            case c.Note(check=check):
                return [f"MARKS[{self.held(check, check)}] = None"]
            case c.Halt():
                return [f"halt({self.held(node)}, [{', '.join(self.expr(flag, cx) for flag in node.flags)}])"]
            case c.Require():
                tested = ["try:", f" t = {self.expr(node.condition, cx)}", "except Stop:", " t = False"]
                return [*tested, "if not t: raise Excluded"]
            case c.Reorder():
                return [] if flow.in_trial else self._reorder(node, flow, cx)
            case c.Roll():
                faces = f"{self.held(node.faces)}, {self.held(node.weights)}"
                rolled = f"R.decider.decide({self.held(node)}, {faces}, s, {self._rest(flow)})"
                return [f"{self.local(node.local)} = {rolled}"]
            case c.Draw():
                first = self.cell(node.bag, node.row, cx)
                rest = f"({self._rest(flow)}, t)"
                return [f"t = {first}", f"{self.local(node.local)} = R.draw({self.held(node)}, t, s, {rest})"]
            case c.Select():
                return self._select(node, flow, cx)
            case _:
                assert_never(node)

    def _stored(self, value: c.Expr, target: str, cx: Context) -> str:
        if isinstance(value, c.Fit) and value.stored:
            return self.fit(value, cx, f"R.misfit({self.held(value)}, {cx.at}, t, lambda: {target})")
        return self.expr(value, cx)

    def _if(self, node: c.If, flow: _Flow) -> list[str]:
        lines: list[str] = []
        for branch in node.branches:
            lines.append(
                f"{'elif' if lines else 'if'} {self.expr(branch.condition, Context(str(branch.site)))}:"
            )
            lines += indented(self._block(branch.body, flow))
        return [*lines, "else:", *indented(self._block(node.otherwise, flow))] if node.otherwise else lines

    def _while(self, node: c.While, flow: _Flow, cx: Context) -> list[str]:
        head, body = f"while {self.expr(node.condition, cx)}:", self._block(node.body, flow)
        if may_overflow(node) and not flow.is_capped:
            body = self._watched_for_overflow(node, body, flow, cx)
        if effects(node).decides:
            return [
                head,
                *indented([f"R.decider.begin_round({self.held(node)}, s, {self._rest(flow)})", *body]),
            ]
        rounds, earlier = self.fresh("n"), self.fresh("w")
        now = f"(s[:], {self._tuple(flow.bound & flow.later)})"
        snapshot = f"watch({self.held(node)}, {rounds}, {earlier}, {now})"
        watched = f"if {rounds} >= {_ROUNDS_UNWATCHED}: {earlier} = {snapshot}"
        return [f"{rounds} = {earlier} = 0", head, *indented([f"{rounds} += 1", watched, *body])]

    def _watched_for_overflow(self, node: c.While, body: list[str], flow: _Flow, cx: Context) -> list[str]:
        live = sorted(flow.bound & effects(node).uses | flow.bound & effects(node).binds, key=self.local)
        names, start = self._tuple(live), self.fresh("w")
        goes_on, one_round = self.fresh("f"), self.fresh("f")
        capped = self._block(node.body, _Flow(frozenset(live), frozenset(live), True, is_capped=True))
        self.define(goes_on, ["s", names], [f"return {self.expr(node.condition, cx)}"])
        self.define(one_round, ["s", "k", names], [*capped, f"return ({names})"])
        judged = (
            f"TRIALS.overflowed({self.held(node)}, e, {start}, {self.held(live)}, {goes_on}, {one_round})"
        )
        return [
            f"{start} = s[:], ({names})",
            "try:",
            *indented(body),
            "except Overflow as e:",
            f" {judged}",
            " raise",
        ]

    def _for(self, node: c.For, flow: _Flow, cx: Context) -> list[str]:
        # The members and the one in hand are part of what is left to run.
        members = c.Local(node.among.type, "members")
        inner = flow.binding(node.local).then(node.local)
        if not isinstance(node.among, c.Const):
            inner = inner.binding(members).then(members)
        head = [f"{self.local(members)} = {self.expr(node.among, cx)}"]
        head.append(f"for {self.local(node.local)} in {self.local(members)}:")
        return [*head, *indented(self._block(node.body, inner))]

    def _select(self, node: c.Select, flow: _Flow, cx: Context) -> list[str]:
        name, held = self.local(node.local), self.held(node)
        lines = ["cs = []", f"for {name} in {self.expr(node.among, cx)}:"]
        lines += [f" if {self.expr(node.filter, cx)}: cs.append({name})", f"if not cs: fail({held}, {cx.at})"]
        for criterion in node.criteria:
            keys = ["ks = []", f"for {name} in cs: ks.append({self.expr(criterion.key, cx)})"]
            lines += ["if len(cs) > 1:", *indented([*keys, f"cs = narrow(cs, ks, {criterion.highest})"])]
        if not is_const(node.by_players, True):
            lines.append(f"if len(cs) > 1 and not {self.expr(node.by_players, cx)}: R.tie({held}, cs)")
        return [*lines, f"{name} = R.decider.decide({held}, cs, None, s, ({self._rest(flow)}, *cs))"]

    def _reorder(self, node: c.Reorder, flow: _Flow, cx: Context) -> list[str]:
        carried, copies = self._tuple(node.carried), sorted(map(self.local, flow.bound - node.carried))
        parameters = f"s, k, {self.local(node.local)}, {carried}{', '.join(f'{x}={x}' for x in copies)}"
        body = self._block(node.body, replace(flow.binding(node.local), later=node.carried, in_trial=True))
        trial = f"TRIALS.reorder({self.held(node)}, s, {self.expr(node.among, cx)}, turn, ({carried}))"
        turn = [f"def turn({parameters}):", *indented([*body, f"return ({carried})"])]
        return [
            f"if not MODES.isdisjoint({self.held(tuple(node.pairs.values()))}):",
            *indented([*turn, trial]),
        ]
