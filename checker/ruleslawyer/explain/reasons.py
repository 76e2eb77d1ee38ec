"""Why a check is settled or is not, and the findings that no single position shows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ruleslawyer.bounds.shortfall import Shortfall
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain import citations, endings, narration, waits
from ruleslawyer.explain.losses import Loss
from ruleslawyer.explain.phrasebook import Phrasebook, sentence, sentences, with_assumptions_joined
from ruleslawyer.explain.words import listed, seat
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Game, Hint, Position
from ruleslawyer.model.parts import UNWINNABLE, Check
from ruleslawyer.model.types import Value
from ruleslawyer.results import Account, Finding
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System

MAY_HIDE = "A fault stops some plays. It may hide later faults, and make rules or a win look impossible."
FIRED = "It takes effect in a play that was run."
MAYBE_OTHERS = "Whether there are others like the one found is not settled."
NOT_REACHED = "The run ended before it."
NOT_MET = "Random play did not meet it."
NOT_RETRIED = (
    "It was undecided before, and the edit leaves its rules alone, so it got only a short search; "
    "`--no-cache` gives the full one."
)
Z3_GAVE_UP = "Z3 could not tell within its budget whether any position allows it."
NO_POSITION = "No position at all allows it, as Z3 has proved."
NO_REACHABLE_POSITION = "No reachable position allows it, as Z3 has proved."
BY_INDUCTION = "No play reaches a position that allows it, as Z3 has proved by induction."
NO_PLAY_GETS_THERE = "It is proved that no play gets there."
NOTHING_BEYOND = "This line gets there, and it is proved that no play does better."
EVERY_PLAY_WINS = "Every play comes to an end, and every end is a win, as has been proved."
ROUNDS_END = "Each round brings the end nearer, as Z3 has proved."
WAY_OUT = "Every round has a way out, as Z3 has proved."
ALL_LINES = "Every line was played."
ALL_WAYS_ON = "Every way to go on from there was played."
ALWAYS_WON = "A win was played under every setting."
SOMETIMES_WON = "A win was played under some settings, not under all."
EACH_SEAT_WON = "A win was played for each seat, under every setting in which it takes part."
NOT_EACH_SEAT_WON = "A win was not played for each seat under every setting."
EVERY_PLAY_ENDS = "Every play comes to an ending, as has been proved."
ENDS_OR_STOPS = (
    "No play goes on for ever, as Z3 has proved. This is cleared with the last fault that could stop a play."
)
NO_END_BEFORE = "No ending has been found for this set-up, so the game may have been endless before."
NEVER_WON = "A win was played under no setting."
NO_WIN_BEFORE = "No win has been found for this set-up, so the game may have been beyond winning before."
LOCKS_UNPROVED = "Moves that cannot be undone were tried; that no move locks the game is not proved."
_ONE_READING = "Each phrase that the rulebook leaves unclear was read in one way, which the details give."
_MOST_ROWS, _MOST_FACTS = 6, 4
_MOST_OF_A_TABLE = 12  # facts; a position of so few is told whole
_Rows = Sequence[Mapping[str, Sequence[str]]]


def all_played(positions: int) -> str:
    return f"All {positions:,} positions were played."


def too_many(positions: int) -> str:
    so_far = f": {positions:,} were" if positions else ""
    return f"There are too many positions to play them all{so_far}."


def not_ruled_out(depth: int) -> str:
    within = f", and found no play to it of up to {depth - 1} moves" if depth > 1 else ""
    return f"Z3 could not rule it out{within}."


def gap(best: str | None, bound: str, sign: int, is_partial: bool) -> str:
    """How far `highest` or `lowest` has got."""
    reached = f"The best line so far reaches {best}." if best else "No line has been found."
    under = " under the same settings" if is_partial else ""
    return f"{reached} No play{under} gets {'above' if sign > 0 else 'below'} {bound}, as has been proved."


def partly_settled(kind: str, is_win: bool, shown: str | None, differs: bool) -> str:
    """For an answer that depends. `shown` is the answer that the line is for."""
    rest = "It differs with the settings." if differs else "Only some settings are settled."
    if (kind, shown) == ("possible", "yes"):
        found = "A win was found" if is_win else "It is possible"
        return f"{found} under some settings, and the line is for one of them. {rest}"
    return f"{rest} The line is for one where the answer is {shown}." if shown else rest


def dead(game: Game, check: Check, reason: str) -> Finding:
    bare, book = citations.bare_finding(game, check, "proved"), Phrasebook(game)
    title, problem = f"When does `{bare.rules[0]}` ever apply?", "It takes effect in no play."
    account = Account(book.spoken(title), " ".join([problem, *waits.told(book, check)]))
    return replace(bare, title=title, message=f"{problem} {reason}", account=account)


def unwinnable(game: Game, lost: Mapping[Value, _Rows], reason: str) -> Finding:
    """`lost` are the settings that have no win: by seat, or under none for players who cooperate."""
    alike: dict[str, list[str]] = {}
    for one, rows in lost.items():
        alike.setdefault(_with(rows), []).append(seat(endings.label(game, one)))
    seats, first = endings.labels(game, lost) if game.seats else (), next(iter(lost.values()))[0]
    told = (
        f"No play is won by {listed(names, 'or')}{settings}." if seats else f"No play wins{settings}."
        for settings, names in alike.items()
    )
    cited = tuple(citations.citation(game, name) for name in game.ending_rules)
    title = f"Can {listed(list(map(seat, seats)), 'or')} ever win?" if seats else "Can the game be won?"
    message, book = " ".join([*told, reason]), Phrasebook(game)
    needs = narration.pinned(game) | {name: " or ".join(values) for name, values in first.items()}
    return replace(
        citations.bare_finding(game, UNWINNABLE, "proved"),
        title=title,
        message=message,
        account=Account(title, book.spoken(message), settings=book.settings(needs)),
        cards=tuple(dict.fromkeys(one.card for one in cited if one.card)),
        citations=cited,
        needs=needs,
        seats=seats,
    )


def _with(rows: _Rows) -> str:
    under = [
        listed([f"{name} = {' or '.join(values)}" for name, values in row.items()])
        for row in rows[:_MOST_ROWS]
    ]
    return f" with {'; nor with '.join(under)}" if any(under) else ""


def no_win_before(game: Game) -> str:
    return NO_END_BEFORE if game.seats else NO_WIN_BEFORE


def softlock(world: World, mark: Check, trace: Trace, reason: str, notes: Sequence[str] = ()) -> Finding:
    game, told, book = world.game, narration.narrated(world, trace), Phrasebook(world.game)
    last, clocks = told.steps[-1], {game.cells[cell].name for cell in game.clock_cells}
    goal, message = "be won", "Not after this line, however much time were left, and yet the game goes on."
    lost = "From here the game goes on, but it can no longer be won, however much time were left."
    if game.seats:
        goal, message = "end", "Not after this line: no seat can win, and no draw can come about."
        lost = "From here the game can never end: no seat can win, and no draw can come about."
    needs = narration.named_settings(game, trace.settings)  # the proof may rest on any of them
    situation = {change.name: change.after for change in last.changes if change.name not in clocks}
    named = set(re.findall(r"\w+", reason))  # a reading that the proof names decides the matter
    hints = (x for x in game.hinted("hopeless") if x.says and reason.startswith(x.says))
    named |= {variable.name for hint in hints for variable in effects(hint.expr).reads}
    options = {
        x.name: needs[x.name] for x in game.parameter_cells if x.variable.role == "option" or x.name in named
    }
    move = book.move(trace.turns[-1].move) or book.rule(last.action)
    if last.picks and 0 < len(last.told) < 80:  # its rolls may be what did it
        move = last.told.removesuffix(".")
    account = Account(
        question=f"Can the game still {goal} after this move: {move}?",
        problem=f"{lost} {sentence(book.spoken(reason))}",
        situation=_lost_by(world, book, trace, situation)[:_MOST_OF_A_TABLE],
        when=f"This is the table after the move: {last.told}" if last.told else "",
        settings=(*book.settings(options), *([_ONE_READING] if len(options) < len(needs) else [])),
        cells=situation,
        moment={change.name: change.after for change in last.changes},
    )
    found = replace(
        citations.bare_finding(game, mark, "played"),
        title=f"Can the game still {goal} after `{last.action}`?",
        message=f"{message} {reason}",
        needs=needs,
        situation=situation,
        line=told,
        notes=tuple(notes),
        account=account,
    )
    hint = next((x for x in game.hinted("hopeless") if x.says and reason.startswith(x.says)), None)
    return _by_its_loss(world, book, trace, hint, found) if hint else found


def _lost_by(world: World, book: Phrasebook, trace: Trace, changes: Mapping[str, str]) -> tuple[str, ...]:
    """What the last move changed, and the rest of a small position."""
    game, end = world.game, end_of(world, trace)
    is_small = len(game.cells) <= _MOST_OF_A_TABLE
    whole = narration.facts(game, end, range(len(game.cells))) if end and is_small else {}
    return book.facts({**changes, **whole})


def _by_its_loss(world: World, book: Phrasebook, trace: Trace, hint: Hint, found: Finding) -> Finding:
    """Where the file says what is lost, that is the question, and the rules that lose it are cited."""
    game, told, loss = world.game, found.account, Loss(world, book, trace, hint.expr)
    read = effects(hint.expr).reads
    lost = {x.name: told.cells[x.name] for x in game.cells if x.name in told.cells and x.variable in read}
    facts = sentences([*book.facts(lost), *map(book.fact, loss.facts())]) or told.situation
    settings = [*(x for x in told.settings if x != _ONE_READING), *sentences(map(book.fact, loss.readings()))]
    cited = tuple(dict.fromkeys([*(citations.citation(game, x) for x in loss.causes()), *found.citations]))
    account = replace(
        told,
        question=f"{sentence(hint.says)} Is the game meant to go on?",
        situation=facts[:_MOST_OF_A_TABLE],
        settings=with_assumptions_joined(list(dict.fromkeys(settings))),
    )
    cards = tuple(dict.fromkeys(one.card for one in cited if one.card))
    return replace(found, account=account, citations=cited, cards=cards)


def lost_for_good(
    world: World, system: System, facts: Sequence[t.Term], before: Position, after: Position
) -> str:
    """What can never come back: in the file's own words if it has any, else what the last move made so."""
    goal, does = ("an ending", "ends") if world.game.seats else ("a win", "wins")
    for hint in world.game.hinted("hopeless"):
        if hint.says and world.holds(hint.expr, after) and not world.holds(hint.expr, before):
            return f"{hint.says} It is proved that no way on from here {does}."
    changed = {cell for cell, old, new in zip(system.cells, before, after, strict=True) if old != new}
    about: dict[tuple[t.Term, ...], list[t.Term]] = {}
    for fact in facts:
        about.setdefault(tuple(t.variables(fact)), []).append(fact)
    phrases = (
        narration.phrase(system, t.and_(*same))
        for cells, same in about.items()
        if changed.intersection(cells)
    )
    lasting = " and ".join(list(dict.fromkeys(filter(None, phrases)))[:_MOST_FACTS])
    return f"It is proved that no later move changes this, and that it rules {goal} out: {lasting}."


def out_of_reach(shortfall: Shortfall | None, unmet: Sequence[str]) -> str:
    """Why bounds on the values rule a win out. `unmet` are the states of which a win asks too much."""
    if shortfall is None:
        return f"Whatever the players do, {_never_met(unmet)}."
    less, more = (" + ".join(f"`{name}`" for name in side) for side in (shortfall.less, shortfall.more))
    if not less:
        gap = f"{more} is never below {shortfall.least}, against {shortfall.most}"
    elif not more:
        gap = f"{less} reaches at most {shortfall.most} against {shortfall.least}"
    else:
        gap = f"{less} reaches at most {shortfall.most} against at least {shortfall.least} for {more}"
    modes = listed([f"{name} = {value}" for name, value in shortfall.modes]) if shortfall.modes else ""
    return f"{f'While {modes}, ' if modes else 'In every play, '}{gap}, so {_never_met(unmet)}."


def under(game: Game, cube: Mapping[int, Value], reason: str) -> str:
    cells = game.parameter_cells
    settings = [f"{cells[n].name} = {cells[n].type.label(value)}" for n, value in cube.items()]
    return f"With {listed(settings)}: {reason[0].lower()}{reason[1:]}"


def never_again(game: Game, before: Position, cells: Sequence[int], unmet: Sequence[str]) -> str:
    """`cells` have lost the values that they had `before`."""
    lost = [f"`{name}` = {value}" for name, value in narration.facts(game, before, cells).items()]
    never = f"it is never again so that {listed(lost[:_MOST_FACTS], 'or that')}, and " if lost else ""
    goal = _never_met(unmet, "an ending" if game.seats else "a win")
    return f"Whatever the players do from here, {never}{goal}."


def _never_met(unmet: Sequence[str], goal: str = "a win") -> str:
    names = [f"`{name}`" for name in unmet[:_MOST_FACTS]]
    return (
        f"what {goal} asks of {listed(names)} never comes about"
        if names
        else f"no {goal.split()[-1]} comes about"
    )
