"""What Z3 is asked to reach, and how its models are read back as lines of play."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ruleslawyer.execute.trace import Lead, Trace, Turn
from ruleslawyer.model.analysis import may_overflow
from ruleslawyer.model.code import CAPPED
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.steps import LOOK, START, Mode, Step, System
from ruleslawyer.symbolic.terms import Term, Valuation


@dataclass(frozen=True, eq=False)
class Target:
    """A condition on a position and, unless the step is LOOK, on one step from it."""

    step: Step
    condition: Term
    reread: Variable | None = None  # the parameter that has a second value in the condition


def at_position(condition: Term) -> Target:
    return Target(Step(LOOK), condition)


def steps_with(system: System, check: Check) -> list[int]:
    """The steps whose code could leave the mark."""
    if check.kind in ("wording", "unprinted"):
        game, numbers = system.game, [START, LOOK, *system.numbers]
        parameter = next(parameter for parameter in game.parameters if parameter.site == check.site)
        code = {number: system.code_of(number) for number in numbers} | {LOOK: [game.endings]}
        return [number for number in numbers if system.is_read_in(parameter, *code[number])]
    if check.kind == "stuck" or check.site in system.owners:
        return [system.owners.get(check.site, LOOK)]
    return list(system.leaving.get(check, ()))


def targets(system: System, check: Check, known: Collection[Check] = ()) -> list[Target]:
    """Every way to leave the mark. For a contradiction, only by other sets of rules than those `known`."""
    if check.kind == "stuck":
        return [at_position(system.stuck)]
    found = []
    for number in steps_with(system, check):
        step = system.step(number, _mode(system, check))
        if check.kind in ("wording", "unprinted"):
            parameter = next(
                parameter for parameter in system.game.parameters if parameter.site == check.site
            )
            found.append(Target(step, system.rereading(parameter, number), parameter))
        elif check.kind in ("loop", "unbounded"):
            rounds = (round_.before.path for round_ in step.rounds if round_.loop.site == check.site)
            found.append(Target(step, t.or_(step.marks.get(check, t.FALSE), *rounds)))
        else:
            flags = {m.others[0]: term for m, term in step.marks.items() if m[:2] == ("clashing", check.site)}
            new = (t.not_(_exactly(flags, mark.others)) for mark in known if flags)
            found.append(Target(step, t.and_(step.marks.get(check, t.FALSE), *new)))
    return [target for target in found if target.condition is not t.FALSE]


def _mode(system: System, check: Check) -> Mode | None:
    """A loop that only an overflow stops is endless too, so it has to end with its stores capped."""
    if check.kind == "loop" and may_overflow(system.game.loops[check.site]):
        return CAPPED
    return check if check.kind == "order" else None


def _exactly(flags: dict[int, Term], rules: Sequence[int]) -> Term:
    absent = (t.not_(flag) for rule, flag in flags.items() if rule not in rules)
    return t.and_(*(flags.get(rule, t.FALSE) for rule in rules), *absent)


def turn_of(system: System, step: Step, values: Valuation) -> Turn:
    parameters = system.game.actions[step.number].routine.parameters if step.number >= 0 else ()
    arguments = tuple(
        v.decode(values(term), p.type) for term, p in zip(step.arguments, parameters, strict=False)
    )
    made = (decided for decided in step.decisions if values(decided.path))
    return Turn((step.number, arguments), tuple(v.decode(values(d.value), d.node.local.type) for d in made))


def lead(system: System, target: Target, values: Valuation, line: Trace | None = None) -> Lead:
    """The witness in a model of the target. Without a line, it starts at the model's position."""
    step, settings = target.step, system.settings(values)
    line = line or Trace(settings, system.position(values, system.raw if step.number == START else None))
    other = None
    if parameter := target.reread:
        cells, second = system.game.parameter_cells, system.others(parameter)
        other = tuple(
            v.decode(values(second[n]), cells[n].type) if n in second else own
            for n, own in enumerate(settings)
        )
    return Lead(line, None if step.number == LOOK else turn_of(system, step, values), other)


def played(system: System, path: Sequence[tuple[Step, Valuation]], target: Target, final: Valuation) -> Lead:
    """Runs the steps one after another, each with its own model's rolls and choices, up to the target."""
    first = path[0][1]
    fixed = {term: first(term) for term in system.parameters}
    line, state = Trace(system.settings(first), system.position(first, system.raw)), dict[Term, int]()
    for step, model in path:
        values = Valuation({**model.given, **state, **fixed})
        line = line.then(turn_of(system, step, values))
        state = {cell: values(step.after.get(cell, cell)) for cell in system.cells}
    return lead(system, target, Valuation({**final.given, **state, **fixed}), line)
