"""Bringing the links in a user's files up to date. Every other byte stays as it is."""

import codecs
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

from ruleslawyer.errors import Span, refusal
from ruleslawyer.model.game import Game
from ruleslawyer.rulebook.links import SourceLink
from ruleslawyer.rulebook.text import written

_STRETCH = r"[0-9]+(?:\s*\.\.\s*[0-9]+)?"
_LINK = re.compile(
    rf"""(?:"(?:[^"\\]|\\.)*"|[^"\#])*?\blines\s+
         (?P<lines>{_STRETCH}(?:\s*,\s*{_STRETCH})*)(?P<mark>\s*mark\s*"[^"]*")?""",
    re.VERBOSE,
)
_WIDE = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def by_file(game: Game, links: Iterable[SourceLink]) -> dict[Path, list[SourceLink]]:
    """Those of the links that stand in the user's own files."""
    found: dict[Path, list[SourceLink]] = {}
    for link in links:
        if path := _own_file(game, link.file):
            found.setdefault(path, []).append(link)
    return found


def _own_file(game: Game, shown: str) -> Path | None:
    """A built-in file is the user's own only where the game itself is a built-in."""
    root, path = Path(str(files("ruleslawyer.rules"))).resolve(), Path(shown).resolve()
    if str(path) not in game.files:
        path = root / shown.removeprefix("rules/")
    return None if path.is_relative_to(root) and not Path(game.files[0]).is_relative_to(root) else path


def updated(path: Path, links: Sequence[SourceLink]) -> bytes:
    """The file's content, with the `unmarked` among these links marked and the `moved` renumbered."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise refusal(Span(str(path)), f"Cannot read this file: {error.strerror}.") from None
    encoding, errors = _lossless(data)
    pieces = re.split(r"(\r{0,2}\n|\r)", data.decode(encoding, errors))  # the line ends of `read_text`
    for link in links:
        place = 2 * (link.line_number - 1)
        line = pieces[place] if place < len(pieces) else ""
        found = _LINK.match(line)
        if not found or _numbers(found["lines"]) != link.lines:
            span = Span(link.file, link.line_number, 1)
            raise refusal(span, "The link is no longer here, so nothing was written.", "Run this again.")
        if link.state == "moved":
            pieces[place] = line[: found.start("lines")] + written(link.now) + line[found.end("lines") :]
        else:
            pieces[place] = f'{line[: found.end("lines")]} mark "{link.mark_now}"{line[found.end() :]}'
    return "".join(pieces).encode(encoding, errors)


def _lossless(data: bytes) -> tuple[str, str]:
    """An encoding, with its handling of errors, that gives these bytes back and can write a link."""
    wide = next((name for start, name in _WIDE.items() if data.startswith(start)), "")
    if not wide and b"\0" in data:
        wide = "utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"
    return (wide, "surrogatepass") if wide else ("utf-8", "surrogateescape")


def _numbers(text: str) -> tuple[tuple[int, int], ...]:
    stretches = (stretch.split("..") for stretch in text.split(","))
    return tuple((int(ends[0]), int(ends[-1])) for ends in stretches)
