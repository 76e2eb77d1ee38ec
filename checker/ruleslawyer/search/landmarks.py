"""Landmarks, by regression from a goal: what has to hold before each fact can come about, and before that.

The result is a graph of costs. It is only ever used to order a search, so it may be wrong in either direction.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from heapq import heappop, heappush
from itertools import count, islice

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Board, Variable
from ruleslawyer.search.grounding import Grounder
from ruleslawyer.search.operators import Operators
from ruleslawyer.search.relaxation import given
from ruleslawyer.search.statistics import Statistics
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_MOST_WORK = 60_000  # terms looked at, for one goal
_MOST_TERMS = 2000  # that a search has to work out for each position, with the parts of the junctions
_LARGEST_ATOM = 250
_MOST_WAYS, _MOST_ALIKE = 8, 50  # to one fact, that are kept; and from which on none is
_FAR_FETCHED = 4  # facts more than the likeliest way needs
_JUMPINESS = 60
_MANY_STORES = 8
_USUAL, _RARE = 0.85, 0.1  # of the time
_LEAST_URGENCY = 0.004
_MOST_MILESTONES = 24
LASTING = 0.5  # the weight above which a fact, once it holds, tends to stay
EASY = 0.25  # the weight below which a fact comes and goes so freely that it needs no plan
UP, DOWN, ANYWHERE = "up", "down", "anywhere"


@dataclass(eq=False)
class Junction:
    """All of its parts are needed, or any one."""

    is_and: bool
    parts: list["Need"]
    shares: list[float] = field(default_factory=list)  # of the urgency, for each part


@dataclass(eq=False)
class Landmark:
    """`gap` says how far a number is off, and `ends` are two spaces of `board`. Without `ways`, it is not regressed."""

    holds: Term
    weight: float  # from 0 to 1; low if it flips often
    gap: Term | None = None
    board: Board | None = None
    ends: tuple[Term, ...] = ()
    ways: "Need | None" = None
    depth: int = 0
    widest: int = 1  # that the gap is known to get
    is_walk: bool = False  # whether it says where someone stands who moves about freely
    atom: Term | None = None  # the part of it that is regressed, if not all
    context: dict[Term, Term] = field(default_factory=dict)  # values that the cells have wherever it counts


Need = Junction | Landmark
IMPOSSIBLE, MET, UNKNOWN = Junction(False, []), Junction(True, []), Junction(True, [])
_TOO_LARGE = t.variable("too large", range(2))  # to measure


@dataclass
class Landmarks:
    """`resources` are numbers that the goal wants high or low, each as the landmark of being at its best."""

    goal: Need
    every: list[Landmark] = field(default_factory=list)
    resources: list[Landmark] = field(default_factory=list)
    milestones: list[Term] = field(default_factory=list)  # the lasting facts that matter most


def counters(game: Game) -> set[Variable]:
    """The states that some move adds to or takes from, so that near values lie near."""
    assignments = (node for node in descendants(game.actions) if isinstance(node, c.Assign))
    return {
        node.target.variable
        for node in assignments
        for part in descendants([node.value])
        if isinstance(part, c.Sum) and node.target.variable in effects(part).reads
    }


class Regression:
    """For one game and one sample of its play. What it works out about a move serves every later goal."""

    def __init__(self, operators: Operators, statistics: Statistics, pins: dict[Term, Term]) -> None:
        self.operators, self.statistics = operators, statistics
        system, game = operators.system, operators.game
        self._cells = dict(zip(system.cells, game.cells, strict=True))
        self._grounder = Grounder({*system.cells, *system.parameters}, pins)
        counted = counters(game)
        self._counters = {x for x, cell in self._cells.items() if cell.variable in counted}
        self._boards = {
            x: board
            for x, cell in self._cells.items()
            for board in game.boards
            if cell.type.sort == board.type.sort and cell.type.members == board.type.members
        }
        self._routine = {
            x
            for x, cell in self._cells.items()
            if cell.variable in operators.routine and x not in self._boards and x not in self._counters
        }
        stores = Counter(x.target.variable for x in descendants(game.actions) if isinstance(x, c.Assign))
        self._restless = {variable for variable, times in stores.items() if times >= _MANY_STORES}
        self._achievers: dict[tuple[Term, object, bool], Term] = {}
        self._simple: dict[Term, Term] = {}
        self._doubts: dict[Term, float] = {}

    def landmarks(self, goal: Term) -> Landmarks:
        self._needs: dict[Term, Need] = {}
        self._urgencies: dict[Need, float] = {}
        self._waiting: list[tuple[float, int, Landmark]] = []
        self._order, self._used, self._links = count(), dict[Term, None](), 0
        self._found = found = Landmarks(MET)
        limit = self.work + _MOST_WORK
        found.goal = self._need(self._simplified(self._grounder.grounded(goal), True), 0)
        self._urge(found.goal, 1)
        while self._waiting and self.work < limit and len(self._used) + self._links < _MOST_TERMS:
            landmark = heappop(self._waiting)[-1]
            if landmark.ways is None:
                urgency = self._urgencies[landmark]
                ways = given(self._ways_to(landmark, urgency), landmark.context, {})
                landmark.ways = self._need(self._simplified(ways), landmark.depth + 1)
                self._urge(landmark.ways, urgency * self._passed_on(landmark), (landmark,))
        lasting = [
            x for x in found.every if x.weight > LASTING and not x.is_walk and x not in found.resources
        ]
        lasting.sort(key=lambda landmark: -self._urgencies.get(landmark, 0))
        found.milestones = [landmark.holds for landmark in lasting[:_MOST_MILESTONES]]
        return found

    def dangers(self, loss: Term) -> dict[Term, str]:
        """The numbers that bring a loss nearer, each with the way in which it does."""
        found, atoms = dict[Term, str](), _atoms(self._grounder.grounded(loss))
        for flag in [x for x in atoms if len(t.variables(x)) == 1][:_MOST_WAYS]:
            if (cell := t.variables(flag)[0]) in self._cells and cell not in self._counters:
                writes = islice(self.operators.writes(self._cells[cell].variable), _MOST_WAYS)
                atoms += (part for write in writes for part in t.conjuncts(write.condition)[-2:])
        for atom in atoms:
            if (
                atom.weight < _LARGEST_ATOM
                and self._grounder.grounded(atom) is atom
                and self.statistics.share(atom) < 0.5
            ):
                found |= {
                    x: way
                    for x, way in self._directions(atom, True)
                    if x in self._counters and way != ANYWHERE
                }
        return found

    @property
    def work(self) -> int:
        return self._grounder.work + len(self._simple)

    # What is worth planning for

    def _simplified(self, term: Term, is_goal: bool = False) -> Term:
        """Without the facts that take care of themselves, and with the likeliest of many ways alone."""
        if term.op == "const":
            return term
        if len(parts := t.conjuncts(term)) > 1:
            known = {x.args[0]: x.args[1] for x in parts if x.op == "eq" and x.args[1].op == "const"}
            known = {cell: value for cell, value in known.items() if cell.op == "var"}
            done = dict[Term, Term]()
            parts = [x if x.op == "eq" and x.args[0] in known else given(x, known, done) for x in parts]
            return t.and_(*(self._simplified(part, is_goal) for part in parts))
        if is_goal or term not in self._simple:
            if len(parts := t.conjuncts(t.not_(term))) > 1:
                simple = self._likeliest([self._simplified(t.not_(part), is_goal) for part in parts])
            elif t.size([term], _LARGEST_ATOM) == _LARGEST_ATOM:
                simple = _TOO_LARGE
            elif (split := self._split(term)) is not None:
                simple = self._simplified(split, is_goal)
            else:
                simple = term if is_goal or self._needs_a_plan(term) else TRUE
            if is_goal:
                return simple
            self._simple[term] = simple
        return self._simple[term]

    def _needs_a_plan(self, atom: Term) -> bool:
        landmark, (rises, _) = self._landmark(atom), self.statistics.rises_and_falls(atom)
        if landmark.gap is not None and self._is_threshold(atom):
            return True
        cells = t.variables(atom)
        if self._routine.issuperset(cells):
            is_restless = all(self._cells[cell].variable in self._restless for cell in cells)
            return not is_restless and self.statistics.share(atom) < _RARE and landmark.weight > EASY
        if self.statistics.share(atom) > _USUAL:  # it counts only if it says where something is
            return (
                atom.op == "eq" and not rises and landmark.gap is None and atom.args[1].low > atom.args[0].low
            )
        return landmark.weight > EASY or landmark.board is not None or landmark.gap is not None

    def _likeliest(self, ways: list[Term]) -> Term:
        small = [way for way in ways if way is not _TOO_LARGE]
        if len(small) < len(ways) and all(way is FALSE for way in small):
            return _TOO_LARGE
        options = sorted(map(t.not_, t.conjuncts(t.not_(t.or_(*small)))), key=self._doubt)
        if len(options) > _MOST_ALIKE and self._doubt(options[_MOST_ALIKE]) < self._doubt(options[0]) + 0.5:
            return _TOO_LARGE
        return t.or_(
            *(x for x in options[:_MOST_WAYS] if self._doubt(x) < self._doubt(options[0]) + _FAR_FETCHED)
        )

    def _doubt(self, term: Term) -> float:
        """Roughly how many facts it needs that play has not yet met."""
        if term not in self._doubts:
            if len(parts := t.conjuncts(term)) != 1:
                self._doubts[term] = sum(map(self._doubt, parts))
            elif len(parts := t.conjuncts(t.not_(term))) > 1:
                self._doubts[term] = min(self._doubt(t.not_(part)) for part in parts)
            elif term is _TOO_LARGE:
                self._doubts[term] = 1
            elif board := self._landmark(term).board:
                is_placed = all(
                    max(self.statistics.values(end), default=0) >= board.type.low for end in term.args
                )
                self._doubts[term] = 0.3 if is_placed else 2
            else:
                self._doubts[term] = 0.1 if self.statistics.share(term) else 1
        return self._doubts[term]

    # Conditions as needs

    def _need(self, term: Term, depth: int) -> Need:
        self._links += 1
        if term.op == "const" or term is _TOO_LARGE:
            return IMPOSSIBLE if term is FALSE else MET if term is TRUE else UNKNOWN
        if term not in self._needs:
            self._needs[term] = self._new_need(term, depth)
        return self._needs[term]

    def _new_need(self, term: Term, depth: int) -> Need:
        if len(parts := t.conjuncts(term)) > 1:
            needs = [self._threshold(x, parts, depth) or self._need(x, depth) for x in parts]
            return Junction(True, needs, [1] * len(parts))
        if len(ways := list(map(t.not_, t.conjuncts(t.not_(term))))) > 1:
            odds = [0.25 ** self._doubt(way) for way in ways]
            shares = [one / sum(odds) for one in odds]
            return Junction(False, [self._need(way, depth) for way in ways], shares)
        return self._kept(self._landmark(term, depth))

    def _is_threshold(self, atom: Term) -> bool:
        cells = [self._cells[x] for x in atom.args if x in self._cells]
        return any(atom in self.operators.thresholds(cell.variable) for cell in cells)

    def _kept(self, landmark: Landmark) -> Landmark:
        self._used |= dict.fromkeys(t.below([landmark.holds], self._used))
        if landmark.gap is not None:
            landmark.widest = max(1, *self.statistics.values(landmark.gap))
        self._found.every.append(landmark)
        return landmark

    def _threshold(self, atom: Term, others: list[Term], depth: int) -> Need | None:
        """A count that rests at its goal until it is in use, as a foe's health does at 0 outside a fight.

        It is taken to be as far off as can be while the rare facts that go with it do not hold.
        """
        if not self._is_threshold(atom) or self.statistics.share(atom) < 0.5:
            return None
        landmark = self._landmark(atom, depth)
        rare = [
            x for x in others if x.op == "eq" and x.args[1].op == "const" and not self.statistics.share(x)
        ]
        if landmark.gap is None or not rare:
            return None
        if (key := t.and_(atom, *rare, _TOO_LARGE)) not in self._needs:
            landmark.gap = t.ite(t.and_(*rare), landmark.gap, t.const(landmark.gap.high))
            landmark.holds, landmark.atom, landmark.weight = t.and_(atom, *rare), atom, 1
            landmark.context = {x.args[0]: x.args[1] for x in rare}
            self._needs[key] = self._kept(landmark)
        return self._needs[key]

    def _urge(self, need: Need, urgency: float, above: tuple[Need, ...] = ()) -> None:
        """Urgency flows down from the goal, and stands for the chance that a plan needs the landmark."""
        before = self._urgencies.get(need, 0)
        if need in above or (urgency := min(urgency, 1 - before)) < max(_LEAST_URGENCY, before / 8):
            return
        self._urgencies[need], above = before + urgency, (*above, need)
        if isinstance(need, Junction):
            for part, share in zip(need.parts, need.shares, strict=True):
                self._urge(part, urgency * share, above)
        elif need.ways:
            self._urge(need.ways, urgency * self._passed_on(need), above)
        elif need.weight > EASY or need.is_walk:
            heappush(self._waiting, (-(before + urgency) * self._passed_on(need), next(self._order), need))

    def _passed_on(self, landmark: Landmark) -> float:
        """What play often meets by itself needs less of a plan."""
        return landmark.weight * (1 - min(0.9, 3 * self.statistics.share(landmark.holds)))

    def _split(self, term: Term) -> Term | None:
        """A choice between truth values, or a table's entry compared with a value, as its cases."""
        atom = term.args[0] if term.op == "not" else term
        if atom.op == "eq" and atom.args[1].op == "const" and atom.args[0].op == "ite":
            test, *sides = atom.args[0].args
            sides = [t.eq(side, atom.args[1]) for side in sides]
        elif atom.op == "ite":
            test, *sides = atom.args
        else:
            return None
        then, otherwise = sides if atom is term else map(t.not_, sides)
        return t.or_(t.and_(test, then), t.and_(t.not_(test), otherwise))

    def _landmark(self, term: Term, depth: int = 0) -> Landmark:
        landmark = Landmark(term, 1 / (1 + _JUMPINESS * self.statistics.flips(term)), depth=depth)
        atom = term.args[0] if term.op == "not" else term
        boards = [self._boards[x] for x in term.args if x in self._boards]
        if atom.op == "le" and not any(x in self._boards for x in atom.args):
            a, b = atom.args
            landmark.gap = t.add([a, b], [1, -1]) if atom is term else t.add([b, a], [1, -1], 1)
        elif term.op == "eq" and boards:
            if all(end.high >= boards[0].type.low for end in term.args):  # none is no place to walk to
                landmark.board, landmark.ends = boards[0], term.args
        elif term.op == "eq" and any(x.op == "add" or x in self._counters for x in term.args):
            a, b = term.args
            landmark.gap = t.greatest(t.add([a, b], [1, -1]), t.add([b, a], [1, -1]))
        if term.op == "eq" and (landmark.board or landmark.gap is not None):
            is_place = landmark.board or all(x.op in ("var", "const") for x in term.args)
            landmark.is_walk = bool(is_place) and any(map(self._wanders, term.args))
        return landmark

    def _wanders(self, term: Term) -> bool:
        return min(self.statistics.rises_and_falls(term)) > 0.01 and (
            term in self._boards or term.high - term.low > 20
        )

    # Regression

    def _ways_to(self, landmark: Landmark, urgency: float) -> Term:
        """What some move needs in order to bring the fact about, or nearer."""
        term = landmark.atom or landmark.holds
        cells = [x for x in t.variables(term) if x in self._cells]
        placed = [t.not_(t.eq(x, t.const(x.low))) for x in cells if self._cells[x].type.optional]
        if landmark.is_walk:
            return t.and_(*placed)
        if landmark.board:
            change = ANYWHERE if len(cells) > 1 else term
            return t.and_(*placed, t.or_(*(self._achiever(cell, change) for cell in cells)))
        if len(cells) == 1 and cells[0] not in self._counters:
            return self._achiever(cells[0], term)
        ways = []
        for cell, direction in dict.fromkeys(self._directions(term, True)):
            ways.append(self._achiever(cell, direction, is_gradual=bool(landmark.context)))
            if direction != ANYWHERE and landmark.gap is not None and urgency > 0.1:
                self._add_resource(cell, direction, urgency, landmark.depth)
        return t.or_(*ways)

    def _directions(self, root: Term, upwards: bool) -> Iterator[tuple[Term, str]]:
        """Which way each cell should go, for the term to go up or down."""
        stack, seen = list[tuple[Term, bool | None]]([(root, upwards)]), set[object]()
        while stack:
            term, up = entry = stack.pop()
            if entry in seen:
                continue
            seen.add(entry)
            down, args = None if up is None else not up, term.args
            if term in self._cells:
                is_ordered = term in self._counters or term.high - term.low == 1
                yield term, ANYWHERE if up is None or not is_ordered else UP if up else DOWN
            elif term.op == "add":
                stack += [(x, up if f > 0 else down) for x, f in zip(args, term.data[1], strict=True)]
            elif term.op in ("le", "not"):
                stack += zip(args, (down, up), strict=False)
            elif term.op == "eq" and args[1].op == "const" and args[1].low in (args[0].low, args[0].high):
                stack.append((args[0], down if args[1].low == args[0].low else up))
            elif term.op == "eq" and up and args[0] in self._counters:
                values, wanted = self.statistics.values(args[0]), self.statistics.values(args[1])
                stack.append((args[0], sum(values) < sum(wanted)))
            elif term.op == "ite":
                is_extreme = args[0].op == "le" and set(args[0].args) == set(args[1:])
                stack += [(args[1], up), (args[2], up), *([] if is_extreme else [(args[0], None)])]
            else:
                stack += [(arg, None if term.op == "eq" else up) for arg in args]

    def _add_resource(self, cell: Term, direction: str, urgency: float, depth: int) -> None:
        best = t.le(t.const(cell.high), cell) if direction == UP else t.le(cell, t.const(cell.low))
        if (
            cell.high - cell.low > 1
            and self._cells[cell].variable.role == "state"
            and best not in self._needs
        ):
            self._urge(need := self._need(best, depth + 1), urgency / 8)
            if isinstance(need, Landmark):
                self._found.resources.append(need)

    def _achiever(self, cell: Term, change: Term | str, is_gradual: bool = False) -> Term:
        """Holds where some move gives the cell a value that meets the condition, or takes it that way."""
        if (cell, change, is_gradual) not in self._achievers:
            (variable, key), ways = self._cells[cell], []
            for write in self.operators.writes(variable):
                if is_gradual and cell not in t.variables(write.value):
                    continue
                hits = t.and_(*map(t.eq, write.indices, map(t.const, key)), write.condition)
                ways.append(self._grounder.grounded(hits, write.value, partial(_helps, cell, change)))
            self._achievers[cell, change, is_gradual] = t.or_(*ways)
        return self._achievers[cell, change, is_gradual]


def _atoms(condition: Term) -> list[Term]:
    found, waiting = dict[Term, None](), [condition]
    while waiting and len(found) < _MOST_ALIKE:
        term = waiting.pop()
        parts = t.conjuncts(term)
        parts = parts if len(parts) != 1 else [t.not_(part) for part in t.conjuncts(t.not_(term))]
        if len(parts) == 1:
            found[term] = None
        else:
            waiting += parts
    return list(found)


def _helps(cell: Term, change: Term | str, value: Term) -> Term:
    """Holds where giving the cell that value brings the change about."""
    if value is cell:
        return FALSE
    if value.op == "narrow":
        return _helps(cell, change, value.args[0])
    if value.op == "ite" and value.weight < _LARGEST_ATOM:
        test, then, otherwise = value.args[0], *(_helps(cell, change, x) for x in value.args[1:])
        if test.op == "le" and set(test.args) == set(value.args[1:]):  # `min` or `max`, which is mostly a cap
            return then if value.args[2].op == "const" else otherwise
        return t.ite(test, then, otherwise)
    if isinstance(change, Term):
        return given(change, {cell: value}, {})
    if change == ANYWHERE:
        return TRUE
    if cell.high - cell.low == 1:
        return t.eq(value, t.const(cell.high if change == UP else cell.low))
    sign = 1 if change == UP else -1
    if value.op == "add" and cell in value.args and value.data[1][value.args.index(cell)] == 1:
        return t.le(
            TRUE,
            t.add([*value.args, cell], [*(sign * f for f in value.data[1]), -sign], sign * value.data[0]),
        )
    return t.lt(cell, value) if change == UP else t.lt(value, cell)
