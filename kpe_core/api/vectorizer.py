"""Keyphrases as the features of scikit-learn."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kpe_core.documents.document import MAX_CHARACTERS, Document, is_missing
from kpe_core.errors import KpeError
from kpe_core.extraction.extractor import Extractor
from kpe_core.text.detection import with_languages
from kpe_core.text.keys import keyed_words, phrase_key
from kpe_core.text.languages import code_of
from kpe_core.text.languages import language as language_with

_PASSAGE = 3_000  # Characters: about a long abstract.


class VectorizerError(KpeError, ValueError):
    """scikit-learn's own vectorizers refuse with a ValueError, which callers catch."""


class KeyphraseVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Like ``CountVectorizer``, with the keyphrases of the texts that it is fitted on as its terms.

    `fit` takes the `top` keyphrases of each text, and of each 3,000 characters of a longer one. It keeps those that
    occur in at least `min_df` texts (a number, or a share), and of those the `max_features` commonest. `transform`
    counts them in any text, in any inflection, and needs no model. The other options are those of `Extractor`.
    """

    def __init__(
        self,
        method: str | os.PathLike[str] | None = None,
        *,
        top: int = 10,
        min_confidence: float = 0.0,
        min_df: float = 1,
        max_features: int | None = None,
        binary: bool = False,
        language: str | None = None,
        device: str | None = None,
    ) -> None:
        self.method, self.top, self.min_confidence = method, top, min_confidence
        self.min_df, self.max_features, self.binary = min_df, max_features, binary
        self.language, self.device = language, device

    def fit(self, raw_documents: Iterable[str], y: object = None) -> "KeyphraseVectorizer":
        """Choose the features."""
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[str], y: object = None) -> sparse.csr_matrix:
        """Choose the features, and count them in the same texts."""
        texts = self._in_parts(raw_documents)
        found = Extractor(self.method, device=self.device).extract_many(
            [part for parts in texts for part in parts], self.top, min_confidence=self.min_confidence
        )
        spellings: dict[str, Counter[str]] = {}
        for extraction in found:
            for phrase in extraction:
                if key := phrase_key(phrase.text, language_with(extraction.language)).replace(" ", ""):
                    spellings.setdefault(key, Counter())[phrase.text] += 1
        names = {key: min(own, key=lambda text: (-own[text], text.swapcase())) for key, own in spellings.items()}
        features = sorted(set(names.values()))
        numbers = {name: number for number, name in enumerate(features)}
        counts = _counted(texts, {key: numbers[name] for key, name in names.items()}, len(features))
        having = counts.getnnz(axis=0)
        kept = np.flatnonzero(
            having >= (self.min_df if isinstance(self.min_df, Integral) else self.min_df * len(texts))
        )
        kept = np.sort(kept[np.argsort(-having[kept], kind="stable")][: self.max_features])
        if not len(kept):
            raise VectorizerError(
                "No keyphrase is left as a feature. Give more text, or lower min_df or min_confidence."
            )
        self.vocabulary_ = {features[number]: column for column, number in enumerate(kept)}
        self.columns_ = {key: self.vocabulary_[name] for key, name in names.items() if name in self.vocabulary_}
        return counts[:, kept].sign() if self.binary else counts[:, kept]

    def transform(self, raw_documents: Iterable[str]) -> sparse.csr_matrix:
        """[texts, features]: how often each keyphrase occurs, or with `binary` whether it does."""
        check_is_fitted(self)
        counts = _counted(self._in_parts(raw_documents), self.columns_, len(self.vocabulary_))
        return counts.sign() if self.binary else counts

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The keyphrases, in the order of the columns."""
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), dtype=object)

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        """What cuts a text into words, for BERTopic's sliding windows."""
        return str.split

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _in_parts(self, texts: Iterable[str]) -> list[list[Document]]:
        """BERTopic joins all of a topic's documents into one text, which can pass any limit."""
        if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
            raise VectorizerError(
                f"Give several texts, such as a list or one column, and not a {type(texts).__name__}."
            )
        given = ["" if is_missing(text) else text for text in texts]
        if odd := [text for text in given if not isinstance(text, str)]:
            raise VectorizerError(f"Each text must be a str, not {type(odd[0]).__name__}. Give one column of texts.")
        code = code_of(self.language) if self.language else ""
        wholes = with_languages(Document(text=text[:MAX_CHARACTERS], language=code) for text in given)
        return [
            [Document(text=part, language=whole.language) for part in _passages(text, _PASSAGE)]
            for text, whole in zip(given, wholes, strict=True)
        ]


def _passages(text: str, size: int) -> Iterable[str]:
    """Cut at a sentence's end if there is one, and leave no scrap."""
    start = 0
    while len(text) - start > 1.5 * size:
        ends = (text.rfind(mark, start + size // 2, start + size) + 1 for mark in (". ", "。", "\n", " "))
        end = next(filter(None, ends), start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def _counted(texts: Sequence[Sequence[Document]], columns: dict[str, int], width: int) -> sparse.csr_matrix:
    openings = {key[:end] for key in columns for end in range(1, len(key) + 1)}
    counts = sparse.dok_matrix((len(texts), width), dtype=np.int64)
    for row, parts in enumerate(texts):
        own: Counter[int] = Counter()
        for keys, continues in map(keyed_words, parts):
            for start, run in enumerate(keys):
                end = start + 1
                while run in openings:
                    if run in columns and keys[end - 1]:
                        own[columns[run]] += 1
                    if end == len(keys) or not continues[end]:
                        break
                    run, end = run + keys[end], end + 1
        for column, count in own.items():
            counts[row, column] = count
    return counts.tocsr()
