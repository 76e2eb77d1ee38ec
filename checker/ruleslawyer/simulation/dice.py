"""What the simulated rules call for each roll, draw and choice. This is kernel code."""

from ruleslawyer.execute.wasm.kernel import Longs, Record
from ruleslawyer.execute.wasm.runtime import (
    PAUSED,
    decide,
    mixed,
    place_among,
    random_below,
    registers,
    weighted_place,
)

# Nothing is kept; a real play is logged; a seat tries a guess; a log is followed, as by any `Player`.
FREE, RECORDING, REPLAYING, SCRIPTED = range(4)
MOST_LUCK = 1 << 16  # rolls and draws of one play that are remembered
LOG_WORDS = 1 << 20
AFRESH = -(1 << 62)  # wished for, it has the dice decide


class Desk(Record):
    mode: int
    pauses: int  # whether a choice waits for an answer, or else is made at random
    site: int  # of the choice that waits
    is_tied: int  # whether no rule says whose it is
    choosers: int  # stands for the seats that have chosen, while a log is followed

    log: Longs  # the turns of the real play, as `Player` keeps them
    length: int
    last: int  # where the last turn begins

    shown: Longs  # the luck that the whole table has seen
    shown_count: int
    shown_at: int

    wishes: Longs  # in a replay, the hidden luck to repeat where it still fits
    wish_at: int
    wish_end: int
    spare: int  # tried in place of a wish that does not fit, so that two cards can change places
    luck: Longs  # the hidden luck that the replay had
    luck_count: int


desk = Desk.at(768)  # between the registers and the position


def begin_turn(move: int) -> None:
    if desk.length < LOG_WORDS:
        desk.last = desk.length
        desk.log[desk.last] = move
        desk.log[desk.last + 1] = 0
        desk.length += 2


def logged(value: int) -> int:
    if desk.length < LOG_WORDS:
        desk.log[desk.length] = value
        desk.log[desk.last + 1] += 1
        desk.length += 1
    return value


def _fair(options: Longs, weights: Longs, count: int) -> int:
    return options[weighted_place(weights, count) if weights.address else random_below(count)]


def open_luck(options: Longs, weights: Longs, count: int) -> int:
    """A roll or draw that everybody sees."""
    if desk.mode == FREE:
        return _fair(options, weights, count)
    if desk.mode == SCRIPTED:
        return decide(options, weights, count, 0)
    at = desk.shown_at
    desk.shown_at = min(at + 1, MOST_LUCK)
    if desk.mode == RECORDING:
        desk.shown[at] = logged(_fair(options, weights, count))
        desk.shown_count = desk.shown_at
    elif at >= desk.shown_count or place_among(desk.shown[at], options, count) < 0:
        return _fair(options, weights, count)
    return desk.shown[at]


def hidden_luck(options: Longs, weights: Longs, count: int) -> int:
    """A roll, draw or tie that a seat knows only by what comes of it."""
    if desk.mode == SCRIPTED:
        return decide(options, weights, count, 0)
    if desk.mode == RECORDING:
        return logged(_fair(options, weights, count))
    if desk.mode == FREE or desk.luck_count == MOST_LUCK:
        return _fair(options, weights, count)
    value = desk.wishes[desk.wish_at] if desk.wish_at < desk.wish_end else AFRESH
    desk.wish_at += 1
    if value != AFRESH and place_among(value, options, count) < 0:
        value = desk.spare
    if place_among(value, options, count) < 0:
        value = _fair(options, weights, count)
    desk.luck[desk.luck_count] = value
    desk.luck_count += 1
    return value


def choice(options: Longs, count: int, site: int, chooser: int) -> int:
    """It waits even if there is one option, since the table sees that too."""
    if desk.mode == SCRIPTED:
        desk.choosers = mixed(desk.choosers + 1, chooser)
        return decide(options, Longs.at(0), count, 0)
    if not desk.pauses:
        return options[random_below(count)]
    desk.site = site
    registers.options = options
    registers.option_count = count
    registers.stop = PAUSED
    return 0
