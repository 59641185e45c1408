"""Apply a function to documents: in order, on workers or Ray, with progress, and resuming from a store."""

import json
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Generic, Protocol, TypeVar, cast

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.errors import KpeError, Unavailable
from kpe_core.inference.processes import on_processes
from kpe_core.inference.workers import on_workers
from kpe_core.progress import Progress, silent
from kpe_core.storage.digests import digest

Value = TypeVar("Value")
Given = TypeVar("Given", bound=Document | Problem)

_LONG = 30_000  # Characters. A longer document gets all the cores, so that only one at a time takes its memory.


class ValueStore(Protocol):
    """Where finished values wait for a later run: the cache, or the journal beside an output."""

    def get(self, key: str) -> bytes | None: ...
    def put(self, key: str, content: bytes) -> None: ...


def text_key(document: Document) -> str:
    """Names a document by what a model reads of it, wherever it stands and whatever its id."""
    return digest([document.full_text, document.keep_all, document.tagged])


def document_key(document: Document) -> str:
    """The key of a value that depends on the text and its language alone."""
    return text_key(document) + document.language


def _as_json(value: object) -> bytes:
    return json.dumps(value).encode()


@dataclass(frozen=True, kw_only=True)
class CorpusTask(Generic[Value]):
    """Work on one document at a time, whose value depends on no other document.

    `load` returns the function to apply. It runs only if the store lacks a value, and on Ray once in each worker.
    `on_threads` gives each core a document, which pays if most of the work is outside Python's lock.
    `on_processes` gives each core a process instead, and needs a `load` that can be sent to another process.
    On Ray, each worker reserves a GPU if `device` names CUDA.
    `key`, `encode` and `decode` say how a value is stored.
    """

    load: Callable[[], Callable[[Document], Value]]
    stage: str = ""
    on_threads: bool = False
    on_processes: bool = False
    device: str | None = None
    key: Callable[[Document], str] = document_key
    encode: Callable[[Value], bytes] = _as_json
    decode: Callable[[bytes], Value] = json.loads


def run_corpus(
    task: CorpusTask[Value],
    items: Iterable[Given],
    *,
    store: ValueStore | None = None,
    ray: str | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[Given, Value | Problem]]:
    """Each item with its value, lazily and in order. Each new value is stored at once, so a stopped run resumes.

    A document that the task refuses gets a `Problem`, which is not stored. A reader's problem passes through.
    """
    total = len(items) if isinstance(items, Sized) else 0
    waiting: deque[tuple[Given, str, bytes | None]] = deque()

    def unfinished() -> Iterator[Document | None]:
        """For each item, the document to work on, or None if there is nothing to do."""
        for item in items:
            key = task.key(item) if store and isinstance(item, Document) else ""
            stored = store.get(key) if store and key else None
            waiting.append((item, key, stored))
            yield item if isinstance(item, Document) and stored is None else None

    progress(0, total, task.stage)
    with closing(_outcomes(task, unfinished(), ray)) as outcomes:  # Closing it stops the workers.
        for done, outcome in enumerate(outcomes, 1):
            item, key, stored = waiting.popleft()
            if isinstance(item, Problem):
                outcome = item
            elif stored is not None:
                outcome = task.decode(stored)
            elif store and not isinstance(outcome, Problem):
                store.put(key, task.encode(cast(Value, outcome)))
            yield item, cast(Value | Problem, outcome)
            progress(done, total, task.stage)


def _outcomes(
    task: CorpusTask[Value], documents: Iterator[Document | None], ray: str | None
) -> Generator[Value | Problem | None, None, None]:
    """One for each of `documents`. Nothing is loaded or started before the first that needs work."""
    for first in documents:
        if first is None:
            yield None
            continue
        remaining = chain([first], documents)
        load = partial(_load_attempt, task.load)
        to_send = (document and replace(document, origin=None) for document in remaining)
        if ray is not None:
            from kpe_core.corpus.on_ray import ray_map

            yield from (outcome for _, outcome in ray_map(ray, load, enumerate(to_send), device=task.device))
        elif task.on_processes:
            yield from on_processes(load, to_send, alone=_is_long)
        elif task.on_threads:
            yield from on_workers(load(), remaining, alone=_is_long)
        else:
            yield from map(load(), remaining)


def _load_attempt(
    load: Callable[[], Callable[[Document], Value]],
) -> Callable[[Document | None], Value | Problem | None]:
    return partial(_attempt, load())


def _attempt(work: Callable[[Document], Value], document: Document | None) -> Value | Problem | None:
    if document is None:
        return None
    try:
        return work(document)
    except Unavailable:
        raise
    except KpeError as refusal:
        return Problem(f"document {document.id}", str(refusal))


def _is_long(document: Document | None) -> bool:
    return document is not None and len(document.text) > _LONG
