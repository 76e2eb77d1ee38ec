"""The order of work in `ask`: each round takes the settings that are still open, with a larger budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ruleslawyer.analysis.cases import Case, bounds, table
from ruleslawyer.analysis.exact import exact_cases
from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError, refusal
from ruleslawyer.execute.python.replay import end_of, replay
from ruleslawyer.explain import narration, reasons
from ruleslawyer.explain.caveats import asking
from ruleslawyer.model import build
from ruleslawyer.model.game import Position, Question
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.venues import has_few_settings
from ruleslawyer.results import NOT_ASKED, UNKNOWN, Answer, Row
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.queue import Queue, Task
from ruleslawyer.search.guide import hints_lead, is_about_winning
from ruleslawyer.stack import deep_stack
from ruleslawyer.witness import shrink

_SEEDS = 2  # searches side by side, whatever the number of workers
_MOST_OPEN_ROWS = 4  # more are summed up in one
_GLANCE, _EVERYTHING = 0.3, 40  # of work, for exhaustive play
_ONLY_EXHAUSTIVE = ("chance", "guaranteed", "setups", "terminates")  # seldom settled in any other way

# Takes the settings that are open, and the bench that has the question.
Round = Callable[[Sequence[Cube], Bench], list[Case]]


@deep_stack()
def ask(question: Question, effort: Effort, seed: int = 0) -> Answer:
    if question.clash:
        message = f"`{question.name}` cannot be asked. {question.clash}"
        raise refusal(question.span, message, f"Change --set, or ask `{question.text}` itself.")
    enough = None
    if question.game.is_heavy:  # a first round that only glances is never enough
        enough = 1 if "exhaustive" in effort.engines and question.kind not in _ONLY_EXHAUSTIVE else 0
        if not hints_lead(question.game, question.expr) and has_few_settings(Bench(question.game).setups):
            enough += 1  # landmarks may need a second round for some of the settings
    progress = _Progress(enough)
    queue = Queue[tuple[int, list[Case]]](partial(Bench, question.game, [question]), effort, progress.accept)
    earlier: list[Task[tuple[int, list[Case]]]] = []
    for number, (doing, work, tries) in enumerate(_rounds(question, effort, seed)):
        tasks = [
            Task(doing, work, partial(progress.job, number, one), earlier, progress.is_open) for one in tries
        ]
        earlier = [queue.add(number, task) for task in tasks]
    notes = [stopped] if (stopped := queue.run()) else []
    notes += [f"Part of the work was lost because {failure}." for failure in queue.failures]
    return _answer(Bench(question.game), question, progress.cases, notes)


def _rounds(question: Question, effort: Effort, seed: int) -> Iterator[tuple[str, float, list[Round]]]:
    """What each round does, its work, and the ways that are tried side by side."""
    engines, scale = effort.engines, effort.scale
    is_exact, others = "exhaustive" in engines, [engine for engine in engines if engine != "exhaustive"]

    def exactly(work: float) -> tuple[str, float, list[Round]]:
        return "playing every line", work / 4, [partial(_exactly, 0, work, effort.backend)]

    def at_full_size(level: float, seeds: int) -> tuple[str, float, list[Round]]:
        tries = [partial(_at_full_size, 0, others, level * scale, 1000 * seed + n) for n in range(seeds)]
        return "searching and proving", 3 * level * scale, [*tries]

    if question.seat is not None:
        work = scale * _EVERYTHING
        yield "playing every reply", work / 4, [partial(_for_seat, 0, engines, work, effort.backend)]
        return
    is_first = not others or question.kind in _ONLY_EXHAUSTIVE
    if question.kind == "terminates" and is_exact and others and not question.game.is_heavy:
        yield exactly(scale * _GLANCE)  # a circle is often found long before every line is played
        yield at_full_size(_GLANCE, 1)
    if is_exact:
        yield exactly(scale * (_EVERYTHING if is_first else _GLANCE))
    if others:
        yield at_full_size(1, _SEEDS if question.game.is_heavy else 1)
    if is_exact and not is_first and not question.game.is_heavy:
        yield exactly(scale * _EVERYTHING / 2)
    if others and scale >= 0.1:
        yield from (at_full_size(level, _SEEDS) for level in (3, 6 if question.game.is_heavy else 8))


class _Progress:
    """Of a round's tries, the one that settles most counts. After round `enough`, any will do."""

    def __init__(self, enough: int | None) -> None:
        self.enough = enough
        self.cases = [Case({}, reason="The run ended before any engine had finished.")]
        self._before: dict[int, list[Case]] = {}  # the cases as each round found them
        self._most: dict[int, int] = {}

    def is_open(self) -> bool:
        has_tried = self.enough is not None and max(self._most, default=-1) >= self.enough
        return bool(_open(self.cases)) and not (has_tried and _settled(self.cases))

    def job(self, number: int, one: Round) -> Callable[[Bench], Iterator[tuple[int, list[Case]]]]:
        return partial(_numbered, number, one, _open(self._before.setdefault(number, self.cases)))

    def accept(self, result: tuple[int, list[Case]]) -> None:
        number, found = result
        # A later try at an extreme may get less far.
        earlier = [case for case in self.cases if case.reached]
        if len(earlier) == len(found) == 1 and _open(found) == _open(earlier):
            found = [max(found[0], earlier[0], key=lambda case: case.reached)]
            if self._most.get(number) == 0:
                del self._most[number]
        if not _open(found) or len(_settled(found)) > self._most.get(number, -1):
            self._most[number] = len(_settled(found))
            self.cases = [*_settled(self._before[number]), *found]


def _numbered(
    number: int, one: Round, within: Sequence[Cube], bench: Bench
) -> Iterator[tuple[int, list[Case]]]:
    yield number, one(within, bench)


def answer_alone(
    place: int, engines: Sequence[str], level: float, backend: str | None, bench: Bench
) -> Iterator[Answer]:
    """One round for a saved question, unless `--set` or an erratum rules out its own settings."""
    question, own, cases = bench.questions[place], bench.of_question(place), [Case({})]
    is_narrowed = bench.game.pins or any(erratum.applied for erratum in bench.game.errata)
    others = [engine for engine in engines if engine != "exhaustive"]
    try:
        if question.clash or (is_narrowed and not own.has_start()):
            yield not_asked(question)
            return
        if question.seat is not None:
            yield _answer(own, question, _for_seat(place, engines, 3 * level, backend, [{}], bench), [])
            return
        if "exhaustive" in engines:
            cases = _exactly(
                place, level * (3 if question.kind in _ONLY_EXHAUSTIVE else _GLANCE), backend, [{}], bench
            )
        if _open(cases) and others:
            cases = _settled(cases) + _at_full_size(place, others, level, 0, _open(cases), bench)
        yield _answer(own, question, cases, [])
    except RulesError as error:  # the fault is this question's alone, and must not cost the findings
        yield failed(question, error)


def unanswered(question: Question) -> Answer:
    return Answer(
        question.text, UNKNOWN, "The run ended before it.", name=question.name, expected=question.expect
    )


def not_asked(question: Question) -> Answer:
    reason = question.clash or "The settings or errata in force rule its own settings out."
    return Answer(question.text, NOT_ASKED, reason, name=question.name)


def failed(question: Question, error: RulesError) -> Answer:
    reason = " ".join(f"{problem.span}: {problem.message} {problem.mend}" for problem in error.problems[:3])
    return Answer(
        question.text, "failed", reason.strip(), name=question.name, expected=question.expect, failed=True
    )


def _open(cases: Sequence[Case]) -> list[Cube]:
    return [case.cube for case in cases if case.answer == UNKNOWN]


def _settled(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.answer != UNKNOWN]


def _exactly(
    place: int, work: float, backend: str | None, within: Sequence[Cube], bench: Bench
) -> list[Case]:
    question, own = bench.questions[place], bench.of_question(place)
    own.require_start()
    return _with_line(own, question, list(exact_cases(own, question, within, work, backend)), confirm=False)


def _for_seat(
    place: int, engines: Sequence[str], work: float, backend: str | None, within: Sequence[Cube], bench: Bench
) -> list[Case]:
    from ruleslawyer.analysis.opposed import opposed_cases  # most games have no seats

    own = bench.of_question(place)
    own.require_start()
    return opposed_cases(own, bench.questions[place], within, engines, work, backend)


def _at_full_size(
    place: int, engines: Sequence[str], level: float, seed: int, within: Sequence[Cube], bench: Bench
) -> list[Case]:
    from ruleslawyer.analysis.large import large_cases  # Z3 is slow to load

    question, own = bench.questions[place], bench.of_question(place)
    own.require_start()
    return _with_line(
        own, question, list(large_cases(own, question, within, engines, level, seed)), confirm=True
    )


def _with_line(bench: Bench, question: Question, cases: list[Case], confirm: bool) -> list[Case]:
    """Tells the first line among the cases. One that a search has found is shortened, and confirmed by Z3."""
    place = next((n for n, case in enumerate(cases) if case.line), None)
    if place is None or (line := cases[place].line) is None:
        return cases
    case, world, notes = cases[place], bench.world(line.settings), cases[place].notes
    if question.kind in ("possible", "always", "highest", "lowest") or (question.kind, case.answer) == (
        "doomed",
        "yes",
    ):
        value = asking(world, build.negate(question.expr) if question.kind == "always" else question.expr)
        wanted = value(end_of(world, line) or ())

        def serves(position: Position) -> bool:
            return bool(value(position) == wanted)

        line = shrink.shrunk(bench, line, serves) if confirm else line
    ends = [frame.after for frame in replay(world, line)] if question.kind == "terminates" else []
    cycle = tuple(range(ends.index(ends[-1]) + 1, len(ends))) if ends else ()
    if confirm:
        from ruleslawyer.prove.confirmation import confirms

        if (agreed := confirms(bench.system(), line.settings, replay(world, line))) is False:
            raise AssertionError("Z3 and the compiled rules disagree about a line")
        if agreed:
            notes += ("A second, independent method has confirmed the line step by step.",)
    return [
        *cases[:place],
        replace(case, told=narration.narrated(world, line), notes=notes, cycle=cycle),
        *cases[place + 1 :],
    ]


def _answer(bench: Bench, question: Question, cases: Sequence[Case], notes: Sequence[str]) -> Answer:
    game, answers = question.game, {case.answer for case in cases}
    shown = next((case for case in cases if case.told), None) or max(
        cases, key=lambda case: bool(case.attempts)
    )
    answer, reason, rows = shown.answer, shown.reason, table(bench.setups, cases) if len(answers) > 1 else ()
    if sum(row.answer == UNKNOWN for row in rows) > _MOST_OPEN_ROWS:
        rows = (*(row for row in rows if row.answer != UNKNOWN), Row({}, UNKNOWN))
    if rows:
        differs = len(answers - {UNKNOWN}) > 1
        is_win, told = (
            is_about_winning(question.expr) and not game.seats,
            shown.answer if shown.told else None,
        )
        answer, reason = "depends", reasons.partly_settled(question.kind, is_win, told, differs)
        if shown.reached:
            reason += f" {shown.reason}"
        elif question.seat is not None:
            reason += next((f" {case.reason}" for case in cases if case.answer == UNKNOWN), "")
    return Answer(
        question=question.text,
        answer=answer,
        reason=reason,
        line=shown.told,
        table=rows,
        estimate=next((case.estimate for case in cases if case.estimate), None),
        attempts=() if shown.told else shown.attempts,
        assumptions=narration.assumptions(game),
        omitted=narration.omissions(game),
        notes=tuple(dict.fromkeys([*game.remarks, *(note for case in cases for note in case.notes), *notes])),
        name=question.name,
        expected=question.expect,
        bounds=bounds(bench.setups, cases),
        cycle=shown.cycle,
    )
