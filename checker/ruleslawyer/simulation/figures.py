"""What `simulate` returns: plain data, all in the game's own names. Every interval is one of 95%."""

from dataclasses import asdict, dataclass
from typing import Any

from ruleslawyer.results import FORMAT, Line

OUTCOMES = WON, LOST, EXHAUSTED, STOPPED, UNFINISHED = "won", "lost", "exhausted", "stopped", "unfinished"
FEW_PLAYS = 50
SOMETIMES_BEST, NEVER_WORTH_TAKING, UNCLEAR = "sometimes best", "never worth taking", "unclear"


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Mean:
    """A mean of fewer than two values has no interval."""

    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Length:
    """Of the plays that came to an end. `counts` holds each length with its number of plays."""

    unit: str
    mean: Mean
    shortest: int
    median: int
    longest: int
    counts: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Setting:
    """The plays in which one parameter had one value. `role` is option, reading or unknown."""

    name: str
    value: str
    role: str
    won: Rate
    seats: dict[str, Rate]
    teams: dict[str, Rate]
    moves: Mean | None


@dataclass(frozen=True)
class Ending:
    """A rule that ends the game, or else a `statement` that does, within that rule."""

    rule: str
    statement: str
    file: str
    line_number: int
    rate: Rate


@dataclass(frozen=True)
class Fault:
    """It has the number that `check` gives it. `line` is one of the plays that met it, replayed."""

    number: str
    kind: str
    rules: tuple[str, ...]
    title: str
    file: str
    line_number: int
    accepted: str | None
    rate: Rate
    line: Line | None


@dataclass(frozen=True)
class Option:
    """An action or, with a `name`, one value of an argument or a choice.

    `taken` is out of the decisions at which it was open. For one that is never worth taking, `cost` is the
    chance of winning that it gave away, over the decisions at which it was `tried`.
    """

    rule: str
    name: str
    value: str
    taken: Rate
    worth: str
    tried: int
    cost: Mean | None


@dataclass(frozen=True)
class Simulation:
    """A seat's rate is out of the plays that it took part in. `shared` are the wins of several seats."""

    title: str
    plays: int
    seed: int
    players: dict[str, str]
    playouts: int
    max_moves: int
    outcomes: dict[str, Rate]
    seats: dict[str, Rate]
    shared: dict[str, Rate]
    teams: dict[str, Rate]
    by_setting: tuple[Setting, ...]
    lengths: tuple[Length, ...]
    endings: tuple[Ending, ...]
    faults: tuple[Fault, ...]
    options: tuple[Option, ...]
    unused: tuple[str, ...]
    assumptions: tuple[str, ...]
    omitted: tuple[str, ...]
    settings: dict[str, str]
    errata: tuple[str, ...]
    notes: tuple[str, ...]
    stopped: str

    @property
    def exit_status(self) -> int:
        return 3 if self.stopped else 0

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}
