"""Finding which guesses hold in every position: all that survive induction together (Houdini)."""

from collections.abc import Callable, Iterable

from ruleslawyer.prove.prover import Prover, after
from ruleslawyer.prove.solver import Refuted, Unknown
from ruleslawyer.prove.targets import Target
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import START, Step
from ruleslawyer.symbolic.terms import Term


def invariants(prover: Prover, guesses: Iterable[Term]) -> list[Term]:
    """The guesses that hold after every set-up and that no action breaks."""
    alive = [guess for guess in dict.fromkeys(guesses) if guess.op != "const"]
    start = prover.system.step(START)
    return preserved(prover, _surviving(prover, start, alive, after(start)))


def preserved(
    prover: Prover, guesses: list[Term], of_use: Callable[[list[Term]], bool] = lambda _: True
) -> list[Term]:
    """The most guesses that, taken together, no action breaks; or none, once those left are not `of_use`."""
    steps = [prover.system.step(number) for number in prover.system.numbers]
    rewrites = [after(step) for step in steps]
    alive, quiet, turn = guesses, 0, 0
    while alive and quiet < len(steps):
        kept = _surviving(prover, steps[turn], alive, rewrites[turn])
        if len(kept) < len(alive):
            alive, quiet = kept * of_use(kept), 0
        quiet, turn = quiet + 1, (turn + 1) % len(steps)
    return alive


def sufficient(prover: Prover, lasting: list[Term], target: Target) -> list[Term]:
    """Few of the facts, which still last and still rule the target out. Fewer cover more positions."""

    def needed_for(step: Step, known: list[Term], *conditions: Term) -> list[Term]:
        if isinstance(prover.check(step, *conditions, *known), Refuted):
            return []
        answer = prover.check(step, *conditions, *lasting)
        core = answer.core if isinstance(answer, Refuted) else lasting
        return [fact for fact in lasting if fact in core and fact not in known]

    steps = [prover.system.step(number) for number in prover.system.numbers]
    try:
        needed = needed_for(target.step, [], target.condition)
        for fact in needed:
            for step in (step for step in steps if not prover.support(fact).isdisjoint(step.after)):
                needed += needed_for(step, needed, step.happens, t.not_(after(step)(fact)))
    except Unknown:
        return lasting
    return needed


def _surviving(prover: Prover, step: Step, alive: list[Term], rewrite: t.Substitution) -> list[Term]:
    is_start = step.number == START
    touched = {g: rewrite(g) for g in alive if is_start or not prover.support(g).isdisjoint(step.after)}
    groups = [list(touched)]
    while groups:
        group = groups.pop()
        breaks = t.not_(t.and_(*(touched[guess] for guess in group)))
        try:
            model = prover.check(step, step.happens, breaks, *([] if is_start else alive))
            if isinstance(model, Refuted):
                continue
            broken = {guess for guess in touched if not model(touched[guess])} or set(group)
        except Unknown:
            # Too hard at once: try the halves, and give up a guess that is too hard alone.
            if len(group) > 1 and prover.budget.left > 0:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
                continue
            broken = set(group)
        alive = [guess for guess in alive if guess not in broken]
        touched = {guess: term for guess, term in touched.items() if guess not in broken}
        groups = [list(touched)]
    return alive
