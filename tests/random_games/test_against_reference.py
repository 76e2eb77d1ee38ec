"""A short run of what benchmarks/against_reference.py does at length."""

import pytest

from random_games.engines import FAULTS
from random_games.forms import FORMS
from random_games.opinions import Tally
from random_games.trials import trial


def run(seeds, engine_sets, kind=None, form="core"):
    total = Tally()
    for seed in seeds:
        total.add(tally := trial(seed, engine_sets, kind, form))
        assert not tally.disagreements, f"see `benchmarks/against_reference.py --form {form} --show {seed}`"
    return total.counts


@pytest.mark.parametrize(
    ("engines", "games"),
    [("python", 20), ("wasm", 10), ("z3", 6), ("default", 3), ("search and z3", 3), ("search", 2)],
)
def test_no_engine_disagrees_with_the_reference(engines, games):
    counts = run(range(games), [engines])
    assert counts[engines, "agree"] > 2 * games
    if engines in ("python", "wasm", "default"):
        assert counts[engines, "undecided"] <= 0.02 * counts[engines, "agree"]
    if engines == "z3":
        assert counts[engines, "undecided"] <= 0.25 * counts[engines, "agree"]


@pytest.mark.parametrize("form", list(FORMS)[1:])
def test_each_form_agrees_with_the_reference(form):
    counts = run(range(1 if "cards" in form or "secret" in form else 2), ["python"], form=form)
    assert counts["python", "agree"] > 8 and not counts["python", "undecided"] + counts["python", "too large"]


@pytest.mark.parametrize("kind", ["hinted", "renamed", "reordered", "routed", "pinned"])
def test_verdicts_survive_a_variant(kind):
    assert run(range(30, 34), [], kind)[kind, "agree"] > 3


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_noticed(fault, monkeypatch):
    engines, *replacement = FAULTS[fault]
    with monkeypatch.context() as planted:
        planted.setattr(*replacement)
        noticed = next((seed for seed in range(30) if trial(seed, [engines]).disagreements), None)
    assert noticed is not None and not trial(noticed, [engines]).disagreements
