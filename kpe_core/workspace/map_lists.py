"""The user's own lists for a collection's maps: categories, a second list to cross them with, and a vocabulary.

They belong to the collection, and are deleted with it.
"""

import io
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from kpe_core.collection.categories import Category, categories_of
from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.streams import Allowance
from kpe_core.storage.versions import check_version
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.store import Workspace

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class MapLists:
    """`vocabulary_file` is one of the workspace's files, which was uploaded as `vocabulary_name`."""

    categories: tuple[Category, ...] = ()
    cross: tuple[Category, ...] = ()
    vocabulary_file: str = ""
    vocabulary_name: str = ""


def lists_of(corpus: CorpusChoice) -> MapLists:
    """Those that were last kept."""
    if not (stored := corpus.workspace.values.get(_key(corpus))):
        return MapLists()
    check_version(stored["format_version"], FORMAT_VERSION, "The record of the map's categories")
    return MapLists(
        categories=categories_of(stored["categories"]) if stored["categories"] else (),
        cross=categories_of(stored["cross"]) if stored["cross"] else (),
        vocabulary_file=stored["vocabulary_file"],
        vocabulary_name=stored["vocabulary_name"],
    )


def keep_lists(corpus: CorpusChoice, lists: MapLists) -> None:
    """Keep these in place of the earlier ones."""
    stored = vars(lists) | {
        "format_version": FORMAT_VERSION,
        "categories": [category.to_json() for category in lists.categories],
        "cross": [category.to_json() for category in lists.cross],
    }
    corpus.workspace.values.put(_key(corpus), stored)


def keep_vocabulary(corpus: CorpusChoice, name: str, content: bytes) -> None:
    """Keep an uploaded vocabulary, unless it cannot be read."""
    from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

    load_vocabulary(uploaded_file(name, content))
    with corpus.workspace.transaction():
        file = corpus.workspace.add_file(content)
        keep_lists(corpus, replace(lists_of(corpus), vocabulary_file=file, vocabulary_name=name))


def kept_vocabulary(workspace: Workspace, lists: MapLists) -> "Vocabulary | None":
    """The vocabulary of `lists`, if they have one. It is the same object each time, so requests can be compared."""
    return _loaded(workspace, lists.vocabulary_file, lists.vocabulary_name) if lists.vocabulary_file else None


@lru_cache(maxsize=4)
def _loaded(workspace: Workspace, file: str, name: str) -> "Vocabulary":
    from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

    return load_vocabulary(uploaded_file(name, workspace.file(file)))


def uploaded_file(name: str, content: bytes) -> File:
    """An upload as a reader takes it, with the usual limit on what it may unpack to."""
    return File(name, lambda: io.BytesIO(content), Allowance())


def _key(corpus: CorpusChoice) -> str:
    return library.key_for(corpus.item or corpus.name, "map lists")
