"""Typing questions, and the game that each is asked of."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ruleslawyer.errors import RulesError, Span, did_you_mean, refusal
from ruleslawyer.front import seats
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax, parse_fragment, parts_of
from ruleslawyer.front.quoting import call_form
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.statements import block
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Action, Game, Position, Question, Settings
from ruleslawyer.model.parts import ASKED_SITE
from ruleslawyer.model.spelling import Spellings
from ruleslawyer.model.types import NUMBER, Type, Value


def pinned(game: Game, settings: Mapping[str, object], span: Span) -> Game:
    """The game with parameters fixed, each named like `heroes` or `effect[rune]`."""
    cells = [cell.name for cell in game.parameter_cells]
    spelt = Spellings(cells if settings else ())
    pins = dict(game.pins)
    for name, given in settings.items():
        if (number := spelt.place(name)) is None:
            mend = did_you_mean(name, cells, f"The parameters are: {', '.join(cells[:30]) or 'none'}.")
            raise refusal(span, f"`{name}` is not an option, a reading or an unknown.", mend)
        cell = game.parameter_cells[number]
        text = str(given).lower() if given is None or isinstance(given, bool) else str(given).strip()
        value = labelled(cell.type, text, name, span)
        if pins.setdefault(number, value) != value:
            message = f"`{cell.name}` is given as both `{cell.type.label(pins[number])}` and `{text}`."
            raise refusal(span, message, "Keep one of them.")
    return replace(game, pins=pins)


def clash(asked: Game, pins: Mapping[int, Value]) -> str:
    """How the parameters that a question's game fixes contradict those in force, if they do."""
    for number, own in asked.pins.items():
        if pins.get(number, own) != own:
            cell = asked.parameter_cells[number]
            wanted, found = cell.type.label(own), cell.type.label(pins[number])
            return f"It is asked with `{cell.name}` = {wanted}, but `{cell.name}` is set to {found}."
    return ""


def labelled(type_: Type, text: str, name: str, span: Span) -> Value:
    """The value of `name` that is written as `text`."""
    value: Value = None
    if text in type_.sort.labels:
        value = type_.typed(type_.sort.labels.index(text))
    elif text != "none" and (place := Spellings(type_.sort.labels).place(text)) is not None:
        value = type_.typed(place)
    elif type_.sort == NUMBER and text.removeprefix("-").isdecimal() and len(text) < 300:
        value = int(text)
    if not type_.holds(value) or (value is None and text != "none"):
        choices = ", ".join(map(type_.label, type_.values)) if type_.sort.labels else type_
        raise refusal(span, f"`{name}` cannot be `{text}`.", f"It can be: {choices}.")
    return value


def saved_questions(game: Game, names: Names) -> list[Question]:
    questions = []
    for declaration in names.of_kind("ask"):
        name, pins, node, given, expect, *after = declaration.syntax.parts
        with names.collecting(), names.inside(f"(ask {name.text})"):
            asked = replace(game, pins={})
            for pin in parts_of(pins):
                asked = pinned(asked, {pin.parts[0].written: pin.parts[1].written}, pin.span)
            clashing, asked = clash(asked, game.pins), replace(asked, pins={**asked.pins, **game.pins})
            if given:
                asked = from_positions(asked, _typer(names).condition(given))
            if after:
                setup = c.Routine("setup", (), block(Scope(names, (name.text,)), after[0]))
                asked = replace(asked, setup=setup, actions=(), is_one_event=True, sites=tuple(names.sites))
            question = replace(_question(asked, names, node), clash=clashing)
            questions.append(replace(question, name=name.text, expect=expect.text if expect else None))
    names.raise_problems()
    return questions


def typed_question(game: Game, names: Names, text: str) -> Question:
    try:
        node = parse_fragment("question", text, "lone_question")
    except RulesError as error:
        saved = [declaration.name for declaration in names.of_kind("ask")]
        mend = did_you_mean(text.strip(), saved, error.problems[0].mend)
        raise RulesError(replace(error.problems[0], mend=mend)) from None
    with _asking(names):
        return _question(game, names, node)


def typed_condition(names: Names, place: str, text: str) -> c.Expr:
    with _asking(names):
        return _typer(names).condition(parse_fragment(place, text, "lone_expression"))


def from_positions(game: Game, condition: c.Expr) -> Game:
    """The game that starts at every position which fits the types, the claims and `condition`."""
    required = [c.Require(claim.site, claim.condition) for claim in game.claims]
    required += [c.Require(ASKED_SITE, invariant) for invariant in game.invariants]
    earlier = game.opening.body if game.starts_anywhere else required
    opening = c.Routine("(opening)", (), (*earlier, c.Require(ASKED_SITE, condition)))
    setup = game.setup if game.is_one_event else c.Routine("setup", (), ())
    return replace(game, opening=opening, setup=setup, starts_anywhere=True)


def from_position(game: Game, settings: Settings, position: Position) -> Game:
    """The game whose set-up lays out exactly this position, under exactly these settings."""
    required: list[c.Statement] = []
    laid_out: list[c.Statement] = []
    free = set(game.free_cells)
    for n, cell in list(enumerate(game.cells))[1:]:
        key = (_constant(*pair) for pair in zip(cell.variable.indices, cell.key, strict=True))
        read = c.Read(cell.type, cell.variable, tuple(key))
        if n in free:
            required.append(
                c.Require(ASKED_SITE, build.compare(read, "==", _constant(cell.type, position[n])))
            )
        elif position[n] != game.blank[n]:
            laid_out.append(c.Assign(ASKED_SITE, read, _constant(cell.type, position[n])))
    if position[0]:
        laid_out.append(c.End(ASKED_SITE, position[0]))
    if game.is_one_event:
        laid_out += game.setup.body
    opening, setup = c.Routine("(opening)", (), tuple(required)), c.Routine("setup", (), tuple(laid_out))
    return replace(game, opening=opening, setup=setup, pins=dict(enumerate(settings)))


def _constant(type_: Type, value: Value) -> c.Expr:
    return build.NONE if value is None else build.constant(type_.sort, type_.typed(value))


def typed_move(game: Game, names: Names, text: str) -> tuple[Action, c.Expr]:
    """An action, or an event as one that is always open, and what `text` says of its arguments.

    An argument may be `_`, and the brackets may be left out, to leave arguments open.
    """
    node = parse_fragment("--do", text, "lone_expression")
    head, given = node.parts if node.kind == "call" else (node, None)
    if head.kind != "reference" or any(head.parts[1:]):
        raise refusal(node.span, "This is no action or event.", "Write `name` or `name(argument, ...)`.")
    name = head.parts[0].text
    with _asking(names):
        action = next((action for action in game.actions if action.routine.name == name), None)
        if names.kind(name) == "event" and isinstance(event := names.entity(name, node.span), c.Routine):
            action = Action(ASKED_SITE, build.TRUE, event)
        if action is None:
            known = [declaration.name for declaration in names.of_kind("action", "event")]
            mend = did_you_mean(name, known, f"These are: {', '.join(known[:40]) or 'none'}.")
            raise refusal(node.span, f"There is no action or event `{name}`.", mend)
        parameters = action.routine.parameters
        if given and len(given.parts) != len(parameters):
            form = call_form(name, parameters)
            raise refusal(node.span, f"These are not the arguments of `{name}`.", f"Write `{form}`.")
        equalities = []
        for parameter, part in zip(parameters, parts_of(given), strict=False):
            if part.kind in ("number", "minus") and part.written.removeprefix("-").isdecimal():
                labelled(parameter.type, part.written, parameter.name, part.span)
            if part.written != "_":
                value = _typer(names).into(part, parameter.type, f"`{parameter.name}`")
                equalities.append(build.compare(parameter, "==", value))
    return action, build.both(*equalities)


@contextmanager
def _asking(names: Names) -> Iterator[None]:
    """Each question about a loaded game has the whole limit on steps, however many came before it."""
    names.meter.steps = 0
    with names.inside("(question)"):
        yield


def _typer(names: Names) -> Typer:
    return Typer(Scope(names, in_question=True))


def _question(game: Game, names: Names, node: Syntax) -> Question:
    kind, typer = node.parts[0].text, _typer(names)
    if kind == "terminates":
        expr: c.Expr = build.TRUE
    elif kind in ("highest", "lowest"):
        [expr] = typer.ordered(node.parts[1:2])
    else:
        expr = typer.condition(node.parts[1])
    return Question(
        " ".join(node.written.split()), kind, expr, node.span, game, seat=_seat_asked_for(typer, node)
    )


def _seat_asked_for(typer: Typer, node: Syntax) -> int | None:
    kind, clause = node.parts[0].text, node.part("seat")
    is_played_for = kind in ("guaranteed", "chance")
    if clause is None:
        if is_played_for and typer.names.seats:
            mend = f"Write `{' '.join(node.written.split())} for SEAT`."
            raise refusal(
                node.span, f"The seats play against one another, so `{kind}` needs one of them.", mend
            )
        return None
    if not is_played_for:
        raise refusal(
            clause.span, f"`{kind}` ranges over all plays, and is asked for no seat.", "Remove this."
        )
    seat = typer.fixed(clause, seats.seat(typer, clause))
    if not isinstance(seat, c.Const) or not isinstance(seat.value, int):
        raise refusal(clause.span, "The seat must be fixed.", "Name one of the seats.")
    return seat.value
