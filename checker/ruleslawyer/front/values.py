"""Typing a value's name, bare or in quotes: that of an enum's value, of a row, or of text in a column."""

from ruleslawyer.errors import did_you_mean, refusal
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.spelling import Spellings
from ruleslawyer.model.types import TRUTH, Sort


def as_written(label: str) -> str:
    return label if label.isidentifier() else '"' + label.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spelt_as(names: Names, node: Syntax, label: str, like: Sort | None) -> c.Expr | None:
    """The value that has exactly this name. Where the context does not tell, an enum goes before a file."""
    sorts = names.values.get(label) or names.row_names.get(label, [])
    if like and like != TRUTH and label in like.labels:
        sorts = [like]
    if len(sorts) > 1:
        message = f"`{label}` is a value of {' and of '.join(sort.name for sort in sorts)}."
        raise refusal(node.span, message, f"Say which, as in `{sorts[0].name}.{as_written(label)}`.")
    return _value(names, sorts[0], sorts[0].labels.index(label)) if sorts else None


def in_quotes(names: Names, node: Syntax, like: Sort | None) -> c.Expr:
    """Where the context tells its type, capitals, accents and stops may differ."""
    label = " ".join(node.text.split())
    if like and like != TRUTH and like.labels:
        names.meter.step(node.span, len(like.labels))
        if (place := Spellings(like.labels).place(label)) is not None:
            return _value(names, like, place)
        mend = did_you_mean(label, like.labels, f"Use one of: {', '.join(like.labels[:12])}.")
        raise refusal(node.span, f"`{label}` is not a value of {like.name}.", mend)
    if value := spelt_as(names, node, label, None):
        return value
    otherwise = "Quotes hold the name of a value. Text from a column has to be compared with that column."
    mend = did_you_mean(label, [*names.values, *names.row_names], otherwise)
    raise refusal(node.span, f"No value is called `{label}` here.", mend)


def _value(names: Names, sort: Sort, place: int) -> c.Expr:
    names.note_use(sort.name.partition(".")[0])
    return build.constant(sort, place)
