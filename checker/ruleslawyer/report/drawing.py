"""The pieces on a map, through the positions of a finding's line.

Each arrangement of a space is drawn once, with the frames in which it shows. The page only hides and shows.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, groupby
from math import cos, pi, sin

from ruleslawyer.explain.words import is_play
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Board, Cell
from ruleslawyer.model.types import NUMBER, TRUTH, Type
from ruleslawyer.report.maps import Layer, Map
from ruleslawyer.results import Finding, Line

_IN_A_STEP = ("tie", "gap", "range", "order", "loop", "unbounded")
_MOST_ALIKE = 6  # tokens of one state on a space; more are stacked
_RING = 8  # tokens around a space, before a wider ring starts
_COLOURS = 8


@dataclass(frozen=True)
class Token:
    """A piece is round, and a mark on the space itself square. `tied` and `relevant` ones stand out."""

    state: str
    label: str
    name: str
    legend: tuple[str, str]  # its label and its name, without a number
    is_piece: bool
    relevant: bool = False
    tied: bool = False


@dataclass(frozen=True)
class Arrangement:
    """What one space holds from the `first` frame to the `last`."""

    space: str
    first: int
    last: int
    tokens: tuple[tuple[float, float, Token], ...]


@dataclass(frozen=True)
class Drawing:
    """Frame n is the position after n steps, and `key` the one that shows the fault."""

    key: int
    arrangements: tuple[tuple[Arrangement, ...], ...]  # by map
    tied: frozenset[tuple[str, int]]  # boards and spaces
    legend: Mapping[str, Sequence[Token]]  # by state
    colours: Mapping[str, int]
    matters: bool  # whether the fault has to do with the board


def drawing(game: Game, maps: Sequence[Map], finding: Finding) -> Drawing | None:
    if not (maps and finding.line):
        return None
    pieces = _Pieces(game, finding, finding.line)
    arrangements = tuple(tuple(a for layer in map_.layers for a in pieces.on(layer)) for map_ in maps)
    tokens = [token for on_map in arrangements for one in on_map for _, _, token in one.tokens]
    tied = frozenset(
        (board.name, space)
        for board in game.boards
        for space in board.neighbours
        if board.name == finding.board and board.type.label(space) in finding.candidates
    )
    if not (tokens or tied):
        return None
    legend: dict[str, dict[str, Token]] = defaultdict(dict)
    for token in tokens:
        legend[token.state].setdefault(token.legend[0], token)
    return Drawing(
        key=pieces.key,
        arrangements=arrangements,
        tied=tied,
        legend={state: list(legend[state].values()) for state in pieces.states if state in legend},
        colours={state: n % _COLOURS for n, state in enumerate(s for s in pieces.states if s in legend)},
        matters=bool(tied) or any(token.relevant or token.tied for token in tokens),
    )


def _is_space(type_: Type, board: Board) -> bool:
    """Among numbers only the name tells: the board's own, or one that ends in it, like `WellSpace`."""
    named = type_.sort != NUMBER or type_.name.endswith(board.name)
    return named and type_.sort == board.type.sort and board.type.covers(type_)


def _is_number(name: str) -> bool:
    return name.lstrip("-").isdigit()


def _numbered(name: str) -> tuple[str, str]:
    """`militia_3` is the family `militia` and the number 3."""
    found = re.fullmatch(r"(.*\D)[_ ]([0-9]+)", name)
    return (f"{found[1]} …", found[2]) if found else (name, "")


def _short(families: Iterable[str]) -> dict[str, str]:
    """A different label for each: two letters, or one where a number will follow."""
    labels: dict[str, str] = {}
    for family in dict.fromkeys(families):
        first, *others = re.findall(r"[^\W_]+", family) or ["x"]
        letters = [*(word[0] for word in others[::-1]), *first[1:], ""]
        if family.endswith("…"):
            letters.insert(0, "")
        endings = chain(letters, (f"{n}'" for n in count(2)))
        tries = (first[0].upper() + ending for ending in endings)
        labels[family] = next(label for label in tries if label not in labels.values())
    return labels


class _Pieces:
    def __init__(self, game: Game, finding: Finding, line: Line) -> None:
        self.finding, self.line = finding, line
        states = [
            state
            for state in game.states[1:]
            if any(_is_space(type_, board) for type_ in (state.type, *state.indices) for board in game.boards)
        ]
        self.states = [state.name for state in states]
        self.cells = [cell for state in states for cell in state.each_cell()]
        self.history: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for frame, step in enumerate(line.steps, 1):
            for change in step.changes:
                self.history[change.name].append((frame, change.after))
        self.key = self._key_frame()
        names = (name for board in game.boards for *_, name in self._stays(board))
        self.labels = _short(_numbered(name)[0] for name in names if not _is_number(name))

    def _key_frame(self) -> int:
        """Before the last step if the fault is met within it, and else after it."""
        steps, situation = self.line.steps, self.finding.situation
        moves = steps[1:] if is_play(self.line) else steps
        after, before = len(steps), len(steps) - 1
        if not moves:
            return after
        for change in steps[-1].changes:
            if change.name in situation:
                return before if situation[change.name] == change.before else after
        return before if self.finding.kind in _IN_A_STEP or not steps[-1].changes else after

    def _values(self, cell: Cell) -> Iterator[tuple[range, str]]:
        start = self.line.start.get(cell.name, cell.type.label(cell.type.plainest))
        held = [(0, start), *self.history.get(cell.name, ())]
        ends = [*(frame for frame, _ in held[1:]), len(self.line.steps) + 1]
        return ((range(frame, end), value) for (frame, value), end in zip(held, ends, strict=True))

    def _stays(self, board: Board) -> Iterator[tuple[int, range, Cell, str, str]]:
        """Each stay of something on a space: where and when, the cell and its value, and what to call it."""
        spaces = {board.type.label(space): space for space in board.neighbours}
        for cell in self.cells:
            state = cell.variable
            index = next((n for n, type_ in enumerate(state.indices) if _is_space(type_, board)), None)
            if _is_space(state.type, board):
                keys = list(map(Type.label, state.indices, cell.key))
                name = " ".join(keys if keys and keys[0][0].isalpha() else [state.name, *keys])
                yield from ((spaces[v], at, cell, v, name) for at, v in self._values(cell) if v in spaces)
            elif index is not None:
                nothing = "none" if cell.type.optional else cell.type.label(0)
                for frames, value in self._values(cell):
                    if value not in (nothing, "false"):
                        yield (
                            cell.key[index],
                            frames,
                            cell,
                            value,
                            state.name if cell.type.sort == TRUTH else value,
                        )

    def _token(self, board: Board, cell: Cell, value: str, name: str) -> Token:
        state, is_piece = cell.variable.name, _is_space(cell.type, board)
        if _is_number(name):
            label, legend = name, ("n", state)
        else:
            family, number = _numbered(name)
            label = self.labels[family] + number
            meaning = family if is_piece or name == state else f"{state}: {family}"
            legend = self.labels[family], meaning
        return Token(
            state=state,
            label=label,
            name=f"{cell.name} = {value}",
            legend=legend,
            is_piece=is_piece,
            relevant=self.finding.situation.get(cell.name) == value,
            tied=is_piece and not self.finding.board and name in self.finding.candidates,
        )

    def on(self, layer: Layer) -> Iterator[Arrangement]:
        held: dict[int, list[tuple[range, Token]]] = defaultdict(list)
        for space, frames, cell, value, name in self._stays(layer.board):
            held[space].append((frames, self._token(layer.board, cell, value, name)))
        for space, stays in held.items():
            turns = sorted({frame for frames, _ in stays for frame in (frames.start, frames.stop)})
            for first, end in zip(turns, turns[1:], strict=False):
                if tokens := _stacked(token for frames, token in stays if first in frames):
                    placed = tuple((*_seat(layer, space, n, len(tokens)), t) for n, t in enumerate(tokens))
                    yield Arrangement(
                        f"{layer.board.name} {layer.board.type.label(space)}", first, end - 1, placed
                    )


def _stacked(tokens: Iterable[Token]) -> list[Token]:
    shown = []
    for _, group in groupby(tokens, lambda token: token.state):
        alike = sorted(group, key=lambda token: not (token.relevant or token.tied))
        if len(alike) > _MOST_ALIKE:
            apart = min(sum(token.relevant or token.tied for token in alike), _MOST_ALIKE - 1)
            names = ", ".join(token.name for token in alike[apart:])
            legend = "×n", f"several of {alike[0].state}"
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
