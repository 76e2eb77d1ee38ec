"""Containers for kernels."""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, clear, shifted
from ruleslawyer.execute.wasm.runtime import are_equal, copy_words, hashed, here, mixed, registers

_FIRST_SLOTS = 64
_NUMBER_BITS = 26  # of a slot; the rest are bits of the hash, which spare most comparisons
MOST_ENTRIES = (1 << _NUMBER_BITS) - 2


class InternTable(Record):
    """Strings of bytes, each kept once and numbered. With a `width`, they are all so long."""

    width: int
    count: int
    capacity: int
    data: Bytes
    room: int
    starts: Ints  # in words
    slots: Ints
    mask: int

    def __init__(self, width: int, capacity: int, room: int) -> None:
        self.width = width
        self.capacity = capacity
        self.room = room
        self.data = Bytes(room)
        self.starts = Ints(2 if width else capacity + 2)
        self.slots = Ints(4 * capacity + _FIRST_SLOTS)
        self.mask = _FIRST_SLOTS - 1

    def get(self, number: int) -> Bytes:
        return self.data.after(number * self.width if self.width else 8 * self.starts[number])

    def size(self, number: int) -> int:
        return self.width if self.width else 8 * (self.starts[number + 1] - self.starts[number])

    def add(self, entry: Bytes, size: int) -> int:
        """Its number, which is `count` if it is new; -1 if there is no room."""
        bits = hashed(entry, size)
        tag = shifted(bits, 59)
        slot = bits & self.mask
        while self.slots[slot]:
            number = (self.slots[slot] & ((1 << _NUMBER_BITS) - 1)) - 1
            is_like = self.slots[slot] >> _NUMBER_BITS == tag and self.size(number) == size
            if is_like and are_equal(self.get(number), entry, size):
                return number
            slot = (slot + 1) & self.mask
        number = self.count
        if number == self.capacity or self.get(number).address + size > self.data.address + self.room:
            return -1
        copy_words(self.get(number), entry, size)
        if not self.width:
            self.starts[number + 1] = self.starts[number] + (size >> 3)
        self.slots[slot] = tag << _NUMBER_BITS | number + 1
        self.count = number + 1
        if 2 * self.count > self.mask:
            self._grow()
        return number

    def _grow(self) -> None:
        clear(self.slots, 4 * self.mask + 4)
        self.mask = 2 * self.mask + 1
        for number in range(self.count):
            bits = hashed(self.get(number), self.size(number))
            slot = bits & self.mask
            while self.slots[slot]:
                slot = (slot + 1) & self.mask
            self.slots[slot] = shifted(bits, 59) << _NUMBER_BITS | number + 1

    def reset(self) -> None:
        clear(self.slots, 4 * self.mask + 4)
        self.mask = _FIRST_SLOTS - 1
        self.count = 0


class Tally(Record):
    """A number for each 64-bit key, 0 at first. Only for searches: when full, it forgets them all."""

    keys: Longs
    values: Longs
    used: Ints
    count: int
    mask: int

    def __init__(self, bits: int) -> None:
        self.mask = (1 << bits) - 1
        self.keys = Longs(1 << bits)
        self.values = Longs(1 << bits)
        self.used = Ints(1 << bits)

    def place(self, key: int) -> int:
        """Where the key's number is in `values`."""
        if 4 * self.count > 3 * self.mask:
            self.reset()
        key = mixed(key, 1) | 1
        slot = shifted(key, 20) & self.mask
        while self.keys[slot] != key:
            if self.keys[slot] == 0:
                self.keys[slot] = key
                self.values[slot] = 0
                self.used[self.count] = slot
                self.count += 1
            else:
                slot = (slot + 1) & self.mask
        return slot

    def raised(self, key: int) -> int:
        """Counts the key once more, and gives its count."""
        slot = self.place(key)
        self.values[slot] += 1
        return self.values[slot]

    def reset(self) -> None:
        for n in range(self.count):
            self.keys[self.used[n]] = 0
        self.count = 0


class Heap(Record):
    """Gives the item with the highest key first. When it is full it takes no more."""

    keys: Longs
    items: Ints
    count: int
    capacity: int

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.keys = Longs(capacity + 1)
        self.items = Ints(capacity + 1)

    def push(self, key: int, item: int) -> None:
        if self.count == self.capacity:
            return
        self.count += 1
        place = self.count
        while place > 1 and self.keys[place >> 1] < key:
            self.keys[place] = self.keys[place >> 1]
            self.items[place] = self.items[place >> 1]
            place >>= 1
        self.keys[place] = key
        self.items[place] = item

    def pop(self) -> int:
        top = self.items[1]
        key = self.keys[self.count]
        item = self.items[self.count]
        self.count -= 1
        place = 1
        while 2 * place <= self.count:
            child = 2 * place
            if child < self.count and self.keys[child + 1] > self.keys[child]:
                child += 1
            if self.keys[child] <= key:
                break
            self.keys[place] = self.keys[child]
            self.items[place] = self.items[child]
            place = child
        self.keys[place] = key
        self.items[place] = item
        return top


class Cells(Record):
    """Some cells of the position, each with some values that it may be given. `cells_of` describes them."""

    count: int
    rows: Longs

    def __init__(self, rows: Longs) -> None:
        self.count = rows[0]
        self.rows = rows

    def number(self, cell: int) -> int:
        """As the position or the settings count it."""
        return self.rows[5 * cell + 1]

    def size(self, cell: int) -> int:
        return self.rows[5 * cell + 4]

    def assign(self, cell: int, place: int) -> None:
        row = self.rows.after(5 * cell + 1)
        value = self.rows[row[4] + place]
        for n in range(row[2]):
            here[row[1] + n] = value >> 8 * n
        registers.epoch += 1
