"""Each mistake is shown at its place, with its cause and a mend. `¦` marks the place."""

import pytest

PRELUDE = """enum Hero = ann, bo
state gold[Hero]: 0..9 = 0
state day: 1..3 = 1
event dawn
ruling toll(h: Hero): 0..3
"""
MISTAKES = [
    # Words and layout
    ('card ¦"A2', "no closing quote"),
    ("card ¦'A2'", "double quotes"),
    ("const half = ¦0.5", "not a whole number"),
    ("def late = day ¦≥ 2", "Write `>=`"),
    ("def late = day > 1 ¦&& true", "Write `and`"),
    ("def late = ¦(day > 1", "never closed"),
    ("def late = (day > 1¦]", "closes no bracket"),
    ("action wait:\n    day = 1\n\t¦day = 2", "mixes tabs and spaces"),
    ("action wait:\n    day = 1\n  ¦day = 2", "matches no block"),
    ("def late = true\n    ¦def early = false", "no block starts above"),
    # Syntax
    ("action wait¦\n    pass", "colon is missing"),
    ("rule end: win when day ¦= 3", "Write `==`"),
    ("action wait:\n    day ¦== 3", "Write `=`"),
    ("¦Action wait: pass", "not written in capitals"),
    ("rule end: win ¦WHEN day == 3", "not written in capitals"),
    ("action wait:\n    ¦If day == 1: pass", "not written in capitals"),
    ("¦acton wait: pass", "Did you mean `action`"),
    ("state ¦when: bool", "cannot be a name"),
    # Names
    ("def rich = ¦glod[ann] > 3", "Did you mean `gold`"),
    ("def sure = ¦True", "Did you mean `true`"),
    ("¦state day: bool", "declared twice"),
    ("def rich(¦day: Hero) = true", "would hide"),
    ("def one = two\ndef two = ¦one", "one -> two -> one"),
    ("enum Rival = bo, cy\ndef who = ¦bo", "`Hero.bo`"),
    ("def who = ¦Hero.cy", "has no `cy`"),
    ("def over = ¦won", "only in questions. Write the condition itself."),
    ("def rich(¦setup: Hero) = true", "would hide the built-in event"),
    ("action wait: ¦ann = 1", "`ann` is a value of Hero"),
    ("action wait: ¦setup = 1", "`setup` is the built-in event"),
    ("action wait(h: Hero): do ¦h", "`h` is a local name"),
    ("action wait(h: Hero): draw t from ¦h", "`h` is a local name"),
    ("def late = ¦dawn", "`do dawn`"),
    ("rule wake on ¦dwan: pass", "Did you mean `dawn`"),
    ('¦import "missing.rules"', "Cannot read missing.rules"),
    ("hint ¦progres day", "Did you mean `progress`"),
    # Types
    ("def odd = day + ¦ann", "a number is needed"),
    ("action wait when ¦day: pass", "`x > 0`"),
    ("def rich = ¦gold > 3", "Write `gold[Hero]`"),
    ("def dear = ¦toll > 1", "Write `toll(h)`"),
    ("def total = ¦sum(1, 2)", "`sum(x for x in Type)`"),
    ("def later = ¦next(day)", "needs an enum value"),
    ("state luck: ¦0..day", "must be fixed"),
    ("state luck: ¦3..1", "no values"),
    ("state luck: 0..3 = ¦4", "cannot start at `4`"),
    ("state luck[Hero]: 0..3 = ¦{ann: 1}", "`luck[bo]`"),
    ("const price[Hero] = {ann: 1, ¦ann: 2}", "listed twice"),
    ("const price = ¦day", "known before play"),
    ("const price = ¦1 / 0", "divides by zero"),
    ("const price = ¦1 + none", "uses `none`"),
    ("const price = ¦max(n for n in 1..3 if n > 3)", "`max` of nothing"),
    ("die blank = ¦1, none", "cannot show `none`"),
    # Statements and rules
    ("action wait:\n    let n = 1\n    ¦n = 2", "`var`"),
    ("action wait:\n    draw t from ¦day", "not a table of counts"),
    ("action wait:\n    roll r: sum 2 of ¦Hero", "a die with numbers"),
    ("action wait:\n    select h in Hero:\n        ¦players choose\n        lowest h", "Move it to the end"),
    ("¦rule a overrides b: toll(h) = 1\nrule b overrides a: toll(h) = 2", "in a circle"),
    ("rule a: toll(h) = 1\nrule b overrides ¦a: win when true", "not a rule of the same"),
    ("rule a: ¦toll(h, g) = 1", "has 1 parameter. Write `toll(h)`"),
]


@pytest.mark.parametrize(("marked", "words"), MISTAKES, ids=[marked for marked, _ in MISTAKES])
def test_mistake(problems, marked, words):
    above = (PRELUDE + marked).partition("¦")[0].split("\n")
    text = PRELUDE + marked.replace("¦", "")
    [problem] = problems(text)
    assert (problem.span.line, problem.span.column) == (len(above), len(above[-1]) + 1)
    assert problem.span.text == text.split("\n")[len(above) - 1]
    assert problem.mend and words in f"{problem.message} {problem.mend}"


def test_several_mistakes_are_shown_at_a_time_and_none_twice(problems):
    text = "def a = oops\ndef b = a + 1\naction wait:\n let n = a\n day = n\n day = ann\ndef c = 1 and 2"
    assert [problem.span.line for problem in problems(PRELUDE + text)] == [6, 11, 12]


def test_a_syntax_error_does_not_hide_the_next(problems):
    assert [p.span.line for p in problems("state a bool\nstate b: bool\ndef = 1\ndef c = 'x'\n")] == [1, 3, 4]


def test_a_problem_points_at_its_place(problems):
    [problem] = problems("def a = 1 + nothing")
    assert str(problem).split("\n")[1:3] == ["    def a = 1 + nothing", "                ^"]


def test_nouns_of_the_trade_may_be_names(load):
    states = "".join(f"state {noun}: 0..1 = 0\n" for noun in ("card", "die", "draw", "roll", "round", "hand"))
    assert len(load(states + "action turn:\n    draw = card\n    roll += die * round * hand").game.cells) == 7
