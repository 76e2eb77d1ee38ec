"""One game against the program, in which the user is shown only what their seat sees."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from ruleslawyer import results
from ruleslawyer.api import Rules, typed
from ruleslawyer.errors import Span, refusal
from ruleslawyer.execute.python.deciders import Taken
from ruleslawyer.execute.python.replay import Frame
from ruleslawyer.execute.python.runtime import Marks, State
from ruleslawyer.execute.python.winners import owner, seated
from ruleslawyer.execute.trace import SETUP, Move, Turn
from ruleslawyer.explain import narration, words
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.front.questions import clash, labelled
from ruleslawyer.interactive.opponents import Opponents
from ruleslawyer.interactive.session import Asking, Picker, Session
from ruleslawyer.model import code as c
from ruleslawyer.model.build import is_const
from ruleslawyer.model.game import Position, Question
from ruleslawyer.model.parts import CheckKind
from ruleslawyer.model.secrecy import secrets_read, seen_cells, unseen_luck
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.plays import Kind, kind_of, mover
from ruleslawyer.schedule.effort import Effort

T = TypeVar("T")


class Sitting(Session):
    """With a `seat`, the program plays all others. Without, it plays only the seat of `strategy`."""

    def __init__(
        self,
        rules: Rules,
        given: str | None,
        seed: int | None,
        seat: str | None,
        strategy: str | None,
        effort: Effort,
        tell: Callable[[str], None],
        worded: Callable[[int, results.Step], str] = words.numbered,
    ) -> None:
        super().__init__(rules, given, seed)
        game, self.tell, self.worded, self._effort = self.world.game, tell, worded, effort
        if not game.seats:
            flag = Span("--strategy" if seat is None else "--seat")
            raise refusal(flag, "This game has no seats.", "Add `seats p in Player`, or leave the flag out.")
        self.seat = (
            None if seat is None else labelled(game.seats.type, seat.strip(), "--seat", Span("--seat"))
        )
        if seat is not None and self.seat not in seated(self.world):
            raise refusal(Span("--seat"), f"`{seat}` does not take part under these settings.", "Use --set.")
        self._asked = None if strategy is None else self._checked(typed(self.rules, strategy))
        self.is_screened = seat is not None and bool(game.secrets)
        self._opponents: dict[Hashable, Opponents] = {}

    def _checked(self, question: Question) -> Question:
        at = Span("--strategy")
        if question.seat is None:
            raise refusal(
                at, "This is asked for no seat.", "Write `guaranteed E for SEAT` or `chance E for SEAT`."
            )
        if question.seat == self.seat:
            raise refusal(at, "This is asked for your own seat.", "Take another one with --seat.")
        if question.game.starts_anywhere or question.game.is_one_event:
            raise refusal(at, f"`{question.name}` has a start of its own.", f"Give `{question.text}` itself.")
        if clashing := question.clash or clash(question.game, dict(enumerate(self.world.settings))):
            raise refusal(at, clashing, "Use --set.")
        return question

    def is_users(self, seat: Value) -> bool:
        return seat == self.seat if self.seat is not None else self._asked is None or seat != self._asked.seat

    def option(self, seat: Value, options: Sequence[T], *half_made: Turn) -> T:
        """What the program takes for that seat. A line that is loaded may need plans of its own."""
        line = self.trail.line(self.world.settings)
        if (key := (self.world.game, line.settings, line.start)) not in self._opponents:
            for earlier in self._opponents.values():
                earlier.close()
            blank = replace(typed(self.rules, "terminates"), game=self.world.game)
            self._opponents = {key: Opponents(blank, self._asked, self._effort, self.tell)}
        taken: T = self._opponents[key].option(seat, line.then(*half_made), options, self.rng)
        return taken

    def _owned(self) -> dict[Value, list[Move]]:
        owned: dict[Value, list[Move]] = {}
        for move in super().look()[1].values() if self.has_begun else ():
            owned.setdefault(owner(self.world, self.position, move), []).append(move)
        return owned

    def others_may_move(self) -> bool:
        return not all(map(self.is_users, self._owned()))

    def reply(self) -> Move:
        owned = self._owned()
        seat = self.rng.choice([seat for seat in owned if not self.is_users(seat)])
        return self.option(seat, owned[seat])

    def _is_own(self, position: Position, move: Move) -> bool:
        return move == SETUP or self.is_users(owner(self.world, position, move))

    def look(self) -> tuple[str, dict[str, Move], tuple[str, ...]]:
        status, moves, faults = super().look()
        return status, {name: x for name, x in moves.items() if self._is_own(self.position, x)}, faults

    def faults(self, marks: Marks, position: Position, last: Turn | None = None) -> tuple[str, ...]:
        """The number alone, where the rest might give a secret away."""
        told = super().faults(marks, position, last)
        return tuple(f"{fault.partition(':')[0]} was met." for fault in told) if self.is_screened else told

    def rules_in(self, marks: Marks, kind: CheckKind) -> tuple[str, ...]:
        return () if self.is_screened else super().rules_in(marks, kind)

    def decider(self, move: Move, picker: Picker) -> Asking:
        return _Routing(self, move, picker)

    def undo(self) -> bool:
        """Back to before the user's last move."""
        while (last := self.trail).turn and last.before:
            self.trail = last.before
            if self._is_own(self.position, last.turn.move):
                return True
        return False

    def seen(self, cells: Iterable[int]) -> Iterable[int]:
        return (
            sorted(set(cells).intersection(seen_cells(self.world.game, self.seat)))
            if self.is_screened
            else cells
        )

    def hinted(self, kind: str, position: Position) -> str:
        game = self.world.game
        is_secret = self.is_screened and secrets_read(game, self.seat, (x.expr for x in game.hinted(kind)))
        return "" if is_secret else super().hinted(kind, position)

    def step(self, frame: Frame) -> results.Step:
        if not self.is_screened:
            return super().step(frame)
        game = self.world.game
        unseen, cells = unseen_luck(game), set(seen_cells(game, self.seat))
        after = tuple(x if n in cells else frame.before[n] for n, x in enumerate(frame.after))
        whole = super().step(
            frame._replace(taken=[x for x in frame.taken if _is_open(x, unseen)], after=after)
        )
        # The cards that a move has shown are noted in states without a name, which lines leave out.
        noted = ((game.cells[n], after[n]) for n in sorted(cells) if after[n] is not None)
        cards = [
            (x.type, card) for x, card in noted if x.variable.name.startswith("(seen ") and x.type.optional
        ]
        shown = tuple(results.Pick("card", type_.label(card), "shown") for type_, card in cards)
        sights = [f"You are shown {words.listed(Phrasebook(game).values(tuple(cards)))}."] if cards else []
        day = whole.day and self.hinted("day", frame.before)
        player = whole.player and self.hinted("player", frame.before)
        return replace(
            whole, picks=whole.picks + shown, effects=(*whole.effects, *sights), day=day, player=player
        )

    def shown_line(self) -> results.Line:
        told, line = super().shown_line(), self.trail.line(self.world.settings)
        if not self.is_screened:
            return told
        known = narration.facts(self.world.game, line.start, self.seen(range(len(line.start))))
        chosen = {name: value for name, value in told.chosen.items() if name in known}
        return replace(told, start={}, chosen=chosen, story=(), chance="1")

    def from_here(self, text: str) -> Question:
        if self.is_screened:
            raise refusal(Span("play"), "An answer could give a secret away.", "Play without --seat to ask.")
        return super().from_here(text)


def _is_open(taken: Taken, unseen: set[c.Decision]) -> bool:
    if isinstance(node := taken.node, c.Select):
        return is_const(node.by_players, True) and (len(taken.options) > 1 or not node.criteria)
    return node not in unseen


class _Routing(Asking):
    """Puts each decision to the user or to the program, whichever it belongs to."""

    def __init__(self, sitting: Sitting, move: Move, picker: Picker) -> None:
        super().__init__(sitting.rng, picker)
        self._sitting, self._move = sitting, move
        self._unseen = unseen_luck(sitting.world.game) if sitting.is_screened else set()
        self._state: State = []

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        self._state = state
        return super().decide(node, options, weights, state, rest)

    def pick(self, node: c.Decision, options: Sequence[Value], weights: Sequence[int] | None) -> Value:
        sitting, turn = self._sitting, Turn(self._move, tuple(self.values))
        if node in self._unseen:
            return self.rng.choices(options, weights)[0]
        if weights is not None or len(options) == 1:
            return super().pick(node, options, weights)
        seat = (
            mover(sitting.world, self._state)
            if kind_of(sitting.world, node, options) == Kind.CHOICE
            else None
        )
        if not sitting.is_users(seat):
            return sitting.option(seat, options, turn)
        so_far = sitting.step(Frame(turn, self.taken, sitting.position, tuple(self._state)))
        if (
            so_far.picks
            or so_far.changes
            or not sitting.is_users(owner(sitting.world, sitting.position, self._move))
        ):
            sitting.tell(f"So far: {sitting.worded(len(sitting.trail.line(()).turns), so_far)}")
        return super().pick(node, options, weights)
