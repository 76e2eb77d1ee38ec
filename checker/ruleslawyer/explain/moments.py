"""Runs a move up to its fault, to see the table at that moment and the facts that lead there."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product, takewhile
from typing import Any, NoReturn, assert_never

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.trace import SETUP, Move, Turn
from ruleslawyer.explain.phrasebook import PLACES, Fact, Phrasebook
from ruleslawyer.explain.provenance import Evaluator, Fault, Scope, Traced, Why, joined
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action, Position, Settings
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Type, Value

_STEPS = 300_000
_ROUNDS = 200  # of a loop, after which it is taken to be the endless one
_NEAR_MISSES = 10
ROLLED = "(rolled)"
NO_CHECK = Check("dead", -1)


@dataclass(frozen=True)
class Moment:
    """`value` is what the statement came to, and `decisions` the number of rolls and choices before it."""

    node: c.Node | None
    site: int
    state: Position
    why: Why
    value: Any = None
    subject: Fact | None = None
    event: tuple[c.Routine, tuple[Value, ...]] | None = None
    decisions: int = 0
    rivals: dict[int, Value] = field(
        default_factory=dict
    )  # of a contradiction, each rule's value by its site
    candidates: dict[Value, Why] = field(default_factory=dict)  # of a pick, what each was judged by


class Over(Exception):
    """The move has ended, or its decisions have run out."""


def moments(
    book: Phrasebook,
    settings: Settings,
    position: Position,
    last: Turn | None,
    check: Check,
    move: Move | None = None,
) -> list[Moment]:
    """Where the check is at stake: in the `last` turn, in the `when` of a `move`, or at the position."""
    tracer = Tracer(book, settings, position, check, last.decisions if last else ())
    with suppress(Over, OverBudget):
        if last:
            tracer.play(last)
        elif move:
            action = book.game.actions[move[0]]
            tracer.at(action.site, action.guard, _scope(action.routine, move[1]))
        else:
            tracer.look()
    return tracer.found


def facts_behind(book: Phrasebook, settings: Settings, position: Position, expr: c.Expr) -> Why:
    """The facts that decide the expression's value at that position."""
    with suppress(Over, OverBudget, Fault):
        return Tracer(book, settings, position, NO_CHECK, ()).value(expr, Scope())[1]
    return ()


def is_stopped(book: Phrasebook, settings: Settings, position: Position, move: Move) -> bool:
    """Whether a fault keeps the move's `when` from having an answer."""
    action, tracer = book.game.actions[move[0]], Tracer(book, settings, position, NO_CHECK, ())
    try:
        with suppress(OverBudget):
            tracer.value(action.guard, _scope(action.routine, move[1]))
    except (Over, Fault):
        return True
    return False


def asked_again(book: Phrasebook, settings: Settings, position: Position, fact: Fact) -> Fact | None:
    """What the same `def` or ruling answers there. None if it has no answer."""
    routine, tracer = book.routines.get(fact.name), Tracer(book, settings, position, NO_CHECK, ())
    with suppress(Over, OverBudget, Fault):
        if routine and routine.result:
            return fact._replace(value=tracer.result(routine, _scope(routine, [x for _, x in fact.key]))[0])
    return None


class Tracer(Evaluator):
    def __init__(
        self, book: Phrasebook, settings: Settings, position: Position, check: Check, script: Sequence[Value]
    ) -> None:
        super().__init__(book, settings, position, Budget(_STEPS))
        self.check, self.script, self.decided = check, script, 0
        self.found: list[Moment] = []
        self.control: Why = ()  # the conditions of the rule that is running
        self.callers: Why = ()  # those of the rule that has asked for the running ruling
        self.event: tuple[c.Routine, tuple[Value, ...]] | None = None
        self.picking: int | None = None  # the site of a pick, which is noted as a whole
        self.picked: tuple[tuple[Type, Value], Why] | None = None  # the latest pick, and why it qualified
        if check.kind in ("wording", "unprinted"):
            self.kept = frozenset([self.game.parameter_at(check.site).name])

    def play(self, turn: Turn) -> None:
        number, arguments = turn.move
        for routine in (
            [self.game.opening, self.game.setup]
            if turn.move == SETUP
            else [self.game.actions[number].routine]
        ):
            self.run(routine, _scope(routine, arguments))

    def look(self) -> None:
        game, check = self.game, self.check
        for claim in game.claims:
            if self._concerns(claim.site, claim.condition):
                with suppress(Over):
                    holds, why = self.at(claim.site, claim.condition, Scope())
                    if not holds and check == Check("violation", claim.site):
                        self.note(claim, claim.site, why)
        with suppress(Over):
            self.result(game.endings, Scope())
        closed = [why for action in game.actions for why in self._guards(action)]
        if check.kind == "stuck":
            self.note(None, check.site, self.among_many(closed))
        elif not self.kept:
            self.found[:] = [next(filter(self._is_feasible, self.found), x) for x in self.found[:1]]

    def _is_feasible(self, moment: Moment) -> bool:
        """Whether only the fault keeps the move from being allowed, so that a player would try it."""
        action = next((x for x in self.game.actions if moment.event and x.routine is moment.event[0]), None)
        if not moment.event or not action or not isinstance(action.guard, c.Logic):
            return True
        tracer = Tracer(self.book, self.settings, moment.state, NO_CHECK, ())
        for condition in action.guard.operands if action.guard.operator == "and" else ():
            with suppress(Over, OverBudget, Fault):
                if not tracer.value(condition, _scope(*moment.event))[0]:
                    return False
        return True

    def _concerns(self, site: int, expr: c.Expr) -> bool:
        found = effects(expr)
        is_met = self.check.site in (site, *(check.site for check in found.checks))
        return is_met or any(variable.name in self.kept for variable in found.reads)

    def _guards(self, action: Action) -> Iterator[Why]:
        if self.check.kind == "stuck" or self._concerns(action.site, action.guard):
            for arguments in product(*(local.type.values for local in action.routine.parameters)):
                self.event = action.routine, arguments
                with suppress(Over):
                    yield self.at(action.site, action.guard, _scope(action.routine, arguments))[1]
        self.event = None

    def note(self, node: c.Node | None, site: int, why: Why, **more: Any) -> None:
        why = joined([why, self.control])
        self.found.append(
            Moment(node, site, tuple(self.state), why, event=self.event, decisions=self.decided, **more)
        )

    def at(self, site: int, expr: c.Expr, scope: Scope, target: c.Read | None = None) -> tuple[Any, Why]:
        """Evaluates a part of the statement at that site, which stores it in `target`."""
        try:
            value, why = self.value(expr, scope)
        except Fault as fault:
            subject = fault.subject
            if subject and fault.node is expr:
                stored = self.subject(target, scope, subject.value) if target else None
                is_result = scope.call and self.game.sites[site].subject == "(ruling)"
                own = scope.call._replace(value=subject.value) if scope.call and is_result else None
                subject = (
                    (stored or own or subject) if subject.value is not None or not subject.name else subject
                )
            self.stop(fault.node, site, fault.why, subject=subject)
        if any(fact.name in self.kept for fact in why) and site != self.picking:
            self.note(expr, site, why, value=value)
        return value, why

    def result(self, routine: c.Routine, scope: Scope) -> Traced:
        """A ruling that goes by the reading at stake is noted as a whole, with all its reasons."""
        before, self.callers = self.callers, self.control
        try:
            value, why = super().result(routine, scope)
        finally:
            self.callers = before
        if scope.call and self.book.kind(routine.name) == "ruling":
            given = joined(x for _, x in scope.given.values())
            if any(fact.name in self.kept for fact in given):
                present = tuple(x for x in given if x.value is not None)
                self.note(
                    routine,
                    self.check.site,
                    joined([why, present, self.entry]),
                    value=value,
                    subject=scope.call,
                )
        return value, why

    def stop(self, node: c.Node, site: int, why: Why, **more: Any) -> NoReturn:
        if site == self.check.site and self.check.kind in ("gap", "range", "contradiction"):
            self.note(node, site, why, **more)
        raise Over

    @contextmanager
    def under(self, why: Why) -> Iterator[None]:
        before, self.control = self.control, why
        try:
            yield
        finally:
            self.control = before

    def run(self, routine: c.Routine, scope: Scope) -> None:
        self.block(routine.body, scope)

    def block(self, block: c.Block, scope: Scope) -> None:
        for statement in block:
            self.statement(statement, scope)

    def statement(self, node: c.Statement, scope: Scope) -> None:
        match node:
            case c.Let():
                value, why = self.at(node.site, node.value, scope)
                is_again = node.local in scope.locals and scope.call is not None
                # A rule that adds to a ruling binds its condition and then its sum at one site.
                earlier = scope.given.get(node.site, (None, ()))[1] if is_again else ()
                is_at_stake = any(x.name in self.kept for x in earlier)
                scope.given[node.site] = value, joined([why, earlier]) if is_at_stake else why
                compared = tuple(takewhile(lambda x: x.name == self.control[0].name, self.control))[:2]
                scope.locals[node.local] = value, joined([why, compared]) if is_again else why
            case c.Assign(target=target):
                value, _ = self.at(node.site, node.value, scope, target)
                self.state[
                    target.variable.cell([self.at(node.site, x, scope)[0] for x in target.indices])
                ] = value
            case c.If():
                self._if(node, scope)
            case c.While():
                self._while(node, scope)
            case c.For():
                for member in self.at(node.site, node.among, scope)[0]:
                    scope.locals[node.local] = member, ()
                    self.block(node.body, scope)
            case c.Do():
                self._do(node, scope)
            case c.End():
                raise Over
            case c.Note():
                if node.check == self.check:
                    self.note(node, node.site, ())
            case c.Halt():
                self._halt(node, scope)
            case c.Require():
                pass
            case c.Reorder():
                if self.check in node.pairs.values():
                    sites = (self.check.site, *self.check.others)
                    self.note(node, node.site, joined(scope.given[x][1] for x in sites if x in scope.given))
            case c.Roll():
                value = self._decision(node.faces)
                scope.locals[node.local] = (
                    value,
                    (Fact(ROLLED, (), node.local.type, value),) if node.faces[1:] else (),
                )
            case c.Draw():
                self._draw(node, scope)
            case c.Select():
                self._select(node, scope)
            case _:
                assert_never(node)

    def _decision(self, options: Container[Value]) -> Value:
        if self.decided >= len(self.script) or self.script[self.decided] not in options:
            raise Over
        self.decided += 1
        return self.script[self.decided - 1]

    def _if(self, node: c.If, scope: Scope) -> None:
        why: Why = ()
        body = node.otherwise
        for branch in node.branches:
            holds, why = self.at(branch.site, branch.condition, scope)
            if self.check.kind == "order" and self.found:
                self._note_overturned(branch.site, why)
            if holds:
                body = branch.body
                break
        with self.under(joined([why, self.control])):
            self.block(body, scope)

    def _note_overturned(self, site: int, why: Why) -> None:
        """What one of two rules goes by, as it was before the other changed it."""
        sites, moment = self.game.sites, self.found[-1]
        if any(sites[site].rules == sites[x].rules for x in (self.check.site, *self.check.others)):
            calls = (x for x in why if self.book.is_worded_call(x.name))
            earlier = (asked_again(self.book, self.settings, moment.state, x) for x in calls)
            if overturned := tuple(x for x in earlier if x and x not in why):
                stale = {x[:2] for x in overturned}
                rest = tuple(x for x in why if x[:2] not in stale)
                self.found[-1] = replace(moment, why=joined([overturned, rest, moment.why]))

    def _while(self, node: c.While, scope: Scope) -> None:
        is_watched = self.check.site == node.site and self.check.kind in ("loop", "unbounded")
        for round_ in range(_STEPS):
            holds, why = self.at(node.site, node.condition, scope)
            if not holds:
                return
            if is_watched and not round_:
                self.note(node, node.site, why)
            if is_watched and round_ > _ROUNDS:
                raise Over
            with self.under(joined([why, self.control])):
                self.block(node.body, scope)

    def _do(self, node: c.Do, scope: Scope) -> None:
        """An event begins afresh: why it was raised does not decide what goes wrong in it."""
        routine, arguments = node.routine, [self.at(node.site, x, scope) for x in node.arguments]
        if self.book.kind(routine.name) != "event":
            self.run(routine, Scope(dict(zip(routine.parameters, arguments, strict=True))))
            return
        values = tuple(value for value, _ in arguments)
        before, self.event = self.event, (routine, values)
        with self.under(()):
            self.run(routine, _scope(routine, values))
        self.event = before

    def _halt(self, node: c.Halt, scope: Scope) -> None:
        flags = [self.value(flag, scope) for flag in node.flags]
        sites = [site for site, (applies, _) in zip(node.rules, flags, strict=True) if applies]
        whys = [why for applies, why in flags if applies] + [
            scope.given[x][1] for x in sites if x in scope.given
        ]
        if not node.rules and scope.call:
            whys = [self.among_many([why for site, (_, why) in scope.given.items() if site != node.site])]
            if self.picked and self.picked[0] in scope.call.key:
                whys.insert(0, self.picked[1])
        rivals = {site: scope.given[site][0] for site in sites if site in scope.given}
        with self.under(() if node.rules else self.callers if scope.call else self.control):
            self.stop(node, node.site, joined(whys), subject=scope.call, rivals=rivals)

    def _draw(self, node: c.Draw, scope: Scope) -> None:
        row, bag = [self.at(node.site, x, scope)[0] for x in node.row], node.bag
        tokens = [x for x in bag.indices[-1].members if self.state[bag.cell([*row, x])]]
        if not tokens:
            self.stop(
                node,
                node.site,
                (),
                subject=Fact(bag.name, tuple(zip(bag.indices, row, strict=False)), bag.type, 0),
            )
        scope.locals[node.local] = self._decision(tokens), ()

    def _select(self, node: c.Select, scope: Scope) -> None:
        def each(
            expr: c.Expr, members: Sequence[Value], is_key: bool = False
        ) -> dict[Value, tuple[Any, Why]]:
            found = {}
            for member in members:
                scope.locals[node.local] = member, ()
                value, why = self.at(node.site, expr, scope)
                named = self.subject(expr, scope, value) if is_key else None
                found[member] = value, (*why, named) if named else why
            return found

        members, because = self.at(node.site, node.among, scope)
        self.picking = node.site
        tried = each(node.filter, members)
        left = {member: why for member, (passes, why) in tried.items() if passes}
        judged = {member: why for member, (_, why) in tried.items()}
        for criterion in node.criteria:
            if len(left) > 1:
                keys = each(criterion.key, list(left), is_key=True)
                best = (max if criterion.highest else min)(key for key, _ in keys.values())
                judged |= {x: (*left[x], *why) for x, (_, why) in keys.items()}
                left = {x: judged[x] for x, (key, _) in keys.items() if key == best}
        self.picking = None
        at_stake = [x for x in joined(judged.values()) if x.name in self.kept]
        if at_stake or self.kept and self.found:
            self.note(node, node.site, tuple(at_stake), value=tuple(left), candidates=judged)
        if not left:
            self.stop(node, node.site, joined([because, self._none_passes(node, scope, judged)]))
        if (
            len(left) > 1
            and self.check == Check("tie", node.site)
            and not self.at(node.site, node.by_players, scope)[0]
        ):
            unpicked = self.at(node.site, node.by_players, scope)[1]
            summed = tuple(x for x in unpicked if self.book.is_worded_call(x.name))[-2:]
            self.note(node, node.site, joined([because, summed, *list(left.values())[:4]]), value=tuple(left))
            raise Over
        scope.locals[node.local] = (taken := self._decision(left)), ()
        self.picked = (node.local.type, taken), tried[taken][1]
        if any(fact.name in self.kept for fact in self.control):
            self.note(node, node.site, left[taken], value=taken)
        elif self.kept and not self.found:  # a reading may yet decide what becomes of it
            self.control = joined([left[taken], self.control])

    def _none_passes(self, node: c.Select, scope: Scope, judged: dict[Value, Why]) -> Why:
        """What fails those that meet the first condition, which says where to look."""
        near = []
        for member in judged:
            scope.locals[node.local] = member, ()
            if len(whys := [why for _, why in self.conditions(node.filter, scope)]) > 1:
                near.append(whys)
        if 0 < len(near) <= _NEAR_MISSES:
            shared = [x for x in near[0][0] if all(x in whys[0] for whys in near)]
            if all(whys[0] and self.book.is_worded_call(whys[0][-1].name) for whys in near):
                shared = [x for x in shared if self.book.kind(x.name) in ("state", "flow")]
                return joined([tuple(shared), *((whys[0][-1], *whys[-1][-1:]) for whys in near)])
            return joined([tuple(shared), *(whys[-1][-1:] for whys in near)])
        facts = joined(judged.values())
        is_of_cards = len(facts) <= _NEAR_MISSES and all(self.book.kind(x.name) in PLACES for x in facts)
        return facts if is_of_cards else self.among_many(list(judged.values()))


def _scope(routine: c.Routine, arguments: Sequence[Value]) -> Scope:
    return Scope({local: (value, ()) for local, value in zip(routine.parameters, arguments, strict=True)})
