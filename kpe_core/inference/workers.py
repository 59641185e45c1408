"""How the cores are shared: threads within one call of a model, or a document for each of a few workers."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4  # About a quarter of a document's work holds Python's lock.
_WAITING_A_WORKER = 4
_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_worker = threading.local()


def cores() -> int:
    """``OMP_NUM_THREADS``, or else the cores that this process may use, within its container's quota."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(present, _quota(_CONTROL_GROUPS) or present)


@cache
def _quota(folder: Path) -> int | None:
    """The cores' worth of time that Linux allows. joblib can say too, but importing it adds 0.15 s to every start."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError):
            quota, period = " ".join((folder / file).read_text() for file in files).split()
            return math.ceil(int(quota) / int(period)) if quota.isdecimal() else None
    return None


def in_worker() -> bool:
    """Whether this thread is one of `on_workers`."""
    return hasattr(_worker, "threads")


def threads_a_call() -> int:
    """The threads that a model's call from this thread may use: all cores but those of the other workers."""
    return getattr(_worker, "threads", 0) or cores()


def on_workers(
    work: Callable[[Item], Result], items: Iterable[Item], *, alone: Callable[[Item], bool] = lambda _: False
) -> Iterator[Result]:
    """``map``, with a few items in hand at once. They are read in the caller's thread, while the workers work.

    An item that is to be `alone` gets all the cores, in the caller's thread; so do items too few to share out.
    """
    workers = min(cores(), _MOST_WORKERS)
    source, failure = until_failure(items)
    first = list(islice(source, 2 * workers if workers > 1 else 0))
    if workers == 1 or len(first) < 2 * workers:
        yield from map(work, chain(first, source))
    else:
        pool = ThreadPoolExecutor(workers, "worker", become_worker, (cores() - workers + 1,))
        try:
            yield from in_order(
                lambda item: pool.submit(copy_context().run, work, item), work, chain(first, source), alone, workers
            )
        finally:
            pool.shutdown(cancel_futures=True)
    if failure:
        raise failure[0]


def become_worker(threads: int) -> None:
    """Make this thread a worker, whose calls of a model use so many `threads`."""
    _worker.threads = threads


def in_order(
    submit: Callable[[Item], Future[Result]],
    work: Callable[[Item], Result],
    items: Iterable[Item],
    alone: Callable[[Item], bool],
    workers: int,
) -> Iterator[Result]:
    """`submit` the items to the `workers`, a few ahead. For one that is to be `alone`, wait and do the `work` here."""
    waiting: deque[Future[Result]] = deque()
    for item in items:
        apart = alone(item)
        while waiting and (apart or waiting[0].done() or len(waiting) >= _WAITING_A_WORKER * workers):
            yield waiting.popleft().result()
        if apart:
            yield work(item)
        else:
            waiting.append(submit(item))
    while waiting:
        yield waiting.popleft().result()


def until_failure(items: Iterable[Item]) -> tuple[Iterator[Item], list[Exception]]:
    """Input that breaks off must not lose the results of what came before."""
    failure: list[Exception] = []

    def read() -> Iterator[Item]:
        try:
            yield from items
        except Exception as error:
            failure.append(error)

    return read(), failure
