"""Work is counted, not timed, so that a run repeats on any machine."""


class OverBudget(Exception):
    """The work allowed is spent."""


class Budget:
    def __init__(self, amount: float) -> None:
        self.left = amount

    def spend(self, amount: float = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise OverBudget
