"""The cache saves time, and changes no verdict."""

import os
import shutil

import pytest

import ruleslawyer
from inline import AT_FULL_SIZE, cleared, faults
from large_games import VAULT
from ruleslawyer.analysis.check import check
from ruleslawyer.schedule import cache as entries
from ruleslawyer.schedule.effort import ENGINES, Effort
from ruleslawyer.schedule.queue import OUT_OF_TIME

CLASH, LOCK = "contradiction:bridge:lit", "softlock:drop_key"
SMALL = VAULT.replace("1..40", "7..7")


@pytest.fixture
def checked(tmp_path, cache):
    """Saves the text as the same file each time, and checks it."""

    def run(text, timeout=600, **options):
        (path := tmp_path / "game.rules").write_text(text, "utf-8")
        engines = ENGINES if "lamp[7..7]" in text else AT_FULL_SIZE  # no try at all lines of a large game
        run.effort = Effort(timeout, 0, engines, scale=0.05, uses_cache=True)
        return check(ruleslawyer.load(path, **options).game, (), run.effort)

    return run


def edited(old, new, text=VAULT):
    assert old in text
    return text.replace(old, new)


def verdicts(result):
    groups = result.findings, result.cleared, result.undecided
    return [[one.number for one in group] for group in groups], result.notes, result.exit_status


def test_later_runs_give_the_same_findings_for_less_work(checked):
    cold, spent = checked(VAULT), checked.effort.spent
    assert faults(cold) == [CLASH, LOCK]
    for _ in range(2):
        warm = checked(VAULT)
        assert verdicts(warm) == verdicts(cold) and checked.effort.spent < spent
        assert [found.line for found in warm.findings] == [found.line for found in cold.findings]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("lit overrides usual", "lit overrides usual, bridge", [LOCK]),
        ("0..20 = 14", "0..20 = 9", [CLASH, LOCK, "violation:solvent"]),
        ("at == 12 and has_key", "at == 12", [CLASH]),
        ("rule door", "action find_key when at == 12:\n    has_key = true\nrule door", [CLASH]),
        ("walk when at < 12", "walk when at < 11", [CLASH, "unwinnable"]),
    ],
    ids=["contradiction", "violation", "soft-lock by its ending", "soft-lock by an action", "unwinnable"],
)
def test_an_edit_is_seen_and_so_is_undoing_it(checked, old, new, expected):
    texts = [VAULT, edited(old, new), VAULT]
    assert [faults(checked(text)) for text in texts] == [[CLASH, LOCK], expected, [CLASH, LOCK]]


def test_a_soft_lock_that_an_edit_far_from_the_ending_brings_in_is_seen(checked):
    text = edited("at == 3:", "at == 3 and is_slippery:") + "state is_slippery: bool = false\n"
    assert faults(checked(text)) == [CLASH]
    assert faults(checked(text + "action spill:\n    is_slippery = true\n")) == [CLASH, LOCK]


def test_a_finding_whose_line_no_longer_plays_is_sought_again(checked):
    text = edited("walk when at < 12", "walk when at < 12 and is_awake")
    text = edited("flip(n: 1..40):", "flip(n: 1..40) when is_awake:", text)
    text += "state is_awake: bool = false\naction wake:\n    is_awake = true\n"
    assert faults(checked(text)) == [CLASH, LOCK]
    assert faults(checked(edited("action wake", "action rise", text))) == [CLASH, LOCK]


def test_a_run_that_is_cut_short_costs_the_next_no_finding(checked):
    cold = checked(VAULT)
    assert checked(VAULT, timeout=0).stopped == OUT_OF_TIME
    assert verdicts(checked(VAULT)) == verdicts(cold)


def test_a_first_run_that_is_cut_short_rules_no_search_out(checked):
    checked(VAULT, timeout=0)
    assert faults(checked(VAULT)) == [CLASH, LOCK]


@pytest.mark.parametrize(
    ("old", "new"),
    [("1..40", "1..6"), ("flip(n: 1..40)", "flip(m: bool, n: 1..40)"), ("has_key", "owns_key")],
)
def test_lines_that_no_longer_fit_the_declarations_are_passed_over(checked, old, new):
    checked(VAULT)
    text = edited(old, new)
    assert faults(checked(text if "1..6" not in new else edited("[7]", "[6]", text))) == [CLASH, LOCK]


def test_a_play_whose_start_an_edit_rules_out_is_no_suspicion(tmp_path, cache):
    def found(text):
        (path := tmp_path / "game.rules").write_text(text, "utf-8")
        effort = Effort(workers=0, engines=("search",), scale=0.01, uses_cache=True)
        return faults(check(ruleslawyer.load(path).game, (), effort))

    text = "state x: 0..3\naction up when x == 3:\n    x += 1\naction wait:\n    pass\n"
    assert found(text) == ["range:up"]
    assert found(text + "assume x < 3\n") == []


def test_other_settings_have_their_own_entry(checked):
    text = "option rich: bool\n" + edited("0..20 = 14", "0..20 = 14 if rich else 9", SMALL)
    assert "violation:solvent" in faults(checked(text, settings={"rich": False}))
    assert "violation:solvent" in cleared(checked(text, settings={"rich": True}))


def replace_by_folder(path):
    path.unlink()
    path.mkdir()


def make_read_only(path):
    path.chmod(0o400)
    path.parent.chmod(0o500)


def replace_the_folder_by_a_file(path):
    shutil.rmtree(path.parent)
    path.parent.touch()


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "empty": lambda path: path.write_bytes(b""),
    "garbled": lambda path: path.write_bytes(path.read_bytes().replace(b"walk", b"w\xfflk")),
    "other JSON": lambda path: path.write_text('{"answers": 3}'),
    "a folder": replace_by_folder,
    "read-only": make_read_only,
    "no folder": replace_the_folder_by_a_file,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_changes_no_verdict(checked, cache, damage):
    cold = checked(SMALL)
    [entry] = cache.glob("check-*")
    DAMAGE[damage](entry)
    try:
        assert checked(SMALL).to_json() == checked(SMALL).to_json() == cold.to_json()
        assert set(cache.glob("check-*")) <= {entry}
    finally:
        cache.chmod(0o700)


def test_an_entry_of_another_game_or_version_is_not_read(cache, monkeypatch):
    entries.Cache("one").write({"x": 1})
    [one] = cache.glob("check-*")
    entries.Cache("other").write({"x": 2})
    [other] = set(cache.glob("check-*")) - {one}
    shutil.copy(one, other)
    assert (entries.Cache("one").read(), entries.Cache("other").read()) == ({"x": 1}, None)
    monkeypatch.setattr(entries, "_version", lambda: "another")
    assert entries.Cache("one").read() is None


def test_the_oldest_entries_make_room(cache, monkeypatch):
    monkeypatch.setattr(entries, "_MOST_ENTRIES", 2)
    for n in range(3):
        for path in cache.glob("check-*"):
            os.utime(path, (0, path.stat().st_mtime - 10))
        entries.Cache(n).write(n)
    assert [entries.Cache(n).read() for n in range(3)] == [None, 1, 2]
