"""What a seat does not see: parts of the position, and the luck that goes into a secret."""

from collections.abc import Iterator

from ruleslawyer.ir.layout import Layout
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.secrecy import seen_cells
from ruleslawyer.model.types import Value

_Names = frozenset[c.Local | Variable]


def unseen_cells(game: Game, seat: Value) -> set[int]:
    return set(range(len(game.cells))).difference(seen_cells(game, seat))


def mask(layout: Layout, seat: Value) -> bytes:
    """All ones where the seat sees the packed position."""
    seen = bytearray(b"\xff" * layout.size)
    for number in unseen_cells(layout.game, seat):
        variable = layout.game.cells[number].variable
        start, end = layout.offset(variable, number), layout.offset(variable, number + 1)
        seen[start:end] = bytes(end - start)
    return bytes(seen)


def screened(game: Game) -> set[c.Node]:
    """Every tie, and each roll or draw that within some move bears on a secret or depends on one."""
    found = set[c.Node]()
    for move in (game.setup, *game.actions) if game.secrets else ():
        nodes = list(descendants([move]))
        links = [link for node in nodes for link in _links(node)]
        sources = _closure(game, [(outputs, inputs) for inputs, outputs, _ in links])
        derived = _closure(game, [(inputs, outputs) for inputs, outputs, _ in links])
        found.update(descendants(node for inputs, _, node in links if node and inputs & derived))
        found.update(x for x in nodes if isinstance(x, c.Decision) and x.local in sources)
        found.update(x for x in nodes if isinstance(x, c.Select))
    return found


def _closure(game: Game, steps: list[tuple[_Names, _Names]]) -> _Names:
    reached: _Names = frozenset(game.secrets)
    known = 0
    while known < (known := len(reached)):
        reached = reached.union(*(ends for starts, ends in steps if starts & reached))
    return reached


def _read(*nodes: c.Node) -> _Names:
    return effects(*nodes).uses | effects(*nodes).reads


def _links(node: c.Node) -> Iterator[tuple[_Names, _Names, c.Node | None]]:
    """What a statement reads, what that can change, and the code that it decides about."""
    if isinstance(node, c.Do):
        for parameter, given in zip(node.routine.parameters, node.arguments, strict=True):
            yield _read(given), frozenset([parameter]), None
    elif isinstance(node, c.Statement):
        heads: list[c.Node] = [node]
        if isinstance(node, c.If):
            heads = [branch.condition for branch in node.branches]
        elif isinstance(node, c.While):
            heads = [node.condition]
        elif isinstance(node, c.For | c.Reorder):
            heads = [node.among]
        yield _read(*heads), effects(node).writes | effects(node).binds, node
