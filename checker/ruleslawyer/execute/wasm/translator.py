"""Kernels as WebAssembly text. `kernel` says what they may contain."""

import ast
import inspect
import struct
import sys
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from typing import Any, get_type_hints

from ruleslawyer.execute.wasm import text
from ruleslawyer.execute.wasm.kernel import Array, Pointer, fields
from ruleslawyer.execute.wasm.runtime import allocate

Function = Callable[..., Any]
_Typed = tuple[str, Any]  # instructions, and the type of what they leave: none if they leave nothing

_OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "div_u", ast.Mod: "rem_u",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "shr_s",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt_s", ast.LtE: "le_s", ast.Gt: "gt_s", ast.GtE: "ge_s",
}  # fmt: skip


def name_of(function: Function) -> str:
    return f"${function.__module__.rpartition('.')[2]}.{function.__qualname__}"


def translated(roots: Iterable[Function]) -> list[str]:
    """These functions and all that they call, with the imports first."""
    queue = list(dict.fromkeys(roots))
    for function in queue:
        queue += [callee for callee in _translation(function)[1] if callee not in queue]
    return [_translation(function)[0] for function in sorted(queue, key=lambda f: not hasattr(f, "module"))]


@cache
def signature(function: Function) -> tuple[dict[str, Any], Any]:
    """The types of the parameters, `self` among them, and of the result."""
    hints = get_type_hints(function)
    owner = function.__globals__.get(function.__qualname__.partition(".")[0])
    result = hints.get("return")
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return {name: hints.get(name, owner) for name in names}, None if result is type(None) else result


@cache
def _definitions(module: str) -> dict[str, ast.FunctionDef]:
    found = {}
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = node
        elif isinstance(node, ast.ClassDef):
            found |= {f"{node.name}.{x.name}": x for x in node.body if isinstance(x, ast.FunctionDef)}
    return found


def _body(function: Function) -> list[ast.stmt]:
    definition = _definitions(function.__module__)[function.__qualname__]
    return definition.body[1:] if ast.get_docstring(definition) else definition.body


@cache
def _translation(function: Function) -> tuple[str, tuple[Function, ...]]:
    parameters, result = signature(function)
    head = f"func {name_of(function)} {' '.join(f'(param ${name} i64)' for name in parameters)}"
    head += " (result i64)" if result else ""
    if module := getattr(function, "module", None):
        return f'(import "{module}" "{function.__name__}" ({head}))', ()
    writer = _Writer(function)
    body = writer.block(_body(function))
    declared = " ".join(f"(local {name} i64)" for name in writer.declared)
    return f"({head} {declared}\n{body} {'unreachable' if result else ''})", tuple(writer.callees)


class _Writer:
    def __init__(self, function: Function) -> None:
        self.globals = function.__globals__
        self.locals = {name: (f"${name}", type_) for name, type_ in signature(function)[0].items()}
        self.declared: list[str] = []
        self.callees: dict[Function, None] = {}
        self._loops: list[int] = []
        self._numbers = count()

    def _temporary(self) -> str:
        self.declared.append(f"${next(self._numbers)}t")
        return self.declared[-1]

    # Statements

    def block(self, statements: list[ast.stmt]) -> str:
        return "\n".join(map(self._statement, statements))

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Assign(targets=[target]):
                return self._store(target, self._typed(node.value))
            case ast.AugAssign():
                return self._store(node.target, self._typed(ast.BinOp(node.target, node.op, node.value)))
            case ast.Expr():
                code, type_ = self._typed(node.value)
                return f"{code} drop" if type_ else code
            case ast.If():
                return (
                    f"{self._test(node.test)} if\n{self.block(node.body)}\nelse {self.block(node.orelse)} end"
                )
            case ast.While():
                return self._loop(self._test(node.test), node.body, "")
            case ast.For(target=target, iter=ast.Call(func=ast.Name(id="range"), args=bounds)):
                return self._for(target, bounds, node.body)
            case ast.Break():
                return f"br $leave{self._loops[-1]}"
            case ast.Continue():
                return f"br $next{self._loops[-1]}"
            case ast.Return():
                return f"{self._value(node.value) if node.value else ''} return"
        raise SyntaxError(f"a kernel cannot contain `{ast.unparse(node)}`")

    def _for(self, target: ast.expr, bounds: list[ast.expr], body: list[ast.stmt]) -> str:
        first, stop, *step = [ast.Constant(0), *bounds] if len(bounds) == 1 else bounds
        by, counter, end = ast.literal_eval(step[0]) if step else 1, self._temporary(), self._temporary()
        start = f"{self._value(first)} local.set {counter} {self._value(stop)} local.set {end}"
        bind = self._store(target, (f"local.get {counter}", int))
        test = f"{bind} local.get {counter} local.get {end} i64.{'lt_s' if by > 0 else 'gt_s'}"
        advance = f"local.get {counter} i64.const {by} i64.add local.set {counter}"
        return f"{start} {self._loop(test, body, advance)}"

    def _loop(self, test: str, body: list[ast.stmt], advance: str) -> str:
        self._loops.append(n := next(self._numbers))
        inside = self.block(body)
        self._loops.pop()
        head = f"block $leave{n} loop $top{n} {test} i32.eqz br_if $leave{n}"
        return f"{head} block $next{n}\n{inside}\nend {advance} br $top{n} end end"

    def _store(self, target: ast.expr, value: _Typed) -> str:
        if isinstance(target, ast.Name):
            if target.id not in self.locals:
                self.locals[target.id] = self._temporary(), value[1]
            return f"{value[0]} local.set {self.locals[target.id][0]}"
        address, offset, letter, _ = self._place(target)
        return text.store(letter, offset, address, value[0])

    # Expressions

    def _place(self, node: ast.expr) -> tuple[str, int, str, Any]:
        """An address, an offset from it, and the format and the type of what lies there."""
        assert isinstance(node, ast.Attribute | ast.Subscript)
        address, type_ = self._typed(node.value)
        if isinstance(node, ast.Attribute):
            offset, field = fields(type_)[node.attr]
            return address, offset, "q", field
        return self._item(address, type_, node.slice), 0, type_.letter, int

    def _item(self, address: str, type_: type[Array], index: ast.expr) -> str:
        return f"{address} {self._value(index)} i64.const {struct.calcsize(type_.letter)} i64.mul i64.add"

    def _test(self, node: ast.expr) -> str:
        match node:
            case ast.Compare(ops=[operator], comparators=[right]):
                return f"{self._value(node.left)} {self._value(right)} i64.{_OPERATORS[type(operator)]}"
            case ast.UnaryOp(op=ast.Not()):
                return f"{self._test(node.operand)} i32.eqz"
            case ast.BoolOp(values=[first, *others]):
                rest = self._test(ast.BoolOp(node.op, others) if len(others) > 1 else others[0])
                arms = (rest, "i32.const 0") if isinstance(node.op, ast.And) else ("i32.const 1", rest)
                return f"{self._test(first)} if (result i32) {arms[0]} else {arms[1]} end"
        return f"{self._value(node)} i64.const 0 i64.ne"

    def _value(self, node: ast.expr) -> str:
        return self._typed(node)[0]

    def _global(self, node: ast.expr) -> Any:
        """What a name outside the function stands for, or a name within a module that it stands for."""
        if isinstance(node, ast.Name) and node.id not in self.locals:
            return self.globals.get(node.id, node.id)
        if isinstance(node, ast.Attribute) and inspect.ismodule(owner := self._global(node.value)):
            return getattr(owner, node.attr)
        return None

    def _typed(self, node: ast.expr) -> _Typed:
        known = node.value if isinstance(node, ast.Constant) else self._global(node)
        if isinstance(known, int):
            return f"i64.const {int(known)}", int
        if isinstance(known, Pointer):
            return f"i64.const {known.address}", type(known)
        match node:
            case ast.Name():
                name, type_ = self.locals[node.id]
                return f"local.get {name}", type_
            case ast.Attribute(attr="address"):
                return self._value(node.value), int
            case ast.Attribute() | ast.Subscript():
                address, offset, letter, type_ = self._place(node)
                return text.load(letter, offset, address), type_
            case ast.BinOp():
                return (
                    f"{self._value(node.left)} {self._value(node.right)} i64.{_OPERATORS[type(node.op)]}",
                    int,
                )
            case ast.UnaryOp(op=ast.USub()):
                return f"i64.const 0 {self._value(node.operand)} i64.sub", int
            case ast.Compare(ops=[_]) | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
                return f"{self._test(node)} i64.extend_i32_u", int
            case ast.IfExp():
                (then, type_), otherwise = self._typed(node.body), self._value(node.orelse)
                return f"{self._test(node.test)} if (result i64) {then} else {otherwise} end", type_
            case ast.Call(keywords=[]):
                return self._call(node.func, node.args)
        raise SyntaxError(f"a kernel cannot contain `{ast.unparse(node)}`")

    def _call(self, head: ast.expr, arguments: list[ast.expr]) -> _Typed:
        called = self._global(head)
        if isinstance(head, ast.Attribute) and called is None:
            if head.attr == "at":
                return self._value(arguments[0]), self._global(head.value)
            address, type_ = self._typed(head.value)
            if head.attr == "after":
                return self._item(address, type_, arguments[0]), type_
            return self._invoke(getattr(type_, head.attr), [address, *map(self._value, arguments)])
        values = list(map(self._value, arguments))
        if called == "abs":
            return text.absolute(values[0], self._temporary()), int
        if called in ("min", "max"):
            return text.extreme(called, values[0], values[1], self._temporary(), self._temporary()), int
        if not isinstance(called, type):
            return self._invoke(called, values)
        if issubclass(called, Array):
            size = f"{values[0]} i64.const {struct.calcsize(called.letter)} i64.mul"
            return self._invoke(allocate, [size])[0], called
        record: Any = called
        new, made = self._temporary(), self._invoke(allocate, [f"i64.const {8 * len(fields(record))}"])[0]
        return (
            f"{self._invoke(record.__init__, [f'{made} local.tee {new}', *values])[0]} local.get {new}",
            called,
        )

    def _invoke(self, function: Function, values: list[str]) -> _Typed:
        parameters, result = signature(function)
        if code := getattr(function, "code", None):
            return code.format(*values), result
        body = [] if hasattr(function, "module") else _body(function)
        if (
            len(body) == 1 and isinstance(body[0], ast.Return) and body[0].value
        ):  # written out, to save the call
            inner = {name: (self._temporary(), type_) for name, type_ in parameters.items()}
            bound = " ".join(
                f"{x} local.set {own}" for x, (own, _) in zip(values, inner.values(), strict=True)
            )
            outer = self.locals, self.globals
            self.locals, self.globals = inner, function.__globals__
            value = self._value(body[0].value)
            self.locals, self.globals = outer
            return f"{bound} {value}", result
        self.callees[function] = None
        return f"{' '.join(values)} call {name_of(function)}", result
