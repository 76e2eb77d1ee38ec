import os
import re
from pathlib import Path

import pytest

from ruleslawyer.rulebook import marks
from ruleslawyer.rulebook.text import Rulebook

GAME, TEXT = "lighthouse.rules", "lighthouse.txt"


@pytest.fixture
def coverage(run):
    return lambda *flags, game=GAME: run("coverage", game, "--source", TEXT, *flags)


def unmarked(text):
    return re.sub(r' mark "\w+"', "", text)


def test_the_tutorial_is_covered(coverage):
    done = coverage("--json")
    assert done.status == 0
    assert done.json["counts"] == {"transcribed": 11, "story": 2, "left out": 0, "unaccounted": 0}


def test_a_new_passage_is_unaccounted_for_and_the_rest_has_moved(coverage, edit):
    edit(TEXT, "Storm Card\n", "Fog Card\nNo ship moves.\n\nStorm Card\n")
    done = coverage()
    assert done.status == 1
    assert "lines 12..13\n      Fog Card\n      No ship moves." in done.out
    assert "card lines 12..13: the text has moved to lines 15..16" in done.out


def test_moves_can_be_written(coverage, edit):
    edit(TEXT, "The End", "\n\nThe End")
    expected = Path(GAME).read_text().replace("lines 18..19", "lines 20..21")
    assert coverage("--write-moves").status == 0
    assert Path(GAME).read_text() == expected


@pytest.mark.parametrize(
    ("encoding", "end"),
    [
        ("utf-8", "\n"),
        ("utf-8-sig", "\r\n"),
        ("utf-8", "\r"),
        ("utf-16", "\r\n"),
        ("utf-16-be", "\n"),
        ("cp1252", "\r\r\n"),
    ],
)
def test_writing_marks_changes_nothing_else(coverage, encoding, end):
    marked = Path(GAME).read_text().replace('"Storm"', '"e\u0301 lines 3 \\" # mark"')
    marked = re.sub(r'(3\." )(lines 13 mark "\w+")', r"\1severity high \2\t# lines 4  ", marked)
    marked = re.sub(r'(1\." lines 16 mark "\w+")', r"\1 severity low", marked).rstrip().replace("\n", end)
    marked = marked.replace("e\u0301", "é") if encoding == "cp1252" else marked
    Path(GAME).write_bytes(unmarked(marked).encode(encoding))
    Path(GAME).chmod(0o640)
    mode, before = Path(GAME).stat().st_mode, set(Path().iterdir())
    assert coverage("--write-marks").status == 0
    assert Path(GAME).read_bytes() == marked.encode(encoding)
    assert (Path(GAME).stat().st_mode, set(Path().iterdir())) == (mode, before)


def test_marks_reach_an_import_through_a_symbolic_link(coverage, write):
    marked = Path(GAME).read_text()
    write(unmarked(marked), GAME)
    Path("link.rules").symlink_to(GAME)
    coverage("--write-marks", game=write('import "link.rules"\n'))
    assert Path("link.rules").is_symlink() and Path(GAME).read_text() == marked


def test_a_big_endian_mark_and_curly_quotes_are_kept(coverage):
    marked = "\ufeff" + Path(GAME).read_text().replace('"Storm"', "“Storm, lines 3 # 1”")
    Path(GAME).write_bytes(unmarked(marked).encode("utf-16-be"))
    assert coverage("--write-marks").status == 0
    assert Path(GAME).read_bytes() == marked.encode("utf-16-be")


@pytest.mark.parametrize("name", ["../base.rules", "link.rules"])
@pytest.mark.parametrize(
    ("flag", "link"), [("--write-marks", "story lines 1"), ("--write-moves", 'story lines 2 mark "{}"')]
)
def test_every_file_is_named_and_one_outside_the_folder_takes_a_flag(coverage, write, name, flag, link):
    link = link.format(Rulebook.read(TEXT).mark(((1, 1),)))
    Path("game/parts").mkdir(parents=True)
    Path("game/link.rules").symlink_to("../base.rules")
    base, part = Path(write(link, "base.rules")), Path(write(link, "game/parts/part.rules"))
    game = write(f'import "{name}"\nimport "parts/part.rules"\n', "game/game.rules")
    done = coverage(flag, "--json", game=game)
    assert f"{part}: 1 link" in done.err and "Did not write 1 link in base.rules" in done.err and done.json
    assert base.read_text() == link != part.read_text()
    assert "base.rules: 1 link" in coverage(flag, "--write-outside", game=game).err
    assert base.read_text() == part.read_text()


def test_an_imported_built_in_file_is_named_and_never_written(coverage, write, monkeypatch):
    Path("installed").mkdir()
    monkeypatch.setattr(marks, "_built_in_folder", Path("installed").resolve)
    base = Path(write("story lines 1", "installed/base.rules"))
    done = coverage("--write-marks", "--write-outside", game=write(f'import "{base.as_posix()}"'))
    assert f"{base}: it is built in" in done.err and base.read_text() == "story lines 1"


def test_a_full_disk_is_named_and_leaves_every_file_as_it_was(coverage, write, monkeypatch):
    synced = []

    def fsync(handle):
        if synced:
            raise OSError(28, "No space left on device")
        synced.append(handle)

    write(unmarked(Path(GAME).read_text()), GAME)
    write(f'story lines 1\nimport "{GAME}"\n')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(os, "fsync", fsync)
    done = coverage("--write-marks", game="game.rules")
    assert done.status == 2 and ".rules: Cannot write this file: No space left" in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_no_marks_are_written_while_a_link_is_stale(coverage, write, edit):
    edit(TEXT, "4 stamina", "5 stamina")
    text = Path(GAME).read_text() + "story lines 1\n"
    write(text, GAME)
    assert coverage("--write-marks").status == 2
    assert Path(GAME).read_text() == text


def test_the_links_of_another_rulebook_can_be_skipped(coverage, write):
    write('section "Other" lines 900\n', "base.rules")
    write(f'import "base.rules"\nimport "{GAME}"\n')
    assert coverage(game="game.rules").status == 1
    assert coverage("--skip", "base.rules", game="game.rules").status == 0


@pytest.mark.parametrize("pattern", ["", ".", "./", "/", "["])
def test_a_pattern_that_names_no_file_skips_nothing(coverage, pattern):
    assert coverage("--skip", pattern).status == 0


@pytest.mark.parametrize("source", ["nothing.txt", "empty.txt", "."])
def test_a_source_without_text_exits_2(run, write, source):
    write(" \n", "empty.txt")
    assert run("coverage", GAME, "--source", source).status == 2
