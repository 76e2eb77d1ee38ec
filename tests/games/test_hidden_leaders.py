"""Hidden Leaders, move by move. Heroes are numbered as they arrive; player 1 starts."""

import pytest

from games.tabletop import Table
from ruleslawyer import api
from ruleslawyer.analysis.ask import ask
from ruleslawyer.schedule.effort import Effort

ALL_MODULES = "guardians = true; corruption = true; artifacts = true"
TWO_ICONS_UP = "set_up_modules: 1 1"


class Leaders(Table):
    """Two players after step 7, each with a hidden Army Hero. Other parameters take their first value."""

    def __init__(self, settings="", errata=(), leaders=()):
        super().__init__("hidden-leaders", (), settings, errata, leaders)
        while "keep_starting_hand" in self.moves:
            self.play("keep_starting_hand")

    def seat(self, player, *heroes, face_up="true"):
        """Adds Heroes, each written `kind` or `kind+token`."""
        for written in heroes:
            kind, _, token = written.partition("+")
            h = next(h for h in range(1, 33) if self[f"hero[{h}]"] == "none")
            self.arrange(f"hero[{h}] = {kind}; party[{h}] = {player}; face_up[{h}] = {face_up}")
            self.arrange(f"token[{h}] = {token or 'none'}")
        return self

    def winner(self, first, second):
        self.arrange(f"phase = final_count; leader[1] = {first}; leader[2] = {second}")
        return self.play("name_winner")["winner"]


def corrupted(settings="", errata=(), leaders=()):
    return Leaders(f"corruption = true; {settings}", errata, leaders).play(TWO_ICONS_UP)


def guardians_ahead(settings=""):
    table = corrupted(f"guardians = true; {settings}", leaders=["guardian_leader"] * 2)
    return table.arrange("guardian_marker = 5")


def royal_table(settings="", errata=()):
    table = Leaders(f"artifacts = true; royal_influence = true; {settings}", errata).play("set_up_modules")
    return table.play("choose_artifact: 1 treasure; choose_artifact: shoes; lay_out_royals")


@pytest.mark.parametrize(("players", "deck"), [(2, 89), (3, 93), (6, 93)])
def test_set_up_with_every_module(players, deck):
    table = Leaders(f"players = {players}; {ALL_MODULES}; random_artifacts = true").play(TWO_ICONS_UP)
    table.play(";".join(["deal_artifact"] * players))
    assert [table[name] for name in ("marker[red]", "marker[green]", "guardian_marker")] == [4, 4, 1]
    assert [table[name] for name in ("tavern", "wilderness", "harbor")] == [
        3,
        players,
        deck - 3 - 5 * players,
    ]
    assert [table[name] for name in ("graveyard[emperor]", "bag", "turn")] == [1, 16, 1]
    for s in range(1, players + 1):
        assert (table[f"hand[{s}]"], table[f"party[{s}]"], table[f"face_up[{s}]"]) == (3, s, "false")
        assert table[f"charges[{s}]"] in (2, 3)
    assert table["phase"] == "before_playing"
    assert not table.faults


def test_a_guardian_advances_only_when_performed():
    table = Leaders("guardians = true").play("set_up_modules; play_hero: army_guardian; turn_over 1")
    assert table["guardian_marker"] == 3
    table.play("draw_and_refill; end_turn; play_hero: army_hero; hide_hero: water_guardian")
    assert table["guardian_marker"] == 3


def test_burying_a_guardian_performs_one_of_two_fate_cards():
    table = Leaders("guardians = true").play("set_up_modules").seat(2, "mother")
    table.play("play_hero: army_hero; bury 3: red_back_one green_back_one green_back_one")
    assert (table["marker[red]"], table["marker[green]"], table["graveyard[mother]"]) == (4, 3, 1)


def test_the_guardian_marker_never_leads():
    table = Leaders("guardians = true").play("set_up_modules; play_hero: army_hero")
    table.arrange("guardian_marker = 9; marker[red] = 5").play("move_markers leading_marker 1")
    assert (table["marker[red]"], table["guardian_marker"]) == (6, 9)


def test_guardians_need_a_leader_and_a_clear_lead():
    def winner(second, space):
        kinds = ["base_leader", "guardian_leader" if second == "tissa" else "base_leader"]
        table = Leaders("guardians = true", leaders=kinds).arrange(f"guardian_marker = {space}")
        return table.winner("lemron", second)

    assert [winner("tissa", 5), winner("tissa", 4), winner("pavyr", 5)] == [2, 1, 1]


def test_spreading_gives_the_spreader_two_tokens_once_a_turn():
    table = corrupted().seat(2, *["army_hero"] * 5).play("spread_corruption first_spread")
    assert (table["held[1]"], table["held[2]"], table["bag"]) == (2, 1, 14)
    table.play("place_token 1: loyalty")
    assert "place_token 1" not in table.moves
    table.play("place_token 2: to_water; decline_token")
    assert table["bag"] == 15
    assert "spread_corruption second_spread" not in table.moves
    assert "spread_corruption second_spread" in table.play("discard 0; draw_and_refill; end_turn").moves


@pytest.mark.parametrize(
    ("move", "token"),
    [
        ("turn_over 3", "loyalty"),
        ("exchange_heroes 3 2", "loyalty"),
        ("take_hero 3", "none"),
        ("bury 3", "none"),
    ],
)
def test_what_becomes_of_a_token(move, token):
    table = corrupted().seat(1, "army_hero+loyalty").play(f"play_hero: army_hero; {move}")
    assert (table["token[3]"], table["bag"]) == (token, 17 if token == "none" else 16)


@pytest.mark.parametrize(
    ("answer", "buried"), [("true none", []), ("false 4 none", [4]), ("false 4 3", [3]), ("false none", [3])]
)
def test_protection_shields_or_substitutes(answer, buried):
    table = corrupted().seat(1, "army_hero+protection", "army_hero+protection")
    table.play(f"play_hero: army_hero; bury 3: {answer}")
    assert [h for h in (3, 4) if table[f"hero[{h}]"] == "none"] == buried


def test_both_uses_of_protection_clash_until_mended():
    def faults(errata):
        table = corrupted(errata=errata).seat(1, "army_hero+protection", "army_hero+protection")
        return table.play("play_hero: army_hero; bury 3: true 4").faults

    assert faults([]) == {("contradiction", "shield", "substitution")}
    assert not faults(["shield_comes_first"])


def test_an_exchange_into_the_hand_clashes_until_mended():
    def faults(errata):
        table = corrupted(errata=errata).seat(1, "army_hero+loyalty")
        return table.play("play_hero: army_hero; exchange_with_hand 3").faults

    assert faults([]) == {("contradiction", "token_returned", "token_travels")}
    assert not faults(["no_token_in_hand"])


@pytest.mark.parametrize(
    ("reading", "first", "second", "winners"),
    [
        (
            "protected_hero",
            ["water_hero+protection"],
            ["water_hero", "army_hero"],
            {"guardian_as_well": 1, "guardian_instead": 2},
        ),
        (
            "loyal_party_size",
            ["army_hero+loyalty"],
            ["army_hero", "army_hero"],
            {"counted_once": 1, "counted_twice": 2},
        ),
        (
            "changed_emperor",
            ["emperor+to_army"],
            ["water_hero", "army_hero"],
            {"still_all_four": 1, "one_faction": 2},
        ),
    ],
)
def test_readings_that_change_the_winner(reading, first, second, winners):
    for meaning, winner in winners.items():
        table = corrupted(f"{reading} = {meaning}").seat(1, *first).seat(2, *second)
        assert table.winner("lemron", "cyra") == winner


@pytest.mark.parametrize(("meaning", "winner"), [("doubled_in_both", 2), ("doubled_in_base_faction", 1)])
def test_a_loyal_guardian_changes_the_winner(meaning, winner):
    table = guardians_ahead(f"loyal_guardian = {meaning}").seat(1, "army_guardian+to_water")
    assert table.seat(2, "army_guardian+loyalty", "army_hero").winner("tissa", "ulc") == winner
    assert table.faults == {("violation", "summary_victory")}


def test_an_hourglass_artifact_waits_for_step_four():
    table = Leaders("artifacts = true").play("set_up_modules; choose_artifact: 1 antler; choose_artifact")
    assert "use_artifact" not in table.moves
    table.play("discard 1; draw_and_refill; use_artifact")
    assert (table["charges[1]"], table["tokens_in_box"]) == (1, 15)


@pytest.mark.parametrize(
    ("meaning", "still_there"), [("one_card_matches", "false"), ("all_cards_match", "true")]
)
def test_one_match_among_two_cards(meaning, still_there):
    table = royal_table(f"right_guess = {meaning}")
    table.play("use_artifact: wild_queen 0; look_at_hero; use_artifact: wild_queen 1")
    assert table["in_row[wild_queen]"] == still_there


@pytest.mark.parametrize("errata", [[], ["empty_row"]])
def test_the_fifth_token_finds_the_row_empty(errata):
    table = royal_table(errata=errata)
    for royal in ("funded_queen", "wild_queen", "street_queen"):
        table.play(f"use_artifact: {royal} 1; look_at_hero")
    table.play("discard 0; draw_and_refill; end_turn; use_artifact: 1; look_at_hero; use_artifact")
    assert (("gap", "guess_for_royal") in table.faults) == (not errata)


def test_saved_questions_get_their_expected_answers():
    rules = api.load("hidden-leaders")
    expected = [q for name in rules.questions if (q := api.typed(rules, name)).expect]
    assert len(expected) == 11
    for question in expected:
        assert ask(question, Effort(workers=0)).answer == question.expect, question.name
