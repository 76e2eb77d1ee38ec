"""One table of players: a machine that plays batch after batch, and sends in what it has counted."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import islice
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.errors import Span, refusal
from ruleslawyer.execute.trace import Trace
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.kernel import Bytes, Longs
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.program import Addition
from ruleslawyer.execute.wasm.statements import MOST_CLASHING
from ruleslawyer.execute.wasm.transfer import Noticed, cells_of, taken_leads, unpacked
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.parts import Check
from ruleslawyer.simulation import screens
from ruleslawyer.simulation.belief import MOST_VALUES
from ruleslawyer.simulation.compiling import RefereesProgram
from ruleslawyer.simulation.labels import choice_sites, compiled_labels
from ruleslawyer.simulation.plan import PLAYERS, Plan
from ruleslawyer.simulation.referee import MOST_PLAYS, MOVE_BITS, OUTCOME, SEAT_BITS, Counts, Referee
from ruleslawyer.simulation.stage import SPENT
from ruleslawyer.simulation.starts import Start, every_start, random_starts
from ruleslawyer.simulation.study import KEPT, Kept
from ruleslawyer.simulation.tally import Group, Outcome, Tally
from ruleslawyer.simulation.witnesses import Witnesses
from ruleslawyer.simulation.worth import TRIALS, Trials
from ruleslawyer.witness.validate import REREADINGS

_ENOUGH = 1e8  # of work: a play that is begun is finished, or long plays would count too little
_BATCH = 0.1  # of work
_STUDIED = 2500  # plays
_MOST_OWN_STARTS = 256  # in one batch
_DEALING = 2e-5  # of work, to pick one parameter cell in Python
_MOST_VARIED = 12  # values that a reading or an unknown is tried with
_LONGEST_HORIZON, _SHORTEST_HORIZON = 300, 10
_DIARY_BYTES = 16 << 20
_MOST_EXCLUDED = 2000  # plays in a row


class Club(Bench):
    """What the tables in one worker share."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.game)
        self.plan = plan

    @cached_property
    def refereed(self) -> tuple[RefereesProgram, Addition]:
        try:
            program, guide = RefereesProgram(self.plan), self.plan.guide
            hints = {"progress": guide.progress, "hopeless": guide.hopeless}
            return program, program.addition(guide.goal, hints)
        except Unsupported:
            message = "A number, a table or a rule of this game is too large to simulate."
            raise refusal(
                Span(self.game.files[0]), message, "`check` and `ask` have no such limit."
            ) from None

    @cached_property
    def starts(self) -> list[Start] | None:
        return every_start(self)


def played(number: int, plays: int, work: float, trial_work: float, club: Bench) -> Iterator[Tally]:
    """A job: so many plays, or as many as the work allows, and then the trials of options."""
    assert isinstance(club, Club)
    with closing(_Table(club, number)) as table:
        yield from table.play(plays, work)
        yield from table.try_options(trial_work)


class _Table:
    def __init__(self, club: Club, number: int) -> None:
        self.club, self.game, self.rng = club, club.game, Random(f"{club.plan.seed} {number}")
        self.program, guide = club.refereed
        self.machine = Machine(self.program, Budget(_ENOUGH), additions={"guide": guide})
        self.layout, self.witnesses, self._before = self.program.layout, Witnesses(club), Tally()
        self.checks = {mark: check for check, mark in self.program.checks.items()}
        self.checks |= {
            FIRST_PARAMETER + self.game.parameter_at(check.site).offset: check
            for check in self.game.checks
            if check.kind in REREADINGS
        }
        self.referee = self._referee(club.plan)
        self._arm()

    def close(self) -> None:
        self.machine.close()

    # Setting up

    def _referee(self, plan: Plan) -> Referee:
        game, machine, seats = self.game, self.machine, list(plan.seats.values())
        most = max([1, self.layout.most_moves, *(node.local.type.size for node in choice_sites(game))])
        referee = machine.new(Referee, len(seats), bool(game.seats), most, self.program.most_saved)
        referee.longest, referee.teams, referee.to_study = plan.max_moves, len(plan.teams), _STUDIED
        varied = {
            cell: mark
            for mark, check in self.checks.items()
            if check.kind in REREADINGS
            for cell in game.parameter_at(check.site).cells
            if cell not in game.pins
        }
        compared = [*varied.values(), *(mark for mark, x in self.checks.items() if x.kind == "order")]
        referee.prepare(
            compiled_labels(machine),
            cells_of(machine, game.free_cells, most=MOST_VALUES),
            cells_of(machine, varied, of_settings=True, most=_MOST_VARIED),
            machine.array(Longs, compared),
            len(compared),
        )
        masks = machine.array(Longs, array("q", b"".join(screens.mask(self.layout, x) for x in seats)))
        horizon = max(_SHORTEST_HORIZON, int(_LONGEST_HORIZON / game.weight))
        for place, (seat, player) in enumerate(zip(seats, plan.players, strict=True)):
            referee.seat(place, PLAYERS.index(player), plan.playouts, horizon, masks)
            if game.secrets and player != "random":
                unseen = sorted({*game.free_cells} & screens.unseen_cells(game, seat))
                cells = cells_of(machine, unseen, most=MOST_VALUES)
                referee.screen(place, cells, min(16 * plan.max_moves, _DIARY_BYTES // self.layout.size))
        return referee

    def _arm(self) -> None:
        """Says which marks are to become leads. A contradiction's is armed by the clash itself."""
        audit, count = self.referee.audit, self.program.mark_count
        at_once, compared, sticky = bytearray(count), bytearray(count), bytearray(count)
        for mark, check in self.checks.items():
            if check.kind == "order" or check.kind in REREADINGS:
                compared[mark] = self.witnesses.wants(check)
            elif check in self._halts:
                sticky[mark] = 1
            elif check.kind != "dead":
                at_once[mark] = self.witnesses.wants(check)
        for flags, wanted in (
            (audit.player.wanted, at_once),
            (audit.wanted, compared),
            (audit.player.sticky, sticky),
        ):
            self.machine.write(flags.address, bytes(wanted))

    @cached_property
    def _halts(self) -> dict[Check, c.Halt]:
        """The contradictions at which the machine tells which rules clash."""
        game = self.game
        nodes = descendants([game.opening, game.setup, game.endings, *game.actions, *game.claims])
        halts = (x for x in nodes if isinstance(x, c.Halt) and x.kind == "contradiction")
        return {Check(x.kind, x.site): x for x in halts if len(x.flags) <= MOST_CLASHING}

    # Playing

    def play(self, plays: int, work: float) -> Iterator[Tally]:
        listed, budget = self.club.starts, self.machine.budget
        dealt, starts = random_starts(self.club, self.rng), list(listed or ())
        room = Bytes.at(self.machine.allocate(self.layout.size * max(len(starts), _MOST_OWN_STARTS)))
        self._lay(room, starts)
        seed, begun, done, batch, first = self.rng.getrandbits(62), 0, 0, 1, budget.left
        while done < plays and first - budget.left < work:
            if listed is None:
                starts += islice(dealt, max(0, min(batch, _MOST_OWN_STARTS) - len(starts)))
                self._lay(room, starts)
                batch = min(batch, len(starts))
            if not starts or (not done and begun > _MOST_EXCLUDED):
                self.club.require_start()
                raise refusal(Span(self.game.files[0]), "No start was found that every `assume` allows.")
            count = self.referee.play(seed, begun, batch, room, len(listed or ()))
            tally = self._counted(starts)
            if listed is None:
                del starts[:count]
                budget.left -= count * _DEALING * len(self.game.parameter_cells)
            yield tally
            begun, done, spent = begun + count, done + tally.plays, first - budget.left
            affordable = int(min(_BATCH, work - spent) * begun / spent)
            batch = max(1, min(4 * batch, affordable, plays - done, MOST_PLAYS))

    def _lay(self, room: Bytes, starts: Sequence[Start]) -> None:
        self.machine.write(room.address, b"".join(self.layout.pack(x, settings) for settings, x in starts))

    def _counted(self, starts: Sequence[Start]) -> Tally:
        """All that is new since the last batch."""
        now, before = self._totals(), self._before
        self._follow_leads([check for check in now.met if check.kind == "contradiction"])
        self._before = now
        tally = Tally(
            met=now.met - before.met,
            met_in_ended=now.met_in_ended - before.met_in_ended,
            opened=now.opened - before.opened,
            taken=now.taken - before.taken,
            thoughts=now.thoughts - before.thoughts,
            shown={mark: x for mark, x in self.witnesses.shown.items() if mark not in before.shown},
        )
        now.shown = dict(self.witnesses.shown)
        seats, pins = (1 << SEAT_BITS) - 1, self.game.pins
        for (start, packed, teams, length), count in self._rows(self.referee.outcomes, OUTCOME):
            outcome = Outcome(packed >> 2 * SEAT_BITS, packed >> SEAT_BITS & seats, packed & seats, teams)
            date, moves = divmod(length, 1 << MOVE_BITS)
            groups: list[Group] = [None, *(x for x in enumerate(starts[start][0]) if x[0] not in pins)]
            for group in groups:
                tally.outcomes[group, outcome] += count
            if outcome.status in (c.WON, c.LOST, SPENT):
                tally.dates[date] += count
                for group in groups:
                    tally.moves[group, moves] += count
        return tally

    def _rows(self, counts: Counts, width: int) -> Iterator[tuple[Sequence[int], int]]:
        size = counts.rows.count
        words = array("q", self.machine.read(counts.rows.data.address, 8 * width * size))
        return ((words[width * n : width * (n + 1)], x) for n, x in enumerate(counts.counts.read(size)))

    def _totals(self) -> Tally:
        referee, study, marks = self.referee, self.referee.study, self.program.mark_count
        met, unended = referee.met.read(marks), referee.met_unended.read(marks)
        totals = Tally(
            met=Counter({x: met[n] for n, x in self.checks.items() if met[n] and x not in self._halts}),
            met_in_ended=Counter({x: met[n] - unended[n] for n, x in self.checks.items() if met[n]}),
            opened=Counter(dict(enumerate(study.opened.read(study.labels.count)))),
            taken=Counter(dict(enumerate(study.taken.read(study.labels.count)))),
            thoughts=Counter(
                {True: referee.thoughts - referee.blind_thoughts, False: referee.blind_thoughts}
            ),
        )
        for (mark, bits), count in self._rows(referee.clashes, 2):
            check = self.checks[mark]
            rules = tuple(rule for n, rule in enumerate(self._halts[check].rules) if bits >> n & 1)
            totals.met[check._replace(others=rules)] = count
        return totals

    def _follow_leads(self, clashes: Sequence[Check]) -> None:
        leads = defaultdict[Check, list[Noticed]](list)
        for one in taken_leads(self.machine, self.referee.audit.player):
            leads[self.checks[one.mark]].append(one)
        if not leads:
            return
        position, settings = unpacked(self.machine, self.referee.start)
        for check, noticed in leads.items():
            marks = [x for x in clashes if x.site == check.site] if check in self._halts else [check]
            for mark in filter(self.witnesses.wants, marks):
                self.witnesses.hear(mark, Trace(settings, position), noticed)
        self._arm()

    # Trying options

    def try_options(self, work: float) -> Iterator[Tally]:
        study, trials = self.referee.study, Trials()
        self.machine.budget.left = work
        with suppress(OverBudget):
            for address in study.kept.read(min(KEPT, study.sampled)) if self.game.has_a_winner else ():
                kept: Kept = self.machine.wrapped(address, Kept)
                count, spelt = kept.count, study.spelt.read(self.referee.spell(kept))
                options = [frozenset(spelt[n::count]) - {-1} for n in range(count)]
                if trials.doubtful(options):
                    self.referee.try_out(kept, self.rng.getrandbits(62))
                    results = study.results.read(TRIALS * len(options)).tobytes()
                    rows = [results[n : n + TRIALS] for n in range(0, len(results), TRIALS)]
                    trials.learn(options, rows, study.prospects.read(count))
        yield Tally(trials=trials)
