"""Typing blocks, and lowering unordered loops."""

from collections.abc import Callable
from dataclasses import replace

from ruleslawyer import limits
from ruleslawyer.errors import RulesError, did_you_mean, refusal
from ruleslawyer.front import dice, seats
from ruleslawyer.front.cards import reads as card_reads
from ruleslawyer.front.cards import statements as card_statements
from ruleslawyer.front.cards.places import KINDS as PLACES
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.quoting import hazard, quoted
from ruleslawyer.front.scope import Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.model.types import BOOL, NUMBER, numbers

_BINDING = ("let", "var", "roll", "pool", "draw", "choose", "select")
NOT_RELAXED = build.negate(c.Relaxed(BOOL))


def parameters(scope: Scope, node: Syntax | None) -> tuple[Scope, tuple[c.Local, ...]]:
    typer, locals_ = Typer(scope), []
    for parameter in parts_of(node):
        scope, local = scope.with_local(parameter.parts[0], typer.type(parameter.parts[1]))
        locals_.append(local)
    return scope, tuple(locals_)


def block(scope: Scope, node: Syntax, kind: "Callable[[Scope, Syntax], Statement] | None" = None) -> c.Block:
    statements: list[c.Statement] = []
    for part in node.parts:
        lowering = (kind or Statement)(scope, part)
        try:
            statements += lowering.lowered()
            scope = lowering.scope
        except RulesError as error:
            scope.names.note(error)
            if part.kind in _BINDING:
                scope = replace(scope, locals={part.parts[0].text: None, **scope.locals})
            for name in card_statements.bound_by(part):
                scope = replace(scope, locals={name.text: None, **scope.locals})
    return tuple(statements)


class Statement:
    """One statement. Afterwards `scope` holds any name that it has bound."""

    def __init__(self, scope: Scope, node: Syntax) -> None:
        self.scope, self.node, self.typer = scope, node, Typer(scope)
        named = node.kind in (*_BINDING, "assign", "do", "for", "start")
        subject = f"{node.kind} {node.parts[0].text}" if named else node.kind
        if node.kind in card_statements.KINDS:
            subject = card_statements.subject(node)
        self.site = scope.site(node, subject)

    def lowered(self) -> c.Block:
        """Each kind of statement in the grammar has a method of its name, which takes its parts."""
        if self.node.kind in card_statements.KINDS:
            about_cards = card_statements.CardStatement(self.scope, self.node, self.site)
            statements, self.scope = about_cards.lowered(), about_cards.scope
        else:
            statements = getattr(self, f"_{self.node.kind}")(*self.node.without("by"))
        statements = self.node.rework(statements) if self.node.rework else statements
        self.scope.names.meter.bound(self.node.span, *statements)
        return statements

    def block(self, scope: Scope, node: Syntax) -> c.Block:
        return block(scope, node)

    def _only_in_a_flow(self, *_: Syntax | None) -> c.Block:
        mend = "Remove its indent, or make the block around it a `flow`."
        raise refusal(self.node.span, f"Inside a block, `{self.node.kind}` can stand only in a flow.", mend)

    _step = _action = _says = _again = _done = _only_in_a_flow

    def _pass(self) -> c.Block:
        return ()

    def _end(self, word: Syntax) -> c.Block:
        if opposed := self.scope.names.seats:
            if word.text == "win":
                raise refusal(word.span, "With seats, a win has to say whose it is.", "Write `win for SEAT`.")
            return seats.ending(opposed, self.site, build.NONE)
        if word.text == "win":
            return (c.End(self.site, c.WON),)
        return build.when(self.site, NOT_RELAXED, c.End(self.site, c.LOST))

    def _win_for(self, _: Syntax) -> c.Block:
        winner = seats.seat(self.typer, self.node)
        return seats.ending(seats.required(self.scope.names, self.node, "`win for`"), self.site, winner)

    def _let(self, name: Syntax, value: Syntax) -> c.Block:
        expr = self.typer.expr(value)
        self.scope, local = self.scope.with_local(name, expr.type)
        return (c.Let(self.site, local, expr),)

    def _var(self, name: Syntax, domain: Syntax, value: Syntax) -> c.Block:
        type_ = self.typer.type(domain)
        expr = self.typer.into(value, type_, f"`{name.text}`")
        self.scope, local = self.scope.with_local(name, type_, assignable=True)
        return (c.Let(self.site, local, expr),)

    def _assign(self, name: Syntax, subscript: Syntax | None, sign: Syntax, value: Syntax) -> c.Block:
        target = self._target(name, subscript)
        what = f"`{name.text}{subscript.written if subscript else ''}`"
        if sign.word == "=":
            return (self._store(target, self.typer.into(value, target.type, what)),)
        old = self.typer.present(name, target, NUMBER)
        new = build.plus(old, self.typer.number(value), 1 if sign.word == "+=" else -1)
        return (self._store(target, build.fit(new, target.type, hazard(self.node, what))),)

    def _store(self, target: c.Local | c.Read, value: c.Expr) -> c.Statement:
        if isinstance(value, c.Fit) and value.wanted == target.type and target.type.sort == NUMBER:
            value = replace(value, stored=not target.type.covers(value.value.type))
        return (
            c.Let(self.site, target, value)
            if isinstance(target, c.Local)
            else c.Assign(self.site, target, value)
        )

    def _target(self, name: Syntax, subscript: Syntax | None) -> c.Local | c.Read:
        if name.text not in self.scope.locals:
            return self.typer.read(name, subscript, self._state(name))
        local = self.scope.locals[name.text]
        if local is None:
            raise RulesError()
        if name.text not in self.scope.assignable or not isinstance(local, c.Local):
            raise refusal(name.span, f"`{name.text}` cannot be assigned again.", "Declare it with `var`.")
        self.typer.indices(name, subscript, ())
        return local

    def _state(self, name: Syntax) -> Variable:
        state = self._declared(name, "state", "clock")
        assert isinstance(state, Variable)
        return state

    def _declared(self, name: Syntax, *kinds: str) -> object:
        names = self.scope.names
        if names.kind(name.text) not in kinds:
            message = f"`{name.text}` is {self._nature(name.text)}"
            known = [declaration.name for declaration in names.of_kind(*kinds)]
            mend = did_you_mean(name.text, known, f"Declare it with `{kinds[0]}`.")
            raise refusal(name.span, f"{message}, and this needs a name declared with `{kinds[0]}`.", mend)
        return names.entity(name.text, name.span)

    def _nature(self, word: str) -> str:
        names = self.scope.names
        if kind := names.kind(word):
            return f"declared with `{kind}`" if word in names.declarations else "the built-in event"
        if sorts := names.values.get(word):
            return f"a value of {sorts[0].name}"
        return "a local name" if word in self.scope.locals else "not declared"

    def _do(self, name: Syntax, arguments: Syntax | None) -> c.Block:
        if self.scope.names.kind(name.text) == "flow":
            mend = f"Write `start {name.text}`, which goes on at once, or make this block a `flow` too."
            raise refusal(name.span, f"`{name.text}` is a flow, and only a flow can wait for one.", mend)
        event = self._declared(name, "event")
        assert isinstance(event, c.Routine)
        return (c.Do(self.site, event, self.typer.arguments(name, arguments, event)),)

    def _start(self, name: Syntax, arguments: Syntax | None) -> c.Block:
        beginning, site = self._declared(name, "flow"), self.site
        assert isinstance(beginning, c.Routine)
        flow = self.scope.names.flows[name.text]
        overlap = build.when(site, flow.is_running, c.Halt(site, "gap")) if flow.may_overlap else ()
        return (*overlap, c.Do(site, beginning, self.typer.arguments(name, arguments, beginning)))

    def _if(self, *parts: Syntax | None) -> c.Block:
        if sum(part is not None for part in parts) > limits.CHAIN:
            mend = "Look the cases up in a `const` table."
            raise refusal(self.node.span, f"This `if` is past the limit of {limits.CHAIN} branches.", mend)
        branches = []
        for branch in filter(None, parts[:-1]):
            body = self.block(self.scope, branch.parts[1])
            with self.scope.names.collecting():
                site = self.scope.site(branch, "if")
                branches.append(c.Branch(site, self.typer.condition(branch.parts[0]), body))
        return (c.If(self.site, tuple(branches), self.block(self.scope, parts[-1]) if parts[-1] else ()),)

    def _while(self, condition: Syntax, body: Syntax) -> c.Block:
        statements = self.block(self.scope.in_loop(self.node, 1), body)
        return (c.While(self.site, self.typer.condition(condition), statements),)

    def _for(self, name: Syntax, domain: Syntax, unordered: Syntax | None, body: Syntax) -> c.Block:
        site, (among, cards) = self.site, card_reads.candidates(self.typer, domain, may_decline=False)
        inner, local = self.scope.in_loop(self.node, among.type.size).with_local(name, among.type.element)
        statements = self.block(inner, body)
        before: c.Block = ()
        if cards:
            before, statements = card_statements.each_copy(site, self.node, cards, local, statements)
        if not unordered:
            return (*before, c.For(site, local, among, statements))
        carried = effects(*statements).binds.intersection(self.scope.locals.values())
        members = c.Local(among.type, "members")
        trial = c.Reorder(site, local, members, statements, {None: Check("order", site)}, {}, carried)
        return (*before, c.Let(site, members, among), trial, c.For(site, local, members, statements))

    def _roll(self, name: Syntax, faces: Syntax) -> c.Block:
        self.scope, statements = dice.roll(self.typer, self.site, name, faces)
        return statements

    def _pool(self, name: Syntax, pooling: Syntax | None, count: Syntax, faces: Syntax) -> c.Block:
        pool = dice.DicePool(self.typer, self.site, name, count, faces)
        self.scope, statements = pool.kept(pooling.word) if pooling else pool.tallied()
        return statements

    def _draw(self, name: Syntax, source: Syntax, subscript: Syntax | None) -> c.Block:
        if self.scope.names.kind(source.text) in PLACES:
            raise refusal(self.node.span, "A card has to go somewhere.", "Add `to` and a hand, pile or row.")
        bag = self._state(source)
        if not bag.indices or bag.type.sort != NUMBER or bag.type.optional:
            mend = f"Declare it as in `state {bag.name}[Token]: 0..6`."
            raise refusal(source.span, f"{quoted(source)} is not a table of counts.", mend)
        row = self.typer.indices(source, subscript, bag.indices[:-1])
        self.scope, token = self.scope.with_local(name, bag.indices[-1])
        count = c.Read(bag.type, bag, (*row, token))
        fewer = build.plus(count, build.number(1), -1)
        # Only what is there is drawn.
        fewer = replace(fewer, type=numbers(max(0, fewer.type.low), fewer.type.high))
        left = build.fit(fewer, bag.type, hazard(source, f"a count in {quoted(source)}"))
        return (c.Draw(self.site, token, bag, row), c.Assign(self.site, count, left))

    def _candidates(
        self, name: Syntax, domain: Syntax, where: Syntax | None
    ) -> tuple[c.Local, c.Expr, c.Expr]:
        among, cards = card_reads.candidates(self.typer, domain, may_decline=True)
        self.scope.in_loop(self.node, among.type.size)
        self.scope, local = self.scope.with_local(name, among.type.element)
        return local, among, build.both(card_reads.present(cards, local), Typer(self.scope).condition(where))

    def _choose(self, name: Syntax, domain: Syntax, where: Syntax | None) -> c.Block:
        local, among, condition = self._candidates(name, domain, where)
        if local.type.optional and where and not _compares_with_none(where, name.text):
            condition = build.either(build.compare(local, "==", build.NONE), condition)
        choice = c.Select(self.site, local, among, condition, (), build.TRUE)
        if by := self.node.part("by"):
            opposed = seats.required(self.scope.names, by, "`by`")
            return seats.handed_over(opposed, self.site, seats.seat(self.typer, by), choice)
        return (choice,)

    def _select(
        self, name: Syntax, domain: Syntax, where: Syntax | None, lines: Syntax | None = None
    ) -> c.Block:
        local, among, condition = self._candidates(name, domain, where)
        typer, criteria = Typer(self.scope), []
        by_players: c.Expr = build.FALSE
        for line in parts_of(lines):
            if line.kind == "prefer":
                criteria.append(c.Criterion(typer.condition(line.parts[0]), highest=True))
            elif line.kind != "players_choose":
                criteria.append(c.Criterion(typer.ordered(line.parts)[0], line.kind == "highest"))
            elif lines and line is lines.parts[-1]:
                by_players = self.typer.condition(line.parts[0])
            else:
                raise refusal(
                    line.span, "Nothing is left to narrow after `players choose`.", "Move it to the end."
                )
        return (c.Select(self.site, local, among, condition, tuple(criteria), by_players),)


def _compares_with_none(condition: Syntax, name: str) -> bool:
    """Declining is always open, unless the condition itself speaks of it."""
    comparisons = (node for node in condition.walk() if node.kind == "comparison")
    return any({name, "none"} <= {side.written for side in node.parts} for node in comparisons)
