"""Joan of Arc, move by move on the stand-in map. Areas and hexes are numbered as in its two board files."""

from fractions import Fraction
from functools import cache
from random import Random

import pytest

from ruleslawyer.budget import Budget
from ruleslawyer.errors import Span
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.program import Program
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP
from ruleslawyer.explore.odds import outcome_odds
from ruleslawyer.front.loader import read_game
from ruleslawyer.front.questions import pinned, typed_condition
from ruleslawyer.model import code

NO_FAULTS = {"dead", "overridden", "unbounded"}


@cache
def compiled(errata):
    game, names = read_game("joan-of-arc", errata)
    return game, names, Program(game)


def value_of(cell, written):
    labels = cell.type.sort.labels
    return labels.index(written) if isinstance(written, str) else written


class Table:
    """A position of the two-player game. Parameters that are not given take their first value."""

    def __init__(self, errata=(), **settings):
        self.game, self.names, program = compiled(errata)
        pins = pinned(self.game, {"players": 2, **settings}, Span("test")).pins
        cells = enumerate(self.game.parameter_cells)
        self.world = World(program, tuple(pins.get(n, cell.type.values[0]) for n, cell in cells))
        self.position = self.game.blank
        self.put(phase="devils_turn", devil=7)

    def put(self, **values):
        """Sets states by name; a table is given as a dict."""
        written = {}
        for name, value in values.items():
            rows = value.items() if isinstance(value, dict) else [(None, value)]
            written |= {name if key is None else f"{name}[{key}]": entry for key, entry in rows}
        numbers = {cell.name: n for n, cell in enumerate(self.game.cells)}
        position = list(self.position)
        for name, value in written.items():
            position[numbers[name]] = value_of(self.game.cells[numbers[name]], value)
        self.position = tuple(position)
        return self

    def holds(self, condition, position=None):
        test = self.world.function(typed_condition(self.names, "test", condition))
        return test(position or self.position)

    def name_of(self, move):
        return self.game.sites[self.game.actions[move[0]].site].rules[0]

    def open_actions(self):
        return {self.name_of(move) for move in self.world.moves(self.position)}

    def move(self, action, *arguments):
        moves = self.world.moves(self.position)
        return next(m for m in moves if self.name_of(m) == action and m[1][: len(arguments)] == arguments)

    def ends(self, action, *arguments):
        return self.world.outcomes(self.position, self.move(action, *arguments), Budget(100_000)).ends

    def play(self, action, *arguments, so_that="true"):
        """Makes the move, with the dice and choices that lead to `so_that`."""
        self.position = next(end for end in self.ends(action, *arguments) if self.holds(so_that, end))
        return self

    def noted_faults(self):
        marks = (mark for mark in self.world.marks if mark.kind not in NO_FAULTS)
        return {f"{mark.kind} {self.game.sites[mark.site].rules[0]}" for mark in marks}

    def faults(self, action):
        self.world.play(self.position, self.move(action), Dice(Random(0)))
        return self.noted_faults()


def militia(*areas):
    return {f"militia_{n}": area for n, area in enumerate(areas, 1)}


def test_the_deployment_has_576_forms_with_each_army_in_its_own_colour():
    table = Table()
    deployments = table.world.outcomes(table.game.blank, SETUP, Budget(100_000)).ends
    assert len(deployments) == 576
    for table.position in Random(1).sample(deployments, 10):
        assert table.holds("all(Area.blue[at[u]] for u in army[player_1])")
        assert table.holds("all(Area.red[at[u]] for u in army[player_2])")
        assert table.holds("count(loyal(u) for u in Unit) == 21 and devil == 7")
        table.world.check_claims(table.position)
    assert not table.noted_faults()


@pytest.mark.parametrize(
    ("start", "legal"),
    [
        ({"at": militia(2, 2, 2, 2)}, True),
        ({"at": militia(2, 2, 2, 2, 3), "corrupted": {"militia_5": True}}, True),
        ({"at": militia(2, 2, 2, 2) | {"the_hero": 2}}, False),
        ({"at": militia(14)}, False),
        ({"at": {"the_hero": 2, "the_mounted_hero": 2}}, False),
        ({"at": militia(2, 2), "corrupted": {"militia_1": True}}, False),
        ({"at": {"archangel_gabriel": 2}, "round": 2}, False),
    ],
)
def test_any_position_means_any_legal_one(start, legal):
    table = Table(opening="any_devils_turn").put(**start)
    assert table.world.allows(table.position) == legal


@pytest.mark.parametrize(("players", "turns"), [(2, 2), (1, 1)])
def test_a_round_follows_the_printed_order(players, turns):
    table = Table(players=players).put(phase="council").play("hold_council")
    for action in ["end_turn"] * turns + [
        "devil_rests",
        "end_devils_turn",
        "end_corrupted_turn",
        "break_camp",
    ]:
        assert table.open_actions() == {action}
        table.play(action)
    assert table.holds("round == 2 and phase == council")


def test_a_gigantic_attack_corrupts_its_victim_and_heals_the_devil():
    table = Table(template_area_1="west").put(
        devil=3, devil_wounds=3, at=militia(14, 14, 14) | {"the_hero": 14}
    )
    assert table.open_actions() == {"action_a"}
    table.put(wounds={"the_hero": 1}).play("action_a")
    table.play("allocate_gigantic_dice", so_that="allotted[14] == trample").play("resolve_gigantic_result")
    table.play("devil_hits").play("place_corrupted_unit")
    assert table.holds("is_corrupted(the_hero) and at[the_hero] == 8 and devil_wounds == 2")


def test_pushed_units_go_round_the_template_and_the_seventh_starts_again():
    table = Table(players=1).put(devil=1, at=militia(*[14] * 7), stormed=7, stage="resolving", trampled=True)
    table.put(attacker="the_devil", allotted={14: "push"}).play("resolve_gigantic_result")
    for _ in range(7):
        table.play("devil_pushes")
    for unit, area in militia(8, 17, 25, 24, 12, 5, 8).items():
        assert table.holds(f"at[{unit}] == {area}")
    assert table.play("follow_up").holds("devil == 7")
    assert table.open_actions() == {"trample_melee"}


@pytest.mark.parametrize(("reading", "hex"), [("north_first", 3), ("west_first", 6)])
def test_north_west_has_two_readings(reading, hex):
    table = Table(northwest=reading).put(step="on_death", at=militia(5, 12))
    assert table.play("death_gigantic").holds(f"stormed == {hex}")


def test_the_rally_melee_leaves_the_last_word_to_the_players():
    table = Table().put(step="on_rally", at=militia(16, 17))
    assert not table.faults("rally_melee")
    table.play("rally_melee", so_that="target == 17")
    table.put(step="on_rally", stage="no_attack", at={"militia_1": None, "the_hero": 16})
    assert all(table.holds("target == 16", end) for end in table.ends("rally_melee"))


@pytest.mark.parametrize(("corrupted", "rally"), [(False, Fraction(2, 5)), (True, Fraction(1, 3))])
def test_the_doom_die_is_rolled_again_only_while_nobody_is_corrupted(corrupted, rally):
    table = Table().put(step="doom_roll", at=militia(2), corrupted={"militia_1": corrupted})
    run = table.world.outcomes(table.position, table.move("roll_doom"), Budget(1000))
    odds = outcome_odds(run.graph, run.root, run.graph.outcomes)
    assert sum(odds.values()) == 1
    assert sum(chance for end, chance in odds.items() if table.holds("step == on_rally", end)) == rally


PUSH = {"stage": "resolving", "attacker": "the_devil", "pushes": 1}
MARCH = {"phase": "corrupted_turn", "marcher": "militia_1", "duty": {"militia_1": "activated"}}
FAULTS = [
    ("tie action_b_melee", "action_b_melee", {"step": "striking", "at": militia(16, 17)}),
    ("tie action_b_placement", "action_b_placement", {"step": "placing", "targeted": 5, "at": militia(5)}),
    ("gap action_b_placement", "action_b_placement", {"step": "placing", "targeted": 4, "at": militia(4, 1)}),
    # Of 12-5-8-7, 12-14-8-7 and 12-14-17-7, only the last meets an enemy.
    (
        "tie action_d",
        "action_d",
        MARCH | {"devil": 9, "at": militia(12, 17), "corrupted": {"militia_1": True}},
    ),
    ("gap follows_template", "devil_pushes", PUSH | {"target": 5, "at": militia(5)}),
    (
        "contradiction follows_template",
        "devil_pushes",
        PUSH | {"target": 12, "at": {"the_hero": 12, "the_mounted_hero": 5}},
    ),
    (
        "gap place_corrupted_unit",
        "place_corrupted_unit",
        {"devil": 12, "fallen": "the_hero", "at": militia(14, 16, 24)},
    ),
    (
        "gap gabriel_descends",
        "hold_council",
        {"phase": "council", "round": 3, "devil": 9, "at": militia(24), "corrupted": {"militia_1": True}},
    ),
]


@pytest.mark.parametrize(("fault", "action", "position"), FAULTS, ids=[fault for fault, *_ in FAULTS])
def test_a_fault_shows_as_printed_and_its_erratum_mends_it(fault, action, position):
    assert Table().put(**position).faults(action) == {fault}
    [erratum] = [e for e in compiled(())[0].errata if mends(e, fault)]
    assert not Table(errata=(erratum.name,)).put(**position).faults(action)


def mends(erratum, fault):
    kind, rule = fault.replace("contradiction follows_template", "contradiction push_template").split()
    return any(mended[0] == kind and rule in mended for mended in erratum.mends)


@pytest.mark.parametrize("enemies", [(), (8, 17)], ids=["all free", "none free"])
def test_the_players_pick_the_path_when_all_or_none_are_free(enemies):
    table = Table().put(**MARCH, devil=9, at=militia(12, *enemies), corrupted={"militia_1": True})
    assert len(table.ends("action_d")) == 2
    assert not table.faults("action_d")


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"difficulty": "medium"}, code.WON),
        ({"difficulty": "medium", "army_destroyed": "none_alive"}, code.PLAYING),
        ({"difficulty": "hard"}, code.STOPPED),
        ({"difficulty": "hard", "errata": ("escape_comes_first",)}, code.LOST),
    ],
)
def test_the_last_unholy_unit_escapes(settings, status):
    table = Table(**settings).put(**MARCH, devil_wounds=14, at=militia(7), corrupted={"militia_1": True})
    assert table.world.status(table.play("action_c").position) == status


def test_either_player_may_order_gabriel_but_only_once_in_an_area():
    table = Table().put(phase="council", round=3).play("hold_council", so_that="at[archangel_gabriel] == 24")
    assert "interrupt" in table.open_actions()
    table.play("give_order", 24).play("hold_position").play("end_turn")
    assert table.open_actions() == {"end_turn"}


def test_with_all_errata_random_plays_meet_no_fault():
    rng = Random(1)
    for players in (1, 2) * 10:
        table = Table(errata=("all",), players=players)
        position = table.world.play(table.game.blank, SETUP, Dice(rng))
        while moves := table.world.look(position)[1]:
            position = table.world.play(position, rng.choice(moves), Dice(rng))
        assert table.world.status(position) in (code.WON, code.LOST)
        assert not table.noted_faults()
