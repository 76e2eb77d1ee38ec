"""Jobs on witnesses that are already there: those just found, and those from the last check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ruleslawyer.analysis.findings import could_arise, polished
from ruleslawyer.analysis.verdicts import Fired, Found, Learnt, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Check, listed_as
from ruleslawyer.witness.validate import marks_of


def require_start(bench: Bench) -> tuple[()]:
    bench.require_start()
    return ()


def polish(rough: Found, bench: Bench) -> Iterator[Found]:
    if rough.is_rough and rough.lead and (small := polished(bench, rough.check, rough.lead)):
        yield Found(rough.check, small[1], small[0])


def replay(
    checks: Sequence[Check], leads: Sequence[tuple[Check, Lead]], traces: Learnt, bench: Bench
) -> Iterator[Verdict | Learnt]:
    """Nothing from the cache is believed until it has been replayed under the rules as they are now."""
    open_ = set(checks)
    for check, lead in leads:
        if listed_as(check) not in open_:
            continue
        was_play, lead = lead.is_play, replace(lead, line=_as_it_fits(bench, lead.line))
        if was_play and not lead.is_play:  # its set-up no longer fits
            continue
        if check.kind == "dead":
            for mark in open_.intersection(mark for mark in marks_of(bench, lead) if mark.kind == "dead"):
                open_.remove(mark)
                yield Fired(mark, lead)
        elif lead.is_play or could_arise(bench.world(lead.line.settings), lead.line.start):
            small = polished(bench, check, lead, is_short=True)
            if small:
                yield Found(check, small[1], small[0])
    wins = [trace for trace in (_as_it_fits(bench, one) for one in traces.wins) if _is_win(bench, trace)]
    reached = (_as_it_fits(bench, one) for one in traces.reached if bench.setups.allows(one.settings))
    yield Learnt(wins=tuple(wins), reached=tuple(one for one in reached if Lead(one).is_play))


def _as_it_fits(bench: Bench, trace: Trace) -> Trace:
    world = bench.world(trace.settings)
    return (
        trace
        if end_of(world, trace)
        else bench.follower(len(trace.turns)).follow(trace, lambda _: True) or trace
    )


def _is_win(bench: Bench, trace: Trace) -> bool:
    world = bench.world(trace.settings)
    end = end_of(world, trace) if Lead(trace).is_play and bench.setups.allows(trace.settings) else None
    return end is not None and world.status(end) == c.WON


def reprove_lock(trace: Trace, wins: Sequence[Trace], effort: float, bench: Bench) -> Iterator[Found]:
    from ruleslawyer.analysis.softlocks import prove_lock  # Z3 is slow to load

    trace = _as_it_fits(bench, trace)
    if (
        Lead(trace).is_play
        and bench.setups.allows(trace.settings)
        and end_of(bench.world(trace.settings), trace)
    ):
        yield from prove_lock(trace, wins, effort, bench, is_short=True)
