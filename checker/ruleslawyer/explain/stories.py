"""A line of play in the game's words: move by move if it is short, and else by day, with runs folded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

from ruleslawyer.execute.python.deciders import Taken
from ruleslawyer.execute.python.replay import Frame
from ruleslawyer.execute.trace import SETUP
from ruleslawyer.explain.phrasebook import PLACES, Fact, Phrasebook, conjoined, sentence, sentences, spaced
from ruleslawyer.explain.words import listed, some_of
from ruleslawyer.model import code as c
from ruleslawyer.model.build import is_const
from ruleslawyer.model.game import Position
from ruleslawyer.model.types import NUMBER, TRUTH, Type, Value
from ruleslawyer.results import Passage

SHORT = 12  # moves
_MOST_EFFECTS, _MOST_AFTER_A_RUN, _MOST_PICKS = 6, 3, 16
_PARAGRAPH = 8  # runs, where the game has no days
_LONGEST_ROUND = 4  # different moves
_LUCKY, _MOST_FACES = 0.1, 100


class Beat(NamedTuple):
    """A move, with the day on which it is made and the seat that makes it."""

    frame: Frame
    day: str = ""
    seat: Value = None


def story(book: Phrasebook, beats: Sequence[Beat]) -> tuple[Passage, ...]:
    passages, is_short = [], len(beats) <= SHORT
    for day, group in groupby(beats, lambda beat: beat.day):
        same = list(group)
        runs = [[beat] for beat in same] if is_short else list(_rounds(list(_runs(book, same))))
        texts = [_with_effects(book, run, is_short) for run in runs]
        size = len(texts) if day or is_short else _PARAGRAPH
        passages += [
            Passage(day, tuple(filter(None, texts[n : n + size]))) for n in range(0, len(texts), size)
        ]
    return tuple(passage for passage in passages if passage.sentences)


def broken_off(frame: Frame) -> Frame:
    """The move in which a fault is met: no tie in it is settled, and it comes to no end."""
    taken = [x for x in frame.taken if not _is_tie(x)]
    return frame._replace(taken=taken, after=frame.before)


def _is_tie(taken: Taken) -> bool:
    return isinstance(taken.node, c.Select) and is_const(taken.node.by_players, False)


def _runs(book: Phrasebook, beats: Sequence[Beat]) -> Iterator[list[Beat]]:
    """A walk, or one move several times. A silenced move or a sequel goes with the one before."""
    run, lead = [beats[0]], beats[0]
    for beat in beats[1:]:
        if book.is_sequel(beat.frame.turn.move):
            lead = beat
        elif book.move(beat.frame.turn.move):
            if beat.seat != lead.seat or _gist(book, beat) != _gist(book, lead):
                yield run
                run = []
            lead = beat
        run.append(beat)
    yield run


def _gist(book: Phrasebook, beat: Beat) -> object:
    number, arguments = move = beat.frame.turn.move
    return (number, arguments[:-1]) if _is_walk(book, beat) else book.move(move)


def _is_walk(book: Phrasebook, beat: Beat) -> bool:
    number, arguments = beat.frame.turn.move
    return bool(arguments) and book.is_space(book.game.actions[number].routine.parameters[-1].type)


def _rounds(runs: Sequence[list[Beat]]) -> Iterator[list[Beat]]:
    """Joins runs that come round again and again, as those of a fight do."""
    moves, place = [[beat.frame.turn.move for beat in run] for run in runs], 0
    while place < len(runs):
        taken = 1
        for size in range(2, _LONGEST_ROUND + 1):
            times = 1
            while moves[place + times * size : place + (times + 1) * size] == moves[place : place + size]:
                times += 1
            taken = max(taken, times * size if times > 1 else 1)
        yield [beat for run in runs[place : place + taken] for beat in run]
        place += taken


def _with_effects(book: Phrasebook, run: Sequence[Beat], is_short: bool) -> str:
    first, last = run[0].frame, run[-1].frame
    is_setup, known = first.turn.move == SETUP, _arrivals(book, last)
    has_luck = any(len(taken.weights or ()) > 1 for beat in run for taken in beat.frame.taken)
    after = list(effects(book, first.before, last.after, only_cards=is_setup)) if is_short or has_luck else []
    after = list(dict.fromkeys([*_laid(book, first.before, last.after), *after]))
    after = [clause for clause in after if clause not in known]
    most = _MOST_PICKS if is_setup else _MOST_EFFECTS if is_short else _MOST_AFTER_A_RUN
    now = f"Now {conjoined(after[:most])}{', among other things' if after[most:] else ''}." if after else ""
    return " ".join(filter(None, [told(book, run), now]))


def _arrivals(book: Phrasebook, frame: Frame) -> set[str]:
    """That a piece stands where the move has sent it is no news."""
    arguments = frame.turn.move[1]
    pairs = zip(book.game.cells, frame.after, strict=True)
    moved = ((cell, x) for cell, x in pairs if arguments[1:] and (*cell.key, x) == arguments)
    return {book.cell(cell, x) for cell, x in moved if book.is_space(cell.type)}


def told(book: Phrasebook, run: Sequence[Beat]) -> str:
    """One sentence for these moves, with their rolls and choices. Each sequel keeps its own."""
    parts: list[list[Beat]] = []
    was_sequel = False
    for beat in run:
        is_sequel, is_spoken = book.is_sequel(beat.frame.turn.move), bool(book.move(beat.frame.turn.move))
        if not parts or is_sequel or was_sequel and is_spoken:
            parts.append([])
            was_sequel = is_sequel
        parts[-1].append(beat)
    clauses = list(filter(None, (_folded(book, part) for part in parts)))
    return sentence(conjoined(clauses)) if clauses else ""


def _folded(book: Phrasebook, run: Sequence[Beat]) -> str:
    spoken = [beat for beat in run if book.move(beat.frame.turn.move)]
    picks = list(_picks(book, [taken for beat in run for taken in beat.frame.taken]))
    if not spoken:
        return ", ".join(["play goes on", *picks]) if picks else ""
    clauses = [_clause(book, beat) for beat in spoken]
    different = list(dict.fromkeys(clauses))
    if (
        len(spoken) > 1
        and len({_gist(book, beat) for beat in spoken}) == 1
        and different[1:]
        and _is_walk(book, spoken[0])
    ):
        space = book.game.actions[spoken[0].frame.turn.move[0]].routine.parameters[-1].type
        way = [space.label(beat.frame.turn.move[1][-1]) for beat in spoken[:-1]]
        text = f"{clauses[-1]} by way of {listed(way)}"
    elif len(different) == len(clauses):
        text = listed(clauses, "and then")
    else:
        times = "twice" if (count := clauses.count(clauses[0])) == 2 else f"{count} times"
        text = f"{listed(different, 'and then')}, {times}{' over' if different[1:] else ''}"
    return ", ".join([text, *picks])


def _clause(book: Phrasebook, beat: Beat) -> str:
    return book.made_by(beat.seat, book.move(beat.frame.turn.move))


def _picks(book: Phrasebook, made: Sequence[Taken]) -> Iterator[str]:
    by_verb: dict[str, list[Taken]] = {}
    for taken in made:
        if len(taken.options) > 1 and (verb := _verb(book, taken)):
            by_verb.setdefault(verb, []).append(taken)
    for verb, alike in by_verb.items():
        values = [book.value(_type(book, taken.node), taken.value) for taken in alike]
        luck = _luck(alike)
        remark = f" (the luck of 1 in {round(1 / luck):,})" if luck < _LUCKY else ""
        yield verb.replace("{}", some_of(values, _MOST_PICKS, "and")) + remark


def _type(book: Phrasebook, node: c.Decision) -> Type:
    return book.type_of(node) if isinstance(node, c.Select) else node.local.type


def _verb(book: Phrasebook, taken: Taken) -> str:
    """With `{}` for the value. To decline is to do nothing, which is not told."""
    own, node = book.pick(taken.node), taken.node
    is_truth = node.local.type.sort == TRUTH
    if own and not own.text:
        return ""
    if isinstance(node, c.Select) and (taken.value is None or is_truth and not taken.value):
        return own.otherwise or "" if own else ""
    if own and ("{}" in own.text or is_truth):
        return own.text
    if not isinstance(node, c.Select):
        return "rolling {}" if isinstance(node, c.Roll) else "drawing {}"
    if is_truth:
        return f"saying yes to “{spaced(node.local.name)}”"
    return "settling a tie for {}" if _is_tie(taken) else "choosing {}"


def _luck(rolls: Sequence[Taken]) -> float:
    """The chance of a total as high as theirs, or else as low."""
    if not all(
        isinstance(x.node, c.Roll) and x.node.local.type.sort == NUMBER and len(x.options) <= _MOST_FACES
        for x in rolls
    ):
        return 1
    totals, rolled = {0: 1.0}, 0
    for taken in rolls[:_MOST_PICKS]:
        die = taken.node
        assert isinstance(die, c.Roll) and taken.value is not None
        rolled, earlier, totals = rolled + taken.value, totals, defaultdict(float)
        for (total, chance), (face, weight) in product(
            earlier.items(), zip(die.faces, die.weights, strict=True)
        ):
            totals[total + face] += chance * weight / sum(die.weights)
    return min(
        sum(x for n, x in totals.items() if n >= rolled), sum(x for n, x in totals.items() if n <= rolled)
    )


def _laid(book: Phrasebook, before: Position, after: Position) -> Iterator[str]:
    """The cards that have come to places of their own. Later moves name only the place."""
    for cell, old, new in zip(book.game.cells, before, after, strict=True):
        if old != new and new is not None and book.is_single(Fact.of(cell, new)):
            yield from filter(None, [book.cell(cell, new)])


def effects(book: Phrasebook, before: Position, after: Position, only_cards: bool = False) -> Iterator[str]:
    """What has changed, as clauses. Of cards it tells where they have gone, which says where they left."""
    gained: dict[str, list[str]] = {}
    for cell, old, new in zip(book.game.cells, before, after, strict=True):
        name = cell.variable.name
        if old == new or book.kind(name) == "flow":
            continue
        if book.kind(name) not in PLACES:
            yield from filter(None, [] if only_cards else [book.cell(cell, new)])
        elif "." not in name and (more := (new or 0) - (old or 0)) > 0 and book.kind(name) != "deck":
            *key, card = Fact.of(cell, new).key
            if card[0].size == 1:
                yield from filter(None, [book.cell(cell, new)])
            elif book.cell(cell, new):
                told = book.value(*card) + (f" (×{more})" if more > 1 else "")
                gained.setdefault(book.place(name, tuple(key)), []).append(told)
    yield from (f"{place} has gained {some_of(cards, _MOST_PICKS, 'and')}" for place, cards in gained.items())


def effect_sentences(book: Phrasebook, frame: Frame) -> tuple[str, ...]:
    return sentences(effects(book, frame.before, frame.after, frame.turn.move == SETUP))
