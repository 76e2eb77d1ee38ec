"""Lowering the endings to one routine, which gives the status of a position."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ruleslawyer.errors import refusal
from ruleslawyer.front.names import Names
from ruleslawyer.front.rules import Rule, decide, overriders, survivors, typed_rules
from ruleslawyer.front.statements import NOT_RELAXED
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import ENDED, Seats
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import BOOL

_PLAYING = build.compare(build.read(ENDED), "==", build.number(c.PLAYING))


class Endings(NamedTuple):
    routine: c.Routine
    wins: tuple[c.Expr, ...]  # the conditions of the rules that give WON
    losses: tuple[c.Expr, ...]
    winner: c.Routine | None = None
    tests: Mapping[str, c.Routine] = {}


def endings(names: Names) -> Endings:
    rules = typed_rules(names, names.of_kind("ending"), (), "")
    site = names.site((), rules[0].declaration.origin.span if rules else names.sites[0].span, "(endings)")
    return _opposed(names, names.seats, site, rules) if names.seats else _together(site, rules)


def _is_win(rule: Rule) -> bool:
    return rule.parts[2].word == "win"


def _routine(site: int, status: c.Local, body: Sequence[c.Statement]) -> c.Routine:
    unless_ended = build.when(site, _PLAYING, *body)
    return c.Routine("(endings)", (), (c.Let(site, status, build.read(ENDED)), *unless_ended), status)


def _together(site: int, rules: list[Rule]) -> Endings:
    rules = [r if _is_win(r) else replace(r, condition=build.both(NOT_RELAXED, r.condition)) for r in rules]
    body, flags = survivors(rules)
    status = c.Local(ENDED.type, "status")
    cases = [(rule, build.number(c.WON if _is_win(rule) else c.LOST)) for rule in rules]
    body += decide(site, status, cases, flags, needed=False)
    wins = tuple(build.both(rule.condition, rule.is_spared) for rule in rules if _is_win(rule))
    losses = tuple(build.both(rule.condition, rule.is_spared) for rule in rules if not _is_win(rule))
    return Endings(_routine(site, status, body), wins, losses)


def _opposed(names: Names, seats: Seats, site: int, rules: list[Rule]) -> Endings:
    """Each ending names a set of winners, held as one bit for each seat. A draw names the empty set."""
    each = [build.constant(seats.type.sort, seat) for seat in seats.type.values]
    tests = {rule.name: _test(seats, rule) for rule in rules if _is_win(rule)}
    conditions = {rule.name: rule.condition for rule in rules}
    named: dict[str, list[c.Local]] = {rule.name: [] for rule in rules}
    body: list[c.Statement] = []
    for place, rule in enumerate(rules):
        if _is_win(rule):
            calls = [c.Call(BOOL, tests[rule.name], (seat,)) for seat in each]
            conditions[rule.name], named[rule.name] = (
                build.either(*calls),
                [c.Local(BOOL, "wins") for _ in each],
            )
            body += [
                c.Let(rule.site, local, call) for local, call in zip(named[rule.name], calls, strict=True)
            ]
            rules[place] = replace(rule, condition=build.either(*named[rule.name]))
        elif winners := rule.declaration.syntax.part("winners"):
            names.note(refusal(winners.span, "`lose` ends the game with no winner.", "Say who wins instead."))
    reading, flags = survivors(rules)
    cases = [(rule, _weighed(named[rule.name], 2)) for rule in rules]
    agreed = c.Local(build.joint_type([build.number(0), *(bits for _, bits in cases)]), "winners")
    body += [*reading, *decide(site, agreed, cases, flags, needed=False)]
    for rule in rules:
        if len(named[rule.name]) > 1 and not _is_shared(rule):
            several = build.compare(_weighed(named[rule.name], 1), ">", build.number(1))
            body += build.when(
                site, build.both(flags[rule.name], several), c.Note(rule.site, Check("tie", rule.site))
            )
    status = c.Local(ENDED.type, "status")
    body += build.when(site, build.either(*flags.values()), c.Let(site, status, build.number(c.WON)))
    conditions = {rule.name: build.both(conditions[rule.name], rule.is_spared) for rule in rules}
    winner = _winner(seats, tests, conditions, rules)
    return Endings(_routine(site, status, body), tuple(conditions.values()), (), winner, tests)


def _test(seats: Seats, rule: Rule) -> c.Routine:
    """Whether the rule names a seat."""
    if not rule.scope.locals:
        span, mend = rule.parts[2].span, "Write `win for p when …`, with `p` in the condition."
        raise refusal(span, "With seats, a win has to say whose it is.", mend)
    [seat] = rule.scope.locals.values()
    assert isinstance(seat, c.Local)
    return c.Routine(rule.name, (seat,), (), build.both(c.Call(BOOL, seats.seated, (seat,)), rule.condition))


def _is_shared(rule: Rule) -> bool:
    winners = rule.declaration.syntax.part("winners")
    return bool(winners and winners.parts[1])


def _weighed(named: Sequence[c.Expr], base: int) -> c.Expr:
    terms = [build.cases([wins], [build.number(base**n), build.number(0)]) for n, wins in enumerate(named)]
    return build.total(terms, [1] * len(terms))


def _winner(
    seats: Seats,
    tests: Mapping[str, c.Routine],
    conditions: Mapping[str, c.Expr],
    rules: list[Rule],
) -> c.Routine:
    seat, above = c.Local(seats.type, "seat"), overriders(rules)
    standing = (
        build.both(
            c.Call(BOOL, tests[rule.name], (seat,)),
            rule.is_spared,
            *(build.negate(conditions[name]) for name in sorted(above[rule.name])),
        )
        for rule in rules
        if rule.name in tests
    )
    declared = build.compare(build.read(seats.declared), "==", seat)
    return c.Routine("(wins)", (seat,), (), build.cases([_PLAYING], [build.either(*standing), declared]))
