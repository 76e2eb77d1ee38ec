"""How the findings of one run stand to an earlier run's, and to the `accept` lines."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleslawyer.errors import Span, refusal
from ruleslawyer.model.game import Game
from ruleslawyer.results import Checked, Finding, Result
from ruleslawyer.storage.stored import read_json

# One check of these kinds stands for several findings, each with a number of its own.
_SHARED = ("contradiction", "softlock")
_CHECK = {"number": str, "kind": str, "rules": [str]}
_SHAPE = {
    "title": str,
    "findings": [{**_CHECK, "title": str}],
    "cleared": [_CHECK],
    "undecided": [_CHECK],
    "settings": {str: str},
    "errata": [str],
}
Earlier = Mapping[str, Any]  # what `check --json` printed


@dataclass(frozen=True)
class Mention:
    """A finding or a check, as a revision lists it."""

    number: str
    title: str


@dataclass(frozen=True)
class Revision:
    """`fixed` needs a cleared check. With an open check a finding is `unsettled`, and with none, `gone`.

    A new finding is `broken`, or `revealed` where its check used to be undecided.
    """

    fixed: tuple[Mention, ...]
    broken: tuple[Mention, ...]
    revealed: tuple[Mention, ...]
    unsettled: tuple[Mention, ...]
    gone: tuple[Mention, ...]
    remaining: tuple[Mention, ...]
    no_longer_cleared: tuple[Mention, ...]
    notes: tuple[str, ...]


def read_earlier(path: Path) -> Earlier:
    return read_json(path, "the output of `check --json`", _SHAPE)


def require_same_rules(earlier: Earlier, game: Game) -> None:
    known = {*game.origins, *(name for site in game.sites for name in site.rules)}
    known.update(name for erratum in game.errata for name in erratum.changes)
    for check in (*earlier["findings"], *earlier["cleared"], *earlier["undecided"]):
        if lost := [name for name in check["rules"] if name not in known]:
            raise refusal(Span("--against"), f"There is no `{lost[0]}`.")


def _covers(check: Checked | Finding, kind: str, rules: Collection[str]) -> bool:
    return check.kind == kind and (not check.rules or not rules or not set(rules).isdisjoint(check.rules))


def _fate(now: Result, number: str, kind: str, rules: Collection[str]) -> str:
    """What has become of a finding."""
    if any(found.number == number for found in now.findings):
        return "remaining"
    if any(check.number == number for check in now.cleared):
        return "fixed"
    suspicions = (found for found in now.findings if found.evidence == "position")
    open_: Iterable[Checked | Finding] = (*now.undecided, *suspicions)
    if any(_covers(check, kind, rules) for check in open_):
        return "unsettled"
    cleared = kind in _SHARED and rules and any(_covers(check, kind, rules) for check in now.cleared)
    return "fixed" if cleared or (kind == "softlock" and kind in {c.kind for c in now.cleared}) else "gone"


def _question(old: Earlier) -> str:
    """Results of the first release have no account."""
    account = old.get("account")
    return str(account.get("question") if isinstance(account, dict) else old["title"])


def compared(earlier: Earlier, now: Result) -> Revision:
    groups: dict[str, list[Mention]] = {name: [] for name in Revision.__annotations__ if name != "notes"}
    for old in earlier["findings"]:
        groups[_fate(now, old["number"], old["kind"], old["rules"])].append(
            Mention(old["number"], _question(old))
        )
    known = {old["number"] for old in earlier["findings"]}
    for found in (found for found in now.findings if found.number not in known):
        was_open = any(
            old["number"] == found.number
            or (found.kind in _SHARED and _covers(found, old["kind"], old["rules"]))
            for old in earlier["undecided"]
        )
        suspected = " (a suspicion)" if found.evidence == "position" else ""
        groups["revealed" if was_open else "broken"].append(
            Mention(found.number, found.account.question + suspected)
        )
    cleared = {old["number"] for old in earlier["cleared"]}
    groups["no_longer_cleared"] = [
        Mention(check.number, ", ".join(check.rules)) for check in now.undecided if check.number in cleared
    ]
    differing = {
        "is of a game with another title": earlier["title"] != now.title,
        "had other settings": earlier["settings"] != now.settings,
        "differs in which errata are applied": set(earlier["errata"]) != set(now.errata),
    }
    notes = tuple(f"The earlier run {how}." for how, holds in differing.items() if holds)
    return Revision(**{name: tuple(entries) for name, entries in groups.items()}, notes=notes)


def stale_accepts(accepted: Iterable[str], now: Result) -> tuple[str, ...]:
    """The `accept` lines that match no finding, and no check that could still bring one."""

    def may_return(number: str) -> bool:
        kind = number.partition("-")[0]
        if kind in _SHARED:
            return _fate(now, number, kind, ()) in ("remaining", "unsettled")
        checks: Iterable[Checked | Finding] = (*now.findings, *now.undecided)
        return any(check.number == number for check in checks)

    return tuple(number for number in accepted if not may_return(number))
