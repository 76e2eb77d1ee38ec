"""The positions that a search goes on to. It may pick the rolls, so it tries lucky and unlucky ones."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from random import Random

from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.runtime import State
from ruleslawyer.execute.python.survey import Watch, Watcher
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Move, Trail, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.types import Value

_LISTED = 24  # outcomes of a move with one decision
_SAMPLED = 6  # outcomes of any other move
_LOW, _HIGH, _FAIR = range(3)


class Luck(Dice):
    """Follows `script`. Past it, each roll statement has a mood for the move: all low, all high, or fair."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.script: Sequence[Value] = ()
        self.merits: dict[c.Decision, list[float]] = defaultdict(lambda: [1.0, 1.0, 1.0])  # by mood

    def begin(self) -> None:
        super().begin()
        self.moods: dict[c.Decision, int] = {}
        self.forks: list[tuple[int, Sequence[Value]]] = []

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        place = len(self.values)
        if place < len(self.script):
            value = self.script[place]
        elif len(options) == 1:
            value = options[0]
        else:
            self.forks.append((place, options))
            mood = self._mood(node) if isinstance(node, c.Roll) else _FAIR
            value = self.pick(node, options, None) if mood == _FAIR else options[0 if mood == _LOW else -1]
        self.values.append(value)
        return value

    def _mood(self, node: c.Decision) -> int:
        if node not in self.moods:
            [self.moods[node]] = self.rng.choices((_LOW, _HIGH, _FAIR), self.merits[node])
        return self.moods[node]

    def credit(self, moods: dict[c.Decision, int]) -> None:
        """Makes these moods likelier. Old merit fades, and no mood dies out."""
        for node, mood in moods.items():
            merits = self.merits[node]
            merits[:] = (0.9 * merit + 0.1 + 0.4 * (n == mood) for n, merit in enumerate(merits))


class Stepper:
    """`work` counts the moves made."""

    def __init__(self, world: World, rng: Random, watcher: Watcher | None = None) -> None:
        self.world, self.luck, self.watch = world, Luck(rng), Watch(world, watcher)
        self.work = 0
        self._moods: dict[tuple[Value, ...], dict[c.Decision, int]] = {}  # behind the latest outcomes

    def open_moves(self, trail: Trail) -> list[Move]:
        self.work += 2
        _, moves = self.world.look(trail.position, at_claims=False)
        self.watch(trail)
        return moves

    def outcomes(self, trail: Trail, move: Move) -> Iterator[Trail]:
        """All outcomes where they are few, and otherwise a sample."""
        luck, scripts, tries = self.luck, list[Sequence[Value]]([()]), 0
        self._moods = {}
        while scripts:
            luck.begin()
            luck.script = scripts.pop()
            after = self.world.play(trail.position, move, luck)
            self.work, tries = self.work + 1 + len(luck.rounds), tries + 1
            values, forks = tuple(luck.values), luck.forks
            self.watch(trail, move, values)
            if len(forks) == 1 and len(forks[0][1]) + len(scripts) + tries <= _LISTED:
                place, options = forks[0]
                scripts += [(*values[:place], other) for other in options if other != values[place]]
            elif forks:
                self._moods[values] = luck.moods
                scripts += [luck.script] * (tries + len(scripts) < _SAMPLED)
            if after is not None:
                yield Trail(after, Turn(move, values), trail)

    def prefer(self, outcome: Trail) -> None:
        """Learns which way the rolls are lucky from the best of the latest `outcomes`."""
        if outcome.turn:
            self.luck.credit(self._moods.get(outcome.turn.decisions, {}))

    def successors(self, trail: Trail) -> Iterator[Trail]:
        for move in self.open_moves(trail):
            yield from self.outcomes(trail, move)
