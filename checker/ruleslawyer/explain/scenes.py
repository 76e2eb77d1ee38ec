"""The table at the moment of a fault: the facts that decide it, and what is going on."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import Frame
from ruleslawyer.execute.python.winners import owner
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Turn
from ruleslawyer.explain import narration, stories
from ruleslawyer.explain.contrasts import position_of
from ruleslawyer.explain.moments import ROLLED, Moment, asked_again, moments
from ruleslawyer.explain.partings import parting
from ruleslawyer.explain.phrasebook import Fact, Phrasebook, sentence, sentences, spaced
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Cell
from ruleslawyer.model.types import Value
from ruleslawyer.results import Account, Finding
from ruleslawyer.witness.validate import REREADINGS, Shown

_MOST_FACTS = 12
_MOST_OF_A_PICK = 20  # facts, since each candidate has its own
_SEEDS = 40  # sets of rolls, to find one on which two readings part


def parted(one: World, other: World, shown: Shown) -> Shown:
    """With rolls and choices for the last move on which the two settings part, if any are found."""
    for seed in range(_SEEDS) if shown.last else ():
        assert shown.last
        move, script = shown.last.move, Script(() if seed else shown.last.decisions, Random(seed), loose=True)
        end = one.play(shown.position, move, script)
        if end != other.play(shown.position, move, Script(script.values, Random(0), loose=True)):
            return replace(shown, last=Turn(move, tuple(script.values)), taken=script.taken)
    return shown


def _with_telling_move(one: World, other: World, shown: Shown) -> Shown:
    """Where each side has moves of its own, the side with fewer has those that the others wait for."""
    difference = shown.difference
    if not difference or not difference.moves or shown.last or SETUP in (difference.one, difference.other):
        return shown
    ours, theirs = one.moves(shown.position), other.moves(shown.position)
    only_ours, only_theirs = [x for x in ours if x not in theirs], [x for x in theirs if x not in ours]
    if not only_ours or not only_theirs:
        return shown
    moves = (only_ours[0], None) if len(only_ours) <= len(only_theirs) else (None, only_theirs[0])
    return replace(shown, difference=replace(difference, one=moves[0], other=moves[1]))


class Scene:
    """`other` are the settings under which a reading or an unknown goes differently."""

    def __init__(self, world: World, finding: Finding, shown: Shown, other: Settings | None) -> None:
        self.world = World(world.program, world.settings)  # the caller's keeps its marks
        self.other = None if other is None else World(world.program, other)
        self.game, self.book, self.finding, self.shown = world.game, Phrasebook(world.game), finding, shown
        self.apart: list[list[str]] = [[], []]  # what holds under only one of two readings
        self.last = shown.last
        if self.other:
            self.shown = _with_telling_move(self.world, self.other, shown)
        self.moment = self._found()

    def around(self, told: Account) -> Account:
        """The account with its situation."""
        if (moment := self.moment) is None:
            return replace(told, when=self._when(None))
        facts = [x for x in self._deciding(moment) if not self._is_in_subject(x, moment.subject)]
        cells = [self._cell(fact) for fact in facts]
        changed = (n for n, value in enumerate(moment.state) if value != self.shown.position[n])
        return replace(
            told,
            when=self._when(moment),
            situation=sentences(
                f"the roll is {x.value}" if x.name == ROLLED else self.book.fact(x) for x in facts
            ),
            cells={cell.name: cell.type.label(x.value) for cell, x in zip(cells, facts, strict=True) if cell},
            moment=narration.facts(self.game, moment.state, changed),
        )

    def _moments(self, world: World) -> list[Moment]:
        position, check = self.shown.position, self.shown.check
        difference: Any = self.shown.difference
        move = (
            difference.one or difference.other if difference and difference.moves and not self.last else None
        )
        last = self._fitted(world, self.last) if self.last and self.other else self.last
        found = moments(self.book, world.settings, position, last, check, move)
        return (
            found
            if found or not self.shown.after
            else moments(self.book, world.settings, self.shown.after, None, check)
        )

    def _found(self) -> Moment | None:
        found, twins = self._moments(self.world), self._moments(self.other) if self.other else []
        if not (found := found or twins):
            return None
        if self.other:
            moment, self.apart = parting(self.book, found, twins)
            return self._without_disputed(moment, self.other)
        if self.finding.kind == "order" and (difference := self.shown.difference):
            end = position_of(difference.one) or position_of(difference.other) or found[-1].state
            return min(found, key=lambda x: sum(1 for a, b in zip(x.state, end, strict=True) if a != b))
        return found[-1] if self.finding.kind in ("loop", "unbounded") else found[0]

    def _without_disputed(self, moment: Moment, other: World) -> Moment:
        """What a `def` or ruling answers under only one of the settings is an outcome, and no fact."""
        book, disputed = self.book, set[Hashable]()
        for fact in dict.fromkeys([*filter(None, [moment.subject]), *moment.why]):
            if not book.is_worded_call(fact.name) or fact[:2] in disputed:
                continue
            answers = [asked_again(book, x.settings, moment.state, fact) for x in (self.world, other)]
            if answers[0] != answers[1]:
                disputed.add(fact[:2])
                for clauses, text in zip(self.apart, (x and book.fact(x) for x in answers), strict=True):
                    clauses += [text] if text and text not in clauses else []
        return replace(moment, why=tuple(x for x in moment.why if x[:2] not in disputed))

    def _fitted(self, world: World, turn: Turn) -> Turn:
        """With other rolls and choices where its own are not open in that world."""
        world.play(self.shown.position, turn.move, script := Script(turn.decisions, Random(0), loose=True))
        return Turn(turn.move, tuple(script.values))

    def end(self, world: World, turn: Turn) -> Position | None:
        return world.play(self.shown.position, turn.move, Script(turn.decisions, Random(0), loose=True))

    def _cell(self, fact: Fact) -> Cell | None:
        state = next((x for x in self.game.states if x.name == fact.name), None)
        key = tuple(value for _, value in fact.key if value is not None)
        return Cell(state, key) if state and len(key) == len(state.indices) else None

    def _deciding(self, moment: Moment) -> list[Fact]:
        def is_told(fact: Fact) -> bool:
            if cell := self._cell(fact):
                is_current = moment.state[cell.variable.cell(cell.key)] == fact.value
                return is_current and bool(self.book.cell(cell, fact.value))
            is_asked_about = self.finding.kind in REREADINGS and fact.name == self.finding.rules[0]
            is_named = fact.name == ROLLED or not self.book.is_plumbing(fact.name) and self.book.fact(fact)
            is_absentee = self.book.kind(fact.name) == "option" and fact.key and fact.value is False
            return bool(is_named) and not is_asked_about and not is_absentee

        # Of a `def` that two readings answer differently, neither answer is a fact.
        answers: dict[Hashable, set[Value]] = {}
        for fact in moment.why:
            answers.setdefault(fact[:2], set()).add(fact.value)
        agreed = (x for x in dict.fromkeys(moment.why) if not self.other or len(answers[x[:2]]) == 1)
        most = _MOST_OF_A_PICK if isinstance(moment.node, c.Select) else _MOST_FACTS
        facts = [*self._absences(moment.subject), *filter(is_told, agreed)][:most]
        return sorted(facts, key=lambda fact: self.book.kind(fact.name) == "reading")

    def _is_in_subject(self, fact: Fact, subject: Fact | None) -> bool:
        """A bare roll says nothing new where the author's words for what is asked give its result."""
        if fact.name != ROLLED or not subject or not self.book.is_worded_call(subject.name):
            return False
        own = self.book.phrases[subject.name]
        blanks = zip(own.blanks, subject.key, strict=False)
        return any(f"{{{name}}}" in own.text and x == fact.value for name, (_, x) in blanks)

    def _absences(self, subject: Fact | None) -> Iterator[Fact]:
        """An option that leaves out the very piece that is asked about, such as a hero who is not playing."""
        for cell, value in zip(self.game.parameter_cells, self.world.settings, strict=True):
            fact = Fact.of(cell, value)
            is_off = cell.variable.role == "option" and value is False
            if subject and is_off and fact.key and fact.key == subject.key and self.book.fact(fact):
                yield fact

    def _when(self, moment: Moment | None) -> str:
        parts = []
        if self.last and self.last.move == SETUP:
            parts.append("This comes up during the set-up.")
        elif self.last and (move := self._told(self.last, moment)):
            parts.append(f"This comes up on the move: {move}")
        if moment and moment.event:
            routine, arguments = moment.event
            event = self.book.call(routine, arguments)
            if event and routine.name != "setup" and event.lower() not in "".join(parts).lower():
                lead = "It arises here" if self.last else "This comes up when a player tries this move"
                is_bare = event == spaced(routine.name)
                parts.append(sentence(f"{lead}: {f'“{event}”' if is_bare else event}"))
        return " ".join(parts)

    def _told(self, turn: Turn, moment: Moment | None) -> str:
        script = Script(turn.decisions, Random(0), loose=True)
        self.world.play(self.shown.position, turn.move, script)
        made = moment.decisions if moment and self.finding.kind == "tie" else len(turn.decisions)
        frame = Frame(turn, script.taken[:made], self.shown.position, self.shown.position)
        seat = owner(self.world, self.shown.position, turn.move)
        return stories.told(self.book, [stories.Beat(stories.broken_off(frame), seat=seat)])
