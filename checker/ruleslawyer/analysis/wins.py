"""The `unwinnable` check: a win under every setting of the parameters, or a proof that one has none.

With seats, the same for each seat, under the settings in which it takes part.
"""

from collections.abc import Iterator, Mapping, Sequence

from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.ceilings import Ceilings
from ruleslawyer.analysis.reach import Reach
from ruleslawyer.analysis.verdicts import Found, Learnt, Never, Tried, Verdict, without_wins
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.python.winners import seated
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain import reasons
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Settings
from ruleslawyer.model.parts import UNWINNABLE
from ruleslawyer.model.types import Value
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes

_LISTING_WORK = 100_000


def _goals(game: Game) -> Mapping[Value, c.Expr]:
    """By seat; players who cooperate have none."""
    return game.seat_wins or {None: game.won}


def _taking_part(bench: Bench, seat: Value, within: Sequence[Cube]) -> tuple[list[Cube], bool]:
    """The parts of these settings in which the seat plays, and whether all were looked at."""
    if seat is None:
        return list(within), True

    def settle(_: Cube, settings: Settings) -> tuple[Cube, bool]:
        world = bench.world(settings)
        return world.parameters_read, seat in seated(world)

    parts = list(classes(bench.setups, settle, Budget(_LISTING_WORK), within))
    return [cube for cube, plays in parts if plays], all(plays is not None for _, plays in parts)


def seek_wins(
    engines: Sequence[str],
    known: Sequence[Trace],
    hopeless: Sequence[Cube],
    seed: int,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict | Learnt]:
    game, reach = bench.game, Reach(bench, engines, effort, seed)
    reach.hopeless, reach.is_thorough, reach.traces = hopeless, bool(game.seats), list(known)
    every, lost, reason = list[Case](), dict[Value, list[Cube]](), ""
    for seat, goal in _goals(game).items():
        within, is_whole = _taking_part(bench, seat, [{}])
        cases = list(reach.cases(goal, within)) if within else []
        every += cases if is_whole else [*cases, Case({})]
        wins = [case.line for case in cases if case.line]
        yield Learnt(wins=tuple(x for x in wins[:1] if x not in known), reached=tuple(reach.nearest))
        for case in (case for case in cases if case.answer == "no"):
            lost.setdefault(seat, []).append(case.cube)
            reason = reason or case.reason
    if lost:
        yield without_wins(bench, lost, reason)
    elif all(case.answer == "yes" for case in every):
        yield Never(UNWINNABLE, reasons.EACH_SEAT_WON if game.seats else reasons.ALWAYS_WON)
    elif game.seats:
        yield Tried(UNWINNABLE, "search", reasons.NOT_EACH_SEAT_WON)
    else:
        is_won = known or any(case.line for case in every)
        yield Tried(UNWINNABLE, "search", reasons.SOMETIMES_WON if is_won else reasons.NEVER_WON)


def bound_wins(known: Sequence[Trace], effort: float, bench: Bench) -> Iterator[Found]:
    """Tries the values of the options apart, since a win under one says nothing about another."""
    lost, reason, goals = dict[Value, list[Cube]](), "", _goals(bench.game)
    for seat, goal in goals.items():
        won = [trace.settings for trace in known if seat is None or _meets(bench, trace, goal)]
        found = list(Ceilings(bench, effort / len(goals), goal).hopeless_settings(won))
        if cubes := _taking_part(bench, seat, [cube for cube, _ in found])[0]:
            lost[seat] = cubes
            # Each reason has the numbers of its own settings.
            is_several = len(found) > 1 and seat is None
            reason = reasons.under(bench.game, *found[0]) if is_several else found[0][1]
    if lost:
        yield without_wins(bench, lost, reason)


def _meets(bench: Bench, trace: Trace, goal: c.Expr) -> bool:
    end = end_of(world := bench.world(trace.settings), trace)
    return end is not None and world.holds(goal, end)
