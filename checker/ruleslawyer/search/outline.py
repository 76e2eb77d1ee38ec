"""What a position must be like for a condition on a whole move to hold, in parts that a gauge can measure."""

from collections.abc import Collection, Sequence
from itertools import islice, product

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_LARGEST_PART = 400  # terms; a larger part of a goal costs more to measure than it tells
_LARGEST_OUTLINE = 1200
_LARGEST_NUMBER = 1 << 24
_MOST_MOVES = 24  # that are written out, for the parts that speak of a move's arguments


def is_small(part: Term, known: Collection[Term]) -> bool:
    """Whether it has few terms, and no variables but those known."""
    terms = list(islice(t.below([part]), _LARGEST_PART + 1))
    return len(terms) <= _LARGEST_PART and all(_is_measurable(term, known) for term in terms)


def _is_measurable(term: Term, known: Collection[Term]) -> bool:
    return max(-term.low, term.high) < _LARGEST_NUMBER and (term.op != "var" or term in known)


def outline(condition: Term, cells: Collection[Term], arguments: Sequence[Term]) -> Term:
    """A weaker condition on the cells alone: what rests on rolls and choices, or is large, is left out."""
    known, done = {*cells, *arguments}, dict[Term, list[Term]]()

    def parts_of(term: Term) -> list[Term]:
        if term not in done:
            if len(conjuncts := t.conjuncts(term)) != 1:
                done[term] = list(dict.fromkeys(part for one in conjuncts for part in parts_of(one)))
            elif len(ways := t.conjuncts(t.not_(conjuncts[0]))) != 1:
                done[term] = _either([parts_of(t.not_(way)) for way in ways], known)
            elif ways := _branches(conjuncts[0]):
                done[term] = _either(list(map(parts_of, ways)), known)
            else:
                done[term] = conjuncts if is_small(conjuncts[0], known) else []
        return done[term]

    parts = parts_of(condition)
    of_moves = [part for part in parts if not set(t.variables(part)).isdisjoint(arguments)]
    named = [variable for variable in t.variables(*of_moves) if variable in arguments]
    moves = list(islice(product(*(argument.data[1] for argument in named)), _MOST_MOVES + 1))
    made = (t.replacing(dict(zip(named, map(t.const, move), strict=True))) for move in moves)
    ways = [t.conjuncts(one(t.and_(*of_moves))) for one in made] if len(moves) <= _MOST_MOVES else [[]]
    return t.and_(*_affordable([part for part in parts if part not in of_moves] + _either(ways, known)))


def _branches(condition: Term) -> list[Term]:
    """The two ways in which a choice between truth values can be true, or false."""
    negated = condition.op == "not"
    if (choice := condition.args[0] if negated else condition).op != "ite":
        return []
    test, *sides = choice.args
    then, otherwise = map(t.not_, sides) if negated else sides
    return [t.and_(test, then), t.and_(t.not_(test), otherwise)]


def _affordable(parts: Sequence[Term]) -> list[Term]:
    """The smallest parts, up to a size at which measuring a position costs about as much as a move."""
    sizes = {part: sum(1 for _ in t.below([part])) for part in parts}
    counted: dict[Term, None] = {}
    for place, part in enumerate(ordered := sorted(parts, key=sizes.__getitem__)):
        counted |= dict.fromkeys(t.below([part], counted))
        if len(counted) > _LARGEST_OUTLINE:
            return ordered[:place]
    return ordered


def _either(ways: Sequence[list[Term]], known: Collection[Term]) -> list[Term]:
    """What all the ways have in common and, if that is small, that one of them holds."""
    if not (possible := [way for way in ways if t.FALSE not in way]):
        return [t.FALSE]
    shared = set.intersection(*map(set, possible))
    rest = t.or_(*(t.and_(*(part for part in way if part not in shared)) for way in possible))
    return [part for part in possible[0] if part in shared] + (
        t.conjuncts(rest) if is_small(rest, known) else []
    )
