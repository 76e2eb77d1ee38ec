"""The targets, and how each is measured. A row holds only if its answer is right as well as quick."""

import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from games import generated
from timing import peers
from timing.meter import BENCHMARKS, Failed, Run, data, job, measure
from timing.peers import Skipped

GAMES = BENCHMARKS / "games"
LARGE = BENCHMARKS.parent / "tests" / "conformance" / "large"
OURS = "ruleslawyer"
_MOST_MEGABYTES = 2048
_GRACE = 20  # seconds past a command's own timeout, before it is stopped
_MOST_GROWTH = 12  # for ten times the size; the rest allows for noise
_HARDER = ("creatures", "stones", "herbs", "berries", "farmers", "mirrors")
_NORMAL = {"mine": [], "choranat": [f"--set=hard_{variant}=false" for variant in _HARDER]}
# `highest` as Spin can ask it: the value is reached, and no more is.
_HIGHEST = ("{0} == {1}", "{0} > {1}")


@dataclass(frozen=True)
class Options:
    seeds: int
    peer_seconds: float
    quint: str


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


def ours(*arguments: object, timeout: float) -> Run:
    command = [
        sys.executable,
        "-m",
        "ruleslawyer",
        *arguments,
        "--json",
        "--workers=2",
        f"--timeout={timeout}",
    ]
    return measure(command, timeout + _GRACE)


def _within(run: Run, seconds: float = float("inf")) -> bool:
    return run.wall <= seconds and run.megabytes <= _MOST_MEGABYTES


def _median(attempt: Callable[[], Run], times: int = 3) -> Run:
    return sorted((attempt() for _ in range(times)), key=lambda run: run.wall)[times // 2]


def _faults(result: Any) -> list[str]:
    found = (finding for finding in result["findings"] if finding["kind"] != "dead")
    return sorted(f"{f['kind']}:{','.join(f['rules'])}{'?' * (f['evidence'] == 'position')}" for f in found)


def _spin(work: str, file: Path, goals: Sequence[str], expected: list[bool], options: Options) -> Row:
    try:
        run, reached = peers.spin(file, goals, options.peer_seconds, is_large=file.parent == LARGE)
    except Skipped as why:
        return Row(work, "Spin", None, f"skipped: {why}")
    except Failed as failure:
        return Row(work, "Spin", failure.run, str(failure))
    if reached is None:
        return Row(work, "Spin", run, f"not settled within {options.peer_seconds:g} s and 2 GB")
    return Row(work, "Spin", run, "the same answer" if reached == expected else "ANOTHER ANSWER")


def small(options: Options) -> Iterator[Row]:
    file = GAMES / "harbour.rules"
    result = data(run := _median(partial(ours, "check", file, timeout=60), 5))
    is_right = _faults(result) == ["contradiction:feast,glut", "tie:squall"] and not result["undecided"]
    told = f"{len(_faults(result))} faults, {len(result['cleared'])} checks cleared"
    yield Row("`check` of a 50-line file", OURS, run, told, "1 s", is_right and _within(run, 1))
    yield _spin("only `possible won` in that file", file, ["won"], [True], options)


def odds(options: Options) -> Iterator[Row]:
    file, work, target = GAMES / "troll_bridge.rules", "exact odds", "twice Storm's time"
    answer = data(run := _median(partial(ours, "ask", file, "chance won", timeout=60)))
    if "/" not in answer["answer"]:
        yield Row(work, OURS, run, answer["answer"], target, False)
        return
    told, walls, agree = f"{float(Fraction(answer['answer'])):.6f}. {answer['reason']}", [], True
    for model, how, times in ((file.with_suffix(".prism"), "written for Storm", 3), (file, "translated", 1)):
        try:
            found = data(other := _median(partial(peers.storm, model, options.peer_seconds), times))
        except Skipped as why:
            yield Row(f"{work}, {how}", "Storm", None, f"skipped: {why}")
        except Failed as failure:
            yield Row(f"{work}, {how}", "Storm", failure.run, str(failure))
        else:
            walls.append(other.wall)
            agree &= (same := found["chance"] == answer["answer"])
            verdict = "the same fraction" if same else "ANOTHER ANSWER"
            yield Row(f"{work}, {how}", "Storm", other, f"{verdict}; {found['states']:,} states")
    if walls:
        told += f" {run.wall / min(walls):.1f} times Storm's best time."
    yield Row(work, OURS, run, told, target, agree and _within(run, 2 * min(walls)) if walls else None)


def random_play(options: Options) -> Iterator[Row]:
    length = 200

    def rate(attempt: Callable[[int], Run], plays: int) -> tuple[Run, float, str]:
        """A run of one play is taken off, or Quint's slow start would flatter us."""
        short, long = attempt(1), attempt(plays)
        if long.status != 0:
            raise Failed(long)
        speed = (plays - 1) * length / max(long.wall - short.wall, 1e-3)
        return long, speed, f"{plays * length:,} moves; {speed:,.0f} a second after start-up"

    run, speed, told = rate(lambda n: job("play", GAMES / "caravan.rules", n, length, seconds=300), 1500)
    work, target = "random play", "ten times Quint's moves a second"
    try:
        playing = partial(peers.quint, options.quint, GAMES / "caravan.qnt", "goodsAreKept", length=length)
        other, other_speed, other_told = rate(playing, 400)
    except Skipped as why:
        yield Row(work, "Quint", None, f"skipped: {why}")
        yield Row(work, OURS, run, told, target)
    else:
        yield Row(work, "Quint", other, other_told)
        told += f", {speed / other_speed:.1f} times Quint's"
        yield Row(work, OURS, run, told, target, speed >= 10 * other_speed and _within(run))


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
    holds = max(growth) <= _MOST_GROWTH and settles and _within(run)
    yield Row(work, OURS, run, told, "grows no faster than the job", holds)


def large(file: Path, line: str, options: Options) -> Iterator[Row]:
    call, _, expected = (part.strip() for part in line.removeprefix("#:").rpartition("=>"))
    verb, *rest = shlex.split(call)
    result = data(run := ours(verb, file, *rest, timeout=30))
    if verb == "check":
        told = " ".join(_faults(result)) or "clean"
        # Once one soft-lock is found, there may always be others.
        left = [
            entry
            for entry in result["undecided"]
            if not (entry["kind"] == "softlock" and "softlock:" in told)
        ]
        told += f", {len(left)} undecided" * bool(left)
    else:
        told = result["answer"]
    work = f"{file.stem}: `{rest[0] if rest else verb}`"
    yield Row(work, OURS, run, told, f"{expected}, in 10 s", told == expected and _within(run, 10))
    kind, _, subject = "".join(rest[:1]).partition(" ")
    if kind == "possible":
        yield _spin(work, file, [subject], [expected == "yes"], options)
    elif kind == "highest":
        yield _spin(work, file, [goal.format(subject, expected) for goal in _HIGHEST], [True, False], options)


def _ask_win(game: str, heroes: int, flags: Sequence[str], seed: int) -> tuple[Run, Any]:
    run = ours("ask", game, "possible won", f"--set=heroes={heroes}", *flags, f"--seed={seed}", timeout=60)
    return run, data(run)


def wins(game: str, heroes: int, options: Options) -> Iterator[Row]:
    tries = [_ask_win(game, heroes, ["--apply=all", *_NORMAL[game]], seed) for seed in range(options.seeds)]
    steps = [len(answer["line"]["steps"]) for run, answer in tries if answer["line"] and _within(run, 60)]
    told = f"won on {len(steps)} of {len(tries)} seeds" + f", in {', '.join(map(str, steps))} steps" * bool(
        steps
    )
    slowest = max((run for run, _ in tries), key=lambda run: run.wall)
    work = f"a win for `{game}` with errata, {heroes} heroes"
    yield Row(work, OURS, slowest, told, "60 s on every seed", len(steps) == len(tries))


def attempts(game: str, heroes: int, how: str, flags: Sequence[str], _: Options) -> Iterator[Row]:
    run, answer = _ask_win(game, heroes, flags, 0)
    if answer["line"]:
        told = f"a line of {len(answer['line']['steps'])} steps"
    elif answer["answer"] == "no":
        told = "a proof that there is none"
    else:
        told = f"{answer['answer']}, with the best position" * bool(answer["attempts"])
    work, target = f"a win for `{game}` {how}, {heroes} heroes", "a line, a proof or the best position"
    yield Row(
        work,
        OURS,
        run,
        told or f"{answer['answer']}, with nothing to show",
        target,
        bool(told) and _within(run),
    )


def checks(game: str, _: Options) -> Iterator[Row]:
    result = data(run := ours("check", game, timeout=110))
    entries = [*result["findings"], *result["cleared"], *result["undecided"]]
    kinds = {entry["number"]: entry["kind"] for entry in entries}
    unsettled = {entry["number"] for entry in result["undecided"]}
    unsettled |= {finding["number"] for finding in result["findings"] if finding["evidence"] == "position"}
    total, settled = Counter(kinds.values()), Counter(kinds[number] for number in kinds.keys() - unsettled)
    by_kind = ", ".join(f"{kind} {settled[kind]}/{total[kind]}" for kind in sorted(total))
    told = f"{settled.total()} of {total.total()} settled ({settled.total() / total.total():.1%}): {by_kind}"
    holds = 10 * settled.total() >= 9 * total.total() and _within(run, 120)
    yield Row(f"`check {game}`", OURS, run, told, "120 s, nine in ten settled", holds)


def cases() -> dict[str, Case]:
    """By name, the quick ones first."""
    found: dict[str, Case] = {"small": small, "odds": odds, "random": random_play}
    found["scaling/cards"] = partial(scaling, generated.cards, 40)
    found["scaling/spaces"] = partial(scaling, generated.spaces, 80)
    for file in sorted(LARGE.glob("*.rules")):
        lines = [line for line in file.read_text("utf-8").splitlines() if line.startswith("#:")]
        found |= {f"large/{file.stem}/{n}": partial(large, file, line) for n, line in enumerate(lines, 1)}
    tables = [(game, heroes) for game in _NORMAL for heroes in (2, 3, 4)]
    found |= {f"wins/{game}/{n}": partial(wins, game, n) for game, n in tables}
    found |= {f"checks/{game}": partial(checks, game) for game in (*_NORMAL, "joan-of-arc", "hidden-leaders")}
    found |= {
        f"printed/{game}/{n}": partial(attempts, game, n, "as printed", _NORMAL[game]) for game, n in tables
    }
    hard = ["--apply=all", "--set=hard=true"]
    found |= {f"hard/choranat/{n}": partial(attempts, "choranat", n, "in hard mode", hard) for n in (2, 3, 4)}
    return found
