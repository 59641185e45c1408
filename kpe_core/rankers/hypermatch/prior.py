"""How often authors chose a phrase, or a word, as a keyphrase: counts that cost no encoder pass."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kpe_core.text.candidates import Candidates
from kpe_core.text.english.stems import variant_key

_FEWEST_DOCUMENTS = 4  # A rarer phrase is kept only if it was ever chosen.
_MOST = np.iinfo(np.uint16).max


def within(word_key: str) -> str:
    """The entry of a word anywhere in a keyphrase."""
    return f"*{word_key}*"


def closing(word_key: str) -> str:
    """The entry of a word at the end of a keyphrase."""
    return f"*{word_key}"


def _hashes(entries: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(entry.encode()) for entry in entries], dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class Prior:
    """Sorted `hashes` of entries, and for each the documents that contain it and those that chose it, [entries, 2].

    It holds no text.
    """

    hashes: NDArray[np.uint32]
    counts: NDArray[np.uint16]

    def look_up(self, entries: Iterable[str]) -> NDArray[np.float32]:
        """[entries, 2]: the two counts, 0 for an entry never seen."""
        hashes = _hashes(entries)
        if not len(self.hashes):
            return np.zeros((len(hashes), 2), dtype=np.float32)
        rows = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        counts: NDArray[np.float32] = self.counts[rows].astype(np.float32) * (self.hashes[rows] == hashes)[:, None]
        return counts

    @classmethod
    def count(cls, documents: Iterable[tuple[Candidates, NDArray[np.bool_]]]) -> "Prior":
        """Count over documents' candidates, each with a mask of the phrases that are gold."""
        seen, chosen = [_hashes([])], [_hashes([])]
        for candidates, gold in documents:
            word_keys = [variant_key(form) for form in candidates.words.forms]
            distinct = set(word_keys)
            seen.append(np.unique(_hashes([*candidates.keys, *map(within, distinct), *map(closing, distinct)])))
            entries = []
            for occurrence in np.flatnonzero(gold[candidates.phrases]):
                own = word_keys[candidates.starts[occurrence] : candidates.ends[occurrence]]
                entries += [" ".join(own), *map(within, own), closing(own[-1])]
            chosen.append(np.unique(_hashes(entries)))
        hashes, contained = np.unique(np.concatenate(seen), return_counts=True)
        choices = np.bincount(np.searchsorted(hashes, np.concatenate(chosen)), minlength=len(hashes))
        kept = (contained >= _FEWEST_DOCUMENTS) | (choices > 0)
        counts = np.stack([contained, choices], axis=1)[kept]
        scale = np.minimum(1, _MOST / counts[:, :1])  # Shrinking both counts keeps their ratio.
        return cls(hashes[kept], (counts * scale).round().astype(np.uint16))
