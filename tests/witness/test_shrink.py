"""Making a trace short."""

from inline import game
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.trace import SETUP, Trace, Turn
from ruleslawyer.model import code as c
from ruleslawyer.witness.shrink import shrunk
from search_games import POST


def test_detours_are_left_out():
    bench = Bench(game(POST).game)
    world = bench.world(())
    lift, drop = Turn((1, (0, 4))), Turn((2, (0, 4)))
    walk = [Turn((0, (0, space))) for space in range(21, 29)]
    dawdle = [Turn((0, (1, 19))), Turn((0, (1, 20)))]
    line = Trace(world.settings, world.game.blank, (Turn(SETUP), *dawdle, *walk, lift, drop, lift))
    [bag] = [n for n, cell in enumerate(world.game.cells) if cell.name == "bag[ann]"]
    short = shrunk(bench, line, lambda position: position[bag] == 4)
    assert short.turns == (Turn(SETUP), *walk, lift)
    assert world.status(end_of(world, short)) == c.PLAYING
