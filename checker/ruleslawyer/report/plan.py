"""The order of work in `report`: the main check first, then the errata for as long as their budget lasts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ruleslawyer.analysis.ask import failed, not_asked, unanswered
from ruleslawyer.api import Rules
from ruleslawyer.errors import RulesError
from ruleslawyer.explain.words import facts
from ruleslawyer.model.game import Game, Question
from ruleslawyer.report import faults
from ruleslawyer.report.contents import Amended, Covered, Report
from ruleslawyer.report.entries import Source, entries
from ruleslawyer.report.errata import Loaded, Trial, new_findings, refused
from ruleslawyer.report.schedule import Schedule
from ruleslawyer.results import Answer
from ruleslawyer.rulebook.coverage import UNACCOUNTED, coverage
from ruleslawyer.rulebook.text import Rulebook
from ruleslawyer.schedule.effort import Effort, in_time
from ruleslawyer.simulation.figures import Simulation
from ruleslawyer.simulation.plan import Plan

Loader = Callable[[Sequence[str]], Game]  # the game with these further errata applied

_LOADING = 0.3  # of the time
_CUT_SHORT = "The time ran out before everything was settled; a longer `--timeout` may settle more."
_INTERRUPTED = "The run was interrupted; this is what was known by then."


def report(
    rules: Rules, load: Loader, effort: Effort, book: Rulebook | None = None, plays: Plan | None = None
) -> Report:
    source = (book, coverage(rules.game.headings, book)) if book else None
    work = _Work(rules, load, Schedule(effort), source)
    try:
        work.find_odds()
        if plays:
            work.simulate(plays)
        work.try_errata()
    except KeyboardInterrupt:
        work.schedule.interrupted = True
    return work.report()


class _Work:
    def __init__(self, rules: Rules, load: Loader, schedule: Schedule, source: Source | None) -> None:
        self.game, self.schedule, self.source = rules.game, schedule, source
        saved, proposed = list(rules.saved.values()), [e for e in self.game.errata if not e.applied]
        self.chances = [question for question in saved if question.kind == "chance"]
        # Every version is read now, so that an edit during the long run cannot get mixed in.
        names = tuple(erratum.name for erratum in proposed)
        self.versions = _versions(load, [names, *((name,) for name in names)] if names else [], schedule)
        self.everything = self.versions.get(names)
        self.result = schedule.check_rules(self.game, saved)
        self.answers = {answer.name: answer for answer in self.result.expectations}
        self.trials = [
            Trial(e, self.versions.get((e.name,)), self.game, self.result, schedule) for e in proposed
        ]
        self.amended: Amended | None = None
        self.simulation: Simulation | None = None

    def simulate(self, plays: Plan) -> None:
        if not self.schedule.is_over:
            self.simulation = self.schedule.simulate(plays)

    def find_odds(self) -> None:
        for question in self.chances:
            is_settled = question.name in self.answers and self.answers[question.name].settled
            if is_settled or self.schedule.is_over:
                continue
            try:
                self.answers[question.name] = self.schedule.ask(question)
            except RulesError as error:  # its own settings may allow no start
                self.answers[question.name] = (
                    not_asked(question) if question.clash else failed(question, error)
                )

    def try_errata(self) -> None:
        if not self.trials:
            return
        for trial in self.trials:
            if not self.schedule.is_over:
                trial.count_meanings()
        # In a light game, playing every line is usually quicker than asking Z3.
        self._verify(quickly="z3" in self.schedule.effort.engines and self.game.is_heavy)
        self._check_all_errata()
        if self.game.is_heavy:
            self._verify(quickly=False)
        waiting = [trial for trial in self.trials if trial.can_run and not trial.aftermath]
        for trial in sorted(waiting, key=lambda trial: trial.only_narrows):  # those can bring no fault
            if self.schedule.has_work_left:
                trial.look_further()

    def _verify(self, quickly: bool) -> None:
        waiting = (trial for trial in self.trials if trial.can_run and trial.open)
        for trial in sorted(waiting, key=lambda trial: not trial.has_finding):
            if self.schedule.has_work_left:
                trial.verify(quickly)

    def _check_all_errata(self) -> None:
        if (game := self.everything) is None or self.schedule.is_over:
            return
        try:
            if isinstance(game, RulesError):
                raise game
            result = self.schedule.check("with all errata", game)
        except RulesError as error:
            self.amended = Amended(problem=f"The errata cannot all be applied together. {refused(error)}")
            return
        for trial in self.trials:
            trial.compare(game, result)
        if len(self.trials) == 1:
            self.trials[0].take_aftermath(game, result, len(game.checks))
        new = new_findings(self.result, result)
        self.amended = Amended(
            new=entries(new, (), self.source),
            remaining=tuple(finding.number for finding in result.findings if finding not in new),
            cleared=len(result.cleared),
            undecided=len(result.undecided),
            winnable=faults.winnable(game, result),
            same_boards=_boards(game) == _boards(self.game),
            note=result.stopped,
        )

    def report(self) -> Report:
        schedule, errata = self.schedule, tuple(trial.verification() for trial in self.trials)
        stopped = _INTERRUPTED if schedule.interrupted else _CUT_SHORT if schedule.cut_short else ""
        result = replace(
            self.result, expectations=tuple(self.answers[a.name] for a in self.result.expectations)
        )
        return Report(
            result=result,
            entries=entries(result.findings, errata, self.source, self.simulation),
            winnable=faults.winnable(self.game, result),
            errata=errata,
            amended=self.amended or (Amended(problem=schedule.why_unchecked) if self.trials else None),
            odds=tuple(_pinned(q, self.answers.get(q.name) or unanswered(q)) for q in self.chances),
            coverage=self.source and _covered(self.source),
            notices=tuple(filter(None, [*result.notes, stopped])),
            simulation=self.simulation,
            inputs=_files([self.game, *self.versions.values()]),
        )


def _versions(
    load: Loader, wanted: Sequence[tuple[str, ...]], schedule: Schedule
) -> dict[tuple[str, ...], Loaded]:
    versions: dict[tuple[str, ...], Loaded] = {}
    kept = schedule.seconds * (1 - _LOADING)
    for errata in dict.fromkeys(wanted):
        try:
            versions[errata] = in_time(partial(load, errata), schedule.seconds - kept)
        except RulesError as error:
            versions[errata] = error
        except TimeoutError:
            schedule.cut_short = True
            break
    return versions


def _pinned(question: Question, answer: Answer) -> Answer:
    """With the settings that the question fixes, which its text leaves out."""
    cells, pins = question.game.parameter_cells, question.game.pins
    settings = facts({cells[n].name: cells[n].type.label(value) for n, value in pins.items()})
    return replace(answer, question=f"{answer.question} (with {settings})") if settings else answer


def _boards(game: Game) -> object:
    return [(board.name, board.neighbours) for board in game.boards]


def _files(games: Sequence[Loaded]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(file for game in games if isinstance(game, Game) for file in game.files))


def _covered(source: Source) -> Covered:
    found = source[1]
    unaccounted = tuple(passage for passage in found.passages if passage.status == UNACCOUNTED)
    return Covered(Path(found.source).name, found.counts, unaccounted, tuple(found.stale))
