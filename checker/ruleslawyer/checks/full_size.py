"""One round of `check` in a game that is too large to play out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ruleslawyer.checks import hunts, lock_proofs, playtest, proofs, unwinnable, visits
from ruleslawyer.checks.dispatch import Dispatch, Jobs, News
from ruleslawyer.checks.verdicts import SOFTLOCK, UNWINNABLE
from ruleslawyer.model.parts import Check


class Round:
    def __init__(self, dispatch: Dispatch, level: int) -> None:
        self.dispatch, self.level = dispatch, level
        self.ledger, self.game, self.engines = dispatch.ledger, dispatch.ledger.game, dispatch.effort.engines
        # In a large game the dearest jobs would crowd out the second round, so they sit it out.
        self.in_full = not (self.game.is_heavy and level == 2)

    def run(self, asked: Jobs) -> None:
        dispatch, do, level, in_full = self.dispatch, self.dispatch.do, self.level, self.in_full
        do(
            "playing, and checking single steps",
            [partial(unwinnable.seek_wins, self.engines, level)]
            * (UNWINNABLE in self.ledger.open and in_full),
            *(self._playing(playtest.playtest, (), seed + level, level) for seed in (100, 200)),
            self._screening(self._faults("z3") * (level == 1)),
        )
        wins, hopeless = dispatch.learnt.wins, range(len(self.game.hinted("hopeless")))
        hinted_locks: Jobs = [partial(lock_proofs.hinted_lock, number, wins, level) for number in hopeless]
        do(
            "looking for deep faults and soft-locks",
            [partial(proofs.find_facts, dispatch.learnt, level)]
            * any(in_full or check.kind == "violation" for check in self._open("z3")),
            self._playing(playtest.playtest, wins[-1:], 300 + level, level) * bool(wins),
            asked,
            self._visiting(level),
            self._locking(hinted_locks or self._guessing_locks()),
        )
        do(
            "checking single steps",
            self._screening(self._open("z3") * (bool(dispatch.learnt.facts) and in_full)),
        )
        do(
            "following suspicions",
            self._hunting(self._open("search"), hunts.GLANCE),
            self._visiting(2 * level, skipped=dispatch.learnt.reached) * bool(self._faults("search")),
        )
        do("proving by induction", self._proving(self._faults("z3")))
        do(
            "following suspicions further",
            self._hunting(self._faults("search"), hunts.PURSUIT),
            self._locking(self._guessing_locks() * bool(hinted_locks)),
        )
        do("proving rules dead", self._proving([check for check in self._open("z3") if check.kind == "dead"]))

    def _open(self, engine: str) -> list[Check]:
        """The open checks that one step can show, faults before rules that may be dead."""
        local = [check for check in self.ledger.open if check not in (SOFTLOCK, UNWINNABLE)]
        return sorted(local, key=lambda check: check.kind == "dead") * (engine in self.engines)

    def _faults(self, engine: str) -> list[Check]:
        return [check for check in self._open(engine) if check.kind != "dead"]

    def _shared(
        self, job: Callable[..., Iterator[News]], checks: Sequence[Check], parts: int, *more: object
    ) -> Jobs:
        """The checks in so many jobs. Neighbours stay together, since they share formulas."""
        size, known = max(1, -(-len(checks) // parts)), list(self.ledger.found)
        return [partial(job, checks[n : n + size], known, *more) for n in range(0, len(checks), size)]

    def _playing(self, job: Callable[..., Iterator[News]], *more: object) -> Jobs:
        return self._shared(job, self._open("search"), 1, *more)

    def _screening(self, checks: Sequence[Check]) -> Jobs:
        return self._shared(proofs.prove, checks, 2, self.dispatch.learnt.facts, False, self.level)

    def _proving(self, checks: Sequence[Check]) -> Jobs:
        return self._shared(proofs.prove, checks, 4, self.dispatch.learnt.facts, True, self.level)

    def _visiting(self, effort: float, skipped: Sequence[int] = ()) -> Jobs:
        numbers = (n for n in range(len(self.game.hinted("visit"))) if n not in skipped)
        return [job for number in numbers for job in self._playing(visits.visit, number, effort)]

    def _hunting(self, checks: Sequence[Check], tries: Sequence[int]) -> Jobs:
        halves, known = filter(None, (checks[::2], checks[1::2])), list(self.ledger.found)
        return [partial(hunts.hunt, half, known, self.dispatch.learnt, tries, self.level) for half in halves]

    def _guessing_locks(self) -> Jobs:
        known, wins = list(self.ledger.found), self.dispatch.learnt.wins
        return [partial(lock_proofs.unhinted_locks, known, wins, self.level)] if self.in_full else []

    def _locking(self, jobs: Jobs) -> Jobs:
        """The jobs, if a soft-lock is still worth looking for."""
        ledger = self.ledger
        is_open = SOFTLOCK in ledger.open and UNWINNABLE not in ledger.found
        is_wanted = self.level == 1 or not ledger.known(SOFTLOCK)
        return jobs * (is_open and is_wanted and {"search", "z3"} <= set(self.engines))
