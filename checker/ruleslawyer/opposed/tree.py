"""The tree of all histories in sequence form, for seats that choose against each other among secrets.

A side's *sequence* is the last option that it took in some situation, and with it all that went before.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from ruleslawyer.explore.duels import MET
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.plays import Point
from ruleslawyer.opposed.sights import Sights, Step, is_choice
from ruleslawyer.opposed.strategy import Mix


class Situation(NamedTuple):
    """All histories that look alike to the side that has to choose. Sequence 0 is that of no choice yet."""

    before: int
    sequences: range


@dataclass(eq=False)
class Side:
    situations: dict[Hashable, Situation] = field(default_factory=dict)  # each after those that lead to it
    size: int = 1  # in sequences

    def situation(self, key: Hashable, before: int, options: int) -> Situation:
        if key not in self.situations:
            self.situations[key] = Situation(before, range(self.size, self.size + options))
            self.size += options
        return self.situations[key]


class _Node(NamedTuple):
    point: Point
    diaries: tuple[int, ...]  # each seat's, and then what has been settled for no seat
    sequences: tuple[int, ...]  # by side


class Tree:
    """The plays of a game with secrets, in sequence form.

    `sides` are the seats, ours first; then no seat; then all but ours as one, who pool what they saw.
    `met` has the chance of the goal by the sides' last sequences, and `cut` that of the unfinished plays.
    `leaks` has, for a seat whose options tell it something, a point at which they do.
    """

    def __init__(self, sights: Sights, seats: Sequence[Value], root: Point, most: float) -> None:
        self.sights, self.seats = sights, seats
        self.sides = [Side() for _ in range(len(seats) + 2)]
        self.met = defaultdict[tuple[int, ...], Fraction](Fraction)
        self.cut = defaultdict[tuple[int, ...], Fraction](Fraction)
        self.leaks: dict[Value, Point] = {}
        self.size = 0
        self.diaries: dict[tuple[int, Hashable], int] = {}
        self._options: dict[tuple[Value, int], Sequence[Hashable]] = {}
        layer = {_Node(root, (0,) * (len(seats) + 1), (0,) * len(self.sides)): Fraction(1)}
        budget = sights.plays.budget
        enough = budget.left - most
        while layer:
            following = defaultdict[_Node, Fraction](Fraction)
            for node, chance in layer.items():
                if budget.left < enough:
                    self.cut[node.sequences] += chance
                else:
                    self._grow(node, chance, following)
            layer = following

    def _grow(self, node: _Node, chance: Fraction, following: dict[_Node, Fraction]) -> None:
        point, self.size = node.point, self.size + 1
        for place, (diaries, sequences) in enumerate(self._taken(node)):
            share = chance * point.weights[place] / sum(point.weights) if point.weights else chance
            ahead = self.sights.ahead(point, place, is_sure=False)
            self.sights.plays.budget.spend((2 + len(self.seats)) * len(ahead))
            for step, odds in ahead.items():
                if isinstance(step, Step):
                    following[_Node(step.point, self._noticed(diaries, step), sequences)] += share * odds
                elif step == MET:
                    self.met[sequences] += share * odds

    def _taken(self, node: _Node) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
        """The diaries and the sequences after each option."""
        point, diaries, sequences = node
        count, free = len(point.options), len(self.seats)
        side = self.seats.index(point.chooser) if point.chooser in self.seats else free
        if side < free:
            if self._options.setdefault((point.chooser, diaries[side]), point.options) != point.options:
                self.leaks.setdefault(point.chooser, point)
            diaries = _replaced(diaries, side, self._entered(diaries[side], tuple(point.options)))
        if not is_choice(point):
            return [(diaries, sequences)] * count
        if side == free:  # whatever belongs to no seat may go by everything
            diaries = _replaced(diaries, free, self._entered(diaries[free], (point, diaries)))
        keys = {side: diaries[side], **({free + 1: (sequences[-1], side, diaries[side])} if side else {})}
        own = {n: self.sides[n].situation(key, sequences[n], count).sequences for n, key in keys.items()}
        return [
            (
                _replaced(diaries, free, self._entered(diaries[free], place)) if side == free else diaries,
                tuple(own[n][place] if n in own else last for n, last in enumerate(sequences)),
            )
            for place in range(count)
        ]

    def _noticed(self, diaries: tuple[int, ...], step: Step) -> tuple[int, ...]:
        if not step.is_noticed:
            return diaries
        seen = (
            self._entered(x, self.sights.sight(seat, step))
            for seat, x in zip(self.seats, diaries, strict=False)
        )
        return (*seen, diaries[-1])

    def _entered(self, diary: int, entry: Hashable) -> int:
        return self.diaries.setdefault((diary, entry), len(self.diaries) + 1)


def _replaced(items: tuple[int, ...], place: int, item: int) -> tuple[int, ...]:
    return (*items[:place], item, *items[place + 1 :])


class Mixed:
    """Our seat's strategy, from a weight for each of its sequences. Its memory is its diary."""

    def __init__(self, tree: Tree, weights: Sequence[int]) -> None:
        self.plays, self.seat = tree.sights.plays, tree.seats[0]
        self._tree, self._weights = tree, weights

    def first(self, root: Point) -> Hashable:
        return 0

    def _with_options(self, diary: int, point: Point) -> int | None:
        return self._tree.diaries.get((diary, tuple(point.options))) if point.chooser == self.seat else diary

    def after(self, memory: Any, point: Point, place: int) -> Hashable:
        diary, step = self._with_options(memory, point), self._tree.sights.step(point, place)
        if diary is None or not step.is_noticed:
            return diary
        return self._tree.diaries.get((diary, self._tree.sights.sight(self.seat, step)))

    def mix(self, memory: Any, point: Point) -> Mix | None:
        if (situation := self._tree.sides[0].situations.get(self._with_options(memory, point))) is None:
            return None
        return {place: self._weights[n] for place, n in enumerate(situation.sequences) if self._weights[n]}
