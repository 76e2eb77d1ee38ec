"""One seat against the others where all see everything, on both back ends."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from inline import answered, game
from ruleslawyer.analysis import contest
from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import typed
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.explore.duels import MET, MISSED, Duel
from ruleslawyer.explore.odds import best_chances
from ruleslawyer.opposed.compiled import Compiled
from ruleslawyer.opposed.strategy import Positional
from ruleslawyer.schedule.effort import Effort

SEATS = "type Player = 1..2\nseats p in Player\n"
PIG = f"""{SEATS}
state score[Player]: 0..10 = 0
state stake: 0..15 = 0
state turn: Player = 1
action throw by turn:
    roll r: 1..6
    stake = 0 if r == 1 else stake + r
    turn = 3 - turn if r == 1 else turn
action hold by turn when stake > 0:
    score[turn] += stake
    stake = 0
    turn = 3 - turn
rule home: win for p when p == turn and score[p] + stake >= 10
"""


def on(backend, text, question, given=None):
    return ask(
        typed(game(text), question, given), Effort(workers=0, backend=backend, engines=("exhaustive",))
    )


def random_duel(rng, size):
    duel = Duel()
    for node in range(2, size):
        duel.successors.append([rng.randrange(size) for _ in range(2)])
        if (kind := rng.randrange(3)) == 0:
            duel.weights[node] = [rng.randint(1, 3), rng.randint(1, 3)]
        elif kind == 1:
            duel.against.add(node)
    return duel


def by_every_pair_of_plans(duel, ours=None):
    nodes = range(len(duel.successors))
    own = [n for n in nodes[2:] if n not in duel.weights and n not in duel.against]

    def plans(where):
        return [dict(zip(where, x, strict=True)) for x in product(*(duel.successors[n] for n in where))]

    def chances(picks):
        chain = Duel([[picks[n]] if n in picks else duel.successors[n] for n in nodes], duel.weights)
        found = best_chances(chain, [MET])
        return [found[n] for n in nodes]

    def worst(plan):
        return list(map(min, zip(*(chances(plan | x) for x in plans(sorted(duel.against))), strict=True)))

    if ours is not None:
        return worst({n: ours.get(n, duel.successors[n][0]) for n in own})
    return list(map(max, zip(*map(worst, plans(own)), strict=True)))


def test_values_and_choices_agree_with_trying_every_pair_of_plans():
    rng, fractions = Random(1), 0
    for _ in range(60):
        duel = random_duel(rng, 9)
        chances, choices = duel.solved(range(9), Budget(10**6))
        expected = by_every_pair_of_plans(duel)
        assert [chances[n] for n in range(9)] == expected == by_every_pair_of_plans(duel, choices)
        fractions += any(0 < x < 1 for x in expected)
    assert fractions > 10


def as_rules(duels):
    """Each duel under its own value of `which`; a choice is a move or lies within one, by turns."""
    lines = [SEATS, f"state which: 0..{len(duels) - 1}", "state at: 0..8"]
    for number, duel in enumerate(duels):
        for node, (a, b) in list(enumerate(duel.successors))[2:]:
            name, when = f"go{number}_{node}", f"when which == {number} and at == {node}:"
            seat = 2 if node in duel.against else 1
            if node in duel.weights:
                first, second = duel.weights[node]
                body = f"roll r: 1..{first + second}\n    at = {a} if r <= {first} else {b}"
                lines.append(f"action {name} {when}\n    {body}")
            elif node % 2:
                lines.append(f"action {name}(x: bool) by {seat} {when}\n    at = {a} if x else {b}")
            else:
                body = f"choose x in bool by {seat}\n    at = {a} if x else {b}"
                lines.append(f"action {name} by {3 - seat} {when}\n    {body}")
    return "\n".join(lines)


@pytest.mark.parametrize("backend", ["python", "wasm"])
@pytest.mark.parametrize("kind", ["chance", "guaranteed"])
def test_random_games_with_cycles_get_the_values_of_their_graphs(backend, kind):
    rng = Random(2)
    duels = [random_duel(rng, 9) for _ in range(10)]
    table = on(backend, as_rules(duels), f"{kind} at == {MET} for 1").table
    found = {(int(*row.settings["which"]), int(*row.settings["at"])): row.answer for row in table}
    for number, duel in enumerate(duels):
        chances, forced = duel.solved(range(9), Budget(10**6))[0], duel.forced()
        expected = [str(chances[n]) if kind == "chance" else "yes" if n in forced else "no" for n in range(9)]
        assert [found[number, n] for n in range(9)] == expected
    assert found[0, MISSED] != found[0, MET]


UNOWNED = f"""{SEATS}
state x: 0..3 = 0
state step: 1..5
action tied by 1 when step == 1 and x == 0:
    select n in 1..2
    x = n
action granted by 1 when step == 2 and x == 0:
    roll r: 1..2
    select n in 1..2:
        players choose when r == 1
    x = n
action mine by 1 when step == 3 and x == 0:
    x = 1
action yours by 2 when step == 3 and x == 0:
    x = 2
action anybodys(n: 1..2) when step == 4 and x == 0:
    x = n
action up_to by 1 when step == 5 and x == 0:
    roll r: 1..3
    choose n in 1..3 where n >= r
    x = n
"""


@pytest.mark.parametrize("backend", ["python", "wasm"])
def test_what_belongs_to_no_seat_goes_against_the_one_asked_about(backend):
    answer = on(backend, UNOWNED, "chance x == 1 for 1")
    assert {int(*row.settings["step"]): row.answer for row in answer.table} == {
        1: "0", 2: "1/2", 3: "0", 4: "0", 5: "1/3",
    }  # fmt: skip
    for words in ("tie in `tied`, `granted`", "who moves next", "belong to no seat"):
        assert any(words in note for note in answer.notes)


def test_an_ending_with_several_winners_goes_against_the_seat_unless_it_is_shared():
    text = f"""{SEATS}
state r: 0..2 = 0
action go when r == 0:
    roll x: 1..2
    r = x
rule top: win for p SHARED when r >= p"""
    tied = answered(text.replace("SHARED", ""), "chance wins(1) for 1")
    assert tied.answer == "1/2" and "names several winners" in tied.notes[0]
    assert answered(text.replace("SHARED", ""), "guaranteed won for 1").answer == "yes"
    assert answered(text.replace("SHARED", "shared"), "chance wins(1) for 1").answer == "1"


def test_settings_a_condition_and_one_event():
    nim = f"""{SEATS}
option most: 2..3
state left: 0..9 = 8
state turn: Player = 1
action take(n: 1..3) by turn when n <= min(most, left):
    left -= n
    turn = 3 - turn
rule last: win for p when left == 0 and p != turn
ask cut: chance left >= 3 for 1 after:
    roll r: 1..4
    choose n in 1..2 by 2
    left = r + n - 1"""
    rows = answered(nim, "guaranteed wins(1) for 1").table
    assert {row.settings["most"]: row.answer for row in rows} == {("2",): "yes", ("3",): "no"}
    assert on(None, nim, "guaranteed wins(2) for 2", "left == 7 and turn == 2").answer == "yes"
    assert answered(nim, "cut").answer == "1/2"


def test_bounds_stand_where_the_fraction_is_too_much_work(monkeypatch):
    def too_much(*_):
        raise OverBudget

    monkeypatch.setattr(Compiled, "exact", too_much)
    answer = on("wasm", PIG, "chance wins(1) for 1")
    [bounds] = answer.bounds
    assert answer.answer == "unknown"
    assert Fraction(bounds.high) - Fraction(1, 10**9) < Fraction(bounds.low) < Fraction(7776, 10961)
    assert Fraction(7776, 10961) < Fraction(bounds.high)


def test_a_strategy_too_large_to_replay_is_checked_where_it_was_found(monkeypatch):
    monkeypatch.setattr(contest, "_MOST_REPLAYED", 0)
    answer = on("wasm", PIG, "chance wins(1) for 1")
    assert answer.answer == "7776/10961" and "nine decimal places" in answer.reason


def test_a_figure_that_its_strategy_does_not_get_is_never_given(monkeypatch):
    monkeypatch.setattr(Positional, "mix", lambda *_: {1: 1})
    with pytest.raises(AssertionError, match="does not get"):
        on("python", PIG, "chance wins(1) for 1")


def test_without_exhaustive_play_only_the_impossible_is_settled():
    assert answered(PIG, "chance stake > 15 for 1", engines=("z3",)).answer == "0"
    assert answered(PIG, "guaranteed wins(1) for 1", engines=("search",)).answer == "unknown"
