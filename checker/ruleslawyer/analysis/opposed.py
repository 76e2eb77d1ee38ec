"""`guaranteed` and `chance` for one seat."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter

from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.contest import Contest, Worth
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.world import World
from ruleslawyer.explain import narration
from ruleslawyer.explain import strategies as said
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game, Position, Question, Settings
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.secrecy import secrets_read, seen_cells
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.goals import against_ties
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes

_PROOF_WORK = 8  # of exhaustive play, for each level of effort that proofs get


def opposed_cases(
    bench: Bench,
    question: Question,
    within: Sequence[Cube],
    engines: Sequence[str],
    work: float,
    backend: str | None,
) -> list[Case]:
    """Where play gives nothing, the other engines may still prove that no play at all gets there."""
    unplayed = said.TOO_LARGE if "exhaustive" in engines else said.ONLY_BY_PLAY
    cases = [Case(cube, reason=unplayed) for cube in within]
    if "exhaustive" in engines:
        cases = list(_played(bench, question, within, work, backend, "z3" in engines))
    blank = [case.cube for case in cases if case.reason == unplayed]
    if not blank or "z3" not in engines:
        return cases
    from ruleslawyer.analysis.reach import Reach  # Z3 is slow to load

    reach = Reach(bench, ["z3"], min(work / _PROOF_WORK, 1), 0)
    never = "no" if question.kind == "guaranteed" else "0"
    return [case for case in cases if case.cube not in blank] + [
        Case(x.cube, never, x.reason) if x.answer == "no" else Case(x.cube, reason=unplayed)
        for x in reach.cases(against_ties(bench.game, question.expr), blank)
    ]


def _played(
    bench: Bench, question: Question, within: Sequence[Cube], work: float, backend: str | None, has_z3: bool
) -> Iterator[Case]:
    game, (untold_game, told) = bench.game, _untold(bench.game, question.seat)
    contest = Contest(bench, question, work, backend, has_z3)
    untold = Contest(Bench(untold_game, asked=[question.expr]), question, work / 2, backend, has_z3)

    def settle(cube: Cube, settings: Settings) -> tuple[Cube, list[Case]]:
        world = bench.world(settings)
        if bench.start(world) is None:
            bench.setups.requirements(world)
            return world.parameters_read, []
        alike, plays = alike_starts(contest, world), contest.plays(world)
        with contest:
            worths = contest.worths(plays, list(map(plays.root, alike.values())))
        notes = [*said.conditions(plays, minds_winners=contest.goal is not question.expr)]
        if any(len(starts) > 1 for starts in alike.values()):
            notes.append(said.UNSEEN_STARTS)
        if told and any(worth.high for worth in worths):
            worths = [
                worth if worth.low <= low else Worth(low, worth.high, said.told(told))
                for worth, low in zip(worths, _lows(untold, world, list(alike)), strict=True)
            ]
        cases = [replace(_case(worth, contest.is_sure), notes=tuple(notes)) for worth in worths]
        if len({(case.answer, case.bounds) for case in cases}) == 1:
            return world.parameters_read, cases[:1]
        shown = [starts[0] for starts in alike.values()]
        varying = [n for n in seen_cells(game, question.seat) if len({start[n] for start in shown}) > 1]
        return world.parameters_read, [
            replace(case, start=narration.facts(game, start, varying))
            for case, start in zip(cases, shown, strict=True)
        ]

    for cube, cases in classes(bench.setups, settle, contest.runs, within):
        yield from (
            [Case(cube, reason=said.TOO_LARGE)] if cases is None else (replace(x, cube=cube) for x in cases)
        )


def alike_starts(contest: Contest, world: World) -> dict[Hashable, list[Position]]:
    """The states before the set-up, by what the seat sees of them."""
    view, alike = itemgetter(*seen_cells(world.game, contest.seat)), dict[Hashable, list[Position]]()
    for start in contest.bench.setups.starts(world, contest.runs):
        alike.setdefault(view(start), []).append(start)
    return alike


def _untold(game: Game, seat: Value) -> tuple[Game, list[Variable]]:
    """The game without the parts of its `given` that the seat cannot see, and the secrets that they name."""
    is_asked_to_choose = game.actions or any(isinstance(x, c.Select) for x in descendants([game.setup]))
    if not (game.starts_anywhere and is_asked_to_choose):
        return game, []
    common = {*game.invariants, *(claim.condition for claim in game.claims)}
    body, dropped = list[c.Statement](), list[c.Expr]()
    for required in game.opening.body:
        if isinstance(required, c.Require) and required.condition not in common:
            whole = required.condition
            parts = whole.operands if isinstance(whole, c.Logic) and whole.operator == "and" else (whole,)
            dropped += (part for part in parts if secrets_read(game, seat, [part]))
            required = replace(required, condition=build.both(*(x for x in parts if x not in dropped)))
        body.append(required)
    return replace(game, opening=replace(game.opening, body=tuple(body))), secrets_read(game, seat, dropped)


def _lows(contest: Contest, like: World, views: Sequence[Hashable]) -> list[Fraction]:
    world, lows = contest.bench.world(like.settings), [Fraction(0)] * len(views)
    with contest, suppress(OverBudget):
        alike, plays = alike_starts(contest, world), contest.plays(world)
        lows = [worth.low for worth in contest.worths(plays, [plays.root(alike[view]) for view in views])]
    like.parameters_read.update(world.parameters_read)
    return lows


def _case(worth: Worth, is_sure: bool) -> Case:
    if worth.low < worth.high:
        return Case({}, reason=worth.how, bounds=None if is_sure else said.between(worth.low, worth.high))
    return Case({}, ("yes" if worth.low else "no") if is_sure else narration.fraction(worth.low), worth.how)
