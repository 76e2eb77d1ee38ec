"""The order of tasks, and what a stop leaves."""

import time
from functools import partial

import pytest

import worker_jobs
from inline import game
from ruleslawyer.bench import Bench
from ruleslawyer.schedule.effort import Effort, Listener
from ruleslawyer.schedule.queue import INTERRUPTED, OUT_OF_TIME, Queue, Task


class Run:
    def __init__(self, heard=lambda _: None, **effort):
        self.accepted, self.made = [], []
        self.effort, bench = Effort(**{"workers": 0} | effort), partial(Bench, game("state x: bool\n").game)
        self.queue = Queue(bench, self.effort, self.accepted.append, heard)

    def add(self, name, rank=0, work=1, seconds=0, **more):
        def make():
            self.made.append((name, list(self.accepted)))
            return partial(worker_jobs.give, name, seconds)

        return self.queue.add(rank, Task(name, work, make, **more))


def test_the_lowest_rank_starts_first_and_the_least_work_counts_first():
    run = Run()
    for name, rank, work in [("c", 3, 1), ("a", 1, 5), ("b", 2, 2), ("d", 3, 1)]:
        run.add(name, rank, work)
    assert run.queue.run() == ""
    assert [name for name, _ in run.made] == ["a", "b", "c", "d"]
    assert (run.accepted, run.effort.spent) == (["c", "d", "b", "a"], 9)


@pytest.mark.parametrize("workers", [0, 1, 3])
def test_a_task_is_made_from_the_same_results_however_long_the_others_take(workers):
    run = Run(workers=workers)
    slow = run.add("slow", work=1, seconds=0.6 if workers == 3 else 0)
    run.add("quick", work=5)
    run.add("next", rank=-1, after=[slow])
    run.queue.run()
    assert (run.accepted, dict(run.made)["next"]) == (["slow", "next", "quick"], ["slow"])


def test_a_moot_task_is_not_made_and_holds_nothing_up():
    run = Run()
    moot = run.add("moot", is_needed=lambda: False)
    empty = run.queue.add(0, Task("empty", 1, lambda: None))
    run.add("last", after=[moot, empty])
    run.queue.run()
    assert (run.made, run.accepted, run.effort.spent) == ([("last", [])], ["last"], 1)


@pytest.mark.parametrize(("workers", "seconds"), [(0, 600), (1, 600), (1, 0)])
def test_a_task_that_turns_moot_is_neither_awaited_nor_counted(workers, seconds):
    run = Run(workers=workers, timeout=30)
    run.add("answer")
    run.add("moot", work=2, seconds=seconds, is_needed=lambda: not run.accepted)
    assert (run.queue.run(), run.accepted) == ("", ["answer"])


def test_a_task_may_be_added_during_the_run():
    run = Run(lambda result: result == "first" and run.add("second"))
    run.add("first")
    run.queue.run()
    assert run.accepted == ["first", "second"]


def test_a_timeout_keeps_what_has_arrived_and_says_so():
    def heard(result):
        if result == "early":
            run.effort.timeout = 0

    run = Run(heard, workers=1)
    run.add("ahead of its turn", work=9)
    hanging = run.queue.add(1, Task("hanging", 1, lambda: partial(worker_jobs.give_and_hang, "early")))
    run.add("never", after=[hanging])
    started = time.monotonic()
    assert run.queue.run() == OUT_OF_TIME
    assert run.accepted == ["early", "ahead of its turn"] and time.monotonic() - started < 60


def test_a_listener_that_ends_the_run_keeps_the_result_that_it_heard():
    def heard(_):
        raise KeyboardInterrupt

    run = Run(heard)
    run.add("first")
    run.add("second")
    assert (run.queue.run(), run.accepted) == (INTERRUPTED, ["first"])


def test_progress_names_the_task_and_only_goes_up():
    told = []

    class Hearer(Listener):
        def advanced(self, doing, share):
            told.append((doing, share))

        def paused(self):
            told.append(("paused", 1))

    run = Run(listener=Hearer())
    run.add("moot", is_needed=lambda: False)
    run.add("b", work=3, after=[run.add("a")])
    run.queue.run()
    assert list(dict.fromkeys(told)) == [("a", 0), ("b", 0.25), ("paused", 1)]
