"""What compiled rules call on while they run: decisions, marks and stops."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Board, Check
from ruleslawyer.model.types import Value

State = list[Value]


@dataclass(frozen=True)
class Detail:
    """What a mark was about: the node that left it, and the value or the candidates at fault."""

    node: c.Fallible
    values: tuple[Value, ...] = ()
    cause: "Detail | None" = None  # of a loop, the overflow that stopped it

    @property
    def what(self) -> str:
        """What the expression at fault was for."""
        hazard: c.Hazard | None = getattr(self.node, "hazard", None)
        return hazard.what if hazard else ""


Marks = dict[Check, Detail | None]


class Stop(Exception):
    """A fault that stops play."""

    def __init__(self, check: Check, detail: Detail) -> None:
        self.check, self.detail = check, detail


class Overflow(Stop):
    """A number that would be stored in `target`, a cell or a `var`, lies past a bound of its type."""

    def __init__(self, node: c.Fit, site: int, value: int, bound: int, target: int | c.Local) -> None:
        super().__init__(Check("range", site), Detail(node, (value,)))
        self.value, self.bound, self.target = value, bound, target


class Ended(Exception):
    """A `win` or `lose` statement."""


class Excluded(Exception):
    """A start that an `assume` rules out."""


class Abandoned(Exception):
    """The decider gives this move up: its script does not fit, or a loop has gone on too long."""


class Decider(Protocol):
    """`rest` stands for all that is left to run, so equal `state` and `rest` have the same future."""

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        """`weights` is none where the players or a tie pick."""

    def begin_round(self, node: c.While, state: State, rest: Hashable) -> None:
        """Each round of a `while` that has decisions in it."""


class Runtime:
    def __init__(self, decider: Decider) -> None:
        self.decider = decider
        self.marks: Marks = {}
        self.modes: set[str | Check] = set()
        self.tied: Sequence[Value] = ()  # the very list of the last tie, which its decision gets as options

    def draw(self, node: c.Draw, first: int, state: State, rest: Hashable) -> Value:
        tokens = node.local.type.values
        present = [(token, n) for token, n in zip(tokens, state[first:], strict=False) if n and n > 0]
        if not present:
            fail(node, node.site)
        options, weights = zip(*present, strict=True)
        return self.decider.decide(node, options, weights, state, rest)

    def misfit(self, node: c.Fit, site: int, value: Value, target: Callable[[], int | c.Local]) -> int:
        """What becomes of a value that does not fit where it is stored."""
        if value is None or node.wanted.low <= value <= node.wanted.high:
            fail(node, site, value)
        bound = node.wanted.low if value < node.wanted.low else node.wanted.high
        if c.CAPPED in self.modes:
            return bound
        try:
            place = target()
        except Stop:
            fail(node, site, value)
        raise Overflow(node, site, value, bound, place)

    def tie(self, node: c.Select, candidates: Sequence[Value]) -> None:
        self.tied = candidates
        self.marks.setdefault(Check("tie", node.site), Detail(node, tuple(candidates)))


def fail(node: c.Fallible, site: int, value: Value = None) -> NoReturn:
    raise Stop(Check("gap" if value is None else "range", site), Detail(node, (value,)))


def miss(node: c.Lookup, site: int, key: Value | tuple[Value, ...]) -> NoReturn:
    raise Stop(Check("gap", site), Detail(node, key if isinstance(key, tuple) else (key,)))


def halt(node: c.Halt, flags: Sequence[bool]) -> NoReturn:
    rules = tuple(rule for rule, flag in zip(node.rules, flags, strict=True) if flag)
    raise Stop(Check(node.kind, node.site, rules), Detail(node))


def watch(node: c.While, rounds: int, earlier: Any, now: Any) -> Any:
    """Brent's test for a cycle, in a loop without decisions. Returns the snapshot to compare with next."""
    if now == earlier:
        raise Stop(Check("loop", node.site), Detail(node))
    return earlier if rounds & (rounds - 1) else now


def narrow(candidates: list[Value], keys: list[int], highest: bool) -> list[Value]:
    best = max(keys) if highest else min(keys)
    return [candidate for candidate, key in zip(candidates, keys, strict=True) if key == best]


def distance(board: Board, start: int, goal: int, passable: list[int]) -> Value:
    return board.distances(start, passable).get(goal)
