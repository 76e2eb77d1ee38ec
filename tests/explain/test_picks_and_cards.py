"""Picks, cards, seats and flows in the game's words."""

from inline import checked

CAMPS = """
type Camp = 1..4
const near[Camp] = {1: true, 2: true, else: false}
state guards[Camp]: 0..3 = {1: 2, 2: 1, 3: 0, 4: 3}
state raided: Camp? = none
phrase guards[c] "{c} has {} guards"
"""
SEATS = """
type Seat = 1..2
seats s in Seat
enum Card = ace, king
hand held[Seat]: Card = 1
phrase Seat "player {}"
phrase held[p] "the hand of {p}"
"""


def account(text, kind):
    return next(found.account for found in checked(text, ["exhaustive"]).findings if found.kind == kind)


def test_a_pick_without_candidates_says_what_fails_the_near_misses():
    told = account(
        CAMPS + "action raid:\n select c in Camp where near[c] and guards[c] == 0\n raided = c", "gap"
    )
    assert told.situation == ("Camp 1 has 2 guards.", "Camp 2 has 1 guards.")


def test_readings_that_pick_differently_show_both_picks():
    told = account(
        CAMPS + "reading best = weakest, strongest\naction raid when raided == none:\n select c in Camp:\n"
        "  lowest guards[c] if best == weakest else -guards[c]\n raided = c\n"
        'phrase weakest "the weakest is best"\nphrase strongest "the strongest is best"',
        "wording",
    )
    assert set(told.situation) == {"Camp 3 has 0 guards.", "Camp 4 has 3 guards."}
    assert {text.partition(" and ")[0] for text in told.outcomes} == {
        "If the weakest is best, then the choice falls on camp 3",
        "If the strongest is best, then the choice falls on camp 4",
    }


def test_a_ruling_of_yes_or_no_is_asked_as_a_clause():
    told = account(
        CAMPS + "ruling falls(c: Camp): bool\nrule empty: falls(c) = true when guards[c] == 0\n"
        'action raid:\n if falls(1):\n  raided = 1\nphrase falls "{c} falls" else "{c} stands"',
        "gap",
    )
    assert told.problem == "No rule says whether camp 1 falls."


def test_a_missing_card_is_named_with_its_place_and_the_mover():
    told = account(
        SEATS + "pile played: Card\naction play by 1:\n for c in {ace}:\n  move c from held[1] to played",
        "gap",
    )
    assert told.question == "What happens if Ace is not in the hand of player 1 when it is needed?"
    assert "Player 1: play" in told.when


def test_a_pick_from_a_range_goes_by_the_table_that_it_indexes():
    told = account(
        SEATS
        + "state gold[Seat]: 0..1 = 0\naction pay by 1:\n select s in 1..2 where gold[s] == 0\n gold[s] = 1",
        "tie",
    )
    assert told.question.endswith("player 1 or player 2?")


def test_a_distance_is_told_on_its_own_board():
    told = account(
        "board Hex = {1: {2}, 2: {3}, 3: {4}}\nboard Area = {1: {2}, 2: {3}, 3: {4}, 4: {5}}\n"
        "state at: Area = 3\naction go:\n select a in Area where a != 3:\n"
        "  lowest Area.distance(3, a)\n at = a",
        "tie",
    )
    assert "Area 2 is 1 step from area 3." in told.situation
