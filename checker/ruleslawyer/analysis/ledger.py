"""The ledger, which gathers the verdicts on all checks."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import assert_never

from ruleslawyer.analysis.verdicts import Fired, Found, Never, Tried, Verdict
from ruleslawyer.explain import citations, reasons
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE, Check, listed_as
from ruleslawyer.results import NOTES, SEVERITIES, Checked, Finding

_STOPS_PLAY = ("contradiction", "gap", "range", "loop")


@dataclass
class Ledger:
    game: Game
    checks: list[Check]
    found: dict[Check, Found] = field(default_factory=dict)  # by mark
    suspected: dict[Check, Found] = field(default_factory=dict)
    fired: dict[Check, Fired] = field(default_factory=dict)
    never: dict[Check, str] = field(default_factory=dict)
    tried: dict[Check | None, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    def record(self, verdict: Verdict) -> None:
        match verdict:
            case Found(check, Finding(evidence="position")):
                self.suspected[listed_as(check)] = verdict
            case Found(check):
                self.found[check] = min(self.found.get(check, verdict), verdict, key=_clumsiness)
                self.suspected.pop(listed_as(check), None)
                self.found = {mark: x for mark, x in self.found.items() if not self._is_moot_lock(x)}
            case Fired(check):
                self.fired.setdefault(check, verdict)
            case Never(check, reason):
                self.never.setdefault(check, reason)
            case Tried(check, engine, reason):
                self.tried[check][engine] = reason
            case _:
                assert_never(verdict)

    def _is_moot_lock(self, found: Found) -> bool:
        """No move is to blame under settings that have no win to begin with."""
        if found.check.kind != "softlock" or not found.lead or UNWINNABLE not in self.found:
            return False
        settings = dict(enumerate(found.lead.line.settings))
        return any(cube.items() <= settings.items() for cube in self.found[UNWINNABLE].lost)

    def is_open(self, check: Check) -> bool:
        """A contradiction or a soft-lock stays open when one is found: there may be others."""
        return not (
            check in self.found or check in self.fired or check in self.never or self._is_endless(check)
        )

    def _is_endless(self, check: Check) -> bool:
        return check.kind == "unbounded" and check._replace(kind="loop") in self.found

    @property
    def open(self) -> list[Check]:
        return [check for check in self.checks if self.is_open(check)]

    @property
    def always_goes_on(self) -> bool:
        """Whether it is proved that only an ending stops a play."""
        stops = (check for check in self.game.checks if check.kind in (*_STOPS_PLAY, "stuck"))
        return all(check in self.never and not self.known(check) for check in stops)

    def known(self, check: Check) -> list[Check]:
        return [mark for mark in self.found if listed_as(mark) == check]

    @property
    def notes(self) -> tuple[str, ...]:
        return (reasons.MAY_HIDE,) if any(mark.kind in _STOPS_PLAY for mark in self.found) else ()

    def findings(self) -> tuple[Finding, ...]:
        found = {mark: one.finding for mark, one in self.found.items() if not self._is_endless(mark)}
        for check in self.checks:
            if check.kind == "dead" and check in self.never and check not in self.fired:
                found[check] = reasons.dead(self.game, check, self.never[check])
            elif check in self.suspected and self.is_open(check):
                found[check] = replace(self.suspected[check].finding, notes=(self._how_far(check),))
        for mark in (mark for mark in found if mark.kind in ("dead", "softlock", "unwinnable")):
            found[mark] = replace(found[mark], notes=found[mark].notes + self.notes)
        ordered = (found[mark] for mark in sorted(found, key=lambda mark: (mark.site, mark)))
        return tuple(sorted(ordered, key=_urgency))

    def cleared(self) -> tuple[Checked, ...]:
        why = {
            check: text
            for check, text in self.never.items()
            if check.kind != "dead" and not self.known(check)
        }
        why |= dict.fromkeys(self.fired, reasons.FIRED)
        return tuple(citations.checked(self.game, check, why[check]) for check in self.checks if check in why)

    def undecided(self) -> tuple[Checked, ...]:
        unsettled = (check for check in self.open if check not in self.suspected)
        return tuple(citations.checked(self.game, check, self._how_far(check)) for check in unsettled)

    def _how_far(self, check: Check) -> str:
        tried = self.tried[None] | self.tried[check]
        if check in (SOFTLOCK, UNWINNABLE):
            tried.pop("playtest", None)
        further = [reasons.MAYBE_OTHERS] if self.known(check) else []
        return " ".join([*further, *tried.values()]) or reasons.NOT_REACHED


def _clumsiness(found: Found) -> tuple[bool, int]:
    return found.is_rough, len(found.finding.line.steps) if found.finding.line else 0


def _urgency(finding: Finding) -> tuple[bool, bool, int]:
    return finding.evidence == "position", finding.kind in NOTES, SEVERITIES.index(finding.severity)
