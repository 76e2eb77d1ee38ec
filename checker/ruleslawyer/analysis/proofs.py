"""Settling checks with Z3: first over every position, then over those that play can reach."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ruleslawyer.analysis.ladder import Ladder
from ruleslawyer.analysis.suspicions import Suspicions
from ruleslawyer.analysis.verdicts import Found, Learnt, Never, Tried, Verdict, verdicts_on
from ruleslawyer.bench import Bench
from ruleslawyer.explain import reasons
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.parts import SOFTLOCK, Check, listed_as
from ruleslawyer.prove import candidates, termination
from ruleslawyer.prove.houdini import survivors
from ruleslawyer.prove.ic3 import Proof
from ruleslawyer.prove.prover import Prover
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import Target, targets
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import LOOK, Step

_COARSE = 0.1  # an effort at which most loops are summarised, and formulas small
_MOST_CLASHES = 12  # sets of rules, for one ruling
_LOOPS = ("loop", "unbounded")


def find_facts(effort: float, bench: Bench) -> Iterator[Learnt]:
    """Those that the file states. The cheap try comes first, and the other may lean on what it has proved."""
    unproved, proved = candidates.stated(bench.system()), list[t.Term]()

    def prover(depth: float) -> Prover:
        made = Prover(bench.system(depth), effort, proved, store=bench.answers)
        made.allow(12)
        return made

    for depth in (_COARSE, effort):
        if unproved:
            found, unproved = survivors(prover(depth), unproved)
            proved += found
            yield Learnt(facts=tuple(proved))


def screen(
    checks: Sequence[Check],
    known: Sequence[Check],
    facts: Sequence[t.Term],
    is_brief: bool,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """Clears what no single step can do, on coarse formulas. One that `is_brief` leaves large questions."""
    ladder = Ladder(bench.system(_COARSE), effort, facts, store=bench.answers)
    for check in checks:
        with suppress(Unknown, TooLarge):
            if check.kind in _LOOPS and _ends_anywhere(bench, check, effort):
                yield Never(check, reasons.ROUNDS_END)
            elif ladder.rules_out(targets(ladder.system, check, _met(check, known)), is_brief):
                yield _cleared(check, facts)


def prove(
    checks: Sequence[Check],
    known: Sequence[Check],
    learnt: Learnt,
    may_play: bool,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """Climbs the whole ladder. Each set of rules that is found to clash gives another climb."""
    attempts = _Attempts(bench, learnt, may_play, effort)
    for check in checks:
        met = _met(check, known)
        try:
            for _ in range(_MOST_CLASHES if check.kind == "contradiction" else 1):
                verdicts = list(attempts.settle(check, met))
                yield from verdicts
                if not (
                    new := [
                        one.check
                        for one in verdicts
                        if _is_played(one) and one.check and one.check not in met
                    ]
                ):
                    break
                met = [*met, *new]
        except (Unknown, TooLarge):
            yield Tried(check, "proof", reasons.Z3_GAVE_UP)


def always_won(facts: Sequence[t.Term], effort: float, bench: Bench) -> Iterator[Verdict]:
    """No soft-lock, if nothing loses and no play goes on for ever. No play may get stuck or meet a fault."""
    game, system = bench.game, bench.system(effort)
    if any(isinstance(x, c.End) and x.status == c.LOST for x in descendants([game.setup, *game.actions])):
        return
    prover, lost = Prover(system, effort, facts, store=bench.answers), t.const(c.LOST)
    prover.allow(2)
    with suppress(Unknown, TooLarge):
        may_lose = prover.model(Step(LOOK), t.eq(system.status, lost), t.not_(t.eq(system.cells[0], lost)))
        if not may_lose and termination.plays_are_bounded(prover):
            yield Never(SOFTLOCK, reasons.EVERY_PLAY_WINS)


def bound_plays(facts: Sequence[t.Term], effort: float, bench: Bench) -> Iterator[Verdict | Learnt]:
    """With seats any ending will do, so a game whose plays are bounded can be locked only by a fault."""
    prover = Prover(bench.system(effort), effort, facts, store=bench.answers)
    prover.allow(2)
    with suppress(Unknown, TooLarge):
        if termination.plays_are_bounded(prover):
            yield Tried(SOFTLOCK, "proof", reasons.ENDS_OR_STOPS)
            yield Learnt(is_bounded=True)


def _met(check: Check, known: Iterable[Check]) -> list[Check]:
    return [mark for mark in known if listed_as(mark) == check]


def _is_played(verdict: Verdict) -> bool:
    return isinstance(verdict, Found) and verdict.finding.evidence == "played"


def _cleared(check: Check, facts: Sequence[t.Term]) -> Never:
    return Never(check, reasons.NO_REACHABLE_POSITION if facts else reasons.NO_POSITION)


def _ends_anywhere(bench: Bench, check: Check, effort: float) -> bool:
    prover = Prover(bench.system(effort), effort, store=bench.answers)
    prover.allow(2)
    with suppress(Unknown, TooLarge):
        return termination.is_bounded_anywhere(prover, check.site)
    return False


class _Attempts:
    def __init__(self, bench: Bench, learnt: Learnt, may_play: bool, effort: float) -> None:
        self.bench, self.effort, self.facts = bench, effort, learnt.facts
        self.ladder = Ladder(bench.system(effort), effort, self.facts, store=bench.answers)
        self.suspicions = Suspicions(bench, self.ladder.prover, learnt.traces, may_play)
        self.system, self.prover = self.ladder.system, self.ladder.prover

    def settle(self, check: Check, known: Sequence[Check]) -> Iterator[Verdict]:
        if not (open_ := self.ladder.screen(targets(self.system, check, known))):
            yield _cleared(check, self.facts)
        elif check.kind in _LOOPS and (reason := self._ends(check, open_)):
            yield Never(check, reason)
        else:
            yield from (verdicts := self._reach(check, open_))
            if check.kind != "dead" and all(isinstance(verdict, Tried) for verdict in verdicts):
                yield from self.suspicions.about(check, open_)

    def _ends(self, check: Check, open_: Sequence[Target]) -> str:
        rounds = [(x.step, one) for x in open_ for one in x.step.rounds if one.loop.site == check.site]
        if any(check in target.step.marks for target in open_):
            return ""  # the step was too large to write down
        self.prover.allow(4)
        with suppress(Unknown):
            if all(termination.is_bounded(self.prover, *pair) for pair in rounds):
                return reasons.ROUNDS_END
        self.prover.allow(3)
        with suppress(Unknown):
            if check.kind == "loop" and all(
                termination.can_always_end(self.prover, *pair) for pair in rounds
            ):
                return reasons.WAY_OUT
        return ""

    def _reach(self, check: Check, open_: Sequence[Target]) -> Sequence[Verdict]:
        for outcome in self.ladder.climb(open_, 1 if check.kind == "dead" else 2):
            if isinstance(outcome, Proof):
                return [Never(check, reasons.BY_INDUCTION)]
            if verdicts := list(verdicts_on(self.bench, check, outcome)):
                return verdicts
        return [Tried(check, "proof", reasons.not_ruled_out(self.ladder.depth))]
