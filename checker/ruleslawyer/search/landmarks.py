"""Landmarks: the facts on the way to a goal, as a graph of what each of them needs.

The graph is only ever used to order a search, so it may be wrong in either direction.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ruleslawyer.model.parts import Board
from ruleslawyer.symbolic.terms import Term

LASTING = 0.5  # the weight above which a fact, once it holds, tends to stay
EASY = 0.25  # and that below which it comes and goes so freely that it needs no plan
_NEVER = 1000.0
_SWEEPS = 3
_LEAST_URGENCY = 0.004


@dataclass(eq=False)
class Junction:
    """All of its parts are needed, or any one. With `members`, one more of those facts than hold already."""

    is_and: bool
    parts: list["Need"]
    members: list[Term] = field(default_factory=list)  # one for each part


@dataclass(eq=False)
class Landmark:
    """`gap` says how far a number is off, and `ends` are two spaces of `board`."""

    holds: Term
    weight: float  # from 0 to 1; low if it flips often
    share: float  # of random play, in which it holds
    gap: Term | None = None
    widest: int = 1  # that the gap is known to get
    board: Board | None = None
    ends: tuple[Term, ...] = ()
    is_tally: bool = False  # whether the gap counts facts
    walker: Term | None = None  # if it says where someone stands who moves about freely
    context: dict[Term, Term] = field(default_factory=dict)  # it counts only while these cells are so
    ways: "Need | None" = None  # none until it is regressed

    @property
    def is_walk(self) -> bool:
        return self.walker is not None

    @property
    def is_lasting(self) -> bool:
        return self.weight > LASTING and not self.is_walk

    @property
    def is_hard(self) -> bool:
        return self.weight > EASY or self.is_walk


Need = Junction | Landmark
IMPOSSIBLE, MET, UNKNOWN = Junction(False, []), Junction(True, []), Junction(True, [])


@dataclass
class Landmarks:
    """`resources` are numbers that the goal wants high or low, each as the landmark of being at its best."""

    goal: Need
    every: list[Landmark] = field(default_factory=list)
    resources: list[Landmark] = field(default_factory=list)
    milestones: list[Term] = field(default_factory=list)  # the lasting facts that matter most
    aids: Mapping[Need, object] = field(default_factory=dict)  # belongings that may help, with their kinds
    size: int = 0  # in terms and links


def urgencies(wanted: dict[Need, float]) -> dict[Need, float]:
    """The chance that a plan needs each part of the graph. The cheaper a way looks, the likelier it is."""
    costs, found = _costs(list(wanted)), dict[Need, float]()

    def urge(need: Need, urgency: float, above: tuple[Need, ...]) -> None:
        before = found.get(need, 0)
        if need in above or (urgency := min(urgency, 1 - before)) < max(_LEAST_URGENCY, before / 8):
            return
        found[need], above = before + urgency, (*above, need)
        if isinstance(need, Landmark):
            if need.ways:
                urge(need.ways, urgency * passed_on(need), above)
        elif need.members:
            for part in need.parts:
                urge(part, urgency / len(need.parts) ** 0.5, above)
        elif need.parts:
            least = min(costs[part] for part in need.parts)
            odds = [((1 + least) / (1 + costs[part])) ** 4 for part in need.parts]
            for part, own in zip(need.parts, odds, strict=True):
                urge(part, urgency if need.is_and else urgency * own / sum(odds), above)

    for need, urgency in wanted.items():
        urge(need, urgency, ())
    return found


def branches(goal: Need) -> list[Need]:
    """The different ways to it. One that looks dearer may be the only one that works."""
    return goal.parts if isinstance(goal, Junction) and not goal.is_and else []


def passed_on(landmark: Landmark) -> float:
    """What play often meets by itself needs less of a plan."""
    return landmark.weight * (1 - min(0.9, 3 * landmark.share))


def _costs(roots: list[Need]) -> dict[Need, float]:
    """Roughly how many rare facts each need takes. A way that goes round in a circle comes out dearer."""
    costs, order = dict[Need, float](), list[Need]()

    def visit(need: Need) -> None:
        if need not in costs:
            costs[need] = _NEVER
            for part in need.parts if isinstance(need, Junction) else filter(None, [need.ways]):
                visit(part)
            order.append(need)

    for root in roots:
        visit(root)
    for need in order * _SWEEPS:
        if isinstance(need, Landmark):
            ways = costs[need.ways] if need.ways else need.weight
            costs[need] = 0 if need.share > 0.5 else min(_NEVER, passed_on(need) * (1 + ways))
        elif need.is_and:
            costs[need] = 3 if need is UNKNOWN else sum(costs[part] for part in need.parts)
        else:
            costs[need] = min((costs[part] for part in need.parts), default=_NEVER)
    return costs
