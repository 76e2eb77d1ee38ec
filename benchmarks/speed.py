"""Measures every speed target, with the peers on the same games, and prints a Markdown table.

python benchmarks/speed.py [--rows GROUP ...] [--seeds N]      docs/benchmarks.md has the method.
"""

import argparse
import compileall
import os
import platform
import sys
from importlib.util import find_spec

from timing.meter import Failed
from timing.rows import GAMES, OURS, Options, Row, cases, ours

_COLUMNS = ("Work", "Tool", "Wall (s)", "CPU (s)", "Memory (MB)", "Result", "Target", "Holds")


def show(cells: tuple[str, ...]) -> None:
    print("|", " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells), "|", flush=True)


def cells(row: Row) -> tuple[str, ...]:
    cost = (f"{row.run.wall:.2f}", f"{row.run.cpu:.2f}", f"{row.run.megabytes:.0f}") if row.run else ("",) * 3
    holds = {True: "yes", False: "**no**", None: "not measured" * bool(row.target)}[row.holds]
    return row.work, row.tool, *cost, row.result, row.target, holds


def warm_up() -> None:
    """Leaves what an installation has after one run: bytecode and the parser's tables, but no answer."""
    package = find_spec("ruleslawyer")
    for folder in (package and package.submodule_search_locations) or sys.exit("Install ruleslawyer first."):
        compileall.compile_dir(folder, quiet=2)
    ours("check", GAMES / "harbour.rules", timeout=60)


def main() -> int:
    known = cases()
    groups = ", ".join(dict.fromkeys(name.partition("/")[0] for name in known))
    parser = argparse.ArgumentParser(description="Measures the speed targets. Exits 1 if one does not hold.")
    parser.add_argument("--rows", nargs="+", metavar="NAME", help=f"{groups}; or a part, like wins/mine/2")
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="for each of `wins` (default 5)")
    parser.add_argument(
        "--peer-seconds", type=float, default=10, metavar="S", help="for Spin and Storm (default 10)"
    )
    parser.add_argument(
        "--quint", default=os.environ.get("QUINT", "quint"), help="the program (default $QUINT)"
    )
    parser.add_argument("--list", action="store_true", help="name the rows and measure nothing")
    given = parser.parse_args()
    if given.seeds < 1 or not given.peer_seconds > 0:
        parser.error("--seeds and --peer-seconds must be above 0")
    chosen = [] if given.rows else list(known)
    for wanted in given.rows or ():
        chosen += [name for name in known if f"{name}/".startswith(f"{wanted}/")] or parser.error(
            f"there is no row {wanted!r}; --list names them"
        )
    if given.list:
        print(*chosen, sep="\n")
        return 0
    machine = f"{platform.system()} {platform.machine()}, {len(os.sched_getaffinity(0))} cores"
    print(f"{machine}, Python {platform.python_version()}; load {os.getloadavg()[0]:.1f} at the start.\n")
    warm_up()
    show(_COLUMNS)
    show(("---", "---", "--:", "--:", "--:", "---", "---", "---"))
    options, missed = Options(given.seeds, given.peer_seconds, given.quint), False
    for name in dict.fromkeys(chosen):
        try:
            for row in known[name](options):
                show(cells(row))
                missed |= row.holds is False
        except Failed as failure:
            show(cells(Row(name, OURS, failure.run, f"no result: {failure}", holds=False)))
            missed = True
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
