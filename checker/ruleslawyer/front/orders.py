"""Lowering the trials of other orders for the rules of one event."""

from collections.abc import Iterator, Mapping

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Sort, Type, Value


def trials(
    pairs: Mapping[tuple[str, str], Check],
    turns: Mapping[str, c.Block],
    flags: Mapping[str, c.Expr],
    earlier: Mapping[str, set[str]],
    runs: Mapping[str, c.Do],
) -> Iterator[c.Reorder]:
    """One for each group of rules that touch the same state. The others run last, as they may stop play."""
    left = [first for first, _ in pairs]
    while left:
        group = _group(left[0], {name: runs[name] for name in turns})
        left = [name for name in left if name not in group]
        sort, site = Sort("a rule", (*group, c.REST)), runs[group[0]].site
        local = c.Local(Type(sort, range(len(sort.labels))), "rule")
        members = [build.constant(sort, place) for place in range(len(sort.labels))]
        sets = [build.constant(sort, (place,)) for place in range(len(group))]
        standing = (
            build.cases([flags[name]], [one, build.constant(sort, ())])
            for name, one in zip(group, sets, strict=True)
        )
        rest = tuple(step for name, turn in turns.items() if name not in group for step in turn)
        blocks = [*((runs[name],) for name in group), rest]
        branches = (
            c.Branch(site, build.compare(local, "==", member), block)
            for member, block in zip(members, blocks, strict=True)
        )
        before: dict[Value, frozenset[Value]] = {len(group): frozenset(range(len(group)))}
        for place, name in enumerate(group):
            before[place] = frozenset(n for n, other in enumerate(group) if other in earlier[name])
        yield c.Reorder(
            site,
            local,
            c.SetOf(build.every(local.type).type, (*standing, members[-1])),
            (c.If(site, tuple(branches)),),
            {(group.index(a), group.index(b)): check for (a, b), check in pairs.items() if a in group},
            before,
        )


def _group(first: str, runs: Mapping[str, c.Do]) -> list[str]:
    """The rules that are linked to the first by a chain of conflicts, in the order in which they run."""
    linked = [first]
    for name in linked:
        own = effects(runs[name])
        linked += [x for x, run in runs.items() if x not in linked and own.conflicts_with(effects(run))]
    return [name for name in runs if name in linked]
