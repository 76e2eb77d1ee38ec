"""Lines of play as files. Everything goes by its name, so a line outlives edits to the rules."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ruleslawyer import results
from ruleslawyer.api import Rules, fitting, typed
from ruleslawyer.bench import Bench
from ruleslawyer.errors import Problem, RulesError, Span, refusal
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import is_open
from ruleslawyer.execute.python.runtime import Abandoned, State, Stop
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move, Trace, Turn
from ruleslawyer.explain import endings, narration, remarks
from ruleslawyer.front.questions import labelled
from ruleslawyer.interactive.settings import settings_like
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.model.types import Type, Value
from ruleslawyer.storage import files
from ruleslawyer.storage.stored import read_json

NO_SEARCH = "This is a stored line, replayed. Nothing was searched for."
_STEP = {
    "action": str,
    "arguments": {str: str},
    "picks": [{"name": str, "value": str}],
    "changes": {str: str},
}
_SHAPE: dict[str, Any] = {
    "steps": [_STEP],
    "errata": [str],
    **dict.fromkeys(("settings", "start"), {str: str}),
    **dict.fromkeys(("game", "question", "given", "ends", "value"), str),
}


@dataclass(frozen=True)
class SavedLine:
    """`start` holds what the rules leave free. `value` is that of the question's expression at the end."""

    game: str
    errata: list[str]
    question: str
    given: str
    settings: dict[str, str]
    start: dict[str, str]
    ends: str
    value: str
    steps: list[dict[str, Any]]
    edition: int = 1

    @classmethod
    def read(cls, path: Path) -> "SavedLine":
        data = read_json(path, "a saved line", _SHAPE)
        return cls(**{key: data[key] for key in _SHAPE}, edition=data.get("edition", 1))

    def write(self, path: Path) -> None:
        data = {"format": results.FORMAT, **asdict(self)}
        files.create(path, json.dumps(data, indent=1, ensure_ascii=False) + "\n")


@dataclass(frozen=True)
class Replay:
    """`line` is as much as could be played. `misfit` says why no more, or how the end differs."""

    world: World
    line: Trace
    ends: str = ""
    value: str = ""
    misfit: str = ""
    notes: tuple[str, ...] = ()


class Misfit(Exception):
    """The line and the rules have parted ways."""


def saved(rules: Rules, told: results.Line, question: str = "", given: str = "") -> SavedLine:
    """`question` and `given` are as typed: they decide where the line starts, and what it has to show."""
    steps = [
        {
            "action": step.action,
            "arguments": step.arguments,
            "picks": [{"name": pick.name, "value": pick.value} for pick in step.picks],
            "changes": {change.name: change.after for change in step.changes},
        }
        for step in told.steps
    ]
    errata = [erratum.name for erratum in rules.game.errata if erratum.applied]
    draft = SavedLine(rules.title, errata, question, given, told.settings, told.chosen, "", "", steps)
    played = replay(rules, draft)
    assert len(played.line.turns) == len(steps), played.misfit
    return replace(draft, ends=played.ends, value=played.value, edition=rules.edition)


def edition_for(rules: Rules, stored: SavedLine) -> Rules:
    """A line that was saved on a first edition stays there, unless it means just the same on these rules."""

    def require_fit(edition: Rules) -> None:
        # Whether the line survives other settings and errata is for the replay itself to say.
        own = replace(edition.request, settings={}, errata=tuple(stored.errata))
        played = replay(edition if own == edition.request else own.read(), stored)
        doubts = [played.misfit]
        if edition is rules:
            known = {cell.name for cell in rules.game.parameter_cells}
            doubts += [*played.notes, *(f"There is no `{x}`." for x in stored.settings if x not in known)]
        if doubt := next(filter(None, doubts), ""):
            raise refusal(Span("saved line"), doubt)

    return fitting(rules, require_fit) if stored.edition == 1 else rules


def replay(rules: Rules, stored: SavedLine, exact: bool = False) -> Replay:
    """With `exact`, a step must also change just what it changed when it was saved."""
    try:
        question = typed(rules, stored.question or "possible true", stored.given or None)
    except RulesError as error:
        message = "The question or the condition that it was saved for no longer fits the rules."
        raise RulesError(Problem(Span("saved line"), message), *error.problems) from None
    game, notes = question.game, list[str]()
    bench = Bench(game)
    world = bench.world(_settings(bench, stored, notes))
    line, place = Trace(world.settings, game.blank), "The start"
    try:
        position = _start(world, stored)
        line, drifted = replace(line, start=position), False
        for number, step in enumerate(stored.steps):
            arguments = f"({', '.join(step['arguments'].values())})" if step["arguments"] else ""
            place = f"Step {number}, `{step['action']}{arguments}`,"
            turn, after = _played(world, position, step, is_first=not number)
            if not drifted and (drift := _drift(game, position, after, step["changes"])):
                if exact:
                    raise Misfit(drift)
                drifted = True
                notes.append(f"{place} is the first to go differently: {drift}")
            line, position = line.then(turn), after
    except Misfit as misfit:
        return Replay(world, line, misfit=f"{place} no longer fits: {misfit}", notes=tuple(notes))
    ends = endings.told(world, position)
    value = _value(world, question.expr, position) if stored.question else ""
    differs = ""
    if ends != stored.ends:
        differs = f"After the last step the game is now `{ends}`; it was `{stored.ends}`."
    elif value != stored.value:
        differs = f"After the last step, what `{question.text}` asks about is {value}; it was {stored.value}."
    return Replay(world, line, ends, value, differs, tuple(notes))


def _value(world: World, expr: c.Expr, position: Position) -> str:
    try:
        return expr.type.label(world.function(expr)(position))
    except Stop:
        return "undefined"


def _labelled(type_: Type, text: str, name: str) -> Value:
    try:
        return labelled(type_, text, name, Span(""))
    except RulesError as error:
        raise Misfit(f"{error.problems[0].message} {error.problems[0].mend}") from None


def _settings(bench: Bench, stored: SavedLine, notes: list[str]) -> Settings:
    """The saved settings; where one is pinned otherwise, new or no longer allowed, `notes` says so."""
    game, kept = bench.game, dict[int, Value]()
    for n, cell in enumerate(game.parameter_cells):
        if cell.name in stored.settings:
            try:
                kept[n] = _labelled(cell.type, stored.settings[cell.name], cell.name)
            except Misfit:
                continue
    settings = settings_like(bench, kept)
    for name, now in narration.named_settings(game, settings).items():
        if (then := stored.settings.get(name, "not there")) != now:
            notes.append(f"`{name}` is {now} here; it was {then}.")
    return settings


def _start(world: World, stored: SavedLine) -> Position:
    game = world.game
    start, free = list(game.blank), set(game.free_cells)
    numbers = {cell.name: n for n, cell in enumerate(game.cells)}
    for n in free:
        start[n] = game.cells[n].type.plainest
    for name, text in stored.start.items():
        if name not in numbers:
            raise Misfit(f"There is no `{name}`.")
        value = _labelled(game.cells[n := numbers[name]].type, text, name)
        if n not in free and value != start[n]:
            raise Misfit(f"`{name}` cannot start at {text}.")
        start[n] = value
    if not world.allows(start):
        raise Misfit("An `assume`, a claim or the given condition rules it out.")
    if not stored.steps:
        raise Misfit("The line has no `setup`.")
    return tuple(start)


def _move(game: Game, step: dict[str, Any], is_first: bool) -> Move:
    if is_first != (step["action"] == "setup"):
        raise Misfit("A line has `setup` as its first step, and nowhere else.")
    if is_first:
        return SETUP
    number = next((n for n, a in enumerate(game.actions) if a.routine.name == step["action"]), None)
    if number is None:
        raise Misfit("There is no such action.")
    parameters = game.actions[number].routine.parameters
    if {parameter.name for parameter in parameters} != set(step["arguments"]):
        raise Misfit(f"Its arguments are now ({', '.join(parameter.name for parameter in parameters)}).")
    return number, tuple(_labelled(p.type, step["arguments"][p.name], p.name) for p in parameters)


def _played(world: World, position: Position, step: dict[str, Any], is_first: bool) -> tuple[Turn, Position]:
    move = _move(world.game, step, is_first)
    if not is_open(world, position, move):
        status = world.status(position)
        raise Misfit(
            f"The game is already {endings.told(world, position)}." if status else "The move is not open."
        )
    script = _Named(step["picks"])
    world.marks.clear()
    if (after := world.play(position, move, script)) is None:
        faults = remarks.faults(world, world.marks, position, last=Turn(move, tuple(script.values)))
        raise Misfit(" ".join(["A fault stops it.", *faults]))
    if spare := step["picks"][len(script.values) :]:
        raise Misfit(f"It no longer has the roll or choice `{spare[0]['name']}`.")
    return Turn(move, tuple(script.values)), after


def _drift(game: Game, before: Position, after: Position, then: dict[str, str]) -> str:
    now = {change.name: change.after for change in narration.changes(game, before, after)}
    name = next((name for name in then | now if then.get(name) != now.get(name)), None)
    if name is None:
        return ""
    return f"`{name}` is now {now.get(name, 'left as it is')}; it was {then.get(name, 'left as it is')}."


class _Named(Script):
    """Follows rolls and choices that are given by name."""

    def __init__(self, picks: Sequence[dict[str, str]]) -> None:
        super().__init__(())
        self.picks = picks

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        name, labels = node.local.name, list(map(node.local.type.label, options))
        if len(self.values) == len(self.picks):
            raise Misfit(f"It has a further roll or choice, `{name}`.")
        pick = self.picks[len(self.values)]
        if pick["name"] != name:
            raise Misfit(f"It has the roll or choice `{name}` where the line has `{pick['name']}`.")
        if pick["value"] not in labels:
            raise Misfit(f"`{name}` cannot be {pick['value']} here. It can be: {', '.join(labels[:30])}.")
        self.values.append(options[labels.index(pick["value"])])
        return self.values[-1]

    def begin_round(self, node: c.While, state: State, rest: Hashable) -> None:
        try:
            super().begin_round(node, state, rest)
        except Abandoned:
            raise Misfit("It goes round in circles.") from None
