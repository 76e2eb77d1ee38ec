"""Files as people save them give the same game as a clean file, or a message that names the cause."""

import os
import unicodedata

import pytest

from ruleslawyer.execute.python.program import Program
from ruleslawyer.front.text import read_text

RULES = """game "Fähre"
enum Held = jörg, rené
state maß[Held]: 0..3 = 1
card "Überfahrt"
action rudern(h: Held) when maß[h] > 0:
    if h == jörg:
        maß[h] = maß[h] - 1
"""
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-16 big-endian without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
}
TYPED = {
    "tabs": lambda text: text.replace("    ", "\t"),
    "two spaces": lambda text: text.replace("    ", "  "),
    "curly quotes": lambda text: text.replace(' "', " “").replace('"', "”"),
    "german quotes": lambda text: text.replace(' "', " „").replace('"', "“"),
    "dash for minus": lambda text: text.replace(" - ", " – "),
    "trailing spaces": lambda text: text.replace("\n", " \t \n"),
    "no final newline": lambda text: text.rstrip(),
    "a last comment": lambda text: text + "# Ende",
}

CSV = "id,neighbours,x,y,well\nbrücke,tor höhle,0.5,1,true\ntor,,1.5,1,\nhöhle,tor,2,0.25,false\n"
JSON = """{"spaces": [{"id": "brücke", "neighbours": ["tor", "höhle"], "x": 0.5, "y": 1, "well": true},
  {"id": "tor", "x": 1.5, "y": 1}, {"id": "höhle", "neighbours": ["tor"], "x": 2, "y": 0.25}]}"""
EXPORTED = {
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs": CSV.replace(",", "\t"),
    "a line that names the separator": "sep=;\n" + CSV.replace(",", ";"),
    "a title": "Die Karte, Vorderseite,,,\n,,,,\n" + CSV,
    "empty rows": CSV.replace("\n", "\n,,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "capitals": CSV.replace("id,neighbours,x,y,well", "ID,Neighbors,X,Y,Well").replace("true", "TRUE"),
    "spaces after commas": CSV.replace(",", ", "),
    "commas in a list": CSV.replace("tor höhle", '"tor, höhle"'),
    "json": JSON,
    "json with numbers in quotes": JSON.replace("1.5", '"1.5"'),
    "json in curly quotes": JSON.replace('"', "”"),
}


def meaning(rules):
    game = rules.game
    names = [game.title, *(heading.title for heading in game.headings), *(cell.name for cell in game.cells)]
    return names, [(site.subject, site.span.line) for site in game.sites], Program(game).chunks


@pytest.mark.parametrize("form", [*SAVED, *TYPED])
def test_rules(load, form):
    assert meaning(load((SAVED | TYPED)[form](RULES))) == meaning(load(RULES))


@pytest.mark.parametrize("form", SAVED)
def test_rulebook_texts(tmp_path, form):
    text = "Die Brücke\n\n„Zu groß“ – sagt René.\n"
    (path := tmp_path / "Regeln der Fähre.txt").write_bytes(SAVED[form](text))
    assert read_text(path) == text


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("text", ["id\n1", "Höhle\n", "id\nrené\n", "£5 or ½\n", "# coding: latin1 é\n"])
def test_very_short_texts(tmp_path, form, text):
    (path := tmp_path / "text").write_bytes(SAVED[form](text))
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["£5", "ÄÖÜäöüß", "# ──── ★ → ×", "金", "Привет", "🎲🎲"])
def test_sound_utf8_is_never_taken_for_something_else(tmp_path, text):
    (path := tmp_path / "text").write_bytes(text.encode())
    assert read_text(path) == text


@pytest.mark.parametrize(
    "data", [*(save(CSV) for save in SAVED.values()), *EXPORTED.values()], ids=[*SAVED, *EXPORTED]
)
def test_boards(load, data):
    game = load(
        'board Ort = "my map"\nstate s[Ort]: bool = {tor: Ort.well[tor], else: Ort.well[brücke]}',
        {"my map": data},
    ).game
    [board] = game.boards
    assert board.type.sort.labels == ("brücke", "tor", "höhle")
    assert board.neighbours == {0: (1, 2), 1: (0, 2), 2: (0, 1)}
    assert board.places == {0: (0.5, 1), 1: (1.5, 1), 2: (2, 0.25)}
    assert game.blank[1:] == (True, False, True)


def test_paths_with_spaces_accents_and_backslashes(load):
    name = unicodedata.normalize("NFD", "my parts/Höhle 2.rules")
    assert load('import "my parts\\Höhle 2.rules"', {name: 'game "Found"'}).title == "Found"


def test_curly_quotes_inside_straight_ones_stay(load):
    assert load('game "The “Lost” Mine"').title == "The “Lost” Mine"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no rules"),
        (b"%PDF-1.7\n\xe2\xe3", "a PDF"),
        (b"PK\x03\x04\x14\x00", "word processor"),
        (b"{\\rtf1\\ansi", "rich text"),
        (b"game\x00\x01\x02 and more", "not plain text"),
        ("# Fähre für René\n".encode() + "# Höhle".encode("cp1252"), "Line 2 of game.rules"),
        ('game "Fähre"'.encode("utf-16")[:-1], "damaged"),
        (b"\xef\xbb\xbf# one\n# H\xf6hle", "Line 2 of game.rules"),
    ],
)
def test_what_is_not_text_is_named(problems, data, cause):
    assert cause in problems(data)[0].message


@pytest.mark.parametrize("number", ["1.000", "1,200"])
def test_a_thousands_sign_is_not_guessed_at(problems, number):
    [problem] = problems('board B = "map"\ndef toll = B.toll[1]', {"map": f"id;toll\n1;{number}"})
    assert number in problem.message and "thousands" in problem.mend


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_importing_a_pipe_does_not_wait(problems, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a file" in problems('import "pipe"')[0].message


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        ("space,neighbours\n1,2", 2, "not on the board"),
        ("id,neighbour\n1,2\n2,1", 1, "no `neighbours`"),
        ("id,well,well\n1,,", 1, "given twice"),
        ("A title\nid,neighbours\n1,2,3", 3, "more cells"),
        ("id,neighbours\n1,2", 2, "not on the board"),
        ("id\n1\n1", 3, "listed twice"),
        ("id\n1\nTotal", 3, "no usable `id`"),
        ("id,x,y\n1,50%,1", 2, "plain numbers"),
        ('[{"id": 1},\n {"id": 2, "x": 1, "x": 2}]', 2, "given twice"),
        ('[{"id": 1},\n]', 2, "not JSON"),
        ('[{"id": true}]', 1, "no usable `id`"),
    ],
)
def test_a_doubtful_board_is_refused_at_its_line(problems, data, line, cause):
    [problem] = problems('board Space = "map"', {"map": data})
    assert cause in problem.message
    assert problem.span.file.endswith("map") and problem.span.line in (line, line - ("JSON" in cause))
