"""Opposed players: the seats, whose move or choice it is, and who sees what."""

from dataclasses import replace

from ruleslawyer import limits
from ruleslawyer.errors import did_you_mean, refusal
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.scope import Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import ENDED, Seats
from ruleslawyer.model.parts import MOVER, Variable


def declare(names: Names) -> None:
    lines = names.of_kind("seats")
    if not lines:
        return
    if len(lines) > 1:
        message = f"The seats are declared twice; the first is at {lines[0].origin.span}."
        raise refusal(lines[1].origin.span, message, "Keep one `seats` line.")
    name, domain, where = lines[0].syntax.parts
    type_ = Typer(Scope(names)).type(domain)
    if type_.optional:
        raise refusal(domain.span, "`none` cannot be a seat.", "Remove the `?`.")
    if type_.size > limits.SEATS:
        raise refusal(domain.span, f"The seats are past the limit of {limits.SEATS}.")
    scope, seat = Scope(names).with_local(name, type_)
    condition = Typer(scope).condition(where)
    found = effects(condition)
    if not found.quiet or not all(variable.is_parameter for variable in found.reads):
        mend = "Compare the seat with an option, as in `p <= players`."
        raise refusal(
            where.span, "Who takes part may depend on parameters alone, and cannot meet a fault.", mend
        )
    mover, declared = (names.add_state(x, (), replace(type_, optional=True)) for x in (MOVER, "(winner)"))
    names.seats = Seats(type_, c.Routine("(seated)", (seat,), (), condition), mover, declared)
    names.invariants.append(build.compare(build.read(mover), "==", build.NONE))
    has_ended = build.compare(build.read(ENDED), "!=", build.number(c.PLAYING))
    names.invariants.append(build.either(has_ended, build.compare(build.read(declared), "==", build.NONE)))


def required(names: Names, at: Syntax, what: str) -> Seats:
    if names.seats is None:
        raise refusal(at.span, f"{what} needs seats, and this game has none.", "Add `seats p in Player`.")
    return names.seats


def seat(typer: Demands, clause: Syntax) -> c.Expr:
    """The seat after `by` or `for`."""
    seats = required(typer.names, clause, f"`{' '.join(clause.written.split())}`")
    return typer.into(clause.parts[0], seats.type, "the seat")


def has_choice(block: c.Block) -> bool:
    return any(
        isinstance(x, c.Select) and not build.is_const(x.by_players, False) for x in descendants(block)
    )


def owned(names: Names, site: int, owner: c.Expr | None, body: c.Block) -> c.Block:
    """The block of a move, in which a choice is the owner's unless it says otherwise."""
    if owner is None or names.seats is None:
        return body
    if not has_choice(body):
        # The engines learn of a fault, or of a reading that matters, only by running the code.
        is_plain = effects(owner).quiet and not any(x.is_parameter for x in effects(owner).reads)
        return body if is_plain else (c.Let(site, c.Local(owner.type, "seat"), owner), *body)
    mover = names.seats.mover
    return (build.store(site, mover, owner), *body, build.store(site, mover, build.NONE))


def handed_over(seats: Seats, site: int, chooser: c.Expr, *choices: c.Statement) -> c.Block:
    before = c.Local(seats.mover.type, "mover")
    return (
        c.Let(site, before, build.read(seats.mover)),
        build.store(site, seats.mover, chooser),
        *choices,
        build.store(site, seats.mover, before),
    )


def ending(seats: Seats, site: int, winner: c.Expr) -> c.Block:
    """A `win for` statement, or with no winner a `lose`."""
    return (
        build.store(site, seats.declared, winner),
        build.store(site, seats.mover, build.NONE),
        c.End(site, c.WON),
    )


def declare_secret(names: Names, node: Syntax) -> None:
    name, subscript, viewer = node.parts
    seats = required(names, node, "`secret`")
    if names.kind(name.text) not in ("state", "clock"):
        mend = did_you_mean(name.text, [d.name for d in names.of_kind("state")], "Name a `state`.")
        raise refusal(name.span, f"`{name.text}` is no state.", mend)
    state = names.entity(name.text, name.span)
    assert isinstance(state, Variable)
    if state in names.secrets:
        raise refusal(node.span, f"`{name.text}` is secret already.", "Keep one `secret` line for it.")
    written = [index.written for index in parts_of(subscript)]
    if not viewer and not written:
        names.secrets[state] = None
        return
    mend = (
        f"Write `secret {name.text}`, or `secret {name.text}[p] to p` for a state with a row for each seat."
    )
    if not viewer or written.count(viewer.text) != 1 or len(written) > len(state.indices):
        raise refusal(node.span, "This does not say who sees which row.", mend)
    if not all(index.kind == "reference" for index in subscript.parts):
        raise refusal(subscript.span, "A secret covers a whole state, not some of its cells.", mend)
    place = written.index(viewer.text)
    if state.indices[place].sort != seats.type.sort:
        raise refusal(subscript.span, f"This index of `{name.text}` is no seat.", mend)
    names.secrets[state] = place
