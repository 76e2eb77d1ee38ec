"""Running `check` on a game until it shows a fault."""

import time
from dataclasses import dataclass

import ruleslawyer
from ruleslawyer.analysis.check import check
from ruleslawyer.analysis.verdicts import Found
from ruleslawyer.results import NOTES, Answer, Finding
from ruleslawyer.schedule.effort import Effort


@dataclass(frozen=True)
class Trial:
    """`faults` are played or proved, or are saved questions with another answer than they expect."""

    faults: list[str]
    suspicions: list[str]
    seconds: float


def _is_fault(finding: Finding) -> bool:
    return finding.kind not in NOTES and finding.evidence != "position"


def _told(finding: Finding) -> str:
    moves = [step.action for step in finding.line.steps] if finding.line and _is_fault(finding) else []
    line = f"The line ends at step {len(moves)}: {', '.join(moves[-4:])}." if moves else ""
    return f"{' '.join([finding.kind, *finding.rules])}: {finding.title} {finding.message} {line}".strip()


def _stop_at_a_fault(news: object) -> None:
    found = isinstance(news, Found) and _is_fault(news.finding)
    if found or (isinstance(news, Answer) and news.as_expected is False):
        raise KeyboardInterrupt


def trial(rules: ruleslawyer.Rules, timeout: float | None = None) -> Trial:
    started = time.monotonic()
    try:
        result = check(rules.game, list(rules.saved.values()), Effort(timeout), heard=_stop_at_a_fault)
    except ruleslawyer.RulesError as error:  # no start is left, or a saved question runs into the fault
        return Trial([f"refused: {error}"], [], round(time.monotonic() - started, 1))
    faults = [_told(finding) for finding in result.findings if _is_fault(finding)]
    faults += [f"expect {a.name}: got {a.answer}" for a in result.expectations if a.as_expected is False]
    if "interrupted" in result.stopped and not faults:
        raise KeyboardInterrupt  # a real one
    suspicions = [_told(f) for f in result.findings if f.evidence == "position" and f.kind not in NOTES]
    return Trial(faults, suspicions, round(time.monotonic() - started, 1))
