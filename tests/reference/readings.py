"""Readings and unknowns whose values make a difference."""

from itertools import combinations

from .faults import found
from .graphs import reach
from .play import SETUP
from .source import name_of
from .statements import begin

KINDS = {"reading": "wording", "unknown": "unprinted"}


def differing_parameters(book, plays):
    ties = [{name_of(d) for d in book.mentions(assume) if d.kind in KINDS} for assume in book.all("assume")]
    for parameter in book.all(*KINDS):
        name = name_of(parameter)
        if name in book.assumed:
            continue
        free = reach([name], lambda one: [other for tie in ties if one in tie for other in tie])
        groups = {}
        for play in plays:
            held = tuple(value for cell, value in play.world.setting.items() if cell[0] not in free)
            groups.setdefault(held, []).append(play)
        pairs = (pair for group in groups.values() for pair in combinations(group, 2))
        if any(values(a, name) != values(b, name) and differ(a, b) for a, b in pairs):
            yield found(KINDS[parameter.kind], name)


def values(play, name):
    play.world.budget.spend()
    return [value for cell, value in play.world.setting.items() if cell[0] == name]


def differ(one, other):
    def runs_differ(task, state):
        return one.machine.result(begin(task, state)).differs(other.machine.result(begin(task, state)))

    if set_ups_differ(one, other):
        return True
    # Up to their first difference both reach the same positions, so those of one are enough.
    for position in one.positions:
        one.world.budget.spend()
        if one.outcome(position) != other.outcome(position):
            return True
        if one.outcome(position) == "on":
            moves = one.moves(position.state).seen
            if moves != other.moves(position.state).seen:
                return True
            if any(runs_differ(move, position.state) for move in moves):
                return True
    return False


def set_ups_differ(one, other):
    """Starts are matched by their cells that have no fixed value."""

    def results(play):
        free = [slot for (name, _), slot in play.world.slots.items() if not play.book.named[name].parts[3]]
        return {tuple(s[slot] for slot in free): play.machine.result(begin(SETUP, s)) for s in play.starts}

    ours, theirs = results(one), results(other)
    return ours.keys() != theirs.keys() or any(ours[start].differs(theirs[start]) for start in ours)
