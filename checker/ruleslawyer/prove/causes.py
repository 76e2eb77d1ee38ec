"""Which cells a counterexample turns on. Z3 fills the others with nonsense that is not worth excluding."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ruleslawyer.model.parts import Variable
from ruleslawyer.prove.samples import Column, Samples, computed
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term, Valuation

_TRIALS = 5  # for each table
_STRIDE = 7919  # between the samples that are tried
_VALUES_PER_TERM = 60  # that could be worked out in the time that it takes to get to one term


class Causes(NamedTuple):
    """The fault lies in the `focus`, which is among the `cells`."""

    focus: list[Term]
    cells: list[Term]


def read(model: Valuation, condition: Term) -> Causes:
    """All the variables that it rests on. The fault itself is the last part of its condition."""
    last = condition
    while last.op in ("and", "or"):
        last = last.args[-1] if last.op == "and" else next(filter(model, last.args), t.FALSE)
    return Causes(model.reasons(last), model.reasons(condition))


def essential(model: Valuation, condition: Term, stands_for: Mapping[Term, Term], samples: Samples) -> Causes:
    """Without the tables that can be given real values with no harm to the counterexample, the gravest first.

    `stands_for` gives the cell or the parameter for each variable of the condition that is one.
    """
    found, tables = read(model, condition), defaultdict[Variable, list[Term]](list)
    for variable in (x for x in found.cells if x in stands_for):
        tables[samples.table_of[stands_for[variable]]].append(variable)
    count, columns = _TRIALS * len(tables), dict[Term, Column]()
    for place, variables in enumerate(tables.values()):
        own = [model(variable) for variable in variables]
        reals = [samples.column(stands_for[variable]) for variable in variables]
        rows = ([real[n * _STRIDE % samples.count] for real in reals] for n in range(20 * _TRIALS))
        others = ([row for row in rows if row != own] + [own] * _TRIALS)[:_TRIALS]
        for n, variable in enumerate(variables):
            column = columns[variable] = [own[n]] * count
            column[place * _TRIALS : (place + 1) * _TRIALS] = [row[n] for row in others]
    for term in t.below([condition], columns):
        args = [columns[arg] for arg in term.args]
        columns[term] = computed(term, args, count) if args else [model(term)] * count
    samples.work += 3 * len(columns) * (count + _VALUES_PER_TERM) // samples.count
    survived: dict[Term, int] = {}
    for place, variables in enumerate(tables.values()):
        survived |= dict.fromkeys(variables, sum(columns[condition][place * _TRIALS : (place + 1) * _TRIALS]))
    kept = sorted((x for x in survived if survived[x] < _TRIALS), key=survived.__getitem__)
    focus = set(found.focus)
    return Causes([stands_for[x] for x in kept if x in focus], [stands_for[x] for x in kept])
