"""Cutting a routine at its rolls and choices."""

from textwrap import dedent, indent

import pytest

from inline import game
from ruleslawyer.ir.listing import Advance, Jump, Label, Pause, Run, listing

HEAD = """
state x: 0..99 = 0
event calm:
    x = 1
event wild:
    roll w: 1..2
    x = w
action go(a: 0..1):
"""


def listed(body):
    [action] = game(HEAD + indent(dedent(body), "    ").lstrip("\n") + "\n").game.actions
    return listing(action.routine)


@pytest.mark.parametrize(
    "body", ["x = a\nx += 1", "do calm\nx += 1", "for n in 1..3:\n    x += n", "if x > a:\n    x = 0"]
)
def test_code_without_decisions_is_not_cut(body):
    assert [type(step) for step in listed(body)] == [Run]


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("x = a\nroll r: 1..2\nx = r", [[]]),
        ("roll r: 1..2\nroll s: 1..2\nx = r + a\nroll u: 1..2\nx = u + s", [["a"], ["a", "r"], ["s"]]),
        ("roll r: 1..6\nchoose s in 1..6 where s <= r\nx = s", [[], ["r"]]),
        ("let b = x\ndo wild\nx += b", [["b"]]),
        ("if x > 0:\n    roll r: 1..2\n    x = r\nelse:\n    x = a", [[]]),
        ("while x < 9:\n    x += a\n    roll r: 1..2\n    x += r", [["a"], ["a"]]),
        ("for n in 1..3:\n    roll r: 1..2\n    x += r + n", [["cursor", "end", "n"]]),
        ("for n in 1..3:\n    x += n + a\n    roll r: 1..2\n    x += r", [["a", "cursor", "end"]]),
    ],
)
def test_a_pause_keeps_just_the_locals_that_are_still_needed(body, kept):
    pauses = [step for step in listed(body) if isinstance(step, Pause)]
    assert [[local.name for local in pause.kept] for pause in pauses] == kept


def test_every_jump_has_one_place_to_land():
    steps = listed("""
        for n in 1..3:
            while x < n:
                if a == 0:
                    do wild
                elif x == 0:
                    choose c in 1..2
                    x += c
    """)
    labels = [step for step in steps if isinstance(step, Label)]
    targets = {step.target for step in steps if isinstance(step, Jump)}
    targets |= {step.exit for step in steps if isinstance(step, Advance)}
    assert len(labels) == len(set(labels)) and set(labels) == targets
