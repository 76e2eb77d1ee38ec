import pytest

from ruleslawyer.interactive import what_if

CAVE = """
enum Hero = ida, jon
reading helmet = halves, stops
state at[Hero]: 0..9 = {ida: 1, jon: 2}
state health[Hero]: 0..9 = 8
state helmed[Hero]: bool = false
state gold: 0..9 = 0
rule apart: always at[ida] != at[jon]
ruling damage(h: Hero, force: 1..6): 0..6
rule plain: damage(h, force) = 4 if force > 2 else 0
rule helm overrides plain: damage(h, force) = (2 if helmet == halves else 0) when helmed[h] and force > 4
event rockfall(s: 0..9)
rule crush on rockfall(s) when any(at[h] == s for h in Hero):
    roll force: 1..6
    for h in Hero:
        if at[h] == s:
            health[h] -= damage(h, force)
action dig(h: Hero) when at[h] > 5:
    choose deep in bool
    roll r: 1..4
    gold = (3 if r == 4 else 0) if deep else (1 if r > 1 else 0)
rule dead: lose when health[ida] == 0
"""


@pytest.fixture
def asked(run, write):
    def answer(given, move, *flags, game=CAVE):
        done = run("what-if", write(game), "--given", given, "--do", move, "--json", *flags)
        assert done.status == 0
        return done.json

    return answer


def table(spread, *keys):
    return sorted(
        (o["chance"], [x["after"] for x in o["changes"]], *map(o.get, keys)) for o in spread["outcomes"]
    )


def test_outcomes_with_their_odds_and_rules(asked):
    answer = asked("helmed[ida] and at[ida] == 7", "rockfall(7)")
    assert answer["position"] == {"at[ida]": "7", "helmed[ida]": "true"}
    assert table(answer["spread"], "applied", "overridden") == [
        ("1/3", [], ["crush", "plain"], []),
        ("1/3", ["4"], ["crush", "plain"], []),
        ("1/3", ["6"], ["crush", "helm"], ["plain"]),
    ]


def test_another_reading_is_shown_only_where_it_matters(asked):
    [other] = asked("helmed[ida]", "rockfall(at[ida])")["rereadings"]
    assert (other["name"], other["value"]) == ("helmet", "stops")
    # The same result by different rules is two outcomes.
    assert table(other["spread"], "overridden") == [
        ("1/3", [], []),
        ("1/3", [], ["plain"]),
        ("1/3", ["4"], []),
    ]
    assert asked("not helmed[ida]", "rockfall(1)")["rereadings"] == []
    assert asked("helmed[ida]", "rockfall(1)", "--set", "helmet=halves")["rereadings"] == []


def test_the_position_keeps_the_claims(asked):
    position = asked("at[ida] == 2", "rockfall(0)")["position"]
    assert position.keys() == {"at[ida]", "at[jon]"} and position["at[jon]"] != "2"


def test_with_choices_each_chance_is_the_best(asked):
    answer = asked("at[jon] == 6 and at[ida] == 1", "dig(_)")
    assert (answer["move"], answer["spread"]["choices"]) == ("dig(jon)", True)
    assert table(answer["spread"]) == [("1/4", ["3"]), ("3/4", []), ("3/4", ["1"])]


def test_endings_and_faults_are_outcomes(asked):
    assert ("2/3", ["0"], "lost") in table(asked("health[ida] == 4", "rockfall(1)")["spread"], "status")
    stopped = asked("health[ida] == 3", "rockfall(1)")["spread"]["outcomes"][0]
    assert (stopped["chance"], stopped["status"]) == ("2/3", "stopped")
    assert "would be -1" in stopped["faults"][0]


def test_a_reroll_has_exact_odds(asked):
    game = "state x: 0..3 = 0\nevent throw:\n    while x == 0:\n        roll r: 0..3\n        x = min(r, 2)\n"
    assert table(asked("true", "throw", game=game)["spread"]) == [("1/3", ["1"]), ("2/3", ["2"])]


def test_a_tie_an_open_order_and_an_endless_loop_are_told(asked):
    game = """
state x: 0..9 = 1
event dusk
rule double on dusk: x = 2 * x
rule add on dusk: x += 1
event pick:
    select n in 2..3
    x = n
event spin:
    while x > 0:
        roll r: 1..2
        x = r
"""
    assert "Which comes first" in asked("true", "dusk", game=game)["spread"]["faults"][0]
    assert "2 and 3 both qualify" in asked("true", "pick", game=game)["spread"]["outcomes"][0]["faults"][0]
    assert "never stop" in asked("true", "spin", game=game)["spread"]["faults"][0]


def test_a_move_that_is_never_open(asked):
    answer = asked("at[ida] < 4", "dig(ida)")
    assert (answer["open"], answer["spread"], answer["faults"]) == (False, None, [])


def test_a_fault_in_the_when_is_not_a_plain_no(run, write):
    out = run("what-if", "lighthouse.rules", "--given", "night == 3", "--do", "climb(ada)").out
    assert "is not open" not in out and "What is the cost of Ada: 3 or 1?" in out
    out = run(
        "what-if",
        write("state x: 0..3? = none\naction go when x > 1: pass\n"),
        "--given",
        "x == none",
        "--do",
        "go",
    ).out
    assert "In “go”" in out


def test_too_many_ways_get_no_odds_and_exit_3(run, write, monkeypatch):
    monkeypatch.setattr(what_if, "_WORK", 4)
    done = run("what-if", write(CAVE), "--do", "rockfall(1)", "--json")
    assert done.status == 3
    assert {outcome["chance"] for outcome in done.json["spread"]["outcomes"]} == {None}


@pytest.mark.parametrize(
    ("given", "move", "complaint"),
    [
        ("at[ida] == at[jon]", "rockfall(1)", "No position fits"),
        ("true", "rockfal(1)", "Did you mean `rockfall`?"),
        ("true", "rockfall(1, 2)", "Write `rockfall(s)`."),
        ("true", "rockfall(12)", "It can be: 0..9."),
        ("true", "1 + 1", "no action or event"),
        ("gld > 1", "dig", "`gold`"),
    ],
)
def test_bad_input_exits_2(run, write, given, move, complaint):
    done = run("what-if", write(CAVE), "--given", given, "--do", move)
    assert done.status == 2 and complaint in done.err


DUEL = """
type Player = 1..2
seats p in Player
state points[Player]: 0..3 = 0
state spent: 0..6 = 0
state weather: 0..3 = 0
state over: bool = false
action score(p: Player) by p when points[p] < 3 and spent < 6:
    points[p] += 1
    spent += 1
action count by 1 when spent > 2: over = true
rule most: win for p when over and all(points[p] >= points[q] for q in Player)
"""


def test_a_winner_comes_from_a_position_that_play_reaches_and_that_is_shown(asked, run):
    answer = asked("points[1] == 1", "count", game=DUEL)
    assert (answer["basis"], len(answer["line"]["steps"])) == ("played", 4)
    assert answer["deciding"] == {"points[1]": "1", "points[2]": "2", "spent": "3"}
    out = run("what-if", "game.rules", "--given", "points[1] == 1", "--do", "count").out
    assert "points of player 2 is 2." in out and "won by seat 2" in out and "points[" not in out


def test_a_situation_that_play_cannot_reach_is_said_to_be_so(asked):
    assert asked("weather == 2", "count", game=DUEL)["basis"] == "unreachable"


def test_without_a_play_the_position_fits_what_is_proved(run, write):
    game = write(DUEL + "hint always spent == points[1] + points[2]\n")
    flags = "--given", "points[1] == 3 and spent == 5", "--do", "count", "--engine", "exhaustive", "--json"
    answer = run("what-if", game, *flags).json
    assert (answer["basis"], answer["deciding"]["points[2]"]) == ("invariants", "2")
