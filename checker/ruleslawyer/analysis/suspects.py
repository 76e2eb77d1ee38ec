"""Plays that may have lost something for good: from random play, and from side steps off winning lines.

A position after a locked one is locked, so one test at the end of a play tries every move of it. The best
suspect is thus the one that has lost the most things that no test has had yet.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import trails
from ruleslawyer.execute.trace import Trace, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import Value
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.random_walk import LEFT_DOWNWARDS, LEFT_UPWARDS, RandomWalk

_Fact = tuple[int, Value]  # a cell and its value
_ROAMING = 0.35  # of work
_WORLDS = 12
_POSITIONS = 600  # of random play, that are looked at
_KEPT = 120  # of those
_MOVES_TRIED, _SIDE_STEPS = 4000, 200
_PLAINEST = 20
_DISCOUNT = 10  # for what a win does too, and for each test that has had a sign


@dataclass
class Suspects:
    """Each trace with the signs against it."""

    traces: list[tuple[Trace, frozenset[Hashable]]] = field(default_factory=list)
    weights: dict[Hashable, int] = field(default_factory=dict)
    first_losses: list[Trace] = field(default_factory=list)  # whose last move does what no known win does

    def __iter__(self) -> Iterator[Trace]:
        waiting, weights = self.traces[:], dict(self.weights)
        while waiting:
            scores = [sum(weights[sign] for sign in signs) for _, signs in waiting]
            trace, signs = waiting.pop(scores.index(max(scores)))
            weights.update((sign, weights[sign] // _DISCOUNT) for sign in signs)
            yield trace


def suspects(
    bench: Bench, wins: Sequence[Trace], lost: Mapping[str, str] | None, seed: int, effort: float
) -> Suspects:
    """`lost` names settings to stay away from. The first round keeps to those of the wins, if there are any."""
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
        list(tester.roam(effort * _ROAMING))
        holders = _one_way_facts(arena, tester.walk)
        found.weights = {fact: _weight(fact in harmless) for fact in holders}
        _add_random_plays(found, bench, arena, holders)
        rare = sorted({n for fact, n in holders.items() if fact not in harmless and arena.tree.depths[n] > 1})
        found.first_losses = list(
            map(arena.trace, sorted(rare, key=arena.tree.depths.__getitem__)[:_PLAINEST])
        )
    for trace, line in list(zip(wins, lines, strict=True))[seed % max(1, len(wins)) :][:1]:
        _add_side_steps(found, bench, trace, line, harmless, rng)
    return found


def _weight(is_harmless: bool) -> int:
    """Whole numbers, whose sum is the same in any order."""
    return 10**6 // _DISCOUNT if is_harmless else 10**6


def _is_among(bench: Bench, settings: Settings, row: Mapping[str, str] | None) -> bool:
    pairs = zip(bench.game.parameter_cells, settings, strict=True)
    return row is not None and all(
        cell.type.label(value) in row[cell.name].split(" or ") for cell, value in pairs if cell.name in row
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


def _add_random_plays(found: Suspects, bench: Bench, arena: Arena, holders: Mapping[_Fact, int]) -> None:
    nodes = list(dict.fromkeys(holders.values()))
    nodes = arena.rng.sample(nodes, min(len(nodes), _POSITIONS // 2)) + arena.sample(_POSITIONS // 2)
    signs = {
        node: frozenset[Hashable](filter(holders.__contains__, enumerate(arena.position(node)[0])))
        for node in nodes
    }
    weights = dict(found.weights)
    for _ in range(min(_KEPT, len(signs))):
        node = max(signs, key=lambda n: sum(map(weights.__getitem__, signs[n])))
        own = signs.pop(node)
        weights.update((sign, weights[sign] // 2) for sign in own)
        found.traces.append((arena.trace(node), own))


def _add_side_steps(
    found: Suspects, bench: Bench, win: Trace, line: Sequence[Position], harmless: set[_Fact], rng: Random
) -> None:
    """One other move, and then as much of the win as still fits. That uses up all that could still help."""
    game, world = bench.game, bench.world(win.settings)
    clocks, steps = set(game.clock_cells), dict[Hashable, list[tuple[int, Turn]]]()
    for place, before in enumerate(line[1:-1], 1):
        moves = world.moves(before)
        for move in rng.sample(
            moves, min(len(moves), max(2, _MOVES_TRIED // len(line) // round(game.weight)))
        ):
            after = world.play(before, move, script := Script((), rng, loose=True))
            if after is None or after == line[place + 1]:
                continue
            changed = (
                fact for fact in enumerate(after) if fact[1] != before[fact[0]] and fact[0] not in clocks
            )
            if losses := frozenset(x for x in changed if x in found.weights or not x[1]):
                steps.setdefault((move[0], losses), []).append((place, Turn(move, tuple(script.values))))
                is_new = any(x in found.weights and x not in harmless for x in losses)
                found.weights[move[0], losses] = 3 * _weight(not is_new)
    follower = bench.follower(len(win.turns))
    for sign in sorted(rng.sample(list(steps), len(steps)), key=lambda x: -found.weights[x])[:_SIDE_STEPS]:
        place, turn = rng.choice(steps[sign])
        aside = replace(win, turns=(*win.turns[:place], turn, *win.turns[place:]))
        if played := follower.follow(aside, lambda end: world.status(end) != c.WON):
            found.traces.append((played, frozenset([sign])))
