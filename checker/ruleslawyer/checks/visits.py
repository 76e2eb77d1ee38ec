"""Playing to the deep situations that the hints name."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.checks.playtest import Tester
from ruleslawyer.checks.verdicts import Learnt, Verdict
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Trace
from ruleslawyer.model.code import PLAYING
from ruleslawyer.model.game import Hint, Position
from ruleslawyer.model.parts import Check
from ruleslawyer.parameters.venues import settings_allowing
from ruleslawyer.search.detours import without_detours
from ruleslawyer.search.guides import forgiving, guide_to
from ruleslawyer.search.seek import after_setup, seek
from ruleslawyer.search.successors import Stepper

_VISITING_WORK = 800_000
_ROAMING_WORK = 40_000
_WORK_OF_A_TRY = 2000


def _meeting(world: World, hint: Hint) -> Callable[[Position], bool]:
    """A game that is over is no soft-lock, however hopeless."""
    meets = forgiving(world, hint.expr, False)
    if hint.kind == "hopeless":
        return lambda position: meets(position) and world.status(position) == PLAYING
    return meets


def line_to(bench: Bench, hint: Hint, tester: Tester, effort: float) -> Trace | None:
    """A play to a position that meets the hint's condition, under any settings that allow one."""
    game, setups, rng = bench.game, bench.setups, tester.rng
    own, winning = [hint.by] if hint.by else [], [one.expr for one in game.hinted("progress")]
    steering = [own, own + winning] if own else [winning, []]  # what lies deep often lies on the way to a win
    left = work = effort * _VISITING_WORK / game.weight
    worlds = map(bench.world, settings_allowing(setups, bench.system().holds(hint.expr), rng))
    starts = ((world, start) for world in worlds if (start := bench.start(world)) is not None)
    # The situation may need a reading that its condition does not name, so the first tries are short.
    for number, (progress, (world, start)) in enumerate(zip(cycle(steering), starts)):
        stepper = Stepper(world, rng, partial(tester.watcher, world))
        guide = guide_to(setups, world, hint.expr, _meeting(world, hint), progress)
        roots, share = partial(after_setup, stepper, setups, start), work * (0.7 if progress else 0.3)
        if found := seek(stepper, roots, guide, min(left, share), rng, 1 + number // 2).found:
            return without_detours(world, found.line(world.settings), guide.is_goal)
        if (left := left - stepper.work - _WORK_OF_A_TRY) <= 0:
            break
    return None


def visit(
    checks: Sequence[Check], known: Sequence[Check], number: int, effort: float, bench: Bench
) -> Iterator[Verdict | Learnt]:
    """Reaches the situation of one `hint visit`, tries every move there, and roams on."""
    tester = Tester(bench, checks, known, Random(f"{number} {effort}"))
    line = line_to(bench, bench.game.hinted("visit")[number], tester, effort)
    yield from tester.drain()
    if line:
        yield Learnt(visits=(line,), reached=(number,))
        tester.try_every_move(*tester.walk(line)[-1])
        tester.roamer.roam(lambda: None, effort * _ROAMING_WORK / bench.game.weight**0.7)
        yield from tester.drain()
