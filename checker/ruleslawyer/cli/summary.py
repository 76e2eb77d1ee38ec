"""Results in the game's words, laid out for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from ruleslawyer.cli import terminal
from ruleslawyer.cli.terminal import WIDTH, section, wrapped
from ruleslawyer.explain import stories, summaries, words
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.results import NOT_ASKED, SEVERITIES, Answer, Finding, Line, Result

_SCREEN = 120  # lines
_TITLES = {
    "fault": "Faults, worst first",
    "suspicion": "Suspicions: no play is known to get there",
    "note": "Notes",
    "accepted finding": "Accepted",
}


def result(done: Result, book: Phrasebook) -> str:
    """As full as fits a screen. Whatever is left out, every finding keeps a line."""
    for room in (2, 1, 0):
        if len(lines := "\n".join(_result(done, book, room)).split("\n")) <= _SCREEN:
            break
    return "\n".join(lines)


def _result(done: Result, book: Phrasebook, room: int) -> Iterator[str]:
    yield from (terminal.heading(done), "")
    for title, texts in (("Assumed", done.assumptions), ("Left out", done.omitted)):
        if room > 1:
            yield from section(title, (_clipped(text, 2) for text in texts))
        elif texts:
            yield from (_clipped(f"{title}, {len(texts)} in all: {'; '.join(texts)}", 0), "")
    for noun, title in _TITLES.items():
        group = [found for found in done.findings if terminal.group_of(found) == noun]
        group.sort(key=lambda found: SEVERITIES.index(found.severity))
        yield from section(title, (line for found in group for line in _in_brief(found, room > 0)))
    unmet = [given for given in done.expectations if not given.as_expected or given.answer == NOT_ASKED]
    yield from section("Saved questions", (wrapped(book.spoken(terminal.expectation(x))) for x in unmet))
    if kinds := Counter(check.kind for check in done.undecided):
        named = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
        yield wrapped(f"Undecided, which is no pass: {named}. `--effort deep` tries harder.", 0)
    yield from (wrapped(note, 0) for note in (*done.notes, *filter(None, [done.stopped])))
    if done.findings:
        yield "`ruleslawyer explain GAME NUMBER` tells one finding in full, and `--details` shows everything."
    yield terminal.tally(done)


def _clipped(text: str, indent: int) -> str:
    return " " * indent + shorten(text, WIDTH - indent, placeholder=" ...")


def _in_brief(found: Finding, has_room: bool) -> Iterator[str]:
    told, cards = found.account, "; ".join(shorten(card, 30, placeholder="...") for card in found.cards[:2])
    head = f"{found.number}  {f'[{cards}] ' if cards else ''}{told.question}"
    if has_room and len(head) > WIDTH:
        yield from wrapped(shorten(head, 2 * WIDTH - 20, placeholder=" ..."), 0).split("\n")[:2]
        return
    yield head if len(head) <= WIDTH else _clipped(head, 0)
    if has_room:
        yield _clipped(" ".join(told.situation or [told.problem]), 4)


def finding(found: Finding, book: Phrasebook, has_seats: bool) -> Iterator[str]:
    told = found.account
    yield from (wrapped(f"{found.number}  {told.question}", 0), wrapped(summaries.kind(found, has_seats)), "")
    cited = (
        f"{x.card or book.rule(x.name)}: {x.says or book.rule(x.name)} ({x.file}:{x.line})"
        for x in found.citations
    )
    yield from section("The cards", map(wrapped, cited))
    yield from section(
        "The situation", map(wrapped, filter(None, [" ".join(told.settings), *told.situation, told.when]))
    )
    yield from section(
        "What goes wrong", map(wrapped, [told.problem, *told.outcomes, *map(book.spoken, found.notes)])
    )
    if found.line and found.line.steps:
        yield from section(f"How to get there from {words.beginning(found.line)}", story(found.line))
    if found.accepted is not None:
        yield from section("Accepted", [wrapped(found.accepted)])
    yield from terminal.basis(found.assumptions, ())


def story(line: Line) -> Iterator[str]:
    for passage in line.story:
        if passage.heading:
            yield f"  {passage.heading}"
        texts: Sequence[str] = (
            [" ".join(passage.sentences)] if len(line.steps) > stories.SHORT else passage.sentences
        )
        yield from (wrapped(text, 4 if passage.heading else 2) for text in texts)
    if line.winners is not None:
        yield f"  {words.ending('won', line.winners)}"
    if line.chance != "1":
        yield f"  The chance of exactly these rolls and draws: {words.odds(line.chance)}."


def answer(given: Answer, book: Phrasebook) -> str:
    def line(told: Line) -> Iterator[str]:
        if settings := book.settings(told.settings):
            yield wrapped(" ".join(settings))
        if told.opening:
            yield f"  From {words.beginning(told)}:"
        yield from story(told)

    return terminal.answer(given, book.spoken, line)
