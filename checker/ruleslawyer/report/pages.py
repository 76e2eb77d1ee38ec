"""Filling the templates. Whatever is put into one is escaped, unless a filter here has made it markup."""

import re
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ruleslawyer.api import Rules
from ruleslawyer.bench import Bench
from ruleslawyer.explain import summaries, words
from ruleslawyer.explain.phrasebook import Phrasebook, spaced
from ruleslawyer.explain.words import printable
from ruleslawyer.report import odds, phrases
from ruleslawyer.report.contents import Report
from ruleslawyer.report.drawing import Pieces
from ruleslawyer.report.maps import maps
from ruleslawyer.report.playing import Playing
from ruleslawyer.report.sheet import sheet
from ruleslawyer.simulation import charts

_NAME = re.compile(r"`([^`\n]+)`")
_JOINT = re.compile(r"(?<=[^\W_])_(?=[^\W_])")  # within a name; Markdown leaves it alone too
_MARKDOWN = re.compile(
    r"""(?P<cell>(?<=\w)\[[^\W_](?:[^\W_]|,\ |_(?=[^\W_]))*\](?![(\[]))  # gold[dwarf] is harmless
      | [\\`*\[\]<>&|~\#$@{}] | (?<![^\W_])_ | _(?![^\W_])
      | :(?=\S) | (?<=www)\.  # links that make themselves, and emoji""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^( ?)([-+=])|^( ?[0-9]+)([.)])(?= |$)")


def markdown(report: Report, rules: Rules, details: bool = False) -> str:
    def text(value: object) -> Markup:
        flat = re.sub(r"\s+", " ", printable(str(value)))
        escaped = _MARKDOWN.sub(lambda found: found["cell"] or f"\\{found[0]}", flat)
        return Markup(_LIST_MARK.sub(r"\1\3\\\2\4", escaped))

    def name(value: str) -> Markup:
        return text(value) if re.search(r"[`|]", value) else Markup(f"`{printable(value)}`")

    def fenced(code: str) -> Markup:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return Markup(f"{fence}\n{printable(code)}\n{fence}")

    page = _page("report.md", report, Phrasebook(rules.game), text, name, fenced=fenced, details=details)
    return page.rstrip() + "\n"


def html(report: Report, rules: Rules) -> str:
    def text(value: object) -> Markup:
        return escape(printable(str(value)))

    def name(value: str) -> Markup:
        return Markup(f"<code>{text(value)}</code>")

    book, boards = Phrasebook(rules.game), list(maps(rules))
    pieces = Pieces(book, Bench(rules.game), boards)
    return _page(
        "report.html",
        report,
        book,
        text,
        name,
        maps=boards,
        draw=pieces.drawing,
        playing=Playing(pieces),
        sheet=sheet(report, rules.game),
    )


def _page(
    template: str,
    report: Report,
    book: Phrasebook,
    text: Callable[[object], Markup],
    name: Callable[[str], Markup],
    **more: Any,
) -> str:
    def with_names(sentence: str) -> Markup:
        parts = _NAME.split(sentence)
        return Markup("").join(name(part) if n % 2 else text(part) for n, part in enumerate(parts))

    pages = Environment(
        loader=PackageLoader("ruleslawyer.report"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else text(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {
        "names": with_names,
        "spoken": lambda title: with_names(_JOINT.sub(" ", book.spoken(title))),
        "spaced": spaced,
        "code": name,
        **{f.__name__: f for f in (words.facts, words.odds, words.move, words.picks)},
    }
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    errata = {erratum.name: erratum for erratum in report.errata}
    return pages.get_template(template).render(
        report=report,
        result=report.result,
        errata=errata,
        book=book,
        say=phrases,
        summaries=summaries,
        words=words,
        bars=odds.bars,
        charts=charts,
        **more,
    )
