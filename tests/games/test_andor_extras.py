"""The parts of the Andor base that a legend imports for itself."""

import pytest

from games.tabletop import Table
from ruleslawyer.front.loader import read_game

BASE = """
import "andor"
import "andor/front_board"
import "andor/heroes"
import "andor/golden_deck"
"""
LEGEND = """
import "andor/more_events"
import "andor/named_foes"
import "andor/placing"

enum News = nothing, rescue, loss, laid_down, gift, purchase, mist, prince, victory
state news: News = nothing
rule on_rescue on farmer_rescued(h, f) when h == dwarf and f == 1: news = rescue
rule on_loss on farmer_lost(f): lose
rule on_drop on dropped(h, i) when i == helm: news = laid_down
rule on_gift on handed_over(h, o, i) when o == warrior: news = gift
rule on_purchase on bought(h, i) when i in {bow, brew}: news = purchase
rule on_fog on fog_lifted(h, t) when t in {fog_gold, no_fog}: news = mist
rule on_prince on ally_arrives(s) when s == 2: news = prince
rule on_victory on foe_defeated(f) when f == hag: news = victory

amend:
    change Foe add: hag
rule hags_willpower overrides printed_willpower: fresh_willpower(f) = 3 when f == hag
rule hags_dice on foe_throws when foe == hag: do foe_throws_red(2)

action sow when ready: start scatter_tokens(hidden_herb, 2)
action summon when ready: do scatter_creature(gor)
action sweep when ready: do remove_tokens(12)
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("legend") / "legend.rules"
    path.write_text(BASE + LEGEND, "utf-8")
    return lambda layout="": Table(path, ("dwarf", "warrior")).arrange(layout)


@pytest.mark.parametrize(
    ("layout", "moves", "news"),
    [
        ("carried[dwarf, helm] = 1", "drop dwarf helm", "laid_down"),
        ("carried[dwarf, helm] = 1", "give dwarf warrior helm", "gift"),
        ("at[dwarf] = 18; carried[dwarf, gold] = 2", "buy dwarf bow", "purchase"),
        ("witch_at = 0; carried[dwarf, gold] = 3", "buy_brew dwarf", "purchase"),
        ("", "walk dwarf 11; stop dwarf: fog_gold", "mist"),
        ("fog[11] = no_fog", "walk dwarf 11; stop dwarf", "nothing"),
        ("ally_at = 0", "move_ally dwarf 1; move_ally dwarf 2; halt_ally", "prince"),
    ],
)
def test_a_card_hears_of_a_move(table, layout, moves, news):
    assert table(layout).play(moves)["news"] == news


def test_a_farmer_is_rescued_or_lost_and_never_both(table):
    t = table("farmer_at[1] = 0; farmer_at[2] = 12").play("shelter_farmer dwarf 1")
    assert (t["news"], t["rescued[1]"], t["free_shields"], t.result) == ("rescue", "true", 4, None)
    assert (t.play("summon: 1 2").result, t["rescued[2]"]) == ("lost", "false")


def test_a_named_foe_falls_without_reward_or_narrator_step(table):
    t = table("foe_at[hag] = 0").play("attack_foe dwarf hag; throw dwarf: 6 1; strike_back: 2 2")
    assert (t["news"], t["foe_at[hag]"], t["foe_beaten[hag]"]) == ("victory", "none", "true")
    assert (t["phase"], t["narrator"]) == ("acting", "A")


def test_play_waits_while_tokens_are_rolled_into_place(table):
    t = table().play("sow; roll_token_space: 1 2")
    assert list(t.moves) == ["roll_token_space"]
    t.play("roll_token_space: 3 4; sweep")
    assert (t["pile[1]"], t["pile[2]"], t["pile_at[2]"]) == ("none", "hidden_herb", 34)


def test_a_legend_that_does_not_import_them_keeps_their_names_for_itself(tmp_path):
    path = tmp_path / "legend.rules"
    path.write_text(BASE + "state farmer_rescued: bool = false\nstate foe_at: Space = 3\n", "utf-8")
    assert {"farmer_rescued", "foe_at"} <= {cell.name for cell in read_game(path, ())[0].cells}
