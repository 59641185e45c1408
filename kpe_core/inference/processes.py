"""A process for each core, for work that holds Python's lock so much that threads would wait for each other."""

import gc
import logging
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any

from kpe_core.errors import KpeError
from kpe_core.inference.workers import Item, Result, become_worker, cores, in_order, on_workers, until_failure
from kpe_core.notices import Notice, collecting, tell

FEWEST_ITEMS = 300  # Fewer do not repay the half second in which a process starts.
_MOST_PROCESSES = 8  # With more, reading and writing in the caller's process cannot keep up.
_ITEMS_A_CHUNK = 8
_IDLE_SECONDS = 20  # Then a process ends, so that none outlives a caller that was killed.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_work_of_this_process: Callable[[Any], Any]


@dataclass
class _ChunkResult:
    """The `results` of the items before any `error`."""

    results: list[Any] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    error: KpeError | None = None


def on_processes(
    load: Callable[[], Callable[[Item], Result]], items: Iterable[Item], *, alone: Callable[[Item], bool]
) -> Iterator[Result]:
    """As `on_workers`, to which it leaves a few items. `load` returns the work, and runs in every process."""
    work = load()  # Here first, so that a model is prepared, or refused, only once.
    source, failure = until_failure(items)
    first = list(islice(source, FEWEST_ITEMS if cores() > 1 else 0))
    if len(first) < FEWEST_ITEMS:
        yield from on_workers(work, chain(first, source), alone=alone)
    else:
        yield from _in_chunks(load, work, chain(first, source), alone)
    if failure:
        raise failure[0]


def _in_chunks(
    load: Callable[[], Callable[[Item], Result]],
    work: Callable[[Item], Result],
    items: Iterator[Item],
    alone: Callable[[Item], bool],
) -> Iterator[Result]:
    from loky import ProcessPoolExecutor  # Unlike Python's own, it does not run the caller's script again.

    processes = min(cores(), _MOST_PROCESSES)
    pool = ProcessPoolExecutor(processes, timeout=_IDLE_SECONDS, initializer=_start, initargs=(load,), env=_ONE_THREAD)
    chunks = iter(lambda: list(islice(items, _ITEMS_A_CHUNK)), [])
    submit = partial(pool.submit, _apply_in_process)
    try:
        for done in in_order(submit, partial(_apply, work), chunks, lambda chunk: any(map(alone, chunk)), processes):
            for notice in done.notices:
                tell(notice)
            yield from done.results
            if done.error:
                raise done.error
    except BrokenExecutor as error:
        raise KpeError(
            "A worker process was stopped, perhaps for lack of memory. Set OMP_NUM_THREADS to fewer cores, and run "
            "this again."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _start(load: Callable[[], Callable[[Any], Any]]) -> None:
    global _work_of_this_process
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the caller's to answer.
    logging.disable()  # The caller tells the notices.
    become_worker(threads=1)
    _work_of_this_process = load()
    gc.freeze()


def _apply_in_process(chunk: list[Any]) -> _ChunkResult:
    with collecting() as notices:
        done = _apply(_work_of_this_process, chunk)
    done.notices = notices
    return done


def _apply(work: Callable[[Any], Any], chunk: list[Any]) -> _ChunkResult:
    done = _ChunkResult()
    try:
        for item in chunk:
            done.results.append(work(item))
    except KpeError as error:
        done.error = error
    return done
