"""Whether loops end, from any state: by a measure that falls, or by a way out of every round."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from ruleslawyer.model.analysis import effects
from ruleslawyer.model.code import CAPPED
from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.statements import Round
from ruleslawyer.symbolic.steps import LOOK, Step, System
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
    """No play goes on for ever: each move raises one of some counts, and lowers none that ranks above it.

    The counts are fitted to the moves seen so far, and Z3 is asked for a move that they do not fit.
    """
    system, seen = prover.system, list[list[int]]()
    counts, steps = _counts(system), list(map(system.step, system.numbers))
    changes = {
        step: [t.add(pair, (1, -1)) for pair in zip(map(after(step), counts), counts, strict=True)]
        for step in steps
    }
    proved = dict[Step, list[tuple[int, int]]]()
    while (ranking := _ranking(seen)) is not None:
        for step in (
            step for step in steps if step not in proved or ranking[: len(proved[step])] != proved[step]
        ):
            rises = t.FALSE
            for place, sign in reversed(ranking):
                change = t.add([changes[step][place]], (sign,))
                rises = t.or_(t.lt(t.FALSE, change), t.and_(t.eq(change, t.FALSE), rises))
            if model := prover.model(step, step.happens, t.not_(rises)):
                seen.append(list(map(model, changes[step])))
                steps.insert(0, steps.pop(steps.index(step)))
                break
            proved[step] = ranking
        else:
            return True
    return False


def _counts(system: System) -> list[Term]:
    """Whether a single cell is none, as a flow's is at its end; such cells; sums of tables; their cells."""
    tables = {state: system.cells[state.offset : state.cells.stop] for state in system.game.states}
    singles = {state: cells[0] for state, cells in tables.items() if len(cells) == 1}
    return [
        *(v.is_none(cell, state.type) for state, cell in singles.items() if state.type.optional),
        *singles.values(),
        *(t.add(cells) for cells in tables.values() if len(cells) > 1),
        *(cell for cells in tables.values() if 1 < len(cells) <= _MOST_MEASURES for cell in cells),
    ]


def _ranking(moves: list[list[int]]) -> list[tuple[int, int]] | None:
    """Counts by their places, each with the way that it goes, for moves given as what they add to each."""
    ranking = []
    while moves:
        ways = ((place, sign) for place in range(len(moves[0])) for sign in (1, -1))
        steady = (
            (place, sign)
            for place, sign in ways
            if any(move[place] for move in moves) and all(sign * move[place] >= 0 for move in moves)
        )
        if (way := next(steady, None)) is None:
            return None
        ranking.append(way)
        moves = [move for move in moves if not move[way[0]]]
    return ranking
