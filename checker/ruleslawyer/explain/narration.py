"""Lines, positions and formulas in the game's own names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod

from ruleslawyer import results
from ruleslawyer.execute.python.deciders import Taken
from ruleslawyer.execute.python.replay import Frame, replay
from ruleslawyer.execute.python.runtime import Stop
from ruleslawyer.execute.python.winners import owner
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move, Trace
from ruleslawyer.explain import endings, openings, stories
from ruleslawyer.explain.phrasebook import Phrasebook, sentence, sentences, spaced
from ruleslawyer.explain.words import turn
from ruleslawyer.model import code as c
from ruleslawyer.model.build import is_const
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.model.parts import Cell
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.steps import System


def _is_shown(cell: Cell) -> bool:
    return not cell.variable.is_hidden


def facts(game: Game, position: Position, cells: Iterable[int]) -> dict[str, str]:
    return {
        game.cells[n].name: game.cells[n].type.label(position[n]) for n in cells if _is_shown(game.cells[n])
    }


def named_settings(game: Game, settings: Settings, cells: Iterable[int] | None = None) -> dict[str, str]:
    known = game.parameter_cells
    if cells is None:
        cells = range(len(known))
    return {known[n].name: known[n].type.label(settings[n]) for n in cells}


def pinned(game: Game) -> dict[str, str]:
    cells = game.parameter_cells
    return {cells[n].name: cells[n].type.label(value) for n, value in game.pins.items()}


def changes(game: Game, before: Position, after: Position) -> tuple[results.Change, ...]:
    changed = (
        (cell, old, new) for cell, old, new in zip(game.cells, before, after, strict=True) if old != new
    )
    return tuple(
        results.Change(x.name, x.type.label(old), x.type.label(new))
        for x, old, new in changed
        if _is_shown(x)
    )


def arguments(game: Game, move: Move) -> dict[str, str]:
    parameters = () if move == SETUP else game.actions[move[0]].routine.parameters
    return {
        parameter.name: parameter.type.label(value)
        for parameter, value in zip(parameters, move[1], strict=True)
    }


def action_name(game: Game, move: Move) -> str:
    return "setup" if move == SETUP else game.actions[move[0]].routine.name


def move_name(game: Game, move: Move) -> str:
    return action_name(game, move) + (f"({', '.join(arguments(game, move).values())})" if move[1] else "")


def pick(taken: Taken) -> results.Pick:
    node, value = taken.node, taken.node.local.type.label(taken.value)
    if taken.weights is not None:
        chance = Fraction(taken.weights[taken.options.index(taken.value)], sum(taken.weights))
        return results.Pick(
            node.local.name, value, "roll" if isinstance(node, c.Roll) else "draw", str(chance)
        )
    tied = isinstance(node, c.Select) and is_const(node.by_players, False)
    return results.Pick(
        node.local.name, value, "only" if len(taken.options) == 1 else "tie" if tied else "choice"
    )


def picks(game: Game, made: Iterable[Taken]) -> tuple[results.Pick, ...]:
    """Each choice with the seat that made it."""

    def told(taken: Taken) -> results.Pick:
        plain = pick(taken)
        if plain.kind != "choice" or not game.seats:
            return plain
        return replace(plain, seat=endings.label(game, taken.state[game.seats.mover.offset]))

    return tuple(map(told, made))


def hinted(world: World, kind: str, position: Position) -> str:
    """What `hint day` or `hint player` says of a position."""
    try:
        return ", ".join(
            hint.expr.type.label(world.function(hint.expr)(position)) for hint in world.game.hinted(kind)
        )
    except Stop:
        return ""


def _beat(world: World, book: Phrasebook, frame: Frame) -> stories.Beat:
    """A game without `hint day` is told by its clock, if it has one."""
    game, move, day = world.game, frame.turn.move, ""
    clocks = [n for n in game.clock_cells if not game.cells[n].key]
    if move != SETUP and game.hinted("day"):
        day = turn(hinted(world, "day", frame.before), "")
        if isinstance(read := game.hinted("day")[0].expr, c.Read) and read.variable.name in ("round", "turn"):
            day = day.replace("Day", read.variable.name.title(), 1)
    elif move != SETUP and clocks:
        clock = game.cells[clocks[0]]
        day = sentence(f"{spaced(clock.name)} {book.value(clock.type, frame.before[clocks[0]])}", "")
    return stories.Beat(frame, day, owner(world, frame.before, move))


def step(world: World, frame: Frame, book: Phrasebook | None = None) -> results.Step:
    game, move, book = world.game, frame.turn.move, book or Phrasebook(world.game)
    day, player = ("" if move == SETUP else hinted(world, kind, frame.before) for kind in ("day", "player"))
    made, changed, beat = (
        picks(game, frame.taken),
        changes(game, frame.before, frame.after),
        _beat(world, book, frame),
    )
    named = action_name(game, move), arguments(game, move)
    told = stories.told(book, [beat]), stories.effect_sentences(book, frame)
    return results.Step(*named, made, changed, day, player, endings.label(game, beat.seat), *told, beat.day)


def narrated(world: World, line: Trace, last: Sequence[Frame] = ()) -> results.Line:
    """Replays the line to tell it. `last` is a turn that need not get to its end."""
    game, book = world.game, Phrasebook(world.game)
    played = list(replay(world, line))
    frames = [*played, *last]
    steps = tuple(step(world, frame, book) for frame in frames)
    winners = endings.standing(world, frames[-1].after)[1] if game.seats and frames else None
    notable = [n for n, cell in enumerate(game.cells) if line.start[n] != cell.type.plainest]
    free = set(game.free_cells)
    chosen = [n for n in notable if n in free] if len(free) > 8 else game.free_cells
    chance = prod((Fraction(p.chance) for one in steps for p in one.picks if p.chance), start=Fraction(1))
    start = facts(game, line.start, notable)
    story = stories.story(book, [_beat(world, book, x) for x in (*played, *map(stories.broken_off, last))])
    if laid_out := sentences(
        book.cell(game.cells[n], line.start[n]) for n in chosen if frames and frames[0].turn.move == SETUP
    ):
        story = (results.Passage("At the start", laid_out), *story)
    return results.Line(
        named_settings(game, line.settings),
        start,
        facts(game, line.start, chosen),
        steps,
        fraction(chance),
        winners,
        openings.opening(world.program, line, last[0].turn if last else None),
        story,
    )


def fraction(value: Fraction) -> str:
    """Python refuses to print very long numbers in one go."""

    def digits(number: int) -> str:
        head, tail = divmod(number, 10**4000)
        return f"{digits(head)}{tail:04000}" if head else str(tail)

    return digits(value.numerator) + (f"/{digits(value.denominator)}" if value.denominator > 1 else "")


def phrase(system: System, term: t.Term) -> str:
    """A condition as the language would write it, if it is about one cell; else the names of its cells."""
    game = system.game
    cells = dict(zip((*system.cells, *system.parameters), (*game.cells, *game.parameter_cells), strict=True))
    about = [x for x in t.variables(term) if x in cells and _is_shown(cells[x])]
    if len(about) != 1 or len(t.variables(term)) != 1 or about[0].high - about[0].low > 5000:
        names = list(
            dict.fromkeys(cells[x].name if len(about) < 5 else cells[x].variable.name for x in about)
        )
        return f"a condition on {', '.join(names[:6])}" if names else ""
    cell, members = cells[about[0]], about[0].data[1]
    held = [n for n in members if t.Valuation({about[0]: n})(term)]
    labels = {n: cell.type.label(v.decode(n, cell.type)) for n in members}
    rest = [labels[n] for n in members if n not in held]
    if len(held) == 1 or len(rest) == 1:
        return f"{cell.name} == {labels[held[0]]}" if len(held) == 1 else f"{cell.name} != {rest[0]}"
    if held and not cell.type.optional and held in (list(members[: len(held)]), list(members[-len(held) :])):
        return (
            f"{cell.name} <= {labels[held[-1]]}"
            if held[0] == members[0]
            else f"{cell.name} >= {labels[held[0]]}"
        )
    return (
        f"{cell.name} not in {{{', '.join(rest)}}}"
        if len(rest) < len(held)
        else f"{cell.name} in {{{', '.join(labels[n] for n in held)}}}"
    )


def assumptions(game: Game, names: Iterable[str] | None = None) -> tuple[str, ...]:
    """The `assumed` headings behind these declarations and the set-up; with no names, behind all of play."""
    roots = [
        *(action.routine.name for action in game.actions),
        *(game.sites[c_.site].rules[0] for c_ in game.claims),
    ]
    needed = game.needed_by(["", *(roots if names is None else names)])
    found = (origin.heading for name, origin in game.origins.items() if name in needed and origin.assumed)
    return tuple(dict.fromkeys(heading.title for heading in found if heading))


def omissions(game: Game) -> tuple[str, ...]:
    return tuple(heading.title for heading in game.headings if heading.kind == "omitted")
