"""The game as a system of steps over one symbolic position."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, product
from math import prod

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Action, Game, Position, Settings
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.model.types import Value
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import BLURRED, TooLarge
from ruleslawyer.symbolic.statements import Decided, Executor, Round, Summary, Write, may_differ
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term
from ruleslawyer.symbolic.ties import ties

START, LOOK = -1, -2  # the steps that are no action: the set-up, and the claims and endings of a position
Mode = str | Check
_CONCRETE_FUEL = 1_000_000
_STRUCTURE_SIZE = 3000  # terms
_LISTED_MOVES = 2000  # of one action, when asking whether any is open


@dataclass(frozen=True, eq=False)
class Step:
    """`marks` and `happens` include all that must hold for the step to be taken."""

    number: int
    happens: Term = TRUE
    after: dict[Term, Term] = field(default_factory=dict)  # for each cell that may change
    marks: dict[Check, Term] = field(default_factory=dict)
    arguments: Sequence[Term] = ()
    decisions: Sequence[Decided] = ()
    rounds: Sequence[Round] = ()
    rough: Term = FALSE
    summaries: Sequence[Summary] = ()
    writes: Sequence[Write] = ()

    @property
    def terms(self) -> list[Term]:
        decided = (term for decision in self.decisions for term in (decision.path, decision.value))
        return [self.happens, *self.after.values(), *self.arguments, *decided]

    @cached_property
    def size(self) -> int:
        return t.size([self.happens, *self.after.values()])


class System:
    """`fuel` bounds how far each loop is written out."""

    def __init__(self, game: Game, fuel: int, relaxed: bool = False) -> None:
        self.game, self.fuel, self.relaxed = game, fuel, relaxed
        self.cells = [t.variable(f"x{n}", v.codes(cell.type)) for n, cell in enumerate(game.cells)]
        self.parameters = [
            v.encode(game.pins[n], cell.type) if n in game.pins else t.variable(f"p{n}", v.codes(cell.type))
            for n, cell in enumerate(game.parameter_cells)
        ]
        self.raw = list(map(v.encode, game.blank, (cell.type for cell in game.cells)))
        for n in game.free_cells:
            self.raw[n] = t.variable(f"r{n}", v.codes(game.cells[n].type))
        self._steps: dict[tuple[int, Mode | None], Step] = {}

    def executor(self, cells: Sequence[Term], trying: Mode | None = None) -> Executor:
        def of(variable: Variable) -> tuple[Term, ...]:
            terms = self.parameters if variable.is_parameter else cells
            return tuple(terms[variable.offset : variable.cells.stop])

        modes: list[Mode] = []
        if self.relaxed:
            modes.append(c.RELAXED)
        if trying:
            modes.append(trying)
        return Executor(
            {variable: of(variable) for variable in (*self.game.states, *self.game.parameters)},
            modes,
            self.fuel,
        )

    def position(self, values: t.Valuation, cells: Sequence[Term] | None = None) -> Position:
        return tuple(
            v.decode(values(term), cell.type)
            for term, cell in zip(cells or self.cells, self.game.cells, strict=True)
        )

    def settings(self, values: t.Valuation) -> Settings:
        cells = self.game.parameter_cells
        return tuple(
            v.decode(values(term), cell.type) for term, cell in zip(self.parameters, cells, strict=True)
        )

    def numbered(self, position: Position, settings: Settings) -> dict[Term, int]:
        """The value of each variable in a position."""
        terms, cells = (*self.cells, *self.parameters), (*self.game.cells, *self.game.parameter_cells)
        triples = zip(terms, (*position, *settings), cells, strict=True)
        return {term: v.code(value, cell.type) for term, value, cell in triples if term.op == "var"}

    def evaluate(self, expr: c.Expr) -> tuple[Term, Term]:
        """An expression's value in the position, and the condition that it has one."""
        run = self.executor(self.cells)
        return run.value(expr), run.path

    def holds(self, condition: c.Expr) -> Term:
        return t.and_(*self.evaluate(condition)[::-1])

    def parts(self, condition: c.Expr) -> list[Term]:
        """Facts that together say that it holds, each of which can be proved and used alone."""
        return t.conjuncts(t.total(self.holds(condition)))

    @cached_property
    def invariants(self) -> list[Term]:
        """The game's own, which hold by construction. Any that is too large to write down is left out."""
        if self.game.is_one_event:  # a question's own block stands outside that construction
            return []
        found = []
        for invariant in self.game.invariants:
            with suppress(TooLarge):
                found += self.parts(invariant)
        return found

    @cached_property
    def structure(self) -> list[Term]:
        """The smallest invariants, which every proof takes as given. More would slow each question."""
        ranked = sorted(self.invariants, key=lambda fact: t.size([fact]))
        sizes = accumulate(t.size([fact]) for fact in ranked)
        return [fact for fact, size in zip(ranked, sizes, strict=True) if size <= _STRUCTURE_SIZE]

    @cached_property
    def restrictions(self) -> list[tuple[int, Term]]:
        return [(required.site, self.holds(required.condition)) for required in self.game.restrictions]

    @cached_property
    def allowed(self) -> Term:
        return t.and_(*(term for _, term in self.restrictions))

    @cached_property
    def requirements(self) -> list[tuple[int, Term]]:
        """What each `assume` about state asks of the parameters and the `raw` start."""
        run = self.executor(self.raw)
        statements = self.game.opening.body
        run.run(tuple(statement for statement in statements if not isinstance(statement, c.Require)))
        stopped, required = t.not_(run.path), []
        for statement in statements:
            if isinstance(statement, c.Require):
                run.path = TRUE
                run.run((statement,))
                required.append((statement.site, t.or_(stopped, run.path)))
        return required

    @cached_property
    def status(self) -> Term:
        return self.evaluate(c.Status(self.game.states[0].type, self.game.endings))[0]

    @cached_property
    def playing(self) -> Term:
        return t.eq(self.status, t.const(c.PLAYING))

    @cached_property
    def won(self) -> Term:
        return t.eq(self.status, t.const(c.WON))

    @property
    def numbers(self) -> range:
        return range(len(self.game.actions))

    def step(self, number: int, trying: Mode | None = None) -> Step:
        """With `trying`, the step also tries that `order` check, or has its stores CAPPED."""
        if (number, trying) not in self._steps:
            self._steps[number, trying] = self._look() if number == LOOK else self._move(number, trying)
        return self._steps[number, trying]

    def steps_changing(self, cells: Collection[Term]) -> list[Step]:
        """The actions that may change one of the cells, smallest first. No other is encoded."""
        written = {self._variable_of[cell] for cell in cells if cell in self._variable_of}
        may_end = self.cells[0] in cells  # `win` and `lose` write the first cell without naming it
        steps = []
        for number, action in enumerate(self.game.actions):
            if may_end or not written.isdisjoint(effects(action).writes):
                step = self.step(number)
                if not step.after.keys().isdisjoint(cells):
                    steps.append(step)
        return sorted(steps, key=lambda step: step.size)

    @cached_property
    def _variable_of(self) -> dict[Term, Variable]:
        return {term: cell.variable for term, cell in zip(self.cells, self.game.cells, strict=True)}

    def code_of(self, number: int) -> list[c.Node]:
        game = self.game
        if number == START:
            return [game.opening, game.setup]
        return [game.endings, *game.claims] if number == LOOK else [game.actions[number]]

    @cached_property
    def owners(self) -> dict[int, int]:
        """The step of each action's and each claim's site."""
        actions = {action.site: n for n, action in enumerate(self.game.actions)}
        return actions | {claim.site: LOOK for claim in self.game.claims}

    @cached_property
    def leaving(self) -> dict[Check, list[int]]:
        """For each mark, the steps whose code could leave it."""
        steps: dict[Check, list[int]] = {}
        for number in (START, LOOK, *self.numbers):
            for check in {check for node in self.code_of(number) for check in effects(node).checks}:
                steps.setdefault(check, []).append(number)
        return steps

    def _look(self) -> Step:
        run = self.executor(self.cells)
        for claim in self.game.claims:
            run.site, run.path = claim.site, TRUE
            run.mark(Check("violation", claim.site), t.not_(run.value(claim.condition)))
        run.path = TRUE
        run.call(self.game.endings, [])
        return Step(LOOK, marks={check: t.or_(*paths) for check, paths in run.marks.items()})

    def _arguments(self, action: Action) -> list[Term]:
        number = self.game.actions.index(action)
        return [
            t.variable(f"a{number}_{n}", v.codes(p.type)) for n, p in enumerate(action.routine.parameters)
        ]

    def _open(self, run: Executor, action: Action, arguments: Sequence[Term]) -> None:
        run.site, run.locals = action.site, dict(zip(action.routine.parameters, arguments, strict=True))
        guard = run.value(action.guard)
        run.path = t.and_(run.path, guard)

    def _perform(self, run: Executor, number: int, arguments: Sequence[Term] | None = None) -> None:
        if number == START:
            run.run(self.game.opening.body + self.game.setup.body)
            return
        action = self.game.actions[number]
        self._open(run, action, self._arguments(action) if arguments is None else arguments)
        run.mark(Check("dead", action.site))
        run.run(action.routine.body)

    def _move(self, number: int, trying: Mode | None, blurs: bool = False) -> Step:
        run = self.executor(self.raw if number == START else self.cells, trying)
        if blurs:
            run.modes = [*run.modes, BLURRED]
        run.path = self.allowed if number == START else self.playing
        try:
            self._perform(run, number)
            run.finish()
        except TooLarge:
            if not blurs and any(isinstance(x, c.Distance) for x in descendants(self.code_of(number))):
                return self._move(number, trying, blurs=True)
            return self._anything(number)
        after = (term for state in self.game.states for term in run.store[state])
        changes = {cell: new for cell, new in zip(self.cells, after, strict=True) if new is not cell}
        marks = {check: t.or_(*paths) for check, paths in run.marks.items()}
        arguments = self._arguments(self.game.actions[number]) if number >= 0 else []
        step = Step(number, run.path, changes, marks, arguments, run.decisions, run.rounds, t.or_(*run.rough))
        if isinstance(trying, Check):
            return step  # the runs that try other orders are no play, so nothing holds of their loops
        return replace(step, summaries=run.summaries, writes=run.writes)

    def concrete_step(
        self,
        settings: Settings,
        position: Position,
        number: int,
        arguments: Sequence[Value],
        decisions: Sequence[Value],
    ) -> Step:
        """One move with all its values given."""
        game = self.game
        run = self.executor(list(map(v.encode, position, (cell.type for cell in game.cells))))
        for parameter in game.parameters:
            run.store[parameter] = tuple(v.encode(settings[n], parameter.type) for n in parameter.cells)
        run.fuel, run.allowance, run.script = _CONCRETE_FUEL, 10 * _CONCRETE_FUEL, list(decisions[::-1])
        if number == START:
            run.run(game.restrictions)
        else:
            run.path = t.eq(run.value(c.Status(game.states[0].type, game.endings)), t.const(c.PLAYING))
        types = (
            [parameter.type for parameter in game.actions[number].routine.parameters] if number >= 0 else []
        )
        self._perform(run, number, list(map(v.encode, arguments, types)))
        run.finish()
        after = (term for state in game.states for term in run.store[state])
        return Step(number, run.path, dict(zip(self.cells, after, strict=True)), rough=t.or_(*run.rough))

    def _anything(self, number: int) -> Step:
        """A step too large to write down may do whatever its code mentions."""
        found, game = effects(*self.code_of(number)), self.game
        written = [
            n for state in game.states for n in state.cells if number == START or state in found.writes
        ]
        after = {self.cells[n]: t.variable(f"any{n}", v.codes(game.cells[n].type)) for n in [0, *written]}
        own = []
        if number >= 0:
            own = [Check(kind, game.actions[number].site) for kind in ("dead", *found.faults)]
        return Step(number, TRUE, after, dict.fromkeys(sorted([*found.checks, *own]), TRUE), rough=TRUE)

    @cached_property
    def stuck(self) -> Term:
        """Holds in every stuck position. An action with very many moves is taken to be closed."""
        run, open_ = self.executor(self.cells), []
        for action in self.game.actions:
            types = [parameter.type for parameter in action.routine.parameters]
            if prod(type_.size for type_ in types) > _LISTED_MOVES:
                continue
            run.work, run.allowance = 0, 10 * self.fuel
            try:
                for values in product(*(type_.values for type_ in types)):
                    run.path, run.marks = TRUE, {}
                    self._open(run, action, list(map(v.encode, values, types)))
                    open_.append(run.path)
            except TooLarge:
                continue
        return t.and_(self.playing, t.not_(t.or_(*open_)))

    @cached_property
    def _ties(self) -> list[tuple[Variable, ...]]:
        varied = (parameter for parameter in self.game.parameters if parameter.role in ("reading", "unknown"))
        return list(ties(self.allowed, {self.parameters[n]: one for one in varied for n in one.cells}))

    def varied_with(self, parameter: Variable) -> tuple[Variable, ...]:
        """What may change when a reading or an unknown does: usually itself alone."""
        return next((tied for tied in self._ties if parameter in tied), (parameter,))

    def is_read_in(self, parameter: Variable, *code: c.Node) -> bool:
        return not effects(*code).reads.isdisjoint(self.varied_with(parameter))

    def others(self, parameter: Variable) -> dict[int, Term]:
        """A second value for each cell that is varied with the parameter."""
        return {
            n: self.parameters[n] if n in self.game.pins else t.variable(f"q{n}", v.codes(varied.type))
            for varied in self.varied_with(parameter)
            for n in varied.cells
        }

    def rereading(self, parameter: Variable, number: int) -> Term:
        """Holds wherever the step may go differently under the `others` of a parameter."""
        own, others = self.parameters, self.others(parameter)
        reread = t.replacing({own[n]: other for n, other in others.items()})
        changed = t.not_(t.and_(*(t.eq(own[n], others[n]) for n in parameter.cells)))
        both = t.and_(self.allowed, reread(self.allowed), changed)
        if number == LOOK:
            ending = (self.status, *map(self.holds, self.game.seat_wins.values()))
            return t.and_(both, t.not_(t.and_(*(t.eq(x, reread(x)) for x in ending))))
        run = self.executor(self.raw if number == START else self.cells)
        run.path = TRUE if number == START else self.playing
        try:
            one = run.trial(partial(self._perform, run, number))
            run.store |= {one: tuple(others[n] for n in one.cells) for one in self.varied_with(parameter)}
            other = run.trial(partial(self._perform, run, number))
        except TooLarge:
            return both
        exists = (
            t.and_(*(term for _, term in self.requirements)) if number == START else self._is_open(number)
        )
        owner = self._owner(number)
        changes_hands = t.and_(self.playing, t.not_(t.eq(owner, reread(owner))))
        return t.and_(both, exists, t.or_(t.not_(reread(exists)), may_differ(one, other), changes_hands))

    def _owner(self, number: int) -> Term:
        if number == START or (action := self.game.actions[number]).owner is None:
            return FALSE
        self._open(run := self.executor(self.cells), action, self._arguments(action))
        return run.value(action.owner)

    def _is_open(self, number: int) -> Term:
        run, action = self.executor(self.cells), self.game.actions[number]
        self._open(run, action, self._arguments(action))
        return run.path
