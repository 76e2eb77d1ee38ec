"""The colours and the VS Code extension, held against the grammar."""

import json
import re
from pathlib import Path

from ruleslawyer.front.parser import _lark

FOLDER = Path(__file__).parents[2] / "grammar" / "vscode"
GRAMMAR = json.loads((FOLDER / "rules.tmLanguage.json").read_text("utf-8"))


def test_the_coloured_keywords_are_those_of_the_parser():
    lists = [words for x in GRAMMAR["patterns"] for words in re.findall(r"\(([a-z|]+)\)", x["match"])]
    assert sorted("|".join(lists).split("|")) == sorted(filter(re.compile("[a-z]+").fullmatch, _lark()[1]))


def test_the_extension_names_files_that_exist():
    manifest = json.loads((FOLDER / "package.json").read_text("utf-8"))
    [language], [grammar] = manifest["contributes"]["languages"], manifest["contributes"]["grammars"]
    assert (grammar["scopeName"], grammar["language"]) == (GRAMMAR["scopeName"], language["id"])
    assert all((FOLDER / x).is_file() for x in (manifest["main"], language["configuration"], grammar["path"]))
