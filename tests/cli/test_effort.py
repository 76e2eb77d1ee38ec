"""`--effort` and `--no-cache`, and what `report` makes of a check."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import ruleslawyer
from large_games import VAULT
from ruleslawyer.cli import check as command
from ruleslawyer.schedule.effort import LEVELS

GAME = "lighthouse.rules"
DIM = "rule dim: always not all(on[n] for n in 1..14)\n"


@pytest.mark.parametrize(
    ("flags", "scale", "seconds"),
    [
        ("", 1, 110),
        ("--effort quick", 0.25, 110),
        ("--effort deep", 4, 440),
        ("--timeout 50", 1, 50),
        ("--timeout 600", 4, 600),
        ("--timeout 600 --effort normal", 1, 600),
    ],
)
def test_the_effort_sets_the_budgets_and_the_timeout_only_caps_them(run, monkeypatch, flags, scale, seconds):
    efforts, check = [], command.check
    monkeypatch.setattr(command, "check", lambda *given: efforts.append(given[2]) or check(*given))
    assert run("check", GAME, *flags.split()).status == 1
    assert efforts[0].scale == scale and seconds - 30 < efforts[0].seconds <= seconds


def test_more_effort_settles_more(run, write, monkeypatch):
    monkeypatch.setitem(LEVELS, "quick", 0.0001)
    write("state on[1..14]: bool = false\naction flip(n: 1..14):\n    on[n] = not on[n]\n" + DIM)
    flags = "check", "game.rules", "--engine", "exhaustive", "--effort"
    assert [run(*flags, level).status for level in ("quick", "normal", "quick")] == [3, 1, 3]


def test_an_unknown_effort_is_refused(run):
    done = run("check", GAME, "--effort", "hard")
    assert done.status == 2 and "quick" in done.err
    with pytest.raises(ruleslawyer.RulesError, match="quick, normal, deep"):
        ruleslawyer.check(ruleslawyer.load(GAME), effort="hard")


@pytest.mark.parametrize("arguments", [["check"], ["report", "-o", "r.md"]], ids=["check", "report"])
def test_no_cache_writes_nothing_of_the_game(run, cache, arguments):
    program = [sys.executable, "-m", "ruleslawyer", *arguments, GAME, "--no-cache", "--workers", "1"]
    assert subprocess.run(program, capture_output=True, timeout=100).returncode == 1
    assert [path.name for path in cache.iterdir()] == ["parser"]  # the grammar's, the same for any game


def test_no_cache_leaves_an_entry_alone(run, cache, edit):
    run("check", GAME)
    [entry] = cache.glob("check-*")
    before = entry.read_bytes()
    edit(GAME, "cost(k) = 3", "cost(k) = 1")
    run("check", GAME, "--no-cache")
    assert entry.read_bytes() == before


@pytest.mark.parametrize("flags", [[], ["--no-cache"]], ids=["warm", "cold"])
@pytest.mark.parametrize("target", [GAME, "game.rules"])
def test_a_report_lists_every_finding_of_the_check(run, write, monkeypatch, target, flags):
    monkeypatch.setitem(LEVELS, "normal", 0.02)
    write(VAULT)
    found = [one["number"] for one in run("check", target, "--json", *flags).json["findings"]]
    assert run("report", target, "-o", "r.json", "-o", "r.md", *flags).status == 1
    entries = json.loads(Path("r.json").read_text("utf-8"))["entries"]
    assert sorted(number for entry in entries for number in entry["findings"]) == sorted(found)
    assert len(found) > 1 and all(number in Path("r.md").read_text("utf-8") for number in found)
