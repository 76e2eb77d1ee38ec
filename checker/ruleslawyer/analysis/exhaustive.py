"""Settling every check by playing every line, where the game is small enough."""

from collections.abc import Iterator, Sequence
from functools import partial

from ruleslawyer.analysis import winless
from ruleslawyer.analysis.surveys import Surveyor
from ruleslawyer.analysis.verdicts import Fired, Found, Never, Tried, Verdict, verdicts_on, without_wins
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import EDGES, NOTHING, Survey
from ruleslawyer.execute.trace import SETUP, Lead, Move
from ruleslawyer.explain import reasons
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.model.parts import SETUP_SITE, SOFTLOCK, UNWINNABLE, Check, listed_as
from ruleslawyer.model.types import Value
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.witness.validate import REREADINGS, marks_of, move_difference, position_difference


def lock_by(game: Game, move: Move) -> Check:
    return Check("softlock", SETUP_SITE if move == SETUP else game.actions[move[0]].site)


def play_everything(
    checks: Sequence[Check], known: Sequence[Check], work: float, backend: str | None, bench: Bench
) -> Iterator[Verdict]:
    bench.require_start()
    surveyor = Surveyor(bench, work, backend)
    play, allowed = _Exhaustion(surveyor, checks), surveyor.runs.left
    parts = list(classes(bench.setups, play.settle, surveyor.runs))
    fired: set[Check] = set()
    for mark, lead in surveyor.leads.items():
        if mark in known or mark in fired:
            continue
        verdicts = _borne_out(bench, mark, lead, allowed)
        new = [one for one in verdicts if one.check in play.checks or isinstance(one, Found)]
        fired.update(one.check for one in new if isinstance(one, Fired))
        yield from new
        if not verdicts:
            play.unsettled.add(listed_as(mark))
    lost = {
        seat: cubes
        for seat in bench.game.seat_wins or [None]
        if (cubes := [cube for cube, losers in parts if losers and seat in losers])
    }
    if lost and UNWINNABLE in checks:
        yield without_wins(bench, lost, reasons.ALL_LINES)
        play.unsettled.add(UNWINNABLE)
    if any(losers is None for _, losers in parts):
        yield Tried(None, "exhaustive", reasons.too_many(surveyor.positions))
        return
    for check in checks:
        if check not in surveyor.leads and check not in play.unsettled:
            yield Never(check, reasons.all_played(surveyor.positions))


def _borne_out(bench: Bench, mark: Check, lead: Lead, work: float) -> Sequence[Found | Fired]:
    if mark.kind == "dead":
        left = marks_of(bench, lead)
        return [Fired(one, lead) for one in left if one.kind == "dead"] if mark in left else []
    if mark.kind != "softlock":
        return list(verdicts_on(bench, mark, lead, work))
    world = bench.world(lead.line.settings)
    is_legal = end_of(world, lead.line) is not None
    return (
        [Found(mark, reasons.softlock(world, mark, lead.line, reasons.ALL_WAYS_ON), lead)] if is_legal else []
    )


class _Exhaustion:
    def __init__(self, surveyor: Surveyor, checks: Sequence[Check]) -> None:
        self.surveyor, self.bench, self.checks = surveyor, surveyor.bench, set(checks)
        self.unsettled: set[Check] = set()
        self._sampled: tuple[list[Value], bool] = [], True  # of the last world

    def settle(self, cube: Cube, settings: Settings) -> tuple[Cube, list[Value]]:
        """Plays one world, and gives the seats that cannot win it; none stands for players who cooperate."""
        surveyor, world = self.surveyor, self.bench.world(settings)
        starts = list(self.bench.setups.starts(world, surveyor.runs))
        # A shorter line may turn up in another world, but for these any one will do.
        watched = self.checks - {mark for mark in surveyor.leads if mark.kind in ("dead", "order")}
        keeps = EDGES if SOFTLOCK in self.checks else NOTHING
        winnable = surveyor.survey(world, starts, partial(self._judge, world, starts), watched, keeps=keeps)
        if winnable and len(winnable) < len(starts) and SOFTLOCK in self.checks:
            positions = surveyor.positions  # locks are looked for only after starts that can be won
            surveyor.survey(world, winnable, self._find_locks, keeps=EDGES)
            surveyor.positions = positions
        if not starts or UNWINNABLE not in self.checks:
            return world.parameters_read, []
        if not world.game.seats:
            return world.parameters_read, [] if winnable else [None]
        losers = self._losers(world, starts)
        return world.parameters_read, losers

    def _losers(self, world: World, starts: Sequence[Position]) -> list[Value]:
        seats, is_certain = self._sampled
        try:
            return [x for x in seats if is_certain or not winless.ever_wins(self.surveyor, world, starts, x)]
        except OverBudget:
            self.unsettled.add(UNWINNABLE)
            return []

    def _judge(self, world: World, starts: Sequence[Position], survey: Survey) -> Sequence[Position]:
        """Gives the starts from which the game can be won; all of them, if it does not matter which."""
        listed = set(world.game.checks)
        if strays := [
            x for x in world.marks if x.kind not in ("dead", "overridden") and listed_as(x) not in listed
        ]:
            raise AssertionError(f"play met {strays[0]}, for which there is no check")
        self.unsettled |= survey.untried
        for check in sorted(self.checks - self.surveyor.leads.keys()):
            if check.kind in REREADINGS and starts:
                self._reread(check, world, survey)
        if world.game.seats and UNWINNABLE in self.checks:
            self._sampled = winless.sampled(world, survey)
        if c.WON not in survey.statuses:
            return []
        if SOFTLOCK not in self.checks:
            return starts
        toward = survey.toward_win()
        winnable = [start for node, start in enumerate(starts) if toward[node] >= 0]
        if len(winnable) == len(starts):
            self._find_locks(survey)
        return winnable

    def _find_locks(self, survey: Survey) -> None:
        for trace in survey.locking_traces():
            self.surveyor.note(lock_by(self.bench.game, trace.turns[-1].move), Lead(trace))

    def _reread(self, check: Check, world: World, survey: Survey) -> None:
        setups, budget = self.bench.setups, self.surveyor.runs
        parameter = world.game.parameter_at(check.site)
        if world.parameters_read.keys().isdisjoint(setups.system.others(parameter)):
            return
        for settings in setups.alternatives(world, parameter, budget):
            other = self.bench.world(settings)
            lead = self._difference(world, other, survey, check) if self.bench.start(other) else None
            # What the comparison has read is part of what the world stands for.
            world.parameters_read.update({cell: world.settings[cell] for cell in other.parameters_read})
            if lead:
                self.surveyor.note(check, lead)
                return

    def _difference(self, world: World, other: World, survey: Survey, check: Check) -> Lead | None:
        budget, parameter = self.surveyor.runs, world.game.parameter_at(check.site)
        for position, last, node in survey.readings(self.bench.system().varied_with(parameter)):
            budget.spend(2)
            if last is None:
                differs = position_difference(world, other, position)
            else:
                differs = move_difference(world, other, position, last.move, budget)
            if differs:
                return Lead(survey.trace(node), last, other.settings)
        return None
