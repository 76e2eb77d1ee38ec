"""The words that kernels are written in.

A kernel is a `Record` whose methods Python never runs: `translator` turns them into WebAssembly.
So that it can, they keep to a small part of Python:

- Every value is a 64-bit number that wraps, a record or an array. `//` and `%` are for numbers from 0 up.
- Statements are assignments, `if`, `while`, `for … in range(…)`, `break`, `continue` and `return`.
- `and`, `or` and `not` give 0 or 1. `min`, `max` and `abs` are the only built-in functions.
- Making a record or an array takes zeroed memory, which is never given back. Pages that are not touched cost
  nothing, so an array is made as large as it may ever get.

From Python, `Machine.new` makes a record and gives a stand-in with the same fields and methods.
"""

from array import array
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, get_type_hints

F = TypeVar("F", bound=Callable[..., Any])
_ONLY_COMPILED = "a kernel runs only as WebAssembly"


class Pointer:
    address: int

    @classmethod
    def at(cls, address: int) -> Self:
        pointer = cls.__new__(cls)
        pointer.address = address
        return pointer


class Record(Pointer):
    """Its annotated fields take eight bytes each."""


class Array(Pointer):
    letter: ClassVar[str]  # as in `struct`

    def __init__(self, length: int) -> None:
        raise NotImplementedError(_ONLY_COMPILED)

    def __getitem__(self, index: int) -> int:
        raise NotImplementedError(_ONLY_COMPILED)

    def __setitem__(self, index: int, value: int) -> None:
        raise NotImplementedError(_ONLY_COMPILED)

    def after(self, count: int) -> Self:
        """The same memory, without so many items at its start."""
        raise NotImplementedError(_ONLY_COMPILED)

    def read(self, count: int, first: int = 0) -> "array[int]":
        """For Python alone: a copy of some items."""
        raise NotImplementedError(_ONLY_COMPILED)


class Bytes(Array):
    letter = "B"


class Ints(Array):
    letter = "i"


class Longs(Array):
    letter = "q"


@cache
def fields(record: Any) -> dict[str, tuple[int, type]]:
    """Each field's offset and type."""
    hints = {name: type_ for name, type_ in get_type_hints(record).items() if name != "address"}
    return {name: (8 * place, type_) for place, (name, type_) in enumerate(hints.items())}


def imported(module: str) -> Callable[[F], F]:
    """For a function that another WebAssembly module exports."""

    def mark(function: F) -> F:
        function.module = module  # type: ignore[attr-defined]
        return function

    return mark


def instruction(code: str) -> Callable[[F], F]:
    """For a function that is these instructions, in which `{0}` is its first argument."""

    def mark(function: F) -> F:
        function.code = code  # type: ignore[attr-defined]
        return function

    return mark


@instruction("{0} i32.wrap_i64 {1} i32.wrap_i64 {2} i32.wrap_i64 memory.copy")
def copy(to: Array, source: Array, size: int) -> None:
    """`size` is in bytes."""


@instruction("{0} i32.wrap_i64 i32.const 0 {1} i32.wrap_i64 memory.fill")
def clear(to: Array, size: int) -> None:
    """`size` is in bytes."""


@instruction("{0} {1} i64.shr_u")
def shifted(bits: int, places: int) -> int:
    """`>>`, but with zeros coming in."""
    raise NotImplementedError(_ONLY_COMPILED)


@instruction("{0} i64.ctz")
def lowest_bit(bits: int) -> int:
    raise NotImplementedError(_ONLY_COMPILED)


@instruction("{0} f64.convert_i64_s f64.sqrt i64.trunc_sat_f64_s")
def square_root(number: int) -> int:
    raise NotImplementedError(_ONLY_COMPILED)


@instruction("memory.size i64.extend_i32_u")
def pages() -> int:
    raise NotImplementedError(_ONLY_COMPILED)


@instruction("{0} i32.wrap_i64 memory.grow i32.const 0 i32.lt_s if unreachable end")
def grow(more_pages: int) -> None:
    """Traps if there is no more memory."""
