"""What is to be simulated, once the user's words have been checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ruleslawyer.errors import Span, did_you_mean, refusal
from ruleslawyer.front import questions
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import parse_fragment
from ruleslawyer.front.scope import Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.model.types import NUMBER, Value
from ruleslawyer.search.guide import Guide
from ruleslawyer.stack import deep_stack

PLAYERS = ("random", "greedy", "mcts")
USUAL_PLAYER, USUAL_PLAYOUTS, USUAL_MOVES = "greedy", 200, 2000
EVERYBODY = "all"  # the one side of a game without seats
_MOST_PLAYS, _MOST_PLAYOUTS, _MOST_MOVES, _MOST_TEAMS = 10**9, 100_000, 100_000, 32


@dataclass(frozen=True, eq=False)
class Plan:
    game: Game
    players: tuple[str, ...]  # by seat
    plays: int | None = None  # or as many as the work allows
    seed: int = 0
    playouts: int = USUAL_PLAYOUTS
    max_moves: int = USUAL_MOVES
    teams: Mapping[str, c.Expr] = field(default_factory=dict)  # conditions on the last position
    scores: tuple[c.Expr, ...] = ()  # by seat

    @property
    def seats(self) -> dict[str, Value]:
        return _seats(self.game)

    @property
    def guide(self) -> Guide:
        """Hints speak of a win for all, so they are no use to opposed seats."""
        if self.game.seats or self.scores:
            return Guide()
        guide = Guide.to(self.game, self.game.won)
        return Guide(build.FALSE, guide.progress if guide.is_leading(self.game) else (), guide.hopeless)

    @property
    def has_an_aim(self) -> bool:
        """Whether anything tells how near a win is."""
        seats = self.game.seats
        return bool(self.scores or self.guide.progress or (seats.tests if seats else self.game.wins))

    @property
    def calendar(self) -> c.Expr | None:
        """What the game counts its own length in: `hint day`, or else a clock that is one number."""
        clocks = (build.read(x) for x in self.game.states if x.role == "clock" and not x.indices)
        dates = (*(hint.expr for hint in self.game.hinted("day")), *clocks)
        return next((x for x in dates if x.type.sort == NUMBER and not x.type.optional), None)


@deep_stack()
def planned(
    game: Game,
    names: Names,
    players: str | Mapping[object, str] = USUAL_PLAYER,
    plays: int | None = None,
    seed: int = 0,
    playouts: int = USUAL_PLAYOUTS,
    max_moves: int = USUAL_MOVES,
    teams: Mapping[str, str] | None = None,
    score: str | None = None,
) -> Plan:
    _require_count("--plays", 1 if plays is None else plays, _MOST_PLAYS)
    _require_count("--playouts", playouts, _MOST_PLAYOUTS)
    _require_count("--max-moves", max_moves, _MOST_MOVES)
    if len(teams or {}) > _MOST_TEAMS:
        raise refusal(Span("--team"), f"The teams are past the limit of {_MOST_TEAMS}.")
    conditions = {name: _team(game, names, text) for name, text in (teams or {}).items()}
    scores = () if score is None else _scores(game, names, score)
    return Plan(game, _players(game, players), plays, seed, playouts, max_moves, conditions, scores)


def _seats(game: Game) -> dict[str, Value]:
    if not game.seats:
        return {EVERYBODY: None}
    return {game.seats.type.label(seat): seat for seat in game.seats.type.values}


def _require_count(flag: str, count: object, most: int) -> None:
    if not isinstance(count, int) or not 1 <= count <= most:
        raise refusal(Span(flag), f"`{count}` is no whole number from 1 to {most:,}.")


def _players(game: Game, given: str | Mapping[object, str]) -> tuple[str, ...]:
    """The key "" stands for every seat that is not named."""
    kinds = {"": given} if isinstance(given, str) else {str(seat): kind for seat, kind in given.items()}
    seats, span = _seats(game), Span("--player")
    for seat, kind in kinds.items():
        if kind not in PLAYERS:
            mend = did_you_mean(str(kind), PLAYERS, f"Write one of: {', '.join(PLAYERS)}.")
            raise refusal(span, f"There is no player `{kind}`.", mend)
        if seat and seat not in seats:
            mend = f"The seats are: {', '.join(seats)}." if game.seats else "This game has none."
            raise refusal(span, f"There is no seat `{seat}`.", mend)
    return tuple(kinds.get(seat, kinds.get("", USUAL_PLAYER)) for seat in seats)


def _team(game: Game, names: Names, text: str) -> c.Expr:
    """A list of seats wins if any of them does. Anything else is a condition."""
    members, seats = [word.strip() for word in text.split(",")], _seats(game)
    if not game.seats or members[0] not in seats:
        return questions.typed_condition(names, "--team", text)
    for member in members:
        if member not in seats:
            raise refusal(Span("--team"), f"There is no seat `{member}`.", f"They are: {', '.join(seats)}.")
    return build.either(*(game.seat_wins[seats[member]] for member in members))


def _scores(game: Game, names: Names, text: str) -> tuple[c.Expr, ...]:
    """A number for each seat, in which `me` is that seat."""
    node, me = (parse_fragment("--score", one, "lone_expression") for one in (text, "me"))
    scope = Scope(names, in_question=True)
    with names.inside("(question)"):
        if not game.seats:
            return (Typer(scope).number(node),)
        scope, seat = scope.with_local(me.parts[0], game.seats.type)
        score = Typer(scope).number(node)
    routine, sort = c.Routine("(score)", (seat,), (), score), game.seats.type.sort
    return tuple(c.Call(score.type, routine, (build.constant(sort, x),)) for x in game.seats.type.values)
