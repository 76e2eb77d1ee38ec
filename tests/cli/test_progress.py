"""What a long run says on standard error."""

import io
import sys
import time
from dataclasses import replace

import pytest

from inline import checked
from large_games import VAULT
from ruleslawyer.cli import progress
from ruleslawyer.schedule.effort import LEVELS

AWKWARD = "score[player] [/bold] [red]:smile: \x1b[2J"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def finding():
    [found] = checked("state x: 0..1 = 0\naction up: x += 1\n").findings
    return replace(found, account=replace(found.account, question=AWKWARD))


def test_a_short_run_says_nothing(run, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 600)
    assert run("check", "lighthouse.rules").err == ""


def test_each_finding_is_told_once_and_the_json_stays_whole(run, write, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setitem(LEVELS, "normal", 0.02)
    done = run("check", write(VAULT), "--json")
    told = [line for line in done.err.splitlines() if line.startswith("Found ")]
    assert sorted(told) == sorted(
        f"Found {x['number']}  {x['account']['question']}" for x in done.json["findings"]
    )
    assert len(told) == 2 and "\x1b" not in done.err


def test_a_log_gets_a_line_now_and_then(capsys, finding):
    display = progress.Display(time.monotonic() - 10)
    display.found(finding)
    display.advanced("playing", 0.25)
    display.advanced("proving", 0.5)
    found, state = capsys.readouterr().err.splitlines()
    assert found.startswith(f"Found {finding.number}  score[player] [/bold]") and "\x1b" not in found
    assert state.endswith("s]  25%  playing")


def test_a_terminal_gets_a_bar_and_a_users_text_stays_text(monkeypatch, capsys, finding):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    display = progress.Display(time.monotonic() - 10)
    display.found(finding)
    display.advanced(f"odds of {AWKWARD}", 0.5)
    display.paused()
    shown, words = screen.getvalue(), AWKWARD.partition("\x1b")[0]
    assert f"Found {finding.number}  {words}" in shown and f"odds of {words}" in shown
    assert "50%" in shown and "\x1b[2J" not in shown
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")  # the cursor is back
    assert capsys.readouterr().out == ""
