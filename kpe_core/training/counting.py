"""Count a phrase prior over a corpus, so that the documents which it counts can be trained on too."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from kpe_core.documents.document import Document
from kpe_core.progress import Progress, counted, silent
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.pipelines import as_read, candidates_of, prior_entries
from kpe_core.rankers.hypermatch.prior import Hashes, Prior, closing, hashes_of, within
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.words import words_of
from kpe_core.training.examples import labelled_phrases

FOLDS = 6
_FEWEST_DOCUMENTS = 4  # A rarer phrase is kept only if it was ever chosen.
_SAMPLED = 100
_ALL_BUT_A_FEW = 0.99
_FEWEST_RARE = 10
_MOST = np.iinfo(np.uint16).max


def digest_of(documents: Iterable[Document]) -> str:
    """Changes with any text or label, and with their order."""
    return digest(*(ascii((document.full_text, document.keyphrases)) for document in documents))[:24]


def fold_of(document: Document) -> int:
    """Documents of one ``topic`` share a fold: they share their keywords too, as a new user's documents will not."""
    return zlib.crc32(ascii(document.columns.get("topic") or document.text[:30]).encode()) % FOLDS


@dataclass(frozen=True)
class Priors:
    """The `whole` prior, which the checkpoint keeps, and if it was counted here, the same `without` each fold."""

    whole: Prior
    without: tuple[Prior, ...] = ()

    def for_training(self, document: Document) -> Prior:
        """A head must not learn from counts that contain its own labels."""
        return self.without[fold_of(document)] if self.without else self.whole


def count_priors(
    corpus: Sequence[Document], held_out: Iterable[Document], architecture: Architecture, progress: Progress = silent
) -> Priors:
    """The priors of `corpus` less `held_out`."""
    excluded = {document.text for document in held_out}
    documents = list({document.text: document for document in corpus if document.text not in excluded}.values())
    cache = Cache("priors", PIPELINE_VERSION, architecture.pipeline, architecture.longest)
    key = digest(digest_of(documents), [fold_of(document) for document in documents])
    if (stored := cache.get(key)) is None:
        stored = safetensors.numpy.save(_count(counted(documents, progress, "Counting the prior"), architecture))
        cache.put(key, stored)
    tables = safetensors.numpy.load(stored)
    hashes, by_fold = tables["hashes"], tables["counts"]
    total = by_fold.sum(axis=0, dtype=np.int64)
    return Priors(_pruned(hashes, total), tuple(_pruned(hashes, total - fold) for fold in by_fold))


def holds_labels(prior: Prior, documents: Sequence[Document], architecture: Architecture) -> bool:
    """Whether `prior` has counted these documents: it knows nearly all their labels, and rare ones among them.

    New documents have some labels that nobody chose before, unless all their labels are common.
    """
    if not len(prior.hashes) or not documents:
        return False
    sample = documents[:: max(1, len(documents) // _SAMPLED)]
    chosen = np.concatenate([_entries(document, architecture)[1] for document in sample])
    known = np.isin(chosen, prior.hashes[prior.counts[:, 1] > 0])
    rare = np.intersect1d(chosen, prior.hashes[prior.counts[:, 0] < _FEWEST_DOCUMENTS])
    return bool(len(rare) >= _FEWEST_RARE and known.mean() > _ALL_BUT_A_FEW)


def _count(documents: Iterable[Document], architecture: Architecture) -> dict[str, NDArray[np.uint32]]:
    """The ``hashes`` worth keeping, and their ``counts``, [folds, entries, 2]."""
    folds: list[tuple[list[Hashes], list[Hashes]]] = [([hashes_of([])], [hashes_of([])]) for _ in range(FOLDS)]
    for document in documents:
        for entries, hashes in zip(folds[fold_of(document)], _entries(document, architecture), strict=True):
            entries.append(hashes)
    contained = np.concatenate([hashes for fold in folds for hashes in fold[0]])
    chosen = np.concatenate([hashes for fold in folds for hashes in fold[1]])
    seen, times = np.unique(contained, return_counts=True)
    hashes = np.union1d(seen[times >= _FEWEST_DOCUMENTS], chosen)

    def times_in(parts: list[Hashes]) -> NDArray[np.int64]:
        entries = np.sort(np.concatenate(parts))
        return np.searchsorted(entries, hashes, "right") - np.searchsorted(entries, hashes, "left")

    counts = np.stack([np.stack([times_in(parts) for parts in fold], axis=1) for fold in folds])
    return {"hashes": hashes, "counts": counts.astype(np.uint32)}


def _entries(document: Document, architecture: Architecture) -> tuple[Hashes, Hashes]:
    """The distinct entries that a document contains, and those that it chose."""
    candidates = candidates_of(as_read(words_of(document), architecture), architecture)
    phrases, words = prior_entries(candidates, architecture.pipeline)
    chosen = []
    for occurrence in np.flatnonzero(labelled_phrases(candidates, document, architecture.pipeline)[candidates.phrases]):
        label = words[candidates.starts[occurrence] : candidates.ends[occurrence]]
        chosen += [phrases[candidates.phrases[occurrence]], *map(within, label), closing(label[-1])]
    contained = [*phrases, *map(within, set(words)), *map(closing, set(words))]
    return np.unique(hashes_of(contained)), np.unique(hashes_of(chosen))


def _pruned(hashes: Hashes, counts: NDArray[np.int64]) -> Prior:
    kept = (counts[:, 0] >= _FEWEST_DOCUMENTS) | (counts[:, 1] > 0)
    scale = np.minimum(1, _MOST / counts[kept, :1])  # Shrinking both counts keeps their ratio.
    return Prior(hashes[kept], (counts[kept] * scale).round().astype(np.uint16))
