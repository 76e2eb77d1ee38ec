"""A finding names the fact or ruling that decides it, and not only a side effect."""

from inline import checked, game
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import SETUP, Trace, Turn
from ruleslawyer.explain import reasons
from ruleslawyer.model.parts import SOFTLOCK


def account(text, kind):
    return next(found.account for found in checked(text, ["exhaustive"]).findings if found.kind == kind)


def test_an_outcome_begins_with_the_ruling_that_a_reading_adds_to():
    told = account(
        "reading help = near, far\nstate hits: 0..9 = 0\nruling bonus: 0..4\nrule plain: bonus = 0\n"
        "rule helped: bonus += 4 when help == far\naction fight when hits == 0:\n hits = 1 + bonus\n"
        'phrase bonus "the bonus"',
        "wording",
    )
    assert {text.split("then ")[1][:14] for text in told.outcomes} == {"the bonus is 0", "the bonus is 4"}


def test_the_move_that_the_others_wait_for_is_the_one_told():
    told = account(
        "reading seen = early, late\nstate n: 0..2 = 0\naction rest when n == 0 and seen == late:\n n = 1\n"
        "action walk when n == 0 and seen == late:\n n = 1\n"
        "action boss when n == 0 and seen == early:\n n = 2",
        "wording",
    )
    assert [text.endswith("allowed: boss.") for text in told.outcomes] == [True, True]


def test_a_broken_limit_is_asked_about_as_a_limit():
    told = account(
        'state n: 0..2 = 0\naction add when n < 2:\n n += 1\nsays "One at most."\nrule one: always n <= 1',
        "violation",
    )
    assert told.question == "What happens when play breaks this rule: “One at most”?"


def test_a_soft_lock_asks_about_what_is_lost_and_cites_the_rule_that_lost_it():
    rules = game(
        "reading fire = mild, fierce\nstate key: bool = true\nstate out: bool = false\nevent dawn\n"
        'says "Fire melts the key."\nrule melt on dawn when fire == fierce:\n key = false\n'
        "action sleep:\n do dawn\naction leave when key:\n out = true\nrule free: win when out\n"
        'says "The key is gone."\nhint hopeless not key\nphrase fierce "the fire is fierce"'
    ).game
    line = Trace((1,), rules.blank, (Turn(SETUP, ()), Turn((0, ()), ())))
    found = reasons.softlock(Bench(rules).world((1,)), SOFTLOCK, line, "The key is gone. It is proved.")
    assert found.account.question == "The key is gone. Is the game meant to go on?"
    assert found.citations[0].says == "Fire melts the key."
    assert found.account.settings == ("This example assumes that the fire is fierce.",)
