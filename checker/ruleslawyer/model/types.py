"""Types. Every value is a whole number, a truth value or none; an enum value is its place in the list."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

Value = int | None

# A type with more members than this keeps only its bounds when it is merged with another.
_LISTED = 4096


@dataclass(frozen=True)
class Sort:
    """A family of values that can be compared: the numbers, the truth values, or one enum."""

    name: str
    labels: tuple[str, ...] = field(default=(), compare=False)


NUMBER = Sort("a number")
TRUTH = Sort("true or false", ("false", "true"))
NOTHING = Sort("`none`")  # of `none` and `{}`, which go with every sort


@dataclass(frozen=True)
class Type:
    """The values that something can have; with `is_set`, the values that its members can have."""

    sort: Sort
    members: Sequence[int]  # ascending: a range, or a tuple where there are holes
    optional: bool = False
    is_set: bool = False
    name: str = field(default="", compare=False)

    @property
    def low(self) -> int:
        return self.members[0] if self.members else 0

    @property
    def high(self) -> int:
        return self.members[-1] if self.members else 0

    @property
    def contiguous(self) -> bool:
        return isinstance(self.members, range)

    @property
    def size(self) -> int:
        spread = self.high - self.low + 1 if self.contiguous and self.members else len(self.members)
        return spread + 1 if self.optional else spread

    @property
    def values(self) -> tuple[Value, ...]:
        listed = map(bool, self.members) if self.sort == TRUTH else self.members
        return (*listed, None) if self.optional else tuple(listed)

    @property
    def plainest(self) -> Value:
        """The value that a reader would take for granted."""
        if self.optional:
            return None
        return self.typed(0 if 0 in self.members else self.low)

    @property
    def element(self) -> Type:
        return replace(self, is_set=False)

    @property
    def required(self) -> Type:
        return replace(self, optional=False)

    def typed(self, number: int) -> int:
        return bool(number) if self.sort == TRUTH else number

    def holds(self, value: Value) -> bool:
        return self.optional if value is None else value in self.members

    def covers(self, other: Type) -> bool:
        """Whether every member of `other`, none aside, is one of ours."""
        if not other.members:
            return True
        if self.contiguous:
            return other.low in self.members and other.high in self.members
        return other.required.size <= self.size and set(self.members).issuperset(other.members)

    def place(self, member: int) -> int:
        return member - self.low if self.contiguous else bisect_left(self.members, member)

    def union(self, other: Type) -> Type:
        if self == other:
            return self
        sort = other.sort if self.sort == NOTHING else self.sort
        if not (self.members and other.members):
            members = self.members or other.members
        elif self.size + other.size > _LISTED:
            members = range(min(self.low, other.low), max(self.high, other.high) + 1)
        else:
            members = ascending((*self.members, *other.members))
        return Type(sort, members, self.optional or other.optional, self.is_set)

    def label(self, value: Value) -> str:
        if value is None:
            return "none"
        return self.sort.labels[value] if 0 <= value < len(self.sort.labels) else str(value)

    def __str__(self) -> str:
        suffix = "?" if self.optional else ""
        if self.name:
            return self.name + suffix
        if self.contiguous:
            return f"{self.label(self.low)}..{self.label(self.high)}{suffix}"
        return "{" + ", ".join(map(self.label, self.values)) + "}"


def ascending(members: Iterable[int]) -> Sequence[int]:
    ordered = sorted(set(map(int, members)))
    if ordered and ordered[-1] - ordered[0] + 1 == len(ordered):
        return range(ordered[0], ordered[-1] + 1)
    return tuple(ordered)


def in_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """A set as the engines hold it: ascending, with none last."""
    return tuple(sorted(set(values), key=lambda value: (value is None, value)))


class Faces(tuple[Value, ...]):
    """A fixed set that is also a die whose faces are not all equally likely."""

    weights: Counter[Value]


def weights_of(members: Sequence[Value]) -> Counter[Value]:
    return members.weights if isinstance(members, Faces) else Counter(members)


def weighted(weights: Counter[Value]) -> tuple[Value, ...]:
    """The set of these values, which remembers the weights if one is above 1."""
    if max(weights.values(), default=1) == 1:
        return in_order(weights)
    faces = Faces(in_order(weights))
    faces.weights = weights
    return faces


def set_union(sets: Iterable[Sequence[Value]], singles: Iterable[Value] = ()) -> tuple[Value, ...]:
    """A value that is written twice weighs twice as much. Sets that overlap add no weight."""
    weights = Counter[Value]()
    for members in sets:
        weights |= weights_of(members)
    return weighted(weights + Counter(singles))


def numbers(low: int, high: int) -> Type:
    return Type(NUMBER, range(low, high + 1))


def type_of(sort: Sort, values: Iterable[Value], is_set: bool = False) -> Type:
    listed = list(values)
    return Type(sort, ascending(v for v in listed if v is not None), None in listed, is_set)


BOOL = Type(TRUTH, range(2), name="bool")
