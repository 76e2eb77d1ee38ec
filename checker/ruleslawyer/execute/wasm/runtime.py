"""What compiled rules call on while they run: memory, luck, decisions and sets. This is kernel code."""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, copy, grow, imported, pages, shifted
from ruleslawyer.ir.layout import LARGEST

# Why a move is not running on. A fault leaves its mark in `fault`.
RUNNING, ENDED, PAUSED, EXCLUDED, UNSUPPORTED, FAULT = range(6)
# How decisions past the script are made.
FAIR, LUCKY, PAUSING = range(3)
LOW, HIGH, EVEN = range(3)  # the moods of a lucky roll
MOST_DECISIONS = 1 << 16  # in one move
LISTED = 24  # options of a decision that are remembered, so that the others can be tried
_MOST_CLASHES = 1024
_SHORT = 96  # bytes
_SET_SLOTS, _SET_WORDS = 1 << 16, 1 << 22


class Registers(Record):
    heap: int  # the first free byte
    epoch: int  # goes up whenever the position changes, which outdates all remembered results
    stop: int
    fault: int
    relaxed: int
    rounds: int  # of `while` loops, that the move may still take
    random: int

    size: int  # of a packed position
    marks: Bytes
    mark_words: int
    stuck: int  # the mark for that
    moves: Longs
    move_count: int
    actions: int

    saved: int  # words of a paused move, which follow the position
    resuming: int
    answer: int
    options: Longs  # of the decision that is waiting; there are none at the head of a round
    weights: Longs
    option_count: int
    loop: int  # the mark of the loop whose round is waiting

    mode: int
    script: Longs
    script_length: int
    taken: Longs
    taken_count: int
    forks: int  # decisions past the script that had several options; the next three are of the first
    fork_place: int
    fork_options: Longs
    fork_count: int
    rolls: int  # `roll` statements in the game, which are numbered from 1
    moods: Bytes  # by roll, one more than its mood in this move
    merits: Ints  # by roll and mood

    trial: int  # the `order` mark at which the move is to stop, after running the members
    swapping: int
    carried: int  # stands for the `var`s as that trial left them

    clashes: Longs
    clash_count: int
    set_slots: Ints
    set_count: int
    set_words: Longs
    set_length: int


registers = Registers.at(8)
here = Bytes.at(1024)  # the position that the rules run on


@imported("game")
def check_claims() -> None: ...


@imported("game")
def status() -> int:
    raise NotImplementedError


@imported("game")
def list_moves(action: int) -> None:
    """Adds the action's open moves to `moves`; with -1, those of all actions."""


@imported("game")
def make(move: int) -> int:
    """Makes the move, or continues it if `resuming`. Gives why it stopped: RUNNING if it ran to its end."""
    raise NotImplementedError


@imported("game")
def allows() -> int:
    """Whether `here` is a start that every `assume` allows. It is changed on the way."""
    raise NotImplementedError


def allocate(size: int) -> int:
    start = registers.heap
    registers.heap = (start + size + 15) & -16
    if registers.heap >> 16 >= pages():
        grow((registers.heap >> 16) + 16 - pages())
    return start


def mixed(bits: int, more: int) -> int:
    """One step of a hash."""
    return _folded((bits ^ more) * 0x2545F4914F6CDD1D)


def _folded(bits: int) -> int:
    return bits ^ shifted(bits, 29)


def hashed(record: Bytes, size: int) -> int:
    words = Longs.at(record.address)
    bits = size
    for n in range(size >> 3):
        bits = mixed(bits, words[n])
    return mixed(bits, 1)


def copy_words(to: Bytes, source: Bytes, size: int) -> None:
    """`size` is a multiple of 8. A loop beats the built-in copy for the few words of a small game."""
    if size > _SHORT:
        copy(to, source, size)
        return
    ours = Longs.at(to.address)
    theirs = Longs.at(source.address)
    for n in range(size >> 3):
        ours[n] = theirs[n]


def are_equal(one: Bytes, other: Bytes, size: int) -> int:
    ours = Longs.at(one.address)
    theirs = Longs.at(other.address)
    for n in range(size >> 3):
        if ours[n] != theirs[n]:
            return 0
    return 1


def random_below(limit: int) -> int:
    registers.random += 0x1E3779B97F4A7C15
    bits = shifted(mixed(mixed(registers.random, 0), 0), 1)
    return ((bits >> 31) * limit) >> 32 if limit < 1 << 31 else bits % limit


def weighted_place(weights: Longs, count: int) -> int:
    total = 0
    for n in range(count):
        total += weights[n]
    left = random_below(total)
    for n in range(count - 1):
        left -= weights[n]
        if left < 0:
            return n
    return count - 1


# Decisions


def decide(options: Longs, weights: Longs, count: int, roll: int) -> int:
    """The script's value if it is open, and otherwise what the mode says. `weights` is 0 for a choice."""
    place = registers.taken_count
    if place == MOST_DECISIONS:
        registers.stop = UNSUPPORTED
        return 0
    pick = place_among(registers.script[place], options, count) if place < registers.script_length else -1
    if count == 1:
        pick = 0
    elif pick < 0 and registers.mode == PAUSING:
        registers.options = options
        registers.weights = weights
        registers.option_count = count
        registers.stop = PAUSED
        return 0
    elif pick < 0:
        pick = _pick(options, weights, count, roll)
    registers.taken[place] = options[pick]
    registers.taken_count = place + 1
    return options[pick]


def _pick(options: Longs, weights: Longs, count: int, roll: int) -> int:
    if registers.mode == FAIR:
        return weighted_place(weights, count) if weights.address else random_below(count)
    if registers.forks == 0:
        registers.fork_place = registers.taken_count
        registers.fork_count = count
        copy(registers.fork_options, options, 8 * min(count, LISTED))
    registers.forks += 1
    mood = _mood(roll) if roll else EVEN
    return random_below(count) if mood == EVEN else 0 if mood == LOW else count - 1


def _mood(roll: int) -> int:
    """A `roll` keeps its mood for the whole move, so that a pool can come up all high or all low."""
    if not registers.moods[roll]:
        merits = registers.merits.after(3 * roll)
        left = random_below(merits[LOW] + merits[HIGH] + merits[EVEN])
        mood = LOW if left < merits[LOW] else HIGH if left < merits[LOW] + merits[HIGH] else EVEN
        registers.moods[roll] = 1 + mood
    return registers.moods[roll] - 1


def narrow(options: Longs, keys: Longs, count: int, sign: int) -> int:
    """Keeps the options whose keys, times `sign`, are highest, and gives how many they are."""
    kept = 1
    best = sign * keys[0]
    for n in range(1, count):
        if sign * keys[n] > best:
            best = sign * keys[n]
            kept = 0
        if sign * keys[n] == best:
            options[kept] = options[n]
            kept += 1
    return kept


def clash(mark: int, rules: int) -> None:
    """Leaves a contradiction's mark, unless these rules have clashed before. With 0 it is always left."""
    for n in range(registers.clash_count):
        if registers.clashes[2 * n] == mark and registers.clashes[2 * n + 1] == rules:
            return
    registers.marks[mark] = 1
    if not registers.clashes.address:
        registers.clashes = Longs(2 * _MOST_CLASHES)
    if rules and registers.clash_count < _MOST_CLASHES:
        registers.clashes[2 * registers.clash_count] = mark
        registers.clashes[2 * registers.clash_count + 1] = rules
        registers.clash_count += 1


def reordered(members: Longs, one: int, other: int) -> Longs:
    """The members of an `order` trial; with `swapping`, these two have changed places, or else any two."""
    count = members[0]
    _prepare_sets()
    order = registers.set_words.after(_SET_WORDS)
    copy(order, members, 8 * count + 8)
    a = place_among(one, members.after(1), count) if one != other else random_below(count)
    b = place_among(other, members.after(1), count) if one != other else random_below(count)
    if registers.swapping:
        order[1 + a] = members[1 + b]
        order[1 + b] = members[1 + a]
    return order


# Numbers. Each of these may stop the move.


def checked(number: int) -> int:
    if abs(number) > LARGEST:
        registers.stop = UNSUPPORTED
    return number


def product(a: int, b: int) -> int:
    if a != 0 and abs(b) > LARGEST // abs(a):
        registers.stop = UNSUPPORTED
    return a * b


def quotient(a: int, b: int) -> int:
    """Rounded down, whatever the signs."""
    return abs(a) // abs(b) if (a < 0) == (b < 0) else -((abs(a) + abs(b) - 1) // abs(b))


def remainder(a: int, b: int) -> int:
    return a - b * quotient(a, b)


# Sets. A set is its number of members and then the members, and never changes.


def place_among(value: int, values: Longs, count: int) -> int:
    for n in range(count):
        if values[n] == value:
            return n
    return -1


def interval(low: int, high: int) -> Longs:
    new = _new_set(high - low + 1)
    if not registers.stop:
        new[0] = max(0, high - low + 1)
        for n in range(new[0]):
            new[1 + n] = low + n
    return _kept(new)


def singleton(value: int) -> Longs:
    return interval(value, value)


def union(one: Longs, other: Longs, none: int) -> Longs:
    new = _new_set(one[0] + other[0])
    a = 1
    b = 1
    while not registers.stop and (a <= one[0] or b <= other[0]):
        is_ours = b > other[0] or (a <= one[0] and one[a] != none and (other[b] == none or one[a] < other[b]))
        value = one[a] if is_ours else other[b]
        new[0] += 1
        new[new[0]] = value
        if a <= one[0] and one[a] == value:
            a += 1
        if b <= other[0] and other[b] == value:
            b += 1
    return _kept(new)


def _prepare_sets() -> None:
    if not registers.set_words.address:
        registers.set_slots = Ints(_SET_SLOTS)
        registers.set_words = Longs(2 * _SET_WORDS)  # what follows the sets is for `reordered`
        registers.set_length = 1


def _new_set(most: int) -> Longs:
    _prepare_sets()
    if registers.set_length + most + 2 > _SET_WORDS or 2 * registers.set_count > _SET_SLOTS:
        registers.stop = UNSUPPORTED
    new = registers.set_words.after(registers.set_length)
    new[0] = 0
    return new


def _kept(new: Longs) -> Longs:
    """Equal sets are kept once, so that a paused move can stand for a set by its address."""
    size = 8 * new[0] + 8
    slot = hashed(Bytes.at(new.address), size) & (_SET_SLOTS - 1)
    while registers.set_slots[slot]:
        old = registers.set_words.after(registers.set_slots[slot])
        if are_equal(Bytes.at(old.address), Bytes.at(new.address), size):
            return old
        slot = (slot + 1) & (_SET_SLOTS - 1)
    if not registers.stop:
        registers.set_slots[slot] = registers.set_length
        registers.set_count += 1
        registers.set_length += new[0] + 1
    return new


# Boards


def distance(links: Ints, spaces: int, passable: Bytes, rows: Ints, start: int, goal: int) -> int:
    """Steps between two places of a board, or -1. A row of `rows` is filled when it is first needed.

    `links` begins with where each place's neighbours start in it. The byte after `passable` for each place
    says whether its row is filled.
    """
    row = rows.after(start * spaces)
    if not passable[spaces + start]:
        passable[spaces + start] = 1
        queue = rows.after(spaces * spaces)
        for n in range(spaces):
            row[n] = -1
        row[start] = 0
        queue[0] = start
        done = 0
        queued = 1
        while done < queued:
            space = queue[done]
            done += 1
            for n in range(links[space], links[space + 1]):
                if row[links[n]] < 0 and passable[links[n]]:
                    row[links[n]] = row[space] + 1
                    queue[queued] = links[n]
                    queued += 1
    return row[goal]


def cheapest(ways: Ints, spaces: int, costs: Longs, best: Longs, start: int, goal: int) -> int:
    """Dijkstra's algorithm: the least cost between two places, or -1. A link that costs below 0 is closed.

    `ways` begins with where each place's pairs of a link and its far end start in it.
    """
    settled = best.after(spaces)
    for n in range(spaces):
        best[n] = -1
        settled[n] = 0
    best[start] = 0
    space = start
    while space >= 0 and space != goal:
        settled[space] = 1
        way = ways[space]
        while way < ways[space + 1]:
            cost = costs[ways[way]]
            end = ways[way + 1]
            if cost >= 0 and (best[end] < 0 or best[space] + cost < best[end]):
                best[end] = best[space] + cost
            way += 2
        space = -1
        for n in range(spaces):
            if not settled[n] and best[n] >= 0 and (space < 0 or best[n] < best[space]):
                space = n
    return best[goal]
