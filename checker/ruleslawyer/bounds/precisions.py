"""Which cells to tell stores apart by: within a store, any value of a cell goes with any of another."""

from collections import Counter
from collections.abc import Iterable

from ruleslawyer.bounds.slicing import influences
from ruleslawyer.bounds.statements import Precision
from ruleslawyer.bounds.store import Place
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import NUMBER

NODES_PER_WORK = 1_700_000
_FEW_CELLS = 8
_FEW_MODES, _MANY_PARTS = 50, 30_000  # values of all controls together


def ladder(game: Game, goal: c.Expr, is_relaxed: bool) -> list[Precision]:
    """Coarsest first: no controls; the modes, such as a phase; in a light game also clocks and amounts."""
    near = {x: distance for x, distance in influences(game, goal).items() if not x.is_parameter}
    followed = frozenset(near)
    singles = [x for x in near if not x.indices and x.offset and not (is_relaxed and x.role == "clock")]
    uses = _uses_as_a_mode(game)
    modes = sorted((x for x in singles if uses[x] and x.role != "clock"), key=lambda x: -uses[x])
    if game.is_heavy:
        controls = _fitting(game, modes, _FEW_MODES)
        if is_relaxed:
            return [Precision(followed, (), 4, 3), Precision(followed, controls, 40, 8)]
        # What is lost for good is often in a table, but a ceiling seldom is, and tables are most of the work.
        small = frozenset(x for x in followed if len(x.cells) <= _FEW_CELLS)
        return [Precision(small, controls, 40, 8), Precision(followed, controls, 40, 8)]
    clocks = [x for x in game.states if x.role == "clock" and not x.indices and not is_relaxed]
    followed |= frozenset(clocks)
    # Small amounts, such as the actions left in a turn, tie what is gained to the time that it takes.
    amounts = sorted(singles, key=lambda x: (x.type.size, near[x]))
    steps = [_fitting(game, modes, _FEW_MODES), _fitting(game, [*clocks, *modes, *amounts], _MANY_PARTS)]
    return [Precision(followed, controls, 100, 60) for controls in dict.fromkeys([(), *steps])]


def _uses_as_a_mode(game: Game) -> Counter[Variable]:
    """How often each state is an index, or is compared with a named value."""
    uses = Counter[Variable]()
    for node in descendants(game.actions):
        if isinstance(node, c.Read | c.Lookup):
            parts = [x.value if isinstance(x, c.Fit) else x for x in node.indices]
        elif (
            isinstance(node, c.Compare) and isinstance(node.right, c.Const) and node.left.type.sort != NUMBER
        ):
            parts = [node.left]
        else:
            continue
        uses.update(x.variable for x in parts if isinstance(x, c.Read))
    return uses


def _fitting(game: Game, states: Iterable[Variable], most: int) -> tuple[Place, ...]:
    controls = []
    for state in dict.fromkeys(states):
        if state.type.size <= most:
            controls.append((game.states.index(state), 0))
            most //= state.type.size
    return tuple(controls)
