"""Results in the file's own names, with all their details, laid out for the terminal."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from textwrap import fill

from ruleslawyer.explain.words import (
    beginning,
    counted,
    ending,
    facts,
    is_play,
    numbered,
    odds,
    sampled,
    settings,
    turn,
)
from ruleslawyer.results import NOT_ASKED, NOTES, Answer, Checked, Finding, Line, Result, Row

WIDTH = 110
_MOST_ROWS = 30
_GROUPS = {
    "fault": "Faults",
    "note": "Notes",
    "suspicion": "Suspicions: possible in some position, but no play is known to get there",
    "accepted finding": "Accepted",
}


def wrapped(text: str, indent: int = 2) -> str:
    return fill(
        text,
        WIDTH,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 4),
        break_long_words=False,
        break_on_hyphens=False,
    )


def line(told: Line) -> Iterator[str]:
    if told.opening:
        yield f"  From {beginning(told)}:"
    if is_play(told) and told.chosen:
        yield wrapped(f"Start: {facts(told.chosen)}", 4)
    group = ("", "")
    for number, step in enumerate(told.steps, 0 if is_play(told) else 1):
        if (step.day, step.player) != group:
            group = step.day, step.player
            yield "    " + turn(*group)
        if number or step.picks or step.changes or len(told.steps) == 1:
            yield wrapped(numbered(number, step), 6 if any(group) else 4)
    if told.winners is not None:
        yield f"    {ending('won', told.winners)}"
    if told.chance != "1":
        yield f"    The chance of exactly these rolls and draws: {odds(told.chance)}."


def finding(found: Finding) -> Iterator[str]:
    yield f"{found.number}  {found.title}"
    yield wrapped(
        f"{found.file}:{found.line_number}"
        + "".join(f'  "{card}"' for card in found.cards)
        + f"  ({found.evidence})"
    )
    yield from (wrapped(f"{cited.name}: {cited.says}") for cited in found.citations if cited.says)
    yield wrapped(found.message)
    for label, values in (("Needs", found.needs), ("Situation", found.situation)):
        if values:
            yield wrapped(f"{label}: {facts(values)}")
    if found.line and found.line.steps:
        if not found.line.opening:
            yield "  From the set-up:" if found.evidence == "played" else "  From that position:"
        yield from line(found.line)
    yield from map(wrapped, found.notes)
    if found.accepted is not None:
        yield wrapped(f"Accepted: {found.accepted}")
    yield ""


def section(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    if not body:
        return []
    if body[-1]:
        body.append("")
    return [title, "-" * len(title), *body]


def _by_kind(checks: Sequence[Checked], with_reasons: bool) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for check in checks:
        reason = check.reason if with_reasons else ""
        groups[check.kind, reason].append("/".join(check.rules[:2]))
    for (kind, reason), names in sorted(groups.items()):
        text = f"{kind} ({len(names)})"
        if named := ", ".join(dict.fromkeys(filter(None, names))):
            text += f": {named}"
        if reason:
            text += f". {reason}"
        yield wrapped(text)


def group_of(found: Finding) -> str:
    if found.accepted is not None:
        return "accepted finding"
    if found.evidence == "position":
        return "suspicion"
    return "note" if found.kind in NOTES else "fault"


def expectation(given: Answer) -> str:
    if given.failed or given.answer == NOT_ASKED:
        return f"{given.name}: {given.answer}. {given.reason}"
    if given.as_expected:
        return f"{given.name}: {given.answer}, as expected"
    verdict = "not settled" if given.as_expected is None else "NOT as expected"
    return f'{given.name}: {given.answer}, {verdict} ("{given.expected}")'


def heading(done: Result) -> str:
    errata = f"errata: {', '.join(done.errata)}" if done.errata else ""
    under = "; ".join(filter(None, [facts(done.settings), errata]))
    return f"{done.title} ({under})" if under else done.title


def tally(done: Result) -> str:
    groups = Counter(map(group_of, done.findings))
    counts = (counted(groups[noun], noun) for noun in _GROUPS if groups[noun] or noun != "accepted finding")
    text = (
        f"{', '.join(counts)}; {counted(len(done.cleared), 'check')} cleared, {len(done.undecided)} undecided"
    )
    for met, fate in ((False, "not as expected"), (None, "not settled")):
        if count := sum(given.as_expected is met for given in done.expectations):
            text += f"; {counted(count, 'saved question')} {fate}"
    return f"{text}."


def result(done: Result) -> str:
    lines = [heading(done), ""]
    for noun, title in _GROUPS.items():
        lines += section(title, (text for x in done.findings if group_of(x) == noun for text in finding(x)))
    lines += section("Undecided", _by_kind(done.undecided, with_reasons=True))
    lines += section("Cleared", _by_kind(done.cleared, with_reasons=False))
    lines += section("Saved questions", (wrapped(expectation(given)) for given in done.expectations))
    lines += basis(done.assumptions, done.omitted)
    lines += section("Not printed in the rulebook", map(wrapped, done.unprinted))
    return "\n".join([*lines, *done.notes, *filter(None, [done.stopped]), tally(done)])


def basis(assumptions: Sequence[str], omitted: Sequence[str]) -> list[str]:
    return section("Assumed", map(wrapped, assumptions)) + section("Left out", map(wrapped, omitted))


def _line_with_settings(told: Line) -> Iterator[str]:
    if told.settings:
        yield wrapped(f"With {facts(told.settings)}:")
    yield from line(told)


def _cycle(told: Line, cycle: Sequence[int], is_named: bool) -> Iterator[str]:
    if cycle:
        last = "move comes" if len(cycle) == 1 else f"{len(cycle)} moves come"
        yield f"  The last {last} back to the same position, and can be repeated:"
    # A line that is asked for in play has lost its first step, so they are counted from the end.
    for place in range(len(told.steps) - len(cycle), len(told.steps)):
        step, number = told.steps[place], place if is_play(told) else place + 1
        yield wrapped(numbered(number, step) if is_named else step.told or "Play goes on.", 4)


def answer(
    given: Answer,
    said: Callable[[str], str] = str,
    tell: Callable[[Line], Iterable[str]] = _line_with_settings,
) -> str:
    """`said` rewords the sentences that quote the file's names."""
    exact = "/" in given.answer and odds(given.answer) != given.answer
    lines = [
        f"{given.question}: {given.answer}" + (f" ({odds(given.answer)})" if exact else ""),
        wrapped(said(given.reason)),
    ]
    lines += (wrapped(f"{row.answer}: {settings(row)}", 4) for row in given.table[:_MOST_ROWS])
    if hidden := given.table[_MOST_ROWS:]:
        lines.append(f"    and {len(hidden)} more rows, which --json lists")
    for known in given.bounds[:_MOST_ROWS]:
        under = f": {settings(Row(known.settings, given.answer))}" if known.settings else "."
        lines.append(wrapped(f"At least {known.low} and at most {known.high}{under}"))
    if guess := given.estimate:
        lines.append(wrapped(f"Sampled, as a lower bound on best play: {sampled(guess)}. {guess.policy}"))
    if given.line:
        lines += tell(given.line)
        lines += _cycle(given.line, given.cycle, is_named=tell is _line_with_settings)
    for attempt in given.attempts:
        day = f" on day {attempt.day}" if attempt.day else ""
        lines.append(
            wrapped(said(f"Best position{day}, after {attempt.moves} moves: {facts(attempt.position)}"))
        )
        if attempt.unmet:
            lines.append(wrapped(f"Still unmet: {'; '.join(attempt.unmet)}", 6))
    lines += (wrapped(said(note)) for note in given.notes)
    if given.as_expected is False:
        lines.append(f'  The file expects "{given.expected}".')
    return "\n".join([*lines, "", *basis(given.assumptions, given.omitted)]).rstrip()
