"""The order of work in `check`. Each round gives what is still open to every engine, with larger budgets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ruleslawyer.bench import Bench
from ruleslawyer.checks.dispatch import Dispatch, Jobs, News
from ruleslawyer.checks.exhaustive import play_everything
from ruleslawyer.checks.verdicts import SOFTLOCK, Ledger
from ruleslawyer.errors import RulesError
from ruleslawyer.explain import citations, narration
from ruleslawyer.model.game import Game, Question
from ruleslawyer.model.parts import Check
from ruleslawyer.questions import plan as questions
from ruleslawyer.results import Answer, Result
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import OutOfTime, Pool, why_stopped
from ruleslawyer.stack import deep_stack


@deep_stack()
def check(
    game: Game,
    saved: Sequence[Question],
    effort: Effort,
    only: Callable[[Check], bool] | None = None,
    heard: Callable[[News], None] | None = None,
) -> Result:
    """`heard` is told of each verdict and answer at once, and may end the run as Ctrl-C does."""
    ledger, stopped = Ledger(game, list(filter(only, game.checks))), ""
    expected = [question for question in saved if question.expect is not None]
    with Pool[News](game, effort.workers, effort.seconds, effort.tick) as pool:
        pool.heard = heard or pool.heard
        dispatch = Dispatch(pool, ledger, effort)
        try:
            for level in effort.rounds(2):
                _round(dispatch, expected, max(1, level // 2) if game.is_heavy else level)
                if not _worth_another_round(ledger) and not _unanswered(dispatch, expected):
                    break
        except (OutOfTime, KeyboardInterrupt) as stop:
            stopped = why_stopped(stop)
    unknowns = [citations.citation(game, p.name) for p in game.parameters if p.role == "unknown"]
    return Result(
        title=game.title,
        findings=ledger.findings(),
        cleared=ledger.cleared(),
        undecided=ledger.undecided(),
        expectations=tuple(
            dispatch.answers.get(question.name) or questions.unanswered(question) for question in expected
        ),
        assumptions=narration.assumptions(game),
        unprinted=tuple(
            f"{u.name}{f' ({u.card})' * bool(u.card)}{f': {u.says}' * bool(u.says)}" for u in unknowns
        ),
        omitted=narration.omissions(game),
        settings={
            game.parameter_cells[n].name: game.parameter_cells[n].type.label(v) for n, v in game.pins.items()
        },
        errata=tuple(erratum.name for erratum in game.errata if erratum.applied),
        notes=(
            *game.remarks,
            *ledger.notes,
            *(f"Some checks are undecided because {failure}." for failure in dict.fromkeys(pool.failures)),
        ),
        stopped=stopped,
    )


def _round(dispatch: Dispatch, expected: Sequence[Question], level: int) -> None:
    ledger, engines = dispatch.ledger, dispatch.effort.engines
    asked: Jobs = [partial(_expectation, one, engines, level) for one in _unanswered(dispatch, expected)]
    if "exhaustive" in engines and (level == 1 or not ledger.game.is_heavy):
        dispatch.do("playing every line", [partial(play_everything, ledger.open, list(ledger.found), level)])
    else:
        dispatch.do("looking for a start", [questions.require_start])
    if ledger.open:
        from ruleslawyer.checks.full_size import Round  # Z3 is slow to load

        Round(dispatch, level).run(asked)
    else:
        dispatch.do("answering saved questions", asked)


def _worth_another_round(ledger: Ledger) -> bool:
    """Once a soft-lock is found, looking for more of them is not."""
    return any(check != SOFTLOCK or not ledger.known(SOFTLOCK) for check in ledger.open)


def _unanswered(dispatch: Dispatch, expected: Sequence[Question]) -> list[Question]:
    settled = {name for name, answer in dispatch.answers.items() if answer.as_expected is not None}
    return [question for question in expected if question.name not in settled]


def _expectation(question: Question, engines: Sequence[str], level: int, bench: Bench) -> Iterator[Answer]:
    """A saved question whose own settings are ruled out by `--set` or an erratum is passed over."""
    narrowed = bench.game.pins or any(erratum.applied for erratum in bench.game.errata)
    try:
        if question.clash or (narrowed and not Bench(question.game).has_start()):
            yield questions.not_asked(question)
        else:
            yield from questions.answer_alone(question, engines, level, bench)
    except RulesError as error:  # the fault is this question's alone, and must not cost the findings
        yield questions.failed(question, error)
