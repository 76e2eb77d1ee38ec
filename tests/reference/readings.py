"""Readings and unknowns whose values make a difference."""

from collections import defaultdict
from itertools import combinations

from .faults import found
from .graphs import reach
from .source import name_of
from .statements import begin

KINDS = {"reading": "wording", "unknown": "unprinted"}


def differing_parameters(book, plays):
    names = [name_of(d) for d in book.all(*KINDS)]
    groups = defaultdict(dict)  # by the options, then by the value of each reading and unknown
    for play in plays:
        cells = play.world.setting.items()
        options = tuple(value for cell, value in cells if cell[0] not in names)
        groups[options][tuple(tuple(v for cell, v in cells if cell[0] == name) for name in names)] = play
    differing = set()
    for group in groups.values():
        for one, other in nearest_pairs(group, plays[0].world.budget):
            changed = {name for name, a, b in zip(names, one, other, strict=True) if a != b}
            news = changed - differing - book.assumed
            if news and differ(group[one], group[other]):
                differing |= news
    return {found(KINDS[book.named[name].kind], name) for name in differing}


def nearest_pairs(settings, budget):
    """The settings that differ in one parameter, or in several if no chain of smaller changes joins them."""
    by_size, links = defaultdict(list), defaultdict(list)
    for one, other in combinations(settings, 2):
        budget.spend()
        by_size[len([a for a, b in zip(one, other, strict=True) if a != b])].append((one, other))
    for size in sorted(by_size):
        joined = {setting: reach([setting], links.__getitem__) for setting in settings}
        for one, other in by_size[size]:
            if other not in joined[one]:
                links[one].append(other)
                links[other].append(one)
                yield one, other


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
        return {
            tuple(value for slot, value in enumerate(root.state) if slot in free): play.machine.result(root)
            for root in play.roots()
        }

    ours, theirs = results(one), results(other)
    return ours.keys() != theirs.keys() or any(ours[start].differs(theirs[start]) for start in ours)
