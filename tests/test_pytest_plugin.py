import re
import subprocess
import sys

import pytest

FILES = {
    "game.rules": 'game "G"\nimport "parts/questions.rules"\nstate x: 0..2 = 0\naction up: x = 2\n',
    "parts/questions.rules": (
        'ask right: highest x expect "2"\nask wrong: highest x expect "1"\nask idle: lowest x\n'
    ),
    "untitled.rules": 'state x: bool = true\nask alone: always x expect "yes"\n',
    "base.rules": 'game "Base"\ndef twice = 2 * declared_elsewhere\n',
    "broken.rules": 'game "B"\nask typo: always nothing expect "yes"\n',
    "99-usb.rules": 'SUBSYSTEM=="usb", MODE="0666"\n',
}
UNSETTLED = """
state x: 0..1000000007 = 1
action leap: x = x * 48271 % 1000000007
ask hope: always x != 999999999 expect "yes"
ask resigned: always x != 999999999 expect "unknown"
"""


def outcomes(folder, files, *flags):
    for name, text in {"pytest.ini": "[pytest]", **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "pytest", "-rA", "--continue-on-collection-errors", *flags]
    out = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120).stdout
    return {name: word for word, name in re.findall(r"^(PASSED|FAILED|ERROR|SKIPPED) (\S+)", out, re.M)}, out


def test_each_expect_is_a_test_and_other_files_are_left_alone(tmp_path):
    found, out = outcomes(tmp_path, FILES, "--rules-workers=0")
    assert found == {
        "game.rules::right": "PASSED",
        "game.rules::wrong": "FAILED",
        "untitled.rules::alone": "PASSED",
        "broken.rules": "ERROR",
    }
    assert 'Expected "1", but the answer is 2.' in out and "broken.rules:2:18" in out


def test_an_unsettled_expect_fails(tmp_path):
    found, out = outcomes(tmp_path, {"far.rules": UNSETTLED}, "--rules-timeout=0.01")
    assert found == {"far.rules::hope": "FAILED", "far.rules::resigned": "FAILED"}
    assert "it is not settled" in out


@pytest.mark.parametrize("flag", ["--rules-workers=-1", "--rules-timeout=nan", "--rules-timeout=0"])
def test_a_flag_that_cannot_work_is_refused(tmp_path, flag):
    done = subprocess.run([sys.executable, "-m", "pytest", flag], cwd=tmp_path, capture_output=True)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and b": write " in done.stderr


def test_the_plugin_loads_no_part_of_the_checker():
    program = "import sys, ruleslawyer.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    ours = {name for name in loaded if name.split(".")[0] in ("ruleslawyer", "lark", "z3", "jinja2")}
    assert ours == {"ruleslawyer", "ruleslawyer.pytest_plugin"}
