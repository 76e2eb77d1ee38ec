"""Ruling a target out by facts that are guessed as counterexamples call for them, and proved by induction.

The proof of one of a guess's duties may rest on further guesses. Nothing counts as proved until every duty of
every guess that it rests on is done.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from ruleslawyer.prove import causes, duties
from ruleslawyer.prove.duties import Cap, Duty
from ruleslawyer.prove.guesses import Guess, Guesser
from ruleslawyer.prove.prover import QUESTION_WORK, Prover
from ruleslawyer.prove.solver import Refuted, Unknown
from ruleslawyer.prove.targets import Target
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.statements import Summary
from ruleslawyer.symbolic.steps import LOOK, START, Step
from ruleslawyer.symbolic.terms import Term, Valuation

_DEEPEST = 4  # guesses that are made for the sake of guesses
_MOST_FOR_TARGET, _MOST_FOR_GUESS = 40, 12  # new guesses for one duty
_PLAIN = 150  # terms in a target whose own absence is worth guessing
_MOST_RECALLED = 6  # older guesses that one counterexample brings in
_WORK_PER_VALUE = 0.15  # in Z3's units, for one sample in one column
_WORK_PER_GUESS = 8000


@dataclass(eq=False)
class _Claim:
    """`fact` is about a position. If the claim is about a loop's `head`, then `term` is the fact there."""

    fact: Term
    term: Term
    shape: Hashable = None  # none, unless it is a guess
    cap: Cap | None = None
    like: Sequence[Term] = ()  # facts that are worth assuming together with it
    head: tuple[Step, int] | None = None
    needs: Sequence["_Claim"] = ()
    duties: list[Duty] = field(default_factory=list)
    is_proved: bool = False
    is_refused: bool = False

    @property
    def is_dropped(self) -> bool:
        return self.is_refused or any(other.is_refused for other in self.needs)


class Inference:
    """`facts` are proved already. `hunches` are tried before anything is guessed."""

    def __init__(
        self, prover: Prover, guesser: Guesser, facts: Sequence[Term] = (), hunches: Sequence[Term] = ()
    ) -> None:
        self.prover, self.guesser, self.system = prover, guesser, prover.system
        self.met: list[Summary] = []  # those that the counterexamples of the last call went through
        self._claims = {fact: _Claim(fact, fact) for fact in hunches}
        self._claims |= {fact: _Claim(fact, fact, is_proved=True) for fact in facts}
        self._at_heads: dict[tuple[Step, int, Term], _Claim] = {}
        self._goals: dict[tuple[Step, Term, int], Duty] = {}
        self._rests_on: dict[Duty, list[_Claim]] = {}
        self._gathered: dict[Duty, list[_Claim]] = defaultdict(list)  # so that a later try goes on from there
        self._failed: set[Hashable] = set()
        self._reserve = 0.0

    @property
    def facts(self) -> list[Term]:
        return [claim.fact for claim in self._claims.values() if claim.is_proved]

    def adopt(self, other: "Inference") -> None:
        """What is proved holds however much of the loops is written out."""
        for claim in other._claims.values():
            if claim.is_proved:
                like = [fact for fact in claim.like if other._claims[fact].is_proved]
                own = self._claims.setdefault(claim.fact, replace(claim, like=like, duties=[]))
                own.is_proved, own.is_refused = True, False

    def rules_out(self, targets: Sequence[Target], reserve: float = 0) -> bool:
        """Raises `Unknown` when the prover's budget is spent. What was proved serves the next call.

        The `reserve` of the budget is only for finishing a question, which would else be begun again.
        """
        self.met, self._reserve = [], reserve
        # A condition that compares two readings has variables of its own for their loops.
        keys = [(x.step, x.condition, 0 if x.reread else len(x.step.summaries)) for x in targets]
        goals = [self._goals.setdefault(key, Duty(*key)) for key in keys]
        for target in (
            x for x in targets if x.step.number == LOOK and t.size([x.condition], _PLAIN) < _PLAIN
        ):
            # Often no move leads there, as when either of two endings would have ended the game before.
            if self.prover.support(target.condition) <= self.guesser.samples.table_of.keys():
                fact = t.not_(t.total(target.condition))
                self._claims.setdefault(fact, _Claim(fact, fact))
        while True:
            needed = self._needed(goals)
            waiting = self._waiting(goals, needed)
            if not waiting:
                for claim in needed:
                    claim.is_proved = True
                return True
            duty, owner = min(waiting, key=lambda pair: pair[0].step.size)
            try:
                core = self._refute(duty, list(needed), needed[owner] if owner else 0)
            except Unknown:
                if owner is None or self.prover.budget.left < self._reserve:
                    raise
                core = None
            if core is not None:
                self._rests_on[duty] = core
            elif owner is None:
                return False
            else:
                owner.is_refused = True
                if owner.head is None:
                    self._failed |= {owner.fact, owner.shape}

    def _is_done(self, duty: Duty) -> bool:
        return duty in self._rests_on and not any(claim.is_dropped for claim in self._rests_on[duty])

    def _needed(self, goals: Sequence[Duty]) -> dict[_Claim, int]:
        """What the proofs so far rest on, each with its distance from the goals."""
        depths = {claim: 1 for goal in filter(self._is_done, goals) for claim in self._rests_on[goal]}
        queue = list(depths)
        for claim in (claim for claim in queue if not claim.is_proved):
            cores = (self._rests_on[duty] for duty in filter(self._is_done, claim.duties))
            for other in (other for core in (claim.needs, *cores) for other in core if other not in depths):
                depths[other] = depths[claim] + 1
                queue.append(other)
        return depths

    def _waiting(self, goals: Sequence[Duty], needed: dict[_Claim, int]) -> list[tuple[Duty, _Claim | None]]:
        if open_ := [goal for goal in goals if not self._is_done(goal)]:
            return [(goal, None) for goal in open_]
        unproved = [claim for claim in needed if not claim.is_proved]
        for claim in (claim for claim in unproved if not claim.duties):
            if claim.head:
                claim.duties += duties.at_head(self.system, *claim.head, claim.fact, claim.cap)
            else:
                claim.duties += duties.to_keep(self.system, claim.fact, claim.cap)
        return [(duty, claim) for claim in unproved for duty in claim.duties if not self._is_done(duty)]

    def _refute(self, duty: Duty, at_hand: Sequence[_Claim], depth: int) -> list[_Claim] | None:
        """The claims that refute it, or none if a counterexample breaks none that can be thought of."""
        gathered, samples = self._gathered[duty], self.guesser.samples
        room = _MOST_FOR_TARGET if depth == 0 else _MOST_FOR_GUESS if depth <= _DEEPEST else 0
        # A sum makes every question harder, so it waits until a counterexample breaks it.
        light = [claim for claim in at_hand if claim.cap is None]
        while True:
            if self.prover.budget.left < self._reserve:
                raise Unknown
            assumed = [claim for claim in dict.fromkeys([*light, *gathered]) if _may_serve(claim, duty)]
            full_try = self.prover.budget.left - self.prover.effort * QUESTION_WORK
            try:
                answer = self.prover.check(duty.step, duty.condition, *(claim.term for claim in assumed))
            except Unknown:
                if depth and self.prover.budget.left < full_try:
                    return None  # another guess may be easier to prove
                raise
            if isinstance(answer, Refuted):
                return [claim for claim in assumed if claim.term in answer.core]
            before, entered = samples.work, self._entered(duty, answer)
            self.met += [duty.step.summaries[place] for place in entered]
            more = self._carried(duty, answer, [*at_hand, *assumed]) or self._recalled(duty, answer, at_hand)
            if not more and room > 0:
                room, more = room - 1, self._guessed(duty, answer)
            values = (samples.work - before) * samples.count
            self.prover.budget.left -= _WORK_PER_GUESS + values * _WORK_PER_VALUE
            if not (more := [claim for claim in more if claim not in assumed and _may_serve(claim, duty)]):
                return None
            gathered += more

    def _recalled(self, duty: Duty, model: Valuation, at_hand: Sequence[_Claim]) -> list[_Claim]:
        """Claims that the counterexample breaks, and that are needed anyway, proved or stated."""
        focus, cells = map(set, causes.read(model, duty.condition))
        known = [claim for claim in self._claims.values() if claim.is_proved or claim.shape is None]
        for claims, about in ((at_hand, focus), (known, focus), ([*at_hand, *known], cells)):
            usable = (x for x in claims if _may_serve(x, duty) and about & self.prover.support(x.term))
            broken = sorted((x for x in usable if not model(x.term)), key=lambda x: x.term.weight)
            if light := [x for x in broken if x.cap is None][:_MOST_RECALLED]:
                return light
            if broken and about is focus:
                return broken[:1] + [self._claims[fact] for fact in broken[0].like]
        return []

    def _carried(self, duty: Duty, model: Valuation, claims: Sequence[_Claim]) -> list[_Claim]:
        """Facts that the counterexample loses in a summary, as claims about the head of that loop."""
        found = []
        for place in self._entered(duty, model):
            summary = duty.step.summaries[place]
            entry, head = self._position(model, summary.entry), self._position(model, summary.head)
            for fact in dict.fromkeys(claim.fact for claim in claims):
                if entry(fact) and not head(fact):
                    like = self._claims[fact].like or [fact]
                    found += [self._at_head(duty.step, place, self._claims[other]) for other in like]
        return [claim for claim in found if not claim.is_dropped]

    def _guessed(self, duty: Duty, model: Valuation) -> list[_Claim]:
        """About the last loop whose head the fault rests on, and else about the position."""
        step, guesser = duty.step, self.guesser
        own = {x: x for x in guesser.samples.table_of}
        for place in reversed(self._entered(duty, model)):
            summary = step.summaries[place]
            if (
                set(summary.head)
                .difference(summary.entry)
                .isdisjoint(causes.read(model, duty.condition).focus)
            ):
                continue
            pairs = zip(
                (*summary.head, *self.system.parameters),
                (*self.system.cells, *self.system.parameters),
                strict=True,
            )
            stands_for = {term: cell for term, cell in pairs if term.op == "var" and cell in own}
            found = causes.essential(model, duty.condition, stands_for, guesser.samples)
            lost = {x.shape for x in self._at_heads.values() if x.is_dropped and x.head == (step, place)}
            if new := guesser.against(self._position(model, summary.head), found, self._failed | lost):
                return [self._at_head(step, place, x) for x in self._claimed(new)]
        if step.number == START:
            return []
        new = guesser.against(
            model, causes.essential(model, duty.condition, own, guesser.samples), self._failed
        )
        return self._claimed(new) if new else []

    def _claimed(self, guess: Guess) -> list[_Claim]:
        guesses = [guess, *guess.like]
        like = [x.fact for x in guesses]
        return [
            self._claims.setdefault(x.fact, _Claim(x.fact, x.fact, x.shape, x.cap, like)) for x in guesses
        ]

    def _entered(self, duty: Duty, model: Valuation) -> list[int]:
        return [place for place in range(duty.heads) if model(duty.step.summaries[place].entered)]

    def _position(self, model: Valuation, cells: Sequence[Term]) -> Valuation:
        pairs = zip(self.system.cells, cells, strict=True)
        return Valuation({**model.given, **{x: min(max(model(term), x.low), x.high) for x, term in pairs}})

    def _at_head(self, step: Step, place: int, claim: _Claim) -> _Claim:
        if (key := (step, place, claim.fact)) not in self._at_heads:
            summary = step.summaries[place]
            term = t.implies(summary.entered, duties.at(self.system, summary.head, claim.fact))
            needs = [claim] if claim.cap and step.number != START else []
            self._at_heads[key] = _Claim(claim.fact, term, claim.shape, claim.cap, (), (step, place), needs)
        return self._at_heads[key]


def _may_serve(claim: _Claim, duty: Duty) -> bool:
    """Before the set-up there is no position."""
    if claim.is_dropped:
        return False
    if claim.head is None:
        return duty.step.number != START
    return claim.head[0] is duty.step and claim.head[1] < duty.heads
