"""A finding tells why: what is lacking, what a dead rule waits for, and which fault comes next."""

from inline import checked

TOLL = """
state gold: 0..3 = 0
state gems: 0..3 = 0
state paid: bool = false
phrase gems "the number of gems"
card "Card D"
"""


def account(text, kind):
    findings = checked(TOLL + text, ["exhaustive"]).findings
    return next(found.account for found in findings if found.kind == kind)


def test_a_pick_that_finds_nothing_says_what_is_lacking():
    told = account(
        "action pay when not paid:\n paid = true\n select n in 1..3 where n <= gold\n gold -= n\n"
        'phrase pay.n "what is paid" else "the purse is empty"',
        "gap",
    )
    assert told.question == "What is paid if the purse is empty?"


def test_a_dead_action_says_what_it_waits_for():
    told = account("action pay when not paid: paid = true\naction trade when gems >= 2: gems -= 2", "dead")
    assert told.problem.endswith(
        "It applies only when the number of gems is at least 2. "
        "At the start the number of gems is 0, and no other rule changes that."
    )


def test_a_value_that_another_rule_changes_is_not_said_to_stand_still():
    told = account("action dig when gems == 0: gems = 1\naction trade when gems >= 2: gems -= 2", "dead")
    assert told.problem.endswith("It applies only when the number of gems is at least 2.")


def test_a_dead_rule_names_what_overrides_it():
    told = account(
        "ruling toll: 0..1\nrule usual: toll = 0\nrule dear overrides usual: toll = 1 when not paid\n"
        "action pay when not paid:\n gold = toll\n paid = true",
        "dead",
    )
    assert told.problem.endswith("It gives way to “dear”.")


def test_an_outcome_names_the_fault_that_it_runs_into():
    told = account(
        "reading toll = free, dear\naction pay when not paid:\n paid = true\n if toll == dear:\n  gems -= 1",
        "wording",
    )
    assert "another fault (What happens if the number of gems goes below 0?)" in " ".join(told.outcomes)


def test_readings_that_offer_different_choices_tell_the_offers():
    told = account(
        "reading gift = small, large\naction pay when not paid:\n paid = true\n"
        " choose n in 1..2 where n == 1 or gift == large\n gold = n",
        "wording",
    )
    assert sorted(x.partition("then ")[2] for x in told.outcomes) == [
        "1 may be chosen.",
        "1 or 2 may be chosen.",
    ]


def test_an_assumed_rule_is_not_put_down_to_the_rulebook():
    told = account(
        'ruling toll: 0..1\nrule dear: toll = 1\nassumed "Recalled."\nrule usual: toll = 0\n'
        "action pay when not paid:\n gold = toll\n paid = true",
        "contradiction",
    )
    assert "By “usual” (assumed by the transcription), the toll is 0." in told.outcomes
