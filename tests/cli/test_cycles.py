import pytest

RING = "state x: 0..3 = 0\naction on when x < 3: x += 1\naction back when x == 3: x = 1\n"
DICE = "state x: 0..2 = 0\naction go:\n    roll r: 1..2\n    x = r\nrule out: win when x == 2\n"


@pytest.mark.parametrize("engine", ["exhaustive", "search"])
def test_terminates_names_the_moves_that_repeat(run, write, engine):
    answer = run("ask", write(RING), "terminates", "--engine", engine, "--json").json
    assert (answer["answer"], answer["cycle"]) == ("no", [2, 3, 4])
    assert [step["action"] for step in answer["line"]["steps"][2:]] == ["on", "on", "back"]


def test_a_circle_that_only_the_dice_keep_up_is_shown_too(run, write):
    out = run("ask", write(DICE), "terminates").out
    assert "almost surely" in out and out.endswith("can be repeated:\n    Go, rolling 1.\n")
