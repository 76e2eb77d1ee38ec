"""Lowering rules: each ruling and each event becomes one routine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from itertools import chain, combinations

from ruleslawyer import limits
from ruleslawyer.errors import did_you_mean, refusal
from ruleslawyer.front import cancelling, orders, seats
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.quoting import call_form, hazard
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.statements import block
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import BOOL, NUMBER, Type


@dataclass(frozen=True)
class Rule:
    declaration: Declaration
    site: int
    scope: Scope
    condition: c.Expr
    cancellers: tuple["Rule", ...] = ()

    @cached_property
    def is_spared(self) -> c.Expr:
        """Whether no rule cancels it."""
        return build.both(*(build.negate(build.both(x.condition, x.is_spared)) for x in self.cancellers))

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def parts(self) -> Sequence[Syntax]:
        return self.declaration.syntax.parts

    @property
    def noted(self) -> c.Statement:
        return c.Note(self.site, Check("dead", self.site))


def ruling(names: Names, declaration: Declaration, parameters: tuple[c.Local, ...], type_: Type) -> c.Routine:
    name = declaration.name
    rules = typed_rules(names, names.rules_of("case", name), parameters, name)
    site = names.site((name,), declaration.origin.span, "(ruling)")
    body, flags = survivors(rules)
    cases: list[tuple[Rule, c.Expr]] = []
    changes: list[tuple[Rule, c.Expr]] = []
    for rule in rules:
        with names.collecting(), names.inside(rule.name):
            typer, sign, node = Typer(rule.scope), rule.parts[3].word, rule.parts[4]
            if sign == "=":
                cases.append((rule, typer.check(node, typer.expr(node, type_.sort), type_.sort)))
            elif type_.sort != NUMBER:
                raise refusal(node.span, f"`{name}` is no number, so nothing can be added to it.", "Use `=`.")
            else:
                changes.append((rule, build.total([typer.number(node)], [1 if sign == "+=" else -1])))
    value = c.Local(build.joint_type([build.constant(type_.sort, type_.low), *(e for _, e in cases)]), name)
    body += decide(site, value, cases, flags)
    for rule, change in changes:
        old = Typer(rule.scope).present(rule.parts[2], value, NUMBER)
        changed = build.plus(old, change)
        before, value = value, c.Local(value.type.union(changed.type), name)
        body += [c.Let(site, value, before)]
        body += build.when(rule.site, flags[rule.name], rule.noted, c.Let(rule.site, value, changed))
    result = build.fit(value, type_, hazard(declaration.syntax, f"`{name}`"))
    final = c.Local(result.type, name)
    return c.Routine(name, parameters, (*body, c.Let(site, final, result)), final)


def decide(
    site: int,
    value: c.Local,
    cases: Sequence[tuple[Rule, c.Expr]],
    flags: Mapping[str, c.Expr],
    needed: bool = True,
) -> list[c.Statement]:
    """Sets `value` from the cases that stand. Halts if they disagree, or if one is needed and none stands."""
    decided, clash = c.Local(BOOL, "decided"), c.Local(BOOL, "clash")
    first = build.constant(value.type.sort, value.type.typed(value.type.low))
    body: list[c.Statement] = [c.Let(site, value, first), c.Let(site, decided, build.FALSE)]
    rivals = len({e.value if isinstance(e, c.Const) else e for _, e in cases}) > 1
    if rivals:
        body.append(c.Let(site, clash, build.FALSE))
    for rule, expr in cases:
        given = c.Local(expr.type, value.name)
        compared = []
        if rivals and rule is not cases[0][0]:
            differs = build.either(clash, build.both(decided, build.compare(value, "!=", given)))
            compared.append(c.Let(site, clash, differs))
        kept = (c.Let(site, value, given), c.Let(site, decided, build.TRUE))
        body += build.when(
            site, flags[rule.name], rule.noted, c.Let(rule.site, given, expr), *compared, *kept
        )
    if rivals:
        sites, standing = tuple(rule.site for rule, _ in cases), tuple(flags[rule.name] for rule, _ in cases)
        body += build.when(site, clash, c.Halt(site, "contradiction", sites, standing))
    return [*body, *build.when(site, build.negate(decided), c.Halt(site, "gap"))] if needed else body


def event(names: Names, name: str, parameters: tuple[c.Local, ...], own: c.Block, ordered: bool) -> c.Routine:
    rules = typed_rules(names, names.rules_of("reaction", name), parameters, "")
    reading, flags = survivors(rules)
    runs = {}
    for rule in rules:
        with names.inside(rule.name):
            routine = c.Routine(rule.name, parameters, (rule.noted, *block(rule.scope, rule.parts[-1])))
        runs[rule.name] = c.Do(rule.site, routine, parameters)
    earlier = _sequence(rules)
    by_name = {rule.name: rule for rule in rules}
    order = [by_name[rule] for rule in _file_order(earlier)]
    turns = {rule.name: build.when(rule.site, flags[rule.name], runs[rule.name]) for rule in order}
    pairs = {} if ordered else _rival_pairs(names, order, runs, earlier)
    trials = orders.trials(pairs, turns, flags, earlier, runs)
    return c.Routine(name, parameters, (*own, *reading, *trials, *chain(*turns.values())))


def _rival_pairs(
    names: Names, order: list[Rule], runs: Mapping[str, c.Do], earlier: Mapping[str, set[str]]
) -> dict[tuple[str, str], Check]:
    """The rules that may change places and touch the same state, with the check on each pair."""
    above, pairs = overriders(order), {}
    for rule, later in combinations(order, 2):
        a, b = rule.name, later.name
        fixed = a in earlier[b] or a in above[b] or b in above[a]
        if not fixed and effects(runs[a]).conflicts_with(effects(runs[b])):
            names.meter.pair(later.declaration.origin.span)
            pairs[a, b] = Check("order", rule.site, (later.site,))
    return pairs


def typed_rules(
    names: Names, declared: list[Declaration], parameters: tuple[c.Local, ...], ruling: str
) -> list[Rule]:
    if len(declared) > limits.CHAIN:
        message = f"The rules of one ruling, one event or the endings are past the limit of {limits.CHAIN}."
        raise refusal(declared[limits.CHAIN].origin.span, message, "Look the cases up in a `const` table.")
    rules: list[Rule] = []
    cancellers = cancelling.cancellers_of(names, declared)
    for declaration in (*declared, *cancellers):
        names.note_use(declaration.name)
        parts = declaration.syntax.parts
        scope = Scope(names, (declaration.name, ruling) if ruling else (declaration.name,))
        if declaration.kind != "ending":
            subject, *given = (
                cancelling.subject(declaration) if declaration in cancellers else parts[2]
            ).parts
            if given and len(given) != len(parameters):
                form = call_form(subject.text, parameters)
                count = "1 parameter" if len(parameters) == 1 else f"{len(parameters)} parameters"
                raise refusal(subject.span, f"`{subject.text}` has {count}.", f"Write `{form}`.")
            for name, parameter in zip(given, parameters, strict=False):
                scope = scope.binding(name, parameter)
        elif winners := declaration.syntax.part("winners"):
            scope = scope.with_local(winners.parts[0], seats.required(names, winners, "`win for`").type)[0]
        condition: c.Expr = build.TRUE
        with names.collecting(), names.inside(declaration.name):
            condition = Typer(scope).condition(parts[-2] if declaration.kind == "reaction" else parts[-1])
        rules.append(Rule(declaration, scope.site(declaration.syntax, "(rule)"), scope, condition))
    return _with_cancellers(rules[: len(declared)], rules[len(declared) :])


def _with_cancellers(rules: list[Rule], cancellers: list[Rule]) -> list[Rule]:
    against: dict[str, tuple[Rule, ...]] = {}
    for canceller in cancellers:
        linked = replace(canceller, cancellers=against.get(canceller.name, ()))
        for target in cancelling.targets(canceller.declaration):
            against[target.text] = (*against.get(target.text, ()), linked)
            canceller.scope.names.uses[target.text].add(canceller.name)
    return [replace(rule, cancellers=against.get(rule.name, ())) for rule in rules]


def survivors(rules: list[Rule]) -> tuple[list[c.Statement], dict[str, c.Expr]]:
    """Reads every `when`, and gives for each rule whether it applies and is not overridden."""
    body: list[c.Statement] = []
    applies: dict[str, c.Expr] = {}
    # A fault in any `when` stops play, so no canceller takes effect until all are read.
    holds = {rule.name: _kept(rule, rule.condition, body) for rule in (*rules, *_cancellers(rules))}
    for rule in rules:
        _applies(rule, holds, applies, body)
    above, flags = overriders(rules), dict(applies)
    for rule in (rule for rule in rules if above[rule.name]):
        beaten = build.either(*(applies[name] for name in sorted(above[rule.name])))
        flags[rule.name] = build.both(applies[rule.name], build.negate(beaten))
        overridden = c.Note(rule.site, Check("overridden", rule.site))
        body += build.when(rule.site, build.both(applies[rule.name], beaten), overridden)
    return body, flags


def _kept(rule: Rule, expr: c.Expr, body: list[c.Statement]) -> c.Expr:
    if isinstance(expr, c.Const):
        return expr
    body.append(c.Let(rule.site, local := c.Local(BOOL, rule.name), expr))
    return local


def _cancellers(rules: list[Rule]) -> list[Rule]:
    """All that cancel these rules or one another, in file order."""
    found: dict[str, Rule] = {}
    waiting = list(rules)
    while waiting:
        for canceller in waiting.pop().cancellers:
            if canceller.name not in found:
                found[canceller.name] = canceller
                waiting.append(canceller)
    declared = rules[0].scope.names.of_kind("cancel") if found else []
    return [found[declaration.name] for declaration in declared if declaration.name in found]


def _applies(
    rule: Rule, holds: dict[str, c.Expr], applies: dict[str, c.Expr], body: list[c.Statement]
) -> c.Expr:
    """Whether the rule's `when` holds and no rule cancels it. Each rule is worked out once."""
    if rule.name in applies:
        return applies[rule.name]
    applies[rule.name] = holds[rule.name]
    for canceller in rule.cancellers:
        cancels = _applies(canceller, holds, applies, body)
        overridden = c.Note(rule.site, Check("overridden", rule.site))
        body += build.when(rule.site, build.both(holds[rule.name], cancels), canceller.noted, overridden)
        applies[rule.name] = _kept(rule, build.both(applies[rule.name], build.negate(cancels)), body)
    return applies[rule.name]


def overriders(rules: list[Rule]) -> dict[str, set[str]]:
    def pairs(rule: Rule) -> list[tuple[Syntax, bool]]:
        return [(name, False) for name in parts_of(rule.parts[1])]

    return _closure(rules, pairs, "override")


def _sequence(rules: list[Rule]) -> dict[str, set[str]]:
    def pairs(rule: Rule) -> list[tuple[Syntax, bool]]:
        return [(name, part.kind == "after") for part in rule.parts[3].parts for name in part.parts[0].parts]

    return _closure(rules, pairs, "come before")


def _closure(
    rules: list[Rule], pairs: Callable[[Rule], list[tuple[Syntax, bool]]], verb: str
) -> dict[str, set[str]]:
    """For each rule, all that precede it. `pairs` gives those that one names, and whether they precede."""
    ahead: dict[str, set[str]] = {rule.name: set() for rule in rules}
    for rule in rules:
        for other, precedes in pairs(rule):
            if other.text not in ahead:
                message = (
                    f"`{other.text}` is not a rule of the same ruling, event or endings as `{rule.name}`."
                )
                raise refusal(
                    other.span, message, did_you_mean(other.text, ahead, "Name one of its fellows.")
                )
            first, second = (other.text, rule.name) if precedes else (rule.name, other.text)
            ahead[second].add(first)
    try:
        for name in list(TopologicalSorter(ahead).static_order()):
            ahead[name] = ahead[name].union(*(ahead[other] for other in ahead[name]))
    except CycleError as error:
        circle = error.args[1]
        span = next(rule for rule in rules if rule.name in circle).declaration.origin.span
        message = f"These rules {verb} one another in a circle: {' -> '.join(circle)}."
        raise refusal(span, message, "Remove one link of the circle.") from None
    return ahead


def _file_order(earlier: dict[str, set[str]]) -> list[str]:
    """Always the first rule in the file that nothing has to precede."""
    places = {name: place for place, name in enumerate(earlier)}
    sorter, ready, order = TopologicalSorter(earlier), list[tuple[int, str]](), []
    sorter.prepare()
    while sorter.is_active():
        for name in sorter.get_ready():
            heappush(ready, (places[name], name))
        order.append(heappop(ready)[1])
        sorter.done(order[-1])
    return order
