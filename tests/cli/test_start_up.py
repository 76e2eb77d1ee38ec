"""The timeout and Ctrl-C hold before the game is ready, too."""

import os
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from ruleslawyer.api import Request
from ruleslawyer.cli import STOPPED_EARLY, options, play

GAME = "lighthouse.rules"
ENTRIES = {
    "script": "from ruleslawyer.cli import main; sys.exit(main())",
    "module": "import runpy; runpy.run_module('ruleslawyer', run_name='__main__')",
}
# Ctrl-C as the module is imported, and in a callback, where Python would swallow a KeyboardInterrupt.
PRESSING = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Key:
    def __del__(self): signal.raise_signal(signal.SIGINT)
sys.addaudithook(lambda event, details: event == "import" and details[0] == {module!r} and Key() and None)
"""


@pytest.fixture
def never(monkeypatch):
    monkeypatch.setattr(options, "_LEAST_TO_LOAD", 0.01)
    yield (over := Event()).wait
    over.set()


@pytest.mark.parametrize(
    ("command", "key", "value"),
    [
        (["check"], "stopped", options.TOO_LATE),
        (["ask", "winnable"], "answer", "unknown"),
        (["what-if", "--do", "rest"], "settled", False),
        (["play", "--replay", "line.json"], "fits", None),
        (["play"], None, None),
        (["report", "-o", "r.md"], None, None),
    ],
)
def test_the_timeout_ends_a_load(run, monkeypatch, never, command, key, value):
    if "--replay" in command:
        monkeypatch.setattr(play.SavedLine, "read", lambda _: never())
    monkeypatch.setattr(options, "load", lambda *_, **__: never())
    done = run(command[0], GAME, *command[1:], "--timeout", "0.01", *(["--json"] if key else []))
    assert done.status == 3 and "time ran out" in done.err
    assert done.json[key] == value if key else not done.out
    assert not Path("r.md").exists()


def test_the_timeout_ends_a_reports_load_of_an_erratum(run, monkeypatch):
    over, read = Event(), Request.read
    monkeypatch.setattr(
        Request, "read", lambda self, *a: over.wait() and 1 / 0 if self.errata else read(self, *a)
    )
    try:
        assert "time ran out" in run("report", GAME, "-o", "r.md", "--timeout", "1").out
    finally:
        over.set()


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.parametrize(
    ("command", "module"), [("check", "subprocess"), ("list", "ruleslawyer.errors"), ("report", "lark")]
)
def test_ctrl_c_during_imports_shows_no_traceback(run, entry, command, module):
    program = PRESSING.format(module=module) + ENTRIES[entry]
    done = subprocess.run([sys.executable, "-c", program, command, GAME], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, "", f"{STOPPED_EARLY}\n")


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize("command", ["check", "list"])
def test_ctrl_c_during_a_load_shows_no_traceback(run, command):
    program = (
        "import os, signal, sys, time; from ruleslawyer import api, cli\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "api.read_game = lambda *_: (os.kill(os.getpid(), signal.SIGINT), time.sleep(600))\n"
        "sys.exit(cli.main())"
    )
    done = subprocess.run([sys.executable, "-c", program, command, GAME], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, "", f"{STOPPED_EARLY}\n")


def test_nothing_else_is_imported_before_main_can_catch_ctrl_c():
    program = "import sys; old = {*sys.modules}; import ruleslawyer.cli; print(*sorted({*sys.modules} - old))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["ruleslawyer", "ruleslawyer.cli"]
