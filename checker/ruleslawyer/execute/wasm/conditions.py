"""Conditions as jumps, so that `and` and `or` need no truth value in between."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ruleslawyer.execute.wasm.text import Code


@dataclass(frozen=True)
class Junction:
    is_and: bool
    parts: tuple["Test", ...]


Test = bool | str | Junction  # a string leaves an `i32`


def negated(test: Test) -> Test:
    if isinstance(test, Junction):
        return Junction(not test.is_and, tuple(map(negated, test.parts)))
    return not test if isinstance(test, bool) else f"{test} i32.eqz"


def joined(is_and: bool, tests: Iterable[Test]) -> Test:
    """Takes no more of the tests once one settles it. Those before it are kept for what they may leave."""
    parts: list[Test] = []
    for test in tests:
        if test is not is_and:
            parts.append(test)
            if isinstance(test, bool):
                break
    return Junction(is_and, tuple(parts)) if len(parts) > 1 else parts[0] if parts else is_and


def jump_if(test: Test, label: str, fresh: Callable[[str], str]) -> str:
    if isinstance(test, bool):
        return f"br {label}" if test else ""
    if isinstance(test, str):
        return f"{test} br_if {label}"
    if not test.is_and:
        return " ".join(jump_if(part, label, fresh) for part in test.parts)
    skip = fresh("l")
    failing = " ".join(jump_if(negated(part), skip, fresh) for part in test.parts[:-1])
    return f"block {skip} {failing} {jump_if(test.parts[-1], label, fresh)} end"


def as_value(test: Test, fresh: Callable[[str], str]) -> Code:
    if isinstance(test, bool):
        return int(test)
    if isinstance(test, str):
        return f"{test} i64.extend_i32_u"
    return picked(test, "i64.const 1", "i64.const 0", fresh)


def picked(test: Test, then: str, otherwise: str, fresh: Callable[[str], str], gives: bool = True) -> str:
    """An `if`, which `gives` a value or not."""
    result = "(result i64)" if gives else ""
    if isinstance(test, bool):
        return then if test else otherwise
    if isinstance(test, str):
        return f"{test} if {result} {then} else {otherwise} end"
    end, other = fresh("l"), fresh("l")
    skip = jump_if(negated(test), other, fresh)
    return f"block {end} {result} block {other} {skip} {then} br {end} end {otherwise} end"
