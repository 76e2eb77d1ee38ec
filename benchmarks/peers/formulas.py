"""Terms as text. Promela and PRISM differ only in a few signs."""

from collections.abc import Mapping

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_LONGEST = 2_000_000  # characters


class TooLong(Exception):
    """The peer's language cannot share parts of a formula, and without that this one is too long."""


class Writer:
    """`signs` has a format for `and`, `or`, `eq`, `ite` and `/`. Terms in `names` are written by name."""

    def __init__(self, signs: Mapping[str, str]) -> None:
        self.signs = signs
        self.names: dict[Term, str] = {}

    def truth(self, term: Term) -> str:
        if term.op == "const":
            return "true" if term.low else "false"
        return self.text(term) if _is_truth(term) else f"({self.text(term)} > 0)"

    def number(self, term: Term) -> str:
        return self.signs["ite"].format(self.text(term), 1, 0) if _is_truth(term) else self.text(term)

    def text(self, root: Term) -> str:
        for term in t.below([root], self.names):
            self.names[term] = self._written(term)
            if len(self.names[term]) > _LONGEST:
                raise TooLong
        return self.names[root]

    def _written(self, term: Term) -> str:
        op, args = term.op, term.args
        match op:
            case "const":
                return str(term.low) if term.low >= 0 else f"({term.low})"
            case "var":
                return str(term.data[0])
            case "not":
                return f"(!{self.truth(args[0])})"
            case "and" | "or":
                return f"({self.signs[op].join(map(self.truth, args))})"
            case "ite":
                return self.signs[op].format(self.truth(args[0]), *map(self.number, args[1:]))
        parts = list(map(self.number, args))
        match op:
            case "narrow":
                return parts[0]
            case "add":
                scaled = (x if f == 1 else f"({f}) * {x}" for x, f in zip(parts, term.data[1], strict=True))
                return f"({' + '.join(scaled)} + ({term.data[0]}))"
            case "/" | "%":
                plain = args[0].low >= 0 and args[1].low > 0
                quotient = self.signs["plain /" if plain else "/"].format(*parts)
                return quotient if op == "/" else f"({parts[0]} - {parts[1]} * {quotient})"
        return {"le": "({} <= {})", "*": "({} * {})", **self.signs}[op].format(*parts)


def _is_truth(term: Term) -> bool:
    return term.op in ("not", "and", "or", "eq", "le")
