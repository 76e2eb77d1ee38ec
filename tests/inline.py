"""Checking and asking about a game that is written in the test, without starting workers."""

import tempfile
from pathlib import Path
from textwrap import dedent

from ruleslawyer import load
from ruleslawyer.analysis.ask import ask
from ruleslawyer.analysis.check import check
from ruleslawyer.api import typed
from ruleslawyer.schedule.effort import ENGINES, Effort

AT_FULL_SIZE = ("search", "z3")
BRIEF = 0.05  # a scale for small games, since a search spends all its budget on what it cannot find


def game(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "game.rules").write_text(dedent(text), "utf-8")
        return load(path, **options)


def checked(text, engines=ENGINES, only=None, scale=1, **options):
    rules = game(text, **options)
    effort = Effort(workers=0, engines=engines, scale=scale)
    return check(rules.game, list(rules.saved.values()), effort, only)


def answered(text, question, engines=ENGINES, scale=1, seed=0, **options):
    effort = Effort(workers=0, engines=engines, scale=scale)
    return ask(typed(game(text, **options), question), effort, seed)


def faults(result):
    return sorted(":".join([f.kind, *f.rules]) for f in result.findings if f.kind != "dead")


def cleared(result):
    return {":".join([entry.kind, *entry.rules]) for entry in result.cleared}
