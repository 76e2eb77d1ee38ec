"""The pieces on a map at the moment of a fault. `board.js` lays out other positions in the same way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, groupby
from math import cos, pi, sin

from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.winners import seated
from ruleslawyer.explain.phrasebook import Fact, Phrasebook, sentence, sentences, spaced
from ruleslawyer.model.parts import Board
from ruleslawyer.model.types import NUMBER, TRUTH, Type, Value
from ruleslawyer.report.maps import Layer, Map
from ruleslawyer.report.positions import Course, course, with_values
from ruleslawyer.results import Finding, Line

_MOST_ALIKE = 6  # tokens of one state on a space; more are stacked
_RING = 8  # tokens around a space, before a wider ring starts
_COLOURS = 8
_MOST_VALUES = 200  # of a count on a space


@dataclass(frozen=True)
class Token:
    """A piece is round, and a mark on the space itself square. `tied` and `relevant` ones stand out."""

    cell: int
    state: str
    label: str
    name: str
    legend: tuple[str, str]  # its label and its name, without a number
    colour: int
    is_piece: bool
    relevant: bool = False
    tied: bool = False


@dataclass(frozen=True)
class Drawing:
    course: Course
    tokens: tuple[tuple[tuple[float, float, Token], ...], ...]  # by map
    tied: frozenset[tuple[str, int]]  # boards and spaces
    legend: Sequence[Token]
    absent: Mapping[int, str]  # the cells of pieces that are not in play, and who those are
    position: Sequence[str]  # all of it, in sentences
    has_filled: bool  # whether a piece decides the fault


def _is_space(type_: Type, board: Board) -> bool:
    """Among numbers only the name tells: the board's own, or one that ends in it, like `WellSpace`."""
    named = type_.sort != NUMBER or type_.name.endswith(board.name)
    return named and type_.sort == board.type.sort and board.type.covers(type_)


def _numbered(name: str) -> tuple[str, str]:
    """The name "Militia 3" is the family "Militia" and the number 3."""
    found = re.fullmatch(r"(.*\D)[_ ]([0-9]+)", name)
    return (f"{found[1]} …", found[2]) if found else (name, "")


def _short(families: Iterable[str]) -> dict[str, str]:
    """A different label for each: two letters, or one where a number will follow."""
    labels: dict[str, str] = {}
    for family in dict.fromkeys(families):
        first, *others = re.findall(r"[^\W_]+", re.sub(r"^(?i:the|an?) ", "", family)) or ["x"]
        letters = [*(word[0] for word in others[::-1]), *first[1:], ""]
        if family.endswith("…"):
            letters.insert(0, "")
        endings = chain(letters, (f"{n}'" for n in count(2)))
        tries = (first[0].upper() + ending for ending in endings)
        labels[family] = next(label for label in tries if label not in labels.values())
    return labels


class Pieces:
    """All that a game can have on its boards."""

    def __init__(self, book: Phrasebook, bench: Bench, maps: Sequence[Map]) -> None:
        self.book, self.game, self.bench, self.maps = book, book.game, bench, maps

    @cached_property
    def stays(self) -> dict[str, dict[int, dict[Value, tuple[int, Token]]]]:
        """By board, cell and value: the space, and the token that stands on it."""
        found = {board.name: list(self._stays(board)) for board in self.game.boards}
        stays = [stay for listed in found.values() for stay in listed]
        labels = _short(_numbered(name)[0] for *_, name in stays if name)
        states = list(dict.fromkeys(self.game.cells[n].variable.name for n, *_ in stays))
        tokens: dict[str, dict[int, dict[Value, tuple[int, Token]]]] = {name: {} for name in found}
        for board in self.game.boards:
            for n, value, space, name in found[board.name]:
                cell, (family, number) = self.game.cells[n], _numbered(name)
                state, is_piece = cell.variable.name, _is_space(cell.type, board)
                if name:
                    is_plain = is_piece or cell.type.sort == TRUTH
                    meaning = family if is_plain else f"{spaced(state)}: {family}"
                    label, legend = labels[family] + number, (labels[family], meaning)
                else:
                    label, legend = str(value), ("n", spaced(state))
                colour = states.index(state) % _COLOURS
                token = Token(n, state, label, "", legend, colour, is_piece)
                tokens[board.name].setdefault(n, {})[value] = space, token
        return tokens

    def _stays(self, board: Board) -> Iterator[tuple[int, Value, int, str]]:
        """A cell, a value, the space that it then marks, and what to call it. A count has no name."""
        for n, cell in enumerate(self.game.cells):
            state, key = cell.variable, Fact.of(cell, None).key
            index = next((i for i, type_ in enumerate(state.indices) if _is_space(type_, board)), None)
            is_piece = _is_space(state.type, board)
            if not (n and (is_piece or index is not None) and self.book.cell(cell, cell.type.high)):
                continue
            if is_piece:
                words = self.book.values(key)
                noun = [] if words and words[0][:1].isalpha() else [spaced(state.name).removesuffix(" at")]
                yield from ((n, space, space, " ".join([*noun, *words])) for space in cell.type.members)
            elif index is not None:
                for value in cell.type.members[:_MOST_VALUES]:
                    if cell.type.sort == TRUTH:
                        name = spaced(state.name)
                    else:
                        name = "" if cell.type.sort == NUMBER else self.book.value(cell.type, value)
                    if value or cell.type.optional and cell.type.sort != TRUTH:
                        yield n, value, cell.key[index], name

    def drawing(self, finding: Finding) -> Drawing | None:
        if not (line := finding.line):
            return None
        cells, way = self.game.cells, course(self.game.cells, finding, line)
        absent = self._absent(finding, line)
        tokens = tuple(
            tuple(x for layer in map_.layers for x in self._on(layer, finding, way, absent))
            for map_ in self.maps
        )
        shown = [token for on_map in tokens for _, _, token in on_map]
        tied = frozenset(
            (board.name, space)
            for board in self.game.boards
            for space in board.neighbours
            if board.name == finding.board and board.type.label(space) in finding.candidates
        )
        notable = (n for n, x in enumerate(way.moment) if n not in absent and x != _nothing(cells[n].type))
        return Drawing(
            course=way,
            tokens=tokens,
            tied=tied,
            legend=list({token.legend: token for token in sorted(shown, key=lambda x: x.cell)}.values()),
            absent=absent,
            position=sentences(self.book.cell(cells[n], way.moment[n]) for n in notable),
            has_filled=any(token.relevant or token.tied for token in shown),
        )

    def _absent(self, finding: Finding, line: Line) -> dict[int, str]:
        """Empty seats, and whoever a yes-or-no option leaves out, unless the line or fault involves them."""
        game = self.game
        settings = with_values(game.parameter_cells, None, line.settings)
        off = {
            (cell.variable.indices[0], cell.key[0])
            for cell, value in zip(game.parameter_cells, settings, strict=True)
            if cell.variable.role == "option" and len(cell.key) == 1 and value is False
        }
        moves = [step for step in line.steps if step.action != "setup"]
        named = {*finding.candidates, *(x for step in moves for x in (step.player, *step.arguments.values()))}
        used = {*finding.account.cells, *(change.name for step in moves for change in step.changes)}
        drawn = (game.cells[n] for on_board in self.stays.values() for n in on_board)
        involved = {pair for cell in drawn if cell.name in used for pair in Fact.of(cell, None).key}
        off = {(type_, x) for type_, x in off - involved if type_.label(x) not in named}
        if game.seats:
            taken = seated(self.bench.world(settings))
            off |= {(game.seats.type, seat) for seat in game.seats.type.members if seat not in taken}
        # Types of numbers are equal if their members are, so the name must match too.
        names: dict[tuple[str, Value], str] = {
            (type_.name, x): self.book.value(type_, x) for type_, x in off if type_.name
        }
        return {
            n: names[type_.name, x]
            for n, cell in enumerate(game.cells)
            for type_, x in Fact.of(cell, None).key
            if (type_.name, x) in names and cell.name not in finding.account.cells
        }

    def _on(
        self, layer: Layer, finding: Finding, way: Course, absent: Mapping[int, str]
    ) -> Iterator[tuple[float, float, Token]]:
        held: dict[int, list[Token]] = defaultdict(list)
        for n, by_value in self.stays[layer.board.name].items():
            if n not in absent and way.moment[n] in by_value:
                cell, (space, token) = self.game.cells[n], by_value[way.moment[n]]
                who = " ".join(map(Type.label, cell.variable.indices, cell.key))
                told = replace(
                    token,
                    name=sentence(self.book.cell(cell, way.moment[n])),
                    relevant=cell.name in finding.account.cells,
                    tied=token.is_piece and not finding.board and who in finding.candidates,
                )
                held[space].append(told)
        for space, all_of_them in held.items():
            tokens = _stacked(all_of_them)
            yield from ((*_seat(layer, space, n, len(tokens)), token) for n, token in enumerate(tokens))


def _nothing(type_: Type) -> Value:
    """What goes without saying. The lowest space or strength does not."""
    return None if type_.optional else 0


def _stacked(tokens: Iterable[Token]) -> list[Token]:
    shown = []
    for _, group in groupby(tokens, lambda token: token.state):
        alike = sorted(group, key=lambda token: not (token.relevant or token.tied))
        if len(alike) > _MOST_ALIKE:
            apart = min(sum(token.relevant or token.tied for token in alike), _MOST_ALIKE - 1)
            names = " ".join(token.name for token in alike[apart:])
            legend = "×n", f"several pieces ({spaced(alike[0].state)})"
            alike[apart:] = [replace(alike[apart], label=f"×{len(alike) - apart}", name=names, legend=legend)]
        shown += alike
    return shown


def _seat(layer: Layer, space: int, number: int, total: int) -> tuple[float, float]:
    """Tokens stand around a dot or a hex's centre; in a hex that is split into spaces, at its foot."""
    x, y = layer.places[space]
    if layer.is_split:
        return round(x + 23 * (number - (total - 1) / 2)), round(y + layer.size - 27)
    if layer.size and total == 1:
        return x, y
    ring, seat = (0, number) if number < _RING else (1, number - _RING)
    seats = max(6, min(total, _RING)) if ring == 0 else max(12, total - _RING)
    radius, angle = 3.5 * max(6, min(total, _RING)) + 21 * ring, 2 * pi * seat / seats - pi / 3
    return round(x + radius * cos(angle)), round(y + radius * sin(angle))
