"""What sets the ends of one move apart, as clauses."""

from collections.abc import Hashable, Iterator, Sequence

from ruleslawyer.execute.python.winners import owner, winners
from ruleslawyer.execute.python.world import World
from ruleslawyer.explain import endings
from ruleslawyer.explain.phrasebook import PLACES, Fact, Phrasebook, conjoined
from ruleslawyer.explain.words import listed, some_of
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position

MOST_CHANGES = 4
STOPS = ("gap", "range", "contradiction")
NOTHING = "none of that happens"


class Contrast:
    """With `is_told_apart`, something else already says how the ends differ."""

    def __init__(self, book: Phrasebook, world: World, is_told_apart: bool) -> None:
        self.book, self.game, self.world, self.is_told_apart = book, book.game, world, is_told_apart

    def told(
        self,
        before: Position,
        ends: Sequence[Position | None],
        worlds: Sequence[World] = (),
        faults: Sequence[str] = (),
    ) -> list[str]:
        """For each end, what sets it apart. Nothing, if they are all alike. `faults` tell what stops each."""
        reached = [end for end in ends if end]
        pairs = zip(worlds or [self.world] * len(ends), ends, faults or [""] * len(ends), strict=True)
        standings = [
            fault or (standing_at(self.book, world, end) if end else self._stopped(world))
            for world, end, fault in pairs
        ]
        apart = [n for n in range(len(before)) if len({end[n] for end in reached}) > 1]
        apart = apart if reached[1:] else [n for end in reached for n, x in enumerate(end) if x != before[n]]
        told = []
        for end, standing in zip(ends, standings, strict=True):
            is_over = standing != "play goes on"
            clauses = list(self._changes(before, end, apart, len(ends) == 2, is_over)) if end else []
            if end and not clauses:
                clauses = list(self._changes(before, end, apart, True, is_over))
            more = ", among other things" if clauses[MOST_CHANGES:] else ""
            is_news = len(set(standings)) > 1 and (not clauses or standing != "play goes on") or not end
            told.append(conjoined([*clauses[:MOST_CHANGES], *([standing] if is_news else [])]) + more)
        return [text or NOTHING for text in told] if len(set(told)) > 1 else []

    def _stopped(self, world: World) -> str:
        stops = [x for x in world.marks if x.kind in STOPS]
        rules = self.game.sites[stops[0].site].rules if len(stops) == 1 else ()
        return "play runs into another fault" + (f", in {self.book.source(rules[0])}" if rules else "")

    def _changes(
        self, before: Position, end: Position, apart: Sequence[int], with_unchanged: bool, is_over: bool
    ) -> Iterator[str]:
        """What has changed comes first. Where only the point of play differs, that is told."""
        cells = self.game.cells
        apart = [n for n in apart if self.book.kind(cells[n].variable.name) != "flow"]
        ordered = sorted(apart, key=lambda n: end[n] == before[n])
        shown = [n for n in ordered if with_unchanged or end[n] != before[n]]
        is_doubled = {
            n
            for n in shown
            if self.book.kind(cells[n].variable.name) in PLACES and "." in cells[n].variable.name
        }
        is_doubled -= {n for n in shown if self.book.is_single(Fact.of(cells[n], end[n]))}
        clauses = list(filter(None, (self.book.cell(cells[n], end[n]) for n in shown if n not in is_doubled)))
        yield from clauses or filter(None, (self.book.cell(cells[n], end[n]) for n in sorted(is_doubled)))
        if (
            not is_over
            and not self.is_told_apart
            and not any(self.book.cell(cells[n], end[n]) for n in apart)
        ):
            told = (
                self.book.made_by(owner(self.world, end, x), self.book.move(x)) for x in self.world.moves(end)
            )
            if moves := list(dict.fromkeys(filter(None, told))):
                yield f"the next move is {'one of these' if moves[1:] else 'this'}: {some_of(moves, 3, 'or')}"


def position_of(end: Hashable) -> Position | None:
    """An end of a move is a position, and that of a trial a position with the values of some `var`s."""
    if not isinstance(end, tuple):
        return None
    return end[0] if isinstance(end[0], tuple) else end


def standing_at(book: Phrasebook, world: World, position: Position) -> str:
    if world.game.seats and world.status(position) == c.WON and (seats := winners(world, position)):
        return f"the game is won by {listed(list(map(book.seat, seats)))}"
    told = endings.sentence(world, position)
    return told[0].lower() + told[1:-1] if told else "play goes on"
