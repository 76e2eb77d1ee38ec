"""The declarations of a game in order: imports spliced in, headings attached, errata applied."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from ruleslawyer import limits
from ruleslawyer.errors import Problem, RulesError, Span, did_you_mean, refusal
from ruleslawyer.front import changes
from ruleslawyer.front.editions import Shelf, shown
from ruleslawyer.front.parser import Syntax, parse_file, parts_of
from ruleslawyer.front.size import GiveUp, Meter
from ruleslawyer.front.text import read_text
from ruleslawyer.front.unsaved import unsaved
from ruleslawyer.model.game import Erratum
from ruleslawyer.model.parts import Heading, Link, Origin
from ruleslawyer.results import SEVERITIES

RULES = ("case", "ending", "claim", "reaction", "cancel")
_UNNAMED = ("assume", "hint", "accept", "amend", "change", "printed", "phrase", "seats", "secret", "start")


@dataclass(frozen=True, eq=False)
class Declaration:
    syntax: Syntax
    origin: Origin
    folder: Path
    inner: tuple["Declaration", ...] = ()  # of an erratum or an `amend`

    @property
    def kind(self) -> str:
        return self.syntax.kind

    @property
    def name(self) -> str:
        return "" if self.kind in _UNNAMED else str(self.syntax.parts[0].text)

    @property
    def subject(self) -> Syntax:
        """The name of the ruling or event that a rule belongs to."""
        name: Syntax = self.syntax.parts[2].parts[0]
        return name

    @property
    def key(self) -> tuple[str, str]:
        """Questions and errata are never used by name in the rules, so each have names of their own."""
        return self.kind if self.kind in ("ask", "erratum") else "", self.name


@dataclass
class Sources:
    span: Span  # of the main file
    title: str = ""
    declarations: list[Declaration] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    errata: list[Erratum] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    amended_in: dict[str, str] = field(default_factory=dict)  # the file that last rewrote a declaration
    meter: Meter = field(default_factory=Meter)
    _sayings: dict[Span, tuple[Heading, str]] = field(default_factory=dict)  # the `says` lines inside flows
    shelf: Shelf = field(default_factory=Shelf)

    @classmethod
    def read(cls, path: Path, errata: Collection[str] = (), shelf: Shelf | None = None) -> "Sources":
        sources = cls(Span(shown(path), 1, 1), shelf=shelf or Shelf())
        found = list(sources._file(path, None))
        sources._refuse_twins(found)
        for stray in (declaration for declaration in found if declaration.kind == "change"):
            mend = "Put it in an `erratum` or an `amend`."
            sources.problems.append(Problem(stray.origin.span, "A change cannot stand alone.", mend))
        if sources.problems:
            raise RulesError(*sources.problems[: limits.PROBLEMS])
        sources._apply(found, errata)
        sources.title = sources.title or path.stem
        return sources

    def _file(self, path: Path, imported_at: Span | None) -> Iterator[Declaration]:
        if len(self.problems) >= limits.PROBLEMS or os.path.exists(path) and path.resolve() in self.files:
            return
        try:
            if (text := unsaved(path)) is None:
                text = read_text(path, imported_at)
            if len(self.files) >= limits.FILES and imported_at:
                raise refusal(imported_at, f"This import is past the limit of {limits.FILES} files.")
            self.files.append(path.resolve())
            parsed = parse_file(shown(path), text, self.meter)
            if not parsed and not imported_at:
                raise refusal(self.span, "There are no rules in this file.", "Check that it was saved.")
        except GiveUp:
            raise
        except RulesError as error:
            self.problems += error.problems
            return
        yield from self._cited(parsed, path.parent, None, is_main=imported_at is None)

    def _cited(
        self, nodes: list[Syntax], folder: Path, heading: Heading | None, is_main: bool = False
    ) -> Iterator[Declaration]:
        says, severity = None, ""
        for node in nodes:
            if node.kind == "title":
                self.title = node.parts[0].text if is_main or not self.title else self.title
            elif node.kind == "import":
                yield from self._file(self.shelf.locate(node.parts[0].text, folder), node.span)
            elif node.kind in ("card", "section", "assumed"):
                heading = self._heading(node)
            elif node.kind in ("omitted", "story"):
                self._heading(node)
            elif node.kind == "says":
                says, severity = self._heading(node), self._severity(node.part("severity"))
            else:
                kind = "rule" if node.kind in RULES else node.kind
                origin = Origin(kind, node.span, node.written, heading, says, severity)
                yield Declaration(node, origin, folder, self._inner(node, folder, heading))
                says, severity = None, ""
                for inner in () if node.kind in ("erratum", "amend") else node.walk():
                    if inner.kind == "says":
                        self._sayings[inner.span] = (
                            self._heading(inner),
                            self._severity(inner.part("severity")),
                        )

    def note_file(self, path: Path) -> None:
        """A data file, before it is read: one that is missing or faulty is still to be watched."""
        with suppress(OSError, ValueError, RuntimeError):  # reading it says what is wrong with the name
            if path.resolve() not in self.files:
                self.files.append(path.resolve())

    def moves(self) -> Iterator[Declaration]:
        """The actions inside flows, each cited as if it stood by itself under the flow's heading."""
        for flow in (d for d in self.declarations if d.kind == "flow"):
            blocks = (node.parts for node in flow.syntax.walk() if node.kind == "block")
            said = {b: self._sayings[a.span] for x in blocks for a, b in pairwise(x) if a.kind == "says"}
            cited = {}
            for step in (node for node in flow.syntax.walk() if node.kind in ("step", "action")):
                for move in (move for move in moves_of(step) if move not in cited):
                    says, severity = (
                        said.get(move) or said.get(step) or (flow.origin.says, flow.origin.severity)
                    )
                    cited[move] = Origin(
                        "action", move.span, move.written, flow.origin.heading, says, severity
                    )
            yield from (Declaration(move, origin, flow.folder) for move, origin in cited.items())

    def _inner(self, node: Syntax, folder: Path, heading: Heading | None) -> tuple[Declaration, ...]:
        if node.kind not in ("erratum", "amend"):
            return ()
        parts = node.parts[-1].parts
        for part in parts:
            if part.kind in ("erratum", "amend", "import", "title"):
                self.problems.append(
                    Problem(part.span, f"This cannot stand in an `{node.kind}`.", "Move it out.")
                )
                return ()
        inner = tuple(self._cited(parts, folder, heading))
        self._refuse_twins(list(inner))
        return inner

    def _heading(self, node: Syntax) -> Heading:
        title, link = node.parts[0].text, node.part("link")
        self.headings.append(Heading(node.kind, title, node.span, self._link(link) if link else None))
        return self.headings[-1]

    def _link(self, node: Syntax) -> Link:
        *parts, mark = node.parts
        stretches = tuple((int(a.text), int((b or a).text)) for a, b in (part.parts for part in parts))
        if any(not 1 <= first <= last for first, last in stretches):
            self.problems.append(
                Problem(node.span, "Lines count from 1 and run upwards.", "Write `lines 3..5`.")
            )
        return Link(stretches, mark.text if mark else "")

    def _severity(self, node: Syntax | None) -> str:
        if node and node.word not in SEVERITIES:
            self.problems.append(
                Problem(node.span, "There is no such severity.", "Write high, medium or low.")
            )
        return node.word if node else ""

    def _refuse_twins(self, declarations: list[Declaration]) -> None:
        seen: dict[tuple[str, str], Declaration] = {}
        for declaration in declarations:
            first = seen.setdefault(declaration.key, declaration)
            if declaration.name and first is not declaration:
                message = f"`{declaration.name}` is declared twice; the first is at {first.origin.span}."
                self.problems.append(Problem(declaration.origin.span, message, "Rename one of them."))

    def _apply(self, found: list[Declaration], wanted: Collection[str]) -> None:
        errata = [declaration for declaration in found if declaration.kind == "erratum"]
        names = [erratum.name for erratum in errata]
        for name in wanted:
            if name != "all" and name not in names:
                known = f"The errata are: {', '.join(names) or 'none'}."
                raise refusal(
                    Span("--apply"), f"There is no erratum `{name}`.", did_you_mean(name, names, known)
                )
        self.declarations = [d for d in found if d.kind not in ("erratum", "amend")]
        for block in (d for d in found if d.kind == "amend"):
            self._amend([block])
        declared = self._declared()
        self.errata = [_erratum(block, "all" in wanted or block.name in wanted, declared) for block in errata]
        self._amend([block for block, erratum in zip(errata, self.errata, strict=True) if erratum.applied])

    def _declared(self) -> dict[str, Syntax]:
        return {d.name: d.syntax for d in self.declarations if d.name and not d.key[0]}

    def _amend(self, blocks: list[Declaration]) -> None:
        """Whole declarations go first, so that no `change` is lost to one."""
        places = {d.key: place for place, d in enumerate(self.declarations) if d.name}
        inner = [(new, block) for block in blocks for new in block.inner]
        for new, block in inner:
            if new.key in places:
                old = self.declarations[places[new.key]].origin
                # An erratum rewords a card, so the rule is still cited to that card.
                if block.kind == "erratum":
                    origin = replace(new.origin, heading=old.heading, says=new.origin.says or old.says)
                    new = replace(new, origin=origin)
                self.declarations[places[new.key]] = new
                self.amended_in[new.name] = block.origin.span.file
            elif new.kind != "change":
                if new.name:
                    places[new.key] = len(self.declarations)
                self.declarations.append(new)
        declared, edits = self._declared(), defaultdict(list)
        for new, block in inner:
            if new.kind == "change":
                edits[places["", changes.owner(new.syntax, declared)]].append((new, block))
        for place, its in edits.items():
            self.declarations[place] = self._changed(self.declarations[place], its)
            self.amended_in[self.declarations[place].name] = its[-1][1].origin.span.file

    def _changed(self, old: Declaration, edits: list[tuple[Declaration, Declaration]]) -> Declaration:
        authored = [(change.syntax, block.name or block.kind) for change, block in edits]
        syntax = changes.changed(old.syntax, authored, self.meter)
        for says in (x for x in syntax.walk() if x.kind == "says" and x.span not in self._sayings):
            self._sayings[says.span] = self._heading(says), self._severity(says.part("severity"))
        origin = replace(old.origin, text=syntax.written)
        for change, block in edits:
            origin = replace(origin, says=change.origin.says or origin.says)
            if block.kind == "amend" and change.origin.assumed:  # results have to name the assumption
                origin = replace(origin, heading=change.origin.heading)
        return replace(old, syntax=syntax, origin=origin)


def moves_of(step: Syntax) -> list[Syntax]:
    """The actions that a step offers, if it holds nothing else. Any other step is one move itself."""
    block = step.part("block")
    lines = [line for line in parts_of(block) if line.kind != "says"]
    is_menu = step.kind == "step" and lines and all(line.kind == "action" for line in lines)
    return lines if is_menu else [step]


def _erratum(declaration: Declaration, applied: bool, declared: dict[str, Syntax]) -> Erratum:
    _, wording, mends, _ = declaration.syntax.parts
    mended = tuple(tuple(part.word.split()) for part in mends.parts) if mends else ()
    touched = [inner.name for inner in declaration.inner if inner.name]
    for inner in declaration.inner:
        if inner.kind == "assume":
            touched += [node.parts[0].text for node in inner.syntax.walk() if node.kind == "reference"]
        elif inner.kind == "change":
            touched += changes.owners(inner.syntax, declared)
            touched += [name.text for name in inner.syntax.parts[0].parts if name]
    changed = tuple(dict.fromkeys(touched))
    return Erratum(declaration.name, wording.text, mended, changed, declaration.origin, applied)
