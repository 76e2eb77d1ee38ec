"""Holds what the checker says of a game against what the reference interpreter says."""

import re
from collections import Counter
from dataclasses import dataclass, field

from random_games.engines import Checker, Refused
from reference import Game, NoStart, QuestionFault, TooLarge

UNKNOWN = "unknown"
NO_START, FAULT, TOO_LARGE = "no start", "a fault in the question", "too large"
_INSTEAD = {NoStart: NO_START, QuestionFault: FAULT, TooLarge: TOO_LARGE}


@dataclass
class Tally:
    """`counts` is by who gave the opinion and how it came out."""

    counts: Counter = field(default_factory=Counter)
    disagreements: list = field(default_factory=list)

    def disagree(self, who, what):
        self.counts[who, "disagree"] += 1
        self.disagreements.append(f"{who}: {what}")

    def add(self, other):
        self.counts += other.counts
        self.disagreements += other.disagreements


class Truth:
    """The reference's findings and answers. In place of either there may be the reason why it has none."""

    def __init__(self, folder, path):
        plain = folder.twin or folder
        game = Game(plain.write(path.parent / "twin") if folder.twin else path, plain.errata, plain.settings)
        self.unjudged = game.unjudged
        self.findings = _or_reason(
            lambda: {(one.kind, one.rules, None if folder.twin else one.place) for one in game.findings()}
        )
        self.answers = [_or_reason(game.answers, *question) for question in plain.questions]
        self.lines = {identity: place for place, identity in folder.places().items()}

    def settings(self):
        """Those that have a start, as far as the questions show them."""
        return sorted(sorted(one) for table in self.answers if isinstance(table, dict) for one in table)


def _or_reason(call, *arguments):
    try:
        return call(*arguments)
    except (NoStart, QuestionFault, TooLarge) as error:
        return _INSTEAD[type(error)]


class Opinion:
    """What some engines say of a game or a variant, in the names and lines of the game itself."""

    def __init__(self, who, variant, path, engines):
        self.who, self.engines, self.tally = who, engines, Tally()
        self.folder, self.old_names = variant.folder, variant.old_names
        self.checker = Checker(path, self.folder.errata, self.folder.settings)

    def _count(self, outcome, times=1):
        self.tally.counts[self.who, outcome] += times

    def _old(self, text):
        return re.sub(r"\w+", lambda word: self.old_names.get(word[0], word[0]), text)

    def _said(self, subject, truth, call, *arguments):
        """What the checker says, where both sides have something to compare."""
        if truth == TOO_LARGE:
            return self._count(TOO_LARGE)
        try:
            said = call(self.engines, *arguments)
        except Refused as refusal:
            if truth in (NO_START, FAULT):
                return self._count("agree")
            return self.tally.disagree(self.who, f"{subject} is refused: {str(refusal).splitlines()[0]}")
        if truth == FAULT:
            return self._count("undecided")  # an engine may have its answer before it meets the fault
        if truth == NO_START:
            return self.tally.disagree(self.who, f"{subject} is not refused, though there is no start")
        return said

    def compare_checks(self, truth):
        if not (said := self._said("the check", truth.findings, self.checker.checks)):
            return
        places = self.folder.places()
        found, cleared, left_open = (
            [
                (kind, frozenset(map(self._old, rules)), truth.lines.get(places.get(at)))
                for kind, rules, at in keys
                if kind not in truth.unjudged
            ]
            for keys in said
        )
        for key in found:
            if any(_is(true, key) or _hides(true, key, left_open) for true in truth.findings):
                self._count("agree")
            else:
                self.tally.disagree(self.who, f"{_shown(key)} is found, but not by the reference")
        missed = [true for true in truth.findings if not any(_is(true, key) for key in found)]
        for true in sorted(missed, key=_shown):
            if not any(_may_be(true, key) for key in left_open):
                self.tally.disagree(self.who, f"{_shown(true)} is neither found nor left open")
        self._count("agree", sum(1 for key in cleared if not any(_may_be(true, key) for true in missed)))
        self._count("undecided", len(left_open))

    def compare_answers(self, truth):
        pins = {(self._old(cell), self._old(value)) for cell, value in self.folder.settings.items()}
        for (question, given), table in zip(self.folder.questions, truth.answers, strict=True):
            if isinstance(table, dict):
                table = {
                    settings: answers for settings, answers in table.items() if pins <= settings
                } or NO_START
            if rows := self._said(question, table, self.checker.rows, question, given):
                self._compare_rows(self._old(question), table, rows)

    def _compare_rows(self, question, table, rows):
        rows = [
            (
                {self._old(cell): set(map(self._old, values)) for cell, values in cells.items()},
                self._old(answer),
            )
            for cells, answer in rows
        ]
        wrong = []
        for settings, true in table.items():
            said = {answer for cells, answer in rows if _covers(cells, settings)}
            if said - {UNKNOWN} == true:
                self._count("agree")
            elif UNKNOWN in said and said - {UNKNOWN} <= true:
                self._count("undecided")
            else:
                wrong.append(f"under {sorted(settings)} is {sorted(said)}, and not {sorted(true)}")
        for cells, answer in rows:
            if answer != UNKNOWN and not any(_covers(cells, settings) for settings in table):
                wrong.append(f"is {answer} under {cells}, where there is no start")
        if wrong:
            self.tally.disagree(self.who, f"{question} {wrong[0]}")


def _covers(row, settings):
    return all(value in row.get(cell, {value}) for cell, value in settings)


def _is(true, key):
    """The reference gives a place only to the findings that are a statement's."""
    return true[:2] == key[:2] and true[2] in (None, key[2])


def _may_be(true, check):
    """One check stands for all soft-locks, and one for all the clashes among some rules."""
    if true[0] != check[0]:
        return False
    return _is(true, check) or true[0] == "softlock" or true[2] is None and true[1] <= check[1]


def _hides(true, key, left_open):
    """A `loop` takes the place of the note on the same `while`, but only once it is found."""
    return key[0] == "unbounded" and true == ("loop", *key[1:]) and true in left_open


def _shown(key):
    kind, rules, place = key
    return " ".join([kind, *sorted(rules)]) + (" at {}:{}".format(*place) if place else "")
