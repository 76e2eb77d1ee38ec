"""Workers start afresh, may die, and never outlive the command."""

import io
import os
import subprocess
import sys

import pytest

import ruleslawyer
import worker_jobs
from ruleslawyer import cli
from ruleslawyer.analysis import plan
from ruleslawyer.analysis.check import check
from ruleslawyer.schedule import pool as workers
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.queue import INTERRUPTED, OUT_OF_TIME

RULES = 'game "Fähre 渡し"\nstate 金: 0..1 = 0\naction sparen: 金 += 1\n'


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "my game.rules").write_text(RULES, "utf-8")
    return path


@pytest.fixture
def game(path):
    return ruleslawyer.load(path).game


def test_work_goes_on_after_a_worker_dies_or_fails(game):
    results, failures, _ = worker_jobs.run(game, [worker_jobs.die, worker_jobs.fail, worker_jobs.describe])
    # A forked worker would have inherited pytest; a spawned one has only what it is sent.
    assert results == ["before", ("Fähre 渡し", False)]
    assert "died with status 9" in failures[0] and "MemoryError" in failures[1]


@pytest.mark.parametrize(
    ("job", "words"),
    [(worker_jobs.die_aloud, "chatter / out of \ufffd memory"), (worker_jobs.Unloadable(), "no_such_solver")],
)
def test_a_dead_workers_last_lines_are_told(game, job, words):
    _, failures, _ = worker_jobs.run(game, [job])
    assert words in failures[0] and len(failures[0]) < 1000


def test_a_worker_keeps_its_jobs_off_standard_input(game):
    results, _, _ = worker_jobs.run(game, [worker_jobs.read_input], 60)
    assert results == [b""]


def test_a_worker_that_dies_leaves_its_checks_undecided(game, monkeypatch):
    monkeypatch.setattr(plan, "job", lambda *_: worker_jobs.die)
    result = check(game, [], Effort(workers=1, engines=("exhaustive",)))
    assert (result.findings, result.cleared, result.exit_status) == ((), (), 3)
    assert len(result.undecided) == len(game.checks) > 0
    assert any("a worker died" in note for note in result.notes)


def test_a_worker_that_cannot_start_is_a_failure_and_no_crash(game, monkeypatch):
    monkeypatch.setattr(workers.sys, "executable", "/no/such/python")
    results, failures, _ = worker_jobs.run(game, [worker_jobs.describe])
    assert results == [] and "could not start" in failures[0]


@pytest.mark.parametrize(("stop", "why"), [(TimeoutError, OUT_OF_TIME), (KeyboardInterrupt, INTERRUPTED)])
def test_a_stopped_run_ends_its_workers(game, monkeypatch, stop, why):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])

    def tick():
        if started:
            raise stop

    assert worker_jobs.run(game, [worker_jobs.hang], tick=tick) == ([], [], why)
    assert started and all(process.poll() is not None for process in started)


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_no_worker_outlives_a_command_that_is_killed(path, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = (
        "import atexit, sys; atexit.register(open, sys.argv[2], 'w')\n"  # so a failure cannot hang
        "import functools, ruleslawyer, worker_jobs\n"
        "game = ruleslawyer.load(sys.argv[1]).game\n"
        "worker_jobs.run(game, [functools.partial(worker_jobs.hold_open, sys.argv[2])], 60)"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = subprocess.Popen([sys.executable, "-c", script, path, pipe], env=environment)
    with pipe.open() as held:
        assert held.readline() == "working\n"
        command.kill()
        command.wait()
        assert held.read() == ""  # the pipe closes when the worker ends


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_survives_a_console_that_is_not_utf_8(path, monkeypatch, encoding):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), encoding))
    assert cli.main(["check", str(path), "--workers", "1"]) == 1
    assert cli.main(["ask", str(path), "possible 銀 > 0"]) == 2
    sys.stderr.flush()
    assert b"\\u91d1" in sys.stdout.buffer.getvalue() and b"\\u9280" in sys.stderr.buffer.getvalue()
