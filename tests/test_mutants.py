"""The mutation benchmark's parts, on a small game, and its labels."""

import pytest

from inline import game
from mutation.mutants import GAMES, in_force, possible
from mutation.operators import OPERATORS
from mutation.sorting import CLEAN, Label, labels, outcome
from mutation.trial import Trial, trial

RAID = """\
state gold[1..2]: 0..3 = 2
state loot: 0..4 = 0
ruling price: 1..2
rule usual: price = 1
rule dear overrides usual: price = 2 when loot == 2
action rob when loot < 4 and any(gold[p] >= price for p in 1..2):
    select p in 1..2 where gold[p] >= price:
        lowest p
    gold[p] -= price
    loot += 1
rule one_for_one: always loot + gold[1] + gold[2] <= 4
"""


def edited(kind):
    declarations = game(RAID).names.sources.declarations
    return [mutant.text for mutant in possible("raid", kind, declarations)]


@pytest.mark.parametrize(
    ("kind", "old", "new", "fault"),
    [
        ("tie-break", "price:\n        lowest p", "price", "tie"),
        ("override", " overrides usual", "", "contradiction"),
        ("case", "price = 1", "price = 1 when false", "gap"),
        ("guard", "and any(gold[p] >= price for p in 1..2)", "and true", "gap"),
        ("count", "loot += 1", "loot += 2", "violation"),
        ("bound", "0..3 = 2", "1..3 = 2", "range"),
        ("comparison", "<= 4", "< 4", "violation"),
        ("swap", "gold[p] -= price\n    loot += 1", "loot += 1\n    gold[p] -= price", "range"),
    ],
)
def test_each_kind_of_edit_makes_a_mutant_that_is_caught(kind, old, new, fault):
    text = RAID.replace(old, new)
    assert text in edited(kind)
    assert fault in [told.split()[0] for told in trial(game(text)).faults]


def test_the_game_itself_is_not_caught():
    assert trial(game(RAID)).faults == []


@pytest.mark.parametrize(
    ("label", "faults", "suspicions", "expected"),
    [
        ("faulty", ["tie"], [], "caught"),
        ("faulty", [], ["tie"], "suspected"),
        ("faulty", [], [], "missed"),
        ("changed", [], [], "changed"),
        ("harmless", [], ["tie"], "disputed"),
    ],
)
def test_outcome(label, faults, suspicions, expected):
    assert outcome(Label(label, "why"), Trial(faults, suspicions, 1)) == expected


def test_every_label_has_a_reason_and_names_a_mutant_that_can_still_be_made():
    known, names = labels(), set()
    for name in GAMES:
        declarations = in_force(name)
        names |= {mutant.name for kind in OPERATORS for mutant in possible(name, kind, declarations)}
    assert len(known) >= 200 and known.keys() <= names
    assert all(label.reason and (label.label in CLEAN) != bool(label.kind) for label in known.values())
