"""What `check` and `ask` return: plain data, all in the game's own names."""

from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT = 1
NOTES = ("dead", "unbounded")  # the kinds of finding that are no fault
SEVERITIES = ("high", "medium", "low")  # gravest first
UNKNOWN = "unknown"
NOT_ASKED = "not asked"
INVENTED, ASSUMED = "invented", "assumed"  # the openings of a line that are not the printed one


@dataclass(frozen=True)
class Pick:
    """A `roll`, `draw`, `choice` or `tie` within a step, or the `only` candidate.

    `chance` is that of a roll or a draw, such as "1/6". `seat` is the one that made a choice.
    """

    name: str
    value: str
    kind: str
    chance: str | None = None
    seat: str = ""


@dataclass(frozen=True)
class Change:
    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Step:
    action: str
    arguments: dict[str, str]
    picks: tuple[Pick, ...]
    changes: tuple[Change, ...]
    day: str = ""
    player: str = ""
    seat: str = ""  # whose move it is
    told: str = ""  # the move with its rolls and choices, in the game's words
    effects: tuple[str, ...] = ()  # its changes, as sentences
    when: str = ""  # its day or round, as a heading


@dataclass(frozen=True)
class Passage:
    """A day or a stretch of a line, in the game's words."""

    heading: str
    sentences: tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """Steps that were replayed. A play's first step is `setup`.

    `start` is the state before the first step; a cell left out is none, false, 0 or its lowest value.
    `chosen` is the part of it that the rules leave free. `chance` is that of all its rolls and draws.
    `winners` are given if seats have played to an end; a draw has none.
    `opening` is `invented` if the file leaves starting values free, `assumed` if its set-up uses stand-ins.
    """

    settings: dict[str, str]
    start: dict[str, str]
    chosen: dict[str, str]
    steps: tuple[Step, ...]
    chance: str
    winners: tuple[str, ...] | None = None
    opening: str = ""
    story: tuple[Passage, ...] = ()


@dataclass(frozen=True)
class Citation:
    """A declaration: its card, its text, its `says` sentence, and its lines in the rulebook."""

    name: str
    kind: str
    card: str
    file: str
    line: int
    text: str
    says: str = ""
    source_lines: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Account:
    """A finding in the game's words. All but `cells` and `moment` are whole sentences.

    `situation` tells the `cells` that decide the fault, at the moment of the fault, and `when` what is going
    on then. `moment` holds what the line's last step has changed by then.
    """

    question: str
    problem: str
    outcomes: tuple[str, ...] = ()
    situation: tuple[str, ...] = ()
    when: str = ""
    settings: tuple[str, ...] = ()
    cells: dict[str, str] = field(default_factory=dict)
    moment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    """`evidence` is `played`, `proved` or `position`; the last is only a suspicion.

    `number` survives edits to the file. `cause` is the place of the expression at fault, which findings
    may share. `needs` are the parameter values that the line needs, and `situation` the facts that matter
    before its last step. A tie's `candidates` are spaces of `board`, if that is given.
    `seats` are those that tie for a win, or that win in no play.
    """

    number: str
    kind: str
    rules: tuple[str, ...]
    cards: tuple[str, ...]
    evidence: str
    severity: str
    title: str
    message: str
    file: str
    line_number: int
    cause: str
    citations: tuple[Citation, ...] = ()
    needs: dict[str, str] = field(default_factory=dict)
    situation: dict[str, str] = field(default_factory=dict)
    line: Line | None = None
    candidates: tuple[str, ...] = ()
    board: str = ""
    assumptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    accepted: str | None = None  # the reason
    seats: tuple[str, ...] = ()
    account: Account = field(default_factory=lambda: Account("", ""))


@dataclass(frozen=True)
class Checked:
    """A check without a finding. `reason` says how it was cleared, or how far each engine got."""

    number: str
    kind: str
    rules: tuple[str, ...]
    file: str
    line_number: int
    reason: str


@dataclass(frozen=True)
class Row:
    """The answer under some settings. Each setting lists the values that it may have."""

    settings: dict[str, tuple[str, ...]]
    answer: str


@dataclass(frozen=True)
class Estimate:
    """A sampled chance with its 95% interval: a lower bound on best play, under `settings`."""

    chance: float
    low: float
    high: float
    plays: int
    policy: str
    settings: dict[str, str]


@dataclass(frozen=True)
class Bounds:
    """A seat's chance lies between these fractions or decimals, under `settings` as a row has them."""

    low: str
    high: str
    settings: dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Attempt:
    """The best position that a failed search reached on one day."""

    day: str
    moves: int
    position: dict[str, str]  # what has changed since the set-up
    unmet: tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    reason: str
    line: Line | None = None
    table: tuple[Row, ...] = ()
    estimate: Estimate | None = None
    attempts: tuple[Attempt, ...] = ()
    assumptions: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    name: str = ""
    expected: str | None = None
    failed: bool = False  # a saved question met a fault of its own, which `reason` gives
    bounds: tuple[Bounds, ...] = ()
    cycle: tuple[int, ...] = ()  # the places, among the line's steps, of the moves that can be repeated

    @property
    def settled(self) -> bool:
        return self.answer != UNKNOWN and all(row.answer != UNKNOWN for row in self.table)

    @property
    def as_expected(self) -> bool | None:
        """None while what is unsettled could go either way."""
        if self.failed:
            return False
        if self.expected is None or self.settled:
            return self.expected in (None, self.answer)
        known = {row.answer for row in self.table} - {UNKNOWN}
        if self.expected == "depends":
            return True if len(known) > 1 else None
        return False if known - {self.expected} else None

    @property
    def exit_status(self) -> int:
        return 1 if self.as_expected is False else 0 if self.settled else 3

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


@dataclass(frozen=True)
class Result:
    """`unprinted` lists what the rulebook relies on and leaves out. `stopped` says why a run ended early."""

    title: str
    findings: tuple[Finding, ...]
    cleared: tuple[Checked, ...]
    undecided: tuple[Checked, ...]
    expectations: tuple[Answer, ...] = ()
    assumptions: tuple[str, ...] = ()
    unprinted: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)
    errata: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    stopped: str = ""
    seats: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        met = [answer.as_expected for answer in self.expectations]
        if False in met or any(f.kind not in NOTES and f.accepted is None for f in self.findings):
            return 1
        return 3 if self.undecided or None in met else 0

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}
