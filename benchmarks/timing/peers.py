"""Running the peers. Translating a game for one is not counted in its time."""

import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from timing.meter import MOST_MEGABYTES, Failed, Run, Skipped, data, job, measure

_SPIN = (
    "spin -a game.pml && gcc -w -O{level} -DSAFETY -DNOREDUCE -DVECTORSZ=4096"
    f" -DMEMLIM={MOST_MEGABYTES} -o pan pan.c && ./pan -E -n -m{{depth}} -w{{table}}"
)
_SPIN_EVERY_STATE = (
    "spin -a game.pml && gcc -w -O2 -DSAFETY -DNOREDUCE -DNOBOUNDCHECK -DNOFAIR -DBFS"
    f" -DMEMLIM={MOST_MEGABYTES} -o pan pan.c && ./pan -E -n -w21"
)


def _require_spin() -> None:
    if not (shutil.which("spin") and shutil.which("gcc")):
        raise Skipped("`spin` and `gcc` must be on PATH")


def _is_whole(run: Run) -> bool:
    """Whether Spin has seen every state, and no assertion has failed."""
    return "errors: 0" in run.output and not re.search("too small|not completed", run.output)


def exported(language: str, file: Path, questions: Sequence[str]) -> str:
    try:
        return str(data(job("export", language, file, *questions, seconds=60)))
    except Failed as failure:
        raise Skipped(f"the game could not be translated ({failure})") from None


def spin(file: Path, goals: Sequence[str], seconds: float, is_large: bool) -> tuple[Run, list[bool] | None]:
    """Which of the conditions can be reached, if Spin settles that. It stops once it has met them all."""
    _require_spin()
    # Optimising and large tables pay only in a long search.
    script = (
        _SPIN.format(level=2, depth=10**6, table=24)
        if is_large
        else _SPIN.format(level=0, depth=10**4, table=18)
    )
    with TemporaryDirectory() as folder:
        Path(folder, "game.pml").write_text(exported("promela", file, [f"possible {goal}" for goal in goals]))
        run = measure(["sh", "-c", script], seconds, folder)
    if run.status and "MEMLIM" not in run.output:
        raise Failed(run)
    reached = [f"reached {n}\n" in run.output for n in range(len(goals))]
    return run, reached if all(reached) or _is_whole(run) else None


def spin_every_state(model: Path, seconds: float) -> Run:
    """Compiles and runs a Promela file that was written for Spin."""
    _require_spin()
    with TemporaryDirectory() as folder:
        shutil.copy(model, Path(folder, "game.pml"))
        return measure(["sh", "-c", _SPIN_EVERY_STATE], seconds, folder)


def spin_states(run: Run) -> int:
    """How many states there are, in all of which the assertions hold."""
    stored = re.search(r"(\d+) states, stored", run.output)
    if not stored or not _is_whole(run):
        raise Failed(run)
    return int(stored[1])


def storm(file: Path, seconds: float) -> Run:
    """The best chance of a win, in a PRISM file or in the translation of a rules file."""
    if not find_spec("stormpy"):
        raise Skipped("`stormpy` is not installed")
    if file.suffix == ".prism":
        return job("storm", file, "won", seconds=seconds)
    with TemporaryDirectory() as folder:
        (model := Path(folder, "game.prism")).write_text(exported("prism", file, ["chance won"]))
        return job("storm", model, "goal0", seconds=seconds)


def quint(program: str, file: Path, invariant: str, plays: int, length: int) -> Run:
    if not (found := shutil.which(program)):
        raise Skipped("`quint` is not on PATH; name it with --quint")
    flags = [f"--invariant={invariant}", f"--max-samples={plays}", f"--max-steps={length}"]
    run = measure([found, "run", file, "--backend=typescript", "--seed=1", "--verbosity=1", *flags], 300)
    if run.status != 0:
        raise Failed(run)
    return run
