"""All that models say about a collection. It is the slow part of a map, and no edit changes it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.listing import Listing, listings
from kpe_core.collection.meaning import encoded, with_words
from kpe_core.collection.phrases import phrase_keys
from kpe_core.corpus.runner import text_key
from kpe_core.documents.checks import Checks
from kpe_core.documents.document import Document, is_missing
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import STANDARD_INPUT, load_corpus
from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.text.detection import with_languages

MOST_DOCUMENTS = 20_000
MOST_CHARACTERS = 80_000_000
MOST_THEMES = 200
NEIGHBOURS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class EncodedCollection:
    """`documents` in the order of their `keys`, so that nothing found in them depends on the order of the input.

    `places` has each one's place in the input. `vectors` are of unit length. `model` names what listed the phrases.
    """

    title: str
    model: str
    documents: tuple[Document, ...]
    keys: tuple[str, ...]
    places: Indices
    listings: tuple[Listing, ...]
    vectors: Floats
    broader: dict[tuple[str, ...], tuple[Indices, Floats]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls, documents: Sequence[Document], listed: Sequence[Listing], vectors: Floats, *, title: str, model: str
    ) -> "EncodedCollection":
        """From each document's listing and encoder's vector, in the order of the input."""
        keys = [text_key(document) for document in documents]
        order = sorted(range(len(documents)), key=lambda place: (keys[place], documents[place].id))
        codes = [listed[place].language for place in order]
        return cls(
            title=title,
            model=model,
            documents=tuple(documents[place] for place in order),
            keys=tuple(keys[place] for place in order),
            places=np.array(order),
            listings=tuple(listed[place] for place in order),
            vectors=with_words(vectors[order], [documents[place].full_text for place in order], codes),
        )

    @cached_property
    def originals(self) -> Indices:
        """For each document, the first that has the same text."""
        return np.searchsorted(keys := np.array(self.keys), keys)

    @cached_property
    def phrase_keys(self) -> list[list[str]]:
        """For each document, what makes each of its phrases one with its variants."""
        return phrase_keys(self.listings)

    @cached_property
    def neighbours(self) -> Indices:
        """Each document's nearest others in meaning."""
        return nearest_others(self.vectors, NEIGHBOURS)

    @property
    def warnings(self) -> list[str]:
        """What was said of single documents, each thing once."""
        said = [
            (warning, self.documents[own].id)
            for own in self.places.argsort()
            for warning in (*self.documents[own].warnings, *self.listings[own].warnings)
        ]
        counts, first = Counter(warning for warning, _ in said), dict(reversed(said))
        return [
            f"{first[warning]}{f' and {count - 1:,} more' if count > 1 else ''}: {warning}"
            for warning, count in counts.most_common(5)
        ]


def check_size(documents: Sequence[Document], themes: int | None = None) -> None:
    """Refuse what cannot be mapped, before any model runs."""
    if not documents:
        raise KpeError("There are no documents to map. Give a table, an export or a folder of them.")
    if len(documents) > MOST_DOCUMENTS:
        raise KpeError(
            f"There are more than {MOST_DOCUMENTS:,} documents, which is a map's limit. Map a part of them, "
            f"as with --limit {MOST_DOCUMENTS}."
        )
    if (characters := sum(len(own.title) + len(own.text) for own in documents)) > MOST_CHARACTERS:
        raise KpeError(
            f"The documents have {characters:,} characters; a map's limit is {MOST_CHARACTERS:,}. "
            "Map a part of them, or only their abstracts."
        )
    if themes is not None:
        most = min(MOST_THEMES, len({document.full_text for document in documents}))
        if themes not in range(1, most + 1):
            why = "the limit" if most == MOST_THEMES else "the number of different texts"
            raise KpeError(f"Cannot find {themes!r} themes. Ask for a whole number from 1 to {most}, which is {why}.")


def read_collection(
    paths: Sequence[str], options: ReadOptions, *, ignore: Sequence[Path] = ()
) -> tuple[list[Document], str]:
    """The documents, and a title for them. No more is read than shows that they are too many."""
    limit = MOST_DOCUMENTS + 1 if options.limit is None else min(options.limit, MOST_DOCUMENTS + 1)
    documents = load_corpus(paths, replace(options, limit=limit), ignore=ignore)
    names = ["standard input" if path == STANDARD_INPUT else Path(path).resolve().name for path in paths]
    return documents, ", ".join(names[:2]) + (f" and {len(names) - 2} more" if names[2:] else "")


def documents_of(given: Iterable[object]) -> list[Document]:
    """Texts and documents as documents, each with an id of its own. An empty cell of pandas is an empty text."""
    if hasattr(given, "columns") or isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise KpeError(f"Cannot map a {type(given).__name__}. Give its texts, such as one column, or a file's path.")
    documents = []
    with closing(Checks()) as checks:
        for number, own in enumerate(islice(given, MOST_DOCUMENTS + 1), 1):
            if not isinstance(own, str | Document) and not is_missing(own):
                raise KpeError(f"Item {number} is a {type(own).__name__}. Give texts, or the documents of read().")
            document = own if isinstance(own, Document) else Document(text=own if isinstance(own, str) else "")
            documents.append(checks.passed(replace(document, id=document.id or str(number))))
    return documents


def surveyed(
    documents: Sequence[Document],
    *,
    title: str,
    method: str = methods.DEFAULT,
    device: str | None = None,
    progress: Progress = silent,
) -> EncodedCollection:
    """Extract and encode. A document that was mapped before needs no model."""
    check_size(documents)
    documents = list(with_languages(documents))
    listed = list(listings(documents, method, device=device, progress=progress))
    vectors = encoded(documents, device=device, progress=progress)
    progress(0, 0, "Comparing the documents")
    return EncodedCollection.of(documents, listed, vectors, title=title, model=methods.label_for(method, documents))
