"""A routine as resumable code: a flat listing, cut at each roll and choice.

A move that is paused is its position and, for each routine under way, one `Pause` with the locals that it
keeps. Two pauses that agree in these have the same future, and an option goes on from there.
"""

from dataclasses import dataclass, field

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.types import numbers


class Label:
    """A place in a listing."""


@dataclass(frozen=True)
class Run:
    """Statements with no roll or choice in them."""

    block: c.Block


@dataclass(frozen=True)
class Jump:
    target: Label
    unless: c.Expr | None = None
    site: int = 0


@dataclass(frozen=True, eq=False)
class Enter:
    """Begins a `for`. `cursor` runs over its members until it meets `end`."""

    loop: c.For
    cursor: c.Local = field(default_factory=lambda: c.Local(numbers(0, 0), "cursor"))
    end: c.Local = field(default_factory=lambda: c.Local(numbers(0, 0), "end"))


@dataclass(frozen=True)
class Advance:
    """Binds the next member, or leaves the loop."""

    entered: Enter
    exit: Label


@dataclass(frozen=True, eq=False)
class Pause:
    """A decision, the head of a round, or a call in which there may be one of those."""

    node: c.Decision | c.While | c.Do
    kept: tuple[c.Local, ...]


Instruction = Label | Run | Jump | Enter | Advance | Pause


def listing(routine: c.Routine) -> list[Instruction]:
    steps: list[Instruction] = []
    _block(steps, routine.body, routine.parameters, frozenset())
    return steps


def _block(
    steps: list[Instruction], block: c.Block, bound: tuple[c.Local, ...], later: frozenset[c.Local]
) -> None:
    """`bound` are the locals that have a value, and `later` those that are used after the block."""
    afterwards = [later]
    for statement in block[:0:-1]:
        afterwards.append(afterwards[-1] | effects(statement).uses)
    for statement, used in zip(block, reversed(afterwards), strict=False):
        if isinstance(statement, c.Reorder) or not effects(statement).decides:
            earlier = steps.pop() if steps and isinstance(steps[-1], Run) else Run(())
            assert isinstance(earlier, Run)
            steps.append(Run((*earlier.block, statement)))
        else:
            _cut(steps, statement, bound, used)
        if isinstance(statement, c.Let | c.Decision) and statement.local not in bound:
            bound += (statement.local,)


def _cut(
    steps: list[Instruction], node: c.Statement, bound: tuple[c.Local, ...], later: frozenset[c.Local]
) -> None:
    top, end = Label(), Label()
    if isinstance(node, c.If):
        for branch in node.branches:
            steps.append(Jump(skip := Label(), branch.condition, branch.site))
            _block(steps, branch.body, bound, later)
            steps += [Jump(end), skip]
        _block(steps, node.otherwise, bound, later)
        steps.append(end)
    elif isinstance(node, c.While):
        later |= effects(node).uses
        steps += [top, Jump(end, node.condition, node.site), _pause(node, bound, later)]
        _block(steps, node.body, bound, later)
        steps += [Jump(top), end]
    elif isinstance(node, c.For):
        entered = Enter(node)
        steps += [entered, top, Advance(entered, end)]
        # The next round binds the member afresh, so it is kept only while this round still uses it.
        later = (later | effects(*node.body).uses) - effects(node).binds.difference(bound)
        own = (entered.cursor, entered.end)
        _block(steps, node.body, (*bound, *own, node.local), later.union(own))
        steps += [Jump(top), end]
    elif isinstance(node, c.Do):
        steps.append(_pause(node, bound, later))
    else:  # a local that only shapes the options still tells two pauses apart
        assert isinstance(node, c.Decision)
        steps.append(_pause(node, bound, later | effects(node).uses))


def _pause(node: c.Decision | c.While | c.Do, bound: tuple[c.Local, ...], later: frozenset[c.Local]) -> Pause:
    return Pause(node, tuple(local for local in bound if local in later))
