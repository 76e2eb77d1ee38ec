"""What the cells and titles of a data file mean, whichever its format."""

import re
from collections.abc import Container, Iterable
from typing import Any

from ruleslawyer.model.spelling import gist

THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([.,][0-9]{3})+")
_NUMBER = re.compile(r"[-+]?[0-9]{0,18}\.?[0-9]{1,20}([eE][-+]?[0-9]{1,2})?")
_AMOUNT = re.compile(r"(?:[$€£¥] ?)?([-+]?[0-9]{1,18})(?:[.,]00?)?(?: ?[$€£¥])?")
_BLANKS = ("", "-", "–", "—", "none", "null", "n/a")
_TRUTHS = {"true": True, "false": False, "yes": True, "no": False}
_MARKS = dict.fromkeys(("1", "x", "y", "✓", "✔", "ja", "wahr", "oui", "vrai"), True)
_MARKS |= dict.fromkeys(("0", "n", "nein", "falsch", "non", "faux"), False)


def suggests_links(title: str) -> bool:
    stems = "neig|nbr|adj|link|connect|edge|exit|border|route|road|path|nachbar|voisin|vecin"
    return re.search(rf"(?<![a-z])({stems})", title.lower()) is not None


def spelt_as_name(title: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", title.lower()))


def title_gist(title: str) -> str:
    return gist(spelt_as_name(title) or title)


def is_plural(word: str, name: str) -> bool:
    """Whether a key or a sheet is called after a table."""
    one = gist(name)
    return gist(word) in (one, f"{one}s", f"{one}es", f"{one[:-1]}ies")


def number(text: str) -> int | float | str:
    """A spreadsheet may write 3 as 3.0."""
    if not _NUMBER.fullmatch(text):
        return text
    if text.lstrip("+-").isdigit():
        return int(text)
    return int(value) if (value := float(text)).is_integer() else value


def tidy(text: str) -> str | None:
    """A line end in a cell is kept, since it may part the members of a list."""
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n")) or None


def text_of(cell: Any) -> str:
    return str(cell).lower() if isinstance(cell, bool) else " ".join(str(cell).split())


def name_of(cell: Any) -> str:
    """Space 3 is the same whether it is written 3, 03 or 3.0. Hex 3E1 and tile 1.10 stay as they are."""
    text = text_of(cell)
    return str(int(found[1])) if (found := re.fullmatch(r"(-?[0-9]{1,18})(\.00?)?", text)) else text


def is_blank(cell: Any) -> bool:
    return cell is None or isinstance(cell, str) and cell.lower() in _BLANKS


def scalar(cell: Any) -> Any:
    """Text as the number or truth value that it spells, if it does. `1.200` may be either of two numbers."""
    if not isinstance(cell, str) or THOUSANDS.fullmatch(cell):
        return cell
    if cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    text = cell.replace("\u2212", "-").replace("–", "-")
    if amount := _AMOUNT.fullmatch(text):
        return int(amount[1])
    return cell if re.fullmatch(r"[0-9]+[eE][0-9]+", text) or isinstance(n := number(text), str) else n


def is_numeric(cell: Any) -> bool:
    return (
        type(scalar(cell)) in (int, float) or re.fullmatch(r"-?[0-9][0-9.,' ]*%?", text_of(cell)) is not None
    )


def truth_of(cell: Any) -> bool | None:
    """In a column that is known to hold truth values."""
    return (_TRUTHS | _MARKS).get(name_of(cell).lower())


def members_of(cell: Any, known: Container[str] = ()) -> list[Any]:
    """The members of a list. A `known` name stays whole, and spaces part only numbers and known names."""
    if isinstance(cell, list):
        return [member for member in cell if member is not None]
    if not isinstance(cell, str) or text_of(cell) in known:
        return [] if cell is None else [cell]
    members: list[str] = []
    for piece in _pieces(re.split(r"[,;|\n]", cell.strip("[]{}"))):
        words = _pieces(re.split(r"[ /]", piece))
        are_apart = all(word in known or type(scalar(word)) is int for word in words)
        members += words if piece not in known and are_apart else [piece]
    return [member for member in members if member in known or not is_blank(member)]


def _pieces(texts: Iterable[str]) -> list[str]:
    return [re.sub(r"""^(['"])(.*)\1$""", r"\2", text.strip()) for text in texts if text.strip()]
