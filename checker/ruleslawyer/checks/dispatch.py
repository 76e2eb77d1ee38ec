"""Handing jobs to the workers, and gathering what they report."""

from collections.abc import Sequence

from ruleslawyer.checks.verdicts import Learnt, Ledger, Verdict
from ruleslawyer.results import Answer
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import Job, Pool

News = Verdict | Learnt | Answer
Jobs = list[Job[News]]


class Dispatch:
    def __init__(self, pool: Pool[News], ledger: Ledger, effort: Effort) -> None:
        self.pool, self.ledger, self.effort = pool, ledger, effort
        self.answers: dict[str, Answer] = {}
        self.learnt = Learnt()

    def do(self, doing: str, *jobs: Sequence[Job[News]]) -> None:
        """Runs the jobs side by side. None of them sees what another finds."""
        total = len(self.ledger.checks)
        self.effort.doing = f"{doing} ({total - len(self.ledger.open)} of {total} checks settled)"
        self.pool.run([job for group in jobs for job in group], self._accept)

    def _accept(self, results: list[News]) -> None:
        for result in results:
            if isinstance(result, Answer):
                self.answers[result.name] = result
            elif isinstance(result, Learnt):
                self.learnt += result
            else:
                self.ledger.record(result)
