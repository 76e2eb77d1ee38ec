"""Renaming. The edit is tried on a copy of every game that it touches before the editor gets it."""

from pathlib import Path

from ruleslawyer.api import Rules
from ruleslawyer.editor.completion import BUILT_IN
from ruleslawyer.editor.documents import Document, Place, words_of
from ruleslawyer.editor.index import Index, index_for
from ruleslawyer.editor.mentions import Symbol
from ruleslawyer.editor.project import Project, is_built_in
from ruleslawyer.errors import RulesError
from ruleslawyer.explain.citations import number_of
from ruleslawyer.front.syntax_errors import RESERVED
from ruleslawyer.front.text import plain


class Refused(Exception):
    """Its text tells the user why."""


def renamable(project: Project, path: Path, line: int, column: int) -> tuple[Place, Symbol, Index]:
    if not (found := index_for(project, path).at(path, line, column)):
        raise Refused("There is no name here that the rules declare.")
    place, (symbol, *_) = found
    # The file that declares it may be part of more games than this one is.
    index = index_for(project, index_for(project, path).definitions[symbol][0].place.path)
    if place not in index.meanings:
        index = index_for(project, path)
    if index.definitions[symbol][0].kind == "column":
        raise Refused(f"`{symbol.name}` is a column, whose name says what to read from the data file.")
    for other in index.places(symbol):
        if is_built_in(other.path):
            raise Refused(f"`{symbol.name}` belongs to the built-in rules, in {other.path.name}.")
        if len(index.meanings[other]) > 1:
            owners = " and ".join(f"`{x.owner}`" for x in index.meanings[other])
            raise Refused(
                f"{owners} each have a `{symbol.name}`, and {other.path.name}:{other.line} may mean either. "
                f"Write `{symbol.owner}.{symbol.name}` wherever that one is meant."
            )
    return place, symbol, index


def rename(project: Project, path: Path, line: int, column: int, new: str) -> list[Place]:
    """The places at which to write `new`."""
    _, symbol, index = renamable(project, path, line, column)
    if (new := plain(new)) == symbol.name:
        return []
    if [(word.kind, word.text) for word in words_of(new)] != [("NAME", new)] or new in RESERVED:
        raise Refused(f"`{new}` cannot be a name. Use letters, digits and `_`, and start with a letter.")
    if _is_taken(index, symbol, new):
        raise Refused(f"`{new}` is in use already.")
    places = index.places(symbol)
    edited = {file: _edited(project[file], places, new) for file in {place.path for place in places}}
    after = Project({**project.opened, **edited}, project.folders)
    for main in dict.fromkeys(main for file in sorted(edited) for main in project.mains(file)):
        _try(project, after, main, symbol, new)
    if any(_shape(document) != _shape(project[file]) for file, document in edited.items()):
        raise Refused(f"`{new}` would be read as a keyword.")
    return places


def _is_taken(index: Index, symbol: Symbol, new: str) -> bool:
    others = [x for x in index.definitions if x.name == new]
    if symbol.space in ("ask", "erratum"):
        return any(x.space == symbol.space for x in others) or new == "all"
    if symbol.space == "local":
        others = [x for x in others if x.space != "local" or x.owner == symbol.owner]
    is_undeclared = new in index.words and all(x.name != new for x in index.definitions)
    return new in BUILT_IN or is_undeclared or any(x.space not in ("ask", "erratum") for x in others)


def _edited(document: Document, places: list[Place], new: str) -> Document:
    lines = list(document.lines)
    for place in sorted((place for place in places if place.path == document.path), reverse=True):
        text = lines[place.line - 1]
        lines[place.line - 1] = text[: place.start - 1] + new + text[place.end - 1 :]
    return Document(document.path, "\n".join(lines))


def _shape(document: Document) -> list[str]:
    return [node.kind for declaration in document.declarations for node in declaration.walk()]


def _try(before: Project, after: Project, main: Path, symbol: Symbol, new: str) -> None:
    try:
        old = before.load(main)
    except RulesError as error:
        raise Refused(f"Mend the game's errors first. {_first(error)}") from None
    if symbol.space != "local" and (rows := {symbol.name, new} & old.names.row_names.keys()):
        raise Refused(f"`{min(rows)}` is also the name of a row in a data file.")
    if symbol.space == "member" and any(x.expect == symbol.name for x in old.saved.values()):
        raise Refused(f"A saved question expects `{symbol.name}`. Take out its `expect` first.")
    try:
        renamed = after.load(main)
    except RulesError as error:
        raise Refused(f"This would break the game. {_first(error)}") from None
    if renamed.request.note != old.request.note and not old.request.note:
        raise Refused("This would no longer fit the built-in rules.")
    if lost := old.game.accepted.keys() & (_numbers(old) - _numbers(renamed)):
        raise Refused(f'This would renumber the finding of `accept "{min(lost)}"`. Take that line out first.')
    for was, now in zip(old.game.errata, renamed.game.errata, strict=True):
        is_touched = symbol.name in was.origin.text or symbol.owner in was.changes
        if is_touched and (why := _fault(after, main, now.name)) and not _fault(before, main, was.name):
            raise Refused(f"This would break the erratum `{was.name}`. {why}")


def _numbers(rules: Rules) -> set[str]:
    return {number_of(rules.game, check) for check in rules.game.checks}


def _fault(project: Project, main: Path, erratum: str) -> str:
    try:
        project.load(main, [erratum])
    except RulesError as error:
        return _first(error)
    return ""


def _first(error: RulesError) -> str:
    problem = error.problems[0]
    return f"{Path(problem.span.file).name}:{problem.span.line}: {problem.message}"
