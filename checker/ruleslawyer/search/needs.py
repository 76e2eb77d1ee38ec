"""The amounts that a goal calls for without naming them, such as the price in the `when` of the last move."""

from contextlib import suppress
from itertools import islice, product
from weakref import WeakKeyDictionary

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Action, Game
from ruleslawyer.model.parts import Variable
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import System

_MOST_MOVES = 12  # of one action
_MOST_NEEDS = 24

_Conditions = list[tuple[t.Term, list[t.Term]]]
_known: WeakKeyDictionary[System, dict[Action, _Conditions]] = WeakKeyDictionary()


def counters(game: Game) -> set[Variable]:
    """The states that some move adds to or takes from, so that near values lie near."""
    assignments = (node for node in descendants(game.actions) if isinstance(node, c.Assign))
    return {
        node.target.variable
        for node in assignments
        for part in descendants([node.value])
        if isinstance(part, c.Sum) and node.target.variable in effects(part).reads
    }


def needs(system: System, goal: t.Term) -> t.Term:
    """What the actions that can change the goal's cells ask of other counters."""
    game, named = system.game, set(t.variables(goal))
    wanted = {cell.variable for cell, term in zip(game.cells, system.cells, strict=True) if term in named}
    others = (state for state in counters(game) - wanted if state.role != "clock")
    amounts = {system.cells[cell] for state in others for cell in state.cells}
    parts = (
        part
        for action in game.actions
        if effects(action.routine).writes & wanted
        for part, variables in _conditions(system, action)
        if amounts.issuperset(variables)
    )
    return t.and_(*islice(filter(lambda part: part is not t.FALSE, parts), _MOST_NEEDS))


def _conditions(system: System, action: Action) -> _Conditions:
    """The parts of the `when` of the action's first moves, each with its variables."""
    known, parameters = _known.setdefault(system, {}), action.routine.parameters
    if action not in known:
        found = known[action] = []
        run = system.executor(system.cells)
        with suppress(TooLarge):
            for values in islice(product(*(parameter.type.values for parameter in parameters)), _MOST_MOVES):
                run.path, run.work = t.TRUE, 0
                run.locals = {p: v.encode(value, p.type) for p, value in zip(parameters, values, strict=True)}
                found += [(part, t.variables(part)) for part in t.conjuncts(run.value(action.guard))]
    return known[action]
