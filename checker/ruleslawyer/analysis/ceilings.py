"""Proving by bounds that no play wins under some settings, and saying what falls short."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random

from ruleslawyer.analysis.cases import Case
from ruleslawyer.bench import Bench
from ruleslawyer.bounds.horizon import Horizon, set_up
from ruleslawyer.bounds.precisions import NODES_PER_WORK, ladder
from ruleslawyer.bounds.shortfall import Gauge
from ruleslawyer.bounds.statements import Precision
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.explain import reasons
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Settings
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.venues import plain_settings
from ruleslawyer.results import UNKNOWN

_WORK = 2.4  # at effort 1, for all tries that fail
_EARNED = 2.5  # more, to widen a proof and again to explain it
_MOST_TEAMS = 24  # ways to set the options that an `assume` ties together
_LISTING_WORK = 20_000


class Ceilings:
    """`goal` is a win: of the game, or with seats of some of them."""

    def __init__(self, bench: Bench, effort: float, goal: c.Expr | None = None) -> None:
        self.bench, self.game, self.effort, self.goal = bench, bench.game, effort, goal or bench.game.won
        self.budget = Budget(_WORK * effort * NODES_PER_WORK)
        self._ladder = cache(lambda: ladder(self.game, self.goal, False))
        self._reasons: dict[frozenset[object], str] = {}

    def rule_out(self, cube: Cube) -> str:
        """Why no play under any settings in the cube meets the goal, if that is a win; or else nothing."""
        if not _is_a_win(self.goal):
            return ""
        if (key := frozenset(cube.items())) not in self._reasons:
            self._reasons[key] = next(filter(None, (self._reason(cube, x) for x in self._ladder())), "")
        return self._reasons[key]

    def applied(
        self, within: Sequence[Cube], cases: Iterable[Case], notes: tuple[str, ...]
    ) -> Iterator[Case]:
        """The cases, with `no` for as much of the open ones as bounds rule out. A search thus goes first."""
        open_, won = list[Case](), list[Settings]()
        for case in cases:
            won += [case.line.settings] if case.line else []
            if case.answer == UNKNOWN and _is_a_win(self.goal):
                open_.append(case)
            else:
                yield case
        lost = [(x, reason) for x in within if open_ and not won and (reason := self.rule_out(x))]
        if open_ and len(lost) < len(within):
            self.budget.left = _WORK * self.effort * NODES_PER_WORK
            lost += self.hopeless_settings(won, is_brief=True)
        for cube, reason in lost:
            rest = []
            for case in open_:
                inside, outside = self._parted(case.cube, cube)
                rest += [replace(case, cube=part) for part in outside]
                yield from (Case(part, "no", reason, notes=notes) for part in inside)
            open_ = rest
        yield from open_

    def _parted(self, whole: Cube, cube: Cube) -> tuple[list[Cube], list[Cube]]:
        """The parts of the whole that lie inside the cube and outside it, if any settings do."""
        if any(whole.get(n, value) != value for n, value in cube.items()):
            return [], [whole]
        setups, inside, outside = self.bench.setups, dict(whole), list[Cube]()
        for n in sorted(cube.keys() - whole.keys()):
            outside += ({**inside, n: other} for other in setups.values(n) if other != cube[n])
            inside[n] = cube[n]
        with suppress(OverBudget):
            budget = Budget(5 * _LISTING_WORK)
            if setups.settings(inside, budget) is not None:
                return [inside], [part for part in outside if setups.settings(part, budget) is not None]
        return [], [whole]

    def hopeless_settings(
        self, won: Sequence[Settings], is_brief: bool = False
    ) -> Iterator[tuple[Cube, str]]:
        """Each with its reason. The coarser precisions get their turn at all settings first."""
        lost: list[Cube] = []
        probes = list(self._probes(won, is_brief))
        for precision in self._ladder():
            for cube, settings in probes:
                is_new = not any(all(settings[n] == x for n, x in one.items()) for one in lost)
                if is_new and self.excludes(settings, precision):
                    # From the widest claim that could hold to the narrowest.
                    self.budget.left += _EARNED * self.effort * NODES_PER_WORK
                    every = {n: x for n, x in enumerate(settings) if n not in self.game.pins}
                    options = {n: x for n, x in every.items() if n in self._options()}
                    for claim in (cube, options, every):
                        if reason := self._reason(claim, precision):
                            lost.append(claim)
                            yield claim, reason
                            break

    def excludes(self, settings: Settings, precision: Precision | None = None) -> bool:
        """Whether these very settings have no win."""
        gauge = Gauge(self.game, self.budget, precision or self._ladder()[0])
        return self._horizon(gauge, dict(enumerate(settings))) is not None

    def _options(self) -> list[int]:
        cells = enumerate(self.game.parameter_cells)
        return [n for n, cell in cells if cell.variable.role == "option" and n not in self.game.pins]

    def _probes(self, won: Sequence[Settings], is_brief: bool) -> Iterator[tuple[Cube, Settings]]:
        """Each value of each parameter that no known win has, with plain settings that have it.

        If it `is_brief`, only of the options that are no table.
        """
        setups, cells, seen = self.bench.setups, self.game.parameter_cells, set(won)
        free = (n for n in range(len(cells)) if n not in self.game.pins)
        if is_brief:
            free = (n for n in self._options() if not cells[n].key)
        order = sorted(free, key=lambda n: (cells[n].variable.role != "option", bool(cells[n].key)))
        cubes: Iterator[Cube] = (
            {n: value}
            for n in order
            for value in _ends_first(setups.values(n))
            if all(settings[n] != value for settings in won)
        )
        for cube in islice(cubes, _MOST_TEAMS) if order or is_brief else [{}]:
            settings = plain_settings(setups, cube, Random(0), options_only=False)
            if settings is not None and settings not in seen and self.bench.start(self.bench.world(settings)):
                seen.add(settings)
                yield cube, settings

    def _teams(self, cube: Cube) -> list[Cube]:
        """The cube in parts, since sets of values cannot tell that just two of four heroes play."""
        setups, teams = self.bench.setups, [cube]
        tied = effects(*self.game.restrictions).reads
        with suppress(OverBudget):
            budget = Budget(5 * _LISTING_WORK)
            for n in self._options():
                if n not in cube and self.game.parameter_cells[n].variable in tied:
                    finer = ({**team, n: value} for team in teams for value in setups.values(n))
                    allowed: list[Cube] = [
                        team for team in finer if setups.settings(team, budget) is not None
                    ]
                    teams = allowed if len(allowed) <= _MOST_TEAMS else teams
        return teams

    def _horizon(self, gauge: Gauge, cube: Cube) -> Horizon | None:
        horizon, before = Horizon(gauge, self.goal), self.budget.left
        with suppress(OverBudget):
            if horizon.excludes_goal(set_up(gauge, cube)):
                self.budget.left = before  # only what fails uses the budget up
                return horizon
        return None

    def _reason(self, cube: Cube, precision: Precision) -> str:
        gauge, horizons = Gauge(self.game, self.budget, precision), []
        # The last values of options tend to be the easiest, so a claim that is false fails at once.
        for team in reversed(self._teams(cube) if self.budget.left > 0 else ()):
            if (horizon := self._horizon(gauge, team)) is None:
                return ""
            horizons.append(horizon)
        if not horizons or not horizons[0].parts:
            return ""
        self.budget.left += _EARNED * self.effort * NODES_PER_WORK
        shortfall = gauge.shortfall(horizons[0])
        left, self.budget.left = self.budget.left, float("inf")  # what is proved is told
        unmet = [name for name in horizons[0].unmet() if all(name in x.unmet() for x in horizons[1:])]
        self.budget.left = min(left, _WORK * self.effort * NODES_PER_WORK)
        return reasons.out_of_reach(shortfall, unmet)


def _is_a_win(goal: c.Expr) -> bool:
    if isinstance(goal, c.Logic) and goal.operator == "and":  # as `wins(SEAT)` is lowered
        status, *rest = goal.operands
        return _is_a_win(status) and all(map(_names_a_winner, rest))
    if not isinstance(goal, c.Compare) or goal.operator != "==":
        return False
    return isinstance(goal.left, c.Status) and build.is_const(goal.right, c.WON)


def _ends_first(values: Sequence[int | None]) -> list[int | None]:
    return list(dict.fromkeys([values[0], values[-1], *values[:_MOST_TEAMS]]))


def _names_a_winner(condition: c.Expr) -> bool:
    if isinstance(condition, c.Logic):
        return all(map(_names_a_winner, condition.operands))
    return (
        isinstance(condition, c.Call)
        and condition.routine.name == "(wins)"
        and effects(*condition.arguments).quiet
    )
