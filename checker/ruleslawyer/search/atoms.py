"""Which parts of a condition are worth planning for, and how each is measured, going by some random play."""

from collections.abc import Iterator

from ruleslawyer.search.landmarks import EASY, Landmark
from ruleslawyer.search.operators import Operators
from ruleslawyer.search.relaxation import given
from ruleslawyer.search.roles import Roles
from ruleslawyer.search.statistics import Statistics
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

TOO_LARGE = t.variable("too large", range(2))  # stands for what would cost too much to measure
UP, DOWN, ANYWHERE = "up", "down", "anywhere"
LARGEST_ATOM = 250  # terms
_MOST_WAYS, _MOST_ALIKE = 8, 50  # to one fact: that are kept, and from which on none is
_DEEPEST, _MOST_PARTS, _HEAVY = 9, 3000, 5000  # of one condition; the last is in terms
_FAR_FETCHED = 4  # facts more than the likeliest way needs
_JUMPINESS = 60
_USUAL, _RARE = 0.85, 0.1  # of the time
_MOST_MEMBERS = 20
_MANY_PLACES = 20

Spot = tuple[Term, list[Term]]


def disjuncts(term: Term) -> list[Term]:
    return [t.not_(part) for part in t.conjuncts(t.not_(term))]


def is_setting(atom: Term) -> bool:
    """Whether it gives a cell one value."""
    return atom.op == "eq" and atom.args[0].op == "var" and atom.args[1].op == "const"


class Atoms(Roles):
    def __init__(self, operators: Operators, statistics: Statistics) -> None:
        super().__init__(operators, statistics)
        self.known: dict[tuple[Term, bool], Term] = {}  # as simplified
        self.spots: dict[Term, list[Spot]] = {}  # by the variable that stands for any one of them
        self._limit = 0
        self._doubts: dict[Term, float] = {}

    def simplified(self, term: Term, is_goal: bool = False, depth: int = 0) -> Term:
        """Without the facts that take care of themselves, and with the likeliest of many ways alone."""
        if term.op == "const" or term is TOO_LARGE or term in self.spots:
            return term
        if (term, is_goal) not in self.known:
            if not depth:
                self._limit = len(self.known) + _MOST_PARTS
            if depth > _DEEPEST or len(self.known) > self._limit:
                return TOO_LARGE
            self.known[term, is_goal] = self._simplified(term, is_goal, depth + 1)
        return self.known[term, is_goal]

    def _simplified(self, term: Term, is_goal: bool, depth: int) -> Term:
        if len(parts := t.conjuncts(term)) > 1:
            values, done = {x.args[0]: x.args[1] for x in parts if is_setting(x)}, dict[Term, Term]()
            parts = [x if is_setting(x) or x.weight > _HEAVY else given(x, values, done) for x in parts]
            return t.and_(
                *(self.simplified(x, is_goal, depth) for x in sorted(parts, key=lambda x: x.weight))
            )
        if len(parts := disjuncts(term)) > 1:
            return self._likeliest(
                [self.simplified(x, is_goal, depth) for x in sorted(parts, key=lambda x: x.weight)]
            )
        if t.size([term], LARGEST_ATOM) == LARGEST_ATOM:
            return TOO_LARGE
        if (cases := _as_cases(term)) is not None:
            return self.simplified(cases, is_goal, depth)
        if is_goal and not self._routine.issuperset(t.variables(term)):
            return term
        return term if self._needs_a_plan(term) else TRUE

    def _needs_a_plan(self, atom: Term) -> bool:
        landmark, cells = self.landmark(atom), t.variables(atom)
        if landmark.gap is not None and self.is_threshold(atom):
            return True
        if self._routine.issuperset(cells):  # the machinery of turns
            return not self._restless.issuperset(cells) and landmark.share < _RARE and landmark.weight > EASY
        if landmark.share > _USUAL:  # it counts only if it says what lies somewhere until it is taken
            is_lying = is_setting(atom) and landmark.gap is None and atom.args[1].low > atom.args[0].low
            return is_lying and not self.statistics.rises_and_falls(atom)[0]
        return landmark.weight > EASY or landmark.board is not None or landmark.gap is not None

    def is_threshold(self, atom: Term) -> bool:
        cells = [self.cells[x] for x in atom.args if x in self.cells]
        return any(atom in self.operators.thresholds(cell.variable) for cell in cells)

    def _likeliest(self, ways: list[Term]) -> Term:
        small = t.or_(*(way for way in ways if way is not TOO_LARGE))
        if small is FALSE:
            return TOO_LARGE if TOO_LARGE in ways else FALSE
        options = sorted(disjuncts(small), key=self.doubt)
        least = self.doubt(options[0])
        is_crowd = len(options) > _MOST_ALIKE and self.doubt(options[_MOST_ALIKE]) < least + 0.5
        kept = [way for way in options[:_MOST_WAYS] if self.doubt(way) < least + _FAR_FETCHED]
        spots = list(filter(None, map(self._spot, options[0 if is_crowd else len(kept) :])))
        if len(spots) >= _MOST_WAYS:
            self.spots[anywhere := t.variable(f"spots {len(self.spots)}", range(2))] = spots
            return t.or_(anywhere, *([] if is_crowd else kept))
        return TOO_LARGE if is_crowd else t.or_(*kept)

    def _spot(self, way: Term) -> Spot | None:
        """The way as something that lies on a space, and the walks there, if it is like that."""
        parts = t.conjuncts(way)
        lying = [x for x in parts if self._is_fact(x) and not self._is_walk(x)]
        spaces = {n for x in t.variables(*lying) if x in self.cells for n in self.cells[x].key}
        walks = [x for part in parts for x in disjuncts(part) if self._is_walk(x) and x.args[1].low in spaces]
        return (t.and_(*lying), walks) if walks else None

    def _is_fact(self, term: Term) -> bool:
        return is_setting(term.args[0] if term.op == "not" else term) or term in self.cells

    def _is_walk(self, term: Term) -> bool:
        return is_setting(term) and term.args[0] in self.boards and self.wanders(term.args[0])

    def doubt(self, term: Term) -> float:
        """Roughly how many facts it needs that play has not yet met."""
        if term not in self._doubts:
            if len(parts := t.conjuncts(term)) != 1:
                self._doubts[term] = sum(map(self.doubt, parts))
            elif len(parts := disjuncts(term)) > 1:
                self._doubts[term] = min(map(self.doubt, parts))
            elif term is TOO_LARGE or term in self.spots:
                self._doubts[term] = 1
            elif board := self.landmark(term).board:
                highest = [max(self.statistics.values(end), default=0) for end in term.args]
                self._doubts[term] = 0.3 if min(highest) >= board.type.low else 2
            else:
                self._doubts[term] = 0.1 if self.statistics.share(term) else 1
        return self._doubts[term]

    def landmark(self, term: Term) -> Landmark:
        statistics, atom = self.statistics, term.args[0] if term.op == "not" else term
        landmark = Landmark(term, 1 / (1 + _JUMPINESS * statistics.flips(term)), statistics.share(term))
        boards = [self.boards[x] for x in atom.args if x in self.boards]
        if atom.op == "le" and not boards:
            a, b = atom.args
            landmark.gap = t.add([a, b], [1, -1]) if atom is term else t.add([b, a], [1, -1], 1)
        elif term.op == "eq" and boards:
            if all(end.high >= boards[0].type.low for end in term.args):  # none is no place to walk to
                landmark.board, landmark.ends = boards[0], term.args
                landmark.walker = next(filter(self.wanders, term.args), None)
        elif term.op == "eq" and any(x.op == "add" or x in self.counters for x in term.args):
            a, b = term.args
            landmark.gap = t.greatest(t.add([a, b], [1, -1]), t.add([b, a], [1, -1]))
            is_place = all(x.op in ("var", "const") for x in term.args)
            places = (x for x in term.args if is_place and x.high > _MANY_PLACES)
            landmark.walker = next(filter(self.wanders, places), None)
        return landmark

    def members(self, gap: Term) -> tuple[list[Term], Term]:
        """The facts that a gap counts, each of which narrows it; and the rest of the gap."""
        facts, rest = [], []
        for part, factor in _summands(gap, 1):
            if part.op == "ite" and part.args[1].op == part.args[2].op == "const":
                part, factor = part.args[0], factor * (part.args[1].low - part.args[2].low)
            if (part.low, part.high) == (0, 1) and part not in self.counters:
                facts.append(part if factor < 0 else t.not_(part))
            else:
                rest.append(t.add([part], [factor]))
        return (facts, t.add(rest)) if 1 < len(facts) <= _MOST_MEMBERS else ([], gap)

    def directions(self, root: Term) -> Iterator[tuple[Term, str]]:
        """Which way each cell should go, for the condition to come nearer."""
        stack, seen = list[tuple[Term, bool | None]]([(root, True)]), set[object]()
        while stack:
            term, up = entry = stack.pop()
            if entry in seen:
                continue
            seen.add(entry)
            down, args = None if up is None else not up, term.args
            if term in self.cells:
                is_ordered = term in self.counters or term.high - term.low == 1
                yield term, ANYWHERE if up is None or not is_ordered else UP if up else DOWN
            elif term.op == "add":
                stack += [(x, up if f > 0 else down) for x, f in zip(args, term.data[1], strict=True)]
            elif term.op in ("le", "not"):
                stack += zip(args, (down, up), strict=False)
            elif term.op == "eq" and args[1].op == "const" and args[1].low in (args[0].low, args[0].high):
                stack.append((args[0], down if args[1].low == args[0].low else up))
            elif term.op == "eq" and up and args[0] in self.counters:
                values, wanted = self.statistics.values(args[0]), self.statistics.values(args[1])
                stack.append((args[0], sum(values) < sum(wanted)))
            elif term.op == "ite":
                is_extreme = args[0].op == "le" and set(args[0].args) == set(args[1:])
                stack += [(args[1], up), (args[2], up), *([] if is_extreme else [(args[0], None)])]
            else:
                stack += [(arg, None if term.op == "eq" else up) for arg in args]


def _summands(term: Term, factor: int) -> Iterator[tuple[Term, int]]:
    if term.op == "add":
        for part, own in zip(term.args, term.data[1], strict=True):
            yield from _summands(part, factor * own)
    elif term.op == "narrow":
        yield from _summands(term.args[0], factor)
    else:
        yield term, factor


def _as_cases(term: Term) -> Term | None:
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
