"""A vocabulary's terms as a sentence encoder sees them."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.encoders.phrases import PhraseEncoder, plain_encoder
from kpe_core.progress import Progress, silent
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.subjects.embedding import Vectors, normalized
from kpe_core.terms.vocabulary.index import uninverted
from kpe_core.terms.vocabulary.vocabulary import Vocabulary
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH
from kpe_core.text.wrapping import lexicon

_WORD = re.compile(r"[^\W_]+")
_ROOT_LETTERS = 6
_SAMPLED_TERMS = 300
_ENGLISH_SHARE = 0.5


def roots_of(text: str) -> set[str]:
    """The first letters of each word, which "optimal" and "optimisation" nearly share, in any language."""
    return {word.removesuffix("s")[:_ROOT_LETTERS] for word in _WORD.findall(text.casefold())}


def is_english(vocabulary: Vocabulary) -> bool:
    """Whether its terms are. Names of drugs and species mislead a detector, so English words count too."""
    terms = vocabulary.index.terms
    sample = ", ".join(terms[:: max(1, len(terms) // _SAMPLED_TERMS)])
    words = _WORD.findall(sample.lower())
    pieces = plain_encoder().pieces(words)  # The English encoder has one piece for each of some 20,000 words.
    english_words = sum(
        word in lexicon() or (word.isascii() and len(row[1:-1]) == 1) for word, row in zip(words, pieces, strict=True)
    )
    if english_words >= _ENGLISH_SHARE * len(words):
        return language_of(Document(text=sample)) is ENGLISH or sample.isascii()
    return len(words) > _SAMPLED_TERMS / 10 and language_of(Document(text=sample)) is ENGLISH


@cache
def _phrase_encoder(name: str) -> PhraseEncoder:
    return plain_encoder() if name == hub.MINILM else PhraseEncoder(name)


class TermSpace:
    """The unit `vectors` of the preferred terms, by the `encoder` of that name. They are cached."""

    def __init__(self, vocabulary: Vocabulary, encoder: str, progress: Progress = silent) -> None:
        self.vocabulary, self.encoder = vocabulary, encoder
        hub.fetch(encoder, progress=progress)
        terms = [uninverted(term.lower() if vocabulary.index.in_capitals else term) for term in vocabulary.index.terms]
        cache, key = Cache("vocabularies", "vectors", hub.digest_of(encoder), gigabytes=1), digest(terms)
        if (content := cache.get(key)) is None:
            cache.put(key, content := self.embedded(terms, progress).astype(np.float16).tobytes())
        self.vectors: Vectors = np.frombuffer(content, np.float16).reshape(len(terms), -1).astype(np.float32)

    def embedded(self, phrases: Sequence[str], progress: Progress = silent) -> Vectors:
        """Unit vectors in the same space."""
        return normalized(_phrase_encoder(self.encoder).vectors(phrases, progress=progress).numpy())

    @cached_property
    def centrality(self) -> Vectors:
        """Each term's cosine with the mean of all. A central term is near every document, and so says less."""
        return np.asarray(self.vectors @ normalized(self.vectors.mean(axis=0)))

    @cached_property
    def word_counts(self) -> Vectors:
        """The length of each term."""
        return np.array([len(_WORD.findall(term)) for term in self.vocabulary.index.terms], dtype=np.float32)

    def coverage(self, text: str) -> Vectors:
        """For each term, the share of its words that `text` has anywhere. A rare word counts for more."""
        columns, shares = self._roots
        is_present = np.zeros(len(columns), np.float32)
        is_present[[columns[root] for root in roots_of(text) if root in columns]] = 1
        return np.asarray(shares @ is_present)

    @cached_property
    def _roots(self) -> tuple[dict[str, int], csr_array]:
        columns: dict[str, int] = {}
        terms = self.vocabulary.index.terms
        pairs = [
            (row, columns.setdefault(root, len(columns)))
            for row, term in enumerate(terms)
            for root in sorted(roots_of(term))
        ]
        rows, places = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        rarity = np.log1p(len(terms) / np.bincount(places)[places])
        shares = rarity / np.bincount(rows, rarity)[rows]
        return columns, csr_array((shares, (rows, places)), shape=(len(terms), len(columns)), dtype=np.float32)
