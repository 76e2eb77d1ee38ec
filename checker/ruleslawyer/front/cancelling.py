"""Which rules a `cancels` rule belongs with."""

from graphlib import CycleError, TopologicalSorter

from ruleslawyer import limits
from ruleslawyer.errors import did_you_mean, refusal
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.sources import Declaration

_CANCELLABLE = ("case", "reaction", "ending", "cancel")


def targets(canceller: Declaration) -> list[Syntax]:
    """The names of the rules that it cancels."""
    return [subject.parts[0] for subject in canceller.syntax.parts[1].parts]


def subject(canceller: Declaration) -> Syntax:
    """The first of those names that is written with parameters, or else the first."""
    subjects: list[Syntax] = list(canceller.syntax.parts[1].parts)
    return next((one for one in subjects if one.parts[1:]), subjects[0])


def in_order(names: Names) -> list[Declaration]:
    """Every canceller, after those that it cancels."""
    cancellers = {rule.name: rule for rule in names.of_kind("cancel")}
    if len(cancellers) > limits.CHAIN:
        span = names.of_kind("cancel")[limits.CHAIN].origin.span
        raise refusal(span, f"Rules that cancel are past the limit of {limits.CHAIN}.")
    graph = {name: [target.text for target in targets(rule)] for name, rule in cancellers.items()}
    try:
        return [cancellers[name] for name in TopologicalSorter(graph).static_order() if name in cancellers]
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"These rules cancel one another in a circle: {' -> '.join(circle)}."
        raise refusal(cancellers[circle[0]].origin.span, message, "Remove one link of the circle.") from None


def refuse_misfits(names: Names) -> None:
    """All that one rule cancels belongs to one ruling, one event or the endings."""
    homes = {rule.name: rule.subject.text for rule in names.of_kind("case", "reaction")}
    homes |= {rule.name: "" for rule in names.of_kind("ending")}
    for rule in in_order(names):
        given = [name.text for name in subject(rule).parts[1:]]
        for one in rule.syntax.parts[1].parts:
            if [name.text for name in one.parts[1:]] not in ([], given):
                raise refusal(one.span, "These are the same parameters again.", "Give them the same names.")
        for target in targets(rule):
            if target.text not in homes:
                known = [other.name for other in names.of_kind(*_CANCELLABLE)]
                mend = did_you_mean(target.text, known, "Name a case, a modifier, a reaction or an ending.")
                raise refusal(target.span, f"`{target.text}` is not a rule that can be cancelled.", mend)
            if homes.setdefault(rule.name, homes[target.text]) != homes[target.text]:
                message = f"`{target.text}` is not a rule of the same ruling, event or endings as the first."
                raise refusal(target.span, message, "Cancel it in a rule of its own.")


def cancellers_of(names: Names, rules: list[Declaration]) -> list[Declaration]:
    """Those that cancel these rules, or one another; each before those that it cancels."""
    reached, found = {rule.name for rule in rules}, []
    for rule in in_order(names):
        if targets(rule)[0].text in reached:
            reached.add(rule.name)
            found.append(rule)
    return found[::-1]
