"""Short files that stand for vast games. benchmarks/refusals.py times the same ones."""

import pytest

from front.oversized import AT_THE_LIMITS, PAST_THE_LIMITS, long_games
from ruleslawyer import RulesError, api, limits
from ruleslawyer.analysis.ask import ask
from ruleslawyer.schedule.effort import Effort


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_past_a_limit_is_refused(problems, monkeypatch, name):
    monkeypatch.setattr(limits, "READING_STEPS", 20_000)  # to be quick
    monkeypatch.setattr(limits, "WORDS", 30_000)
    text, cause = PAST_THE_LIMITS[name]
    assert any("limit" in problem.message and cause in problem.message for problem in problems(text))


def test_a_long_game_is_refused_at_the_line_that_passes_a_limit(problems):
    for text in long_games(100).values():
        [problem] = problems(text)
        assert "limit" in problem.message and problem.span.line == text.count("\n")


@pytest.mark.parametrize("name", AT_THE_LIMITS)
def test_just_within_a_limit_is_played(load, name):
    question = api.typed(load(AT_THE_LIMITS[name]), "possible x == 1")
    assert ask(question, Effort(workers=0, engines=("exhaustive",))).answer == "yes"


def test_each_question_has_the_whole_limit_on_steps(load, monkeypatch):
    rules = load("state x: 0..1 = 0")
    monkeypatch.setattr(limits, "READING_STEPS", 20)
    with pytest.raises(RulesError, match="limit of 20 steps"):
        api.typed(rules, "possible 0 == x" + " + x" * 20)
    for _ in range(20):
        api.typed(rules, "possible x == 1")


def test_a_chain_of_imports_has_a_limit(problems):
    files = {f"{n}.rules": f'import "{n + 1}.rules"' for n in range(limits.FILES + 1)}
    [problem] = problems('import "0.rules"', files)
    assert f"limit of {limits.FILES} files" in problem.message


def test_a_circle_of_imports_is_harmless(load):
    files = {"sub/a.rules": 'import "../game.rules"\nimport "a.rules"\nstate a: bool'}
    assert (
        len(load('import "sub/a.rules"\nimport "sub/../sub/a.rules"\nstate b: bool', files).game.cells) == 3
    )


def test_a_flood_of_errors_is_cut_short(problems):
    assert len(problems("\n".join(f"def d{n} = missing{n}" for n in range(300)))) == limits.PROBLEMS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("map.csv", "id\n" + "\n".join(map(str, range(100_000)))),
        ("map.json", "[" * 100_000),
        ("map.csv", 'id\n"' + "x" * 200_000),
    ],
    ids=["spaces", "nesting", "one cell"],
)
def test_board_files_have_limits(problems, name, text):
    assert "limit" in problems(f'board Space = "{name}"', {name: text})[0].message
