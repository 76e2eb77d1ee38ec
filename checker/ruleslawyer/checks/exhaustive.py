"""Settling every check by playing every line, where the game is small enough."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.checks import locks, unwinnable
from ruleslawyer.checks.verdicts import (
    SOFTLOCK,
    UNWINNABLE,
    Fired,
    Found,
    Never,
    Tried,
    Verdict,
    listed_as,
    verdicts_on,
)
from ruleslawyer.execute.python.survey import Survey, survey_budget
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead, Trail, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Settings
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.witness.validate import REREADINGS, move_difference, position_difference


def play_everything(
    checks: Sequence[Check], known: Sequence[Check], effort: float, bench: Bench
) -> Iterator[Verdict]:
    bench.require_start()
    play = _Exhaustion(bench, checks, known, survey_budget(bench.game, effort))
    parts = list(classes(bench.setups, play.settle, play.budget))
    yield from (Fired(check) for check in checks if check in play.fired)
    for mark, lead in play.leads.items():
        if mark.kind == "softlock":
            yield Found(
                mark, locks.lock_finding(bench, mark, lead.line, "Every way to go on from there was played.")
            )
        elif not (verdicts := list(verdicts_on(bench, mark, lead, play.allowed))):
            play.unsettled.add(listed_as(mark))
        else:
            yield from verdicts
    lost = [cube for cube, winnable in parts if winnable is False]
    if lost and UNWINNABLE in checks:
        yield Found(UNWINNABLE, unwinnable.finding(bench, lost, "Every line was played."))
    if any(winnable is None for _, winnable in parts):
        yield Tried(
            None, "exhaustive", f"There are too many positions to play them all: {play.positions:,} were."
        )
        return
    for check in checks:
        if not (
            check in play.fired
            or check in play.leads
            or check in play.unsettled
            or check == UNWINNABLE
            and lost
        ):
            yield Never(check, f"All {play.positions:,} positions were played.")


class _Exhaustion:
    def __init__(self, bench: Bench, checks: Sequence[Check], known: Sequence[Check], budget: Budget) -> None:
        self.bench, self.checks, self.known, self.budget = bench, set(checks), set(known), budget
        self.allowed = budget.left
        self.leads: dict[Check, Lead] = {}
        self.fired: set[Check] = set()
        self.unsettled: set[Check] = set()
        self.listed = set(bench.game.checks)
        self.positions = 0

    def _wanted(self, mark: Check) -> bool:
        return listed_as(mark) in self.checks and mark not in self.known

    def _note(self, mark: Check, lead: Lead) -> None:
        if self._wanted(mark):
            self.leads[mark] = min(self.leads.get(mark, lead), lead, key=lambda one: len(one.line.turns))

    def settle(self, cube: Cube, settings: Settings) -> tuple[Cube, bool]:
        """Plays one world, and says whether it can be won. One with no start counts as won."""
        world = self.bench.world(settings)
        world.modes |= {check for check in self.checks if check.kind == "order" and check not in self.leads}
        world.trials.budget = self.budget

        def watcher(mark: Check, trail: Trail, turn: Turn | None) -> None:
            if mark.kind == "dead":
                self.fired.add(mark)
            elif mark.kind != "overridden" and listed_as(mark) not in self.listed:
                raise AssertionError(f"play met {mark}, for which there is no check")
            elif self._wanted(mark):
                self._note(mark, Lead(trail.line(settings), turn))

        survey = Survey(world, self.budget, watcher)
        survey.set_up(self.bench.setups.starts(world, self.budget))
        for _ in survey.explore():
            self.positions += 1
        self.unsettled |= world.trials.untried
        world.modes.clear()
        for check in sorted(self.checks - self.leads.keys() - self.unsettled):
            if check.kind in REREADINGS:
                self._reread(check, survey)
        winnable = c.WON in survey.statuses.values()
        if winnable and SOFTLOCK in self.checks:
            for mark, trail in locks.locking_moves(survey):
                self._note(mark, Lead(trail.line(settings)))
        return world.parameters_read, winnable or not survey.starts

    def _reread(self, check: Check, survey: Survey) -> None:
        world, setups = survey.world, self.bench.setups
        parameter = next(parameter for parameter in world.game.parameters if parameter.site == check.site)
        if world.parameters_read.keys().isdisjoint(setups.system.others(parameter)) or not survey.starts:
            return
        for settings in setups.alternatives(world, parameter, self.budget):
            other = self.bench.world(settings)
            lead = self.bench.start(other) and next(self._differences(survey, other, parameter), None)
            # What the comparison has read is part of what the world stands for.
            world.parameters_read.update({cell: world.settings[cell] for cell in other.parameters_read})
            if lead:
                self._note(check, replace(lead, other=settings))
                return

    def _differences(self, survey: Survey, other: World, parameter: Variable) -> Iterator[Lead]:
        world, game = survey.world, survey.world.game
        is_read_in = partial(self.bench.system().is_read_in, parameter)
        affected = {n for n, action in enumerate(game.actions) if is_read_in(action.routine)}
        at_positions = is_read_in(game.endings, *(action.guard for action in game.actions))
        for start in survey.starts if is_read_in(game.opening, game.setup) else ():
            if move_difference(world, other, start, SETUP, self.budget):
                yield Lead(Trail(start).line(world.settings), Turn(SETUP))
        for node, trail in survey.trails.items():
            self.budget.spend(2 * at_positions)
            if at_positions and position_difference(world, other, trail.position):
                yield Lead(trail.line(world.settings))
            for move in survey.moves[node]:
                if move[0] in affected and move_difference(world, other, trail.position, move, self.budget):
                    yield Lead(trail.line(world.settings), Turn(move))
