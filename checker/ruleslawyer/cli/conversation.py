"""The commands that are typed during `play`."""

import argparse
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ruleslawyer.analysis.ask import ask
from ruleslawyer.cli import terminal
from ruleslawyer.cli.console import read, show
from ruleslawyer.cli.options import effort_of
from ruleslawyer.cli.terminal import wrapped
from ruleslawyer.errors import RulesError, Span, did_you_mean, refusal
from ruleslawyer.execute.trace import Move
from ruleslawyer.explain import endings, narration, remarks
from ruleslawyer.explain.phrasebook import Phrasebook, sentence, spaced
from ruleslawyer.explain.words import ending, facts, numbered, turn
from ruleslawyer.interactive import tableau
from ruleslawyer.interactive.saved_lines import SavedLine
from ruleslawyer.interactive.session import Session
from ruleslawyer.model.spelling import Spellings
from ruleslawyer.results import Line, Pick, Step

_MOST_MOVES = 40  # listed unasked
_MOST_EFFECTS = 30
_HELP = """\
  NUMBER, MOVE     make a move, such as `2` or `walk(ida, 3)`; `do MOVE` if it is named like a command
  moves [TEXT]     list the open moves, or those with TEXT in them
  show [TEXT]      show the position, or every part of it with TEXT in its name
  dice set|roll    be asked for each roll and draw, or have them rolled
  undo             take the last move back
  ask QUESTION     answer a question from this position
  line             show the moves so far
  save FILE        save them; `load FILE` goes on from a saved line
  quit"""


def _read(prompt: str) -> str:
    try:
        return read(prompt)
    except UnicodeDecodeError:
        raise refusal(Span("play"), "What was typed is not text in this terminal's encoding.") from None


def worded(number: int, step: Step) -> str:
    told = step.told or sentence(spaced(step.action))
    more = (
        f"And {len(step.effects) - _MOST_EFFECTS} more, which `show` tells."
        if step.effects[_MOST_EFFECTS:]
        else ""
    )
    return " ".join(filter(None, [f"{number}. {told}", *step.effects[:_MOST_EFFECTS], more]))


class Conversation:
    """Each command is a method whose name starts with `_on_`."""

    def __init__(self, session: Session, options: argparse.Namespace) -> None:
        self.session, self.options = session, options
        self._worded = numbered if options.details else worded

    @property
    def _book(self) -> Phrasebook:
        return Phrasebook(self.session.world.game)  # `load` may bring another edition

    def hold(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (gives `input` editing and history)
        world = self.session.world
        show(f"{world.game.title}. Type `help` for the commands.")
        for remark in world.game.remarks:
            show(wrapped(remark))
        if settings := narration.named_settings(world.game, world.settings):
            told = (
                f"With {facts(settings)}" if self.options.details else " ".join(self._book.settings(settings))
            )
            show(wrapped(f"{told} (--set picks others)"))
        waiting = ["setup"]
        while True:
            try:
                if (text := waiting.pop() if waiting else _read("> ")) in ("quit", "exit"):
                    return
                self._obey(*text.partition(" ")[::2])
            except RulesError as error:
                show(str(error))
            except KeyboardInterrupt:
                if not sys.stdin.isatty():
                    raise
                show("\nStopped. `quit` leaves the game.")
            except EOFError:
                show("")
                return

    def _obey(self, word: str, rest: str) -> None:
        if command := getattr(self, f"_on_{word}", None):
            command(rest.strip())
        elif word:
            self._on_do(f"{word} {rest}".strip())

    def _on_help(self, _: str) -> None:
        show(_HELP)

    def _on_do(self, text: str) -> None:
        _, moves, _ = self.session.look()
        by_number = {str(number + 1): number for number in range(len(moves))}
        if (place := by_number.get(text, _place_among(moves, text))) is None:
            mend = did_you_mean(text, moves, "`moves` lists those that are, and `help` the commands.")
            raise refusal(Span("play"), f"`{text}` is not an open move.", mend)
        if self._make(list(moves.values())[place]):
            self._position()

    def _make(self, move: Move) -> bool:
        session, before = self.session, self.session.position
        step, marks, last = session.play(move, self._pick)
        if step:
            number = len(session.trail.line(session.world.settings).turns) - 1
            show(wrapped(self._worded(number, step), 0))
        for label, kind in (("Applied", remarks.APPLIED), ("Overridden", remarks.OVERRIDDEN)):
            if names := session.rules_in(marks, kind):
                told = names if self.options.details else map(self._book.rule, names)
                show(wrapped(f"{label}: {', '.join(told)}"))
        self._faults(session.faults(marks, before, last))
        if not step:
            show("  The move cannot be finished, so it was not made.")
        return step is not None

    def _faults(self, faults: Sequence[str]) -> None:
        for fault in faults:
            show(wrapped(f"Fault {fault}"))

    def _pick(self, site: int, picks: Sequence[Pick]) -> int | None:
        by_chance, values = picks[0].chance is not None, [pick.value for pick in picks]
        if by_chance and self.options.dice == "roll":
            return None
        listed = ", ".join(values if len(values) <= _MOST_MOVES else [*values[:_MOST_MOVES], "..."])
        rule, otherwise = self.session.world.game.sites[site].rules[0], "rolls" if by_chance else "picks any"
        prompt = f"  {self._asked(rule, picks[0])} ({listed}; Enter {otherwise}): "
        spelt = Spellings(values)
        while (text := _read(prompt)) not in values:
            if not text:
                return None
            if text in ("undo", "quit"):
                raise refusal(Span("play"), "The move was not made.")
            if (place := spelt.place(text)) is not None:
                return place
            show("  Type one of these, or `undo` to take the move back.")
        return values.index(text)

    def _asked(self, rule: str, pick: Pick) -> str:
        if self.options.details:
            return f"{pick.kind} {pick.name} in `{rule}`"
        if (own := self._book.phrases.get(f"{rule}.{pick.name}")) and own.text:
            return sentence(own.text.replace("{}", "what"), "?")
        about = f" of “{spaced(pick.name)}”" if len(pick.name) > 2 else ""  # a letter tells nothing
        return f"The {pick.kind}{about} in {self._book.rule(rule)}"

    def _position(self) -> None:
        session = self.session
        status, moves, faults = session.look()
        self._faults(faults)
        day = player = end = ""
        if session.has_begun:
            day = session.hinted("day", session.position)
            player = session.hinted("player", session.position)
            end = endings.sentence(session.world, session.position)
        if heading := end or turn(day, "" if player == "none" else player):  # between turns nobody has one
            show(heading)
        if len(moves) > _MOST_MOVES:
            actions = dict.fromkeys(name.partition("(")[0] for name in moves)
            show(wrapped(f"{len(moves)} moves are open, which `moves [TEXT]` lists: {', '.join(actions)}"))
        elif status == "playing":
            self._on_moves("")

    def _on_moves(self, text: str) -> None:
        moves = enumerate(self.session.look()[1].items(), 1)
        listed = [f"  [{n}] {name}{self._gloss(move)}" for n, (name, move) in moves if text in name]
        if listed:
            show("\n".join(listed))
        else:
            show("  No such move is open." if text else "  No move is open.")

    def _gloss(self, move: Move) -> str:
        """The author's words for a move, beside the name that is typed."""
        is_phrased = narration.action_name(self.session.world.game, move) in self._book.phrases
        told = self._book.move(move) if is_phrased and not self.options.details else ""
        return told and f"  {sentence(told)}"

    def _on_show(self, text: str) -> None:
        book, game, position = self._book, self.session.world.game, self.session.position

        def is_wanted(number: int) -> bool:
            cell = game.cells[number]
            if tableau.is_void(book, position, number):
                return False
            if text:
                return text in cell.name
            if not self.options.details and book.is_plumbing(cell.variable.name):
                return "." not in cell.name and not cell.key
            return not cell.key or position[number] != cell.type.plainest

        cells = list(self.session.seen(filter(is_wanted, range(len(game.cells)))))
        told = (
            [facts(narration.facts(game, position, cells))]
            if self.options.details
            else tableau.told(book, position, cells)
        )
        show("\n".join(map(wrapped, filter(None, told))) or "  Nothing to show.")

    def _on_dice(self, text: str) -> None:
        if text not in ("set", "roll"):
            raise refusal(Span("play"), "Write `dice set` or `dice roll`.")
        self.options.dice = text

    def _on_undo(self, _: str) -> None:
        show("Taken back." if self.session.undo() else "There is nothing to take back.")
        self._position()

    def _on_line(self, _: str) -> None:
        line = self.session.shown_line()
        if self.options.details:
            show("\n".join(terminal.line(line)))
            return
        told = [" ".join(self._book.facts(line.chosen)), *map(worded, range(len(line.steps)), line.steps)]
        told += [] if line.winners is None else [ending("won", line.winners)]
        show("\n".join(map(wrapped, filter(None, told))))

    def _on_ask(self, text: str) -> None:
        self._require_begun()
        answer = ask(self.session.from_here(text), effort_of(self.options, time.monotonic()))
        if told := answer.line:  # its first step only lays this position out
            answer = replace(answer, line=replace(told, settings={}, steps=told.steps[1:]))
        if self.options.details:
            show(f"From here, {terminal.answer(answer)}")
            return
        show(f"From here, {terminal.answer(answer, self._book.spoken, _numbered_line)}")

    def _on_save(self, text: str) -> None:
        self._require_begun()
        self.session.saved().write(_named_file(text))
        show(f"Saved in {text}.")

    def _on_load(self, text: str) -> None:
        stored = SavedLine.read(_named_file(text))
        played = self.session.load(stored)
        applied = {erratum.name for erratum in self.session.world.game.errata if erratum.applied}
        missing = [
            f"The line was saved with --apply {name}." for name in stored.errata if name not in applied
        ]
        for note in filter(None, [*missing, *played.notes, played.misfit]):
            show(wrapped(note))
        show(f"Now after step {len(played.line.turns) - 1}." if played.line.turns else "Nothing was loaded.")
        self._position()

    def _require_begun(self) -> None:
        if not self.session.has_begun:
            raise refusal(Span("play"), "The game is not set up.", "Type `setup`.")


def _numbered_line(line: Line) -> Iterable[str]:
    return (wrapped(worded(number, step), 4) for number, step in enumerate(line.steps, 1))


def _place_among(moves: Iterable[str], text: str) -> int | None:
    """Names may stand in quotes, and be spelt loosely where no other move is spelt alike."""
    names = list(moves)
    if text in names:
        return names.index(text)
    squeezed = ["".join(name.split()) for name in (*names, text)]
    return Spellings(squeezed[:-1]).place(squeezed[-1].removesuffix("()"))


def _named_file(text: str) -> Path:
    if not text:
        raise refusal(Span("play"), "Name a file, as in `save line.json`.")
    return Path(text)
