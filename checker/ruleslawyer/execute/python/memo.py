"""Keeping the results of costly expressions, by the cells that they read."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.types import Value

KEPT = 256  # results of one expression, before all are forgotten
_CELLS_PER_ROUND = 6  # looking up this many cells costs about as much as one round of a loop
_FEWEST_ROUNDS = 12

Key = Callable[[Sequence[Value]], Any]


def key_for(expr: c.Expr) -> Key | None:
    """Picks from a state all that `expr` depends on; none where keeping it does not pay, or is not safe."""
    found = effects(expr)
    cells = sorted(cell for variable in found.reads if not variable.is_parameter for cell in variable.cells)
    if found.checks:
        return None
    nodes = list(descendants([expr]))
    if any(isinstance(node, c.Relaxed | c.Status) for node in nodes):
        return None
    rounds = sum(_rounds(node) for node in nodes if isinstance(node, c.Fold))
    if rounds < max(_FEWEST_ROUNDS, len(cells) / _CELLS_PER_ROUND):
        return None
    return itemgetter(*cells) if cells else lambda _: ()


def _rounds(fold: c.Fold) -> int:
    rounds = 1
    for binder in fold.binders:
        listed = binder.among.value if isinstance(binder.among, c.Const) else None
        rounds *= len(listed) if isinstance(listed, tuple) else 2
    return rounds
