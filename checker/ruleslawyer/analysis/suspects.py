"""Plays that may have lost something for good: from random play, and from side steps off winning lines.

A position after a locked one is locked, so one test at the end of a play tries every move of it. The best
suspect is thus the one that has lost the most things that no test has had yet.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Trace, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import Value
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.random_walk import LEFT_DOWNWARDS, LEFT_UPWARDS, RandomWalk

_Fact = tuple[int, Value]  # a cell and its value
_Signed = tuple[Trace, frozenset[Hashable]]  # with the signs against it
_ROAMING = 0.35  # of work
_WORLDS = 12
_POSITIONS = 600  # of random play, that are looked at
_KEPT = 120  # of those
_MOVES_TRIED, _SIDE_STEPS = 4000, 200
_PLAINEST, _SPREE = 20, 6
_LONG_PLAYS, _LONG_PLAY = 30, 400  # moves
_DISCOUNT = 10  # for what a win does too, and for each test that has had a sign


@dataclass
class Suspects:
    plays: list[_Signed] = field(default_factory=list)
    spoilt_wins: list[_Signed] = field(default_factory=list)
    weights: dict[Hashable, int] = field(default_factory=dict)
    first_losses: list[Trace] = field(default_factory=list)  # whose last move does what no known win does

    def __iter__(self) -> Iterator[Trace]:
        """The two kinds take turns, since their weights cannot be compared."""
        both = zip_longest(self._best_first(self.spoilt_wins), self._best_first(self.plays))
        return filter(None, chain.from_iterable(both))

    def _best_first(self, traces: Sequence[_Signed]) -> Iterator[Trace]:
        waiting, weights = list(traces), dict(self.weights)
        while waiting:
            scores = [sum(weights[sign] for sign in signs) for _, signs in waiting]
            trace, signs = waiting.pop(scores.index(max(scores)))
            weights.update((sign, weights[sign] // _DISCOUNT) for sign in signs)
            yield trace


def suspects(
    bench: Bench, wins: Sequence[Trace], lost: Mapping[str, str] | None, seed: int, effort: float
) -> Suspects:
    """`lost` names settings to stay away from. The first round keeps to those of any wins."""
    rng, found = Random(f"{seed} {effort}"), Suspects()
    lines = [[trail.position for trail in trails(bench.world(x.settings), x)] for x in wins]
    harmless = {fact for line in lines for position in line for fact in enumerate(position)}
    with bench.arena(Guide(), effort * _ROAMING, rng) as arena:
        tester = Tester(bench, arena, (), ())
        for trace in wins:
            tester.walk.add_root(first := arena.plant(trace.settings, trace.start))
            for node in range(first + 2, tester.retrace(trace)):
                tester.walk.add_focus(node)
        for _ in range(_WORLDS if not wins or seed and lost is None else 0):
            if (one := bench.any_world(rng)) and not _is_among(bench, one[0].settings, lost):
                tester.walk.add_root(arena.plant(one[0].settings, one[1]))
        late = [] if bench.game.clock_cells else _late_nodes(arena, tester.walk)
        list(tester.roam(effort * _ROAMING))
        holders = _one_way_facts(arena, tester.walk)
        found.weights = {fact: _weight(fact in harmless) for fact in holders}
        _add_random_plays(found, arena, holders, late)
        rare = sorted({n for fact, n in holders.items() if fact not in harmless and arena.tree.depths[n] > 1})
        found.first_losses = list(
            map(arena.trace, sorted(rare, key=arena.tree.depths.__getitem__)[:_PLAINEST])
        )
    for trace, line in list(zip(wins, lines, strict=True))[seed % max(1, len(wins)) :][:1]:
        _add_spoilt_wins(found, bench, trace, line, harmless, rng)
    return found


def _weight(is_harmless: bool) -> int:
    """Whole numbers, whose sum is the same in any order."""
    return 10**6 // _DISCOUNT if is_harmless else 10**6


def _is_among(bench: Bench, settings: Settings, row: Mapping[str, str] | None) -> bool:
    pairs = zip(bench.game.parameter_cells, settings, strict=True)
    return row is not None and all(
        f" or {cell.type.label(value)} or " in f" or {row[cell.name]} or "  # a name may hold an `or` too
        for cell, value in pairs
        if cell.name in row
    )


def _one_way_facts(arena: Arena, walk: RandomWalk) -> dict[_Fact, int]:
    """What random play brought about and never undid, each with a node where it is so."""
    game, layout, holders = arena.game, arena.layout, {}
    cells = {
        layout.offset(x.variable, n): n for n, x in enumerate(game.cells) if n and n not in game.clock_cells
    }
    left, nodes = walk.left.read(256 * layout.size), walk.holders.read(256 * layout.size)
    ways = {offset: set(left[256 * offset : 256 * offset + 256]) for offset in cells}
    for fact in walk.facts.read(walk.fact_count):
        if not any(ways.get(offset := fact // 256, ())):
            continue
        is_one_way = not all(any(x & way for x in ways[offset]) for way in (LEFT_UPWARDS, LEFT_DOWNWARDS))
        if is_one_way or not left[fact]:
            holders[cells[offset], arena.position(nodes[fact])[0][cells[offset]]] = nodes[fact]
    return holders


def _late_nodes(arena: Arena, walk: RandomWalk) -> list[int]:
    """Where time never runs out, a long play uses up all that it can, and so leaves a lock plain to see."""
    roots, nodes, limit = walk.roots.read(walk.root_count), list[int](), arena.limit(arena.left / 4)
    with suppress(OverBudget):
        while roots and len(nodes) < _LONG_PLAYS and arena.left > limit:
            nodes.append(walk.wander(arena.rng.choice(roots), _LONG_PLAY))
    return [node for node in nodes if node >= 0]


def _add_random_plays(found: Suspects, arena: Arena, holders: Mapping[_Fact, int], late: list[int]) -> None:
    nodes = list(dict.fromkeys(holders.values()))
    nodes = arena.rng.sample(nodes, min(len(nodes), _POSITIONS // 2)) + arena.sample(_POSITIONS // 2) + late
    signs = {
        node: frozenset[Hashable](filter(holders.__contains__, enumerate(arena.position(node)[0])))
        for node in nodes
    }
    weights = dict(found.weights)
    for _ in range(min(_KEPT, len(signs))):
        node = max(signs, key=lambda n: sum(map(weights.__getitem__, signs[n])))
        own = signs.pop(node)
        weights.update((sign, weights[sign] // 2) for sign in own)
        found.plays.append((arena.trace(node), own))


def _side_steps(
    world: World, win: Trace, line: Sequence[Position], one_way: Collection[Hashable], rng: Random
) -> Iterator[tuple[int, Turn, frozenset[_Fact]]]:
    """Other moves along a win that use something up or do what is never undone: one for each such effect."""
    clocks, steps = set(world.game.clock_cells), dict[tuple[int, frozenset[_Fact]], list[tuple[int, Turn]]]()
    most = max(2, _MOVES_TRIED // len(line) // round(world.game.weight))
    for place, before in enumerate(line[1:-1], 1):
        moves = world.moves(before)
        for move in rng.sample(moves, min(len(moves), most)):
            after = world.play(before, move, script := Script((), rng, loose=True))
            if after is None or after == line[place + 1]:
                continue
            changed = (x for x in enumerate(after) if x[1] != before[x[0]] and x[0] not in clocks)
            if losses := frozenset(x for x in changed if x in one_way or not x[1]):
                steps.setdefault((move[0], losses), []).append((place, Turn(move, tuple(script.values))))
    for effect in rng.sample(list(steps), min(len(steps), _SIDE_STEPS)):
        yield *rng.choice(steps[effect]), effect[1]


def _sprees(
    world: World, win: Trace, line: Sequence[Position], rng: Random
) -> Iterator[tuple[tuple[Turn, ...], int]]:
    """The win with one of its moves made again for as long as it can be, which may spend the last coin."""
    places = {
        turn.move: place for place, turn in rng.sample(list(enumerate(win.turns))[1:], len(win.turns) - 1)
    }
    for move, place in places.items():
        if move in world.moves(line[place + 1]) and world.status(line[place + 1]) == c.PLAYING:
            yield (*win.turns[:place], *[win.turns[place]] * _SPREE, *win.turns[place:]), move[0]


def _add_spoilt_wins(
    found: Suspects, bench: Bench, win: Trace, line: Sequence[Position], harmless: set[_Fact], rng: Random
) -> None:
    """A move more or a move less, and then as much of the win as still fits.

    The rest of it uses up what could still help, and passes its points of no return unprepared.
    """
    world, turns, one_way = bench.world(win.settings), win.turns, set(found.weights)
    spoilt = [
        ((*turns[:place], turn, *turns[place:]), turn.move[0], any(x in one_way for x in losses - harmless))
        for place, turn, losses in _side_steps(world, win, line, one_way, rng)
    ]
    for place in rng.sample(range(1, len(turns)), min(len(turns) - 1, _SIDE_STEPS)):
        spoilt.append(((*turns[:place], *turns[place + 1 :]), turns[place].move[0], False))
    spoilt += [(changed, action, True) for changed, action in _sprees(world, win, line, rng)]
    follower, actions = bench.follower(len(turns)), {turn.move[0] for turn in turns}
    for changed, action, is_new in spoilt:
        if played := follower.follow(replace(win, turns=changed), lambda end: world.status(end) != c.WON):
            missed = frozenset(actions - {turn.move[0] for turn in played.turns})
            # A line that falls apart at once has had no time to lose anything.
            weight = _weight(False) * min(len(played.turns), len(turns)) ** 2 // len(turns) ** 2
            bonus = 3 * _weight(False) if is_new else 0
            signs: dict[Hashable, int] = {(action, missed): 4 * weight + bonus, missed: 4 * weight}
            found.weights |= {sign: max(x, found.weights.get(sign, 0)) for sign, x in signs.items()}
            found.spoilt_wins.append((played, frozenset(signs)))
