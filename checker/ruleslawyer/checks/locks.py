"""Soft-locks in a game that has been played out, and the finding for any soft-lock."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.survey import Survey
from ruleslawyer.execute.python.unfolding import Kind, Unfolding
from ruleslawyer.execute.trace import SETUP, Move, Trace, Trail, Turn
from ruleslawyer.explain import citations, narration
from ruleslawyer.explore.graph import reaching
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import SETUP_SITE, Check
from ruleslawyer.results import Finding


def lock_by(game: Game, move: Move) -> Check:
    return Check("softlock", SETUP_SITE if move == SETUP else game.actions[move[0]].site)


def lock_finding(bench: Bench, mark: Check, line: Trace, reason: str, notes: Sequence[str] = ()) -> Finding:
    game, world = bench.game, bench.world(line.settings)
    told = narration.narrated(world, line)
    bare, last = citations.bare_finding(game, mark, "played"), told.steps[-1]
    clocks = {game.cells[cell].name for cell in game.clock_cells}
    return replace(
        bare,
        title=f"Can the game still be won after `{last.action}`?",
        message=f"Not after this line, however much time were left, and yet the game goes on. {reason}",
        needs=narration.named_settings(game, line.settings),  # the proof may rest on any of them
        situation={change.name: change.after for change in last.changes if change.name not in clocks},
        line=told,
        notes=tuple(notes),
    )


def locking_moves(survey: Survey) -> Iterator[tuple[Check, Trail]]:
    """For each action that can lock a game which could be won, a shortest play that ends with it."""
    graph, game = survey.graph, survey.world.game
    winnable = reaching(graph, [node for node, status in survey.statuses.items() if status == c.WON])
    doubtful = [n for n, status in survey.statuses.items() if status == c.PLAYING and n not in winnable]
    if not doubtful:
        return
    hopeful = _hopeful(
        survey,
        [survey.trails[n].position for n in doubtful],
        [survey.trails[n].position for n in survey.trails if n in winnable],
    )
    locked = {node for node in doubtful if survey.trails[node].position not in hopeful}
    queue = [(Trail(start), [SETUP]) for start, node in survey.starts.items() if node in winnable]
    seen, blamed = set[int](), set[Check]()
    for trail, moves in queue if locked else ():
        for move in moves:
            for node, decisions in survey.results(trail.position, move):
                reached = Trail(survey.trails[node].position, Turn(move, decisions), trail)
                if node in locked and (mark := lock_by(game, move)) not in blamed:
                    blamed.add(mark)
                    yield mark, reached
                elif node not in locked and node not in seen:
                    seen.add(node)
                    queue.append((reached, survey.moves[node]))


def _hopeful(survey: Survey, positions: list[Position], winnable: list[Position]) -> set[Position]:
    """Those that could be won if nothing could lose the game and the clocks could be set at will."""
    world, budget, game = survey.world, survey.budget, survey.world.game
    clocks = game.clock_cells

    def with_clocks(position: Sequence[int | None], times: Sequence[int | None]) -> Position:
        changed = list(position)
        for cell, time in zip(clocks, times, strict=True):
            changed[cell] = time
        return tuple(changed)

    timeless = partial(with_clocks, times=[None] * len(clocks))
    graph, good, queue = (
        Unfolding(world, budget),
        set(map(timeless, winnable)),
        list(dict.fromkeys(map(timeless, positions))),
    )
    graph.outcomes |= {position: graph.add(Kind.OUTCOME) for position in queue}

    def met(new: Hashable | None, _: object) -> None:
        if isinstance(new, tuple):
            queue.append(new)

    world.modes.add(c.RELAXED)
    for key in queue:
        for times in product(*(game.cells[cell].type.values for cell in clocks)):
            if key in good:
                break
            budget.spend(2)
            status = world.status(position := with_clocks(key, times))
            if status == c.WON:
                good.add(key)
            for move in world.moves(position) if status == c.PLAYING else ():
                run = partial(lambda move_, state: timeless(world.run(move_, state)), move)
                graph.successors[graph.outcomes[key]].append(graph.unfold(position, run, met))
    world.modes.discard(c.RELAXED)
    ways = reaching(graph, [node for key, node in graph.outcomes.items() if key in good])
    return {position for position in positions if graph.outcomes[timeless(position)] in ways}
