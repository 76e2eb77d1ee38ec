"""How messages speak of a piece of the rules."""

from collections.abc import Sequence

from ruleslawyer.front.parser import Syntax
from ruleslawyer.model import code as c
from ruleslawyer.model.types import TRUTH, Type


def quoted(node: Syntax) -> str:
    text = " ".join(node.written[:400].split())
    return f"`{text}`" if len(text) < 60 else f"`{text[:57]}...`"


def hazard(node: Syntax, what: str = "") -> c.Hazard:
    return c.Hazard(node.span, what or quoted(node))


def call_form(name: str, parameters: Sequence[c.Local]) -> str:
    return f"{name}({', '.join(p.name for p in parameters)})" if parameters else name


def described(type_: Type) -> str:
    sort = type_.sort
    one = f"a value of {sort.name}" if sort.labels and sort != TRUTH else sort.name
    return f"a set, each member {one}" if type_.is_set else one
