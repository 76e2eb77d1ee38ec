"""Taking the detours out of a long line that a search has found."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ruleslawyer.execute.python.replay import follow, trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Trace, Trail
from ruleslawyer.model.game import Position

_MOST_LEFT_OUT = 3  # further turns that may stop fitting, before a line counts as broken
_WORK = 25_000  # moves


def without_detours(world: World, line: Trace, serves: Callable[[Position], bool]) -> Trace:
    """Leaves out each turn that the play can do without, along with those that then no longer fit."""
    steps, work = trails(world, line)[1:], 0
    for place in range(len(steps) - 1, 0, -1):
        rest, tried = _bypass(world, steps[place - 1], steps[place + 1 :])
        if rest is not None and serves((rest or [steps[place - 1]])[-1].position):
            steps[place:] = rest
        if (work := work + tried) > _WORK:
            break
    return replace(line, turns=tuple(step.turn for step in steps if step.turn))


def _bypass(world: World, trail: Trail, old: Sequence[Trail]) -> tuple[list[Trail] | None, int]:
    """The steps that the old ones become from `trail`, unless too few fit; and how many were tried."""
    new: list[Trail] = []
    for number, step in enumerate(old):
        assert step.turn
        if (after := follow(world, trail, [step.turn])) is not trail:
            new.append(trail := after)
        elif number - len(new) >= _MOST_LEFT_OUT:
            return None, number
        if trail.position == step.position:
            return [*new, *old[number + 1 :]], number
    return new, len(old)
