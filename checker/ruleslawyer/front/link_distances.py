"""Distances over links that have a cost or a condition."""

from ruleslawyer.errors import RulesError
from ruleslawyer.front.constants import fixed_value, is_fixed
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard, quoted
from ruleslawyer.front.size import GiveUp
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import CLOSED, Board
from ruleslawyer.model.types import NUMBER, TRUTH, Type, Value, numbers, type_of


def link_distance(
    typer: Demands, node: Syntax, binder: c.Binder, board: Board, start: c.Expr, goal: c.Expr
) -> c.Expr:
    """`node` is a link's cost, or the condition on which it costs 1. `typer` knows the link's local."""
    cost, is_open = typer.expr(node), binder.filter
    if cost.type.sort == TRUTH:
        cost, is_open = build.number(1), build.both(is_open, typer.present(node, cost, TRUTH))
    cost = typer.present(node, cost, NUMBER)
    cost = build.fit(cost, numbers(0, max(0, cost.type.high)), hazard(node, f"the cost {quoted(node)}"))
    type_ = Type(NUMBER, range(cost.type.high * (board.type.size - 1) + 1), optional=True)
    if is_open is not build.TRUE:
        cost = build.cases([is_open], [cost, build.number(CLOSED)])
    if (costs := _fixed_costs(typer, node, binder.local, cost)) is None:
        return c.Distance(type_, board, start, goal, c.Binder(binder.local, binder.among, build.TRUE), cost)
    starts = start.type.members
    typer.names.meter.step(node.span, len(starts) * (2 * board.type.size + len(costs) // 2))
    rows = {one: board.cheapest(one, costs) for one in starts}
    entries: dict[tuple[int, ...], Value] = {
        (one, other): row.get(other) for one, row in rows.items() for other in goal.type.members
    }
    return c.Lookup(type_of(NUMBER, [0, *entries.values()]), entries, (start, goal), None, c.DISTANCE)


def _fixed_costs(typer: Demands, node: Syntax, link: c.Local, cost: c.Expr) -> list[int] | None:
    """A fault in one of them is left for play to meet."""
    if not is_fixed(c.Fold(cost.type, "sum", cost, (c.Binder(link, build.every(link.type), build.TRUE),))):
        return None
    price = c.Routine("(cost)", (link,), (), cost)
    calls = (c.Call(cost.type, price, (build.constant(link.type.sort, n),)) for n in link.type.members)
    try:
        return [build.constant(NUMBER, fixed_value(x, node.span, typer.names.meter)).type.low for x in calls]
    except GiveUp:
        raise
    except RulesError:
        return None
