"""Trying an erratum out: whether it mends its findings, and what else it does."""

from dataclasses import replace

from ruleslawyer.errors import RulesError
from ruleslawyer.explain.citations import number_of
from ruleslawyer.model.game import Erratum, Game
from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE, Check
from ruleslawyer.report import faults
from ruleslawyer.report.contents import (
    FAILED,
    UNDECIDED,
    UNNEEDED,
    VERDICTS,
    VERIFIED,
    Aftermath,
    Mend,
    Verification,
    Winnable,
)
from ruleslawyer.report.faults import Fault
from ruleslawyer.report.schedule import Schedule
from ruleslawyer.results import Finding, Result

Loaded = Game | RulesError | None  # a game with errata applied; none where the time did not suffice


def refused(error: RulesError) -> str:
    return " ".join(f"{problem.span}: {problem.message}" for problem in error.problems[:3])


def new_findings(before: Result, after: Result) -> tuple[Finding, ...]:
    """A suspicion that play has now confirmed counts as new."""
    known = {f.number for f in before.findings if f.evidence != "position"}
    suspected = {f.number for f in before.findings}
    return tuple(
        f for f in after.findings if f.number not in (suspected if f.evidence == "position" else known)
    )


class Trial:
    """One erratum, against the `game` without it and that game's `result`."""

    def __init__(
        self, erratum: Erratum, loaded: Loaded, game: Game, result: Result, schedule: Schedule
    ) -> None:
        self.erratum, self.game, self.result, self.schedule = erratum, game, result, schedule
        self.amended = loaded if isinstance(loaded, Game) else None
        self.problem = refused(loaded) if isinstance(loaded, RulesError) else ""
        self.faults = faults.named_faults(erratum)
        if self.amended and not self.faults:
            self.faults = faults.likely_faults(erratum, game, self.amended, result)
        self.verdicts: dict[Fault, tuple[str, str]] = {}
        self.together: dict[Fault, tuple[str, str]] = {}
        self.aftermath: Aftermath | None = None

    @property
    def open(self) -> list[Fault]:
        return [f for f in self.faults if self.verdicts.get(f, (UNDECIDED,))[0] == UNDECIDED]

    @property
    def can_run(self) -> bool:
        return self.amended is not None and not self.problem

    @property
    def has_finding(self) -> bool:
        return any(map(self._numbers, self.faults))

    @property
    def only_narrows(self) -> bool:
        """Whether it only rules out some settings, so that every play with it is also a play without it."""
        if self.amended is None:
            return False
        changed = [o for name, o in self.amended.origins.items() if self.game.origins.get(name) != o]
        added = len(self.amended.restrictions) - len(self.game.restrictions)
        return len(changed) == added and all(origin.kind == "assume" for origin in changed)

    def count_meanings(self) -> None:
        for fault in self.open:
            if self.amended and faults.has_one_meaning(fault, self.amended):
                self.verdicts[fault] = VERIFIED, "It leaves only one meaning."

    def verify(self, quickly: bool) -> None:
        """`quickly` asks Z3 alone, and only about faults of a single step; that settles most errata."""
        amended = self.amended
        assert amended
        try:
            wanted = {fault: faults.checks_of(fault, self.game, amended) for fault in self.open}
            if quickly:
                wanted = {f: c for f, c in wanted.items() if f.kind not in ("softlock", "unwinnable", "dead")}
            if wanted:
                only = {check for checks in wanted.values() for check in checks}
                engines = ("z3",) if quickly else None
                result = self.schedule.check(f"erratum {self.erratum.name}", amended, only, engines)
                # Rules that allow no start clear every check; a run that is cut short may miss that.
                for fault in (fault for fault in wanted if only or not result.stopped):
                    self.verdicts[fault] = faults.judged(fault, wanted[fault], amended, result, self.result)
        except RulesError as error:
            self.problem = refused(error)

    def compare(self, everything: Game, result: Result) -> None:
        """Takes note of the check with every erratum applied."""
        for fault in self.faults:
            self.together[fault] = faults.judged(
                fault, fault.checks(everything), everything, result, self.result
            )

    def look_further(self) -> None:
        amended = self.amended
        assert amended
        try:
            affected, hopeless = self._affected(amended)
            only = [check for check in affected if check not in hopeless]
            result = self.schedule.check(f"effects of {self.erratum.name}", amended, only)
            self.take_aftermath(amended, result, len(affected), len(hopeless))
        except RulesError as error:
            self.problem = refused(error)

    def take_aftermath(self, amended: Game, result: Result, checks: int, skipped: int = 0) -> None:
        new = new_findings(self.result, result)
        note = (
            f"{skipped} of those are undecided without it too, and were not tried again." if skipped else ""
        )
        self.aftermath = Aftermath(
            new,
            checks,
            len(result.undecided) + skipped,
            self._winnable(amended, result),
            f"{note} {result.stopped}".strip(),
            self.only_narrows,
        )

    def _affected(self, amended: Game) -> tuple[list[Check], set[Check]]:
        """The checks that could show something new, and those of them that the main check left open."""
        found = {f.number for f in self.result.findings if f.evidence != "position"}
        unsettled = (
            {c.number for c in self.result.undecided} | {f.number for f in self.result.findings}
        ) - found
        narrows, numbers = self.only_narrows, {c: number_of(amended, c) for c in amended.checks}
        affected = [
            check
            for check, number in numbers.items()
            if (check.kind == "dead" or not narrows) and (number not in found or check == SOFTLOCK)
        ]
        if number_of(amended, UNWINNABLE) in found and amended.has_a_winner:
            affected.append(UNWINNABLE)
        return affected, {check for check in affected if numbers[check] in unsettled}

    def _winnable(self, amended: Game, result: Result | None) -> Winnable | None:
        answer = self._still_winnable(amended, result)
        return answer and replace(answer, has_seats=bool(amended.seats))

    def _still_winnable(self, amended: Game, result: Result | None) -> Winnable | None:
        before = faults.winnable(self.game, self.result)
        if not amended.has_a_winner:
            return before and Winnable("no", "With it, no rule lets the players win.")
        after = result and faults.winnable(amended, result)
        if after and after.answer != "unknown":
            return after
        if before and before.answer == "yes" and self.only_narrows:
            return Winnable("yes", "It only rules out settings, and a win was played under every setting.")
        if before and before.answer == "unknown":
            return Winnable("unknown", "That is not settled without it either.")
        return after or Winnable("unknown", self.schedule.why_unchecked)

    def verification(self) -> Verification:
        name, wording = self.erratum.name, self.erratum.wording
        if self.problem:
            reason = f"It cannot be applied on its own. {self.problem}"
            broken = [Mend(str(f), self._numbers(f), FAILED, reason) for f in self.faults]
            return Verification(name, wording, FAILED, tuple(broken or [Mend("", (), FAILED, reason)]))
        meant = self._meant()
        mends = [self._mend(fault) for fault in meant] or [self._nothing_to_mend()]
        together = [self.together.get(fault, (UNDECIDED,))[0] for fault in meant] or [UNDECIDED]
        return Verification(
            name,
            wording,
            min((mend.verdict for mend in mends), key=VERDICTS.index),
            tuple(mends),
            self.aftermath or self._unchecked(),
            min(together, key=VERDICTS.index),
        )

    def _meant(self) -> list[Fault]:
        """Without `mends`, it is for the findings that it removes, or else for those that it might have."""
        if self.erratum.mends:
            return self.faults
        mended = [fault for fault in self.faults if self.verdicts.get(fault, ("",))[0] == VERIFIED]
        return mended or self.open or self.faults

    def _numbers(self, fault: Fault) -> tuple[str, ...]:
        return tuple(finding.number for finding in fault.findings(self.game, self.result))

    def _mend(self, fault: Fault) -> Mend:
        verdict, reason = self.verdicts.get(fault, (UNDECIDED, self.schedule.why_unchecked))
        if verdict == VERIFIED and not self._numbers(fault):
            checks = fault.checks(self.game)
            if not checks:
                verdict, reason = (
                    UNNEEDED,
                    "The rules have no check of that kind and name; look at its `mends`.",
                )
            elif faults.judged(fault, checks, self.game, self.result, self.result)[0] == VERIFIED:
                verdict, reason = (
                    UNNEEDED,
                    "The fault does not show without it either, though another may hide it.",
                )
            else:
                reason += " Without it the check is undecided, so this run does not show the fault itself."
        return Mend(str(fault), self._numbers(fault), verdict, reason)

    def _nothing_to_mend(self) -> Mend:
        if self.amended is None:
            return Mend("", (), UNDECIDED, self.schedule.why_unchecked)
        if self.result.undecided:
            return Mend(
                "", (), UNDECIDED, "It has no `mends`, and no finding has come up that it could be for."
            )
        return Mend("", (), UNNEEDED, "There is no finding for it to mend.")

    def _unchecked(self) -> Aftermath:
        if self.amended is None:
            unknown = (
                Winnable("unknown", self.schedule.why_unchecked, bool(self.game.seats))
                if self.game.has_a_winner
                else None
            )
            return Aftermath(
                (), len(self.game.checks), len(self.game.checks), unknown, self.schedule.why_unchecked
            )
        count, winnable = len(self._affected(self.amended)[0]), self._winnable(self.amended, None)
        return Aftermath((), count, count, winnable, self.schedule.why_unchecked, self.only_narrows)
