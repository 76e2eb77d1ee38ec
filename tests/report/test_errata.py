import pytest

from report_games import HUNT, TOLL, reported
from ruleslawyer.model.game import Game
from ruleslawyer.report import phrases, schedule
from ruleslawyer.schedule.effort import Effort, Listener

READING = """
reading sense = low, high
state value: 0..2 = 0
action go when value == 0:
    value = 1 if sense == low else 2
rule done: win when value > 0
erratum take_low "Low." mends wording sense:
    assume sense == low
"""


def only_erratum(folder, text, **options):
    [erratum] = reported(folder, text, **options)[0].errata
    return erratum


def test_an_erratum_that_clears_its_check_is_verified(tmp_path):
    report, _ = reported(tmp_path, HUNT)
    [entry], [erratum] = report.entries, report.errata
    assert (erratum.verdict, erratum.together, entry.errata) == ("verified", "verified", ("scouts_pick",))
    assert erratum.mends[0].findings == (entry.number,)
    assert (erratum.aftermath.new, erratum.aftermath.winnable.answer) == ((), "yes")


@pytest.mark.parametrize("engines", [("exhaustive",), ("z3",)])
def test_an_erratum_that_leaves_the_fault_fails(tmp_path, engines):
    text = TOLL + 'erratum e "Dearer." mends contradiction bridge storm:\n    rule storm: toll = 3\n'
    erratum = only_erratum(tmp_path, text, effort=Effort(workers=0, engines=engines))
    assert erratum.verdict == "failed"
    assert "still happens" in erratum.mends[0].reason


def test_large_games_ask_z3_first_and_get_the_same_verdicts(tmp_path, monkeypatch):
    monkeypatch.setattr(Game, "is_heavy", True)
    text = TOLL + 'erratum bad "." mends contradiction bridge storm:\n    rule storm: toll = 3\n'
    text += 'erratum good "." mends contradiction bridge storm:\n    rule storm: toll = 1\n'
    bad, good = reported(tmp_path, text)[0].errata
    assert (bad.verdict, good.verdict) == ("failed", "verified")


def test_a_fault_that_moves_to_a_new_rule_is_not_mended(tmp_path):
    text = HUNT[: HUNT.index("erratum")] + (
        'erratum moved "The same, elsewhere." mends tie prowl:\n'
        "    event pounce:\n"
        "        select h in Hex where any(at[s] == h for s in Scout)\n"
        "        prey = h\n"
        "    action prowl when night == 1:\n"
        "        do pounce\n"
        "        night = 2\n"
    )
    erratum = only_erratum(tmp_path, text)
    assert erratum.verdict == "failed"
    assert "only moved: In “pounce”" in erratum.mends[0].reason


def test_new_findings_and_winnability_are_told_for_each_erratum(tmp_path):
    text = TOLL + 'erratum dear "." mends contradiction bridge storm:\n    rule bridge: toll = 2\n'
    text += 'erratum free "." mends contradiction bridge storm:\n    rule storm overrides bridge: toll = 0\n'
    dear, free = reported(tmp_path, text)[0].errata
    assert (dear.verdict, free.verdict) == ("verified", "verified")
    assert "range" in [finding.kind for finding in dear.aftermath.new]
    assert "range" not in [finding.kind for finding in free.aftermath.new]
    assert (dear.aftermath.winnable.answer, free.aftermath.winnable.answer) == ("no", "yes")


def test_all_errata_together_show_a_hidden_fault(tmp_path):
    report, _ = reported(
        tmp_path, TOLL + 'erratum e "." mends contradiction toll:\n    rule storm: toll = 1\n'
    )
    assert "range" not in [finding.kind for finding in report.result.findings]
    assert "range" in [entry.findings[0].kind for entry in report.amended.new]


def test_mends_may_name_the_ruling_of_a_contradiction(tmp_path):
    erratum = only_erratum(
        tmp_path, TOLL + 'erratum e "." mends contradiction toll:\n    rule storm: toll = 3\n'
    )
    assert erratum.verdict == "failed"
    assert erratum.mends[0].findings


def test_without_mends_its_findings_are_worked_out(tmp_path):
    erratum = only_erratum(tmp_path, HUNT.replace(" mends tie prowl", ""))
    assert [(mend.fault, mend.verdict) for mend in erratum.mends] == [("tie in prowl", "verified")]
    useless = only_erratum(tmp_path, TOLL + 'erratum e ".":\n    rule storm: toll = 3\n')
    assert useless.verdict == "failed"


@pytest.mark.parametrize(("mends", "why"), [("tie prowls", "no check"), ("gap prowl", "does not show")])
def test_an_erratum_for_no_finding_is_not_verified(tmp_path, mends, why):
    erratum = only_erratum(tmp_path, HUNT.replace("tie prowl", mends))
    assert erratum.verdict == "unneeded"
    assert why in erratum.mends[0].reason


def test_an_erratum_that_leaves_no_start_or_does_not_load_fails(tmp_path):
    text = READING + 'erratum none_left "." mends wording sense:\n    assume value == 2\n'
    text += 'erratum typo "." mends wording sense:\n    assume sense == lwo\n'
    report, _ = reported(tmp_path, text)
    assert [erratum.verdict for erratum in report.errata] == ["verified", "failed", "failed"]
    assert "lwo" in report.errata[2].mends[0].reason
    assert "cannot all be applied" in report.amended.problem


def test_settling_a_reading_rechecks_only_for_dead_rules(tmp_path):
    text = READING + "action shout when sense == high and value == 0:\n    value = 2\n"
    report, rules = reported(
        tmp_path, text + 'erratum take_high "." mends wording sense:\n    assume sense == high\n'
    )
    low, high = (erratum.aftermath for erratum in report.errata)
    assert low.checks == sum(check.kind == "dead" for check in rules.game.checks)
    assert [(finding.kind, finding.rules) for finding in low.new] == [("dead", ("shout",))]
    assert (high.new, high.winnable.answer) == ((), "yes")


def test_an_applied_erratum_is_part_of_the_game(tmp_path):
    report, _ = reported(tmp_path, HUNT, errata=["all"])
    assert (report.entries, report.errata, report.result.errata) == ((), (), ("scouts_pick",))


def test_a_check_that_no_engine_settles_verifies_nothing(tmp_path):
    text = TOLL + 'erratum e "." mends contradiction bridge storm:\n    rule storm: toll = crossed / 2 + 1\n'
    assert only_erratum(tmp_path, text).verdict == "verified"
    erratum = only_erratum(tmp_path, text, effort=Effort(workers=0, engines=()))
    assert erratum.verdict == "undecided"
    assert "no new finding" not in " ".join(phrases.verdicts(erratum))


@pytest.mark.parametrize("why", ["time ran out", "interrupted"])
def test_a_stop_after_the_main_check_keeps_its_findings_and_verifies_nothing(tmp_path, monkeypatch, why):
    effort, check, runs = Effort(workers=0), schedule.check, []

    def first_only(*arguments):
        if runs:
            raise KeyboardInterrupt
        runs.append(check(*arguments))
        effort.started -= 1000 * (why == "time ran out")
        return runs[0]

    monkeypatch.setattr(schedule, "check", first_only)
    report, _ = reported(tmp_path, HUNT, effort)
    [entry], [erratum] = report.entries, report.errata
    assert (entry.errata, erratum.verdict) == (("scouts_pick",), "undecided")
    assert erratum.aftermath.winnable.answer == "unknown"
    assert all(why in text for text in (erratum.mends[0].reason, report.amended.problem, report.notices[-1]))


def test_a_reading_with_two_meanings_left_is_not_settled(tmp_path):
    text = READING.replace("low, high", "low, high, top").replace(
        "assume sense == low", "assume sense != top"
    )
    assert only_erratum(tmp_path, text).verdict == "failed"


def test_a_clash_that_passes_to_a_new_rule_is_not_mended(tmp_path):
    text = TOLL + 'erratum e "." mends contradiction bridge storm:\n    rule gale overrides storm: toll = 3\n'
    assert only_erratum(tmp_path, text).verdict == "failed"


def test_an_edit_during_the_run_does_not_get_into_the_report(tmp_path):
    class Editor(Listener):
        def advanced(self, doing, share):
            (tmp_path / "game.rules").write_text("half a line")

    assert only_erratum(tmp_path, HUNT, effort=Effort(workers=0, listener=Editor())).verdict == "verified"
    assert (tmp_path / "game.rules").read_text() == "half a line"
