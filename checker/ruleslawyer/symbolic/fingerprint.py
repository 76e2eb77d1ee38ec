"""Digests of terms that are the same in every process."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term


class _Digested:
    def __contains__(self, term: object) -> bool:
        return isinstance(term, Term) and bool(term.digest)


def fingerprint(roots: Sequence[Term], context: str = "") -> str:
    """A SHA-256 digest, in hex, of the terms in their order and of any text that goes with them."""
    for term in t.below(roots, _Digested()):
        term.digest = _digest(f"{term.op} {term.low:d} {term.high:d} {_data(term)}", term.args)
    return _digest(context, roots).hex()


def _digest(text: str, parts: Sequence[Term]) -> bytes:
    return sha256(f"{len(parts)} {text}".encode() + b"".join([part.digest for part in parts])).digest()


def _data(term: Term) -> str:
    if term.op == "add":
        constant, factors = term.data
        return _listed([constant, *factors])
    if term.op == "var":
        name, members = term.data
        # A range and a tuple of the same numbers make two variables.
        return f"{name!r} by {members.step}" if isinstance(members, range) else f"{name!r} {_listed(members)}"
    return ""


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(f"{number:d}" for number in numbers)
