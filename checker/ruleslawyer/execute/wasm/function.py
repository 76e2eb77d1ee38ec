"""What the writers of a module share: its memory, its marks, and the function that is being written."""

import struct
from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

from ruleslawyer.execute.wasm import runtime, text, translator
from ruleslawyer.execute.wasm.kernel import fields
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import Layout, Unsupported, format_for
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Check

FIRST_PARAMETER = 8  # the mark that reading the first parameter cell leaves; those before it mean nothing
_MOST_STATIC = 1 << 30


def register(name: str) -> int:
    return runtime.registers.address + fields(runtime.Registers)[name][0]


def get(name: str) -> str:
    return text.load("q", register(name))


def put(name: str, value: Code) -> str:
    return text.store("q", register(name), 0, value)


def raised(name: str, by: int = 1) -> str:
    return put(name, f"{get(name)} i64.const {by} i64.add")


@dataclass
class Function:
    """`exit` is the label at its end, to which a stop jumps."""

    name: str
    parameters: list[str]
    declared: list[str] = field(default_factory=list)
    locals: dict[c.Local, str] = field(default_factory=dict)
    reals: list[str] = field(default_factory=list)
    exit = "$exit"

    def real(self) -> str:
        self.reals.append(f"$f{len(self.reals)}")
        return self.reals[-1]

    def temporary(self) -> str:
        self.declared.append(f"$v{len(self.declared)}")
        return self.declared[-1]

    def local(self, local: c.Local) -> str:
        if local not in self.locals:
            self.locals[local] = self.temporary()
        return self.locals[local]


class ModuleWriter:
    """No name or text of the user's reaches the module: it holds numbers and made-up names alone.

    Without `is_game`, code leaves no mark but for the parameters that it reads, as befits a hint.
    """

    def __init__(self, layout: Layout, marks: int, first_free: int, is_game: bool) -> None:
        self.layout, self.marks_address, self.end, self.is_game = layout, marks, first_free, is_game
        self.checks: dict[Check, int] = {}  # the number of each mark
        self._parts: list[str] = []
        self._helpers: dict[translator.Function, None] = {}
        self._tables: dict[Hashable, int] = {}
        self._numbers = count()

    def text(self) -> str:
        return text.module([*translator.translated(self._helpers), *self._parts])

    def fresh(self, prefix: str) -> str:
        return f"${prefix}{next(self._numbers)}"

    def define(self, function: Function, body: str, result: Code | None = None, export: str = "") -> None:
        """With a `result`, that is what it gives after a stop; the body itself must return."""
        head = [f'(export "{export}")'] if export else []
        head += [f"(param {name} i64)" for name in function.parameters]
        head += [] if result is None else ["(result i64)"]
        head += [f"(local {name} i64)" for name in function.declared]
        head += [f"(local {name} f64)" for name in function.reals]
        after = "" if result is None else pushed(result)
        self._parts.append(
            f"(func {function.name} {' '.join(head)}\nblock {function.exit}\n{body}\nend {after})"
        )

    def helper(self, function: translator.Function, *arguments: Code) -> str:
        self._helpers[function] = None
        return f"{' '.join(map(pushed, arguments))} call {translator.name_of(function)}"

    # Memory

    def reserve(self, size: int) -> int:
        address, self.end = self.end, self.end + -(-size // 8) * 8
        if self.end > _MOST_STATIC:
            raise Unsupported
        return address

    def table(self, letter: str, values: Iterable[int]) -> int:
        data = array(letter, values).tobytes()
        if data not in self._tables:
            address = self._tables[data] = self.reserve(len(data))
            escaped = "\\" + data.hex("\\") if data else ""
            self._parts.append(f'(data (i32.const {address}) "{escaped}")')
        return self._tables[data]

    def entry(self, values: Sequence[int], index: Code) -> Code:
        """`values[index]`, from a table that is no wider than it has to be."""
        if isinstance(index, int):
            return values[index] if 0 <= index < len(values) else 0
        letter = format_for(min(values), max(values))
        return text.load(letter, self.table(letter, values), scaled(index, struct.calcsize(letter)))

    def once(self, key: Hashable, make: Callable[[], int]) -> int:
        if key not in self._tables:
            self._tables[key] = make()
        return self._tables[key]

    # Marks

    def number(self, check: Check) -> int:
        """A site's `range` comes right after its `gap`, so that a def needs to be told only one number."""
        if not self.is_game:
            return 0
        if check not in self.checks:
            is_paired = check.kind in ("gap", "range")
            for one in [Check("gap", check.site), Check("range", check.site)] if is_paired else [check]:
                self.checks[one] = FIRST_PARAMETER + len(self.layout.game.parameter_cells) + len(self.checks)
        return self.checks[check]

    def mark(self, check: Check) -> str:
        return text.store("B", self.marks_address, self.number(check), 1) if self.is_game else ""

    def caught(self) -> str:
        """Where a fault stops no more than one `when` or claim: leaves its mark, and lets play go on."""
        mark = text.store("B", self.marks_address, get("fault"), 1)
        is_fault = f"{get('stop')} i64.const {runtime.FAULT} i64.eq"
        return f"{is_fault} if {mark} {put('stop', runtime.RUNNING)} end"


def scaled(code: Code, factor: int) -> Code:
    if isinstance(code, int):
        return code * factor
    return code if factor == 1 else f"{code} i64.const {factor} i64.mul"


def added(one: Code, other: Code) -> Code:
    if isinstance(one, int) and isinstance(other, int):
        return one + other
    return other if one == 0 else one if other == 0 else f"{pushed(one)} {pushed(other)} i64.add"
