"""Exact answers, from every position that a world can reach."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.surveys import Surveyor
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute import survey as s
from ruleslawyer.execute.python.winners import winners
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import Aim, Survey
from ruleslawyer.explain import narration, reasons
from ruleslawyer.explain.caveats import asking, caveats
from ruleslawyer.explore.graph import components, forcing, is_cycle, reaching
from ruleslawyer.explore.odds import best_chances
from ruleslawyer.model import build
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Position, Question, Settings
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.symbolic import terms as t

_NOTED = ("gap", "range", "contradiction", "loop", "tie")
# For each kind of question, what its aim does and what has to be kept of the graph.
_NEEDS = {
    "possible": (s.FIRST, s.NOTHING),
    "always": (s.FIRST, s.NOTHING),
    "highest": (s.HIGHEST, s.NOTHING),
    "lowest": (s.HIGHEST, s.NOTHING),
    "setups": (s.SET_UP_ONLY, s.NOTHING),
    "doomed": (s.FLAG, s.EDGES),
    "guaranteed": (s.PRUNE, s.WHOLE),
    "chance": (s.PRUNE, s.WHOLE),
    "terminates": (s.FLAG, s.WHOLE),
}


def exact_cases(
    bench: Bench, question: Question, within: Sequence[Cube], work: float, backend: str | None
) -> Iterator[Case]:
    surveyor, (mode, keeps) = Surveyor(bench, work, backend), _NEEDS[question.kind]
    watched = {check for check in bench.game.checks if check.kind in _NOTED}
    aimed = build.negate(question.expr) if question.kind == "always" else question.expr
    if question.kind == "lowest":
        aimed = build.total([aimed], [-1])

    def settle(cube: Cube, settings: Settings) -> tuple[Cube, list[Case]]:
        world = bench.world(settings)
        if bench.start(world) is None:
            bench.setups.requirements(world)
            return world.parameters_read, []
        if (
            question.kind == "setups"
            and (count := _counted_starts(bench, question, world, surveyor.runs)) is not None
        ):
            return world.parameters_read, [Case({}, str(count), "The starts were counted.")]
        starts, aim = (
            list(bench.setups.starts(world, surveyor.runs)),
            Aim(mode, aimed, asking(world, aimed, question.span)),
        )
        cases = surveyor.survey(
            world, starts, partial(_answers, question, world, starts), watched, aim, keeps
        )
        return world.parameters_read, cases

    for cube, cases in classes(bench.setups, settle, surveyor.runs, within):
        unsettled = Case(cube, reason="There are too many positions to play them all.")
        yield from [unsettled] if cases is None else (replace(case, cube=cube) for case in cases)


def _counted_starts(bench: Bench, question: Question, world: World, budget: Budget) -> int | None:
    """Where the set-up changes nothing, starts are positions, and need not be listed one by one."""
    system, opening, setup = bench.system(), effects(bench.game.opening), effects(bench.game.setup)
    if opening.writes or setup.writes or setup.ends or any(check.kind != "dead" for check in setup.checks):
        return None
    at_start = t.replacing(dict(zip(system.cells, system.raw, strict=True)))
    value, defined = map(at_start, system.evaluate(question.expr))
    return bench.setups.count_starts(world, value, budget) if defined is t.TRUE else None


def _answers(question: Question, world: World, starts: Sequence[Position], survey: Survey) -> list[Case]:
    answer: Callable[[], list[Case]] = getattr(_Answers(question, world, starts, survey), question.kind)
    return [replace(case, notes=caveats(world.game, survey.leads)) for case in answer()]


class _Answers:
    """A method for each kind of question."""

    def __init__(self, question: Question, world: World, starts: Sequence[Position], survey: Survey) -> None:
        self.question, self.world, self.starts, self.survey = question, world, starts, survey

    def _case(self, answer: str, reason: str = "", node: int | None = None) -> Case:
        trace = None if node is None else self.survey.trace(node)
        return Case({}, answer, reason or reasons.all_played(self.survey.positions), trace)

    def setups(self) -> list[Case]:
        return [self._case(str(len(self.survey.meeting())), "Every set-up was played.", self.survey.best)]

    def possible(self) -> list[Case]:
        node = self.survey.best
        return [self._case("no") if node is None else self._case("yes", "This line gets there.", node)]

    def always(self) -> list[Case]:
        node = self.survey.best
        return [self._case("yes") if node is None else self._case("no", "It is false after this line.", node)]

    def highest(self) -> list[Case]:
        if (node := self.survey.best) is None:
            return [self._case("none", "No set-up gets to its end.")]
        expr = self.question.expr
        return [self._case(expr.type.label(asking(self.world, expr)(self.survey.position(node))), node=node)]

    lowest = highest

    def doomed(self) -> list[Case]:
        survey = self.survey
        if survey.best is None:
            return [self._case("no", "No play gets there.")]
        toward = survey.toward_win(self._draws())
        if (node := next((node for node in survey.meeting() if toward[node] >= 0), None)) is None:
            return [
                self._case(
                    "yes", "This line gets there, and no way on from any such position wins.", survey.best
                )
            ]
        trace = survey.trace(node)
        while toward[node] != node:
            trace, node = trace.then(survey.turn(node, toward[node])), toward[node]
        return [Case({}, "no", "This line passes such a position and wins.", trace)]

    def _draws(self) -> set[int]:
        world, survey = self.world, self.survey
        ends = survey.ends() if world.game.seats else []
        return {node for node in ends if not winners(world, survey.position(node))}

    def _by_start(self, answer: Callable[[int], str], reason: str) -> list[Case]:
        game, answers = self.world.game, {start: answer(node) for node, start in enumerate(self.starts)}
        if len(set(answers.values())) == 1:
            return [self._case(next(iter(answers.values())), reason, self.survey.best)]
        varying = [cell for cell in game.free_cells if len({start[cell] for start in answers}) > 1]
        return [
            Case({}, text, reason, start=narration.facts(game, start, varying))
            for start, text in answers.items()
        ]

    def guaranteed(self) -> list[Case]:
        forced = forcing(self.survey.graph(), self.survey.meeting())
        return self._by_start(
            lambda node: "yes" if node in forced else "no", "Every choice was tried against every roll."
        )

    def chance(self) -> list[Case]:
        chances = best_chances(self.survey.graph(), self.survey.meeting(), range(len(self.starts)))
        reason = f"Worked out exactly, for the best choices in all {self.survey.positions:,} positions."
        return self._by_start(lambda node: narration.fraction(chances[node]), reason)

    def terminates(self) -> list[Case]:
        graph = self.survey.graph()
        nodes = range(len(graph.successors))
        cycle = next(
            (part for part in components(graph.successors, nodes) if is_cycle(graph.successors, part)), None
        )
        if cycle is None:
            return [self._case("yes")]
        ending = forcing(graph, [node for node in nodes if not graph.successors[node]], players_help=False)
        endless = [node for node in nodes if node not in ending]
        if endless:
            return [self._circling("no", "After this line, play can go on for ever.", endless)]
        reason = "Play can go round in circles after this line, but only while the dice keep it there."
        return [self._circling("almost surely", reason, nodes)]

    def _circling(self, answer: str, reason: str, among: Sequence[int]) -> Case:
        """With a line that goes once round a circle among these nodes, unless that lies within one move."""
        survey, graph = self.survey, self.survey.graph()
        circles = [part for part in components(graph.successors, among) if is_cycle(graph.successors, part)]
        firsts = {min(own): part for part in circles if (own := list(filter(survey.is_position, part)))}
        if not firsts:  # the position nearest to the circle shows it best
            return self._case(
                answer, reason, next(filter(survey.is_position, reaching(graph, circles[0])), None)
            )
        members = set(firsts[min(firsts)])
        first, toward = min(firsts), reaching(graph, [min(firsts)], members)
        way = [first, next(node for node in toward if node in graph.successors[first])]
        while way[-1] != first:
            way.append(toward[way[-1]])
        turns = (survey.turn(*pair) for pair in pairwise(filter(survey.is_position, way)))
        return Case({}, answer, reason, survey.trace(first).then(*turns))
