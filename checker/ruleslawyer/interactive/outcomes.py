"""Every way that one move can go, with its odds and the rules behind it."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import Frame
from ruleslawyer.execute.python.runtime import Marks, State, Stop
from ruleslawyer.execute.python.unfolding import Kind, Unfolding
from ruleslawyer.execute.python.winners import owner
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Decisions, Move, Turn
from ruleslawyer.explain import endings, narration, remarks, stories
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.explore import odds
from ruleslawyer.explore.graph import components, is_cycle
from ruleslawyer.interactive import tableau
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import ASKED_SITE, Check
from ruleslawyer.model.types import Value
from ruleslawyer.results import Change, Pick

_ODDS_WORK = 3_000_000  # outcomes times nodes, where each outcome has to be worked out apart
_ORDER_TRIALS = 50  # outcomes
_End = tuple[Position | None, frozenset[Check]]


@dataclass(frozen=True)
class Outcome:
    """`picks` are one way to get it. `status` is `playing`, `won`, `lost`, or `stopped` by a fault.

    `winners` are given if seats have played to an end. A draw has none, and is `lost`.
    """

    chance: str | None
    status: str
    picks: tuple[Pick, ...]
    changes: tuple[Change, ...]
    applied: tuple[str, ...]
    overridden: tuple[str, ...]
    faults: tuple[str, ...]
    winners: tuple[str, ...] | None = None
    told: str = ""  # the move with its `picks`, in the game's words
    effects: tuple[str, ...] = ()  # its `changes`, as sentences


@dataclass(frozen=True)
class Spread:
    """With `choices`, each chance is the best that players who want that outcome can get."""

    outcomes: tuple[Outcome, ...]
    choices: bool
    complete: bool
    faults: tuple[str, ...]  # of the move as a whole
    seat: str = ""  # whose move it is

    @property
    def effects(self) -> frozenset[Hashable]:
        choosers = frozenset(pick.seat for o in self.outcomes for pick in o.picks if pick.seat)
        return frozenset(
            (self.seat, choosers, o.chance, o.status, o.winners, o.changes) for o in self.outcomes
        )


class _MarkedUnfolding(Unfolding):
    """Keeps runs apart that have come to the same point by different rules."""

    def __init__(self, world: World, budget: Budget) -> None:
        super().__init__(world, budget)
        self.marks = world.marks

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        return super().decide(node, options, weights, state, (rest, frozenset(self.marks)))

    def begin_round(self, node: c.While, state: State, rest: Hashable) -> None:
        super().begin_round(node, state, (rest, frozenset(self.marks)))


def spread(world: World, position: Position, move: Move, budget: Budget) -> tuple[Spread, list[Turn]]:
    """Also gives one way to each outcome."""
    graph, action = _MarkedUnfolding(world, budget), world.game.actions[move[0]]
    guard = world.function(action.guard, action.routine.parameters)
    ways: dict[Hashable, tuple[Decisions, Marks]] = {}

    def run(state: State) -> _End:
        world.marks.clear()
        guard(state, *move[1])
        try:
            return world.run(move, state), frozenset(world.marks)
        except Stop as stop:
            world.stopped(stop)
            return None, frozenset(world.marks)

    def note(end: Hashable | None, decisions: Decisions) -> None:
        if end is not None:
            ways[end] = decisions, dict(world.marks)

    chances: dict[object, Fraction] = {}
    with suppress(OverBudget):
        chances = _chances(graph, graph.unfold(position, run, note))
    complete = len(chances) == len(ways) and budget.left >= 0
    ranked = sorted(ways, key=lambda end: -chances.get(end, 0))
    outcomes = tuple(_outcome(world, position, move, *ways[end], chances.get(end)) for end in ranked)
    whole: Marks = dict.fromkeys(check for check, _ in graph.loop_faults() if check.kind == "loop")
    whole |= _order_faults(world, position, move, [ways[end][0] for end in ranked[:_ORDER_TRIALS]])
    turns = [Turn(move, ways[end][0]) for end in ranked]
    faults, seat = (
        remarks.faults(world, whole, position, last=turns[0] if turns else Turn(move)),
        endings.label(world.game, owner(world, position, move)),
    )
    return Spread(outcomes, Kind.CHOICE in graph.kinds, complete, faults, seat), turns


def _chances(graph: Unfolding, root: int) -> dict[object, Fraction]:
    parts = components(graph.successors, range(len(graph.kinds)))
    if Kind.CHOICE not in graph.kinds and not any(is_cycle(graph.successors, part) for part in parts):
        return odds.outcome_odds(graph, root, graph.outcomes)
    if len(graph.outcomes) * len(graph.kinds) > _ODDS_WORK:
        return {}
    return {end: odds.best_chances(graph, [node])[root] for end, node in graph.outcomes.items()}


def _outcome(
    world: World, before: Position, move: Move, decisions: Decisions, marks: Marks, chance: Fraction | None
) -> Outcome:
    game, script, status, winners = world.game, Script(decisions), "stopped", None
    after = world.play(before, move, script)
    world.marks.clear()
    if after is not None:
        # Claims are made of positions, and an event ends in the middle of a move.
        if game.actions[move[0]].site != ASKED_SITE:
            world.check_claims(after)
        status, winners = endings.standing(world, after)
    marks, book, turn = marks | world.marks, Phrasebook(game), Turn(move, decisions)
    frame = Frame(turn, script.taken, before, after or before)
    return Outcome(
        chance=None if chance is None else narration.fraction(chance),
        status=status,
        picks=narration.picks(game, script.taken),
        changes=narration.changes(game, before, after or before),
        applied=remarks.rules(game, marks, remarks.APPLIED),
        overridden=remarks.rules(game, marks, remarks.OVERRIDDEN),
        faults=remarks.faults(world, marks, before, after, turn),
        winners=winners,
        told=stories.told(book, [stories.Beat(frame)]),
        effects=tableau.changes(book, before, frame.after),
    )


def _order_faults(world: World, position: Position, move: Move, ways: Sequence[Decisions]) -> Marks:
    """Where the rulebook gives no order for two things that happen here, and it matters."""
    trials = {check for check in effects(world.game.actions[move[0]]).checks if check.kind == "order"}
    world.marks.clear()
    if not trials:
        return {}
    world.modes |= trials
    for decisions in ways:
        world.play(position, move, Script(decisions))
    world.modes -= trials
    return {mark: None for mark in world.marks if mark in trials}
