import pytest

from ruleslawyer.errors import Span
from ruleslawyer.model.parts import Heading, Link
from ruleslawyer.rulebook.coverage import coverage
from ruleslawyer.rulebook.text import Rulebook

TEXT = 'Title\n\nThe hero\'s "café" costs 3 gold.\nOnce upon a time.\nRoll a die.\nDraw a card.\n'
BOOK = Rulebook(TEXT)


def linked(kind, *stretches):
    return Heading(kind, kind, Span("game.rules", 1), Link(stretches, BOOK.mark(stretches)))


def test_marks_stay_the_same_from_one_release_to_the_next():
    # The start of the SHA-256 of the lines.
    assert Rulebook("abc").short_mark(((1, 1),)) == "ba7816bf"
    assert Rulebook("a b-\nc").mark(((1, 2),)) == "ba7816bfx3"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("'", "’").encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \t\n").encode(),
        TEXT.replace("3 gold", "3\u00a0go\u00adld").replace("é", "e\u0301").encode(),
        TEXT.replace('"café"', "„café“").encode(),
    ],
)
def test_a_mark_ignores_how_the_text_is_stored(tmp_path, data):
    (tmp_path / "book.txt").write_bytes(data)
    assert Rulebook.read(tmp_path / "book.txt").mark(((3, 5),)) == BOOK.mark(((3, 5),))


@pytest.mark.parametrize(("old", "new"), [("3", "4"), ("café", "cafe"), ("die.", "die?"), ("Roll", "roll")])
def test_a_changed_text_is_noticed_and_never_quoted(old, new):
    found = coverage([linked("card", (1, 6))], Rulebook(TEXT.replace(old, new)))
    assert ([link.state for link in found.stale], found.place(((1, 6),))) == (["changed"], ())
    assert (found.counts["unaccounted"], found.exit_status) == (5, 1)


def test_story_and_omissions_stand_out_from_their_card():
    headings = [
        linked("omitted", (6, 6)),
        linked("story", (4, 5)),
        linked("says", (5, 6)),
        linked("card", (3, 6)),
    ]
    assert [(p.first, p.status) for p in coverage(headings, BOOK).passages] == [
        (1, "unaccounted"),
        (3, "transcribed"),
        (4, "story"),
        (5, "transcribed"),
        (6, "left out"),
    ]


def test_stretches_that_have_drifted_apart_are_followed():
    book = Rulebook(TEXT.replace("Once", "New.\nOnce"))
    found = coverage([linked("card", (3, 3), (6, 6)), linked("says", (5, 5))], book)
    assert [link.now for link in found.links] == [((3, 3), (7, 7)), ((6, 6),)]
    assert book.quote(found.place(((5, 5),))) == ("Roll a die.",)


@pytest.mark.parametrize("stretch", [(2, 2), (6, 7), (1, 10**30)])
def test_a_link_to_no_text_is_stale(stretch):
    for mark in ("", "12345678"):
        found = coverage([Heading("card", "A", Span("game.rules"), Link((stretch,), mark))], BOOK)
        assert [link.state for link in found.stale] == ["empty"]


def test_marks_follow_a_text_whose_lines_break_elsewhere():
    book = Rulebook(
        'Title\nThe hero\'s "café" co-\nsts 3\ngold. Once upon\na time.\n• Roll a die.\nDraw a\ncard.'
    )
    found = coverage([linked("card", (3, 4), (6, 6)), linked("says", (5, 5))], book)
    assert [link.now for link in found.links] == [((2, 5), (7, 8)), ((6, 6),)]


@pytest.mark.parametrize(
    ("old", "new"),
    [("Pay 1 2.", "Pay 12."), ("Add -1.", "Add 1."), ("- 1 gold", "1 gold"), ("Go.", "Go. Then stop.")],
)
def test_what_looks_like_layout_but_changes_a_rule_is_noticed(old, new):
    assert Rulebook(new).find(Rulebook(old).mark(((1, 1),))) == []


def test_text_that_stands_twice_moves_with_its_neighbours():
    old, new = Rulebook("A\nGo.\nB\nGo.\n"), Rulebook("New\nNew\nNew\nA\nGo.\nB\nGo.\n")
    links = [Link((at,), old.mark((at,))) for at in ((3, 4), (4, 4))]
    found = coverage([Heading("card", "B", Span("game.rules"), link) for link in links], new)
    assert [link.now for link in found.links] == [((6, 7),), ((7, 7),)]


def test_short_marks_still_fit_move_and_change():
    heading = Heading("card", "A", Span("game.rules"), Link(((3, 5),), BOOK.short_mark(((3, 5),))))
    texts = (TEXT, "\n" + TEXT, TEXT.replace("3", "4"))
    assert [coverage([heading], Rulebook(x)).links[0].state for x in texts] == ["good", "moved", "changed"]
