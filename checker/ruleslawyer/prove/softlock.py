"""Proving that no win follows a position, even if nothing could lose and the clocks could be set at will."""

from collections.abc import Sequence
from contextlib import suppress

from ruleslawyer.model.game import Position, Settings
from ruleslawyer.prove import candidates
from ruleslawyer.prove.houdini import preserved, sufficient
from ruleslawyer.prove.ic3 import IC3, Proof
from ruleslawyer.prove.prover import Prover
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import at_position
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, Step, System
from ruleslawyer.symbolic.terms import Term, Valuation


class LockProver:
    """For one setting of the parameters, in a relaxed system. No fact may speak of a clock."""

    def __init__(self, system: System, settings: Settings, effort: float) -> None:
        game = system.game
        self.system, self.settings = system, settings
        numbers = system.numbered(game.blank, settings)
        self.pins = [t.eq(term, t.const(numbers[term])) for term in system.parameters if term in numbers]
        self.prover = Prover(system, effort, among=t.and_(*self.pins))
        self.clocks = {system.cells[cell] for cell in game.clock_cells}
        hopeless = [t.and_(*system.parts(hint.expr)) for hint in game.hinted("hopeless")]
        self._hopeless = [*hopeless, *(part for whole in hopeless for part in t.conjuncts(whole))]
        self._stated = candidates.stated(system)
        few = len(system.cells) <= candidates.FEW_CELLS
        self._watched = system.cells if few else t.variables(system.won, *hopeless)

    def holds(self, facts: Sequence[Term], position: Position) -> bool:
        return all(map(Valuation(self.system.numbered(position, self.settings)), facts))

    def lock(self, position: Position, by_induction: bool) -> list[Term] | None:
        """Facts that hold here, that no action undoes, and that rule a win out."""
        system, prover, target = self.system, self.prover, at_position(self.system.won)
        value = Valuation(here := system.numbered(position, self.settings))
        bounds = list(candidates.bounds([cell for cell in self._watched if cell in here], [here]))
        # Small sets of guesses are far cheaper to try, and often enough.
        trials = [self._hopeless, self._hopeless + bounds, self._hopeless + bounds + self._stated]
        usable = {
            g
            for g in trials[-1]
            if g.op != "const" and value(g) and self.clocks.isdisjoint(prover.support(g))
        }

        def rules_out_a_win(facts: Sequence[Term]) -> bool:
            return not isinstance(prover.check(target.step, system.won, *facts), Valuation)

        with suppress(Unknown):
            for guessed in dict.fromkeys(
                tuple(dict.fromkeys(filter(usable.__contains__, g))) for g in trials
            ):
                prover.allow(6)
                if (
                    guessed
                    and rules_out_a_win(guessed)
                    and (kept := preserved(prover, list(guessed), rules_out_a_win))
                ):
                    prover.allow(4)
                    return sufficient(prover, kept, target)
            if by_induction:
                prover.allow(0.5)
                cells = {cell: t.const(here[cell]) for cell in system.cells if cell in here}
                start = Step(START, t.and_(*self.pins), cells)
                if isinstance(proof := IC3(prover, start, self.clocks).prove([target]), Proof):
                    return proof.invariant
        return None
