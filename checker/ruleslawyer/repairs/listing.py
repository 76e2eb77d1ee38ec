"""What `coverage --repairs` returns, and the `printed` lines that keep a safeguard out of it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ruleslawyer.api import Rules
from ruleslawyer.explain import narration
from ruleslawyer.front.lexer import Source, line_words
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quotes import quoted_words
from ruleslawyer.repairs.plan import Trial
from ruleslawyer.repairs.safeguards import KINDS, Cited
from ruleslawyer.repairs.variants import Workshop
from ruleslawyer.results import FORMAT, Finding
from ruleslawyer.rulebook.coverage import coverage
from ruleslawyer.rulebook.text import Rulebook, Stretches
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.stack import deep_stack

DECIDES = "It decides something in play. No new fault was met without it."
NOT_MET = "No new fault was met without it."
IDLE = "No play was found in which it comes into question."
NOT_TRIED = "It was not tried: the run ended first, or no engine in use can play this game without it."
_PLAYED_OUT = "Every line was played without it, and none meets a new fault."
_PRINTED = "The file confirms it with `printed`."


@dataclass(frozen=True)
class Entry:
    """One safeguard. `source` is the rulebook's text at `source_lines`, and `fault` appears without it."""

    kind: str
    rule: str
    quote: str
    detail: str
    file: str
    line_number: int
    card: str
    says: str
    source_lines: Stretches
    source: tuple[str, ...]
    reason: str = ""
    fault: Finding | None = None


@dataclass(frozen=True)
class Stale:
    """A quote in a `printed` line that fits no safeguard."""

    rule: str
    quote: str
    file: str
    line_number: int


@dataclass(frozen=True)
class Repairs:
    title: str
    repairs: tuple[Entry, ...] = ()
    undecided: tuple[Entry, ...] = ()
    cleared: tuple[Entry, ...] = ()
    printed: tuple[Entry, ...] = ()
    stale: tuple[Stale, ...] = ()
    assumptions: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    stopped: str = ""

    @property
    def exit_status(self) -> int:
        return 1 if self.repairs else 3 if self.undecided or self.stopped else 0

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


@deep_stack()
def repairs(
    rules: Rules, effort: Effort, book: Rulebook | None = None, skipped: Sequence[str] = ()
) -> Repairs:
    """`skipped` are patterns of the files to leave alone."""
    game, sources = rules.game, rules.names.sources
    shop = Workshop(game, sources, rules.request.boards)

    def is_kept(file: str) -> bool:
        return not any(map(Path(file).match, skipped))

    quotes = [(d.syntax.parts[0].text, x) for d in rules.names.of_kind("printed") for x in d.syntax.parts[1:]]
    fitting = {quote: set(_fitting(name, quote, shop.cited)) for name, quote in quotes}
    confirmed = set[int]().union(*fitting.values())
    numbers = [n for n, one in enumerate(shop.cited) if is_kept(one.declaration.origin.span.file)]
    trial, stopped = Trial(shop, [n for n in numbers if n not in confirmed], effort), ""
    if trial.numbers:
        trial.lay_out()
        stopped = trial.queue.run()
    links = book and coverage((x for x in game.headings if is_kept(x.span.file)), book)
    needed = trial.needed
    groups: dict[str, list[Entry]] = {"repairs": [], "undecided": [], "cleared": [], "printed": []}
    for number in numbers:
        entry = _entry(shop.cited[number])
        if book and links:
            now = links.place(entry.source_lines)
            entry = replace(entry, source_lines=now or entry.source_lines, source=book.quote(now))
        if number in confirmed:
            groups["printed"].append(replace(entry, reason=_PRINTED))
        elif number in needed:
            groups["repairs"].append(replace(entry, fault=_without_switches(needed[number].found.finding)))
        elif number in trial.settled and not trial.settled[number].problem:
            groups["cleared"].append(replace(entry, reason=_PLAYED_OUT))
        else:
            groups["undecided"].append(replace(entry, reason=_why_open(trial, number)))
    failures = (f"Some safeguards are undecided because {x}." for x in dict.fromkeys(trial.queue.failures))
    return Repairs(
        game.title,
        repairs=tuple(sorted(groups["repairs"], key=lambda entry: KINDS.index(entry.kind))),
        undecided=tuple(groups["undecided"]),
        cleared=tuple(groups["cleared"]),
        printed=tuple(groups["printed"]),
        stale=tuple(Stale(name, x.text, x.span.file, x.span.line) for name, x in quotes if not fitting[x]),
        assumptions=narration.assumptions(game),
        omitted=narration.omissions(game),
        notes=(*game.remarks, *trial.ledger.notes, *failures),
        stopped=stopped,
    )


def _fitting(name: str, quote: Syntax, cited: Sequence[Cited]) -> Iterator[int]:
    words, is_start = quoted_words(quote)
    for number, one in enumerate(cited):
        if name in (one.declaration.name, one.name):
            own = [word.text for word in line_words(Source("", [one.safeguard.quote]), 1)]
            if own == words or is_start and own[: len(words)] == words:
                yield number


def _entry(cited: Cited) -> Entry:
    safeguard, origin = cited.safeguard, cited.origin
    heading, says, span = origin.heading, origin.says, safeguard.at.span
    link = (says and says.link) or (heading and heading.link)
    return Entry(
        kind=safeguard.kind,
        rule=cited.name,
        quote=safeguard.quote,
        detail=safeguard.detail,
        file=span.file,
        line_number=span.line,
        card=heading.title if heading else "",
        says=says.title if says else "",
        source_lines=link.stretches if link else (),
        source=(),
    )


def _why_open(trial: Trial, number: int) -> str:
    played, forks = trial.played.get(number), trial.forks[number]
    if number in trial.settled:
        return f"The rules do not load without it. {trial.settled[number].problem}"
    if not played or played.is_idle and forks:
        return NOT_TRIED
    return IDLE if played.is_idle else DECIDES if any(fork.differs for fork in forks) else NOT_MET


def _without_switches(finding: Finding) -> Finding:
    def own(settings: dict[str, str]) -> dict[str, str]:
        return {name: value for name, value in settings.items() if not name.startswith("(")}

    line = finding.line and replace(finding.line, settings=own(finding.line.settings))
    return replace(finding, needs=own(finding.needs), line=line, accepted=None)
