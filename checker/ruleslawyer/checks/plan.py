"""The order of work in `check`. Each round gives what is still open to every engine, with larger budgets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ruleslawyer.bench import Bench
from ruleslawyer.checks import citations
from ruleslawyer.checks.exhaustive import play_everything
from ruleslawyer.checks.verdicts import SOFTLOCK, UNWINNABLE, Learnt, Ledger, Verdict
from ruleslawyer.effort import Effort
from ruleslawyer.model.game import Game, Question
from ruleslawyer.model.parts import Check
from ruleslawyer.questions import plan as questions
from ruleslawyer.results import Answer, Result
from ruleslawyer.witness import narration
from ruleslawyer.workers import Job, OutOfTime, Pool, why_stopped

_News = Verdict | Learnt | Answer
_Engine = Callable[..., Iterator[_News]]


def check(
    game: Game,
    saved: Sequence[Question],
    effort: Effort,
    only: Callable[[Check], bool] | None = None,
    heard: Callable[[_News], None] | None = None,
) -> Result:
    """`heard` is told of each verdict and answer at once, and may end the run as Ctrl-C does."""
    ledger, stopped = Ledger(game, list(filter(only, game.checks))), ""
    expected = [question for question in saved if question.expect is not None]
    with Pool[_News](game, effort.workers, effort.seconds, effort.tick) as pool:
        pool.heard = heard or pool.heard
        run = _Run(pool, ledger, expected, effort)
        try:
            for level in effort.rounds(2):
                run.round(max(1, level // 2) if game.is_heavy else level)
                if run.is_finished:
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
            run.answers.get(question.name) or questions.unanswered(question) for question in expected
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
            *ledger.notes,
            *(f"Some checks are undecided because {failure}." for failure in dict.fromkeys(pool.failures)),
        ),
        stopped=stopped,
    )


class _Run:
    def __init__(
        self, pool: Pool[_News], ledger: Ledger, expected: Sequence[Question], effort: Effort
    ) -> None:
        self.pool, self.ledger, self.expected, self.effort = pool, ledger, expected, effort
        self.answers: dict[str, Answer] = {}
        self.learnt = Learnt()

    @property
    def is_finished(self) -> bool:
        """Once a soft-lock is found, looking for more of them is not worth another round."""
        left = [check for check in self.ledger.open if check != SOFTLOCK or not self.ledger.known(SOFTLOCK)]
        return not left and not self._unanswered

    @property
    def _unanswered(self) -> list[Question]:
        unsettled = {name for name, answer in self.answers.items() if answer.as_expected is None}
        return [q for q in self.expected if q.name not in self.answers or q.name in unsettled]

    def _local(self, engine: str) -> list[Check]:
        """The open checks that one step can show, faults before rules that may be dead."""
        local = [check for check in self.ledger.open if check not in (SOFTLOCK, UNWINNABLE)]
        return sorted(local, key=lambda check: check.kind == "dead") * (engine in self.effort.engines)

    def _do(self, doing: str, *jobs: Sequence[Job[_News]]) -> None:
        total = len(self.ledger.checks)
        self.effort.doing = f"{doing} ({total - len(self.ledger.open)} of {total} checks settled)"
        self.pool.run([job for group in jobs for job in group], self._accept)

    def _accept(self, results: list[_News]) -> None:
        for result in results:
            if isinstance(result, Answer):
                self.answers[result.name] = result
            elif isinstance(result, Learnt):
                self.learnt += result
            else:
                self.ledger.record(result)

    def _shared(self, job: _Engine, checks: Sequence[Check], parts: int, *more: object) -> list[Job[_News]]:
        """The checks in so many jobs. Neighbours stay together, since they share formulas."""
        size, known = max(1, -(-len(checks) // parts)), list(self.ledger.found)
        return [partial(job, checks[n : n + size], known, *more) for n in range(0, len(checks), size)]

    def round(self, level: int) -> None:
        ledger, engines = self.ledger, self.effort.engines
        asked = [partial(_expectation, question, engines, level) for question in self._unanswered]
        if "exhaustive" in engines and (level == 1 or not ledger.game.is_heavy):
            self._do("playing every line", [partial(play_everything, ledger.open, list(ledger.found), level)])
        else:
            self._do("looking for a start", [questions.require_start])
        if ledger.open:
            self._at_full_size(level, asked)
        else:
            self._do("answering saved questions", asked)

    def _at_full_size(self, level: int, asked: Sequence[Job[_News]]) -> None:
        # Z3 is slow to load.
        from ruleslawyer.checks import hunts, lock_proofs, playtest, proofs, unwinnable, visits

        ledger, engines, game = self.ledger, self.effort.engines, self.ledger.game

        def playing(job: _Engine, *more: object) -> list[Job[_News]]:
            return self._shared(job, self._local("search"), 1, *more, level)

        def proving(checks: list[Check], parts: int, deep: bool) -> list[Job[_News]]:
            return self._shared(proofs.prove, checks, parts, self.learnt.facts, deep, level)

        def visiting(effort: float, skipped: Sequence[int] = ()) -> list[Job[_News]]:
            numbers = (n for n in range(len(game.hinted("visit"))) if n not in skipped)
            checks = self._local("search")
            return [job for n in numbers for job in self._shared(visits.visit, checks, 1, n, effort)]

        def hunting(checks: list[Check], tries: Sequence[int]) -> list[Job[_News]]:
            halves, known = filter(None, (checks[::2], checks[1::2])), list(ledger.found)
            return [partial(hunts.hunt, half, known, self.learnt, tries, level) for half in halves]

        def faults(engine: str) -> list[Check]:
            return [check for check in self._local(engine) if check.kind != "dead"]

        # In a large game the dearest jobs would crowd out the second round, so they sit it out.
        in_full = not (game.is_heavy and level == 2)
        self._do(
            "playing, and checking single steps",
            [partial(unwinnable.seek_wins, engines, level)] * (UNWINNABLE in ledger.open and in_full),
            *(playing(playtest.playtest, (), seed + level) for seed in (100, 200)),
            proving(faults("z3") * (level == 1), 2, deep=False),
        )
        wins, hopeless = self.learnt.wins, range(len(game.hinted("hopeless")))
        locks: list[Job[_News]] = [
            partial(lock_proofs.hinted_lock, number, wins, level) for number in hopeless
        ]
        locks += [partial(lock_proofs.unhinted_locks, list(ledger.found), wins, level)] * in_full
        may_lock = (
            SOFTLOCK in ledger.open and UNWINNABLE not in ledger.found and {"search", "z3"} <= set(engines)
        )
        self._do(
            "looking for deep faults and soft-locks",
            [partial(proofs.find_facts, self.learnt, level)]
            * any(in_full or c.kind == "violation" for c in self._local("z3")),
            playing(playtest.playtest, wins[-1:], 300 + level) * bool(wins),
            asked,
            visiting(level),
            locks * (may_lock and (level == 1 or not ledger.known(SOFTLOCK))),
        )
        unscreened = self._local("z3") * (bool(self.learnt.facts) and in_full)
        self._do("checking single steps", proving(unscreened, 2, deep=False))
        self._do(
            "following suspicions",
            hunting(self._local("search"), hunts.GLANCE),
            visiting(2 * level, self.learnt.reached) * bool(faults("search")),
        )
        self._do("proving by induction", proving(faults("z3"), 4, deep=True))
        self._do("following suspicions further", hunting(faults("search"), hunts.PURSUIT))
        self._do(
            "proving rules dead", proving([c for c in self._local("z3") if c.kind == "dead"], 4, deep=True)
        )


def _expectation(question: Question, engines: Sequence[str], level: int, bench: Bench) -> Iterator[Answer]:
    """A saved question whose own settings are ruled out by `--set` or an erratum is passed over."""
    narrowed = bench.game.pins or any(erratum.applied for erratum in bench.game.errata)
    if narrowed and not Bench(question.game).has_start():
        reason = "It was not asked: the settings or errata in force rule its own settings out."
        yield Answer(question.text, "not asked", reason, name=question.name)
    else:
        yield from questions.answer_alone(question, engines, level, bench)
