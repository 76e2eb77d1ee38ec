"""A kernel does in WebAssembly what it would in Python."""

from itertools import product

import pytest

from inline import game
from kernels import Chained, Listing, Store, Sums
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.program import Program


@pytest.fixture(scope="module")
def program():
    return Program(game("state x: bool = false\n").game)


@pytest.fixture
def machine(program):
    return Machine(program, Budget(1))


@pytest.mark.parametrize("name", [name for name in vars(Sums) if not name.startswith("_")])
def test_a_kernel_gives_what_python_gives(machine, name):
    compiled = machine.new(Sums)
    for a, b in product((-7, -2, 0, 1, 2, 11), repeat=2):
        assert getattr(compiled, name)(a, b) == getattr(Sums(), name)(a, b), (a, b)


def test_arrays_start_at_zero_and_keep_their_widths(machine):
    store = machine.new(Store, 3)
    store.put(1, 2**40 - 2)
    assert list(store.small.read(3)) == [0, 254, 0]
    assert list(store.middle.read(3)) == [0, -2, 0]
    assert list(store.large.read(3)) == [0, 2**40 - 2, 0]
    assert (store.pair.first, list(store.pair.rest.read(2))) == (3, [0, 252])


def test_python_passes_sequences_and_writes_fields(machine):
    store = machine.new(Store, 4)
    store.large[2] = store.large[3] = 9
    store.pair.first = 3
    store.refill([5, -6], 2)
    assert list(store.large.read(4)) == [5, -6, 0, 9]


def test_numbers_wrap_at_64_bits(machine):
    store = machine.new(Store, 1)
    assert (store.square(2**32 + 1), store.bits(-8)) == (2**33 + 1, 1503)


def test_memory_grows_for_a_large_array(machine):
    store = machine.new(Store, 1_000_000)
    store.put(999_999, 7)
    assert store.large[999_999] == 7


def test_the_same_budget_stops_a_kernel_at_the_same_place(program):
    def rounds():
        store = Machine(program, Budget(0.001)).new(Store, 1)
        with pytest.raises(OverBudget):
            store.spin()
        return store.large[0]

    assert rounds() == rounds() > 0


@pytest.mark.parametrize("kernel", [Chained, Listing])
def test_other_python_is_refused(machine, kernel):
    with pytest.raises(SyntaxError, match="a kernel cannot contain"):
        machine.new(kernel, 1)
