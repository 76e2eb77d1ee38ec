"""WebAssembly and Python play the same game."""

from random import Random

import pytest

import ruleslawyer
from inline import AT_FULL_SIZE, answered, checked, faults, game
from ruleslawyer.analysis.check import check
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.trace import SETUP, Turn
from ruleslawyer.execute.wasm import program, runtime
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.transfer import decoded, encoded, unpacked
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.schedule.effort import ENGINES, Effort
from ruleslawyer.search.guide import Guide
from ruleslawyer.stack import deep_stack

AWKWARD = {
    "a product past 64 bits": """
        state n: 0..3 = 0
        state rest: 0..6 = 0
        action grow when n < 3:
            n += 1
            rest = n * 4294967296 * 4294967296 * n % 7
        rule never_two: always rest != 2
    """,
    "a state past 64 bits": f"""
        state x: 1..{2**80} = 1
        action grow when x < {2**72}:
            x = x * 4096
        rule top: win when x == {2**72}
    """,
    "negative numbers beside none": """
        state a: -3..1? = none
        state b: -128..-126? = -128
        action set(v: -3..1?):
            a = v
        action pick:
            choose v in -128..-126?
            b = v
        action halve when a != none:
            a = (a - 1) / 2 + a % -2
        action slip when b == none:
            a += 1
        rule low: win when a == -3 and b == none
    """,
    "a set kept across a roll": """
        board Space = {1: {2, 3}, 2: {3, 4}, 4: {5}}
        state at: Space = 1
        state seen[Space]: 0..1 = 0
        action scout:
            for s in Space.neighbours[at]:
                roll r: 0..1
                seen[s] = r
                at = s
        action stride:
            let near = Space.neighbours[at]
            roll far: Space
            at = far
            choose to in near
            at = to
        rule all_seen: win when all(seen[s] == 1 for s in Space)
    """,
    "wide ranges": """
        state x: -4000000000..4000000000 = 0
        state n: 0..4 = 0
        action jump(up: bool) when n < 4:
            roll r: 1..2
            x += r * (1100000000 if up else -1100000000)
            n += 1
        rule far: win when x == -3300000000
    """,
    "types with holes": """
        type Space = 0..2, 7, 300..301
        const prize[Space] = {7: 2, 301: 3, else: 0}
        state at: Space = 0
        state got[Space]: 0..3 = 0
        action go(to: Space) when to != at and got[7] == 0:
            at = to
            got[to] = prize[to]
        action step:
            at += 1
        action peek when got[at + 1] == 0:
            select s in Space where s > at:
                highest prize[s] / 2
            at = s
        rule rich: win when got[7] + got[301] == 5
    """,
    "loops that never end": """
        state x: 0..3 = 0
        action spin when x == 1:
            while x > 0:
                x = 3 - x
        action gamble when x == 2:
            while x == 2:
                roll r: 2..3
                x = r
        action trap when x == 3:
            while x > 0:
                choose c in 1..2
                x = c
        action step when x < 3:
            x += 1
    """,
    "no actions": """
        state x: 0..3 = 0
        rule deal on setup:
            roll r: 1..3
            x = r
        rule three: win when x == 3
    """,
}
SEEN = ("dead", "violation", "stuck", "tie", "gap", "range")


class Pair:
    """One game in both back ends."""

    def __init__(self, rules):
        self.bench = bench = Bench(rules.game)
        self.machine = Machine(bench.compiled, Budget(100), 1, {"guide": bench.addition(Guide())})
        self.player, self.layout = self.machine.new(Player, 2000), bench.compiled.layout
        self.numbers = {mark: n for mark, n in bench.compiled.checks.items() if mark.kind in SEEN}

    def stand(self, world, position):
        registers = self.machine.registers
        self.player.stand(self.layout.pack(position, world.settings), 0)
        self.machine.write(registers.marks.address, bytes(self.bench.compiled.mark_count))
        world.marks.clear()

    def compare_marks(self, world):
        left = self.machine.registers.marks.read(self.bench.compiled.mark_count)
        assert {mark for mark, n in self.numbers.items() if left[n]} == self.numbers.keys() & world.marks

    def look(self, world, position):
        self.stand(world, position)
        status, registers = self.player.look(1), self.machine.registers
        moves = list(map(self.layout.move, registers.moves.read(registers.move_count)))
        assert (status, moves) == world.look(position)
        self.compare_marks(world)
        return moves

    def move(self, world, position, move, rng):
        self.stand(world, position)
        after = world.play(position, move, dice := Dice(rng))
        number, length, *script = encoded(self.layout, turn := Turn(move, tuple(dice.values)))
        assert bool(self.player.make(number, script, length)) == (after is not None), turn
        if after is not None:
            assert unpacked(self.machine, runtime.here) == (after, world.settings), turn
            assert decoded(self.layout, self.player.turns.read(self.player.length)) == [turn]
        self.compare_marks(world)
        return after

    def play(self, moves, longest):
        rng, made = Random(0), 0
        while made < moves:
            world, position = self.bench.any_world(rng)
            open_ = [SETUP]
            for _ in range(longest):
                made += 1
                action = rng.choice(sorted({move[0] for move in open_}))
                position = self.move(world, position, rng.choice([x for x in open_ if x[0] == action]), rng)
                if position is None or not (open_ := self.look(world, position)):
                    break


@pytest.mark.parametrize("name", ["mine", "choranat", "hidden-leaders", "joan-of-arc"])
def test_a_built_in_game_goes_the_same_move_by_move(name):
    with deep_stack():
        Pair(ruleslawyer.load(name)).play(500, 150)


@pytest.mark.parametrize("name", [name for name in AWKWARD if "64 bits" not in name and "never" not in name])
def test_an_awkward_game_goes_the_same_move_by_move(name):
    Pair(game(AWKWARD[name])).play(200, 12)


def test_a_move_that_never_ends_is_given_up_by_both():
    pair = Pair(game(AWKWARD["loops that never end"]))
    world = pair.bench.world(())
    for action in (0, 2):
        assert pair.move(world, (*world.game.blank[:-1], action + 1), (action, ()), Random(0)) is None


def verdicts(result):
    lines = {found.number: found.line and len(found.line.steps) for found in result.findings}
    return lines, [entry.number for entry in result.cleared], result.undecided, result.notes


@pytest.mark.parametrize("name", AWKWARD)
def test_playing_every_line_gives_the_same_verdicts(name):
    rules = game(AWKWARD[name])
    python, wasm = (
        check(rules.game, (), Effort(workers=0, engines=("exhaustive",), backend=backend))
        for backend in ("python", "wasm")
    )
    assert verdicts(wasm) == verdicts(python) and not wasm.undecided


@pytest.mark.parametrize("name", AWKWARD)
def test_a_search_reports_nothing_that_is_not_so(name):
    truth = checked(AWKWARD[name], ("exhaustive",))
    found = check(game(AWKWARD[name]).game, (), Effort(workers=0, engines=("search",), scale=0.01))
    assert set(faults(found)) <= set(faults(truth)) and not found.stopped


def test_no_name_from_a_file_gets_into_a_module(monkeypatch):
    sources, compiled = [], program.compiled
    monkeypatch.setattr(program, "compiled", lambda source: sources.append(source) or compiled(source))
    rules = game("""
        game "qqtitle ) (func"
        enum QqHero = qqida, qq渡し
        board QqSpace = {1: {2}, 2: {3}}
        die qqdie = 1..3
        option qqoption: bool
        reading qqreading = qqone, qqother
        const qqtable[QqHero] = {qqida: 1, else: 2}
        state qqstate[QqHero]: 0..9 = 0
        def qqdef(qqa: QqHero) = qqstate[qqa] + qqtable[qqa]
        ruling qqruling: 0..3
        card "qqcard"
        says "qqsays"
        rule qqcase: qqruling = 1 if qqoption or qqreading == qqone else QqSpace.distance(1, 3)
        event qqevent(qqb: QqHero):
            roll qqroll: qqdie
            qqstate[qqb] = qqroll
        rule qqtrigger on qqevent(qqc) when qqdef(qqc) > 2:
            qqstate[qqc] += qqruling
        action qqaction(qqd: QqHero):
            for qqe in QqHero unordered:
                do qqevent(qqe)
        rule qqwin: win when qqstate[qqida] == 3
        rule qqclaim: always all(qqdef(qqf) < 9 for qqf in QqHero)
        hint progress qqdef(qqida)
    """)
    Bench(rules.game).addition(Guide.to(rules.game, rules.game.won))
    assert len(sources) == 2 and not any("qq" in source.lower() for source in sources)


DOUBLING = f"""
    state x: 1..{2**80} = START
    state n: 0..12 = 0
    action double when n < 12:
        x = min(2 * x, {2**80})
        n += 1
    rule top: win when n == 12
    rule small: always x != START * 1024
"""


@pytest.mark.parametrize("engines", [ENGINES, AT_FULL_SIZE], ids=["all", "at full size"])
@pytest.mark.parametrize("start", [2**55, 2**65], ids=["outgrows", "starts too large"])
def test_numbers_too_large_for_webassembly_get_right_answers(start, engines):
    text = DOUBLING.replace("START", str(start))
    assert answered(text, "possible won", engines, 0.09).answer == "yes"
    assert answered(text, "possible x == 0", engines, 0.09).answer == "no"
    result = check(game(text).game, (), Effort(workers=0, engines=engines, scale=0.1))
    assert (faults(result), result.findings[0].evidence) == (["violation:small"], "played")
    assert "unwinnable" in [entry.kind for entry in result.cleared]


def test_a_long_line_from_a_start_that_cannot_be_packed_is_followed():
    text = DOUBLING.replace(" = START", "").replace("START", "1") + f"    assume x == {2**65}\n"
    assert answered(text, "possible won", AT_FULL_SIZE, 0.09).answer == "yes"


def test_a_game_that_does_not_compile_gets_right_answers(monkeypatch):
    def refuse(_):
        raise Unsupported

    text = AWKWARD["types with holes"]
    expected = checked(text, ("exhaustive",))
    monkeypatch.setattr(program, "compiled", refuse)
    assert verdicts(check(game(text).game, (), Effort(workers=0, backend="wasm"))) == verdicts(expected)
    assert answered(text, "possible won", AT_FULL_SIZE).answer == "yes"
