"""What a seat sees: of a position, and of the rolls and draws within a move."""

from collections.abc import Collection, Iterable, Iterator

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.build import is_const
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import Value


def seen_cells(game: Game, seat: Value) -> list[int]:
    def is_seen(variable: Variable, key: tuple[int, ...]) -> bool:
        if variable not in game.secrets:
            return True
        index = game.secrets[variable]
        return index is not None and key[index] == seat

    return [number for number, cell in enumerate(game.cells) if is_seen(*cell)]


def secrets_read(game: Game, seat: Value, code: Iterable[c.Node]) -> list[Variable]:
    """The secrets of which the code may read a part that the seat does not see."""
    found: dict[Variable, None] = {}
    for node in descendants(code):
        if isinstance(node, c.Read) and node.variable in game.secrets:
            index = game.secrets[node.variable]
            if index is None or not is_const(node.indices[index], seat):
                found[node.variable] = None
    return list(found)


def unseen_luck(game: Game) -> set[c.Decision]:
    """The draws from a secret, and the rolls and draws that have a say in what a secret holds."""
    nodes = list(descendants([game.setup, *game.actions]))
    hidden = shaping_secrets(nodes, game.secrets)
    luck = (node for node in nodes if isinstance(node, c.Roll | c.Draw))
    return {x for x in luck if x.local in hidden or isinstance(x, c.Draw) and x.bag in game.secrets}


def shaping_secrets(nodes: Collection[c.Node], secrets: Collection[Variable]) -> set[c.Local]:
    """The locals that go into a secret, or decide whether something does. `nodes` is all of the code."""
    hidden: set[c.Local] = set()
    drawing = {node.site for node in nodes if isinstance(node, c.Draw)}

    def is_hiding(node: c.Node) -> bool:
        if isinstance(node, c.Assign):
            return node.target.variable in secrets
        if isinstance(node, c.Select):  # what a player chooses is seen
            return node.local in hidden and (bool(node.criteria) or not is_const(node.by_players, True))
        return isinstance(node, c.Let) and node.local in hidden

    def hides(block: Iterable[c.Node]) -> bool:
        """The table sees that a card is drawn, though not which."""
        statements = (x for x in descendants(block) if isinstance(x, c.Statement))
        return any(is_hiding(x) and x.site not in drawing for x in statements)

    def sources(node: c.Node) -> Iterator[c.Node]:
        if is_hiding(node):
            yield node
        elif isinstance(node, c.Do):
            pairs = zip(node.routine.parameters, node.arguments, strict=True)
            yield from (given for parameter, given in pairs if parameter in hidden)
        elif isinstance(node, c.If) and hides([node]):
            yield from (branch.condition for branch in node.branches)
        elif isinstance(node, c.While) and hides(node.body):
            yield node.condition
        elif isinstance(node, c.For) and (node.local in hidden or hides(node.body)):
            yield node.among

    known = -1
    while secrets and known < (known := len(hidden)):
        for node in nodes:
            hidden.update(*(effects(source).uses for source in sources(node)))
    return hidden
