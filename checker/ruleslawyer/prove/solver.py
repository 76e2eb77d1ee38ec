"""The only module that talks to Z3."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import z3

from ruleslawyer.budget import Budget
from ruleslawyer.prove.smtlib import BitVectors, Integers
from ruleslawyer.symbolic.terms import FALSE, TRUE, Term, Valuation

_SLOWEST_WORK_PER_MS = 800
_LARGE = 8000  # terms
_GLOBAL_OPTIONS = Lock()
_VALUE = re.compile(r"\((t\d+) (\(- \d+\)|[^()\s]+)\)")


class Unknown(Exception):
    """Z3 did not decide within its budget."""


@dataclass(frozen=True)
class Refuted:
    """The conditions cannot all hold; `core` is some of them that already cannot."""

    core: list[Term]


class _Session:
    def __init__(self, writer: Integers) -> None:
        self.writer, self.context = writer, z3.Context()
        self.switches: dict[Term, str] = {}
        self.spent = 0
        self.interrupted = False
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

    def check(self, conditions: Sequence[Term], limit: int, budget: Budget) -> Valuation | Refuted | None:
        commands = self.writer.define(conditions)
        for condition in conditions:
            if condition not in self.switches:
                name = self.switches[condition] = f"s{len(self.switches)}"
                commands.append(
                    f"(declare-const {name} Bool)(assert (=> {name} {self.writer.truth(condition)}))"
                )
        self._ask("\n".join(commands))
        switches = " ".join(self.switches[condition] for condition in conditions)
        # Z3 does not count all of its work, so a generous clock stands behind the limit.
        self._limit(limit, 1000 + limit // _SLOWEST_WORK_PER_MS)
        try:
            verdict = self._ask(f"(check-sat-assuming ({switches}))").strip()
        except z3.Z3Exception:  # how some of Z3's parts say that the limit is spent
            verdict = "unknown"
        self._limit(0, 2**32 - 1)
        before, self.spent = self.spent, int(self._ask("(get-info :rlimit)").strip("()\n").split()[-1])
        budget.left -= (
            max(self.spent - before, limit * (verdict == "unknown"))
            + 300
            + 30 * len(commands)
            + 10 * len(conditions)
        )
        if verdict == "unsat":
            core = set(self._ask("(get-unsat-core)").strip("()\n").split())
            return Refuted([condition for condition in conditions if self.switches[condition] in core])
        if verdict != "sat":
            self.interrupted = True
            return None
        return self._model()

    def has_lost_track(self, model: Valuation, conditions: Sequence[Term]) -> bool:
        """Z3 can drop formulas that it was reading when a limit struck. Its models then break them."""
        if not self.interrupted:
            return False
        fits = all(value in variable.data[1] for variable, value in model.given.items())
        return not (fits and all(map(model, conditions)))

    def _model(self) -> Valuation:
        declared, values = self.writer.declared, {}
        for name, text in _VALUE.findall(self._ask(f"(get-value ({' '.join(declared)}))")):
            variable = declared[name]
            values[variable] = (
                int(text == "true") if text in ("true", "false") else self.writer.read(text, variable)
            )
        return Valuation(values)


class Solver:
    """Decides conditions, and keeps what it has learnt for the next ones.

    Bit-vectors and integers each have questions that only they can answer, so both get a turn.
    `limit` bounds one question and `budget` all of them, in Z3's own units of work.
    """

    def __init__(self, limit: int, budget: Budget) -> None:
        self.limit, self.budget = limit, budget
        self._writers: list[type[Integers]] = [BitVectors, Integers]
        self._sessions: dict[type[Integers], _Session] = {}

    def check(self, *conditions: Term) -> Valuation | Refuted:
        if FALSE in conditions:
            return Refuted([FALSE])
        asked = [condition for condition in dict.fromkeys(conditions) if condition is not TRUE]
        if not asked:
            return Valuation({})
        first, second = self._writers
        for writer, share in ((first, 8), (second, 8), (first, 1), (second, 1)):
            if self.budget.left < 0:
                break
            # Writing a large formula down a second time costs more than a long try of the first.
            if (writer, share) == (second, 8) and self.size > _LARGE:
                continue
            if answer := self._try(writer, asked, self.limit // share):
                self._writers.sort(key=lambda other: other is not writer)
                return answer
        raise Unknown

    def _try(self, writer: type[Integers], asked: list[Term], limit: int) -> Valuation | Refuted | None:
        if writer not in self._sessions:
            self._sessions[writer] = _Session(writer())
        answer = self._sessions[writer].check(asked, limit, self.budget)
        if isinstance(answer, Valuation) and self._sessions[writer].has_lost_track(answer, asked):
            del self._sessions[writer]
            return self._try(writer, asked, limit)
        return answer

    @property
    def size(self) -> int:
        """How many terms it has been told of."""
        return max((len(session.writer.names) for session in self._sessions.values()), default=0)

    def model(self, *conditions: Term) -> Valuation | None:
        answer = self.check(*conditions)
        return answer if isinstance(answer, Valuation) else None
