"""Scopes, renaming, completion and remarks, without the protocol."""

import re

import pytest

from ruleslawyer.editor import remarks
from ruleslawyer.editor.completion import completions
from ruleslawyer.editor.documents import Document
from ruleslawyer.editor.index import index_for
from ruleslawyer.editor.project import Project
from ruleslawyer.editor.rename import Refused, rename
from ruleslawyer.explain.citations import number_of

N = "state n: 0..3 = 0\n"
GO = N + "action go: n = 1\n"


def project_of(tmp_path, text):
    path = tmp_path / "game.rules"
    return Project({path: Document(path, text)}), path


def marked(text):
    """The text without its `§` signs, and the place of each."""
    lines = text.split("\n")
    places = [
        (number, found.start() + 1 - earlier)
        for number, line in enumerate(lines, 1)
        for earlier, found in enumerate(re.finditer("§", line))
    ]
    return text.replace("§", ""), places


@pytest.mark.parametrize(
    "text",
    [
        N + "action a(§k: 0..3): n = §k\naction b(k: 0..3): n = k",
        N + "action a:\n if n == 0:\n  let §x = 1\n  n = §x\n else:\n  let x = 2\n  n = x",
        N + "action a when any(§x > n for §x in 0..3) and all(x > n for x in 2..3): n = 1",
        N + 'action a(§k: 0..3): n = §k\nphrase a "k goes to {§k}"',
        'enum E = §a, b\nstate e: E = E.§a\naction go when e == "§a": e = b  # a\nphrase §a "a"',
        "enum E = §a, b\nenum F = a, c\nstate e: E = E.§a\nstate f: F = F.a\naction go: e = b",
        'state §at: 0..3 = 0\naction go: §at = 1\nerratum e "at":\n change go replace "§at = 1": §at = 2',
        N + 'action go(§k: 0..3): n = §k\nerratum e "":\n change go replace "n = §k": n = 3 - §k',
        N + 'action §go: n = 1\nerratum e "" mends range §go:\n action §go: n = 2\nask go: possible n == 1',
        "enum E = a, b\nstate e: E = a\naction go: e = §c\namend:\n change E add: §c",
        N + "flow f:\n step §one: n = 1\n step two: n = 2\nstart f\nask q: possible f == f.§one",
    ],
)
def test_a_rename_reaches_the_marked_places_from_each_of_them(tmp_path, text):
    text, places = marked(text)
    project, path = project_of(tmp_path, text)
    for place in places:
        assert [(x.line, x.start) for x in rename(project, path, *place, "fresh")] == places


@pytest.mark.parametrize(
    ("text", "new", "why"),
    [
        ("§" + GO, "m", "no name here"),
        (GO.replace("n =", "§n ="), "two words", "cannot be a name"),
        (GO.replace("n =", "§n ="), "when", "cannot be a name"),
        (GO.replace("n =", "§n ="), "won", "in use"),
        (N + "action go(§k: 0..3): n = k", "n", "in use"),
        (N + "action §go: n = oops", "walk", "Mend the game's errors first"),
        (N + "action go:\n roll r: §d\n n = r\ndie d = 1..3", "highest", "would break the game"),
        ("enum E = §a, b\nenum F = a, c\nstate e: E = a\naction go: e = b", "z", "may mean either"),
        ('table T = "t.csv":\n §cost: 0..3 else 0', "price", "is a column"),
        ('import "andor/heroes"\ndef mine(h: §Hero) = 1', "Held", "built-in rules"),
    ],
)
def test_a_rename_is_refused(tmp_path, text, new, why):
    text, [place] = marked(text)
    with pytest.raises(Refused, match=why):
        rename(*project_of(tmp_path, text), *place, new)


def test_a_rename_keeps_an_accepted_finding_accepted(tmp_path):
    text = N + "action go: n += 1\n"
    project, path = project_of(tmp_path, text)
    game = project.load(path).game
    [number] = [number_of(game, check) for check in game.checks if check.kind == "range"]
    with pytest.raises(Refused, match=number):
        rename(*project_of(tmp_path, f'{text}accept "{number}" because "rare"'), 2, 8, "walk")


def test_a_rename_in_one_game_reaches_another_that_shares_the_part(tmp_path):
    (tmp_path / "base.rules").write_text(N)
    (tmp_path / "other.rules").write_text('import "base.rules"\naction up: n = 2')
    places = rename(*project_of(tmp_path, 'import "base.rules"\naction go: n = 1'), 2, 12, "m")
    assert [x.path.name for x in places] == ["base.rules", "game.rules", "other.rules"]


@pytest.mark.parametrize("typed", ["n = §", "§", "if (§"])
def test_completion_knows_the_locals_around_a_broken_line(tmp_path, typed):
    text, [place] = marked(f"{N}def f(far: 0..3) = far\naction go(k: 0..3):\n let x = k\n {typed}\n\n")
    project, path = project_of(tmp_path, text)
    words = {word for word, _, _ in completions(index_for(project, path), project[path], *place)}
    assert {"n", "f", "k", "x", "roll"} <= words and "far" not in words


def test_an_error_inside_an_erratum_is_shown(tmp_path):
    [error] = remarks.errors(*project_of(tmp_path, GO + 'erratum e "":\n action go: n = oops'))
    assert (error.place.line, error.place.start, error.place.end) == (4, 17, 21)


def test_what_is_undecided_or_unexpected_is_shown(tmp_path):
    project, path = project_of(tmp_path, GO + 'ask q: possible n == 2 expect "yes"')
    answer = {"name": "q", "question": "", "answer": "no", "reason": "", "table": [], "expected": "yes"}
    result = {"findings": [], "undecided": [{}], "notes": [], "stopped": ""}
    unmet, undecided = remarks.told(project, path, result | {"expectations": [answer | {"failed": False}]})
    assert (unmet.place.line, unmet.weight) == (3, "fault") and "no pass" in undecided.text


def test_a_fault_of_the_checker_does_not_look_like_a_sound_game(tmp_path, monkeypatch):
    monkeypatch.setattr(Project, "load", lambda *_: {}["lost"])
    [error] = remarks.errors(*project_of(tmp_path, GO))
    assert error.weight == "error" and "KeyError('lost')" in error.text
