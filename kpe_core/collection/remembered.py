"""What a model says of each document of a map, worked out once and then taken from the cache."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing

from kpe_core.documents.document import Document
from kpe_core.progress import Progress, counted
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest

_GIGABYTES = 0.5


def text_key(document: Document) -> str:
    """Names a document by what a model reads of it, wherever it stands and whatever its id."""
    return digest([document.full_text, document.keep_all, document.tagged])


def remembered(
    documents: Sequence[Document],
    work: Callable[[Iterable[Document]], Generator[bytes, None, None]],
    *depends_on: object,
    progress: Progress,
    stage: str,
) -> Iterator[bytes]:
    """Each document's value. `work` gets those that the cache lacks, each text once, and starts only if there are any.

    A value is kept as it comes, so work that was stopped goes on where it was.
    """
    cache = Cache("maps", *depends_on, gigabytes=_GIGABYTES)
    keys = [text_key(document) + document.language for document in documents]
    distinct = dict(zip(keys, documents, strict=True))
    values = {key: value for key in distinct if (value := cache.get(key))}
    with closing(work([document for key, document in distinct.items() if key not in values])) as made:
        for key in counted(keys, progress, stage):
            if key not in values:
                values[key] = next(made)
                cache.put(key, values[key])
            yield values[key]
