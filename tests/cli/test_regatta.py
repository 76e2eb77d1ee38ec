"""The competitive card game among the examples, through each command that knows seats."""

import json
import re
from pathlib import Path

REGATTA = str(Path(__file__).parents[2] / "examples" / "regatta" / "regatta.rules")


def test_its_report_has_the_fault_with_its_rate_and_a_verified_erratum(run):
    assert run("report", REGATTA, "-o", "r.json", "-o", "r.html", "-o", "r.md", "--plays", "200").status == 1
    report = json.loads(Path("r.json").read_text("utf-8"))
    [entry], [fault] = report["entries"], report["simulation"]["faults"]
    assert entry["number"] == fault["number"] and entry["met"] == fault["rate"] and entry["met"]["count"]
    assert [erratum["verdict"] for erratum in report["verifications"]] == ["verified"]
    for page in ("r.html", "r.md"):
        assert "How often a play meets each fault" in Path(page).read_text("utf-8")


def test_simulate_prints_each_seat(run):
    out = run("simulate", REGATTA, "--plays", "50", "--player", "random", "--apply", "all").out
    assert "50 plays with random players" in out and "Seat 1" in out and "Seat 2" in out


def test_a_seat_in_play_sees_its_own_hand_alone(run):
    out = run(
        "play", REGATTA, "--apply", "all", "--seat", "2", "--seed", "1", typed=["show held", "line"]
    ).out
    assert "The hand of player 2 holds" in out and "The hand of player 2 has gained" in out
    assert not re.search(r"hand of player 1 (holds|has gained|has lost)", " ".join(out.split()))


def test_the_program_plays_a_forced_win(run, write):
    pebbles = write(
        "seats p in 1..2\nstate left: 0..6 = 6\nstate turn: 1..2 = 1\n"
        "action take(n: 1..3) by turn when n <= left:\n    left -= n\n    turn = 3 - turn\n"
        "rule last: win for p when left == 0 and p != turn"
    )
    for reply in "123":
        out = run("play", pebbles, "--strategy", "guaranteed wins(1) for 1", typed=[reply]).out
        assert "1. Seat 1: take (2)." in out and f"3. Seat 1: take ({4 - int(reply)})." in out
