"""Typing a flow's block: ordinary statements, with steps and calls of other flows among them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from ruleslawyer.errors import refusal
from ruleslawyer.front import seats
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.flows.flow import NOTHING, Again, Call, Done, Flow, Marker, Move, Step
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import moves_of
from ruleslawyer.front.statements import Statement, block, parameters
from ruleslawyer.model import build
from ruleslawyer.model import code as c

_WITH_BLOCKS = ("if", "while", "for", "step", "action")


@dataclass(frozen=True)
class _Context:
    flow: Flow
    owner: c.Expr | None  # of a move or a choice that names none
    step: int | None = None  # the place of the step whose move this is


def typed_block(flow: Flow, scope: Scope, node: Syntax) -> c.Block:
    """The block of the flow that `node` declares."""
    by = node.part("by")
    context = _Context(flow, seats.seat(Typer(scope), by) if by else None)
    return block(scope, node.parts[-1], partial(_FlowStatement, context))


class _FlowStatement(Statement):
    def __init__(self, context: _Context, scope: Scope, node: Syntax) -> None:
        super().__init__(scope, node)
        self.context, self.flow = context, context.flow

    def block(self, scope: Scope, node: Syntax) -> c.Block:
        return block(scope, node, partial(_FlowStatement, self.context))

    def lowered(self) -> c.Block:
        statements = super().lowered()
        if (
            self.node.kind in _WITH_BLOCKS
            or self.node.part("by")
            or any(isinstance(x, Marker) for x in statements)
        ):
            return statements
        return self._owned(statements)

    def _owned(self, statements: c.Block) -> c.Block:
        """A move can run on into another seat's part of the flow, so each statement names its chooser."""
        opposed = self.scope.names.seats
        if opposed is None or not seats.has_choice(statements):
            return statements
        return seats.handed_over(opposed, self.site, self.context.owner or build.NONE, *statements)

    def _says(self, *_: Syntax | None) -> c.Block:
        return ()

    def _done(self, *_: Syntax | None) -> c.Block:
        return (Done(self.site, NOTHING, ()),)

    def _again(self, *_: Syntax | None) -> c.Block:
        if self.context.step is None:
            raise refusal(
                self.node.span, "`again` goes back to a step, and this is inside none.", "Use a `while`."
            )
        return (Again(self.site, NOTHING, (), self.context.step),)

    def _do(self, name: Syntax, arguments: Syntax | None) -> c.Block:
        if self.scope.names.kind(name.text) == "flow":
            return self._start(name, arguments)
        body = super()._do(name, arguments)
        return (
            self._calling(body, build.negate(self.flow.is_current)) if self.node in self.flow.places else body
        )

    def _start(self, name: Syntax, arguments: Syntax | None) -> c.Block:
        body = super()._start(name, arguments)
        other = self.scope.names.flows[name.text]
        return self._calling(body, build.TRUE if other.always_waits else other.is_running)

    def _calling(self, body: c.Block, must_wait: c.Expr) -> c.Block:
        return (Call(self.site, NOTHING, (), self.flow.places[self.node], self._owned(body), must_wait),)

    def _action(self, *_: Syntax | None) -> c.Block:
        return (self._offering(self.context.owner),)

    def _step(self, *_: Syntax | None) -> c.Block:
        by, repeats = self.node.part("by"), self.node.part("repeats")
        step = self._offering(seats.seat(self.typer, by) if by else self.context.owner)
        if repeats:
            return (c.While(self.site, self.typer.condition(repeats.parts[0]), (step,)),)
        return (step,)

    def _offering(self, owner: c.Expr | None) -> Step:
        place, moves = self.flow.places[self.node], []
        for node in moves_of(self.node):
            with self.scope.names.collecting():
                moves.append(self._move(node, place, owner))
        return Step(self.site, NOTHING, (), place, tuple(moves))

    def _move(self, node: Syntax, place: int, owner: c.Expr | None) -> Move:
        name, scope = node.parts[0].text, replace(self.scope, rules=(node.parts[0].text,), loops=0, rounds=1)
        declared, when = node.without("by")[1:3] if node.kind == "action" else (None, None)
        scope, locals_ = parameters(scope, declared)
        site, each = scope.site(node, "(action)"), scope
        for local in locals_:
            each = each.in_loop(node, local.type.size)
        if by := node.part("by"):
            owner = seats.seat(Typer(scope), by)
        # The owner is worked out once, before the move changes anything.
        seat = c.Local(owner.type, "seat") if owner and not isinstance(owner, c.Const | c.Local) else None
        body: c.Block = (c.Let(site, seat, owner),) if seat and owner else ()
        if statements := node.part("block"):
            body += block(
                scope, statements, partial(_FlowStatement, _Context(self.flow, seat or owner, place))
            )
        return Move(name, site, locals_, Typer(replace(scope, loops=each.loops)).condition(when), owner, body)
