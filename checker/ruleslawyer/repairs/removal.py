"""The ways to take a safeguard away. Each gives the node that stands in for the one that holds it.

Most put the safeguard behind a switch, so that one compiled game serves for all of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import children
from ruleslawyer.model.types import BOOL, numbers


@dataclass(frozen=True)
class Switch:
    """Either takes the safeguard away.

    `off` is read first, so nothing of the safeguard is left. `probe` is read only where the safeguard may
    decide something, so that play leaves a mark there.
    """

    off: c.Expr
    probe: c.Expr

    @property
    def either(self) -> c.Expr:
        return build.either(self.off, self.probe)


# No constant, since lowering would drop the steps of a flow that stand behind one.
GONE = Switch(c.Not(BOOL, build.FALSE), build.FALSE)
Removal = Callable[[Syntax, Switch], Syntax]


def _reworked(node: Syntax, rework: Callable[[Any], Any]) -> Syntax:
    earlier = node.rework
    return replace(node, rework=(lambda lowered: rework(earlier(lowered))) if earlier else rework)


def _with_part(node: Syntax, place: int, part: Syntax | None) -> Syntax:
    parts = list(node.parts)
    parts[place] = part
    return replace(node, parts=parts)


def _token(kind: str, text: str, at: Syntax) -> Syntax:
    return Syntax(kind, (), at.source, at.start, at.end, text)


def _checked(node: Syntax, condition: c.Expr) -> c.Expr:
    return build.fit(condition, BOOL, hazard(node))


def always_true(node: Syntax, switch: Switch) -> Syntax:
    return _reworked(node, lambda expr: build.either(switch.off, _checked(node, expr), switch.probe))


def never_true(node: Syntax, switch: Switch) -> Syntax:
    off, probe = build.negate(switch.off), build.negate(switch.probe)
    return _reworked(node, lambda expr: build.both(off, _checked(node, expr), probe))


def never_applies(node: Syntax, switch: Switch) -> Syntax:
    """A rule or an action."""
    place = -2 if node.kind in ("reaction", "action") else -1
    condition = node.parts[place] or _token("literal", "true", node)
    return _with_part(node, place, never_true(condition, switch))


def without_operand(place: int, node: Syntax, switch: Switch) -> Syntax:
    """Of a `min` or `max`. Its `rework` may run after that for another operand."""

    def rework(expr: c.Expr) -> c.Expr:
        whole = expr
        while isinstance(whole, c.Cases):
            whole = whole.results[-1]
        assert isinstance(whole, c.Extreme)
        others = whole.operands[:place] + whole.operands[place + 1 :]
        rest = build.extreme(whole.operator, others) if others[1:] else others[0]
        bites = build.both(build.compare(rest, "!=", whole), switch.probe)
        return build.cases([switch.off, bites], [rest, rest, expr])

    return _reworked(node, rework)


def _at_select(node: Syntax, change: Callable[[c.Select], c.Select]) -> Syntax:
    return _reworked(node, lambda block: tuple(change(x) if isinstance(x, c.Select) else x for x in block))


def without_last_criterion(node: Syntax, switch: Switch) -> Syntax:
    def change(select: c.Select) -> c.Select:
        *others, last = select.criteria
        level = build.constant(last.key.type.sort, last.key.type.typed(last.key.type.low))
        key = build.cases([switch.either], [level, last.key])
        return replace(select, criteria=(*others, replace(last, key=key)))

    return _at_select(node, change)


def nobody_chooses(node: Syntax, switch: Switch) -> Syntax:
    off, probe = build.negate(switch.off), build.negate(switch.probe)
    return _at_select(
        node, lambda select: replace(select, by_players=build.both(off, select.by_players, probe))
    )


def _is_first(fold: c.Fold) -> bool:
    body = fold.body.value if isinstance(fold.body, c.Fit) else fold.body
    return fold.operator in ("min", "max") and [binder.local for binder in fold.binders] == [body]


def _folds(node: c.Node) -> Iterator[c.Fold]:
    """The outermost of a statement's own."""
    for part in children(node):
        if isinstance(part, c.Fold):
            yield part
        elif not isinstance(part, c.Routine):
            yield from _folds(part)


def no_first(node: Syntax, switch: Switch) -> Syntax:
    """A statement that takes the lowest or highest member of a set, which is a `select` in disguise."""

    def rework(block: c.Block) -> c.Block:
        fold = next(x for one in block for x in _folds(one) if _is_first(x))
        site, [binder] = block[0].site, fold.binders
        count = replace(fold, type=numbers(0, binder.among.type.size), hazard=None)
        several = build.compare(replace(count, operator="count", body=build.TRUE), ">", build.number(1))
        tie = c.Select(site, binder.local, binder.among, binder.filter, (), build.FALSE)
        return (*build.when(site, build.both(several, switch.either), tie), *block)

    return _reworked(node, rework)


def without_else(node: Syntax, switch: Switch) -> Syntax:
    def rework(block: tuple[c.If]) -> c.Block:
        [whole] = block
        return (
            replace(whole, otherwise=build.when(whole.site, build.negate(switch.either), *whole.otherwise)),
        )

    return _reworked(node, rework)


def _unsaid(site: int, node: Syntax, condition: c.Expr) -> c.Statement:
    """A gap if the condition holds: without the reroll, nothing says what becomes of such a result."""
    hazard = c.Hazard(node.span, "the result", "the result is one that does not serve")
    value = build.fit(build.cases([condition], [build.NONE, build.TRUE]), BOOL, hazard)
    return c.Let(site, c.Local(BOOL, "serves"), value)


def no_idle_roll(node: Syntax, switch: Switch) -> Syntax:
    """An `if` that lets a move end with nothing done, so that it is made again."""
    return _reworked(node, lambda x: (replace(x[0], otherwise=(_unsaid(x[0].site, node, switch.either),)),))


def no_again(node: Syntax, switch: Switch) -> Syntax:
    return _reworked(node, lambda block: (_unsaid(block[0].site, node, switch.either), *block))


def no_second_roll(has_rolled: bool, node: Syntax, switch: Switch) -> Syntax:
    """A `while` that rolls again. Unless play `has_rolled` before it, its first round is no reroll."""

    def rework(block: tuple[c.While]) -> c.Block:
        [loop] = block
        if has_rolled:
            return (replace(loop, body=(_unsaid(loop.site, node, switch.either), *loop.body)),)
        goes_on = build.both(loop.condition, switch.either)
        return (replace(loop, body=(*loop.body, _unsaid(loop.site, node, goes_on))),)

    return _reworked(node, rework)


def in_any_order(node: Syntax, _: Switch) -> Syntax:
    """It needs no switch, since an `unordered` loop still plays as written."""
    return _with_part(node, 2, _token("unordered", "unordered", node))


# These change what the game is made of, so each needs a game of its own.


def without_part(place: int, node: Syntax, _: Switch) -> Syntax:
    return replace(node, parts=[part for n, part in enumerate(node.parts) if n != place])


def left_out(place: int, node: Syntax, _: Switch) -> Syntax:
    return _with_part(node, place, None)
