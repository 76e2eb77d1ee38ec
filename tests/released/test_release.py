"""What the first release offered, and the files that it wrote. Nothing in `stored/` may be edited."""

import json
import re
from pathlib import Path

import pytest

import ruleslawyer
from ruleslawyer import cli

STORED = Path(__file__).parent / "stored"
FLAGS = {
    "check": "--set --apply --board --timeout --engine --workers --json --against --watch",
    "ask": "--given --seed --save",
    "report": "--output --source",
    "what-if": "--do --given --seed",
    "play": "--dice --seed --given --replay --exact",
    "coverage": "--source --write-marks --write-moves --skip",
    "new": "--source --title",
    "list": "--json",
}
LINES = {
    "mine": "mine-win.json",
    "joan-of-arc": "joan-line.json",
    "hidden-leaders": "leaders-line.json",
    "bell.rules": "bell-win.json",
}


@pytest.fixture
def run(monkeypatch, capsys):
    monkeypatch.chdir(STORED)

    def command(*arguments):
        try:
            status = cli.main(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, capsys.readouterr().out

    return command


def stored(name):
    return json.loads((STORED / name).read_text("utf-8"))


def keys(data, path=""):
    if isinstance(data, list):
        return {key for item in data for key in keys(item, path)}
    if isinstance(data, dict):
        return {key for name in data for key in (f"{path}.{name}", *keys(data[name], f"{path}.{name}"))}
    return set()


def numbers(findings):
    return {finding["number"] for finding in findings}


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_still_there(run, command):
    assert set(FLAGS[command].split()) <= set(re.findall(r"--[a-z-]+", run(command, "--help")[1]))


@pytest.mark.parametrize("game", LINES)
def test_a_saved_line_still_replays(run, game):
    assert run("play", game, "--replay", LINES[game])[0] == 0


@pytest.mark.parametrize("game", ["choranat", "hidden-leaders", "joan-of-arc", "mine"])
def test_a_first_edition_keeps_its_names(run, game):
    old, new = stored(f"list-{game}.json"), json.loads(run("list", f"{game}@1", "--json")[1])
    for part in ("parameters", "questions", "errata"):
        assert set(old[part]) <= set(new[part])


def test_a_question_in_a_built_in_games_names_is_still_taken(run):
    asked = ["what-if", "joan-of-arc", "--given", "step == doom_roll", "--do", "roll_doom"]
    assert run(*asked)[0] == 0


def test_check_keeps_its_keys_and_numbers(run):
    old = stored("lighthouse-check.json")
    new = json.loads(run("check", "lighthouse.rules", "--against", "lighthouse-check.json", "--json")[1])
    assert keys(old) <= keys(new)
    assert numbers(new["against"]["remaining"]) == numbers(old["findings"])


def test_the_api_keeps_its_arguments_and_results():
    rules = ruleslawyer.load(STORED / "lighthouse.rules", settings={}, errata=[], boards={})
    result = ruleslawyer.check(rules, timeout=30, progress=str.strip)
    assert {found.number for found in result.findings} == numbers(stored("lighthouse-check.json")["findings"])
    assert result.exit_status == 1 and result.to_json() and "winnable" in rules.questions
    mended = ruleslawyer.load(STORED / "lighthouse.rules", errata=["all"])
    answer = ruleslawyer.ask(mended, "chance won", given=None, seed=0)
    assert (answer.answer, answer.settled) == ("16/27", True)


def test_no_stored_file_names_a_place_on_some_machine():
    absolute = re.compile(r"""(?:^|["\s])(?:/\w+/|[A-Za-z]:[\\/])""", re.MULTILINE)
    assert [path.name for path in STORED.iterdir() if absolute.search(path.read_text("utf-8"))] == []
