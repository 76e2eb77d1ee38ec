"""From a confirmed lead to a finding: at once in the rough, and later made small."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import Frame, end_of
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead
from ruleslawyer.explain import accounts, citations, narration, scenes, wording
from ruleslawyer.explain.phrasebook import Phrasebook, with_assumptions_joined
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Check
from ruleslawyer.results import Finding
from ruleslawyer.witness import shrink
from ruleslawyer.witness.shortcuts import shortcut
from ruleslawyer.witness.validate import Exhibit, Shown, broken_claims, confirmed

_SHRINKING_WORK = 30_000
_MOST_FACTS = 8


def rough_finding(bench: Bench, lead: Lead, shown: Shown) -> Finding:
    """It names every setting as needed, and no fact as the situation."""
    game, line, last = bench.game, lead.line, lead.last
    if lead.other and last:
        shown = scenes.parted(bench.world(line.settings), bench.world(lead.other), shown)
        last = shown.last
    position = shown.position
    frames = [Frame(last, shown.taken, position, shown.after or position)] if last else []
    told = narration.narrated(bench.world(line.settings), line, frames)
    found = citations.bare_finding(game, shown.check, "played" if lead.is_play else "position")
    found = wording.worded(bench.world(line.settings), found, shown, lead, position)
    found = replace(found, account=accounts.account(bench.world(line.settings), found, shown, lead.other))
    return replace(
        _needing(bench, found, line.settings, sorted(set(range(len(line.settings))) - _reread(lead))),
        line=told,
        assumptions=narration.assumptions(game, [*found.rules, *(step.action for step in told.steps)]),
    )


def _needing(bench: Bench, found: Finding, settings: Settings, cells: Sequence[int]) -> Finding:
    needs = narration.named_settings(bench.game, settings, cells)
    told = [text for text in Phrasebook(bench.game).settings(needs) if text not in found.account.situation]
    return replace(found, needs=needs, account=replace(found.account, settings=with_assumptions_joined(told)))


def polished(bench: Bench, check: Check, lead: Lead, is_short: bool = False) -> tuple[Lead, Finding] | None:
    """The lead made small, unless it `is_short` already, with only the facts and settings that matter."""
    tries = [lead] if is_short else [_shrunk(bench, check, lead), lead]
    for one in tries:
        if shown := confirmed(bench, check, one):
            small = replace(one, last=shown.last)
            return small, _with_essentials(bench, small, shown)
    return None


def _with_essentials(bench: Bench, lead: Lead, shown: Shown) -> Finding:
    game, last, exhibit = bench.game, lead.last, _exhibit(bench, shown.check, lead)
    world, position = exhibit.world, shown.position
    end_of(world, lead.line)  # for the settings that it reads
    exhibit.shown(position, last)
    needs = _needs(bench, shown.check, lead, world)
    matter = [] if last and last.move == SETUP else _read_cells(bench, shown.check, lead)
    broken = broken_claims(world, position)

    def serves(plainer: Position) -> bool:
        return bool(exhibit.shown(plainer, last)) and broken_claims(world, plainer) <= broken

    cells = shrink.situation(world, position, serves, matter)
    found = _needing(bench, rough_finding(bench, lead, shown), lead.line.settings, needs)
    found = replace(found, account=replace(found.account, settings=_at_the_table(bench, lead, shown, found)))
    situation = narration.facts(game, position, cells if exhibit.budget.left > 0 else ())
    if not found.account.situation:  # no one statement is to blame, or it reads nothing that has a name
        told = Phrasebook(game).facts(situation)[:_MOST_FACTS]
        found = replace(found, account=replace(found.account, situation=told, cells=situation, moment={}))
    return replace(found, situation=situation)


def _at_the_table(bench: Bench, lead: Lead, shown: Shown, found: Finding) -> tuple[str, ...]:
    """The settings, less the entries of an `unknown` table that only the way there has read."""
    game, world = bench.game, bench.world(lead.line.settings)
    if shown.last:
        world.play(shown.position, shown.last.move, Script(shown.last.decisions, Random(0), loose=True))
    elif world.status(shown.position) == c.PLAYING and found.kind != "violation":
        world.moves(shown.position)
    unread = (x for n, x in enumerate(game.parameter_cells) if n not in world.parameters_read)
    idle = {x.name for x in unread if x.key and x.variable.role == "unknown"}
    told = Phrasebook(game).facts({name: label for name, label in found.needs.items() if name in idle})
    return tuple(text for text in found.account.settings if text not in told)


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

    def still_leads_there(start: Position) -> bool:
        end = (
            end_of(exhibit.world, replace(lead.line, start=start))
            if could_arise(exhibit.world, start)
            else None
        )
        return end is not None and serves(end)

    if not lead.is_play:
        start = shrink.plainest(lead.line.start, still_leads_there, range(len(game.cells)), game.blank)
        lead = replace(lead, line=replace(lead.line, start=start))
    end = end_of(exhibit.world, lead.line) if lead.is_play else lead.line.start
    is_at_setup = (lead.is_play and len(lead.line.turns) == 1) or (lead.last and lead.last.move == SETUP)
    if game.free_cells and end and not is_at_setup:
        bare = shrink.plainest(end, still_fits, game.free_cells, game.blank)
        serves_in = partial(_serves_in, bench, check, lead, Budget(_SHRINKING_WORK))
        if line := shortcut(bench, lead.line, bare, serves_in):
            lead = Lead(line, lead.last, _twin(lead, line.settings))
            exhibit = _exhibit(bench, check, lead)
    if not lead.is_play or not lead.line.turns:
        return _plain_start(bench, lead, serves) if lead.is_play else lead
    return replace(lead, line=shrink.shrunk(bench, lead.line, serves))


def _plain_start(bench: Bench, lead: Lead, serves: shrink.Serves) -> Lead:
    """For a fault in the set-up itself. `serves` also asks whether the start is allowed."""
    game = bench.game
    return replace(
        lead,
        line=replace(lead.line, start=shrink.plainest(lead.line.start, serves, game.free_cells, game.blank)),
    )


def could_arise(world: World, position: Position) -> bool:
    """Whether it fits the claims, the game's structure and each `hint always`."""
    facts = [*world.game.invariants, *(hint.expr for hint in world.game.hinted("always"))]
    return not broken_claims(world, position) and all(world.holds(fact, position) for fact in facts)


def _reread(lead: Lead) -> set[int]:
    return {n for n, value in enumerate(lead.other or ()) if value != lead.line.settings[n]}


def _twin(lead: Lead, settings: Settings) -> Settings | None:
    """The settings with the lead's other reading in them."""
    if lead.other is None:
        return None
    triples = zip(settings, lead.line.settings, lead.other, strict=True)
    return tuple(new if own == other else other for new, own, other in triples)


def _serves_in(bench: Bench, check: Check, lead: Lead, budget: Budget, settings: Settings) -> shrink.Serves:
    exhibit = Exhibit(bench, check, settings, _twin(lead, settings), budget)
    return lambda position: bool(exhibit.shown(position, lead.last))


def _needs(bench: Bench, check: Check, lead: Lead, world: World) -> list[int]:
    serves_in, reread = (
        partial(_serves_in, bench, check, lead, Budget(_SHRINKING_WORK / bench.game.weight)),
        _reread(lead),
    )
    needed = shrink.needed_settings(bench, lead.line, world.parameters_read.keys() - reread, serves_in)
    return sorted({*needed, *bench.game.pins} - reread)


def _read_cells(bench: Bench, check: Check, lead: Lead) -> list[int]:
    game = bench.game
    claims = [claim for claim in game.claims if claim.site == check.site]
    guards = [action.guard for action in game.actions]
    looked_at: Sequence[c.Node] = claims or (game.endings, *game.claims, *guards)
    reads = effects(*([game.actions[lead.last.move[0]]] if lead.last else looked_at)).reads
    return [cell for state in game.states[1:] if state in reads for cell in state.cells]
