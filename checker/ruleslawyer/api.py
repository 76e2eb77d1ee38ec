"""The library's three verbs. They return data, and never print or exit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleslawyer.analysis import ask as asking
from ruleslawyer.analysis import check as checking
from ruleslawyer.errors import Span, refusal
from ruleslawyer.front import questions as front
from ruleslawyer.front.loader import read_game
from ruleslawyer.front.names import Names
from ruleslawyer.model.game import Game, Question
from ruleslawyer.results import Answer, Result
from ruleslawyer.schedule.effort import LEVELS, Effort, Listener, scale_for
from ruleslawyer.stack import deep_stack

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Rules:
    """A loaded game, to pass to `check` and `ask`. Only `title` and `questions` are for callers to read."""

    game: Game = field(repr=False)
    names: Names = field(repr=False)
    saved: Mapping[str, Question] = field(repr=False)

    @property
    def title(self) -> str:
        return self.game.title

    @property
    def questions(self) -> tuple[str, ...]:
        """The names of the saved questions."""
        return tuple(self.saved)


@deep_stack()
def load(
    target: str | Path,
    *,
    settings: Mapping[str, object] | None = None,
    errata: Iterable[str] = (),
    boards: Mapping[str, str | Path] | None = None,
    hints: bool = True,
) -> Rules:
    """Reads a `.rules` file or a built-in game, and raises `RulesError` if it is not sound.

    `settings` pins parameters, `errata` names those to apply (or "all"), and `boards` swaps data files in.
    Without `hints`, every `hint` line is ignored.
    """
    wanted = [errata] if isinstance(errata, str) else list(errata)
    game, names = read_game(target, wanted, {name: Path(file) for name, file in (boards or {}).items()})
    game = front.pinned(game if hints else replace(game, hints=()), settings or {}, Span("--set"))
    return Rules(game, names, {question.name: question for question in front.saved_questions(game, names)})


def check(
    rules: Rules,
    *,
    timeout: float | None = None,
    progress: Progress | None = None,
    effort: str | None = None,
    cache: bool = False,
) -> Result:
    """Looks for every kind of fault, and answers each saved question that has an `expect`.

    `effort` is "quick", "normal" or "deep". After `timeout` seconds, or on Ctrl-C, it returns what is known.
    `progress` hears what is going on. With `cache`, it builds on the last check of the same file.
    """
    return checking.check(rules.game, list(rules.saved.values()), _effort(timeout, progress, effort, cache))


def ask(
    rules: Rules,
    question: str,
    *,
    given: str | None = None,
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress | None = None,
    effort: str | None = None,
) -> Answer:
    """Answers a question, or the saved one of that name. With `given`, play starts from such positions."""
    return asking.ask(typed(rules, question, given), _effort(timeout, progress, effort), seed)


class _Teller(Listener):
    def __init__(self, progress: Progress) -> None:
        self.progress = progress

    def advanced(self, doing: str, share: float) -> None:
        self.progress(f"{doing} ({share:.0%})")


def _effort(
    timeout: float | None, progress: Progress | None, level: str | None, cache: bool = False
) -> Effort:
    if level is not None and level not in LEVELS:
        raise refusal(Span("effort"), f"There is no effort `{level}`.", f"Write one of: {', '.join(LEVELS)}.")
    listener = _Teller(progress) if progress else Listener()
    return Effort(timeout, listener=listener, scale=scale_for(level, timeout), uses_cache=cache)


@deep_stack()
def typed(rules: Rules, text: str, given: str | None = None) -> Question:
    question = rules.saved.get(text.strip()) or front.typed_question(rules.game, rules.names, text)
    if given is None:
        return question
    condition = front.typed_condition(rules.names, "--given", given)
    return replace(question, game=front.from_positions(question.game, condition), expect=None)
