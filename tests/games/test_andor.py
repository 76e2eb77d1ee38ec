"""The Andor base rules, played through the example fan legend."""

import json
from pathlib import Path

import pytest

from games.tabletop import Table, answer

ROOT = Path(__file__).parents[2]
LEGEND = ROOT / "examples" / "fan_legend.rules"


def table(layout="", team=("dwarf", "warrior")):
    return Table(LEGEND, team).arrange(layout)


def test_front_board_links_work_both_ways_and_arrows_lead_to_the_castle():
    board = json.loads((ROOT / "rules" / "andor" / "front_board.json").read_text("utf-8"))
    spaces = {space["id"]: space for space in board["spaces"]}
    assert (len(spaces), sum(len(space["neighbours"]) for space in spaces.values())) == (78, 2 * 157)
    assert [s for s, space in spaces.items() if space["arrow"] is None] == [0, 80, 83]
    for s, space in spaces.items():
        assert all(s in spaces[n]["neighbours"] for n in space["neighbours"])
        if space["arrow"] is not None:
            assert space["arrow"] in space["neighbours"]
            assert space["arrows_to_castle"] == spaces[space["arrow"]]["arrows_to_castle"] + 1


def test_overtime_costs_willpower_and_never_the_last_point():
    t = table("hour[dwarf] = 6; willpower[dwarf] = 4").play("walk dwarf 1; walk dwarf 2")
    assert (t["hour[dwarf]"], t["willpower[dwarf]"]) == (8, 2)
    assert list(t.moves) == ["stop dwarf"]


def test_the_first_to_end_the_day_begins_the_next():
    t = table().play("wait dwarf; end_day warrior; wait dwarf").sleep()
    assert (t["turn"], t["narrator"], t["hour[dwarf]"]) == ("warrior", "B", 0)


def test_creatures_march_by_kind_and_skip_taken_spaces():
    t = table("creature[20] = gor; creature[37] = gor; creature[67] = wardrak; creature[22] = troll").sleep()
    marched = {3: "gor", 1: "gor", 41: "gor", 13: "skral", 19: "troll", 65: "wardrak"}
    assert t.creatures == {**marched, 36: "gor"}


@pytest.mark.parametrize(
    ("team", "shields"), [(("dwarf", "warrior"), 3), (("dwarf", "warrior", "archer"), 2)]
)
def test_the_castle_falls_to_the_creature_that_finds_no_shield(team, shields):
    t = table("creature[1] = gor; creature[2] = gor", team)
    assert t["free_shields"] == shields
    assert (t.sleep()["free_shields"], t.result) == (shields - 2, None)
    assert t.arrange("creature[2] = gor; creature[4] = gor").sleep().result == "lost"


def test_a_farmer_adds_a_shield_or_dies_with_a_creature():
    t = table("at[dwarf] = 1; farmer_at[1] = 1; farmer_at[2] = 3")
    t.play("lead_farmer dwarf 1; walk dwarf 0; shelter_farmer dwarf 1; stop dwarf").sleep()
    assert (t["free_shields"], t["farmer_at[2]"]) == (4, "none")


def test_a_creature_adds_equal_dice_and_a_hero_does_not():
    t = table("at[dwarf] = 19").play("attack dwarf 19; throw dwarf: 4 4; strike_back: 4 4")
    assert t["willpower[dwarf]"] == 7 - ((2 + 8) - (3 + 4))


def test_a_helm_adds_equal_dice_and_rules_out_the_brew():
    t = table("at[dwarf] = 19; carried[dwarf, helm] = 1; carried[dwarf, brew] = 1")
    t.play("attack dwarf 19; throw_with_helm dwarf: 4 4")
    assert (t["face[dwarf]"], list(t.moves)) == (8, ["strike_back"])


def test_a_beaten_hero_loses_strength_unless_a_shield_takes_the_blow():
    t = table("at[dwarf] = 16; at[warrior] = 16; carried[warrior, shield] = 1")
    t.play("attack dwarf 16; join warrior; throw dwarf: 1 1; throw warrior: 1 1 1; strike_back: 6 6 true")
    assert (t["strength[dwarf]"], t["willpower[dwarf]"], t["fighting[dwarf]"]) == (2, 3, "false")
    assert (t["willpower[warrior]"], t["carried[warrior, damaged_shield]"]) == (7, 1)


def test_a_victory_pays_its_reward_and_moves_the_narrator():
    t = table("at[dwarf] = 19").play("attack dwarf 19; throw dwarf: 6 1; strike_back: 1 2")
    t.play("take_reward dwarf true 1; take_reward dwarf false 1")
    assert (t["carried[dwarf, gold]"], t["willpower[dwarf]"]) == (1, 8)
    assert (t["narrator"], t["turn"], t["creature[19]"]) == ("B", "warrior", "none")


def test_the_archer_shoots_from_next_door_and_the_wizard_turns_a_die():
    t = table("at[archer] = 13; at[wizard] = 16", ("archer", "wizard"))
    t.play("attack archer 16; join wizard; throw archer: 5; throw_again archer: 1; turn_die archer")
    assert t["face[archer]"] == 6
    assert "turn_die wizard" not in t.play("throw wizard: 1").moves


def test_a_well_does_not_refill_under_a_hero():
    t = table("at[dwarf] = 5; at[warrior] = 35").play("empty_well dwarf; empty_well warrior")
    assert (t["willpower[dwarf]"], t["willpower[warrior]"]) == (10, 12)
    t.play("walk dwarf 4; stop dwarf").sleep()
    assert (t["well[5]"], t["well[35]"]) == ("full_well", "dry_well")


def test_fog_lifts_only_where_a_move_ends():
    t = table().play("walk dwarf 11; walk dwarf 12; stop dwarf: fog_witch")
    assert (t["fog[11]"], t["witch_at"], t["carried[dwarf, brew]"]) == ("hidden_fog", 12, 1)


def test_a_merchant_sells_what_a_hero_can_carry():
    t = table("at[dwarf] = 71; carried[dwarf, gold] = 7").play(
        "buy_strength dwarf; buy dwarf bow; buy dwarf wineskin"
    )
    assert (t["strength[dwarf]"], t["carried[dwarf, gold]"]) == (4, 2)
    assert "buy dwarf helm" in t.moves and "buy dwarf shield" not in t.moves
    assert t.play("refresh dwarf wineskin; walk dwarf 43")["hour[dwarf]"] == 0


def test_the_ally_moves_four_spaces_an_hour_and_adds_four():
    t = table("ally_at = 0; at[warrior] = 19")
    t.play("move_ally dwarf 1; move_ally dwarf 2; move_ally dwarf 3; move_ally dwarf 19; halt_ally")
    t.play("attack warrior 19; throw warrior: 1 1 1; strike_back: 5 1")
    assert (t["hour[dwarf]"], t["foe_willpower"]) == (1, 4 - ((3 + 1 + 4) - (2 + 5)))


def test_an_event_that_shortens_the_day_lasts_one_day():
    t = table().sleep(event="9").arrange("hour[dwarf] = 9")
    assert "wait dwarf" not in t.moves
    assert "wait dwarf" in t.sleep().arrange("hour[dwarf] = 9").moves


def test_the_fan_legend_is_won_by_beating_the_skral_and_lost_at_d():
    t = table()
    for hero in ("dwarf", "warrior"):
        t.play(
            f"walk {hero} 6; walk {hero} 17; walk {hero} 16; stop {hero}" + ": fog_gold" * (hero == "dwarf")
        )
    t.play("attack dwarf 16; join warrior; throw dwarf: 6 1; throw warrior: 6 1 1; strike_back: 1 2")
    assert (t.result, t.faults) == ("won", set())
    assert table().sleep().sleep().sleep().result == "lost"


def test_the_search_wins_the_fan_legend_on_the_base_hints():
    assert answer(LEGEND, "winnable") == "yes"
