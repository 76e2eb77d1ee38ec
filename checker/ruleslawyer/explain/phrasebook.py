"""The game's names as the table says them: by the author's `phrase` lines, or else by their spelling.

Methods give clauses, without a capital or a full stop. An empty clause is one that the author has silenced.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ruleslawyer.execute.trace import SETUP, Move
from ruleslawyer.explain.words import listed
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import BLANK, Cell, Phrase, Variable
from ruleslawyer.model.types import NUMBER, TRUTH, Type, Value

PLACES = ("deck", "hand", "pile", "row")
ASSUMES = "this example assumes that"
_WHEREABOUTS = ("at", "pos", "position", "place", "location", "space", "stands", "on")
_PREPOSITIONS = ("to", "from", "at", "on", "onto", "into", "with", "by", "via", "against")
_SEQUEL = "and "
_DENIALS = {"is": "is not", "has": "does not have", "can": "cannot", "may": "may not", "must": "need not"}
_PLURAL = re.compile(r"the \w+[^suia\W]s\b")
_MENTION = re.compile(r"`?([^\W\d][\w.]*(?:\[[^\]]*\])?)`? ==? (-?\w+)|`([^`]+)`")
_CELL = r"\w+(?:\.\w+)?(?:\[[^\]]*\])?"
_SUBJECTS = re.compile(rf"(?<=a condition on ){_CELL}(?:, {_CELL}(?=[,.;]|$))*")

Key = tuple[tuple[Type, Value], ...]


class Fact(NamedTuple):
    """A state, setting, table, `def` or ruling has this value for these indices or arguments."""

    name: str
    key: Key
    type: Type
    value: Value

    @classmethod
    def of(cls, cell: Cell, value: Value) -> "Fact":
        return cls(
            cell.variable.name, tuple(zip(cell.variable.indices, cell.key, strict=True)), cell.type, value
        )


def spaced(name: str) -> str:
    """`hero_die` and `HeroDie` as "hero die"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_.]", " ", name).lower().split())


def sentence(clause: str, stop: str = ".") -> str:
    return clause and clause[0].upper() + clause[1:] + ("" if clause[-1] in ".?!" else stop)


def sentences(clauses: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sentence(clause) for clause in clauses if clause))


def with_assumptions_joined(told: Sequence[str]) -> tuple[str, ...]:
    """The sentences, with those that settle other readings as one at the end."""
    start = sentence(ASSUMES, " ")
    assumed = [text.removeprefix(start).removesuffix(".") for text in told if text.startswith(start)]
    rest = [text for text in told if not text.startswith(start)]
    return (*rest, f"{start}{'; that '.join(assumed)}.") if assumed else tuple(rest)


def conjoined(clauses: Sequence[str]) -> str:
    is_nested = any(" and " in clause or "," in clause for clause in clauses)
    return "; ".join(clauses) if is_nested else listed(clauses)


class Phrasebook:
    def __init__(self, game: Game) -> None:
        self.game, self.phrases = game, game.phrases

    def kind(self, name: str) -> str:
        """The word that declared the name, or what stands before its dot."""
        origin = self.game.origins.get(name.partition(".")[0])
        return origin.kind if origin else ""

    def is_plumbing(self, name: str) -> bool:
        """Whether it is the compiler's own, and no piece on the table."""
        owner, _, part = name.partition(".")
        if name == c.DISTANCE or name in self.phrases and (part or self.kind(name) != "flow"):
            return False
        if self.kind(owner) in PLACES:
            return part not in ("", "size", "card", "known")
        return name.startswith("(") or name == "flow in play" or self.kind(owner) == "flow"

    def is_worded_call(self, name: str) -> bool:
        return name in self.phrases and self.kind(name) in ("def", "ruling")

    @cached_property
    def routines(self) -> dict[str, c.Routine]:
        game = self.game
        nodes = descendants([game.setup, game.endings, *game.claims, *game.actions])
        return {x.name: x for x in nodes if isinstance(x, c.Routine) and x.result}

    def is_space(self, type_: Type) -> bool:
        return any(board.name in (type_.name, type_.sort.name) for board in self.game.boards)

    @cached_property
    def _numbered(self) -> set[str]:
        """The types whose numbers name things, and count nothing."""
        game = self.game
        types = [index for x in (*game.states, *game.parameters) for index in x.indices]
        types += [board.type for board in game.boards]
        return {x.name for x in ([*types, game.seats.type] if game.seats else types)} - {""}

    def value(self, type_: Type, value: Value) -> str:
        if value is None:
            return "none"
        if type_.sort == TRUTH:
            return "yes" if value else "no"
        label = type_.label(value)
        if own := self.phrases.get(f"{type_.sort.name}.{label}"):
            return own.text
        if type_.sort != NUMBER and self.kind(type_.sort.name) in ("reading", "flow"):
            return f"“{spaced(label)}”"
        if type_.sort != NUMBER and label.isidentifier():
            label = sentence(label.replace("_", " ").strip(), "")
        if shared := self.phrases.get(type_.name) or self.phrases.get(type_.sort.name):
            return BLANK.sub(lambda _: label, shared.text) if "{}" in shared.text else label
        return (
            f"{spaced(type_.name)} {label}"
            if type_.sort == NUMBER and type_.name in self._numbered
            else label
        )

    def values(self, key: Key) -> list[str]:
        return [self.value(type_, value) for type_, value in key]

    def sort(self, type_: Type, otherwise: str = "one") -> str:
        """What one of its values is called, as in "which hero"."""
        name = type_.name or (type_.sort.name if type_.sort.labels and type_.sort != TRUTH else "")
        own = self.phrases.get(name)
        return own.text if own and "{}" not in own.text else spaced(name) or otherwise

    def seat(self, seat: Value) -> str:
        assert self.game.seats
        told = self.value(self.game.seats.type, seat)
        return f"seat {told}" if told.isdecimal() else told

    def filled(self, phrase: Phrase, text: str, arguments: Sequence[str], value: str = "") -> str:
        known = dict(zip(phrase.blanks, arguments, strict=False)) | {"": value}
        return BLANK.sub(lambda found: known.get(found[1], "…"), text)

    def noun(self, name: str, key: Key = ()) -> str:
        """As in "the gold of the Dwarf"."""
        words, (owner, _, part), own = self.values(key), name.partition("."), self.phrases.get(name)
        is_denied = own and own.otherwise is not None and all(x.sort != TRUTH for x, _ in key)
        is_clause = own and "{}" in own.text or is_denied or self._is_truth(name)
        is_noun = own and own.text and not is_clause
        if own and is_noun and (len(words) == len(own.blanks) or not BLANK.search(own.text)):
            return self.filled(own, _variant(own, key), words)
        if name == c.DISTANCE:
            return f"the distance from {listed(words, 'to')}" if words else "the distance"
        title = spaced(part if part and self.kind(owner) in ("table", "board") else name).removesuffix(" of")
        joint = "on" if len(key) == 1 and self.is_space(key[0][0]) else "of"
        return f"the {title} {joint} {listed(words)}" if words else f"the {title}"

    def _is_truth(self, name: str) -> bool:
        return any(
            x.name == name and x.type.sort == TRUTH for x in (*self.game.states, *self.game.parameters)
        )

    def fact(self, fact: Fact) -> str:
        name, key, type_, value = fact
        told, words = self.value(type_, value), self.values(key)
        is_lacking = value is None or type_.sort == TRUTH and not value
        if self.kind(name) == "flow" and "." not in name:
            return self._step(type_.label(value))
        if self.kind(name) in PLACES and ("." not in name or name not in self.phrases):
            return self._cards(fact)
        if own := self.phrases.get(name):
            is_zero = value == 0 and not type_.optional and "{}" in own.text
            if (is_lacking or is_zero) and own.otherwise is not None:
                return self.filled(own, own.otherwise, words, told)
            if not own.text:
                return ""
            if type_.sort == TRUTH:
                return ("it is not so that " if is_lacking else "") + self.filled(own, own.text, words, told)
            if "{}" in own.text and not is_lacking:
                return self.filled(own, own.text, words, told)
        if self.kind(name) == "reading":
            is_clause = f"{type_.sort.name}.{type_.label(value)}" in self.phrases
            return f"{ASSUMES} {told}" if is_clause else f"“{spaced(name)}” is read as {told}"
        if name == c.DISTANCE and value is not None:
            return f"{words[0]} is {told} {'step' if value == 1 else 'steps'} from {words[1]}"
        if type_.sort == TRUTH:
            return self._truth(spaced(name.rpartition(".")[2]), words, bool(value))
        if self.is_space(type_) and (not key or name.rpartition("_")[2] in _WHEREABOUTS):
            who = listed(words) if words else f"the {spaced(name).removesuffix(' at')}"
            return f"{who} is {'not on the board' if value is None else f'on {told}'}"
        noun = self.noun(name, key)
        if value is None and noun.startswith("the "):
            return f"there is no {noun.removeprefix('the ')}"
        is_count = not own and type_.sort == NUMBER and told == str(value) and _PLURAL.match(noun)
        return f"the number of {noun.removeprefix('the ')} is {told}" if is_count else f"{noun} is {told}"

    def _step(self, name: str) -> str:
        """Where a flow waits is told only if the step has a phrase, and is not itself a move."""
        own = self.phrases.get(name)
        return own.text if own and all(x.routine.name != name for x in self.game.actions) else ""

    def _truth(self, title: str, words: Sequence[str], holds: bool) -> str:
        verb, _, rest = title.partition(" ")
        if words and rest and verb in _DENIALS:
            more = f" ({listed(words[1:])})" if words[1:] else ""
            return f"{words[0]} {verb if holds else _DENIALS[verb]} {rest}{more}"
        if words:
            return f"“{title}” {'applies' if holds else 'does not apply'} to {listed(words)}"
        return f"“{title}” {'applies' if holds else 'does not apply'}"

    def place(self, name: str, key: Key) -> str:
        """A deck, hand, pile or row."""
        own, words = self.phrases.get(name), self.values(key)
        if own and own.text:
            return self.filled(own, own.text, words)
        title = "hand" if name in ("held", "hands") else spaced(name)
        return f"the {title} of {listed(words)}" if words else f"the {title}"

    def _cards(self, fact: Fact) -> str:
        owner, _, part = fact.name.partition(".")
        if (own := self.phrases.get(owner)) and not own.text:
            return ""
        counts = next((x for x in self.game.states if x.name == owner), None)
        alike = counts.indices[-1] if counts and counts.indices[-1].size == 1 else None
        if part == "size" or alike and not part:
            place = self.place(owner, fact.key if part else fact.key[:-1])
            noun = self.sort(alike, "card") if alike else self._piece(counts)
            return f"{place} has {fact.value or 'no'} {noun}{'' if fact.value == 1 else 's'}"
        place, last = self.place(owner, fact.key[:-1]), self.value(*fact.key[-1])
        if part and self.is_single(fact):
            return f"{place} is {'empty' if fact.value is None else self.value(fact.type, fact.value)}"
        if part:
            which = "the top card" if last == "1" and self.kind(owner) != "row" else f"card {last}"
            return f"{which} of {place} is {self.value(fact.type, fact.value)}"
        if fact.value in (0, 1):
            return f"{last} is {'in' if fact.value else 'not in'} {place}"
        return f"{place} has {fact.value} copies of {last}"

    def _piece(self, counts: Variable | None) -> str:
        """What a place holds is a card, unless the author has a noun for its type."""
        own = self.phrases.get(counts.indices[-1].name) if counts else None
        return own.text if own and own.text and "{}" not in own.text else "card"

    def is_single(self, fact: Fact) -> bool:
        """Whether it tells the card of a row that holds only one."""
        return self.kind(fact.name) == "row" and fact.name.endswith(".card") and fact.key[-1][0].size == 1

    def cell(self, cell: Cell, value: Value) -> str:
        name = cell.variable.name
        is_step = self.kind(name) == "flow" and "." not in name
        return self.fact(Fact.of(cell, value)) if is_step or not self.is_plumbing(name) else ""

    @cached_property
    def _cells(self) -> dict[str, Cell]:
        return {cell.name: cell for cell in (*self.game.cells, *self.game.parameter_cells)}

    def named(self, name: str, label: str) -> str:
        """A cell and its value as results spell them. A row of settings may have "2 or 3"."""
        cell = self._cells[name]
        if " or " not in label or label in cell.type.sort.labels:
            return self.cell(cell, _value_of(cell.type, label))
        values = [self.value(cell.type, _value_of(cell.type, one)) for one in label.split(" or ")]
        return f"{self.noun(*Fact.of(cell, None)[:2])} is {listed(values, 'or')}"

    def settings(self, values: Mapping[str, str]) -> tuple[str, ...]:
        """Of a table of truth values, such as who plays, the true ones say it all."""
        ticked = {self._cells[name].variable for name, label in values.items() if label == "true"}
        return self.facts(
            {x: y for x, y in values.items() if y != "false" or self._cells[x].variable not in ticked}
        )

    def facts(self, values: Mapping[str, str]) -> tuple[str, ...]:
        return sentences(self.named(name, label) for name, label in values.items() if name in self._cells)

    def call(self, routine: c.Routine, arguments: Sequence[Value]) -> str:
        """An action or an event. Without a phrase it is an order, as in "walk Dwarf to space 6"."""
        key = tuple(zip((x.type for x in routine.parameters), arguments, strict=True))
        return self.call_in_words(routine, self.values(key), key)

    def call_in_words(self, routine: c.Routine, words: Sequence[str], key: Key = ()) -> str:
        if own := self.phrases.get(routine.name):
            return self.filled(own, _variant(own, key).removeprefix(_SEQUEL), words)
        pairs = [(x.name.strip("_"), word) for x, word in zip(routine.parameters, words, strict=True)]
        bare = ", ".join(word for name, word in pairs if name not in _PREPOSITIONS)
        rest = [f"{name} {word}" for name, word in pairs if name in _PREPOSITIONS]
        return " ".join([spaced(routine.name), *([f"({bare})"] if bare else []), *rest])

    def move(self, move: Move) -> str:
        return "set the game up" if move == SETUP else self.call(self.game.actions[move[0]].routine, move[1])

    def made_by(self, seat: Value, move: str) -> str:
        return move if seat is None or not move or self.seat(seat) in move else f"{self.seat(seat)}: {move}"

    def type_of(self, node: c.Select) -> Type:
        """What is picked from a plain range, as in `1..players`, goes by the table that it indexes."""
        reads = (x for x in descendants([node.filter]) if isinstance(x, c.Read))
        indexed = (
            type_
            for read in reads
            for type_, index in zip(read.variable.indices, read.indices, strict=True)
            if (index.value if isinstance(index, c.Fit) else index) is node.local
        )
        own = node.local.type
        return own if own.name or own.sort != NUMBER else next(indexed, own)

    def is_sequel(self, move: Move) -> bool:
        """Whether its phrase goes on with the sentence of the move before."""
        own = None if move == SETUP else self.phrases.get(self.game.actions[move[0]].routine.name)
        return own is not None and own.text.startswith(_SEQUEL)

    def pick(self, node: c.Decision) -> Phrase | None:
        rules = self.game.sites[node.site].rules
        return self.phrases.get(f"{rules[0]}.{node.local.name}") if rules else None

    def rule(self, name: str) -> str:
        """A rule, action, event or flow, as the subject of a sentence."""
        own = self.phrases.get(name)
        is_noun = self.kind(name) in ("case", "ending", "claim", "reaction", "cancel", "rule", "flow")
        if own and own.text and (is_noun or not BLANK.search(own.text)):
            return own.text if is_noun else f"“{own.text}”"
        return f"“{spaced(name)}”"

    def source(self, name: str) -> str:
        """Where the rulebook has that rule."""
        origin = self.game.origins.get(name)
        if not origin or not origin.heading or origin.assumed:
            return "the rulebook"
        kind, title = origin.heading.kind, origin.heading.title
        return title if title.lower().startswith(kind) else f"the {kind} “{title}”"

    def spoken(self, text: str) -> str:
        """A sentence that quotes the file's names, with the table's words in their place."""

        def said(found: re.Match[str]) -> str:
            name, label, quoted = found.groups()
            if name in self._cells and label in map(
                self._cells[name].type.label, self._cells[name].type.values[:999]
            ):
                return self.named(name, label) or f"{spaced(name)} is {spaced(label)}"
            return self._mention(quoted) if quoted else found[0].replace("`", "")

        def about(found: re.Match[str]) -> str:
            return listed([self._mention(name) for name in re.findall(_CELL, found[0])])

        return _MENTION.sub(said, _SUBJECTS.sub(about, text))

    def _mention(self, name: str) -> str:
        if name.startswith("-"):  # a flag of the command line
            return f"`{name}`"
        if self.kind(name) == "reading":
            return f"the reading of “{spaced(name)}”"
        if cell := self._cells.get(name):
            return self.noun(*Fact.of(cell, None)[:2])
        if self.kind(name) in ("state", "clock", "def", "ruling", "const", "option", "unknown", *PLACES):
            return self.noun(name)
        return self.rule(name) if name.isidentifier() else f"“{name.replace('_', ' ')}”"


def _variant(phrase: Phrase, key: Key) -> str:
    """Of a move or a noun, `else` has the words for an argument that is false."""
    is_denied = any(type_.sort == TRUTH and not value for type_, value in key)
    return phrase.otherwise if is_denied and phrase.otherwise is not None else phrase.text


def _value_of(type_: Type, label: str) -> Value:
    if label in type_.sort.labels:
        return type_.typed(type_.sort.labels.index(label))
    return int(label) if label.removeprefix("-").isdecimal() else None
