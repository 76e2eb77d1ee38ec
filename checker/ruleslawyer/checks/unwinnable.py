"""The `unwinnable` check: a win under every setting of the parameters, or a proof that one has none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ruleslawyer.bench import Bench
from ruleslawyer.checks.verdicts import UNWINNABLE, Found, Learnt, Never, Tried, Verdict
from ruleslawyer.explain import citations
from ruleslawyer.explain.wording import listed
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.questions.tables import named_rows
from ruleslawyer.results import Finding


def seek_wins(engines: Sequence[str], effort: float, bench: Bench) -> Iterator[Verdict | Learnt]:
    from ruleslawyer.questions.reach import Reach  # Z3 is slow to load

    cases = list(Reach(bench, engines, effort).cases(bench.game.won, [{}]))
    yield Learnt(wins=tuple(case.line for case in cases if case.line)[:1])
    if lost := [case for case in cases if case.answer == "no"]:
        yield Found(UNWINNABLE, finding(bench, [case.cube for case in lost], lost[0].reason))
    elif all(case.answer == "yes" for case in cases):
        yield Never(UNWINNABLE, "A win was played under every setting.")
    else:
        some = any(case.line for case in cases)
        yield Tried(
            UNWINNABLE,
            "search",
            f"A win was played under {'some settings, not under all' if some else 'no setting'}.",
        )


def finding(bench: Bench, cubes: Sequence[Cube], reason: str) -> Finding:
    game, rows = bench.game, named_rows(bench.setups, cubes)
    under = [listed([f"{name} = {' or '.join(values)}" for name, values in row.items()]) for row in rows[:6]]
    cited = tuple(citations.citation(game, name) for name in game.ending_rules)
    pinned = {
        game.parameter_cells[n].name: game.parameter_cells[n].type.label(value)
        for n, value in game.pins.items()
    }
    return replace(
        citations.bare_finding(game, UNWINNABLE, "proved"),
        title="Can the game be won?",
        message=f"No play wins{' with ' + '; nor with '.join(under) if any(under) else ''}. {reason}",
        cards=tuple(dict.fromkeys(one.card for one in cited if one.card)),
        citations=cited,
        needs=pinned | {name: " or ".join(values) for name, values in rows[0].items()},
    )
