"""Which readings and unknowns `assume` ties together, so that none of them can be varied alone."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod

from ruleslawyer.model.parts import Variable
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_MOST_SETTINGS = 20_000  # of one group; in a larger one, all count as tied

_Setting = frozenset[tuple[Term, int]]


def independent(conditions: Sequence[Term]) -> list[tuple[list[Term], list[Term]]]:
    """Groups of variables and conditions that have nothing to do with one another."""
    groups: list[tuple[list[Term], list[Term]]] = []
    for condition in conditions:
        variables = t.variables(condition)
        linked = [group for group in groups if not set(variables).isdisjoint(group[0])]
        joined = list(dict.fromkeys([*(x for group in linked for x in group[0]), *variables]))
        groups = [group for group in groups if group not in linked]
        groups.append((joined, [*(other for group in linked for other in group[1]), condition]))
    return groups


def ties(allowed: Term, owners: Mapping[Term, Variable]) -> Iterator[tuple[Variable, ...]]:
    """`owners` gives the reading or unknown that each variable is a cell of. Options have none."""
    for variables, conditions in independent(t.conjuncts(allowed)):
        linked = tuple(dict.fromkeys(owners[x] for x in variables if x in owners))
        if len(linked) < 2:
            continue
        if prod(len(x.data[1]) for x in variables) > _MOST_SETTINGS:
            yield linked
            continue
        every = (dict(zip(variables, row, strict=True)) for row in product(*(x.data[1] for x in variables)))
        settings = {frozenset(one.items()) for one in every if t.Valuation(one)(t.and_(*conditions))}
        islands = list(_islands(settings, linked, owners))
        yield tuple(parameter for parameter in linked if _differs_between(islands, parameter, owners))


def _part(setting: _Setting, owner: Variable | None, owners: Mapping[Term, Variable]) -> _Setting:
    return frozenset(pair for pair in setting if owners.get(pair[0]) is owner)


def _islands(
    settings: set[_Setting], linked: Sequence[Variable], owners: Mapping[Term, Variable]
) -> Iterator[list[_Setting]]:
    """The settings that can be reached from one another by changing one parameter at a time."""
    alike: dict[_Setting, list[_Setting]] = {}
    for setting, parameter in product(settings, linked):
        alike.setdefault(setting - _part(setting, parameter, owners), []).append(setting)
    while settings:
        island = [settings.pop()]
        for setting, parameter in ((setting, parameter) for setting in island for parameter in linked):
            near = settings.intersection(alike.pop(setting - _part(setting, parameter, owners), ()))
            settings -= near
            island += near
        yield island


def _differs_between(
    islands: Sequence[list[_Setting]], parameter: Variable, owners: Mapping[Term, Variable]
) -> bool:
    """Whether two islands with the same options give the parameter different values."""
    seen: dict[_Setting, set[_Setting]] = {}
    for island in islands:
        values = {_part(setting, parameter, owners) for setting in island}
        if seen.setdefault(_part(island[0], None, owners), values) != values:
            return True
    return False
