"""What fits only a built-in game's first edition runs on it, with a note."""

import json
from pathlib import Path

import pytest

import ruleslawyer
from ruleslawyer import cli
from ruleslawyer.front import editions

FIRST = """\
option pace: 1..2
state at: 0..4 = 0
state rests: 0..2 = 0
action walk when at < 4:
    at = min(4, at + pace)
action rest when rests < 2:
    rests += 1
rule home: win when at == 4
ask arrives: possible won
erratum slow "Walk slowly.":
    assume pace == 1
"""
PRESENT = """\
state place: 0..4 = 0
state rests: 0..2 = 0
action go when place < 4:
    place += 1
action rest when rests < 2:
    rests += 1
rule home: win when place == 4
"""
NOTE = "first edition"
QUICK = ("--engine", "exhaustive", "--no-cache", "--json")


@pytest.fixture(autouse=True)
def shelf(tmp_path, monkeypatch):
    def put(folder, text):
        (path := tmp_path / "shelf" / folder).mkdir(parents=True, exist_ok=True)
        (path / f"{path.name}.rules").write_text(text, "utf-8")

    put("long_walk", PRESENT)
    put("editions/1/long_walk", FIRST)
    monkeypatch.setattr(editions, "ROOT", tmp_path / "shelf")
    monkeypatch.chdir(tmp_path)
    return put


@pytest.fixture
def command(capsys, monkeypatch):
    monkeypatch.setattr("ruleslawyer.cli.options._workers", lambda _: 0)

    def run(*arguments):
        status = cli.main(arguments if arguments[0] == "list" else [*arguments, "--workers", "0"])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("arguments", "is_first"),
    [
        (["ask", "long-walk", "possible place == 2"], False),
        (["ask", "long-walk", "possible won"], False),
        (["ask", "long-walk@1", "possible at == 2"], False),
        (["ask", "long-walk", "possible at == 2"], True),
        (["ask", "long-walk", "arrives"], True),
        (["ask", "long-walk", "possible won", "--given", "at == 3"], True),
        (["ask", "long-walk", "possible won", "--set", "pace=2"], True),
        (["ask", "long-walk", "possible won", "--apply", "slow"], True),
        (["what-if", "long-walk", "--do", "walk"], True),
    ],
)
def test_the_note_comes_just_when_the_first_edition_stands_in(command, arguments, is_first):
    status, out = command(*arguments, *QUICK)
    assert (status, NOTE in " ".join(json.loads(out)["notes"])) == (0, is_first)


def test_what_fits_neither_gets_the_present_editions_message(command):
    status, out = command("ask", "long-walk", "possible plaec == 1")
    assert status == 2 and "`place`" in out


def test_a_file_that_imports_a_game_gets_the_edition_whose_names_it_uses():
    for target, name, is_noted in (("long-walk", "at", True), ("long-walk@1/long_walk.rules", "at", False)):
        Path("fan.rules").write_text(f'import "{target}"\nrule near: always {name} < 9\n', "utf-8")
        assert bool(ruleslawyer.load("fan.rules").game.remarks) == is_noted


def test_a_first_edition_imports_a_frozen_base_once_there_is_one(shelf):
    shelf("editions/1/long_walk", f'import "base"\n{FIRST}')
    shelf("base", "state now: bool = false\n")
    assert "now" in ruleslawyer.load("long-walk@1").game.origins
    shelf("editions/1/base", "state once: bool = false\n")
    assert "once" in ruleslawyer.load("long-walk@1").game.origins


@pytest.mark.parametrize(
    ("present", "is_first"),
    [(PRESENT, True), (FIRST.replace("rests += 1", "rests += 1\n    at = 1"), True), (FIRST, False)],
)
def test_an_old_line_keeps_its_meaning(command, shelf, present, is_first):
    shelf("long_walk", present)
    command("ask", "long-walk@1", "possible rests == 1", "--save", "line.json", *QUICK)
    status, out = command("play", "long-walk", "--replay", "line.json")
    assert (status, NOTE in out) == (0, is_first)


def test_a_new_line_that_no_longer_fits_is_not_saved_by_the_first_edition(command, shelf):
    shelf("long_walk", FIRST)
    command("ask", "long-walk", "arrives", "--save", "line.json", *QUICK)
    shelf("long_walk", PRESENT)
    assert command("play", "long-walk", "--replay", "line.json")[0] == 2


def test_an_old_result_is_compared_with_the_first_edition(command):
    Path("old.json").write_text(command("check", "long-walk@1", *QUICK)[1], "utf-8")
    result = json.loads(command("check", "long-walk", "--against", "old.json", *QUICK)[1])
    assert NOTE in result["notes"][0] and not result["against"]["gone"]


def test_first_editions_are_not_listed_as_games(command):
    assert list(json.loads(command("list", "--json")[1])["games"]) == ["long-walk"]
