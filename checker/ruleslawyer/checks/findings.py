"""From a lead to a finding: replayed, made small and put into words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.replay import Frame, end_of
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead
from ruleslawyer.explain import citations, narration, wording
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Check
from ruleslawyer.results import Finding
from ruleslawyer.search.guides import forgiving
from ruleslawyer.witness import shrinking
from ruleslawyer.witness.shortcuts import shortcut
from ruleslawyer.witness.validate import Exhibit, Shown

CONFIRMING_WORK = 40_000
_SHRINKING_WORK = 60_000


def confirmed(bench: Bench, check: Check, lead: Lead, work: float = CONFIRMING_WORK) -> Shown | None:
    """What the lead shows when it is replayed in a fresh world."""
    if not all(
        bench.setups.allows(settings) for settings in (lead.line.settings, lead.other or lead.line.settings)
    ):
        return None
    exhibit = Exhibit(bench, check, lead.line.settings, lead.other, Budget(work))
    if exhibit.other and bench.start(exhibit.other) is None:
        return None
    end = end_of(exhibit.world, lead.line)
    return None if end is None else exhibit.shown(end, lead.last)


def finding(bench: Bench, lead: Lead, shown: Shown) -> Finding:
    """The finding for a lead that is `confirmed`."""
    lead = replace(lead, last=shown.last)
    small = _shrunk(bench, shown.check, lead)
    if again := confirmed(bench, shown.check, small):
        lead, shown = replace(small, last=again.last), again
    game, line, last = bench.game, lead.line, lead.last
    exhibit = _exhibit(bench, shown.check, lead)
    world, position = exhibit.world, end_of(exhibit.world, line)
    assert position is not None
    exhibit.shown(position, last)
    needs = _needs(bench, shown.check, lead, world)
    matter = [] if last and last.move == SETUP else _read_cells(bench, shown.check, lead)
    broken = broken_claims(world, position)

    def serves(plainer: Position) -> bool:
        return bool(exhibit.shown(plainer, last)) and broken_claims(world, plainer) <= broken

    cells = shrinking.situation(world, position, serves, matter)
    frames = [Frame(last, shown.taken, position, shown.after or position)] if last else []
    told = narration.narrated(world, line, frames)
    found = citations.bare_finding(game, shown.check, "played" if lead.is_play else "position")
    return replace(
        wording.worded(game, found, shown, lead, position),
        needs=narration.named_settings(game, line.settings, needs),
        situation=narration.facts(game, position, cells if exhibit.budget.left > 0 else cells[:0]),
        line=told,
        assumptions=narration.assumptions(game, [*found.rules, *(step.action for step in told.steps)]),
    )


def _exhibit(bench: Bench, check: Check, lead: Lead) -> Exhibit:
    return Exhibit(
        bench, check, lead.line.settings, lead.other, Budget(_SHRINKING_WORK / bench.game.weight**0.5)
    )


def _shrunk(bench: Bench, check: Check, lead: Lead) -> Lead:
    game, exhibit = bench.game, _exhibit(bench, check, lead)

    def serves(position: Position) -> bool:
        return bool(exhibit.shown(position, lead.last))

    def still_fits(position: Position) -> bool:
        return serves(position) and broken_claims(exhibit.world, position) <= {check}

    hints = [forgiving(exhibit.world, hint.expr, False) for hint in game.hinted("always")]

    def still_leads_there(start: Position) -> bool:
        fits = not broken_claims(exhibit.world, start) and all(holds(start) for holds in hints)
        return (
            fits
            and (end := end_of(exhibit.world, replace(lead.line, start=start))) is not None
            and serves(end)
        )

    if not lead.is_play:
        start = shrinking.plainest(lead.line.start, still_leads_there, range(len(game.cells)), game.blank)
        lead = replace(lead, line=replace(lead.line, start=start))
    end = end_of(exhibit.world, lead.line) if lead.is_play else lead.line.start
    if game.free_cells and end and not (lead.is_play and len(lead.line.turns) == 1):
        bare = shrinking.plainest(end, still_fits, game.free_cells, game.blank)
        serves_in = partial(_serves_in, bench, check, lead, Budget(_SHRINKING_WORK))
        if not (lead.last and lead.last.move == SETUP) and (
            line := shortcut(bench, lead.line, bare, serves_in)
        ):
            lead = Lead(line, lead.last, _twin(lead, line.settings))
            exhibit = _exhibit(bench, check, lead)
    if not lead.is_play:
        return lead
    return replace(lead, line=shrinking.smallest(exhibit.world, lead.line, serves))


def _twin(lead: Lead, settings: Settings) -> Settings | None:
    """The settings with the lead's other reading in them."""
    if lead.other is None:
        return None
    triples = zip(settings, lead.line.settings, lead.other, strict=True)
    return tuple(new if own == other else other for new, own, other in triples)


def _serves_in(
    bench: Bench, check: Check, lead: Lead, budget: Budget, settings: Settings
) -> shrinking.Serves:
    exhibit = Exhibit(bench, check, settings, _twin(lead, settings), budget)
    return lambda position: bool(exhibit.shown(position, lead.last))


def broken_claims(world: World, position: Position) -> set[Check]:
    world.marks.clear()
    world.check_claims(position)
    return {mark for mark in world.marks if mark.kind == "violation"}


def _needs(bench: Bench, check: Check, lead: Lead, world: World) -> list[int]:
    budget, line, other = Budget(_SHRINKING_WORK / bench.game.weight), lead.line, lead.other
    reread = {n for n, value in enumerate(other or ()) if value != line.settings[n]}
    serves_in = partial(_serves_in, bench, check, lead, budget)
    needed = shrinking.needed_settings(bench, line, world.parameters_read.keys() - reread, serves_in)
    return sorted({*needed, *bench.game.pins} - reread)


def _read_cells(bench: Bench, check: Check, lead: Lead) -> list[int]:
    game = bench.game
    claims = [claim for claim in game.claims if claim.site == check.site]
    guards = [action.guard for action in game.actions]
    looked_at: Sequence[c.Node] = claims or (game.endings, *game.claims, *guards)
    reads = effects(*([game.actions[lead.last.move[0]]] if lead.last else looked_at)).reads
    return [cell for state in game.states[1:] if state in reads for cell in state.cells]
