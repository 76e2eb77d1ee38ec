"""The library's verbs. They return data, and never print or exit."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleslawyer.analysis import ask as asking
from ruleslawyer.analysis import check as checking
from ruleslawyer.errors import RulesError, Span, refusal
from ruleslawyer.front import questions as front
from ruleslawyer.front.editions import Shelf
from ruleslawyer.front.loader import read_game
from ruleslawyer.front.names import Names
from ruleslawyer.model.game import Game, Question
from ruleslawyer.results import Answer, Result
from ruleslawyer.schedule.effort import LEVELS, Effort, Listener, scale_for
from ruleslawyer.simulation import plan as planning
from ruleslawyer.simulation.figures import Simulation
from ruleslawyer.stack import deep_stack

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    """What `load` was given. With a `note`, which says why, built-in games mean their first editions."""

    target: str | Path
    settings: Mapping[str, object]
    errata: tuple[str, ...]
    boards: Mapping[str, Path]
    hints: bool
    note: str = ""

    @deep_stack()
    def read(self, shelf: Shelf | None = None) -> "Rules":
        game, names = read_game(self.target, self.errata, self.boards, shelf or Shelf(bool(self.note)))
        game = replace(game, remarks=(self.note, *game.remarks)) if self.note else game
        game = front.pinned(game if self.hints else replace(game, hints=()), self.settings, Span("--set"))
        saved = {question.name: question for question in front.saved_questions(game, names)}
        return Rules(game, names, saved, self)

    def with_errata(self, errata: Iterable[str]) -> "Request":
        return replace(self, errata=(*self.errata, *errata))

    def first_edition(self, refused: RulesError) -> "Request":
        problem = refused.problems[0]
        why = f"{problem.span}: {problem.message} {problem.mend}".strip()
        note = f"This ran on the built-in rules' first edition (NAME@1). The present one does not fit. {why}"
        return replace(self, note=note)


@dataclass(frozen=True)
class Rules:
    """A loaded game, to pass to the other verbs. Only `title` and `questions` are for callers to read."""

    game: Game = field(repr=False)
    names: Names = field(repr=False)
    saved: Mapping[str, Question] = field(repr=False)
    request: Request = field(repr=False)

    @property
    def edition(self) -> int:
        """2 if it rests on built-in rules of which a first edition is kept, else 1."""
        return 2 if self.names.sources.shelf.has_earlier else 1

    @property
    def title(self) -> str:
        return self.game.title

    @property
    def questions(self) -> tuple[str, ...]:
        """The names of the saved questions."""
        return tuple(self.saved)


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
    What fits only the first edition of a built-in game gets that, and results have a note that says so.
    """
    wanted = (errata,) if isinstance(errata, str) else tuple(errata)
    files = {name: Path(file) for name, file in (boards or {}).items()}
    request, shelf = Request(target, dict(settings or {}), wanted, files, hints), Shelf()
    try:
        return request.read(shelf)
    except RulesError as refused:
        if shelf.has_earlier:
            with suppress(RulesError):
                return request.first_edition(refused).read()
        raise


@deep_stack()
def fitting(rules: Rules, trial: Callable[[Rules], object]) -> Rules:
    """The first edition, if `trial` refuses these rules and accepts that. Otherwise these rules."""
    if rules.edition == 1:
        return rules
    try:
        trial(rules)
    except RulesError as refused:
        with suppress(RulesError):
            trial(first := rules.request.first_edition(refused).read())
            return first
    return rules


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
    rules = fitting(rules, lambda edition: typed(edition, question, given))
    return asking.ask(typed(rules, question, given), _effort(timeout, progress, effort), seed)


def simulate(
    rules: Rules,
    *,
    players: str | Mapping[object, str] = planning.USUAL_PLAYER,
    plays: int | None = None,
    seed: int = 0,
    playouts: int = planning.USUAL_PLAYOUTS,
    max_moves: int = planning.USUAL_MOVES,
    teams: Mapping[str, str] | None = None,
    score: str | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    effort: str | None = None,
) -> Simulation:
    """Plays the game many times, and counts who wins, how long it takes and which faults come up.

    `players` is "random", "greedy" or "mcts", for all seats or by seat. A team is a list of seats, such as
    "1, 3", or a condition on the last position. `score` is what players go by, with `me` for their seat.
    """
    from ruleslawyer.simulation import run  # it loads wasmtime

    wishes = players, plays, seed, playouts, max_moves, teams, score
    return run.simulate(
        planning.planned(rules.game, rules.names, *wishes), _effort(timeout, progress, effort)
    )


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
