"""The only module here that calls the checker: what some engines say of a game, as plain data."""

from collections import defaultdict
from pathlib import Path

from ruleslawyer import RulesError, load
from ruleslawyer.analysis.ask import ask
from ruleslawyer.analysis.check import check
from ruleslawyer.api import typed
from ruleslawyer.front import rules
from ruleslawyer.front.parser import parse_file
from ruleslawyer.front.size import Meter
from ruleslawyer.schedule.effort import ENGINES, Effort
from ruleslawyer.symbolic import terms

BACK_ENDS = ("python", "wasm")  # of exhaustive play
SETS = {
    **dict.fromkeys(BACK_ENDS, ("exhaustive",)),
    "z3": ("z3",),
    "search": ("search",),
    "search and z3": ("search", "z3"),
    "default": ENGINES,
}

# Faults for a test to plant: the engines that they mislead, then what to replace with what.
FAULTS = {
    "the front end forgets `overrides`": ("python", rules, "overriders", lambda _: defaultdict(set)),
    "the formulas take < for <=": ("z3", terms, "lt", terms.le),
}


class Refused(Exception):
    """The checker takes the game or the question for bad input."""


def _effort(engines):
    """A search spends all its budget on what it cannot find, so it gets a sliver.

    Beside it Z3 gets the same sliver, which makes it summarise loops and give up on large steps.
    """
    scale = 0.005 if "search" in engines else 1
    return Effort(
        workers=0, engines=SETS[engines], scale=scale, backend=engines if engines in BACK_ENDS else None
    )


def _or_refused(call, *arguments, **options):
    try:
        return call(*arguments, **options)
    except RulesError as error:
        raise Refused(str(error)) from None


def _keys(entries):
    return [(one.kind, frozenset(one.rules), (Path(one.file).name, one.line_number)) for one in entries]


def forms_in(text):
    """The grammar's names for the forms that a file uses."""
    return {node.kind for tree in parse_file("game", text, Meter()) for node in tree.walk()}


class Checker:
    def __init__(self, path, errata=(), settings=None):
        self._rules = _or_refused(load, path, errata=errata, settings=settings)

    def checks(self, engines):
        """The checks that are found, cleared and open, each as its kind, its rules and its place."""
        result = _or_refused(check, self._rules.game, [], _effort(engines))
        found = [one for one in result.findings if one.evidence != "position"]
        suspected = [one for one in result.findings if one.evidence == "position"]
        return _keys(found), _keys(result.cleared), _keys([*result.undecided, *suspected])

    def rows(self, engines, question, given):
        """Each answer, with the values that some cells must have for it."""
        answer = _or_refused(lambda: ask(typed(self._rules, question, given), _effort(engines)))
        return [(row.settings, row.answer) for row in answer.table] or [({}, answer.answer)]
