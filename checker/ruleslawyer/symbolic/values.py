"""How the language's values are written as terms: none is the number just below a type's lowest."""

from collections.abc import Sequence

from ruleslawyer.model.types import Type, Value, ascending
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

SetValue = dict[Value, Term]  # for each possible member, in order, whether it is one


def code(value: Value, type_: Type) -> int:
    return type_.low - 1 if value is None else int(value)


def decode(number: int, type_: Type) -> Value:
    return None if type_.optional and number == type_.low - 1 else type_.typed(number)


def encode(value: Value, type_: Type) -> Term:
    return t.const(code(value, type_))


def codes(type_: Type) -> Sequence[int]:
    if not type_.optional:
        return type_.members or range(1)
    if type_.contiguous:
        return range(type_.low - 1, type_.high + 1)
    return ascending((type_.low - 1, *type_.members))


def is_none(term: Term, type_: Type) -> Term:
    return t.eq(term, encode(None, type_)) if type_.optional else t.FALSE


def convert(term: Term, have: Type, wanted: Type) -> Term:
    if not have.optional or have.low == wanted.low:
        return term
    return t.ite(is_none(term, have), encode(None, wanted), t.narrow(term, have.low, have.high))


def equals(term: Term, type_: Type, value: Value) -> Term:
    if value is None:
        return is_none(term, type_)
    return t.eq(term, t.const(value)) if type_.members and value >= type_.low else t.FALSE


def possible(term: Term, members: Sequence[int]) -> Sequence[int]:
    """The members that lie within the term's bounds."""
    if isinstance(members, range):
        return range(max(members.start, term.low), min(members.stop, term.high + 1))
    return [member for member in members if term.low <= member <= term.high]


def merge_sets(condition: Term, then: SetValue, otherwise: SetValue) -> SetValue:
    members = sorted(then.keys() | otherwise.keys(), key=lambda value: (value is None, value))
    return {m: t.ite(condition, then.get(m, t.FALSE), otherwise.get(m, t.FALSE)) for m in members}
