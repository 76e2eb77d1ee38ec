"""The answers to `chance` questions as bars."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from ruleslawyer.explain import words
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.results import Answer

_LONGEST_FRACTION = 13


@dataclass(frozen=True)
class Bar:
    """An unknown chance has no `share`. Only a sampled one has an `interval`."""

    settings: str
    share: float | None
    text: str
    interval: tuple[float, float] | None = None


def bars(answer: Answer, book: Phrasebook) -> Iterator[Bar]:
    for row in answer.table:
        settings = book.settings({name: " or ".join(values) for name, values in row.settings.items()})
        yield _exact(" ".join(settings).rstrip(".") or "Otherwise", row.answer)
    if not answer.table:
        yield _exact("", answer.answer)
    if guess := answer.estimate:
        text = f"sampled: {words.sampled(guess)}, a lower bound on best play. {guess.policy}"
        yield Bar(
            " ".join(book.settings(guess.settings)).rstrip("."), guess.chance, text, (guess.low, guess.high)
        )


def _exact(settings: str, chance: str) -> Bar:
    if not (fraction := re.fullmatch(r"([0-9]+)(?:/([0-9]+))?", chance)):
        return Bar(settings, None, chance)
    share = Decimal(fraction[1]) / Decimal(fraction[2] or 1)  # `int` refuses very long numbers
    percent = f"{share:.1%}"
    if fraction[2]:  # rounding must not make it look impossible or certain
        percent = {"0.0%": "below 0.1%", "100.0%": "above 99.9%"}.get(percent, percent)
    return Bar(
        settings, float(share), f"{chance} ({percent})" if len(chance) <= _LONGEST_FRACTION else percent
    )
