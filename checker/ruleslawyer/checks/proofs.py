"""Settling checks with Z3: first over every position, then over those that play can reach."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ruleslawyer.bench import Bench
from ruleslawyer.checks.verdicts import Found, Learnt, Never, Tried, Verdict, listed_as, verdicts_on
from ruleslawyer.execute.trace import Lead
from ruleslawyer.model.parts import Check
from ruleslawyer.prove import candidates, termination
from ruleslawyer.prove.bmc import BMC
from ruleslawyer.prove.houdini import invariants
from ruleslawyer.prove.ic3 import IC3, Proof
from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import Target, lead, played, targets
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import START

_COARSE = 0.1  # an effort at which most loops are summarised, and formulas small
_MOST_CLASHES = 12  # sets of rules, for one ruling
_ENDS = "Each round brings the end nearer, as Z3 has proved."


def find_facts(learnt: Learnt, effort: float, bench: Bench) -> Iterator[Learnt]:
    """The cheap tries come first, and each may lean on what the ones before have proved."""
    stated, proved = candidates.stated(bench.system()), list(learnt.facts)
    guessed = candidates.inferred(bench.system(), learnt.samples)
    for depth, tried in [(_COARSE, stated), (effort, stated), *[(effort, stated + guessed)] * bool(guessed)]:
        if unproved := [guess for guess in tried if guess not in proved]:
            prover = Prover(bench.system(depth), effort, proved)
            prover.allow(6)
            proved += invariants(prover, unproved)
            yield Learnt(facts=tuple(proved))


def prove(
    checks: Sequence[Check],
    known: Sequence[Check],
    facts: Sequence[t.Term],
    deep: bool,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """Without `deep`, only clears what no single step can do, on coarse formulas."""
    attempts = _Attempts(bench, facts, effort)
    for check in checks:
        met = [mark for mark in known if listed_as(mark) == check]
        try:
            while len(met) < _MOST_CLASHES:
                count = len(met)
                for verdict in attempts.settle(check, tuple(met), deep):
                    yield verdict
                    if (
                        isinstance(verdict, Found)
                        and verdict.finding.evidence == "played"
                        and verdict.check not in met
                    ):
                        met.append(verdict.check)
                if check.kind != "contradiction" or len(met) == count:
                    break
        except (Unknown, TooLarge):
            yield Tried(check, "proof", "Z3 could not tell in time whether any position allows it.")


def _open(prover: Prover, check: Check, known: Sequence[Check]) -> list[Target]:
    """The ways to leave the mark that Z3 cannot rule out over every position."""

    def is_open(target: Target) -> bool:
        try:
            return prover.model(target.step, target.condition) is not None
        except Unknown:
            return True

    prover.allow(4)
    return list(filter(is_open, targets(prover.system, check, known)))


class _Attempts:
    def __init__(self, bench: Bench, facts: Sequence[t.Term], effort: float) -> None:
        self.bench, self.effort, self.facts = bench, effort, facts
        self.system = bench.system(effort)
        self.prover = Prover(self.system, effort, facts)
        self.coarse = Prover(bench.system(_COARSE), effort, facts)

    @cached_property
    def bounded(self) -> BMC:
        return BMC(self.system, self.effort)

    def settle(self, check: Check, known: Sequence[Check], deep: bool) -> Iterator[Verdict]:
        where = "No reachable position" if self.facts else "No position at all"
        cleared = Never(check, f"{where} allows it, as Z3 has proved.")
        if check.kind in ("loop", "unbounded") and self._ends_anywhere(check):
            yield Never(check, _ENDS)
        elif not deep:
            yield from [cleared] * (not _open(self.coarse, check, known))
        elif not (open_ := _open(self.prover, check, known)):
            yield cleared
        elif check.kind in ("loop", "unbounded") and (reason := self._ends(check, open_)):
            yield Never(check, reason)
        else:
            yield from (verdicts := list(self._suspect(check, open_ * (check.kind != "dead"))))
            if not any(isinstance(v, Found) and v.finding.evidence == "played" for v in verdicts):
                yield from self._reach(check, open_)

    def _ends_anywhere(self, check: Check) -> bool:
        prover = Prover(self.system, self.effort)
        prover.allow(2)
        with suppress(Unknown, TooLarge):
            return termination.is_bounded_anywhere(prover, check.site)
        return False

    def _ends(self, check: Check, open_: Sequence[Target]) -> str:
        rounds = [
            (x.step, round_) for x in open_ for round_ in x.step.rounds if round_.loop.site == check.site
        ]
        if any(check in target.step.marks for target in open_):
            return ""  # the step was too large to write down
        self.prover.allow(4)
        with suppress(Unknown):
            if all(termination.is_bounded(self.prover, *pair) for pair in rounds):
                return _ENDS
        self.prover.allow(3)
        with suppress(Unknown):
            if check.kind == "loop" and all(
                termination.can_always_end(self.prover, *pair) for pair in rounds
            ):
                return "Every round has a way out, as Z3 has proved."
        return ""

    def _suspect(self, check: Check, open_: Sequence[Target]) -> Iterator[Verdict]:
        """A position that fits the claims and the hints, though play may never get there."""
        stated = candidates.stated(self.system)
        self.prover.allow(3)
        for target in self._breaking_moves(open_) if check.kind == "violation" else open_:
            with suppress(Unknown):
                model = target.step.number != START and self.prover.exact_model(
                    target.step, target.condition, *stated
                )
                if not model:
                    continue
                found = lead(self.system, target, model)
                if check.kind == "violation" and found.last:
                    found = Lead(found.line.then(found.last))
                if verdicts := list(verdicts_on(self.bench, check, found)):
                    yield from verdicts
                    return

    def _breaking_moves(self, open_: Sequence[Target]) -> Iterator[Target]:
        """A position in which a claim is already false says nothing, but a move that makes it false does."""
        broken = t.or_(*(target.condition for target in open_))
        for step in map(self.system.step, self.system.numbers):
            if not self.prover.support(broken).isdisjoint(step.after):
                yield Target(step, t.and_(step.happens, after(step)(broken)))

    def _reach(self, check: Check, open_: Sequence[Target]) -> Iterator[Verdict]:
        def replayed(found: Lead | None) -> list[Verdict]:
            return list(verdicts_on(self.bench, check, found)) if found else []

        self.prover.allow(1 if check.kind == "dead" else 2)
        at_start = [target for target in open_ if target.step.number == START]
        later = [target for target in open_ if target not in at_start]
        for target in at_start:
            model = self.prover.exact_model(target.step, target.condition)
            if verdicts := replayed(lead(self.system, target, model) if model else None):
                yield from verdicts
                return
        try:
            outcome = IC3(self.prover, self.system.step(START)).prove(later)
        except Unknown:
            pass
        else:
            if isinstance(outcome, Proof) and not at_start:
                yield Never(
                    check, "No play reaches a position that allows it, as Z3 has proved by induction."
                )
            if isinstance(outcome, Proof):
                return
            if verdicts := replayed(played(self.system, outcome.steps, outcome.target, outcome.final)):
                yield from verdicts
                return
        found, depth = self.bounded.find(later)
        yield from (verdicts := replayed(found))
        if not verdicts:
            within = f", and found no play to it of up to {depth - 1} moves" * (depth > 1)
            yield Tried(check, "proof", f"Z3 could not rule it out{within}.")
