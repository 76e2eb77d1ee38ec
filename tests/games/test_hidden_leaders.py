"""Hidden Leaders, move by move. Places 1 to 3 are the Tavern, and Heroes take the next as they arrive."""

import pytest

import ruleslawyer
from games.tabletop import Table, answer

ALL_MODULES = "guardians = true; corruption = true; artifacts = true"
MENDS = ["marker_stops", "shield_comes_first", "no_token_in_hand", "empty_row"]  # one game to compile
TWO_ICONS_UP = "fill_bag: 1 1"


class Leaders(Table):
    """After step 7, with hidden Army Heroes on 4 and 5. Parameters default to their first value."""

    def __init__(self, settings="", errata=()):
        super().__init__("hidden-leaders", (), settings, errata)
        while "keep_starting_hand 1" in self.moves:
            self.play("keep_starting_hand 1")

    def lay(self, row, index, card):
        return self.arrange(
            f"{row}.card[{index}, 1] = {card}; {row}.size[{index}] = 1; ({row} length)[{index}] = 1"
        )

    def seat(self, player, *heroes, face_up="true"):
        """Adds Heroes, each written `kind` or `kind+token`."""
        for written in heroes:
            kind, _, token = written.partition("+")
            h = next(h for h in range(4, 37) if not self[f"hero.size[{h}]"])
            self.lay("hero", h, kind).arrange(f"in_front_of[{h}] = {player}; face_up[{h}] = {face_up}")
            if token:
                self.lay("token", h, token)
                self.arrange(f"bag[{token}] = {self[f'bag[{token}]'] - 1}; bag.size = {self['bag.size'] - 1}")
        return self

    def perform(self, effect, kind="army_hero"):
        self.arrange(f"held.card[{self['turn.p']}, 1] = {kind}")
        return self.play(f"play_hero {kind}; perform; {effect}")

    def finish_turn(self):
        self.play("end_step_one")
        while "draw_from_harbor" in self.moves:
            self.play("draw_from_harbor")
        return self.play("discard_down")

    def winner(self, first, second):
        self.lay("leader", 1, first).lay("leader", 2, second)
        self.arrange("turn = none; game = final_count; flow in play = game")
        return self.play("final_count")["(winner)"]


def corrupted(settings="", errata=()):
    return Leaders(f"corruption = true; {settings}", errata).play(TWO_ICONS_UP)


def with_artifacts(first, settings="", errata=()):
    table = Leaders(f"artifacts = true; {settings}", errata)
    return table.play(f"choose_artifact: 1 {first}; choose_artifact: shoes")


def royal_table(settings="", errata=()):
    return with_artifacts("treasure", f"royal_influence = true; {settings}", errata).play("sub_step_c")


@pytest.mark.parametrize(("players", "deck"), [(2, 89), (3, 93), (6, 93)])
def test_set_up_with_every_module(players, deck):
    table = Leaders(f"players = {players}; {ALL_MODULES}; random_artifacts = true").play(TWO_ICONS_UP)
    table.play(";".join(["deal_artifact"] * players))
    assert [table[name] for name in ("marker[red]", "marker[green]", "guardian_marker")] == [4, 4, 1]
    assert (table["wilderness.size"], table["harbor.size"]) == (players, deck - 3 - 5 * players)
    assert [table[name] for name in ("graveyard[emperor]", "bag.size", "turn.p")] == [1, 16, 1]
    for s in range(1, players + 1):
        assert table[f"held.size[{s}]"] == 3
        assert (table[f"in_front_of[{s + 3}]"], table[f"face_up[{s + 3}]"]) == (s, "false")
        assert table[f"charges.size[{s}]"] in (2, 3)
    assert table["turn"] == "choosing"
    assert not table.faults


def test_a_guardian_advances_only_when_performed():
    table = Leaders("guardians = true").perform("turn_over 4", "army_guardian")
    assert table["guardian_marker"] == 3
    table.finish_turn().play("end_turn").arrange("held.card[2, 2] = water_guardian").perform("hide_hero 1")
    assert (table["hero.card[8, 1]"], table["guardian_marker"]) == ("water_guardian", 3)


def test_the_guardian_marker_leaves_the_track_until_mended():
    def played(errata):
        table = Leaders("guardians = true", errata).arrange("guardian_marker = 11")
        return table.perform("turn_over 4", "army_guardian")

    assert played([]).faults == {("range", "advance_marker")}
    mended = played(MENDS)
    assert (mended["guardian_marker"], mended.faults) == (12, set())


def test_burying_a_guardian_performs_one_of_two_fate_cards():
    table = Leaders("guardians = true").seat(2, "mother")
    table.perform("bury 6: red_back_one green_back_one green_back_one")
    assert (table["marker[red]"], table["marker[green]"], table["graveyard[mother]"]) == (4, 3, 1)
    assert table["fate_deck.size"] == 6


def test_the_guardian_marker_never_leads():
    table = Leaders("guardians = true").arrange("guardian_marker = 9; marker[red] = 5")
    table.perform("move_markers leading_marker 1")
    assert (table["marker[red]"], table["guardian_marker"]) == (6, 9)


def test_guardians_need_a_leader_and_a_clear_lead():
    def winner(second, space):
        return Leaders("guardians = true").arrange(f"guardian_marker = {space}").winner("lemron", second)

    assert [winner("tissa", 5), winner("tissa", 4), winner("pavyr", 5)] == [2, 1, 1]


def test_spreading_gives_the_spreader_two_tokens_once_a_turn():
    table = corrupted().seat(2, *["army_hero"] * 5).play("spread_corruption first_spread")
    assert (table["tokens_held.size[1]"], table["tokens_held.size[2]"], table["bag.size"]) == (2, 1, 14)
    table.play("place_token 1 4")
    assert "place_token 1 4" not in table.moves
    table.play("place_token 1 5; decline_token 1")
    assert table["bag.size"] == 15
    assert "spread_corruption second_spread" not in table.moves
    table.play("discard 1").finish_turn().play("end_turn")
    assert "spread_corruption second_spread" in table.moves


@pytest.mark.parametrize(
    ("move", "token"),
    [
        ("turn_over 6", "loyalty"),
        ("exchange_heroes 6 5", "loyalty"),
        ("take_hero 6", "none"),
        ("bury 6", "none"),
    ],
)
def test_what_becomes_of_a_token(move, token):
    table = corrupted().seat(1, "army_hero+loyalty").perform(move)
    assert (table["token.card[6, 1]"], table["bag.size"]) == (token, 16 if token == "none" else 15)


@pytest.mark.parametrize(
    ("reply", "buried"), [("true none", []), ("false 7 none", [7]), ("false 7 6", [6]), ("false none", [6])]
)
def test_protection_shields_or_substitutes(reply, buried):
    table = corrupted().seat(1, "army_hero+protection", "army_hero+protection").perform(f"bury 6: {reply}")
    assert [h for h in (6, 7) if not table[f"hero.size[{h}]"]] == buried


def test_both_uses_of_protection_clash_until_mended():
    def faults(errata, reply):
        table = corrupted(errata=errata).seat(1, "army_hero+protection", "army_hero+protection")
        return table.perform(f"bury 6: {reply}").faults

    assert faults([], "true 7") == {("contradiction", "shield", "substitution")}
    assert not faults(MENDS, "true")


def test_an_exchange_into_the_hand_clashes_until_mended():
    def faults(errata):
        return corrupted(errata=errata).seat(1, "army_hero+loyalty").perform("exchange_with_hand 6 1").faults

    assert faults([]) == {("contradiction", "token_returned", "token_travels")}
    assert not faults(MENDS)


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
            ["emperor+to_tribes"],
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
    table = corrupted(f"guardians = true; loyal_guardian = {meaning}").arrange("guardian_marker = 5")
    table.seat(1, "army_guardian+to_water").seat(2, "army_guardian+loyalty", "army_hero")
    assert table.winner("tissa", "ulc") == winner
    assert not table.faults


def test_an_hourglass_artifact_waits_for_step_four():
    table = with_artifacts("antler")
    assert "use_artifact" not in table.moves
    table.play("discard 1").finish_turn().play("use_artifact")
    assert (table["charges.size[1]"], table["token_box.size"]) == (1, 15)


@pytest.mark.parametrize(("meaning", "left"), [("one_card_matches", 0), ("all_cards_match", 1)])
def test_one_match_among_two_cards(meaning, left):
    table = royal_table(f"right_guess = {meaning}")
    table.play("use_artifact: wild_queen water army_hero; turn_over 4")
    table.play("use_artifact: wild_queen water army_hero water_hero")
    assert table["royal_row[wild_queen]"] == left


@pytest.mark.parametrize(("meaning", "cards"), [("before_the_ability", 4), ("after_the_ability", 3)])
def test_whether_the_ability_can_use_the_card_that_is_won(meaning, cards):
    table = royal_table(f"guess_timing = {meaning}").play("use_artifact")
    assert (table["effect"], table["held.size[1]"]) == ("effect_due", cards)


@pytest.mark.parametrize("errata", [[], MENDS])
def test_the_fifth_token_finds_the_row_empty(errata):
    table = royal_table(errata=errata)
    for royal in ("funded_queen", "wild_queen", "street_queen"):
        table.play(f"use_artifact: {royal} water water_hero; look_at_hero 5")
    table.play("discard 0; end_step_one; discard_down; discard_down; discard_down; end_turn")
    table.play("use_artifact: water water_hero; look_at_hero 5; use_artifact")
    assert (("gap", "guess_for_royal") in table.faults) == (not errata)


@pytest.mark.parametrize(
    ("question", "expected"),
    [("leader_tables_agree", "yes"), ("longest_redirection", "3")],
)
def test_saved_questions(question, expected):
    assert answer("hidden-leaders", question) == expected


def test_the_first_edition_does_not_stand_in():
    assert ruleslawyer.load("hidden-leaders").game.seats
