"""Checks the blind games with no hints, and prints a Markdown table of the planted faults that were found.

python benchmarks/blind.py [tuning | held_out]      docs/internals/search.md has the method.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from timing.commands import ours
from timing.meter import BENCHMARKS, data

_COLUMNS = (
    "Game",
    "Family",
    "Planted faults found",
    "Missed",
    "A win, mended",
    "Suspicions, mended",
    "Other findings, mended",
    "Slowest (s)",
    "Memory (MB)",
)
_WHOLE_GAME = ("softlock", "stuck", "unwinnable")  # kinds for which a key names no rule


def shows(finding: Any, fault: Any) -> bool:
    is_there = fault["kind"] in _WHOLE_GAME or fault["rule"] in finding["rules"]
    return bool(finding["kind"] == fault["kind"] and is_there and finding["evidence"] != "position")


def row(folder: Path) -> tuple[object, ...]:
    game, key = folder / "game.rules", json.loads((folder / "key.json").read_text("utf-8"))
    runs = [
        ours("check", game, "--no-hints"),
        ours("check", game, "--no-hints", "--apply=all"),
        ours("ask", game, "possible won", "--no-hints", "--apply=all"),
    ]
    faulty, mended, answer = map(data, runs)
    missed = [fault for fault in key["faults"] if not any(shows(one, fault) for one in faulty["findings"])]
    suspicions = [one for one in mended["findings"] if one["evidence"] == "position"]
    return (
        folder.name,
        key["family"],
        f"{len(key['faults']) - len(missed)} of {len(key['faults'])}",
        ", ".join(fault["kind"] for fault in missed),
        "yes" if answer["line"] else "**no**",
        len(suspicions),
        ", ".join(one["kind"] for one in mended["findings"] if one not in suspicions),
        f"{max(run.wall for run in runs):.0f}",
        f"{max(run.megabytes for run in runs):.0f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", nargs="?", choices=("tuning", "held_out"), default="tuning")
    folders = sorted((BENCHMARKS / "blind" / parser.parse_args().half).iterdir())
    for cells in (_COLUMNS, ["---"] * len(_COLUMNS)):
        print("|", " | ".join(cells), "|")
    for folder in folders:
        print("|", " | ".join(map(str, row(folder))), "|", flush=True)


if __name__ == "__main__":
    main()
