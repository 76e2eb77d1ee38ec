"""Exact answers, from every position that a world can reach."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.survey import Survey, survey_budget
from ruleslawyer.execute.trace import Trace, Trail, Turn
from ruleslawyer.explain import narration
from ruleslawyer.explore import odds
from ruleslawyer.explore.graph import components, forcing, is_cycle, reaching
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Question, Settings
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.questions.goals import asking, caveats
from ruleslawyer.questions.tables import Case
from ruleslawyer.symbolic import terms as t


def exact_cases(bench: Bench, question: Question, within: Sequence[Cube], effort: float) -> Iterator[Case]:
    # These have no other engine to fall back on.
    only_here = question.kind in ("chance", "guaranteed", "setups", "terminates")
    budget = survey_budget(bench.game, effort, 3 if only_here else 0.5)

    def settle(cube: Cube, settings: Settings) -> tuple[Cube, list[Case]]:
        world = bench.world(settings)
        cases = _Exact(bench, question, Survey(world, budget)).cases()
        return world.parameters_read, [replace(case, notes=caveats(world, world.marks)) for case in cases]

    for cube, cases in classes(bench.setups, settle, budget, within):
        unsettled = Case(cube, reason="There are too many positions to play them all.")
        yield from [unsettled] if cases is None else (replace(case, cube=cube) for case in cases)


class _Exact:
    def __init__(self, bench: Bench, question: Question, survey: Survey) -> None:
        self.bench, self.question, self.survey = bench, question, survey
        self.world, self.graph = survey.world, survey.graph
        self._value = asking(survey.world, question.expr, question.span)

    def cases(self) -> list[Case]:
        kind, survey = self.question.kind, self.survey
        if self.bench.start(self.world) is None:
            return []
        if kind == "setups" and (count := self._counted_starts(survey.budget)) is not None:
            return [Case({}, str(count), "The starts were counted.")]
        first = survey.set_up(self.bench.setups.starts(self.world, survey.budget))
        if kind == "setups":
            meeting = [node for node in first if self.value(node)]
            return [
                self._case(str(len(meeting)), "Every set-up was played.", meeting[0] if meeting else None)
            ]
        answer: Callable[[], list[Case]] = getattr(self, f"_{kind}")
        return answer()

    def value(self, node: int) -> int:
        value: int = self._value(self.survey.trails[node].position)
        return value

    def _case(self, answer: str, reason: str = "", node: int | None = None) -> Case:
        line = None if node is None else self.survey.trails[node].line(self.world.settings)
        return Case({}, answer, reason or f"All {len(self.survey.trails):,} positions were played.", line)

    def _counted_starts(self, budget: Budget) -> int | None:
        """Where the set-up changes nothing, starts are positions, and need not be listed one by one."""
        game, system = self.bench.game, self.bench.system()
        opening, setup = effects(game.opening), effects(game.setup)
        if (
            opening.writes
            or setup.writes
            or setup.ends
            or any(check.kind != "dead" for check in setup.checks)
        ):
            return None
        value, defined = map(
            t.replacing(dict(zip(system.cells, system.raw, strict=True))), system.evaluate(self.question.expr)
        )
        return self.bench.setups.count_starts(self.world, value, budget) if defined is t.TRUE else None

    def _possible(self) -> list[Case]:
        node = next((node for node in self.survey.explore() if self.value(node)), None)
        return [self._case("no") if node is None else self._case("yes", "This line gets there.", node)]

    def _always(self) -> list[Case]:
        node = next((node for node in self.survey.explore() if not self.value(node)), None)
        return [self._case("yes") if node is None else self._case("no", "It is false after this line.", node)]

    def _highest(self, pick: Callable[..., int | None] = max) -> list[Case]:
        node = pick(self.survey.explore(), key=self.value, default=None)
        if node is None:
            return [self._case("none", "No set-up gets to its end.")]
        return [self._case(self.question.expr.type.label(self.value(node)), node=node)]

    def _lowest(self) -> list[Case]:
        return self._highest(min)

    def _doomed(self) -> list[Case]:
        survey = self.survey
        meeting = [node for node in survey.explore() if self.value(node)]
        toward = reaching(self.graph, [node for node, status in survey.statuses.items() if status == c.WON])
        if not meeting:
            return [self._case("no", "No play gets there.")]
        if (hope := next((node for node in meeting if node in toward), None)) is None:
            return [
                self._case(
                    "yes", "This line gets there, and no way on from any such position wins.", meeting[0]
                )
            ]
        return [Case({}, "no", "This line passes such a position and wins.", self._continued(hope, toward))]

    def _continued(self, node: int, toward: dict[int, int]) -> Trace:
        survey, trail = self.survey, self.survey.trails[node]
        while toward[node] != node:
            first = target = toward[node]
            while target not in survey.trails:
                target = toward[target]
            move = survey.moves[node][self.graph.successors[node].index(first)]
            decisions = dict(survey.results(trail.position, move))[target]
            node, trail = target, Trail(survey.trails[target].position, Turn(move, decisions), trail)
        return trail.line(self.world.settings)

    def _targets(self) -> list[int]:
        """Play need not go on from a position that meets the question."""
        targets = []
        for node in self.survey.explore():
            if self.value(node):
                targets.append(node)
                self.survey.moves[node] = []
        return targets

    def _by_start(self, answer: Callable[[int], str], reason: str, targets: list[int]) -> list[Case]:
        game, answers = self.bench.game, {start: answer(node) for start, node in self.survey.starts.items()}
        if len(set(answers.values())) == 1:
            return [self._case(next(iter(answers.values())), reason, targets[0] if targets else None)]
        varying = [cell for cell in game.free_cells if len({start[cell] for start in answers}) > 1]
        return [
            Case({}, text, reason, start=narration.facts(game, start, varying))
            for start, text in answers.items()
        ]

    def _guaranteed(self) -> list[Case]:
        forced = forcing(self.graph, targets := self._targets())
        reason = "Every choice was tried against every roll."
        return self._by_start(lambda node: "yes" if node in forced else "no", reason, targets)

    def _chance(self) -> list[Case]:
        chances = odds.best_chances(self.graph, targets := self._targets())
        reason = f"Worked out exactly, for the best choices in all {len(self.survey.trails):,} positions."
        return self._by_start(lambda node: narration.fraction(chances[node]), reason, targets)

    def _terminates(self) -> list[Case]:
        survey, graph = self.survey, self.graph
        for _ in survey.explore():
            pass
        cycles = [
            part
            for part in components(graph.successors, range(len(graph.kinds)))
            if is_cycle(graph.successors, part)
        ]
        if not cycles:
            return [self._case("yes")]
        ending = forcing(
            graph, [node for node, next_ in enumerate(graph.successors) if not next_], players_help=False
        )
        endless = [node for node in range(len(graph.kinds)) if node not in ending]
        before = reaching(graph, endless or cycles[0])
        # The position nearest to the circle shows it best.
        node = next((node for node in before if node in survey.trails), None)
        if endless:
            return [self._case("no", "After this line, play can go on for ever.", node)]
        return [
            self._case(
                "almost surely",
                "Play can go round in circles after this line, but only while the dice keep it there.",
                node,
            )
        ]
