"""Holds the reference interpreter to known answers, and apart from the checker."""

import ast
import shlex
from pathlib import Path

import pytest

from reference import Game, NoStart, TooLarge

HERE = Path(__file__).parent
CONFORMANCE = HERE.parent / "conformance"
OPPOSED = [
    CONFORMANCE / "opponents" / f"{name}.rules" for name in ("blind-guess", "split-the-loot", "stones")
]
KNOWN = [
    pytest.param(path, line[2:], id=f"{path.stem}:{line[2:]}")
    for path in [*sorted((CONFORMANCE / "core").glob("*.rules")), *OPPOSED]
    for line in path.read_text("utf-8").splitlines()
    if line.startswith("#:") and not line.endswith("=> refused")
]


def flags(words, flag):
    return [words[at + 1] for at, word in enumerate(words) if word == flag]


@pytest.mark.parametrize(("path", "line"), KNOWN)
def test_known_answer(path, line):
    call, _, expected = (part.strip() for part in line.rpartition("=>"))
    verb, *words = shlex.split(call)
    game = Game(path, flags(words, "--apply"), dict(pin.split("=") for pin in flags(words, "--set")))
    if verb == "ask":
        said = set().union(*game.answers(words[0], *flags(words, "--given")).values())
        assert (said.pop() if len(said) == 1 else "depends") in expected.split("|")
        return
    wanted = [word.partition(":") for word in expected.split() if word != "clean"]
    findings = [f for f in game.findings() if f.kind != "dead" or "dead:" in expected]
    matches = [
        {f for f in findings if f.kind == kind and f.rules >= set(filter(None, names.split(",")))}
        for kind, _, names in wanted
    ]
    assert all(matches)
    assert set().union(*matches) == set(findings)


def test_only_the_parser_is_shared_with_the_checker():
    imported = set()
    for path in HERE.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    assert {name for name in imported if name.startswith("ruleslawyer")} == {
        "ruleslawyer.front.parser.parse_file",
        "ruleslawyer.front.parser.parse_fragment",
        "ruleslawyer.front.size.Meter",
    }


def kinds(tmp_path, text):
    path = tmp_path / "game.rules"
    path.write_text(text)
    return {(f.kind, *sorted(f.rules)) for f in Game(path, "all").findings()}


@pytest.mark.parametrize(("pile", "kind"), [("theirs", "loop"), ("mine", "range")])
def test_an_overflow_is_a_loop_unless_more_room_would_end_it(tmp_path, pile, kind):
    text = f"state mine: 0..3 = 0\nstate theirs: 0..3 = 0\naction a:\n    while mine < 9: {pile} += 1\n"
    assert kinds(tmp_path, text) == {(kind, "a")}


def test_every_order_of_rounds_is_tried(tmp_path):
    text = """
state pot: 0..2 = 0
state bonus: bool = false
action a when pot == 0:
    for h in 1..3 unordered:
        if h == 1: bonus = pot == 2
        else: pot += 1
"""
    assert kinds(tmp_path, text) == {("order", "a")}


def answer(tmp_path, text):
    path = tmp_path / "game.rules"
    path.write_text(text)
    return set().union(*Game(path).answers("q").values())


@pytest.mark.parametrize(
    ("die", "chance"),
    [
        ("Cube", "1/2"),
        ("Twice", "2/3"),
        ("{1..2, 1..3}", "1/3"),
        ("{1..3, 1}", "1/2"),
        ("{skewed, 1..2}", "2/5"),
        ("summed", "2/5"),
        ("braced", "2/5"),
    ],
)
def test_the_weight_of_a_face(tmp_path, die, chance):
    text = f"""
die skewed = 0, 1, 1, 3
die summed = 1..2, 1..3
die braced = {{1..2, 1..3}}
type Cube = skewed
type Twice = 1, 1, 2
state x: Cube? = none
ask q: chance x == 1 after:
    roll r: {die}
    if r == 1: x = r
"""
    assert answer(tmp_path, text) == {chance}


def test_an_endless_inner_loop_is_a_way_out_of_a_capped_loop(tmp_path):
    text = """
state pile: 0..1 = 1
action a:
    while pile > 0:
        pile += 1
        while true: pass
"""
    assert kinds(tmp_path, text) == {("range", "a")}


def test_a_stopped_play_and_an_endless_one_are_the_same_result(tmp_path):
    text = """
state x: 0..1 = 0
action a:
    for h in 1..2 unordered:
        if h == 1: x = 1 / x
        while true: pass
"""
    assert kinds(tmp_path, text) == {("range", "a")}


@pytest.mark.parametrize(
    ("old", "new", "block", "is_dead"),
    [
        ("assumed", "card", "amend", True),
        ("card", "assumed", "amend", False),
        ("assumed", "card", 'erratum fix "Reworded"', False),
        ("card", "assumed", 'erratum fix "Reworded"', True),
    ],
)
def test_only_an_erratum_keeps_the_old_heading(tmp_path, old, new, block, is_dead):
    (tmp_path / "base.rules").write_text(f'{old} "Old"\naction a: pass\n')
    text = f'import "base.rules"\n{new} "New"\n{block}:\n    action a when false: pass\n'
    assert kinds(tmp_path, text) == ({("dead", "a")} if is_dead else set())


def test_given_ignores_starting_values_and_what_is_assumed_of_them(tmp_path):
    text = """
option most: 1..3
state x: 0..3 = 0
assume most < 3
assume x > 0
ask q: highest x given x <= most
"""
    assert answer(tmp_path, text) == {"1", "2"}


def test_a_loop_is_not_blamed_for_an_endless_one_inside_it(tmp_path):
    text = """
state x: 0..1 = 0
event spin:
    while true: pass
action a:
    while x == 0:
        roll r: 0..1
        x = r
        if x == 1: do spin
"""
    assert kinds(tmp_path, text) == {("loop", "spin"), ("unbounded", "a")}


def test_errata_follow_amendments_and_a_heading_ends_with_its_block(tmp_path):
    (tmp_path / "base.rules").write_text("action a: pass\n")
    text = """
import "base.rules"
erratum fix "Reworded":
    assumed "Not printed"
    action a when false: pass
amend:
    action a: pass
action b when false: pass
"""
    assert kinds(tmp_path, text) == {("dead", "a"), ("dead", "b")}


@pytest.mark.parametrize(("rest", "differ"), [("pass", True), ("while true: pass", False)])
def test_ending_in_no_position_is_one_result_of_a_reading(tmp_path, rest, differ):
    text = f"""
reading p = u, v
state x: 0..1 = 0
action a:
    choose c in bool
    if c and p == u: x = 1 / x
    {rest}
"""
    assert (("wording", "p") in kinds(tmp_path, text)) == differ


def test_a_select_needs_no_block(tmp_path):
    assert kinds(tmp_path, "action a:\n    select s in 1..2\n") == {("tie", "a")}


def test_a_large_game_is_given_up(tmp_path):
    with pytest.raises(TooLarge):
        kinds(tmp_path, "state pad[1..40]: 0..9\n")


def test_a_game_may_have_no_start(tmp_path):
    with pytest.raises(NoStart):
        kinds(tmp_path, "state x: 0..1\nassume x > 1\n")
