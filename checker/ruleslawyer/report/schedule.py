"""The runs that a report needs, under one cap on time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ruleslawyer.analysis.ask import ask
from ruleslawyer.analysis.check import check
from ruleslawyer.model.game import Game, Question
from ruleslawyer.model.parts import Check
from ruleslawyer.results import Answer, Finding, Result
from ruleslawyer.schedule.effort import Effort, Listener
from ruleslawyer.schedule.queue import INTERRUPTED, OUT_OF_TIME
from ruleslawyer.simulation.figures import Simulation
from ruleslawyer.simulation.plan import Plan

_FOR_WRITING = 0.02  # of the time that is left
_ERRATA_WORK = 150  # at the normal effort
_PLAYS = 2000  # at most, unless the user asks for a number


class _Part(Listener):
    def __init__(self, whole: Listener, doing: str, is_main: bool) -> None:
        self.whole, self.doing, self.is_main = whole, doing, is_main

    def advanced(self, doing: str, share: float) -> None:
        self.whole.advanced(f"{self.doing}: {doing}", share)

    def paused(self) -> None:
        self.whole.paused()

    def found(self, finding: Finding) -> None:
        if self.is_main:
            self.whole.found(finding)


@dataclass
class Schedule:
    """The main check has the whole effort, as in `check`. The errata have a budget of their own."""

    effort: Effort
    interrupted: bool = False
    cut_short: bool = False
    spent: float = 0  # on errata

    @property
    def seconds(self) -> float:
        return self.effort.seconds * (1 - _FOR_WRITING)

    @property
    def is_over(self) -> bool:
        over = self.interrupted or self.seconds <= 0
        self.cut_short |= over
        return over

    @property
    def has_work_left(self) -> bool:
        return not self.is_over and self.spent < _ERRATA_WORK * self.effort.scale

    @property
    def why_unchecked(self) -> str:
        if not self.interrupted and not self.cut_short:
            return (
                "The work allowed for errata was spent before this was checked; `--effort deep` allows more."
            )
        return f"The {'run was interrupted' if self.interrupted else 'time ran out'} before this was checked."

    def check_rules(self, game: Game, saved: Sequence[Question]) -> Result:
        result = check(game, saved, self._effort("checking the rules", is_main=True))
        self._note_stops([result.stopped])
        return result

    def check(
        self,
        doing: str,
        game: Game,
        only: Collection[Check] | None = None,
        engines: tuple[str, ...] | None = None,
    ) -> Result:
        effort = replace(self._effort(doing), engines=engines or self.effort.engines)
        result = check(game, (), effort, None if only is None else only.__contains__)
        self.spent += effort.spent
        self._note_stops([result.stopped])
        return result

    def ask(self, question: Question) -> Answer:
        answer = ask(question, replace(self._effort(f"odds of {question.name}"), scale=self.effort.scale / 4))
        self._note_stops(answer.notes)
        return answer

    def simulate(self, plan: Plan) -> Simulation:
        from ruleslawyer.simulation.run import simulate  # it loads wasmtime

        done = simulate(plan, replace(self._effort("simulating"), scale=self.effort.scale / 2), _PLAYS)
        self._note_stops([done.stopped])
        return done

    def _note_stops(self, notes: Sequence[str]) -> None:
        self.interrupted |= INTERRUPTED in notes
        self.cut_short |= OUT_OF_TIME in notes

    def _effort(self, doing: str, is_main: bool = False) -> Effort:
        whole = self.effort
        listener = _Part(whole.listener, doing, is_main)
        return Effort(
            max(0, self.seconds), whole.workers, whole.engines, listener, whole.scale, whole.uses_cache
        )
