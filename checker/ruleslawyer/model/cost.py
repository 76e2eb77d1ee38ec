"""A rough guess at how much work a move takes, so that budgets of work come out as similar times."""

from collections.abc import Iterable
from functools import cache

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import children

_TYPICAL_ROUNDS = 4  # of a `while`, and of a loop over a set that is not fixed


def typical_work(nodes: Iterable[c.Node]) -> list[float]:
    """For each node, about how many nodes are run. Each condition is taken to hold half of the time."""

    def rounds(among: c.Expr) -> int:
        return among.type.size if isinstance(among, c.Const) else min(among.type.size, _TYPICAL_ROUNDS)

    @cache
    def work(node: c.Node) -> float:
        parts = list(map(work, children(node)))
        if isinstance(node, c.Logic | c.If):
            return sum(part / 2**place for place, part in enumerate(parts[:30]))
        if isinstance(node, c.Branch | c.Cases):
            return parts[0] + sum(parts[1:]) / 2
        if isinstance(node, c.Fold):
            total = work(node.body)
            for binder in reversed(node.binders):
                total = rounds(binder.among) * (work(binder.filter) + total)
            return total
        if isinstance(node, c.For | c.Select):
            return rounds(node.among) * sum(parts)
        if isinstance(node, c.Distance) and node.cost:
            return rounds(node.passable.among) * sum(parts)
        if isinstance(node, c.While):
            return _TYPICAL_ROUNDS * sum(parts)
        if isinstance(node, c.Reorder):
            return 0
        return 1 + sum(parts)

    return list(map(work, nodes))
