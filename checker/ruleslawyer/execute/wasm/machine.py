"""A running game: one memory, shared by the game's module and the kernels that drive it."""

import struct
from array import array
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar, cast

import wasmtime

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.wasm import runtime, text, translator
from ruleslawyer.execute.wasm.function import register
from ruleslawyer.execute.wasm.kernel import Array, Pointer, Record, fields
from ruleslawyer.execute.wasm.program import Addition, Program, compiled, engine

R = TypeVar("R", bound=Record)
A = TypeVar("A", bound=Array)
FUEL_PER_WORK = 6e9  # instructions that count as a second
_PAGE = 1 << 16


@cache
def kernel(record: Any) -> wasmtime.Module:
    methods = {name: one for name, one in vars(record).items() if callable(one)}
    public = {name: one for name, one in methods.items() if name == "__init__" or not name.startswith("_")}
    exports = (f'(export "{name}" (func {translator.name_of(one)}))' for name, one in public.items())
    return compiled(text.module([*translator.translated(public.values()), *exports]))


@cache
def _imported_by(record: Any) -> set[str]:
    return {one.module for one in kernel(record).imports}


class Machine:
    """Every call spends of `budget`, and raises `OverBudget` in the middle if that runs out.

    The kernels are then in no state to go on, but what they have finished can still be read.
    """

    def __init__(
        self, program: Program, budget: Budget, seed: int = 0, additions: Mapping[str, Addition] | None = None
    ) -> None:
        self.program, self.layout, self.budget = program, program.layout, budget
        self._store = wasmtime.Store(engine())
        self._store.set_fuel(10**6)
        modules = {"game": Addition(program.module, program.end), **(additions or {})}
        end = max(one.end for one in modules.values()) + 15 & -16
        self._memory = wasmtime.Memory(
            self._store, wasmtime.MemoryType(wasmtime.Limits(end // _PAGE + 1, None))
        )
        self._exports: dict[object, Mapping[str, Any]] = {"machine": {"memory": self._memory}}
        for name, one in modules.items():
            self._exports[name] = self._instance(one.module)
        self._exports["game"]["start"](self._store)
        self.registers = cast(
            runtime.Registers, _RecordProxy(self, runtime.Registers, runtime.registers.address)
        )
        self.write(register("heap"), struct.pack("<q", end))
        self.registers.random = seed

    def close(self) -> None:
        """Gives the memory back at once. Stand-ins refer to the machine, so the collector would be late."""
        self._store.close()

    def link(self, name: str, module: wasmtime.Module) -> None:
        """Puts a module in place of the one of that name."""
        self._exports[name] = self._instance(module)
        for record in [key for key in self._exports if isinstance(key, type)]:
            if name in _imported_by(record):
                del self._exports[record]

    def _instance(self, module: wasmtime.Module) -> Mapping[str, Any]:
        imports = [self._exports[one.module][one.name or ""] for one in module.imports]
        return wasmtime.Instance(self._store, module, imports).exports(self._store)

    def new(self, record: Callable[..., R], *arguments: object) -> R:
        """Where an array is wanted, any sequence of numbers will do."""
        assert isinstance(record, type)
        made = _RecordProxy(self, record, self.allocate(8 * len(fields(record))))
        self.call(made, "__init__", *arguments)
        return cast(R, made)

    def array(self, type_: type[A], values: Iterable[int]) -> A:
        data = array(type_.letter, values).tobytes()
        self.write(address := self.allocate(len(data)), data)
        return cast(A, _ArrayProxy(self, type_, address))

    def allocate(self, size: int) -> int:
        start = self.registers.heap
        self.registers.heap = end = start + size + 15 & -16
        if (missing := end // _PAGE + 1 - self._memory.size(self._store)) > 0:
            self._memory.grow(self._store, missing)
        return start

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._memory.read(self._store, address, address + size))

    def write(self, address: int, data: bytes) -> None:
        if data:
            self._memory.write(self._store, bytearray(data), address)

    def call(self, owner: "_RecordProxy", name: str, *arguments: object) -> Any:
        record = owner.type
        if record not in self._exports:
            self._exports[record] = self._instance(kernel(record))
        parameters, result = translator.signature(getattr(record, name))
        numbers = list(map(self._number, (owner, *arguments), parameters.values()))
        fuel = int(min(max(self.budget.left, 0) * FUEL_PER_WORK, 2**62))
        self._store.set_fuel(fuel)
        try:
            value = self._exports[record][name](self._store, *numbers)
        except wasmtime.Trap as trap:
            if trap.trap_code not in (wasmtime.TrapCode.OUT_OF_FUEL, wasmtime.TrapCode.UNREACHABLE):
                raise
            raise OverBudget from None
        finally:
            self.budget.left -= (fuel - self._store.get_fuel()) / FUEL_PER_WORK + 5e-5
        return self.wrapped(value, result)

    def _number(self, value: Any, type_: Any) -> int:
        if isinstance(value, int):
            return value
        address: int = (value if hasattr(value, "address") else self.array(type_, value)).address
        return address

    def wrapped(self, value: int, type_: Any) -> Any:
        if not (isinstance(type_, type) and issubclass(type_, Pointer)):
            return value
        return (
            _RecordProxy(self, type_, value) if issubclass(type_, Record) else _ArrayProxy(self, type_, value)
        )


class _RecordProxy:
    def __init__(self, machine: Machine, type_: Any, address: int) -> None:
        vars(self).update(machine=machine, type=type_, address=address)

    def __getattr__(self, name: str) -> Any:
        if name not in fields(self.type):
            return lambda *arguments: self.machine.call(self, name, *arguments)
        offset, type_ = fields(self.type)[name]
        [value] = struct.unpack("<q", self.machine.read(self.address + offset, 8))
        return self.machine.wrapped(value, type_)

    def __setattr__(self, name: str, value: Any) -> None:
        number = getattr(value, "address", value)
        self.machine.write(self.address + fields(self.type)[name][0], struct.pack("<q", number))


class _ArrayProxy:
    def __init__(self, machine: Machine, type_: Any, address: int) -> None:
        self.machine, self.letter, self.address = machine, type_.letter, address
        self._width = struct.calcsize(self.letter)

    def __getitem__(self, index: int) -> int:
        return self.read(1, index)[0]

    def __setitem__(self, index: int, value: int) -> None:
        self.machine.write(self.address + index * self._width, struct.pack(self.letter, value))

    def read(self, count: int, first: int = 0) -> "array[int]":
        return array(self.letter, self.machine.read(self.address + first * self._width, count * self._width))
