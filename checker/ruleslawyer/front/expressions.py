"""Typing expressions: the operators, and what a context demands of a value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front import sets
from ruleslawyer.front.constants import fixed_value, is_fixed
from ruleslawyer.front.functions import FOLDS
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.quoting import call_form, described, hazard, quoted
from ruleslawyer.front.references import STATUS, reference
from ruleslawyer.front.scope import Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, NOTHING, NUMBER, TRUTH, Sort, Type

_LITERALS = {"true": build.TRUE, "false": build.FALSE, "none": build.NONE}


def _is_chain(node: Syntax) -> bool:
    return node.kind == "comparison" and len(node.parts) > 3


class Typer:
    """Gives each expression its type. `like` is the sort that the context suggests for an enum value."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.names = scope.names

    def within(self, scope: Scope) -> Typer:
        return Typer(scope)

    def expr(self, node: Syntax, like: Sort | None = None) -> c.Expr:
        expr = self._expr(node, like)
        self.names.meter.step(node.span, expr.type.size if isinstance(expr, c.Const) else 0)
        self.names.meter.bound(node.span, expr)
        if max(-expr.type.low, expr.type.high).bit_length() > limits.NUMBER_BITS:
            raise refusal(node.span, "This number can grow past the limit on size.")
        return expr

    def _expr(self, node: Syntax, like: Sort | None) -> c.Expr:
        parts = node.parts
        match node.kind:
            case "number":
                return build.number(int(node.word))
            case "literal":
                return _LITERALS[node.word]
            case "reference":
                return reference(self, node, None, like)
            case "indexed" | "call":
                return reference(self, parts[0], parts[1], like)
            case "minus":
                return build.total([self.number(parts[0])], [-1])
            case "sum":
                signs = [1] + [1 if sign.word == "+" else -1 for sign in parts[1::2]]
                return build.total([self.number(part) for part in parts[::2]], signs)
            case "product" if len(parts) < 2 * limits.NESTING:
                result = self.number(parts[0])
                for sign, part in zip(parts[1::2], parts[2::2], strict=True):
                    result = build.arithmetic(result, sign.word, self.number(part), hazard(part))
                return result
            case "not":
                return build.negate(self.condition(parts[0]))
            case "conjunction" | "disjunction":
                return build.logic("and" if node.kind == "conjunction" else "or", map(self.condition, parts))
            case "comparison" if any(_is_chain(inner) for middle in parts[2:-1] for inner in middle.walk()):
                # The middle of a chain is used twice, so this would double at every level.
                message = "A chain of comparisons within another is past the limit on nesting."
                raise refusal(node.span, message, "Join single comparisons with `and`.")
            case "comparison":
                return build.both(*(self._comparison(*parts[n : n + 3]) for n in range(0, len(parts) - 1, 2)))
            case "conditional" if len(parts) < 2 * limits.CHAIN:
                results = self.alike(parts[::2], like)
                for part, result in zip(parts[::2], results, strict=True):
                    self.check(part, result, results[0].type.sort, results[0].type.is_set)
                return build.cases([self.condition(part) for part in parts[1::2]], results)
            case "set":
                return sets.set_of(node, self.alike(parts, like))
            case "optional":
                return sets.with_none(node, self.set(parts[0], like))
            case "range":
                return sets.between(self, node, like)
            case "generator":
                raise refusal(node.span, "A `for` needs a fold around it.", f"Use one of {', '.join(FOLDS)}.")
            case "table":
                raise refusal(
                    node.span, "A table needs a name and indices.", "Declare `const name[Type] = {...}`."
                )
        raise refusal(node.span, "This chain is past the limit on length.", "Name a part of it with `def`.")

    # What the context demands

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

    def type(self, *nodes: Syntax) -> Type:
        """A fixed set, read as a type."""
        return sets.as_type(self, nodes)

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
        word = node.word if node.kind == "reference" else ""
        meanings = len(self.names.values.get(word, ()))
        if word in STATUS:
            meanings += 1
        return meanings > 1

    def fixed(self, node: Syntax, expr: c.Expr) -> c.Expr:
        """`expr`, worked out now if it can be."""
        is_vast = isinstance(expr, c.Interval) and expr.type.size > limits.CELLS
        if isinstance(expr, c.Const) or is_vast or not is_fixed(expr):
            return expr
        return build.constant(expr.type.sort, fixed_value(expr, node.span, self.names.meter))

    def _comparison(self, left: Syntax, sign: Syntax, right: Syntax) -> c.Expr:
        operator = sign.word
        if operator in ("in", "not in"):
            value, among = self.alike([left, right])
            member = c.Member(BOOL, self.check(left, value, NOTHING), self.check(right, among, NOTHING, True))
            return member if operator == "in" else build.negate(member)
        if operator in ("==", "!="):
            a, b = self.alike([left, right])
            return build.compare(self.check(left, a, NOTHING), operator, self.check(right, b, NOTHING))
        a, b = self.ordered([left, right])
        return build.compare(a, operator, b)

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
