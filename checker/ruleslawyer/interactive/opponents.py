"""The seats that the program plays, each by the best strategy that can be worked out for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from ruleslawyer.analysis.contest import Contest, Worth
from ruleslawyer.analysis.opposed import alike_starts
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain import strategies as said
from ruleslawyer.explain import words
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import build
from ruleslawyer.model.game import Question
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.plays import Kind, Point
from ruleslawyer.schedule.effort import Effort

_WORK = 40  # for one plan, as for one question
_LATER = 10**9  # runs, for following a plan that has been made


class _Plan:
    """A question's strategy, for the plays that begin as the line does."""

    def __init__(self, question: Question, line: Trace, effort: Effort) -> None:
        bench = Bench(question.game, asked=[question.expr])
        self.contest = Contest(bench, question, _WORK * effort.scale, effort.backend, "z3" in effort.engines)
        self.worth, self._plays = Worth(), self.contest.plays(world := bench.world(line.settings))
        with suppress(OverBudget):
            alike = alike_starts(self.contest, world).values() if world.game.secrets else [[line.start]]
            self._root = self._plays.root(next(starts for starts in alike if line.start in starts))
            [self.worth] = self.contest.worths(self._plays, [self._root])
        self.contest.runs.left = _LATER
        if not self.worth.strategy:
            self.contest.close()

    def option(self, line: Trace, rng: Random) -> tuple[Any] | None:
        """What to take at the end of the line, unless the goal is met or out of reach."""
        if not (strategy := self.worth.strategy):
            return None
        point, memory = self._root, strategy.first(self._root)
        try:
            for passed, place in self._steps(line):
                if memory is None:
                    return None
                point, memory = self._plays.after(passed, place), strategy.after(memory, passed, place)
            mix = strategy.mix(memory, point) if memory is not None and point.options else None
        except (OverBudget, Unsupported):  # play has left the part of the game that was worked out
            self.worth = replace(self.worth, strategy=None)
            return None
        return (point.options[rng.choices(list(mix), list(mix.values()))[0]],) if mix else None

    def _steps(self, line: Trace) -> Iterator[tuple[Point, int]]:
        for point, place in self._plays.along(self._root, line.start, line.turns):
            yield point, place
        if (point := self._plays.after(point, place)).kind == Kind.RACE:
            yield point, point.options.index(self.contest.seat)


class Opponents:
    """A seat plays for `asked` if that is its question, then to win, then to draw, and otherwise at random.

    `blank` is any question about the game as it is played. `tell` hears of each plan when it is first needed.
    """

    def __init__(
        self, blank: Question, asked: Question | None, effort: Effort, tell: Callable[[str], None]
    ) -> None:
        self._blank, self._asked, self._effort, self._tell = blank, asked, effort, tell
        self._plans: dict[tuple[Value, str], _Plan] = {}

    def close(self) -> None:
        for plan in self._plans.values():
            plan.contest.close()

    def _questions(self, seat: Value) -> Iterator[Question]:
        game = self._blank.game
        assert game.seats
        if self._asked and self._asked.seat == seat:
            yield replace(self._asked, game=game)
        if not game.can_end:
            return
        label, wins = game.seats.type.label(seat), game.seat_wins[seat]
        drawn = build.both(game.won, build.negate(build.either(*game.seat_wins.values())))
        for text, goal in ((f"wins({label})", wins), (f"lost or wins({label})", build.either(drawn, wins))):
            yield replace(self._blank, text=f"chance {text} for {label}", kind="chance", expr=goal, seat=seat)

    def option(self, seat: Value, line: Trace, options: Sequence[Any], rng: Random) -> Any:
        """The line's last turn is half made if the options are those of a choice."""
        for question in self._questions(seat) if seat is not None and len(options) > 1 else ():
            plan = self._plans.get((seat, question.text)) or self._planned(question, line)
            if taken := plan.option(line, rng):
                return taken[0]
            if plan.worth.how == said.TOO_LARGE:
                break
        return rng.choice(options)

    def _planned(self, question: Question, line: Trace) -> _Plan:
        assert question.game.seats
        seat = words.seat(question.game.seats.type.label(question.seat))
        self._tell(f"Working out `{question.text}`.")
        plan = self._plans[question.seat, question.text] = _Plan(question, line, self._effort)
        if plan.worth.strategy:
            worth = said.worth(plan.worth.low, plan.worth.high, question.kind == "guaranteed")
            self._tell(f"From the start, the answer is {worth}.")
        elif plan.worth.high:
            self._tell(f"{plan.worth.how} So {seat} plays at random.")
        return plan
