"""Packing positions and numbering moves."""

from itertools import product
from random import Random

import pytest

from inline import game
from ruleslawyer.execute.trace import SETUP
from ruleslawyer.ir.layout import Layout, Unsupported, format_for

MIXED = """
    enum Hero = ida, jon
    type Holes = -3..-2, 4, 300..301
    option rich: bool
    option bonus: 0..2?
    state flag[Hero]: bool
    state maybe: bool?
    state leader: Hero?
    state debt[Hero]: -128..127?
    state byte: 0..255
    state spot: Holes?
    state wide: -5000000000..5000000000
    action wait:
        pass
    action go(h: Hero?, to: Holes, fast: bool):
        spot = to
"""


@pytest.mark.parametrize(
    ("low", "high", "letter"),
    [(0, 255, "B"), (0, 256, "h"), (-128, 127, "b"), (-1, 128, "h"), (-129, 0, "h"), (0, 2**15, "i")]
    + [(-(2**31), 2**31 - 1, "i"), (0, 2**31, "q")],
)
def test_the_narrowest_format_is_taken(low, high, letter):
    assert format_for(low, high) == letter


def test_a_position_comes_back_as_it_was_packed():
    layout, rng = Layout(mixed := game(MIXED).game), Random(0)

    def some(cells):
        ends = ((t.typed(t.low), t.typed(t.high), t.plainest) for t in (cell.type for cell in cells))
        return tuple(map(rng.choice, ends))

    for _ in range(200):
        whole = some(mixed.cells), some(mixed.parameter_cells)
        record = layout.pack(*whole)
        assert len(record) == layout.size and layout.size % 8 == 0
        assert repr(layout.unpack(record)) == repr(whole)  # which tells True from 1


def test_none_lies_below_every_optional_value():
    assert Layout(game(MIXED).game).none < -128


def test_moves_are_numbered_in_order_and_come_back():
    layout = Layout(mixed := game(MIXED).game)
    moves = [
        (n, arguments)
        for n, action in enumerate(mixed.actions)
        for arguments in product(*(parameter.type.values for parameter in action.routine.parameters))
    ]
    numbers = [layout.move_number(*move) for move in [SETUP, *moves]]
    assert numbers == sorted(set(numbers)) and len(moves) == layout.most_moves
    assert repr(list(map(layout.move, numbers))) == repr([SETUP, *moves])


def test_a_number_that_does_not_fit_is_refused_and_not_wrapped():
    layout = Layout(huge := game(f"state x: 0..{2**70} = 0\n").game)
    with pytest.raises(Unsupported):
        layout.pack((*huge.blank[:-1], 2**64), ())
