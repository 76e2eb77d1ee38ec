"""The targets, and how each is measured. A row holds only if its answer is right as well as quick."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from games import generated
from timing import checks, peers
from timing.commands import ours
from timing.jobs import LONGEST_PLAY
from timing.meter import Failed, Run, Skipped, data, job
from timing.table import (
    BUILT_IN,
    GAMES,
    LARGE,
    OURS,
    RELEASE,
    Case,
    Options,
    Row,
    faults,
    median,
    rival,
    spin_row,
    within,
)

_MOST_GROWTH = 12  # for ten times the size; the rest allows for noise
_OUR_MOVES, _RELEASE_MOVES, _QUINT_PLAYS = 1_500_000, 50_000, 400
_SALT_IS_KEPT = "always sum(load[t] for t in Trader) + sum(stock[w] for w in Town) == 6"
_HARDER = ("creatures", "stones", "herbs", "berries", "farmers", "mirrors")
_NORMAL = {"mine": [], "choranat": [f"--set=hard_{variant}=false" for variant in _HARDER]}
# `highest` as Spin can ask it: the value is reached, and no more is.
_HIGHEST = ("{0} == {1}", "{0} > {1}")


def odds(name: str, work: str, is_small: bool, options: Options) -> Iterator[Row]:
    file, target = GAMES / f"{name}.rules", "no slower than Storm, the same fraction"
    times = 5 if is_small else 1
    answer = data(
        run := median(partial(ours, "ask", file, "chance won", timeout=options.race_seconds), times)
    )
    if "/" not in answer["answer"]:
        yield Row(work, OURS, run, answer["answer"], target, False)
        return
    models = [(file.with_suffix(".prism"), "written for Storm", times)]
    if is_small:
        models.append((file, "translated", 1))
    told, walls, agree = f"{float(Fraction(answer['answer'])):.6f}. {answer['reason']}", [], True
    for model, how, repeats in models:
        attempt = partial(median, partial(peers.storm, model, options.race_seconds), repeats)
        if stormed := (yield from rival(f"{work}, {how}", "Storm", attempt)):
            other, found = stormed
            walls.append(other.wall)
            verdict = "the same fraction"
            if found["chance"] != answer["answer"]:
                verdict, agree = "ANOTHER ANSWER", False
            yield Row(f"{work}, {how}", "Storm", other, f"{verdict}; {found['states']:,} states")
    if not walls:
        yield Row(work, OURS, run, told, target)
        return
    told += f" {run.wall / min(walls):.2f} times Storm's best time."
    yield Row(work, OURS, run, told, target, agree and within(run, min(walls)))


def positions(options: Options) -> Iterator[Row]:
    file, work = GAMES / "salt_road.rules", "`always`, over every position"
    target = "no slower than Spin, in no more memory"
    attempt = partial(peers.spin_every_state, file.with_suffix(".pml"), options.race_seconds)
    if spun := (yield from rival(work, "Spin", attempt, peers.spin_states)):
        yield Row(work, "Spin", spun[0], f"it holds in all {spun[1]:,} states")
    answer = data(
        run := ours("ask", file, _SALT_IS_KEPT, "--engine=exhaustive", timeout=options.race_seconds)
    )
    told = f"{answer['answer']}. {answer['reason']}"
    counted = re.search(r"(\d[\d,]*) positions", answer["reason"])
    holds: bool | None = None
    if answer["answer"] != "yes" or not counted:
        holds = False
    elif spun:
        other, states = spun
        told += f" {run.wall / other.wall:.2f} times Spin's time."
        holds = within(run, other.wall) and run.megabytes <= other.megabytes
        if int(counted[1].replace(",", "")) != states:
            told, holds = f"{told} ANOTHER COUNT.", False
    yield Row(work, OURS, run, told, target, holds)


def _rate(played: Any) -> tuple[float, str]:
    speed = played["moves"] / played["seconds"]
    return speed, f"{played['moves']:,} moves; {speed:,.0f} a second after start-up"


def _our_play(work: str, game: object, whose: str, other_speed: float | None, times: int) -> Row:
    speed, told = _rate(data(run := job("play", game, _OUR_MOVES, seconds=300)))
    target = f"{times} times {whose} moves a second"
    if other_speed is None:
        return Row(work, OURS, run, told, target)
    told += f", {speed / other_speed:.1f} times {whose}"
    return Row(work, OURS, run, told, target, speed >= times * other_speed and within(run))


def play_beside_release(game: str, options: Options) -> Iterator[Row]:
    work, speed = f"random play in `{game}`", None
    if released := (yield from rival(work, RELEASE, partial(options.release.play, game, _RELEASE_MOVES))):
        speed, told = _rate(released[1])
        yield Row(work, RELEASE, released[0], told)
    yield _our_play(work, game, "the release's", speed, 30)


def play_beside_quint(options: Options) -> Iterator[Row]:
    work, speed = "random play in `caravan`", None
    playing = partial(peers.quint, options.quint, GAMES / "caravan.qnt", "goodsAreKept", length=LONGEST_PLAY)
    try:
        short, long = playing(1), playing(_QUINT_PLAYS)
    except Skipped as why:
        yield Row(work, "Quint", None, f"skipped: {why}")
    except Failed as failure:
        yield Row(work, "Quint", failure.run, str(failure))
    else:
        # A run of one play is taken off, or Quint's slow start would flatter us.
        seconds = max(long.wall - short.wall, 1e-3)
        speed, told = _rate({"moves": (_QUINT_PLAYS - 1) * LONGEST_PLAY, "seconds": seconds})
        yield Row(work, "Quint", long, told)
    yield _our_play(work, GAMES / "caravan.rules", "Quint's", speed, 10)


def scaling(generate: Callable[[int], str], size: int, _: Options) -> Iterator[Row]:
    def sized(count: int) -> tuple[str, Run, Any, str]:
        with TemporaryDirectory() as folder:
            (file := Path(folder, "game.rules")).write_text(generate(count))
            cost = data(run := job("steps", file, seconds=120))
        told = "loading {loading:.2f} s, checks {checking:.2f} s, {megabytes:.0f} MB more"
        told = "{cleared} of {checks} cleared; " + told
        return f"loading and one-step checks, {count} {generate.__name__}", run, cost, told.format(**cost)

    work, run, base, told = sized(size)
    yield Row(work, OURS, run, told)
    work, run, cost, told = sized(10 * size)
    growth = [cost[part] / max(base[part], 1e-3) for part in ("loading", "checking", "megabytes")]
    told += "; grown {:.1f}, {:.1f} and {:.1f} times".format(*growth)
    settles = cost["cleared"] / cost["checks"] >= base["cleared"] / base["checks"]
    holds = max(growth) <= _MOST_GROWTH and settles and within(run)
    yield Row(work, OURS, run, told, "grows no faster than the job", holds)


def large(file: Path, line: str, options: Options) -> Iterator[Row]:
    call, _, expected = (part.strip() for part in line.removeprefix("#:").rpartition("=>"))
    verb, *rest = takewhile(lambda word: word[:2] != "--", shlex.split(call))  # flags only hurry the tests
    result = data(run := ours(verb, file, *rest, timeout=30))
    if verb == "check":
        told = " ".join(faults(result)) or "clean"
        left = result["undecided"]
        if "softlock:" in told:  # once one is found, there may always be others
            left = [entry for entry in left if entry["kind"] != "softlock"]
        if left:
            told += f", {len(left)} undecided"
    else:
        told = result["answer"]
    work = f"{file.stem}: `{rest[0] if rest else verb}`"
    yield Row(work, OURS, run, told, f"{expected}, in 10 s", told == expected and within(run, 10))
    if not rest:
        return
    kind, _, subject = rest[0].partition(" ")
    if kind == "possible":
        yield spin_row(work, file, [subject], [expected == "yes"], options)
    elif kind == "highest":
        yield spin_row(
            work, file, [goal.format(subject, expected) for goal in _HIGHEST], [True, False], options
        )


def _ask_win(game: str, heroes: int, flags: Sequence[str], seed: int) -> tuple[Run, Any]:
    run = ours("ask", game, "possible won", f"--set=heroes={heroes}", *flags, f"--seed={seed}", timeout=60)
    return run, data(run)


def wins(game: str, heroes: int, has_hints: bool, options: Options) -> Iterator[Row]:
    flags = ["--apply=all", *_NORMAL[game], *([] if has_hints else ["--no-hints"])]
    tries = [_ask_win(game, heroes, flags, seed) for seed in range(options.seeds)]
    steps = [len(answer["line"]["steps"]) for run, answer in tries if answer["line"] and within(run, 60)]
    told = f"won on {len(steps)} of {len(tries)} seeds"
    if steps:
        told += f", in {', '.join(map(str, steps))} steps"
    slowest = max((run for run, _ in tries), key=lambda run: run.wall)
    work = f"a win for `{game}` with errata{'' if has_hints else ' and no hints'}, {heroes} heroes"
    yield Row(work, OURS, slowest, told, "60 s on every seed", len(steps) == len(tries))


def attempts(game: str, heroes: int, how: str, flags: Sequence[str], _: Options) -> Iterator[Row]:
    run, answer = _ask_win(game, heroes, flags, 0)
    work, target = f"a win for `{game}` {how}, {heroes} heroes", "a line, a proof or the best position"
    holds = within(run)
    if answer["line"]:
        told = f"a line of {len(answer['line']['steps'])} steps"
    elif answer["answer"] == "no":
        told = "a proof that there is none"
    elif answer["attempts"]:
        told = f"{answer['answer']}, with the best position"
    else:
        told, holds = f"{answer['answer']}, with nothing to show", False
    yield Row(work, OURS, run, told, target, holds)


def cases() -> dict[str, Case]:
    """By name, the quick ones first."""
    found: dict[str, Case] = {"small": checks.small}
    found["odds/4000"] = partial(odds, "troll_bridge", "exact odds, 4,000 positions", True)
    found["odds/400000"] = partial(odds, "three_trolls", "exact odds, 400,000 positions", False)
    found["positions"] = positions
    found["random/caravan"] = play_beside_quint
    found |= {f"random/{game}": partial(play_beside_release, game) for game in BUILT_IN}
    found["scaling/cards"] = partial(scaling, generated.cards, 40)
    found["scaling/spaces"] = partial(scaling, generated.spaces, 80)
    for file in sorted(LARGE.glob("*.rules")):
        lines = [line for line in file.read_text("utf-8").splitlines() if line.startswith("#:")]
        found |= {f"large/{file.stem}/{n}": partial(large, file, line) for n, line in enumerate(lines, 1)}
    tables = [(game, heroes) for game in _NORMAL for heroes in (2, 3, 4)]
    found |= {f"wins/{game}/{n}": partial(wins, game, n, True) for game, n in tables}
    found |= {f"unhinted-wins/{game}/{n}": partial(wins, game, n, False) for game, n in tables}
    groups = {
        "checks": checks.default,
        "hurried": checks.hurried,
        "unhinted": checks.unhinted,
        "again": checks.again,
    }
    for group, case in groups.items():
        found |= {f"{group}/{game}": partial(case, game) for game in BUILT_IN}
    found |= {
        f"printed/{game}/{n}": partial(attempts, game, n, "as printed", _NORMAL[game]) for game, n in tables
    }
    hard = ["--apply=all", "--set=hard=true"]
    found |= {f"hard/choranat/{n}": partial(attempts, "choranat", n, "in hard mode", hard) for n in (2, 3, 4)}
    return found
