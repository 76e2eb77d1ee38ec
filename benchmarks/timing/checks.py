"""The targets for `check`: on a small file, by default, in a hurry, without hints, and after a change."""

import shutil
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from timing.commands import Release, ours
from timing.meter import BENCHMARKS, Run, data
from timing.table import GAMES, OURS, RELEASE, Options, Row, faults, median, rival, spin_row, within

SOFTLOCKS = {"mine": 3, "choranat": 2, "joan-of-arc": 1, "hidden-leaders": 0}  # as in docs/reference/games/
# The release's findings that came from its transcription, and one whose rule has another name now.
WITHDRAWN = {"hidden-leaders": ("violation-f309d8", "wording-1c1412", "order-03c722", "gap-900ca8")}
# One number that a card prints: the file, its text, and the text after the change.
CHANGES = {
    "mine": ("varkur.rules", "= 12 when f == varkur", "= 13 when f == varkur"),
    "choranat": ("hero_tasks.rules", "takuri_strength[takuri_age] >= 2", "takuri_strength[takuri_age] >= 3"),
    "joan-of-arc": ("allies.rules", "gabriel], to) in 1..2", "gabriel], to) in 1..3"),
    "hidden-leaders": ("base/cards.rules", "{antler: 2,", "{antler: 3,"),
}


def _numbers(result: Any, with_suspicions: bool) -> Counter[str]:
    """The findings by number. A soft-lock's number names the action blamed, so those are only counted."""
    numbers = Counter[str]()
    for finding in result["findings"]:
        if with_suspicions or finding["evidence"] != "position":
            numbers["softlock" if finding["kind"] == "softlock" else finding["number"]] += 1
    return numbers


def _listed(numbers: Counter[str]) -> str:
    return ", ".join(sorted(numbers.elements()))


def _summary(result: Any) -> str:
    found = _numbers(result, with_suspicions=False)
    return (
        f"{found.total()} findings played or proved, {found['softlock']} of them soft-locks; "
        f"{len(result['cleared'])} checks cleared, {len(result['undecided'])} undecided"
    )


@cache
def _our_default(game: str) -> Run:
    return ours("check", game)


@cache
def _release_default(release: Release, game: str) -> Run:
    return release.check(game)


def small(options: Options) -> Iterator[Row]:
    file, work, target = GAMES / "harbour.rules", "`check` of a 50-line file", "no slower than the release"

    def told(result: Any) -> str:
        return f"{len(faults(result))} faults, {len(result['cleared'])} checks cleared"

    released = yield from rival(work, RELEASE, lambda: median(partial(options.release.check, file), 5))
    if released:
        yield Row(work, RELEASE, released[0], told(released[1]))
    result = data(run := median(partial(ours, "check", file), 5))
    holds: bool | None = None
    if faults(result) != ["contradiction:feast,glut", "tie:squall"] or result["undecided"]:
        holds = False
    elif released:
        holds = within(run, released[0].wall)
    yield Row(work, OURS, run, told(result), target, holds)
    yield spin_row("only `possible won` in that file", file, ["won"], [True], options)


def default(game: str, options: Options) -> Iterator[Row]:
    work = f"`check {game}`"
    target = f"a third of the release's time, none of its findings lost, {SOFTLOCKS[game]} soft-locks"
    released = yield from rival(work, RELEASE, partial(_release_default, options.release, game))
    if released:
        yield Row(work, RELEASE, released[0], _summary(released[1]))
    result = data(run := _our_default(game))
    found, told = _numbers(result, with_suspicions=False), _summary(result)
    holds: bool | None = None
    if released:
        other, other_result = released
        told += f"; {run.wall / other.wall:.2f} of the release's time"
        if lost := _numbers(other_result, with_suspicions=False) - found - Counter(WITHDRAWN.get(game)):
            told += f"; LOST {_listed(lost)}"
        holds = not lost and within(run, other.wall / 3)
    if found["softlock"] < SOFTLOCKS[game]:
        holds = False
    yield Row(work, OURS, run, told, target, holds)


def hurried(game: str, _: Options) -> Iterator[Row]:
    wanted = _numbers(data(_our_default(game)), with_suspicions=True)
    run = ours("check", game, timeout=10)
    found = _numbers(data(run), with_suspicions=True) & wanted
    told = f"{found.total()} of the default run's {wanted.total()} findings; "
    if run.cued is None:
        told, holds = f"{told}none shown early", False
    else:
        told += f"the first after {run.cued:.1f} s"
        holds = 4 * found.total() >= 3 * wanted.total() and run.cued <= 5 and within(run)
    target = "three in four, the first within 5 s"
    yield Row(f"`check {game} --timeout 10`", OURS, run, told, target, holds)


def unhinted(game: str, _: Options) -> Iterator[Row]:
    wanted = _numbers(data(_our_default(game)), with_suspicions=False)
    run = ours("check", game, "--no-hints")
    found = _numbers(data(run), with_suspicions=False) & wanted
    told = f"{found.total()} of the hinted run's {wanted.total()} findings, "
    told += f"{found['softlock']} of its {wanted['softlock']} soft-locks"
    holds = 10 * found.total() >= 9 * wanted.total() and found["softlock"] == wanted["softlock"]
    target = "nine in ten, every soft-lock, in 60 s"
    yield Row(f"`check {game} --no-hints`", OURS, run, told, target, holds and within(run, 60))


def again(game: str, _: Options) -> Iterator[Row]:
    name, (file, before, after) = game.replace("-", "_"), CHANGES[game]
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(BENCHMARKS.parent / "rules" / name, Path(scratch, name))
        main, text = folder / f"{name}.rules", (folder / file).read_text("utf-8")
        if text.count(before) != 1:
            yield Row(
                f"again/{game}", OURS, None, f"no result: {file} must have `{before}` once", holds=False
            )
            return
        (kept := Path(scratch, "cache")).mkdir(mode=0o700)
        data(ours("check", main, cache=kept))
        (folder / file).write_text(text.replace(before, after), "utf-8")
        warm, cold = ours("check", main, cache=kept), ours("check", main)
    yield Row(f"`check {game}` with one number changed, cold", OURS, cold, _summary(data(cold)))
    differing = Counter[str]()
    for with_suspicions in (True, False):  # a finding must not turn into a suspicion, or the other way
        found, wanted = _numbers(data(warm), with_suspicions), _numbers(data(cold), with_suspicions)
        differing |= (found - wanted) + (wanted - found)
    told = f"OTHER FINDINGS: {_listed(differing)}" if differing else "the same findings"
    told += f"; {warm.wall / cold.wall:.2f} of the cold time"
    target, holds = (
        "a fifth of the cold time, the same findings",
        not differing and within(warm, cold.wall / 5),
    )
    yield Row(f"`check {game}` again after that change", OURS, warm, told, target, holds)
