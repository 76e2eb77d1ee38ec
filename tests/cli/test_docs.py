import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```$", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def test_the_tutorial_prints_what_it_says(run):
    commands = re.findall(
        r"^\$ (.*)\n((?:[^$].*\n|\n)*)", "".join(blocks("guide/tutorial.md", "console")), re.M
    )
    assert len(commands) >= 10
    for command, shown in commands:
        match shlex.split(command):
            case ["echo", text, ">>", name]:
                Path(name).write_text(f"{Path(name).read_text()}{text}\n")
            case ["ruleslawyer", *arguments, ">", name]:
                Path(name).write_text(run(*arguments).out)
            case ["ruleslawyer", *arguments]:
                out = run(*arguments).out
                pattern = "(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
                assert re.fullmatch(pattern, out), f"{command}\n{out}"
            case _:
                pytest.fail(f"Cannot run {command}")
    assert "| verified |" in Path("errata.md").read_text("utf-8")


def test_the_tutorial_quotes_its_own_files():
    tutorial = (ROOT / "examples" / "tutorial").iterdir()
    files = "".join(path.read_text("utf-8") for path in tutorial if path.suffix != ".pdf")
    quoted = blocks("guide/tutorial.md", "text")
    assert quoted and [block for block in quoted if block not in files] == []


def test_every_command_and_flag_is_in_the_manual(run):
    manual = (ROOT / "docs/reference/command-line.md").read_text("utf-8")
    commands = re.findall(r"^    ([a-z-]+)\s", run("--help").out, re.M)
    assert len(commands) >= 8
    for command in commands:
        assert f"\n## {command}\n" in manual
        flags = set(re.findall(r"--[a-z]+(?:-[a-z]+)*", run(command, "--help").out)) - {"--help"}
        assert {flag for flag in flags if flag not in manual} == set()


def test_the_python_example_runs(run, capsys):
    [example] = blocks("reference/command-line.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.endswith("16/27\n")
