"""What compiled rules try out on the side while they run: other orders, and a loop with its piles capped."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.comparison import Difference, Outcomes
from ruleslawyer.execute.python.orders import Orders
from ruleslawyer.execute.python.runtime import Detail, Ended, Overflow, Runtime, State, Stop
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value

TRIAL_WORK = 20_000  # runs
_FAR = 2**20  # past the bound, and past every index
_LEFT = "left"  # the end of a round that does not begin

# Code that runs on a state, takes the values of some locals, and gives them back as it leaves them.
Fragment = Callable[..., tuple[Any, ...]]


class Trials:
    def __init__(self, runtime: Runtime, game: Game) -> None:
        self.runtime, self.game = runtime, game
        self.budget = Budget(float("inf"))
        self.differences: dict[Check, Difference] = {}
        self.untried: set[Check] = set()  # checks that were somewhere too large to try

    def reorder(
        self,
        node: c.Reorder,
        state: State,
        members: Sequence[Value],
        turn: Fragment,
        carried: tuple[Any, ...],
    ) -> None:
        modes, budget = self.runtime.modes, Budget(TRIAL_WORK)
        modes -= self.untried
        seats = self.game.seats

        def check_on(a: Value, b: Value) -> Check | None:
            return node.pairs.get(None) or node.pairs.get((a, b))

        def unseen_turn(state: State, *values: Any) -> tuple[Any, ...]:
            """Cards that are shown in one move are seen at once, so their order is no result."""
            try:
                return turn(state, *values)
            finally:
                for cells in (x.cells for x in self.game.states if x.is_sightings):
                    state[cells.start : cells.stop] = [None] * len(cells)

        @cache
        def outcomes(end: Any, member: Value) -> Outcomes | None:
            if not isinstance(end, tuple) or end[0][0] != c.PLAYING:
                return None
            return Outcomes(
                self.runtime, end[0], partial(_run, unseen_turn if seats else turn, (member, *end[1])), budget
            )

        if not any(check_on(a, b) in modes for a in members for b in members if a != b):
            return
        orders = Orders(node, members, outcomes, budget, seats.mover.offset if seats else None)
        try:
            for a, b, found in orders.differences(
                (tuple(state), carried), lambda *two: check_on(*two) in modes
            ):
                check = check_on(a, b)
                assert check
                self.runtime.marks.setdefault(check)
                self.differences[check] = found
                modes.discard(check)
                if modes.isdisjoint(node.pairs.values()):
                    break
        except OverBudget:
            self.untried |= {check for check in node.pairs.values() if check in modes}
            modes -= self.untried
        self.budget.left -= TRIAL_WORK - budget.left

    def overflowed(
        self,
        node: c.While,
        overflow: Overflow,
        start: tuple[Sequence[Value], tuple[Any, ...]],
        live: Sequence[c.Local],
        goes_on: Callable[..., bool],
        one_round: Fragment,
    ) -> None:
        """Raises the loop's own fault if neither a cap nor more room would end it from this `start`."""
        check, budget = Check("loop", node.site), Budget(TRIAL_WORK)
        marks = dict(self.runtime.marks)
        try:
            is_endless = _holds_with_room(overflow, start, live, goes_on) and self._never_ends(
                start, goes_on, one_round, budget
            )
        except OverBudget:
            is_endless = False
            self.untried.add(check)
        self.runtime.marks.clear()
        self.runtime.marks |= marks
        self.budget.left -= TRIAL_WORK - budget.left
        if is_endless:
            raise Stop(check, Detail(node, cause=overflow.detail))

    def _never_ends(
        self, start: Any, goes_on: Callable[..., bool], one_round: Fragment, budget: Budget
    ) -> bool:
        def run(values: tuple[Any, ...], state: State) -> Hashable:
            return _run(one_round, values, state) if goes_on(state, *values) else _LEFT

        queue = [(tuple(start[0]), start[1])]
        seen = set(queue)
        self.runtime.modes.add(c.CAPPED)
        try:
            for state, values in queue:
                for end in Outcomes(self.runtime, state, partial(run, values), budget).ends:
                    if not isinstance(end, tuple) or end[0][0] != c.PLAYING:
                        return False
                    if end not in seen:
                        seen.add(end)
                        queue.append(end)
        finally:
            self.runtime.modes.discard(c.CAPPED)
        return True


def _run(fragment: Fragment, values: tuple[Any, ...], state: State) -> Hashable:
    try:
        carried = fragment(state, None, *values)
    except Ended:
        carried = ()
    return tuple(state), carried


def _holds_with_room(
    overflow: Overflow,
    start: tuple[Sequence[Value], tuple[Any, ...]],
    live: Sequence[c.Local],
    goes_on: Callable[..., bool],
) -> bool:
    state, values = list(start[0]), list(start[1])
    far = overflow.bound + (_FAR if overflow.value > overflow.bound else -_FAR)
    if isinstance(overflow.target, int):
        state[overflow.target] = far
    elif overflow.target in live:
        values[live.index(overflow.target)] = far
    try:
        return bool(goes_on(state, *values))
    except (Stop, LookupError):
        return False
