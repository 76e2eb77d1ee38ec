"""The game's names. Each is resolved on first use, so that order does not matter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from math import prod
from pathlib import Path

from ruleslawyer import limits
from ruleslawyer.errors import Problem, RulesError, Span, refusal
from ruleslawyer.front.cards.places import Place
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Frame
from ruleslawyer.front.flows.flow import Flow
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.size import GiveUp
from ruleslawyer.front.sources import Declaration, Sources
from ruleslawyer.model import code as c
from ruleslawyer.model.game import ENDED, Seats
from ruleslawyer.model.parts import Board, Site, Variable
from ruleslawyer.model.types import Sort, Type, Value


@dataclass(frozen=True)
class Die:
    type: Type
    weights: tuple[int, ...]


@dataclass(frozen=True)
class Table:
    """A fixed table. One that depends on parameters is computed by `routine`."""

    indices: tuple[Type, ...]
    type: Type
    entries: Mapping[tuple[int, ...], c.Constant]
    routine: c.Routine | None = None

    @property
    def complete(self) -> bool:
        return len(self.entries) == prod(index.size for index in self.indices)


@dataclass(frozen=True)
class BoardTables:
    board: Board
    columns: Mapping[str, Callable[[], Table]]  # typed when used: a column of remarks is no error
    distances: Callable[[], Table]
    distances_at: Callable[[int], Table]  # from one space
    require_links: Callable[[], None]  # refuses if the file seems to hold links that were not read
    link_rows: tuple[Frame, Layout] | None = None  # what the file says of each link


@dataclass(frozen=True)
class Rows:
    """What a `table` declares. With a `board`, its rows are that board's links."""

    type: Type
    columns: Mapping[str, Callable[[], Table]]
    board: Board | None = None


Entity = Type | Die | Table | BoardTables | Rows | Variable | c.Expr | c.Routine


class Names:
    def __init__(self, sources: Sources, board_files: Mapping[str, Path], resolve: Resolver) -> None:
        self.sources = sources
        self.board_files = board_files
        self.declarations = {d.name: d for d in sources.declarations if d.name and not d.key[0]}
        self.values: dict[str, list[Sort]] = defaultdict(list)  # the enums that have each value name
        # The names of rows are kept apart, so that a data file takes no name from the rules.
        self.row_names: dict[str, list[Sort]] = defaultdict(list)
        self.declared_columns: list[Callable[[], Table]] = []  # these are checked even if they are not used
        self.data: list[str] = []  # a digest of each data file
        self.remarks: list[str] = []
        self.variables: list[Variable] = [ENDED]
        self.cells_used = {False: len(ENDED.cells), True: 0}  # by whether they are parameters
        self.table_cells = 0
        self.meter = sources.meter
        self.starting: list[c.Statement] = []  # starting values that depend on parameters
        self.sites = [Site((), sources.span), Site((), Span("question")), Site(("setup",), sources.span)]
        self.uses: dict[str, set[str]] = defaultdict(set)
        self.problems: list[Problem] = []
        self.endings: c.Routine | None = None
        self.seats: Seats | None = None
        self.flows: dict[str, Flow] = {}
        self.secrets: dict[Variable, int | None] = {}
        self.places: dict[str, Place] = {}  # decks, hands, piles and rows
        self.invariants: list[c.Expr] = []
        self._rules: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
        for rule in self.of_kind("case", "reaction"):
            self._rules[rule.kind, rule.subject.text].append(rule)
        self._resolve = resolve
        self._entities: dict[str, Entity | None] = {}
        self._depths: dict[str, int] = {}
        self._waiting: list[str] = []
        self._users = [""]

    def kind(self, name: str) -> str:
        """The word that declares `name`, or nothing."""
        declaration = self.declarations.get(name)
        return declaration.origin.kind if declaration else "event" if name == "setup" else ""

    def entity(self, name: str, used_at: Span) -> Entity:
        self.note_use(name)
        if name not in self._entities:
            self._entities[name] = self._first_use(name, used_at)
        if (entity := self._entities[name]) is None:
            raise RulesError()  # its own problem is already listed
        return entity

    def _first_use(self, name: str, used_at: Span) -> Entity | None:
        if name in self._waiting:
            circle = " -> ".join([*self._waiting[self._waiting.index(name) :], name])
            mend = (
                "Write a chain reaction as a `while`."
                if self.kind(name) in ("event", "flow")
                else "Break the circle."
            )
            raise refusal(used_at, f"`{name}` reaches itself: {circle}.", mend)
        if len(self._waiting) > limits.WAITING:
            raise refusal(used_at, f"Declarations need one another past the limit of {limits.WAITING} deep.")
        entity = None
        self._waiting.append(name)
        with self.collecting(), self.inside(name):
            entity = self._resolve(self, name)
        self._waiting.pop()
        below = max((self._depths.get(used, 0) for used in self.uses[name]), default=0)
        self._depths[name] = below + 1 if isinstance(entity, c.Routine) else below
        if self._depths[name] > limits.CALL_DEPTH:
            raise refusal(
                used_at, f"`{name}` calls through more than the limit of {limits.CALL_DEPTH} levels."
            )
        return entity

    def note_use(self, name: str) -> None:
        self.uses[self._users[-1]].add(name)

    def site(self, rules: tuple[str, ...], span: Span, subject: str) -> int:
        self.sites.append(Site(rules, span, subject))
        return len(self.sites) - 1

    def add_state(self, name: str, indices: tuple[Type, ...], type_: Type, start: Value = None) -> Variable:
        """A state that the lowering needs. One whose name is in brackets is never shown."""
        cells = prod(index.size for index in indices)
        state = Variable(name, "state", indices, type_, self.cells_used[False], (start,) * cells)
        self.cells_used[False] += cells
        self.variables.append(state)
        return state

    def add_enum(self, name: str, labels: list[str], at: Syntax) -> Type:
        sort = Sort(name, tuple(labels))
        for label in labels:
            if sort in self.values[label]:
                raise refusal(at.span, f"`{label}` is listed twice.", "Remove one.")
            self.add_value(sort, label, at)
        return Type(sort, range(len(labels)), name=name)

    def add_rows(self, name: str, labels: Sequence[str]) -> Type:
        sort = Sort(name, tuple(labels))
        for label in labels:
            self.row_names[label].append(sort)
        return Type(sort, range(len(labels)), name=name)

    def sorts_of(self, label: str) -> list[Sort]:
        return [*self.values.get(label, ()), *self.row_names.get(label, ())]

    def named_sorts(self) -> list[Sort]:
        """Those of the enums, boards and tables."""
        sorts = dict.fromkeys(x for its in (*self.values.values(), *self.row_names.values()) for x in its)
        return [sort for sort in sorts if self.kind(sort.name) in ("enum", "board", "table")]

    def note_data(self, content: object) -> None:
        self.data.append(sha256(repr(content).encode(errors="replace")).hexdigest())

    def add_value(self, sort: Sort, label: str, at: Syntax) -> None:
        if other := self.declarations.get(label):
            message = f"`{label}` is declared twice; the other is at {other.origin.span}."
            self.problems.append(Problem(at.span, message, "Rename one of them."))
        self.values[label].append(sort)

    def statements_reached(
        self, roots: Iterable[str], calls: Container[str] = ("do", "start")
    ) -> Iterator[Syntax]:
        """All the text that these actions, events or flows may run, following these kinds of statement."""
        queue = list(roots)
        for name in queue:
            own = [self.declarations[name]] if name in self.declarations else []
            for declaration in (*own, *self.rules_of("reaction", name)):
                for node in declaration.syntax.walk():
                    yield node
                    if node.kind in calls and node.parts[0].text not in queue:
                        queue.append(node.parts[0].text)

    def of_kind(self, *kinds: str) -> list[Declaration]:
        return [declaration for declaration in self.sources.declarations if declaration.kind in kinds]

    def rules_of(self, kind: str, subject: str) -> list[Declaration]:
        return self._rules[kind, subject]

    @contextmanager
    def inside(self, name: str) -> Iterator[None]:
        """Names that are used meanwhile count as needed by `name`."""
        self._users.append(name)
        try:
            yield
        finally:
            self._users.pop()

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Lists a problem and goes on, so that several are shown at a time."""
        try:
            yield
        except RulesError as error:
            self.note(error)

    def note(self, error: RulesError) -> None:
        self.problems += error.problems
        if isinstance(error, GiveUp) or len(self.problems) >= limits.PROBLEMS:
            raise self._refusal(GiveUp) from None

    def raise_problems(self) -> None:
        if self.problems:
            raise self._refusal(RulesError)

    def _refusal(self, kind: type[RulesError]) -> RulesError:
        problems, self.problems = dict.fromkeys(self.problems), []
        ordered = sorted(problems, key=lambda p: (p.span.file, p.span.line, p.span.column))
        error = kind(*ordered[: limits.PROBLEMS])
        error.files = self.sources.files
        return error


def label_of(word: Syntax) -> str:
    """The name of a value, which may stand in quotes."""
    label = " ".join(word.text.split())
    if label in ("", "none") or len(label) > limits.NAME_LENGTH:
        raise refusal(
            word.span, "This cannot be a name.", f"Use 1 to {limits.NAME_LENGTH} characters, not `none`."
        )
    return label


Resolver = Callable[[Names, str], Entity]
