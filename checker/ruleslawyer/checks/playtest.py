"""Meeting faults by playing: at random, along known lines, and towards a suspicion."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.checks.verdicts import Fired, Learnt, Tried, Verdict, listed_as, verdicts_on
from ruleslawyer.execute.python.deciders import Dice, Script
from ruleslawyer.execute.python.replay import trails
from ruleslawyer.execute.python.survey import Watch
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead, Trace, Trail, Turn
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.code import Node
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.prove.candidates import FEW_CELLS
from ruleslawyer.search.roam import Place, Roamer, Table
from ruleslawyer.witness.validate import REREADINGS, position_difference

_ROAMING_WORK = 150_000
_MOST_WORLDS = 60
_MOST_SAMPLES = 200
_LEADS_PER_MARK = 6
_TRIES_OF_A_MOVE, _TRIES_OF_A_POSITION = 4, 150  # at least; two dice have 36 outcomes
_UNFOLDING_WORK = 3000
_TRIAL_WORK = 6000  # to confirm one lead that compares outcomes


def playtest(
    checks: Sequence[Check],
    known: Sequence[Check],
    lines: Sequence[Trace],
    seed: int,
    effort: float,
    bench: Bench,
) -> Iterator[Verdict | Learnt]:
    """Roams from set-ups or, given `lines`, from the positions along them."""
    tester = Tester(bench, checks, known, Random(seed))
    for line in lines:
        tester.walk(line)
    for _ in range(8):
        tester.roamer.roam(tester.any_table, effort * _ROAMING_WORK / bench.game.weight**0.5 / 8)
        yield from tester.drain()
    yield Tried(None, "playtest", "Random play did not meet it.")
    novel, system = tester.roamer.novel, bench.system()
    chosen = tester.rng.sample(novel, min(len(novel), _MOST_SAMPLES))
    sampled = chosen + tester.roamer.ends[-100:] if len(system.cells) <= FEW_CELLS else []
    yield Learnt(
        samples=tuple(system.numbered(trail.position, table.world.settings) for table, trail in sampled)
    )


class Tester:
    """Watches plays for marks, and tries the other readings and orders along the way."""

    def __init__(self, bench: Bench, checks: Sequence[Check], known: Sequence[Check], rng: Random) -> None:
        self.bench, self.rng, self.roamer = bench, rng, Roamer(rng)
        self.open, self.tries = set(checks), dict.fromkeys(known, _LEADS_PER_MARK)
        self.shown: set[Check] = set()
        self._unfolding: dict[int, Budget] = defaultdict(lambda: Budget(_UNFOLDING_WORK))  # by action
        self._untried: set[Check] = set()  # too large to try at one table, so not tried at the next
        self._tables: list[Table] = []
        self._verdicts: list[Verdict] = []
        self._others: dict[tuple[World, Variable], list[World]] = {}
        game = bench.game
        self._rereadings = {
            p: check
            for p in game.parameters
            for check in checks
            if check[:2] in [(k, p.site) for k in REREADINGS]
        }
        hinted = (expr for hint in game.hints for expr in (hint.expr, hint.by) if expr)
        self._left_by_hints = effects(*hinted).checks  # a rule that only a hint has used is not yet alive
        self._varied = {parameter: bench.system().others(parameter).keys() for parameter in self._rereadings}
        self._looked_at = self._rereadings_in(game.endings, *(action.guard for action in game.actions))
        self._read_by = [self._rereadings_in(action.routine) for action in game.actions]
        self._read_by.append(self._rereadings_in(game.opening, game.setup))

    def _rereadings_in(self, *code: Node) -> set[Variable]:
        return {p for p in self._rereadings if self.bench.system().is_read_in(p, *code)}

    def drain(self) -> list[Verdict]:
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def table(self, world: World, start: Position) -> Table:
        world.modes |= {check for check in self.open if check.kind == "order"}
        world.trials.budget, world.trials.untried = Budget(_TRIAL_WORK), self._untried
        deal = partial(self.bench.setups.stirred, world, start, self.rng)
        return Table(world, Watch(world, partial(self.watcher, world)), deal, partial(self._try_out, world))

    def any_table(self) -> Table | None:
        if len(self._tables) < _MOST_WORLDS and (found := self.bench.any_world(self.rng)):
            self._tables.append(self.table(*found))
            return self._tables[-1]
        return self.rng.choice(self._tables) if self._tables else None

    def walk(self, line: Trace) -> list[Place]:
        """Replays a line, and keeps its positions to roam from."""
        table = self.table(self.bench.world(line.settings), line.start)
        for trail in (walked := trails(self.bench.world(line.settings), line)[1:]):
            assert trail.before and trail.turn
            script = Script(trail.turn.decisions)
            self.roamer.step(table, trail.before, trail.turn.move, script)
            table.world.look(trail.position)
            table.watch(trail)
        self.roamer.novel += [(table, trail)] * (1 + len(self.roamer.novel) // 4)
        return [(table, trail) for trail in walked]

    def try_every_move(self, table: Table, trail: Trail) -> None:
        moves = table.world.look(trail.position)[1]
        for move in moves * max(_TRIES_OF_A_MOVE, _TRIES_OF_A_POSITION // (len(moves) or 1)):
            self.roamer.step(table, trail, move, Dice(self.rng))

    def watcher(self, world: World, mark: Check, trail: Trail, turn: Turn | None) -> None:
        if mark.kind != "dead" or mark in self._left_by_hints:
            self._follow(mark, Lead(trail.line(world.settings), turn))
        elif mark in self.open:
            self.open.remove(mark)
            self._verdicts.append(Fired(mark))

    def _wants(self, mark: Check) -> bool:
        return listed_as(mark) in self.open and self.tries.get(mark, 0) < _LEADS_PER_MARK

    def _follow(self, mark: Check, lead: Lead) -> None:
        if self._wants(mark):
            verdicts = list(verdicts_on(self.bench, mark, lead, _TRIAL_WORK))
            self.tries[mark] = _LEADS_PER_MARK if verdicts else self.tries.get(mark, 0) + 1
            self.shown |= {verdict.check for verdict in verdicts}
            self._verdicts += verdicts

    def _try_out(self, world: World, trail: Trail, turn: Turn, after: Position | None, dice: Dice) -> None:
        for check in self._loop_faults(world, trail, turn, dice.rounds) if dice.rounds else ():
            self._follow(check, Lead(trail.line(world.settings), turn))
        wanted = [p for p, check in self._rereadings.items() if self._wants(check)]
        for parameter in (p for p in wanted if not world.parameters_read.keys().isdisjoint(self._varied[p])):
            if not (others := self._alternatives(world, parameter)):
                continue
            other, check = self.rng.choice(others), self._rereadings[parameter]
            if parameter in self._read_by[turn.move[0]]:
                self.roamer.work += 1
                if (
                    other.play(trail.position, turn.move, Script(turn.decisions, self.rng, loose=True))
                    != after
                ):
                    self._follow(check, Lead(trail.line(world.settings), turn, other.settings))
            if parameter in self._looked_at and turn.move != SETUP and self.rng.random() < 0.2:
                self.roamer.work += 4
                if position_difference(world, other, trail.position):
                    self._follow(check, Lead(trail.line(world.settings), None, other.settings))
            if parameter in self._looked_at and after and world.status(after) != other.status(after):
                self._follow(
                    check, Lead(Trail(after, turn, trail).line(world.settings), None, other.settings)
                )

    def _loop_faults(
        self, world: World, trail: Trail, turn: Turn, rounds: list[tuple[int, Hashable]]
    ) -> list[Check]:
        """A loop that came back to an earlier round is suspect. Others are unfolded while that is cheap."""
        circling = [site for (site, _), count in Counter(rounds).items() if count > 1]
        suspects = [Check(kind, site) for site in dict.fromkeys(circling) for kind in ("loop", "unbounded")]
        if not suspects and any(self._wants(Check("unbounded", site)) for site, _ in rounds):
            with suppress(OverBudget):
                outcomes = world.outcomes(trail.position, turn.move, self._unfolding[turn.move[0]])
                return [check for check, _ in outcomes.graph.loop_faults()]
        return suspects

    def _alternatives(self, world: World, parameter: Variable) -> list[World]:
        if (world, parameter) not in self._others:
            found = self._others[world, parameter] = []
            try:
                for settings in self.bench.setups.alternatives(world, parameter, Budget(2000)):
                    found.append(self.bench.world(settings))
                    if len(found) == 4:
                        break
            except OverBudget:
                pass
        return self._others[world, parameter]
