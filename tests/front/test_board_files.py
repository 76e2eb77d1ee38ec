"""Nothing in a board file is lost in silence: it is read, refused at its line, or remarked on."""

import pytest

import ruleslawyer
from ruleslawyer.cli import terminal

BOARD = 'board B = "map"\n'
WALK = BOARD + "def near(s: B) = B.neighbours[s]\n"
PATH = {1: (2,), 2: (1, 3), 3: (2,)}
TOWNS = {0: (1,), 1: (0,)}


@pytest.mark.parametrize(
    ("data", "links", "remark"),
    [
        ("name,id,neighbours\nInn,1,2\nMill,2,\n#3 Pier,3,2", PATH, "map:4: A row that starts with `#`"),
        ('name,id,neighbours\nInn,1,2\nMill,2,\n"# Pier",3,2', PATH, ""),
        ("colour,id,neighbours\n#f00,1,2\n#0f0,2,3\n#00f,3,", PATH, "read as a space"),
        ("sign,id,neighbours\n.,1,2\n#,2,\n.,3,2", PATH, ""),
        ("#,id,neighbours\n1,1,2\n2,2,3\n3,3,", PATH, ""),
        ("# name,id,neighbours\nInn,1,2\nMill,2,3\nPier,3,", PATH, ""),
        ("# columns: name, id, neighbours\nid,neighbours\n1,2\n2,3\n3,", PATH, ""),
        ('id,neighbours\n# north, by the river\n1,2\n#todo\n# the 5,"inch\n2,3\n"# a, b",\n3,', PATH, ""),
        ("id,neighbours\n1,2\n2,3\n3,\n#4,3", PATH, "map:5: A row that starts with `#` is left out"),
        ("name,id,neighbours\n# north, east, and west\nA,Ash,Elm\nE,Elm,", TOWNS, ""),
        ('id,neighbours,name\n1,2,"Old\n3, or so, mills"\n2,3,"The ""Inn""" \n3,,5" pier', PATH, ""),
        ('id,neighbours\n1,\n2,"1,\n3"\n3,', PATH, ""),
        ("id,neighbours\n1,2\nid,neighbours\n2,3\nID, Neighbors,\n3,", PATH, ""),
        ("id,neighbours\nID,WA\nWA,ID", TOWNS, ""),
        ("Map,\nVersion,2\nid,neighbours\nAsh,Elm\nElm,", TOWNS, ""),
        ("id,neighbours,well\n1,2\n2,3,true\n3", PATH, "map:2: A row is shorter"),
        ("id,neighbours,\n1,2,see 3\n2,3,\n3,,", PATH, "map:2: Cells under a column that has no name"),
        ("id,neighbours,cost\n1,2,3,\n2,3,1,\n3,,2,", PATH, ""),
        ("id,neighbours\n1,2\n2,1 3\n3,", PATH, "2 lists 3, but not the other way round"),
        ("id,neighbours\n1,2\n2,1 3\n3,2", PATH, ""),
        ("id,neighbours,exit\n1,2,3\n2,3,\n3,,", PATH, "map:2: `exit` seems to hold links"),
        ("id,q,r\n1,0,0\n2,1,0\n3,2,0", PATH, ""),
        ("id,name\n1,Inn\n2,Mill", {1: (), 2: ()}, "has no links"),
        ("id,neighbours,cost\n1,,2\n2,,1", {1: (), 2: ()}, "has no links"),
        ("id\n1", {1: ()}, ""),
        ('[{"id": 1, "neighbours": [2]}, {"id": 2}, {"id": 3, "Neighbors": [2]}]', PATH, ""),
        ('[{"id": 1, "neighbours": [2]}, {"id": 2}, {"id": 3}]', {1: (2,), 2: (1,), 3: ()}, "given for 3"),
    ],
)
def test_what_is_read(load, data, links, remark):
    game = load(WALK, {"map": data}).game
    assert game.boards[0].neighbours == links
    assert [remark in one for one in game.remarks] == ([True] if remark else [])


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        ("id,adjacent\n1,2\n2,1 3\n3,2", 2, "`adjacent` seems to hold links"),
        ("id,grenzt an\nAsh,Elm/Oak\nElm,\nOak,", 2, "`grenzt an` seems"),
        ("id,north,south\n1,2,\n2,,1", 2, "`north` seems"),
        ("id,1,2\n1,,x\n2,x,", 2, "`2` seems"),
        ("id,,\n1,2,3\n2,,\n3,,", 2, "seems to hold links"),
        ("id,neighbours,neighbours 2\n1,2,3\n2,,\n3,,", 2, "`neighbours 2` seems"),
        ("id,neighbours,links\n1,,2\n2,,", 2, "`links` seems"),
        ("id,q,r,adjacent\n1,0,0,3\n2,1,0,\n3,2,0,", 2, "`adjacent` seems"),
        ('[{"id": 1, "neighbours": [2]},\n{"id": 2, "to": [3]},\n{"id": 3}]', 2, "`to` seems"),
        ('[{"id": 1, "neighbours": [2]},\n{"id": 2, "links": 3},\n{"id": 3}]', 2, "`links` seems"),
        ('[{"id": 1},\n{"id": 2, "ways": [{"to": 1}]}]', 2, "`ways` seems"),
        ('{"spaces": [{"id": 1}, {"id": 2}],\n"edges": [[1, 2]]}', 2, "`edges` seems"),
        ('{"spaces": [{"id": 1}],\n"Spaces": [{"id": 2}]}', 2, "given twice"),
        ("id,q,r\n1,0,0\n2,1,", 3, "no hex grid"),
        ("id,q,r\n1,0,0\n2,0,0", 3, "same `q` and `r`"),
        ("id,q,r,neighbours\n1,0,0,\n2,1,0,", 2, "touch but are not linked"),
        ("name,id,neighbours\nInn,1,2\nMill,2,\n# Pier,3,2", 4, "a comment or a space"),
        ('id,neighbours,name\n1,2,Inn\n2,1,"Old mill\n3,2,Pier', 3, "never closed"),
        ('id,neighbours,name\n1,,"Inn\n2,1,"Mill"\n3,1,Pier', 2, "takes in the space on line 3"),
        ('id,neighbours,name\n1,,Inn\n2,1,"\n3,2,"\n4,1,Pier', 3, "takes in the space on line 4"),
        ('name,id\n"Inn,1\n"Mill",2', 2, "quote"),
        ('id,"name\n1,Inn', 1, "never closed"),
        ('name,id\nInn,1\n"#2 Mill,2\nPier,3', 3, "never closed"),
        ('id,name\n1,Inn\n#2,"Mill\n1,Inn', 4, "listed twice"),
        ("id,neighbours,,\nAsh,Elm,Oak,\nElm,,,\nOak,,,", 2, "run on under"),
        ("id,neighbours,name\n1,2,3,\n2,,Mill\n3,,Pier", 2, "run on into `name`"),
        ("id,well\nAsh,true\nid,cost\nElm,3", 3, "second header"),
        ("id,neighbours\nAsh,\nneighbours,id\nAsh,Elm", 3, "second header"),
        ("3,2\nid,neighbours\n1,2\n2,", 1, "above the header"),
    ],
)
def test_what_is_refused(problems, data, line, cause):
    [problem] = problems(WALK, {"map": data})
    assert cause in problem.message
    assert problem.span.file.endswith("map") and problem.span.line == line


@pytest.mark.parametrize(
    ("data", "cause"),
    [("id,loot,\n1,4,5\n2,6,", "runs on"), ('[{"id": 1, "loot": 4}, {"id": 2, "Loot": 6}]', "`Loot`")],
)
def test_a_column_with_lost_cells_is_refused_once_it_is_used(load, problems, data, cause):
    load(BOARD, {"map": data})
    assert cause in problems(BOARD + "def loot = B.loot[1]", {"map": data})[0].message


@pytest.mark.parametrize(
    "use", ["2 in B.neighbours[1]", "B.distance(1, 2) == 1", "B.distance(1, 2, true for s in B) == 1"]
)
def test_no_question_is_answered_from_links_that_were_not_read(load, use):
    rules = load(BOARD, {"map": "id,adjacent\n1,2\n2,1"})
    with pytest.raises(ruleslawyer.RulesError, match="`adjacent` seems to hold links"):
        ruleslawyer.ask(rules, f"possible {use}")


def test_a_column_that_the_rules_use_is_a_plain_table(load):
    game = load(WALK + "state at: B = B.adjacent[1]", {"map": "id,Adjacent\n1,2\n2,1"}).game
    assert game.blank[1:] == (2,) and len(game.remarks) == 1


def test_endless_comments_are_refused(problems):
    assert "limit" in problems(BOARD, {"map": "id,x\n" + "#,1\n" * 400_000})[0].message


def test_grids_get_no_remark(load):
    assert load("board A = squares(3, 3)\nboard B = hexes(3, 3)").game.remarks == ()


def test_remarks_reach_results_answers_and_the_terminal(load):
    rules = load(BOARD + "state at: B = 1", {"map": "id\n1\n2"})
    [remark] = rules.game.remarks
    result, answer = ruleslawyer.check(rules), ruleslawyer.ask(rules, "possible at == 2")
    assert remark in result.notes and remark in answer.notes
    assert remark in terminal.result(result) and remark in terminal.answer(answer)
