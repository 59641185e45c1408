"""How often authors chose a phrase, or a word, as a keyphrase: counts that cost no encoder pass."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]


def within(word_key: str) -> str:
    """The entry of a word anywhere in a keyphrase."""
    return f"*{word_key}*"


def closing(word_key: str) -> str:
    """The entry of a word at the end of a keyphrase."""
    return f"*{word_key}"


def hashes_of(entries: Iterable[str]) -> Hashes:
    """What the prior holds in place of each entry."""
    return np.fromiter(map(zlib.crc32, map(str.encode, entries)), np.uint32)


@dataclass(frozen=True, eq=False)
class Prior:
    """Sorted `hashes` of entries, and for each the documents that contain it and those that chose it, [entries, 2].

    It holds no text. By default it is empty.
    """

    hashes: Hashes = field(default_factory=lambda: hashes_of([]))
    counts: NDArray[np.uint16] = field(default_factory=lambda: np.zeros((0, 2), dtype=np.uint16))

    def look_up(self, entries: Iterable[str]) -> NDArray[np.float32]:
        """[entries, 2]: the two counts, 0 for an entry never seen."""
        hashes = hashes_of(entries)
        if not len(self.hashes):
            return np.zeros((len(hashes), 2), dtype=np.float32)
        rows = np.empty(len(hashes), dtype=np.int64)
        ascending = hashes.argsort()  # In this order, each search finds the start of its path in the processor's cache.
        rows[ascending] = np.minimum(np.searchsorted(self.hashes, hashes[ascending]), len(self.hashes) - 1)
        counts: NDArray[np.float32] = self.counts[rows].astype(np.float32) * (self.hashes[rows] == hashes)[:, None]
        return counts
