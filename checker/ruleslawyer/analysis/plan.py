"""The tasks of `check`, cheapest first. Each takes the checks that are still open when its turn comes."""

from collections.abc import Callable
from functools import partial
from itertools import count
from math import ceil

from ruleslawyer.analysis.agenda import Agenda, News, Tasks, job
from ruleslawyer.analysis.verdicts import Found, Learnt
from ruleslawyer.execute.trace import Trace
from ruleslawyer.model.game import Question
from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE, Check
from ruleslawyer.schedule.pool import Job
from ruleslawyer.schedule.queue import Task
from ruleslawyer.search.guide import hints_lead
from ruleslawyer.witness.validate import REREADINGS

_GLANCE, _EVERYTHING = 0.3, 20  # of work, for exhaustive play


class Plan(Agenda):
    def lay_out(self) -> None:
        engines, is_heavy = self.engines, self.game.is_heavy
        is_alone = set(engines) == {"exhaustive"}
        glances = "exhaustive" in engines and (is_alone or not is_heavy or self.game.has_few_positions)
        if glances:
            first = self._exhaustive(0, _EVERYTHING if is_alone else _GLANCE, [])
        else:
            first = [self.add(0, "looking for a start", 0.1, lambda: job("recall.require_start"))]
        self._asking(first)
        start = [] if is_heavy else first
        start = start + self._recalling(start)
        screened, proved = self._screening(start) if "z3" in engines else ([], [])
        if self.memory.is_warm:  # what is left after the old proofs is what the edit has touched
            start += proved + self._proving(30, self._cleared_before, proved)
        done, hunts, self._locks = start + proved, Tasks(), Tasks()
        bounded = [] if is_heavy else self._bounding(20, start)
        if "search" in engines:
            done += self._searching(start, screened, proved, bounded)
            hunts = [] if self._is_led else self._hunting(50, 4, 0.4, self.wanted, done, 4)
        elif "z3" in engines:
            make = partial(job, "wins.seek_wins", engines, (), (), 0, self.scale)
            self.add(23, "proving wins", 2, make, start, partial(self.wants, UNWINNABLE))
        last = (
            self._proving(60, self._provable, done, ceil(self.scale))
            if is_heavy
            else self._proving(60, self.faults, done + hunts)
        )
        if "exhaustive" in engines and not is_alone:
            after = first + done + (last + self._locks if glances else [])
            last += self._exhaustive(65, _EVERYTHING if glances else _GLANCE, after)
        if hunts:
            self._hunting(70, 4, 1, self.faults, done + (hunts if is_heavy else last), 1)
        if not is_heavy or self.scale > 1:  # in a legend, induction hardly ever shows that a rule is dead
            self._proving(80, self.unfired, done + hunts)

    @property
    def _is_led(self) -> bool:
        """Whether hints name a legend's deep situations. Z3 then settles more of the rest than hunts do."""
        return self.game.is_heavy and bool(self.game.hinted("visit"))

    def _provable(self) -> list[Check]:
        """In a legend. Induction over two readings at once is too dear there."""
        return [check for check in self.faults() if check.kind not in REREADINGS]

    def _cleared_before(self) -> list[Check]:
        return [check for check in self.local() if check in self.memory.proved]

    def _exhaustive(self, rank: float, work: float, after: Tasks) -> Tasks:
        def make() -> Job[News]:
            open_, known = self.ledger.open, list(self.ledger.found)
            return job("exhaustive.play_everything", open_, known, work * self.scale, self.effort.backend)

        def is_needed() -> bool:
            is_hit = self.ledger.open == [SOFTLOCK] and self.ledger.known(SOFTLOCK)  # more would be a bonus
            return not rank or bool(self.worth(self.ledger.open)) and not (is_hit and self.scale <= 1)

        return [self.add(rank, "playing every line", min(work, 3), make, after, is_needed)]

    def _asking(self, first: Tasks) -> None:
        def is_unanswered(question: Question) -> bool:
            return question.name not in self.answers or self.answers[question.name].as_expected is None

        for place, question in enumerate(self.saved):
            after, is_needed = first, partial(is_unanswered, question)
            for rank, level in ((25, 1), (75, 3)) if question.expect is not None else ():
                make = partial(
                    job, "ask.answer_alone", place, self.engines, level * self.scale, self.effort.backend
                )
                after = [self.add(rank, "answering saved questions", level / 4, make, after, is_needed)]

    def _recalling(self, after: Tasks) -> Tasks:
        memory, doing = self.memory, "replaying what the last check found"
        if not memory.is_warm:
            return []

        def replay(part: int) -> Job[News]:
            return job(
                "recall.replay", self.ledger.open, memory.leads[part::2], memory.traces if part else Learnt()
            )

        def lock(trace: Trace) -> Job[News]:
            return job("recall.reprove_lock", trace, self.learnt.wins, self.scale)

        tasks = [
            self.add(1, doing, 1, partial(replay, part), after, lambda: self.ledger.open) for part in (0, 1)
        ]
        walks = [self._walking(2, 0, tasks, self.local)] if "search" in self.engines else []
        is_open = partial(self.ledger.is_open, SOFTLOCK)
        return tasks + walks + [self.add(2, doing, 1, partial(lock, x), tasks, is_open) for x in memory.locks]

    # Proofs

    def _screening(self, after: Tasks) -> tuple[Tasks, Tasks]:
        """The first screen; and all up to the second, which has the facts that the file states."""

        def plain() -> list[Check]:
            """Comparing two runs is dear, and play finds most that differ."""
            return [check for check in self.local() if check.kind not in ("dead", "order", *REREADINGS)]

        def screen(is_brief: bool, checks: list[Check]) -> Job[News]:
            return job(
                "proofs.screen", checks, list(self.ledger.found), self.learnt.facts, is_brief, self.scale
            )

        doing = "checking single steps"
        first = self.stage(1, doing, 1, 4, plain, partial(screen, True), after)
        both = [
            *first,
            self.add(
                24, "proving facts", 8, partial(job, "proofs.find_facts", self.scale), after, self.local
            ),
        ]
        return first, both + self.stage(40, doing, 3, 2, self.local, partial(screen, False), both)

    def _inferring(self, after: Tasks) -> Tasks:
        """Facts that are guessed from the positions of random play."""

        def infer() -> Job[News]:
            return job("inferring.infer", self.wanted(), list(self.ledger.found), self.learnt, self.scale)

        def unlocked() -> Job[News] | None:
            return (
                job("proofs.always_won", self.learnt.facts, self.scale)
                if self.ledger.always_goes_on
                else None
            )

        facts = self.add(41, "proving facts", 4 * self.scale, infer, after, self.wanted)
        if self.game.seats:
            return [facts, *self._bounding(41, [facts])]
        return [facts, self.add(41, "proving facts", 1, unlocked, [facts], self._seeks_locks)]

    def _bounding(self, rank: float, after: Tasks) -> Tasks:
        def make() -> Job[News]:
            return job("proofs.bound_plays", self.learnt.facts, self.scale)

        def is_needed() -> bool:
            return SOFTLOCK in self.ledger.open and not self.learnt.is_bounded

        is_on = self.game.seats and "z3" in self.engines
        return [self.add(rank, "proving that play ends", 1, make, after, is_needed)] if is_on else []

    def _proving(
        self, rank: float, checks: Callable[[], list[Check]], after: Tasks, most: int | None = None
    ) -> Tasks:
        def prove(share: list[Check]) -> Job[News]:
            return job(
                "proofs.prove",
                share,
                list(self.ledger.found),
                self.learnt,
                "search" in self.engines,
                self.scale,
            )

        return (
            self.stage(rank, "proving by induction", 4, 4, checks, prove, after, most)
            if "z3" in self.engines
            else []
        )

    # Searches

    def _searching(self, after: Tasks, screened: Tasks, proved: Tasks, bounded: Tasks) -> Tasks:
        tasks = [self._walking(12 * seed - 10, seed, after, self.wanted) for seed in (1, 2)]
        wins = self._winning(after)
        if self.game.seats:
            self._comparing_seats(after)
        for place, hint in enumerate(self.game.hints):
            if hint.kind in ("visit", "hopeless"):
                tasks += self._visiting(place, after)
        walked = [self._walking(36, 3, tasks + wins, self.wanted)]
        is_led = self._is_led
        tasks = self._hunting(
            42 if is_led else 37, 2, 0.3, self.faults, walked + (proved if is_led else screened), 6
        )
        tasks = self._hunting(43 if is_led else 38, 2, 0.2, self.unfired, tasks, 10)
        self._locking((wins if is_led else tasks) + bounded)
        inferred = self._inferring(proved + (walked if is_led else tasks)) if "z3" in self.engines else []
        return [*inferred, self._walking(39, 4, tasks, lambda: self.wanted() if self.learnt.reached else [])]

    def _comparing_seats(self, after: Tasks) -> None:
        def checks() -> list[Check]:
            return [check for check in self.wanted() if check.kind in (*REREADINGS, "order")]

        def make() -> Job[News]:
            return job("rivalry.compare", checks(), self.scale)

        def readings() -> list[Check]:
            return [check for check in self.wanted() if check.kind in REREADINGS]

        def deal() -> Job[News]:
            return job("playtest.deal_afresh", readings(), self.scale)

        self.add(34, "playing at random", self.scale, make, after, checks)
        if self.game.is_heavy:  # before the proofs, which are slow there and leave readings alone
            self.add(15, "playing at random", 4 * self.scale, deal, after, readings)

    def _walking(self, rank: float, seed: int, after: Tasks, checks: Callable[[], list[Check]]) -> Task[News]:
        def make() -> Job[News]:
            traces = self.learnt.traces
            return job(
                "playtest.playtest", *self.watching(), traces, seed, self.scale * (1 if traces else 0.5)
            )

        return self.add(rank, "playing at random", self.scale, make, after, checks)

    def _winning(self, after: Tasks) -> Tasks:
        """A win settles `unwinnable` for some settings, and leads past most of what lies deep in a game."""
        is_heavy, seeds = self.game.is_heavy, count()
        is_led = hints_lead(self.game, self.game.won)

        def seek(rank: float, level: float, after: Tasks) -> Task[News]:
            def make(seed: int) -> Job[News]:
                lost = self._hopeless.lost if self._hopeless else ()
                engines = ("search",) if is_heavy else self.engines
                return job("wins.seek_wins", engines, self.learnt.wins, lost, seed, level * self.scale)

            work = 2 * level * self.scale
            return self.add(rank, "searching for a win", work, partial(make, next(seeds)), after, is_needed)

        def is_needed() -> bool:
            if is_heavy and UNWINNABLE in self.ledger.checks and not self.game.seats:
                return not self.learnt.wins and bool(self.wanted() or self.wants(UNWINNABLE))
            return self.wants(UNWINNABLE)

        def bound() -> Job[News]:
            return job("wins.bound_wins", self.learnt.wins, self.scale)

        def is_open(with_a_win: bool) -> bool:
            return "z3" in self.engines and self.wants(UNWINNABLE) and bool(self.learnt.wins) == with_a_win

        doing, tasks = "bounding what play can reach", [seek(23, 1, after)]
        if not is_heavy:
            tasks.append(seek(35, 1.5, tasks))
        tasks.append(early := self.add(35, doing, 3, lambda: bound() if is_open(False) else None, tasks))
        self.add(72, doing, 3, lambda: bound() if is_open(True) else None, [early])
        return tasks + [seek(35, 3, [early]) for _ in range(2 if is_heavy and not is_led else 0)]

    @property
    def _hopeless(self) -> Found | None:
        """The finding that names settings without a win. A seat's lack of one hides no soft-lock."""
        return None if self.game.seats else self.ledger.found.get(UNWINNABLE)

    def _seeks_locks(self, picks_settings: bool = False) -> bool:
        may_lock = (picks_settings or not self._hopeless) and not self.learnt.is_bounded
        return self.wants(SOFTLOCK) and may_lock and {"search", "z3"} <= set(self.engines)

    def _locking(self, after: Tasks) -> None:
        """Soft-locks that no hint names: in more rounds while wins or new locks give leads."""
        is_hinted, locks = bool(self.game.hinted("hopeless")), [0]

        def guess(seed: int) -> Job[News] | None:
            locks.append(len(self.ledger.known(SOFTLOCK)))
            has_leads = self.learnt.wins and (seed == 1 if self.game.is_heavy else not locks[-1])
            if seed and locks[-1] == locks[-2] and not has_leads:
                return None
            lost = self._hopeless
            leads = (self.ledger.found[mark].lead for mark in self.ledger.known(SOFTLOCK))
            known, needs = [lead.line for lead in leads if lead], lost.finding.needs if lost else None
            return job("softlocks.guess_locks", known, self.learnt.wins, needs, seed, self.scale)

        for seed in range(1 if is_hinted else 3 if self.game.is_heavy else 6):
            make, is_needed = partial(guess, seed), partial(self._seeks_locks, True)
            after = [self.add(72 if is_hinted else 42, "looking for soft-locks", 3, make, after, is_needed)]
            self._locks = after if seed < 2 else self._locks

    def _visiting(self, place: int, after: Tasks) -> Tasks:
        is_lock, tasks = self.game.hints[place].kind == "hopeless", Tasks()

        def is_needed() -> bool:
            is_wanted = self._seeks_locks() if is_lock else bool(self.wanted())
            return is_wanted and place not in dict(self.learnt.visits)

        def visit(attempt: int, work: float) -> Job[News]:
            return job("visits.visit", *self.watching(), place, attempt, work)

        def lock() -> Job[News] | None:
            trace = dict(self.learnt.visits).get(place)
            return job("softlocks.prove_lock", trace, self.learnt.wins, self.scale) if trace else None

        for attempt, (rank, level) in enumerate([(12, 0.3), (22, 0.5), (32, 0.8), (34, 1.2)]):
            make = partial(visit, attempt, work := level * self.scale)
            tasks.append(
                self.add(rank, "playing to deep situations", work, make, tasks[-1:] or after, is_needed)
            )
        if is_lock:
            self.add(23, "proving soft-locks", 4, lock, tasks[-1:], self._seeks_locks)
        return tasks

    def _hunting(
        self, rank: int, parts: int, work: float, checks: Callable[[], list[Check]], after: Tasks, most: int
    ) -> Tasks:
        """`work` is for each check, and `most` are the checks of one task."""
        seeds, work = count(1000 * rank), work * self.scale

        def hunt(share: list[Check]) -> Job[News]:
            traces = self.learnt.traces
            return job("hunts.hunt", share, *self.watching(), traces, next(seeds), (len(share) + 0.5) * work)

        return self.stage(rank, "hunting for what is left", parts, most * work, checks, hunt, after, most)
