"""Soft-locks in a game too large to play out: a played trace, and a proof that no win follows it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ruleslawyer.analysis.culprits import Culprits
from ruleslawyer.analysis.exhaustive import lock_by
from ruleslawyer.analysis.reach import Reach
from ruleslawyer.analysis.suspects import suspects
from ruleslawyer.analysis.verdicts import Found, Tried, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.replay import end_of, follow, trails
from ruleslawyer.execute.trace import Lead, Trace, Trail
from ruleslawyer.explain import reasons
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import SOFTLOCK
from ruleslawyer.prove.softlock import LockProver
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.witness import shrink

_WORK = 1.8  # for trying suspects in one round, at effort 1
_FOR_Z3 = 1  # suspects, at effort 1
_MOST_STEPS_BACK = 6


def guess_locks(
    known: Sequence[Trace],
    wins: Sequence[Trace],
    lost: Mapping[str, str] | None,
    seed: int,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """`known` lead to the locks found so far. `lost` names any settings that are known to have no win."""
    game = bench.game
    if seed and wins and not game.is_heavy:  # what is done in another order may leave less to play out
        cases = Reach(bench, ["search"], effort / 4, seed).cases(
            game.won, [dict(enumerate(wins[0].settings))]
        )
        wins = [case.line for case in cases if case.line] or wins
    found = suspects(bench, wins, lost, seed, effort)
    culprits = Culprits(bench, wins, effort * _WORK * (0.5 if game.hinted("hopeless") else 1), known)
    yield from (one for one in culprits.among(found) if _has_a_fair_start(game, one))
    if not seed and not game.is_heavy and lost is None and not culprits.blamed:
        for trace in found.first_losses[: max(1, int(effort * _FOR_Z3))]:  # Z3 can relate cells
            with suppress(TooLarge):
                proved = (x for x in _proved(bench, trace, wins, effort, False) if _is_first(culprits, x))
                yield from (one for one in proved if _has_a_fair_start(game, one))
    yield Tried(SOFTLOCK, "search", reasons.LOCKS_UNPROVED)


def _has_a_fair_start(game: Game, found: Found) -> bool:
    """Among the free starts of a light game, one from which no win is known may well have none."""
    return game.is_heavy or not game.free_cells or reasons.no_win_before(game) not in found.finding.notes


def _is_first(culprits: Culprits, found: Found) -> bool:
    """Unless the game is provably locked before the move that is blamed."""
    assert found.lead
    line = found.lead.line
    return not culprits.locks.proof(
        trails(culprits.bench.world(line.settings), line)[-2].position, line.settings, True
    )


def prove_lock(
    trace: Trace, wins: Sequence[Trace], effort: float, bench: Bench, is_short: bool = False
) -> Iterator[Found]:
    """Z3 goes first where hints say what is hopeless, since it then gives the reason in their words."""

    def by_z3() -> Found | None:
        with suppress(TooLarge):
            return next(_proved(bench, trace, wins, effort, is_short), None)
        return None

    def by_bounds() -> Found | None:
        return Culprits(bench, wins, effort * _WORK, ()).along(trace, is_short)

    first, second = (by_z3, by_bounds) if bench.game.hinted("hopeless") else (by_bounds, by_z3)
    if found := first() or second():
        yield found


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

    def despair(position: Position) -> set[c.Expr]:
        return {hint.expr for hint in bench.game.hinted("hopeless") if world.holds(hint.expr, position)}

    def leads_in(position: Position) -> bool:
        after = follow(world, Trail(position), [last]).position
        is_lost_otherwise = not despair(position) <= despair(positions[first - 1])
        return after != position and is_locked(after) and not is_locked(position) and not is_lost_otherwise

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
        finding = reasons.softlock(
            world, mark, trace, reason, [] if is_won else [reasons.no_win_before(bench.game)]
        )
        yield Found(mark, finding, Lead(trace))
