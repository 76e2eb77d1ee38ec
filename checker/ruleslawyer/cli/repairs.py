"""`ruleslawyer coverage --repairs`"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ruleslawyer.cli import terminal
from ruleslawyer.cli.console import show, show_json
from ruleslawyer.cli.options import TOO_LATE, effort_of, prepared, rules_of
from ruleslawyer.cli.terminal import section, wrapped
from ruleslawyer.explain.phrasebook import Phrasebook, sentence
from ruleslawyer.explain.words import counted, numbered
from ruleslawyer.repairs.listing import Entry, Repairs, repairs
from ruleslawyer.results import Finding
from ruleslawyer.rulebook.text import Rulebook, written

_LAST_STEPS = 3
_ADVICE = """\
Read each beside the text. If the text says it, or it only keeps the file's books, copy its `printed` line
into your rules, without the quotes that you doubt. Otherwise take it out of the rule, so that `check` finds
the fault, and put it back in an erratum:

    erratum NAME "the sentence that the rulebook lacks" mends KIND RULE:
        change RULE when CONDITION                      # a guard; also `where`, or `at "line" when`
        change RULE add under "select ...": lowest x    # a tie-break, or `players choose`
        change RULE replace "x + 1": min(3, x + 1)      # a clamp, or any other words
"""


def run(options: argparse.Namespace) -> int:
    effort, unknown = effort_of(options, options.started), Repairs(options.target, stopped=TOO_LATE).to_json()
    rules, book = prepared(
        lambda: (rules_of(options), Rulebook.read(options.source) if options.source else None),
        effort,
        unknown if options.json else None,
    )
    found = repairs(rules, effort, book, options.skip)
    if options.json:
        show_json(found.to_json())
    else:
        show("\n".join(_told(found, book is not None, None if options.details else Phrasebook(rules.game))))
    return found.exit_status


def _told(found: Repairs, has_source: bool, words: Phrasebook | None) -> Iterator[str]:
    yield from (found.title, "")
    yield from section("Without these, a new fault appears", _repairs(found.repairs, has_source, words))
    if found.repairs:
        yield _ADVICE
    yield from section("Undecided", _undecided(found.undecided, words))
    stale = (f'  {x.file}:{x.line_number}: {x.rule} "{x.quote}"' for x in found.stale)
    yield from section("`printed` quotes that fit no safeguard", stale)
    yield from terminal.basis(found.assumptions, found.omitted)
    yield from (*found.notes, *filter(None, [found.stopped]))
    total = sum(map(len, (found.repairs, found.undecided, found.cleared, found.printed)))
    yield (
        f"{counted(total, 'safeguard')}: {len(found.repairs)} listed, {len(found.printed)} printed, "
        f"{len(found.cleared)} cleared, {len(found.undecided)} undecided."
    )


def _by_rule(entries: Iterable[Entry]) -> Iterable[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.rule].append(entry)
    return groups.values()


def _repairs(entries: Sequence[Entry], has_source: bool, words: Phrasebook | None) -> Iterator[str]:
    quoted: dict[tuple[str, ...], str] = {}
    for group in _by_rule(entries):
        first = group[0]
        lines = f"  lines {written(first.source_lines)}" if first.source_lines else ""
        yield _rule(first.rule, words) + (f'  "{first.card}"' if first.card else "") + lines
        if first.says:
            yield wrapped(f"Says: {first.says}")
        if len(first.source) > 3 and quoted.setdefault(first.source, first.rule) != first.rule:
            yield f"  | As above, for {_rule(quoted[first.source], words)}."
        else:
            yield from (wrapped(f"| {line}") for line in first.source)
        if has_source and lines and not first.source:
            yield "  The link to the text is stale. Run `coverage` without --repairs."
        for entry in group:
            yield wrapped(f"{entry.file}:{entry.line_number}: {_named(entry)}")
            yield from (_account if words else _fault)(entry.fault) if entry.fault else ()
        quotes = ", ".join(dict.fromkeys(f'"{entry.quote}"' for entry in group))
        yield from (f"  printed {first.rule} {quotes}", "")


def _named(entry: Entry) -> str:
    return f"{entry.kind} `{entry.quote}`" + (f", {entry.detail}" if entry.detail else "")


def _rule(name: str, words: Phrasebook | None) -> str:
    return sentence(words.rule(name), "") if words else name


def _account(fault: Finding) -> Iterator[str]:
    told = fault.account
    yield wrapped(f"{fault.kind} at {fault.file}:{fault.line_number}: {told.question} {told.problem}", 6)
    if told.situation:
        yield wrapped(" ".join(told.situation), 6)
    if fault.line and (steps := [step.told for step in fault.line.steps if step.told]):
        yield wrapped(f"The line ends: {' '.join(steps[-_LAST_STEPS:])}", 6)


def _fault(fault: Finding) -> Iterator[str]:
    yield wrapped(f"{fault.kind} at {fault.file}:{fault.line_number}: {fault.title} {fault.message}", 6)
    if fault.line:
        steps = [numbered(n, replace(step, changes=())) for n, step in enumerate(fault.line.steps)]
        yield wrapped(f"The line ends: {'; '.join(steps[-_LAST_STEPS:])}", 6)


def _undecided(entries: Sequence[Entry], words: Phrasebook | None) -> Iterator[str]:
    for reason in sorted({entry.reason for entry in entries}):
        yield reason
        for group in _by_rule(entry for entry in entries if entry.reason == reason):
            first = group[0]
            lines = f", lines {written(first.source_lines)}" if first.source_lines else ""
            named = "; ".join(map(_named, group))
            yield wrapped(f"{_rule(first.rule, words)} ({first.file}:{first.line_number}{lines}): {named}")
        yield ""
