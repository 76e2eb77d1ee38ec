"""A publisher's errata and FAQ sheet: by card, the question, the old wording and the new."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleslawyer.explain.citations import citation
from ruleslawyer.model.game import Game
from ruleslawyer.report.contents import STALL, WINNER, Entry, Quoted, Report, Verification
from ruleslawyer.report.phrases import without_entry

GENERAL = "General"  # stands in for a card


class Item(NamedTuple):
    entry: Entry | None
    old: Sequence[Quoted]
    errata: Sequence[Verification]


def sheet(report: Report, game: Game) -> dict[str, list[Item]]:
    """Cards come in the order of the transcription."""
    headings = [origin.heading.title for origin in game.origins.values() if origin.heading]
    cards: dict[str, list[Item]] = {title: [] for title in (*headings, GENERAL)}
    for item in _items(report, game):
        changed = [rule.citation.card for rule in item.old if rule.citation.card]
        cards.setdefault(changed[0] if changed else GENERAL, []).append(item)
    return {title: items for title, items in cards.items() if items}


def _items(report: Report, game: Game) -> Iterator[Item]:
    changes = {erratum.name: erratum.changes for erratum in game.errata}
    for entry in report.entries:
        errata = [erratum for erratum in report.errata if erratum.name in entry.errata]
        if errata or entry.band in (WINNER, STALL):
            # The card that an erratum rewords comes first, and the item goes under it.
            changed = {name for erratum in errata for name in changes[erratum.name]}
            yield Item(entry, sorted(entry.rules, key=lambda rule: rule.citation.name not in changed), errata)
    for erratum in without_entry(report):
        names = [name for name in changes[erratum.name] if name in game.origins]
        yield Item(None, [Quoted(citation(game, name)) for name in names], [erratum])
