"""Measures every speed target, with the release and the peers on the same games, and prints a Markdown table.

python benchmarks/speed.py [--rows GROUP ...] [--seeds N]      docs/internals/benchmarks.md has the method.
"""

import argparse
import compileall
import os
import platform
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from timing.commands import RELEASE_COMMIT, Release, ours
from timing.meter import Failed
from timing.rows import cases
from timing.table import GAMES, OURS, Case, Options, Row

_COLUMNS = ("Work", "Tool", "Wall (s)", "CPU (s)", "Memory (MB)", "Result", "Target", "Holds")
_HOLDS = {True: "yes", False: "**no**", None: "not measured"}


def show(cells: tuple[str, ...]) -> None:
    print("|", " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells), "|", flush=True)


def cells(row: Row) -> tuple[str, ...]:
    cost = ("", "", "")
    if row.run:
        cost = (f"{row.run.wall:.2f}", f"{row.run.cpu:.2f}", f"{row.run.megabytes:.0f}")
    holds = _HOLDS[row.holds] if row.target or row.holds is False else ""
    return row.work, row.tool, *cost, row.result, row.target, holds


def warm_up() -> None:
    """Leaves what an installation has after one run: bytecode and the parser's tables, but no answer."""
    package = find_spec("ruleslawyer")
    if package is None or not package.submodule_search_locations:
        sys.exit("Install ruleslawyer first.")
    for folder in package.submodule_search_locations:
        compileall.compile_dir(folder, quiet=2)
    ours("check", GAMES / "harbour.rules", timeout=60)


def print_table(chosen: dict[str, Case], options: Options) -> bool:
    """Whether no target was missed."""
    show(_COLUMNS)
    show(("---", "---", "--:", "--:", "--:", "---", "---", "---"))
    all_hold = True
    for name, case in chosen.items():
        try:
            for row in case(options):
                show(cells(row))
                if row.holds is False:
                    all_hold = False
        except Failed as failure:
            show(cells(Row(name, OURS, failure.run, f"no result: {failure}", holds=False)))
            all_hold = False
    return all_hold


def main() -> int:
    known = cases()
    groups = ", ".join(dict.fromkeys(name.partition("/")[0] for name in known))
    parser = argparse.ArgumentParser(description="Measures the speed targets. Exits 1 if one does not hold.")
    parser.add_argument("--rows", nargs="+", metavar="NAME", help=f"{groups}; or a part, like wins/mine/2")
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="for each of `wins` (default 5)")
    parser.add_argument(
        "--peer-seconds",
        type=float,
        default=10,
        metavar="S",
        help="for Spin in `small` and `large` (default 10)",
    )
    parser.add_argument(
        "--race-seconds",
        type=float,
        default=600,
        metavar="S",
        help="for each tool in `odds` and `positions` (default 600)",
    )
    parser.add_argument(
        "--release",
        metavar="PYTHON",
        help=f"an interpreter with the release (default: install {RELEASE_COMMIT})",
    )
    parser.add_argument(
        "--quint", default=os.environ.get("QUINT", "quint"), help="the program (default $QUINT)"
    )
    parser.add_argument("--list", action="store_true", help="name the rows and measure nothing")
    given = parser.parse_args()
    if not (given.seeds > 0 and given.peer_seconds > 0 and given.race_seconds > 0):
        parser.error("--seeds, --peer-seconds and --race-seconds must be above 0")
    python = None
    if given.release:
        if not (found := shutil.which(given.release)):
            parser.error(f"there is no program {given.release!r}")
        python = os.path.abspath(found)
    chosen: dict[str, Case] = {}
    for wanted in given.rows or known:
        named = {name: case for name, case in known.items() if f"{name}/".startswith(f"{wanted}/")}
        if not named:
            parser.error(f"there is no row {wanted!r}; --list names them")
        chosen |= named
    if given.list:
        print(*chosen, sep="\n")
        return 0
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # every command inherits it
    machine = f"{platform.system()} {platform.machine()}, {len(os.sched_getaffinity(0))} cores"
    print(f"{machine}, Python {platform.python_version()}; load {os.getloadavg()[0]:.1f} at the start.\n")
    warm_up()
    with TemporaryDirectory() as scratch:
        release = Release(python, Path(scratch))
        options = Options(given.seeds, given.peer_seconds, given.race_seconds, given.quint, release)
        return 0 if print_table(chosen, options) else 1


if __name__ == "__main__":
    sys.exit(main())
