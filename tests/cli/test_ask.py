import pytest

from ruleslawyer.schedule.pool import Pool

GAME = "lighthouse.rules"


def test_an_answer_as_text_and_as_json(run):
    # Three or four lamps of four, each lit with a chance of 2/3.
    assert run("ask", GAME, "chance won", "--apply", "all").out.startswith("chance won: 16/27\n")
    done = run("ask", GAME, "winnable", "--json")
    assert (done.status, done.json["format"], done.json["answer"]) == (0, 1, "yes")


def test_given_starts_from_other_positions(run):
    given = "night == 4 and ships == 2 and stamina[ada] == 1"
    assert (
        run("ask", GAME, "chance won", "--given", given, "--apply", "all", "--json").json["answer"] == "2/3"
    )


def test_an_answer_that_depends_on_a_parameter_until_it_is_set(run, write):
    write("option n: 1..2\nstate x: 0..2 = n\n")
    assert run("ask", "game.rules", "highest x", "--json").json["answer"] == "depends"
    assert run("ask", "game.rules", "highest x", "--set", "n=2", "--json").json["answer"] == "2"


def test_a_chance_near_1_is_not_rounded_to_certainty(run, write):
    rolls = "".join(f"    roll r{n}: d\n    lucky = lucky or r{n} > 1\n" for n in range(8))
    write(f"die d = 1..6\nstate lucky: bool = false\nask luck: chance lucky after:\n{rolls}")
    assert "1679615/1679616 (above 99.99%)" in run("ask", "game.rules", "luck").out


def test_a_failed_expect_exits_1(run, edit):
    edit(GAME, 'expect "yes"', 'expect "no"')
    done = run("ask", GAME, "winnable")
    assert done.status == 1 and 'expects "no"' in done.out


@pytest.mark.parametrize(("question", "mend"), [("winable", "`winnable`"), ("possible shps > 1", "`ships`")])
def test_a_bad_question_exits_2(run, question, mend):
    done = run("ask", GAME, question)
    assert done.status == 2 and mend in done.err


def test_ctrl_c_leaves_the_answer_unknown(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pool, "advance", interrupt)
    done = run("ask", GAME, "winnable")
    assert done.status == 3 and "unknown" in done.out and "interrupted" in done.out


def test_list_shows_a_games_questions_and_errata(run):
    listing = run("list", GAME, "--json").json
    assert (list(listing["questions"]), list(listing["errata"])) == (
        ["winnable"],
        ["storm_for_all", "last_ship"],
    )
