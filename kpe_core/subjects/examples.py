"""What indexed documents say about a new one: kernel ridge regression, a vote of neighbours, and each term's record.

Both predictions are weighted sums of the examples' labels. Leaving one example out only changes the weights, which
have a closed form, so every example can be judged by all the others at no further cost.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kpe_core.arrays import Indices
from kpe_core.documents.document import Document
from kpe_core.storage.digests import digest
from kpe_core.subjects.embedding import Vectors, normalized
from kpe_core.subjects.ranks import best
from kpe_core.subjects.result import SimilarExample
from kpe_core.terms.vocabulary.mentions import Mention
from kpe_core.terms.vocabulary.vocabulary import Vocabulary
from kpe_core.text.keys import key_of_words
from kpe_core.text.words import Words

_RIDGE = 1.0
_MEANING_WEIGHT = 0.5
_NEIGHBOURS = 20
_FEWEST_WITH_TOKEN = 2
_LARGEST_BLOCK = 5_000  # A regression's memory grows with the square of its examples. More are split, and averaged.
_ROWS_AT_ONCE = 500
_SHOWN = 3
_TITLE_LENGTH = 100


def token_counts(words: Words, mentions: Iterable[Mention], vocabulary: Vocabulary) -> Counter[str]:
    """The words, the pairs of words and the vocabulary's terms in a text. The first sentence counts twice."""
    key, language = key_of_words(words.language), words.language
    keys = [
        key(form) if usable and not language.is_function_word(form) else ""
        for form, usable in zip(words.forms, words.in_phrase, strict=True)
    ]
    counts = Counter(filter(None, keys + keys[: words.sentences[0][1]] if keys else keys))
    counts.update(f"{first} {second}" for first, second in pairwise(keys) if first and second)
    counts.update(f"={vocabulary.index.terms[mention.concept]}" for mention in mentions)
    return counts


def example_key(document: Document) -> str:
    """What copies of a text share, whatever their case, spaces and punctuation."""
    return digest("".join(filter(str.isalnum, document.full_text.casefold())))[:16]


def indicator_rows(rows: Sequence[Iterable[int]], width: int) -> csr_array:
    """A matrix with a 1 in each row's columns."""
    columns = [sorted(set(row)) for row in rows]
    starts = np.cumsum([0, *map(len, columns)])
    flat = np.array([column for row in columns for column in row], dtype=np.int32)
    return csr_array((np.ones(len(flat), np.float32), flat, starts), shape=(len(rows), width))


@dataclass(frozen=True, eq=False)
class ExampleVotes:
    """Each example's `similarity` to a document, and its weight in the `ridge` regression and the `neighbours`."""

    similarity: Vectors
    ridge: Vectors
    neighbours: Vectors
    left_out: int | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    """A row an example: its `counts` of `tokens`, its vector, and the terms that it has and that it mentions."""

    names: list[SimilarExample]
    keys: list[str]
    tokens: list[str]
    counts: csr_array
    vectors: Vectors
    labels: csr_array
    mentioned: csr_array

    @classmethod
    def of(
        cls,
        documents: Sequence[Document],
        counts: Sequence[Counter[str]],
        vectors: Vectors,
        labels: csr_array,
        mentioned: csr_array,
    ) -> Self:
        """A token that only one example has links it to no other, and is dropped."""
        frequencies = Counter(token for row in counts for token in row)
        tokens = sorted(token for token, frequency in frequencies.items() if frequency >= _FEWEST_WITH_TOKEN)
        columns = {token: column for column, token in enumerate(tokens)}
        rounded = vectors.astype(np.float16).astype(np.float32)  # As a saved indexer keeps them.
        matrix = _count_rows(counts, columns)
        names = [SimilarExample(d.id, " ".join((d.title or d.text)[:_TITLE_LENGTH].split())) for d in documents]
        keys = list(map(example_key, documents))
        return cls(
            names=names, keys=keys, tokens=tokens, counts=matrix, vectors=rounded, labels=labels, mentioned=mentioned
        )

    def __len__(self) -> int:
        return len(self.names)

    def votes(self, counts: Counter[str], vector: Vectors, left_out: int | None = None) -> ExampleVotes:
        """The weights for a document. If it is the example `left_out`, they are what they would be without it."""
        row = _count_rows([counts], self._columns)
        if left_out is not None:  # Without it, a token that it shares with only one example would have been dropped.
            row.data[self._frequencies[row.indices] == _FEWEST_WITH_TOKEN] = 0
            row.eliminate_zeros()
        similarity = self._kernel(self._weighted(row), vector[None])[0]
        ridge = np.zeros(len(self), np.float32)
        for block, inverse in self._inverses:
            ridge[block] = inverse @ similarity[block]
            if left_out is not None and left_out % block.step == block.start:
                place = left_out // block.step
                ridge[block] -= inverse[place] * (ridge[left_out] / inverse[place, place])
        if left_out is not None:
            ridge[left_out] = similarity[left_out] = 0
        nearest = best(similarity, _NEIGHBOURS)
        neighbours = np.zeros(len(self), np.float32)
        neighbours[nearest] = similarity[nearest] ** 3
        neighbours /= max(neighbours.sum(), 1e-9)
        ridge /= len(self._inverses)
        return ExampleVotes(similarity, ridge, neighbours, left_out)

    def nearest_similarity(self, votes: ExampleVotes, terms: Indices) -> Vectors:
        """For each of `terms`, the similarity of the nearest example that has it, or 0."""
        return np.asarray((self.by_term[terms] * votes.similarity).max(axis=1).toarray().ravel())

    def similar(self, votes: ExampleVotes, term: int) -> tuple[SimilarExample, ...]:
        """The neighbours that have `term`, nearest first."""
        rows = self.by_term.indices[self.by_term.indptr[term] : self.by_term.indptr[term + 1]]
        return tuple(self.names[row] for row in rows[best(votes.neighbours[rows], _SHOWN)] if votes.neighbours[row] > 0)

    def tallies(self, terms: Indices, left_out: int | None) -> Vectors:
        """[3, terms]: how many examples have each term, how many mention it, and how many do both."""
        tallies = self._tallies[:, terms]
        if left_out is not None:
            has, mentions = (matrix[[left_out]].toarray()[0, terms] for matrix in (self.labels, self.mentioned))
            tallies = tallies - [has, mentions, has * mentions]
        return np.asarray(tallies)

    @cached_property
    def by_term(self) -> csr_array:
        """`labels`, with a row a term."""
        return self.labels.T.tocsr()

    @cached_property
    def mean_vector(self) -> Vectors:
        """What the examples have in common."""
        return np.asarray(self.vectors.mean(axis=0))

    @cached_property
    def _tallies(self) -> Vectors:
        return np.array([matrix.sum(axis=0) for matrix in (self.labels, self.mentioned, self.labels * self.mentioned)])

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {token: column for column, token in enumerate(self.tokens)}

    @cached_property
    def _frequencies(self) -> Indices:
        return np.bincount(self.counts.indices, minlength=len(self.tokens))

    @cached_property
    def _idf(self) -> Vectors:
        return np.log((len(self) + 1) / self._frequencies).astype(np.float32)

    def _weighted(self, counts: csr_array) -> csr_array:
        tfidf = counts.astype(np.float32)
        tfidf.data = (1 + np.log(tfidf.data)) * self._idf[tfidf.indices]
        tfidf.data /= np.repeat(np.sqrt((tfidf * tfidf).sum(axis=1)), np.diff(tfidf.indptr))
        return tfidf

    @cached_property
    def _by_token(self) -> csr_array:
        return self._weighted(self.counts).T.tocsr()

    def _kernel(self, tfidf: csr_array, vectors: Vectors) -> Vectors:
        """The cosine of the words, plus a weighted cube of the cosine of meaning."""
        cosines = normalized(vectors) @ self.vectors.T
        return np.asarray((tfidf @ self._by_token).toarray() + _MEANING_WEIGHT * cosines * cosines * cosines)

    @cached_property
    def _inverses(self) -> list[tuple[slice, Vectors]]:
        """For each block of examples, (K + λI)⁻¹."""
        from scipy.linalg import lapack

        count = -(-len(self) // _LARGEST_BLOCK)
        inverses = []
        for block in (slice(first, None, count) for first in range(count)):
            tfidf, vectors = self._weighted(self.counts[block]), self.vectors[block]
            kernel = np.empty((len(vectors), len(vectors)), np.float32)
            for first in range(0, len(vectors), _ROWS_AT_ONCE):
                rows = slice(first, first + _ROWS_AT_ONCE)
                kernel[rows] = self._kernel(tfidf[rows], vectors[rows])[:, block]
            kernel[np.diag_indices_from(kernel)] += _RIDGE
            factor, _ = lapack.spotrf(kernel.T, overwrite_a=True)
            upper, _ = lapack.spotri(factor, overwrite_c=True)
            upper += np.triu(upper, 1).T
            inverses.append((block, upper.T))
        return inverses


def _count_rows(rows: Sequence[Counter[str]], columns: dict[str, int]) -> csr_array:
    known = [[(columns[token], count) for token, count in row.items() if token in columns] for row in rows]
    places, counts = np.concatenate([np.array(row, dtype=np.int32).reshape(-1, 2) for row in known]).T.copy()
    starts = np.cumsum([0, *map(len, known)], dtype=np.int32)
    return csr_array((counts, places, starts), shape=(len(rows), len(columns)))
