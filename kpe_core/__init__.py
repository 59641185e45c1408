"""Keyphrase Lab's engine. The names in ``__all__`` are its public interface; its modules are not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kpe_core.version import __version__ as __version__

if TYPE_CHECKING:
    from kpe_core.api.indexer import Indexer
    from kpe_core.api.maps import CollectionMap, collection_map
    from kpe_core.api.reading import read
    from kpe_core.api.sweeps import Sweep, sweep
    from kpe_core.api.vectorizer import KeyphraseVectorizer
    from kpe_core.errors import KpeError
    from kpe_core.extraction.extractor import Extractor
    from kpe_core.extraction.result import Extraction
    from kpe_core.plotting.disk import disk_figure
    from kpe_core.rankers.selection import Keyphrase
    from kpe_core.subjects.result import Assignment, Subject
    from kpe_core.terms.hierarchy import hierarchy

__all__ = [
    "Assignment",
    "CollectionMap",
    "Extraction",
    "Extractor",
    "Indexer",
    "Keyphrase",
    "KeyphraseVectorizer",
    "KpeError",
    "Subject",
    "Sweep",
    "collection_map",
    "disk_figure",
    "hierarchy",
    "read",
    "sweep",
]

# Imported on first use, so that ``kpe --help`` and a page's first paint do not wait for the models' libraries.
_MODULES = {
    "Assignment": "subjects.result",
    "CollectionMap": "api.maps",
    "Extraction": "extraction.result",
    "Extractor": "extraction.extractor",
    "Indexer": "api.indexer",
    "Keyphrase": "rankers.selection",
    "KeyphraseVectorizer": "api.vectorizer",
    "KpeError": "errors",
    "Subject": "subjects.result",
    "Sweep": "api.sweeps",
    "collection_map": "api.maps",
    "disk_figure": "plotting.disk",
    "hierarchy": "terms.hierarchy",
    "read": "api.reading",
    "sweep": "api.sweeps",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
