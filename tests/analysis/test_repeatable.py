"""What a check finds rests on the effort alone."""

from inline import faults, game
from large_games import VAULT
from ruleslawyer.analysis.check import check
from ruleslawyer.schedule.effort import Effort


def test_the_number_of_workers_changes_nothing():
    rules = game(VAULT + 'option rich: bool\nask far: possible at == 9 and rich expect "depends"\n')
    saved = list(rules.saved.values())
    alone, *others = (check(rules.game, saved, Effort(600, workers, scale=0.02)) for workers in (0, 1, 3))
    assert faults(alone) == ["contradiction:bridge:lit", "softlock:drop_key"]
    assert "too many" in " ".join(entry.reason for entry in alone.undecided).lower()
    assert [other.to_json() for other in others] == [alone.to_json()] * 2
