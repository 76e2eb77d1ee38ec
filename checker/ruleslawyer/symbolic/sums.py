"""Weighted sums of cells, and what a move adds to one.

Z3 is slow to see that a long sum is the same before and after a move. Taken store by store, nearly all of the
difference cancels before Z3 sees it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import Evaluator
from ruleslawyer.symbolic.statements import Write
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

Form = Counter[Term]  # a factor for each term; that of TRUE is the constant


def _spread(term: Term, factor: int, form: Form) -> None:
    """Adds the term. Its bounds are dropped, which changes no value that has a meaning."""
    if term.op == "const":
        form[TRUE] += factor * term.low
    elif term.op == "add":
        form[TRUE] += factor * term.data[0]
        for arg, inner in zip(term.args, term.data[1], strict=True):
            _spread(arg, factor * inner, form)
    elif term.op == "not":
        form[TRUE] += factor
        _spread(term.args[0], -factor, form)
    elif term.op == "narrow":
        _spread(term.args[0], factor, form)
    else:
        form[term] += factor


def _gathered(form: Form) -> Term:
    """Tests of one value exclude each other, so they become a table, with tighter bounds than their sum."""
    parts, tables = Form(), defaultdict[Term, list[tuple[Term, Term]]](list)
    for term, factor in form.items():
        if factor and term.op == "eq" and term.args[1].op == "const":
            tables[term.args[0]].append((term, t.const(factor)))
        else:
            parts[term] += factor
    for entries in tables.values():
        parts[t.first([*entries, (TRUE, FALSE)])] += 1
    return t.add(parts, parts.values())


class _Branch:
    """What the stores of one block add, and the blocks inside it by their conditions."""

    def __init__(self) -> None:
        self.form, self.inner = Form(), defaultdict[Term, _Branch](_Branch)

    def terms(self) -> set[Term]:
        own = {term for term, factor in self.form.items() if factor}
        return own.union(*(branch.terms() for branch in self.inner.values()))

    def gain(self, carried: Form) -> Term:
        """What is taken before an `if` and put down inside it is carried in, so that it cancels there."""
        form, parts = self.form.copy(), []
        form.update(carried)
        for condition in dict.fromkeys(x.args[0] if x.op == "not" else x for x in self.inner):
            then, otherwise = (self.inner.get(x, _Branch()) for x in (condition, t.not_(condition)))
            inside = then.terms() | otherwise.terms()
            shared = Form({term: form.pop(term) for term in list(form) if term in inside})
            parts.append(t.ite(condition, then.gain(shared), otherwise.gain(shared)))
        return t.add([_gathered(form), *parts])


class CellSum:
    """Each of the terms that are added up must depend on one cell alone, or on one parameter."""

    def __init__(self, system: System, total: Term) -> None:
        self.system = system
        _spread(total, 1, form := Form())
        self.term = _gathered(form)
        self._parts: dict[Term, Form] = defaultdict(Form)
        for term, factor in form.items():
            if factor and term is not TRUE:
                [cell] = t.variables(term)
                self._parts[cell][term] = factor

    def gain(self, writes: Iterable[Write]) -> Term:
        """What the stores add, in a play that gets past them all without a fault."""
        root = _Branch()
        for write in writes:
            cells = self.system.cells[write.variable.offset : write.variable.cells.stop]
            if FALSE not in write.guard and not self._parts.keys().isdisjoint(cells):
                branch = root
                for condition in (x for x in write.guard if x is not TRUE):
                    branch = branch.inner[condition]
                self._note(write, branch)
        return root.gain(Form())

    def _note(self, write: Write, branch: _Branch) -> None:
        variable, reader = write.variable, Evaluator({write.variable: write.cells}, (), 1 << 62)
        old = reader.entry(variable, write.indices)
        alike: dict[tuple[tuple[Term, int], ...], list[Term]] = defaultdict(list)
        for key, is_key in reader.keys(write.indices, variable.indices):
            if is_key is FALSE:
                continue
            cell, change = self.system.cells[variable.cell(key)], Form()
            for value, sign in ((write.value, 1), (old, -1)):
                there = t.replacing({cell: value})
                for part, factor in self._parts.get(cell, Form()).items():
                    _spread(there(part), sign * factor, change)
            alike[tuple(pair for pair in change.items() if pair[1])].append(is_key)
        for pairs, keys in alike.items():
            change = Form(dict(pairs))
            if len(alike) == 1:
                branch.form.update(change)
            elif change.keys() <= {TRUE}:
                _spread(t.add(keys), change[TRUE], branch.form)
            else:
                branch.inner[t.or_(*keys)].form.update(change)
