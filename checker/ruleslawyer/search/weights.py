"""How one try of a search trades the goal against time and stores. No one choice suits every game."""

from dataclasses import dataclass, field
from random import Random

from ruleslawyer.search.atoms import UP, Atoms
from ruleslawyer.search.landmarks import IMPOSSIBLE, Landmark, Landmarks, Need, branches
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_MOST_REWARDS = 8


@dataclass(frozen=True)
class Weights:
    day: Term = t.FALSE  # the cell by which positions are held to be equally late
    dangers: dict[Term, float] = field(default_factory=dict)
    resources: dict[Landmark, float] = field(default_factory=dict)
    deeds: dict[Term, float] = field(default_factory=dict)  # counts that may unlock what regression missed
    aids: dict[Need, float] = field(default_factory=dict)
    haste: float = 0  # for each move
    company: float = 0  # what those count for who could do a deed, but are not the nearest
    dread: float = 1  # how much of the worst a fight is taken to cost before it has begun
    most_deeds: int = 6  # beyond which a number is an amount
    branch: Need | None = None  # of the goal, if only one is aimed at
    noise: float = 0  # shakes which way to a fact looks best
    seed: int = 0


def drawn(number: int, atoms: Atoms, landmarks: Landmarks, dangers: dict[Term, str], rng: Random) -> Weights:
    """For the try of that number. The first two go straight for the goal."""
    system = atoms.operators.system
    clocks = [*dangers, *(system.cells[n] for n in system.game.clock_cells)]
    days = [x for x in clocks if min(ways := atoms.statistics.rises_and_falls(x)) == 0 and max(ways) > 0]
    day = rng.choice(days) if days and number % 3 else t.FALSE
    if number < 2:
        return Weights(day)
    caution, thrift = rng.choice((0, 10, 30, 100)), rng.choice((0, 1, 3, 6))
    feared = {x: caution * rng.random() / (x.high - x.low) for x in dangers}
    kinds = {one: atoms.cells[t.variables(one.holds)[0]].variable for one in landmarks.resources}
    worths = {kind: thrift * rng.choice((0, 0.3, 1)) for kind in dict.fromkeys(kinds.values())}
    needed = {kind: rng.choice((0, 0, 0, 0.7, 1.5)) for kind in dict.fromkeys(landmarks.aids.values())}
    open_ = [x for x in branches(landmarks.goal) if not isinstance(x, Landmark) or x.ways is not IMPOSSIBLE]
    return Weights(
        day,
        {cell: weight if dangers[cell] == UP else -weight for cell, weight in feared.items()},
        {one: worths[kind] for one, kind in kinds.items() if worths[kind]},
        _curiosity(atoms, dangers, rng) if number % 3 == 2 else {},
        {aid: needed[kind] for aid, kind in landmarks.aids.items() if needed[kind]},
        haste=rng.choice((0, 0.05, 0.15, 0.3)),
        company=rng.choice((0, 0.2, 0.5, 1)),
        dread=rng.choice((0.2, 0.5, 1)),
        most_deeds=rng.choice((6, 6, 6, 12)),
        branch=rng.choice(open_) if open_ and rng.random() < 0.6 else None,
        noise=rng.choice((0, 0, 0.3, 1)),
        seed=rng.getrandbits(32),
    )


def _curiosity(atoms: Atoms, dangers: dict[Term, str], rng: Random) -> dict[Term, float]:
    """Rewards for some of the things that are done for good, whether or not the goal seems to need them."""
    deeds = [(count, span) for count, span in atoms.deeds if dangers.keys().isdisjoint(t.variables(count))]
    chosen = rng.sample(deeds, min(len(deeds), rng.randint(1, _MOST_REWARDS)))
    return {count: rng.choice((3, 10, 30)) / max(1, span / 3) for count, span in chosen}
