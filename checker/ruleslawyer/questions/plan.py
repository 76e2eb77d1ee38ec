"""The order of work in `ask`: each round takes the settings that are still open, with larger budgets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError, refusal
from ruleslawyer.execute.python.replay import end_of, replay
from ruleslawyer.explain import narration
from ruleslawyer.model import build
from ruleslawyer.model.game import Position, Question
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.questions.exact import exact_cases
from ruleslawyer.questions.goals import asking
from ruleslawyer.questions.tables import Case, table
from ruleslawyer.results import NOT_ASKED, UNKNOWN, Answer, Row
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import OutOfTime, Pool, why_stopped
from ruleslawyer.search.detours import without_detours
from ruleslawyer.search.guides import is_legend
from ruleslawyer.stack import deep_stack
from ruleslawyer.witness import shrinking

_SEEDS = 2  # searches side by side, whatever the number of workers
_MOST_OPEN_ROWS = 4  # more are summed up in one
_SCOUTING = (3, 6, 6, 6, 6)  # the efforts of the rounds that only search

Job = Callable[[Sequence[Cube], Bench], Iterator[list[Case]]]


@deep_stack()
def ask(question: Question, effort: Effort, seed: int = 0) -> Answer:
    if question.clash:
        message = f"`{question.name}` cannot be asked. {question.clash}"
        raise refusal(question.span, message, f"Change --set, or ask `{question.text}` itself.")
    game = question.game
    cases, notes = [Case({}, reason="The run ended before any engine had finished.")], list[str]()
    with Pool[list[Case]](game, effort.workers, effort.seconds, effort.tick) as pool:
        try:
            for doing, jobs in _rounds(question, effort, seed):
                effort.doing = doing
                _attempt(pool, jobs, cases)
                if not _open(cases) or (_settled(cases) and game.is_heavy):
                    break
        except (OutOfTime, KeyboardInterrupt) as stop:
            notes.append(why_stopped(stop))
    notes += [f"Part of the work was lost because {failure}." for failure in pool.failures]
    return _answer(Bench(game), question, cases, notes)


def _rounds(question: Question, effort: Effort, seed: int) -> Iterator[tuple[str, list[Job]]]:
    """What each round does, and its jobs. Where hints lead to a win, searching goes before proving."""
    game, engines, seeds = question.game, effort.engines, count(1000 * seed)
    is_light = not game.is_heavy

    def at_full_size(using: Sequence[str], level: float, jobs: int = _SEEDS) -> list[Job]:
        return [partial(_at_full_size, question, using, level, next(seeds)) for _ in range(jobs)]

    for level in effort.rounds(3):
        if "exhaustive" in engines and (level == 1 or is_light and (level < 16 or question.kind == "chance")):
            yield "playing every line", [partial(_exactly, question, level)]
        if "search" in engines and question.kind == "possible" and is_legend(game, question.expr):
            yield from (("searching", at_full_size(["search"], level**0.5 * size)) for size in _SCOUTING)
        if set(engines) != {"exhaustive"}:
            yield (
                "searching and proving",
                at_full_size(engines, level, 1 if level == 1 and is_light else _SEEDS),
            )


def _attempt(pool: Pool[list[Case]], jobs: Sequence[Job], cases: list[Case]) -> None:
    """Of the jobs, the first that settles all or finds a line counts, or else the one that settles most."""
    outcomes: list[list[Case]] = []

    def is_enough(found: list[Case]) -> bool:
        return not _open(found) or (_found_line(found) and pool.game.is_heavy)

    try:
        for batch in [jobs] if pool.size > 1 else [[job] for job in jobs]:
            if not any(map(is_enough, outcomes)):
                pool.run([partial(job, _open(cases)) for job in batch], outcomes.extend)
    finally:
        if outcomes:
            best = next(filter(is_enough, outcomes), None) or max(
                outcomes, key=lambda found: len(_settled(found))
            )
            cases[:] = [*_settled(cases), *best]


def answer_alone(question: Question, engines: Sequence[str], level: int, _: Bench) -> Iterator[Answer]:
    """One round for a saved question, as a single job."""
    bench, cases = Bench(question.game), [Case({})]
    if "exhaustive" in engines:
        [cases] = _exactly(question, level, _open(cases), bench)
    if _open(cases) and set(engines) != {"exhaustive"}:
        cases = _settled(cases) + list(_at_full_size(question, engines, level, 0, _open(cases), bench))[-1]
    yield _answer(bench, question, cases, [])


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


def require_start(bench: Bench) -> tuple[()]:
    bench.require_start()
    return ()


def _open(cases: Sequence[Case]) -> list[Cube]:
    return [case.cube for case in cases if case.answer == UNKNOWN]


def _settled(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.answer != UNKNOWN]


def _found_line(cases: Sequence[Case]) -> bool:
    return any(case.line for case in _settled(cases))


def _own(bench: Bench, question: Question) -> Bench:
    """A question that was sent to a worker refers to its own copy of the game."""
    return bench if bench.game is question.game else Bench(question.game)


def _exactly(question: Question, level: int, within: Sequence[Cube], bench: Bench) -> Iterator[list[Case]]:
    (bench := _own(bench, question)).require_start()
    yield _with_line(bench, question, list(exact_cases(bench, question, within, level)), confirm=False)


def _at_full_size(
    question: Question, engines: Sequence[str], level: float, seed: int, within: Sequence[Cube], bench: Bench
) -> Iterator[list[Case]]:
    from ruleslawyer.questions.large import large_cases  # Z3 is slow to load

    (bench := _own(bench, question)).require_start()
    yield _with_line(
        bench, question, list(large_cases(bench, question, within, engines, level, seed)), confirm=True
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

        line = shrinking.smallest(world, without_detours(world, line, serves), serves) if confirm else line
    if confirm:
        from ruleslawyer.prove.confirmation import confirms

        if (agreed := confirms(bench.system(), line.settings, replay(world, line))) is False:
            raise AssertionError("Z3 and the compiled rules disagree about a line")
        notes += ("Z3 has confirmed the line step by step.",) * bool(agreed)
    return [
        *cases[:place],
        replace(case, told=narration.narrated(world, line), notes=notes),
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
        differing = (
            "It differs with the settings."
            if len(answers - {UNKNOWN}) > 1
            else "Only some settings are settled."
        )
        answer, reason = (
            "depends",
            differing + f" The line is for one where the answer is {shown.answer}." * bool(shown.told),
        )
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
    )
