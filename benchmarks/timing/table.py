"""A row of the table, and what the rows share."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import peers
from timing.commands import Release
from timing.meter import BENCHMARKS, MOST_MEGABYTES, Failed, Run, Skipped, data

GAMES = BENCHMARKS / "games"
LARGE = BENCHMARKS.parent / "tests" / "conformance" / "large"
BUILT_IN = ("mine", "choranat", "joan-of-arc", "hidden-leaders")
OURS, RELEASE = "ruleslawyer", "the release"


@dataclass(frozen=True)
class Options:
    seeds: int
    peer_seconds: float
    race_seconds: float
    quint: str
    release: Release


@dataclass(frozen=True)
class Row:
    """`holds` is none for a row without a target, and where a peer that the target needs is missing."""

    work: str
    tool: str
    run: Run | None
    result: str
    target: str = ""
    holds: bool | None = None


Case = Callable[[Options], Iterator[Row]]


def within(run: Run, seconds: float = float("inf")) -> bool:
    return run.wall <= seconds and run.megabytes <= MOST_MEGABYTES


def median(attempt: Callable[[], Run], times: int) -> Run:
    return sorted((attempt() for _ in range(times)), key=lambda run: run.wall)[times // 2]


def rival(
    work: str, tool: str, attempt: Callable[[], Run], read: Callable[[Run], Any] = data
) -> Generator[Row, None, tuple[Run, Any] | None]:
    """Another tool's run and its result. If there is none, it yields the row that says why."""
    try:
        run = attempt()
        return run, read(run)
    except Skipped as why:
        yield Row(work, tool, None, f"skipped: {why}")
    except Failed as failure:
        yield Row(work, tool, failure.run, str(failure))
    return None


def faults(result: Any) -> list[str]:
    """A `check`'s findings as the conformance tests write them."""
    found = []
    for finding in result["findings"]:
        if finding["kind"] != "dead":
            doubt = "?" if finding["evidence"] == "position" else ""
            found.append(f"{finding['kind']}:{','.join(finding['rules'])}{doubt}")
    return sorted(found)


def spin_row(work: str, file: Path, goals: Sequence[str], expected: list[bool], options: Options) -> Row:
    try:
        run, reached = peers.spin(file, goals, options.peer_seconds, is_large=file.parent == LARGE)
    except Skipped as why:
        return Row(work, "Spin", None, f"skipped: {why}")
    except Failed as failure:
        return Row(work, "Spin", failure.run, str(failure))
    if reached is None:
        return Row(work, "Spin", run, f"not settled within {options.peer_seconds:g} s and 1 GB")
    return Row(work, "Spin", run, "the same answer" if reached == expected else "ANOTHER ANSWER")
