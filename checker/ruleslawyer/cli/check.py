"""`ruleslawyer check`"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

from ruleslawyer.analysis.check import check
from ruleslawyer.api import Rules, fitting
from ruleslawyer.cli import BAD_INPUT, INTERRUPTED, summary, terminal
from ruleslawyer.cli.console import flush, show, show_json, tell
from ruleslawyer.cli.options import (
    TOO_LATE,
    Commands,
    add_details,
    add_effort,
    add_json,
    add_target,
    effort_of,
    prepared,
    rules_of,
)
from ruleslawyer.cli.revisions import (
    Earlier,
    Revision,
    compared,
    read_earlier,
    require_same_rules,
    stale_accepts,
)
from ruleslawyer.cli.watching import Watcher
from ruleslawyer.errors import RulesError
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.results import Result
from ruleslawyer.schedule import queue
from ruleslawyer.schedule.effort import Effort

T = TypeVar("T")
_GROUPS = {
    "fixed": "Fixed",
    "broken": "Broken",
    "revealed": "Newly found, undecided before",
    "unsettled": "Not found again, but undecided: not known to be fixed",
    "gone": "Gone: the rule was removed, renamed or rewritten, so that this check is no longer there",
    "no_longer_cleared": "Cleared before, undecided now",
}


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("check", help="look for every kind of fault")
    add_target(parser)
    parser.add_argument(
        "--against",
        type=Path,
        metavar="OLD.json",
        help="list what is fixed and broken since that `check --json`",
    )
    parser.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    effort = effort_of(options, options.started)
    earlier = _read(options, effort, lambda: read_earlier(options.against)) if options.against else None
    if options.watch:
        return _watch(options, earlier)
    return _check(options, effort, _rules(options, effort, earlier), earlier).exit_status


def _read(options: argparse.Namespace, effort: Effort, work: Callable[[], T]) -> T:
    unknown = Result(options.target, (), (), (), stopped=TOO_LATE).to_json()
    unknown["stale_accepts"] = []
    return prepared(work, effort, unknown if options.json else None)


def _rules(options: argparse.Namespace, effort: Effort, earlier: Earlier | None) -> Rules:
    def read() -> Rules:
        rules = rules_of(options)
        return fitting(rules, lambda edition: require_same_rules(earlier, edition.game)) if earlier else rules

    return _read(options, effort, read)


def _check(options: argparse.Namespace, effort: Effort, rules: Rules, earlier: Earlier | None) -> Result:
    result = check(rules.game, list(rules.saved.values()), effort)
    stale = stale_accepts(rules.game.accepted, result)
    narrowed = " with these settings and errata" if result.settings or result.errata else ""
    notes = (f'`accept "{number}"` is stale: there is no such finding{narrowed}.' for number in stale)
    result = replace(result, notes=(*result.notes, *notes))
    revision = compared(earlier, result) if earlier else None
    if options.json:
        show_json(
            result.to_json() | {"stale_accepts": stale} | ({"against": asdict(revision)} if revision else {})
        )
    else:
        text = terminal.result(result) if options.details else summary.result(result, Phrasebook(rules.game))
        show("\n".join([text, *(_told(revision) if revision else ())]))
    return result


def _told(revision: Revision) -> Iterator[str]:
    yield ""
    for name, title in _GROUPS.items():
        entries = getattr(revision, name)
        yield from terminal.section(title, (terminal.wrapped(f"{e.number}  {e.title}") for e in entries))
    yield from revision.notes
    groups = ["fixed", *(["gone"] if revision.gone else []), "broken", "unsettled", "remaining"]
    counts = (f"{len(getattr(revision, name))} {name}" for name in groups)
    yield f"Since the earlier run: {', '.join(counts)}."


def _watch(options: argparse.Namespace, earlier: Earlier | None) -> int:
    """Each run is compared with the one before, unless --against names another."""
    watcher, status = Watcher(), INTERRUPTED
    watcher.add([Path(options.target)])
    with suppress(KeyboardInterrupt):
        while True:
            try:
                effort = effort_of(options, time.monotonic())
                rules = _rules(options, effort, earlier if options.against else None)
                watcher.add(map(Path, rules.game.files))
                result = _check(options, effort, rules, earlier)
                status, earlier = result.exit_status, earlier if options.against else result.to_json()
                if result.stopped == queue.INTERRUPTED:
                    break
            except RulesError as error:
                tell(str(error))
                watcher.add(_suspects(error))
                status = BAD_INPUT
            except TimeoutError as error:
                tell(str(error))
                status = INTERRUPTED
            flush()
            tell("Watching for changes. Ctrl-C stops.")
            watcher.wait()
    return status


def _suspects(error: RulesError) -> Iterator[Path]:
    """The files in which the mend may be made, where the game could not say which files it has."""
    yield from error.files
    for problem in error.problems:
        path = Path(problem.span.file)
        yield from (path, *path.parent.glob("*.rules"))
        yield from (path.parent / name for name in re.findall(r'"([^"]+)"', problem.span.text))
