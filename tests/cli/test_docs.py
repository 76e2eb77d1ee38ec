import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TYPED = sorted(page.name for page in ROOT.glob("docs/guide/*.md") if "```console" in page.read_text("utf-8"))


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```$", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def follow(page, run):
    """Does as a reader would: writes each block that names a file, and types each command."""
    written = set()
    text = (ROOT / "docs" / "guide" / page).read_text("utf-8")
    for kind, name, block in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```$", text, re.M | re.S):
        if name:
            with open(name, "a" if name in written else "w", encoding="utf-8") as file:
                file.write(block)
            written.add(name)
        elif kind == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", block, re.M):
                type_in(command, shown, run)


def type_in(command, shown, run):
    match shlex.split(command):
        case ["ruleslawyer", *arguments, ">", name]:
            Path(name).write_text(run(*arguments).out, "utf-8")
        case ["ruleslawyer", *arguments]:
            result = run(*arguments)
            pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
            assert re.fullmatch(pattern, result.out), f"{command}\n{result.out}{result.err}"
        case _:
            pytest.fail(f"Cannot run {command}")


def test_the_tutorial_gets_from_the_pdf_to_a_report(run):
    follow("tutorial.md", run)
    report = Path("errata.md").read_text("utf-8")
    assert report.count("| verified |") == 2 and "page 2, line 12" in report


@pytest.mark.parametrize("page", [page for page in TYPED if page != "tutorial.md"])
def test_a_page_of_the_guide_prints_what_it_says(page, run):
    shutil.copytree(EXAMPLES / "regatta", ".", dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "fan_legend.rules", ".")
    follow(page, run)


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ("fan-legend.md", ["fan_legend.rules"]),
        ("card-game.md", ["regatta/rulebook.txt", "regatta/regatta.rules"]),
    ],
)
def test_the_guide_quotes_its_examples_in_full(page, files):
    def lines(texts):
        return [line for line in "".join(texts).splitlines() if line and not line.startswith("#")]

    quoted = blocks(f"guide/{page}", "text")
    assert lines(quoted) == lines((EXAMPLES / name).read_text("utf-8") for name in files)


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
