"""Which states can affect a goal, and through how many others."""

from collections import defaultdict
from typing import assert_never

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import ENDED, Game
from ruleslawyer.model.parts import Variable

_Holder = Variable | c.Local


def influences(game: Game, goal: c.Expr) -> dict[Variable, int]:
    """Nearest first, each with its distance. One that could only stop a play by a fault is left out."""
    graph = _Dependence()
    graph.block(game.opening.body + game.setup.body, set())
    for action in game.actions:
        graph.block(action.routine.body, _inputs(action.guard))
    distances: dict[Variable, int] = {}
    seen, layer, distance = set[_Holder](), _inputs(goal), 0
    while layer:
        seen |= layer
        if locals_ := [x for x in layer if isinstance(x, c.Local)]:  # they only pass values on
            layer = {x for x in layer if isinstance(x, Variable)}
            layer |= {source for x in locals_ for source in graph.sources[x]} - seen
            continue
        distances |= {x: distance for x in (*game.states, *game.parameters) if x in layer}
        layer, distance = {source for x in layer for source in graph.sources[x]} - seen, distance + 1
    return distances


def _inputs(*nodes: c.Node) -> set[_Holder]:
    found = effects(*nodes)
    return {*found.reads, *found.uses}


class _Dependence:
    """For each state and local, what its new values are made of, and what decides whether it gets them."""

    def __init__(self) -> None:
        self.sources: dict[_Holder, set[_Holder]] = defaultdict(set)
        self._calls: dict[c.Routine, c.Local] = {}  # each stands for whether the routine is run

    def block(self, block: c.Block, control: set[_Holder]) -> None:
        for node in block:
            match node:
                case c.Assign():
                    self.sources[node.target.variable] |= control | _inputs(node)
                case c.Let() | c.Roll() | c.Draw() | c.Select():
                    self.sources[node.local] |= control | _inputs(node)
                case c.End():
                    self.sources[ENDED] |= control
                case c.If():
                    tested = control
                    for branch in node.branches:
                        tested = tested | _inputs(branch.condition)
                        self.block(branch.body, tested)
                    self.block(node.otherwise, tested)
                case c.While():
                    self.block(node.body, control | _inputs(node.condition))
                case c.For():
                    self.block(node.body, control | _inputs(node.among))
                case c.Do(routine=routine):
                    if routine not in self._calls:
                        self._calls[routine] = c.Local(ENDED.type, routine.name)
                        self.block(routine.body, {self._calls[routine]})
                    self.sources[self._calls[routine]] |= control | _inputs(*node.arguments)
                case c.Note() | c.Halt() | c.Require() | c.Reorder():
                    pass
                case _:
                    assert_never(node)
