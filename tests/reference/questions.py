"""The nine questions, under one setting."""

from .chances import best_chances, contested_chances
from .expressions import Reader
from .faults import Fault, QuestionFault
from .graphs import can_go_on_for_ever, explore, forced, leading_to, on_cycles
from .knowledge import chance_without_peeking
from .play import SETUP, is_position
from .statements import NEVER, End, begin
from .values import collect, written


def starts_given(play, conditions):
    claims = [claim.parts[2] for claim in play.claims]
    states = play.world.combinations(list(play.world.types.values()))
    fitting = [state for state in states if play.meets(state, claims, {})]
    return [state for state in fitting if play.meets(state, conditions, words(play, End("done", state)))]


def answers(play, question, givens, after):
    """The set of answers, which is empty if no position fits what is given."""
    task = ("enter", after) if after else None
    if givens:
        roots = [begin(task, state) if after else End("done", state) for state in starts_given(play, givens)]
    else:
        roots = play.roots(task or SETUP)
    if not roots:
        return set()
    word = question.parts[0].text
    graph = explore(roots, play.machine.step if after or word == "setups" else play.step)
    if word == "terminates":
        return {terminates(graph)}
    values = {node: read(play, question.parts[1], node) for node in graph if is_position(node)}
    if word in ("highest", "lowest"):
        ascending = collect(list(values.values())) or [None]
        return {written(ascending[-1 if word == "highest" else 0])}
    goals = {position for position, value in values.items() if value}
    if word == "setups":
        return {str(len(goals))}
    seat = play.world.fixed.seat(question.part("seat"), {})
    hides = play.book.all("secret", "deck") or (play.book.seats and play.world.places)
    if word in ("chance", "guaranteed") and hides:
        chances = {chance_without_peeking(play, graph, root, goals, seat) for root in roots}
        return {str(chance) if word == "chance" else yes_or_no(chance == 1) for chance in chances}
    if word == "chance":
        budget = play.world.budget
        if seat is None:
            chances = best_chances(graph, goals, budget)
        else:
            chances = contested_chances(graph, goals, seat, budget)
        return {str(chances[root]) for root in roots}
    if word == "guaranteed":
        sure = forced(graph, goals, seat)
        return {yes_or_no(root in sure) for root in roots}
    if word == "doomed":
        winnable = leading_to(graph, [position for position in values if play.outcome(position) == "win"])
        return {yes_or_no(goals and not goals & winnable)}
    return {yes_or_no(goals if word == "possible" else len(goals) == len(values))}


def words(play, position):
    outcomes = {"won": "win", "lost": "lose"}
    return {"wins": play.winners(position)} | {
        word: play.outcome(position) == how for word, how in outcomes.items() if word not in play.book.named
    }


def read(play, expression, position):
    try:
        return Reader(play.world, position.state).needed(expression, words(play, position))
    except Fault as fault:
        raise QuestionFault(fault.kind) from None


def terminates(graph):
    if NEVER in graph or can_go_on_for_ever(graph):
        return "no"
    return "almost surely" if on_cycles(graph) else "yes"


def yes_or_no(truth):
    return "yes" if truth else "no"
