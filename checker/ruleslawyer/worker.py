"""Where a worker process begins."""

from collections.abc import Iterator
from importlib import import_module

from ruleslawyer.schedule import launch


def main() -> None:
    launch.collect_seldom()
    from ruleslawyer.schedule.pool import serve

    serve(_warming())


def _warming() -> Iterator[object]:
    """What nearly every run needs, loaded while the command is still reading the rules."""
    for name in (
        "analysis.ask",
        "analysis.agenda",
        "analysis.exhaustive",
        "analysis.recall",
        "execute.wasm.survey",
    ):
        yield import_module(f"ruleslawyer.{name}")
    from ruleslawyer.execute.wasm import explorer, machine, player, tables

    yield from map(machine.kernel, (player.Player, tables.Cells, explorer.Explorer))
    yield import_module("ruleslawyer.analysis.visits")
