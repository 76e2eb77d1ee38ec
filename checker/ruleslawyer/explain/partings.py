"""Where one move goes differently under two readings: what both have in common, and what sets each apart."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from ruleslawyer.explain.moments import Moment
from ruleslawyer.explain.phrasebook import Fact, Phrasebook
from ruleslawyer.explain.words import some_of
from ruleslawyer.model import code as c


def parting(
    book: Phrasebook, ours: Sequence[Moment], theirs: Sequence[Moment]
) -> tuple[Moment, list[list[str]]]:
    """The moment with the facts of both sides, and for each side the clauses that hold only there."""
    one, other = _keyed(ours), _keyed(theirs)
    parted = [(one[x], other[x]) for x in one if x in other and one[x].value != other[x].value]
    rulings = (pair for pair in parted if isinstance(pair[0].node, c.Routine))
    first = next(rulings, parted[0] if parted else (ours[0], ours[0]))
    picks = next((pair for pair in parted if all(x.candidates for x in pair)), ())
    whys = [list(x.why) for x in first]
    moved = [_only(book, own, twin) for own, twin in zip(whys, reversed(whys), strict=True)]
    for why, pick in zip(whys, picks, strict=False):
        why += [fact for side in picks for x in side.value[:2] for fact in pick.candidates.get(x, ())]
    apart = []
    for own, twin, only in zip(whys, reversed(whys), moved, strict=True):
        answers = {x[:2]: x.value for x in twin if book.is_worded_call(x.name)}
        differing = (x for x in own if answers.get(x[:2], x.value) != x.value)
        apart.append(list(dict.fromkeys(filter(None, map(book.fact, [*only, *differing])))))
    for clauses, pick in zip(apart, picks, strict=False):
        clauses.append(_picked(book, pick))
    # What is picked where only one reading allows a pick.
    lone = [x for own, twin in ((one, other), (other, one)) for key, x in own.items() if key not in twin]
    extra = [
        fact
        for x in lone
        if isinstance(x.node, c.Select) and not x.candidates and x.value is not None
        for fact in x.why
    ]
    # What the difference goes on to meet before anything on the table has changed.
    later = (x for pair in parted for side in pair if side.state == first[0].state for x in side.why)
    extra += [x for x in later if book.kind(x.name) == "state"]
    common = (x for x in (*whys[0], *whys[1], *extra) if not any(x in only for only in moved))
    return replace(first[0], node=(picks or first)[0].node, why=tuple(common)), apart


def _keyed(moments: Sequence[Moment]) -> dict[Hashable, Moment]:
    """By what was asked and how often before, since one side may ask more than the other."""
    counts, found = Counter[Hashable](), dict[Hashable, Moment]()
    for moment in moments:
        asked = moment.site, moment.subject, bool(moment.candidates)
        counts[asked] += 1
        found[asked, counts[asked]] = moment
    return found


def _only(book: Phrasebook, own: Sequence[Fact], other: Sequence[Fact]) -> list[Fact]:
    """The answers of a `def` that the other side has another answer of, if for other arguments."""
    rivals = {x.name for x in other if x not in own}
    return [x for x in own if x not in other and x.name in rivals and book.is_worded_call(x.name)]


def is_free_choice(node: c.Select) -> bool:
    return not node.criteria and isinstance(node.by_players, c.Const) and bool(node.by_players.value)


def _picked(book: Phrasebook, pick: Moment) -> str:
    assert isinstance(pick.node, c.Select)
    if is_free_choice(pick.node):
        offered = [book.value(book.type_of(pick.node), x) for x in pick.value if x is not None]
        return f"{some_of(offered, 6, 'or')} may be chosen" if offered else "there is nothing to choose"
    names = some_of([book.value(book.type_of(pick.node), x) for x in pick.value], 3, "and")
    if len(pick.value) > 1:
        return f"{names} are tied"
    return f"the choice falls on {names}" if names else "nothing qualifies"
