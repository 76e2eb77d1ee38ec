"""The rules as a Promela model, and what can be reached in it as Spin finds it."""

import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from peers.formulas import Writer
from peers.machine import Machine
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_SIGNS = {
    "and": " && ",
    "or": " || ",
    "eq": "({} == {})",
    "ite": "({} -> {} : {})",
    "/": "(({0} - ({0} % {1} + {1}) % {1}) / {1})",  # C rounds towards zero, and the rules round down
    "plain /": "({} / {})",
}
_SMALL_TEST = 40  # terms
_LONGEST_D_STEP = 500  # statements; Spin refuses much more


class Unfinished(Exception):
    """Spin has not seen every state."""


def promela(game: Game, goals: Sequence[c.Expr]) -> str:
    """The verifier prints `reached N` for each goal that it meets, and stops once it has met them all."""
    machine, options, most = Machine(game), [], 1
    steps: list[tuple[Term, dict[Term, Term], str]] = [
        (machine.goal(goal), {}, f"c_code {{ reach({n}); }}; assert(c_expr {{ unmet }})")
        for n, goal in enumerate(goals)
    ]
    for command in machine.commands:
        steps += [
            (t.and_(command.guard, t.le(t.TRUE, weight)), new, "skip") for weight, new in command.branches
        ]
    for guard, changes, last in steps:
        option, scratch = _option(guard, changes, last)
        options.append(option)
        most = max(most, scratch)
    report = 'if (!seen[n]) { seen[n] = 1; unmet--; printf("reached %d\\n", n); }'
    lines = [f"c_code {{ int unmet = {len(goals)}, seen[{len(goals)}]; void reach(int n) {{ {report} }} }}"]
    lines += [f"{_storage(x)} {x.data[0]} = {value};" for x, value in machine.start.items()]
    lines += [f"hidden int t{n};" for n in range(most)]
    return "\n".join([*lines, "active proctype game() {", "  do", *options, "  od", "}", ""])


def _storage(term: Term) -> str:
    if term.low >= 0 and term.high < 256:
        return "bit" if term.high == 1 else "byte"
    return "short" if max(-term.low, term.high) < 2**15 else "int"


def _option(guard: Term, changes: dict[Term, Term], last: str) -> tuple[str, int]:
    """One step, and how many scratch variables it needs: for shared parts, and since changes come at once."""
    parts = t.conjuncts(guard)
    quick = [part for part in parts if sum(1 for _ in t.below([part])) <= _SMALL_TEST]
    slow = t.and_(*(part for part in parts if part not in quick))
    entry, writer, scratch = Writer(_SIGNS).truth(t.and_(*quick)), Writer(_SIGNS), []
    terms = list(t.below([slow, *changes.values()]))
    uses = Counter(arg for term in terms for arg in term.args)
    for term in terms:
        if term.args and uses[term] > 1 or term in changes.values() and term.op != "const":
            scratch.append(f"t{len(scratch)} = {writer.text(term)}; ")
            writer.names[term] = f"t{len(scratch) - 1}"
    body = "".join(f"{x.data[0]} = {writer.number(new)}; " for x, new in changes.items()) + last
    body = body if slow is t.TRUE else f"if :: {writer.truth(slow)} -> {body} :: else fi"
    kind = "d_step" if len(scratch) + len(changes) < _LONGEST_D_STEP else "atomic"
    return f"  :: {kind} {{ {entry} -> {''.join(scratch)}{body} }}", len(scratch)


def reachable(
    game: Game, goals: Sequence[c.Expr], seconds: float = 120, optimise: bool = False, depth: int = 100_000
) -> list[bool]:
    """For each goal, whether some play from some start and setting meets it."""
    with TemporaryDirectory() as folder:
        Path(folder, "game.pml").write_text(promela(game, goals))
        compiling = [
            "gcc",
            "-w",
            "-O2" if optimise else "-O0",
            "-DSAFETY",
            "-DNOREDUCE",
            "-DVECTORSZ=4096",
            "-o",
            "pan",
            "pan.c",
        ]
        table = f"-w{26 if optimise else 18}"
        for command in (["spin", "-a", "game.pml"], compiling, ["./pan", "-E", "-n", f"-m{depth}", table]):
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=seconds)
            if done.returncode:
                raise Unfinished((done.stdout + done.stderr)[-500:])
    reached = [f"reached {n}\n" in done.stdout for n in range(len(goals))]
    if not all(reached) and (
        re.search("too small|not completed", done.stdout) or "errors: 0" not in done.stdout
    ):
        raise Unfinished(done.stdout[:500])
    return reached
