"""What a piece of code can read, write and run into, whatever the position."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ruleslawyer.model import code as c
from ruleslawyer.model.build import is_const
from ruleslawyer.model.parts import Check, Variable


@dataclass(frozen=True)
class Effects:
    reads: frozenset[Variable]
    writes: frozenset[Variable]
    uses: frozenset[c.Local]  # of the routine that the code stands in
    binds: frozenset[c.Local]
    faults: frozenset[str]  # kinds of fault that the enclosing statement will be blamed for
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
    bound = node.local if isinstance(node, c.Let | c.For | c.Decision | c.Binder) else None
    parts = list(children(node))
    if bound is not None:
        parts.remove(bound)
    inner = effects(*parts)
    reads, writes, uses, binds, size = inner.reads, inner.writes, inner.uses, inner.binds, inner.size + 1
    faults, checks = inner.faults | _own_faults(node), inner.checks
    if bound is not None:
        binds |= {bound}
    match node:
        case c.Local():
            uses = frozenset({node})
        case c.Read(variable=variable) | c.Draw(bag=variable):
            reads |= {variable}
        case c.Assign(target=target):
            writes |= {target.variable}
        case c.Routine():
            uses, binds, size = frozenset(), frozenset(), 1
    if isinstance(node, c.Statement):
        checks = checks.union(_own_checks(node), (Check(kind, node.site) for kind in faults))
        faults = frozenset()
    if isinstance(node, c.Require | c.Status):  # a fault in these is no finding, but a rule is still used
        checks = frozenset(check for check in checks if check.kind == "dead" and isinstance(node, c.Require))
    decides, ends = inner.decides or isinstance(node, c.Decision), inner.ends or isinstance(node, c.End)
    return Effects(reads, writes, uses, binds, faults, checks, decides, ends, size)


def _own_faults(node: c.Node) -> set[str]:
    match node:
        case c.Fit(value=value, wanted=wanted):
            gap = {"gap"} if value.type.optional and not wanted.optional else set()
            return gap if wanted.covers(value.type) else gap | {"range"}
        case c.Arithmetic(hazard=c.Hazard()):
            return {"range"}
        case c.Lookup(hazard=c.Hazard()) | c.Fold(hazard=c.Hazard()) | c.Draw():
            return {"gap"}
        case c.Select(among=among, filter=condition):
            listed = among.value if isinstance(among, c.Const) and isinstance(among.value, tuple) else ()
            return set() if None in listed or (listed and is_const(condition, True)) else {"gap"}
    return set()


def _own_checks(node: c.Statement) -> list[Check]:
    match node:
        case c.Note(check=check) | c.Commute(check=check):
            return [check]
        case c.Halt(kind=kind):
            return [Check(kind, node.site)]
        case c.While(body=body):
            return [Check("loop", node.site)] + [Check("unbounded", node.site)] * effects(*body).decides
        case c.Select() if node.criteria or not is_const(node.by_players, True):
            return [Check("tie", node.site)]
    return []
