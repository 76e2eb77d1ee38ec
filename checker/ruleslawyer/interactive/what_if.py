"""What one action or event does in a position that fits a condition."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from ruleslawyer.api import Rules, fitting
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.errors import Span, refusal
from ruleslawyer.execute.python.runtime import Stop
from ruleslawyer.execute.python.world import World
from ruleslawyer.explain import endings, narration, remarks
from ruleslawyer.explain.citations import citation
from ruleslawyer.explain.phrasebook import Phrasebook, sentence
from ruleslawyer.front.questions import typed_condition, typed_move
from ruleslawyer.interactive import deciding, tableau
from ruleslawyer.interactive.completion import Completion
from ruleslawyer.interactive.outcomes import Spread, spread
from ruleslawyer.interactive.positions import Match, NotFound, fits, nearest
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Settings
from ruleslawyer.model.parts import ASKED_SITE
from ruleslawyer.model.types import numbers
from ruleslawyer.results import FORMAT, Citation, Line
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.queue import Queue, Task

_WORK = 60_000  # runs, for one move under one setting
_MOST_REREADINGS = 40
_MOST_TRACED = 200  # outcomes
_BASES = {
    "played": "Play reaches this position. Others that fit may go differently.",
    "invariants": "No play was found that gets here. This position fits all that was proved of every play, "
    "and others that fit may go differently.",
    "unreachable": "It is proved that no play that keeps the claims is in such a position between moves. "
    "This one fits the claims alone, and others may go differently.",
    "claims": "This position fits the claims alone. Whether play gets here is not known, "
    "and others may go differently.",
}


@dataclass(frozen=True)
class Rereading:
    """The same move in the same position under another value of one reading or unknown.

    There is no `spread` if the position no longer fits, or the move is no longer open.
    """

    name: str
    value: str
    spread: Spread | None
    told: str = ""


@dataclass(frozen=True)
class WhatIf:
    """`position` is what differs from `usual`, the cells after one set-up. `needs` are the options,
    and the other parameters that the move looked at. `basis` is that of a `Match`, and `line` the play that
    gets there. `deciding` are the cells that the result rests on, which `situation` tells in the game's
    words, as `told` does the move and `premises` the `needs`.
    """

    move: str
    open: bool | None = None
    settings: dict[str, str] = field(default_factory=dict)
    needs: dict[str, str] = field(default_factory=dict)
    position: dict[str, str] = field(default_factory=dict)
    usual: dict[str, str] = field(default_factory=dict)
    faults: tuple[str, ...] = ()  # that keep the move from being open
    spread: Spread | None = None
    rereadings: tuple[Rereading, ...] = ()
    rules: tuple[Citation, ...] = ()
    assumptions: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    settled: bool = False
    basis: str = ""
    line: Line | None = None
    deciding: dict[str, str] = field(default_factory=dict)
    situation: tuple[str, ...] = ()
    premises: tuple[str, ...] = ()
    told: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def _typed(rules: Rules, given: str | None, move: str) -> tuple[Game, c.Expr]:
    """The game with that move alone, and what the position and the move's arguments have to fit."""
    condition = build.TRUE if given is None else typed_condition(rules.names, "--given", given)
    action, arguments = typed_move(rules.game, rules.names, move)
    return replace(rules.game, actions=(action,)), build.both(condition, arguments)


def what_if(rules: Rules, given: str | None, move: str, effort: Effort, seed: int = 0) -> WhatIf:
    rules = fitting(rules, lambda edition: _typed(edition, given, move))
    game, condition = _typed(rules, given, move)
    answers = [WhatIf(" ".join(move.split()))]
    queue = Queue[WhatIf](partial(Bench, game), effort, answers.append)
    job = partial(
        _answers, rules.game, game, condition, Effort(engines=effort.engines, scale=effort.scale), seed
    )
    queue.add(0, Task("looking for the position and its outcomes", 1, lambda: job))
    notes = [stopped] if (stopped := queue.run()) else []
    notes += [f"Part of the work was lost because {failure}." for failure in queue.failures]
    if len(answers) == 1 and not notes:
        notes.append("No position that fits was found, and none was ruled out. Try a simpler condition.")
    return replace(answers[-1], notes=(*game.remarks, *answers[-1].notes, *notes))


def _answers(
    whole: Game, game: Game, condition: c.Expr, effort: Effort, seed: int, _: Bench
) -> Iterator[WhatIf]:
    """Each says more than the last. The job has its own game, since the condition refers to that copy."""
    bench, table, [action] = Bench(game), Bench(whole), game.actions
    parameters, wanted = action.routine.parameters, condition
    if action.site != ASKED_SITE:
        status = c.Status(numbers(c.PLAYING, c.STOPPED), game.endings)
        wanted = build.both(condition, build.compare(status, "==", build.number(c.PLAYING)), action.guard)
    with suppress(NotFound):
        is_open = bool(plain := nearest(bench, wanted, parameters, seed))
        if not (plain := plain or nearest(bench, condition, parameters, seed)):
            pinned = " with the parameters as set" if game.pins else ""
            message = f"No position fits the condition, the arguments and the claims{pinned}."
            raise refusal(Span("--given"), message, "Loosen the condition.")

        def answers(found: Match) -> Iterator[WhatIf]:
            line = narration.narrated(table.world(found.settings), found.line) if found.line else None
            for one in (
                _opened(bench, found, wanted) if is_open else [_closed(bench.world(found.settings), found)]
            ):
                yield replace(one, line=line, notes=(_BASES[found.basis], *one.notes))

        completion = Completion(table, wanted if is_open else condition, parameters, plain, seed)
        if not (found := completion.at_setup()):
            yield from answers(plain)  # in case the time runs out
            if (found := completion.best(effort)) is plain:
                return
        yield from answers(found)


def _described(world: World, found: Match, names: list[str], read: Iterable[int]) -> WhatIf:
    game, move, book = world.game, (0, found.arguments), Phrasebook(world.game)
    differing = [n for n, value in enumerate(found.position) if value != found.usual[n]]
    options = (n for n, cell in enumerate(game.parameter_cells) if cell.variable.role == "option")
    own = [name for name in [narration.action_name(game, move), *names] if name in game.origins]
    needs = narration.named_settings(
        game, found.settings, sorted({*world.parameters_read, *game.pins, *options})
    )
    cells = sorted(read)
    return WhatIf(
        move=narration.move_name(game, move),
        settings=narration.named_settings(game, found.settings),
        needs=needs,
        position=narration.facts(game, found.position, differing),
        usual=narration.facts(game, found.usual, range(len(game.cells))),
        rules=tuple(citation(game, name) for name in dict.fromkeys(own)),
        assumptions=narration.assumptions(game, own),
        omitted=narration.omissions(game),
        basis=found.basis,
        deciding=narration.facts(game, found.position, cells),
        situation=tableau.told(book, found.position, tableau.whole_places(book, cells)),
        premises=book.settings(needs),
        told=book.move(move) or book.rule(narration.action_name(game, move)),
    )


def _closed(world: World, found: Match) -> WhatIf:
    game, [action] = world.game, world.game.actions
    notes = ["It is proved that the move can be made in no position that fits. This is one of them."]
    if world.status(found.position) == c.PLAYING:
        world.marks.clear()
        try:
            world.function(action.guard, action.routine.parameters)(found.position, *found.arguments)
        except Stop as stop:
            # On its own the `when` has no site, and a fault in it is the action's.
            site = action.site if stop.check.site == ASKED_SITE else stop.check.site
            world.marks[stop.check._replace(site=site)] = stop.detail
    else:
        notes.append(f"Here the game is already {endings.told(world, found.position)}.")
    applied = remarks.rules(game, world.marks, remarks.APPLIED)
    faults = remarks.faults(world, world.marks, found.position)
    read = deciding.in_guard(world, found.position, (0, found.arguments))
    described = _described(world, found, list(applied), read)
    return replace(described, open=False, faults=faults, notes=tuple(notes), settled=True)


def _opened(bench: Bench, found: Match, wanted: c.Expr) -> Iterator[WhatIf]:
    game, world, move = bench.game, bench.world(found.settings), (0, found.arguments)
    parameters = game.actions[0].routine.parameters
    world.function(wanted, parameters)(found.position, *found.arguments)  # the settings that it reads count
    (first, turns), rereadings = spread(world, found.position, move, Budget(_WORK)), list[Rereading]()
    read, is_traced = deciding.in_move(world, found.position, turns[:_MOST_TRACED])
    read |= deciding.in_guard(world, found.position, move)
    is_traced = is_traced and len(turns) <= _MOST_TRACED
    untraced = [] if is_traced else ["Some outcomes may rest on more than is shown."]

    def told(*notes: str) -> WhatIf:
        spreads = [first, *(other.spread for other in rereadings if other.spread)]
        names = [name for one in spreads for o in one.outcomes for name in (*o.applied, *o.overridden)]
        described = _described(
            world, found, [*names, *(other.name.split("[")[0] for other in rereadings)], read
        )
        return replace(
            described, open=True, spread=first, rereadings=tuple(rereadings), notes=(*untraced, *notes)
        )

    yield told("Other readings were not compared.")
    others = list(_other_readings(bench, world))
    tried = others[:_MOST_REREADINGS] if first.complete else []
    all_compared = len(tried) == len(others)
    for cell, settings in tried:
        other, second, turns = bench.world(settings), None, []
        if fits(other, found.position, wanted, parameters, found.arguments):
            second, turns = spread(other, found.position, move, Budget(_WORK))
            if not second.complete:
                all_compared = False
        if second is None or second.effects != first.effects:
            [(name, value)] = narration.named_settings(game, settings, [cell]).items()
            rereadings.append(
                Rereading(name, value, second, sentence(Phrasebook(game).named(name, value), ""))
            )
            read |= deciding.in_move(other, found.position, turns[:_MOST_TRACED])[0]
    partly = [] if all_compared else ["Not every other reading was compared."]
    yield replace(told(*partly), settled=first.complete)


def _other_readings(bench: Bench, world: World) -> Iterator[tuple[int, Settings]]:
    """The allowed settings that differ in one reading or unknown that the move has looked at."""
    for cell in sorted(world.parameters_read):
        if bench.game.parameter_cells[cell].variable.role != "option":
            for value in bench.setups.values(cell):
                settings = (*world.settings[:cell], value, *world.settings[cell + 1 :])
                if value != world.settings[cell] and bench.setups.allows(settings):
                    yield cell, settings
