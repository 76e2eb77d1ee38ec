"""Terms as SMT-LIB text, in bit-vectors or in integers. All names in it are made up here."""

from collections.abc import Iterable
from itertools import pairwise

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_TRUTH_OPS = ("not", "and", "or", "eq", "le")
_LONGEST_MACRO = 300  # terms, written out as a tree


def is_truth(term: Term) -> bool:
    """Whether the term is written as a Bool."""
    return term.op in _TRUTH_OPS or (term.op in ("var", "ite") and term.low == 0 and term.high == 1)


def _width(low: int, high: int) -> int:
    """Bits for these bounds, with a sign only if they need one."""
    return max(1, high.bit_length()) if low >= 0 else max(high, -low - 1).bit_length() + 1


class Integers:
    """Linear sums are easy in integers, such as a total that never changes."""

    logic = "ALL"

    def __init__(self) -> None:
        self.names: dict[Term, str] = {}
        self._lengths: dict[Term, int] = {}

    def define(self, roots: Iterable[Term]) -> list[str]:
        """The commands that give a name to every new term below the roots."""
        commands = []
        for term in t.below(roots, self.names):
            name = self.names[term] = f"t{len(self.names)}"
            if term.op == "const":
                continue
            sort = "Bool" if is_truth(term) else self.sort(term)
            if term.op == "var":
                commands.append(f"(declare-const {name} {sort})")
                if sort != "Bool":
                    commands.append(f"(assert {self._domain(term)})")
                continue
            # Z3 works through the whole of a macro at each use, but through a constant's definition once.
            length = 1 + sum([self._lengths.get(arg, 1) for arg in term.args])
            if length > _LONGEST_MACRO and term.op != "not":
                commands.append(f"(declare-const {name} {sort})(assert (= {name} {self._body(term)}))")
            else:
                self._lengths[term] = length
                commands.append(f"(define-fun {name} () {sort} {self._body(term)})")
        return commands

    def truth(self, term: Term) -> str:
        if term.op == "const":
            return "true" if term.low else "false"
        return self.names[term] if is_truth(term) else f"(= {self.names[term]} {self.literal(1, term)})"

    def _domain(self, term: Term) -> str:
        members, name = term.data[1], self.names[term]
        bounds = [
            self.at_most(self.literal(term.low, term), name, term),
            self.at_most(name, self.literal(term.high, term), term),
        ]
        if not isinstance(members, range):
            for before, after in pairwise(members):
                if after > before + 1:
                    lower = self.at_most(name, self.literal(before, term), term)
                    upper = self.at_most(self.literal(after, term), name, term)
                    bounds.append(f"(or {lower} {upper})")
        return f"(and {' '.join(bounds)})"

    def _body(self, term: Term) -> str:
        op, args = term.op, term.args
        if op in ("not", "and", "or") or (op == "ite" and is_truth(term)):
            return f"({op} {' '.join(map(self.truth, args))})"
        if op == "ite":
            return f"(ite {self.truth(args[0])} {self.number(args[1], term)} {self.number(args[2], term)})"
        if op in ("eq", "le"):
            joint = Term("", (), min(arg.low for arg in args), max(arg.high for arg in args))
            if op == "eq" and all(map(is_truth, args)):
                return f"(= {self.truth(args[0])} {self.truth(args[1])})"
            a, b = (self.number(arg, joint) for arg in args)
            return f"(= {a} {b})" if op == "eq" else self.at_most(a, b, joint)
        if op == "narrow":
            return self.number(args[0], term)
        if op == "add":
            constant, factors = term.data
            scaled = [(self.number(arg, term), factor) for arg, factor in zip(args, factors, strict=True)]
            parts = [x if f == 1 else f"({self.times} {self.literal(f, term)} {x})" for x, f in scaled]
            return f"({self.plus} {self.literal(constant, term)} {' '.join(parts)})"
        if op == "*":
            return f"({self.times} {self.number(args[0], term)} {self.number(args[1], term)})"
        return self.division(term)

    # What differs between the two ways of writing numbers. `like` is a term whose bounds give the width.

    plus, times = "+", "*"

    def sort(self, like: Term) -> str:
        return "Int"

    def literal(self, value: int, like: Term) -> str:
        return str(value) if value >= 0 else f"(- {-value})"

    def number(self, term: Term, like: Term) -> str:
        if term.op == "const":
            return self.literal(term.low, like)
        name = self.names[term]
        return f"(ite {name} {self.literal(1, like)} {self.literal(0, like)})" if is_truth(term) else name

    def at_most(self, a: str, b: str, like: Term) -> str:
        return f"(<= {a} {b})"

    def division(self, term: Term) -> str:
        # SMT-LIB rounds so that the remainder is positive; the language rounds down.
        a, b = (self.number(arg, term) for arg in term.args)
        quotient = (
            f"(div {a} {b})"
            if term.args[1].low > 0
            else f"(ite (< {b} 0) (div (- {a}) (- {b})) (div {a} {b}))"
        )
        return quotient if term.op == "/" else f"(- {a} (* {b} {quotient}))"

    def read(self, text: str, like: Term) -> int:
        return int(text.strip("()").replace(" ", ""))


class BitVectors(Integers):
    """Each term is just wide enough for its bounds, so nothing wraps. Best for boards and tables."""

    logic = "QF_FD"
    plus, times = "bvadd", "bvmul"

    def sort(self, like: Term) -> str:
        return f"(_ BitVec {_width(like.low, like.high)})"

    def literal(self, value: int, like: Term) -> str:
        width = _width(like.low, like.high)
        return f"(_ bv{value % (1 << width)} {width})"

    def number(self, term: Term, like: Term) -> str:
        text = super().number(term, like)
        return text if term.op == "const" or is_truth(term) else _resized(text, term, like)

    def at_most(self, a: str, b: str, like: Term) -> str:
        return f"({'bvsle' if like.low < 0 else 'bvule'} {a} {b})"

    def division(self, term: Term) -> str:
        reach = max(max(-arg.low, arg.high) for arg in term.args)
        signed = any(arg.low < 0 for arg in term.args)
        wide = Term("", (), -2 * reach - 1, 2 * reach + 1) if signed else Term("", (), 0, reach)
        a, b = (self.number(arg, wide) for arg in term.args)
        if signed:
            text = f"(bvsmod {a} {b})" if term.op == "%" else f"(bvsdiv (bvsub {a} (bvsmod {a} {b})) {b})"
        else:
            text = f"({'bvurem' if term.op == '%' else 'bvudiv'} {a} {b})"
        return _resized(text, wide, term)

    def read(self, text: str, like: Term) -> int:
        value, width = int(text[2:], 16 if text[1] == "x" else 2), _width(like.low, like.high)
        return value - (1 << width) if like.low < 0 and value >> (width - 1) else value


def _resized(text: str, have: Term, wanted: Term) -> str:
    width = _width(wanted.low, wanted.high)
    more = width - _width(have.low, have.high)
    if more < 0:
        return f"((_ extract {width - 1} 0) {text})"
    return f"((_ {'sign' if have.low < 0 else 'zero'}_extend {more}) {text})" if more else text
