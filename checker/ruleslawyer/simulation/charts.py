"""A simulation in words and bars, the same for the terminal and the reports.

With a phrasebook it speaks the game's words. Without, the file's names stand in backticks.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ruleslawyer.explain.phrasebook import Phrasebook, sentence, spaced
from ruleslawyer.explain.words import counted, facts, listed
from ruleslawyer.simulation import figures as f
from ruleslawyer.simulation.plan import EVERYBODY

_OUTCOMES = {
    f.WON: "Won",
    f.LOST: "Lost",
    f.EXHAUSTED: "No move was left",
    f.STOPPED: "Stopped by a fault",
    f.UNFINISHED: "Given up",
}
_WITH_SEATS = _OUTCOMES | {f.WON: "Somebody won", f.LOST: "Nobody won"}
_MOST_BINS = 12
_MOST_NAMES = 30
_ALWAYS_SHOWN = 4  # options, whether or not they make a difference


@dataclass(frozen=True)
class Bar:
    """`number` is that of a finding."""

    label: str
    rate: f.Rate
    text: str
    number: str = ""


@dataclass(frozen=True)
class Chart:
    """`full` is the share that fills a bar."""

    title: str
    bars: tuple[Bar, ...]
    remarks: tuple[str, ...] = ()
    full: float = 1


def percent(share: float) -> str:
    """Rounding must not make it look impossible or certain."""
    if share in (0, 1):
        return f"{share:.0%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(f"{share:.1%}", f"{share:.1%}")


def said(rate: f.Rate) -> str:
    return f"{percent(rate.share)} ({percent(rate.low)} to {percent(rate.high)})"


def conditions(done: f.Simulation, book: Phrasebook | None = None) -> Iterator[str]:
    kinds = [f"{kind} in seat {seat}" for seat, kind in done.players.items()]
    if len({*done.players.values()}) == 1:
        kinds = [f"{next(iter(done.players.values()))} players"]
    depth = f" at {counted(done.playouts, 'playout')} a decision" if "mcts" in done.players.values() else ""
    plays = "1 play" if done.plays == 1 else f"{done.plays:,} plays"
    yield f"{plays} with {listed(kinds)}{depth}, from seed {done.seed}. The brackets hold 95% intervals."
    if done.settings:
        told = " ".join(book.settings(done.settings)) if book else f"{facts(done.settings)}."
        yield f"Only these settings were played: {told}"
    if done.errata:
        yield f"Applied: {', '.join(done.errata)}."
    yield from filter(None, [done.stopped])


def charts(done: f.Simulation, book: Phrasebook | None = None) -> list[Chart]:
    if not done.plays:
        return []
    made = [_results(done), *_settings(done, book), *map(_length, done.lengths), _endings(done, book)]
    made += [_options(done, book), _faults(done)]
    return [_spoken(chart, book) if book else chart for chart in made if chart.bars or chart.remarks]


def _spoken(chart: Chart, book: Phrasebook) -> Chart:
    def told(text: str) -> str:
        return sentence(book.spoken(text), "")

    bars = tuple(replace(bar, label=told(bar.label)) for bar in chart.bars)
    return replace(chart, title=told(chart.title), bars=bars, remarks=tuple(map(told, chart.remarks)))


def _value(setting: f.Setting, book: Phrasebook | None) -> str:
    if book is None:
        return setting.value
    type_ = next(cell.type for cell in book.game.parameter_cells if cell.name == setting.name)
    return next(book.value(type_, x) for x in type_.values if type_.label(x) == setting.value)


def _faults(done: f.Simulation) -> Chart:
    bars = tuple(Bar(x.title, x.rate, said(x.rate), x.number) for x in done.faults)
    remarks = () if bars else ("No play met a fault. That is no proof that there is none.",)
    return Chart("How often a play meets each fault", bars, remarks)


def _bars(rates: Iterable[tuple[str, f.Rate]]) -> tuple[Bar, ...]:
    return tuple(Bar(label, rate, said(rate)) for label, rate in rates)


def _winners(seats: dict[str, f.Rate], teams: dict[str, f.Rate]) -> list[tuple[str, f.Rate]]:
    return [
        *((f"Seat {name}", rate) for name, rate in seats.items()),
        *((f"Team {name}", rate) for name, rate in teams.items()),
    ]


def _results(done: f.Simulation) -> Chart:
    words = _OUTCOMES if EVERYBODY in done.players and not done.seats else _WITH_SEATS
    shared = [(f"Shared by {names}", rate) for names, rate in done.shared.items()]
    outcomes = [(words[name], rate) for name, rate in done.outcomes.items() if rate.count or name == f.WON]
    rows = [*_winners(done.seats, done.teams), *shared[:_MOST_BINS], *outcomes]
    is_uneven = any(rate.total < done.plays for rate in done.seats.values())
    return Chart(
        "Who wins", _bars(rows), ("A seat counts only the plays that it took part in.",) if is_uneven else ()
    )


def _settings(done: f.Simulation, book: Phrasebook | None) -> Iterator[Chart]:
    quiet, shown = list[str](), 0
    for name, group in groupby(done.by_setting, lambda one: one.name):
        values = list(group)
        rows = [
            _winners(x.seats, x.teams) if x.seats else [("", x.won), *_winners({}, x.teams)] for x in values
        ]
        is_main = values[0].role == "option" and "[" not in name and shown < _ALWAYS_SHOWN
        if not (is_main or _differ(rows)):
            quiet.append(name.partition("[")[0])
            continue
        shown += 1
        labelled = (
            (f"{_value(x, book)}: {who or 'won'}", rate)
            for x, row in zip(values, rows, strict=True)
            for who, rate in row
        )
        moves = [f"{x.moves.mean:,.1f} with {_value(x, book)}" for x in values if x.moves]
        remarks = (f"The mean number of moves is {listed(moves)}.",) if moves else ()
        yield Chart(f"Who wins, by `{name}`", _bars(labelled), remarks)
    if quiet:
        yield Chart("Other settings", (), (f"No clear difference in who wins came from {_some(quiet)}.",))


def _differ(rows: Sequence[Sequence[tuple[str, f.Rate]]]) -> bool:
    """Whether some winner has two intervals that do not meet."""
    rates = sorted((pair for row in rows for pair in row), key=lambda pair: pair[0])
    each = ([rate for _, rate in own] for _, own in groupby(rates, lambda pair: pair[0]))
    return any(max(x.low for x in own) > min(x.high for x in own) for own in each)


def _length(length: f.Length) -> Chart:
    width = -(-(length.longest - length.shortest + 1) // _MOST_BINS)
    total, bars = sum(count for _, count in length.counts), []
    for first in range(length.shortest, length.longest + 1, width):
        share = (count := sum(n for x, n in length.counts if first <= x < first + width)) / total
        label = f"{first} to {first + width - 1}" if width > 1 else str(first)
        bars.append(Bar(label, f.Rate(count, total, share, share, share), percent(share)))
    mean = length.mean
    interval = "" if mean.low is None else f" ({mean.low:,.1f} to {mean.high:,.1f})"
    remark = (
        f"Of the plays that came to an end, the mean is {mean.mean:,.1f}{interval} "
        f"and the median {length.median}."
    )
    title = "Length in moves" if length.unit == "moves" else f"`{length.unit}` at the end"
    return Chart(title, tuple(bars), (remark,), max(bar.rate.share for bar in bars))


def _endings(done: f.Simulation, book: Phrasebook | None) -> Chart:
    def named(one: f.Ending) -> str:
        statement = f"“{spaced(one.statement)}”" if book else f"`{one.statement}`"
        return f"{statement} in `{one.rule}`, line {one.line_number}" if one.statement else f"`{one.rule}`"

    return Chart("How the game ends", _bars((named(x), x.rate) for x in done.endings))


def _worthless(one: f.Option, cost: f.Mean, book: Phrasebook | None) -> str:
    name = f"`{one.name}` = {one.value} in `{one.rule}`" if one.name else f"`{one.rule}`"
    if book and one.name:
        name = f"Choosing “{spaced(one.value)}” in `{one.rule}`"
    mean, low, high = (f"{100 * (x or 0):.1f}" for x in (cost.mean, cost.low, cost.high))
    return (
        f"{name} was tried at {one.tried:,} decisions, and was best at none. It cost {mean} "
        f"({low} to {high}) points of the chance to win. The players took it {percent(one.taken.share)} "
        "of the time."
    )


def _options(done: f.Simulation, book: Phrasebook | None) -> Chart:
    whole = {x.rule for x in done.options if x.cost and not x.name}  # their arguments need no mention
    remarks = [
        _worthless(x, x.cost, book) for x in done.options if x.cost and not (x.name and x.rule in whole)
    ]
    worths = Counter(x.worth for x in done.options)
    if worths[f.UNCLEAR] == len(done.options) > 0:
        remarks.append("The trials could not tell: in random play, no move clearly changed who won.")
    elif done.options:
        remarks.append(
            f"Of {len(done.options):,} moves and values, {worths[f.SOMETIMES_BEST]:,} were best "
            f"somewhere, {worths[f.NEVER_WORTH_TAKING]:,} never worth taking, "
            f"and {worths[f.UNCLEAR]:,} unclear."
        )
    if shunned := [x.rule for x in done.options if not x.name and not x.taken.count]:
        remarks.append(f"These moves were open and never taken: {_some(shunned)}.")
    if done.unused:
        remarks.append(f"These rules and moves took effect in no play: {_some(done.unused)}.")
    return Chart("Moves and cards that are never worth taking", (), tuple(remarks))


def _some(names: Iterable[str]) -> str:
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    if len(quoted) > _MOST_NAMES:
        quoted[_MOST_NAMES:] = [f"{len(quoted) - _MOST_NAMES} more"]
    return listed(quoted)
