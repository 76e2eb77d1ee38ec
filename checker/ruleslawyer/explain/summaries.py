"""Findings, checks and answers in brief, as reports put them. Names of the game stand in backticks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ruleslawyer.results import NOT_ASKED, Answer, Checked, Finding, Result

ABOUT_SUSPICIONS = "Each can happen in a position that fits the rules, but no play is known to get there."
ABOUT_ERRATA = (
    "An erratum is verified when its fault is shown to be gone. That it brings no new fault, and that the "
    "game can still be won, are separate checks, and each erratum says which of them were shown."
)
ABOUT_UNDECIDED = "These checks were neither cleared nor shown to fail. They are not passes."
NO_SOURCE = "The rulebook's text was not given (`--source`), so it is neither quoted nor compared."
STALE = "These lines of the rulebook have changed since they were transcribed, so they are not quoted."
KINDS = {
    "contradiction": "Two rules give different answers",
    "tie": "A tie that no rule breaks",
    "gap": "A case that no rule covers",
    "order": "The order matters and is not given",
    "range": "A value leaves its track",
    "loop": "Something repeats for ever",
    "unbounded": "Something may repeat any number of times",
    "violation": "Play can break a rule that should always hold",
    "stuck": "No move is open",
    "softlock": "The game goes on and can no longer be won",
    "unwinnable": "The game cannot be won",
    "dead": "A rule never takes effect",
    "wording": "A phrase can be read in ways that play differently",
    "unprinted": "The rules need something that they do not print",
}
_WITH_SEATS = {"softlock": "The game goes on and can no longer end", "unwinnable": "A seat cannot win"}
_EVIDENCE = {
    "played": "shown by a line of play that was replayed",
    "proved": "proved of every play",
    "position": "shown in a position that play may never reach",
}


def title(finding: Finding) -> str:
    return finding.account.question or finding.title


def kind(finding: Finding, has_seats: object) -> str:
    kinds = KINDS | _WITH_SEATS if has_seats else KINDS
    return f"{kinds.get(finding.kind, finding.kind)}; {_EVIDENCE[finding.evidence]}."


def expectation(answer: Answer) -> str:
    if answer.failed or answer.answer == NOT_ASKED:
        return answer.reason
    if answer.as_expected is False:
        return f"NOT as expected ({answer.expected})"
    return "as expected" if answer.as_expected else f"not settled (expected: {answer.expected})"


def by_reason(checks: Iterable[Checked]) -> Iterator[tuple[str, int, Sequence[str], str]]:
    """Checks that read alike as one row: their kind, how many, their rules, and the reason."""
    ordered = sorted(checks, key=lambda check: (check.kind, check.reason))
    for (kind_, reason), alike in groupby(ordered, lambda check: (check.kind, check.reason)):
        names = [check.rules[0] if check.rules else "" for check in alike]
        yield kind_, len(names), list(dict.fromkeys(filter(None, names))), reason


def assumptions(result: Result) -> list[str]:
    of_findings = (text for finding in result.findings for text in finding.assumptions)
    return list(dict.fromkeys([*result.assumptions, *of_findings]))


def assumed(finding: Finding | Answer, result: Result) -> str:
    """Its assumptions by their numbers in the list of all, and in words those that only an erratum brings."""
    listed = assumptions(result)
    numbers = [n for n, text in enumerate(listed, 1) if text in finding.assumptions]
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    spans = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join([*spans, *(f"“{text}”" for text in finding.assumptions if text not in listed)])
