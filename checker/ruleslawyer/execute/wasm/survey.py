"""Exhaustive play in WebAssembly. Python is asked only about loops that circle and orders that may matter."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute import survey
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.survey import unfold
from ruleslawyer.execute.python.unfolding import Unfolding
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import Aim, Survey
from ruleslawyer.execute.trace import Decisions, Lead, Trace, Trail, Turn
from ruleslawyer.execute.wasm import explorer
from ruleslawyer.execute.wasm.explorer import Explorer
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.kernel import Bytes, Ints
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.tables import MOST_ENTRIES
from ruleslawyer.execute.wasm.transfer import Noticed, cells_of, taken_leads, unpacked
from ruleslawyer.execute.wasm.unfolding import ENDLESS_MARK
from ruleslawyer.explore.graph import FlatGraph, Graph
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects, may_overflow
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check, Variable, listed_as

_MEMORY = 560 << 20  # bytes for positions and edges together
_BYTES_BESIDE = 24  # that a position takes beside its cells
_ROUNDS = 3_000_000  # of loops, between two pauses
_JUDGED = ("order", "loop", "unbounded")


class WasmSurvey(Survey):
    """`budget` is for what Python has to judge. `explore` raises `Unsupported` if only Python can go on."""

    def __init__(self, machine: Machine, world: World, budget: Budget, aim: Aim | None, keeps: int) -> None:
        self.machine, self.world, self.budget, self.aim = machine, world, budget, aim
        self.best, self.leads, self.untried = None, {}, set()
        self._numbers = machine.program.checks
        self._player = machine.new(Player, _ROUNDS)
        self._explorer = self._new_explorer(keeps, aim.mode if aim else survey.NO_AIM, ())
        self._trails: dict[int, Trail] = {}
        self._starts = 0

    def _new_explorer(self, keeps: int, aim: int, clocks: Sequence[int]) -> Explorer:
        for_edges = 0 if keeps == survey.NOTHING else _MEMORY // 2
        capacity = min(MOST_ENTRIES, (_MEMORY - for_edges) // (self.machine.layout.size + _BYTES_BESIDE))
        room = for_edges // (24 if keeps == survey.WHOLE else 8) + 1
        return self.machine.new(
            Explorer, self._player, capacity, room, keeps, aim, cells_of(self.machine, clocks)
        )

    def close(self) -> None:
        self.machine.close()

    @property
    def positions(self) -> int:
        return self._explorer.positions.count - self._starts

    def explore(self, starts: Sequence[Position], watched: Collection[Check]) -> None:
        layout, self._starts = self.machine.layout, len(starts)
        self._explorer.add_starts(b"".join(layout.pack(x, self.world.settings) for x in starts), len(starts))  # type: ignore[arg-type]
        plain = [check for check in watched if check.kind not in _JUDGED and check in self._numbers]
        self._watch(
            [self._numbers[x] for x in plain], [self._numbers[x] for x in plain if x.kind == "contradiction"]
        )
        noticed: list[Noticed] = []
        try:
            noticed += self._run(self._explorer, -1)
        finally:
            self._explorer.is_revisiting = 1
            self.machine.budget.left += 1  # to tell what was met, even if the budget is spent
            self._note_readings()
            self._take(noticed + list(taken_leads(self.machine, self._player)), watched)
            self.machine.budget.left -= 1
        left = self.machine.registers.marks.read(self.machine.program.mark_count)
        overflows = {
            x for loop in self.world.game.loops.values() if may_overflow(loop) for x in effects(loop).checks
        }
        if any(left[self._numbers[x]] for x in overflows if x.kind == "range" and x in self._numbers):
            raise Unsupported  # it may be an endless loop, which only Python can tell
        self.statuses = self._explorer.flags.read(self._explorer.positions.count)
        self.best = self._explorer.best or None
        self._judge([check for check in watched if check.kind in _JUDGED], left)

    def _watch(self, marks: Collection[int], sticky: Collection[int]) -> None:
        count, registers = self.machine.program.mark_count, self.machine.registers
        for flags, chosen in ((self._player.wanted, set(marks)), (self._player.sticky, set(sticky))):
            self.machine.write(flags.address, bytes(mark in chosen for mark in range(count)))
        for mark in marks:
            registers.marks[mark] = 0

    def _run(self, kernel: Explorer, end: int) -> Iterator[Noticed]:
        while (cause := kernel.run(end)) == explorer.HAS_LEADS:
            yield from taken_leads(self.machine, self._player)
        yield from taken_leads(self.machine, self._player)
        if cause == explorer.FULL:
            raise OverBudget
        if cause == explorer.FAULTY_AIM and self.aim:
            self.aim.value(self.position(kernel.cursor))
        if cause != explorer.FINISHED:
            raise Unsupported

    def _note_readings(self) -> None:
        read = self.machine.registers.marks.read(len(self.world.settings), FIRST_PARAMETER)
        self.world.parameters_read.update((n, x) for n, x in enumerate(self.world.settings) if read[n])

    def _take(self, noticed: list[Noticed], watched: Collection[Check]) -> None:
        """Python says which marks a lead leaves, such as the rules of a contradiction."""
        self._recover()
        checks = {number: check for check, number in self._numbers.items()}
        for one in noticed:
            position, last = self.position(one.node), one.turns[0] if one.in_move else None
            self.world.marks.clear()
            if last:
                self.world.play(position, last.move, Script(last.decisions))
            else:
                self.world.look(position)
            marks = [mark for mark in self.world.marks if listed_as(mark) in watched]
            for mark in marks if checks[one.mark].kind != "dead" else [checks[one.mark]]:
                if mark not in self.leads:
                    self.leads[mark] = Lead(self.trace(one.node), last)

    def _recover(self) -> None:
        """From a run that may have been cut off in the middle of a move."""
        registers = self.machine.registers
        registers.stop = registers.resuming = self._player.gave_up = self._explorer.unfolding.is_full = 0
        self._watch((), ())

    def _occasions(self, marks: Collection[int]) -> Iterator[Noticed]:
        """Visits every position again, and gives each look and each move that leaves one of the marks."""
        cursor, end = 0, self._explorer.edges.nodes
        while cursor < end:
            self._watch(marks, marks)
            self._explorer.cursor = cursor
            self._explorer.run(end)
            cursor, noticed = self._explorer.cursor, list(taken_leads(self.machine, self._player))
            if self._player.gave_up:
                raise OverBudget
            self._watch((), ())
            yield from noticed

    def _judge(self, checks: Sequence[Check], left: Sequence[int]) -> None:
        for check in checks:
            mark = ENDLESS_MARK if check.kind == "loop" else self._numbers.get(check, 0)
            if check.kind == "unbounded":
                mark = self._numbers.get(check._replace(kind="loop"), 0)
            if mark and left[mark] and check not in self.leads:
                self.untried.add(check)
                with suppress(OverBudget):
                    self._judge_occasions(check, mark)

    def _judge_occasions(self, check: Check, mark: int) -> None:
        world = self.world
        world.trials.budget = self.budget
        for one in self._occasions([mark]):

            def heard(_: Hashable | None, decisions: Decisions, one: Noticed = one) -> None:
                if check in world.marks and check not in self.leads:
                    self.leads[check] = Lead(self.trace(one.node), Turn(one.turns[0].move, decisions))

            world.marks.clear()
            world.modes.add(check)
            try:
                unfold(
                    Unfolding(world, self.budget), world, self.position(one.node), one.turns[0].move, heard
                )
            finally:
                world.modes.discard(check)
            if check in world.trials.untried:
                return
            if check in self.leads:
                break
        self.untried.remove(check)

    def position(self, node: int) -> Position:
        position = unpacked(self.machine, self._explorer.positions.data, node)[0]
        return (c.PLAYING, *position[1:]) if node < self._starts else position

    def trace(self, node: int) -> Trace:
        way, parents = [node], self._explorer.parents
        while way[-1] >= self._starts and way[-1] not in self._trails:
            way.append(parents[way[-1]])
        trail = self._trails.get(way[-1]) or Trail(self.position(way[-1]))
        for before, after in zip(way[::-1], way[-2::-1], strict=False):
            trail = self._trails[after] = Trail((), self.turn(before, after), trail)
        return trail.line(self.world.settings)

    def turn(self, node: int, successor: int) -> Turn:
        spare, self.machine.budget.left = self.machine.budget.left, float("inf")  # it has been done once
        self._explorer.revisit(node, successor)
        self.machine.budget.left = spare
        return next(
            one.turns[0] for one in list(taken_leads(self.machine, self._player)) if one.detail == successor
        )

    def readings(self, parameters: Collection[Variable]) -> Iterator[tuple[Position, Turn | None, int]]:
        marks = [FIRST_PARAMETER + cell for parameter in parameters for cell in parameter.cells]
        for one in self._occasions(marks):
            yield self.position(one.node), Turn(one.turns[0].move) if one.in_move else None, one.node

    @cached_property
    def _toward(self) -> Ints:
        return self._explorer.toward(c.WON)

    def toward_win(self, draws: Collection[int] = ()) -> Sequence[int]:
        if not draws:
            return self._toward.read(len(self.statuses))
        flags = self._explorer.flags.address
        self.machine.write(flags, bytes(c.LOST if n in draws else x for n, x in enumerate(self.statuses)))
        toward = self._explorer.toward(c.WON).read(len(self.statuses))
        self.machine.write(flags, bytes(self.statuses))
        return toward

    def locking_traces(self) -> Iterator[Trace]:
        kernel = self._explorer
        locked = kernel.hopeless(self._toward)
        if 1 not in locked.read(len(self.statuses)):
            return
        relaxed = self._new_explorer(survey.EDGES, survey.NO_AIM, self.world.game.clock_cells)
        numbers = relaxed.adopt(kernel, locked, self._toward)
        self.machine.registers.relaxed = 1
        list(self._run(relaxed, -1))
        self.machine.registers.relaxed = 0
        self._note_readings()
        kernel.sift(locked, numbers, relaxed.toward(c.WON))
        self.machine.write(kernel.blamed.address, bytes(len(self.world.game.actions) + 1))
        kernel.targets, kernel.cursor = locked, 0
        entries = list(self._run(kernel, kernel.edges.nodes))
        kernel.targets = Bytes.at(0)
        for one in entries:
            yield self.trace(one.node).then(one.turns[0])

    def graph(self) -> Graph:
        self._explorer.join()
        if self._explorer.is_full:
            raise OverBudget
        edges = self._explorer.edges
        return FlatGraph(
            edges.firsts.read(edges.nodes + 1),
            edges.targets.read(edges.length),
            edges.weights.read(edges.length),
        )
