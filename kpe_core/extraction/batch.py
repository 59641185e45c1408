"""One result a document, here or on Ray. Each document is ranked alone, so no neighbour changes its phrases."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar, cast

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Item, Problem
from kpe_core.encoders.devices import pick_device
from kpe_core.errors import KpeError, Unavailable
from kpe_core.extraction.record import DocumentResult, ExtractionRecord, record_of
from kpe_core.extraction.result import extraction_of
from kpe_core.inference.workers import on_workers
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import NO_CONFIDENCE, Selection
from kpe_core.text.words import words_of

Outcome = ExtractionRecord | Problem
Given = TypeVar("Given")
Made = TypeVar("Made")

_LONG = 30_000  # Characters.


@dataclass(frozen=True, kw_only=True)
class ExtractionRequest:
    """All that decides a document's result, in a form that can be sent to a worker."""

    method: str = methods.DEFAULT
    encoder: str | None = None
    layers: Mapping[int, float] | None = None
    device: str | None = None
    selection: Selection = field(default_factory=Selection)
    precision: str | None = None

    def portable(self) -> "ExtractionRequest":
        """With folders in full, for a process that has another working directory."""
        folder, encoder = methods.checkpoint_folder(self.method), self.encoder
        return replace(
            self,
            method=str(folder.resolve()) if folder and self.method not in methods.METHODS else self.method,
            encoder=str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder,
        )

    def ranker(self) -> Ranker:
        """The one loaded copy of the method."""
        return methods.load_ranker(
            self.method, encoder=self.encoder, layers=self.layers, device=self.device, precision=self.precision
        )

    def check(self) -> None:
        """Refuse once what would be refused for each document."""
        if self.selection.min_confidence and not methods.has_confidence(self.method):
            raise KpeError(NO_CONFIDENCE)

    def load(self) -> Callable[[Item], Outcome]:
        """Load the method, and return what extracts with it."""
        ranker = self.ranker()
        self.check()
        return partial(extract_one, ranker, self)

    def each(self, work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
        """``map``. HyperMatch's work on the CPU is mostly outside Python's lock, so there it gets a worker a core."""
        if not methods.is_hypermatch(self.method) or pick_device(self.device) != "cpu":
            return map(work, items)
        return on_workers(work, items, alone=is_long)


def is_long(item: object) -> bool:
    """Whether this is a document that has all the cores, so that only one at a time takes its memory."""
    return isinstance(item, Document) and len(item.text) > _LONG


def extract_one(ranker: Ranker, settings: ExtractionRequest, item: Item) -> Outcome:
    """A document's record. One that the method refuses becomes a problem, and a problem stays one."""
    if not isinstance(item, Document):
        return item
    try:
        extraction = extraction_of(ranker.rank(words_of(item)), settings.selection, settings.method, settings.encoder)
    except Unavailable:
        raise
    except KpeError as error:
        return Problem(f"document {item.id}", str(error))
    return record_of(item, extraction)


def paired(
    items: Iterable[Item], extract: Callable[[Iterable[Item]], Iterable[Outcome]]
) -> Iterator[DocumentResult | Problem]:
    """Each record with its document, which waits here meanwhile. It keeps its text only if it has its whole row."""
    waiting: deque[Item] = deque()

    def sent() -> Iterator[Item]:
        for item in items:
            if isinstance(item, Problem):
                waiting.append(item)
                yield item
            else:
                waiting.append(item if item.origin else replace(item, text="", tagged=None, columns={}))
                yield replace(item, origin=None)

    for outcome in extract(sent()):
        item = waiting.popleft()
        if isinstance(outcome, Problem):
            yield outcome
        else:  # Version 0.1's journals name no language.
            document = cast(Document, item)
            yield document, {**outcome, "language": outcome.get("language") or document.language or "en"}


def extract_all(items: Iterable[Item], settings: ExtractionRequest, ray: str | None = None) -> Iterator[Outcome]:
    """The outcome of each item, in order. The method is not loaded until there is a document for it."""
    if ray is not None:
        from kpe_core.corpus.on_ray import ray_map

        on_gpus = (settings.device or os.environ.get("KPE_DEVICE", "")).startswith("cuda")
        keyed = ((item.id if isinstance(item, Document) else item.where, item) for item in items)
        yield from (outcome for _, outcome in ray_map(ray, settings.load, keyed, gpus=on_gpus))
        return
    waiting = iter(items)
    for item in waiting:
        if isinstance(item, Document):
            yield from settings.each(settings.load(), chain([item], waiting))
        else:
            yield item
