"""The moves as a planner sees them: each thing that a move may write or meet, with the condition for it.

The conditions stay close to the text, and small. They only ever steer a search, so they need not be exact:
a fault stops nothing, one round stands for a loop, and what a branch writes is read as if it were not yet so.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import NamedTuple

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action
from ruleslawyer.model.parts import Check, CheckKind, Variable
from ruleslawyer.search.relaxation import given
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.statements import Executor
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_FUEL = 1000
_SMALL = 20  # terms
_MOST_MOVES = 64  # of one action, up to which each is asked to be closed


class Effect(NamedTuple):
    condition: Term
    indices: tuple[Term, ...]
    value: Term


def is_choice(term: Term) -> bool:
    """Whether it stands for an argument, a member of a loop, or something that is picked or drawn."""
    return term.op == "var" and term.data[0].startswith("c")


class Operators:
    """Each action is read once, when it is first asked about."""

    def __init__(self, system: System) -> None:
        self.system, self.game = system, system.game
        self._sketches: dict[Action, _Sketch] = {}
        self._writes: dict[Variable, list[Effect]] = {}

    def _sketch(self, action: Action) -> "_Sketch":
        if action not in self._sketches:
            sketch = self._sketches[action] = _Sketch(self.system)
            with suppress(TooLarge):
                sketch.open(action)
                sketch.mark(Check("dead", action.site))
                sketch.run(action.routine.body)
        return self._sketches[action]

    def writes(self, variable: Variable) -> list[Effect]:
        if variable not in self._writes:
            self._writes[variable] = list(self._written(variable))
        return self._writes[variable]

    def _written(self, variable: Variable) -> Iterator[Effect]:
        for action in self.game.actions:
            found = effects(action)
            if variable in found.writes or found.ends and variable is self.game.states[0]:
                yield from self._sketch(action).written[variable]

    def thresholds(self, variable: Variable) -> set[Term]:
        """What the moves that may write it test of a value that they may just have written."""
        writers = (action for action in self.game.actions if variable in effects(action).writes)
        return {atom for action in writers for atom in self._sketch(action).thresholds}

    def condition(self, expr: c.Expr) -> Term:
        with suppress(TooLarge):
            return _Sketch(self.system).value(expr)
        return TRUE

    def meeting(self, check: Check, numbers: Sequence[int]) -> Term:
        """For the check to be met in one of the steps. A contradiction is met with any set of rules."""
        if check.kind == "stuck":
            return t.and_(*map(self._closed, self.game.actions))
        if check.kind in ("wording", "unprinted", "unbounded"):
            check = check._replace(kind="loop" if check.kind == "unbounded" else "wording")
        sketches = [self._sketch(self.game.actions[number]) for number in numbers if number >= 0]
        return t.or_(*(way for sketch in (*sketches, self._look) for way in sketch.marks.get(check, ())))

    @cached_property
    def _look(self) -> "_Sketch":
        sketch = _Sketch(self.system)
        with suppress(TooLarge):
            for claim in self.game.claims:
                sketch.site = claim.site
                sketch.mark(Check("violation", claim.site), t.not_(sketch.value(claim.condition)))
            sketch.call(self.game.endings, [])
        return sketch

    def _closed(self, action: Action) -> Term:
        sketch = _Sketch(self.system)
        with suppress(TooLarge):
            sketch.open(action)
        guard, arguments = sketch.path, [sketch.locals[one] for one in action.routine.parameters]
        domains = [one.data[1] if one.op == "var" else [one.low] for one in arguments]
        if prod(map(len, domains)) > _MOST_MOVES:
            shared = [part for part in t.conjuncts(guard) if not any(map(is_choice, t.variables(part)))]
            return t.not_(t.and_(*shared)) if shared else TRUE
        moves = (dict(zip(arguments, map(t.const, move), strict=True)) for move in product(*domains))
        return t.and_(*(t.not_(given(guard, move, {})) for move in moves))


class _Sketch(Executor):
    def __init__(self, system: System) -> None:
        super().__init__(system.executor(system.cells).store, (), _FUEL)
        self.written: dict[Variable, list[Effect]] = defaultdict(list)
        self.thresholds: set[Term] = set()
        self._changed: set[Term] = set()
        self._game, self._position, self._choices = system.game, dict(self.store), 0

    def open(self, action: Action) -> None:
        self.site = action.site
        self.locals = {local: self._choice(local) for local in action.routine.parameters}
        guard = action.guard
        for part in guard.operands if isinstance(guard, c.Logic) and guard.operator == "and" else [guard]:
            self.path = t.and_(self.path, self.value(part))

    def _choice(self, local: c.Local) -> Term:
        self._choices += 1
        return t.variable(f"c{self._choices}", v.codes(local.type))

    def fault(self, kind: CheckKind, condition: Term) -> None:
        self.mark(Check(kind, self.site), condition)

    def value(self, expr: c.Expr) -> Term:
        if isinstance(expr, c.Distance):
            return self.oracle(expr, v.codes(expr.type))
        if isinstance(expr, c.Read) and expr.variable.is_parameter:
            self.mark(Check("wording", expr.variable.site))
        if isinstance(expr, c.Compare) and isinstance(expr.left, c.Status) and expr.operator == "==":
            for status, rules in ((c.WON, self._game.wins), (c.LOST, self._game.losses)):
                if build.is_const(expr.right, status):
                    is_written = any(effects(action).ends for action in self._game.actions)
                    ended = t.eq(self._position[self._game.states[0]][0], t.const(status))
                    return t.or_(*map(self.value, rules), ended if is_written else FALSE)
            if build.is_const(expr.right, c.PLAYING):
                return TRUE
        return super().value(expr)

    def _logic(self, expr: c.Logic) -> Term:
        """Each part is reached only past those before it, which tells where a reading comes into play."""
        is_and, parts = expr.operator == "and", list[Term]()
        join = t.and_ if is_and else t.or_
        for operand in expr.operands:
            if (going := join(*parts) if is_and else t.not_(join(*parts))) is not FALSE:
                parts.append(self.under(going, partial(self.value, operand)))
        return join(*parts)

    def _statement(self, node: c.Statement) -> None:
        if isinstance(node, c.End):
            self.written[self._game.states[0]].append(Effect(self.path, (), t.const(node.status)))
            return
        if isinstance(node, c.Assign):
            value, indices = (
                self.any(node.value, node.target.type),
                tuple(map(self.value, node.target.indices)),
            )
            self.written[node.target.variable].append(Effect(self.path, indices, value))
            if any(index.op != "const" for index in indices):
                return
        super()._statement(node)

    def _fork(
        self, condition: Term, then: Callable[[], object], otherwise: Callable[[], object] = tuple
    ) -> None:
        before, path = dict(self.store), self.path
        for part in t.conjuncts(condition):
            if part.weight < _SMALL and not self._changed.isdisjoint(t.variables(part)):
                self.thresholds.add(part)
        super()._fork(condition, then, otherwise)
        self.path = path
        for variable, cells in self.store.items() if condition.op != "const" else ():
            if cells is not before[variable]:
                triples = list(zip(cells, before[variable], self._position[variable], strict=True))
                self._changed.update(own for new, old, own in triples if new is not old)
                self.store[variable] = tuple(old if new is old else own for new, old, own in triples)

    def _for(self, node: c.For) -> None:
        found = effects(node)
        if not found.writes and not found.ends:
            return super()._for(node)
        member = self.locals[node.local] = self._choice(node.local)
        is_member = self.value(c.Member(build.TRUE.type, node.local, node.among))
        self._along(node, partial(self._fork, is_member, partial(self.run, node.body)))
        return None if member.op == "const" else self._forget_uses(member)

    def _forget_uses(self, member: Term) -> None:
        """What the round has written for one member does not hold of the loop as a whole."""
        for variable, cells in self.store.items():
            if cells is not self._position[variable]:
                pairs = zip(cells, self._position[variable], strict=True)
                self.store[variable] = tuple(own if member in t.variables(x) else x for x, own in pairs)

    def _while(self, node: c.While, number: int = 0, limit: int | None = None) -> None:
        goes_on = self._goes_on(node)
        self.mark(Check("loop", node.site), goes_on)
        self._along(node, partial(self._fork, goes_on, partial(self.run, node.body)))

    def _pick(self, node: c.Decision, open_: v.SetValue, odds: tuple[Term, ...] = ()) -> None:
        picked, type_ = self._choice(node.local), node.local.type
        options = (t.and_(v.equals(picked, type_, value), is_open) for value, is_open in open_.items())
        self.locals[node.local], self.path = picked, t.and_(self.path, t.or_(*options))

    def _two_alike(self, node: c.Select) -> Term:
        return TRUE

    def _reorder(self, node: c.Reorder) -> None:
        members = self.set(node.among)
        for pair, check in node.pairs.items():
            held = [members.get(member, FALSE) for member in pair or ()]
            self.mark(check, t.and_(*held) if pair else t.le(t.const(2), t.add(members.values())))
