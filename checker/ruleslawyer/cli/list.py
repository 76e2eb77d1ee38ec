"""`ruleslawyer list`"""

import argparse
from collections.abc import Iterator
from typing import Any

from ruleslawyer.api import load
from ruleslawyer.cli.console import show, show_json, tell
from ruleslawyer.cli.options import Commands, add_json
from ruleslawyer.cli.terminal import wrapped
from ruleslawyer.errors import RulesError
from ruleslawyer.explain.phrasebook import PLACES
from ruleslawyer.front.editions import FIRST, built_ins, first_editions
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Game
from ruleslawyer.results import FORMAT

_PARTS = {
    "actions": ("action",),
    "events": ("event",),
    "state": ("state", "clock", *PLACES),
    "rules": ("rule", "case", "ending", "claim", "reaction", "cancel", "ruling", "flow"),
}


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "list", help="list the built-in games, or one game's cards, parameters, questions and errata"
    )
    parser.add_argument("target", metavar="TARGET", nargs="?")
    add_json(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    listing = _contents(options.target) if options.target else _built_ins()
    if options.json:
        show_json({"format": FORMAT, **listing})
        return 0
    for heading, entries in listing.items():
        if heading == "cards":
            show("\n".join(_by_card(entries)))
            continue
        width = max(map(len, entries), default=0)
        show(
            "\n".join(
                [f"{heading.capitalize()}:", *(f"  {name:{width}}  {text}" for name, text in entries.items())]
            )
        )
    if not options.target:
        show(f"The first editions are kept as NAME{FIRST}, such as `{min(first_editions())}{FIRST}`.")
    return 0


def _built_ins() -> dict[str, Any]:
    listing: dict[str, dict[str, str]] = {"games": {}, "bases": {}}
    for name, path in built_ins().items():
        try:
            listing["games"][name] = load(path).title
        except RulesError:  # base rules need a game around them
            listing["bases"][name] = f'for `import "{name}"`'
    return listing


def _contents(target: str) -> dict[str, Any]:
    rules = load(target)
    if rules.request.note:
        tell(rules.request.note)
    parameters = {}
    for parameter in rules.game.parameters:
        indices = f"[{', '.join(map(str, parameter.indices))}]" if parameter.indices else ""
        type_ = parameter.type
        values = ", ".join(map(type_.label, type_.values)) if type_.size <= 12 else type_
        parameters[parameter.name + indices] = f"{parameter.role}: {values}"
    return _opposed(rules.game) | {
        "parameters": parameters,
        "questions": {name: question.text for name, question in rules.saved.items()},
        "errata": {erratum.name: erratum.wording for erratum in rules.game.errata},
        "cards": _cards(rules.game),
    }


def _cards(game: Game) -> dict[str, dict[str, list[str]]]:
    """What stands under each heading, written as it is typed in a move or a question."""
    forms = {
        x.name: f"{x.name}[{', '.join(map(str, x.indices))}]"
        for x in game.states
        if x.indices and game.origins.get(x.name) and game.origins[x.name].kind not in PLACES
    }
    for routine in (action.routine for action in game.actions if action.routine.parameters):
        forms[routine.name] = f"{routine.name}({', '.join(local.name for local in routine.parameters)})"
    cards: dict[str, dict[str, list[str]]] = {}
    for name, origin in game.origins.items():
        for part in (part for part, kinds in _PARTS.items() if origin.kind in kinds and name[:1] != "("):
            card = cards.setdefault(origin.heading.title if origin.heading else "", {x: [] for x in _PARTS})
            card[part].append(forms.get(name, name))
    return cards


def _by_card(cards: dict[str, dict[str, list[str]]]) -> Iterator[str]:
    yield "Cards:"
    for title, parts in cards.items():
        yield wrapped(title or "Under no heading")
        yield from (wrapped(f"{part}: {', '.join(names)}", 4) for part, names in parts.items() if names)


def _opposed(game: Game) -> dict[str, Any]:
    if not (seats := game.seats):
        return {}
    read = effects(seats.seated).reads
    options = ", ".join(parameter.name for parameter in game.parameters if parameter in read)
    part = f"takes part as the settings allow: {options}" if options else "always takes part"
    secrets = {
        state.name: "seen by nobody" if index is None else "each seat sees its own"
        for state, index in game.secrets.items()
        if not state.is_hidden
    }
    return {"seats": {seats.type.label(seat): part for seat in seats.type.values}, "secrets": secrets}
