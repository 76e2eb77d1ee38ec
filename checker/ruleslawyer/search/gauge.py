"""How far a position is from a goal, derived from the goal's own formula."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ruleslawyer.model.game import Position
from ruleslawyer.search.needs import counters, needs
from ruleslawyer.search.outline import is_small
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

_PYTHON = {
    "not": "not {0}",
    "ite": "{1} if {0} else {2}",
    "eq": "{0} == {1}",
    "le": "{0} <= {1}",
    "narrow": "{0}",
    "*": "{0} * {1}",
    "/": "{0} // ({1} or 1)",
    "%": "{0} % ({1} or 1)",
}


class Gauge:
    """`gaps` gives for each of the goal's `parts` a number from 0, where it is met, to 1.

    If the goal names parameters, it takes the settings after the position, in one tuple.
    """

    def __init__(self, system: System, goal: Term) -> None:
        self._cells = {term: n for n, term in enumerate((*system.cells, *system.parameters))}
        self._types = [cell.type for cell in (*system.game.cells, *system.game.parameter_cells)]
        self._system = system
        self._counters = {system.cells[cell] for state in counters(system.game) for cell in state.cells}
        self.parts = [part for part in t.conjuncts(goal) if is_small(part, self._cells)]
        self._names: dict[Term, str] = {}
        self._gaps: dict[tuple[Term, bool], str] = {}
        self._lines: list[str] = []
        for term in t.below(self.parts):
            self._names[term] = str(term.low) if term.op == "const" else self._named(self._value(term))
        result = "".join(f"{self._gap(part, True)}, " for part in self.parts)
        names: dict[str, Any] = {}
        exec("\n ".join(["def gaps(s):", *self._lines, f"return ({result})"]), names)
        self.gaps: Callable[[Position], tuple[float, ...]] = names["gaps"]

    @cached_property
    def means(self) -> "Gauge":
        """Measures what the moves towards the goal call for."""
        return Gauge(self._system, needs(self._system, t.and_(*self.parts)))

    def _is_amount(self, equation: Term) -> bool:
        """Space 7 is no nearer to space 8 than space 70 is."""
        return any(side.op == "add" or side in self._counters for side in equation.args)

    def _named(self, source: str) -> str:
        self._lines.append(f"v{len(self._lines)} = {source}")
        return f"v{len(self._lines) - 1}"

    def _value(self, term: Term) -> str:
        args = [self._names[arg] for arg in term.args]
        if term.op == "var":
            cell = self._cells[term]
            optional = self._types[cell].optional
            return f"{term.low} if s[{cell}] is None else s[{cell}]" if optional else f"s[{cell}]"
        if term.op == "add":
            return " + ".join(
                [str(term.data[0]), *(f"{f} * {x}" for f, x in zip(term.data[1], args, strict=True))]
            )
        return _PYTHON[term.op].format(*args) if term.op in _PYTHON else f" {term.op} ".join(args)

    def _gap(self, term: Term, wanted: bool) -> str:
        if (term, wanted) not in self._gaps:
            self._gaps[term, wanted] = self._named(self._measure(term, wanted))
        return self._gaps[term, wanted]

    def _measure(self, term: Term, wanted: bool) -> str:
        if term.op == "not":
            return self._gap(term.args[0], not wanted)
        if term.op in ("and", "or"):
            gaps = [self._gap(arg, wanted) for arg in term.args]
            return (
                f"({' + '.join(gaps)}) / {len(gaps)}"
                if (term.op == "and") == wanted
                else f"min({', '.join(gaps)})"
            )
        unmet = "1"
        if term.op == "le" or (term.op == "eq" and wanted and self._is_amount(term)):
            a, b = term.args
            spread = max(a.high, b.high) - min(a.low, b.low) + 1
            unmet = f"(abs({self._names[a]} - {self._names[b]}) + 1) / {spread}"
        return f"0 if {'' if wanted else 'not '}{self._names[term]} else {unmet}"
