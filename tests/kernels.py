"""Kernels for the tests of the translator. `Sums` is also plain Python, which gives the expected values."""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, clear, copy, lowest_bit, shifted

STEP = 3


def twice(n: int) -> int:
    return n + n


def factorial(n: int) -> int:
    if n < 2:
        return 1
    return n * factorial(n - 1)


class Sums(Record):
    calls: int

    def __init__(self) -> None:
        self.calls = 0

    def _counted(self, n: int) -> int:
        self.calls += 1
        return n

    def arithmetic(self, a: int, b: int) -> int:
        return (a - b) * -a + (a & b) - (a | b) + (a ^ b) + (a << 3) + (b >> 1)

    def division(self, a: int, b: int) -> int:
        return 100 * (abs(a) // (abs(b) + 1)) + abs(a) % STEP

    def comparisons(self, a: int, b: int) -> int:
        return (
            (a < b) + ((a <= b) << 1) + ((a == b) << 2) + ((a != b) << 3) + ((a > b) << 4) + ((a >= b) << 5)
        )

    def extremes(self, a: int, b: int) -> int:
        return min(max(a, abs(b)), max(min(a, b), abs(abs(a) - 5)))

    def short_circuits(self, a: int, b: int) -> int:
        self.calls = 0
        if self._counted(a) > 0 and self._counted(b) > 0 or not self._counted(a + b):
            return self.calls
        return -self.calls if a < b else self._counted(7) + self.calls

    def loops(self, a: int, b: int) -> int:
        total = 0
        for i in range(a, b):
            if i & 1:
                continue
            for j in range(b, a, -2):
                if j == i:
                    break
                total += j
        for i in range(b):
            b -= i  # the bound is worked out once
        while a < 9:
            a += STEP
            if a == 4:
                continue
            total += a
        return total + b

    def inlining(self, a: int, b: int) -> int:
        self.calls = 0
        n = twice(twice(self._counted(a)) + b)
        return n + twice(n + 1) + self.calls + factorial(abs(b))


class Pair(Record):
    first: int
    rest: Longs

    def __init__(self, first: int) -> None:
        self.first = first
        self.rest = Longs(2)


class Store(Record):
    small: Bytes
    middle: Ints
    large: Longs
    pair: Pair

    def __init__(self, length: int) -> None:
        self.small = Bytes(length)
        self.middle = Ints(length)
        self.large = Longs(length)
        self.pair = Pair(length)

    def put(self, place: int, value: int) -> None:
        self.small[place] = value
        self.middle[place] = value
        self.large.after(place)[0] = value
        self.pair.rest[1] += self.middle[place] + self.small[place]

    def refill(self, values: Longs, count: int) -> None:
        clear(self.large, 8 * self.pair.first)
        copy(self.large, values, 8 * count)

    def bits(self, value: int) -> int:
        return 100 * shifted(value, 60) + lowest_bit(value)

    def square(self, value: int) -> int:
        return value * value

    def spin(self) -> None:
        while True:
            self.large[0] += 1


class Chained(Record):
    def __init__(self, n: int) -> None:
        if 0 < n < 5:
            return


class Listing(Record):
    def __init__(self, n: int) -> None:
        for _ in [n]:
            return
