"""What a piece of code can read, write and run into, whatever the position."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never
from weakref import WeakKeyDictionary

from ruleslawyer.model import code as c
from ruleslawyer.model.build import is_const
from ruleslawyer.model.parts import Check, CheckKind, Variable


@dataclass(frozen=True)
class Effects:
    reads: frozenset[Variable]
    writes: frozenset[Variable]
    uses: frozenset[c.Local]  # of the routine that the code stands in
    binds: frozenset[c.Local]
    faults: frozenset[CheckKind]  # kinds of fault that the enclosing statement will be blamed for
    checks: frozenset[Check]
    decides: bool
    ends: bool
    size: int  # in nodes, with calls counted as one

    @property
    def quiet(self) -> bool:
        """Whether skipping the code could hide no fault and no mark."""
        return not self.faults and not self.checks

    def conflicts_with(self, other: "Effects") -> bool:
        touched = self.writes & (other.reads | other.writes) or other.writes & self.reads
        return bool(touched) or self.ends or other.ends


_known: WeakKeyDictionary[c.Node, Effects] = WeakKeyDictionary()


def children(node: c.Node) -> Iterator[c.Node]:
    for part in vars(node).values():
        if isinstance(part, c.Node):
            yield part
        elif isinstance(part, tuple) and part and isinstance(part[0], c.Node):
            yield from part


def descendants(nodes: Iterable[c.Node]) -> Iterator[c.Node]:
    """Every node once, through calls too, in the order written."""
    seen: set[c.Node] = set()
    stack = list(nodes)[::-1]
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            yield node
            stack += list(children(node))[::-1]


def effects(*nodes: c.Node) -> Effects:
    if len(nodes) != 1:
        return _merged([effects(node) for node in nodes])
    if (found := _known.get(nodes[0])) is None:
        found = _known[nodes[0]] = _effects(nodes[0])
    return found


def _union(sets: list[frozenset[object]]) -> frozenset:  # type: ignore[type-arg]
    filled = [one for one in sets if one]
    return filled[0] if len(filled) == 1 else frozenset().union(*filled)


def _merged(parts: list[Effects]) -> Effects:
    return Effects(
        _union([part.reads for part in parts]),
        _union([part.writes for part in parts]),
        _union([part.uses for part in parts]),
        _union([part.binds for part in parts]),
        _union([part.faults for part in parts]),
        _union([part.checks for part in parts]),
        any(part.decides for part in parts),
        any(part.ends for part in parts),
        sum(part.size for part in parts),
    )


def _effects(node: c.Node) -> Effects:
    bound = node.local if isinstance(node, c.Let | c.For | c.Reorder | c.Decision | c.Binder) else None
    parts = list(children(node))
    if bound is not None:
        parts.remove(bound)
    inner = effects(*parts)
    reads, writes, uses, binds, size = inner.reads, inner.writes, inner.uses, inner.binds, inner.size + 1
    faults, checks = inner.faults, inner.checks
    if bound is not None:
        binds |= {bound}
    if isinstance(node, c.Local):
        uses = frozenset({node})
    elif isinstance(node, c.Read):
        reads |= {node.variable}
    elif isinstance(node, c.Draw):
        reads |= {node.bag}
    elif isinstance(node, c.Assign):
        writes |= {node.target.variable}
    elif isinstance(node, c.Routine):
        uses, binds, size = frozenset(), frozenset(), 1
    if isinstance(node, c.Expr):
        faults |= _own_faults(node)
    if isinstance(node, c.Statement):
        checks = checks.union(_own_checks(node))
    if isinstance(node, c.Statement | c.Branch):
        checks, faults = checks.union(Check(kind, node.site) for kind in faults), frozenset()
    if isinstance(node, c.Require | c.Status):  # a fault in these is no finding, but a rule is still used
        checks = frozenset(check for check in checks if check.kind == "dead" and isinstance(node, c.Require))
    decides, ends = inner.decides or isinstance(node, c.Decision), inner.ends or isinstance(node, c.End)
    return Effects(reads, writes, uses, binds, faults, checks, decides, ends, size)


def _own_faults(node: c.Expr) -> set[CheckKind]:
    match node:
        case c.Fit(value=value, wanted=wanted):
            gap: set[CheckKind] = {"gap"} if value.type.optional and not wanted.optional else set()
            return gap if wanted.covers(value.type) else gap | {"range"}
        case c.Arithmetic():
            return {"range"} if node.hazard else set()
        case c.Lookup() | c.Fold():
            return {"gap"} if node.hazard else set()
        case c.Const() | c.Local() | c.Relaxed() | c.Read() | c.Call() | c.Status() | c.Distance():
            return set()
        case c.Sum() | c.Extreme() | c.Compare() | c.Not() | c.Logic() | c.Cases():
            return set()
        case c.SetOf() | c.Interval() | c.Member():
            return set()
        case _:
            assert_never(node)


def _own_checks(node: c.Statement) -> list[Check]:
    match node:
        case c.Note():
            return [node.check]
        case c.Reorder():
            return list(node.pairs.values())
        case c.Halt():
            return [Check(node.kind, node.site)]
        case c.While():
            if effects(*node.body).decides:
                return [Check("loop", node.site), Check("unbounded", node.site)]
            return [Check("loop", node.site)]
        case c.Draw():
            return [Check("gap", node.site)]
        case c.Select():
            checks = []
            if not (isinstance(node.among, c.Const) and node.among.value and is_const(node.filter, True)):
                checks.append(Check("gap", node.site))
            if node.criteria or not is_const(node.by_players, True):
                checks.append(Check("tie", node.site))
            return checks
        case c.Let() | c.Assign() | c.If() | c.For() | c.Do() | c.End() | c.Require() | c.Roll():
            return []
        case _:
            assert_never(node)


def may_overflow(loop: c.While) -> bool:
    """Whether a number that the loop stores may leave its type."""
    return any(isinstance(node, c.Fit) and node.stored for node in descendants(loop.body))
