"""The random games use the whole language, and their variants differ from them."""

import re
from random import Random

import pytest

from random_games import variants
from random_games.engines import forms_in
from random_games.generator import random_folder

# What the grammar's names alone do not show, as it appears in a printed folder.
_USES = {
    "an optional state": r"^state .*\? =",
    "an optional parameter": r"^(option|unknown) .*\?$",
    "a table with none": r"^const .*: none",
    **{
        f"an optional {kind} parameter": rf"^{kind} \w+\(.*\?[,)]"
        for kind in ("def", "ruling", "event", "action")
    },
    **{f"{kind} with none": rf"{kind} \w+ in \S+\? where" for kind in ("select", "choose")},
    "an optional loop condition": r"var (\w+): \S+\? = .*\n +while \1 ",
    "a claim about none": r"^rule \w+: always .*none",
    "a hint about none": r"^hint .*none",
    "a question about none": r"^ask .*none",
    "a type alias": r"^state .*\b(Party|Few|Pair)\b",
    "a die through a const": r"roll .* lucky$",
    "a die through a table": r"roll .* cups\[\w+\]$",
    "a die through a def": r"roll .* thrown$",
    "a die through a type": r"roll .* Cube$",
    "a set with a repeated face": r"roll .* \{1, 2, 2\}$",
    "an import within an import": r'^import "deep.rules"',
    "an erratum that is applied": r"--apply fix",
    "a pinned parameter": r"--set ",
    "a JSON board": r'"spaces"',
    "a CSV board": r"^id,",
    "named spaces": r"Space\.\w+\[mill\]",
    **{f"the column {title}": rf"Space\.{title}\[" for title in ("arrow", "well", "toll", "guard", "sights")},
    "a claim that the set-up breaks": r" (\S+) = (\S+)\nrule \w+: always \1 != \2$",
    **{
        f"hint {kind}": rf"^hint {kind} "
        for kind in ("progress", "milestone", "hopeless", "visit", "day", "player")
    },
    "a true hint": r"^hint always s\S+ in ",
    "a hint that meets a fault": r"^hint \w+ 1 / ",
    "with": r"^ask \w+ with ",
    "given and after": r"^ask .* given .* after:",
    "--given on given": r"^# ask '(\w+)' --given(?s:.*)^ask \1\b.* given ",
    "--given on after": r"^# ask '(\w+)' --given(?s:.*)^ask \1\b.* after:",
    "three unordered rules": r"^event (\w+)(\(.*\))?\n(rule .* on \1.*\n( .*\n)+){2}rule .* (after|before) ",
    "three unordered rounds": r"for \w+ in (Hero|Odd|0\.\.3) unordered:",
    "a pile that grows in a loop": r"while .*:\n +s\S+ \+= ",
}


@pytest.fixture(scope="module")
def folders():
    return [random_folder(seed) for seed in range(400)]


def test_the_games_use_every_form_of_the_grammar(folders):
    texts = (text for one in folders[:60] for name, text in one.files().items() if name.endswith(".rules"))
    wanted = """import card assumed enum type die board const option unknown reading state clock assume def
        ruling event action case ending claim reaction ask erratum amend hint ordered unordered after before
        pins if while for select assign do pass end let var roll pool pooling draw choose lowest highest
        prefer players_choose conditional disjunction conjunction not comparison optional range sum product
        minus indexed call set table default generator filter"""
    assert set(wanted.split()).difference(*map(forms_in, texts)) == set()


def test_the_games_combine_the_forms(folders):
    texts = list(map(str, folders))
    assert [use for use, shape in _USES.items() if not any(re.search(shape, t, re.M) for t in texts)] == []


@pytest.mark.parametrize("change", [variants.hinted, variants.renamed, variants.reordered, variants.routed])
def test_a_variant_is_another_text(folders, change):
    assert all(change(folder, Random(0)).folder.files() != folder.files() for folder in folders[:20])
