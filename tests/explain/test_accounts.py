"""Findings and lines in the game's words."""

import pytest

from inline import answered, checked, game
from random_games.forms import FORMS, folder_of
from ruleslawyer import RulesError, load
from ruleslawyer.analysis.check import check
from ruleslawyer.schedule.effort import Effort

HEROES = """
enum Hero = warrior, archer, dwarf
board Space = {1: {2}, 2: {3}, 3: {4}, 4: {5}, 5: {6}}
state at[Hero]: Space = {warrior: 1, archer: 4, dwarf: 6}
state hearts[Hero]: 0..3 = 1
state rung: bool = false
phrase Hero "the {}"
phrase hearts[h] "{h} has {} hearts"
card "Card D"
"""


def account(text, kind):
    return next(found.account for found in checked(text, ["exhaustive"]).findings if found.kind == kind)


def test_a_tie_shows_the_table_at_that_moment_without_bystanders():
    told = account(
        HEROES + "action ring when not rung:\n rung = true\n at[archer] += 1\n select h in Hero:\n"
        '  lowest Space.distance(at[h], 3)\n hearts[h] -= 1\nphrase ring.h "who is hit"',
        "tie",
    )
    assert told.question == "Who is hit: the Warrior or the Archer?"
    assert told.problem == "The Warrior and the Archer both qualify, and Card D does not say who is hit."
    assert told.cells == {"at[warrior]": "1", "at[archer]": "5"}
    assert told.moment == {"rung": "true", "at[archer]": "5"}
    assert "Space 5 is 2 steps from space 3." in told.situation and "Dwarf" not in str(told)
    assert told.outcomes[1].startswith("If it is the Archer, the Archer has 0 hearts")


def test_a_contradiction_gives_each_rule_with_its_value():
    told = account(
        HEROES + "ruling toll(h: Hero): 0..3\nrule usual: toll(h) = 0\nrule far: toll(h) = 1 when at[h] > 5\n"
        "action pay(h: Hero) when hearts[h] > 0:\n hearts[h] -= toll(h)",
        "contradiction",
    )
    assert told.question == "What is the toll of the Dwarf: 0 or 1?"
    assert told.situation == ("The Dwarf is on space 6.",)
    assert told.outcomes[1] == "By “far” (Card D), the toll of the Dwarf is 1."


def test_a_value_off_its_track_names_the_roll():
    told = account(
        HEROES + "action fall when not rung:\n rung = true\n roll r: 1..2\n hearts[dwarf] -= r", "range"
    )
    assert set(told.situation) == {"The Dwarf has 1 hearts.", "The roll is 2."}
    assert "the hearts of the dwarf would be -1" in told.problem.lower()


def test_two_readings_are_played_on_the_same_dice():
    told = account(
        HEROES + 'reading heals = one, two\nphrase heals.two "rest heals two"\n'
        "action rest when not rung:\n rung = true\n roll r: 1..6\n"
        " if r == 6 and at[dwarf] == 6:\n  hearts[dwarf] += 1 if heals == one else 2",
        "wording",
    )
    assert "rolling 6" in told.when and "If rest heals two, then the Dwarf has 3 hearts." in told.outcomes


def test_a_long_line_is_told_by_day_with_walks_and_fights_folded():
    text = """
        board Space = squares(9, 1)
        clock day: 1..2 = 1
        state at: Space = 0
        state wounds: 0..3 = 0
        state is_aiming: bool = false
        action walk(to: Space) when to == at + 1 and day == 1: at = to
        action sleep when at == 8 and day == 1: day = 2
        action aim when day == 2 and not is_aiming: is_aiming = true
        action strike when is_aiming:
            roll r: 1..6
            is_aiming = false
            if r == 6: wounds += 1
        rule slain: win when wounds == 3
        phrase aim "Ida fights the troll"
        phrase strike ""
        phrase wounds "the troll has {} wounds"
    """
    _, first, second = answered(text, "possible won", ["exhaustive"]).line.story
    assert (first.heading, first.sentences[0]) == (
        "Day 1",
        "Walk to space 8 by way of 1, 2, 3, 4, 5, 6 and 7.",
    )
    assert second.sentences == (
        "Ida fights the troll, 3 times, rolling 6, 6 and 6 (the luck of 1 in 216). "
        "Now the troll has 3 wounds.",
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('phrase heart "x"', "`heart` is not declared"),
        ('phrase hearts[h] "{who}"', "stands for nothing"),
        ('phrase hearts[h, g] "x"', "takes 1 names"),
        ('phrase Hero.elf "x"', "has no `elf`"),
    ],
)
def test_a_faulty_phrase_is_refused_at_its_line(line, cause):
    with pytest.raises(RulesError, match=cause) as refused:
        game(HEROES + line)
    assert refused.value.problems[0].span.line == 10


def test_sequels_make_one_sentence_in_which_each_move_keeps_its_rolls():
    text = """
        state at: 0..11 = 0
        state stage: 0..3 = 0
        action walk when at < 11: at += 1
        action attack when at == 11 and stage == 0: stage = 1
        action throw when stage == 1:
            roll r: 1..2
            if r == 2: stage = 2
        action loot(as_gold: bool) when stage == 2 and not as_gold: stage = 3
        rule rich: win when stage == 3
        phrase stage ""
        phrase attack "Ida attacks"
        phrase throw "and she throws"
        phrase loot "and she takes gold" else "and she takes wine"
    """
    told = answered(text, "possible won", ["exhaustive"]).line.story[-1].sentences
    assert told[-1] == "Ida attacks; she throws, rolling 2; she takes wine."


def test_a_gap_in_a_condition_is_told_on_a_move_that_a_player_would_try():
    told = account(
        HEROES + "ruling toll(h: Hero): 0..3\nrule usual: toll(h) = 0 when h != dwarf\n"
        "action walk(h: Hero, to: Space) when toll(h) == 0 and to == at[h] - 1:\n rung = true",
        "gap",
    )
    assert told.when.endswith("walk (the Dwarf) to space 5.")


def test_an_imported_phrase_that_an_amend_has_outdated_is_dropped(tmp_path):
    (tmp_path / "base.rules").write_text(
        'state n: 0..1 = 0\naction go:\n roll r: 0..1\n n = r\nphrase go.r "scoring {}"\nphrase go "on"\n'
    )
    (tmp_path / "fan.rules").write_text('import "base.rules"\namend:\n action go:\n  n = 1\n')
    assert set(load(tmp_path / "fan.rules").game.phrases) == {"go"}


def test_phrase_is_still_a_name():
    assert not checked("state phrase: 0..1 = 0\naction say:\n phrase = 1").findings


@pytest.mark.parametrize("form", ["core", "flows", "seats"])
def test_findings_of_random_games_are_told_without_the_files_names(form, tmp_path):
    assert form in FORMS
    told = []
    for seed in range(4):
        (folder := tmp_path / str(seed)).mkdir()
        result = check(
            load(folder_of(form, seed).write(folder)).game, (), Effort(workers=0, engines=("exhaustive",))
        )
        told += [found.account for found in result.findings]
    assert told and all(one.question.endswith("?") and one.problem for one in told)
    assert [one for one in told if "`" in " ".join([one.question, one.problem, *one.situation])] == []
