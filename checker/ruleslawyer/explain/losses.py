"""What a soft-lock has lost, by a `hint hopeless`: the facts, the rules to blame, the readings needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.replay import end_of, replay
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain.moments import NO_CHECK, Over, Tracer, facts_behind
from ruleslawyer.explain.phrasebook import Fact, Phrasebook
from ruleslawyer.explain.provenance import Scope, Why, joined
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects

_MOST_CAUSES = 4


class Loss:
    """`hopeless` holds at the end of the line."""

    def __init__(self, world: World, book: Phrasebook, line: Trace, hopeless: c.Expr) -> None:
        self.world, self.book, self.game, self.line, self.hopeless = world, book, world.game, line, hopeless
        self.frames = list(replay(world, line))
        is_list = isinstance(hopeless, c.Logic) and hopeless.operator == "and"
        parts = hopeless.operands if isinstance(hopeless, c.Logic) and is_list else (hopeless,)
        # What has been so all along was not lost, unless it is how the game was set up.
        self.parts = [
            x
            for x in parts
            if not all(world.holds(x, frame.after) for frame in self.frames) or self._is_setting(x)
        ]

    def _is_setting(self, expr: c.Expr) -> bool:
        return effects(expr).reads.isdisjoint(self.game.states)

    def facts(self) -> Why:
        end = self.frames[-1].after
        behind = joined(facts_behind(self.book, self.line.settings, end, x) for x in self.parts)
        return tuple(x for x in behind if self.book.kind(x.name) in ("state", "ruling", "unknown"))

    def causes(self) -> list[str]:
        """The rules with a `says` line that last changed what is lost, the latest first."""
        read, found = effects(*self.parts).reads, list[str]()
        told = {(x.name, tuple(value for _, value in x.key)) for x in self.facts()}
        cells = [(n, x) for n, x in enumerate(self.game.cells) if x.variable in read]
        left = {n for n, x in cells if (x.variable.name, tuple(x.key)) in told}
        for number, frame in reversed(list(enumerate(self.frames))):
            changed = {n for n in left if frame.before[n] != frame.after[n]}
            if not number or not (changed or frame is self.frames[-1]):
                continue
            if frame is self.frames[-1]:
                changed = {n for n, _ in cells if frame.before[n] != frame.after[n]}
            left -= changed
            tracer = _Writers(self.book, self.line.settings, frame.before, NO_CHECK, frame.turn.decisions)
            tracer.writers = {}
            with suppress(Over, OverBudget):
                tracer.play(frame.turn)
            found += (tracer.writers[n] for n in sorted(changed) if tracer.writers.get(n))
        return list(dict.fromkeys(found))[:_MOST_CAUSES]

    def readings(self) -> Iterator[Fact]:
        """Those under whose other meanings the same line does not lead there."""
        settings, read = self.line.settings, World(self.world.program, self.line.settings)
        end_of(read, self.line)
        for n in sorted(read.parameters_read):
            if (cell := self.game.parameter_cells[n]).variable.role == "reading":
                others = (
                    (*settings[:n], x, *settings[n + 1 :]) for x in cell.type.values if x != settings[n]
                )
                if not any(map(self._leads_there, others)):
                    yield Fact.of(cell, settings[n])

    def _leads_there(self, settings: Sequence[int | None]) -> bool:
        world = World(self.world.program, tuple(settings))
        end = end_of(world, replace(self.line, settings=world.settings))
        return end is not None and world.holds(self.hopeless, end)


class _Writers(Tracer):
    """Notes, for each cell, the innermost rule with a `says` line that changed it."""

    writers: dict[int, str]
    rule = ""

    def statement(self, node: c.Statement, scope: Scope) -> None:
        outer, origins = self.rule, self.game.origins
        worded = (x for x in self.game.sites[node.site].rules[:1] if x in origins and origins[x].says)
        self.rule = next(worded, outer)
        before = list(self.state) if isinstance(node, c.Assign) else []
        super().statement(node, scope)
        self.writers |= {n: self.rule for n, x in enumerate(before) if x != self.state[n]}
        self.rule = outer
