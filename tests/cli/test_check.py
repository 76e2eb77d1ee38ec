import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ruleslawyer.cli import watching
from ruleslawyer.schedule.pool import Pool

GAME = "lighthouse.rules"
TIE = """
enum Hero = ida, jon
option rich: bool
state gold[Hero]: 0..3 = {ida: 1 if rich else 0, jon: 0}
state done: bool = false
action pay:
    select h in Hero:
        lowest gold[h]
    gold[h] += 1
    done = true
rule paid: win when done
erratum free_pick "The players pick." mends tie pay:
    action pay:
        choose h in Hero
        gold[h] += 1
        done = true
"""
# The fault in `walk` is found at once, and the one in `leap` by no search in a test's time.
LONG = """
state a: 0..2 = 0
state x: 0..1000000007 = 1
state n: 0..1000000000 = 0
action walk:
    a += 3
action leap when n < 1000000000:
    x = x * 48271 % 1000000007
    n += 1
rule never: always x != 999999999
"""


def numbers(entries):
    return [entry["number"] for entry in entries]


@pytest.fixture
def tie(run, write):
    """The number of the one finding in TIE. The run is kept as old.json."""
    done = run("check", write(TIE), "--json")
    write(done.out, "old.json")
    [number] = numbers(done.json["findings"])
    return number


def test_a_fault_is_told_with_its_line_and_exits_1(run):
    done = run("check", GAME, "--details")
    assert done.status == 1
    assert "What is `cost` when `storm` and `sure_footed` apply?" in done.out
    assert "1. climb(ada)" in done.out


def test_json_is_one_object_with_the_fixed_keys(run, write):
    data = run("check", write(TIE), "--json").json
    [found] = data["findings"]
    assert (data["format"], data["undecided"]) == (1, [])
    assert (found["kind"], found["rules"], found["evidence"]) == ("tie", ["pay"], "played")
    assert {"kind", "rules"} <= data["cleared"][0].keys()


@pytest.mark.parametrize(
    ("flags", "status"),
    [("--set rich=true", 0), ("--set rich=false", 1), ("--apply free_pick", 0), ("--apply all", 0)],
)
def test_set_and_apply_change_the_game(run, write, flags, status):
    assert run("check", write(TIE), *flags.split()).status == status


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("nothing.rules", "no such file"),
        ("game.rules --set rihc=true", "Did you mean `rich`?"),
        ("game.rules --set rich=7", "It can be: false, true."),
        ("game.rules --set rich", "NAME=VALUE"),
        ("game.rules --apply free", "no erratum `free`"),
        ("game.rules --timeout 0", "above 0"),
        ("game.rules --timeout nan", "above 0"),
        ("game.rules --workers 0", "from 1 to 64"),
        ("game.rules --against game.rules", "not JSON"),
        ("game.rules --against nothing.json", "Cannot read"),
    ],
)
def test_bad_input_exits_2(run, write, arguments, complaint):
    write(TIE)
    done = run("check", *arguments.split())
    assert (done.status, done.out) == (2, "")
    assert complaint in done.err


def test_a_failed_expect_exits_1_and_shows_in_the_summary(run, write):
    done = run("check", write(TIE + 'ask w: possible won expect "no"\n'), "--apply", "all")
    assert done.status == 1
    assert done.out.endswith("1 saved question not as expected.\n")


def test_a_timeout_is_never_a_pass(run, write):
    done = run("check", write(LONG.replace("a += 3", "a = 1")), "--timeout", "0.0001", "--json")
    assert done.status == 3
    assert done.json["undecided"] and "time ran out" in done.json["stopped"]


def test_a_title_cannot_steer_the_terminal(run, write):
    done = run("check", write('game "a\x1b[2Jb"\n' + TIE))
    assert "\x1b" not in done.out + done.err and "x1b" in done.out + done.err


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_prints_what_is_known(write):
    # Progress is told at once, so that the signal can wait for the first verdicts.
    program = (
        "import signal, sys; from ruleslawyer import cli; from ruleslawyer.cli import progress;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "progress._QUIET_SECONDS = 0; sys.exit(cli.main())"
    )
    command = [sys.executable, "-c", program, "check", write(LONG), "--json", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("Found range-") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    data = json.loads(out)
    assert process.returncode == 1 and "Traceback" not in err
    assert "interrupted" in data["stopped"]
    assert [found["rules"] for found in data["findings"] if found["evidence"] == "played"] == [["walk"]]
    assert "violation" not in [check["kind"] for check in data["cleared"]]


def test_an_accepted_finding_is_listed_and_passes(run, write, tie):
    done = run("check", write(f'{TIE}accept "{tie}" because "We toss a coin."\n'), "--details")
    assert done.status == 0
    assert "Accepted: We toss a coin." in done.out and "0 faults" in done.out and "stale" not in done.out


def test_accepting_one_finding_leaves_a_new_one_failing(run, write, tie):
    write(f'{TIE}accept "{tie}" because "Known."\nrule poor: always gold[jon] == 0\n')
    assert run("check", "game.rules").status == 1


def test_a_stale_accept_is_pointed_out(run, write, tie):
    write(f'{TIE}accept "{tie}" because "Known."\naccept "gap-000000" because "Long gone."\n')
    assert run("check", "game.rules", "--json").json["stale_accepts"] == ["gap-000000"]
    assert f'`accept "{tie}"` is stale' in run("check", "game.rules", "--apply", "all").out


@pytest.fixture
def nothing_settled(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    return lambda: monkeypatch.setattr(Pool, "advance", interrupt)


def test_an_undecided_check_is_neither_fixed_nor_a_stale_accept(run, write, nothing_settled):
    old = run("check", GAME, "--json")
    found = numbers(old.json["findings"])
    assert {number.split("-")[0] for number in found} == {"contradiction", "softlock", "stuck"}
    write(Path(GAME).read_text() + "".join(f'accept "{number}" because "Known."\n' for number in found), GAME)
    nothing_settled()
    data = run("check", GAME, "--apply", "all", "--against", write(old.out, "old.json"), "--json").json
    assert numbers(data["against"]["unsettled"]) == found
    assert data["against"]["fixed"] == data["against"]["gone"] == data["stale_accepts"] == []
    assert numbers(data["against"]["no_longer_cleared"]) == numbers(old.json["cleared"])


def test_against_lists_what_was_fixed_and_broken(run, write, edit, tie):
    edit("game.rules", "1 if rich else 0", "3")
    write(Path("game.rules").read_text() + "rule poor: always gold[jon] == 0\n")
    against = run("check", "game.rules", "--against", "old.json", "--json").json["against"]
    assert numbers(against["fixed"]) == [tie]
    assert [number.split("-")[0] for number in numbers(against["broken"])] == ["violation"]


def test_a_renamed_rule_is_not_called_fixed(run, edit, tie):
    edit("game.rules", "pay", "reward")
    against = run("check", "game.rules", "--against", "old.json", "--json").json["against"]
    assert (against["fixed"], numbers(against["gone"]), len(against["broken"])) == ([], [tie], 1)


def test_a_finding_that_was_undecided_is_not_blamed_on_the_revision(run, write, monkeypatch, nothing_settled):
    working = Pool.advance
    nothing_settled()
    write(run("check", GAME, "--json").out, "old.json")
    monkeypatch.setattr(Pool, "advance", working)
    against = run("check", GAME, "--against", "old.json", "--json").json["against"]
    assert (len(against["revealed"]), against["broken"]) == (4, [])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[]", "`$`"),
        ('{"format": 2}', "format 2"),
        ('{"format": 1, "title": "", "findings": [3]}', "findings[0]"),
    ],
)
def test_against_refuses_other_json(run, write, text, complaint):
    done = run("check", GAME, "--against", write(text, "old.json"))
    assert done.status == 2 and complaint in done.err


def test_watch_reruns_when_an_import_is_saved_and_outlives_a_typo(run, write, monkeypatch):
    write(TIE, "part.rules")
    saves = iter([None, TIE + "rule (", None, None, TIE.replace("1 if rich else 0", "2"), None, None])

    def sleep(_):
        if (text := next(saves, KeyboardInterrupt)) is KeyboardInterrupt:
            raise text
        if text:
            write(text, "part.rules")

    monkeypatch.setattr(watching.time, "sleep", sleep)
    done = run("check", write('import "part.rules"\n'), "--watch")
    assert done.status == 0
    assert done.err.count("Watching") == 3 and "never closed" in done.err
    assert "Since the earlier run: 1 fixed, 0 broken" in done.out
