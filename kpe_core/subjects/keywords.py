"""Suggestions from a shipped set of common authors' keywords, for a text that comes with no vocabulary."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
import safetensors.numpy
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from kpe_core.arrays import Indices
from kpe_core.storage.files import SHIPPED
from kpe_core.subjects.embedding import DocumentEmbedding, Vectors, normalized
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.subjects.ranks import best, log_ranks

FILE = SHIPPED / "subjects" / "keywords.safetensors"
_WORD = re.compile(r"[^\W_]+")
_SHORTLIST = 100
# Three columns of the features. The last is the cosine with the mean of the ten keywords nearest to the text.
COSINE, COSINE_GAP, AGREEMENT = 0, 1, 8


def stems_of(text: str) -> list[str]:
    """The stems of an English text's words. The shipped set was counted with them."""
    return [_stem(word) for word in _WORD.findall(text.lower())]


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # Threads must not share a stemmer.


def packed(vectors: Vectors) -> NDArray[np.uint8]:
    """Unit vectors at four bits a number, which moves a cosine by about 0.005."""
    step = 0.335 / np.sqrt(vectors.shape[1])  # The best step for 16 levels of a normal distribution.
    levels = np.floor(vectors / step + 8).clip(0, 15).astype(np.uint8)
    return np.asarray(levels[:, ::2] << 4 | levels[:, 1::2])


def _unpacked(pairs: NDArray[np.uint8]) -> Vectors:
    levels = np.stack([pairs >> 4, pairs & 15], axis=-1).reshape(len(pairs), -1)
    return normalized(levels.astype(np.float32) - 7.5)


@dataclass(frozen=True, eq=False)
class CommonKeywords:
    """Each of the `terms` has its encoder's vector, its number of `uses`, and the share of those in which it was
    `absent` from the text. Its row of `centroids` holds the heaviest TF-IDF weights of the documents that chose it.
    """

    terms: list[str]
    vectors: Vectors
    uses: Vectors
    absent: Vectors
    stems: dict[str, int]
    idf: Vectors
    centroids: csc_array

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The set as ``scripts/common_keywords.py`` writes it."""
        terms, stems = json.loads(arrays["texts"].tobytes())
        parts = arrays["weights"].astype(np.float32) / 255, arrays["columns"].astype(np.int32), arrays["starts"]
        centroids = csr_array(parts, shape=(len(terms), len(stems))).tocsc()
        columns = {stem: column for column, stem in enumerate(stems)}
        uses, absent, idf = (arrays[name].astype(np.float32) for name in ("uses", "absent", "idf"))
        return cls(terms, _unpacked(arrays["vectors"]), uses, absent, columns, idf, centroids)

    @cached_property
    def _term_stems(self) -> list[list[str]]:
        return [stems_of(term) for term in self.terms]

    def candidates(self, text: str, embedding: DocumentEmbedding, least: int = 0) -> tuple[Indices, Vectors]:
        """The keywords that could suit `text` and do not occur in it, and their features."""
        stems = stems_of(text)
        cosines = self.vectors @ embedding.vector
        overlaps = self._centroid_cosines(stems)
        count = max(_SHORTLIST, 2 * least)
        popularity = np.log(self.uses)
        shortlist = np.union1d(best(cosines + 0.02 * popularity, count), best(cosines + 2 * overlaps, count))
        joined, present = f" {' '.join(stems)} ", set(stems)
        terms = np.array([t for t in shortlist if f" {' '.join(self._term_stems[t])} " not in joined], dtype=np.int64)
        used = [[stem in present for stem in self._term_stems[term]] for term in terms]
        by_passage = self.vectors[terms] @ embedding.passages.T
        nearest = best(cosines + 2 * overlaps, 10)
        columns = [
            cosines[terms],
            cosines[terms] - cosines.max(),
            log_ranks(cosines[terms]),
            overlaps[terms],
            overlaps[terms] - overlaps.max(),
            log_ranks(overlaps[terms]),
            by_passage.max(axis=1),
            by_passage[:, 0],
            self.vectors[terms] @ normalized(self.vectors[nearest].sum(axis=0)),
            popularity[terms],
            self.absent[terms],
            [np.mean(flags) for flags in used],
            [all(flags) for flags in used],
            [min(len(flags), 4) for flags in used],
        ]
        return terms, np.array(columns, dtype=np.float32).T

    def _centroid_cosines(self, stems: list[str]) -> Vectors:
        counts = Counter(self.stems[stem] for stem in stems if stem in self.stems)
        columns = np.array(list(counts), dtype=np.int64)
        weights = normalized((1 + np.log(list(counts.values()))) * self.idf[columns])
        return np.asarray(self.centroids[:, columns] @ weights)


@cache
def shipped_keywords() -> tuple[CommonKeywords, SubjectNetwork]:
    """The set, and the network that gives the chance that an author would add one of its keywords."""
    arrays = safetensors.numpy.load_file(FILE)
    return CommonKeywords.of_arrays(arrays), SubjectNetwork.of_arrays(arrays)
