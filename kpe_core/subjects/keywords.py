"""The shipped set of common authors' keywords, from which a text with no vocabulary gets suggestions."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any, Self

import numpy as np
import safetensors.numpy
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from kpe_core.arrays import Indices
from kpe_core.storage.files import SHIPPED
from kpe_core.subjects.embedding import Vectors, normalized
from kpe_core.subjects.network import SubjectNetwork

FILE = SHIPPED / "subjects" / "keywords.safetensors"
_WORD = re.compile(r"[^\W_]+")
_UNCOUNTED_IDF = 2.0  # Most stems of keywords that were not counted are too common.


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
    Its row of `companions` counts the keywords that those documents most often chose beside it.
    """

    terms: list[str]
    vectors: Vectors
    uses: Vectors
    absent: Vectors
    stems: dict[str, int]
    idf: Vectors
    centroids: csc_array
    companions: csr_array

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The set as ``scripts/common_keywords.py`` writes it."""
        terms, stems = json.loads(arrays["texts"].tobytes())
        parts = arrays["weights"].astype(np.float32) / 255, arrays["columns"].astype(np.int32), arrays["starts"]
        centroids = csr_array(parts, shape=(len(terms), len(stems))).tocsc()
        columns = {stem: column for column, stem in enumerate(stems)}
        uses, absent, idf = (arrays[name].astype(np.float32) for name in ("uses", "absent", "idf"))
        counts, others = arrays["companions.counts"].astype(np.float32), arrays["companions.terms"].astype(np.int32)
        companions = csr_array((counts, others, arrays["companions.starts"]), shape=(len(terms), len(terms)))
        return cls(terms, _unpacked(arrays["vectors"]), uses, absent, columns, idf, centroids, companions)

    @cached_property
    def term_stems(self) -> list[tuple[str, ...]]:
        """The stems of each keyword's words."""
        return [tuple(stems_of(term)) for term in self.terms]

    @cached_property
    def centre(self) -> Vectors:
        """The direction of the keywords' mean."""
        return normalized(self.vectors.mean(axis=0))

    def occurring_in(self, stems: list[str]) -> Indices:
        """The keywords whose stems are a run of these."""
        runs = (zip(*(stems[offset:] for offset in range(length)), strict=False) for length in self._lengths)
        return np.array(sorted(self._numbers[run] for run in self._numbers.keys() & chain(*runs)), dtype=np.int64)

    def chance_beside(self, terms: Indices, weights: Vectors) -> Vectors:
        """For each keyword, the weighted mean of the chance that an author who chose one of `terms` chose it too."""
        return np.asarray((weights / (self.uses[terms] + 3)) @ self.companions[terms])

    def mean_over_words(self, values: Mapping[str, float]) -> Vectors:
        """For each keyword, the mean of its stems' `values`, which are 0 if missing. A rare stem counts for more."""
        columns, shares = self._words
        known = [stem for stem in values if stem in columns]
        return np.asarray(shares[:, [columns[stem] for stem in known]] @ np.array([values[stem] for stem in known]))

    @cached_property
    def _numbers(self) -> dict[tuple[str, ...], int]:
        return {stems: number for number, stems in enumerate(self.term_stems)}

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, self.term_stems))

    @cached_property
    def _words(self) -> tuple[dict[str, int], csc_array]:
        columns: dict[str, int] = {}
        places = [columns.setdefault(stem, len(columns)) for stem in chain(*self.term_stems)]
        rows = np.repeat(np.arange(len(self.terms)), list(map(len, self.term_stems)))
        idf = np.array([self.idf[self.stems[stem]] if stem in self.stems else _UNCOUNTED_IDF for stem in columns])
        shares = idf[places] / np.bincount(rows, idf[places])[rows]
        return columns, csc_array((shares, (rows, places)), shape=(len(self.terms), len(columns)))

    def centroid_cosines(self, stems: list[str]) -> Vectors:
        """For each keyword, the cosine of its centroid with a text that has these `stems`."""
        counts = Counter(self.stems[stem] for stem in stems if stem in self.stems)
        columns = np.array(list(counts), dtype=np.int64)
        weights = normalized((1 + np.log(list(counts.values()))) * self.idf[columns])
        return np.asarray(self.centroids[:, columns] @ weights)


@cache
def shipped_keywords() -> tuple[CommonKeywords, SubjectNetwork]:
    """The set, and the network that gives the chance that an author would add one of its keywords."""
    arrays = safetensors.numpy.load_file(FILE)
    return CommonKeywords.of_arrays(arrays), SubjectNetwork.of_arrays(arrays)
