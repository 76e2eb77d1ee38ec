"""What can go wrong: in a game, and in asking about one."""

from typing import NamedTuple

MOST_STEPS = 500_000


class Found(NamedTuple):
    kind: str
    rules: frozenset
    place: tuple | None


def found(kind, *rules):
    """A finding that belongs to no one statement."""
    return Found(kind, frozenset(rules), None)


class Fault(Exception):
    """Stops a play. `finding` is set if the blame is known; otherwise it falls on the statement."""

    def __init__(self, kind, finding=None):
        self.kind = kind
        self.finding = finding


class TooLarge(Exception):
    """The game takes too many steps to play out."""


class NoStart(Exception):
    """No setting has a start."""


class QuestionFault(Exception):
    """The question's own expression meets a fault."""


class Budget:
    def __init__(self):
        self.refill()

    def refill(self):
        self.left = MOST_STEPS

    def spend(self, steps=1):
        self.left -= steps
        if self.left < 0:
            raise TooLarge
