"""A game compiled once, for all values of its parameters."""

from types import CodeType

from ruleslawyer.errors import refusal
from ruleslawyer.execute.python.expressions import Context, indented
from ruleslawyer.execute.python.statements import StatementWriter
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action, Game
from ruleslawyer.model.parts import ASKED_SITE, GAME_SITE


class Program:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.chunks: list[CodeType] = []
        self._writer = writer = StatementWriter(game.pins)
        self._functions: dict[tuple[c.Expr, tuple[c.Local, ...]], str] = {}
        self.objects = writer.objects
        self.opening, self.setup, self.endings = map(writer.routine, (game.opening, game.setup, game.endings))
        self.actions = [writer.routine(action.routine) for action in game.actions]
        self.claims = [self._define(claim.condition, claim.site, ()) for claim in game.claims]
        listing = [
            line for number, action in enumerate(game.actions) for line in self._open_moves(number, action)
        ]
        writer.define("moves", ["s"], ["found = []", *listing, "return found"])
        self._compile()

    def function(self, expr: c.Expr, parameters: tuple[c.Local, ...] = ()) -> str:
        """The name of a function of the state that works out `expr`."""
        if (expr, parameters) not in self._functions:
            self._functions[expr, parameters] = self._define(expr, ASKED_SITE, parameters)
            self._compile()
        return self._functions[expr, parameters]

    def _define(self, expr: c.Expr, site: int, parameters: tuple[c.Local, ...]) -> str:
        name, result = self._writer.fresh("e"), self._writer.expr(expr, Context(str(site)))
        names = ["s", *map(self._writer.local, parameters)]
        self._writer.define_remembering(name, names, [f"return {result}"], expr)
        return name

    def _compile(self) -> None:
        source, self._writer.functions = "\n".join(self._writer.functions), []
        try:
            self.chunks.append(compile(source, "<rules>", "exec"))
        except (SyntaxError, RecursionError, MemoryError) as error:
            message = f"A rule is nested past the limit of what can be run ({error})."
            raise refusal(
                self.game.sites[GAME_SITE].span, message, "Name its parts with `def` or `event`."
            ) from None

    def _open_moves(self, number: int, action: Action) -> list[str]:
        """Lists an action's moves. Each part of its `when` is tested as soon as its parameters are bound."""
        writer, cx, guard = self._writer, Context(str(action.site)), action.guard
        tests = list(guard.operands) if isinstance(guard, c.Logic) and guard.operator == "and" else [guard]
        parameters = action.routine.parameters
        lines: list[str] = []
        for level in range(len(parameters) + 1):
            unbound, ready = set(parameters[level:]), []
            while tests and not effects(tests[0]).uses & unbound:
                ready.append(tests.pop(0))
            test = " and ".join(writer.expr(part, cx) for part in ready) or "True"
            lines += indented(_guarded("t", test, "False", not effects(*ready).quiet), 2 * level)
            lines += indented(["if t:"], 2 * level)
            if level < len(parameters):
                lines += indented(self._loop(parameters[level], unbound, tests, cx), 2 * level + 1)
        move = f"({number}, ({''.join(writer.local(parameter) + ', ' for parameter in parameters)}))"
        return lines + indented([f"found.append({move})"], 2 * len(parameters) + 1)

    def _loop(self, parameter: c.Local, unbound: set[c.Local], tests: list[c.Expr], cx: Context) -> list[str]:
        """The head of a loop over a parameter, or only over the values of it that the next test names."""
        writer, values = self._writer, parameter.type.values
        named = _named_values(tests[0], parameter) if tests else None
        if named is None or effects(named).uses & unbound:
            return [f"for {writer.local(parameter)} in {writer.held(values)}:"]
        tests.pop(0)
        source = writer.expr(named, cx) if named.type.is_set else f"({writer.expr(named, cx)},)"
        if named.type.optional or not parameter.type.covers(named.type):
            source = f"filter({writer.held(frozenset(values))}.__contains__, {source})"
        return [
            *_guarded("t", source, "()", not effects(named).quiet),
            f"for {writer.local(parameter)} in t:",
        ]


def _named_values(test: c.Expr, parameter: c.Local) -> c.Expr | None:
    """The set that the test looks for the parameter in, or the value that it compares it with."""
    if isinstance(test, c.Member) and test.value is parameter:
        return test.among
    if isinstance(test, c.Compare) and test.operator == "==" and parameter in (test.left, test.right):
        return test.right if test.left is parameter else test.left
    return None


def _guarded(name: str, source: str, otherwise: str, can_fail: bool) -> list[str]:
    """A fault in a `when` closes only that move."""
    if not can_fail:
        return [f"{name} = {source}"]
    return ["try:", f" {name} = {source}", "except Stop as stop:", f" {name} = {otherwise}", " stopped(stop)"]
