"""What a roll, a `choose` or a `select` can come to."""

from collections import Counter

from .expressions import sign
from .faults import Fault
from .source import name_of
from .values import Tally, collect, ranks


def pool(how, count, die, budget):
    """The weight of each result of `count` dice."""
    throws, faces = Counter({(): 1}), Counter(die)
    for _ in range(count):
        budget.spend(len(throws) * len(faces))
        earlier, throws = throws, Counter()
        for shown, weight in earlier.items():
            for face, times in faces.items():
                throws[kept(how, collect([*shown, face]))] += weight * times
    if how is None:
        return {Tally(shown): weight for shown, weight in throws.items()}
    return {shown[0] if shown else 0: weight for shown, weight in throws.items()}


def kept(how, shown):
    if how == "sum":
        return (sum(shown),)
    return {"lowest": shown[:1], "highest": shown[-1:], None: shown}[how]


def candidates(reader, node, env):
    name, domain, where = node.without("by")[:3]
    may_decline = node.kind == "choose" and not (where and compares_with_none(where, name.text))
    passing = [
        member
        for member in reader.members(domain, env)
        if (member is None and may_decline) or reader.holds(where, {**env, name.text: member})
    ]
    if not passing:
        raise Fault("gap")
    return passing


def compares_with_none(where, name):
    def word(node):
        return node.parts[0].text if node.kind in ("reference", "literal") else None

    return any(
        {word(left), word(right)} == {name, "none"} and sign(how) in ("==", "!=")
        for node in where.walk()
        if node.kind == "comparison"
        for left, how, right in zip(node.parts[::2], node.parts[1::2], node.parts[2::2], strict=False)
    )


def selected(reader, node, env):
    """The candidates that a `select` is left with, and whether they are tied."""
    left = candidates(reader, node, env)
    for criterion in node.parts[3].parts if len(node.parts) > 3 else ():
        if len(left) == 1:
            break
        expression = criterion.parts[0]
        if criterion.kind == "players_choose":
            return left, not reader.holds(expression, env)
        scores = ranks([reader.needed(expression, {**env, name_of(node): member}) for member in left])
        best = min(scores) if criterion.kind == "lowest" else max(scores)
        left = [member for member, score in zip(left, scores, strict=True) if score == best]
    return left, len(left) > 1
