"""Proving that no win follows a position, even if nothing could lose and the clocks could be set at will."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from ruleslawyer.model.code import WON
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.prove import candidates
from ruleslawyer.prove.houdini import lasting_against
from ruleslawyer.prove.ic3 import IC3, Proof
from ruleslawyer.prove.prover import Prover
from ruleslawyer.prove.solver import ReplyStore, Unknown
from ruleslawyer.prove.targets import at_position
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, Step, System
from ruleslawyer.symbolic.terms import Term, Valuation


class LockProver:
    """For one setting of the parameters, in a relaxed system. No fact may speak of a clock."""

    def __init__(
        self, system: System, settings: Settings, effort: float, store: ReplyStore | None = None
    ) -> None:
        game = system.game
        self.system, self.settings = system, settings
        numbers = system.numbered(game.blank, settings)
        self.pins = [t.eq(term, t.const(numbers[term])) for term in system.parameters if term in numbers]
        self.prover = Prover(system, effort, among=t.and_(*self.pins), store=store)
        self.clocks = {system.cells[cell] for cell in game.clock_cells}
        hopeless = [t.and_(*system.parts(hint.expr)) for hint in game.hinted("hopeless")]
        parts = [part for whole in hopeless for part in t.conjuncts(whole)]
        no_win_declared = t.not_(t.eq(system.cells[0], t.const(WON)))
        self._hopeless = [no_win_declared, *hopeless, *parts]
        self._stated = candidates.stated(system)
        self._may_need_stated = True  # until a lock has been proved without them
        few = len(system.cells) <= candidates.FEW_CELLS
        self._watched = system.cells if few else t.variables(system.won, *hopeless)

    def holds(self, facts: Sequence[Term], position: Position) -> bool:
        return all(map(Valuation(self.system.numbered(position, self.settings)), facts))

    def lock(
        self, position: Position, by_induction: bool, later: Iterable[Position] = ()
    ) -> list[Term] | None:
        """Facts that hold here, that no action undoes, and that rule a win out.

        `later` are positions that play has reached from here. Each saves Z3 from refuting some guesses.
        """
        system, prover, target = self.system, self.prover, at_position(self.system.won)
        value = Valuation(here := system.numbered(position, self.settings))
        bounds = list(candidates.bounds([cell for cell in self._watched if cell in here], [here]))
        # Small sets of guesses are far cheaper to try, and often enough.
        trials = [self._hopeless, self._hopeless + bounds]
        if self._may_need_stated:
            trials.append(self._hopeless + bounds + self._stated)
        usable = {
            g
            for g in trials[-1]
            if g.op != "const" and value(g) and self.clocks.isdisjoint(prover.support(g))
        }
        for other in later:
            value = Valuation(system.numbered(other, self.settings))
            usable = set(filter(value, usable))
        tried = dict.fromkeys(tuple(g for g in dict.fromkeys(trial) if g in usable) for trial in trials)
        with suppress(Unknown):
            for guesses in filter(None, tried):
                prover.allow(8)
                if facts := lasting_against(prover, guesses, target):
                    self._may_need_stated = not set(facts) <= set(trials[1])
                    return facts
            if by_induction:
                prover.allow(0.5)
                cells = {cell: t.const(here[cell]) for cell in system.cells if cell in here}
                start = Step(START, t.and_(*self.pins), cells)
                if isinstance(proof := IC3(prover, start, self.clocks).prove([target]), Proof):
                    return proof.invariant
        return None
