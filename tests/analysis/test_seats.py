"""`check`, and the questions that range over all plays, in games with seats."""

import pytest

from inline import AT_FULL_SIZE, BRIEF, answered, checked, cleared, faults, game
from ruleslawyer.cli import terminal
from ruleslawyer.interactive.what_if import what_if
from ruleslawyer.schedule.effort import Effort

EXHAUSTIVE = ("exhaustive",)
both_ways = pytest.mark.parametrize("engines", [EXHAUSTIVE, AT_FULL_SIZE])
TWO = """
type Player = 1..2
seats p in Player
"""
RACE = """
option players: 2..3
type Player = 1..3
seats p in Player where p <= players
state steps[Player]: 0..2 = 0
state turn: Player = 1
action run(n: 0..1) by turn:
    steps[turn] += n
    turn = turn % 2 + 1
rule home: win for p when steps[p] == 2
"""
DUEL = f"""{TWO}
state gold[Player]: 0..1 = 0
state turn: 1..3 = 1
action earn(n: 0..1) by turn when turn < 3:
    gold[turn] = n
    turn += 1
def leads(p: Player) = turn == 3 and gold[p] > gold[3 - p]
def even = turn == 3 and gold[1] == gold[2]
"""
DRAWN = f"{DUEL}rule richer: win for p when leads(p)\nrule drawn: lose when even\n"


def only(text, kind, engines=EXHAUSTIVE):
    return checked(text, engines, lambda check: check.kind == kind, 1 if engines == EXHAUSTIVE else BRIEF)


@both_ways
def test_a_seat_that_never_gets_a_turn_cannot_win_where_it_takes_part(engines):
    [found] = only(RACE, "unwinnable", engines).findings
    assert (found.seats, found.needs) == (("3",), {"players": "3"})
    assert found.message.startswith("No play is won by seat 3 with players = 3.")


@both_ways
def test_a_seat_that_is_left_empty_need_not_win(engines):
    assert cleared(only(RACE.replace("% 2", "% players"), "unwinnable", engines)) == {"unwinnable"}


def test_a_rare_win_is_found_among_more_ends_than_are_looked_at(monkeypatch):
    monkeypatch.setattr("ruleslawyer.analysis.winless._SAMPLE", 1)
    assert cleared(only(DRAWN, "unwinnable")) == {"unwinnable"}
    [found] = only(DRAWN.replace("when leads(p)", "when leads(p) and p == 1"), "unwinnable").findings
    assert found.seats == ("2",)


def test_a_game_of_draws_alone_has_no_win_to_miss():
    assert not faults(checked(f"{DUEL}rule over: lose when turn == 3", EXHAUSTIVE))


def test_a_stopped_clock_locks_the_game_and_a_sure_loss_does_not():
    text = f"""{TWO}
clock day: 1..3 = 1
state frozen: bool = false
state ahead: Player = 1
action lead(p: Player) by p when day == 1: ahead = p
action wait when not frozen: day += 1
action freeze by 2: frozen = true
rule dusk: win for p when day == 3 and ahead == p
"""
    [found] = only(text, "softlock").findings
    assert found.title == "Can the game still end after `freeze`?"
    assert found.line.steps[-1].seat == "2"


def test_a_tie_names_the_ending_and_the_seats():
    [found] = only(f"{DUEL}rule richest: win for p when leads(p) or even", "tie").findings
    assert (found.rules, found.seats) == (("richest",), ("1", "2"))
    assert found.title == "In `richest`, who wins: seat 1 or seat 2?"


def test_a_contradiction_says_what_each_ending_gives():
    [found] = only(f"{DRAWN}rule last: win for p when even and p == 2", "contradiction").findings
    assert found.message == "By `drawn`, the game is drawn. By `last`, the game is won by seat 2."


ENDS = "state over: bool = false\nreading who = first, last\ndef named = 1 if who == first else 2\n"
OVER = "\nrule end: lose when over"


@pytest.mark.parametrize("engines", [EXHAUSTIVE, ("search",), ("z3",)])
@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("action go: over = true\nrule end: win for p when over and p == named", "the game is won by seat 2"),
        (f"action go by named: over = true{OVER}", "the move belongs to seat 2"),
        (f"action go:\n    choose x in bool by named\n    over = x{OVER}", "the choice belongs to seat 2"),
        ("action go: win for named", "the game won by seat 2"),
    ],
)
def test_a_reading_that_changes_only_a_seat(rules, told, engines):
    [found] = only(TWO + ENDS + rules, "wording", engines).findings
    assert told in found.message


@pytest.mark.parametrize("engines", [EXHAUSTIVE, ("search",), ("z3",)])
def test_an_order_that_changes_only_who_chooses(engines):
    text = f"""{TWO}
state turn: Player = 1
state gift: 0..1 = 0
event dusk
rule hand_over on dusk: turn = 3 - turn
rule offer on dusk:
    choose n in 0..1 by turn
    gift = n
action rest: do dusk
"""
    [found] = only(text, "order", engines).findings
    assert "the choice belongs to seat 1" in found.message


@pytest.mark.parametrize("engines", [EXHAUSTIVE, ("z3",)])
def test_cards_that_are_shown_at_once_have_no_order(engines):
    text = f"""{TWO}
enum Card = sun, moon
hand held[Player]: Card = 1
action show_down:
    for p in Player unordered:
        show (sun if p == 1 else moon) from held[p]
"""
    assert cleared(only(text, "order", engines)) == {"order:show_down"}


@both_ways
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("possible wins(2) and gold[1] == 1", "no"),
        ("possible won and even", "no"),
        ("possible lost", "yes"),
        ("doomed turn == 3 and even", "yes"),
        ("doomed turn == 2 and gold[1] == 1", "no"),
    ],
)
def test_a_draw_is_no_win(question, answer, engines):
    assert answered(DRAWN, question, engines, BRIEF).answer == answer


def test_a_line_says_who_moved_who_chose_and_who_won():
    text = f"{TWO}action cut by 1:\n    choose p in Player by 2\n    win for p"
    told = list(terminal.line(answered(text, "possible wins(2)", EXHAUSTIVE).line))
    assert told == ["    1. cut by seat 1 [choice p = 2 by seat 2]", "    The game is won by seat 2."]


def test_what_if_tells_wins_from_draws():
    rules = game(f"{TWO}action toss by 2:\n    roll r: 0..2\n    if r > 0: win for r\n    lose")
    spread = what_if(rules, None, "toss", Effort(workers=0)).spread
    assert spread.seat == "2"
    assert {(x.status, x.winners) for x in spread.outcomes} == {
        ("lost", ()),
        ("won", ("1",)),
        ("won", ("2",)),
    }
