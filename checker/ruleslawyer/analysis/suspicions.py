"""Positions that show a fault although no play is known to get there, where such a position is news.

Most positions that fit the types are nonsense. One is worth reading only if the file has said which positions
arise, in so far as the fault goes, and if nothing that random play always saw speaks against it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ruleslawyer.analysis.findings import polished
from ruleslawyer.analysis.verdicts import Found, Verdict, verdicts_on
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.prove import candidates, causes
from ruleslawyer.prove.guesses import TRUSTED, Guesser
from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import Target, lead
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START
from ruleslawyer.symbolic.terms import Term, Valuation

_MOST_OBJECTIONS = 12  # from random play, after which the search for a likely position is given up


class Suspicions:
    """Without `may_play` there is no random play to object."""

    def __init__(self, bench: Bench, prover: Prover, traces: Sequence[Trace], may_play: bool) -> None:
        self.bench, self.prover, self.system = bench, prover, prover.system
        self.traces, self.may_play, game = traces, may_play, bench.game
        self._hinted = effects(*(hint.expr for hint in game.hinted("always"))).reads
        self._described = self._hinted | effects(*game.claims).reads
        self._free = {game.cells[cell].variable for cell in game.free_cells}
        self._tables = {x: cell.variable for x, cell in zip(self.system.cells, game.cells, strict=True)}

    @cached_property
    def _guesser(self) -> Guesser | None:
        if not self.may_play:
            return None
        from ruleslawyer.analysis.inferring import guesser_for  # which loads wasmtime

        return guesser_for(self.bench, self.traces, self.prover.effort)

    def about(self, check: Check, open_: Sequence[Target]) -> list[Verdict]:
        if not self._described and not self._free:
            return []
        self.prover.allow(3)
        is_claim = check.kind == "violation"
        for target in self._breaking_moves(open_) if is_claim else open_:
            with suppress(Unknown):
                if target.step.number != START and (model := self._likely(target, is_claim)):
                    found = lead(self.system, target, model)
                    if is_claim and found.last:
                        found = Lead(found.line.then(found.last))
                    for rough in verdicts_on(self.bench, check, found):
                        small = polished(self.bench, rough.check, found)
                        return [Found(rough.check, small[1], small[0]) if small else rough]
        return []

    def _likely(self, target: Target, is_claim: bool) -> Valuation | None:
        """A position that fits the claims, the hints, the proved facts and what random play always saw."""
        fitted = [*self.system.invariants, *candidates.stated(self.system)]
        for _ in range(_MOST_OBJECTIONS):
            if not (model := self.prover.exact_model(target.step, target.condition, *fitted)):
                return None
            read = causes.read(model, target.condition)
            focus, tables = self._tables_of(read.focus), self._tables_of(read.cells)
            if not (is_claim or focus & self._described or tables <= self._free):
                return None
            # Where no hint vouches for the cells, any doubt at all is enough.
            least = 0 if self._hinted.isdisjoint(focus) else TRUSTED
            if not (objection := self._objection(model, target, least)):
                return model
            fitted.append(objection)
        return None

    def _tables_of(self, variables: Sequence[Term]) -> set[Variable]:
        return {self._tables[x] for x in variables if x in self._tables} - {self.bench.game.states[0]}

    def _objection(self, model: Valuation, target: Target, least: float) -> Term | None:
        if not (guesser := self._guesser):
            return None
        own = {x: x for x in guesser.samples.table_of}
        guess = guesser.against(
            model, causes.essential(model, target.condition, own, guesser.samples), (), least
        )
        return guess.fact if guess else None

    def _breaking_moves(self, open_: Sequence[Target]) -> Iterator[Target]:
        """A position in which a claim is already false says nothing, but a move that makes it false does."""
        broken = t.or_(*(target.condition for target in open_))
        for step in self.system.steps_changing(self.prover.support(broken)):
            yield Target(step, t.and_(step.happens, after(step)(broken)))
