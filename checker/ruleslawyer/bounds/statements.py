"""Statements as functions from stores to the stores that they may leave. A fault leaves none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import assert_never

from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.expressions import Valued
from ruleslawyer.bounds.narrowing import Narrower
from ruleslawyer.bounds.store import Place, Row, Store
from ruleslawyer.budget import Budget
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action, Game
from ruleslawyer.model.parts import Variable

Run = Callable[[list[Store]], list[Store]]
Locals = frozenset[c.Local]
_NO_LOCALS: Locals = frozenset()
_UNROLLED = 30  # rounds of a loop that are followed one by one
_STORE_COST = 15  # in nodes, of copying or joining one


@dataclass(frozen=True)
class Precision:
    """Finer proves more and costs more. Every one is sound."""

    followed: frozenset[Variable]
    controls: tuple[Place, ...]  # stores that differ in one of these cells are kept apart
    ways: int  # up to so many picks, rolls or moves of an action are followed one by one
    patience: int  # values that a cell may gather, before it is taken to go on to the end of its type


class Interpreter(Narrower):
    def __init__(self, game: Game, budget: Budget, is_relaxed: bool, precision: Precision) -> None:
        super().__init__(game, budget, is_relaxed, precision.followed)
        self.precision = precision
        self.ended: list[Store] = []  # by a `win` or `lose` statement
        self.routine, self.action = cache(self._routine), cache(self._action)

    def key(self, s: Store) -> tuple[int, ...]:
        return tuple([s.rows[variable][place] for variable, place in self.precision.controls])

    def merged(self, stores: list[Store], apart: Locals = _NO_LOCALS) -> list[Store]:
        if len(stores) < 2:
            return stores
        self.budget.spend(_STORE_COST * len(stores))
        groups: dict[object, Store] = {}
        for s in stores:
            key = (self.key(s), *map(s.names.get, apart))
            if groups.setdefault(key, s) is not s:
                groups[key].absorb(s)
        return list(groups.values())

    def result(self, routine: c.Routine) -> Valued:
        assert routine.result is not None
        run, value = self.block(routine.body, effects(routine.result).uses), self.value(routine.result)
        return lambda s: m.joined(map(value, run([s.copy()])))

    def _routine(self, routine: c.Routine) -> Run:
        return self._remembered(self.block(routine.body), routine.parameters, routine)

    def _action(self, action: Action) -> Run:
        """From a store without locals."""
        parameters, body = action.routine.parameters, self.block(action.routine.body)
        is_open, cost = self.narrow(action.guard), 3 * effects(action.guard).size

        def opened(stores: Iterable[Store]) -> list[Store]:
            listed = list(stores)
            self.budget.spend(cost * len(listed))
            return [s for s in listed if is_open(s, m.TRUE)]

        def run(stores: list[Store]) -> list[Store]:
            stores[0].names = {local: m.of_type(local.type) for local in parameters}
            stores = opened(stores)
            for local in parameters:
                if (ways := self._split(stores, local)) is not stores:
                    stores = opened(ways)
            return self.merged([after for s in stores for after in body([s])])

        return self._remembered(run, (), action)

    def _remembered(self, run: Run, parameters: Sequence[c.Local], node: c.Node) -> Run:
        """For one store. What comes back shares its locals, and has to be given others."""
        touched = self.touched(node)
        known: dict[object, list[list[list[Row]]]] = {}

        def remembered(stores: list[Store]) -> list[Store]:
            [s] = stores
            self.budget.spend(_STORE_COST + 2 * len(touched))
            key = (*[s.rows[n] for n in touched], *[s.names[local] for local in parameters])
            if key not in known:
                earlier, self.ended = self.ended, []
                both = run([s.copy()]), self.ended
                known[key] = [[[one.rows[n] for n in touched] for one in part] for part in both]
                self.ended = earlier
            going, ended = known[key]
            self.ended += (restored(s, rows) for rows in ended)
            return [restored(s, rows) for rows in going]

        def restored(s: Store, rows: list[Row]) -> Store:
            after = Store(s.rows[:], s.names)
            for n, row in zip(touched, rows, strict=True):
                after.rows[n] = row
            return after

        return remembered

    def _split(self, stores: list[Store], local: c.Local) -> list[Store]:
        """One store for each value of the local, if they are few enough; or else the same list."""
        count = sum(s.names[local].bit_count() for s in stores)
        if count == len(stores) or count > self.precision.ways:
            return stores
        return [Store(s.rows[:], s.names | {local: one}) for s in stores for one in m.bits(s.names[local])]

    def block(self, block: c.Block, later: Locals = _NO_LOCALS, apart: Locals = _NO_LOCALS) -> Run:
        """`later` are the locals used after it. Stores that differ in those `apart` are not joined."""
        kept: list[tuple[c.Statement, Locals]] = []
        for node in reversed(block):
            found = effects(node)
            is_needed = found.writes & self.followed or found.ends or found.binds & later
            if is_needed and not isinstance(node, c.Reorder) or isinstance(node, c.Require):
                kept.append((node, later))
                later |= found.uses
        steps, picked = [], _NO_LOCALS
        for node, used in reversed(kept):
            if isinstance(node, c.Decision) or _is_pool(node):
                picked |= effects(node).binds
            run = self._statement(node, used, apart | picked & used)
            cost = 3 if isinstance(node, c.If | c.For | c.While) else effects(node).size
            steps.append((run, 2 * cost, apart | picked & used))

        def run_all(stores: list[Store]) -> list[Store]:
            for run, cost, still_apart in steps:
                if not stores:
                    break
                self.budget.spend(cost * len(stores))
                stores = self.merged(run(stores), still_apart)
            return stores

        return run_all

    def _statement(self, node: c.Statement, later: Locals, apart: Locals) -> Run:
        match node:
            case c.Let():
                return self._binding(node.local, self.value(node.value))
            case c.Assign():
                assign = self._assign(node)
                return lambda stores: list(filter(assign, stores))
            case c.If():
                return self._if(node, later, apart)
            case c.While():
                return self._while(node, later | effects(node).uses)
            case c.For():
                return self._for(node, later, apart)
            case c.Do():
                return self._do(node)
            case c.End():
                return lambda stores: self._end(stores, node.status)
            case c.Require():
                holds = self.narrow(node.condition)
                return lambda stores: [s for s in stores if holds(s, m.TRUE)]
            case c.Roll():
                faces = m.joined(map(m.bit, node.faces))
                roll = self._binding(node.local, lambda _: faces)
                return lambda stores: self._split(roll(stores), node.local)
            case c.Draw():
                count = c.Read(node.bag.type, node.bag, (*node.row, node.local))
                tokens = m.of_type(node.local.type)
                return self._pick(node.local, lambda _: tokens, count, m.satisfying(">", m.FALSE))
            case c.Select():  # any candidate may be the best
                among = self.value(node.among)
                return self._pick(node.local, lambda s: m.may_have(among(s)), node.filter, m.TRUE)
            case c.Note() | c.Halt() | c.Reorder():
                return lambda stores: stores
            case _:
                assert_never(node)

    def _end(self, stores: list[Store], status: int) -> list[Store]:
        for s in stores:
            s.put(0, 0, m.bit(status))
        self.ended += stores
        return []

    def _binding(self, local: c.Local, value: Valued) -> Run:
        def run(stores: list[Store]) -> list[Store]:
            for s in stores:
                s.names[local] = value(s)
            return [s for s in stores if s.names[local]]

        return run

    def _pick(self, local: c.Local, options: Valued, test: c.Expr, wanted: int) -> Run:
        bind, passes = self._binding(local, options), self.narrow(test)

        def run(stores: list[Store]) -> list[Store]:
            stores = [s for s in bind(stores) if passes(s, wanted)]
            ways = self._split(stores, local)
            return stores if ways is stores else [s for s in ways if passes(s, wanted)]

        return run

    def _assign(self, node: c.Assign) -> Callable[[Store], bool]:
        variable, value = node.target.variable, self.value(node.value)
        number, whole = self.numbers[variable], m.of_type(variable.type)
        indices = list(map(self.value, node.target.indices))
        bare = (x.value if isinstance(x, c.Fit) else x for x in node.target.indices)
        used = effects(node.value).uses
        shared = [(n, x) for n, x in enumerate(bare) if isinstance(x, c.Local) and x in used]
        cost = effects(node.value).size if shared else 0

        def assign(s: Store) -> bool:
            places, mask = self.places(variable, tuple([index(s) for index in indices])), value(s) & whole
            if not places or not mask:
                return False
            if len(places) == 1:
                s.put(number, places[0][0], mask)
                return True
            # Any of the cells may keep its value. `x[i] += 1` gives each one more than its own.
            row, each = list(s.rows[number]), Store(s.rows, s.names.copy())
            for place, key in places:
                self.budget.left -= 1
                if mask & ~row[place]:
                    self.budget.left -= cost
                    each.names.update((local, key[n]) for n, local in shared)
                    row[place] |= value(each) & whole if shared else mask
            s.rows[number] = tuple(row)
            return True

        return assign

    def _test(self, condition: c.Expr) -> Callable[[list[Store]], tuple[list[Store], list[Store]]]:
        """Parts stores into those in which it holds and those in which it does not."""
        value, narrow, cost = self.value(condition), self.narrow(condition), effects(condition).size

        def test(stores: list[Store]) -> tuple[list[Store], list[Store]]:
            yes, no = [], []
            for s in stores:
                self.budget.spend(cost)
                if (mask := value(s)) == m.TRUE:
                    yes.append(s)
                elif mask == m.FALSE:
                    no.append(s)
                elif mask:
                    self.budget.left -= _STORE_COST + 4 * cost
                    if narrow(other := s.copy(), m.TRUE):
                        yes.append(other)
                    if narrow(s, m.FALSE):
                        no.append(s)
            return yes, no

        return test

    def _if(self, node: c.If, later: Locals, apart: Locals) -> Run:
        branches = [(self._test(x.condition), self.block(x.body, later, apart)) for x in node.branches]
        otherwise = self.block(node.otherwise, later, apart)

        def run(stores: list[Store]) -> list[Store]:
            done = []
            for test, body in branches:
                taken, stores = test(stores)
                done += body(taken)
            return done + otherwise(stores)

        return run

    def _repeated(self, stores: list[Store], one_round: Run) -> list[Store]:
        """After any number of rounds."""
        heads: dict[object, Store] = {}
        while stores:
            grown = {}
            for s in stores:
                self.budget.spend(2 * _STORE_COST)
                if heads.setdefault(key := self.key(s), s) is s or heads[key].absorb(s):
                    grown[key] = heads[key]
            stores = one_round([s.copy() for s in grown.values()])
        return list(heads.values())

    def _while(self, node: c.While, later: Locals) -> Run:
        test, body = self._test(node.condition), self.block(node.body, later)

        def run(stores: list[Store]) -> list[Store]:
            done = list[Store]()
            for _ in range(_UNROLLED):
                going, done = test(stores)
                stores = body(going)
                if done or not stores:
                    break
            return done + test(self._repeated(stores, lambda some: body(test(some)[0])))[1]

        return run

    def _for(self, node: c.For, later: Locals, apart: Locals) -> Run:
        apart = apart if _is_pool(node) else _NO_LOCALS
        among, body = self.value(node.among), self.block(node.body, later | effects(node).uses, apart)
        is_dear = any(not isinstance(x, c.Assign | c.Let) for x in node.body)
        most = max(_UNROLLED, self.precision.ways) if is_dear else 10 * _UNROLLED

        def rounds(stores: list[Store], members: int) -> list[Store]:
            may = m.may_have(members)
            if may & m.EDGES or may.bit_count() > most:
                bind = self._binding(node.local, lambda _: may)
                return self._repeated(stores, lambda some: body(bind(some)))
            for one in m.bits(may):
                passed = [s.copy() for s in stores] if one & m.may_lack(members) else []
                for s in stores:
                    s.names[node.local] = one
                stores = self.merged(body(stores) + passed, apart)
            return stores

        return lambda stores: [after for s in stores for after in rounds([s], among(s))]

    def _do(self, node: c.Do) -> Run:
        routine = self.routine(node.routine)
        given = list(zip(node.routine.parameters, map(self.value, node.arguments), strict=True))

        def run(stores: list[Store]) -> list[Store]:
            done = list[Store]()
            for s in stores:
                if all((names := {local: value(s) for local, value in given}).values()):
                    done += (Store(x.rows, s.names.copy()) for x in routine([Store(s.rows, names)]))
            return done

        return run


def _is_pool(node: c.Statement) -> bool:
    """Whether it only rolls dice and sums them up."""
    return isinstance(node, c.For) and effects(node).decides and not effects(node).writes
