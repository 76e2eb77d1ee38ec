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


@pytest.fixture(autouse=True)
def without_the_editors_plugins(monkeypatch):
    """They would add half a second to the start of each pytest below."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:pytest-lsp -p no:asyncio")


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


def test_other_programs_rules_are_left_alone(tmp_path):
    files = {
        "yara.rules": 'import "pe"\nimport "math"\nrule a { strings: $a = "expect" condition: $a }\n',
        "math": "a file that happens to have a module's name",
        "udev.rules": 'ACTION=="add", RUN+="/usr/bin/expect"\n',
        "snort.rules": 'alert tcp any any -> any 80 (msg:"do not expect"; content:"expect "; sid:1;)\n',
        "firestore.rules": "rules_version = '2';\nservice cloud.firestore {\n  // we expect \"uid\"\n}\n",
        "openhab.rules": 'import java.util.Date\nrule "game"\nwhen Item A changed\nthen say("expect")\nend\n',
        "polkit.rules": 'polkit.addRule(function(action) {\n  /* expect "yes" */\n});\n',
        "empty.rules": "",
        "test_theirs.py": "def test_it(): pass",
    }
    (tmp_path / "binary.rules").write_bytes(bytes(range(256)))
    (tmp_path / "folder.rules").mkdir()
    assert outcomes(tmp_path, files)[0] == {"test_theirs.py::test_it": "PASSED"}


def test_a_game_with_a_syntax_error_is_reported(tmp_path):
    files = {
        "titled.rules": 'game "G"\nstate x bool\n',
        "untitled.rules": 'state x bool\nask q: always x expect "yes"\n',
        "no_colon.rules": 'ask q always true expect "yes"\n',
        "misspelt.rules": 'aks q: always true expect "yes"\n',
        "lost_part.rules": 'import "missing.rules"\n',
        "fan.rules": 'import "andor"\nstate x bool\n',
    }
    assert outcomes(tmp_path, files)[0] == dict.fromkeys(files, "ERROR")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_game_is_found_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "g.rules").write_bytes("state x: bool = true\rask q: always x expect “yes”".encode(encoding))
    assert outcomes(tmp_path, {}, "--rules-workers=0")[0] == {"g.rules::q": "PASSED"}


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
