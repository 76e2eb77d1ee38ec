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
LEADING = {"action_b_target", "roll_doom"}  # an erratum skips the move after these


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
        self.position = self.world.play(self.game.blank, SETUP, Dice(Random(0)))

    def before(self, action):
        """Plays from the deployment until the move is open, and then takes every unit off the board."""
        rng, deployed = Random(0), self.position
        while action not in self.open_actions():
            moves = self.world.look(self.position)[1]
            hasty = [move for move in moves if self.name_of(move) == "end_turn"] or moves
            self.position = (
                moves and self.world.play(self.position, rng.choice(hasty), Dice(rng))
            ) or deployed
        self.world.marks.clear()
        plain = {"at": None, "corrupted": False, "wounds": 0, "razed": False}
        cells = [cell for cell in self.game.cells if cell.variable.name in plain]
        return self.put(devil=7, escaped=0, **{cell.name: plain[cell.variable.name] for cell in cells})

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
        """Those of the move, and after a leading one those of the next."""
        self.world.play(self.position, self.move(action), Dice(Random(0)))
        for end in self.ends(action) if action in LEADING else ():
            self.world.play(end, self.world.moves(end)[0], Dice(Random(0)))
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


@pytest.mark.parametrize(("players", "turns"), [(2, 2), (1, 1)])
def test_a_round_follows_the_printed_order(players, turns):
    table = Table(players=players).play("hold_council")
    for player in range(1, turns + 1):
        assert table.holds(f"players_turn.p == player_{player}")
        table.play("end_turn")
    assert table.holds("devils_turn == first_action")
    table.before("rally_melee").put(at={"the_hero": 16, "militia_1": 2}, corrupted={"militia_1": True})
    table.play("rally_melee", so_that="hits[kill] == 1 and hits[push] + hits[Face.disrupted] == 0")
    table.play("roll_defence", so_that="hits[kill] == 0")
    for action in ("next_corrupted_unit", "action_d", "break_camp"):
        assert table.open_actions() == {action}
        table.play(action)
    assert table.open_actions() == {"hold_council"}


def test_a_gigantic_attack_corrupts_its_victim_and_heals_the_devil():
    table = Table(template_area_1="west").before("action_b_target")
    table.put(devil=3, devil_wounds=3, at=militia(14, 14, 14) | {"the_hero": 14}, wounds={"the_hero": 1})
    assert table.open_actions() == {"action_a"}
    table.play("action_a").play("allocate_gigantic_dice", so_that="allotted[14] == trample")
    table.play("resolve_gigantic_result").play("take_hit")
    assert table.holds("is_corrupted(the_hero) and at[the_hero] == 8 and devil_wounds == 2")


def test_pushed_units_go_round_the_template_and_the_seventh_starts_again():
    table = Table(players=1).before("action_b_target").put(devil=3, at=militia(*[14] * 8), devil_wounds=1)
    table.play("action_a").play("allocate_gigantic_dice", so_that="allotted[14] == trample")
    table.put(allotted={14: "push"}, at={"militia_8": None}, devil=1).play("resolve_gigantic_result")
    for _ in range(7):
        table.play("pushed_by_the_devil")
    for unit, area in militia(8, 17, 25, 24, 12, 5, 8).items():
        assert table.holds(f"at[{unit}] == {area}")
    assert table.play("follow_up").holds("devil == 7")
    assert table.open_actions() == {"trample_melee"}


@pytest.mark.parametrize(("reading", "hex"), [("north_first", 3), ("west_first", 6)])
def test_north_west_has_two_readings(reading, hex):
    table = Table(northwest=reading).before("death_gigantic").put(at=militia(5, 12))
    assert table.play("death_gigantic").holds(f"gigantic_attack.h == {hex}")


def test_the_rally_melee_leaves_the_last_word_to_the_players():
    table = Table().before("rally_melee").put(at=militia(16, 17))

    def targets():
        return {
            a for a in (16, 17) for end in table.ends("rally_melee") if table.holds(f"defence.a == {a}", end)
        }

    assert targets() == {16, 17} and not table.faults("rally_melee")
    table.put(at={"militia_1": None, "the_hero": 16})
    assert targets() == {16}


@pytest.mark.parametrize(("corrupted", "rally"), [(False, Fraction(2, 5)), (True, Fraction(1, 3))])
def test_the_doom_die_is_rolled_again_only_while_nobody_is_corrupted(corrupted, rally):
    table = Table().before("roll_doom").put(at=militia(2), corrupted={"militia_1": corrupted})
    run = table.world.outcomes(table.position, table.move("roll_doom"), Budget(1000))
    odds = outcome_odds(run.graph, run.root, run.graph.outcomes)
    assert sum(odds.values()) == 1
    assert sum(chance for end, chance in odds.items() if table.holds("doom == rally_melee", end)) == rally


def marching_from(area, *enemies):
    marcher = {"corrupted_units_act.u": "militia_1", "corrupted": {"militia_1": True}}
    return marcher | {"devil": 9, "at": militia(area, *enemies)}


HIT = {"casualties.attacker": "the_devil", "hits": {"kill": 1, "disrupted": 0, "push": 0}}
FAULTS = [
    ("tie action_b_melee", "action_b_melee", {"at": militia(16, 17)}),
    ("tie action_b_placement", "action_b_placement", {"action_b.targeted": 5, "at": militia(5)}),
    ("gap action_b_placement", "action_b_target", {"at": militia(4, 1, 1)}),
    # Of 12-5-8-7, 12-14-8-7 and 12-14-17-7, only the last meets an enemy.
    ("tie action_d", "action_d", marching_from(12, 17)),
    ("gap marches", "action_d", marching_from(24) | {"devil": 7}),
    ("gap follows_template", "pushed_by_the_devil", {"casualties.a": 5, "units_pushed": 0, "at": militia(5)}),
    (
        "contradiction follows_template",
        "pushed_by_the_devil",
        {"casualties.a": 12, "units_pushed": 0, "at": {"the_hero": 12, "the_mounted_hero": 5}},
    ),
    (
        "gap place_corrupted_unit",
        "take_hit",
        HIT | {"casualties.a": 14, "devil": 12, "devil_wounds": 1, "at": militia(14, 14, 16, 24)},
    ),
    ("range soul_siphoning", "take_hit", HIT | {"casualties.a": 16, "at": militia(16)}),
    (
        "gap gabriel_descends",
        "hold_council",
        {"round": 3, "devil": 9, "at": militia(24), "corrupted": {"militia_1": True}},
    ),
    ("gap rally_melee", "roll_doom", {"at": militia(1)}),
    ("gap death_gigantic", "roll_doom", {"at": militia(1)}),
    ("gap disrupted_kill", "roll_doom", {}),
]


@pytest.mark.parametrize(("fault", "action", "position"), FAULTS, ids=[fault for fault, *_ in FAULTS])
def test_a_fault_shows_as_printed_and_its_erratum_mends_it(fault, action, position):
    assert fault in Table().before(action).put(**position).faults(action)
    assert any(mends(erratum, fault) for erratum in compiled(())[0].errata)
    assert not Table(errata=("all",)).before(action).put(**position).faults(action)


def mends(erratum, fault):
    kind, rule = fault.replace("contradiction follows_template", "contradiction push_template").split()
    return any(mended[0] == kind and rule in mended for mended in erratum.mends)


@pytest.mark.parametrize("enemies", [(), (8, 17)], ids=["all free", "none free"])
def test_the_players_pick_the_path_when_all_or_none_are_free(enemies):
    table = Table().before("action_d").put(**marching_from(12, *enemies))
    assert len(table.ends("action_d")) == 2
    assert not table.faults("action_d")


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"difficulty": "medium"}, code.WON),
        ({"difficulty": "medium", "army_destroyed": "none_alive"}, code.PLAYING),
        ({"difficulty": "hard"}, code.STOPPED),
        ({"difficulty": "hard", "errata": ("all",)}, code.LOST),
    ],
)
def test_the_last_unholy_unit_escapes(settings, status):
    table = Table(**settings).before("action_d").put(**marching_from(7), devil_wounds=14)
    assert table.world.status(table.play("action_c").position) == status


def test_either_player_may_order_gabriel_but_only_once_in_an_area():
    table = Table().before("hold_council").put(round=3)
    table.play("hold_council", so_that="at[archangel_gabriel] == 24")
    assert "interrupt" in table.open_actions()
    table.play("give_order", 24).play("hold_position").play("end_turn")
    assert table.open_actions() == {"end_turn"}


def test_with_all_errata_random_plays_meet_no_fault():
    rng = Random(1)
    for players in (1, 2) * 4:
        table = Table(errata=("all",), players=players)
        position = table.world.play(table.game.blank, SETUP, Dice(rng))
        while moves := table.world.look(position)[1]:
            position = table.world.play(position, rng.choice(moves), Dice(rng))
            assert all(table.world.holds(fact, position) for fact in table.game.invariants)
        assert table.world.status(position) in (code.WON, code.LOST)
        assert not table.noted_faults()
