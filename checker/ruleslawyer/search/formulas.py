"""Terms over a position as a WebAssembly module, which is how a heuristic gets into a search."""

import wasmtime

from ruleslawyer.execute.wasm import runtime, text
from ruleslawyer.execute.wasm.function import Function, ModuleWriter
from ruleslawyer.execute.wasm.program import compiled
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import Layout
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

_KEPT = runtime.here.address - 8  # where `estimate` leaves what `landmarks` gives


def heuristic_module(system: System, layout: Layout, distance: Term, landmarks: Term) -> wasmtime.Module:
    writer = _TermWriter(system, layout)
    body = [writer.define_term(term) for term in t.below([distance, landmarks])]
    body += [text.store("q", _KEPT, 0, writer.names[landmarks]), f"{pushed(writer.names[distance])} return"]
    writer.define(writer.function, "\n".join(body), 0, export="estimate")
    writer.define(Function("$landmarks", []), "", text.load("q", _KEPT), export="landmarks")
    return compiled(writer.text())


class _TermWriter(ModuleWriter):
    def __init__(self, system: System, layout: Layout) -> None:
        super().__init__(layout, 0, 0, is_game=False)
        self.function = Function("$estimate", [])
        self.names: dict[Term, Code] = {}
        game = system.game
        self._cells = {term: (game.cells[n].variable, n) for n, term in enumerate(system.cells)}
        self._cells |= {
            term: (game.parameter_cells[n].variable, n) for n, term in enumerate(system.parameters)
        }

    def define_term(self, term: Term) -> str:
        if term.op == "const":
            self.names[term] = term.low
            return ""
        local = self.function.temporary()
        self.names[term] = f"local.get {local}"
        return f"{self._value(term, [pushed(self.names[arg]) for arg in term.args], local)} local.set {local}"

    def _value(self, term: Term, args: list[str], local: str) -> str:
        match term.op:
            case "var":
                variable, cell = self._cells[term]
                read = text.load(
                    self.layout.formats[variable], runtime.here.address + self.layout.offset(variable, cell)
                )
                # None lies below all values in both codings, and in a term it is the lowest.
                return (
                    text.extreme("max", read, term.low, local, self.function.temporary())
                    if variable.type.optional
                    else read
                )
            case "not":
                return f"{args[0]} i64.const 1 i64.xor"
            case "and" | "or":
                return " ".join([args[0], *(f"{arg} i64.{term.op}" for arg in args[1:])])
            case "ite":
                return f"{args[1]} {args[2]} {args[0]} i32.wrap_i64 select"
            case "eq" | "le":
                return f"{args[0]} {args[1]} i64.{'eq' if term.op == 'eq' else 'le_s'} i64.extend_i32_u"
            case "add":
                scaled = (
                    x if f == 1 else f"{x} i64.const {f} i64.mul"
                    for x, f in zip(args, term.data[1], strict=True)
                )
                return " ".join([pushed(term.data[0]), *(f"{part} i64.add" for part in scaled)])
            case "narrow":
                return args[0]
            case "*":
                return f"{args[0]} {args[1]} i64.mul"
        divisor = f"{args[1]} {args[1]} i64.eqz i64.extend_i32_u i64.add"  # anything but 0
        return self.helper(runtime.quotient if term.op == "/" else runtime.remainder, args[0], divisor)
