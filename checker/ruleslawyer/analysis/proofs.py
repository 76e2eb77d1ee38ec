"""Settling checks with Z3: first over every position, then over those that play can reach."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ruleslawyer.analysis.findings import polished
from ruleslawyer.analysis.ladder import Ladder
from ruleslawyer.analysis.verdicts import Found, Learnt, Never, Tried, Verdict, verdicts_on
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import Lead
from ruleslawyer.explain import reasons
from ruleslawyer.model.parts import Check, listed_as
from ruleslawyer.prove import candidates, termination
from ruleslawyer.prove.houdini import invariants, survivors
from ruleslawyer.prove.ic3 import Proof
from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import Target, lead, targets
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import START

_COARSE = 0.1  # an effort at which most loops are summarised, and formulas small
_MOST_CLASHES = 12  # sets of rules, for one ruling
_LOOPS = ("loop", "unbounded")


def find_facts(learnt: Learnt, effort: float, bench: Bench) -> Iterator[Learnt]:
    """The cheap tries come first, and each may lean on what the ones before have proved."""
    stated, proved = candidates.stated(bench.system()), list(learnt.facts)

    def prover(depth: float) -> Prover:
        made = Prover(bench.system(depth), effort, proved, store=bench.answers)
        made.allow(12)
        return made

    unproved = [guess for guess in stated if guess not in proved]
    for depth in (_COARSE, effort):
        if unproved:
            found, unproved = survivors(prover(depth), unproved)
            proved += found
            yield Learnt(facts=tuple(proved))
    if guessed := candidates.inferred(bench.system(), learnt.samples):
        proved += invariants(prover(effort), [guess for guess in stated + guessed if guess not in proved])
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
    checks: Sequence[Check], known: Sequence[Check], facts: Sequence[t.Term], effort: float, bench: Bench
) -> Iterator[Verdict]:
    """Climbs the whole ladder. Each set of rules that is found to clash gives another climb."""
    attempts = _Attempts(bench, facts, effort)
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
    def __init__(self, bench: Bench, facts: Sequence[t.Term], effort: float) -> None:
        self.bench, self.effort, self.facts = bench, effort, facts
        self.ladder = Ladder(bench.system(effort), effort, facts, store=bench.answers)
        self.system, self.prover = self.ladder.system, self.ladder.prover

    def settle(self, check: Check, known: Sequence[Check]) -> Iterator[Verdict]:
        if not (open_ := self.ladder.screen(targets(self.system, check, known))):
            yield _cleared(check, self.facts)
        elif check.kind in _LOOPS and (reason := self._ends(check, open_)):
            yield Never(check, reason)
        else:
            suspected = [] if check.kind == "dead" else self._suspect(check, open_)
            yield from suspected
            if not any(map(_is_played, suspected)):
                yield from self._reach(check, open_)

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

    def _suspect(self, check: Check, open_: Sequence[Target]) -> list[Verdict]:
        """A position that fits the claims and the hints, though play may never get there."""
        stated = candidates.stated(self.system)
        self.prover.allow(3)
        for target in self._breaking_moves(open_) if check.kind == "violation" else open_:
            with suppress(Unknown):
                is_later = target.step.number != START
                if is_later and (model := self.prover.exact_model(target.step, target.condition, *stated)):
                    found = lead(self.system, target, model)
                    if check.kind == "violation" and found.last:
                        found = Lead(found.line.then(found.last))
                    for rough in verdicts_on(self.bench, check, found):
                        small = polished(self.bench, rough.check, found)
                        return [Found(rough.check, small[1], small[0]) if small else rough]
        return []

    def _breaking_moves(self, open_: Sequence[Target]) -> Iterator[Target]:
        """A position in which a claim is already false says nothing, but a move that makes it false does."""
        broken = t.or_(*(target.condition for target in open_))
        for step in map(self.system.step, self.system.numbers):
            if not self.prover.support(broken).isdisjoint(step.after):
                yield Target(step, t.and_(step.happens, after(step)(broken)))

    def _reach(self, check: Check, open_: Sequence[Target]) -> Sequence[Verdict]:
        for outcome in self.ladder.climb(open_, 1 if check.kind == "dead" else 2):
            if isinstance(outcome, Proof):
                return [Never(check, reasons.BY_INDUCTION)]
            if verdicts := list(verdicts_on(self.bench, check, outcome)):
                return verdicts
        return [Tried(check, "proof", reasons.not_ruled_out(self.ladder.depth))]
