"""What a context demands of a value: a number, a condition, a set, an index, an argument."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.constants import fixed_value, is_fixed
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.quoting import call_form, described, hazard, quoted
from ruleslawyer.front.scope import STATUS, Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import NOTHING, NUMBER, TRUTH, Sort, Type


class Demands(ABC):
    """Types an expression for its place, or refuses it. `expressions.Typer` supplies `expr`."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.names = scope.names

    def within(self, scope: Scope) -> Self:
        return type(self)(scope)

    @abstractmethod
    def expr(self, node: Syntax, like: Sort | None = None) -> c.Expr:
        """Any expression. `like` is the sort that the context suggests for an enum value."""

    def check(self, node: Syntax, expr: c.Expr, sort: Sort, is_set: bool = False) -> c.Expr:
        have = expr.type
        if have.is_set != is_set or NOTHING not in (sort, have.sort) and have.sort != sort:
            if sort == NOTHING:
                needed = "a set" if is_set else "one value"
            else:
                needed = described(Type(sort, (), is_set=is_set))
            mend = (
                f"Use one of: {', '.join(sort.labels[:12])}." if sort.labels else "Check what belongs here."
            )
            if sort == TRUTH and not is_set:
                mend = "Compare it with something, as in `x > 0` or `x != none`."
            raise refusal(node.span, f"{quoted(node)} is {described(have)}, but {needed} is needed.", mend)
        return expr

    def present(self, node: Syntax, expr: c.Expr, sort: Sort) -> c.Expr:
        """One value of `sort`, which must not be none."""
        self.check(node, expr, sort)
        return build.fit(expr, replace(expr.type, sort=sort, optional=False), hazard(node))

    def number(self, node: Syntax) -> c.Expr:
        return self.present(node, self.expr(node), NUMBER)

    def condition(self, node: Syntax | None) -> c.Expr:
        return self.present(node, self.expr(node, TRUTH), TRUTH) if node else build.TRUE

    def ordered(self, nodes: Sequence[Syntax], like: Sort | None = None) -> list[c.Expr]:
        exprs = self.alike(nodes, like)
        sort = build.joint_type(exprs).sort
        sort = NUMBER if sort == NOTHING else sort
        return [self.present(node, expr, sort) for node, expr in zip(nodes, exprs, strict=True)]

    def into(self, node: Syntax, wanted: Type, what: str) -> c.Expr:
        return build.fit(
            self.check(node, self.expr(node, wanted.sort), wanted.sort), wanted, hazard(node, what)
        )

    def set(self, node: Syntax, like: Sort | None = None) -> c.Expr:
        return self.check(node, self.expr(node, like), NOTHING, is_set=True)

    def alike(self, nodes: Sequence[Syntax], like: Sort | None = None) -> list[c.Expr]:
        """Expressions of one sort. A name that two enums share takes the sort of its fellows."""
        exprs: dict[Syntax, c.Expr] = {}
        sort = NOTHING
        for node in sorted(nodes, key=self._is_ambiguous):
            expr = self.expr(node, like if sort == NOTHING else sort)
            exprs[node] = self.check(node, expr, sort, expr.type.is_set)
            sort = expr.type.sort if sort == NOTHING else sort
        return [exprs[node] for node in nodes]

    def _is_ambiguous(self, node: Syntax) -> bool:
        if node.kind in ("set", "conditional"):
            return all(map(self._is_ambiguous, node.parts[::2]))
        word = node.word if node.kind == "reference" and len(node.parts) == 1 else ""
        if (
            node.kind == "STRING" or word not in ("", "bool", *STATUS) and not self._is_taken(word)
        ):  # a row's name, or text in a column
            return True
        meanings = len(self.names.sorts_of(word)) if word in self.names.values else 0
        if word in STATUS:
            meanings += 1
        return meanings > 1

    def _is_taken(self, word: str) -> bool:
        return word in self.scope.locals or word in self.names.values or bool(self.names.kind(word))

    def fixed(self, node: Syntax, expr: c.Expr) -> c.Expr:
        """`expr`, worked out now if it can be."""
        is_vast = isinstance(expr, c.Interval) and expr.type.size > limits.CELLS
        if isinstance(expr, c.Const) or is_vast or not is_fixed(expr):
            return expr
        return build.constant(expr.type.sort, fixed_value(expr, node.span, self.names.meter))

    # What follows a name

    def indices(self, name: Syntax, suffix: Syntax | None, types: Sequence[Type]) -> tuple[c.Expr, ...]:
        given = parts_of(suffix)
        if len(given) != len(types) or (suffix and suffix.kind != "subscript"):
            form = name.written + (f"[{', '.join(map(str, types))}]" if types else "")
            count = {0: "no index", 1: "one index"}.get(len(types), f"{len(types)} indices")
            raise refusal(name.span, f"{quoted(name)} takes {count} in square brackets.", f"Write `{form}`.")
        what = f"the index of {quoted(name)}"
        return tuple(self.into(node, type_, what) for node, type_ in zip(given, types, strict=True))

    def arguments(self, name: Syntax, suffix: Syntax | None, routine: c.Routine) -> tuple[c.Expr, ...]:
        given, wanted = parts_of(suffix), routine.parameters
        if len(given) != len(wanted) or (suffix and suffix.kind != "arguments"):
            form = call_form(routine.name, wanted)
            message = f"`{routine.name}` takes {len(wanted)} in round brackets, and is given {len(given)}."
            raise refusal(name.span, message, f"Write `{form}`.")
        pairs = zip(given, wanted, strict=True)
        return tuple(self.into(node, p.type, f"the `{p.name}` of `{routine.name}`") for node, p in pairs)

    def read(self, name: Syntax, suffix: Syntax | None, variable: Variable) -> c.Read:
        return c.Read(variable.type, variable, self.indices(name, suffix, variable.indices))
