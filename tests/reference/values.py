"""Values: int, bool, None, Label, Tally, and collections.

A collection (a type, a set or a die) is a range, or an ascending tuple in which a die's faces repeat.
"""

from dataclasses import dataclass

from .faults import Fault


class Label(str):
    """An enum value. `enums` holds each enum that it may belong to, as a tuple of names.

    Labels are equal if their names are, so a shared one needs its enum only to be ordered.
    """

    def __new__(cls, name, enums):
        label = super().__new__(cls, name)
        label.enums = tuple(enums)
        return label


@dataclass(frozen=True)
class Tally:
    shown: tuple


class Copies(tuple):
    """The cards of a place, in ascending order. A fold looks at each copy."""


def labels_of(names):
    names = tuple(names)
    return tuple(Label(name, [names]) for name in names)


def is_collection(value):
    return isinstance(value, tuple | range)


def common_enum(labels):
    return next(enum for enum in labels[0].enums if all(enum in label.enums for label in labels))


def ranks(values):
    """Numbers that are ordered as these values are."""
    if values and isinstance(values[0], Label):
        enum = common_enum(values)
        return [enum.index(value) for value in values]
    return values


def collect(values):
    """The values as a collection. `none` comes last."""
    present = [value for value in values if value is not None]
    if present and isinstance(present[0], Label):
        enum = labels_of(common_enum(present))
        present = [enum[rank] for rank in sorted(ranks(present))]
    else:
        present.sort()
    return (*present, *(value for value in values if value is None))


def distinct(collection):
    return collection if isinstance(collection, range) else tuple(dict.fromkeys(collection))


def needed(value):
    if value is None:
        raise Fault("gap")
    return value


def fit(value, domain):
    """The value as a member of the type, which also settles the enum of a shared label."""
    if value is None:
        if isinstance(domain, range) or None not in domain:
            raise Fault("gap")
        return None
    if value not in domain:
        raise Fault("range")
    return domain[domain.index(value)]


def written(value):
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value)


def cell_name(name, keys):
    return f"{name}[{', '.join(map(written, keys))}]" if keys else name
