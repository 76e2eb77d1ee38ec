"""The blind benchmark's games are as its method says."""

import json
import re
from pathlib import Path

import pytest

import ruleslawyer
from ruleslawyer.interactive.saved_lines import SavedLine, replay

FOLDERS = sorted((Path(__file__).parents[1] / "benchmarks" / "blind").glob("*/*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_blind_game_has_no_hints_four_deep_faults_and_a_win(folder):
    rules = ruleslawyer.load(folder / "game.rules", errata="all")
    faults = json.loads((folder / "key.json").read_text("utf-8"))["faults"]
    assert not re.search(r"^\s*hint ", (folder / "game.rules").read_text("utf-8"), re.MULTILINE)
    assert len(faults) == 4 and all(fault["moves"] >= 30 for fault in faults)
    played = replay(rules, SavedLine.read(folder / "win.json"))
    assert (played.misfit, played.ends) == ("", "won")
