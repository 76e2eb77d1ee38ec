"""A game as guarded commands over bounded numbers, which both Promela and PRISM can say.

It is made from the rules alone: no position is explored. A move without rolls, choices or `while` is one
command. Any other is cut at those points, and `place` says where it stands. A fault is a dead end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import ENDED, Action, Game
from ruleslawyer.model.types import BOOL
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.statements import Executor
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term

_POSITION, _STOPPED = 0, 1  # the places that are inside no move
_ENDLESS_FUEL = 10**9  # every `for` is written out in full


@dataclass(frozen=True)
class Command:
    """Where `guard` holds the players may take it. Chance then picks a branch, by weight."""

    guard: Term
    branches: Sequence[tuple[Term, dict[Term, Term]]]


@dataclass
class _Jump:
    unless: c.Expr
    target: int = 0


@dataclass
class _Listing:
    """One move as a flat list. `first` is the place of its first step."""

    first: int
    steps: list[c.Statement | _Jump] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.first + len(self.steps)

    def add(self, block: c.Block) -> None:
        for node in block:
            if not isinstance(node, c.Reorder):  # trying another order changes nothing
                self._add(node)

    def _jump(self, unless: c.Expr = build.FALSE, target: int = 0) -> _Jump:
        self.steps.append(jump := _Jump(unless, target))
        return jump

    def _add(self, node: c.Statement) -> None:
        is_cut = any(isinstance(part, c.Decision | c.While) for part in descendants([node]))
        match node:
            case c.If() if is_cut:
                exits = []
                for branch in node.branches:
                    skip = self._jump(branch.condition)
                    self.add(branch.body)
                    exits.append(self._jump())
                    skip.target = self.end
                self.add(node.otherwise)
                for jump in exits:
                    jump.target = self.end
            case c.While():
                top, leave = self.end, self._jump(node.condition)
                self.add(node.body)
                self._jump(target=top)
                leave.target = self.end
            case c.For() if is_cut:
                members = c.Local(node.among.type, "members")
                self.steps.append(c.Let(node.site, members, node.among))
                for value in members.type.values:
                    member = build.constant(members.type.sort, value)
                    skip = self._jump(c.Member(BOOL, member, members))
                    self.add((c.Let(node.site, node.local, member), *node.body))
                    skip.target = self.end
            case c.Do(routine=routine) if is_cut:
                pairs = zip(routine.parameters, node.arguments, strict=True)
                self.add((*(c.Let(node.site, *pair) for pair in pairs), *routine.body))
            case _:
                self.steps.append(node)

    @property
    def entries(self) -> list[int]:
        """The places at which a command may start, other than the move's own beginning."""
        places = set()
        for place, step in enumerate(self.steps, self.first):
            if isinstance(step, _Jump):
                places |= {place + 1, step.target}
            elif isinstance(step, c.Decision):
                places.add(place)
        return sorted(places - {self.end})


class Machine:
    """`start` has every variable with its first value. Free starts and parameters are picked by commands."""

    def __init__(self, game: Game) -> None:
        self.system = system = System(game, _ENDLESS_FUEL)
        free = [system.cells[n] for n in game.free_cells] + system.parameters
        free = [term for term in free if term.op == "var"]
        self._listings = listings = [_Listing(_STOPPED + 1 + len(free))]
        listings[0].add((*game.restrictions, *game.opening.body, *game.setup.body))
        for action in game.actions:
            listings.append(_Listing(listings[-1].end + 1))
            listings[-1].add(action.routine.body)
        self.place = t.variable("place", range(listings[-1].end + 1))
        known = system.numbered(game.blank, tuple(cell.type.plainest for cell in game.parameter_cells))
        self.start = {**known, self.place: _STOPPED + 1}
        self.commands = [
            Command(self.at(place), [(TRUE, {term: t.const(value), self.place: t.const(place + 1)})])
            for place, term in enumerate(free, _STOPPED + 1)
            for value in term.data[1]
        ]
        for listing, mover in zip(listings, (None, *game.actions), strict=True):
            self.commands += (one for one in _Move(self, listing, mover).commands() if one.guard is not FALSE)

    def at(self, place: int) -> Term:
        return t.eq(self.place, t.const(place))

    def goal(self, condition: c.Expr) -> Term:
        """Holds at the positions that meet the condition."""
        return t.and_(self.at(_POSITION), self.system.holds(condition))


class _Move:
    def __init__(self, machine: Machine, listing: _Listing, action: Action | None) -> None:
        self.machine, self.listing, self.action = machine, listing, action
        self.parameters = action.routine.parameters if action else ()
        bound = [step.local for step in listing.steps if isinstance(step, c.Let | c.Decision)]
        # Locals need variables only where the move is cut. A set has one for each member.
        self.kept: dict[c.Local, Term | v.SetValue] = {
            local: {member: self._variable(range(2)) for member in local.type.values}
            if local.type.is_set
            else self._variable(v.codes(local.type))
            for local in dict.fromkeys([*self.parameters, *bound] if listing.entries else [])
        }

    def _variable(self, members: Sequence[int]) -> Term:
        term = t.variable(f"v{len(self.machine.start)}", members)
        if term.op == "var":
            self.machine.start[term] = term.low
        return term

    def _executor(self) -> Executor:
        run = self.machine.system.executor(self.machine.system.cells)
        run.locals = dict(self.kept)
        return run

    def commands(self) -> Iterator[Command]:
        machine, listing = self.machine, self.listing
        if self.action:
            for values in product(*(parameter.type.values for parameter in self.parameters)):
                run = self._executor()
                run.locals |= {p: v.encode(x, p.type) for p, x in zip(self.parameters, values, strict=True)}
                is_open = run.value(self.action.guard)
                guard = t.and_(machine.at(_POSITION), machine.system.playing, run.path, is_open)
                if guard is not FALSE:
                    yield self._certain(guard, run, listing.first)
        for place in dict.fromkeys([listing.first] * (not self.action) + listing.entries):
            step = listing.steps[place - listing.first] if listing.steps else None
            if isinstance(step, c.Decision):
                yield from self._decision(machine.at(place), step, place + 1)
            else:
                yield self._certain(machine.at(place), self._executor(), place)

    def _decision(self, here: Term, node: c.Decision, after: int) -> Iterator[Command]:
        probe = self._executor()
        probe.run((node,))
        if (guard := t.and_(here, probe.path)) is FALSE:
            return
        decided, branches = probe.decisions[-1], []
        for number, value in enumerate(node.faces if isinstance(node, c.Roll) else node.local.type.values):
            run = self._executor()
            run.locals[node.local] = code = v.encode(value, node.local.type)
            if isinstance(node, c.Select):
                # A choice takes the value that is wished for exactly where that is open.
                granted = t.replacing(dict.fromkeys(probe.oracles.values(), code))(decided.value)
                yield self._certain(t.and_(guard, t.eq(granted, code)), run, after)
                continue
            weight = t.const(node.weights[number]) if isinstance(node, c.Roll) else decided.odds[number]
            passes, changes = self._onward(run, after)
            changes = {term: t.ite(passes, new, term) for term, new in changes.items()}
            changes[self.machine.place] = t.ite(passes, changes[self.machine.place], t.const(_STOPPED))
            branches.append((t.greatest(weight, FALSE), changes))
        if branches:
            yield Command(guard, branches)

    def _certain(self, guard: Term, run: Executor, place: int) -> Command:
        passes, changes = self._onward(run, place)
        return Command(t.and_(guard, passes), [(TRUE, changes)])

    def _onward(self, run: Executor, place: int) -> tuple[Term, dict[Term, Term]]:
        """Runs up to the next cut. Gives the condition that no fault is met, and what changes."""
        listing, system = self.listing, self.machine.system

        def arriving(at: int) -> Term:
            return t.const(_POSITION if at == listing.end else at)

        run.path, then = TRUE, arriving(listing.end)
        for at, step in enumerate(listing.steps[place - listing.first :], place):
            if isinstance(step, c.Decision) or run.path is FALSE:
                then = arriving(at)
                break
            if isinstance(step, _Jump):
                then = t.ite(run.value(step.unless), arriving(at + 1), arriving(step.target))
                break
            run.run((step,))
        has_exits = bool(run.exits)
        run.finish()
        then = t.ite(t.eq(run.store[ENDED][0], FALSE), then, t.const(_POSITION)) if has_exits else then
        after = (term for state in system.game.states for term in run.store[state])
        changes, is_over = dict(zip(system.cells, after, strict=True)), t.eq(then, t.const(_POSITION))
        for local, kept in self.kept.items():
            new = run.locals[local]
            pairs = [(kept[m], new.get(m, FALSE)) for m in kept] if isinstance(kept, dict) else [(kept, new)]
            changes |= {term: t.ite(is_over, t.const(term.low), value) for term, value in pairs}
        changed = {term: new for term, new in changes.items() if term.op == "var" and new is not term}
        return run.path, changed | {self.machine.place: then}
