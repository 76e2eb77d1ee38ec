"""Where to draw each space of a game's boards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import cos, dist, isqrt, pi, sin
from statistics import StatisticsError, fmean, linear_regression, median

from ruleslawyer.api import Rules
from ruleslawyer.errors import RulesError, Span
from ruleslawyer.front.names import BoardTables
from ruleslawyer.model.parts import Board

Point = tuple[float, float]
_SPACING = 72  # between a space and the nearest one, typically
_HEX, _SPLIT_HEX = 48, 92  # from a hex's centre to its corners
_LARGEST = 4000
_MOST_RELAXED = 150  # spaces; a larger board without places is laid out in rows


@dataclass(frozen=True)
class Layer:
    """One board on a map. `size` is the radius of a hex, and 0 for spaces that are drawn as dots."""

    board: Board
    places: Mapping[int, Point]
    size: float = 0

    @property
    def is_split(self) -> bool:
        return self.size == _SPLIT_HEX

    @property
    def links(self) -> list[tuple[Point, Point]]:
        near, at = self.board.neighbours, self.places
        lines = []
        for a, b in ((a, b) for a, linked in near.items() for b in linked if not self.size):
            if a not in near[b]:
                lines += _arrow(at[a], at[b])
            elif a < b:
                lines.append((at[a], at[b]))
        return lines

    def corners(self, space: int, inset: float = 0) -> str:
        (x, y), size = self.places[space], self.size - inset
        return " ".join(
            f"{x + size * sin(n * pi / 3):.0f},{y + size * cos(n * pi / 3):.0f}" for n in range(6)
        )


@dataclass(frozen=True)
class Map:
    """One picture: a board, or hexes and the board whose spaces lie within them."""

    layers: tuple[Layer, ...]

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        reach = [
            (place, layer.size + 4 if layer.size else _spacing(layer.board) * 0.65)
            for layer in self.layers
            for place in layer.places.values()
        ]
        left, top = (min(place[n] - far for place, far in reach) for n in (0, 1))
        right, bottom = (max(place[n] + far for place, far in reach) for n in (0, 1))
        return round(left), round(top), round(right - left), round(bottom - top)


def maps(rules: Rules) -> Iterator[Map]:
    boards = list(rules.game.boards)
    for hexes in [board for board in boards if board.hexes]:
        boards.remove(hexes)
        split = Layer(hexes, _scaled(hexes.places, _SPLIT_HEX), _SPLIT_HEX)
        if inner := next(filter(None, (_within(rules, board, split) for board in boards)), None):
            boards.remove(inner.board)
            yield Map((split, inner))
        else:
            yield Map((Layer(hexes, _scaled(hexes.places, _HEX), _HEX),))
    for board in boards:
        places = board.places if len({*board.places.values()}) == len(board.neighbours) else _laid_out(board)
        yield Map((Layer(board, _spaced(places, _spacing(board))),))


def _arrow(start: Point, end: Point) -> list[tuple[Point, Point]]:
    """Its head lies part of the way along, where no space covers it."""
    origin, along = complex(*start), complex(*end) - complex(*start)
    head, back = origin + 0.6 * along, -along / (abs(along) or 1)
    tip, *barbs = ((round(z.real), round(z.imag)) for z in (head + back * x for x in (0, 9 + 5j, 9 - 5j)))
    return [(start, end), *((barb, tip) for barb in barbs)]


def _scaled(places: Mapping[int, Point], factor: float) -> dict[int, Point]:
    return {space: (round(x * factor), round(y * factor)) for space, (x, y) in places.items()}


def _spacing(board: Board) -> float:
    """Spaces with long names need more room."""
    return _SPACING + 5 * max(0, max(len(board.type.label(space)) for space in board.neighbours) - 3)


def _spaced(places: Mapping[int, Point], spacing: float) -> dict[int, Point]:
    left, top = (min(axis) for axis in zip(*places.values(), strict=True))
    moved = {space: (x - left, y - top) for space, (x, y) in places.items()}
    points = list(moved.values())
    nearest = median(min((dist(a, b) for b in points if b != a), default=1) for a in points[:200])
    extent = max(max(point) for point in points) or 1
    return _scaled(moved, min(spacing / nearest, _LARGEST / extent))


def _within(rules: Rules, board: Board, hexes: Layer) -> Layer | None:
    """The board's spaces fitted into the hexes that its column of the hex board's name gives them."""
    tables = rules.names.entity(board.name, Span(""))
    assert isinstance(tables, BoardTables)
    column = tables.columns.get(hexes.board.name.lower())
    if board.hexes or column is None or len(board.places) < len(board.neighbours):
        return None
    try:
        members: dict[int, list[int]] = {}
        for (space,), home in column().entries.items():
            if not isinstance(home, int) or home not in hexes.places:
                return None
            members.setdefault(home, []).append(space)
        middles = [[fmean(board.places[s][n] for s in spaces) for spaces in members.values()] for n in (0, 1)]
        x, y = (linear_regression(middles[n], [hexes.places[h][n] for h in members]) for n in (0, 1))
    except (RulesError, StatisticsError):
        return None
    fitted = {s: (x.slope * a + x.intercept, y.slope * b + y.intercept) for s, (a, b) in board.places.items()}
    fits = all(dist(fitted[s], hexes.places[h]) < hexes.size for h, spaces in members.items() for s in spaces)
    return Layer(board, _scaled(fitted, 1)) if fits else None


def _laid_out(board: Board) -> dict[int, Point]:
    """Places for a board that gives none: spaces lie about as far apart as they have steps between them."""
    spaces = list(board.neighbours)
    if not 1 < (count := len(spaces)) <= _MOST_RELAXED:
        return {space: divmod(n, isqrt(count))[::-1] for n, space in enumerate(spaces)}
    both_ways = replace(board, edges=tuple(edge._replace(is_one_way=False) for edge in board.edges))
    rows = [both_ways.distances(space, spaces) for space in spaces]
    apart = 1 + max(max(row.values()) for row in rows)
    steps = [[row.get(space, apart) for space in spaces] for row in rows]
    # Distances to two far ends make a start that is already untangled.
    west = max(range(count), key=steps[0].__getitem__)
    east = max(range(count), key=steps[west].__getitem__)
    north = max(
        range(count), key=lambda n: (min(steps[west][n], steps[east][n]), steps[west][n] + steps[east][n])
    )
    points = [
        complex(steps[west][n] - steps[east][n] + cos(n) / 9, steps[north][n] + sin(n) / 9)
        for n in range(count)
    ]
    for _ in range(40):
        for n in range(count):
            points[n] = _relaxed(points[n], points, steps[n])
    axis = (points[west] - points[east]) / abs(points[west] - points[east])
    turned = [point / axis for point in points]
    return {space: (point.real, point.imag) for space, point in zip(spaces, turned, strict=True)}


def _relaxed(point: complex, points: Sequence[complex], steps: Sequence[int]) -> complex:
    """One round of stress majorization, in which near spaces count most."""
    pulls = [(other, far) for other, far in zip(points, steps, strict=True) if far]
    wanted = sum((other + far * (point - other) / (abs(point - other) or 1)) / far**2 for other, far in pulls)
    return wanted / sum(1 / far**2 for _, far in pulls)
