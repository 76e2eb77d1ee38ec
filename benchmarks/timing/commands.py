"""Running ruleslawyer: this checkout, and the release that it is measured against."""

import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from timing.meter import BENCHMARKS, Run, Skipped, job, measure

RELEASE_COMMIT = "8cb31fd"
_GRACE = 20  # seconds past a command's own timeout, before it is stopped
_LONGEST = 300  # seconds for a command that is given no timeout
_FOUND = re.compile(rb"^Found \S+  ", re.MULTILINE)


def ours(*arguments: object, timeout: float | None = None, cache: Path | None = None) -> Run:
    """A command of this checkout. It is cold, unless `cache` is the folder for its cache."""
    command = [sys.executable, "-m", "ruleslawyer", *arguments, "--json", "--workers=2"]
    seconds: float = _LONGEST
    if timeout is not None:
        command.append(f"--timeout={timeout}")
        seconds = timeout + _GRACE
    if cache is None:
        return measure([*command, "--no-cache"], seconds, cue=_FOUND)
    return measure(command, seconds, variables={"XDG_CACHE_HOME": str(cache)}, cue=_FOUND)


class Release:
    """Unless an interpreter that has it is named, it is installed in `scratch` when it is first needed."""

    def __init__(self, python: str | None, scratch: Path) -> None:
        self._given, self._scratch = python, scratch

    def check(self, target: object) -> Run:
        # -E, because PYTHONPATH may name this checkout.
        command = [self._python, "-E", "-m", "ruleslawyer", "check", target, "--json", "--workers=2"]
        return measure(command, _LONGEST, self._scratch)

    def play(self, game: str, moves: int) -> Run:
        return job("release_play", game, moves, seconds=_LONGEST, python=(self._python, "-E"))

    @cached_property
    def _python(self) -> str:
        """An interpreter with the release in it, which has been used once."""
        python = self._given or self._install()
        small = BENCHMARKS / "games" / "harbour.rules"
        measure([python, "-E", "-m", "ruleslawyer", "check", small], _LONGEST, self._scratch)
        return python

    def _install(self) -> str:
        archive, venv = self._scratch / "release.tar.gz", self._scratch / "venv"
        python = venv / "bin" / "python"
        for command in (
            ["git", "-C", BENCHMARKS.parent, "archive", "--prefix=release/", "-o", archive, RELEASE_COMMIT],
            [sys.executable, "-m", "venv", venv],
            [python, "-E", "-m", "pip", "install", "--quiet", "--prefer-binary", archive],
        ):
            try:
                subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
            except subprocess.CalledProcessError as error:
                raise Skipped(f"it could not be installed ({error.stderr.strip()[-150:]})") from None
            except OSError as error:
                raise Skipped(f"it could not be installed ({error})") from None
        return str(python)
