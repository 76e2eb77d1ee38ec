"""Finding which guesses hold in every position: all that survive induction together (Houdini)."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.prove.solver import Refuted, Unknown
from ruleslawyer.prove.targets import Target
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, Step
from ruleslawyer.symbolic.terms import Term, Valuation

_FEW_GUESSES = 8  # a group of up to so many that is too hard is tried one by one, and a larger one in halves
_FEW_ADDED = 3  # guesses that a proof may add before one without them is sought in earnest


class Survivors(NamedTuple):
    proved: list[Term]
    doubtful: list[Term]  # those that a summary may have felled; only these can gain from more fuel


def invariants(prover: Prover, guesses: Iterable[Term]) -> list[Term]:
    return survivors(prover, guesses).proved


def survivors(prover: Prover, guesses: Iterable[Term]) -> Survivors:
    """The guesses that hold after every set-up and that no action breaks."""
    induction = _Induction(prover, [guess for guess in guesses if guess.op != "const"])
    start = prover.system.step(START)
    while unproved := induction.unproved(start, induction.alive):
        induction.examine(start, unproved)
    while task := induction.next_task(list(induction.alive)):
        induction.examine(*task)
    return Survivors(list(induction.alive), induction.doubtful)


def lasting_against(prover: Prover, guesses: Iterable[Term], target: Target) -> list[Term] | None:
    """Few of the guesses that no action breaks and that rule the target out. Fewer cover more positions.

    Only guesses that the proof turns out to need are examined.
    """
    induction = _Induction(prover, guesses)
    while True:
        answer = prover.check(target.step, target.condition, *induction.alive)
        if not isinstance(answer, Refuted):
            return None
        core = _minimal(prover, target, induction.among(answer.core))
        while all(guess in induction.alive for guess in core):
            needed = induction.closure(core)
            task = induction.next_task(needed)
            if task is None:
                return needed
            induction.examine(*task, preferred=needed)


def _minimal(prover: Prover, target: Target, core: list[Term]) -> list[Term]:
    """Tries to do without each guess, the last first."""
    for spare in reversed(core):
        if spare in core:
            others = [guess for guess in core if guess is not spare]
            with suppress(Unknown):
                if isinstance(answer := prover.glance(target.step, target.condition, *others), Refuted):
                    core = [guess for guess in others if guess in answer.core]
    return core


class _Induction:
    """The guesses still `alive`. A proof that a step keeps one stands while all that it rests on does."""

    def __init__(self, prover: Prover, guesses: Iterable[Term]) -> None:
        self.prover = prover
        self.alive = dict.fromkeys(guesses)
        self.doubtful: list[Term] = []
        self._rests_on: dict[Term, dict[Step, list[Term]]] = {guess: {} for guess in self.alive}
        self._escapes: dict[Step, list[Valuation]] = {}  # models in which the preferred were not enough
        self._after: dict[Step, t.Substitution] = {}

    def among(self, core: Sequence[Term]) -> list[Term]:
        return [term for term in core if term in self.alive]

    def closure(self, guesses: Sequence[Term]) -> list[Term]:
        """The guesses, and all that their proofs so far rest on."""
        found, seen = list(guesses), set(guesses)
        for guess in found:
            for core in self._rests_on[guess].values():
                found += [other for other in core if other not in seen]
                seen.update(core)
        return found

    def unproved(self, step: Step, guesses: Iterable[Term]) -> list[Term]:
        return [g for g in guesses if step not in self._rests_on[g] and self._is_touched(step, g)]

    def next_task(self, guesses: Sequence[Term]) -> tuple[Step, list[Term]] | None:
        """The smallest step that may yet break some of the guesses. Most false ones fall to a small step."""
        cells = frozenset[Term]().union(*map(self.prover.support, guesses))
        for step in self.prover.system.steps_changing(cells):
            if unproved := self.unproved(step, guesses):
                return step, unproved
        return None

    def examine(self, step: Step, guesses: list[Term], preferred: Sequence[Term] = ()) -> None:
        """Drops each of the guesses, or proves that the step keeps it, if possible from those `preferred`."""
        groups = [guesses]
        while groups:
            group = [guess for guess in groups.pop() if guess in self.alive]
            if not group:
                continue
            assumed = [] if step.number == START else list(self.alive)
            ask = self.prover.check if len(group) == 1 else self.prover.glance
            try:
                answer = ask(step, *self._breaking(step, group), *assumed)
            except Unknown:
                if len(group) > 1 and self.prover.budget.left > 0:
                    groups += _split(group)
                else:
                    self._drop(group)
                continue
            if isinstance(answer, Refuted):
                core = self.among(answer.core) if assumed else []
                core = self._leaner(step, group, core, self.among(preferred))
                for guess in group:
                    self._rests_on[guess][step] = core
            else:
                self._drop_broken(step, group, answer)
                groups.append(group)

    def _moved(self, step: Step, guess: Term) -> Term:
        if step not in self._after:
            self._after[step] = after(step)
        return self._after[step](guess)

    def _breaking(self, step: Step, group: Sequence[Term]) -> list[Term]:
        return [t.not_(t.and_(*(self._moved(step, guess) for guess in group))), step.happens]

    def _leaner(self, step: Step, group: list[Term], core: list[Term], preferred: list[Term]) -> list[Term]:
        """Z3 leans on whatever is at hand. Each guess that it adds has to be proved in turn."""
        added = set(core).difference(preferred)
        if not preferred or not added:
            return core
        conditions = [*self._breaking(step, group), *preferred]
        if any(all(map(model, conditions)) for model in self._escapes.setdefault(step, [])):
            return core
        ask = self.prover.check if len(added) > _FEW_ADDED else self.prover.glance
        try:
            answer = ask(step, *conditions)
        except Unknown:
            return core
        if isinstance(answer, Refuted):
            return [guess for guess in preferred if guess in answer.core]
        self._escapes[step].append(answer)
        return core

    def _drop_broken(self, step: Step, group: list[Term], model: Valuation) -> None:
        touched = (guess for guess in self.alive if self._is_touched(step, guess))
        broken = [guess for guess in touched if not model(self._moved(step, guess))]
        if set(broken).isdisjoint(group):
            broken += group
        if self.doubtful or model(step.rough):
            self.doubtful += broken
        self._drop(broken)

    def _is_touched(self, step: Step, guess: Term) -> bool:
        return step.number == START or not step.after.keys().isdisjoint(self.prover.support(guess))

    def _drop(self, guesses: Sequence[Term]) -> None:
        dropped = set(guesses)
        self.alive = {guess: None for guess in self.alive if guess not in dropped}
        for guess in self.alive:
            proofs = self._rests_on[guess].items()
            self._rests_on[guess] = {step: core for step, core in proofs if dropped.isdisjoint(core)}


def _split(group: list[Term]) -> list[list[Term]]:
    if len(group) <= _FEW_GUESSES:
        return [[guess] for guess in reversed(group)]
    middle = len(group) // 2
    return [group[middle:], group[:middle]]
