"""Whether Z3 can rule a target out or find a play to it. Checks and questions climb the same rungs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ruleslawyer.execute.trace import Lead
from ruleslawyer.prove.bmc import BMC
from ruleslawyer.prove.ic3 import IC3, Proof
from ruleslawyer.prove.prover import Prover
from ruleslawyer.prove.solver import Refuted, ReplyStore, Unknown
from ruleslawyer.prove.targets import Target, lead, played
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, System


class Ladder:
    """`facts` hold in every position under the settings `among`."""

    def __init__(
        self,
        system: System,
        effort: float,
        facts: Sequence[t.Term] = (),
        among: t.Term = t.TRUE,
        store: ReplyStore | None = None,
    ) -> None:
        self.system, self.effort, self.among = system, effort, among
        self.prover = Prover(system, effort, facts, among, store)
        self.depth = 0  # moves that the last bounded search has ruled out, and one

    @cached_property
    def _bmc(self) -> BMC:
        return BMC(self.system, self.effort, self.prover.store)

    def screen(self, targets: Sequence[Target], questions: float = 4) -> list[Target]:
        """The first rung: those that Z3 cannot rule out over every position."""

        def is_open(target: Target) -> bool:
            with suppress(Unknown):
                return self.prover.model(target.step, target.condition) is not None
            return True

        self.prover.allow(questions)
        return list(filter(is_open, targets))

    def rules_out(self, targets: Sequence[Target], is_brief: bool) -> bool:
        """Whether the first rung leaves none. The small steps go first, and one that is open ends it."""
        self.prover.allow(4)
        ask = self.prover.glance if is_brief else self.prover.check
        ways = sorted(targets, key=lambda target: target.step.size)
        return all(isinstance(ask(target.step, target.condition), Refuted) for target in ways)

    def climb(
        self, targets: Sequence[Target], questions: float, unrolls: bool = True
    ) -> Iterator[Lead | Proof]:
        """The set-up, then induction, then bounded search. Gives leads for as long as more are wanted."""
        system, prover, self.depth = self.system, self.prover, 0
        prover.allow(questions)
        at_start = [target for target in targets if target.step.number == START]
        later = [target for target in targets if target not in at_start]
        with suppress(Unknown):
            for target in at_start:
                if model := prover.exact_model(target.step, target.condition):
                    yield lead(system, target, model)
            outcome = IC3(prover, system.step(START)).prove(later)
            if isinstance(outcome, Proof):
                if not at_start:
                    yield outcome
                return
            yield played(system, outcome.steps, outcome.target, outcome.final)
        if unrolls:
            found, self.depth = self._bmc.find(later, self.among)
            if found:
                yield found
