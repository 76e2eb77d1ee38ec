"""Every way that moves can go, as a graph of positions, rolls and choices."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum, auto

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.runtime import Runtime, State, Stop
from ruleslawyer.execute.trace import Decisions
from ruleslawyer.explore.graph import components, is_cycle
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value


class Kind(Enum):
    OUTCOME = auto()  # where a run ends: a position, mostly
    CHANCE = auto()
    CHOICE = auto()
    ROUND = auto()  # the head of a `while`


class _Known(Exception):
    """The run has come to a node that is already in the graph."""


STOPPED, ENDLESS = "stopped", "endless"  # the outcomes that are no position


class Unfolding:
    """Nodes are numbers. A move is unfolded by running it again for each option of each new decision."""

    def __init__(self, runtime: Runtime, budget: Budget) -> None:
        self.kinds: list[Kind] = []
        self.successors: list[list[int]] = []
        self.weights: dict[int, Sequence[int]] = {}
        self.outcomes: dict[Hashable, int] = {}
        self.rounds: dict[int, tuple[c.While, Decisions]] = {}
        self._runtime, self._budget = runtime, budget
        self._inner: dict[tuple[tuple[Value, ...], Hashable], int] = {}
        self._pending: list[tuple[Decisions, list[int], int]] = []
        self._script: Decisions = ()
        self._made = 0  # of the script's decisions; it grows once all are made
        self._links: list[int] = []
        self._slot = 0

    def add(self, kind: Kind, successors: int = 0) -> int:
        self.kinds.append(kind)
        self.successors.append([-1] * successors)
        return len(self.kinds) - 1

    def unfold(
        self,
        state: Sequence[Value],
        run: Callable[[State], Hashable],
        after_run: Callable[[Hashable | None, Decisions], None] | None = None,
    ) -> int:
        """Adds all that `run` can do from `state`, and returns the first node.

        `after_run` hears of each run: its outcome if that is new, and the decisions made.
        """
        runtime, pending, outcomes, root = self._runtime, self._pending, self.outcomes, [-1]
        outer, runtime.decider = runtime.decider, self
        pending.append(((), root, 0))
        try:
            while pending:
                self._script, self._links, self._slot = pending.pop()
                self._made = 0
                self._budget.spend(1 + len(self._script) / 4)
                new = None
                try:
                    outcome = run(list(state))
                except _Known:
                    outcome = _Known
                except Stop as stop:
                    runtime.marks.setdefault(stop.check, stop.detail)
                    outcome = ENDLESS if stop.check.kind == "loop" else STOPPED
                if outcome is not _Known:
                    node = self._links[self._slot] = outcomes.setdefault(outcome, fresh := len(self.kinds))
                    if node == fresh:
                        new = outcome
                        self.add(Kind.OUTCOME)
                        if outcome == ENDLESS:
                            self.successors[node].append(node)
                if after_run:
                    after_run(new, self._script[: self._made])
        finally:
            runtime.decider = outer
        return root[0]

    def _enter(self, kind: Kind, successors: int, state: State, rest: Hashable) -> int:
        node = self._links[self._slot] = self._inner.setdefault((tuple(state), rest), len(self.kinds))
        if node < len(self.kinds):
            raise _Known
        self._budget.spend()
        self.add(kind, successors)
        self._links, self._slot = self.successors[node], 0
        return node

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        made, script = self._made, self._script
        if made < len(script):
            self._made = made + 1
            return script[made]
        if len(options) > 1:
            number = self._enter(Kind.CHOICE if weights is None else Kind.CHANCE, len(options), state, rest)
            if weights is not None:
                self.weights[number] = weights
            links = self._links
            self._pending += [(script + (options[n],), links, n) for n in range(len(options) - 1, 0, -1)]
        self._made, self._script = made + 1, script + (options[0],)
        return options[0]

    def begin_round(self, node: c.While, state: State, rest: Hashable) -> None:
        if self._made == len(self._script):
            self.rounds[self._enter(Kind.ROUND, 1, state, rest)] = node, self._script

    def choices(self) -> Iterator[tuple[tuple[Value, ...], Hashable]]:
        """The state at each choice, and what is left of its move."""
        return (key for key, node in self._inner.items() if self.kinds[node] == Kind.CHOICE)

    def loop_faults(self, first: int = 0) -> Iterator[tuple[Check, int]]:
        """The `loop` and `unbounded` faults among the nodes from `first` on, each with a round that shows it.

        What is found in a graph that is not finished holds all the same.
        """
        waiting = [{n for n in range(first, len(self.kinds)) if self.kinds[n] != Kind.OUTCOME}]
        while waiting:
            for part in components(self.successors, waiting.pop()):
                heads = [node for node in sorted(part) if node in self.rounds]
                if not heads or not is_cycle(self.successors, part):
                    continue
                # The loop that goes round is the outermost; without its heads, the inner ones show.
                outermost = max(
                    (self.rounds[head][0] for head in heads), key=lambda loop: len(effects(loop).checks)
                )
                own = [head for head in heads if self.rounds[head][0] is outermost]
                members = set(part)
                closed = all(next_ in members for node in part for next_ in self.successors[node])
                yield Check("loop" if closed else "unbounded", outermost.site), own[0]
                waiting.append(members.difference(own))
