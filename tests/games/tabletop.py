"""A table on which the tests of the games lay out a position and play moves by name."""

from functools import cache
from random import Random

import ruleslawyer
from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import typed
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.program import Program
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP
from ruleslawyer.front.loader import read_game
from ruleslawyer.model.code import LOST, WON
from ruleslawyer.schedule.effort import Effort


@cache
def program(target, errata):
    return Program(read_game(target, errata)[0])


def value_of(kind, label):
    return {kind.label(value): value for value in kind.values}[label]


def pairs(text):
    return (map(str.strip, part.split("=")) for part in text.split(";") if part.strip())


class Named(Dice):
    """Settles each open roll or choice by the next name, and by its first value once the names run out."""

    def __init__(self, names):
        super().__init__(Random(0))
        self.names = names

    def pick(self, node, options, weights):
        value = value_of(node.local.type, self.names.pop(0)) if self.names else options[0]
        assert value in options
        return value


class Table:
    """`first` names the rolls and choices of the set-up."""

    def __init__(self, target, team=(), settings="", errata=(), first=()):
        compiled = program(target, tuple(errata))
        self.game = compiled.game
        given = {"heroes": str(len(team)), **{f"plays[{hero}]": "true" for hero in team}} if team else {}
        given |= dict(pairs(settings))
        values = tuple(
            value_of(cell.type, given.pop(cell.name)) if cell.name in given else cell.type.values[0]
            for cell in self.game.parameter_cells
        )
        assert not given
        self.world = World(compiled, values)
        self.cells = {cell.name: (number, cell.type) for number, cell in enumerate(self.game.cells)}
        self.position = list(self.world.play(self.game.blank, SETUP, Named(list(first))))

    def __getitem__(self, name):
        number, kind = self.cells[name]
        label = kind.label(self.position[number])
        return int(label) if label.isdigit() else label

    def arrange(self, text):
        """Sets cells, as in `at[dwarf] = 6; turn = dwarf`."""
        for name, label in pairs(text):
            number, kind = self.cells[name]
            self.position[number] = value_of(kind, label)
        return self

    @property
    def moves(self):
        named = {}
        for move in self.world.look(tuple(self.position))[1]:
            action = self.game.actions[move[0]]
            labels = (p.type.label(v) for p, v in zip(action.routine.parameters, move[1], strict=True))
            named[" ".join((self.game.sites[action.site].rules[0], *labels))] = move
        return named

    def play(self, text):
        """Moves are parted by `;`. After a colon come a move's rolls and choices."""
        for line in text.split(";"):
            move, _, names = line.partition(":")
            decider = Named(names.split())
            after = self.world.play(self.position, self.moves[move.strip()], decider)
            assert not decider.names
            self.position = list(after or self.position)
        return self

    def sleep(self, event="12"):
        """Everyone ends the day, and the sun rises. Event 12 touches only the wizard and the archer."""
        while ending := [move for move in self.moves if move.startswith("end_day")]:
            self.play(ending[0])
        self.arrange(f"top_event = {event}").play("sun_rises; read_event; creatures_march")
        return self.play("new_day") if "new_day" in self.moves else self

    @property
    def creatures(self):
        spaces = (int(name[9:-1]) for name in self.cells if name.startswith("creature["))
        return {s: self[f"creature[{s}]"] for s in spaces if self[f"creature[{s}]"] != "none"}

    @property
    def result(self):
        return {WON: "won", LOST: "lost"}.get(self.world.look(tuple(self.position))[0])

    @property
    def faults(self):
        """The kind and the rules of each fault that play has met."""
        self.world.look(tuple(self.position))
        met = (mark for mark in self.world.marks if mark.kind not in ("dead", "overridden"))
        sites = self.game.sites
        return {(m.kind, *(rule for s in m.others or [m.site] for rule in sites[s].rules[:1])) for m in met}


@cache
def _rules(target):
    return ruleslawyer.load(target)


def answer(target, question):
    return ask(typed(_rules(target), question), Effort(workers=0)).answer
