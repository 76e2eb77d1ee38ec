"""A position as it lies on the table, in the game's words: the cards of a place are told together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ruleslawyer.explain.phrasebook import PLACES, Fact, Key, Phrasebook, sentences, spaced
from ruleslawyer.explain.words import listed, some_of
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Cell
from ruleslawyer.model.types import NUMBER, TRUTH

_FEW, _MOST_CARDS = 4, 30
Place = tuple[str, Key]


def place_of(book: Phrasebook, cell: Cell) -> Place | None:
    """The deck, hand, pile or row whose cards the cell holds or counts."""
    owner, _, part = cell.variable.name.partition(".")
    if book.kind(owner) not in PLACES or part not in ("", "card", "size"):
        return None
    key = Fact.of(cell, None).key
    return owner, key if part == "size" else key[:-1]


def _is_size(cell: Cell) -> bool:
    return cell.variable.name.endswith(".size")


def _places(book: Phrasebook, cells: Iterable[int]) -> dict[Place, list[int]]:
    found: dict[Place, list[int]] = {}
    for n in cells:
        if place := place_of(book, book.game.cells[n]):
            found.setdefault(place, []).append(n)
    return found


def whole_places(book: Phrasebook, cells: Sequence[int]) -> list[int]:
    """The cells, and all the cards of each place of which they tell one."""
    every, known = _places(book, range(len(book.game.cells))), book.game.cells
    touched = _places(book, (n for n in cells if not _is_size(known[n])))
    return sorted({*cells, *(n for place in touched for n in every[place])})


def _cards(book: Phrasebook, position: Position, cells: Iterable[int]) -> list[str]:
    cards = []
    for n in cells:
        cell, value = book.game.cells[n], position[n]
        if "." not in cell.variable.name:
            cards += [book.value(*Fact.of(cell, value).key[-1])] * (value or 0)
        elif not _is_size(cell) and value is not None:
            cards.append(book.value(cell.type, value))
    return cards


def _counted(cards: Iterable[str]) -> list[str]:
    return [card if count == 1 else f"{card} ({count} times)" for card, count in Counter(cards).items()]


def is_void(book: Phrasebook, position: Position, number: int) -> bool:
    """Whether it counts a card that is not there, or belongs to a flow that is not under way."""
    cell = book.game.cells[number]
    owner = cell.variable.name.partition(".")[0]
    if book.kind(owner) == "flow":
        return any(x.name == owner and position[x.offset] is None for x in book.game.states)
    if book.kind(owner) not in PLACES or _is_size(cell):
        return False
    return position[number] is None or cell.variable.name == owner and not position[number]


def told(book: Phrasebook, position: Position, cells: Sequence[int]) -> tuple[str, ...]:
    known, clauses, blanks = book.game.cells, list[str](), dict[str, list[int]]()
    places = _places(book, cells)
    for n in cells:
        cell, value = known[n], position[n]
        if place_of(book, cell) or is_void(book, position, n):
            continue
        if cell.key and not value and (value is None or cell.type.sort in (NUMBER, TRUTH)):
            blanks.setdefault(cell.variable.name, []).append(n)
        else:
            clauses.append(book.cell(cell, value) or _in_flow(book, cell, position[n]))
    for alike in blanks.values():
        each = [text for n in alike if (text := book.cell(known[n], position[n]))]
        if len(each) > _FEW and len({position[n] for n in alike}) == 1:
            rest = [listed(book.values(Fact.of(known[n], None).key), "with") for n in alike[1:]]
            each = [f"{each[0]}, and the same goes for {some_of(rest, 2 * _FEW, 'and')}"]
        clauses += each
    for place, own in places.items():
        if cards := _cards(book, position, own):
            clauses.append(f"{book.place(*place)} holds {listed(_counted(cards))}")
        else:
            clauses += (book.cell(known[n], position[n]) for n in own if _is_size(known[n]))
    return sentences(clauses)


def _in_flow(book: Phrasebook, cell: Cell, value: int | None) -> str:
    owner, _, part = cell.variable.name.partition(".")
    if book.kind(owner) != "flow" or cell.variable.name in book.phrases:
        return ""
    if part:
        noun = book.sort(cell.type, spaced(part))
        return f"in {book.rule(owner)}, the {noun} is {book.value(cell.type, value)}"
    return f"{book.rule(owner)} has come to {book.value(cell.type, value)}"


def changes(book: Phrasebook, before: Position, after: Position) -> tuple[str, ...]:
    return sentences(_changes(book, before, after))


def _changes(book: Phrasebook, before: Position, after: Position) -> Iterator[str]:
    known, changed = book.game.cells, [n for n, value in enumerate(after) if value != before[n]]
    yield from (
        book.cell(known[n], after[n]) for n in changed if book.kind(known[n].variable.name) not in PLACES
    )
    for place, own in _places(book, changed).items():
        old, new = (Counter(_cards(book, position, own)) for position in (before, after))
        moved = [
            f"{verb} {some_of(_counted(cards.elements()), _MOST_CARDS, 'and')}"
            for verb, cards in (("gained", new - old), ("lost", old - new))
            if cards
        ]
        if moved and book.kind(place[0]) != "deck":
            yield f"{book.place(*place)} has {', and '.join(moved)}"
        else:
            yield from (book.cell(known[n], after[n]) for n in own if _is_size(known[n]))
