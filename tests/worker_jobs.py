"""Jobs for the tests of the pool and the queue. A worker has to be able to import them."""

import os
import sys
import time
from functools import partial

from ruleslawyer.bench import Bench
from ruleslawyer.schedule.effort import Effort, Listener
from ruleslawyer.schedule.queue import Queue, Task


def run(game, jobs, timeout=600, tick=tuple):
    """Runs the jobs with one worker. Gives their results, the failures, and why it stopped."""

    class Ticker(Listener):
        def advanced(self, doing, share):
            tick()

    results = []
    queue = Queue(partial(Bench, game), Effort(timeout, 1, listener=Ticker()), results.append)
    for job in jobs:
        queue.add(0, Task("testing", 1, lambda job=job: job))
    stopped = queue.run()
    return results, queue.failures, stopped


def give(value, seconds, _):
    time.sleep(seconds)
    yield value


def give_and_hang(value, _):
    yield value
    time.sleep(600)


def die(*_):
    os._exit(9)


def fail(_):
    yield "before"
    raise MemoryError("too much")


def describe(bench):
    print("noise, as from a solver", flush=True)
    yield bench.game.title, "pytest" in sys.modules


def hang(_):
    time.sleep(600)


def hold_open(pipe, _):
    with open(pipe, "w") as held:
        print("working", file=held, flush=True)
        time.sleep(60)
        print("still here", file=held, flush=True)


def die_aloud(_):
    os.write(2, b"chatter\n" * 100_000 + b"out of \xff memory\n")
    os._exit(9)


def read_input(_):
    yield os.read(0, 1)


class Unloadable:
    def __reduce__(self):
        return __import__, ("no_such_solver",)
