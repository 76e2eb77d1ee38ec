"""Rulebooks as PDF and Word files."""

import io
import re
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import OxmlElement

from ruleslawyer.rulebook.text import Rulebook

GAME, TEXT, PDF = "lighthouse.rules", "lighthouse.txt", "lighthouse.pdf"
MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "sources.md"


def pdf(*pages, trailer=""):
    """Each page is a list of (x, y, size, text). PDFium does without a table of offsets."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        drawn = "\n".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in page)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 500 800]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>",
            f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, "<a")
    return data.getvalue()


def test_the_manual_shows_the_example_as_it_is_read(run):
    shown = MANUAL.read_text("utf-8").partition(f"$ ruleslawyer text {PDF}\n")[2].partition("...\n")[0]
    assert shown and run("text", PDF).out.startswith(shown)


def test_columns_margins_and_hyphens(run):
    first = [
        (50, 770, 8, "Reef rules, sheet 1"),
        (150, 700, 18, "The Long Reef Game"),
        (50, 660, 10, "Each keeper has some sta-"),  # drawn across both columns, row by row
        (270, 660, 10, "tower. A well-fed keeper"),
        (50, 648, 10, "mina and climbs the tall"),
        (270, 648, 10, "rests. Only the one well-"),
        (250, 30, 8, "1"),
    ]
    second = [
        (50, 770, 8, "Reef rules, sheet 2"),
        (50, 700, 10, "fed keeper wins."),
        (50, 660, 14, "Storm Card"),
        (50.5, 659.5, 14, "Storm Card"),  # its shadow
        (50, 640, 10, "Roll"),
        (150, 640, 10, "Ships"),
        (50, 628, 10, "6"),
        (150, 628, 10, "2"),
        (250, 30, 8, "2"),
    ]
    Path("a.pdf").write_bytes(pdf(first, second, []))
    done = run("text", "a.pdf")
    assert done.out.splitlines() == [
        "--- page 1 ---",
        "1  # The Long Reef Game",
        "2  Each keeper has some stamina and climbs the tall tower.",
        "3  A well-fed keeper rests.",
        "4  Only the one well-fed keeper wins.",
        "--- page 2 ---",
        "5  # Storm Card",
        "6  Roll Ships",
        "7  6 2",
    ]
    assert "may be scans: 3." in done.err and "footers: Reef rules, sheet 1" in done.err
    run("new", "draft", "--source", "a.pdf")
    outline = Path("draft.rules").read_text("utf-8")
    assert re.search(r'section "The Long Reef Game" lines 1..4 mark "\w+"  # pages 1–2\n', outline)
    assert "5..7 (page 2): Not transcribed" in run("coverage", "draft.rules", "--source", "a.pdf").out


def test_headings_stay_with_their_columns_under_a_centred_title(tmp_path):
    page = [(200, 700, 18, "The Reef"), (50, 660, 14, "Day"), (320, 660, 14, "Night")]
    page += [(50, 640, 10, "Each keeper rests for a while."), (320, 640, 10, "One keeper climbs the tower.")]
    (path := tmp_path / "a.pdf").write_bytes(pdf(page))
    assert [line.split()[0] for line in Rulebook.read(path).lines] == ["The", "Day", "Each", "Night", "One"]


def test_word_is_read_as_it_is_shown(run):
    document = docx.Document()
    document.add_heading("Setup")
    for step in ("Shuffle, e.g. Ada's way.", "Deal."):
        document.add_paragraph(step, "List Number")
    paragraph = document.add_paragraph("Pay ")
    for change, text in (("w:del", "2"), ("w:ins", "3")):
        paragraph._p.append(wrapper := OxmlElement(change))
        wrapper.append(paragraph.add_run(text)._r)
    paragraph.add_run(" secret").font.hidden = True
    paragraph.add_run(" gold. ")
    paragraph.add_run()._r.append(OxmlElement("w:lastRenderedPageBreak"))
    paragraph.add_run("Stop.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Six", "2 ships"), strict=True):
        cell.text = text
    document.save("a.docx")
    assert run("text", "a.docx").out.splitlines() == [
        "--- page 1 ---",
        "1  # Setup",
        "2  1. Shuffle, e.g. Ada's way.",
        "3  2. Deal.",
        "4  Pay 3 gold.",
        "--- page 2 ---",
        "5  Stop.",
        "6  Six 2 ships",
    ]


def test_marks_go_from_text_to_pdf_to_word_and_notice_an_edit(run):
    assert run("coverage", GAME, "--source", PDF, "--write-moves").status == 0
    for name, cost, stale in (("same.docx", "3", []), ("edited.docx", "4", ["card", "says"])):
        document = docx.Document()
        for line in Path(TEXT).read_text().replace("costs 3", f"costs {cost}").splitlines():
            document.add_paragraph(line)
        document.save(name)
        links = run("coverage", GAME, "--source", name, "--json").json["links"]
        assert [link["kind"] for link in links if link["state"] != "good"] == stale
        assert not any(link["pages"] for link in links)


def test_a_report_cites_the_page(run):
    run("report", GAME, "--source", PDF, "-o", "r.md", "-o", "r.html", "-o", "r.json")
    assert all("page 2, line 12" in Path(name).read_text("utf-8") for name in ("r.md", "r.html"))
    assert '"pages": "page 2"' in Path("r.json").read_text("utf-8")


@pytest.mark.parametrize(("source", "flag"), [(TEXT, "--renew-marks"), (PDF, "--write-moves")])
def test_short_marks_are_carried_over(run, write, source, flag):
    short = Rulebook.read(TEXT).short_mark(((8, 10),))
    write(f'game "A"\nsection "Night" lines 8..10 mark "{short}"\n', "old.rules")
    run("coverage", "old.rules", "--source", source, flag)
    (link,) = run("coverage", "old.rules", "--source", source, "--json").json["links"]
    assert (link["state"], link["mark"]) == ("good", Rulebook.read(TEXT).mark(((8, 10),)))


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
OFFICE = b"\xd0\xcf\x11\xe0" + bytes(2000)
REFUSED = {
    "scan.pdf": (pdf([], [(250, 30, 8, "2")]), "It is a scan"),
    "locked.pdf": (pdf([(50, 700, 10, "Go.")], trailer=LOCK), "is encrypted"),
    "cut.pdf": (pdf([])[:40], "damaged PDF"),
    "page.pdf": (b"<html>Not found</html>", "is not a PDF"),
    "old.doc": (OFFICE, "such as .doc"),
    "locked.docx": (OFFICE + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
    "cut.docx": (zipped("word/document.xml")[:40], "damaged Word file"),
    "broken.docx": (zipped("word/document.xml"), "damaged Word file"),
    "other.odt": (zipped("content.xml"), "not a Word file"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(run, name):
    data, cause = REFUSED[name]
    Path(name).write_bytes(data)
    done = run("new", "draft", "--source", name)
    assert done.status == 2 and cause in done.err and not Path("draft.rules").exists()
