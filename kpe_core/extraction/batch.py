"""One result a document, here or on Ray. Each document is ranked alone, so no neighbour changes its phrases."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Item, Problem
from kpe_core.extraction.extractor import extraction_of
from kpe_core.extraction.record import Record, Result, record_of
from kpe_core.rankers.methods import DEFAULT, has_confidence, load_ranker
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import NO_CONFIDENCE, Selection
from kpe_core.runtime.errors import KpeError
from kpe_core.text.words import words_of

Outcome = Record | Problem


@dataclass(frozen=True, kw_only=True)
class BatchSettings:
    """All that decides a document's result, in a form that can be sent to a worker."""

    method: str = DEFAULT
    encoder: str | None = None
    layers: Mapping[int, float] | None = None
    device: str | None = None
    selection: Selection = field(default_factory=Selection)

    def load(self) -> Callable[[Item], Outcome]:
        """Load the method, and return what extracts with it."""
        ranker = load_ranker(self.method, encoder=self.encoder, layers=self.layers, device=self.device)
        if self.selection.min_confidence and not has_confidence(self.method):
            raise KpeError(NO_CONFIDENCE)  # Once, and not for each document.
        return partial(extract_one, ranker, self.selection)


def extract_one(ranker: Ranker, selection: Selection, item: Item) -> Outcome:
    """A document's record. One that the method refuses becomes a problem, and a problem stays one."""
    if not isinstance(item, Document):
        return item
    try:
        extraction = extraction_of(ranker.rank(words_of(item)), selection)
    except KpeError as error:
        return Problem(f"document {item.id}", str(error))
    return record_of(item, extraction)


def paired(items: Iterable[Item], extract: Callable[[Iterable[Item]], Iterable[Outcome]]) -> Iterator[Result | Problem]:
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
        yield outcome if isinstance(outcome, Problem) else (cast(Document, item), outcome)


def extract_all(items: Iterable[Item], settings: BatchSettings, ray: str | None = None) -> Iterator[Outcome]:
    """The outcome of each item, in order. The method is not loaded until there is a document for it."""
    if ray is not None:
        from kpe_core.runtime.distributed import ray_map

        keyed = ((item.id if isinstance(item, Document) else item.where, item) for item in items)
        yield from (outcome for _, outcome in ray_map(ray, settings.load, keyed))
        return
    extract = None
    for item in items:
        if isinstance(item, Problem):
            yield item
        else:
            extract = extract or settings.load()
            yield extract(item)
