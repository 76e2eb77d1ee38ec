"""Saved questions that are unsettled, ruled out or at fault, through every command that answers them."""

import json
from pathlib import Path

import pytest

import ruleslawyer
from ruleslawyer.cli import ask
from ruleslawyer.results import Answer, Result, Row

PINNED = """option n: 1..3
option on[0..1]: bool
state x: 0..3 = 0
action go when x < n: x += 1
ask two with n = 2, on[0] = true: highest x expect "2"
ask odds with n = 2: chance x == 2
"""
OVERFLOWING = """option n: 0..1
state x: 0..1 = 0
state y: (0..1)? = none
action go: x += 1
ask sound: possible x == 1 expect "yes"
"""
FAULTS = {
    'ask bad: possible y > 0 expect "yes"': "is none",
    'ask bad: highest 1 / x expect "1"': "is zero",
    'ask bad: chance y > 0 expect "failed"': "is none",
    'ask bad: possible true given x > x expect "yes"': "No position fits",
    'assume n == 0\nask bad with n = 1: possible true expect "yes"': "No start is possible",
}


@pytest.mark.parametrize(
    ("rows", "expected", "asked", "checked"),
    [
        (["yes", "no"], None, 0, 0),
        (["yes", "unknown"], None, 3, 0),
        (["yes", "unknown"], "depends", 3, 3),
        (["yes", "unknown"], "yes", 3, 3),
        (["yes", "unknown"], "no", 1, 1),
        (["yes", "no", "unknown"], "depends", 3, 0),
    ],
)
def test_an_unknown_row_is_undecided(run, monkeypatch, rows, expected, asked, checked):
    answer = Answer("q", "depends", "", table=tuple(Row({}, row) for row in rows), expected=expected)
    monkeypatch.setattr(ask, "ask", lambda *_: answer)
    assert run("ask", "lighthouse.rules", "winnable").status == asked
    assert expected is None or Result("", (), (), (), (answer,)).exit_status == checked


@pytest.mark.parametrize("setting", ["n=3", "on[ 0 ]=false"])
def test_a_question_that_set_rules_out_is_not_asked(run, write, setting):
    game = write(PINNED)
    for more in ([], ["--given", "x == 0"]):
        done = run("ask", game, "two", "--set", setting, *more)
        assert done.status == 2 and "game.rules:5" in done.err and "is set to" in done.err
    done = run("check", game, "--set", setting)
    assert done.status == 0 and "two: not asked. It is asked with" in done.out


def test_the_api_and_the_report_do_not_ask_it_either(run, write):
    with pytest.raises(ruleslawyer.RulesError, match="is set to 3"):
        ruleslawyer.ask(ruleslawyer.load(write(PINNED), settings={"n": 3}), "two")
    assert run("report", "game.rules", "--set", "n=3", "-o", "r.json").status == 0
    made = json.loads(Path("r.json").read_text())
    assert [answer["answer"] for answer in made["expectations"] + made["odds"]] == ["not asked"] * 2


def test_a_set_that_agrees_with_the_question_is_taken(run, write):
    done = run("ask", write(PINNED), "two", "--set", "n=2", "--set", "n=2", "--set", "on[1]=true", "--json")
    assert (done.status, done.json["answer"]) == (0, "2")


def test_play_asks_only_under_the_questions_own_settings(run, write):
    assert "`n` is set to 1" in run("play", write(PINNED), typed=["ask odds"]).out
    assert "chance x == 2: 1" in run("play", "game.rules", "--set", "n=2", typed=["ask odds"]).out


def test_set_goes_on_top_of_a_saved_lines_question(run, write):
    run("ask", write(PINNED), "two", "--save", "line.json")
    assert run("play", "game.rules", "--replay", "line.json").status == 0
    assert run("play", "game.rules", "--replay", "line.json", "--set", "n=1").status == 1


@pytest.mark.parametrize(
    "flags",
    ["--set n=1 --set n=2", "--set on[0]=true --set on[\t0]=false", "--board B=a.csv --board B=b.csv"],
)
def test_two_values_for_one_name_are_refused(run, write, flags):
    done = run("check", write(PINNED), *flags.split(" "))
    assert done.status == 2 and "is given as both" in done.err


def test_two_values_in_one_with_are_refused(run, write):
    done = run("check", write(PINNED + "ask both with n = 1, n = 2: highest x\n"))
    assert done.status == 2 and "is given as both" in done.err


@pytest.mark.parametrize("engines", [[], ["--engine", "search", "--engine", "z3"]])
@pytest.mark.parametrize("question", FAULTS)
def test_a_question_at_fault_fails_alone(run, write, question, engines):
    done = run("check", write(f"{OVERFLOWING}{question}\n"), "--json", *engines)
    sound, bad = done.json["expectations"]
    assert done.status == 1 and [found["kind"] for found in done.json["findings"]] == ["range"]
    assert (sound["answer"], bad["answer"]) == ("yes", "failed") and FAULTS[question] in bad["reason"]


def test_the_cause_of_a_failed_question_is_shown_and_fails_a_sound_game(run, write):
    game = write('state y: (0..1)? = none\nask bad: chance y > 0 expect "failed"\n')
    done = run("check", game)
    assert done.status == 1 and "bad: failed. game.rules:2" in done.out
    names = ["r.md", "r.html", "r.json", "r.sarif"]
    assert run("report", game, *(f"-o{name}" for name in names)).status == 1
    assert all("is none" in Path(name).read_text("utf-8") for name in names)
