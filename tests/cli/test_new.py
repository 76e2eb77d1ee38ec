from pathlib import Path

import pytest


def test_the_starter_checks_clean_and_keeps_its_promise(run, edit):
    assert run("new", "gold_rush").status == 0
    done = run("check", "gold_rush.rules", "--json")
    assert (done.status, done.json["title"], done.json["findings"]) == (0, "Gold rush", [])
    edit("gold_rush.rules", "expert overrides usual_haul", "expert")
    assert "contradiction" in [
        found["kind"] for found in run("check", "gold_rush.rules", "--json").json["findings"]
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (
            "It is dark.\n\nSetup\nTake a die and\nroll it.\n- Six wins\n\nCard A1\nGo.\n",
            ["Opening", "Setup", "Card A1"],
        ),
        ('# The "A\\B" Game\nShort line\n\n## Play\x0c ##\nGo.', ['The "A\\B" Game', "Play"]),
    ],
)
def test_an_outline_links_every_line_and_claims_none_as_transcribed(run, write, text, titles):
    run("new", "draft.rules", "--source", write(text, "book.txt"), "--title", 'A "B"\nC')
    done = run("coverage", "draft.rules", "--source", "book.txt", "--json")
    assert done.status == 0 and done.json["counts"]["transcribed"] == 0
    assert [link["title"] for link in done.json["links"] if link["kind"] != "omitted"] == titles
    assert {link["state"] for link in done.json["links"]} == {"good"}


@pytest.mark.parametrize("name", ["", ".", "..", ".rules", "folder/"])
def test_a_file_needs_a_name(run, name):
    Path("folder").mkdir()
    before = set(Path().rglob("*"))
    assert run("new", name).status == 2
    assert set(Path().rglob("*")) == before


def test_it_never_overwrites(run):
    before = Path("lighthouse.rules").read_bytes()
    Path("dangling.rules").symlink_to("elsewhere.rules")
    assert [run("new", name).status for name in ("lighthouse", "dangling", "no/folder")] == [2, 2, 2]
    assert Path("lighthouse.rules").read_bytes() == before and not Path("elsewhere.rules").exists()
