"""The HTML report in headless Chromium, from a local file."""

import json
import shutil

import pytest

from report_games import HUNT, TOLL, reported
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.trace import SETUP
from ruleslawyer.explain import endings
from ruleslawyer.explain.phrasebook import Phrasebook, sentence
from ruleslawyer.ir.layout import Layout
from ruleslawyer.report import pages
from ruleslawyer.rulebook.text import Rulebook

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="Chromium is not on the PATH, so the HTML is not tried out"
)


ODD = "</script><img src=x onerror=alert(1)> <!-- ' &amp; $&"
RACE = """
game "The race"
enum Seat = red, blue
seats s in Seat
state turn: Seat = red
state ahead[Seat]: 0..9 = 0
state luck: (-3..3)? = none
die bone = {1, 1, 2, 3}
action run(boost: 0..1) by turn:
    roll r: bone
    while r == 1 and ahead[turn] < 2:
        ahead[turn] += 1
    choose side in {-3, 2}
    luck = side if r > 1 else none
    ahead[turn] += r + 2 * boost
    turn = blue if turn == red else red
rule home: win for s when ahead[s] >= 7
phrase ahead[s] "{s} has run {} miles"
"""


def written(folder, text, **options):
    report, rules = reported(folder, text, **options)
    (folder / "report.html").write_text(pages.html(report, rules), encoding="utf-8")
    return (folder / "report.html").as_uri(), rules


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    book = Rulebook("Dusk.\n<script>document.title = 'run'</script> " + "long" * 60)
    text = HUNT.replace('"Dusk"', f'"{ODD}"') + f'phrase dusk "{ODD}"\nphrase trampled[h] "{ODD} {{h}}"\n'
    return written(tmp_path_factory.mktemp("page"), text, book=book)[0]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def page(tab):
    """It must load nothing but files, and meet no error."""
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.emulate_media(media="screen")
    yield tab
    assert len(requests) == 1 and not errors


def pieces(page):
    return page.locator(".token:visible title").all_text_contents()


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_phone_steps_and_plays_by_keyboard_and_text_stays_text(page, address):
    page.goto(address)
    assert page.title() == "Errata report: The hunt"
    assert "Jon is on hex 2." in pieces(page) and page.locator(".tie:visible").count() == 2

    page.get_by_label("Step back").focus()
    press(page, "Enter")
    assert page.locator("output").inner_text().startswith(f"After step 2 of 3: {ODD}.")
    assert f"{ODD} hex 5." in pieces(page) and page.locator(".tie:visible").count() == 0
    press(page, "Tab", "ArrowLeft")
    assert "Jon is on hex 5." in pieces(page) and "Jon is on hex 2." not in pieces(page)

    press(page, "Tab", "Tab", "Tab", "Enter")
    page.locator(".prompt:focus").wait_for()
    press(page, "Tab")
    assert focused(page) == f"{ODD} (as in the line)"
    press(page, "Enter", "Tab", "Enter")
    assert page.locator(".faults").inner_text() == "A tie that no rule breaks, in “prowl”."
    assert page.locator(".offers button").all_text_contents() == ["hex 0", "hex 2"]
    press(page, "Tab", "Tab", "Enter")
    assert focused(page) == "The game is won." and "The prey is on hex 2." in pieces(page)
    assert page.locator(".log li").first.inner_text().startswith(ODD) and page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.get_by_text("Undo").press("Enter")
    press(page, "Tab", "Enter")
    assert "The prey is on hex 0." in pieces(page)
    page.get_by_text("Back to the line").press("Enter")
    assert focused(page) == "Take over" and "Jon is on hex 5." in pieces(page)

    page.emulate_media(media="print")
    assert (
        page.locator("#sheet h2").all_inner_texts() == ["The wolf"] and not page.locator("main").is_visible()
    )
    old, new = page.locator("#sheet dd").all_inner_texts()
    assert old.startswith("<script>document.title") and new.startswith("If several hexes are as near")
    page.evaluate("document.getElementById('whole').checked = true")
    assert "Jon is on hex 2." in pieces(page), "the printed board is that of the fault"
    shares = [bar.bounding_box()["width"] for bar in page.locator(".bar .share").all()]
    track = page.locator(".bar .track").first.bounding_box()["width"]
    assert sorted(shares) == pytest.approx([track / 6, track / 3], abs=1)


RANDOM_PLAYS = """async () => {
  const [table] = tables, plays = [];
  let seed = 1;
  table.step(0);
  await table.takeOver();
  for (let n = 0; n < 40; n++) {
    plays.push([]);
    table.history.length = 1;
    for (let state = table.history[0], offers; (offers = table.offers(state)).length; ) {
      seed = (seed * 48271) % 2147483647;
      const picks = state.decision?.weights ? offers.slice(2) : offers;
      state = picks[seed % picks.length][1]();
      const facts = state.position.map((value, n) => words.fact(n, value));
      if (!state.decision) plays.at(-1).push({ ...state, facts });
    }
  }
  return JSON.stringify(plays);
}"""


def test_play_in_the_page_agrees_with_the_python_back_end(page, tmp_path):
    address, rules = written(tmp_path, RACE)
    page.goto(address)
    game, book, layout = rules.game, Phrasebook(rules.game), Layout(rules.game)
    world, ends = Bench(game).world(()), set()
    for play in json.loads(page.evaluate(RANDOM_PLAYS)):
        position = game.blank
        for state in play:
            move = layout.move(state["move"])
            assert move == SETUP or state["told"].startswith(("Red: run", "Blue: run"))
            position = world.play(position, move, Script(state["taken"]))
            if position is None:
                assert state["faults"] == ["A value leaves its track, in “run”."]
                break
            assert state["position"] == list(position)
            assert state["facts"] == [sentence(book.cell(*x)) for x in zip(game.cells, position, strict=True)]
            moves = world.look(position)[1]
            assert [layout.move(x["number"]) for x in state["moves"]] == moves
            assert [x["text"].partition(": ")[2] for x in state["moves"]] == list(map(book.move, moves))
            assert state["ending"].lower() == endings.sentence(world, position).lower()
        ends.add(play[-1]["ending"])
    assert ends == {"The game is won by Red.", "The game is won by Blue.", "Play stops at a fault."}


def test_a_game_without_a_module_says_so_and_still_steps_and_filters(page, tmp_path):
    text = TOLL + f'state debt: 0..{2**60} = 0\ncard "Bank"\naction borrow when debt == 0:\n    debt -= 1\n'
    page.goto(written(tmp_path, text)[0])
    assert "too large to be played" in page.locator(".refusal").first.inner_text()
    assert not page.get_by_text("Take over").first.is_visible()
    page.get_by_label("Step back").first.click()
    assert page.locator("output").first.inner_text().startswith("After step 1 of 2: Set the game up.")

    entries = page.locator(".entry:visible")
    everything = entries.count()
    page.get_by_label("Card").select_option("Storm")
    assert 0 < entries.count() < everything and all("Storm" in text for text in entries.all_inner_texts())
    page.get_by_label("Kind").select_option("A value leaves its track")
    assert entries.count() == page.locator(".index li:visible").count() == 0
    page.get_by_label("Card").select_option("")
    assert entries.count() == 1 and "Bank" in entries.inner_text()
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Severity").select_option("medium")
    assert entries.count() == page.locator(".entry.stall").count() > 0


def test_without_scripts_the_fault_is_still_drawn(browser, address):
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    assert "Jon is on hex 2." in pieces(page) and "Jon is on hex 5." not in pieces(page)
    assert not page.locator(".stepper").is_visible()
