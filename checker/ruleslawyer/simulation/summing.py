"""From the tally to the figures, with their intervals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate

from ruleslawyer.analysis.sampling import Z95, wilson
from ruleslawyer.explain import narration, summaries
from ruleslawyer.explain.words import counted, listed
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.parts import Check
from ruleslawyer.simulation import figures as f
from ruleslawyer.simulation.labels import labels_of
from ruleslawyer.simulation.plan import Plan
from ruleslawyer.simulation.stage import SPENT, TOO_LONG
from ruleslawyer.simulation.tally import Group, Outcome, Tally
from ruleslawyer.simulation.worth import mean_and_error

_OUTCOMES = {c.WON: f.WON, c.LOST: f.LOST, SPENT: f.EXHAUSTED, c.STOPPED: f.STOPPED, TOO_LONG: f.UNFINISHED}


def rate(count: int, total: int) -> f.Rate:
    if not total:
        return f.Rate(0, 0, 0, 0, 1)
    low, high = wilson(count, total)
    return f.Rate(count, total, count / total, low if count else 0, high if count < total else 1)


def _mean(counts: Counter[float] | Counter[int]) -> f.Mean:
    if counts.total() == 1:
        return f.Mean(next(iter(counts)), None, None)
    mean, error = mean_and_error(counts)
    return f.Mean(mean, mean - Z95 * error, mean + Z95 * error)


def _length(unit: str, counts: Counter[int]) -> f.Length:
    lengths = sorted(counts)
    so_far = zip(lengths, accumulate(counts[length] for length in lengths), strict=True)
    median = next(length for length, plays in so_far if 2 * plays >= counts.total())
    return f.Length(unit, _mean(counts), lengths[0], median, lengths[-1], tuple(sorted(counts.items())))


def summed(plan: Plan, tally: Tally, stopped: str) -> f.Simulation:
    game, sums = plan.game, _Sums(plan, tally)
    return f.Simulation(
        title=game.title,
        plays=sums.plays,
        seed=plan.seed,
        players=dict(zip(plan.seats, plan.players, strict=True)),
        playouts=plan.playouts,
        max_moves=plan.max_moves,
        outcomes={name: sums.share(None, _is(name)) for name in f.OUTCOMES},
        seats=sums.seats(None),
        shared=sums.shared(),
        teams=sums.teams(None),
        by_setting=tuple(sums.settings()),
        lengths=tuple(sums.lengths()),
        endings=tuple(sorted(sums.endings(), key=lambda ending: -ending.rate.count)),
        faults=tuple(sorted(sums.faults(), key=lambda fault: (-fault.rate.count, fault.number))),
        options=tuple(sums.options()),
        unused=tuple(sums.unused()) if sums.plays else (),
        assumptions=narration.assumptions(game),
        omitted=narration.omissions(game),
        settings=narration.pinned(game),
        errata=tuple(erratum.name for erratum in game.errata if erratum.applied),
        notes=(*game.remarks, *sums.notes()),
        stopped=stopped,
    )


class _Sums:
    def __init__(self, plan: Plan, tally: Tally) -> None:
        self.plan, self.game, self.tally, self.plays = plan, plan.game, tally, tally.plays
        self.outcomes = defaultdict[Group, Counter[Outcome]](Counter)
        self.moves = defaultdict[Group, Counter[int]](Counter)
        for (group, outcome), count in tally.outcomes.items():
            self.outcomes[group][outcome] = count
        for (group, moves), count in sorted(tally.moves.items(), key=lambda item: item[0][1]):
            self.moves[group][moves] = count

    def _count(self, group: Group, fits: Callable[[Outcome], object]) -> int:
        return sum(count for outcome, count in self.outcomes[group].items() if fits(outcome))

    def share(self, group: Group, fits: Callable[[Outcome], object]) -> f.Rate:
        return rate(self._count(group, fits), self.outcomes[group].total())

    def seats(self, group: Group) -> dict[str, f.Rate]:
        rates = {
            name: rate(self._count(group, _has("winners", n)), self._count(group, _has("seated", n)))
            for n, name in enumerate(self.plan.seats if self.game.seats else ())
        }
        return {name: one for name, one in rates.items() if one.total}

    def teams(self, group: Group) -> dict[str, f.Rate]:
        return {name: self.share(group, _has("teams", n)) for n, name in enumerate(self.plan.teams)}

    def shared(self) -> dict[str, f.Rate]:
        sets = Counter[int]()
        for outcome, count in self.outcomes[None].items():
            sets[outcome.winners] += count
        return {
            listed([name for n, name in enumerate(self.plan.seats) if bits >> n & 1]): rate(count, self.plays)
            for bits, count in sorted(sets.items(), key=lambda item: (-item[1], item[0]))
            if bits.bit_count() > 1
        }

    def settings(self) -> Iterator[f.Setting]:
        values = defaultdict(list)
        for number, value in filter(None, list(self.outcomes)):
            values[number].append(value)
        for number in sorted(number for number in values if len(values[number]) > 1):
            cell = self.game.parameter_cells[number]
            for value in sorted(values[number], key=lambda value: (value is None, value)):
                group = number, value
                moves = _mean(self.moves[group]) if self.moves[group] else None
                rates = self.share(group, _is(f.WON)), self.seats(group), self.teams(group)
                yield f.Setting(cell.name, cell.type.label(value), cell.variable.role, *rates, moves)

    def lengths(self) -> Iterator[f.Length]:
        if self.moves[None]:
            yield _length("moves", self.moves[None])
            if date := self.plan.calendar:
                unit = date.variable.name if isinstance(date, c.Read) else "day"
                yield _length(unit, Counter(dict(sorted(self.tally.dates.items()))))

    def endings(self) -> Iterator[f.Ending]:
        game = self.game
        statements = {x.site for x in descendants([game.setup, *game.actions]) if isinstance(x, c.End)}
        for number, site in enumerate(game.sites):
            is_rule = site.subject == "(rule)" and site.rules[0] in game.ending_rules
            if number in statements or is_rule:
                text = "" if is_rule else site.span.text[site.span.column - 1 :].partition("#")[0].strip()
                met = rate(self.tally.met_in_ended[Check("dead", number)], self.plays)
                yield f.Ending(site.rules[0], text, site.span.file, site.span.line, met)

    def faults(self) -> Iterator[f.Fault]:
        counts = Counter[str]()  # two marks are one finding only if each stops play, so they add up
        for mark, finding in self.tally.shown.items():
            counts[finding.number] += self.tally.met[mark]
        for x in {finding.number: finding for finding in self.tally.shown.values()}.values():
            title, met = summaries.title(x), rate(counts[x.number], self.plays)
            yield f.Fault(x.number, x.kind, x.rules, title, x.file, x.line_number, x.accepted, met, x.line)

    def options(self) -> Iterator[f.Option]:
        tally, worthless = self.tally, self.tally.trials.worthless()
        for number, label in enumerate(labels_of(self.game)):
            if label and tally.opened[number]:
                compared = tally.trials.compared[number]
                worth = f.SOMETIMES_BEST if number in tally.trials.proven else f.UNCLEAR
                taken = rate(tally.taken[number], tally.opened[number])
                option = f.Option(*label, taken, worth, len(compared), None)
                if number in worthless:
                    cost = _mean(Counter(sorted(0 - one.gain for one in compared)))
                    option = replace(option, worth=f.NEVER_WORTH_TAKING, cost=cost)
                yield option

    def unused(self) -> Iterator[str]:
        for check in self.game.checks:
            if check.kind == "dead" and not self.tally.met[check]:
                yield self.game.sites[check.site].rules[0]

    def notes(self) -> Iterator[str]:
        plan, game, thoughts = self.plan, self.game, self.tally.thoughts
        if self._count(None, _is(f.STOPPED)):
            mend = (
                " `--apply all` plays on with the errata." if not all(x.applied for x in game.errata) else ""
            )
            yield f"A play that a fault stops is won by nobody, and meets nothing that comes later.{mend}"
        if self._count(None, _is(f.UNFINISHED)):
            yield (
                f"A play is given up after {counted(plan.max_moves, 'move')}, in a loop that does not end, "
                "or at a number too large to work with."
            )
        if 0 < self.plays < f.FEW_PLAYS and not plan.plays:
            yield "So few plays say little. `--player random` is much quicker, and `--plays` asks for more."
        if game.free_cells:
            yield "The rules leave part of the start free, so each play picked that part at random."
        if "greedy" in plan.players and game.has_a_winner and not plan.has_an_aim:
            yield "No `win when` rule shows greedy players what to aim for. `--score` can."
        if thoughts[False]:
            yield (
                f"At {thoughts[False]:,} of {thoughts.total():,} decisions, a player could imagine no hidden "
                "cards that fit all it had seen, and picked at random."
            )


def _is(name: str) -> Callable[[Outcome], bool]:
    """With seats, a game that nobody has won has the status WON too."""
    return lambda x: name == (f.LOST if x.status == c.WON and not x.winners else _OUTCOMES[x.status])


def _has(part: str, place: int) -> Callable[[Outcome], int]:
    return lambda outcome: getattr(outcome, part) >> place & 1
