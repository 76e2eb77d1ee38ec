"""`check`: from a game to its result."""

from collections.abc import Callable, Sequence

from ruleslawyer.analysis.agenda import News
from ruleslawyer.analysis.ask import unanswered
from ruleslawyer.analysis.findings import polished
from ruleslawyer.analysis.ledger import Ledger
from ruleslawyer.analysis.memory import Memory
from ruleslawyer.analysis.plan import Plan
from ruleslawyer.analysis.verdicts import Found, Tried
from ruleslawyer.bench import Bench
from ruleslawyer.explain import citations, endings, narration, reasons
from ruleslawyer.model.game import Game, Question
from ruleslawyer.model.parts import Check
from ruleslawyer.model.sightings import without_sightings
from ruleslawyer.results import Finding, Result
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.stack import deep_stack


@deep_stack()
def remembered(game: Game, number: str, effort: Effort) -> Finding | None:
    """A finding of the last check, if its line still shows it."""
    game = without_sightings(game)
    for mark, lead in Memory(game, effort, effort.uses_cache).leads:
        is_wanted = mark.kind != "dead" and lead.is_play and citations.number_of(game, mark) == number
        if is_wanted and (made := polished(Bench(game), mark, lead, is_short=True)):
            return made[1]
    return None


@deep_stack()
def check(
    game: Game,
    saved: Sequence[Question],
    effort: Effort,
    only: Callable[[Check], bool] | None = None,
    heard: Callable[[News], None] = lambda _: None,
) -> Result:
    """`heard` is told of each verdict and answer at once, and may end the run as Ctrl-C does."""
    game = without_sightings(game)
    ledger, told = Ledger(game, list(filter(only, game.checks))), set[Check]()
    memory = Memory(game, effort, is_used=effort.uses_cache and only is None)

    def hear(news: News) -> None:
        if isinstance(news, Found) and news.finding.evidence != "position" and news.check not in told:
            told.add(news.check)
            effort.listener.found(news.finding)
        heard(news)

    plan = Plan(ledger, saved, effort, memory, hear)
    plan.lay_out()
    stopped = plan.queue.run()
    for fruitless in memory.fruitless:
        ledger.record(Tried(fruitless, "cache", reasons.NOT_RETRIED))
    memory.keep(ledger, plan.learnt, is_whole=not stopped and not plan.queue.failures)
    failures = (
        f"Some checks are undecided because {failure}." for failure in dict.fromkeys(plan.queue.failures)
    )
    expected = (question for question in saved if question.expect is not None)
    return Result(
        title=game.title,
        findings=ledger.findings(),
        cleared=ledger.cleared(),
        undecided=ledger.undecided(),
        expectations=tuple(plan.answers.get(question.name) or unanswered(question) for question in expected),
        assumptions=narration.assumptions(game),
        unprinted=citations.unprinted(game),
        omitted=narration.omissions(game),
        settings=narration.pinned(game),
        errata=tuple(erratum.name for erratum in game.errata if erratum.applied),
        notes=(*game.remarks, *ledger.notes, *failures),
        stopped=stopped,
        seats=endings.labels(game, game.seats.type.values if game.seats else ()),
    )
