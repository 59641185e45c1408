"""Where a collection's records come from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.collection.request import MOST_DOCUMENTS
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import are_named_corpora
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import STANDARD_INPUT, load_corpus

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class CollectionSource:
    """If the `records` are read lazily, a result has the notices of their reading. A `published` corpus is unmerged."""

    records: Iterable[Document]
    title: str
    published: bool = False


def source_of(paths: Sequence[str], options: ReadOptions, ignore: Sequence[Path] = ()) -> CollectionSource:
    """Files, folders or named corpora."""
    names = ["standard input" if path == STANDARD_INPUT else Path(path).resolve().name for path in paths]
    title = f"{names[0]}, {names[1]} and {len(names) - 2} more" if len(names) > 2 else ", ".join(names)
    return CollectionSource(whole_records(paths, options, ignore), title, are_named_corpora(paths))


def whole_records(
    source: "Sequence[str] | DataFrame", options: ReadOptions, ignore: Sequence[Path] = ()
) -> Iterator[Document]:
    """Every row with all its cells, lazily. No more is read than shows that they are too many."""
    limit = MOST_DOCUMENTS + 1 if options.limit is None else min(options.limit, MOST_DOCUMENTS + 1)
    whole = replace(options, limit=limit, labelled=False, whole_rows=True, every_row=True)
    yield from load_corpus(source, whole, ignore=ignore)
