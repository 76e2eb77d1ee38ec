"""What each cell is to a planner: a figure on a board, a store, a deed, or the machinery of turns."""

from collections import Counter
from functools import cached_property

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Cell, Variable
from ruleslawyer.model.types import BOOL
from ruleslawyer.search.operators import Operators
from ruleslawyer.search.statistics import Statistics
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import FALSE, Term

_MANY_ACTIONS = _MANY_STORES = 8
_MANY_CELLS = 40
_SELDOM = 0.1  # of the places that write a state


class Roles:
    def __init__(self, operators: Operators, statistics: Statistics) -> None:
        self.operators, self.statistics, game = operators, statistics, operators.game
        self.cells = dict(zip(operators.system.cells, game.cells, strict=True))
        self.boards = {
            x: board
            for x, cell in self.cells.items()
            for board in game.boards
            if cell.type.sort == board.type.sort and cell.type.members == board.type.members
        }
        self.counters = self._cells_of(_counters(game))
        self._routine = self._cells_of(_much_asked(game)) - self.boards.keys()
        self._routine -= {x for x in self.counters if self.cells[x].key}
        self._restless = self._cells_of(_much_written(game))
        self._wanderers: dict[Term, bool] = {}

    def _cells_of(self, variables: set[Variable]) -> set[Term]:
        return {x for x, cell in self.cells.items() if cell.variable in variables}

    def wanders(self, term: Term) -> bool:
        if term not in self._wanderers:
            self._wanderers[term] = min(self.statistics.rises_and_falls(term)) > 0.01
        return self._wanderers[term]

    def is_store(self, cell: Term) -> bool:
        """Whether what is laid in keeps. A count that is wiped, and mostly at nothing, does not."""
        variable, empty = self.cells[cell].variable, t.const(cell.low)
        if cell not in self.counters or variable.role != "state":
            return False
        return not self._is_wiped(cell) or self.statistics.share(t.eq(cell, empty)) < 0.5

    def is_belonging(self, cell: Term) -> bool:
        """Whether it counts, or says who has, something that stays for a while."""
        if cell not in self.cells or cell in self._routine or cell in self.boards:
            return False
        return self.is_store(cell) or not self._is_wiped(cell)

    def _is_wiped(self, cell: Term) -> bool:
        """Whether that is a usual way to change it."""
        values = [write.value for write in self.operators.writes(self.cells[cell].variable)]
        return values.count(t.const(cell.low)) > _SELDOM * len(values)

    def absent(self, settings: dict[Term, Term]) -> dict[Term, Term]:
        """The cells and values of each member that is switched off and never stirs: an unplayed hero."""
        game, found = self.operators.game, dict[Term, Term]()
        for term, switch in zip(self.operators.system.parameters, game.parameter_cells, strict=True):
            is_switch = switch.variable.role == "option" and switch.type.sort == BOOL.sort
            if is_switch and len(switch.key) == 1 and settings.get(term) is FALSE:
                owned = (x for x, cell in self.cells.items() if _owners(switch)[0] in _owners(cell))
                values = {x: set(self.statistics.values(x)) for x in owned}
                if all(len(seen) == 1 for seen in values.values()):
                    found |= {x: t.const(min(seen)) for x, seen in values.items()}
        return found

    @cached_property
    def deeds(self) -> list[tuple[Term, int]]:
        """For each state that play changes one way or not yet, a count that grows; and a cell's span."""
        found, game = [], self.operators.game
        written = {variable for action in game.actions for variable in effects(action).writes}
        for variable in (state for state in game.states[1:] if state in written):
            cells = [x for x, cell in self.cells.items() if cell.variable is variable]
            if variable.role != "state" or cells[0] in self.boards or len(cells) > _MANY_CELLS:
                continue
            total = t.add(cells)
            rises, falls = self.statistics.rises_and_falls(total)
            is_full = 2 * min(self.statistics.values(total), default=0) > total.low + total.high
            if not (rises and falls) and (is_full or not self._is_wiped(cells[0])):
                is_falling = falls or (is_full and not rises)
                found.append((t.add([total], [-1]) if is_falling else total, cells[0].high - cells[0].low))
        return found


def _owners(cell: Cell) -> list[tuple[object, int]]:
    return [(type_.sort, member) for type_, member in zip(cell.variable.indices, cell.key, strict=True)]


def _counters(game: Game) -> set[Variable]:
    """The states that some move adds to or takes from, so that near values lie near."""
    assignments = (node for node in descendants(game.actions) if isinstance(node, c.Assign))
    return {
        node.target.variable
        for node in assignments
        for part in descendants([node.value])
        if isinstance(part, c.Sum) and node.target.variable in effects(part).reads
    }


def _much_asked(game: Game) -> set[Variable]:
    asked = Counter(variable for action in game.actions for variable in effects(action.guard).reads)
    return {x for x, times in asked.items() if times >= max(_MANY_ACTIONS, len(game.actions) / 3)}


def _much_written(game: Game) -> set[Variable]:
    stores = Counter(x.target.variable for x in descendants(game.actions) if isinstance(x, c.Assign))
    return {x for x, times in stores.items() if times >= _MANY_STORES}
