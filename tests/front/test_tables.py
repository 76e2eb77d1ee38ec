"""Tables from CSV, Excel and JSON, and names in quotes."""

import json
from datetime import date
from io import BytesIO

import pytest
from openpyxl import Workbook

from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import typed
from ruleslawyer.errors import Span
from ruleslawyer.model.fingerprint import Fingerprints
from ruleslawyer.schedule.effort import Effort

ROWS = [
    ["Name", "Victory points", "Suit", "Rare"],
    ["St. Ives", 3, "Sea", "yes"],
    ["Café, Old", -1, "Town", "no"],
    ["draw", 0, "Sea", None],
]
CSV = 'Name,Victory points,Suit,Rare\nSt. Ives,3,Sea,yes\n"Café, Old",-1,Town,no\ndraw,0,Sea,\n'
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def workbook(**sheets):
    book, data = Workbook(), BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def column(rules, name, table="Card"):
    """Its entries in the order of the rows, as a line would show them."""
    found = rules.names.entity(table, Span("")).columns[name]()
    label = found.type.label
    return [list(map(label, x)) if found.type.is_set else label(x) for x in found.entries.values()]


def answer(rules, question, given=None):
    return ask(typed(rules, question, given), Effort(workers=0, engines=("exhaustive",)), 0).answer


FILES = {
    "plain.csv": CSV,
    "semicolons.csv": "Name;Victory points;Suit;Rare\r\nSt. Ives;3,0;Sea;TRUE\r\n"
    "Café, Old;−1;Town;\r\ndraw;0;Sea;",
    "titled.csv": "My cards,,,\n# saved on Monday, by me\n,,,\n" + CSV + ",,,\n" + CSV.split("\n")[0],
    "wide.csv": ("sep=,\n" + CSV).encode("utf-16"),
    "list.json": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"version": 2, "cards": OBJECTS, "tiles": [{"name": "x"}]}),
    "keyed.json": json.dumps({row[0]: dict(zip(ROWS[0][1:], row[1:], strict=True)) for row in ROWS[1:]}),
    "lists.json": json.dumps(ROWS),
    "book.xlsx": workbook(Notes=[["to do"]], Cards=[["My cards"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("file", FILES)
def test_every_format_gives_the_same_table(load, file):
    rules = load(f'table Card = "{file}"\nstate c: Card', {file: FILES[file]})
    assert rules.game.cells[1].type.sort.labels == ("St. Ives", "Café, Old", "draw")
    assert column(rules, "victory_points") == ["3", "-1", "0"]
    assert column(rules, "suit") == ["Sea", "Town", "Sea"]
    assert column(rules, "rare") == ["true", "false", "false"]
    assert rules.game.remarks == ()


@pytest.mark.parametrize(
    ("layout", "data", "entries"),
    [
        ('v = "Cost ($)"', "name,Cost ($)\na,$3\nb,4", ["3", "4"]),
        ("v: 0..9 else 7", "name,V\na,\nb,4", ["7", "4"]),
        ("v = 2", "name,cost\na,-\nb,4", ["none", "4"]),
        ("no header\n name = 2\n v = 1", "5 a\n6 b", ["5", "6"]),
        ('header 2\n rows 3..4\n v = "1"', "x,y\nname,1\na,5\nb,6\nTotal,11", ["5", "6"]),
        ('only "Set" = "base"\n v = "name"', "name,Set\na,Base\nb,Promo\nc,Base", ["a", "c"]),
        ('name = "Suit", "Rank"\n v: text = "Rank"', "Suit,Rank\nSea,2\nSea,K", ["2", "K"]),
        ('name = none\n v = "name"', "name\nx\nx", ["x", "x"]),
        ('v = "Gem"', "name,Gem\na,Sea Glass\nb,RUBY", ["sea_glass", "ruby"]),
        ("v: {Gem}", 'name,v\na,"ruby, sea glass"\nb,', [["ruby", "sea_glass"], []]),
        ('v: {text} = "tag *"', "name,tag 1,tag 2\na,old,big\nb,,old", [["old", "big"], ["old"]]),
        ('v[Gem] = "cost *" else 0', "name,Cost ruby,cost Sea glass\na,1,\nb,2,3", ["1", "0", "2", "3"]),
        ('v[1..2] = "rent"', "name,rent\na,2/10\nb,4 20", ["2", "10", "4", "20"]),
        ('v[Gem] = "cost.*" else 0', '{"a": {"cost": {"ruby": 2}}, "b": {"cost": {}}}', ["2", "0", "0", "0"]),
        ('under "x", "y"\n v: bool', '{"x": {"y": [{"v": "x"}, {"v": ""}]}}', ["true", "false"]),
        ('separator ":"\n v = "b"', "a:b\nx,y:1", ["1"]),
    ],
)
def test_the_layout_says_which_column_is_which(load, layout, data, entries):
    rules = load(f'enum Gem = ruby, sea_glass\ntable Card = "f":\n {layout}', {"f": data})
    assert column(rules, "v") == entries


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        ("name,v\na,1\na,2", 3, "listed twice"),
        ("name,v\na,1\n,2", 3, "one name is needed"),
        ("name,v\na,1\nb,1.5", 3, "not a whole number"),
        ("name,v\na,1\nb,l", 3, "not a whole number"),
        ('name,v\na,"1,200"', 2, "`1,200` is not"),
        ("name,v\na,Sea\nb,sea.", 3, "spelt `Sea` further up"),
        ("name,v\na,1\nb, c,2", 3, "more cells than the header"),
        ('name,v\n"a,1\nb,2', 2, "never closed"),
        ('name,v\n"a,1\n"b",2', 2, "runs on"),
        ("name,v\na,1\nb,2\nTotal,3", 4, "totals"),
        ("name,v,w\na,1,1\nAge II,,\nb,2,2\nc,3,3", 3, "a heading"),
        ("name,v\na,1\n#b,2\nc,3", 3, "a comment or a row"),
        ("a,1\nb,2", 1, "where a title is expected"),
        ("name,v,v\na,1,2", 1, "given twice"),
        ('[{"name": "a:", "v": 1},\n {"name": "b", "v": {"x": 1}}]', 2, "nested data"),
        ('{"a": {"v": 1},\n "a": {"v": 2}}', 2, "given twice"),
    ],
)
def test_what_is_doubtful_is_refused_at_its_line(problems, data, line, cause):
    [problem] = problems('table Card = "f"\ndef x(c: Card) = Card.v[c]', {"f": data})
    assert cause in problem.message
    assert problem.span.file.endswith("f") and problem.span.line == line


@pytest.mark.parametrize(
    ("data", "layout", "cause"),
    [
        (workbook(A=[["v"], [date(2020, 1, 2)]]), "v", "Row 2 of `A`, column `v`: this is a date"),
        (workbook(A=[["v"], ["=1+1"]]), "v", "not its result"),
        (workbook(A=ROWS, B=ROWS), "suit", "several sheets"),
        (workbook(A=ROWS), 'sheet "B"', "no sheet `B`"),
        (workbook(A=ROWS), 'v = "Suite"', "no column `Suite`"),
        (workbook(A=ROWS), "victory_points: 0..9", "`-1` is not a value of 0..9"),
        (workbook(A=ROWS), 'separator ";"', "does not apply"),
        (workbook(A=ROWS)[:-200], "v", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_workbook_is_refused_with_its_cause(problems, data, layout, cause):
    [problem] = problems(f'table Card = "f.xlsx": {layout}', {"f.xlsx": data})
    assert cause in problem.message


GAME = """
table Card = "cards.csv"
enum Port = "Le Havre", rye
type Suit = Card.suit
option trump: Suit
option lucky[Port]: bool
deck stock: Card = Card.victory_points[c] + 2 for c in Card
hand held: Card
state draw: Card? = none
action take when draw == none:
    draw c from stock to held
    draw = c
ask pinned with trump = "Town", lucky["Le Havre"] = true: possible trump == Sea
"""


def test_rows_are_cards_and_names_are_written_in_quotes(load):
    rules = load(GAME, {"cards.csv": CSV}, settings={"lucky[le havre]": "true", "lucky[rye]": "false"})
    assert answer(rules, 'chance draw == "St. Ives"') == "5/8"
    assert answer(rules, 'chance draw in {Card.draw, "cafe, old"}') == "3/8"
    assert answer(rules, 'highest count(Sea == Card.suit[c] for c in Card if c != Card."St. Ives")') == "1"
    assert answer(rules, "pinned") == "no"


def test_a_name_that_is_not_there_is_refused_with_the_nearest(problems):
    [problem] = problems(GAME + 'def x = draw == "St. Yves"', {"cards.csv": CSV})
    assert "not a value of Card" in problem.message and "St. Ives" in problem.mend


def test_a_file_is_swapped_for_one_of_another_format(load, tmp_path):
    files = {"a.xlsx": workbook(A=ROWS), "b.csv": CSV.replace(",3,", ",9,")}
    rules = load('table Card = "a.xlsx": sheet "A"', files, boards={"Card": tmp_path / "b.csv"})
    assert column(rules, "victory_points")[0] == "9"


def test_an_edit_to_a_data_file_touches_the_checks_in_the_cache(load):
    games = [load(GAME, {"cards.csv": text}).game for text in (CSV, CSV + "\n", CSV.replace(",3,", ",4,"))]
    first, same, other = (Fingerprints(game).of(next(iter(game.checks))) for game in games)
    assert first == same != other


def test_table_is_still_a_name(load):
    assert load("state table: 0..1 = 0\naction lay:\n table = 1").game.cells[1].name == "table"
