"""Typing expressions: the operators here, and names, sets and functions through their own modules."""

from __future__ import annotations

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front import sets, values
from ruleslawyer.front.cards import reads as card_reads
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.functions import FOLDS
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard
from ruleslawyer.front.references import reference
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.types import BOOL, NOTHING, Sort, Type

_LITERALS = {"true": build.TRUE, "false": build.FALSE, "none": build.NONE}


def _is_chain(node: Syntax) -> bool:
    return node.kind == "comparison" and len(node.parts) > 3


class Typer(Demands):
    """Gives each expression its type."""

    def expr(self, node: Syntax, like: Sort | None = None) -> c.Expr:
        expr = self._expr(node, like)
        expr = node.rework(expr) if node.rework else expr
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
            case "STRING":
                return values.in_quotes(self.names, node, like)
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

    def _comparison(self, left: Syntax, sign: Syntax, right: Syntax) -> c.Expr:
        operator = sign.word
        if operator in ("in", "not in") and (cards := card_reads.cards_in(self, right)):
            held = card_reads.contains(self, left, cards)
            return held if operator == "in" else build.negate(held)
        if operator in ("in", "not in"):
            value, among = self.alike([left, right])
            member = c.Member(BOOL, self.check(left, value, NOTHING), self.check(right, among, NOTHING, True))
            return member if operator == "in" else build.negate(member)
        if operator in ("==", "!="):
            a, b = self.alike([left, right])
            return build.compare(self.check(left, a, NOTHING), operator, self.check(right, b, NOTHING))
        a, b = self.ordered([left, right])
        return build.compare(a, operator, b)

    def type(self, *nodes: Syntax) -> Type:
        """A fixed set, read as a type."""
        return sets.as_type(self, nodes)
