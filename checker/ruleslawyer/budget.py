"""Work is counted, not timed, so that a run repeats on any machine.

Jobs are given `work`, of which 1 takes about a second on a laptop. Each engine counts in steps of its own.
"""

RUNS_PER_WORK = 200_000  # moves of a toy game in Python


class OverBudget(Exception):
    """The work allowed is spent."""


class Budget:
    def __init__(self, amount: float) -> None:
        self.left = amount

    def spend(self, amount: float = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise OverBudget
