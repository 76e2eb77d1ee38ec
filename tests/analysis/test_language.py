"""What the language means, where both back ends share the lowering and so cannot check each other."""

import pytest

from inline import answered, checked, faults

CASES = {
    "an override reaches through a rule that does not apply": (
        """
        state x: 0..9 = 0
        ruling v: 0..9
        rule a: v = 1
        rule b overrides a: v = 2 when x == 9
        rule c overrides b: v = 3
        action go when x == 0:
            x = v
        """,
        "highest x",
        "3",
    ),
    "a modifier can be overridden": (
        """
        state x: 0..9 = 0
        ruling v: 0..9
        rule base: v = 5
        rule less: v -= 2
        rule more overrides less: v += 1
        action go when x == 0:
            x = v
        """,
        "highest x",
        "6",
    ),
    "every when is read before any rule of an event runs": (
        """
        state x: 0..9 = 0
        event e ordered
        rule a on e:
            x = 1
        rule b on e when x == 0:
            x += 2
        action go when x == 0:
            do e
        """,
        "highest x",
        "3",
    ),
    "an event's own block runs first": (
        """
        state x: 0..9 = 0
        event e(n: 1..2):
            x = n
        rule a on e(n) when x == 2:
            x = x * 4
        action go when x == 0:
            do e(2)
        """,
        "highest x",
        "8",
    ),
    "win ends the action at once": (
        "state x: 0..9 = 0\naction go:\n    x = 1\n    win\n    x = 2\n",
        "possible won and x == 1",
        "yes",
    ),
    "a criterion is not read once one candidate is left": (
        """
        const rank[1..3] = {2: 1, 3: 1}
        state x: 0..9 = 0
        action go when x == 0:
            select s in 1..3:
                prefer s == 1
                lowest rank[s]
            x = s
        """,
        "highest x",
        "1",
    ),
    "a preference that nobody meets keeps everybody": (
        """
        state x: 0..9 = 0
        action go:
            select s in {2, 5}:
                prefer s > 7
                highest s
            x = s
        """,
        "highest x",
        "5",
    ),
    "the players may decline even where nothing qualifies": (
        "state x: 1..3? = 1\naction go:\n    choose s in 1..3? where s > 5\n    x = s\n",
        "possible x == none",
        "yes",
    ),
    "a die's repeated faces weigh more": (
        "die d = 6, 6, 8, 10..11\nstate x: 0..11 = 0\nrule r on setup:\n    roll f: d\n    x = f\n",
        "chance x == 6",
        "2/5",
    ),
    "the best of a pool": (
        "die red = 1..6\nstate x: 0..6 = 0\nrule r on setup:\n    roll f: highest 3 of red\n    x = f\n",
        "chance x == 6",
        "91/216",
    ),
    "a tallied pool": (
        """
        die red = 1..6
        state x: 0..3 = 0
        rule r on setup:
            roll dice: 3 of red
            x = max(dice[f] for f in red)
        """,
        "chance x == 2",
        "5/12",
    ),
    "draws are without replacement": (
        """
        enum T = a, b
        state bag[T]: 0..3 = {a: 2, b: 1}
        rule r on setup:
            for n in 1..2:
                draw t from bag
        """,
        "chance bag[a] == 0",
        "1/3",
    ),
    "the players choose before the roll, not after": (
        """
        state hit: bool? = none
        action guess when hit == none:
            choose g in 1..3
            roll r: 1..3
            hit = g == r
        """,
        "chance hit == true",
        "1/3",
    ),
    "one value name in two enums": (
        """
        enum A = lost, kill
        enum B = push, kill
        state a: A = lost
        state b: B = kill
        action go when a == lost:
            a = kill if b == kill else lost
            lose
        """,
        "possible lost and a == kill and b > B.push",
        "yes",
    ),
    "nouns of the trade are names": (
        """
        enum card = die, hand
        state round: 0..2 = 0
        state draw[card]: 0..2 = 0
        state count: 0..4 = 0
        action roll(action: card) when round < 2:
            round += 1
            draw[action] += 1
            count = count(draw[rule] > 0 for rule in card)
        """,
        "highest count",
        "2",
    ),
    "a table may depend on a parameter": (
        "option n: 2..2\nconst t[1..2] = {1: {n, 5}, else: {}}\nstate x: 0..9 = sum(v for v in t[1])\n",
        "highest x",
        "7",
    ),
    "a distance goes round what blocks it": (
        "board C = squares(3, 3)\nstate x: 0..9? = C.distance(0, 2, s not in {1, 4} for s in C)\n",
        "highest x",
        "6",
    ),
    "endless play by choice does not terminate": (
        "state x: bool = false\naction flip:\n    x = not x\naction stop:\n    win\n",
        "terminates",
        "no",
    ),
}


@pytest.mark.parametrize(("text", "question", "expected"), CASES.values(), ids=CASES)
def test_meaning(text, question, expected):
    assert answered(text, question).answer == expected


@pytest.mark.parametrize(
    ("statement", "found"),
    [
        ("x = 1 / x", "range:go"),
        ("e = next(e)", "range:go"),
        ("x = t[x]", "gap:go"),
        ("x = t[x + 5]", "range:go"),
        ("x = m", "gap:go"),
        ("x = min(n for n in 1..x)", "gap:go"),
        ("x = 1 if any(n == 1 or t[n] > 0 for n in 1..2) else 0", "gap:go"),
        ("x = v", "range:v"),
    ],
)
def test_fault(statement, found):
    text = f"""
        enum E = only
        const t[0..2] = {{1: 1}}
        state e: E = only
        state m: 0..3? = none
        state x: 0..3 = 0
        ruling v: 0..3
        rule big: v = 3
        rule bigger: v += 1
        action go:
            {statement}
    """
    assert faults(checked(text)) == [found]


def test_rules_that_agree_do_not_contradict():
    text = "state x: 0..2 = 1\nruling v: 0..2\nrule a: v = 1\nrule b: v = x\naction go:\n    x = v\n"
    assert faults(checked(text)) == []


def test_the_later_erratum_wins():
    text = (
        'state x: 0..9 = n\nconst n = 1\nerratum a "A":\n    const n = 2\nerratum b "B":\n    const n = 3\n'
    )
    assert answered(text, "highest x", errata=["b", "a"]).answer == "3"
