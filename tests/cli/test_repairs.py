"""`coverage --repairs`"""

import re
from pathlib import Path

import pytest

import ruleslawyer
from ruleslawyer.repairs.listing import DECIDES, IDLE, NOT_TRIED
from ruleslawyer.repairs.safeguards import KINDS
from ruleslawyer.schedule.effort import LEVELS

WATCH = """\
game "Watch"
enum Guard = ida, jon
state tired[Guard]: 0..2 = 0
state torches: 0..1 = 0

card "The watch" lines 1..2
says "The fresher guard keeps watch." lines 2
action keep_watch when any(tired[g] < 2 for g in Guard):
    select g in Guard:
        lowest tired[g]
        lowest g
    tired[g] += 1
    torches = min(1, torches + 1)
    if tired[g] > 0 and torches > 0:
        torches = 1
"""
TIE_BREAK, CLAMP, GUARD = "lowest g", "min(1, torches + 1)", "any(tired[g] < 2 for g in Guard)"

# One safeguard of every form. After `#` stand its quote and the fault that appears without it.
EVERY_FORM = """\
enum Side = left, right
die coin = 1..2
const price[Side] = {left: 1, else: 2}                  # default | else: 2 | gap
state phase: 0..9 = 0
state n: 0..2 = 0
state last: Side? = none
ruling toll: 0..3
rule usual: toll = 1                                    # default | rule usual | gap
rule fair overrides usual: toll = 2 when phase >= 8
rule feast overrides fair: toll = 3 when phase == 8     # override | overrides fair | contradiction
ruling fee: 0..3
rule dear: fee = 3
rule waived overrides dear: fee = 0                     # exception | rule waived | range
event bell ordered                                      # order | ordered | order
rule one on bell: n = 1
rule two on bell: n = 2
event horn
rule three on horn: n = 1
rule four on horn after three: n = 0                    # order | after three | order
action a0 when phase == 0:
    roll r: coin
    if r == 2:                                          # reroll | if r == 2 | gap
        phase = 1
action a1 when phase == 1:
    var face: 0..2 = 0
    while face != 2:                                    # reroll | while face != 2 | gap
        roll r: coin
        face = r
    phase = 2
action a2 when phase == 2:
    choose s in Side                                    # choice | choose s in Side | tie
    select t in Side:
        players choose                                  # choice | players choose | tie
    let u = min(v for v in Side if v != last)           # tie-break | min(v for v in Side if v != last) | tie
    n = price[s] + toll - 1 + fee
    phase = 3
action a3 when phase == 3:
    for s in Side:                                      # order | for s in Side | order
        last = s
    do bell
    do horn
    if n == 2:
        pass
    else:                                               # else | else | stuck
        n = 1
    phase = 4
action a4 when phase == 4 and (n == 2 or n == 1):       # alternative | n == 1 | stuck
    n = max(n - 2, 0)                                   # clamp | max(n - 2, 0) | range
    phase = 8
action a8 when phase == 8:
    phase = 6 + toll
rule over: lose when phase == 9
"""
CARDS = """\
enum Card = sun, moon
die coin = 1..2
deck stock: Card = 1 refills from discards              # refill | refills from discards | gap
pile discards: Card
hand held: Card
start play
flow play:
    step toss:
        roll r: coin
        if r == 1:                                      # reroll | if r == 1 | gap
            again
    deal min(3, size(stock)) from stock to held         # clamp | min(3, size(stock)) | gap
    step shed:
        action drop(c: Card) when c in held:            # guard | c in held | gap
            discard c from held to discards
            again
        action rest:                                    # pass | action rest | stuck
            pass
    if size(discards) > 0:                              # guard | size(discards) > 0 | gap
        deal 1 from stock to held
    win
"""


@pytest.fixture
def repairs(run, write, monkeypatch):
    monkeypatch.setitem(LEVELS, "quick", 0.02)  # a search spends all its work, however small the game
    return lambda text, *flags: run("coverage", write(text), "--repairs", *flags)


def quotes(entries):
    return [entry["quote"] for entry in entries]


def planted(text):
    lines = enumerate(text.split("\n"), 1)
    return {(number, *line.split("# ")[1].split(" | ")) for number, line in lines if "# " in line}


def listed(done):
    return {(x["line_number"], x["kind"], x["quote"], x["fault"]["kind"]) for x in done.json["repairs"]}


def test_it_lists_what_keeps_a_fault_away_and_clears_the_rest(repairs):
    done = repairs(WATCH, "--json")
    assert done.status == 1
    faults = [(x["quote"], x["fault"]["kind"]) for x in done.json["repairs"]]
    assert faults == [(TIE_BREAK, "tie"), (CLAMP, "range"), (GUARD, "range")]
    assert quotes(done.json["cleared"]) == [CLAMP, "tired[g] > 0", "torches > 0"]
    assert not done.json["undecided"]
    clamp = done.json["repairs"][1]
    assert [step["action"] for step in clamp["fault"]["line"]["steps"]] == ["setup", *["keep_watch"] * 2]


@pytest.mark.parametrize("text", [EVERY_FORM, CARDS], ids=["rules", "cards"])
def test_every_form_is_taken_away(repairs, text):
    assert planted(text) <= listed(repairs(text, "--json"))


def test_those_forms_are_all_there_are():
    assert {kind for _, kind, _, _ in planted(EVERY_FORM) | planted(CARDS)} == set(KINDS)


def test_the_search_alone_finds_them_too_and_clears_nothing(repairs):
    done = repairs(CARDS, "--json", "--engine", "search", "--effort", "quick")
    assert planted(CARDS) <= listed(done) and not done.json["cleared"]
    assert all(x["fault"]["line"]["settings"] == {} for x in done.json["repairs"])


def test_a_fault_that_the_game_has_anyway_is_not_new(repairs):
    text = "state n: 0..2 = 0\nstate on: bool = false\naction flip: on = not on\naction add when on: n += 1\n"
    assert quotes(repairs(text, "--json").json["cleared"]) == ["on"]


def test_the_source_stands_beside_it(repairs):
    Path("book.txt").write_text("The watch\nThe less tired guard keeps watch.\n")
    out = repairs(WATCH, "--source", "book.txt").out
    assert "  | The less tired guard keeps watch.\n  game.rules:11: tie-break `lowest g`\n      tie at" in out


def test_the_printed_line_that_it_offers_confirms_them(repairs):
    [line] = re.findall(r"^  (printed .*)", repairs(WATCH).out, re.M)
    done = repairs(f"{WATCH}{line}\n", "--json")
    assert done.status == 0 and len(done.json["printed"]) == 4 and not done.json["repairs"]


def test_a_confirmation_lapses_when_the_words_change(repairs):
    text = WATCH.replace(TIE_BREAK, "highest g") + f'printed keep_watch "{TIE_BREAK}", "any( tired ..."\n'
    done = repairs(text, "--json")
    assert quotes(done.json["repairs"]) == ["highest g", CLAMP]
    assert quotes(done.json["stale"]) == [TIE_BREAK]


def test_one_that_is_moved_into_an_erratum_becomes_a_finding(repairs):
    erratum = f'erratum e "Ida first.":\n    change keep_watch add under "select ...": {TIE_BREAK}\n'
    text = WATCH.replace(f"        {TIE_BREAK}\n", "") + erratum
    assert quotes(repairs(text, "--json", "--apply", "all").json["repairs"]) == [CLAMP, GUARD]
    assert [finding.kind for finding in ruleslawyer.check(ruleslawyer.load("game.rules")).findings] == ["tie"]


def test_what_is_assumed_or_skipped_is_left_alone(repairs):
    assumed = repairs(WATCH.replace('card "The watch"', 'assumed "From memory"'))
    assert assumed.status == 0 and "From memory" in assumed.out and "0 safeguards" in assumed.out
    assert "0 safeguards" in repairs(WATCH, "--skip", "game.*").out


def test_what_is_not_settled_is_no_pass(repairs):
    text = "state n: 0..3 = 0\naction up when n < 3: n = 3\naction down when n < 9: n = 0\n"
    searched = repairs(text, "--json", "--engine", "search", "--effort", "quick")
    assert searched.status == 3 and [x["reason"] for x in searched.json["undecided"]] == [DECIDES, IDLE]
    untried = repairs(text, "--json", "--engine", "z3")
    assert untried.status == 3 and {x["reason"] for x in untried.json["undecided"]} == {NOT_TRIED}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--source: The rulebook's text is required."),
        (["--repairs", "--write-marks"], "--write-marks: This does not go with --repairs."),
        (["--source", "lighthouse.txt", "--effort", "deep"], "--effort: This goes only with --repairs."),
    ],
)
def test_flags_that_do_not_fit_are_refused(run, flags, message):
    done = run("coverage", "lighthouse.rules", *flags)
    assert done.status == 2 and message in done.err
