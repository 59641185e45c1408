"""Keyphrases as the features of scikit-learn."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from kpe_core.documents.document import MAX_CHARACTERS, Document, is_missing
from kpe_core.errors import KpeError
from kpe_core.extraction.extractor import Extractor
from kpe_core.extraction.result import Extraction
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
        self._check_parameters()
        texts = self._in_parts(raw_documents)
        extractions = self._extracted([part for parts in texts for part in parts])
        spellings: dict[str, Counter[str]] = {}
        for extraction in extractions:
            for phrase in extraction:
                if key := phrase_key(phrase.text, language_with(extraction.language)).replace(" ", ""):
                    spellings.setdefault(key, Counter())[phrase.text] += 1
        names = {key: _commonest(counts) for key, counts in spellings.items()}
        features = sorted(set(names.values()))
        numbers = {name: number for number, name in enumerate(features)}
        counts = _counted(texts, {key: numbers[name] for key, name in names.items()}, len(features))
        frequencies = counts.getnnz(axis=0)
        fewest_texts = self.min_df if isinstance(self.min_df, Integral) else self.min_df * len(texts)
        kept = np.flatnonzero(frequencies >= fewest_texts)
        kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")][: self.max_features])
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

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """For each row of a matrix of [texts, features], the keyphrases whose entry is not zero."""
        names = self.get_feature_names_out()
        matrix = sparse.csr_matrix(check_array(X, accept_sparse="csr"))
        if matrix.shape[1] != len(names):
            raise VectorizerError(f"The matrix has {matrix.shape[1]} columns, but there are {len(names)} features.")
        return [names[np.sort(row.nonzero()[1])] for row in matrix]

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """What lists the features in a text, once for each occurrence; or before `fit`, the text's own keyphrases."""
        self._check_parameters()
        return self._analyze

    def build_preprocessor(self) -> Callable[[str], str]:
        """Texts are taken as they are, since case and punctuation tell where a phrase begins and ends."""
        return str

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        """What cuts a text into words, for BERTopic's sliding windows."""
        return str.split

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _analyze(self, text: str) -> list[str]:
        (parts,) = self._in_parts([text])
        if not hasattr(self, "vocabulary_"):
            return [phrase.text for extraction in self._extracted(parts) for phrase in extraction]
        names = self.get_feature_names_out()
        return [names[column] for column in _occurrences(parts, self.columns_, _prefixes(self.columns_))]

    def _extracted(self, parts: list[Document]) -> Iterable[Extraction]:
        extractor = Extractor(self.method, device=self.device)
        return extractor.extract_many(parts, self.top, min_confidence=self.min_confidence)

    def _check_parameters(self) -> None:
        """As in scikit-learn, parameters are checked when they are used, and not when they are set."""
        if not _is_count(self.top):
            raise VectorizerError(f"top must be a whole number from 1, not {self.top!r}.")
        if self.max_features is not None and not _is_count(self.max_features):
            raise VectorizerError(f"max_features must be None or a whole number from 1, not {self.max_features!r}.")
        if not (_is_count(self.min_df) if isinstance(self.min_df, Integral) else _is_share(self.min_df)):
            raise VectorizerError(
                f"min_df must be a whole number from 1 or a share from 0.0 to 1.0, not {self.min_df!r}."
            )
        if not _is_share(self.min_confidence):
            raise VectorizerError(f"min_confidence must be from 0 to 1, not {self.min_confidence!r}.")
        if not isinstance(self.binary, bool | np.bool_):
            raise VectorizerError(f"binary must be True or False, not {self.binary!r}.")
        if not isinstance(self.method, str | os.PathLike | None):
            raise VectorizerError(f"method must be a method's name or a model's folder, not {self.method!r}.")
        for name, value in (("language", self.language), ("device", self.device)):
            if not isinstance(value, str | None):
                raise VectorizerError(f"{name} must be a str or None, not {value!r}.")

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


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


def _commonest(spellings: Counter[str]) -> str:
    """Among equally common spellings, the one in lower case."""
    return min(spellings, key=lambda text: (-spellings[text], text.swapcase()))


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
    prefixes = _prefixes(columns)
    counts = sparse.dok_matrix((len(texts), width), dtype=np.int64)
    for row, parts in enumerate(texts):
        for column, count in Counter(_occurrences(parts, columns, prefixes)).items():
            counts[row, column] = count
    return counts.tocsr()


def _prefixes(keys: Iterable[str]) -> set[str]:
    return {key[:end] for key in keys for end in range(1, len(key) + 1)}


def _occurrences(parts: Sequence[Document], columns: dict[str, int], prefixes: set[str]) -> Iterator[int]:
    """The column of each keyphrase in a text, in the order of the text."""
    for keys, continues in map(keyed_words, parts):
        for start, run in enumerate(keys):
            end = start + 1
            while run in prefixes:
                if run in columns and keys[end - 1]:
                    yield columns[run]
                if end == len(keys) or not continues[end]:
                    break
                run, end = run + keys[end], end + 1
