"""The manual's examples, the packaging, the direction of imports, and plain style."""

import ast
import re
import tomllib
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import ruleslawyer

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "checker" / "ruleslawyer"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = [
    pytest.param(page, block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```rules\n(.*?)```", page.read_text("utf-8"), re.S))
]
# A package may import only those on earlier lines.
LAYERS = [
    {"model", "storage"},
    {"front", "ir", "symbolic", "explore"},
    {"execute"},
    {"parameters", "prove"},
    {"bounds", "search", "opposed"},
    {"schedule", "witness"},
    {"explain"},
    {"analysis"},
    {"rulebook", "simulation"},
    {"editor", "interactive", "repairs", "report"},
    {"cli"},
]
# These load their own modules on first use, so that a command starts quickly.
LAZY = {"ruleslawyer", "ruleslawyer.cli"}


@pytest.mark.parametrize(("page", "text"), EXAMPLES)
def test_an_example_in_the_manual_loads_and_meets_its_expectations(page, text, tmp_path):
    (path := tmp_path / "example.rules").write_text(text, "utf-8")
    result = ruleslawyer.check(ruleslawyer.load(path))
    assert result.cleared and not result.undecided
    assert all(answer.as_expected for answer in result.expectations)
    if page.parent.name == "guide":
        promised = {kind for kinds in re.findall(r"# finds: (.*)", text) for kind in kinds.split(", ")}
        assert {finding.kind for finding in result.findings} == promised
        if "\nerratum " in text:
            assert ruleslawyer.check(ruleslawyer.load(path, errata=["all"])).exit_status == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_between_pages_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_ci_ends_with_the_readmes_test_command():
    command = (ROOT / ".ci" / "run").read_text("utf-8").splitlines()[-1]
    assert "pytest" in command and f"\n{command}\n" in (ROOT / "README.md").read_text("utf-8")


def test_every_dependency_has_a_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert [name for name in project["dependencies"] if ">=" not in name] == []


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    present = {".".join(init.parent.relative_to(SOURCE.parent).parts) for init in SOURCE.rglob("__init__.py")}
    assert set(listed) == present | {"ruleslawyer.grammar", "ruleslawyer.rules"}


def test_every_match_over_the_core_ends_in_assert_never():
    open_ended = [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Match)
        and any(re.search(r"\bc\.[A-Z]\w*\(", ast.unparse(case.pattern)) for case in node.cases)
        and not ast.unparse(node.cases[-1].body[-1]).startswith("assert_never(")
    ]
    assert open_ended == []


def test_imports_point_one_way():
    level = {package: number for number, layer in enumerate(LAYERS) for package in layer}
    upwards = []
    for path in SOURCE.glob("*/**/*.py"):
        package = path.relative_to(SOURCE).parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            used = (node.module or "").split(".")[1:2] if isinstance(node, ast.ImportFrom) else []
            if used and used[0] != package and level.get(used[0], -1) >= level[package]:
                upwards.append(f"{path.relative_to(SOURCE)} imports {node.module}")
    assert upwards == []


def module_name(path):
    return ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")


def imported_by(path, modules):
    """Wherever the import stands: in a function or under TYPE_CHECKING too."""
    package = ".".join(path.parent.relative_to(SOURCE.parent).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{home}.{alias.name}"
                yield submodule if submodule in modules else home


def test_no_modules_import_one_another_in_a_circle():
    modules = {module_name(path): path for path in sorted(SOURCE.rglob("*.py"))}
    imports = {name: list(imported_by(path, modules)) for name, path in modules.items() if name not in LAZY}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def is_condition(node):
    if isinstance(node, ast.BoolOp):
        return any(map(is_condition, node.values))
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in ("bool", "any", "all")
    return isinstance(node, ast.Compare)


def multiplies_by_a_condition(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return is_condition(node.left) or is_condition(node.right)
    return isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Mult) and is_condition(node.value)


def test_no_multiplication_stands_in_for_an_if():
    clever = [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path in sorted(SOURCE.rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if multiplies_by_a_condition(node)
    ]
    assert clever == []
