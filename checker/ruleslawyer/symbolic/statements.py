"""Statements as terms: all ways through a block at once.

Every roll and choice is a variable, any value of which stands for a legal decision. A loop is written out
while its fuel lasts. The rest of it is summarised: what it writes is forgotten, and one round is run from
there. A summary allows more than the game does, so it can clear a check but its witnesses may not replay.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple, assert_never

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.build import is_const
from ruleslawyer.model.parts import MOVER, Check, Variable
from ruleslawyer.model.types import BOOL, Value
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import Evaluator, Store, extreme
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_WORK_PER_FUEL = 200
_MOST_ORDERED = 6  # members whose every order is written out; what more of them write is forgotten
_FUEL_PER_ROUND = 400  # a `while` round costs at least this: deep nesting is hard on the solver


class Decided(NamedTuple):
    trail: Hashable
    path: Term
    node: c.Decision
    value: Term
    odds: tuple[Term, ...] = ()
    chooser: Term | None = None  # with seats, for a choice


@dataclass(frozen=True)
class Snapshot:
    path: Term
    store: Store
    locals: dict[c.Local, Any]


@dataclass(frozen=True)
class Round:
    """One round of a `while` that was not written out to its end, from any state that it may be in."""

    loop: c.While
    condition: Term
    before: Snapshot  # its path includes the loop's condition
    after: Snapshot  # its path says that yet another round follows
    oracles: tuple[Term, ...]
    rough: Term


class Write(NamedTuple):
    """One store into `cells`. A play that meets no fault makes it if all of `guard` hold."""

    guard: tuple[Term, ...]
    within: int | None  # the place of the innermost summary that it stands in
    variable: Variable
    cells: tuple[Term, ...]
    indices: Sequence[Term]
    value: Term


@dataclass
class Summary:
    """The cells where a summarised loop is entered, at the head of any round, and at that round's end."""

    entered: Term
    entry: Sequence[Term]
    is_counted: bool  # it is a `for`, which more fuel would write out
    within: int | None  # the place of the summary that it stands in
    written: int  # stores of the move before it
    head: Sequence[Term] = ()
    finished: Term = FALSE  # the path to the end of the round
    ended: Term = FALSE  # and that to a `win` or `lose` in it
    end: Sequence[Term] = ()
    begun: int = 0  # summaries of the move, by the end of the round


class Executor(Evaluator):
    def __init__(self, store: Store, modes: Collection[str | Check], fuel: int) -> None:
        super().__init__(store, modes, fuel * _WORK_PER_FUEL)
        self.fuel = fuel
        self.decisions: list[Decided] = []
        self.rounds: list[Round] = []
        self.rough: list[Term] = []  # the paths into summaries
        self.summaries: list[Summary] = []
        self.writes: list[Write] = []
        self._guard: tuple[Term, ...] = ()  # the conditions of the branches that lead here
        self._within: int | None = None
        self.exits: list[tuple[Term, Store]] = []
        self.oracles: dict[Hashable, Term] = {}
        self.trail: Hashable = ()  # the calls and rounds that lead here
        self.script: list[Value] = []  # decisions that are given, the next one last
        self._in_trial = False

    def oracle(self, key: Hashable, members: Sequence[int]) -> Term:
        """The same variable at the same point of two runs, which lets them be compared."""
        key = (self.trail, key, members)
        if key not in self.oracles:
            self.oracles[key] = t.variable(f"o{len(self.oracles)}", members)
        return self.oracles[key]

    def unknown(self, key: Hashable, members: Sequence[int]) -> Term:
        self.rough.append(TRUE)
        return self.oracle(key, members)

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.path, dict(self.store), dict(self.locals))

    @property
    def _cells(self) -> list[Term]:
        return [cell for variable, cells in self.store.items() if not variable.is_parameter for cell in cells]

    def restore(self, snapshot: Snapshot) -> None:
        self.path, self.store, self.locals = snapshot.path, dict(snapshot.store), dict(snapshot.locals)

    def finish(self) -> None:
        """Joins the plays that a `win` or `lose` statement has ended to those that ran to the end."""
        for path, store in self.exits:
            self.store = _merged(path, store, self.store)
            self.path = t.or_(self.path, path)
        self.exits = []

    def run(self, block: c.Block) -> None:
        for statement in block:
            if self.path is FALSE:
                # Nothing more happens, but what follows a ruling still reads its result.
                if isinstance(statement, c.Let | c.Decision):
                    self.locals.setdefault(statement.local, {} if statement.local.type.is_set else FALSE)
                continue
            self.site = statement.site
            self._statement(statement)

    def _statement(self, node: c.Statement) -> None:
        match node:
            case c.Let(local=local):
                self.locals[local] = self.any(node.value, local.type)
            case c.Assign(target=target):
                value, variable = self.any(node.value, target.type), target.variable
                codes, cells = v.codes(variable.type), list(self.store[variable])
                value = t.narrow(value, codes[0], codes[-1])  # a `draw` takes from a count with no check
                indices = list(map(self.value, target.indices))
                guard = (t.not_(t.or_(*(path for path, _ in self.exits))), *self._guard)
                self.writes.append(Write(guard, self._within, variable, self.store[variable], indices, value))
                for key, is_key in self.keys(indices, variable.indices):
                    place = variable.cell(key) - variable.offset
                    cells[place] = t.ite(is_key, value, cells[place])
                self.store[variable] = tuple(cells)
            case c.If():
                self._branches(node.branches, node.otherwise)
            case c.For():
                self._for(node)
            case c.While():
                self._while(node)
            case c.Do(routine=routine):
                pairs = zip(node.arguments, routine.parameters, strict=True)
                inner = {local: self.any(argument, local.type) for argument, local in pairs}
                outer, self.locals = self.locals, inner
                self._along(node, partial(self.run, routine.body))
                self.locals = outer
            case c.End():
                ended = next(iter(self.store))  # the first state records how play has ended
                self.exits.append((self.path, self.store | {ended: (t.const(node.status),)}))
                self.path = FALSE
            case c.Note():
                self.mark(node.check)
            case c.Halt():
                for rule, flag in zip(node.rules, node.flags, strict=True):
                    self.mark(Check("clashing", node.site, (rule,)), self.value(flag))
                self.fault(node.kind, TRUE)
            case c.Require():
                held = self.attempt(partial(self.value, node.condition))
                self.path = t.and_(self.path, held.passes, held.value)
                self.adopt({check: paths for check, paths in held.marks.items() if check.kind == "dead"})
            case c.Reorder():
                self._reorder(node)
            case c.Roll():
                self._decide(node, self.oracle(node, tuple(map(int, node.faces))))
            case c.Draw():
                self._draw(node)
            case c.Select():
                self._select(node)
            case _:
                assert_never(node)

    def _along(self, step: Hashable, work: Callable[[], object]) -> None:
        outer, self.trail = self.trail, (self.trail, step)
        work()
        self.trail = outer

    def _fork(
        self, condition: Term, then: Callable[[], object], otherwise: Callable[[], object] = tuple
    ) -> None:
        if condition.op == "const":
            (then if condition is TRUE else otherwise)()
            return
        self.spend(2)
        start, guard = self.snapshot, self._guard
        entered = self.path = t.and_(start.path, condition)
        self._guard = (*guard, condition)
        then()
        taken = Snapshot(self.path, self.store, self.locals)
        self.restore(start)
        skipped = self.path = t.and_(start.path, t.not_(condition))
        self._guard = (*guard, t.not_(condition))
        otherwise()
        self._guard = guard
        unchanged = taken.path is entered and self.path is skipped
        # A side that has stopped leaves nothing to merge.
        picked = FALSE if taken.path is FALSE else TRUE if self.path is FALSE else condition
        self.spend(sum(len(cells) for key, cells in taken.store.items() if cells is not self.store[key]) // 4)
        self.store = _merged(picked, taken.store, self.store)
        ours, theirs = taken.locals, self.locals
        self.locals = {
            key: one if (one := ours[key]) is theirs[key] else _merged_local(picked, one, theirs[key])
            for key in start.locals
        }
        self.path = start.path if unchanged else t.or_(taken.path, self.path)

    def _branches(self, branches: Sequence[c.Branch], otherwise: c.Block) -> None:
        if not branches:
            return self.run(otherwise)
        self.site, rest = branches[0].site, partial(self._branches, branches[1:], otherwise)
        return self._fork(self.value(branches[0].condition), partial(self.run, branches[0].body), rest)

    # Loops

    def _for(self, node: c.For) -> None:
        members, limit = list(self.set(node.among).items()), self.work + self.fuel
        for place, (member, held) in enumerate(members):
            if self.work > limit and place < len(members) - 1:
                self._summarise(node, partial(self._any_member, node, members[place:]))
                return
            self.locals[node.local] = v.encode(member, node.local.type)
            self._along((node, member), partial(self._fork, held, partial(self.run, node.body)))

    def _any_member(self, node: c.For, members: list[tuple[Any, Term]]) -> Term:
        numbers = [v.code(member, node.local.type) for member, _ in members]
        member = self.locals[node.local] = self.oracle("member", tuple(sorted(numbers)))
        held = (t.and_(t.eq(member, t.const(n)), pair[1]) for n, pair in zip(numbers, members, strict=True))
        return t.and_(self.oracle("more", range(2)), t.or_(*held))

    def _goes_on(self, node: c.While) -> Term:
        self.site = node.site
        return self.value(node.condition)

    def any_round(self, node: c.While) -> Round:
        """One round of the loop taken by itself, whatever the locals that it uses may hold."""
        for local in effects(node).uses | effects(node).binds:
            members = local.type.values if local.type.is_set else ()
            held = {member: self.oracle((local, member), range(2)) for member in members}
            self.locals[local] = held if local.type.is_set else self.oracle(local, v.codes(local.type))
        self._summarise(node, partial(self._goes_on, node))
        return self.rounds[-1]

    def _while(self, node: c.While, number: int = 0, limit: int | None = None) -> None:
        condition = partial(self._goes_on, node)

        def one_more() -> None:
            if self.work + number * _FUEL_PER_ROUND > end or number > 200:
                self._summarise(node, condition)
            else:
                self._along((node, number), partial(self.run, node.body))
                self._while(node, number + 1, end)

        end = self.work + self.fuel if limit is None else limit
        if self.path is not FALSE:
            self._fork(condition(), one_more)

    def _forget(self, variables: Collection[Variable], locals_: Collection[c.Local]) -> None:
        for variable in (variable for variable in self.store if variable in variables):
            self.spend(len(variable.cells))
            self.store[variable] = tuple(self.oracle(cell, v.codes(variable.type)) for cell in variable.cells)
        for local in self.locals:
            if local in locals_ and not local.type.is_set:
                self.locals[local] = self.oracle(local, v.codes(local.type))

    def _summarise(self, node: c.For | c.While, goes_on: Callable[[], Term]) -> None:
        found, outer = effects(node), self.trail
        # Two runs share a summary only where they enter it alike.
        inputs = [self.store[variable] for variable in self.store if variable in found.reads | found.writes]
        used = [
            (tuple(x.items()) if isinstance(x, dict) else x)
            for local, x in self.locals.items()
            if local in found.uses | found.binds
        ]
        self.trail = (outer, node, *inputs, *used)
        self.rough.append(self.path)
        summary = Summary(self.path, self._cells, isinstance(node, c.For), self._within, len(self.writes))
        self._within, first_exit = len(self.summaries), len(self.exits)
        self.summaries.append(summary)
        self._forget(found.writes, found.binds)
        summary.head = self._cells
        more = goes_on()
        exit_ = self.snapshot
        self.path = t.and_(self.path, more)
        before, first_oracle, first_rough = self.snapshot, len(self.oracles), len(self.rough)
        self.run(node.body)
        summary.finished, summary.end, summary.begun = self.path, self._cells, len(self.summaries)
        summary.ended, self._within = t.or_(*(path for path, _ in self.exits[first_exit:])), summary.within
        if isinstance(node, c.While):
            again = self.attempt(goes_on)
            self.path = t.and_(self.path, again.passes, again.value)
            oracles = tuple(self.oracles.values())[first_oracle:]
            self.rounds.append(
                Round(node, more, before, self.snapshot, oracles, t.or_(*self.rough[first_rough:]))
            )
        self.restore(exit_)
        self.path, self.trail = t.and_(self.path, t.not_(more)), outer

    # Decisions

    def _decide(self, node: c.Decision, value: Term, odds: tuple[Term, ...] = ()) -> None:
        if self.script:
            given = v.encode(self.script.pop(), node.local.type)
            self.path, value = t.and_(self.path, t.eq(value, given)), given
        self.locals[node.local] = value
        movers = (cells[0] for x, cells in self.store.items() if x.name == MOVER)
        chooser = next(movers, None) if isinstance(node, c.Select) else None
        self.decisions.append(Decided(self.trail, self.path, node, value, odds, chooser))

    def _pick(self, node: c.Decision, open_: v.SetValue, odds: tuple[Term, ...] = ()) -> None:
        """The variable's value if that is open, and otherwise the first option that is."""
        type_ = node.local.type
        options = [
            (is_open, v.encode(value, type_)) for value, is_open in open_.items() if is_open is not FALSE
        ]
        wish = self.oracle(node, v.codes(type_))
        granted = t.or_(*(t.and_(is_open, t.eq(wish, value)) for is_open, value in options))
        value = t.first(options or [(TRUE, wish)])
        self._decide(node, t.ite(granted, wish, value) if len(options) > 1 else value, odds)

    def _draw(self, node: c.Draw) -> None:
        type_, counts = node.local.type, []
        row = tuple(c.Local(index.type, "row") for index in node.row)
        self.locals |= dict(zip(row, list(map(self.value, node.row)), strict=True))
        for token in type_.values:
            counts.append(self.value(c.Read(node.bag.type, node.bag, (*row, c.Const(type_, token)))))
        present = {token: t.le(TRUE, count) for token, count in zip(type_.values, counts, strict=True)}
        if not node.stocked:
            self.fault("gap", t.not_(t.or_(*present.values())))
        self._pick(node, present, tuple(counts))

    def _select(self, node: c.Select) -> None:
        local, type_ = node.local, node.local.type
        left = self.members(c.Binder(local, node.among, node.filter))
        self.fault("gap", t.not_(t.or_(*left.values())))
        criteria = node.criteria if len(left) > 1 else ()
        for criterion in criteria:
            contested, keys = _several(left.values()) if not effects(criterion).quiet else TRUE, {}
            for value, is_left in left.items():
                self.locals[local] = v.encode(value, type_)
                keys[value] = self.guarded(t.and_(contested, is_left), criterion.key)
            best = extreme([(left[value], key) for value, key in keys.items()], criterion.highest)
            self.spend(4 * len(left))
            left = {
                value: t.and_(left[value], t.implies(contested, t.eq(key, best)))
                for value, key in keys.items()
            }
        if not is_const(node.by_players, True):
            tied = _several(left.values())
            by_players = self.guarded(tied, node.by_players)
            self.mark(Check("tie", node.site), t.and_(tied, t.not_(by_players), self._two_alike(node)))
        self._pick(node, left)

    def _two_alike(self, node: c.Select) -> Term:
        """Some two candidates have the same keys. Every tie implies it, and it is far easier to refute."""
        if any(criterion.key is node.local for criterion in node.criteria):
            return FALSE  # as in `lowest s`: no two candidates are the same
        pair, facts = [self.oracle((node, side), v.codes(node.local.type)) for side in "ab"], []
        for candidate in pair:
            self.locals[node.local] = candidate
            parts = (
                c.Member(BOOL, node.local, node.among),
                node.filter,
                *(criterion.key for criterion in node.criteria),
            )
            facts.append([self.attempt(partial(self.value, part)).value for part in parts])
        return t.and_(t.lt(*pair), *facts[0][:2], *facts[1][:2], *map(t.eq, facts[0][2:], facts[1][2:]))

    # Comparing two runs

    def trial(self, work: Callable[[], object]) -> tuple[Snapshot, list[Decided]]:
        """Does `work` to its end from the present state, and then takes it back."""
        start, kept = self.snapshot, (self.marks, self.decisions, self.exits, self.rounds, self._in_trial)
        self.marks, self.decisions, self.exits, self.rounds, self._in_trial = {}, [], [], [], True
        work()
        self.finish()
        result = self.snapshot, self.decisions
        self.marks, self.decisions, self.exits, self.rounds, self._in_trial = kept
        self.restore(start)
        return result

    def _reorder(self, node: c.Reorder) -> None:
        """Two members that give the same either way round, after whatever may go before, change no result."""
        for pair, check in node.pairs.items():
            if check in self.modes and not self._in_trial:
                found: list[Term] = []
                self.trial(partial(self._along, node, partial(self._swap, node, pair, found)))
                self.mark(check, found[0])

    def _swap(self, node: c.Reorder, pair: tuple[Value, Value] | None, found: list[Term]) -> None:
        type_, members = node.local.type, self.set(node.among)
        codes = [self.oracle(side, v.codes(type_)) for side in "ab"]
        a, b = [v.encode(member, type_) for member in pair] if pair else codes
        waiting = self._beginning(node, members, pair or ())
        is_ready = [
            (t.eq(x, v.encode(m, type_)), self._is_ready(node, m, waiting)) for x in (a, b) for m in waiting
        ]
        ready = [t.and_(*both) for both in is_ready]
        self.path = t.and_(
            self.path, t.lt(a, b), t.or_(*ready[: len(waiting)]), t.or_(*ready[len(waiting) :])
        )

        def run(*order: Term) -> None:
            for member in order:
                self.locals[node.local] = member
                self._along(member, partial(self.run, node.body))

        one, other = self.trial(partial(run, a, b)), self.trial(partial(run, b, a))
        carried = [local for local in self.locals if local in node.carried]
        found.append(may_differ(one, other, carried, is_order=True))

    def _beginning(self, node: c.Reorder, members: v.SetValue, kept: Sequence[Value]) -> v.SetValue:
        """Runs any allowed beginning without those `kept`, and gives the members that still wait."""
        free = [m for m in members if m not in kept and node.earlier.get(m, frozenset()).isdisjoint(kept)]
        waiting, slots = dict(members), len(free) if kept else len(free) - 2
        if len(free) > _MOST_ORDERED:
            self._forget(effects(*node.body).writes, node.carried)
            return waiting | {m: t.and_(members[m], self.oracle(("waits", m), range(2))) for m in free}
        for slot, (place, member) in product(range(slots), enumerate(free)):
            picked = t.eq(self.oracle(("slot", slot), range(len(free) + 1)), t.const(place))
            taken = t.and_(picked, self._is_ready(node, member, waiting))
            self.locals[node.local] = v.encode(member, node.local.type)
            self._along((slot, member), partial(self._fork, taken, partial(self.run, node.body)))
            waiting[member] = t.and_(waiting[member], t.not_(taken))
        return waiting

    def _is_ready(self, node: c.Reorder, member: Value, waiting: v.SetValue) -> Term:
        ahead = (waiting.get(other, FALSE) for other in node.earlier.get(member, ()))
        return t.and_(waiting[member], t.not_(t.or_(*ahead)))


def may_differ(
    one: tuple[Snapshot, list[Decided]],
    other: tuple[Snapshot, list[Decided]],
    carried: Sequence[c.Local] = (),
    is_order: bool = False,
) -> Term:
    """Where this is false for all rolls and choices, the runs have the same outcomes, odds and choosers."""
    (a, our_decisions), (b, their_decisions) = one, other
    pairs = [
        pair
        for key in a.store
        if not key.is_parameter and not (is_order and key.is_sightings)
        for pair in zip(a.store[key], b.store[key], strict=True)
    ]
    pairs += [(a.locals[local], b.locals[local]) for local in carried]
    unequal = [t.and_(a.path, t.not_(t.and_(*(t.eq(*pair) for pair in pairs)))), t.not_(t.eq(a.path, b.path))]
    theirs = {(decided.trail, decided.node): decided for decided in their_decisions}
    for ours in our_decisions:
        if ours.odds and (twin := theirs.get((ours.trail, ours.node))):
            alike = t.and_(*map(t.eq, ours.odds, twin.odds))
            unequal.append(t.and_(ours.path, twin.path, t.not_(alike)))
    handed = (*_handed_over(our_decisions, their_decisions), *_handed_over(their_decisions, our_decisions))
    return t.or_(*unequal, t.and_(a.path, t.or_(*handed)))


def _handed_over(ours: Sequence[Decided], theirs: Sequence[Decided]) -> Iterator[Term]:
    """For each of our choices, that the other run does not give it to the same seat."""
    twins = {(decided.trail, decided.node): decided for decided in theirs}
    for one in ours:
        if one.chooser is not None:
            twin, is_same = twins.get((one.trail, one.node)), FALSE
            if twin and twin.chooser is not None:
                is_same = t.and_(twin.path, t.eq(one.chooser, twin.chooser))
            yield t.and_(one.path, t.not_(is_same))


def _several(conditions: Collection[Term]) -> Term:
    one, two = FALSE, FALSE
    for condition in conditions:
        one, two = t.or_(one, condition), t.or_(two, t.and_(one, condition))
    return two


def _merged(condition: Term, then: Store, otherwise: Store) -> Store:
    merge = partial(t.ite, condition)
    return {
        key: cells if cells is otherwise[key] else tuple(map(merge, cells, otherwise[key]))
        for key, cells in then.items()
    }


def _merged_local(condition: Term, then: Any, otherwise: Any) -> Any:
    if then is otherwise:
        return then
    return (
        v.merge_sets(condition, then, otherwise)
        if isinstance(then, dict)
        else t.ite(condition, then, otherwise)
    )
