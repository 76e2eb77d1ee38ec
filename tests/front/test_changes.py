"""`change`: errata that edit single lines."""

from itertools import permutations
from textwrap import dedent, indent

import pytest

from inline import checked, faults, game
from ruleslawyer import RulesError
from ruleslawyer.explain.citations import number_of

BASE = """
enum Kind = gor, skral
const power[Kind] = {gor: 2, else: 1}
state gold: 0..9 = 0
state seen[Kind]: bool = false
action fight when gold < 2 or gold == 5:
    select k in Kind:
        lowest seen[k]   # both are unseen at first
    if gold == 0: gold += power[k] * 2
    else:
        gold += 1
    choose n in 0..2 where n > 0
    seen[k] = true
"""


def with_errata(*edits):
    blocks = (f'erratum e{n} "text":\n{indent(dedent(edit), "    ")}\n' for n, edit in enumerate(edits))
    return BASE + "".join(blocks)


def text(*edits, name="fight"):
    return game(with_errata(*edits), errata="all").game.origins[name].text


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ('after "lowest  seen[ k ] # why": highest k', "first\n        highest k\n    if"),
        ('before "seen[k] = true":\n  let m = n\n  gold = m', "    let m = n\n    gold = m\n    seen"),
        (
            'after "if gold == 0":\n  elif gold == 1:\n    pass',
            "2\n    elif gold == 1:\n        pass\n    else",
        ),
        ('after "if gold == 0: gold += power[k] * 2": pass', "gold += 1\n    pass\n    choose"),
        ('add under "select k ...": players choose', "        players choose\n"),
        ("add: gold = 0", "true\n    gold = 0"),
        ('remove "gold += 1"', "else:\n        pass\n"),
        ('remove "lowest seen[k]"', "select k in Kind\n    if"),
        ('replace "if gold == 0":\n  if gold < 1:', "if gold < 1:\n        gold += power"),
        ('replace "power[k]": power[k] - 1', "gold += (power[k] - 1) * 2"),
        ('replace "2" number 1: 3', "when gold < 3 or"),
        ("when not seen[gor]", "when (gold < 2 or gold == 5) and not seen[gor]:"),
        ("where (n < 2) or n == 2", "where n > 0 and ((n < 2) or n == 2)"),
        ('at "select k in Kind" where k != gor', "select k in Kind where k != gor:"),
        ('at "gold += 1" when gold < 9', "if gold < 9:\n            gold += 1"),
    ],
)
def test_each_edit(edit, expected):
    if edit.startswith("where"):
        edit = f'at "choose ..." {edit}'
    assert expected in text(f"change fight {edit}")


def test_tables_and_lists_take_entries():
    edits = "change Kind add: troll", "change power add: troll: 3", 'change power remove "gor: 2"'
    assert text(*edits, name="Kind") == "enum Kind = gor, skral, troll"
    assert text(*edits, name="power").replace(" ", "") == "constpower[Kind]={else:1,troll:3}"


def test_errata_compose_in_any_order():
    edits = [
        'change fight replace "gold += 1":\n  gold += 2\n  gold -= 1',
        'change fight after "gold += 1": gold += 1',
        'change fight before "gold += 1": seen[gor] = true',
    ]
    [result] = {text(*order) for order in permutations(edits)}
    assert "seen[gor] = true gold += 2 gold -= 1 gold += 1 choose" in " ".join(result.split())


def test_a_tie_break_mends_the_tie():
    rules = with_errata('change fight after "lowest seen[k]": lowest k')
    assert faults(checked(rules)) == ["tie:fight"]
    assert faults(checked(rules, errata="e0")) == []
    assert game(rules).game.errata[0].changes == ("fight",)


def test_added_lines_point_at_the_erratum_and_other_findings_keep_their_numbers():
    rules = with_errata('change fight before "select ...": gold += 8')
    before, after = (game(rules, errata=errata).game for errata in ((), "e0"))
    old, new = ({number_of(g, c): g.sites[c.site].span for c in g.checks} for g in (before, after))
    assert all(new[number].line == span.line for number, span in old.items())
    assert [new[number].line for number in new.keys() - old.keys()] == [15]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (['change fight remove "gold += 2"'], 'Did you mean "gold += 1"?'),
        (['change fight replace "2": 3'], "has this 3 times, at lines 6, 9, 12"),
        (["change figth when true"], "Did you mean `fight`?"),
        (["change fight add: gold = silver"], "game.rules:15:30"),
        (["change fight add: lowest k"], "It comes of the change at"),
        (['change fight replace "fight": flee'], "cannot rename"),
        (['change fight remove "else"', 'change fight after "gold += 1": pass'], "the same words"),
        (['change fight after "gold += 1": pass', 'change fight remove "else"'], "the same words"),
    ],
)
def test_refusals(edits, expected):
    with pytest.raises(RulesError) as error:
        text(*edits)
    assert expected in str(error.value)


def test_an_erratum_changes_what_an_amend_has_changed():
    rules = (
        with_errata('change fight replace "gold = 7": gold = 8') + "amend:\n    change fight add: gold = 7\n"
    )
    assert game(rules, errata="all").game.origins["fight"].text.endswith("true\n    gold = 8")


def test_the_new_words_are_still_names():
    rules = """
        enum Word = add, remove, at, under, number, printed
        state change: Word = add
        def cancels = change == at
        action replace(target: Word) when not cancels:
            let quote = target
            change = quote
    """
    assert game(rules).game.actions


def test_steps_and_actions_inside_a_flow():
    rules = """
        state gold: 0..9 = 0
        flow day:
            says "Work first."
            step work:
                gold += 1
            step evening:
                action rest: pass
                action gamble: gold += 1
        start day
        amend:
            change work replace "gold += 1": gold += 2
            change day.gamble when gold > 2
            change day before "step work": gold = 1
    """
    origins = game(rules).game.origins
    assert origins["work"].text.split() == ["step", "work:", "gold", "+=", "2"]
    assert origins["work"].says.title == "Work first."
    assert origins["gamble"].text.startswith("action gamble when gold > 2:")
