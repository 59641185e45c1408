"""Count the hits of hundreds of orderings of one document at once, exactly as ``Gold.score`` counts one."""

import copy
import zlib

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import CUTOFFS, PROTOCOLS, Gold, Protocol
from kpe_core.probing.run import Counts
from kpe_core.text.candidates import Candidates

_CUTOFFS = np.array(CUTOFFS)


class Judge:
    """Judges scores for `candidates`, none of which may overlap another, under every protocol.

    `keys` numbers the occurrences by their stems. `right` is [protocols, occurrences], and `gold` is [protocols].
    """

    def __init__(self, document: Document, candidates: Candidates) -> None:
        golds = [Gold.of(document, protocol) for protocol in PROTOCOLS]
        keys = [golds[0].key(candidates.text(occurrence)) for occurrence in range(len(candidates))]
        numbers: dict[str, int] = {}
        self.keys = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
        self._hashes = np.array([zlib.crc32(key.encode(errors="replace")) for key in numbers], dtype=np.int64)
        self._phrases = candidates.phrases
        self.right = np.array([[key in gold.keys for key in keys] for gold in golds], dtype=bool)
        self.gold = np.array([len(gold.keys) for gold in golds])

    def shuffled(self) -> "Judge":
        """A judge for the control: as many phrases are right, picked by their hashes, which no document changes."""
        shuffled = copy.copy(self)
        places = self._hashes.argsort().argsort()[self.keys]
        shuffled.right = np.stack([places < len(np.unique(self.keys[right])) for right in self.right])
        return shuffled

    def listed(self, order: Indices, lists_repeats: bool | NDArray[np.bool_]) -> dict[Protocol, NDArray[np.bool_]]:
        """Which entries of `order` [orderings, occurrences] each protocol counts, and does not drop as a repeat."""
        best = _firsts(self._phrases[order])
        distinct = best & _firsts(np.where(best, self.keys[order], order.shape[1]))
        return {protocol: best | lists_repeats if protocol == "jointgl" else distinct for protocol in PROTOCOLS}

    def count(self, scores: Floats, *, lists_repeats: bool | NDArray[np.bool_] = True) -> Counts:
        """[..., occurrences] -> [..., protocols, 2, cutoffs]: the hits, and what precision divides by."""
        shape, size = scores.shape[:-1], scores.shape[-1]
        order = np.argsort(-scores.reshape(int(np.prod(shape)), size), kind="stable")
        listed_by_protocol = self.listed(order, np.broadcast_to(lists_repeats, shape).reshape(-1, 1))
        counts = np.empty((len(order), len(PROTOCOLS), 2, len(CUTOFFS)), dtype=np.uint8)
        for column, (protocol, listed) in enumerate(listed_by_protocol.items()):
            places = np.where(listed & self.right[column][order], listed.cumsum(axis=1), CUTOFFS[-1] + 1)
            counts[:, column, 0] = (places[:, None] <= _CUTOFFS[:, None]).sum(axis=-1)
            length = _CUTOFFS if protocol == "present" else listed.sum(axis=1, keepdims=True).clip(min=1)
            counts[:, column, 1] = np.minimum(length, _CUTOFFS)
        return counts.reshape(*shape, *counts.shape[1:])


def _firsts(groups: Indices) -> NDArray[np.bool_]:
    """[orderings, n] of numbers up to n -> where each number comes first in its ordering."""
    orderings, size = groups.shape
    cells = (groups + np.arange(orderings)[:, None] * (size + 1)).ravel()
    places = np.arange(len(cells))
    first = np.full(orderings * (size + 1), len(cells))
    np.minimum.at(first, cells, places)
    firsts: NDArray[np.bool_] = (first[cells] == places).reshape(groups.shape)
    return firsts
