"""Bringing the links in a user's files up to date. Every other byte stays as it is."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.text import encoding_of
from ruleslawyer.model.game import Game
from ruleslawyer.rulebook.links import SourceLink
from ruleslawyer.rulebook.text import Rulebook, written

_STRETCH = r"[0-9]+(?:\s*\.\.\s*[0-9]+)?"
_LINK = re.compile(
    rf"""(?>"(?:[^"\\]|\\.)*"|["“”„](?:[^"“”\\]|\\.)*["“”]|[^"\#])*?\blines\s+
         (?P<lines>{_STRETCH}(?:\s*,\s*{_STRETCH})*)(?P<mark>\s*mark\s*"[^"]*")?""",
    re.VERBOSE,
)


def by_file(game: Game, links: Iterable[SourceLink]) -> dict[Path, list[SourceLink]]:
    """The links by the real place of their files."""
    found: dict[Path, list[SourceLink]] = {}
    for link in links:
        path = Path(link.file).resolve()
        if str(path) not in game.files:
            path = _built_in_folder() / link.file.removeprefix("rules/")
        found.setdefault(path, []).append(link)
    return found


def why_left(game: Game, path: Path, outside: bool) -> str:
    """Why a file is not to be written, if so. Other games may share what lies outside the game's folder."""
    main, built_in = Path(game.files[0]), _built_in_folder()
    if path.is_relative_to(built_in) and not main.is_relative_to(built_in):
        return "it is built in"
    if outside or path.is_relative_to(main.parent):
        return ""
    return "it is outside the game's folder, and --write-outside is not given"


def _built_in_folder() -> Path:
    return Path(str(files("ruleslawyer.rules"))).resolve()


def updated(path: Path, links: Sequence[SourceLink], book: Rulebook) -> bytes:
    """The file's content, with the `moved` among these links renumbered and the others marked afresh."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise refusal(Span(str(path)), f"Cannot read this file: {error.strerror}.") from None
    if (encoding := encoding_of(data)) is None:
        raise refusal(Span(str(path)), "This is no longer text, so nothing was written.")
    pieces = re.split(r"(\r{0,2}\n|\r)", data.decode(encoding))  # the line ends of `read_text`
    for link in links:
        place = 2 * (link.line_number - 1)
        line = pieces[place] if place < len(pieces) else ""
        found = _LINK.match(line)
        if not found or _numbers(found["lines"]) != link.lines:
            span = Span(link.file, link.line_number, 1)
            raise refusal(span, "The link is no longer here, so nothing was written.", "Run this again.")
        if link.state == "moved":
            rest = line[found.end("lines") :]
            if (
                link.has_short_mark and book.short_mark(link.now) != link.mark
            ):  # its lines break elsewhere now
                rest = f' mark "{book.mark(link.now)}"{line[found.end() :]}'
            pieces[place] = line[: found.start("lines")] + written(link.now) + rest
        else:
            pieces[place] = f'{line[: found.end("lines")]} mark "{link.mark_now}"{line[found.end() :]}'
    return "".join(pieces).encode(encoding)


def _numbers(text: str) -> tuple[tuple[int, int], ...]:
    stretches = (stretch.split("..") for stretch in text.split(","))
    return tuple((int(ends[0]), int(ends[-1])) for ends in stretches)
