"""Soft-locks in a game too large to play out: a played line, and a proof that no win follows it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.checks.locks import lock_by, lock_finding
from ruleslawyer.checks.playtest import Tester
from ruleslawyer.checks.verdicts import SOFTLOCK, Found, Learnt, Tried, Verdict
from ruleslawyer.checks.visits import line_to
from ruleslawyer.execute.python.replay import end_of, follow, trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Trace, Trail
from ruleslawyer.explain import narration
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check
from ruleslawyer.prove.softlock import LockProver
from ruleslawyer.search.guides import forgiving
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.witness import shrinking

_ROAMING_WORK = 100_000
_SUSPECTS = 3  # at effort 1
_MOST_STEPS_BACK = 6
_NO_WIN = "No win has been found for this set-up, so the game may have been beyond winning before."
_UNPROVED = "Moves that cannot be undone were tried; that no move locks the game is not proved."


def hinted_lock(
    number: int, wins: Sequence[Trace], effort: float, bench: Bench
) -> Iterator[Verdict | Learnt]:
    """Plays to a position that one `hint hopeless` describes, and tries to prove it locked."""
    tester = Tester(bench, (), (), Random(f"{number} {effort}"))
    with suppress(TooLarge):
        if line := line_to(bench, bench.game.hinted("hopeless")[number], tester, effort):
            yield Learnt(visits=(line,))
            yield from _proved(bench, line, wins, effort)


def unhinted_locks(
    known: Sequence[Check], wins: Sequence[Trace], effort: float, bench: Bench
) -> Iterator[Verdict]:
    blamed = set(known)
    lines = (
        line
        for line in _suspects(bench, wins, effort)
        if lock_by(bench.game, line.turns[-1].move) not in blamed
    )
    with suppress(TooLarge):
        for line in islice(lines, int(effort * (1 if bench.game.is_heavy else _SUSPECTS))):
            for verdict in _proved(bench, line, wins, effort):
                blamed.add(verdict.check)
                yield verdict
    yield Tried(SOFTLOCK, "search", _UNPROVED)


def _suspects(bench: Bench, wins: Sequence[Trace], effort: float) -> list[Trace]:
    """Plays whose last move did something that random play never saw undone, and that no known win does."""
    game, tester = bench.game, Tester(bench, (), (), Random(effort))
    tester.roamer.roam(tester.any_table, effort * _ROAMING_WORK / game.weight**0.7)
    system, left = bench.system(), tester.roamer.left
    watched, ways = set(t.variables(system.won)), {(cell, upwards) for cell, _, upwards in left}
    won = (trail.position for line in wins for trail in trails(bench.world(line.settings), line))
    harmless = {fact for position in won for fact in enumerate(position)}
    suspects: dict[object, tuple[tuple[bool, bool], Trace]] = {}
    for (cell, value), (table, trail) in tester.roamer.entered.items():
        final = (cell, value, True) not in left and (cell, value, False) not in left
        one_way = not {(cell, True), (cell, False)} <= ways
        if (final or one_way) and (cell, value) not in harmless and cell not in (0, *game.clock_cells):
            line = trail.line(table.world.settings)
            if len(line.turns) > 1 and table.world.status(trail.position) == c.PLAYING:
                rank = system.cells[cell] not in watched, not final
                suspects.setdefault((game.cells[cell].variable, value), (rank, line))
    return [line for _, line in sorted(suspects.values(), key=lambda pair: pair[0])]


def _proved(bench: Bench, line: Trace, wins: Sequence[Trace], effort: float) -> Iterator[Found]:
    world, prover = (
        bench.world(line.settings),
        LockProver(bench.system(effort, relaxed=True), line.settings, effort),
    )
    steps = trails(world, line)
    first, facts = len(steps), list[t.Term]()
    # Go back as far as a proof does: the move into that position is the one that did it.
    for _ in range(_MOST_STEPS_BACK):
        if first == 1 or not (wider := prover.lock(steps[first - 1].position, by_induction=not facts)):
            break
        facts, first = wider, next(n for n in range(1, first) if prover.holds(wider, steps[n].position))

    def is_locked(position: Position) -> bool:
        return world.status(position) == c.PLAYING and prover.holds(facts, position)

    def leads_in(position: Position) -> bool:
        return not is_locked(position) and is_locked(follow(world, Trail(position), [last]).position)

    if not facts or first == 1 or not is_locked(steps[first].position):
        return
    last = line.turns[first - 1]
    approach = shrinking.smallest(world, replace(line, turns=line.turns[: first - 1]), leads_in)
    before = trails(world, approach)[-1]
    line = follow(world, before, [last]).line(line.settings)
    if (end := end_of(bench.world(line.settings), line)) and is_locked(end):
        mark, reason = lock_by(bench.game, last.move), _reason(world, prover, facts, before.position, end)
        won = any(world.status(follow(world, Trail(line.start), win.turns).position) == c.WON for win in wins)
        yield Found(mark, lock_finding(bench, mark, line, reason, [_NO_WIN] * (not won)))


def _reason(
    world: World, prover: LockProver, facts: Sequence[t.Term], before: Position, after: Position
) -> str:
    """What can never come back: in the file's own words if it has any, else what the last move made so."""
    for hint in world.game.hinted("hopeless"):
        applies = forgiving(world, hint.expr, False)
        if hint.says and applies(after) and not applies(before):
            return f"{hint.says} Z3 has proved that no way on from here wins."
    system = prover.system
    changed = {cell for cell, old, new in zip(system.cells, before, after, strict=True) if old != new}
    about: dict[tuple[t.Term, ...], list[t.Term]] = {}
    for fact in facts:
        about.setdefault(tuple(t.variables(fact)), []).append(fact)
    phrases = (
        narration.phrase(system, t.and_(*same))
        for cells, same in about.items()
        if changed.intersection(cells)
    )
    lasting = " and ".join(list(dict.fromkeys(filter(None, phrases)))[:4])
    return f"Z3 has proved that no later move changes this, and that it rules a win out: {lasting}."
