"""Following a fault from one version of a game to another, in which its statement may have been rewritten."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.explain.citations import number_of, rules_of
from ruleslawyer.model.game import Erratum, Game
from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE, Check
from ruleslawyer.model.types import Value
from ruleslawyer.report.contents import FAILED, UNDECIDED, VERIFIED, Winnable
from ruleslawyer.results import Finding, Result
from ruleslawyer.witness.validate import REREADINGS

_LISTING_WORK = 100_000
_NO_PLACE = "The new wording leaves no place where it could happen."
_ONLY_OTHERS = "Its check is settled, and shows only other findings, which were there before."


@dataclass(frozen=True)
class Fault:
    """A kind of finding in some rules, as `mends` names it."""

    kind: str
    rules: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.kind} in {', '.join(self.rules)}" if self.rules else self.kind

    def findings(self, game: Game, result: Result) -> list[Finding]:
        alike = (finding for finding in result.findings if finding.kind == self.kind)
        return [finding for finding in alike if self._is_in(_with_rulings(game, finding.rules))]

    def checks(self, game: Game) -> list[Check]:
        alike = (check for check in game.checks if check.kind == self.kind)
        return [check for check in alike if check == SOFTLOCK or self._is_in(rules_of(game, check))]

    def _is_in(self, rules: Iterable[str]) -> bool:
        return set(self.rules) <= set(rules)


def _with_rulings(game: Game, rules: Collection[str]) -> set[str]:
    """These rules, and the rulings of which they are cases."""
    cases = (site for site in game.sites if site.subject == "(rule)" and site.rules[0] in rules)
    return {*rules, *(name for site in cases for name in site.rules)}


def named_faults(erratum: Erratum) -> list[Fault]:
    return [Fault(kind, tuple(rules)) for kind, *rules in erratum.mends]


def likely_faults(erratum: Erratum, game: Game, amended: Game, result: Result) -> list[Fault]:
    """For an erratum without `mends`: the findings whose rules depend on what it changes, or else all."""
    changed = _with_rulings(amended, erratum.changes)
    near = [
        finding
        for finding in result.findings
        if finding.kind in ("stuck", "softlock", "unwinnable")
        or changed & (game.needed_by(finding.rules) | amended.needed_by(finding.rules))
    ]
    return list(dict.fromkeys(Fault(finding.kind, finding.rules) for finding in near or result.findings))


def checks_of(fault: Fault, game: Game, amended: Game) -> list[Check]:
    """With the checks of that kind that the erratum adds, since the fault may only have moved there."""
    known = {number_of(game, check) for check in game.checks if check.kind == fault.kind}
    added = (c for c in amended.checks if c.kind == fault.kind and number_of(amended, c) not in known)
    return list(dict.fromkeys([*fault.checks(amended), *added]))


def judged(
    fault: Fault, checks: Iterable[Check], amended: Game, result: Result, before: Result
) -> tuple[str, str]:
    """The verdict and its reason, from a `result` that covers these checks."""
    known = {finding.number for finding in before.findings}
    if shown := [finding for finding in fault.findings(amended, result) if finding.evidence != "position"]:
        return FAILED, f"It still happens. {shown[0].message}"
    cleared, undecided = (
        {c.number: c.reason for c in listed} for listed in (result.cleared, result.undecided)
    )
    reasons = []
    for check in checks:
        number, rules = number_of(amended, check), set(rules_of(amended, check))
        listed = check == SOFTLOCK or check.kind == "contradiction"
        found = [
            finding
            for finding in result.findings
            if finding.number == number
            or (listed and finding.kind == check.kind and (check == SOFTLOCK or rules >= set(finding.rules)))
        ]
        if number in cleared:
            reasons.append(cleared[number])
        elif number in undecided:
            return UNDECIDED, f"{undecided[number]} {result.stopped}".strip()
        elif any(finding.evidence == "position" for finding in found):
            return UNDECIDED, "It can still happen in some position; whether play gets there is not known."
        elif new := [finding for finding in found if finding.number not in known]:
            return FAILED, f"The fault has only moved: {new[0].account.question} {new[0].account.problem}"
        elif found:
            reasons.append(_ONLY_OTHERS)
        else:
            return UNDECIDED, "Another fault stands in the way of its check."
    return VERIFIED, " ".join(dict.fromkeys(reasons)) or _NO_PLACE


def has_one_meaning(fault: Fault, amended: Game) -> bool:
    """Whether the reading or unknown has one value left, and play can start. Quicker than its check."""
    sites = {check.site for check in fault.checks(amended)} if fault.kind in REREADINGS else set()
    cells = [cell for parameter in amended.parameters if parameter.site in sites for cell in parameter.cells]
    bench, budget = Bench(amended), Budget(_LISTING_WORK)

    def is_allowed(cell: int, value: Value) -> bool:
        budget.spend(len(amended.parameter_cells))
        return bench.setups.settings({cell: value}, budget) is not None

    with suppress(OverBudget):
        if cells and all(sum(is_allowed(n, value) for value in bench.setups.values(n)) == 1 for n in cells):
            world = bench.world(bench.setups.settings({}, budget) or ())
            return world.allows(amended.blank) or any(True for _ in bench.setups.starts(world, budget))
    return False


def winnable(game: Game, result: Result) -> Winnable | None:
    if not game.has_a_winner:
        return None
    answers = [
        *(Winnable("no", f.message) for f in result.findings if f.kind == UNWINNABLE.kind),
        *(Winnable("yes", c.reason) for c in result.cleared if c.kind == UNWINNABLE.kind),
        *(Winnable("unknown", c.reason) for c in result.undecided if c.kind == UNWINNABLE.kind),
    ]
    answer = answers[0] if answers else Winnable("unknown", "It was not checked.")
    return replace(answer, has_seats=bool(game.seats))
