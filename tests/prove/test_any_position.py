"""Z3 alone, on games with far too many positions to list."""

import pytest

from inline import checked, cleared, faults

Z3 = ("z3",)
ARROWS = """
    type Space = 0..79
    const arrow[Space] = {%s}
    state occupied[Space]: bool
    action spawn(s: Space):
        var cursor: Space = s
        while cursor != 0 and occupied[cursor]:
            cursor = arrow[cursor]
        occupied[cursor] = true
"""


def arrows(changed):
    order = [0, *((37 * n) % 79 + 1 for n in range(79))]  # a path to 0 that goes up and down
    table = {0: 0} | dict(zip(order[1:], order, strict=False)) | changed
    return ARROWS % ", ".join(f"{space}: {next_}" for space, next_ in table.items())


def test_following_arrows_ends_when_they_form_no_circle():
    result = checked(arrows({}), Z3)
    assert faults(result) == [] and "loop:spawn" in cleared(result) and not result.undecided


def test_a_circle_of_arrows_is_a_loop_with_only_the_circle_occupied():
    [finding] = checked(arrows({5: 6, 6: 5}), Z3).findings
    assert (finding.kind, finding.evidence) == ("loop", "played")
    assert {"occupied[5]", "occupied[6]"} <= finding.line.chosen.keys()


def test_a_long_countdown_ends_by_its_measure():
    result = checked(
        """
        state debt: 0..100000
        state paid[1..30]: bool
        action settle:
            while debt > 0:
                roll r: 1..6
                debt = max(0, debt - r)
        """,
        Z3,
    )
    assert {"loop:settle", "unbounded:settle"} <= cleared(result)


def test_a_reroll_is_unbounded_but_no_loop():
    result = checked(
        """
        state at[1..20]: 0..30
        state target: 0..30 = 0
        action aim:
            var face: 0..6 = 0
            while face == 0 or face == 6 and any(at[u] == 6 for u in 1..20):
                roll r: 1..6
                face = r
            target = face
        """,
        Z3,
    )
    assert faults(result) == ["unbounded:aim"] and "loop:aim" in cleared(result)


@pytest.mark.parametrize(("second", "found"), [("+= 1", []), ("*", ["order:bonus:tax"])])
def test_order_matters_only_where_the_results_differ(second, found):
    change = "gold[h] = min(99, gold[h] + 1)" if second != "*" else "gold[h] = min(99, gold[h] * 2)"
    result = checked(
        f"""
        state gold[1..8]: 0..99
        event payday(h: 1..8)
        action pay(h: 1..8):
            do payday(h)
        rule bonus on payday(h):
            gold[h] = min(99, gold[h] + 3)
        rule tax on payday(h):
            {change}
        """,
        Z3,
    )
    assert faults(result) == found and not result.undecided


def test_readings_are_told_apart_from_rewordings():
    result = checked(
        """
        reading crowd = four_or_more, over_three
        reading reach = within_two, under_two
        state at[1..15]: 0..20
        state hit: 0..15 = 0
        def near(u: 1..15) = abs(at[u] - 10) <= 2 if reach == within_two else abs(at[u] - 10) < 2
        action blast:
            let n = count(near(u) for u in 1..15)
            hit = n if (n >= 4 if crowd == four_or_more else n > 3) else 0
        """,
        Z3,
    )
    assert faults(result) == ["wording:reach"] and "wording:crowd" in cleared(result)


def test_each_set_of_clashing_rules_is_a_finding_of_its_own():
    result = checked(
        """
        state x[1..10]: 0..50
        state paid: 0..9 = 0
        ruling price: 0..9
        rule usual: price = 1 when x[1] < 40
        rule dear: price = 2 when x[1] >= 30 and x[1] < 45
        rule free: price = 0 when x[1] >= 44
        action buy:
            paid = price
        """,
        Z3,
    )
    assert faults(result) == ["contradiction:dear:free", "contradiction:usual:dear"]
    assert "gap:price" in cleared(result) and not result.undecided


def test_a_fault_that_only_unreachable_positions_have_is_cleared_by_induction():
    result = checked(
        """
        state foe: 1..40? = none
        state fighting: bool = false
        state wounds[1..40]: 0..9 = 0
        action attack(f: 1..40) when not fighting:
            foe = f
            fighting = true
        action strike when fighting:
            wounds[foe] = min(9, wounds[foe] + 1)
            foe = none
            fighting = false
        """,
        Z3,
    )
    assert faults(result) == [] and "gap:strike" in cleared(result)


def test_a_false_hint_is_not_believed():
    result = checked(
        """
        state gold: 0..3 = 0
        hint always gold < 3
        action earn:
            gold += 1
        """,
        Z3,
    )
    assert faults(result) == ["range:earn"]


def test_a_wide_shortest_path_can_tie():
    result = checked(
        """
        board Cell = squares(4, 4)
        state wall[Cell]: bool
        state at: Cell
        def steps(from_: Cell) = Cell.distance(from_, 0, not wall[s] for s in Cell)
        action advance when at != 0 and steps(at) != none:
            select n in Cell.neighbours[at] where not wall[n] and steps(n) == steps(at) - 1
            at = n
        """,
        Z3,
    )
    assert faults(result) == ["tie:advance"] and "gap:advance" in cleared(result)
