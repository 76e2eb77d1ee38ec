"""Listing, counting and sampling the parameter values and the starts that `assume` allows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, product
from math import prod
from random import Random

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.world import World
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import Value
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term
from ruleslawyer.symbolic.ties import independent

Cube = Mapping[int, Value]  # values for some parameter cells: it stands for all settings that agree
_MOST_TRIED = 10_000  # values of a free cell; one with more is taken to be free


def solutions(
    domains: Mapping[Term, Sequence[int]], conditions: Sequence[Term], budget: Budget
) -> Iterator[dict[Term, int]]:
    """Every way to give the variables values that meet the conditions; earlier values are tried first."""
    if t.FALSE in conditions:
        return
    conditions = [condition for condition in conditions if condition is not t.TRUE]
    for variable in domains:
        budget.spend((variable.high - variable.low) / 20)
    if not conditions:
        yield from (dict(zip(domains, values, strict=True)) for values in product(*domains.values()))
        return
    from constraint import FunctionConstraint, Problem  # slow to import, and most games have no `assume`

    def holds(condition: Term, variables: list[Term], cost: float, *values: int) -> bool:
        budget.spend(cost)
        return bool(t.Valuation(dict(zip(variables, values, strict=True)))(condition))

    problem, numbers = Problem(), {variable: number for number, variable in enumerate(domains)}
    for variable, number in numbers.items():
        problem.addVariable(number, list(domains[variable])[::-1])  # the solver takes from the end
    for condition in conditions:
        variables, cost = t.variables(condition), sum(1 for _ in t.below([condition])) / 10
        problem.addConstraint(
            FunctionConstraint(partial(holds, condition, variables, cost)), [numbers[x] for x in variables]
        )
    for solution in problem.getSolutionIter():
        yield {variable: solution[number] for variable, number in numbers.items()}


class Setups:
    def __init__(self, system: System) -> None:
        self.system, self.game = system, system.game
        self._cells = {term: n for n, term in enumerate(system.parameters) if term.op == "var"}
        self._groups = independent(t.conjuncts(system.allowed))

    def values(self, cell: int) -> Sequence[Value]:
        pins = self.game.pins
        return [pins[cell]] if cell in pins else self.game.parameter_cells[cell].type.values

    def settings(self, cube: Cube, budget: Budget, rng: Random | None = None) -> Settings | None:
        """The first allowed settings that agree with `cube`, or with `rng` any of them."""
        cells = self.game.parameter_cells
        options = [[cube[n]] if n in cube else list(self.values(n)) for n in range(len(cells))]
        if rng:
            options = [rng.sample(listed, len(listed)) for listed in options]
        chosen = [listed[0] for listed in options]
        for variables, conditions in self._groups:
            domains = {
                x: [v.code(value, cells[n].type) for value in options[n]]
                for x in variables
                for n in [self._cells[x]]
            }
            if (solution := next(solutions(domains, conditions, budget), None)) is None:
                return None
            for variable, number in solution.items():
                chosen[self._cells[variable]] = v.decode(number, cells[self._cells[variable]].type)
        return tuple(chosen)

    def valuation(self, settings: Settings) -> dict[Term, int]:
        return {
            term: v.code(settings[n], self.game.parameter_cells[n].type) for term, n in self._cells.items()
        }

    def allows(self, settings: Settings) -> bool:
        return bool(t.Valuation(self.valuation(settings))(self.system.allowed))

    def matches(self, cube: Cube) -> Term:
        cells, terms = self.game.parameter_cells, self.system.parameters
        return t.and_(*(t.eq(terms[n], v.encode(value, cells[n].type)) for n, value in cube.items()))

    def pinning(self, world: World, free: Collection[Term] = ()) -> t.Substitution:
        """Puts the world's parameter values into terms. They count as read."""

        def value(term: Term) -> Term:
            if (n := self._cells.get(term)) is None or term in free:
                return term
            return v.encode(world.parameters_read[n], self.game.parameter_cells[n].type)

        return t.Substitution(value)

    def alternatives(self, world: World, parameter: Variable, budget: Budget) -> Iterator[Settings]:
        """The allowed settings that differ from the world's in this parameter, and in what is tied to it."""
        cells = self.game.parameter_cells
        own = [term for n in self.system.others(parameter) if (term := self.system.parameters[n]).op == "var"]
        pin, linked = self.pinning(world, own), set(own)
        conditions = [
            pin(x) for x in t.conjuncts(self.system.allowed) if not linked.isdisjoint(t.variables(x))
        ]
        for solution in solutions({term: term.data[1] for term in own}, conditions, budget):
            budget.spend()
            changed = {(n := self._cells[x]): v.decode(code, cells[n].type) for x, code in solution.items()}
            if any(world.parameters_read[n] != changed[n] for n in parameter.cells if n in changed):
                yield tuple(changed.get(n, value) for n, value in enumerate(world.settings))

    def requirements(self, world: World) -> list[Term]:
        pin = self.pinning(world)
        return [part for _, term in self.system.requirements for part in t.conjuncts(pin(term))]

    def starts(self, world: World, budget: Budget) -> Iterator[Position]:
        """Every state before set-up, the plainest first."""
        free = [term for term in self.system.raw if term.op == "var"]
        for solution in solutions({term: term.data[1] for term in free}, self.requirements(world), budget):
            budget.spend(len(self.system.raw) / 2)
            yield self.system.position(t.Valuation(solution), self.system.raw)

    def has_one_start(self, world: World) -> bool:
        """Whether each free cell is held to one value by the conditions that speak of it alone."""
        own = defaultdict[Term, list[Term]](list)
        for condition in self.requirements(world):
            if len(cells := t.variables(condition)) == 1:
                own[cells[0]].append(condition)

        def is_held(cell: Term) -> bool:
            values = list(islice(cell.data[1], _MOST_TRIED + 1))
            fitting = (value for value in values if all(map(t.Valuation({cell: value}), own[cell])))
            return len(values) <= _MOST_TRIED and len(list(islice(fitting, 2))) <= 1

        return all(is_held(cell) for cell in self.system.raw if cell.op == "var")

    def count_starts(self, world: World, also: Term, budget: Budget) -> int:
        """How many starts meet `also`, counting each independent group of cells apart."""
        groups = independent([*self.requirements(world), *t.conjuncts(self.pinning(world)(also))])
        bound = {variable for variables, _ in groups for variable in variables}
        total = prod(len(term.data[1]) for term in self.system.raw if term.op == "var" and term not in bound)
        for variables, conditions in groups:
            total *= sum(1 for _ in solutions({x: x.data[1] for x in variables}, conditions, budget))
        return total

    def stirred(self, world: World, start: Position, rng: Random) -> Position:
        """Another start, reached from an allowed one by random changes that keep it allowed."""
        state, free, cells = list(start), self.game.free_cells, self.game.cells
        for cell in rng.sample(free, min(len(free), 400, 1 + int(2 * len(free) * rng.random()))):
            old, type_ = state[cell], cells[cell].type
            state[cell] = (
                None if type_.optional and rng.random() < 0.2 else type_.typed(rng.choice(type_.members))
            )
            if not world.allows(state):
                state[cell] = old
        return tuple(state)
