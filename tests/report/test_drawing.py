from itertools import combinations
from math import dist

import pytest

import ruleslawyer
from report_games import HUNT, reported
from ruleslawyer.bench import Bench
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.report.drawing import Pieces
from ruleslawyer.report.maps import maps


def drawn_from(folder, text, kind="tie", **options):
    report, rules = reported(folder, text, **options)
    found = next(finding for finding in report.result.findings if finding.kind == kind)
    return Pieces(Phrasebook(rules.game), Bench(rules.game), list(maps(rules))).drawing(found)


def standing(drawn):
    return {token.name for *_, token in drawn.tokens[0]}


def test_pieces_and_marks_are_named_in_game_words(tmp_path):
    drawn = drawn_from(tmp_path, HUNT)
    pieces = {"Ida is on hex 0.", "Jon is on hex 2.", "The wolf is on hex 4."}
    assert standing(drawn) == pieces | {"“trampled” applies to hex 5."}
    assert drawn.tied == {("Hex", 0), ("Hex", 2)}


def test_the_map_shows_the_middle_of_the_move_that_fails(tmp_path):
    text = HUNT.replace("    select h", "    wolf = 3\n    select h").replace(
        "    prey = h\n", "    wolf = h\n", 1
    )
    assert "The wolf is on hex 3." in standing(drawn_from(tmp_path, text))


@pytest.mark.parametrize(("option", "is_drawn"), [("joins[kim]", False), ("joins[jon]", True)])
def test_a_piece_that_the_settings_leave_out_is_drawn_only_if_it_takes_part(tmp_path, option, is_drawn):
    text = HUNT.replace("ida, jon", "ida, jon, kim").replace("jon: 5", "jon: 5, kim: 3")
    text += "option joins[Scout]: bool\n"
    text = text.replace("for s in Scout)", "for s in Scout if s != kim)")
    settings = {f"joins[{name}]": "true" for name in ("ida", "jon", "kim")} | {option: "false"}
    drawn = drawn_from(tmp_path, text, settings=settings)
    assert "Jon is on hex 2." in standing(drawn)
    assert ("Kim is on hex 3." in standing(drawn)) == is_drawn == (not drawn.absent)


def test_numbers_that_only_look_like_spaces_are_not_drawn(tmp_path):
    text = HUNT + "type Gold = 0..5\nstate gold: Gold = 3\ntype DenHex = 1, 3\nstate den: DenHex = 3\n"
    states = {token.state for token in drawn_from(tmp_path, text).legend}
    assert "den" in states and "gold" not in states


def test_tied_pieces_are_marked_and_crowds_are_stacked(tmp_path):
    text = (
        "board Room = {hall: {cellar}}\nenum Guard = ida, ivo\nstate at[Guard]: Room = hall\n"
        "state rat[1..9]: Room = cellar\naction wake:\n    select g in Guard\n    at[g] = cellar\n"
    )
    drawn = drawn_from(tmp_path, text)
    tokens = [token for *_, token in drawn.tokens[0]]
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
