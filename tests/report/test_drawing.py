from itertools import combinations
from math import dist

import pytest

import ruleslawyer
from report_games import HUNT, reported
from ruleslawyer.report.drawing import drawing
from ruleslawyer.report.maps import maps


def drawn_from(folder, text):
    report, rules = reported(folder, text)
    tie = next(finding for finding in report.result.findings if finding.kind == "tie")
    return drawing(rules.game, list(maps(rules)), tie)


def standing(drawn, frame):
    shown = (one for one in drawn.arrangements[0] if one.first <= frame <= one.last)
    return {(one.space, token.name) for one in shown for *_, token in one.tokens}


def test_pieces_and_marks_follow_the_line(tmp_path):
    drawn = drawn_from(tmp_path, HUNT)
    still = {("Hex 0", "at[ida] = 0"), ("Hex 4", "wolf = 4")}
    assert standing(drawn, 1) == still | {("Hex 5", "at[jon] = 5")}
    assert standing(drawn, 2) == still | {("Hex 2", "at[jon] = 2"), ("Hex 5", "trampled[5] = true")}
    assert (drawn.key, drawn.tied) == (2, {("Hex", 0), ("Hex", 2)})


def test_numbers_that_only_look_like_spaces_are_not_drawn(tmp_path):
    text = HUNT + "type Gold = 0..5\nstate gold: Gold = 3\ntype DenHex = 1, 3\nstate den: DenHex = 3\n"
    states = drawn_from(tmp_path, text).legend.keys()
    assert "den" in states and "gold" not in states


def test_tied_pieces_are_marked_and_crowds_are_stacked(tmp_path):
    text = (
        "board Room = {hall: {cellar}}\nenum Guard = ida, ivo\nstate at[Guard]: Room = hall\n"
        "state rat[1..9]: Room = cellar\naction wake:\n    select g in Guard\n    at[g] = cellar\n"
    )
    drawn = drawn_from(tmp_path, text)
    tokens = [
        t for one in drawn.arrangements[0] if one.first <= drawn.key <= one.last for *_, t in one.tokens
    ]
    assert sorted((token.label, token.tied) for token in tokens) == [
        ("Id", True),
        ("Iv", True),
        ("×9", False),
    ]


@pytest.mark.parametrize(
    "board",
    [
        "{1: {}}",
        "{1: {2}, 3: {4}, 5: {}}",
        "{1: {2, 3, 4, 5, 6, 7}}",
        "{1: {2, 3, 4}, 2: {3, 4}, 3: {4}}",
        "{" + ", ".join(f"{n}: {{{(n + 1) % 20}}}" for n in range(20)) + "}",
        "squares(3, 3)",
    ],
)
def test_no_two_spaces_are_drawn_on_top_of_each_other(tmp_path, board):
    (path := tmp_path / "board.rules").write_text(f"board Space = {board}\n")
    [[layer]] = (one.layers for one in maps(ruleslawyer.load(path)))
    assert layer.places.keys() == layer.board.neighbours.keys()
    assert all(dist(a, b) > 40 for a, b in combinations(layer.places.values(), 2))


def test_areas_are_drawn_within_their_hexes():
    [[hexes, areas]] = (one.layers for one in maps(ruleslawyer.load("joan-of-arc@1")))
    homes = [
        min(hexes.places, key=lambda h: dist(hexes.places[h], areas.places[a])) for a in (1, 9, 10, 11, 25)
    ]
    assert homes == [1, 5, 5, 5, 12]
