"""The only module that talks to Z3."""

import re
import time
from collections.abc import Hashable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from threading import Lock
from typing import Literal, NamedTuple, TypedDict

import z3

from ruleslawyer.budget import Budget
from ruleslawyer.prove.smtlib import BitVectors, Integers
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.fingerprint import fingerprint
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term, Valuation

_FORMAT = 1  # of stored answers; raise it when terms are written or charged differently
_SLOWEST_WORK_PER_MS = 100
_LARGE = 4000  # terms
_READING_WORK = 150  # allowed for each new term, on top of the limit
_GLANCE = 16  # a short try gets one part in so many of the limit
_GLOBAL_OPTIONS = Lock()
_VALUE = re.compile(r"\((t\d+) (\(- \d+\)|[^()\s]+)\)")


class Reply(TypedDict):
    """What Z3 said to one question, as plain data."""

    # "spoilt" is unknown, and the session is of no more use.
    verdict: Literal["sat", "unsat", "unknown", "spoilt"]
    work: int
    size: int  # terms in the session afterwards
    core: list[int]  # places among the conditions
    values: list[list[int]]  # the place and the value of each variable that is above its lowest


ReplyStore = MutableMapping[str, Reply]


class Unknown(Exception):
    """Z3 did not decide within its budget."""


@dataclass(frozen=True)
class Refuted:
    """The conditions cannot all hold; `core` is some of them that already cannot."""

    core: list[Term]


class _Session:
    """One Z3 context."""

    def __init__(self, writer: Integers) -> None:
        self.writer, self.context = writer, z3.Context()
        self.switches: dict[Term, str] = {}
        self.spent = 0
        self.timed_out = False
        self._ask(f"(set-option :produce-unsat-cores true)(set-logic {writer.logic})")

    def _ask(self, commands: str) -> str:
        z3.Z3_set_error(self.context.ref(), z3.Z3_OK)  # older releases would raise the last error again
        answer: str = z3.Z3_eval_smtlib2_string(self.context.ref(), commands)
        return answer

    def _limit(self, work: int, milliseconds: int) -> None:
        """`set-option` also changes the whole process's values. The context keeps a copy, so they go back."""
        with _GLOBAL_OPTIONS:
            before = {name: z3.get_param(name) for name in ("rlimit", "timeout")}
            try:
                self._ask(f"(set-option :rlimit {work})(set-option :timeout {milliseconds})")
            finally:
                for name, value in before.items():
                    z3.set_param(name, value)

    def check(self, conditions: Sequence[Term], variables: Sequence[Term], limit: int) -> Reply:
        commands = self.writer.define(conditions)
        for condition in conditions:
            if condition not in self.switches:
                name = self.switches[condition] = f"s{len(self.switches)}"
                commands.append(
                    f"(declare-const {name} Bool)(assert (=> {name} {self.writer.truth(condition)}))"
                )
        self._ask("\n".join(commands))
        switches = [self.switches[condition] for condition in conditions]
        limit += _READING_WORK * len(commands)
        # Z3 does not count all of its work, so a generous clock stands behind the limit.
        milliseconds, started = 5000 + limit // _SLOWEST_WORK_PER_MS, time.monotonic()
        self._limit(limit, milliseconds)
        try:
            verdict = self._ask(f"(check-sat-assuming ({' '.join(switches)}))").strip()
        except z3.Z3Exception:  # how some of Z3's parts say that the limit is spent
            verdict = "unknown"
        self._limit(0, 2**32 - 1)
        before, self.spent = self.spent, int(self._ask("(get-info :rlimit)").strip("()\n").split()[-1])
        work = self.spent - before
        reply = Reply(verdict="unknown", work=0, size=len(self.writer.names), core=[], values=[])
        if verdict == "unsat":
            core = set(self._ask("(get-unsat-core)").strip("()\n").split())
            reply["verdict"], reply["core"] = "unsat", [n for n, s in enumerate(switches) if s in core]
        elif verdict == "sat":
            reply["verdict"], reply["values"] = "sat", self._values(variables)
        else:
            work = max(work, limit)
            self.timed_out |= time.monotonic() - started > 0.9 * milliseconds / 1000
            # Z3 drops or garbles formulas that it is reading when a limit strikes. Only a search can go on.
            if "sat.canceled" not in self._ask("(get-info :reason-unknown)"):
                reply["verdict"] = "spoilt"
        reply["work"] = work + 300 + 30 * len(commands) + 10 * len(conditions)
        return reply

    def _values(self, variables: Sequence[Term]) -> list[list[int]]:
        names = [self.writer.names[variable] for variable in variables]
        texts = dict(_VALUE.findall(self._ask(f"(get-value ({' '.join(names)}))")))
        values = []
        for place, (name, variable) in enumerate(zip(names, variables, strict=True)):
            text = texts[name]
            value = int(text == "true") if text in ("true", "false") else self.writer.read(text, variable)
            if value != variable.low:
                values.append([place, value])
        return values


class _Dialogue:
    """The questions put to one session, which is only started when the store lacks an answer.

    What Z3 says, and the work that it takes, depend on all that it was asked before. So an answer is
    stored under the whole dialogue up to it, and a session catches up before it gets a new question.
    """

    def __init__(self, writer: type[Integers], store: ReplyStore | None) -> None:
        self.writer, self.store = writer, store
        self.size = 0
        self.interrupted = False
        self._key = f"{_FORMAT} {z3.get_full_version()} {writer.logic}"
        self._session: _Session | None = None
        self._skipped: list[tuple[Sequence[Term], Sequence[Term], int]] = []

    def ask(self, conditions: Sequence[Term], variables: Sequence[Term], limit: int) -> Reply:
        reply = None
        if self.store is not None:
            self._key = fingerprint(conditions, f"{self._key} {limit}")
            reply = self.store.get(self._key)
        if reply is None:
            reply = self._ask_z3(conditions, variables, limit)
        else:
            self._skipped.append((conditions, variables, limit))
        self.size = reply["size"]
        if reply["verdict"] == "unknown":
            self.interrupted = True
        return reply

    def _ask_z3(self, conditions: Sequence[Term], variables: Sequence[Term], limit: int) -> Reply:
        if self._session is None:
            self._session = _Session(self.writer())
        for question in self._skipped:
            self._session.check(*question)
        self._skipped.clear()
        reply = self._session.check(conditions, variables, limit)
        if self._session.timed_out:
            self.store = None  # from here on, the answers depend on the machine
        if self.store is not None:
            self.store[self._key] = reply
        return reply


class Solver:
    """Decides conditions, and keeps what it has learnt for the next ones.

    Bit-vectors and integers each have questions that only they can answer, so both get a turn.
    `limit` bounds one question and `budget` all of them, in Z3's own units of work.
    A `store` saves time, and changes neither an answer nor what it costs the budget.
    """

    def __init__(self, limit: int, budget: Budget, store: ReplyStore | None = None) -> None:
        self.limit, self.budget, self.store = limit, budget, store
        self._writers: list[type[Integers]] = [BitVectors, Integers]
        self._dialogues: dict[type[Integers], _Dialogue] = {}
        self._variables: dict[Term, list[Term]] = {}

    def check(self, *conditions: Term) -> Valuation | Refuted:
        first, second = self._writers
        short = self.limit // _GLANCE
        return self._decide(
            conditions, [(first, short), (second, short), (first, self.limit), (second, self.limit)]
        )

    def glance(self, *conditions: Term) -> Valuation | Refuted:
        """As `check`, with short tries only."""
        return self._decide(conditions, [(writer, self.limit // _GLANCE) for writer in self._writers])

    def model(self, *conditions: Term) -> Valuation | None:
        answer = self.check(*conditions)
        return answer if isinstance(answer, Valuation) else None

    @property
    def size(self) -> int:
        """How many terms it has been told of."""
        return max((dialogue.size for dialogue in self._dialogues.values()), default=0)

    def _decide(
        self, conditions: Sequence[Term], tries: Sequence[tuple[type[Integers], int]]
    ) -> Valuation | Refuted:
        if FALSE in conditions:
            return Refuted([FALSE])
        asked = [condition for condition in dict.fromkeys(conditions) if condition is not TRUE]
        if not asked:
            return Valuation({})
        for number, (writer, limit) in enumerate(tries):
            if self.budget.left < 0:
                break
            # Writing a large formula down a second time costs more than a long try of the first.
            if number == 1 and self.size > _LARGE:
                continue
            if answer := self._try(writer, asked, max(1, limit)):
                self._writers.sort(key=lambda other: other is not writer)
                return answer
        raise Unknown

    def _try(self, writer: type[Integers], asked: list[Term], limit: int) -> Valuation | Refuted | None:
        if writer not in self._dialogues:
            self._dialogues[writer] = _Dialogue(writer, self.store)
        dialogue, variables = self._dialogues[writer], self._variables_in(asked)
        reply = dialogue.ask(asked, variables, limit)
        self.budget.left -= reply["work"]
        if reply["verdict"] == "unsat":
            return Refuted([asked[place] for place in reply["core"]])
        if reply["verdict"] == "spoilt":
            del self._dialogues[writer]
        if reply["verdict"] != "sat":
            return None
        model = Valuation({variables[place]: value for place, value in reply["values"]})
        # Not every release of Z3 says when it has dropped a formula.
        if dialogue.interrupted and not _meets(model, asked):
            del self._dialogues[writer]
            return self._try(writer, asked, limit)
        return model

    def _variables_in(self, conditions: Sequence[Term]) -> list[Term]:
        found: dict[Term, None] = {}
        for condition in conditions:
            if condition not in self._variables:
                self._variables[condition] = t.variables(condition)
            found.update(dict.fromkeys(self._variables[condition]))
        return list(found)


def _meets(model: Valuation, conditions: Sequence[Term]) -> bool:
    fits = all(value in variable.data[1] for variable, value in model.given.items())
    return fits and all(map(model, conditions))


class Linear(NamedTuple):
    """A sum of unknowns, each with its factor, in relation to a number: `=`, `<=` or `>=`."""

    terms: Mapping[Hashable, Fraction | int]
    relation: str
    bound: int = 0


def rational_solution(rows: Sequence[Linear], limit: int) -> dict[Hashable, Fraction] | None:
    """Values that meet all rows, if Z3 finds some within so many of its units of work."""
    names = {key: f"x{n}" for n, key in enumerate(dict.fromkeys(key for row in rows for key in row.terms))}
    lines = [f"(declare-const {name} Real)" for name in names.values()]
    for terms, relation, bound in rows:
        products = (f"(* (/ {x.numerator} {x.denominator}) {names[key]})" for key, x in terms.items())
        lines.append(f"(assert ({relation} (+ 0 {' '.join(products)}) {bound}))")
    context = z3.Context()
    solver = z3.SolverFor("QF_LRA", context)
    solver.set(rlimit=limit, timeout=5000 + limit // 1000)
    solver.from_string("\n".join(lines))
    if solver.check() != z3.sat:
        return None
    model = solver.model()
    return {key: model.eval(z3.Real(name, context), True).as_fraction() for key, name in names.items()}
