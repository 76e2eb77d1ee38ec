"""What is known at one point of a block: its local names, and whose block it is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.model import code as c
from ruleslawyer.model.types import Type

STATUS = {"won": c.WON, "lost": c.LOST}  # names that only a question knows


@dataclass(frozen=True)
class FaceCounts:
    """A rolled pool: how many dice show each face. `count` takes a face and all the counts, and picks one."""

    counts: tuple[c.Local, ...]
    count: c.Routine


# None stands for a name whose own line was refused, so that its uses raise no further problems.
Binding = c.Local | FaceCounts | None


@dataclass(frozen=True)
class Scope:
    names: Names
    rules: tuple[str, ...] = ()
    locals: Mapping[str, Binding] = field(default_factory=dict)
    assignable: frozenset[str] = frozenset()
    in_question: bool = False
    loops: int = 0
    rounds: int = 1

    def binding(self, name: Syntax, bound: Binding, assignable: bool = False) -> Scope:
        word = name.text
        if word in self.locals or self.names.kind(word) or self.names.values.get(word):
            mend = "Pick a name that is not in use. To single out one value, test for it with `==`."
            raise refusal(name.span, f"The local name `{word}` would hide {self._owner(word)}.", mend)
        if len(self.locals) >= limits.CHAIN:
            raise refusal(name.span, f"Local names are past the limit of {limits.CHAIN} at a time.")
        changeable = self.assignable | {word} if assignable else self.assignable
        return replace(self, locals={**self.locals, word: bound}, assignable=changeable)

    def _owner(self, word: str) -> str:
        """What has this name already."""
        if sorts := self.names.values.get(word):
            return f"a value of {sorts[0].name}"
        if declared := self.names.declarations.get(word):
            return f"the {declared.origin.kind} at {declared.origin.span}"
        return "an earlier one" if word in self.locals else "the built-in event"

    def with_local(self, name: Syntax, type_: Type, assignable: bool = False) -> tuple[Scope, c.Local]:
        local = c.Local(type_, name.text)
        return self.binding(name, local, assignable), local

    def in_loop(self, at: Syntax, rounds: int) -> Scope:
        inner = replace(self, loops=self.loops + 1, rounds=self.rounds * max(1, rounds))
        if inner.loops > limits.LOOP_NESTING:
            raise refusal(at.span, f"Loops are nested past the limit of {limits.LOOP_NESTING}.")
        if inner.rounds > limits.ROUNDS:
            raise refusal(
                at.span, f"This can repeat past the limit of {limits.ROUNDS:,} times.", "Narrow it."
            )
        return inner

    def site(self, at: Syntax, subject: str) -> int:
        # An added statement is counted apart, so that the findings of its fellows keep their numbers.
        if not subject.startswith("(") and (erratum := at.source.added_by(*at.start)):
            subject = f"{subject} ({erratum})"
        return self.names.site(self.rules, at.span, subject)
