"""Small pieces of WebAssembly text. Every value and every address is an `i64` on the stack."""

from collections.abc import Iterable

Code = int | str  # a constant, or instructions that leave a value

_LOADS = {"B": "load8_u", "b": "load8_s", "h": "load16_s", "i": "load32_s", "q": "load"}
_STORES = {"B": "store8", "b": "store8", "h": "store16", "i": "store32", "q": "store"}


def pushed(code: Code) -> str:
    return code if isinstance(code, str) else f"i64.const {int(code)}"


def _addressed(offset: int, address: Code) -> tuple[str, str]:
    if isinstance(address, int):
        return "i32.const 0", f"offset={max(0, offset + address)}"
    if offset < 0:
        return f"{address} i64.const {offset} i64.add i32.wrap_i64", ""
    return f"{address} i32.wrap_i64", f"offset={offset}"


def load(letter: str, offset: int, address: Code = 0) -> str:
    """`letter` is a format of `struct`."""
    base, plus = _addressed(offset, address)
    return f"{base} i64.{_LOADS[letter]} {plus}"


def store(letter: str, offset: int, address: Code, value: Code) -> str:
    base, plus = _addressed(offset, address)
    return f"{base} {pushed(value)} i64.{_STORES[letter]} {plus}"


def extreme(operator: str, a: Code, b: Code, one: str, other: str) -> str:
    """`min` or `max`, by way of two locals."""
    both = f"{pushed(a)} local.tee {one} {pushed(b)} local.tee {other}"
    return f"{both} local.get {one} local.get {other} i64.{'lt_s' if operator == 'min' else 'gt_s'} select"


def absolute(a: Code, local: str) -> str:
    sides = f"{pushed(a)} local.tee {local} i64.const 0 local.get {local} i64.sub"
    return f"{sides} local.get {local} i64.const 0 i64.ge_s select"


def module(parts: Iterable[str]) -> str:
    """All modules of a machine share its memory."""
    return "\n".join(['(module (import "machine" "memory" (memory 1))', *parts, ")"])
