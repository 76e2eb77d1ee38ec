"""How an answer for one seat was got, and what it rests on."""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from math import ceil, floor

from ruleslawyer.explain.caveats import caveats
from ruleslawyer.explain.narration import fraction
from ruleslawyer.explain.words import counted, odds
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.model.secrecy import unseen_luck
from ruleslawyer.opposed.goals import ending_ties
from ruleslawyer.opposed.knowledge import Knowledge
from ruleslawyer.opposed.plays import Plays, Point
from ruleslawyer.opposed.tree import Tree
from ruleslawyer.results import UNKNOWN

TOO_LARGE = "There are too many positions to weigh every reply."
ONLY_BY_PLAY = "Only the exhaustive engine plays one seat against the others."
NOT_EVEN_SEEING = "The seat could not force it even if it saw every secret."
NOTHING_HIDDEN = "Every seat can always work the secrets out."
REPLAYED = "Its strategy was then played against every reply and every roll."
REWORKED = "Its strategy was then checked against every reply and every roll."
REWORKED_CLOSELY = "Its strategy was then checked against every reply, to nine decimal places."
UNSEEN_STARTS = "Of starts that look alike to the seat, the pick belongs to no seat, and goes against it."
_PLACES = 12


def in_the_open(positions: int, is_sure: bool, worth: Fraction, verified: str) -> str:
    weighed = counted(positions, "position")
    if not is_sure:
        how = f"Worked out exactly from {weighed}, with all others against the seat."
        return f"{how} {verified}" if worth else how
    if worth:
        return f"The seat can force it, as {weighed} show. {verified}"
    return f"Whatever the seat does, the others or the dice can prevent it, as {weighed} show."


def rounded(positions: int) -> str:
    return (
        f"The exact fraction was too much work. The bounds come from {counted(positions, 'position')}, "
        "rounding outwards at each step. The lower one is what the seat's strategy gets against every reply."
    )


def by_knowledge(known: Knowledge, is_sure: bool, low: Fraction, high: Fraction) -> str:
    beliefs = f"{counted(known.beliefs, 'state')} of knowledge"
    if low == high:
        how = f"Worked out exactly from what the seat has seen, in {beliefs}."
        return f"{how} {REPLAYED}" if low else how
    if known.leaks and known.lows == known.highs:
        blind, shown = (
            ("It cannot force it", "might") if is_sure else ("The lower bound holds", "gets the upper")
        )
        return (
            f"{_leak(known.plays.world.game, known.leaks[0])} {blind} if it learns nothing from them, and it "
            f"{shown} if it does. If the seat may see that secret, let it `look` first."
        )
    how = f"The seat can come to more than the {beliefs} that were followed."
    if is_sure:
        return how
    return f"{how} The lower bound counts the plays beyond them as failures, and the upper as successes."


def by_tree(tree: Tree, is_exact: bool) -> str:
    histories = f"{tree.size:,} histories"
    if is_exact:
        return (
            f"Worked out exactly from {histories}, in which each seat goes by what it has seen and may "
            "choose at random. The best replies to the two sides' strategies both give this."
        )
    sentences = [
        f"The bounds come from {histories}, with strategies that go by what each seat has seen and may "
        "choose at random. The lower one is what the seat's gets against the best reply, and the upper one "
        "what its best reply gets against the others'."
    ]
    if sum(1 for side in tree.sides[1:-1] if side.situations) > 1:
        sentences.append("For the lower one, the others share what they see.")
    if tree.cut:
        sentences.append("Longer plays count as failures in the lower one, and as successes in the upper.")
    game = tree.sights.plays.world.game
    sentences += (f"{_leak(game, point)} So that seat picks at random." for point in tree.leaks.values())
    return " ".join(sentences)


def _leak(game: Game, point: Point) -> str:
    assert game.seats
    seat = f"seat {game.seats.type.label(point.chooser)}"
    if point.node:
        options = f"options of {seat} in {_rules(game, [point.node.site])}"
    else:
        options = f"moves that are open to {seat}"
    return f"The {options} depend on a secret that it cannot see."


def told(secrets: Collection[Variable]) -> str:
    names = ", ".join(f"`{secret.name}`" for secret in secrets)
    return (
        f"The condition speaks of {names}, which the seat cannot see. It might get to the goal more "
        "often if it were told that part, which is left out of the lower bound."
    )


def between(low: Fraction, high: Fraction) -> tuple[str, str]:
    """Short fractions stay as they are. Others are rounded outwards, a little past where the two differ."""
    places = next((n + 2 for n in range(1, _PLACES - 2) if (high - low) * 10**n >= 1), _PLACES)

    def written(value: Fraction, digits: int) -> str:
        return (
            str(value)
            if value.denominator < 10_000
            else f"{digits // 10**places}.{digits % 10**places:0{places}}"
        )

    return written(low, floor(low * 10**places)), written(high, ceil(high * 10**places))


def worth(low: Fraction, high: Fraction, is_sure: bool) -> str:
    if low < high:
        return UNKNOWN if is_sure else "between {} and {}".format(*between(low, high))
    return ("yes" if low else "no") if is_sure else odds(fraction(low))


def _rules(game: Game, sites: Iterable[int]) -> str:
    return ", ".join(
        dict.fromkeys(f"`{rule}`" for site in sorted(sites) for rule in game.sites[site].rules[:1])
    )


def conditions(plays: Plays, minds_winners: bool) -> Iterator[str]:
    """What went against the seat for want of an owner, and what it was taken not to see."""
    game = plays.world.game
    ties, at_endings = {mark for mark in plays.marks if mark.kind == "tie"}, ending_ties(game)
    yield from caveats(game, sorted(plays.marks.keys() - ties))
    if within := _sites(ties - at_endings):
        yield f"An unresolved tie in {_rules(game, within)} belongs to no seat, so it goes against this one."
    if minds_winners and (endings := _sites(ties & at_endings)):
        yield f"Where {_rules(game, endings)} names several winners, the tie goes against this seat."
    if plays.has_races:
        yield "Where the rules do not say who moves next, the order goes against this seat."
    if plays.has_free_choices:
        yield "Moves and choices that belong to no seat go against this one."
    if rolls := [node.site for node in unseen_luck(game) if isinstance(node, c.Roll)]:
        yield f"A roll in {_rules(game, rolls)} goes into a secret, so no seat sees the roll itself."


def _sites(marks: Iterable[Check]) -> list[int]:
    return [mark.site for mark in marks]
