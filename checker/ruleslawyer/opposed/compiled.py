"""The best play of a seat that knows where it stands, on the fast back end."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.wasm.expressions import Context
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER, Function
from ruleslawyer.execute.wasm.kernel import Bytes
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.moves import MoveWriter
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.program import Addition, Program, compiled
from ruleslawyer.execute.wasm.text import pushed
from ruleslawyer.execute.wasm.transfer import unpacked
from ruleslawyer.explore.duels import Duel
from ruleslawyer.explore.graph import FlatGraph
from ruleslawyer.ir.layout import ACTION_SHIFT, Unsupported
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import ASKED_SITE, Check
from ruleslawyer.model.types import Value
from ruleslawyer.opposed import kernel
from ruleslawyer.opposed.kernel import NO_SEAT, ONE, Duellist
from ruleslawyer.opposed.plays import Kind, Plays, Point
from ruleslawyer.opposed.strategy import Mix

_MEMORY = 700 << 20  # bytes
_ROUNDS = 3_000_000  # of loops, between two pauses


def addition(program: Program, goal: c.Expr, seat: Value) -> Addition:
    """The functions that the kernel asks: `value`, `mover` and `owner`."""
    game, seats = program.game, program.game.seats
    assert seats
    writer = MoveWriter(program.layout, program.marks, program.end, is_game=False)
    ranked = sorted(seats.type.values, key=lambda other: other != seat)

    def numbered(expr: c.Expr | None) -> c.Expr:
        tests = (
            [build.compare(expr, "==", build.constant(seats.type.sort, x)) for x in ranked] if expr else []
        )
        return build.cases(tests, [*map(build.number, range(len(tests))), build.number(NO_SEAT)])

    for name, expr in (("value", goal), ("mover", numbered(build.read(seats.mover)))):
        cx = Context(Function(f"${name}", []), ASKED_SITE)
        writer.define(cx.function, f"{pushed(writer.value(expr, cx))} return", 0, export=name)
    cx, cases = Context(Function("$owner", ["$move"]), ASKED_SITE), []
    place = f"local.get $move i64.const {(1 << ACTION_SHIFT) - 1} i64.and"
    for action in game.actions:
        known = dict(zip(action.routine.parameters, writer.arguments(action, place), strict=True))
        cases.append(f"{pushed(writer.value(numbered(action.owner), replace(cx, known=known)))} return")
    body = writer.switch(f"local.get $move i64.const {ACTION_SHIFT} i64.shr_u", cases)
    writer.define(cx.function, body, NO_SEAT, export="owner")
    return Addition(compiled(writer.text()), writer.end)


class Compiled:
    """A strategy whose memory is a node of the kernel. It raises `Unsupported` if only Python can go on."""

    def __init__(self, machine: Machine, plays: Plays, seat: Value, is_sure: bool) -> None:
        self.machine, self.plays, self.seat = machine, plays, seat
        game, numbers = plays.world.game, machine.program.checks
        selects = (x for x in descendants([game.setup, *game.actions]) if isinstance(x, c.Select))
        ties = sorted({numbers[tie] for x in selects if (tie := Check("tie", x.site)) in numbers})
        player = machine.new(Player, _ROUNDS)
        self._kernel = machine.new(Duellist, player, _MEMORY, machine.layout.most_moves, ties, len(ties))
        self._kernel.is_sure = is_sure
        self._record = Bytes.at(machine.allocate(machine.layout.size))

    @property
    def positions(self) -> int:
        return self._kernel.positions.count

    def _node(self, position: Position, is_start: bool) -> int:
        """Solves it if that has not been done."""
        self.machine.write(
            self._record.address, self.machine.layout.pack(position, self.plays.world.settings)
        )
        self._kernel.solve(node := self._kernel.find(self._record, is_start))
        if (standing := self._kernel.standing) == kernel.FULL:
            raise OverBudget
        if standing == kernel.FAULTY_GOAL:
            self.plays.goal(unpacked(self.machine, self._kernel.origin)[0])
        if standing != kernel.FINE:
            raise Unsupported
        return node

    def bounds(self, root: Point) -> tuple[Fraction, Fraction]:
        """Where a root has several starts, the worst counts."""
        nodes = self._starts(root)
        lows, gaps = self._kernel.bounds.lows, self._kernel.bounds.gaps
        return Fraction(min(lows[n] for n in nodes), ONE), 1 - Fraction(max(gaps[n] for n in nodes), ONE)

    def _starts(self, root: Point) -> list[int]:
        return [self._node(start, is_start=True) for start in root.options]

    def report(self) -> None:
        """Notes in `plays` what it has met, as if that had met it."""
        plays, program, world = self.plays, self.machine.program, self.plays.world
        left = self.machine.registers.marks.read(program.mark_count)
        world.parameters_read.update(
            (n, x) for n, x in enumerate(world.settings) if left[FIRST_PARAMETER + n]
        )
        # A loop's mark only says that it may go round.
        plays.marks |= {x: None for x, number in program.checks.items() if left[number] and x.kind != "loop"}
        plays.has_races |= bool(self._kernel.has_races)
        plays.has_free_choices |= bool(self._kernel.has_free_choices)

    def exact(self, roots: Sequence[Point], budget: Budget) -> list[Fraction]:
        """From the options that the bounds have not ruled out. It settles the choices that they left open."""
        starts, duellist = list(map(self._starts, roots)), self._kernel
        duellist.begin_keeping()
        numbers = [list(map(duellist.keep, nodes)) for nodes in starts]
        kept = duellist.kept
        budget.spend(kept.nodes + kept.length / 2)
        firsts, origins = kept.firsts.read(kept.nodes + 1), duellist.origins.read(kept.nodes)
        graph = FlatGraph(firsts, kept.targets.read(kept.length), kept.weights.read(kept.length))
        duel = Duel(list(map(graph.successors.__getitem__, range(kept.nodes))), dict(graph.weights))
        duel.against.update(node for node, origin in enumerate(origins) if origin < 0)
        chances, choices = duel.solved([number for its in numbers for number in its], budget)
        places, own = duellist.places.read(kept.length), duellist.choices
        for node, choice in choices.items():
            if origins[node] > 0 and node not in duel.weights:
                own[origins[node]] = places[firsts[node] + duel.successors[node].index(choice)]
        return [min(chances[number] for number in its) for its in numbers]

    def secured(self, roots: Sequence[Point]) -> tuple[list[Fraction], int]:
        """Lower bounds on what the choices get against every reply, and how many nodes that took."""
        self._kernel.hold()
        lows = [self.bounds(root)[0] for root in roots]
        self._kernel.release()
        return lows, self._kernel.visited

    def first(self, root: Point) -> Hashable:
        return 0

    def after(self, memory: Any, point: Point, place: int) -> Hashable:
        following = self.plays.after(point, place)
        if not following.options:
            return 0
        if following.is_position or point.kind == Kind.STARTS:
            return self._node(following.state, is_start=not following.is_position)
        return self._kernel.follow(memory, place) if len(point.options) > 1 else memory

    def mix(self, memory: Any, point: Point) -> Mix | None:
        place = self._kernel.choice(memory)
        return {place: 1} if place >= 0 else None
