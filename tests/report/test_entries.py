from report_games import HUNT, reported
from ruleslawyer import load
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.report import odds, pages
from ruleslawyer.results import Answer, Estimate
from ruleslawyer.rulebook.text import Rulebook

MANY = """
state left: 0..2
state done: bool = false
state late: bool = false
action idle when late:
    pass
action pick when not done:
    select n in 1..2 where n <= left
    done = true
rule good: win when done
rule bad: lose when done and left == 1
"""


def test_entries_come_gravest_first_and_one_cause_is_one_entry(tmp_path):
    report, _ = reported(tmp_path, MANY)
    kinds = [(entry.band, sorted(f.kind for f in entry.findings)) for entry in report.entries]
    assert kinds[0] == ("winner", ["contradiction"])
    assert kinds[-2:] == [("stall", ["gap", "tie"]), ("note", ["dead"])]


def test_numbers_survive_edits(tmp_path):
    before, _ = reported(tmp_path, MANY)
    lines = MANY.splitlines()
    after, _ = reported(
        tmp_path, "\n".join(["# A remark", "state more: bool = false", *lines[-2:], *lines[:-2]])
    )
    assert {entry.number for entry in before.entries} == {entry.number for entry in after.entries}


def test_quotes_follow_moved_text_and_never_show_changed_text(tmp_path):
    text = "At dusk Jon moves.\nThe wolf hunts.\nA stray rule.\n"
    marked = HUNT.replace("lines 2", f'lines 2 mark "{Rulebook(text).mark(((2, 2),))}"')
    report, rules = reported(tmp_path, marked, book=Rulebook("A new first line.\n" + text, "books/hunt.txt"))
    [rule] = report.entries[0].rules
    assert (rule.quote, rule.lines, report.coverage.source) == (("The wolf hunts.",), "3", "hunt.txt")
    assert "A stray rule." in pages.markdown(report, rules)
    report, rules = reported(tmp_path, marked, book=Rulebook(text.replace("hunts", "sleeps")))
    assert (report.entries[0].rules[0].quote, report.entries[0].rules[0].stale) == ((), True)
    assert "have changed" in pages.markdown(report, rules)


def test_odds_have_a_bar_for_each_setting(tmp_path):
    report, rules = reported(tmp_path, HUNT)
    [answer] = report.odds
    bars = {bar.settings: bar.text for bar in odds.bars(answer, Phrasebook(rules.game))}
    assert bars == {"The bonus is 0": "1/6 (16.7%)", "The bonus is 1": "1/3 (33.3%)"}


def test_odds_that_are_tiny_unknown_or_sampled_are_not_passed_off_as_exact(tmp_path):
    (path := tmp_path / "game.rules").write_text(HUNT)
    book = Phrasebook(load(path).game)
    [tiny] = odds.bars(Answer("", "1/1" + "0" * 5000, ""), book)
    assert tiny.text == "below 0.1%"
    unknown, sampled = odds.bars(
        Answer("", "unknown", "", estimate=Estimate(0.3, 0.2, 0.4, 100, "", {})), book
    )
    assert (unknown.share, sampled.interval) == (None, (0.2, 0.4))
    assert sampled.text.startswith("sampled")


def test_a_chance_question_with_no_start_costs_only_its_own_bar(tmp_path):
    report, _ = reported(tmp_path, HUNT + "assume bonus == 0\nask never with bonus = 1: chance won\n")
    assert [answer.answer for answer in report.odds] == ["1/6", "failed"]
    assert report.odds[1].question == "chance won (with bonus = 1)"


def test_titles_name_the_board_or_ask_what_a_reading_says(tmp_path):
    text = HUNT.replace("at[jon] = 2", "at[jon] = 2 if way == up else 1")
    report, _ = reported(tmp_path, text + 'says "Which way does Jon go?"\nreading way = up, left\n')
    titles = {entry.findings[0].kind: entry.title for entry in report.entries}
    assert titles["tie"].startswith("In “prowl”, which hex is it: hex 0 or")
    assert titles["wording"] == "Which way does Jon go?"
