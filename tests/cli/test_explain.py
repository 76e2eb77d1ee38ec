"""The summary that `check` ends on, and `explain`."""

GAME, NUMBER = "lighthouse.rules", "contradiction-97dbc9"


def test_many_findings_still_fit_a_screen_and_each_has_a_line(run, write):
    rules = "".join(f"action push_{n}:\n    x += {n + 2}\n" for n in range(70))
    game = write("state x: 0..1 = 0\n" + rules)
    lines = run("check", game).out.splitlines()
    assert len(lines) <= 120 and sum(line.startswith("range-") for line in lines) == 70
    assert lines[-1].startswith("70 faults")


def test_explain_tells_the_same_with_and_without_an_earlier_check(run):
    cold = run("explain", GAME, NUMBER, "--no-cache")
    run("check", GAME)
    assert run("explain", GAME, NUMBER).out == cold.out and cold.status == 0
    assert "What is the cost of Ada: 3 or 1?" in cold.out and "How to get there from the set-up" in cold.out
    assert "sure_footed" not in cold.out and "sure_footed" in run("explain", GAME, NUMBER, "--details").out
    assert run("explain", GAME, NUMBER, "--json").json["account"]["cells"] == {"night": "3"}


def test_a_wrong_number_is_refused_with_the_nearest(run):
    assert "no finding's number" in run("explain", GAME, "storm").err
    done = run("explain", GAME, "contradiction-97dbc0")
    assert done.status == 2 and NUMBER in done.err
