"""Declaring decks, hands, piles and rows: their contents, their tables, and who sees them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front import seats
from ruleslawyer.front.cards import facts
from ruleslawyer.front.cards.orders import Uses, depth, uses_of
from ruleslawyer.front.cards.places import KINDS, ZERO, Pack, Place, clamped
from ruleslawyer.front.cards.reads import place_named
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard, quoted
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.tables import Key, index_types, spread, stateless
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, NUMBER, Type, Value, numbers

_LEAST_SEEN = 16  # cards that a seat can be shown in one move, however few the game has


@dataclass(frozen=True)
class _Written:
    declaration: Declaration
    indices: tuple[Type, ...]
    type: Type
    contents: dict[Key, c.Expr]  # by the place's indices and the card; none is a fixed 0


def declare(names: Names) -> None:
    packs, uses = defaultdict[Type, list[_Written]](list), uses_of(names)
    for declaration in names.of_kind(*KINDS):
        with names.collecting(), names.inside(declaration.name):
            written = _read(names, declaration)
            packs[written.type].append(written)
    for its in packs.values():
        with names.collecting():
            _declare_pack(names, its, uses)
    for place in names.places.values():
        if refill := names.declarations[place.name].syntax.part("refills"):
            with names.collecting(), names.inside(place.name):
                _check_refill(place, place_named(names, refill.parts[0]), refill)


def _read(names: Names, declaration: Declaration) -> _Written:
    typer, node = Typer(Scope(names)), declaration.syntax
    indices, type_ = (
        index_types(typer, node.parts[1], sum(names.cells_used.values())),
        typer.type(node.parts[2]),
    )
    if type_.optional:
        raise refusal(node.parts[2].span, "`none` cannot be a card.", "Remove the `?`.")
    if type_.size > limits.CARDS:
        raise refusal(node.parts[2].span, f"The cards are past the limit of {limits.CARDS:,}.")
    _check_cells(names, declaration, (*indices, type_))
    for trait in node.parts[4:]:
        if sum(other.kind == trait.kind for other in node.parts[4:]) > 1:
            raise refusal(trait.span, f"`{trait.kind}` is written twice.", "Keep one.")
        if (only := {"refills": "deck", "holds": "row"}.get(trait.kind, node.kind)) != node.kind:
            raise refusal(trait.span, f"Only a {only} takes `{trait.kind}`.", f"Declare it as a `{only}`.")
        if trait.kind == "face" and trait.parts[0].word == "up" and node.kind == "deck":
            raise refusal(trait.span, "A deck lies face down.", "Deal its top card to a `pile` or a `row`.")
        if trait.kind == "private":
            _check_private(names, node, trait, indices)
    contents = _contents(typer, node.parts[3], (*indices, type_)) if node.parts[3] else {}
    return _Written(
        declaration, indices, type_, {k: n for k, n in contents.items() if not build.is_const(n, 0)}
    )


def _check_private(names: Names, node: Syntax, trait: Syntax, indices: tuple[Type, ...]) -> None:
    if node.kind == "deck":
        raise refusal(trait.span, "A deck lies face down.", "Declare it as a `pile` or a `row`.")
    if node.part("face"):
        raise refusal(trait.span, "`private` and `face` both say who sees these cards.", "Keep one.")
    seat = seats.required(names, trait, "`private`").type
    if not any(index.sort == seat.sort for index in indices):
        mend = f"Give it an index, as in `{node.parts[0].text}[{seat}]`."
        raise refusal(trait.span, "This does not say which seat sees these cards.", mend)


def _check_cells(names: Names, declaration: Declaration, indices: tuple[Type, ...]) -> None:
    cells = prod(index.size for index in indices)
    if sum(names.cells_used.values()) + cells > limits.CELLS:
        message = f"`{declaration.name}` is past the limit of {limits.CELLS:,} cells."
        raise refusal(declaration.origin.span, message, "Narrow its indices.")
    names.meter.step(declaration.origin.span, 4 * cells)


def _contents(typer: Typer, node: Syntax, indices: tuple[Type, ...]) -> dict[Key, c.Expr]:
    value, *binders = node.parts
    keys = list(product(*(index.members for index in indices)))
    if not binders:
        written = spread(typer, value, indices[-1:])
        counts = {part: _copies(typer, part, typer.number(part)) for part in dict.fromkeys(written.values())}
        return {key: counts[written[key[-1:]]] for key in keys if key[-1:] in written}
    scope, locals_, named = typer.scope, [], indices[-len(binders) :]
    if [typer.type(binder.parts[1]) for binder in binders] != list(named):
        form = " ".join(f"for NAME in {index}" for index in named)
        raise refusal(binders[0].span, "These do not run over the place's own types.", f"Write `{form}`.")
    for binder, index in zip(binders, named, strict=True):
        scope, local = scope.with_local(binder.parts[0], index)
        locals_.append(local)
    count = Typer(scope).number(value)
    routine = c.Routine("(contents)", tuple(locals_), (), count)

    def at(key: Key) -> c.Expr:
        arguments = tuple(build.constant(x.sort, x.typed(n)) for x, n in zip(named, key, strict=True))
        return _copies(typer, value, c.Call(count.type, routine, arguments))

    return {key: at(key[-len(named) :]) for key in keys}


def _copies(typer: Typer, node: Syntax, count: c.Expr) -> c.Expr:
    count = stateless(typer, node, count)
    if count.type.high < 0:
        raise refusal(node.span, f"{quoted(node)} gives fewer than no cards.", "Mend the number.")
    return build.fit(
        count, numbers(0, count.type.high), hazard(node, f"the number of cards, {quoted(node)},")
    )


def _declare_pack(names: Names, its: list[_Written], uses: dict[str, Uses]) -> None:
    type_, first = its[0].type, its[0].declaration
    terms: dict[int, list[c.Expr]] = {card: [ZERO] for card in type_.members}
    for key, count in (entry for written in its for entry in written.contents.items()):
        terms[key[-1]].append(count)
    copies = {card: facts.added(counts) for card, counts in terms.items()}
    most = sum(total.type.high for total in copies.values())
    if not most:
        mend = f"Give one place its contents, as in `deck stock: {type_} = 1` for one of each."
        raise refusal(first.origin.span, f"No place starts with any card of {type_}.", mend)
    if most > limits.CARDS:
        raise refusal(first.origin.span, f"The cards of {type_} are past the limit of {limits.CARDS:,}.")
    held = numbers(0, max(total.type.high for total in copies.values()))
    loose = seen = seen_length = None
    if any(uses[written.declaration.name].stacked for written in its):
        loose = names.add_state(f"(loose {type_})", (type_,), held, 0)
        if names.seats:
            names.secrets[loose] = None
    if names.seats and (shown := [written for written in its if uses[written.declaration.name].shown]):
        showable = min(most, sum(_capacity(names, written, most) for written in shown))
        seat, room = names.seats.type, max(showable, _LEAST_SEEN)
        seen = names.add_state(f"(seen {type_})", (seat, numbers(1, room)), replace(type_, optional=True))
        seen_length = names.add_state(f"(seen {type_} length)", (seat,), numbers(0, room), 0)
        names.secrets |= {seen: 0, seen_length: 0}
    pack = Pack(type_, held, most, loose, seen, seen_length)
    places = [_place(names, pack, written, uses[written.declaration.name]) for written in its]
    names.invariants += facts.conserved(pack, places, copies)
    for place in places:
        names.places[place.name] = place
        names.uses[place.name].update(written.declaration.name for written in its if written.contents)
        for cards in facts.rows(place):
            names.invariants += facts.well_formed(cards, uses[place.name].put_beneath)


def _capacity(names: Names, written: _Written, most: int) -> int:
    return (_limit(names, written.declaration) or most) * prod(index.size for index in written.indices)


def _place(names: Names, pack: Pack, written: _Written, uses: Uses) -> Place:
    declaration, node = written.declaration, written.declaration.syntax
    name, kind, site = (
        declaration.name,
        declaration.kind,
        names.site((declaration.name,), node.span, "(cards)"),
    )

    def table(label: str, more: tuple[Type, ...], type_: Type, start: Value = 0) -> Variable:
        _check_cells(names, declaration, (*written.indices, *more))
        return names.add_state(label, (*written.indices, *more), type_, start)

    def filled(label: str, more: tuple[Type, ...], type_: Type, counts: dict[Key, c.Expr]) -> Variable:
        state = table(label, more, type_)
        starts = [counts.get(cell.key, ZERO) for cell in state.each_cell()]
        fixed = tuple(start.type.low if isinstance(start, c.Const) else 0 for start in starts)
        names.variables[-1] = state = replace(state, start=fixed, site=site)
        for cell, start in zip(state.each_cell(), starts, strict=True):
            if not isinstance(start, c.Const):
                key = (
                    build.constant(x.sort, x.typed(n)) for x, n in zip(state.indices, cell.key, strict=True)
                )
                names.starting.append(c.Assign(site, build.read(state, *key), clamped(start, type_)))
        return state

    limit = _limit(names, declaration)
    counts = None if limit else filled(name, (pack.type,), pack.copies, written.contents)
    size = filled(f"{name}.size", (), numbers(0, min(limit or pack.most, pack.most)), _sizes(written))
    place = Place(name, kind, pack, counts, size, limit=limit)
    slots, card = depth(kind, uses, min(limit or pack.most, pack.most)), replace(pack.type, optional=True)
    label = f"{name}.known" if kind == "deck" else f"{name}.card"
    if slots:
        listed = table(label, (numbers(1, slots),), card, None)
        place = replace(place, listed=listed, length=table(f"({name} length)", (), numbers(0, slots)))
    elif kind == "pile" and uses.topped:
        place = replace(place, listed=table(label, (numbers(1, 1),), card, None))
    if kind == "deck" and slots:
        shuffled = filled(f"({name} shuffled)", (pack.type,), pack.copies, written.contents)
        mixed = table(f"{name}.mixed", (numbers(1, slots),), BOOL, False) if uses.stacked else None
        place = replace(
            place, shuffled=shuffled, above=table(f"{name}.above", (), numbers(0, slots)), mixed=mixed
        )
    elif place.listed and written.contents:
        mend = "Start the cards in a `deck` or a `hand`, and lay them out in a rule `on setup`."
        raise refusal(node.parts[3].span, f"The order of `{name}` matters, and this gives none.", mend)
    if names.seats:
        _hide(names, place, node)
    return place


def _sizes(written: _Written) -> dict[Key, c.Expr]:
    rows = defaultdict[Key, list[c.Expr]](list)
    for key, count in written.contents.items():
        rows[key[:-1]].append(count)
    return {key: facts.added(counts) for key, counts in rows.items()}


def _limit(names: Names, declaration: Declaration) -> int | None:
    if not (holds := declaration.syntax.part("holds")):
        return None
    typer, node = Typer(Scope(names)), holds.parts[0]
    with names.inside(declaration.name):
        limit = typer.fixed(node, typer.check(node, typer.expr(node), NUMBER))
    if not isinstance(limit, c.Const) or limit.type.low < 1:
        mend = "Give the most cards that it can hold under any settings."
        raise refusal(node.span, "`holds` needs a fixed number above 0.", mend)
    return limit.type.low


def _hide(names: Names, place: Place, node: Syntax) -> None:
    assert names.seats
    face = node.part("face")
    is_private = not face and (place.kind == "hand" or bool(node.part("private")))
    if face.parts[0].word == "up" if face else place.kind != "deck" and not is_private:
        return
    owners = [n for n, index in enumerate(place.indices) if index.sort == names.seats.type.sort]
    exact = [n for n in owners if place.indices[n] == names.seats.type]
    viewer = (exact or owners)[0] if owners and is_private else None
    names.secrets |= {table: viewer for table in place.tables if table is not place.size}


def _check_refill(deck: Place, source: Place, node: Syntax) -> None:
    if source is deck or source.pack is not deck.pack:
        raise refusal(node.span, f"`{deck.name}` has to refill from another place of {deck.pack.type}.")
    if source.indices not in ((), deck.indices):
        message = f"This does not say which `{source.name}` refills which `{deck.name}`."
        raise refusal(node.span, message, "Give both the same indices, or write the `shuffle` in a rule.")
