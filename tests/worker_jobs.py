"""Jobs for test_workers.py. A worker has to be able to import them."""

import os
import sys
import time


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
