"""`ruleslawyer coverage`"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ruleslawyer.cli.console import show, show_json, tell
from ruleslawyer.cli.options import Commands, add_details, add_effort, add_json, add_target, rules_of
from ruleslawyer.cli.terminal import section
from ruleslawyer.cli.text import read_source
from ruleslawyer.errors import Span, refusal
from ruleslawyer.explain.words import counted
from ruleslawyer.model.game import Game
from ruleslawyer.rulebook import marks
from ruleslawyer.rulebook.coverage import LEFT_OUT, STORY, TRANSCRIBED, UNACCOUNTED, Coverage, coverage
from ruleslawyer.rulebook.links import SourceLink
from ruleslawyer.rulebook.text import Rulebook, cited_pages, written
from ruleslawyer.storage import files

_EXCERPT = 96
_WITHOUT_REPAIRS = ("write_marks", "write_moves", "write_outside", "renew_marks")
_WITH_REPAIRS = ("details", "effort", "timeout", "engine", "workers")


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("coverage", help="show what accounts for each passage of the rulebook")
    add_target(parser)
    parser.add_argument("--source", metavar="FILE", help="the rulebook, as PDF, Word or plain text")
    parser.add_argument(
        "--repairs", action="store_true", help="list the guards, clamps and fallbacks that keep a fault away"
    )
    parser.add_argument(
        "--skip",
        action="append",
        default=[],
        metavar="PATTERN",
        help="ignore the links in these .rules files, which transcribe another text",
    )
    parser.add_argument("--write-marks", action="store_true", help="add the fingerprints that are missing")
    parser.add_argument("--write-moves", action="store_true", help="renumber the links whose text has moved")
    parser.add_argument("--renew-marks", action="store_true", help="make short marks survive a new export")
    parser.add_argument(
        "--write-outside", action="store_true", help="let these write to imports outside the game's folder"
    )
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    _refuse_misfits(options)
    options.skip = [pattern for pattern in options.skip if Path(pattern).parts]  # `match` refuses "" and "."
    if options.repairs:
        from ruleslawyer.cli import repairs  # it loads the engines

        return repairs.run(options)
    rules = rules_of(options)
    if rules.request.note:
        tell(rules.request.note)
    game, book = rules.game, read_source(options.source)
    found = _coverage(game, book, options.skip)
    states = []
    if options.write_marks:
        states.append("unmarked")
    if options.write_moves:
        states.append("moved")
    if states or options.renew_marks:
        if options.write_marks and (left := [link for link in found.stale if link.state not in states]):
            raise refusal(
                Span(left[0].file, left[0].line_number, 1),
                "This link is stale, so new marks might be of the wrong lines. Nothing was written.",
                "Run `coverage` without --write-marks, and mend the stale links first.",
            )
        renewed = [x for x in found.links if options.renew_marks and x.state == "good" and x.has_short_mark]
        _write(game, book, [x for x in found.links if x.state in states] + renewed, options.write_outside)
        found = _coverage(rules_of(options).game, book, options.skip)
    if options.json:
        show_json(found.to_json())
    else:
        show("\n".join([f"{game.title} against {found.source}", "", *_told(found, book)]))
    return found.exit_status


def _refuse_misfits(options: argparse.Namespace) -> None:
    if not options.source and not options.repairs:
        raise refusal(Span("--source"), "The rulebook's text is required.", "Give `--source FILE`.")
    for name in _WITHOUT_REPAIRS if options.repairs else _WITH_REPAIRS:
        if getattr(options, name):
            message = f"This {'does not go' if options.repairs else 'goes only'} with --repairs."
            raise refusal(Span(f"--{name.replace('_', '-')}"), message)


def _write(game: Game, book: Rulebook, links: list[SourceLink], outside: bool) -> None:
    found = marks.by_file(game, links)
    left = {path: why for path in found if (why := marks.why_left(game, path, outside))}
    wanted = {path: its for path, its in found.items() if path not in left}
    files.replace({path: marks.updated(path, its, book) for path, its in wanted.items()})
    tell(f"Wrote {counted(sum(map(len, wanted.values())), 'link')} in {counted(len(wanted), 'file')}.")
    for path, its in wanted.items():
        tell(f"  {_shown(path)}: {counted(len(its), 'link')}")
    for path, why in left.items():
        tell(f"Did not write {counted(len(found[path]), 'link')} in {_shown(path)}: {why}.")


def _shown(path: Path) -> Path:
    here = Path().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _coverage(game: Game, book: Rulebook, skipped: list[str]) -> Coverage:
    kept = (h for h in game.headings if not any(map(Path(h.span.file).match, skipped)))
    return coverage(kept, book)


def _told(found: Coverage, book: Rulebook) -> Iterator[str]:
    places: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for passage in found.passages:
        places.setdefault((passage.status, passage.by), []).append((passage.first, passage.last))
    for wanted in (TRANSCRIBED, STORY, LEFT_OUT):
        rows = [
            (by, written(tuple(lines)) + _on(book.pages(tuple(lines))))
            for (status, by), lines in places.items()
            if status == wanted
        ]
        yield from section(
            wanted.capitalize(), (f"  {lines}: {by}" if by else f"  {lines}" for by, lines in rows)
        )
    yield from section("Unaccounted for", _unaccounted(found))
    yield from section("Links that no longer fit", map(_stale, found.stale))
    if unmarked := sum(link.state == "unmarked" for link in found.links):
        yield f"Links without a mark, which cannot notice a change: {unmarked}. --write-marks adds them."
    if book.paragraphs and any(link.state == "changed" and link.has_short_mark for link in found.links):
        yield "Short marks depend on line breaks. Run --renew-marks with the text that they were made from."
    counts = ", ".join(f"{count} {status}" for status, count in found.counts.items())
    yield f"Lines: {counts} for. Links: {len(found.links)}, of which {len(found.stale)} stale."


def _unaccounted(found: Coverage) -> Iterator[str]:
    for passage in found.passages:
        if passage.status == UNACCOUNTED:
            yield f"  lines {written(((passage.first, passage.last),))}{_on(passage.pages)}"
            yield from (f"      {_excerpt(line)}" for line in passage.text)


def _on(pages: tuple[int, ...]) -> str:
    return f" ({cited_pages(pages)})" if pages else ""


def _excerpt(line: str) -> str:
    return f"{line[:_EXCERPT]}..." if len(line) > _EXCERPT else line


def _stale(link: SourceLink) -> str:
    now = written(link.now) + _on(link.pages)
    fault = {
        "moved": f"the text has moved to lines {now}, which --write-moves puts in",
        "changed": f'the text has changed; once the rules match it, write mark "{link.mark_now}"',
        "empty": "there is no such text",
    }[link.state]
    return f"  {link.file}:{link.line_number}: {link.kind} lines {written(link.lines)}: {fault}."
