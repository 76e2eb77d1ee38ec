"""Only a line from the printed set-up is said to be from the set-up."""

from pathlib import Path

import pytest

FAULT = "action spend: gold -= 3\n"
OPENINGS = [
    ("state gold: 0..2 = 2\n", "", "the set-up"),
    ("state gold: 0..2\nassume gold == 2\n", "", "the set-up"),
    ('assumed "Base game."\nstate gold: 0..2 = 0\n', "", "the set-up"),
    ("state gold: 0..2\n", "invented", "an invented opening"),
    ('assumed "A guess."\nstate gold: 0..2 = 2\n', "assumed", "a partly assumed set-up"),
    (
        'state gold: 0..2 = 0\nassumed "A guess."\nrule purse on setup: gold = 2\n',
        "assumed",
        "a partly assumed set-up",
    ),
]


@pytest.mark.parametrize(("text", "opening", "words"), OPENINGS)
def test_a_finding_says_how_its_line_opens(run, write, text, opening, words):
    game = write(text + FAULT)
    assert {found["line"]["opening"] for found in run("check", game, "--json").json["findings"]} == {opening}
    assert {x for x in run("check", game, "--details").out.splitlines() if x.startswith("  From ")} == {
        f"  From {words}:"
    }


def test_reports_and_answers_own_up_to_an_invented_opening(run, write):
    game = write("state gold: 0..2\n" + FAULT)
    run("report", game, "-o", "out.html", "-o", "out.md", "-o", "out.sarif")
    for kind in ("html", "md", "sarif"):
        text = Path(f"out.{kind}").read_text("utf-8")
        assert "from an invented opening" in text and "from the set-up" not in text
    assert "From an invented opening:" in run("ask", game, "possible gold == 1").out


@pytest.mark.parametrize(("is_late", "opening"), [("false", ""), ("true", "invented")])
def test_the_opening_depends_on_the_settings(run, write, is_late, opening):
    game = write("option late: bool\nstate gold: 0..2\nassume late or gold == 2\n" + FAULT)
    [found] = run("check", game, "--set", f"late={is_late}", "--json").json["findings"]
    assert found["line"]["opening"] == opening
