"""Decks, hands, piles and rows, against known odds and a table on which every order is written out."""

import random
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest

from inline import answered, checked, game
from ruleslawyer import RulesError
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import SETUP

TABLE = """
enum Card = ace, king, queen
type Player = 1..2
deck stock: Card = {ace: 2, king: 1, queen: 2}
hand held[Player]: Card
pile discards: Card
row market: Card holds 2
"""
SEATS = TABLE + "seats p in Player\n"


def on_setup(block, table=TABLE):
    return table + "rule go on setup:\n" + "".join(f"    {line}\n" for line in block.split("; "))


class Script:
    """Takes these options in turn and then the first, and notes the scripts that it passes by."""

    def __init__(self, places):
        self.places, self.taken, self.others, self.chance = places, [], [], Fraction(1)

    def decide(self, node, options, weights, state, rest):
        if len(self.taken) < len(self.places):
            place = self.places[len(self.taken)]
        else:
            place = 0
            self.others += [[*self.taken, n] for n in range(1, len(options))]
        self.taken.append(place)
        self.chance *= Fraction(weights[place], sum(weights)) if weights else 1
        return options[place]

    def begin_round(self, node, state, rest):
        pass


class Table:
    def __init__(self, text):
        self.game = game(text).game
        self.world = Bench(self.game).world(())

    def after(self, odds, move):
        """The chance of each position; none stands for a fault."""
        found = Counter()
        for position, chance in odds.items():
            scripts = [[]]
            for places in scripts:
                end = self.world.play(position, move, script := Script(places))
                assert end is None or all(self.world.holds(fact, end) for fact in self.game.invariants)
                found[end] += chance * script.chance
                scripts += script.others
        return found

    def set_up(self):
        return self.after({self.game.blank: 1}, SETUP)

    def cells(self, position, name):
        [state] = (state for state in self.game.states if state.name == name)
        return position[state.offset : state.cells.stop]


@pytest.mark.parametrize(
    ("block", "condition", "chance"),
    [
        ("deal 3 from stock to held[1]", "held[1][ace] == 1", "3/5"),
        ("deal 2 from stock to held[1]", "count(c != king for c in held[1]) == 2", "3/5"),
        ("deal 2 from stock to held[1]", "sum(3 for c in held[1] if c == ace) == 6", "1/10"),
        ("deal 2 from stock to discards", "top(discards) == king", "1/5"),
        ("deal 2 from stock to market", "market.card[2] == ace and king in market", "1/10"),
        ("deal 4 from stock to held[1]; draw c from held[1] to held[2]", "king in held[2]", "1/5"),
        ("deal 2 from stock to held[1]; swap held[1] with held[2]", "king in held[2]", "2/5"),
        ("put king from stock on stock; deal 1 from stock to held[1]", "king in held[1]", "1"),
        ("put king from stock beneath stock; deal 4 from stock to held[1]", "king in held[1]", "0"),
        (
            "put king from stock on stock; shuffle stock; deal 1 from stock to held[1]",
            "king in held[1]",
            "1/5",
        ),
        (
            "deal 3 from stock to held[1]; for c in held[1]: move c from held[1] to discards",
            "size(discards) == 3",
            "1",
        ),
    ],
)
def test_known_odds(block, condition, chance):
    text = on_setup(block) + f"ask odds: chance {condition}\n"
    assert answered(text, "odds", engines=("exhaustive",)).answer == chance


def shuffles(cards):
    return list(permutations(cards))


def drawn(stock, pile):
    """Each way in which the stock can be ready for a draw."""
    return [(stock, pile)] if stock else [(order, ()) for order in shuffles(pile)]


def without_first(cards, card):
    place = cards.index(card)
    return cards[:place] + cards[place + 1 :]


# Each statement, and the equally likely tables after it: the stock and the pile from the top, and the row.
BY_HAND = {
    "draw c from stock to discards": lambda s, p, r: [(a[1:], a[:1] + b, r) for a, b in drawn(s, p) if a],
    "draw c from bottom of stock to market": lambda s, p, r: [
        (a[:-1], b, r + a[-1:]) for a, b in drawn(s, p) if a
    ],
    "draw c from stock to market": lambda s, p, r: [(a[1:], b, r + a[:1]) for a, b in drawn(s, p) if a],
    "reveal c from stock": lambda s, p, r: [(a, b, r) for a, b in drawn(s, p) if a],
    "draw c from discards on stock": lambda s, p, r: [(p[:1] + s, p[1:], r)] if p else [],
    "draw c from market beneath stock": lambda s, p, r: [(s + r[:1], p, r[1:])] if r else [],
    "draw c from market at 2 beneath discards": lambda s, p, r: (
        [(s, p + r[1:2], r[:1] + r[2:])] if r[1:] else []
    ),
    "discard ace from market to discards": lambda s, p, r: (
        [(s, (0, *p), without_first(r, 0))] if 0 in r else []
    ),
    "move all from market to discards": lambda s, p, r: [(s, r[::-1] + p, ())],
    "shuffle discards onto stock": lambda s, p, r: [(order + s, (), r) for order in shuffles(p)],
    "shuffle market beneath stock": lambda s, p, r: [(s + order, p, ()) for order in shuffles(r)],
    "shuffle discards into stock": lambda s, p, r: [(order, (), r) for order in shuffles(s + p)],
}


def test_a_lazy_order_has_the_odds_of_a_real_one():
    text = TABLE.replace("2}", "2} refills from discards").replace(" holds 2", "")
    table = Table(text + "".join(f"action a{n}: {line}\n" for n, line in enumerate(BY_HAND)))

    def listed(position, name):
        return tuple(card for card in table.cells(position, name) if card is not None)

    rng = random.Random(1)
    for _ in range(12):
        lazy, real = table.set_up(), Counter()
        for order in shuffles((0, 0, 1, 2, 2)):
            real[order, (), ()] += Fraction(1, 120)
        for _ in range(14):
            n, by_hand = rng.choice(list(enumerate(BY_HAND.values())))
            ends, expected, shown = Counter(), Counter(), Counter()
            for before, chance in real.items():
                for end in (tables := by_hand(*before)):
                    ends[end] += chance / len(tables)
                    expected[end[1:]] += chance / len(tables)
            positions = table.after(lazy, (n, ()))
            positions.pop(None, None)
            for position, chance in positions.items():
                shown[listed(position, "discards.card"), listed(position, "market.card")] += chance
            assert shown == expected
            if ends:
                lazy, real = positions, ends


@pytest.mark.parametrize(
    ("block", "positions"),
    [
        ("shuffle stock", 1),
        ("deal 3 from stock to discards", 5),  # nothing asks for their order
        ("look c at stock", 3),
        ("look a, b at stock; shuffle stock", 1),
        ("deal 3 from stock to discards; shuffle discards onto stock", 5),
        ("deal 2 from stock beneath stock; deal 5 from stock to held[1]", 1),
    ],
)
def test_an_unseen_order_makes_no_positions(block, positions):
    assert len(Table(on_setup(block)).set_up()) == positions


@pytest.mark.parametrize(
    ("block", "title"),
    [
        ("deal 6 from stock to held[1]", "what if `stock` is empty?"),
        ("move ace from held[1] to discards", "what if `ace` is not in `held[1]`?"),
        ("deal 3 from stock to market", "what if `market` is full?"),
        ("draw c from market at 1 to discards", "what if `market` has no card at `1`?"),
        ("deal 2 from stock to held[1]; move all from held[1] on stock", "which Card is it"),
    ],
)
def test_faults_are_told_in_card_words(block, title):
    [finding] = checked(on_setup(block), engines=("exhaustive",)).findings
    assert title in finding.title


def test_conservation_needs_no_check_and_limits_a_given_position():
    text = TABLE + "action take(p: Player) when size(stock) > 0: draw c from stock to held[p]\n"
    assert "range" not in {check.kind for check in game(text).game.checks}
    assert answered(text, "possible held[1][king] + held[2][king] == 2", engines=("z3",)).answer == "no"
    text += "ask one_king: always stock[king] == 0 given king in held[1]\n"
    assert answered(text, "one_king").answer == "yes"


def test_contents_may_use_options_and_the_card():
    text = """
        option players: 1..2
        type Player = 1..2
        deck own[Player]: 1..3 = n if p <= players else 0 for p in Player for n in 1..3
    """
    assert answered(text, "always size(own[1]) + size(own[2]) == 6 * players").answer == "yes"


@pytest.mark.parametrize(
    ("block", "views"),
    [
        ("deal 1 from stock to held[1]", [3, 1]),
        ("look c at stock by 2", [1, 3]),
        ("reveal c from stock; shuffle stock", [3, 3]),
        ("deal 1 from stock to held[1]; look at held[1] by 2", [3, 3]),
        ("deal 1 from stock to discards", [3, 3]),
        ("deal 2 from stock to own[1]", [8, 1]),
        ("deal 2 from stock to own[1]; look at own[1] by 2", [8, 5]),
    ],
)
def test_what_each_seat_can_tell_apart(block, views):
    table = Table(on_setup(block, SEATS + "row own[Player]: Card holds 2 private\n"))

    def view(position, seat):
        secrets = table.game.secrets
        return tuple(
            value
            for (state, key), value in zip(table.game.cells, position, strict=True)
            if state not in secrets or (secrets[state] is not None and key[secrets[state]] == seat)
        )

    assert [len({view(position, seat) for position in table.set_up()}) for seat in (1, 2)] == views


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (on_setup("draw c from stock"), "has to go somewhere"),
        (on_setup("let c = top(stock)"), "not settled until it is seen"),
        (on_setup("shuffle discards"), "`discards` is a pile"),
        (on_setup("let c = stock"), "is a deck, not a value"),
        (on_setup("deal 1 from stok to discards"), "no deck, hand, pile or row"),
        (on_setup("look c at stock", SEATS), "whose it is"),
        (on_setup("deal 1 from stock to other", TABLE + "hand other: 1..3 = 1\n"), "holds cards of"),
        (TABLE + "pile other: 1..3\n", "No place starts with any card"),
        (TABLE + "row other: Card = 1\n", "this gives none"),
        (TABLE + "const n = size(stock)\n", "known before play"),
        (TABLE + "row own[Player]: Card private\n", "seats"),
        (SEATS + "row own: Card private\n", "which seat sees"),
        (SEATS + "deck own[Player]: Card private\n", "lies face down"),
        (SEATS + "row own[Player]: Card face up private\n", "both say who sees"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(RulesError, match=message):
        game(text)


def test_old_files_keep_these_words_as_names():
    words = "deck hand pile row move put discard deal swap look reveal show shuffle size top to at all face"
    words += " private"
    form = "state {0}[1..2]: 0..3 = 1\naction a{0}:\n    {0}[1] += 1\n    draw t from {0}\n"
    game("".join(form.format(word) for word in words.split()))
    game(f"enum Word = {', '.join(words.split())}\nstate w: Word = deck\naction a: w = top\n")
    game("def size(n: 0..1) = n\ndef top = size(1)\naction a:\n    var move: 0..1 = top\n    move = 0\n")


def test_cards_keep_their_places_across_the_steps_of_a_flow():
    text = """
        enum Card = ace, king, queen
        deck stock: Card = {ace: 2, else: 1}
        hand held: Card
        pile discards: Card
        start turn
        flow turn:
            deal 2 from stock to held
            look next_up at stock
            for c in held:
                step sorting:
                    action drop: discard c from held to discards
                    action keep: pass
            move next_up from stock to held
            if size(held) == held[ace]: win
            else: lose
    """
    assert answered(text, "chance won", engines=("exhaustive",)).answer == "1/2"
    assert answered(text, "always size(stock) + size(held) + size(discards) == 4").answer == "yes"


def test_a_misspelt_refill_is_refused_though_the_deck_is_drawn_from(problems):
    [problem] = problems("deck s: 1..3 = 1 refills from dirds\nhand h: 1..3\naction a:\n draw c from s to h")
    assert "`dirds` is no deck" in problem.message
