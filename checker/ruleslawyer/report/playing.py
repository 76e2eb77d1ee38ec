"""What the page's scripts are given: the game once, and each finding's line."""

import gzip
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random
from typing import Any

import wasmtime

from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.runtime import Abandoned
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move
from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import fields
from ruleslawyer.explain import narration
from ruleslawyer.explain.phrasebook import sentence
from ruleslawyer.explain.summaries import KINDS
from ruleslawyer.explain.words import is_play, listed, printable
from ruleslawyer.ir.layout import ACTION_SHIFT, Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value
from ruleslawyer.report.drawing import Drawing, Pieces
from ruleslawyer.report.maps import Layer
from ruleslawyer.report.module import ASKING, PageProgram
from ruleslawyer.report.positions import with_values
from ruleslawyer.report.vocabulary import Data, Vocabulary, key, number
from ruleslawyer.results import Line, Step

_FAULTS = ("tie", "gap", "range", "contradiction", "violation", "loop", "stuck")  # that one play can show
_NO_MODULE = "This game is too large to be played in the page, so its lines can only be stepped through."
_AMENDED = "This line needs the errata, and the page holds the game without them, so it cannot be taken over."
_NO_REPLAY = "The page does not have the whole of this position, so it cannot be taken over."


class _Picks(Dice):
    """Decides as a step of a line did."""

    def __init__(self, step: Step) -> None:
        super().__init__(Random(0))
        self.picks = step.picks

    def pick(self, node: c.Decision, options: Sequence[Value], weights: Sequence[int] | None) -> Value:
        for made in self.picks[len(self.values) :][:1]:
            for option in options:
                if node.local.type.label(option) == made.value:
                    return option
        raise Abandoned


class Playing:
    def __init__(self, pieces: Pieces) -> None:
        self.pieces, self.book, self.game = pieces, pieces.book, pieces.game
        self.has_lines = False

    @cached_property
    def program(self) -> PageProgram | None:
        try:
            return PageProgram(self.game)
        except Unsupported:
            return None

    def line(self, line: Line, drawn: Drawing, is_amended: bool) -> Any:
        self.has_lines = True
        positions, moves = list(drawn.course.positions), []
        settings = with_values(self.game.parameter_cells, None, line.settings)
        refusal = _AMENDED if is_amended else "" if self.program else _NO_MODULE
        if self.program and not refusal:
            if replayed := self._replayed(self.pieces.bench.world(settings), line, positions):
                positions, moves = replayed[0], [self.program.layout.move_number(*x) for x in replayed[1]]
            else:
                refusal = _NO_REPLAY
        steps = [
            {"told": step.told or "Play goes on.", "effects": step.effects, "when": step.when}
            for step in line.steps
        ]
        return _printable(
            {
                "start": list(map(number, positions[0])),
                "changes": list(map(_changes, positions, positions[1:])),
                "moment": _changes(drawn.course.positions[-1], drawn.course.moment),
                "isInAStep": drawn.course.is_in_a_step,
                "isPlay": is_play(line),
                "steps": steps,
                "moves": moves,
                "settings": list(map(number, settings)),
                "absent": list(drawn.absent),
                "refusal": refusal,
            }
        )

    def _replayed(
        self, world: World, line: Line, told: Sequence[Position]
    ) -> tuple[list[Position], list[Move]] | None:
        """A line leaves out the compiler's own cells, which play needs. Replaying it gives them back."""
        cells = self.game.cells
        shown = [n for n, cell in enumerate(cells) if not cell.variable.is_hidden]
        hidden = (self.game.blank[n] if x.variable.is_hidden else told[0][n] for n, x in enumerate(cells))
        positions, moves = [tuple(hidden)], []
        for step, wanted in zip(line.steps, told[1:], strict=False):
            for move in self._moves(world, positions[-1], step):
                after = world.play(positions[-1], move, _Picks(step))
                if after and all(after[n] == wanted[n] for n in shown):
                    positions.append(after)
                    moves.append(move)
                    break
            else:
                return None
        if last := line.steps[len(moves) :]:
            moves += list(self._moves(world, positions[-1], last[0]))[:1]
        return positions, moves

    def _moves(self, world: World, position: Position, step: Step) -> Iterator[Move]:
        for move in [SETUP] if step.action == "setup" else world.moves(position):
            named = narration.action_name(self.game, move), narration.arguments(self.game, move)
            if named == (step.action, step.arguments):
                yield move

    def data(self) -> Any:
        """To be asked for after the lines. A report without any needs none of it."""
        if not self.has_lines:
            return None
        words = Vocabulary(self.book)
        data = {
            "cells": list(map(words.cell, self.game.cells)),
            "maps": [list(map(self._layer, map_.layers)) for map_ in self.pieces.maps],
            "module": self.program and self._module(self.program, words),
        }
        return _printable(data | {"types": words.types})

    def _layer(self, layer: Layer) -> Data:
        looks: dict[object, int] = {}
        stays = {
            str(n): {
                key(value): (
                    space,
                    looks.setdefault((x.state, x.label, x.colour, x.is_piece, x.legend), len(looks)),
                )
                for value, (space, x) in by_value.items()
            }
            for n, by_value in self.pieces.stays[layer.board.name].items()
        }
        places = {str(space): place for space, place in layer.places.items()}
        return {
            "places": places,
            "size": layer.size,
            "isSplit": layer.is_split,
            "stays": stays,
            "looks": list(looks),
        }

    def _module(self, program: PageProgram, words: Vocabulary) -> Data:
        game, layout, seats = self.game, program.layout, self.game.seats
        registers = {
            name: runtime.registers.address + at for name, (at, _) in fields(runtime.Registers).items()
        }
        return {
            "code": b64encode(gzip.compress(wasmtime.wat2wasm(program.source), mtime=0)).decode(),
            "end": program.end,
            "scriptRoom": runtime.MOST_DECISIONS,
            "registers": registers | {"asking": registers[ASKING]},
            "stops": {
                "running": runtime.RUNNING,
                "paused": runtime.PAUSED,
                "excluded": runtime.EXCLUDED,
                "fault": runtime.FAULT,
            },
            "pausing": runtime.PAUSING,
            "statuses": {"playing": c.PLAYING, "won": c.WON, "lost": c.LOST},
            "none": layout.none,
            "actionShift": ACTION_SHIFT,
            "cells": [
                (
                    runtime.here.address + layout.offset(x.variable, n),
                    layout.formats[x.variable],
                    x.type.optional,
                )
                for cells in (game.cells, game.parameter_cells)
                for n, x in enumerate(cells)
            ],
            "actions": [words.action(action.routine) for action in game.actions],
            "decisions": list(map(words.decision, program.decisions)),
            "faults": [(mark, self._fault(x)) for x, mark in program.checks.items() if x.kind in _FAULTS],
            "seats": {key(x): self.book.seat(x) for x in seats.type.members} if seats else None,
            "mover": seats.mover.offset if seats else None,
        }

    def _fault(self, check: Check) -> str:
        rules = [self.book.rule(name) for name in self.game.sites[check.site].rules[:1]]
        return sentence(KINDS[check.kind] + (f", in {listed(rules)}" if rules else ""))


def _changes(before: Position, after: Position) -> list[tuple[int, int | None]]:
    return [(n, number(new)) for n, (old, new) in enumerate(zip(before, after, strict=True)) if old != new]


def _printable(data: Any) -> Any:
    if isinstance(data, str):
        return data if data.isascii() and data.isprintable() else printable(data)
    if isinstance(data, dict):
        return {name: _printable(value) for name, value in data.items()}
    return list(map(_printable, data)) if isinstance(data, list | tuple) else data
