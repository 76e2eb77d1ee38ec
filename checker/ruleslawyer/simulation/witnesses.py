"""From the marks that plays leave to findings. A mark counts once Python has replayed a play with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ruleslawyer.analysis.verdicts import Found, verdicts_on
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.execute.wasm.transfer import Noticed
from ruleslawyer.model.game import Settings
from ruleslawyer.model.parts import Check
from ruleslawyer.results import Finding
from ruleslawyer.witness.validate import REREADINGS, marks_of

_TRIES = 8  # leads for one mark
_ALTERNATIVES, _ALTERNATIVES_TRIED = 200, 8
_WORK = 10_000  # to confirm one lead


class Witnesses:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.shown: dict[Check, Finding] = {}
        self._tries = Counter[Check]()

    def wants(self, mark: Check) -> bool:
        return mark not in self.shown and self._tries[mark] < _TRIES

    def hear(self, mark: Check, start: Trace, noticed: Sequence[Noticed]) -> None:
        """`noticed` are the places in one play where the mark may have been left."""
        self._tries[mark] += 1
        for one in noticed:
            turns = one.turns
            lead = Lead(start.then(*turns[:-1]), turns[-1]) if one.in_move else Lead(start.then(*turns))
            for check, full in self._meanings(mark, lead, one.detail):
                if isinstance(found := next(verdicts_on(self.bench, check, full, _WORK), None), Found):
                    self.shown[mark] = found.finding
                    return

    def _meanings(self, mark: Check, lead: Lead, cell: int) -> Iterator[tuple[Check, Lead]]:
        if mark.kind in REREADINGS:
            for other in self._alternatives(mark, lead.line.settings, cell):
                yield mark, Lead(lead.line, lead.last, other)
        elif mark.kind == "range":  # a loop may be to blame
            yield from ((x, lead) for x in marks_of(self.bench, lead) if x == mark or x.kind == "loop")
        elif mark.kind == "loop":  # the rounds may have run out in a loop within the endless one
            sites = dict.fromkeys([mark.site, *self.bench.game.loops])
            yield from ((Check("loop", site), lead) for site in sites)
        else:
            yield mark, lead

    def _alternatives(self, mark: Check, settings: Settings, cell: int) -> list[Settings]:
        """Allowed settings that differ in the cell, those that differ least first."""
        bench, found = self.bench, list[Settings]()
        parameter = bench.game.parameter_at(mark.site)
        changed = ((*settings[:cell], x, *settings[cell + 1 :]) for x in bench.setups.values(cell))
        found += islice(filter(bench.setups.allows, changed), _ALTERNATIVES)
        with suppress(OverBudget):
            tied = bench.setups.alternatives(bench.world(settings), parameter, Budget(2000))
            found += islice(tied, _ALTERNATIVES)
        return [x for x in dict.fromkeys(found) if x[cell] != settings[cell]][:_ALTERNATIVES_TRIED]
