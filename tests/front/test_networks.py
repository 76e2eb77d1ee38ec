"""Boards from edge lists and adjacency lists, and distances over their links."""

import json
from itertools import product
from math import inf
from random import Random

import pytest

from ruleslawyer.analysis.ask import ask
from ruleslawyer.api import typed
from ruleslawyer.report.maps import maps
from ruleslawyer.schedule.effort import Effort

PATH = ["Le Havre - St. Ives", "St. Ives - Åre"]
NEAR = {"Le Havre": ["St. Ives"], "St. Ives": ["Le Havre", "Åre"], "Åre": ["St. Ives"]}
LINKS = [{"source": "Le Havre", "target": "St. Ives"}, {"source": "St. Ives", "target": "Åre"}]


def links(rules):
    [board] = rules.game.boards
    label = board.type.label
    return [f"{label(a)} {'>' if is_one_way else '-'} {label(b)}" for a, b, is_one_way in board.edges]


def answer(rules, question, engine="exhaustive", backend=None):
    return ask(typed(rules, question), Effort(workers=0, engines=(engine,), backend=backend), 0).answer


@pytest.mark.parametrize(
    ("layout", "data", "expected"),
    [
        ("", "\ufeffCity A,City B,Length\nLe Havre,St. Ives,3\nSt. Ives,Åre,1", PATH),
        ("", "from;to;one way\n1;2;\n1;2;no\n3;2;x", ["1 - 2", "1 - 2", "3 > 2"]),
        ("", "Town,Borders\nLe Havre,St. Ives\nSt. Ives,Le Havre; Åre\nÅre,st ives", PATH),
        (
            "",
            "id,neighbours,,\nLe Havre,,,\nSt. Ives,Le Havre,Åre,\nÅre,,,",
            ["St. Ives - Le Havre", PATH[1]],
        ),
        ("", "Borders,Size,Town\nSt. Ives,big,Le Havre\nÅre,small,St. Ives\n,tiny,Åre", PATH),
        ("", "id,q,r\nA-1,0,0\nA-2,1,0\nB-9,2,0", ["A-1 - A-2", "A-2 - B-9"]),
        ("", json.dumps(NEAR), PATH),
        ("", json.dumps({town: {"neighbors": near, "port": True} for town, near in NEAR.items()}), PATH),
        ("", json.dumps([{"name": town, "links": near} for town, near in NEAR.items()]), PATH),
        ("", json.dumps({"nodes": [{"id": town} for town in NEAR], "links": LINKS}), PATH),
        ("", '{"1": {"bus": [2], "taxi": [2]}, "2": {"bus": [1], "taxi": [1]}}', ["1 - 2", "1 - 2"]),
        ("", '{"Road": [{"to": "B", "km": 2}], "B": [{"to": "Road", "km": 2}]}', ["Road - B"]),
        (": one way", '{"a": {"b": 3}, "b": {"a": 3}}', ["a > b", "b > a"]),
        (':\n from = "Ab"\n to = "Bis"', "Ab,Bis\nLe Havre,St. Ives\nSt. Ives,Åre", PATH),
        (":\n no header\n from = 1\n to = 2", "1 46 tube\n46 7 bus", ["1 - 46", "46 - 7"]),
        (":\n no header\n id = 1\n name = 2\n neighbours = 3", "7,a,8,9\n8,b,7\n9,c,7", ["a - b", "a - c"]),
        (': neighbours = "next"', "id,next\n1,2\n2,", ["1 - 2"]),
    ],
)
def test_what_is_read(load, layout, data, expected):
    rules = load(f'board B = "map"{layout}', {"map": data})
    assert links(rules) == expected
    assert rules.game.remarks == ()


@pytest.mark.parametrize(
    ("data", "remark"),
    [
        ("from,to\nÅre,Rye\nRye,Are", "`Are`, which is not taken to be `Åre`"),
        ("id,neighbours\nOld Rye,Åre\nÅre,\nSaved on Monday,", "no link reaches Saved on Monday"),
        ("from,to\nx,y\ny,x", "from both ends"),
        ('{"a": ["b", "c"], "b": ["a"], "c": []}', "a lists c, but not alike"),
        ('{"a": {"b": 1}, "b": {"a": 2}}', "a lists b, b lists a, but not alike"),
        ("name,neighbours,roads\na,b,c\nb,a c,\nc,b,", "`roads` is not read as links"),
    ],
)
def test_what_is_remarked_on(load, data, remark):
    [found] = load('board B = "map"', {"map": data}).game.remarks
    assert remark in found


@pytest.mark.parametrize(
    ("layout", "data", "cause"),
    [
        ("", "here,there\na,b", "No columns of map are known to hold its links"),
        ("", "from,to\na,b\nb,", "Row 3, column `to`: one name is needed"),
        ("", 'from,to\na,b\nb,c\nc,"a, b"', "several spaces"),
        ("", "from,to,one way\na,b,perhaps", "not true or false"),
        ("", '{"a": ["b"], "c": ["a"]}', "`b` is not on the board"),
        (': spaces "towns"', "from,to\nRye,Eye", "`Eye` is not on the board"),
        (":\n from = 1\n to = 2", "a,b\nb,c\nc,a", "taken as the header"),
        (': from = "a"', "a,b\nx,y", "neither"),
    ],
)
def test_what_is_refused(problems, layout, data, cause):
    [problem] = problems(f'board B = "map"{layout}', {"map": data, "towns": "name\nRye"})
    assert cause in problem.message


def test_a_file_that_lists_spaces_by_id_is_never_taken_for_links(load):
    assert links(load('board B = "map"', {"map": "id,from,to\n1,1,2\n2,2,1"})) == []


def test_links_are_a_table_and_spaces_have_a_file_of_their_own(load):
    rules = load(
        'board Town = "roads.csv":\n length = "km"\n spaces "towns.json": y upwards\ntable Road = Town.links',
        {
            "roads.csv": "from,to,km,Colour,one way\nRye,Åre,5,red,\nRye,Åre,2,blue,\nÅre,St. Ives,1,red,yes",
            "towns.json": '{"Åre": [0, 1], "Rye": [1, 1], "St. Ives": [2, 3], "Isle": [4, 4]}',
        },
    )
    facts = [
        'Town.distance(Rye, "St. Ives") == 2 and Town.distance("St. Ives", Rye) == none',
        'Town.distance(Rye, "St. Ives", Road.length[r] for r in Road) == 3',
        'Town.distance(Rye, "St. Ives", Road.length[r] for r in Road if Road.colour[r] == red) == 6',
        'Town.distance(Rye, "St. Ives", Road.colour[r] == blue for r in Road) == none',
        'count(true for r in Road.between[Åre, Rye]) == 2 and Road.leads_to["Rye - Åre (2)", Åre] == Rye',
        'not any(true for r in Road.leaving["St. Ives"]) and Åre not in Town.neighbours["St. Ives"]',
    ]
    assert answer(rules, f"always {' and '.join(facts)}") == "yes"
    assert rules.game.boards[0].places[2] == (2, -3)
    assert len(next(maps(rules)).layers[0].links) == 4  # a line, and an arrow of three strokes


def shortest(edges, cost):
    """By the algorithm of Floyd and Warshall, which the checker does not use."""
    far = {(a, b): 0 if a == b else inf for a, b in product(range(5), repeat=2)}
    for number, (a, b, length, is_one_way) in enumerate(edges):
        for way in [(a, b)] if is_one_way else [(a, b), (b, a)]:
            far[way] = min(far[way], cost(number, way[1], length))
    for via, a, b in product(range(5), repeat=3):
        far[a, b] = min(far[a, b], far[a, via] + far[via, b])
    return far


DISTANCES = {
    "": lambda k, *_: 1,
    ", s != k for s in B": lambda k, _, end, __: inf if end == k else 1,
    ", L.km[l] for l in L": lambda k, _, __, length: length,
    ", L.km[l] + k for l in L if L.n[l] % 3 != k": lambda k, n, _, length: inf if n % 3 == k else length + k,
}


@pytest.mark.parametrize("engine", [("exhaustive", "python"), ("exhaustive", "wasm"), ("z3", None)], ids=str)
def test_every_engine_finds_the_shortest_ways(load, engine):
    random = Random(str(engine))
    ends = [(n, random.randrange(5)) for n in (*range(5), 0, 1, 2)]
    edges = [(a, b, random.randrange(4), random.random() < 0.6) for a, b in ends]
    data = "\n".join(["n,from,to,km,one way", *(",".join(map(str, (n, *x))) for n, x in enumerate(edges))])
    text = 'board B = "map"\ntable L = B.links\nstate a: B\nstate b: B\nstate k: 0..2\n'
    for number, (more, cost) in enumerate(DISTANCES.items()):
        fars = [shortest(edges, lambda *link: cost(k, *link)) for k in range(3)]  # noqa: B023
        table = {k: {a: {b: far[a, b] for b in range(5)} for a in range(5)} for k, far in enumerate(fars)}
        text += f"const known{number}[0..2, B, B] = {str(table).replace('inf', 'none')}\n"
        text += f"def right{number} = B.distance(a, b{more}) == known{number}[k, a, b]\n"
    rules = load(text, {"map": data})
    assert answer(rules, "always right0 and right1 and right2 and right3", *engine) == "yes"
    assert answer(rules, "always right3 and known3[k, a, b] == known2[k, a, b]", *engine) == "no"
