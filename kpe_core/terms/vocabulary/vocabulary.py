"""A controlled vocabulary that gives a phrase its term: by label, else by variant, else by meaning."""

import io
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.readers.files import File, on_disk
from kpe_core.documents.readers.term_tables import reading
from kpe_core.documents.readers.vocabularies import read_vocabulary
from kpe_core.encoders import hub
from kpe_core.encoders.phrases import PhraseEncoder, plain_encoder
from kpe_core.progress import Progress, silent
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.terms.vocabulary import likeness
from kpe_core.terms.vocabulary.index import VERSION, LabelIndex
from kpe_core.terms.vocabulary.match import TermMatch
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.wrapping import lexicon

LEAST_CONFIDENCE = 0.5
_SAYABLE_ACRONYM = re.compile(r"(?=.*[AEIOU][^AEIOU])[A-Z]{2,4}")
_SHORTLIST = 12
_PHRASES_KEPT = 100_000


class Vocabulary:
    """Threads may share it. `match` remembers its answers, and a label is encoded at most once."""

    def __init__(self, index: LabelIndex, encoder: PhraseEncoder) -> None:
        self.index, self._encoder = index, encoder
        self._vectors: dict[int, NDArray[np.float32]] = {}
        self.match = lru_cache(_PHRASES_KEPT)(self._match)

    def _match(self, phrase: str) -> TermMatch | None:
        if (label := self.index.spelt(phrase)) is not None and self._may_be(phrase, label):
            return self._found(label, "label", 1.0)
        if (label := self.index.varied(phrase)) is not None and self._may_be(phrase, label):
            return self._found(label, "variant", 1.0)
        labels, cues = self.candidates(phrase)
        if len(labels) and (chances := likeness.chances(cues)).max() >= LEAST_CONFIDENCE:
            return self._found(labels[chances.argmax()], "meaning", min(0.99, round(float(chances.max()), 2)))
        return None

    def candidates(self, phrase: str) -> tuple[Indices, Floats]:
        """The labels that could mean what `phrase` does, and the cues by which each is judged."""
        index = self.index
        labels = [label for label in index.near(phrase, self._encoder, _SHORTLIST) if self._may_be(phrase, label)]
        new = [label for label in labels if label not in self._vectors]
        own, *others = self._unit_vectors([phrase, *(index.labels[label] for label in new)])
        self._vectors.update(zip(new, others, strict=True))
        cosines = np.array([self._vectors[label] @ own for label in labels], dtype=np.float64)
        texts = [index.labels[label] for label in labels]
        possible = likeness.possible(phrase, texts, cosines)
        cues = likeness.cues(phrase, texts, index.concepts[labels], cosines)
        return np.array(labels, dtype=np.int64)[possible], cues[possible]

    def _unit_vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return functional.normalize(self._encoder.vectors(texts)).numpy()

    def _may_be(self, phrase: str, label: int) -> bool:
        """An everyday word is no acronym: a "pet" is not "PET", though "dna" is "DNA"."""
        acronym = _SAYABLE_ACRONYM.fullmatch(self.index.labels[label]) and not self.index.in_capitals
        return not (acronym and phrase.islower() and phrase in lexicon())

    def _found(self, label: int, match: Literal["label", "variant", "meaning"], confidence: float) -> TermMatch:
        concept = self.index.concepts[label]
        term, id = self.index.terms[concept], self.index.ids[concept]
        return TermMatch(term, match, confidence, self.index.labels[label], id or None)


def load_vocabulary(source: File | str | os.PathLike[str], *, progress: Progress = silent) -> Vocabulary:
    """Read a list, a table or SKOS. The prepared vocabulary is cached under the file's content."""
    file = source if isinstance(source, File) else on_disk(Path(source))
    with reading(file) as stream:
        content = stream.whole().read()
    file = File(file.name, lambda: io.BytesIO(content), file.allowance)  # A pipe can be read only once.
    cache = Cache("vocabularies", VERSION, PIPELINE_VERSION, hub.digest_of(hub.MINILM), gigabytes=1)
    key = digest(file.extension, content)
    if stored := cache.get(key):
        return Vocabulary(LabelIndex.restored(stored), plain_encoder())
    index = LabelIndex.of(read_vocabulary(file), encoder := plain_encoder(), progress)
    cache.put(key, index.stored())
    return Vocabulary(index, encoder)
