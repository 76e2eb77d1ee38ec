"""How far a position is from a goal: the landmarks' costs added up (as in h-add), as a WebAssembly module."""

from collections import defaultdict
from random import Random

import wasmtime

from ruleslawyer.execute.wasm import runtime, text
from ruleslawyer.execute.wasm.function import Function
from ruleslawyer.execute.wasm.program import compiled
from ruleslawyer.execute.wasm.text import pushed
from ruleslawyer.ir.layout import Layout
from ruleslawyer.search.formulas import TermWriter
from ruleslawyer.search.landmarks import EASY, MET, UNKNOWN, Junction, Landmark, Landmarks, Need
from ruleslawyer.search.weights import Weights
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

UNIT = 1 << 14  # what a cost of 1 counts in an estimate
_NEVER = 1e4  # the cost of what no move can bring about
_UNPLANNED = 40.0  # that of a hard fact which has not been regressed
_STEP = 0.5  # across a board
_WALK = 7.0  # more than most walks cost
_STRIDE = 2.0  # for one of an amount
_DEAREST = 200.0  # that one step of a number is taken to cost
_DEAR = 40.0  # beyond which a way that is not the best counts no more
_MOST_DAYS = 24
_SWEEPS = 2  # over the graph, which has cycles
_KEPT = runtime.here.address - 8  # where `estimate` leaves what `landmarks` gives


def heuristic(
    system: System, layout: Layout, room: int, landmarks: Landmarks, weights: Weights
) -> wasmtime.Module:
    """`room` is the address at which its tables may lie."""
    return compiled(_CostWriter(system, layout, room, landmarks, weights).text())


class _CostWriter(TermWriter):
    def __init__(
        self, system: System, layout: Layout, room: int, landmarks: Landmarks, weights: Weights
    ) -> None:
        super().__init__(system, layout, room)
        self.rng, self.noise, self.company = Random(weights.seed), weights.noise, weights.company
        self.dread, self.most_deeds = weights.dread, weights.most_deeds
        self._costs: dict[Need, str] = {}
        self._stores = set(landmarks.resources)
        self._ceilings: dict[Need, float] = {}
        self._once, self._sweep = list[str](), list[str]()
        total = [self._cost(weights.branch or landmarks.goal)]
        total += [
            f"{self._cost(x)} f64.const {w / self._rates(x)[0]} f64.mul f64.add"
            for x, w in weights.resources.items()
        ]
        total += [
            f"{self._real(clock)} f64.const {w} f64.mul f64.add" for clock, w in weights.dangers.items()
        ]
        total += [
            f"{self._cost(aid)} f64.const {_DEAR} f64.min f64.const {w} f64.mul f64.add"
            for aid, w in weights.aids.items()
        ]
        total += [f"{self._real(deed)} f64.const {w} f64.mul f64.sub" for deed, w in weights.deeds.items()]
        near = [*landmarks.milestones, *weights.deeds]
        met = pushed(self.term(t.add(near, [pow(3, n, 1 << 40) for n in range(len(near))])))
        left, top = self.function.temporary(), self.fresh("l")
        sweeps = f"i64.const {_SWEEPS} local.set {left} loop {top}\n" + "\n".join(self._sweep)
        sweeps += f"\nlocal.get {left} i64.const 1 i64.sub local.tee {left} i32.wrap_i64 br_if {top} end"
        result = f"{' '.join(total)} f64.const {UNIT} f64.mul i64.trunc_sat_f64_s return"
        body = [*self.lines, *self._once, sweeps, text.store("q", _KEPT, 0, met), result]
        self.define(self.function, "\n".join(body), 0, export="estimate")
        stride = 1 + (weights.day.high - weights.day.low) // _MOST_DAYS
        self.define(
            Function("$clock", []),
            "",
            f"{self.read(weights.day)} i64.const {stride} i64.div_s",
            export="clock",
        )
        self.define(Function("$landmarks", []), "", text.load("q", _KEPT), export="landmarks")

    def _real(self, term: Term) -> str:
        return f"{pushed(self.term(term))} f64.convert_i64_s"

    def _cost(self, need: Need) -> str:
        """Instructions that give it. Within a cycle, that is the cost of the sweep before."""
        if isinstance(need, Junction) and not need.parts:
            return f"f64.const {_WALK if need is UNKNOWN else 0 if need.is_and else _NEVER}"
        if need not in self._costs:
            local = self.function.real()
            self._costs[need] = f"local.get {local}"
            is_fixed = isinstance(need, Landmark) and need.ways is None
            if isinstance(need, Landmark) and need.ways:
                self._once.append(f"{self._unless(need, f'f64.const {_NEVER}')} local.set {local}")
            elif not is_fixed:
                self._once.append(f"f64.const {_NEVER} local.set {local}")
            value = self._joined(need) if isinstance(need, Junction) else self._own(need)
            (self._once if is_fixed else self._sweep).append(f"{value} local.set {local}")
        return self._costs[need]

    def _joined(self, junction: Junction) -> str:
        costs = list(map(self._cost, junction.parts))
        if junction.is_and:
            pairs = list(zip(junction.parts, costs, strict=True))
            first = [cost for part, cost in pairs if _is_lasting(part)]
            if first:  # where to stand matters only once the rest is done
                waits = f"f64.const {_WALK} f64.const 0 {_sum(first)} f64.const 0 f64.gt select"
                costs = [f"{cost} {waits} f64.max" if _is_walk(part) else cost for part, cost in pairs]
            return _sum(costs)
        for n, fact in enumerate(junction.members):
            costs[n] = f"f64.const {_NEVER} {costs[n]} {pushed(self.term(fact))} i32.wrap_i64 select"
        if self.noise:
            costs = [f"{cost} f64.const {1 + self.noise * self.rng.random()} f64.mul" for cost in costs]
        teams: dict[Term | None, list[str]] = defaultdict(list)
        for part, cost in zip(junction.parts, costs, strict=True):
            teams[_walker(part)].append(cost)
        teams.pop(None, None)
        if not self.company or len(teams) < 2:
            return self._least(costs)
        capped = [self._least([*own, f"f64.const {_DEAR}"]) for own in teams.values()]
        return f"{self._least(costs)} {_sum(capped)} f64.const {self.company} f64.mul f64.add"

    def _least(self, costs: list[str]) -> str:
        """`f64.min` is slow, since it has to mind what is no number."""
        least, other = self.function.real(), self.function.real()
        pick = f"local.tee {other} local.get {least} local.get {other} local.get {least} f64.lt select"
        return " ".join([costs[0], *(f"local.set {least} {cost} {pick}" for cost in costs[1:])])

    def _unless(self, landmark: Landmark, cost: str) -> str:
        return f"f64.const 0 {cost} {pushed(self.term(landmark.holds))} i32.wrap_i64 select"

    def _own(self, landmark: Landmark) -> str:
        ways = (
            self._cost(landmark.ways)
            if landmark.ways
            else f"f64.const {_UNPLANNED if landmark.weight > EASY else 1}"
        )
        if landmark.board:
            steps = (
                f"{self.distance(landmark.board, *landmark.ends)} f64.convert_i64_s f64.const {_STEP} f64.mul"
            )
            return self._unless(landmark, f"{steps} {ways if landmark.ways else 'f64.const 0'} f64.add")
        if landmark.gap is not None and landmark.is_walk:
            return f"{self._real(landmark.gap)} f64.sqrt f64.const {_STEP} f64.mul"
        each, share = self._rates(landmark)
        steps = "f64.const 1" if landmark.gap is None else self._real(landmark.gap)
        if landmark.context:  # how well a fight goes counts only while it is on
            is_on = self.term(t.and_(*map(t.eq, landmark.context, landmark.context.values())))
            if_on = f"{pushed(is_on)} i32.wrap_i64 select"
            ways += f" f64.const {_DEAREST} f64.min f64.const {self.dread * _DEAR} {if_on}"
            steps += f" f64.const {1 + self.dread * landmark.widest} {if_on}"
        elif landmark in self._stores:
            ways += f" f64.const {_DEAR} f64.min"
        later = f"{steps} f64.const 1 f64.sub f64.const {each} f64.mul f64.add"
        return self._unless(
            landmark, f"{ways} f64.const {share} f64.mul f64.const {landmark.weight} f64.add {later}"
        )

    def _rates(self, landmark: Landmark) -> tuple[float, float]:
        """What each further step of a number costs, and what the ways to the next one count for.

        A count of deeds costs all its ways at each step, or a search would hold on to the means and never use
        them. A number that goes far does so in strides.
        """
        if (landmark.widest > self.most_deeds and not landmark.is_tally) or landmark.context:
            return landmark.weight * _STRIDE, landmark.weight / 4
        return landmark.weight * (1 + self._ceiling(landmark.ways or MET)), landmark.weight

    def _ceiling(self, need: Need) -> float:
        """About the most that it costs."""
        if need not in self._ceilings:
            self._ceilings[need] = _DEAREST
            if isinstance(need, Junction):
                parts = list(map(self._ceiling, need.parts))
                if need.is_and:
                    most = _WALK if need is UNKNOWN else sum(parts)
                else:
                    most = (max if need.members else min)(parts, default=_DEAREST)
            elif need.board or need.is_walk:
                most = _WALK + self._ceiling(need.ways or MET)
            else:
                ways = self._ceiling(need.ways) if need.ways else _UNPLANNED if need.weight > EASY else 1
                each, share = self._rates(need)
                most = share * (_DEAR if need.context else ways) + need.weight + each * (need.widest - 1)
            self._ceilings[need] = min(most, _DEAREST)
        return self._ceilings[need]


def _sum(costs: list[str]) -> str:
    return " ".join([costs[0], *(f"{cost} f64.add" for cost in costs[1:])])


def _is_walk(need: Need) -> bool:
    if isinstance(need, Landmark):
        return need.is_walk
    return bool(need.parts) and (all if need.is_and else any)(map(_is_walk, need.parts))


def _walker(need: Need) -> Term | None:
    """Who has to walk for it, if that is one figure."""
    if isinstance(need, Landmark):
        return need.walker
    walkers = set(map(_walker, need.parts)) - {None}
    return walkers.pop() if len(walkers) == 1 else None


def _is_lasting(need: Need) -> bool:
    if isinstance(need, Landmark):
        return need.is_lasting
    return bool(need.parts) and all(map(_is_lasting, need.parts))
