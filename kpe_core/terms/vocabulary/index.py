"""A vocabulary's labels, prepared so that a phrase finds its own, or the few that could mean the same.

Running the encoder on a large vocabulary takes minutes. So the index holds only each label's word pieces, whose
vectors the encoder has in a table, and the encoder reads no more than the labels that these bring up.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kpe_core.arrays import Indices
from kpe_core.documents.readers.vocabularies import Label
from kpe_core.encoders.phrases import PhraseEncoder
from kpe_core.progress import Progress
from kpe_core.text.keys import term_key

VERSION = 1  # Raise it with any change to what an index holds, or to how a vocabulary is read.
_LABELS_AT_ONCE = 10_000
_SPACE_IN_A_NAME = re.compile(r"(?<!\d) | (?!\d)")


def variant_key(text: str) -> str:
    """One for "Estrogens, Non-Steroidal" and "nonsteroidal oestrogen"."""
    return _SPACE_IN_A_NAME.sub("", term_key(" ".join(reversed(text.split(", ")))))


@dataclass(frozen=True, eq=False)
class LabelIndex:
    """`concepts` numbers each label's concept in `terms` and `ids`. Preferred labels come first.

    A row of `pieces` weighs a label's pieces by their `rarity`, so that the sum of their vectors has length 1.
    """

    labels: list[str]
    variants: list[str]
    terms: list[str]
    ids: list[str]
    concepts: Indices
    rarity: NDArray[np.float32]
    pieces: csr_array

    @classmethod
    def of(cls, given: Sequence[Label], encoder: PhraseEncoder, progress: Progress) -> "LabelIndex":
        """The same index whatever the order of the labels."""
        given = sorted(given, key=lambda label: (label.text != label.preferred, label))
        numbers: dict[tuple[str, str], int] = {}
        concepts = np.array([numbers.setdefault(label[1:], len(numbers)) for label in given])
        labels = [" ".join(label.text.split()) for label in given]
        variants: list[str] = []
        rows: list[list[int]] = []
        for done in range(0, len(labels), _LABELS_AT_ONCE):
            progress(done, len(labels), "Preparing the vocabulary (done once)")
            variants += map(variant_key, some := labels[done : done + _LABELS_AT_ONCE])
            rows += (row[1:-1] for row in encoder.pieces(some))
        table = encoder.piece_vectors
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        rarity = np.log1p(len(labels) / (1 + np.bincount(columns, minlength=len(table)))).astype(np.float32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        pieces = csr_array((rarity[columns], columns, starts), shape=(len(labels), len(table)))
        blocks = (pieces[at : at + _LABELS_AT_ONCE] @ table for at in range(0, len(labels), _LABELS_AT_ONCE))
        lengths = np.concatenate([np.linalg.norm(block, axis=1) for block in blocks])
        pieces.data /= np.repeat(lengths.clip(1e-9), np.diff(starts))
        return cls(labels, variants, [term for term, _ in numbers], [id for _, id in numbers], concepts, rarity, pieces)

    def stored(self) -> bytes:
        """What `restored` reads."""
        texts = json.dumps([self.labels, self.variants, self.terms, self.ids]).encode()
        sparse = {name: getattr(self.pieces, name) for name in ("data", "indices", "indptr")}
        return safetensors.numpy.save(
            {"texts": np.frombuffer(texts, np.uint8), "concepts": self.concepts, "rarity": self.rarity, **sparse}
        )

    @classmethod
    def restored(cls, content: bytes) -> "LabelIndex":
        """The index that `stored` wrote."""
        arrays = safetensors.numpy.load(content)
        labels, variants, terms, ids = json.loads(arrays["texts"].tobytes())
        shape = len(labels), len(arrays["rarity"])
        pieces = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=shape)
        return cls(labels, variants, terms, ids, arrays["concepts"], arrays["rarity"], pieces)

    def spelt(self, phrase: str) -> int | None:
        """The label that is written as `phrase` is, or differs only in case."""
        phrase = " ".join(phrase.split())
        return self._as_written.get(phrase, self._in_any_case.get(phrase.casefold()))

    def varied(self, phrase: str) -> int | None:
        """The label of which `phrase` is a variant."""
        return self._by_variant.get(variant_key(phrase))

    def near(self, phrase: str, encoder: PhraseEncoder, count: int) -> Indices:
        """The `count` labels whose pieces are most like those of `phrase`, with at most two of any concept."""
        own = encoder.pieces([phrase])[0][1:-1]
        table = encoder.piece_vectors
        likeness = self.pieces @ (table @ (self.rarity[own] @ table[own]))
        best = np.argpartition(-likeness, min(8 * count, len(likeness) - 1))[: 8 * count]
        best = best[np.lexsort([best, -likeness[best]])]
        earlier = np.tril(self.concepts[best][:, None] == self.concepts[best], -1).sum(axis=1)
        return np.asarray(best[earlier < 2][:count])

    @cached_property
    def _as_written(self) -> dict[str, int]:
        return _first_places(self.labels)

    @cached_property
    def _in_any_case(self) -> dict[str, int]:
        return _first_places(list(map(str.casefold, self.labels)))

    @cached_property
    def _by_variant(self) -> dict[str, int]:
        return _first_places(self.variants)

    @cached_property
    def in_capitals(self) -> bool:
        """Whether all terms are, so that capitals mark no acronym."""
        return all(map(str.isupper, self.terms))


def _first_places(keys: list[str]) -> dict[str, int]:
    return dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
