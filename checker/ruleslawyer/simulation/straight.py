"""Code with fewer branches. Random play defeats branch prediction, which is most of a light game's cost."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import product
from math import prod

from ruleslawyer.execute.wasm import text
from ruleslawyer.execute.wasm.expressions import Context
from ruleslawyer.execute.wasm.function import Function, get, put, scaled
from ruleslawyer.execute.wasm.moves import MoveWriter
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Action
from ruleslawyer.model.types import Value

_LIGHT = 1.5  # the weight up to which a game's loops are written out further, and by what factor
_FURTHER = 32
_MOST_MEMBERS, _MOST_MOVES, _MOST_NODES = 9, 16, 24
_PLAIN = c.Const | c.Local | c.Read | c.Lookup | c.Sum | c.Compare | c.Not | c.Logic | c.Fold | c.Binder


def _is_plain(expr: c.Expr) -> bool:
    """Whether it costs less to work out than to guess wrongly whether it is needed."""
    found = effects(expr)
    return (
        found.quiet and found.size <= _MOST_NODES and all(isinstance(x, _PLAIN) for x in descendants([expr]))
    )


class StraightWriter(MoveWriter):
    @property
    def _is_light(self) -> bool:
        return self.layout.game.weight < _LIGHT

    def _members(self, among: c.Expr, cx: Context) -> tuple[Value, ...] | None:
        """Those of a fixed set, or of a table's entry whose indices are known."""
        members = among.value if isinstance(among, c.Const) else None
        if isinstance(among, c.Lookup):
            key = [cx.known.get(index) if isinstance(index, c.Local) else None for index in among.indices]
            members = among.entries.get(tuple(x for x in key if isinstance(x, int)))
        return members if isinstance(members, tuple) else None

    def each(
        self, local: c.Local, among: c.Expr, size: int, body: Callable[[Context], str], cx: Context
    ) -> str:
        if self._is_light:
            size = -(-size // _FURTHER)
        return super().each(local, among, size, body, cx)

    def value(self, expr: c.Expr, cx: Context) -> Code:
        if (
            self._is_light
            and isinstance(expr, c.Fold)
            and expr.operator in ("all", "any")
            and _is_plain(expr)
        ):
            binder, *others = expr.binders
            members = self._members(binder.among, cx)
            if (
                members
                and len(members) <= _MOST_MEMBERS
                and not others
                and build.is_const(binder.filter, True)
            ):
                each = (cx.knowing(binder.local, self.layout.code(x), len(members)) for x in members)
                joint = "i64.and" if expr.operator == "all" else "i64.or"
                return reduce(
                    lambda a, b: f"{a} {b} {joint}", (pushed(self.value(expr.body, x)) for x in each)
                )
        return super().value(expr, cx)

    def open_moves(self, number: int, action: Action, moves: int) -> str:
        """Each move is stored, and the count passes over it only if it is open."""
        parameters = action.routine.parameters
        if (
            not self._is_light
            or prod(x.type.size for x in parameters) > _MOST_MOVES
            or not _is_plain(action.guard)
        ):
            return super().open_moves(number, action, moves)
        function = Function(self.fresh("m"), [])
        count, cx = function.temporary(), Context(function, action.site)
        steps = [f"{get('move_count')} local.set {count}"]
        for place, values in enumerate(product(*(x.type.values for x in parameters))):
            inner = replace(cx, known=dict(zip(parameters, map(self.layout.code, values), strict=True)))
            steps.append(
                text.store("q", moves, scaled(f"local.get {count}", 8), number << ACTION_SHIFT | place)
            )
            steps.append(
                f"{pushed(self.value(action.guard, inner))} local.get {count} i64.add local.set {count}"
            )
        self.define(function, " ".join([*steps, put("move_count", f"local.get {count}")]))
        return function.name
