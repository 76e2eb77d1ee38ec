"""The rules as a PRISM model, and the best odds in it as Storm works them out."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from peers.formulas import Writer
from peers.machine import Machine
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.symbolic import terms as t

_SIGNS = {
    "and": " & ",
    "or": " | ",
    "eq": "({} = {})",
    "ite": "({} ? {} : {})",
    "/": "floor({} / {})",
    "plain /": "floor({} / {})",
}


def prism(game: Game, goals: Sequence[c.Expr]) -> str:
    """A decision process with the labels `goal0`, `goal1` and so on."""
    machine, writer = Machine(game), Writer(_SIGNS)
    lines = ["mdp", "module game"]
    lines += [f"  {writer.text(x)} : [{x.low}..{x.high}] init {n};" for x, n in machine.start.items()]
    for command in machine.commands:
        total, branches = writer.number(t.add(weight for weight, _ in command.branches)), []
        for weight, changes in command.branches:
            updates = " & ".join(f"({writer.text(x)}' = {writer.number(new)})" for x, new in changes.items())
            branches.append(f"{writer.number(weight)} / {total} : {updates}")
        lines.append(f"  [] {writer.truth(command.guard)} -> {' + '.join(branches)};")
    lines.append("endmodule")
    lines += [f'label "goal{n}" = {writer.truth(machine.goal(goal))};' for n, goal in enumerate(goals)]
    return "\n".join(lines) + "\n"


def best_chances(game: Game, goals: Sequence[c.Expr]) -> list[Fraction]:
    """For each goal, the exact chance with best play, from the best start and setting."""
    import stormpy  # under the GPL, and so only ever a tool of development

    with TemporaryDirectory() as folder:
        (path := Path(folder, "game.prism")).write_text(prism(game, goals))
        program = stormpy.parse_prism_program(str(path))
    asked = ";".join(f'Pmax=? [F "goal{n}"]' for n in range(len(goals)))
    properties = stormpy.parse_properties(asked, program)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    results = (stormpy.model_checking(model, one)[model.initial_states[0]] for one in properties)
    return [Fraction(str(result).split()[0]) for result in results]  # its bounds follow the value
