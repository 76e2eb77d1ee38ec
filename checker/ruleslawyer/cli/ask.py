"""`ruleslawyer ask`"""

import argparse
from pathlib import Path

from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import Rules, fitting, typed
from ruleslawyer.cli import summary, terminal
from ruleslawyer.cli.console import show, show_json, tell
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
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.interactive import saved_lines
from ruleslawyer.model.game import Question
from ruleslawyer.results import UNKNOWN, Answer
from ruleslawyer.storage import files


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("ask", help="answer a question, such as 'possible won'")
    add_target(parser)
    parser.add_argument("question", metavar="QUESTION", help="a question, or the name of a saved one")
    parser.add_argument("--given", metavar="CONDITION", help="start from every position that fits")
    parser.add_argument("--seed", type=int, default=0, help="vary the search")
    parser.add_argument("--save", type=Path, metavar="FILE", help="save the line, for `play --replay`")
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    def read() -> tuple[Rules, Question]:
        rules = fitting(rules_of(options), lambda edition: typed(edition, options.question, options.given))
        return rules, typed(rules, options.question, options.given)

    effort, unknown = effort_of(options, options.started), Answer(options.question, UNKNOWN, TOO_LATE)
    rules, question = prepared(read, effort, unknown.to_json() if options.json else None)
    if options.save:
        files.require_new(options.save)
    answer = ask(question, effort, options.seed)
    if options.json:
        show_json(answer.to_json())
    else:
        show(
            terminal.answer(answer) if options.details else summary.answer(answer, Phrasebook(question.game))
        )
    if options.save and answer.line:
        stored = saved_lines.saved(rules, answer.line, options.question.strip(), options.given or "")
        stored.write(options.save)
    elif options.save:
        tell("This answer has no line, so nothing was saved.")
    return answer.exit_status
