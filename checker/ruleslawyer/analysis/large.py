"""Each question in terms of what can be reached, for games too large to play out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.extremes import Extremes
from ruleslawyer.analysis.inferring import Refuter
from ruleslawyer.analysis.reach import Reach
from ruleslawyer.analysis.sampling import endless_line, estimate
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.replay import end_of, replay
from ruleslawyer.execute.python.trials import TRIAL_WORK
from ruleslawyer.explain import reasons
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Question, Settings
from ruleslawyer.model.parts import ASKED_SITE, Check, Variable
from ruleslawyer.model.types import BOOL
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.prove import termination
from ruleslawyer.prove.bmc import BMC
from ruleslawyer.prove.prover import Prover
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import targets
from ruleslawyer.results import UNKNOWN
from ruleslawyer.search.guide import is_about_winning
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import START
from ruleslawyer.witness.validate import Exhibit

_OPPOSITE = {"yes": "no", "no": "yes"}


def large_cases(
    bench: Bench, question: Question, within: Sequence[Cube], engines: Sequence[str], effort: float, seed: int
) -> Iterator[Case]:
    reach, expr = Reach(bench, engines, effort, seed), question.expr
    match question.kind:
        case "possible":
            yield from _reached(reach, expr, within)
        case "always":
            reach.hunches = [expr]
            for case in _reached(reach, build.negate(expr), within):
                reason = {
                    "yes": "It is false after this line.",
                    "no": "It is proved of every position that play reaches.",
                }
                yield replace(
                    case,
                    answer=_OPPOSITE.get(case.answer, UNKNOWN),
                    reason=reason.get(case.answer, case.reason),
                )
        case "highest" | "lowest":
            yield from Extremes(reach, expr, 1 if question.kind == "highest" else -1).cases(within)
        case "doomed":
            yield from _doomed(reach, expr, within, engines, seed)
        case "guaranteed" | "chance":
            yield from _against_the_dice(reach, question, within)
        case "terminates":
            yield from _terminates(reach, within)
        case _:
            yield from (Case(cube, reason="There are too many set-ups to count them.") for cube in within)


def _reached(reach: Reach, goal: c.Expr, within: Sequence[Cube]) -> Iterator[Case]:
    """What stays open may yet be ruled out by inferred facts. A win is too far off for those."""
    is_on = reach.proving and reach.searching and not is_about_winning(goal)
    refuter = Refuter(reach.bench, reach.effort, is_on)
    for case in reach.cases(goal, within):
        if case.answer == UNKNOWN and refuter.rules_out(goal, case.cube):
            yield Case(case.cube, "no", reasons.NO_PLAY_GETS_THERE)
        else:
            yield case


def _remembering(game: Game, condition: c.Expr) -> tuple[Game, c.Expr]:
    """The game with one more cell, which turns true when play leaves a position that meets the condition."""
    cell = Variable("(passed)", "state", (), BOOL, len(game.cells), (False,))
    passed = c.Read(BOOL, cell, ())
    latch = c.Assign(ASKED_SITE, passed, build.either(passed, condition))
    actions = tuple(
        replace(a, routine=replace(a.routine, body=(latch, *a.routine.body))) for a in game.actions
    )
    opening = replace(game.opening, body=(c.Assign(ASKED_SITE, passed, build.FALSE), *game.opening.body))
    return replace(game, states=(*game.states, cell), actions=actions, opening=opening), passed


def _doomed(
    reach: Reach, expr: c.Expr, within: Sequence[Cube], engines: Sequence[str], seed: int
) -> Iterator[Case]:
    game, passed = _remembering(reach.bench.game, expr)
    parts = expr.operands if isinstance(expr, c.Logic) and expr.operator == "and" else ()
    stays = [build.either(build.negate(passed), part) for part in (expr, *parts)]
    won = build.either(*game.seat_wins.values()) if game.seats else game.won
    escape = Reach(Bench(game, asked=[expr]), engines, reach.effort, seed, stays)
    for case in list(reach.cases(expr, within)):
        if case.answer != "yes":
            yield (
                replace(case, reason="No play gets there, as has been proved.")
                if case.answer == "no"
                else case
            )
            continue
        # The condition comes first, so that a fault in it is met here and cannot cut a winning play short.
        for sequel in escape.cases(build.both(build.either(passed, expr), won), [case.cube]):
            if sequel.line:
                line = replace(sequel.line, start=sequel.line.start[:-1])
                yield replace(
                    sequel, answer="no", reason="This line passes such a position and wins.", line=line
                )
            elif sequel.answer == "no":
                reason = "This line gets there, and it is proved that no win follows any such position."
                yield replace(case, cube=sequel.cube, reason=reason)
            else:
                reason = (
                    "This line gets there. No win from such a position was found, and none was ruled out."
                )
                yield replace(case, cube=sequel.cube, answer=UNKNOWN, reason=reason)


def _against_the_dice(reach: Reach, question: Question, within: Sequence[Cube]) -> Iterator[Case]:
    bench, is_chance, sampled = reach.bench, question.kind == "chance", False
    for case in list(reach.cases(question.expr, within)):
        frames = replay(bench.world(case.line.settings), case.line) if case.line else ()
        lucky = any(len(taken.weights or ()) > 1 for frame in frames for taken in frame.taken)
        if case.answer == "no":
            yield replace(case, answer="0" if is_chance else "no")
        elif case.line and not lucky and not bench.game.free_cells:
            yield replace(
                case, answer="1" if is_chance else "yes", reason="This line gets there, and needs no luck."
            )
        else:
            reason = "There are too many positions to weigh every roll. " + (
                "It is possible, by this line." if case.line else case.reason
            )
            guess = estimate(bench, question.expr, case, reach.effort) if is_chance and not sampled else None
            sampled = True
            yield replace(case, answer=UNKNOWN, reason=reason, estimate=guess)


def _terminates(reach: Reach, within: Sequence[Cube]) -> Iterator[Case]:
    bench, system = reach.bench, reach.bench.system(reach.effort)
    for cube in within:
        case = Case(
            cube, reason="No count was found that every action uses up, and no play that goes in circles."
        )
        with suppress(Unknown, TooLarge):
            prover = Prover(system, reach.effort, reach.facts, bench.setups.matches(cube))
            prover.allow(6)
            steps = [system.step(number, c.CAPPED) for number in (START, *system.numbers)]
            rounds_end = all(
                termination.is_bounded(prover, step, round_) for step in steps for round_ in step.rounds
            )
            too_large = any(mark.kind == "loop" for step in steps for mark in step.marks)
            if reach.proving and rounds_end and not too_large and termination.plays_are_bounded(prover):
                case = Case(
                    cube, "yes", "Every action uses up something that never comes back, as has been proved."
                )
        for part in _endless_loops(reach, case) if case.answer == UNKNOWN and reach.proving else [case]:
            if part.answer == UNKNOWN and reach.searching:
                yield from endless_line(bench, part, Random(reach.effort), reach.effort)
            else:
                yield part


def _endless_loops(reach: Reach, unsettled: Case) -> Iterator[Case]:
    """`no` for the settings in which a short play gets into a loop that cannot end."""
    bench, system = reach.bench, reach.bench.system(reach.effort)
    search = BMC(system, reach.effort)

    def settle(cube: Cube, settings: Settings) -> tuple[Cube, Case]:
        for check in (Check("loop", site) for site in bench.game.loops):
            lead, _ = search.find(targets(system, check), bench.setups.matches(dict(enumerate(settings))))
            if lead and lead.is_play:
                exhibit = Exhibit(bench, check, settings, None, Budget(TRIAL_WORK))
                if (end := end_of(exhibit.world, lead.line)) and exhibit.shown(end, lead.last):
                    reason = "After this line, a move can begin that never ends."
                    return exhibit.world.parameters_read, Case(cube, "no", reason, lead.line)
        return cube, unsettled

    for cube, case in classes(bench.setups, settle, Budget(200 * reach.effort), [unsettled.cube]):
        yield replace(case or unsettled, cube=cube)
