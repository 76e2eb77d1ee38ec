"""The `unwinnable` check: a win under every setting of the parameters, or a proof that one has none."""

from collections.abc import Iterator, Sequence

from ruleslawyer.analysis.cases import named_rows
from ruleslawyer.analysis.ceilings import Ceilings
from ruleslawyer.analysis.reach import Reach
from ruleslawyer.analysis.verdicts import Found, Learnt, Never, Tried, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain import reasons
from ruleslawyer.model.parts import UNWINNABLE
from ruleslawyer.parameters.choices import Cube


def seek_wins(
    engines: Sequence[str],
    known: Sequence[Trace],
    hopeless: Sequence[Cube],
    seed: int,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict | Learnt]:
    reach = Reach(bench, engines, effort, seed)
    reach.traces, reach.hopeless, reach.is_thorough = list(known), hopeless, False
    cases = list(reach.cases(bench.game.won, [{}]))
    wins = [case.line for case in cases if case.line]
    yield Learnt(wins=tuple(trace for trace in wins[:1] if trace not in known), reached=tuple(reach.nearest))
    if lost := [case for case in cases if case.answer == "no"]:
        cubes = tuple(case.cube for case in lost)
        finding = reasons.unwinnable(bench.game, named_rows(bench.setups, cubes), lost[0].reason)
        yield Found(UNWINNABLE, finding, lost=cubes)
    elif all(case.answer == "yes" for case in cases):
        yield Never(UNWINNABLE, reasons.ALWAYS_WON)
    else:
        yield Tried(UNWINNABLE, "search", reasons.SOMETIMES_WON if wins or known else reasons.NEVER_WON)


def bound_wins(known: Sequence[Trace], effort: float, bench: Bench) -> Iterator[Found]:
    """Tries the values of the options apart, since a win under one says nothing about another."""
    lost = list(Ceilings(bench, effort).hopeless_settings([trace.settings for trace in known]))
    if lost:
        rows = named_rows(bench.setups, cubes := tuple(cube for cube, _ in lost))
        # Each reason has the numbers of its own settings.
        reason = reasons.under(bench.game, *lost[0]) if len(lost) > 1 else lost[0][1]
        yield Found(UNWINNABLE, reasons.unwinnable(bench.game, rows, reason), lost=cubes)
