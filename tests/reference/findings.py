"""Every kind of finding, gathered over all settings."""

from itertools import permutations
from math import factorial

from .expressions import sign
from .faults import Found, found
from .graphs import leading_to, on_cycles, reach
from .machine import rounds_of, ways_out
from .readings import differing_parameters
from .softlocks import softlocks
from .source import name_of
from .statements import Loop, Turns


def all_findings(book, plays):
    findings, used = set(), set()
    ends = ways_to_end(book)
    for play in plays:
        for note in notes_of(play, has_endings=bool(ends)):
            if isinstance(note, Found):
                findings.add(note)
            elif isinstance(note, Loop):
                findings.update(loop_findings(play, note))
            elif isinstance(note, Turns):
                findings.update(order_findings(play, note))
            else:
                used.add(note)
        wins = [position for position in play.positions if play.outcome(position) == "win"]
        winners = {seat for position in wins for seat in play.winners(position)}
        if not book.all("deck"):
            findings.update(softlocks(play))
        if "win" in ends and (not wins or winners != set(play.world.seats)):
            findings.add(found("unwinnable"))
    findings -= {finding._replace(kind="unbounded") for finding in findings if finding.kind == "loop"}
    names = set(map(name_of, book.all("action", "case", "ending", "reaction", "cancel")))
    names.update(name_of(move) for move in book.moves if name_of(book.owner[move]) not in book.assumed)
    findings.update(found("dead", name) for name in names - used - book.assumed)
    return findings | set(differing_parameters(book, plays))


def ways_to_end(book):
    """Which of `win` and `lose` are written anywhere but in events that nothing calls."""

    def called(declaration):
        events = [name_of(node) for node in declaration.walk() if node.kind in ("do", "start")]
        return [d for event in events for d in (book.named.get(event), *book.rules_of[event]) if d]

    live = reach([*book.all("action", "ending", "start"), *book.rules_of["setup"]], called)
    nodes = [node for declaration in live for node in declaration.walk() if node.kind in ("end", "win_for")]
    return {sign(node) if node.kind == "end" else "win" for node in nodes}


def notes_of(play, has_endings):
    notes = set().union(*(step.notes for step in play.graph.values()))
    for position in play.positions:
        notes |= play.claim_notes(position.state)
        if position.how == "done":
            notes |= play.verdict(position.state).notes
        if play.outcome(position) == "on":
            moves = play.moves(position.state)
            notes |= moves.notes
            if has_endings and not moves.seen:
                notes.add(found("stuck"))
    return notes


def loop_findings(play, loop):
    graph = play.machine.graph(loop.point)
    rounds = rounds_of(graph, loop.point)
    if rounds - leading_to(graph, ways_out(graph, loop.point)):
        yield play.book.blame("loop", loop.node)
    elif rounds & on_cycles(graph):
        yield play.book.blame("unbounded", loop.node)


def order_findings(play, turns):
    def allowed(order):
        return not any(a[1] in play.book.later[b[1]] for at, a in enumerate(order) for b in order[at + 1 :])

    play.world.budget.spend(factorial(len(turns.tasks)))
    results = {
        order: play.machine.result(turns.point._replace(todo=order[::-1]))
        for order in permutations(turns.tasks)
        if turns.node or allowed(order)
    }
    for order, result in results.items():
        for at in range(len(order) - 1):
            first, second = order[at : at + 2]
            swapped = results.get((*order[:at], second, first, *order[at + 2 :]))
            if swapped and result.differs(swapped):
                if turns.node:
                    yield play.book.blame("order", turns.node)
                else:
                    yield found("order", name_of(first[1]), name_of(second[1]))
