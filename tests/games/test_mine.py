"""Liberating the Mine: the cards played out on the table, the saved questions, and Varkur's soft-lock."""

import pytest

import ruleslawyer
from games import tabletop
from ruleslawyer.analysis.ask import ask
from ruleslawyer.analysis.check import check
from ruleslawyer.analysis.verdicts import Found
from ruleslawyer.api import typed
from ruleslawyer.schedule.effort import Effort


class Table(tabletop.Table):
    def __init__(self, *errata, team=("dwarf", "warrior", "archer"), **readings):
        super().__init__(
            "mine", team, ";".join(f"{name}={value}" for name, value in readings.items()), errata
        )

    def arrange(self, text):
        """Also skips what is left of the set-up, and gives the dwarf the turn."""
        return super().arrange(f"tokens_to_scatter=0; group_gold=0; turn=dwarf; {text}")

    def play(self, *moves):
        return super().play(";".join(moves))

    def things_on(self, space):
        piles = (name.removeprefix("pile_at") for name in self.cells if name.startswith("pile_at["))
        return sorted({self[f"pile{p}"] for p in piles if self[f"pile_at{p}"] == space} - {"none"})

    def sunrise(self):
        self.arrange("asleep[dwarf]=true; asleep[warrior]=true; asleep[archer]=true")
        return self.play("sun_rises", *["breathe_fire: 1"] * 3, "creatures_march", "new_day")


def test_the_set_up_follows_cards_a1_to_a4():
    table = Table()
    assert table.things_on(27) == ["bow", "helm", "shield", "wineskin"]
    assert table.things_on(15) == table.things_on(34) == ["gold"]
    stones = [s for s in range(72) if "hidden_stone" in table.things_on(s)]
    assert len(stones) == 7 and not {0, 2, 3, 4} & set(stones)
    assert [table[f"tiles[{s}]"] for s in (6, 10, 28, 35, 41, 43)] == [3, 2, 2, 2, 2, 2]
    assert [table[name] for name in ("rock_at[1]", "rock_at[2]", "creature[6]", "ally_at")] == [
        21,
        21,
        "troll",
        40,
    ]
    team = ("dwarf", "warrior", "archer")
    assert {(table[f"at[{h}]"], table[f"strength[{h}]"]) for h in team} == {(60, 2)}
    assert sum(table[f"carried[{h}, damaged_shield]"] for h in team) == 2
    table.play(*["scatter_token: 4 5"] * 5, *["scatter_token: 6 2"] * 2, "take_share dwarf 5")
    assert (table.things_on(45), table.things_on(62)) == (["hidden_rune"], ["hidden_herb"])
    assert f"end_day {table['turn']}" in table.moves


def test_tiles_stop_a_hero_and_act_one_after_the_other():
    table = Table().arrange("at[dwarf]=38").play("walk dwarf 41")
    assert list(table.moves) == ["activate_tile"]
    table.play("activate_tile: gor_41_skral_32", "activate_tile: herb_61")
    assert (table["creature[41]"], table["creature[32]"], table.things_on(61)) == (
        "gor",
        "skral",
        ["hidden_herb"],
    )


def test_a_creature_at_the_exit_costs_a_letter_and_a_skral_the_legend():
    table = Table().arrange("creature[1]=gor").sunrise()
    assert (table["n_token"], table["creature[0]"], table.result) == ("M", "none", None)
    table.arrange("creature[1]=skral; phase=marching").play("creatures_march")
    assert table.result == "lost"


def test_an_eliminated_hero_leaves_everything_behind():
    table = Table().arrange("at[dwarf]=20; willpower[dwarf]=3; carried[dwarf, gold]=4; shaft=20")
    table.arrange("carried[dwarf, damaged_shield]=0; carried[dwarf, helm]=1").play("breathe_fire: 3")
    table.play(*["leave_belongings"] * 3)
    assert (table["eliminated[dwarf]"], table.things_on(20)) == ("true", ["gold", "helm"])


def test_card_b_strikes_only_heroes_above_the_parchment():
    table = (
        Table()
        .sunrise()
        .arrange("creature[45]=gor; willpower[dwarf]=9; willpower[warrior]=8; phase=marching")
    )
    table.play("creatures_march", "read_parchment: 8")
    assert (table["willpower[dwarf]"], table["willpower[warrior]"], table["ally_at"]) == (1, 8, "none")


def test_poison_kills_without_reward_or_narrator_step():
    table = Table().arrange(
        "creature[60]=skral; skrals_placed=1; carried[dwarf, poison]=1; strength[dwarf]=3"
    )
    table.play("attack dwarf 60", "throw dwarf: 6", "use_poison dwarf poison")
    table.arrange("foe_roll=2").play("strike_back")  # 9 against 8
    assert (table["skrals_defeated"], table["narrator"], table["spoils"]) == (1, "A", 0)
    assert table["carried[dwarf, half_poison]"] == 1


def test_card_f_example_black_12_and_red_5_is_space_17():
    table = Table().arrange("rockfalls_due=6; creature[17]=skral; skrals_placed=1; rock_bag[7]=1")
    table.play("drop_rock: 12 5 7")
    assert (table["rock_at[3]"], table["creature[17]"], table["skrals_defeated"]) == (17, "none", 1)


@pytest.mark.parametrize(
    ("reading", "willpower", "creature"), [("as_well", 2, "none"), ("instead", 7, "gor")]
)
def test_the_two_readings_of_special_case_2(reading, willpower, creature):
    table = Table(special_case_2=reading).arrange(
        "rockfalls_due=6; creature[17]=gor; ally_at=17; at[dwarf]=17"
    )
    table.arrange("rock_bag[5]=1").play("drop_rock: 12 5 5")
    assert (table["willpower[dwarf]"], table["creature[17]"], table["rock_at[3]"]) == (
        willpower,
        creature,
        "none",
    )


def test_rockfall_stops_fire_heroes_and_creatures_until_it_is_cleared():
    table = Table("all").arrange(
        "at[dwarf]=29; at[warrior]=17; creature[29]=gor; shaft=30; rock_value[1]=2; rock_value[2]=5"
    )
    table.play("breathe_fire: 6 false")
    assert (table["willpower[dwarf]"], table["willpower[warrior]"]) == (1, 7)
    assert table.sunrise()["creature[29]"] == "gor"
    assert "walk dwarf 21" not in table.arrange("turn=dwarf").moves
    table.play("dig dwarf 21", "throw dwarf: 5", "strike_back: true true")
    assert "walk dwarf 21" in table.arrange("turn=dwarf").moves


def test_picking_up_a_stone_breathes_fire_and_turning_it_over_does_not():
    table = Table().arrange("at[dwarf]=13").play("turn_over dwarf 1: stone_4")
    assert table["shaft"] == "none"
    assert list(table.play("pick_up dwarf 1").moves) == ["breathe_fire"]


@pytest.mark.parametrize(("face", "lair"), [(1, 11), (2, 11), (3, 27), (4, 27), (5, 6), (6, 6)])
def test_the_die_picks_varkurs_hiding_place(face, lair):
    table = Table().arrange("skrals_seen=3; skrals_placed=3").play(f"find_varkur: {face}")
    assert (table["lair"], table.things_on(lair), table[f"creature[{lair}]"]) == (lair, [], "none")


def test_the_lake_needs_14_willpower_and_the_armoury_bare_hands():
    table = Table().arrange("lair=11; at[dwarf]=11; willpower[dwarf]=13")
    assert "attack_varkur dwarf" not in table.moves
    assert "attack_varkur dwarf" in table.arrange("willpower[dwarf]=14").moves
    table.arrange("lair=27; at[dwarf]=27; carried[dwarf, helm]=1")
    table.arrange("at[archer]=68; at[warrior]=68; carried[warrior, bow]=1")
    assert set(table.play("attack_varkur dwarf").moves) == {"throw dwarf", "join archer"}


@pytest.mark.parametrize(("skrals", "ending"), [(3, "won"), (2, "lost")])
def test_varkurs_fall_ends_the_legend(skrals, ending):
    table = Table(team=("dwarf", "warrior")).arrange(f"lair=27; skrals_placed=3; skrals_defeated={skrals}")
    table.arrange("at[dwarf]=27; at[warrior]=27; strength[dwarf]=13; strength[warrior]=13")
    table.play(
        "attack_varkur dwarf", "join warrior", "throw dwarf: 6", "throw warrior: 6", "strike_back: 6 6"
    )
    assert (table["narrator"], table.result) == ("N", ending)


def spy_the_third_skral_on_6(*errata, **readings):
    table = Table(*errata, **readings).arrange(
        "skrals_seen=2; skrals_placed=2; at[dwarf]=64; carried[dwarf, telescope]=1"
    )
    return table.play("spy_tile dwarf 6: gor_69_skral_25")


def test_card_v56_takes_a_skral_out_of_the_game_and_its_erratum_credits_it():
    assert "find_varkur" not in spy_the_third_skral_on_6(discovery="on_activation").moves
    printed = spy_the_third_skral_on_6().play("find_varkur: 5")
    assert (printed["tiles[6]"], printed["skrals_placed"], printed["skrals_defeated"]) == (0, 2, 0)
    mended = spy_the_third_skral_on_6("treasure_room_credit").play("find_varkur: 5")
    assert (mended["tiles[6]"], mended["skrals_placed"], mended["skrals_defeated"]) == (0, 3, 1)


@pytest.mark.parametrize(("reading", "guard"), [("keeps_watch", "on_watch"), ("marches_off", "gone")])
def test_a_marching_troll_leaves_undefeated(reading, guard):
    table = Table(troll_at_sunrise=reading).arrange("narrator=F")
    for _ in range(5):
        table.sunrise()
    assert table["guard"] == guard


def test_the_moving_tiles_take_only_the_lowest_skral():
    table = Table().arrange("creature[25]=skral; creature[42]=skral; activating=10")
    table.play("activate_tile: skrals_move", "activate_tile: gor_22")
    assert table.creatures == {6: "troll", 18: "gor", 22: "skral", 42: "skral"}


def test_the_moving_tiles_take_only_the_highest_troll():
    table = Table().arrange("creature[25]=troll; creature[42]=troll; activating=10")
    assert table.play("activate_tile: trolls_move").creatures == {6: "troll", 25: "troll", 66: "troll"}


def creature_before_rockfall(table):
    return table.arrange("creature[29]=gor; phase=marching").play("creatures_march")


def token_onto_the_narrator(table):
    return table.arrange("n_token=B; creature[1]=gor; phase=marching").play("creatures_march")


def stone_worth_more_than_the_helm(table):
    table.arrange("at[dwarf]=71; carried[dwarf, stone_4]=1")
    return table.play("cash_stone dwarf stone_4", "buy dwarf helm", "walk dwarf 15")


def soldiers_against_varkur(table):
    table.arrange("lair=27; at[dwarf]=27; ally_at=27; strength[dwarf]=14; willpower[dwarf]=20")
    return table.play("attack_varkur dwarf", "throw dwarf", "strike_back")


def blow_too_weak(table):
    table.arrange("at[dwarf]=29; rock_value[1]=5; rock_value[2]=7")
    return table.play("dig dwarf 21", "throw dwarf: 2", "strike_back")


def two_tiles_face_up(table):
    table.arrange("face_up[10, 1]=gor_22; face_up[10, 2]=gold_38; activating=10")
    return table.play("activate_tile")


@pytest.mark.parametrize(
    ("situation", "fault", "mended"),
    [
        (creature_before_rockfall, ("gap", "destination"), ("creature[29]", "gor")),
        (token_onto_the_narrator, ("gap", "time_is_up"), ("n_token", "A")),
        (stone_worth_more_than_the_helm, ("gap", "change_due"), ("carried[dwarf, gold]", 2)),
        (soldiers_against_varkur, ("gap", "is_a_creature"), ("willpower[dwarf]", 20 - (32 - 19))),
        (blow_too_weak, ("gap", "digging_loss"), ("willpower[dwarf]", 7)),
        (two_tiles_face_up, ("tie", "activate_tile"), ("face_up[10, 1]", "gor_22")),
    ],
)
def test_a_printed_fault_shows_and_the_errata_mend_it(situation, fault, mended):
    assert situation(Table()).faults == {fault}
    table, (name, value) = situation(Table("all")), mended
    assert (table.faults, table[name]) == (set(), value)


@pytest.mark.parametrize(("reading", "poisoned"), [("one_round", "false"), ("the_whole_fight", "true")])
def test_poison_that_misses_lasts_no_longer_than_the_fight(reading, poisoned):
    table = Table(poison_lasts=reading).arrange("creature[60]=gor; carried[dwarf, poison]=1")
    table.play("attack dwarf 60", "throw dwarf: 1", "use_poison dwarf poison", "strike_back: 1 2")
    assert (table["poisoned"], table.play("break_off")["poisoned"]) == (poisoned, "false")


@pytest.fixture(scope="module")
def rules():
    return ruleslawyer.load("mine", settings={"heroes": 3})


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("skral_on_6", "83/143"),
        ("lowest_rockfall", "7"),
        ("highest_rockfall", "18"),
        ("rockfall_on_the_lake", "5/36"),
        ("parchment_eliminates", "no"),
        ("every_die_finds_varkur", "yes"),
        ("levelled_example", "18"),
    ],
)
def test_saved_questions(rules, question, answer):
    assert ask(typed(rules, question), Effort(workers=0)).answer == answer


def test_varkurs_soft_lock_is_played_from_the_set_up_and_proved():
    game = ruleslawyer.load("mine", settings={"discovery": "on_sight", "heroes": 2}).game

    def stop_at_it(news):
        if isinstance(news, Found) and "find_varkur" in news.finding.rules:
            raise KeyboardInterrupt

    result = check(game, (), Effort(600, workers=0), lambda one: one.kind == "softlock", stop_at_it)
    [lock] = [found for found in result.findings if "find_varkur" in found.rules]
    assert (lock.kind, lock.evidence, lock.line.steps[-1].action) == ("softlock", "played", "find_varkur")
