"""All that play may reach from some positions: stores that grow until no move adds to them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.statements import Interpreter
from ruleslawyer.bounds.store import Row, Store, joined_rows
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.model.types import BOOL, NUMBER
from ruleslawyer.parameters.choices import Cube

Rows = list[Row]
Key = tuple[int, ...]  # the values of the controls
_JOIN_COST = 60  # in nodes


def rows_of(interpreter: Interpreter, position: Position, settings: Settings) -> Rows:
    return [
        tuple(m.bit((settings if x.is_parameter else position)[cell]) for cell in x.cells)
        for x in interpreter.variables
    ]


def set_up(interpreter: Interpreter, cube: Cube) -> list[Rows]:
    """After the set-up, from every start and under all settings in the cube."""
    game, pinned = interpreter.game, {**interpreter.game.pins, **cube}
    free = set(game.free_cells)
    rows = [
        tuple(m.of_type(x.type) if n in free else m.bit(game.blank[n]) for n in x.cells) for x in game.states
    ]
    rows += [
        tuple(m.bit(pinned[n]) if n in pinned else m.of_type(x.type) for n in x.cells)
        for x in game.parameters
    ]
    interpreter.ended = []
    run = interpreter.block((*game.restrictions, *game.opening.body, *game.setup.body))
    going = run([Store(_loosened(interpreter, rows, _unfollowed(interpreter)), {})])
    return [s.rows for s in going + interpreter.ended]


def _unfollowed(interpreter: Interpreter) -> list[int]:
    return [n for n, x in enumerate(interpreter.game.states) if n and x not in interpreter.followed]


def _loosened(interpreter: Interpreter, rows: Rows, numbers: Iterable[int]) -> Rows:
    rows = rows[:]
    for n in numbers:
        rows[n] = (m.of_type(interpreter.variables[n].type),) * len(rows[n])
    return rows


class Horizon:
    """In a relaxed game the clocks may have any value at every position. Its work may raise `OverBudget`."""

    def __init__(self, interpreter: Interpreter, goal: c.Expr) -> None:
        self.interpreter, self.goal = interpreter, goal
        self.parts: dict[Key, Rows] = {}
        self._waiting: dict[Key, None] = {}
        states = interpreter.game.states
        self._clocks = [n for n, x in enumerate(states) if x.role == "clock" and interpreter.is_relaxed]

    def excludes_goal(self, starts: Iterable[Rows]) -> bool:
        """Whether no play from there meets the goal. If so, `parts` hold all that such play reaches."""
        interpreter, game = self.interpreter, self.interpreter.game
        goal = interpreter.value(self.goal)
        goes_on = interpreter.value(game.has_status(c.PLAYING))
        moving = (x for x in game.actions if effects(x).ends or effects(x).writes & interpreter.followed)
        actions = list(map(interpreter.action, moving))
        for rows in starts:
            self._add(_loosened(interpreter, rows, _unfollowed(interpreter)))
        while self._waiting:
            del self._waiting[key := next(iter(self._waiting))]
            if goal(here := Store(self.parts[key], {})) & m.TRUE:
                return False
            for action in actions if goes_on(here) & m.TRUE else ():
                interpreter.ended = []
                going = action([Store(self.parts[key], {})])
                for s in going + interpreter.ended:
                    self._add(s.rows)
        return True

    def _add(self, rows: Rows) -> None:
        controls = self.interpreter.precision.controls
        s = Store(_loosened(self.interpreter, rows, self._clocks), {})
        for key in product(*map(m.bits, self.interpreter.key(s))):
            self.interpreter.budget.spend(_JOIN_COST + len(rows))
            for (variable, place), one in zip(controls, key, strict=True):
                s.put(variable, place, one)
            old = self.parts.get(key)
            if (new := s.rows[:] if old is None else joined_rows(old, s.rows)) != old:
                self.parts[key] = new if old is None else self._widened(old, new)
                self._waiting[key] = None

    def _widened(self, old: Rows, new: Rows) -> Rows:
        """A number that keeps growing would take a round of all moves for each value."""
        patience = self.interpreter.precision.patience
        for n, variable in enumerate(self.interpreter.game.states):
            if variable.type.sort == NUMBER and new[n] != old[n]:
                new[n] = tuple(
                    b if a == b or a.bit_count() < patience else b | _onwards(a, b) & m.of_type(variable.type)
                    for a, b in zip(old[n], new[n], strict=True)
                )
        return new

    def whole(self) -> Sequence[Row]:
        """All the parts joined."""
        first, *others = self.parts.values()
        for rows in others:
            first = joined_rows(first, rows)
        return first

    def unmet(self) -> list[str]:
        """The states named in those parts of the rules that win which hold nowhere."""
        interpreter = self.interpreter
        stores = [Store(rows, {}) for rows in self.parts.values()]
        parts = (part for win in _ways(interpreter.game, self.goal) for part in _conjuncts(win))
        never = [x for x in parts if not any(interpreter.value(x)(s) & m.TRUE for s in stores)]
        states = (x for x in interpreter.game.states if x in effects(*never).reads)
        return [x.name for x in states if x.role != "clock" and not x.is_hidden]


def _ways(game: Game, goal: c.Expr) -> Sequence[c.Expr]:
    """The conditions of the rules that can meet the goal. For a seat, each part is a test of its own."""
    if not game.seats or goal is game.won:
        return game.wins
    calls = [x for x in descendants([goal]) if isinstance(x, c.Call) and x.routine is game.seats.winner]
    return [
        c.Call(BOOL, replace(test, result=part), calls[0].arguments)
        for test in (game.seats.tests.values() if len(calls) == 1 else ())
        for part in _conjuncts(test.result or build.TRUE)
    ]


def _conjuncts(condition: c.Expr) -> list[c.Expr]:
    if isinstance(condition, c.Logic) and condition.operator == "and":
        return [part for operand in condition.operands for part in _conjuncts(operand)]
    if isinstance(condition, c.Call):
        routine = condition.routine
        if routine.result and not routine.parameters and not routine.body:
            return _conjuncts(routine.result)
    return [condition]


def _onwards(old: int, new: int) -> int:
    if not old & m.NUMBERS:
        return 0
    below = m.NUMBERS if m.low(new) < m.low(old) else m.satisfying(">=", old)
    above = m.NUMBERS if m.high(new) > m.high(old) else m.satisfying("<=", old)
    return below & above
