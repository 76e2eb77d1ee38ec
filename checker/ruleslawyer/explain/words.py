"""The parts of a result in words, as the terminal and the reports both put them."""

import unicodedata
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import log10

from ruleslawyer.results import ASSUMED, INVENTED, Change, Estimate, Line, Pick, Row, Step

MOST_CHANGES = 14  # that are told of one step


def printable(text: str) -> str:
    """A user's text must not steer the terminal."""
    steering = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
    return "".join(
        ascii(x)[1:-1] if x in steering or (x not in "\n\t" and unicodedata.category(x) == "Cc") else x
        for x in text
    )


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def some_of(words: Sequence[str], most: int, joint: str) -> str:
    if len(words) > most:
        rest = f"{len(words) - most + 1} more"
        words = [*words[: most - 1], f"one of {rest}" if joint == "or" else rest]
    return listed(words, joint)


def facts(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def odds(chance: str) -> str:
    """A fraction as people say it."""
    top, _, bottom = chance.partition("/")
    if len(bottom) < 7:
        return chance
    scale = len(bottom) - len(top) + log10(Fraction(f"0.{bottom[:20]}") / Fraction(f"0.{top[:20]}"))
    if scale < 2:  # rounding must not make it look certain
        return f"about {10**-scale:.2%}".replace("about 100.00%", "above 99.99%")
    return f"about 1 in {10**scale:,.0f}" if scale < 9 else f"about 1 in 10^{scale:.0f}"


def move(step: Step) -> str:
    return step.action + (f"({', '.join(step.arguments.values())})" if step.arguments else "")


def seat(label: str) -> str:
    return f"seat {label}" if label.lstrip("-").isdecimal() else label


def by(label: str) -> str:
    return f" by {seat(label)}" if label else ""


def standing(status: str, winners: Sequence[str] | None) -> str:
    """What follows "The game is". Only a game that seats have played to an end has `winners`."""
    if winners is None:
        return status
    return f"won by {listed(list(map(seat, winners)))}" if winners else "drawn"


def ending(status: str, winners: Sequence[str] | None) -> str:
    """A sentence, unless play goes on."""
    if status in ("won", "lost"):
        return f"The game is {standing(status, winners)}."
    return "Play stops at a fault." if status == "stopped" else ""


def picks(made: Sequence[Pick], mover: str = "") -> str:
    """A choice names its seat, unless that is the `mover`."""
    return ", ".join(_pick(pick) + (by(pick.seat) if pick.seat != mover else "") for pick in made)


def _pick(pick: Pick) -> str:
    text = f"{pick.name} = {pick.value}"
    if pick.kind != "only":
        text = f"{pick.kind} {text}"
    if pick.chance not in (None, "1"):
        text += f" ({pick.chance})"
    return text


def changes(made: Sequence[Change]) -> str:
    return ", ".join(f"{change.name} {change.before} -> {change.after}" for change in made)


def numbered(number: int, step: Step) -> str:
    text = f"{number}. {move(step)}{by(step.seat)}"
    if step.picks:
        text += f" [{picks(step.picks, step.seat)}]"
    if step.changes:
        text += f": {changes(step.changes[:MOST_CHANGES])}"
    if len(step.changes) > MOST_CHANGES:
        text += f", and {len(step.changes) - MOST_CHANGES} more"
    return text


def turn(day: str, player: str) -> str:
    parts = []
    if day:
        parts.append(f"Day {day}")
    if player:
        parts.append(f"Player {player}" if player.isdecimal() else player)
    return ", ".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def is_play(line: Line) -> bool:
    return bool(line.steps) and line.steps[0].action == "setup"


def beginning(line: Line) -> str:
    """What follows "from" above a line."""
    openings = {INVENTED: "an invented opening", ASSUMED: "a partly assumed set-up"}
    return openings.get(line.opening, "the set-up" if is_play(line) else "that position")


def settings(row: Row) -> str:
    return facts({name: " or ".join(values) for name, values in row.settings.items()}) or "otherwise"


def sampled(guess: Estimate) -> str:
    return f"{guess.chance:.1%} of {guess.plays:,} plays (95% interval {guess.low:.1%} to {guess.high:.1%})"
