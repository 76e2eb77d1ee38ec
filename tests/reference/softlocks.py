"""Moves after which no win is left, even with nothing to lose by and with the clocks set at will."""

from .faults import found
from .graphs import Step, explore, leading_to, reach
from .play import Play, is_position
from .source import name_of
from .statements import End, begin


def goals(play, nodes):
    """With seats, any ending will do."""
    wanted = ("win", "lose") if play.book.seats else ("win",)
    return [node for node in nodes if is_position(node) and play.outcome(node) in wanted]


def softlocks(play):
    winnable = leading_to(play.graph, goals(play, play.positions))
    # From a start that allows no win there is no game that could be won.
    roots = [root for root in play.roots() if root in winnable]
    reached = reach(roots, lambda node: play.graph[node].successors)
    going_on = [node for node in play.positions if node in reached and play.outcome(node) == "on"]
    locked = {position for position in going_on if position not in winnable}
    if not play.book.seats:
        locked = hopeless(play, locked)
    if not locked:
        return
    if any(locked.intersection(play.machine.ends(root)) for root in roots):
        yield found("softlock", "setup")
    for position in going_on:
        if position not in locked:
            for move in play.moves(position.state).seen:
                if locked.intersection(play.machine.ends(begin(move, position.state))):
                    yield found("softlock", name_of(move[1]))


def hopeless(play, positions):
    world = play.world
    lenient = Play(world, lenient=True)
    clocks = {world.slots[cell]: domain for cell, domain in world.cells("clock").items()}

    def at_any_time(state):
        return "any time", tuple(None if slot in clocks else value for slot, value in enumerate(state))

    def step(node):
        if node[0] == "any time":
            options = [clocks.get(slot, [value]) for slot, value in enumerate(node[1])]
            return Step(tuple(End("done", state) for state in world.combinations(options)))
        if is_position(node) and node.how == "done":
            return Step((*lenient.step(node).successors, at_any_time(node.state)))
        return lenient.step(node)

    graph = explore(positions, step)
    return set(positions) - leading_to(graph, goals(lenient, graph))
