"""Terms over a position as WebAssembly text, which is how a heuristic gets into a search."""

from ruleslawyer.execute.wasm import runtime, text
from ruleslawyer.execute.wasm.function import Function, ModuleWriter
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import Layout
from ruleslawyer.model.parts import Board
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

ROOM = 1 << 21  # bytes that a machine keeps free for a heuristic's tables
_FAR = 30  # steps, to a space that cannot be reached or is none
_WIDEST_BOARD = 1000


class TermWriter(ModuleWriter):
    """Writes one function. `lines` work out each term that `term` has been asked for."""

    def __init__(self, system: System, layout: Layout, first_free: int) -> None:
        super().__init__(layout, 0, first_free, is_game=False)
        self.function, self.lines, self._limit = Function("$estimate", []), list[str](), first_free + ROOM
        self._names: dict[Term, Code] = {}
        game = system.game
        self._cells = {term: (game.cells[n].variable, n) for n, term in enumerate(system.cells)}
        self._cells |= {
            term: (game.parameter_cells[n].variable, n) for n, term in enumerate(system.parameters)
        }

    def term(self, root: Term) -> Code:
        for term in t.below([root], self._names):
            if term.op == "const":
                self._names[term] = term.low
            else:
                local = self.function.temporary()
                args = [pushed(self._names[arg]) for arg in term.args]
                self.lines.append(f"{self._value(term, args, local)} local.set {local}")
                self._names[term] = f"local.get {local}"
        return self._names[root]

    def read(self, term: Term) -> str:
        """A cell as the position has it, or a constant."""
        if term.op == "const":
            return pushed(term.low)
        variable, cell = self._cells[term]
        return text.load(
            self.layout.formats[variable], runtime.here.address + self.layout.offset(variable, cell)
        )

    def distance(self, board: Board, one: Term, other: Term) -> str:
        low, size = board.type.low - 1, board.type.high - board.type.low + 3  # with a space off each end
        if size > _WIDEST_BOARD or self.end + size * size > self._limit:
            return "i64.const 1"

        def table() -> int:
            spaces, known = range(low, low + size), board.all_distances
            steps = (known.get((a, b)) for a in spaces for b in spaces)
            return self.table("B", (_FAR if n is None else min(n, 255) for n in steps))

        row, column = (t.clamp(end, low, low + size - 1) for end in (one, other))
        return text.load(
            "B", self.once(board, table), self.term(t.add([row, column], [size, 1], -low * size - low))
        )

    def _value(self, term: Term, args: list[str], local: str) -> str:
        match term.op:
            case "var":
                variable, read = self._cells[term][0], self.read(term)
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
