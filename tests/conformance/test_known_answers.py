"""Runs the `#:` lines of the files beside this one.

#: check [FLAGS] => tie:attack gap:damage     exactly these findings, `dead` only where one is named
#: ask 'QUESTION' [FLAGS] => 3/5              `3/5|refused` allows either
#: finds [FLAGS] => gap:damage                at least these, and no suspicion
#: refuse => 12 wilpower                      bad input, with these words in the message
"""

import shlex
from pathlib import Path

import pytest

from ruleslawyer import RulesError, load
from ruleslawyer.analysis.ask import ask
from ruleslawyer.analysis.check import check
from ruleslawyer.api import typed
from ruleslawyer.schedule.effort import ENGINES, LEVELS, Effort

HERE = Path(__file__).parent


def lines(verb):
    for path in sorted(HERE.glob("*/*.rules")):
        for line in path.read_text("utf-8").splitlines():
            call, _, expected = line.removeprefix("#:").rpartition("=>")
            if line.startswith(f"#: {verb}"):
                yield pytest.param(
                    path, shlex.split(call)[1:], expected.strip(), id=f"{path.stem}{call.rstrip()}"
                )


def loaded(path, flags):
    settings = dict(value.split("=") for value in values(flags, "--set"))
    return load(path, settings=settings, errata=values(flags, "--apply"))


def values(flags, wanted):
    return tuple(value for flag, value in zip(flags[::2], flags[1::2], strict=True) if flag == wanted)


def effort(flags):
    [level] = values(flags, "--effort") or ["normal"]
    return Effort(workers=0, engines=values(flags, "--engine") or ENGINES, scale=LEVELS[level])


def named(expected):
    parts = [word.partition(":") for word in expected.split() if word != "clean"]
    return [(kind, set(filter(None, names.split(",")))) for kind, _, names in parts]


def matches(wanted, finding):
    return finding.kind == wanted[0] and wanted[1] <= set(finding.rules)


@pytest.mark.parametrize(("path", "flags", "expected"), list(lines("finds")))
def test_finds(path, flags, expected):
    findings = check(loaded(path, flags).game, [], effort(flags)).findings
    assert [one for one in named(expected) if not any(matches(one, found) for found in findings)] == []
    assert "position" not in {finding.evidence for finding in findings}


@pytest.mark.parametrize(("path", "flags", "expected"), list(lines("check")))
def test_check(path, flags, expected):
    rules = loaded(path, flags)
    result = check(rules.game, list(rules.saved.values()), effort(flags))
    wanted = named(expected)
    kinds = {kind for kind, _ in wanted}
    findings = [finding for finding in result.findings if finding.kind != "dead" or "dead" in kinds]
    if path.parent.name == "verdicts":  # a rule may be in several pairs whose order matters
        assert findings and all(matches(*wanted, finding) for finding in findings)
    else:
        assert sorted((f.kind, sorted(f.rules)) for f in findings) == sorted(
            (k, sorted(r)) for k, r in wanted
        )
    assert {finding.evidence for finding in result.findings} <= {"played", "proved"}
    assert {entry.kind for entry in result.undecided} <= kinds & {"softlock"}
    assert result.exit_status == bool(kinds - {"dead", "unbounded"})


@pytest.mark.parametrize(("path", "flags", "expected"), list(lines("ask")))
def test_ask(path, flags, expected):
    try:
        question = typed(loaded(path, flags[1:]), flags[0], *values(flags[1:], "--given"))
        answer = ask(question, effort(flags[1:])).answer
    except RulesError:
        answer = "refused"
    assert answer in expected.split("|")


@pytest.mark.parametrize(("path", "flags", "expected"), list(lines("refuse")))
def test_refusal(path, flags, expected):
    with pytest.raises(RulesError) as refusal:
        check(loaded(path, flags).game, [], Effort(workers=0))
    assert [word for word in expected.split() if word not in str(refusal.value)] == []
