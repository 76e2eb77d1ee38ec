"""Regression from a goal: what has to hold before each fact can come about, and what before that."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from math import inf

from ruleslawyer.model.parts import Board, Variable
from ruleslawyer.search.atoms import ANYWHERE, LARGEST_ATOM, TOO_LARGE, UP, Atoms, disjuncts, is_setting
from ruleslawyer.search.grounding import Grounder
from ruleslawyer.search.landmarks import (
    IMPOSSIBLE,
    MET,
    UNKNOWN,
    Junction,
    Landmark,
    Landmarks,
    Need,
    branches,
    passed_on,
    urgencies,
)
from ruleslawyer.search.operators import Effect
from ruleslawyer.search.relaxation import given
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_MOST_WORK = 150_000  # terms looked at, for one goal
_DEAR_WRITE = 5000
_MOST_TERMS = 2000  # that a search has to work out for each position, with the parts of the junctions
_AT_ONCE = 6  # landmarks that are regressed before the urgencies are worked out anew
_MOST_MILESTONES = 24
_MOST_DANGERS = 8
_MOST_AIDS, _AID_WORK, _AID_TERMS = 12, 2000, 40  # the last two for each
_FOR_BRANCHES, _FOR_AIDS = 0.3, 0.5
_FOR_RESOURCES = 0.1  # of the urgency of what they are for


class Regression:
    """For one sample of play, in which figures `visited` some spaces. It serves every later goal."""

    def __init__(self, atoms: Atoms, pins: dict[Term, Term], visited: dict[Term, set[int]]) -> None:
        self.atoms, self.operators, self.visited = atoms, atoms.operators, visited
        self.grounder = Grounder({*atoms.cells, *self.operators.system.parameters}, pins)
        self._achievers: dict[tuple[Term, object, bool], dict[Effect, Term]] = {}
        self._dear: dict[Variable, int] = {}  # the weight of a write that was given up for one of its cells

    @property
    def work(self) -> int:
        return self.grounder.work + len(self.atoms.known)

    def landmarks(self, goal: Term, with_aids: bool = False) -> Landmarks:
        """The most urgent are regressed first, until the graph is as large as a search can afford."""
        graph, limit = _Graph(self, _MOST_AIDS if with_aids else 0), self.work + _MOST_WORK
        self.allow(1)
        root = graph.need(self.atoms.simplified(self.grounder.grounded(goal), is_goal=True))
        wanted = {root: 1, **dict.fromkeys(branches(root), _FOR_BRANCHES)}
        urgent = self._grow(graph, lambda: wanted | graph.resources, limit, _MOST_TERMS)
        aids = dict(graph.aids)
        for aid in aids:  # a try picks few of them, so they may come on top
            self._grow(graph, {aid: _FOR_BRANCHES}.copy, self.work + _AID_WORK, graph.size + _AID_TERMS)
        ranked = sorted(graph.every, key=lambda one: -urgent.get(one, 0))
        lasting = [one.holds for one in ranked if one.is_lasting and one not in graph.resources]
        resources = [one for one in graph.resources if isinstance(one, Landmark)]
        return Landmarks(root, graph.every, resources, lasting[:_MOST_MILESTONES], aids, graph.size)

    def _grow(
        self, graph: "_Graph", wanted: Callable[[], dict[Need, float]], most_work: int, most_terms: int
    ) -> dict[Need, float]:
        while True:
            urgent = urgencies(wanted())
            ranked = sorted(graph.every, key=lambda one: -urgent.get(one, 0) * passed_on(one))
            waiting = [one for one in ranked if one.ways is None and one.is_hard and one in urgent]
            if not waiting or self.work > most_work or graph.size > most_terms:
                return urgent
            for landmark in waiting[:_AT_ONCE]:
                if urgent[landmark] > urgent[waiting[0]] / 4:
                    self.allow(urgent[landmark])
                    graph.regress(landmark, urgent[landmark])

    def allow(self, urgency: float) -> None:
        self.grounder.limit = self.grounder.work + int(_MOST_WORK * (0.01 + urgency / 5))

    def dangers(self, loss: Term) -> dict[Term, str]:
        """The numbers that bring a loss nearer, each with the way in which it does."""
        self.allow(1)
        atoms, ways = self.atoms, disjuncts(self.grounder.grounded(loss))
        parts = [part for way in ways for part in t.conjuncts(way)]
        for cell in [x for x in t.variables(*parts) if x in atoms.cells.keys() - atoms.counters][
            :_MOST_DANGERS
        ]:
            for write in islice(self.operators.writes(atoms.cells[cell].variable), _MOST_DANGERS):
                parts += t.conjuncts(write.condition)[-2:]  # the tests that stand nearest to it
        found = {}
        for part in parts:
            is_plain = part.weight < LARGEST_ATOM and self.grounder.grounded(part) is part
            for cell, way in (
                atoms.directions(part) if is_plain and atoms.statistics.share(part) < 0.5 else ()
            ):
                if cell in atoms.counters and way != ANYWHERE:
                    found[cell] = way
        return found

    def achiever(self, cell: Term, change: Term | str, is_gradual: bool = False) -> Term:
        """Holds where some move gives the cell a value that meets the condition, or takes it that way."""
        return t.or_(*self.achievers(cell, change, is_gradual).values())

    def achievers(self, cell: Term, change: Term | str, is_gradual: bool = False) -> dict[Effect, Term]:
        if (cell, change, is_gradual) not in self._achievers:
            (variable, key), ways = self.atoms.cells[cell], {}
            for write in sorted(self.operators.writes(variable), key=lambda one: one.condition.weight):
                before = self.grounder.work
                if before > self.grounder.limit or write.condition.weight >= self._dear.get(variable, inf):
                    ways[write] = TOO_LARGE
                elif not is_gradual or cell in t.variables(write.value):
                    hits = t.and_(*map(t.eq, write.indices, map(t.const, key)), write.condition)
                    ways[write] = self.grounder.grounded(hits, write.value, partial(_helps, cell, change))
                    if key and self.grounder.work > max(self.grounder.limit, before + _DEAR_WRITE):
                        self._dear[variable] = write.condition.weight
            self._achievers[cell, change, is_gradual] = ways
        return self._achievers[cell, change, is_gradual]


class _Graph:
    def __init__(self, regression: Regression, most_aids: int) -> None:
        self.most_aids = most_aids
        self.regression, self.atoms = regression, regression.atoms
        self.every: list[Landmark] = []
        self.resources: dict[Need, float] = {}  # with their urgencies
        self.aids: dict[Need, Effect] = {}  # with what they make possible
        self._needs: dict[object, Need] = {TRUE: MET, FALSE: IMPOSSIBLE, TOO_LARGE: UNKNOWN}
        self._regressed: dict[Landmark, Term] = {}  # the part of a landmark that is, if not all of it
        self._terms, self._links = dict[Term, None](), 0

    @property
    def size(self) -> int:
        return len(self._terms) + self._links

    def need(self, term: Term) -> Need:
        self._links += 1
        if term not in self._needs:
            if len(parts := t.conjuncts(term)) > 1:
                self._needs[term] = Junction(True, [self._threshold(x, parts) or self.need(x) for x in parts])
            elif len(parts := disjuncts(term)) > 1:
                self._needs[term] = Junction(False, list(map(self.need, parts)))
            elif term in self.atoms.spots:
                self._needs[term] = Junction(False, [self._errand(*spot) for spot in self.atoms.spots[term]])
            else:
                self._needs[term] = self._kept(self.atoms.landmark(term))
        return self._needs[term]

    def _errand(self, lying: Term, walks: list[Term]) -> Need:
        """One of too many ways to plan for. It counts only where the thing lies already."""
        boards, self._links = self.atoms.boards, self._links + len(walks)
        steps = [
            Landmark(x, 1, 0, board=boards[x.args[0]], ends=x.args, walker=x.args[0], ways=MET) for x in walks
        ]
        return Junction(True, [Landmark(lying, 1, 0, ways=IMPOSSIBLE), Junction(False, [*steps])])

    def _kept(self, landmark: Landmark) -> Landmark:
        self._terms |= dict.fromkeys(t.below([landmark.holds], self._terms))
        if landmark.gap is not None:
            landmark.widest = max([landmark.widest, *self.atoms.statistics.values(landmark.gap)])
        self.every.append(landmark)
        return landmark

    def _threshold(self, atom: Term, others: list[Term]) -> Need | None:
        """A count that rests at its goal until it is in use, as a foe's health does at 0 outside a fight.

        It is taken to be as far off as can be while the rare facts that go with it do not hold.
        """
        statistics = self.atoms.statistics
        if not self.atoms.is_threshold(atom) or statistics.share(atom) < 0.5:
            return None
        rare = [other for other in others if is_setting(other) and not statistics.share(other)]
        if (gap := self.atoms.landmark(atom).gap) is None or not rare:
            return None
        if (key := (atom, *rare)) not in self._needs:
            landmark = Landmark(t.and_(atom, *rare), 1, 0, gap, gap.high)
            landmark.context, self._regressed[landmark] = {x.args[0]: x.args[1] for x in rare}, atom
            self._needs[key] = self._kept(landmark)
        return self._needs[key]

    def regress(self, landmark: Landmark, urgency: float) -> None:
        atoms, term = self.atoms, self._regressed.get(landmark, landmark.holds)
        is_plain = landmark.gap is not None and not landmark.context and not landmark.is_walk
        facts, rest = atoms.members(landmark.gap) if is_plain and landmark.gap else ([], TRUE)
        if facts:
            term, landmark.is_tally = t.le(rest, t.const(rest.low)), True
        ways = given(self._ways_to(landmark, term, urgency), landmark.context, {})
        landmark.ways = self.need(atoms.simplified(ways))
        if facts:
            tally = Junction(False, [self.need(atoms.simplified(x, is_goal=True)) for x in facts], facts)
            landmark.ways = tally if landmark.ways is IMPOSSIBLE else Junction(False, [tally, landmark.ways])
        elif (
            landmark.is_walk
            and landmark.board
            and (gates := list(self._gates(landmark.board, *landmark.ends)))
        ):
            landmark.ways = Junction(True, [landmark.ways, *gates])

    def _gates(self, board: Board, figure: Term, goal: Term) -> Iterator[Need]:
        """What it takes to enter each space on a shortest way to the goal from where the figure has been."""
        atoms, visited = self.atoms, self.regression.visited.get(figure, set())
        if goal.op != "const" or goal.low in visited:
            return
        left = {x: n for x in board.neighbours if (n := board.all_distances.get((x, goal.low))) is not None}
        here = min(sorted(visited & left.keys()), key=left.__getitem__, default=goal.low)
        while here != goal.low:
            step = min(left.keys() & board.neighbours[here], key=lambda x: (left[x], x))
            if (key := (figure, here, step)) not in self._needs:
                entry = self.regression.achiever(figure, t.eq(figure, t.const(step)))
                parts = t.conjuncts(atoms.simplified(given(entry, {figure: t.const(here)}, {})))
                gate = t.and_(*(x for x in parts if x not in (TOO_LARGE, FALSE) and atoms.doubt(x) >= 1))
                beyond = sorted(x for x in left.keys() - visited if left[x] <= left[step])
                passed = Landmark(t.within(figure, beyond), 1, 0, ways=self.need(gate))
                self._needs[key] = MET if gate is TRUE else self._kept(passed)
            if self._needs[key] is not MET:
                yield self._needs[key]
            here = step

    def _note_aids(self, cell: Term, way: str) -> None:
        """Belongings that open further ways to move a passing number, as a weapon does for a throw."""
        atoms = self.atoms
        for write, ways in () if atoms.is_store(cell) else self.regression.achievers(cell, way).items():
            parts = t.conjuncts(atoms.simplified(ways))
            owned = [x for x in parts if x is not TOO_LARGE and all(map(atoms.is_belonging, t.variables(x)))]
            rare = (x for x in owned if atoms.statistics.share(x) < 0.5)
            aid = t.and_(*(x for x in rare if all(own == UP for _, own in atoms.directions(x))))
            if aid.op != "const":
                self.aids.setdefault(self.need(aid), write)

    def _ways_to(self, landmark: Landmark, term: Term, urgency: float) -> Term:
        """What some move needs in order to bring the fact about, or nearer."""
        atoms, achiever = self.atoms, self.regression.achiever
        cells = [x for x in t.variables(term) if x in atoms.cells]
        placed = t.and_(*(t.not_(t.eq(x, t.const(x.low))) for x in cells if atoms.cells[x].type.optional))
        if landmark.is_walk:
            return placed
        if landmark.board:
            return t.and_(placed, t.or_(*(achiever(x, ANYWHERE if len(cells) > 1 else term) for x in cells)))
        if len(cells) == 1 and cells[0] not in atoms.counters:
            return achiever(cells[0], term)
        changes = list(dict.fromkeys(atoms.directions(term)))
        for cell, way in changes if landmark.gap is not None and urgency > _FOR_RESOURCES else ():
            if way != ANYWHERE and atoms.is_store(cell):
                best = t.le(t.const(cell.high), cell) if way == UP else t.le(cell, t.const(cell.low))
                if best not in self._needs:
                    self.resources[self.need(best)] = urgency * _FOR_RESOURCES
            elif urgency > _FOR_AIDS and len(changes) > 1 and len(self.aids) < self.most_aids:
                self._note_aids(cell, way)
        ways = []
        for cell, way in changes:
            ways.append(achiever(cell, way, bool(landmark.context)))
            if not landmark.context and atoms.simplified(ways[-1]) is TRUE:
                break
        return t.or_(*ways)


def _helps(cell: Term, change: Term | str, value: Term) -> Term:
    """Holds where giving the cell that value brings the change about."""
    if value is cell:
        return FALSE
    if value.op == "narrow":
        return _helps(cell, change, value.args[0])
    if value.op == "ite" and value.weight < LARGEST_ATOM:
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
