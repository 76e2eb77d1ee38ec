"""`simulate`: from a plan to its figures. Start reading here."""

from functools import partial

from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.queue import Queue, Task
from ruleslawyer.simulation.figures import Simulation
from ruleslawyer.simulation.plan import Plan
from ruleslawyer.simulation.summing import summed
from ruleslawyer.simulation.table import Club, played
from ruleslawyer.simulation.tally import Tally
from ruleslawyer.stack import deep_stack

USUAL_PLAYS = 10_000
_TABLES = 4  # each has its own dice and its own share of the work, so the number of workers changes nothing
_PLAYING_WORK, _TRIAL_WORK = 12, 2  # for all tables together


@deep_stack()
def simulate(plan: Plan, effort: Effort, most: int = USUAL_PLAYS) -> Simulation:
    """Unless the plan says how many, it plays `most` games, or as many as the work allows."""
    tally, plays, so_far = Tally(), plan.plays or most, 0
    work = _PLAYING_WORK * effort.scale / _TABLES
    limits = float("inf") if plan.plays else work, _TRIAL_WORK * effort.scale / _TABLES

    def hear(more: Tally) -> None:
        nonlocal so_far
        so_far += more.plays
        for task in tasks:
            task.doing = f"{so_far:,} plays so far"

    def task(table: int) -> Task[Tally]:
        return Task(
            "playing", work, lambda: partial(played, table, len(range(table, plays, _TABLES)), *limits)
        )

    queue = Queue(partial(Club, plan), effort, tally.add, hear)
    tasks = [queue.add(table, task(table)) for table in range(min(plays, _TABLES))]
    stopped = queue.run()
    failures = (f"Some plays are missing because {failure}." for failure in dict.fromkeys(queue.failures))
    return summed(plan, tally, " ".join([stopped, *failures]).strip())
