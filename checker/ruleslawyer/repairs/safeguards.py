"""The guards, clamps and fallbacks in a game's text: all that may settle what the rulebook leaves open."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from ruleslawyer.errors import Span
from ruleslawyer.front.names import Names
from ruleslawyer.front.outline import tokens_of
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.sources import Declaration
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Origin
from ruleslawyer.repairs import removal
from ruleslawyer.repairs.removal import Removal

# In the order in which they are listed: the first are the likeliest to be the transcriber's own.
KINDS = (
    "reroll", "tie-break", "choice", "order", "override", "clamp", "refill", "pass", "else", "default",
    "exception", "guard", "alternative",
)  # fmt: skip
_READ = ("def", "const", "deck", "event", "action", "flow", "case", "ending", "reaction", "cancel")
_CHANCE = ("roll", "pool", "draw")
_CONDITION_AT = {
    "action": -2, "reaction": -2, "case": -1, "cancel": -1, "choose": -1, "select": 2, "branch": 0,
    "filter": 0, "players_choose": 0,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Safeguard:
    """`quote` is what the author calls it by, and `at` where that stands. `remove` rewrites `node`."""

    kind: str
    quote: str
    at: Syntax
    node: Syntax
    remove: Removal
    detail: str = ""  # tells apart those with one quote
    is_switched: bool = True  # whether it can share a game with the others


@dataclass(frozen=True, eq=False)
class Cited:
    """`name` and `origin` are those of the declaration, or of the move in a flow that holds the safeguard."""

    declaration: Declaration
    safeguard: Safeguard
    name: str
    origin: Origin


def safeguards(game: Game, names: Names) -> list[Cited]:
    """Those that play rests on, except under `assumed` and in errata, which do not claim to be the text."""
    declarations = names.sources.declarations
    roots = [d.name for d in declarations if d.kind in ("action", "flow", "ending")]
    in_play = game.needed_by(["setup", *roots])
    errata = [erratum.origin for erratum in game.errata]

    def is_in_erratum(span: Span) -> bool:
        return any(
            span.file == x.span.file and x.span.line <= span.line <= x.span.line + x.text.count("\n")
            for x in errata
        )

    found, all_moves = [], list(names.sources.moves())
    for declaration in declarations:
        if declaration.kind in _READ and declaration.name in in_play and not declaration.origin.assumed:
            own = sorted(_Reader(names, declaration).safeguards(), key=lambda one: one.at.start)
            moves = all_moves if declaration.kind == "flow" else []
            for one in (one for one in own if not is_in_erratum(one.at.span)):
                owner = [declaration, *(move for move in moves if one.at in move.syntax.walk())][-1]
                found.append(Cited(declaration, one, owner.name, owner.origin))
    return found


def _text(node: Syntax) -> str:
    """On one line, and without comments."""
    text = "".join(f"{' ' if token.gap else ''}{token.text}" for token in tokens_of(node))
    return text.strip().replace("( ", "(")


def _named(node: Syntax) -> set[str]:
    return {part.parts[0].text for part in node.walk() if part.kind == "reference"}


def _has(node: Syntax, *kinds: str) -> bool:
    return any(part.kind in kinds for part in node.walk())


def _lines(block: Syntax | None) -> list[Syntax]:
    return [line for line in parts_of(block) if line.kind != "says"]


def _is_plain_if(line: Syntax) -> bool:
    return line.kind == "if" and len(list(filter(None, line.parts))) == 1


def _rolled(lines: Iterable[Syntax]) -> set[str]:
    """The names that these lines leave to chance, or work out from such."""
    names: set[str] = set()
    for line in lines:
        is_derived = line.kind in ("let", "var", "assign") and names & _named(line.parts[-1])
        if line.kind in _CHANCE or is_derived:
            names.add(line.parts[0].text)
    return names


class _Reader:
    """Each kind of node that can hold a safeguard has a method of its name."""

    def __init__(self, names: Names, declaration: Declaration) -> None:
        self.names, self.declaration = names, declaration

    def safeguards(self) -> Iterator[Safeguard]:
        root = self.declaration.syntax
        if root.kind in ("const", "deck"):  # what they work out is fixed, and decides nothing in play
            nodes = [x for x in root.walk() if x.kind == ("table" if root.kind == "const" else "deck")]
        else:
            nodes = list(root.walk())
        kept = {x for node in nodes if node.kind == "choose" for x in self._declining(node)}
        for node in nodes:
            found = [*self._conditions(node), *getattr(self, f"_{node.kind}", lambda _: ())(node)]
            yield from (one for one in found if one.node not in kept)

    def _declining(self, choose: Syntax) -> list[Syntax]:
        """The parts of a `where` that say when a choice may be declined. Without them it always may."""
        sides = {choose.parts[0].text, "none"}

        def is_about_none(node: Syntax) -> bool:
            return node.kind == "comparison" and sides <= {side.written for side in node.parts}

        where = choose.parts[-1] if choose.parts[1].kind == "optional" else None
        return [node for node in where.walk() if any(map(is_about_none, node.walk()))] if where else []

    def _conditions(self, node: Syntax) -> Iterator[Safeguard]:
        """The whole condition of a `while` or an ending is the rule itself, so only its parts count."""
        if node.kind == "conditional":
            conditions = list(node.parts[1::2])
        else:
            conditions = [node.parts[_CONDITION_AT[node.kind]]] if node.kind in _CONDITION_AT else []
        conditions = [x for x in conditions if x and x.kind != "conjunction"]
        for part in node.parts if node.kind in ("conjunction", "disjunction") else conditions:
            is_alternative = node.kind == "disjunction"
            if part.kind != "literal" and not self._tests_a_reading(part):
                remove = removal.never_true if is_alternative else removal.always_true
                yield Safeguard("alternative" if is_alternative else "guard", _text(part), part, part, remove)

    def _tests_a_reading(self, node: Syntax) -> bool:
        """Such a condition leaves the question open."""
        return node.kind == "comparison" and any(self.names.kind(x.written) == "reading" for x in node.parts)

    def _call(self, node: Syntax) -> Iterator[Safeguard]:
        word, operands = node.parts[0].written, node.parts[1].parts
        if word in ("min", "max") and len(operands) > 1 and not self.names.kind(word):
            for place, operand in enumerate(operands):
                remove = partial(removal.without_operand, place)
                yield Safeguard("clamp", _text(node), node, node, remove, f"without `{_text(operand)}`")

    def _select(self, node: Syntax) -> Iterator[Safeguard]:
        lines = list(parts_of(node.part("criteria")))
        if lines and lines[-1].kind == "players_choose":
            last = lines.pop()
            yield Safeguard("choice", _text(last), last, node, removal.nobody_chooses)
            if not last.parts[0]:  # no tie would be left over
                return
        if lines:
            yield Safeguard("tie-break", _text(lines[-1]), lines[-1], node, removal.without_last_criterion)

    def _choose(self, node: Syntax) -> Iterator[Safeguard]:
        """Whether to do a thing at all is a "may", and no pick among candidates."""
        name, domain = node.parts[:2]
        if domain.kind != "optional" and domain.written != "bool":
            quote = f"choose {name.text} in {_text(domain)}"
            yield Safeguard("choice", quote, node, node, removal.nobody_chooses)

    def _let(self, node: Syntax) -> Iterator[Safeguard]:
        values = parts_of(node.parts[-1]) if node.kind == "do" else node.parts[-1:]
        is_sum = node.kind == "assign" and node.parts[2].word != "="
        for call in [x for x in values if self._is_first_of_a_set(x) and not is_sum][:1]:
            yield Safeguard("tie-break", _text(call), call, node, removal.no_first)

    _var = _assign = _do = _let

    def _is_first_of_a_set(self, node: Syntax) -> bool:
        word = node.parts[0].written if node.kind == "call" else ""
        if word not in ("min", "max") or self.names.kind(word) or len(node.parts[1].parts) != 1:
            return False
        body, *clauses = node.parts[1].parts[0].parts
        return [x.parts[0].text for x in clauses if x.kind == "binder"] == [body.written]

    def _if(self, node: Syntax) -> Iterator[Safeguard]:
        if (block := node.parts[-1]) and any(line.kind != "pass" for line in block.parts):
            yield Safeguard("else", "else", block, node, removal.without_else)

    def _for(self, node: Syntax) -> Iterator[Safeguard]:
        """A range only counts rounds, and a loop that waits for moves cannot be unordered."""
        name, domain, unordered, block = node.parts
        called = (x.parts[0].text for x in block.walk() if x.kind in ("do", "start"))
        waits = _has(block, "step", "action") or any(self.names.kind(x) == "flow" for x in called)
        if not unordered and domain.kind != "range" and not waits:
            yield Safeguard("order", f"for {name.text} in {_text(domain)}", node, node, removal.in_any_order)

    def _block(self, node: Syntax) -> Iterator[Safeguard]:
        """Each `while` that does nothing but roll until a result serves."""
        lines = _lines(node)
        for place, loop in enumerate(lines):
            body = _lines(loop.parts[-1]) if loop.kind == "while" else []
            only_rolls = all(
                x.kind in (*_CHANCE, "let")
                or _is_plain_if(x)
                or x.kind == "assign"
                and x.parts[2].word == "="
                for x in body
            )
            if only_rolls and _rolled(body) and not _has(loop, "step", "action"):
                has_rolled = bool(_rolled(lines[:place]) & _named(loop.parts[0]))
                remove = partial(removal.no_second_roll, has_rolled)
                yield Safeguard("reroll", f"while {_text(loop.parts[0])}", loop, loop, remove)

    def _step(self, node: Syntax) -> Iterator[Safeguard]:
        """A move that rolls, and on some results does nothing but leave itself to be made again."""
        lines = _lines(node.part("block"))
        place = next((n for n, line in enumerate(lines) if line.kind not in (*_CHANCE, "let")), None)
        if place is None or not _is_plain_if(lines[place]):
            return
        line = lines[place]
        condition, block = line.parts[0].parts
        if _rolled(lines[:place]) & _named(condition):
            comes_again = node.part("repeats") or self.declaration.kind == "action"
            quote, [first, *_] = f"if {_text(condition)}", block.parts
            if first.kind == "again":
                yield Safeguard("reroll", quote, line, first, removal.no_again)
            elif line is lines[-1] and comes_again and all(x.kind != "draw" for x in lines):
                yield Safeguard("reroll", quote, line, line, removal.no_idle_roll)

    def _action(self, node: Syntax) -> Iterator[Safeguard]:
        yield from self._step(node)
        if all(line.kind == "pass" for line in node.parts[-1].parts):
            yield Safeguard("pass", f"action {node.parts[0].text}", node, node, removal.never_applies)

    def _cancel(self, node: Syntax) -> Iterator[Safeguard]:
        yield Safeguard("exception", f"rule {node.parts[0].text}", node, node, removal.never_applies)

    def _ending(self, node: Syntax) -> Iterator[Safeguard]:
        """That an exception beats a rule with no condition goes without saying."""
        if overridden := node.parts[1]:
            yield from self._cancel(node)
        for place, name in enumerate(parts_of(overridden)):
            other = self.names.declarations[name.text]
            if other.syntax.parts[-2 if other.kind == "reaction" else -1]:
                yield self._apart("override", f"overrides {name.text}", name, overridden, place)

    def _case(self, node: Syntax) -> Iterator[Safeguard]:
        yield from self._ending(node)
        fellows = self.names.rules_of("case", self.declaration.subject.text)
        cases = [rule for rule in fellows if rule.syntax.parts[3].word == "="]
        if self.declaration in cases and cases[1:] and not node.parts[1] and not node.parts[-1]:
            yield Safeguard("default", f"rule {node.parts[0].text}", node, node, removal.never_applies)

    def _reaction(self, node: Syntax) -> Iterator[Safeguard]:
        yield from self._ending(node)
        for order in node.parts[3].parts:
            for place, name in enumerate(order.parts[0].parts):
                yield self._apart("order", f"{order.kind} {name.text}", name, order.parts[0], place)

    def _event(self, node: Syntax) -> Iterator[Safeguard]:
        if (ordered := node.part("ordered")) and self.names.rules_of("reaction", self.declaration.name)[1:]:
            remove = partial(removal.left_out, node.parts.index(ordered))
            yield Safeguard("order", "ordered", ordered, node, remove, is_switched=False)

    def _table(self, node: Syntax) -> Iterator[Safeguard]:
        for place, entry in enumerate(node.parts):
            if entry.kind == "default" and node.parts[1:]:
                yield self._apart("default", _text(entry), entry, node, place)

    def _deck(self, node: Syntax) -> Iterator[Safeguard]:
        if refills := node.part("refills"):
            yield self._apart("refill", _text(refills), refills, node, node.parts.index(refills))

    def _apart(self, kind: str, quote: str, at: Syntax, node: Syntax, place: int) -> Safeguard:
        return Safeguard(kind, quote, at, node, partial(removal.without_part, place), is_switched=False)
