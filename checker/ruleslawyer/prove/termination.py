"""Whether loops end, from any state: by a measure that falls, or by a way out of every round."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from ruleslawyer.model.analysis import effects
from ruleslawyer.model.code import CAPPED
from ruleslawyer.prove.prover import Prover
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.statements import Round
from ruleslawyer.symbolic.steps import LOOK, Step
from ruleslawyer.symbolic.terms import Term

_MOST_MEASURES = 40
_MOST_PAIRS = 400
_MOST_ESCAPES = 16


def is_bounded_anywhere(prover: Prover, site: int) -> bool:
    """Whether the loop ends whatever has gone before. No fact may be used: facts hold only between moves."""
    system = prover.system
    round_ = system.executor(system.cells, CAPPED).any_round(system.game.loops[site])
    return is_bounded(prover, Step(LOOK), round_)


def is_bounded(prover: Prover, step: Step, round_: Round) -> bool:
    """Some measures, taken in order, fall in every round; or one value never comes back."""
    goes_on = round_.after.path
    measures = list(dict.fromkeys(_measures(round_)))[:_MOST_MEASURES]
    seen: list[t.Valuation] = []

    def possible(*conditions: Term) -> bool:
        """One round that has been seen answers this for most measures."""
        if any(all(map(model, conditions)) for model in seen):
            return True
        model = prover.model(step, *conditions)
        if model:
            seen.append(model)
        return model is not None

    while possible(goes_on):
        pairs = (pair for a, b in measures for pair in ((a, b), (b, a)))
        never_rising = (pair for pair in pairs if not possible(goes_on, t.lt(*pair)))
        pair = next((pair for pair in never_rising if possible(goes_on, t.lt(*pair[::-1]))), None)
        if pair is None:
            return any(
                _never_returns(prover, step, goes_on, *pair) for pair in measures if pair[0].op == "var"
            )
        goes_on = t.and_(goes_on, t.eq(*pair))
    return True


def _measures(round_: Round) -> Iterator[tuple[Term, Term]]:
    """Numbers that might fall or rise, each before and after the round."""
    before, after = round_.before, round_.after
    changed = [(term, after.locals[local]) for local, term in before.locals.items() if isinstance(term, Term)]
    tables = [(before.store[x], after.store[x]) for x in before.store if x in effects(round_.loop).writes]
    yield from ((old, new) for old, new in changed if old is not new)
    yield from ((t.add(old), t.add(new)) for old, new in tables)
    later = t.replacing(dict([*changed, *(pair for table in tables for pair in zip(*table, strict=True))]))
    for term in t.below([t.total(round_.condition)]):
        if term.op in ("eq", "le") and later(term) is not term:
            yield (gap := t.add(term.args, (1, -1))), later(gap)
        elif term.op in ("and", "or") and later(term) is not term:
            yield (met := t.add(term.args)), later(met)


def _never_returns(prover: Prover, step: Step, goes_on: Term, old: Term, new: Term) -> bool:
    """Lists which values can follow which, as along a board's arrows, and looks for a circle."""
    follows: dict[int, set[int]] = {}
    listed: list[Term] = []
    while model := prover.model(step, goes_on, *listed):
        follows.setdefault(model(new), set()).add(model(old))
        listed.append(t.not_(t.and_(t.eq(old, t.const(model(old))), t.eq(new, t.const(model(new))))))
        try:
            TopologicalSorter(follows).prepare()
        except CycleError:
            return False
        if len(listed) > _MOST_PAIRS:
            return False
    return True


def can_always_end(prover: Prover, step: Step, round_: Round) -> bool:
    """From every state, some rolls and choices make this round the last, or bring a bounded measure down."""
    escapes = [
        t.not_(round_.after.path),
        *(t.lt(*pair) for a, b in _measures(round_) for pair in ((a, b), (b, a))),
    ]
    return any(_always_possible(prover, step, round_, t.or_(escapes[0], way)) for way in escapes[:9])


def _always_possible(prover: Prover, step: Step, round_: Round, wanted: Term) -> bool:
    wanted = t.and_(wanted, t.not_(round_.rough))
    inputs = [x for x in t.variables(wanted, round_.before.path) if x not in round_.oracles]
    uncovered = [round_.before.path]
    for _ in range(_MOST_ESCAPES):
        if not (state := prover.model(step, *uncovered)):
            return True
        if not (way := prover.model(step, wanted, *(t.eq(x, t.const(state(x))) for x in inputs))):
            return False
        uncovered.append(
            t.not_(t.replacing({oracle: t.const(way(oracle)) for oracle in round_.oracles})(wanted))
        )
    return False


def plays_are_bounded(prover: Prover) -> bool:
    """No play goes on for ever: each action moves some count one way, and those left never move it back."""
    system = prover.system
    steps = [step for step in map(system.step, system.numbers) if prover.model(step, step.happens)]
    tables = [system.cells[state.offset : state.cells.stop] for state in system.game.states]
    measures = [*tables, *([cell] for table in tables if 1 < len(table) <= _MOST_MEASURES for cell in table)]

    def change(step: Step, cells: list[Term], sign: int) -> Term:
        return t.add([t.add([step.after.get(cell, cell) for cell in cells]), t.add(cells)], (sign, -sign))

    left = dict.fromkeys(
        steps, t.TRUE
    )  # each action, and the condition under which it is not yet accounted for
    before: dict[Step, Term] = {}
    while left and left != before:
        before = dict(left)
        for cells in measures:
            for sign in (1, -1):
                changes = {step: change(step, cells, sign) for step in left}
                if any(prover.model(s, s.happens, left[s], t.lt(d, t.FALSE)) for s, d in changes.items()):
                    continue
                for step, delta in changes.items():
                    if prover.model(step, step.happens, left[step], t.lt(t.FALSE, delta)):
                        left[step] = t.and_(left[step], t.eq(delta, t.FALSE))
                left = {step: rest for step, rest in left.items() if prover.model(step, step.happens, rest)}
    return not left
