"""Im Bann von Choranat: the cards played out on the table."""

from functools import partial

import pytest

from games.tabletop import Table, answer

ALL = ("ice_demon", "guardian", "nomad", "rune_mistress")
PAIR = ("ice_demon", "guardian")
SWITCHES = ("creatures", "stones", "herbs", "berries", "farmers", "mirrors")
HARD = "hard = true;" + "".join(f"hard_{switch} = true;" for switch in SWITCHES)
NO_CHORES = "group_gold = 0; stones_to_place = 0; letters_to_roll = 0;"
ON_THE_CIRCLE = "".join(f"mirror[{hero}] = on_crest; hidden_crests[{hero}] = 0;" for hero in ALL)


def table(layout="", team=PAIR, settings="", errata=()):
    return Table("choranat", team, settings, errata).arrange(NO_CHORES + layout)


def piles(t):
    return sorted((t[f"pile[{p}]"], t[f"pile_at[{p}]"]) for p in range(1, 25) if t[f"pile[{p}]"] != "none")


def spaces_of(t, kind):
    return [s for s, creature in t.creatures.items() if creature == kind]


def test_set_up():
    t = Table("choranat", ALL)
    assert spaces_of(t, "gor") == [26, 37, 47, 55, 57]
    assert spaces_of(t, "skral") == [27, 42, 49, 59, 66]
    assert spaces_of(t, "troll") == [44, 60, 69]
    assert {(t[f"at[{hero}]"], t[f"strength[{hero}]"], t[f"willpower[{hero}]"]) for hero in ALL} == {
        (72, 2, 7)
    }
    assert [t[f"farmer_at[{f}]"] for f in (1, 2, 3)] == [52, 24, 40]
    assert (t["group_gold"], t["free_shields"], t["takuri_at"], t["sabri_at"]) == (3, 1, 72, 72)
    berries = [("moon_berry", s) for s in (15, 30, 66)]
    assert piles(t) == [("hidden_herb", 84)] * 2 + berries + [("wineskin", 83)]


def test_hard_set_up():
    t = Table("choranat", ALL, HARD)
    assert (spaces_of(t, "skral"), spaces_of(t, "troll")) == ([27, 42, 49, 61, 66], [44, 60, 68])
    berries = [("moon_berry", s) for s in (15, 22, 30, 49, 58, 66)]
    assert piles(t) == [("hidden_herb", 84)] * 3 + berries + [("wineskin", 83)]


def test_rune_stones_go_to_rolled_spaces_and_letters():
    t = Table("choranat", ("guardian", "rune_mistress"), errata=["all"]).play("take_share guardian 3")
    t.play("place_stone: 1 6; place_stone: 2 3; place_stone: 6 6")
    t.play("roll_letter: 4; roll_letter: 5; roll_letter: 1; roll_letter: 6").sleep().play("place_stone: 3 4")
    assert [s for item, s in piles(t) if item == "hidden_rune"] == [16, 23, 34, 66]
    assert [letter for letter in "BDEFH" if t[f"stones_on[{letter}]"]] == ["F", "H"]


def test_farmers_reach_83_only_over_an_ice_bridge():
    t = table().sleep().arrange("at[ice_demon] = 64; farmer_at[1] = 64; farmer_at[3] = 64")
    t.play("lead_farmer ice_demon 1; lead_farmer ice_demon 3")
    assert not [move for move in t.moves if move.endswith(" 83")]
    t.play("build_bridge 64; cross_bridge ice_demon 83; stop ice_demon; deliver_farmers")
    assert t["task_done[ice_demon]"] == "true"
    assert t.sleep()["ice_bridge[64]"] == "false"


def test_the_takuri_pays_a_step_of_strength_for_each_herb():
    t = table("takuri_age = 2").play("send_takuri; ready_flute; call_takuri guardian: 2")
    assert "deliver_herbs" not in t.moves
    t.play("ready_flute; send_takuri; ready_flute; call_takuri guardian: 3; deliver_herbs; use_feather")
    t.play("end_day ice_demon; wait guardian; wait guardian; wait guardian")
    assert (t["takuri_age"], t["hour[guardian]"], t["willpower[guardian]"]) == (0, 9, 7)


@pytest.mark.parametrize(("reading", "done"), [("laid_down_counts", True), ("all_three_carried", False)])
def test_the_third_stone_does_not_fit_on_her_board(reading, done):
    t = table("witch_at = 72; pile[9] = green_rune; pile_at[9] = 72", ALL, f"{HARD} third_stone = {reading}")
    t.arrange(
        "pile_size[9] = 1; carried[rune_mistress, blue_rune] = 1; carried[rune_mistress, yellow_rune] = 1"
    )
    assert "pick_up rune_mistress 9" not in t.moves
    assert ("deliver_stones" in t.moves) == done


def test_a_crest_shows_its_orange_effect_until_its_hero_has_done_a_task():
    effects = "orange[upper_left] = slow_steps; grey[upper_left] = quick_steps"
    t = table(
        "fire = upper_left; crest[upper_left] = guardian; hidden_crests[guardian] = 0", settings=effects
    )
    assert t.play("walk ice_demon 18; stop ice_demon")["hour[ice_demon]"] == 2
    t.arrange("hour[guardian] = 7").play("wait guardian; wait ice_demon; wait guardian; wait ice_demon")
    t.play("wait guardian; wait ice_demon; end_day guardian: 3")
    assert (t["ordeal[guardian]"], t["strength[guardian]"], t["marked[guardian]"]) == ("long_day", 4, 4)
    assert t.play("walk ice_demon 14; walk ice_demon 2")["hour[ice_demon]"] == 6


def duel(hero, space, errata=()):
    layout = f"turn = {hero}; at[{hero}] = {space}; mirror[{hero}] = on_board; ordeal[{hero}] = long_day"
    return table(f"{layout}; marked[{hero}] = 4; minus[{hero}] = 3", ALL, errata=errata)


@pytest.mark.parametrize(
    ("hero", "space", "throw", "answer", "lead"),
    [
        ("ice_demon", 50, "4", "1", (2 + 4) - (1 + 1)),
        ("guardian", 62, "2 6", "", (2 + 6) - (1 + 2)),
        ("nomad", 65, "5", "", (2 + 5) - (1 + 2)),
        ("rune_mistress", 25, "3 1", "6", (2 + 5) - (1 + 6)),
    ],
)
def test_each_mirror_throws_in_its_own_way(hero, space, throw, answer, lead):
    t = duel(hero, space).play(f"face_mirror {hero}")
    assert not [move for move in t.moves if move.startswith("join")]
    t.play(f"throw {hero}: {throw}; strike_back: {answer}")
    assert (t["foe_willpower"], t[f"willpower[{hero}]"]) == (7 - lead, 7)


def test_the_last_mirror_brings_the_ban_and_four_tamings_win():
    t = duel("guardian", 62, ["all"]).arrange(
        ON_THE_CIRCLE + "mirror[guardian] = on_board; strength[guardian] = 9"
    )
    t.play("face_mirror guardian; throw guardian: 6 1; strike_back")
    assert (t["ban_read"], t["narrator"]) == ("true", "A")
    ordeals = ("lone_victory", "long_day", "swift_victory", "two_wells")
    for hero, space, ordeal in zip(ALL, (1, 10, 14, 20), ordeals, strict=True):
        t.arrange(
            f"at[{hero}] = {space}; strength[{hero}] = 9; ordeal[{hero}] = {ordeal}; task_done[{hero}] = true"
        )
    one_round = "".join(f"throw {hero};" for hero in ALL) + "strike_back"
    t.play(f"tame nomad; join ice_demon; join guardian; join rune_mistress; {one_round}")
    t.play(";".join([f"fight_on; {one_round}"] * 3))
    assert (t["narrator"], t.result, t.faults) == ("N", "won", set())


def at_n_with_a_figure_left(errata):
    done = "task_done[ice_demon] = true; task_done[guardian] = true; ordeal[ice_demon] = long_day"
    return table(
        f"{done}; ordeal[guardian] = two_wells; mirror[nomad] = on_crest; narrator = N", errata=errata
    )


def eleventh_slot(errata):
    t = table(
        "hidden_crests[ice_demon] = 0; overtime_today[ice_demon] = 3; strength[ice_demon] = 9", errata=errata
    )
    return t.arrange("while_face_up[ice_demon, long_day] = 3").play("end_day ice_demon")


def taming_with_two(errata):
    t = table(ON_THE_CIRCLE + "ban_read = true; at[ice_demon] = 14", errata=errata)
    t.arrange("ordeal[ice_demon] = long_day; ordeal[guardian] = two_wells")
    return t.play("tame ice_demon; throw ice_demon; strike_back")


def lone_swift_victory(errata):
    t = table("hidden_crests[guardian] = 0; turn = guardian; at[guardian] = 26", errata=errata)
    return t.play("attack guardian 26; throw guardian: 6 6; strike_back: 1 2")


def joint_swift_victory(errata):
    t = table("hidden_crests[guardian] = 0; hidden_crests[ice_demon] = 0", errata=errata)
    t.arrange("at[guardian] = 26; at[ice_demon] = 26").play("attack ice_demon 26; join guardian")
    return t.play("throw ice_demon: 4; throw guardian: 6 6; strike_back: 1 2")


def nomad_without_dice(errata):
    used = "".join(f"powder_used[{p}] = true;" for p in ("foresight", "banning", "meditation", "weakening"))
    return duel("nomad", 65, errata).arrange(used).play("face_mirror nomad; throw nomad; strike_back")


def rubble_under_two(errata):
    t = duel("guardian", 62, errata).arrange(
        ON_THE_CIRCLE + "mirror[guardian] = on_board; strength[guardian] = 9"
    )
    return t.arrange("at[nomad] = 14; at[ice_demon] = 14").play(
        "face_mirror guardian; throw guardian: 6 1; strike_back"
    )


def equal_letters(errata):
    return table("letters_to_roll = 3", ALL, errata=errata).play("roll_letter: 4; roll_letter: 5")


def crest_turned_between_two_wells(errata):
    t = table("at[guardian] = 5", errata=errata).play("empty_well guardian")
    return t.arrange("hidden_crests[guardian] = 0; at[guardian] = 35").play("empty_well guardian")


def under_the_fire(effects, errata, layout=""):
    crest = "fire = upper_left; crest[upper_left] = guardian; hidden_crests[guardian] = 0"
    return table(f"{crest}; {layout}", settings=effects, errata=errata)


def odd_step(errata):
    t = under_the_fire("grey[upper_left] = quick_steps", errata, "ordeal[guardian] = long_day")
    t.play("walk ice_demon 18; walk ice_demon 14; stop ice_demon")
    assert (t["hour[ice_demon]"], t.faults) == (1, set())
    return t.play("walk guardian 18; stop guardian")


def last_willpower_point(errata):
    return under_the_fire("orange[upper_left] = tiring_steps", errata, "willpower[ice_demon] = 1")


def wineskin_under(curse, errata):
    t = under_the_fire(f"orange[upper_left] = {curse}", errata, "carried[ice_demon, wineskin] = 1")
    return t.play("refresh ice_demon wineskin")


def victory_after_the_ban(errata):
    t = table("ban_read = true; at[ice_demon] = 26; strength[ice_demon] = 9", errata=errata)
    return t.play("attack ice_demon 26; throw ice_demon; strike_back")


def first_farmer_at_the_castle(errata):
    return table("at[ice_demon] = 0; farmer_at[1] = 0", errata=errata)


def feather_on_a_hard_day(errata):
    return table("feather = feather_in_use; in_force[19] = true; hour[ice_demon] = 8", errata=errata)


def guardian_with_a_helm(errata):
    t = duel("guardian", 62, errata).arrange("carried[guardian, helm] = 1").play("face_mirror guardian")
    return t.play("throw guardian: 4 4" if errata else "throw guardian: 4 4 true")


def foresight_on_a_mirror(errata):
    return duel("nomad", 65, errata).arrange("on_sabri[foresight] = false").play("face_mirror nomad")


@pytest.mark.parametrize(
    ("situation", "fault"),
    [
        (at_n_with_a_figure_left, ("contradiction", "legend_goal", "bad_ending")),
        (eleventh_slot, ("range", "mark_strength")),
        (taming_with_two, ("gap", "mirror_strength")),
        (lone_swift_victory, ("tie", "mark_victory")),
        (joint_swift_victory, ("tie", "credit_victory")),
        (nomad_without_dice, ("gap", "nomads_mirror_die")),
        (rubble_under_two, ("violation", "one_hero_on_rubble")),
        (equal_letters, ("violation", "one_stone_a_letter")),
        (crest_turned_between_two_wells, ("gap", "day_counts")),
        (odd_step, ("gap", "last_step_hours")),
        (last_willpower_point, ("gap", "may_pay")),
        (partial(wineskin_under, "tiring_steps"), ("gap", "steps_from")),
        (partial(wineskin_under, "slow_steps"), ("gap", "steps_from")),
        (victory_after_the_ban, ("gap", "next_quarter")),
        (first_farmer_at_the_castle, ("gap", "bound_for_the_tower")),
        (feather_on_a_hard_day, ("contradiction", "hard_overtime", "free_overtime")),
        (guardian_with_a_helm, ("gap", "die_left_over")),
        (foresight_on_a_mirror, ("contradiction", "any_foe_first", "mirror_throws_second")),
    ],
)
def test_a_printed_fault_shows_and_the_errata_mend_it(situation, fault):
    assert situation(()).faults == {fault}
    assert situation(["all"]).faults == set()


@pytest.mark.parametrize(
    ("orange", "rules"),
    [("slow_steps", ("slow", "hour_at_most")), ("tiring_steps", ("tiring", "hour_or_willpower"))],
)
def test_a_lasting_grey_effect_clashes_with_the_orange_one(orange, rules):
    effects = f"grey_lasts = for_good; orange[upper_left] = {orange}; grey[lower_left] = willing_steps"
    t = under_the_fire(effects, (), "crest[lower_left] = ice_demon; ordeal[ice_demon] = long_day")
    assert t.faults == {("contradiction", *rules)}


@pytest.mark.parametrize(("errata", "result"), [((), None), (["all"], "lost")])
def test_the_hard_task_loses_a_farmer_at_the_first_sunrise(errata, result):
    t = table(settings=HARD, errata=errata).sleep()
    assert (t["farmer_at[2]"], t["creature[24]"], t.result) == ("none", "skral", result)


@pytest.mark.parametrize(
    ("question", "expected"),
    [("card_count", "yes"), ("creatures_start_apart", "yes"), ("pair_among_first_stones", "3/5")],
)
def test_saved_questions(question, expected):
    assert answer("choranat", question) == expected
