"""No figure lets a seat peek, and none makes it forget."""

from fractions import Fraction
from textwrap import dedent

import pytest

from inline import answered, game
from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import typed
from ruleslawyer.schedule.effort import ENGINES, Effort

SEATS = "type Player = 1..2\nseats p in Player\n"
HIDDEN = f"""{SEATS}
state prize: 0..4 = 0
state tries: 0..3 = 0
state clue: 0..4 = 0
secret prize
rule hide on setup:
    roll r: 1..4
    prize = r
"""
GUESS = """
action guess(n: 1..4) by 1 when tries == {after}{also}:
    win for (1 if n == prize else 2)
"""
CARDS = f"""{SEATS}
enum Card = ace, king, queen
deck stock: Card = 1
hand held[Player]: Card
pile shown: Card
state tries: 0..2 = 0
rule dealing on setup:
    deal 1 from stock to held[2]
action guess(c: Card) by 1 when tries == 1:
    win for (1 if c in held[2] else 2)
action first by 1 when tries == 0:
    tries = 1
"""
DOUBTING = """
type Player = 1..SEATS
seats p in Player
state face[Player]: 0..2 = 0
secret face[p] to p
state bid: 0..4 = 0
state turn: Player = 1
rule shake on setup:
    for q in 1..2:
        roll r: 1..2
        face[q] = r
action raise(b: 1..4) by turn when b > bid:
    bid = b
    turn = 3 - turn
action doubt by turn when bid > 0:
    let many = count(face[q] in {(bid - 1) % 2 + 1, 2} for q in 1..2)
    win for (3 - turn if many > (bid - 1) / 2 else turn)
"""
WINS = "chance wins(1) for 1"


def then_guess(body, by=1):
    first = f"action first by {by} when tries == 0:\n    tries = 1\n    {body}"
    return HIDDEN + first + GUESS.format(after=1, also="")


@pytest.mark.parametrize(
    ("body", "chance"),
    [
        ("pass", "1/4"),
        ("clue = prize % 2", "1/2"),
        ("clue = prize\n    clue = 0", "1/4"),  # nobody looks between the two
        ("clue = prize\n    choose x in bool\n    clue = 0", "1"),  # and it is remembered
        ("choose x in 1..4 by 2 where x == prize", "1"),  # a choice is seen, even a forced one
        ("select x in 1..4 where x == prize", "1/4"),
        ("roll r: 1..4\n    prize = r", "1/4"),
        ("roll r: 1..2\n    if r == 1:\n        prize = 1\n    else:\n        prize = 2", "1/2"),
        ("roll r: 1..4\n    clue = (prize + r) % 4", "1"),  # a roll that goes into no secret is seen
        ("while prize > 2:\n        roll r: 1..4\n        prize = r", "1/2"),
    ],
)
def test_a_guess_goes_by_what_was_seen(body, chance):
    assert answered(then_guess(body), WINS).answer == chance


@pytest.mark.parametrize(
    ("line", "chance"),
    [
        ("pass", "1/3"),
        ("deal 1 from stock to held[1]", "1/2"),
        ("deal 1 from stock to shown", "1/2"),
        ("look c at stock by 1", "1/2"),
        ("look c at stock by 2", "1/3"),
        ("look a, b at stock by 1", "1"),
        ("look at held[2] by 1", "1"),
        ("swap held[1] with held[2]\n    swap held[1] with held[2]", "1/3"),
    ],
)
def test_hands_and_decks_are_seen_as_the_manual_says(line, chance):
    assert answered(f"{CARDS}    {line}", WINS).answer == chance


def test_halving_is_forced_with_enough_questions_whatever_the_other_seat_hides():
    text = f"""{SEATS}
option questions: 1..2
state prize: 0..4 = 0
state mask: 0..3 = 0
state tries: 0..2 = 0
state is_above: bool = false
secret prize
secret mask
rule hide on setup:
    roll r: 0..3
    mask = r
action put(n: 1..4) by 2 when prize == 0:
    prize = (n + mask) % 4 + 1
action probe(n: 1..4) by 1 when prize > 0 and tries < questions:
    tries += 1
    is_above = prize > n
{GUESS.format(after="questions", also="")}"""
    for question, answers in (("guaranteed wins(1) for 1", ["no", "yes"]), (WINS, ["1/2", "1"])):
        rows = answered(text, question).table
        assert [row.answer for row in sorted(rows, key=lambda row: row.settings["questions"])] == answers


def test_options_that_depend_on_a_secret_give_no_figure_away():
    told = answered(HIDDEN + GUESS.format(after=0, also=" and (n == prize or n == 1)"), WINS)
    assert (told.answer, told.bounds[0].low, told.bounds[0].high) == ("unknown", "1/4", "1")
    assert "depend on a secret" in told.reason
    harmless = (
        HIDDEN
        + GUESS.format(after=0, also="")
        + "action give_up by 1 when prize > 0 and tries == prize - 9:\n    lose"
    )
    assert answered(harmless, WINS).answer == "1/4"


def test_a_start_or_a_condition_tells_the_seat_no_secret():
    text = HIDDEN + GUESS.format(after=0, also="")

    def given(condition):
        return ask(typed(game(text), WINS, f"tries == 0 and clue == 0 and {condition}"), Effort(workers=0))

    assert given("prize == 0").answer == "0"
    told = given("prize == 3")
    assert told.answer == "unknown" and "`prize`" in told.reason
    free = answered(
        f"{SEATS}state prize: 1..4\nstate tries: 0..1 = 0\nsecret prize{GUESS.format(after=0, also='')}", WINS
    )
    assert free.answer == "1/4" and "look alike" in free.notes[0]


def test_a_host_who_chooses_is_played_against():
    monty = f"""{HIDDEN}
action point(n: 1..4) by 1 when tries == 0:
    tries = 1
    choose opened in 1..4 by 2 where opened != n and opened != prize
    clue = opened
{GUESS.format(after=1, also="")}"""
    knowing = monty.replace(
        "secret prize", "secret prize\nstate known[Player]: 0..4 = 0\nsecret known[p] to p"
    )
    for text in (monty, knowing.replace("prize = r", "prize = r\n    known[2] = r")):
        assert answered(text, WINS).answer == "3/8"


@pytest.mark.parametrize("engines", [ENGINES, ("exhaustive",)])
def test_the_two_sides_of_a_bluffing_game_add_up(engines):
    text = DOUBTING.replace("SEATS", "2")
    first, second = (answered(text, f"chance wins({p}) for {p}", engines).answer for p in (1, 2))
    assert (first, second) == ("3/4", "1/4")


def test_other_seats_do_not_see_each_others_secrets():
    text = dedent("""
        type Player = 1..3
        seats p in Player
        state card[Player]: 0..2 = 0
        secret card[p] to p
        rule dealing on setup:
            roll r: 1..2
            card[3] = r
        action guess(n: 1..2) by 2:
            win for (2 if n == card[3] else 1)
    """)
    told = answered(text, WINS)
    assert told.answer == "1/2"


def test_secrets_that_all_can_work_out_are_no_obstacle_to_cycles():
    text = f"""{SEATS}
enum Card = hit, miss
deck stock: Card = {{hit: 1, miss: 2}} refills from spent
pile spent: Card
state turn: Player = 1
action turn_up(shuffles: bool) by turn:
    if shuffles:
        shuffle spent into stock
    draw c from stock to spent
    if c == hit:
        win for turn
    turn = 3 - turn
"""
    told = answered(text, WINS)
    assert told.answer == "3/5" and "work the secrets out" in told.reason


def test_beliefs_without_end_give_bounds():
    listen = """
action listen by 1:
    roll noise: 1..4
    mask = noise
    clue = prize if mask > 1 else 3 - prize
    mask = 0
state mask: 0..4 = 0
secret mask
"""
    text = HIDDEN.replace("roll r: 1..4", "roll r: 1..2") + listen + GUESS.format(after=0, also="")
    told = answered(text, WINS, scale=0.1)
    assert told.answer == "unknown" and Fraction(9, 10) < Fraction(told.bounds[0].low) < 1
