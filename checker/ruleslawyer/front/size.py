"""Keeping a short file from standing for a vast game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ruleslawyer import limits
from ruleslawyer.errors import Problem, RulesError, Span, refusal
from ruleslawyer.front.lexer import Source, Word
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import children

_MEMBERS_PER_STEP = 20


class GiveUp(RulesError):
    """Reading on would take too long, so no further problems are looked for."""


@dataclass
class Meter:
    """Counts the work of reading one game."""

    words: int = 0
    steps: int = 0
    pairs: int = 0
    _worst: dict[c.Node, int] = field(default_factory=dict)

    def counted(self, source: Source, words: Iterable[Word]) -> Iterator[Word]:
        for word in words:
            self.words += 1
            if self.words > limits.WORDS:
                message = f"The rules are past the limit of {limits.WORDS:,} words and signs."
                raise GiveUp(Problem(source.span(word.line, word.column), message))
            yield word

    def step(self, span: Span, members: int = 0) -> None:
        """One step, which lists that many members of a set or cells of a table."""
        self.steps += 1 + members // _MEMBERS_PER_STEP
        if self.steps > limits.READING_STEPS:
            message = (
                f"Working out the types and fixed values is past the limit of {limits.READING_STEPS:,} steps."
            )
            raise GiveUp(Problem(span, message, "Narrow the largest types and tables."))

    def pair(self, span: Span) -> None:
        self.pairs += 1
        if self.pairs > limits.PAIRS:
            message = f"Pairs of rules that may run in either order are past the limit of {limits.PAIRS:,}."
            raise GiveUp(Problem(span, message, "Mark the event `ordered`, or split it."))

    def bound(self, span: Span, *nodes: c.Node) -> None:
        """Refuses code that could run for ever in practice, as when each `def` uses the last one twice."""
        if sum(map(self.worst, nodes)) > limits.RUN_STEPS:
            message = (
                f"With its calls and loops written out, this is past the limit of {limits.RUN_STEPS:,} steps."
            )
            raise refusal(span, message, "Keep a part of the result in a `state` or a `const`.")

    def worst(self, node: c.Node) -> int:
        if node not in self._worst:
            self._worst[node] = self._steps_of(node)
        return self._worst[node]

    def _steps_of(self, node: c.Node) -> int:
        if isinstance(node, c.Reorder):
            return 1  # it has a budget of its own
        if isinstance(node, c.Fold):
            steps = self.worst(node.body)
            for binder in reversed(node.binders):
                steps = max(1, binder.among.type.size) * (self.worst(binder) + steps)
            return steps
        once = 1 + sum(map(self.worst, children(node)))
        if isinstance(node, c.For | c.Select):
            return max(1, node.among.type.size) * once
        if isinstance(node, c.Distance):
            return max(1, node.passable.among.type.size) * once
        return once
