import json
from pathlib import Path

import pytest

GAME = "lighthouse.rules"
SHOP = """
enum Ware = axe, bow
option price: 1..2
state gold: 0..3
state owned[Ware]: bool = false
state bag[Ware]: 0..1 = 1
assume gold >= 2
action buy when gold >= price:
    choose w in Ware where not owned[w]
    owned[w] = true
    gold -= price
action find when any(bag[w] > 0 for w in Ware):
    draw w from bag
    owned[w] = true
rule armed: win when owned[axe] and owned[bow]
ask dear with price = 2: possible gold == 1 and owned[bow]
ask lucky: possible owned[bow] after:
    draw w from bag
    owned[w] = true
"""


def play(run, *typed, game=GAME, flags=()):
    done = run("play", game, "--dice", "set", "--details", *flags, typed=typed)
    assert done.status == 0
    return done.out


@pytest.fixture
def win(run):
    """A winning line of three steps, whose last is Bo's climb in the storm."""
    play(run, "climb(ada)", "3", "climb(ada)", "4", "climb(bo)", "5", "save win.json")
    return "win.json"


def test_moves_by_number_or_name_with_dice_that_are_set(run):
    out = play(run, "2", "9", "6", "climb( ada )", "1", "show")
    assert "1. climb(bo) [roll r = 6 (1/6)]: stamina[bo] 4 -> 2, ships 0 -> 1" in out
    assert "Type one of these" in out and "Overridden: stairs" in out
    assert "stamina[ada] = 3, stamina[bo] = 2, ships = 1, night = 3" in out


def test_a_seed_repeats_the_rolls(run):
    outs = [run("play", GAME, "--seed", seed, typed=["1", "1"]).out for seed in "112"]
    assert outs[0] == outs[1] != outs[2]


def test_undo_takes_back_a_move_or_one_half_made(run):
    out = play(run, "1", "6", "undo", "1", "undo", "show", "undo", "undo", "save early.json")
    assert "stamina[ada] = 4, stamina[bo] = 4, ships = 0, night = 1" in out
    assert "nothing to take back" in out and "not set up" in out


def test_mistakes_do_not_end_the_game(run):
    out = play(run, "clim(ada)", "7", "ask possible", "dice x", "save", "load no.json", "1", "3", "quit", "2")
    assert "Did you mean `climb(ada)`?" in out and "1. climb(ada)" in out and "2. climb" not in out


def test_faults_are_told_as_they_are_met(run, write):
    assert "What is the cost of Ada: 3 or 1?" in play(run, "1", "1", "1", "1")
    out = play(run, "up", "show", game=write("state x: 0..1 = 1\naction up: x += 1\n"))
    assert "would be 2" in out and "was not made" in out and "x = 1" in out


def test_asking_from_here(run, write):
    # One more lamp is needed in two nights.
    assert "From here, chance won: 8/9" in play(
        run, "1", "6", "1", "6", "ask chance won", flags=["--apply", "all"]
    )
    out = play(run, "buy", "bow", "ask highest gold", "ask possible not owned[bow]", game=write(SHOP))
    assert "highest gold: 1" in out and "owned[bow]: no" in out


def test_asking_after_a_win_statement(run, write):
    out = play(run, "go", "ask always won", game=write("state x: bool = false\naction go: win\n"))
    assert "The game is won." in out and "always won: yes" in out


def test_playing_from_a_given_position_and_replaying_it(run):
    assert "The game is won" in play(run, "1", "6", "save l.json", flags=["--given", "ships == 2"])
    done = run("play", GAME, "--replay", "l.json")
    assert done.status == 0 and "does not start from the game's own set-up" in done.out
    assert run("play", GAME, "--given", "ships > 3").status == 2


def test_a_loaded_line_can_be_taken_back_and_played_on(run, win):
    assert "3. climb(bo) [roll r = 1" in play(run, f"load {win}", "undo", "climb(bo)", "1")


def test_a_replay_is_never_passed_off_as_a_search(run, win):
    done = run("play", GAME, "--replay", win)
    assert done.status == 0
    assert "Nothing was searched for" in done.out and done.out.endswith("The game is won.\n")


def test_a_line_outlives_reordered_declarations(run, edit, win):
    edit(GAME, "= ada, bo", "= cy, bo, ada\nstate wind: 0..3 = 1\noption calm: bool\naction rest: pass")
    data = run("play", GAME, "--replay", win, "--exact", "--json").json
    assert (data["fits"], data["ends"]) == (True, "won")
    assert "`calm` is false here; it was not there." in data["notes"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("0..4 = 4", "0..4 = 2", "Step 3, `climb(bo)`, no longer fits: The move is not open."),
        ("red = 1..6", "red = 1..4", "Step 3, `climb(bo)`, no longer fits: `r` cannot be 5"),
        ("action climb", "action ascend", "Step 1, `climb(ada)`, no longer fits: There is no such action."),
        ("= ada, bo", "= ada, cy", "`k` cannot be `bo`"),
        ("roll r: red", "let r = 3", "no longer has the roll or choice `r`"),
        ("    night += 1", "    roll wind: red", "further roll or choice, `wind`"),
        ("ships += 1", "ships += 2", "Step 2, `climb(ada)`, no longer fits: A fault stops it."),
        ("win when ships == 3", "win when ships == 2", "The game is already won."),
        ("r >= 3", "r >= 5", "the game is now `playing`; it was `won`"),
    ],
)
def test_a_replay_names_what_no_longer_fits(run, edit, win, old, new, complaint):
    edit(GAME, old, new)
    done = run("play", GAME, "--replay", win)
    assert done.status == 1 and complaint in done.err and "The line fits" not in done.out


def test_other_effects_fail_only_an_exact_replay(run, edit, win):
    edit(GAME, "cost(k) = 1 when", "cost(k) = 2 when")
    loose, exact = run("play", GAME, "--replay", win), run("play", GAME, "--replay", win, "--exact")
    assert (loose.status, exact.status) == (0, 1)
    assert "first to go differently" in loose.out and "`stamina[ada]` is now 2; it was 3." in exact.err


@pytest.mark.parametrize(
    "asked",
    [["possible won"], ["dear"], ["lucky"], ["lowest gold"], ["possible won", "--given", "gold == 0"]],
)
def test_the_line_of_an_answer_replays_step_for_step(run, write, asked):
    answer = run("ask", write(SHOP), *asked, "--save", "l.json", "--json").json
    replayed = run("play", "game.rules", "--replay", "l.json", "--exact", "--json")
    assert (replayed.status, replayed.json["line"]) == (0, answer["line"])


def test_a_line_must_still_show_what_was_asked(run, write):
    run("ask", write(SHOP), "possible owned[axe] and gold == 0", "--set", "price=2", "--save", "l.json")
    done = run("play", "game.rules", "--replay", "l.json", "--set", "price=1")
    assert done.status == 1 and "is false; it was true" in done.err and "The price is 1 here" in done.out


def test_a_start_that_is_now_ruled_out(run, write, edit):
    run("ask", write(SHOP), "dear", "--save", "l.json")
    edit("game.rules", "gold >= 2", "gold == 2")
    assert "The start no longer fits" in run("play", "game.rules", "--replay", "l.json").err


def test_a_line_brings_its_errata(run):
    run("ask", GAME, "possible won and night == 5", "--apply", "last_ship", "--save", "l.json")
    data = run("play", GAME, "--replay", "l.json", "--json").json
    assert (data["fits"], data["errata"]) == (True, ["last_ship"])


def test_saving_never_overwrites(run):
    before = Path(GAME).read_bytes()
    assert run("ask", GAME, "winnable", "--save", GAME).status == 2
    assert "never overwritten" in play(run, f"save {GAME}")
    assert Path(GAME).read_bytes() == before


def test_an_answer_without_a_line_saves_nothing(run):
    assert "nothing was saved" in run("ask", GAME, "always ships >= 0", "--save", "l.json").err
    assert not Path("l.json").exists()


@pytest.mark.parametrize(
    ("change", "status", "complaint"),
    [
        ({"format": 7}, 2, "format 7"),
        ({"steps": [{"action": "setup"}]}, 2, "steps[0].arguments"),
        ({"question": "gone"}, 2, "no longer fits the rules"),
        ({"steps": []}, 1, "no `setup`"),
        ({"start": {"ships": "2"}}, 1, "cannot start at 2"),
    ],
)
def test_a_damaged_line_is_refused(run, write, win, change, status, complaint):
    write(json.dumps(json.loads(Path(win).read_text()) | change), win)
    done = run("play", GAME, "--replay", win)
    assert done.status == status and complaint in done.err


def test_play_speaks_the_games_words_and_lists_what_can_be_typed(run):
    out = run("play", GAME, "--dice", "set", typed=["2", "6", "show"]).out
    assert "[2] climb(bo)" in out and "1. Climb (Bo), rolling 6. The stamina of Bo is 2." in out
    assert "stamina[" not in out


def test_a_fault_in_a_move_gets_its_full_account(run, write):
    out = run("play", write("state x: 0..1 = 1\naction up: x += 1\n"), typed=["up"]).out
    assert "goes past 1?" in out


def test_show_leaves_out_absent_cards_and_flows_that_are_not_under_way(run, write):
    game = write("""
enum Card = ace, king
deck stock: Card = 1
hand held: Card
start game
flow game:
    step first
    do turn(2)
flow turn(p: 1..2):
    step take:
        draw d from stock to held
    step rest
""")
    out = play(run, "show", "1", game=game)
    assert "game = first" in out and "turn.p =" not in out
    out = run("play", game, "--dice", "set", typed=["1", "1", "king", "show held"]).out
    assert "The hand has gained King." in out and "The hand holds King." in out and "Ace" not in out
