"""One game, played move by move."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random

from ruleslawyer import results
from ruleslawyer.api import Rules, fitting, typed
from ruleslawyer.bench import Bench
from ruleslawyer.errors import Span, refusal
from ruleslawyer.execute.python.deciders import Script, Taken
from ruleslawyer.execute.python.replay import Frame, replay, trails
from ruleslawyer.execute.python.runtime import Marks
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move, Trail, Turn
from ruleslawyer.explain import endings, narration, remarks
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.front.questions import clash, from_position, typed_condition
from ruleslawyer.interactive import saved_lines, tableau
from ruleslawyer.interactive.settings import settings_like
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Question, Settings
from ruleslawyer.model.parts import CheckKind
from ruleslawyer.model.types import Value
from ruleslawyer.symbolic.terms import TRUE

# Settles a roll, draw, choice or tie at a site: the place of an option, or none to leave it to chance.
Picker = Callable[[int, Sequence[results.Pick]], int | None]


class Asking(Script):
    def __init__(self, rng: Random, picker: Picker) -> None:
        super().__init__((), rng)
        self.picker = picker

    def pick(self, node: c.Decision, options: Sequence[Value], weights: Sequence[int] | None) -> Value:
        if len(options) == 1:
            return options[0]
        place = self.picker(node.site, [narration.pick(Taken(node, x, options, weights)) for x in options])
        return super().pick(node, options, weights) if place is None else options[place]


class Session:
    """It begins before the set-up, which is a move like any other."""

    def __init__(self, rules: Rules, given: str | None = None, seed: int | None = None) -> None:
        rules = fitting(rules, lambda edition: typed(edition, "possible true", given))
        self.rules, self.rng = rules, Random(seed)
        self.question, self.given = "", given or ""
        bench = Bench(rules.game)
        if given is None:
            self.world = bench.world(settings_like(bench, {}))
            if (start := bench.start(self.world)) is None:
                bench.require_start()
                self.world, start = self._any_start(bench)
        else:
            settings, start = self._fitting(bench, given, seed or 0)
            self.world = Bench(typed(rules, "possible true", given).game).world(settings)
        self.trail = Trail(start)

    def _any_start(self, bench: Bench) -> tuple[World, Position]:
        from ruleslawyer.prove.starts import some_start  # Z3 is slow to load

        line = some_start(bench.system(), TRUE)
        assert line
        return bench.world(line.settings), line.start

    def _fitting(self, bench: Bench, given: str, seed: int) -> tuple[Settings, Position]:
        from ruleslawyer.interactive.positions import NotFound, nearest  # Z3 is slow to load

        try:
            found = nearest(bench, typed_condition(self.rules.names, "--given", given), seed=seed)
        except NotFound:
            raise refusal(Span("--given"), "No position that fits was found.", "Simplify it.") from None
        if found is None:
            raise refusal(Span("--given"), "No position fits the condition and the claims.", "Loosen it.")
        return found.settings, found.position

    @property
    def position(self) -> Position:
        return self.trail.position

    @property
    def has_begun(self) -> bool:
        return self.trail.turn is not None

    def look(self) -> tuple[str, dict[str, Move], tuple[str, ...]]:
        """The status, the open moves by name, and the faults that the position shows."""
        world = self.world
        world.marks.clear()
        moves = world.look(self.position)[1] if self.has_begun else [SETUP]
        faults = self.faults(world.marks, self.position)
        status = endings.standing(world, self.position)[0] if self.has_begun else "playing"
        named = {narration.move_name(world.game, move): move for move in moves}
        return status, named, faults

    def play(self, move: Move, picker: Picker) -> tuple[results.Step | None, Marks, Turn]:
        """Makes an open move and gives the marks that it left. One that a fault stops is not made."""
        world, before, script = self.world, self.position, self.decider(move, picker)
        world.marks.clear()
        after = world.play(before, move, script)
        marks, turn = dict(world.marks), Turn(move, tuple(script.values))
        if after is None:
            return None, marks, turn
        self.trail = Trail(after, turn, self.trail)
        return self.step(Frame(turn, script.taken, before, after)), marks, turn

    def decider(self, move: Move, picker: Picker) -> Asking:
        return Asking(self.rng, picker)

    def undo(self) -> bool:
        earlier = self.trail.before
        self.trail = earlier or self.trail
        return earlier is not None

    def told(self) -> results.Line:
        return narration.narrated(self.world, self.trail.line(self.world.settings))

    # What the user is shown. A seat at the table gets less.

    def step(self, frame: Frame) -> results.Step:
        book = Phrasebook(self.world.game)
        effects = tableau.changes(book, frame.before, frame.after)
        return replace(narration.step(self.world, frame, book), effects=effects)

    def shown_line(self) -> results.Line:
        frames = replay(self.world, self.trail.line(self.world.settings))
        return replace(self.told(), steps=tuple(map(self.step, frames)))

    def seen(self, cells: Iterable[int]) -> Iterable[int]:
        return cells

    def hinted(self, kind: str, position: Position) -> str:
        return narration.hinted(self.world, kind, position)

    def faults(self, marks: Marks, position: Position, last: Turn | None = None) -> tuple[str, ...]:
        return remarks.faults(self.world, marks, position, last=last)

    def rules_in(self, marks: Marks, kind: CheckKind) -> tuple[str, ...]:
        return remarks.rules(self.world.game, marks, kind)

    def from_here(self, text: str) -> Question:
        """The question, asked of this position under these settings."""
        question = typed(self.rules, text)
        if question.seat is not None and self.rules.game.secrets:
            message = "From this position, the seat would play as if it knew the secrets."
            raise refusal(Span("play"), message, "Use the `ask` command, which starts from the set-up.")
        asked = question.game if question.game.is_one_event else self.rules.game
        game = from_position(asked, self.world.settings, self.position)
        return replace(
            question, game=game, expect=None, clash=question.clash or clash(question.game, game.pins)
        )

    def saved(self) -> saved_lines.SavedLine:
        return saved_lines.saved(self.rules, self.told(), self.question, self.given)

    def load(self, stored: saved_lines.SavedLine) -> saved_lines.Replay:
        """Goes on from as much of the line as fits. If not even its set-up does, nothing changes."""
        rules = saved_lines.edition_for(self.rules, stored)
        played = saved_lines.replay(rules, stored)
        if rules is not self.rules:
            played = replace(played, notes=(rules.request.note, *played.notes))
        if played.line.turns:
            self.rules = rules
            self.world, self.trail = played.world, trails(played.world, played.line)[-1]
            # A saved question may have a start of its own, so the line keeps it.
            self.question = stored.question if stored.question in self.rules.saved else ""
            self.given = stored.given
        return played
