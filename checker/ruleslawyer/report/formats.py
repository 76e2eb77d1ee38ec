"""The four formats, by the ending of the file's name."""

import json
from collections.abc import Callable
from pathlib import Path

from ruleslawyer.api import Rules
from ruleslawyer.errors import Span, refusal
from ruleslawyer.report import pages
from ruleslawyer.report.contents import Report
from ruleslawyer.report.sarif import sarif

Format = Callable[[Report, Rules, bool], str]  # the last is `--details`

_FORMATS: dict[str, Format] = {
    ".html": lambda report, rules, _: pages.html(report, rules),
    ".htm": lambda report, rules, _: pages.html(report, rules),
    ".md": pages.markdown,
    ".markdown": pages.markdown,
    ".sarif": lambda report, rules, _: _json(sarif(report, rules.game)),
    ".sarif.json": lambda report, rules, _: _json(sarif(report, rules.game)),
    ".json": lambda report, *_: _json(report.to_json()),
}


def format_of(path: Path) -> Format:
    for ending, format_ in _FORMATS.items():
        if path.name.lower().endswith(ending):
            return format_
    raise refusal(
        Span(str(path)), "The name does not tell the format.", "End it in .html, .md, .json or .sarif."
    )


def _json(data: object) -> str:
    return json.dumps(data, indent=1) + "\n"
