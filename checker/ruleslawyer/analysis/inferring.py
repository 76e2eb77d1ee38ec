"""Clearing checks by facts that nobody has stated: those that each needs are inferred from samples."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random

from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Learnt, Never, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.trace import Trace
from ruleslawyer.explain import reasons
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Check, listed_as
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.prove import candidates
from ruleslawyer.prove.guesses import Guesser
from ruleslawyer.prove.inference import Inference
from ruleslawyer.prove.prover import QUESTION_WORK, Prover
from ruleslawyer.prove.samples import Samples
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import Target, at_position, targets
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.strolls import Strolls
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.terms import Term

_ROAMING = 0.2  # of work
_MOST_SAMPLES, _MOST_VALUES = 6000, 1_500_000
_STROLLS, _PER_BATCH = 50, 0.0002  # in one batch, and the work of starting one
_QUESTIONS = 5  # hard ones, for all checks together
_ASKED = 2  # and for one round of a question
_RESERVE = 0.4
_PASSES = (0.3, 0.8, 1.5, 4)  # hard questions for one check
_COARSE = 0.1  # an effort at which most loops are summarised, and formulas small
_MORE_FUEL = 8  # times the usual, where a summary stands in the way
_SMALL = 4000  # terms in the steps that are given more


def guesser_for(bench: Bench, traces: Sequence[Trace], effort: float) -> Guesser | None:
    """From random play, which also sets out from the positions along the traces."""
    game, work = bench.game, _ROAMING * min(effort, 4)
    most = min(_MOST_SAMPLES, _MOST_VALUES // (len(game.cells) + len(game.parameter_cells)))
    with suppress(Unsupported), bench.arena(Guide(), 2 * work, Random(0)) as arena:
        tester, tree = Tester(bench, arena, (), ()), arena.tree
        with suppress(OverBudget):
            tester.deal()
            for trace in traces:
                tester.walk.add_focus(tester.retrace(trace))
            list(tester.roam(work))
        origins = tree.count
        with suppress(OverBudget):
            strolls = arena.machine.new(Strolls, tree)
            while origins and arena.left > 0 and tree.count - origins < 2 * most // 3:
                strolls.run(_STROLLS, tree.count - origins > most // 3 or arena.left < work / 2)
                arena.machine.budget.spend(_PER_BATCH)
        parents = tree.parents.read(tree.count)
        strolled = [node for node in range(origins, len(parents)) if parents[node] >= 0]
        rare = [node for node in range(origins) if parents[node] >= 0]
        rare = arena.rng.sample(rare, min(len(rare), most // 3))
        moves = [(parents[node], node) for node in strolled if parents[parents[node]] >= 0]
        nodes = {node: row for row, node in enumerate(dict.fromkeys([*rare, *strolled, *dict(moves)]))}
        rows = [(*position, *settings) for position, settings in map(arena.position, nodes)]
        if rows:
            system = bench.system()
            return Guesser(system, Samples(system, rows, [(nodes[a], nodes[b]) for a, b in moves]))
    return None


def infer(
    checks: Sequence[Check], known: Sequence[Check], learnt: Learnt, effort: float, bench: Bench
) -> Iterator[Verdict | Learnt]:
    """Every check gets a short try before any gets a long one. A rule that may be dead gets only that."""
    if not (guesser := guesser_for(bench, learnt.traces, effort)):
        return
    depths = [_COARSE, effort, _MORE_FUEL * effort]
    inferences: dict[int, Inference] = {}
    # A loop is cleared by a measure and not by a fact, though the facts may serve it later.
    waiting = {check: 0 for check in checks if check.kind not in ("loop", "unbounded")}
    left, reserve = (questions * effort * QUESTION_WORK for questions in (_QUESTIONS, _RESERVE))

    def inference_at(level: int) -> Inference:
        if level not in inferences:
            prover = Prover(bench.system(depths[level]), effort, store=bench.answers)
            inferences[level] = Inference(prover, guesser, learnt.facts, candidates.stated(prover.system))
        for other in inferences.values():
            inferences[level].adopt(other)
        return inferences[level]

    for questions in _PASSES:
        # Being stuck turns on every guard at once, so it waits for what the others leave.
        is_between = _PASSES[0] < questions < _PASSES[-1]
        for check in [x for x in waiting if not (is_between and x.kind == "stuck")]:
            if left <= 0:
                break
            inference = inference_at(level := waiting.pop(check))
            budget, met = inference.prover.budget, [mark for mark in known if listed_as(mark) == check]
            budget.left = allowed = min(left, questions * effort * QUESTION_WORK) + reserve
            try:
                ways = targets(inference.system, check, met)
            except TooLarge:
                continue
            is_cleared = _outcome(inference, ways, reserve)
            left -= allowed - budget.left
            if is_cleared:
                yield Never(check, reasons.BY_INDUCTION)
            elif check.kind != "dead" and _needs_fuel(inference, ways, level, is_cleared is None):
                waiting[check] = level + 1
            elif check.kind != "dead" and is_cleared is None:
                waiting[check] = level
    yield Learnt(facts=tuple(fact for inference in inferences.values() for fact in inference.facts))


def _outcome(inference: Inference, ways: Sequence[Target], reserve: float = 0) -> bool | None:
    with suppress(Unknown):
        return inference.rules_out(ways, reserve)
    return None


def _needs_fuel(inference: Inference, ways: Sequence[Target], level: int, is_unfinished: bool) -> bool:
    """A `for` gains from being written out. A `while` seldom does, so its head gets a full try first."""
    is_counted = any(summary.is_counted for summary in inference.met)
    if level == 0:
        is_blurred = any(way.step.rough is t.TRUE for way in ways)
        return is_blurred or is_counted or (bool(inference.met) and not is_unfinished)
    return level == 1 and is_counted and sum(way.step.size for way in ways) < _SMALL


class Refuter:
    """For questions. All its proofs together have one budget; unless it `is_on`, it proves nothing."""

    def __init__(self, bench: Bench, effort: float, is_on: bool) -> None:
        self.bench, self.effort = bench, effort
        self.traces: Sequence[Trace] = ()  # for the samples, which are taken when they are first needed
        self._left = _ASKED * effort * QUESTION_WORK if is_on else 0
        self._inferences: dict[Term, Inference] = {}

    @cached_property
    def _guesser(self) -> Guesser | None:
        return guesser_for(self.bench, self.traces, self.effort)

    def rules_out(self, goal: c.Expr, cube: Cube) -> bool:
        """Whether no play under those settings gets to the goal, or to a fault in it."""
        if self._left <= 0 or not self._guesser:
            return False
        bench, among = self.bench, self.bench.setups.matches(cube)
        if among not in self._inferences:
            prover = Prover(bench.system(), self.effort, among=among, store=bench.answers)
            self._inferences[among] = Inference(prover, self._guesser, (), candidates.stated(prover.system))
        inference = self._inferences[among]
        try:
            value, defined = inference.system.evaluate(goal)
        except TooLarge:
            return False
        budget = inference.prover.budget
        budget.left = allowed = self._left / 3
        outcome = _outcome(inference, [at_position(t.or_(value, t.not_(defined)))])
        self._left -= allowed - budget.left
        return bool(outcome)
