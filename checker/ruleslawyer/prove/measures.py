"""The numbers of a position that facts are guessed about. Each has one fixed meaning in every position."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from math import prod

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import NUMBER, TRUTH, Type
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

LARGEST = 200  # terms in one measure
_MOST_ARGUMENTS = 6  # lists of them, for one def
_MOST_CODE = 150  # nodes in one def
_MOST_NAMED, _MOST_PROPERTIES = 120, 16
_FEW = 8  # values of a cell, up to which they are guessed about one by one
_MOST_COUNTED = 1000  # cells times values, of a table whose values are counted


def cells_of(system: System, state: Variable) -> list[Term]:
    return system.cells[state.offset : state.cells.stop]


def named(system: System) -> list[Term]:
    """The small defs. What the author has given a name is what the rules turn on."""
    game, found = system.game, dict[Term, None]()
    code = descendants([game.endings, *game.actions, *game.claims])
    calls = {node.routine: node for node in code if isinstance(node, c.Call) and not node.type.is_set}
    for routine, call in calls.items():
        types = [parameter.type for parameter in routine.parameters]
        if routine.body or any(x.is_set for x in types) or prod(x.size for x in types) > _MOST_ARGUMENTS:
            continue
        if sum(1 for _ in descendants([routine])) > _MOST_CODE:
            continue
        for values in product(*(type_.values for type_ in types)):
            arguments = tuple(build.constant(x.sort, value) for x, value in zip(types, values, strict=True))
            with suppress(TooLarge):
                term = system.evaluate(c.Call(call.type, routine, arguments))[0]
                if not term.args or t.size([term], LARGEST) == LARGEST:
                    break
                found[t.total(term)] = None
    return sorted(found, key=lambda term: term.weight)[:_MOST_NAMED]


def summaries(system: System) -> Iterator[Term]:
    """Of each table: its total and those of its rows, and the entry that another state points at."""
    states = system.game.states[1:]
    for table in (state for state in states if 1 < len(state.cells) < LARGEST):
        cells, width = cells_of(system, table), table.indices[-1].size
        amounts = [_amount(cell, table.type) for cell in cells]
        if table.type.optional or table.type.sort in (NUMBER, TRUTH):
            yield t.add(amounts)
            if width < len(cells):
                yield from (t.add(amounts[n : n + width]) for n in range(0, len(cells), width))
        for pointer in states:
            if not pointer.indices and table.indices == (pointer.type.required,) and 3 * width < LARGEST:
                at, keys = system.cells[pointer.offset], pointer.type.members
                yield t.first([(t.eq(at, t.const(key)), x) for key, x in zip(keys, cells, strict=True)])


def properties(system: System) -> Iterator[Term]:
    """What the fixed tables say of the value of a cell, such as the row that a piece stands in."""
    game, left = system.game, _MOST_PROPERTIES
    lookups = (x for x in descendants(game.actions) if isinstance(x, c.Lookup) and len(x.indices) == 1)
    for lookup in {id(x.entries): x for x in lookups if not x.type.is_set}.values():
        for state in (state for state in game.states[1:] if len(state.cells) <= _MOST_ARGUMENTS):
            if state.type.sort != lookup.indices[0].type.sort or state.type.size != len(lookup.entries):
                continue
            for cell in islice(state.each_cell(), left if _FEW < state.type.size < _MOST_COUNTED else 0):
                key = tuple(build.constant(x.sort, n) for x, n in zip(state.indices, cell.key, strict=True))
                if not state.type.optional and all((n,) in lookup.entries for n in state.type.members):
                    left -= 1
                    yield system.evaluate(replace(lookup, indices=(c.Read(state.type, state, key),)))[0]


def amounts(system: System, by_cell: bool) -> Iterator[Term]:
    """What may be conserved: counts, flags, pieces in play, and how many cells of a table name each thing."""
    states = system.game.states[1:]
    for state in states:
        cells, type_ = cells_of(system, state), state.type
        if type_.sort in (NUMBER, TRUTH) or (type_.optional and len(cells) > 1):
            own = [_amount(cell, type_) for cell in cells]
            yield from own if by_cell else [t.add(own)]
        yield from counts(system, state)


def counts(system: System, state: Variable) -> list[Term]:
    """For each thing that the cells can name, how many do. Empty if they hold plain numbers."""
    cells, type_ = cells_of(system, state), state.type
    is_index = any(type_.required in other.indices for other in system.game.states)
    names_things = type_.sort not in (NUMBER, TRUTH) or (type_.sort == NUMBER and type_.name and is_index)
    if not names_things or len(cells) * type_.size > _MOST_COUNTED:
        return []
    return [_count(cells, member) for member in type_.members]


def _amount(cell: Term, type_: Type) -> Term:
    return t.not_(v.is_none(cell, type_)) if type_.optional else cell


def _count(cells: Sequence[Term], value: int) -> Term:
    return t.add(t.eq(cell, t.const(value)) for cell in cells)
