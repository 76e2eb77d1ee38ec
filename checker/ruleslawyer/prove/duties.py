"""What has to be refuted for a fact to hold in every position, or at the head of a loop that is summarised.

The duties about a loop may rest only on loops that come earlier in the move, or on this round's own head. So
a first moment at which anything fails would contradict one of them, and no proof is circular.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, Step, System
from ruleslawyer.symbolic.sums import CellSum
from ruleslawyer.symbolic.terms import Term


@dataclass(frozen=True, eq=False)
class Duty:
    """To refute `condition`, with facts about the position and about the first `heads` loops of the step."""

    step: Step
    condition: Term
    heads: int


@dataclass(frozen=True)
class Cap:
    """The fact that a sum is never above `most`. It is proved by showing that no move raises the sum."""

    total: CellSum
    most: int

    @property
    def fact(self) -> Term:
        return t.le(self.total.term, t.const(self.most))


def at(system: System, cells: Sequence[Term], term: Term) -> Term:
    return t.replacing(dict(zip(system.cells, cells, strict=True)))(term)


def to_keep(system: System, fact: Term, cap: Cap | None) -> Iterator[Duty]:
    for step in (system.step(START), *system.steps_changing(t.variables(fact))):
        heads = len(step.summaries)
        if cap and step.writes:
            yield Duty(step, t.and_(step.happens, _exceeded(system, step, cap, [None], None)), heads)
            yield from _rounds(step, cap, heads)
        else:
            yield Duty(step, t.and_(step.happens, t.not_(t.replacing(step.after)(fact))), heads)


def at_head(system: System, step: Step, place: int, fact: Term, cap: Cap | None) -> Iterator[Duty]:
    """For a cap, these are enough only if it holds before the move, unless that is the set-up."""
    summary = step.summaries[place]
    if cap:
        around = [summary.within]
        while (outer := around[-1]) is not None:
            around.append(step.summaries[outer].within)
        yield Duty(
            step, t.and_(summary.entered, _exceeded(system, step, cap, around, summary.written)), place
        )
        yield from _rounds(step, cap, summary.begun)
    else:
        yield Duty(step, t.and_(summary.entered, t.not_(at(system, summary.entry, fact))), place)
        yield Duty(step, t.and_(summary.finished, t.not_(at(system, summary.end, fact))), summary.begun)


def _exceeded(system: System, step: Step, cap: Cap, loops: Sequence[int | None], end: int | None) -> Term:
    gain = cap.total.gain(write for write in step.writes[:end] if write.within in loops)
    if step.number == START:
        return t.lt(t.const(cap.most), t.add([at(system, system.raw, cap.total.term), gain]))
    return t.lt(t.FALSE, gain)


def _rounds(step: Step, cap: Cap, count: int) -> Iterator[Duty]:
    """No round raises the sum, be it whole or cut short by the end of the game."""
    for place, summary in enumerate(step.summaries[:count]):
        gain = cap.total.gain(write for write in step.writes if write.within == place)
        yield Duty(step, t.and_(t.or_(summary.finished, summary.ended), t.lt(t.FALSE, gain)), summary.begun)
