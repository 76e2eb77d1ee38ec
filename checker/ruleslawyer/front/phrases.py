"""`phrase` lines: an author's words for a state, a move or a value. They have no bearing on play."""

from collections.abc import Mapping, Sequence

from ruleslawyer.errors import RulesError, did_you_mean, refusal
from ruleslawyer.front.names import BoardTables, Names, Rows
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.model.parts import BLANK, Phrase

_PICKS = ("select", "choose", "roll", "pool", "draw", "draw_card")


def phrases(names: Names) -> dict[str, Phrase]:
    """Of two phrases for one name the later wins, so a legend can reword its base."""
    declared = {d.name: d.syntax for d in (*names.declarations.values(), *names.sources.moves())}
    for flow in names.of_kind("flow"):
        declared = {x.parts[0].text: x for x in flow.syntax.walk() if x.kind == "step"} | declared
    found: dict[str, Phrase] = {}
    for line in names.of_kind("phrase"):
        with names.collecting(), names.inside("(declared)"):
            target, blanks, text, otherwise = line.syntax.parts
            try:
                keys = _keys(names, declared, target)
                given = _blanks(names, declared, keys[0], blanks)
                for words in filter(None, (text, otherwise)):
                    _require_known(words, given)
            except RulesError:
                if _is_outdated(names, target):
                    continue
                raise
            found |= dict.fromkeys(keys, Phrase(given, text.text, otherwise.text if otherwise else None))
    return found


def _is_outdated(names: Names, target: Syntax) -> bool:
    """Another file has rewritten what the phrase is for, and its author cannot mend an imported phrase."""
    return names.sources.amended_in.get(target.parts[0].text, target.span.file) != target.span.file


def _keys(names: Names, declared: Mapping[str, Syntax], target: Syntax) -> list[str]:
    name, *members = (part.text for part in target.parts)
    values = [f"{sort.name}.{name}" for sort in names.sorts_of(name)]
    if not members and (name in declared or values):
        return [name] if name in declared else values
    if name not in declared:
        mend = did_you_mean(name, [*declared, *names.values], "Name a state, an action, a rule or a value.")
        raise refusal(target.span, f"`{name}` is not declared.", mend)
    known = _members(names, name, declared[name])
    if members[0] not in known:
        mend = did_you_mean(members[0], known, "After the dot comes a value, a column, a roll or a choice.")
        raise refusal(target.span, f"`{name}` has no `{members[0]}`.", mend)
    return [f"{name}.{members[0]}"]


def _members(names: Names, name: str, node: Syntax) -> list[str]:
    known = [x.parts[0].text for x in node.walk() if x.kind in _PICKS]
    known += [x.name.removeprefix(f"{name}.") for x in names.variables if x.name.startswith(f"{name}.")]
    known += [
        x for x, sorts in (*names.values.items(), *names.row_names.items()) if name in (s.name for s in sorts)
    ]
    if node.kind in ("board", "table") and isinstance(
        rows := names.entity(name, node.span), BoardTables | Rows
    ):
        known += rows.columns
    return known


def _blanks(
    names: Names, declared: Mapping[str, Syntax], key: str, written: Syntax | None
) -> tuple[str, ...]:
    """A declaration's own names for its parameters serve unless others are written."""
    node, given = declared.get(key), tuple(part.text for part in parts_of(written))
    own = parts_of(node.part("parameters") or node.part("indices")) if node else None
    table = f"{key}.size" if key in names.places else key  # a place's own table has an index for the card
    count = next(
        (len(x.indices) for x in names.variables if x.name == table), None if own is None else len(own)
    )
    if written and count is not None and count != len(given):
        raise refusal(written.span, f"`{key}` takes {count or 'no'} names in brackets.", "Give one for each.")
    return given or tuple(x.parts[0].text for x in own or () if x.kind == "parameter")


def _require_known(words: Syntax, blanks: Sequence[str]) -> None:
    for blank in BLANK.findall(words.text):
        if blank and blank not in blanks:
            mend = 'Name it in brackets, as in `phrase gold[h] "{h} has {} gold"`.'
            raise refusal(words.span, f"`{{{blank}}}` stands for nothing.", did_you_mean(blank, blanks, mend))
