"""What a rule or an action that never takes effect is waiting for, and what overrides it."""

from collections.abc import Iterator

from ruleslawyer.explain.phrasebook import Fact, Phrasebook, conjoined, sentences
from ruleslawyer.explain.words import listed
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.build import OPERATORS
from ruleslawyer.model.parts import Cell, Check
from ruleslawyer.model.types import Value

_RELATIONS = {"!=": "not", "<": "below", "<=": "at most", ">": "above", ">=": "at least"}


def told(book: Phrasebook, check: Check) -> tuple[str, ...]:
    return sentences(_Wait(book, check).clauses())


class _Wait:
    def __init__(self, book: Phrasebook, check: Check) -> None:
        self.book, self.game, self.check = book, book.game, check
        game = book.game
        self.name = game.sites[check.site].rules[0]
        self.nodes = list(descendants([game.opening, game.setup, *game.actions, game.endings]))
        self.lets = {x.local: x for x in self.nodes if isinstance(x, c.Let)}
        self.overriders: list[str] = []

    def clauses(self) -> Iterator[str]:
        parts = [part for condition in self._conditions() for part in self._parts(condition)]
        tests = {part: test for part in parts if (test := _test(part))}
        for cell, operator, value in tests.values():
            if self._is_stuck(cell, operator, value):
                start = self.game.blank[cell.variable.cell(cell.key)]
                if now := self.book.cell(cell, start):
                    yield f"it applies only when {self._clause(cell, operator, value)}"
                    yield f"at the start {now}, and no other rule changes that"
                    return
        wanted = [self._clause(*x) for x in tests.values() if not self.book.is_plumbing(x[0].variable.name)]
        calls = [x for x in parts if isinstance(x, c.Call) and not x.arguments]
        wanted += [self.book.fact(Fact(x.routine.name, (), x.type, True)) for x in calls]
        if any(wanted):
            is_whole = all(wanted) and all(x in tests or x in calls for x in parts)
            rest = "" if is_whole else ", among other conditions"
            yield f"it applies only when {conjoined(list(filter(None, wanted)))}{rest}"
        if rules := list(map(self.book.rule, dict.fromkeys(self.overriders))):
            yield f"it gives way to {listed(rules)}"

    def _conditions(self) -> Iterator[c.Expr]:
        """A rule's own, or an action's together with the one on which its flow comes to its step."""
        branches = [x for x in self.nodes if isinstance(x, c.Branch)]
        action = next((x for x in self.game.actions if x.site == self.check.site), None)
        if action is None:
            yield from [x.condition for x in branches if x.body and self._is_own(x.body[0])][:1]
            return
        yield action.guard
        for cell, _, step in filter(None, map(_test, self._parts(action.guard))):
            if self.book.kind(cell.variable.name) == "flow":
                stores = (x for x in self._stores(cell) if self.game.sites[x.site].subject != "(flow)")
                ways = [x for x in stores if not isinstance(x.value, c.Const) or x.value.value == step]
                yield from (x.condition for x in branches if len(ways) == 1 and ways[0] in x.body)

    def _is_own(self, node: c.Statement) -> bool:
        if isinstance(node, c.Do) and node.routine.body:
            node = node.routine.body[0]
        return isinstance(node, c.Note) and node.check == self.check

    def _parts(self, expr: c.Expr) -> Iterator[c.Expr]:
        """The operands of an `and`. One that only denies other rules is kept in `overriders`."""
        if isinstance(expr, c.Local) and expr in self.lets:
            yield from self._parts(self.lets[expr].value)
        elif isinstance(expr, c.Logic) and expr.operator == "and":
            for operand in expr.operands:
                yield from self._parts(operand)
        elif isinstance(expr, c.Not) and (rules := self._rules_in(expr)):
            self.overriders += rules
        else:
            yield expr

    def _rules_in(self, expr: c.Expr) -> list[str]:
        flags = (self.lets[x] for x in descendants([expr]) if isinstance(x, c.Local) and x in self.lets)
        sites = (self.game.sites[x.site] for x in flags)
        return [x.rules[0] for x in sites if x.subject == "(rule)" and x.rules[0] != self.name]

    def _stores(self, cell: Cell) -> list[c.Assign]:
        return [x for x in self.nodes if isinstance(x, c.Assign) and x.target.variable == cell.variable]

    def _is_stuck(self, cell: Cell, operator: str, value: Value) -> bool:
        """Whether the test fails at the start, and only what waits for it could change that."""
        if self.book.kind(cell.variable.name) != "state":
            return False
        number = cell.variable.cell(cell.key)
        start = self.game.blank[number]
        if number in self.game.free_cells or start is None or OPERATORS[operator](start, value):
            return False
        return all(self.game.sites[x.site].rules[:1] == (self.name,) for x in self._stores(cell))

    def _clause(self, cell: Cell, operator: str, value: Value) -> str:
        if operator == "==" and (fact := self.book.fact(Fact.of(cell, value))):
            return fact
        relation = f"{_RELATIONS[operator]} " if operator in _RELATIONS else ""
        return f"{self.book.noun(*Fact.of(cell, value)[:2])} is {relation}{self.book.value(cell.type, value)}"


def _test(expr: c.Expr) -> tuple[Cell, str, Value] | None:
    """A condition that compares one cell with a constant."""
    value: Value = True
    read, operator = expr, "=="
    if isinstance(expr, c.Not):
        read, value = expr.operand, False
    elif isinstance(expr, c.Compare) and isinstance(expr.right, c.Const):
        if not isinstance(expr.right.value, int | None):
            return None
        read, operator, value = expr.left, expr.operator, expr.right.value
    if not isinstance(read, c.Read):
        return None
    key = tuple(x.value for x in read.indices if isinstance(x, c.Const) and isinstance(x.value, int))
    return (Cell(read.variable, key), operator, value) if len(key) == len(read.indices) else None
