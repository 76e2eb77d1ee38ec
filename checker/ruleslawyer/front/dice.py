"""Dice, and lowering a pool of them to a loop of single rolls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Die
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.scope import FaceCounts, Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.types import NUMBER, Type, Value, numbers, weights_of

_ZERO, _ONE = build.number(0), build.number(1)


def die_of(typer: Typer, faces: Sequence[Syntax], name: str = "") -> Die:
    """A face that is listed twice is twice as likely, here or in a die that is named here."""
    type_ = typer.type(*faces)
    typer.scope.in_loop(faces[0], type_.size)
    if type_.optional:
        raise refusal(faces[0].span, "A die cannot show `none`.", "Give the blank face a name in an enum.")
    weights = Counter[Value]()
    for part in map(typer.fixed, faces, typer.alike(faces)):
        assert isinstance(part, c.Const)
        weights += weights_of(part.value if isinstance(part.value, tuple) else [part.value])
    return Die(replace(type_, name=name or type_.name), tuple(weights[face] for face in type_.members))


def unbraced(faces: Sequence[Syntax]) -> list[Syntax]:
    """In a `die` line, braces only group: sets that overlap still add weight."""
    return [
        x for face in faces for x in (unbraced(face.parts) if face.kind == "set" and face.parts else [face])
    ]


def _die(typer: Typer, node: Syntax) -> Die:
    if node.kind != "reference" or typer.names.kind(node.word) != "die":
        return die_of(typer, [node])
    die = typer.names.entity(node.word, node.span)
    assert isinstance(die, Die)
    typer.names.meter.step(node.span, die.type.size)
    return die


def _rolled(site: int, die: Die, local: c.Local) -> c.Statement:
    return c.Roll(site, local, tuple(map(die.type.typed, die.type.members)), die.weights)


def roll(typer: Typer, site: int, name: Syntax, faces: Syntax) -> tuple[Scope, c.Block]:
    die = _die(typer, faces)
    scope, local = typer.scope.with_local(name, die.type)
    return scope, (_rolled(site, die, local),)


class DicePool:
    """`kept` and `tallied` give the scope in which the pool has its name, and the statements that roll it."""

    def __init__(self, typer: Typer, site: int, name: Syntax, count: Syntax, faces: Syntax) -> None:
        self.scope, self.site, self.name, self.faces = typer.scope, site, name, faces
        self.die, self.size = _die(typer, faces), typer.number(count)
        self.least, self.most = max(0, self.size.type.low), max(0, self.size.type.high)
        self.scope.in_loop(count, self.most)
        self.nth, self.face = c.Local(numbers(1, self.most), "die"), c.Local(self.die.type, name.text)

    def _rolling(self, updates: dict[c.Local, c.Expr]) -> c.Block:
        """Each local starts at 0, and takes its update after each die."""
        site = self.site
        each = (_rolled(site, self.die, self.face), *(c.Let(site, *pair) for pair in updates.items()))
        dice = c.Interval(replace(self.nth.type, is_set=True), _ONE, self.size)
        return (*(c.Let(site, local, _ZERO) for local in updates), c.For(site, self.nth, dice, each))

    def kept(self, pooling: str) -> tuple[Scope, c.Block]:
        faces = self.die.type
        if faces.sort != NUMBER:
            raise refusal(
                self.faces.span, f"`{pooling}` needs a die with numbers.", "Tally the pool instead."
            )
        if pooling == "sum":
            ends = [n * value for n in (self.least, self.most) for value in (faces.low, faces.high)]
            type_ = numbers(min(ends), max(ends))
        else:
            type_ = faces if self.least else faces.union(_ZERO.type)
        scope, result = self.scope.with_local(self.name, type_)
        so_far = c.Local(type_.union(numbers(min(0, type_.low), max(0, type_.high))), self.name.text)
        better = build.extreme("max" if pooling == "highest" else "min", [so_far, self.face])
        best = build.cases([build.compare(self.nth, "==", _ONE)], [self.face, better])
        update = build.plus(so_far, self.face) if pooling == "sum" else best
        return scope, (*self._rolling({so_far: update}), c.Let(self.site, result, so_far))

    def tallied(self) -> tuple[Scope, c.Block]:
        type_ = self.die.type
        if type_.size > limits.CHAIN:
            raise refusal(self.faces.span, f"A tallied die is past the limit of {limits.CHAIN} faces.")
        self.scope.names.meter.step(self.faces.span, 100 * type_.size)
        faces = [build.constant(type_.sort, value) for value in type_.values]
        counts = tuple(c.Local(numbers(0, self.most), self.name.text) for _ in faces)
        hits = (build.cases([build.compare(self.face, "==", face)], [_ONE, _ZERO]) for face in faces)
        updates = {count: build.plus(count, hit) for count, hit in zip(counts, hits, strict=True)}
        asked = c.Local(Type(type_.sort, range(-(2**64), 2**64), name=type_.name or "face"), "face")
        given = tuple(replace(count) for count in counts)
        picked = build.cases([build.compare(asked, "==", face) for face in faces], [*given, _ZERO])
        tally = FaceCounts(counts, c.Routine(self.name.text, (asked, *given), (), picked))
        return self.scope.binding(self.name, tally), self._rolling(updates)
