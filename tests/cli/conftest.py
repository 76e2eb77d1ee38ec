import io
import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from ruleslawyer import cli
from ruleslawyer.cli import options
from ruleslawyer.schedule.effort import Effort

TUTORIAL = Path(__file__).parents[2] / "examples" / "tutorial"


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, cache):
    """Runs a command in this process, in a folder that holds the tutorial's files."""
    shutil.copytree(TUTORIAL, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(options, "Effort", lambda *a, **k: replace(Effort(*a, **k), workers=0))
    monkeypatch.setattr(options, "_LEAST_TO_LOAD", 600)  # so that a busy machine changes no result

    def command(*arguments, typed=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        try:
            status = cli.main(list(arguments))
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return command


@pytest.fixture
def write(run):
    def file(text, name="game.rules"):
        Path(name).write_text(text, "utf-8")
        return name

    return file


@pytest.fixture
def edit(run):
    def file(name, old, new):
        text = Path(name).read_text("utf-8")
        assert old in text
        Path(name).write_text(text.replace(old, new), "utf-8")

    return file
