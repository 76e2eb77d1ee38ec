"""One timeout, shared out among the runs that a report needs."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from ruleslawyer.checks import plan as checks
from ruleslawyer.model.game import Game, Question
from ruleslawyer.model.parts import Check
from ruleslawyer.questions import plan as questions
from ruleslawyer.results import Answer, Result
from ruleslawyer.schedule.effort import DEFAULT_TIMEOUT, Effort
from ruleslawyer.schedule.pool import OutOfTime, why_stopped

_FOR_WRITING = 0.02  # of the whole time
_INTERRUPTED = why_stopped(KeyboardInterrupt())


@dataclass
class Schedule:
    """A run's `share` is of the time that is left, so what one run saves goes to the next."""

    effort: Effort
    interrupted: bool = False
    cut_short: bool = False

    @property
    def seconds(self) -> float:
        return self.effort.seconds - _FOR_WRITING * (self.effort.timeout or DEFAULT_TIMEOUT)

    @property
    def is_over(self) -> bool:
        over = self.interrupted or self.seconds <= 0
        self.cut_short |= over
        return over

    @property
    def why_unchecked(self) -> str:
        return f"The {'run was interrupted' if self.interrupted else 'time ran out'} before this was checked."

    def check(
        self,
        doing: str,
        share: float,
        game: Game,
        saved: Sequence[Question] = (),
        only: Collection[Check] | None = None,
        engines: tuple[str, ...] | None = None,
    ) -> Result:
        effort = replace(self._effort(doing, share), engines=engines or self.effort.engines)
        result = checks.check(game, saved, effort, None if only is None else only.__contains__)
        self._note_stops([result.stopped])
        return result

    def ask(self, share: float, question: Question) -> Answer:
        answer = questions.ask(question, self._effort(f"odds of {question.name}", share))
        self._note_stops(answer.notes)
        return answer

    def _note_stops(self, notes: Sequence[str]) -> None:
        self.interrupted |= _INTERRUPTED in notes
        self.cut_short |= why_stopped(OutOfTime()) in notes

    def _effort(self, doing: str, share: float) -> Effort:
        told: Callable[[str], None] | None = self.effort.progress
        progress = (lambda detail: told(f"{doing}: {detail}")) if told else None
        return Effort(
            max(0, self.seconds * min(1, share)), self.effort.workers, self.effort.engines, progress
        )
