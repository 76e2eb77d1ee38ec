"""Meeting faults by playing: at random, along known traces, and on the way to something else."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

from ruleslawyer.analysis.verdicts import Fired, Found, Tried, Verdict, verdicts_on
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.kernel import Longs
from ruleslawyer.execute.wasm.transfer import cells_of, encoded
from ruleslawyer.explain import reasons
from ruleslawyer.model.game import Settings
from ruleslawyer.model.parts import Check, Variable, listed_as
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.random_walk import RandomWalk
from ruleslawyer.witness.validate import REREADINGS, marks_of

_VARYING = 0.5  # of a playtest's work, if there are traces
_MOST_WORLDS = 40
_FRESH_DEALS = 16
_CALL = 1e-4  # of work, for one call from Python
_BATCH = 5000  # moves
_LEADS_PER_MARK = 8
_MOST_ALTERNATIVES, _ALTERNATIVES_TRIED = 40, 4
_TRIES_OF_A_POSITION = 3000
_TRIAL_WORK = 4000  # to confirm one lead that compares outcomes


def playtest(
    checks: Sequence[Check],
    known: Sequence[Check],
    traces: Sequence[Trace],
    seed: int,
    work: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """Roams from set-ups and from the positions along the traces."""
    with bench.arena(Guide(), work, Random(seed)) as arena:
        tester = Tester(bench, arena, checks, known)
        tester.seeks_shorter = True
        tester.deal()
        for trace in traces:
            tester.walk.add_focus(tester.retrace(trace))
        yield from tester.vary(traces, _VARYING * work)
        yield from tester.roam(work)
        yield from tester.shorter()
        yield Tried(None, "playtest", reasons.NOT_MET)


def deal_afresh(checks: Sequence[Check], work: float, bench: Bench) -> Iterator[Verdict]:
    """Short playtests, for readings that only a close finish shows. A long one keeps to its first deals."""
    left = list(checks)
    for seed in range(_FRESH_DEALS):
        for verdict in playtest(left, (), (), 100 + seed, work, bench) if left else ():
            left = [check for check in left if check != verdict.check]
            yield verdict


class Tester:
    """Watches all that is played in an arena for marks, and has Python bear each one out."""

    def __init__(
        self,
        bench: Bench,
        arena: Arena,
        checks: Sequence[Check],
        known: Sequence[Check],
        cells: Sequence[int] = (),
    ) -> None:
        """`cells` of the settings are varied beside those of readings, for a subclass to follow up."""
        self.bench, self.arena, self.open, self.known = bench, arena, set(checks), set(known)
        self.seeks_shorter = False
        self._tries, self._comparisons = Counter[int](), Counter[int]()
        self._first: dict[int, Lead] = {}
        self._shortest: dict[int, Lead] = {}  # since the first, and not yet borne out
        self._checks: dict[int, list[Check]] = {}  # that each mark of the machine may stand for
        game, numbers = bench.game, bench.compiled.checks
        for check in checks:
            if check.kind in REREADINGS:
                tied = bench.system().others(game.parameter_at(check.site))
                marks = [FIRST_PARAMETER + n for n in tied if n not in game.pins]
            else:
                marks = [numbers.get(check._replace(kind="loop") if check.kind == "unbounded" else check, 0)]
            for mark in filter(None, marks):
                self._checks.setdefault(mark, []).append(check)
        kinds = {mark: its[0].kind for mark, its in self._checks.items()}
        varied = [mark - FIRST_PARAMETER for mark, kind in kinds.items() if kind in REREADINGS] + [*cells]
        orders = [mark for mark, kind in kinds.items() if kind == "order"]
        rows = cells_of(arena.machine, varied, of_settings=True, most=256)
        self.walk = arena.machine.new(RandomWalk, arena.tree, rows, [len(orders), *orders])
        self._compared = {FIRST_PARAMETER + cell for cell in varied}.union(orders)
        self._again = set(self._compared)
        wanted = [mark in kinds and mark not in self._compared for mark in range(bench.compiled.mark_count)]
        arena.machine.write(arena.player.wanted.address, bytes(wanted))
        for mark in (mark for mark, kind in kinds.items() if kind == "contradiction"):
            arena.player.sticky[mark] = 1

    def deal(self) -> None:
        """Gives random play some settings and starts to begin from."""
        for _ in range(_MOST_WORLDS if self.bench.game.parameters else 1):
            if found := self.bench.any_world(self.arena.rng):
                self.walk.add_root(self.arena.plant(found[0].settings, found[1]))

    def retrace(self, trace: Trace) -> int:
        """Plays it, keeps its positions, and gives the last."""
        words = [word for turn in trace.turns for word in encoded(self.arena.layout, turn)]
        root = self.arena.plant(trace.settings, trace.start)
        return self.walk.retrace(root, words, len(words))  # type: ignore[arg-type]

    def vary(self, traces: Sequence[Trace], work: float) -> Iterator[Verdict]:
        """Many a deep fault lies at the end of a good line that has done one thing otherwise."""
        arena, limit, lines = self.arena, self.arena.limit(work), []
        for trace in (trace for trace in traces if trace.turns):
            words = [word for turn in trace.turns for word in encoded(arena.layout, turn)]
            root = arena.plant(trace.settings, trace.start)
            lines.append((root, arena.machine.array(Longs, words), len(words), len(trace.turns)))
        with suppress(OverBudget):
            while lines and arena.left > limit:
                # The first are the wins, and count most.
                self.walk.vary(*lines[int(len(lines) * arena.rng.random() ** 2)])
                arena.machine.budget.spend(_CALL)
                if arena.player.lead_length:
                    yield from self.drain()

    def try_out(self, node: int, work: float) -> Iterator[Verdict]:
        """Makes every move there many times over, and roams on from it."""
        limit = self.arena.limit(work)
        self.walk.focus_count = 0
        self.walk.add_focus(node)
        with suppress(OverBudget):
            for _ in range(10):
                if self.arena.left > limit:
                    self.walk.try_moves(node, _TRIES_OF_A_POSITION // 10)
                    yield from self.drain()
        yield from self.roam(self.arena.left - limit)

    def roam(self, work: float) -> Iterator[Verdict]:
        limit, moves = self.arena.limit(work), 50
        with suppress(OverBudget):
            while self.arena.left > limit and self.walk.root_count + self.walk.focus_count:
                before = self.arena.left
                self.walk.run(moves)
                if before - self.arena.left < work / 16:
                    moves = min(_BATCH, 4 * moves)
                yield from self.drain()
        yield from self.drain()

    def drain(self) -> Iterator[Verdict]:
        while leads := sorted(self.arena.leads(), key=lambda one: self._urgency(one[2])):
            for mark, differs, lead in leads:
                if mark in self._compared and not differs:
                    self._compare(mark, lead)
                elif mark in self._shortest:
                    self._shortest[mark] = min(
                        self._shortest[mark], lead, key=lambda one: len(one.line.turns)
                    )
                    self._watch_again(mark)
                else:
                    yield from self._follow(mark, lead)

    def _urgency(self, lead: Lead) -> int:
        """The longest leads go first, since replaying one shows all the rules that fire along it."""
        return -len(lead.line.turns)

    def _compare(self, mark: int, lead: Lead) -> None:
        """A search has come to where a reading or an order could matter. Only random play compares them."""
        self._comparisons[mark] += 1
        if not self.open.isdisjoint(self._checks[mark]):
            self.retrace(lead.line.then(lead.last) if lead.last else lead.line)
            if self._comparisons[mark] < _LEADS_PER_MARK:
                self._again.add(mark)

    def watch_comparisons(self) -> None:
        """For a search. The marks are armed apart from `drain`, whose own plays would set them off."""
        while self._again:
            mark = self._again.pop()
            self.arena.machine.registers.marks[mark], self.arena.player.wanted[mark] = 0, 1

    def _follow(self, mark: int, lead: Lead) -> Iterator[Verdict]:
        checks = [check for check in self._checks.get(mark, ()) if check in self.open]
        for verdict in self._borne_out(mark, checks, lead) if checks else ():
            self.open.discard(verdict.check)
            self.known.add(verdict.check)
            yield verdict
        self._tries[mark] += 1
        if not self.open.isdisjoint(checks):
            if self._tries[mark] < _LEADS_PER_MARK:
                self._watch_again(mark)
        elif checks and self.seeks_shorter and checks[0].kind != "dead":
            self._shortest[mark] = self._first[mark] = lead
            self._watch_again(mark)

    def shorter(self) -> Iterator[Verdict]:
        for mark, lead in self._shortest.items():
            if lead is not self._first[mark]:
                yield from self._borne_out(mark, self._checks[mark], lead)

    def _watch_again(self, mark: int) -> None:
        self.arena.machine.registers.marks[mark] = 0
        if mark in self._compared:
            self.walk.compared[mark] = 0
        else:
            self.arena.player.wanted[mark] = 1

    def _borne_out(self, mark: int, checks: list[Check], lead: Lead) -> list[Fired | Found]:
        bench, kind = self.bench, checks[0].kind
        if kind == "dead":
            return [Fired(x, lead) for x in marks_of(bench, lead) if x.kind == "dead" and x in self.open]
        if kind in REREADINGS and len(checks) > 1:  # readings that can only change together
            return [verdict for check in checks for verdict in self._borne_out(mark, [check], lead)]
        if kind in REREADINGS:
            others = self._alternatives(
                lead.line.settings, bench.game.parameter_at(checks[0].site), mark - FIRST_PARAMETER
            )
            tries = (
                list(verdicts_on(bench, checks[0], Lead(lead.line, lead.last, x), _TRIAL_WORK))
                for x in others
            )
            return next(filter(None, tries), [])
        if kind == "contradiction":  # only Python tells which rules clash
            checks = [x for x in marks_of(bench, lead) if listed_as(x) in checks and x not in self.known]
        elif kind == "range":  # or that a loop is to blame
            checks = [x for x in marks_of(bench, lead) if x in checks or x.kind == "loop" and x in self.open]
        return [verdict for check in checks for verdict in verdicts_on(bench, check, lead, _TRIAL_WORK)]

    def _alternatives(self, settings: Settings, parameter: Variable, cell: int) -> list[Settings]:
        found: list[Settings] = []
        with suppress(OverBudget):
            others = self.bench.setups.alternatives(self.bench.world(settings), parameter, Budget(2000))
            found += islice((other for other in others if other[cell] != settings[cell]), _MOST_ALTERNATIVES)
        return self.arena.rng.sample(found, min(len(found), _ALTERNATIVES_TRIED))
