"""A controlled vocabulary that gives a phrase its term: by label, else by variant, else by meaning."""

import io
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.document import Document
from kpe_core.documents.readers.files import File, on_disk
from kpe_core.documents.readers.term_tables import reading
from kpe_core.documents.readers.vocabularies import Label, read_vocabulary
from kpe_core.encoders import hub
from kpe_core.encoders.phrases import PhraseEncoder, plain_encoder
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.progress import Progress, silent
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.terms.vocabulary import likeness
from kpe_core.terms.vocabulary.index import VERSION, LabelIndex
from kpe_core.terms.vocabulary.match import TermMatch
from kpe_core.text.detection import language_of
from kpe_core.text.keys import term_key
from kpe_core.text.language import ENGLISH
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.wrapping import lexicon

LEAST_CONFIDENCE = 0.5
MOST_LABELS = 1_000_000
_SAYABLE_ACRONYM = re.compile(r"(?=.*[AEIOU][^AEIOU])[A-Z]{2,4}")
_SHORTLIST = 12
_TERMS_NAMED = 5
_PHRASES_KEPT = 100_000


class Vocabulary:
    """Threads may share it. Matches by meaning are remembered, and a label is encoded at most once."""

    def __init__(self, index: LabelIndex, encoder: PhraseEncoder) -> None:
        self.index, self._encoder = index, encoder
        self._vectors: dict[int, NDArray[np.float32]] = {}
        self._by_meaning = lru_cache(_PHRASES_KEPT)(self._nearest)

    def match(self, phrase: str, document: Document | None = None) -> TermMatch | None:
        """The term for `phrase`. Its `document` gives the language, and decides between concepts that share a label."""
        index = self.index
        language = (ENGLISH if document is None else language_of(document)).code
        for look_up in (index.spelt, index.varied, index.qualified):
            if labels := [label for label in look_up(phrase) if self.may_be(phrase, label, language)]:
                label = self._chosen(phrase, labels, document)
                kind: Literal["label", "variant"] = "label" if look_up == index.spelt else "variant"
                return None if label is None else self._term_match(label, kind, 1.0)
        return self._by_meaning(phrase, language)

    def concept_named(self, name: str) -> int | None:
        """The concept that an indexer means by `name`, which is its id or one of its labels. Nothing is guessed."""
        index = self.index
        if name in self._by_id:
            return self._by_id[name]
        labels = index.spelt(name) or index.varied(name)
        label = self._chosen(name, labels, None) if labels else None
        return None if label is None else int(index.concepts[label])

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {id: concept for concept, id in enumerate(self.index.ids) if id}

    def _chosen(self, phrase: str, labels: list[int], document: Document | None) -> int | None:
        """The one of `labels` that is meant, or None with a warning if they name several terms and nothing decides."""
        index = self.index
        labels = [label for label in labels if index.labels[label] == phrase] or labels
        labels = [label for label in labels if index.languages[label]] or labels
        labels = [label for label in labels if index.labels[label] == index.terms[index.concepts[label]]] or labels
        by_term = {index.terms[index.concepts[label]]: label for label in reversed(labels)}
        if len(by_term) == 1:
            return labels[0]
        text = "" if document is None else f" {term_key(document.full_text)} "
        # Of "Mercury (planet)" the text must have the qualifier, and of "Prostate cancer" the whole term.
        named = [label for term, label in by_term.items() if f" {term_key(term.rpartition(' (')[2])} " in text]
        if len(named) == 1:
            return named[0]
        terms = "; ".join(sorted(by_term)[:_TERMS_NAMED])
        warn(f'"{phrase}" stands for several terms ({terms}). It gets none where the text does not name just one.')
        return None

    def _nearest(self, phrase: str, language: str) -> TermMatch | None:
        labels, cues = self.candidates(phrase, language)
        if len(labels) and (chances := likeness.chances(cues)).max() >= LEAST_CONFIDENCE:
            return self._term_match(labels[chances.argmax()], "meaning", min(0.99, round(float(chances.max()), 2)))
        return None

    def candidates(self, phrase: str, language: str = ENGLISH.code) -> tuple[Indices, Floats]:
        """The labels that could mean what `phrase` does, and the cues by which each is judged."""
        index = self.index
        near = index.near(phrase, self._encoder, _SHORTLIST, language)
        labels = [label for label in near if self.may_be(phrase, label, language)]
        new = [label for label in labels if label not in self._vectors]
        phrase_vector, *others = self._unit_vectors([phrase, *(index.labels[label] for label in new)])
        self._vectors.update(zip(new, others, strict=True))
        cosines = np.array([self._vectors[label] @ phrase_vector for label in labels], dtype=np.float64)
        texts = [index.labels[label] for label in labels]
        possible = likeness.possible(phrase, texts, cosines)
        cues = likeness.cues(phrase, texts, index.concepts[labels], cosines)
        return np.array(labels, dtype=np.int64)[possible], cues[possible]

    def _unit_vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return functional.normalize(self._encoder.vectors(texts)).numpy()

    def may_be(self, phrase: str, label: int, language: str) -> bool:
        """English "pain" is not the French label of bread. Nor is a "pet" the acronym "PET", though "dna" is "DNA"."""
        if self.index.languages[label] not in ("", language):
            return False
        acronym = _SAYABLE_ACRONYM.fullmatch(self.index.labels[label]) and not self.index.in_capitals
        return not (acronym and phrase.islower() and phrase in lexicon())

    def _term_match(self, label: int, match: Literal["label", "variant", "meaning"], confidence: float) -> TermMatch:
        concept = self.index.concepts[label]
        term, id = self.index.terms[concept], self.index.ids[concept]
        return TermMatch(term, match, confidence, self.index.labels[label], id or None)


def load_vocabulary(source: File | str | os.PathLike[str], *, progress: Progress = silent) -> Vocabulary:
    """Read a list, a table or SKOS. The prepared vocabulary is cached under the file's content."""
    file = source if isinstance(source, File) else on_disk(Path(source))
    with reading(file) as stream:
        content = stream.whole().read()
    file = File(file.name, lambda: io.BytesIO(content), file.allowance)  # A pipe can be read only once.
    return _prepared(digest(file.extension, content), lambda: read_vocabulary(file), progress)


def vocabulary_of(labels: Sequence[Label], *, progress: Progress = silent) -> Vocabulary:
    """The vocabulary of labels that come from no file, such as those of indexed documents."""
    return _prepared(digest(labels), lambda: labels, progress)


def _within_limit(labels: Sequence[Label]) -> Sequence[Label]:
    if len(labels) > MOST_LABELS:
        raise KpeError(
            f"The vocabulary has {len(labels):,} labels, and the limit is {MOST_LABELS:,}. Keep the part that you need."
        )
    return labels


def _prepared(key: str, read: Callable[[], Sequence[Label]], progress: Progress) -> Vocabulary:
    cache = Cache("vocabularies", VERSION, PIPELINE_VERSION, hub.digest_of(hub.MINILM), gigabytes=1)
    if stored := cache.get(key):
        return Vocabulary(LabelIndex.restored(stored), plain_encoder())
    index = LabelIndex.of(_within_limit(read()), encoder := plain_encoder(), progress)
    cache.put(key, index.stored())
    return Vocabulary(index, encoder)
