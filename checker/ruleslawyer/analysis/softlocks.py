"""Soft-locks in a game too large to play out: a played trace, and a proof that no win follows it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from ruleslawyer.analysis.exhaustive import lock_by
from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Found, Tried, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.replay import end_of, follow, trails
from ruleslawyer.execute.trace import Lead, Trace, Trail
from ruleslawyer.explain import reasons
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import SOFTLOCK, Check
from ruleslawyer.prove.softlock import LockProver
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.random_walk import LEFT_DOWNWARDS, LEFT_UPWARDS
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.witness import shrink

_ROAMING = 0.4  # of work
_SUSPECTS = 3  # at effort 1
_MOST_STEPS_BACK = 6


def guess_locks(
    known: Sequence[Check], wins: Sequence[Trace], effort: float, bench: Bench
) -> Iterator[Verdict]:
    blamed = set(known)
    traces = (
        x for x in _suspects(bench, wins, effort) if lock_by(bench.game, x.turns[-1].move) not in blamed
    )
    for trace in islice(traces, max(1, int(effort * (1 if bench.game.is_heavy else _SUSPECTS)))):
        for verdict in prove_lock(trace, wins, effort, bench):
            blamed.add(verdict.check)
            yield verdict
    yield Tried(SOFTLOCK, "search", reasons.LOCKS_UNPROVED)


def _suspects(bench: Bench, wins: Sequence[Trace], effort: float) -> list[Trace]:
    """Plays whose last move did something that random play never saw undone, and that no known win does."""
    game, system = bench.game, bench.system()
    won = (trail.position for trace in wins for trail in trails(bench.world(trace.settings), trace))
    harmless, watched = (
        {fact for position in won for fact in enumerate(position)},
        set(t.variables(system.won)),
    )
    suspects: dict[object, tuple[tuple[bool, bool, int], int]] = {}
    with bench.arena(Guide(), effort * _ROAMING, Random(effort)) as arena:
        tester = Tester(bench, arena, (), ())
        tester.deal()
        list(tester.roam(effort * _ROAMING))
        walk, layout = tester.walk, arena.layout
        cells = {
            layout.offset(x.variable, n): n
            for n, x in enumerate(game.cells)
            if n and n not in game.clock_cells
        }
        for fact in walk.facts.read(walk.fact_count):
            offset, node = fact // 256, walk.holders[fact]
            if offset not in cells or (depth := arena.tree.depths[node]) < 2:
                continue
            ways, (position, settings) = set(walk.left.read(256, 256 * offset)), arena.position(node)
            is_one_way = not any(x & LEFT_UPWARDS for x in ways) or not any(x & LEFT_DOWNWARDS for x in ways)
            cell, is_final = cells[offset], not walk.left[fact]
            if (is_final or is_one_way) and (cell, position[cell]) not in harmless:
                entry = (system.cells[cell] not in watched, not is_final, depth), node
                key = game.cells[cell].variable, position[cell]
                if (
                    entry < suspects.get(key, ((True, True, 1 << 60), 0))
                    and bench.world(settings).status(position) == c.PLAYING
                ):
                    suspects[key] = entry
        return [arena.trace(node) for _, node in sorted(suspects.values())[:40]]


def prove_lock(
    trace: Trace, wins: Sequence[Trace], effort: float, bench: Bench, is_short: bool = False
) -> Iterator[Found]:
    with suppress(TooLarge):
        yield from _proved(bench, trace, wins, effort, is_short)


def _proved(
    bench: Bench, trace: Trace, wins: Sequence[Trace], effort: float, is_short: bool
) -> Iterator[Found]:
    world = bench.world(trace.settings)
    prover = LockProver(bench.system(effort, relaxed=True), trace.settings, effort, bench.answers)
    positions = [trail.position for trail in trails(world, trace)]
    first, facts = len(positions), list[t.Term]()
    # Go back as far as a proof does: the move into that position is the one that did it.
    for _ in range(1 if is_short else _MOST_STEPS_BACK):
        if first == 1 or not (wider := prover.lock(positions[first - 1], not facts, positions[first:])):
            break
        facts, first = wider, next(n for n in range(1, first) if prover.holds(wider, positions[n]))

    def is_locked(position: Position) -> bool:
        return world.status(position) == c.PLAYING and prover.holds(facts, position)

    def leads_in(position: Position) -> bool:
        after = follow(world, Trail(position), [last]).position
        return after != position and is_locked(after) and not is_locked(position)

    if not facts or first == 1 or not is_locked(positions[first]):
        return
    last, approach = trace.turns[first - 1], replace(trace, turns=trace.turns[: first - 1])
    before = trails(world, approach if is_short or first == 1 else shrink.shrunk(bench, approach, leads_in))[
        -1
    ]
    trace = follow(world, before, [last]).line(trace.settings)
    if (end := end_of(bench.world(trace.settings), trace)) and is_locked(end):
        mark = lock_by(bench.game, last.move)
        reason = reasons.lost_for_good(world, prover.system, facts, before.position, end)
        is_won = any(world.status(follow(world, Trail(trace.start), x.turns).position) == c.WON for x in wins)
        finding = reasons.softlock(world, mark, trace, reason, [] if is_won else [reasons.NO_WIN_BEFORE])
        yield Found(mark, finding, Lead(trace))
