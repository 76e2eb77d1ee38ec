"""Induction that finds its own invariant: property-directed reachability (IC3).

Level k holds descriptions of positions that no play of k moves reaches. When two levels agree they hold for
plays of every length. A description that leads back to a start gives a line instead.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from itertools import count

from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.prove.solver import Refuted
from ruleslawyer.prove.targets import Target
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import Step
from ruleslawyer.symbolic.terms import Term, Valuation

Cube = tuple[Term, ...]  # facts about single cells, all of which hold
_FEW_VALUES = 8
_FEW_FACTS = 3


@dataclass(frozen=True)
class Proof:
    """`invariant` holds at the start, is kept by every action, and rules the targets out."""

    invariant: list[Term]


@dataclass(frozen=True)
class Path:
    """Each step with a model of its rolls and choices, and then the target with its own."""

    steps: list[tuple[Step, Valuation]]
    target: Target
    final: Valuation


@dataclass(frozen=True)
class _Goal:
    """From any position in `cube`, `path` leads to a target."""

    cube: Cube
    path: Path


class IC3:
    """`start` gives the first positions. Cells in `loose` may be set at will between moves."""

    def __init__(self, prover: Prover, start: Step, loose: Collection[Term] = ()) -> None:
        system = prover.system
        self.prover, self.start = prover, start
        self.levels: list[list[Cube]] = [[], []]  # what is known to be out of reach up to exactly that level
        self._state = {term for term in (*system.cells, *system.parameters) if term not in loose}
        self._after = cache(after)
        self._movers = cache(system.steps_changing)
        self._named: dict[Term, set[int]] = defaultdict(set)

    def prove(self, targets: Sequence[Target]) -> Proof | Path:
        """Raises `Unknown` when the prover's budget is spent. What was learnt serves the next call."""
        for term in t.below(target.condition for target in targets):
            if term.op == "eq" and term.args[1].op == "const":
                self._named[term.args[0]].add(term.args[1].low)
        while True:
            top = len(self.levels) - 1
            for target in targets:
                while model := self.prover.exact_model(target.step, target.condition, *self._known(top)):
                    goal = _Goal(self._cube(model, target.condition), Path([], target, model))
                    if path := self._block(goal, top):
                        return path
            self.levels.append([])
            for level in range(1, top + 1):
                for cube in list(self.levels[level]):
                    if isinstance(self._entry(cube, level + 1), Refuted):
                        self.levels[level].remove(cube)
                        self.levels[level + 1].append(cube)
                if not self.levels[level]:
                    return Proof(self._known(level + 1))

    def _known(self, level: int) -> list[Term]:
        return [t.not_(t.and_(*cube)) for cubes in self.levels[level:] for cube in cubes]

    def _cube(self, model: Valuation, condition: Term) -> Cube:
        """The positions where the model's rolls and choices meet the condition for the same reasons."""
        facts = []
        for cell in sorted(self._state.intersection(model.reasons(condition)), key=lambda cell: cell.data[0]):
            value, members = model(cell), cell.data[1]
            named = members if cell.high - cell.low < _FEW_VALUES else sorted(self._named[cell])[:_FEW_VALUES]
            facts += [t.le(t.const(value), cell), t.le(cell, t.const(value))]
            facts += [t.not_(t.eq(cell, t.const(other))) for other in named if other != value]
        return tuple(fact for fact in dict.fromkeys(facts) if fact is not t.TRUE)

    def _entry(self, cube: Cube, level: int) -> tuple[Step, Valuation, Term] | Refuted:
        """A step into the cube, from the start or from the level before; or why there is none."""
        cells = frozenset().union(*map(self.prover.support, cube))
        movers = self._movers(cells) if level > 1 else []
        before, needed = [t.not_(t.and_(*cube)), *self._known(level - 1)], set[Term]()
        for step in (self.start, *movers):
            moved = {fact: self._after(step)(fact) for fact in cube}
            answer = self.prover.check(
                step, step.happens, *moved.values(), *([] if step is self.start else before)
            )
            if isinstance(answer, Valuation):
                return step, answer, t.and_(step.happens, *moved.values())
            needed.update(next((fact for fact in cube if moved[fact] is term), term) for term in answer.core)
        return Refuted([fact for fact in cube if fact in needed])

    def _block(self, first: _Goal, top: int) -> Path | None:
        order = count(0, -1)
        queue = [(top, next(order), first)]
        while queue:
            level, _, goal = queue[0]
            entry = self._entry(goal.cube, level)
            if isinstance(entry, Refuted):
                heappop(queue)
                self._learn(self._widened(tuple(entry.core), level), level)
                if level < top:
                    heappush(queue, (level + 1, next(order), goal))
                continue
            step, model, condition = entry
            path = Path([(step, model), *goal.path.steps], goal.path.target, goal.path.final)
            if step is self.start:
                return path
            heappush(queue, (level - 1, next(order), _Goal(self._cube(model, condition), path)))
        return None

    def _widened(self, cube: Cube, level: int) -> Cube:
        for fact in cube:
            fewer = tuple(other for other in cube if other is not fact)
            if 0 < len(fewer) < len(cube) and isinstance(entry := self._entry(fewer, level), Refuted):
                cube = tuple(entry.core)
        if len(cube) <= _FEW_FACTS:
            for fact in cube:
                cube = self._loosened(cube, fact, level)
        return cube

    def _loosened(self, cube: Cube, fact: Term, level: int) -> Cube:
        """Moves a bound outwards by halving, so that a counter need not be ruled out value by value."""
        [cell] = self.prover.support(fact)
        if cell.high - cell.low < _FEW_VALUES:
            return cube
        meets = [Valuation({cell: end})(fact) for end in (cell.low, cell.high)]
        constant = next((term.low for term in t.below([fact]) if term.op == "const"), None)
        if meets[0] == meets[1] or constant is None:
            return cube
        rest, good, bad = (
            tuple(other for other in cube if other is not fact),
            constant,
            cell.high if meets[0] else cell.low,
        )
        while abs(good - bad) > 1:
            middle = t.const((good + bad) // 2)
            wider = (*rest, t.le(cell, middle) if meets[0] else t.le(middle, cell))
            if isinstance(self._entry(wider, level), Refuted):
                cube, good = wider, middle.low
            else:
                bad = middle.low
        return cube

    def _learn(self, cube: Cube, level: int) -> None:
        for cubes in self.levels[1 : level + 1]:
            cubes[:] = [other for other in cubes if not set(cube) <= set(other)]
        self.levels[level].append(cube)
