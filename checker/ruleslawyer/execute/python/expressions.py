"""Expressions as Python source.

No name or text of the user's reaches the source: it holds numbers and made-up names alone.
In it `s` is the state, `P` the parameters, `t` a scratch value and `at` the site to blame.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import assert_never

from ruleslawyer.execute.python import memo
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import Type, Value

_UNROLLED_SIZE = 300  # nodes that a fold may grow to when it is written out
_INLINED_SIZE = 40
_INLINED_DEPTH = 3
_WORDS = {"True": True, "False": False, "None": None}


@dataclass(frozen=True)
class Context:
    at: str
    standins: Mapping[c.Local, str] = field(default_factory=dict)  # for locals that are written out
    inlined: int = 0
    copies: int = 1


def is_literal(source: str) -> bool:
    return source in _WORDS or source.removeprefix("-").isdigit()


def literal(source: str) -> Value:
    return _WORDS[source] if source in _WORDS else int(source)


def indented(lines: Sequence[str], levels: int = 1) -> list[str]:
    return [" " * levels + line for line in lines or ["pass"]]


class ExpressionWriter:
    def __init__(self, pins: Mapping[int, Value]) -> None:
        self.pins = pins
        self.functions: list[str] = []  # source that is not compiled yet
        self.objects: dict[str, object] = {}
        self._names: dict[object, str] = {}
        self._numbers = count()

    def routine(self, routine: c.Routine) -> str:
        raise NotImplementedError

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def local(self, local: c.Local) -> str:
        if local not in self._names:
            self._names[local] = self.fresh("v")
        return self._names[local]

    def held(self, thing: object, key: object = None) -> str:
        """A global name for an object that the source needs. Equal keys share one."""
        key = ("held", id(thing) if key is None else key)
        if key not in self._names:
            self._names[key] = self.fresh("o")
            self.objects[self._names[key]] = thing
        return self._names[key]

    def define(self, name: str, parameters: Sequence[str], body: Sequence[str]) -> None:
        self.functions += [f"def {name}({', '.join(parameters)}):", *indented(body)]

    def define_remembering(
        self, name: str, parameters: Sequence[str], body: Sequence[str], expr: c.Expr
    ) -> None:
        """A function that works out `expr`. Where it pays, each world keeps its results."""
        if (key := memo.key_for(expr)) is None:
            self.define(name, parameters, body)
            return
        inner, kept = self.fresh("f"), self.fresh("m")
        self.define(inner, parameters, body)
        self.functions.append(f"{kept} = {{}}")
        arguments = "".join(f", {parameter}" for parameter in parameters if parameter not in ("s", "at"))
        lookup = [
            f"k = {self.held(key)}(s){arguments}",
            f"if (r := {kept}.get(k)) is None:",
            f" if len({kept}) > {memo.KEPT}: {kept}.clear()",
            f" r = {kept}[k] = {inner}({', '.join(parameters)})",
            "return r",
        ]
        self.define(name, parameters, lookup)

    def expr(self, expr: c.Expr, cx: Context) -> str:
        def of(part: c.Expr) -> str:
            return self.expr(part, cx)

        match expr:
            case c.Const(value=value):
                return self.held(value, repr(value)) if isinstance(value, tuple) else repr(value)
            case c.Local():
                return cx.standins.get(expr) or self.local(expr)
            case c.Relaxed():
                return f"({self.held(c.RELAXED, c.RELAXED)} in MODES)"
            case c.Read(variable=variable):
                cell = self.cell(variable, expr.indices, cx)
                if variable.is_parameter and is_literal(cell) and int(cell) in self.pins:
                    return repr(self.pins[int(cell)])
                return f"{'P' if variable.is_parameter else 's'}[{cell}]"
            case c.Lookup():
                return self._lookup(expr, cx)
            case c.Fit():
                return self.fit(expr, cx, f"fail({self.held(expr)}, {cx.at}, t)")
            case c.Sum():
                terms = [
                    ("+ " if s > 0 else "- ") + of(e) for e, s in zip(expr.operands, expr.signs, strict=True)
                ]
                return (
                    f"({' '.join(terms).removeprefix('+ ')})"
                    if len(terms) < 200
                    else f"sum(({', '.join(terms)}))"
                )
            case c.Arithmetic(operator=operator):
                left, right = of(expr.left), of(expr.right)
                right = f"({right} or fail({self.held(expr)}, {cx.at}, 0))" if expr.hazard else right
                return f"({left} {'//' if operator == '/' else operator} {right})"
            case c.Extreme():
                return f"{expr.operator}({', '.join(map(of, expr.operands))})"
            case c.Compare(operator=operator):
                left, right = of(expr.left), of(expr.right)
                if operator in ("==", "!=") and is_literal(left) and is_literal(right):
                    return repr((literal(left) == literal(right)) == (operator == "=="))
                return f"({left} {operator} {right})"
            case c.Not():
                return f"(not {of(expr.operand)})"
            case c.Logic():
                return f"({f' {expr.operator} '.join(map(of, expr.operands))})"
            case c.Cases(conditions=conditions, results=results):
                arms = [
                    f"{of(result)} if {of(test)} else "
                    for test, result in zip(conditions, results, strict=False)
                ]
                return f"({''.join(arms)}{of(results[-1])})"
            case c.SetOf(items=items):
                listed = [f"*{of(item)}, " if item.type.is_set else f"{of(item)}, " for item in items]
                return f"in_order(({''.join(listed)}))"
            case c.Interval():
                return f"range({of(expr.low)}, {of(expr.high)} + 1)"
            case c.Member():
                return self._member(expr, cx)
            case c.Fold():
                return self._unrolled(expr, cx) or self._fold(expr, cx)
            case c.Distance(passable=binder) if expr.cost:
                costs = self._fold(c.Fold(expr.type, "list", expr.cost, (binder,)), cx)
                cheapest = self.held(expr.board.cost_between)
                return f"{cheapest}({of(expr.start)}, {of(expr.goal)}, {costs})"
            case c.Distance(passable=binder):
                passable = self._fold(c.Fold(expr.type, "list", binder.local, (binder,)), cx)
                return f"distance({self.held(expr.board)}, {of(expr.start)}, {of(expr.goal)}, {passable})"
            case c.Call():
                return self._call(expr, cx)
            case c.Status():
                return "status(s)"
            case _:
                assert_never(expr)

    def fit(self, expr: c.Fit, cx: Context, otherwise: str) -> str:
        value = self.expr(expr.value, cx)
        if is_literal(value) and expr.wanted.holds(literal(value)):
            return value
        return f"(t if {self._within(f'(t := {value})', expr.value.type, expr.wanted)} else {otherwise})"

    def cell(self, variable: Variable, indices: Sequence[c.Expr], cx: Context) -> str:
        offset, terms = variable.offset, []
        for expr, index, stride in zip(indices, variable.indices, variable.strides, strict=False):
            source = self.expr(expr, cx)
            if is_literal(source):
                offset += stride * index.place(literal(source) or 0)
                continue
            if index.contiguous:
                offset -= stride * index.low
            else:
                source = (
                    f"{self.held({m: n for n, m in enumerate(index.members)}, ('places', index))}[{source}]"
                )
            terms.append(source if stride == 1 else f"{source} * {stride}")
        return " + ".join([*terms, str(offset)] if offset or not terms else terms)

    def _within(self, source: str, have: Type, wanted: Type) -> str:
        """A test that `source` lies in `wanted`. Where it is needed twice, `source` must set `t`."""
        if wanted.covers(have):
            return f"{source} is not None"
        if not wanted.contiguous:
            return f"{source} in {self.held(frozenset(wanted.values), ('members', wanted))}"
        if not have.optional:
            return f"{wanted.low} <= {source} <= {wanted.high}"
        joint = "is None or" if wanted.optional else "is not None and"
        return f"{source} {joint} {wanted.low} <= t <= {wanted.high}"

    def _member(self, expr: c.Member, cx: Context) -> str:
        value, among = self.expr(expr.value, cx), expr.among
        if isinstance(among, c.Const) and isinstance(among.value, tuple):
            if is_literal(value):
                return repr(literal(value) in among.value)
            return f"({value} in {self.held(frozenset(among.value), frozenset(among.value))})"
        if isinstance(among, c.Interval) and expr.value.type.optional:
            return f"(({among.type.low - 1} if (t := {value}) is None else t) in {self.expr(among, cx)})"
        return f"({value} in {self.expr(among, cx)})"

    def _lookup(self, expr: c.Lookup, cx: Context) -> str:
        keys = [self.expr(index, cx) for index in expr.indices]
        if all(map(is_literal, keys)) and (key := tuple(literal(k) or 0 for k in keys)) in expr.entries:
            return self.expr(c.Const(expr.type, expr.entries[key]), cx)
        table, index = self.held(expr.entries), ", ".join(keys)
        if len(keys) == 1:
            if (known := ("held", ("flat", table))) not in self._names:
                self.held({key[0]: value for key, value in expr.entries.items()}, known[1])
            table = self._names[known]
        if expr.hazard:
            return f"({table}[t] if (t := ({index})) in {table} else miss({self.held(expr)}, {cx.at}, t))"
        return f"{table}[{index}]"

    def _call(self, expr: c.Call, cx: Context) -> str:
        routine, arguments = expr.routine, [self.expr(argument, cx) for argument in expr.arguments]
        assert routine.result is not None
        simple = all(is_literal(argument) or argument.isidentifier() for argument in arguments)
        small = effects(routine.result).size <= (_INLINED_SIZE // 4 if is_pure(routine) else _INLINED_SIZE)
        if simple and small and not routine.body and cx.inlined < _INLINED_DEPTH:
            standins = dict(zip(routine.parameters, arguments, strict=True))
            return self.expr(routine.result, replace(cx, standins=standins, inlined=cx.inlined + 1))
        return f"{self.routine(routine)}({', '.join([*leading_arguments(routine, cx.at), *arguments])})"

    def _unrolled(self, fold: c.Fold, cx: Context) -> str | None:
        """A short fold written out, which runs several times faster than a loop."""
        (binder, *more), operator = fold.binders, fold.operator
        members = binder.among.value if isinstance(binder.among, c.Const) else None
        if more or operator in ("min", "max") or not isinstance(members, tuple) or not 0 < len(members) <= 30:
            return None
        if cx.copies * len(members) * effects(fold).size > _UNROLLED_SIZE:
            return None
        terms, neutral = [], {"all": "True", "any": "False"}.get(operator, "0")
        for member in members:
            inner = replace(
                cx, standins={**cx.standins, binder.local: repr(member)}, copies=cx.copies * len(members)
            )
            if (test := self.expr(binder.filter, inner)) != "False":
                body = self.expr(fold.body, inner)
                terms.append(body if test == "True" else f"({body} if {test} else {neutral})")
        early = effects(fold).quiet
        joint = {"all": " and " if early else " & ", "any": " or " if early else " | "}.get(operator, " + ")
        return f"({joint.join([neutral, *terms])})"

    def _fold(self, fold: c.Fold, cx: Context) -> str:
        found, operator = effects(fold), fold.operator
        outer = {self.expr(local, cx) for local in sorted(found.uses - found.binds, key=self.local)}
        captured = sorted(
            name for name in outer if name.isidentifier() and not is_literal(name) and name[0] == "v"
        )
        inner, loops = replace(cx, at="at"), list[str]()
        for binder in fold.binders:
            loops += indented(
                [f"for {self.local(binder.local)} in {self.expr(binder.among, inner)}:"], len(loops) // 2
            )
            loops += indented([f"if not {self.expr(binder.filter, inner)}: continue"], len(loops) // 2 + 1)
        body, leave = self.expr(fold.body, inner), "return" if found.quiet else "r ="
        first, step = {
            "all": ("True", f"if not {body}: {leave} False"),
            "any": ("False", f"if {body}: {leave} True"),
            "count": ("0", f"if {body}: r += 1"),
            "sum": ("0", f"r += {body}"),
        }.get(operator, ("[]", f"r.append({body})"))
        result = f"{operator}(r or fail({self.held(fold)}, at))" if operator in ("min", "max") else "r"
        name, state = (
            self.fresh("f"),
            "s" if any(not v.is_parameter for v in found.reads) or found.checks else "None",
        )
        lines = [f"r = {first}", *loops, *indented([step], len(fold.binders)), f"return {result}"]
        self.define_remembering(name, ["s", "at", *captured], lines, fold)
        return f"{name}({', '.join([state, cx.at if found.faults else 'None', *captured])})"


def is_pure(routine: c.Routine) -> bool:
    """Whether it is a def of parameters and arguments alone, whose results can be kept."""
    found = effects(routine)
    return (
        not routine.body
        and routine.result is not None
        and not found.checks
        and all(v.is_parameter for v in found.reads)
    )


def leading_arguments(routine: c.Routine, at: str) -> list[str]:
    arguments = []
    if not is_pure(routine):
        arguments.append("s")
    if effects(routine).faults:
        arguments.append(at)
    return arguments
