"""What each mutant is: by a model's reading of the rules, and by what `check` made of it."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from mutation.trial import Trial

CLEAN = ("harmless", "changed")  # the labels other than `faulty`
OUTCOMES = ("caught", "suspected", "missed", *CLEAN, "disputed")


@dataclass(frozen=True)
class Label:
    """`kind` is the fault that a faulty mutant most likely shows."""

    label: str
    reason: str
    kind: str = ""


def labels() -> dict[str, Label]:
    files = sorted(Path(__file__).with_name("labels").glob("*.toml"))
    tables = (tomllib.loads(file.read_text("utf-8")) for file in files)
    return {name: Label(**entry) for table in tables for name, entry in table.items()}


def outcome(label: Label | None, trial: Trial) -> str:
    """A mutant is disputed if it has no label, or if `check` objects to it and its label does not."""
    if label is None or (label.label in CLEAN and (trial.faults or trial.suspicions)):
        return "disputed"
    if label.label in CLEAN:
        return label.label
    return "caught" if trial.faults else "suspected" if trial.suspicions else "missed"
