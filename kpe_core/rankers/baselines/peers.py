"""KeyBERT and YAKE, run from their own packages when the user has installed them. Neither is a dependency."""

import re
import threading
from collections.abc import Iterable

import numpy as np

from kpe_core.encoders import hub
from kpe_core.encoders.devices import pick_device
from kpe_core.errors import KpeError
from kpe_core.rankers.baselines.phrases import words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates
from kpe_core.text.words import Words

MOST_WORDS = 20_000
_ASKED = 60
_LONGEST = 3
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class KeyBert:
    """KeyBERT on its default encoder, with phrases of one or two words and its English stop words."""

    def __init__(self, device: str | None = None) -> None:
        from keybert import KeyBERT
        from sentence_transformers import SentenceTransformer

        encoder = SentenceTransformer(str(hub.fetch(hub.MINILM)), device=pick_device(device))
        encoder.max_seq_length = 256  # The model's own setting, from a file that we do not download.
        self._model = KeyBERT(encoder)
        self._lock = threading.Lock()  # Its tokenizer cannot be shared.

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Its best phrases, scored by their cosine with the document."""
        words = words_to_read(words, first_window)
        text = _text(words, "KeyBERT")
        with self._lock:
            return locate(words, self._model.extract_keywords(text, keyphrase_ngram_range=(1, 2), top_n=_ASKED))


class Yake:
    """YAKE (Campos et al. 2018) with its default settings, and its stop words for the text's language."""

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Its best phrases. Its scores are negated, since its best is the lowest."""
        from yake import KeywordExtractor

        words = words_to_read(words, first_window)
        found = KeywordExtractor(lan=words.language.code, n=_LONGEST, top=_ASKED).extract_keywords(_text(words, "YAKE"))
        return locate(words, ((phrase, -score) for phrase, score in found))


def _text(words: Words, method: str) -> str:
    if len(words) > MOST_WORDS:
        raise KpeError(
            f"The document has {len(words):,} words and marks; the limit for {method} is {MOST_WORDS:,}. "
            "Split the document, or choose tfidf or hypermatch."
        )
    return words.phrase(0, len(words)) if len(words) else ""


def locate(words: Words, scored: Iterable[tuple[str, float]]) -> Ranking:
    """Find another system's phrases, best first, in the text. One that is no run of its words is left out."""
    wanted: dict[str, float] = {}
    for phrase, score in scored:
        wanted.setdefault(_letters(phrase), score)
    letters = [_letters(surface) for surface in words.surfaces]
    found = {}
    for start in np.flatnonzero(words.in_phrase).tolist():
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            if end > start + 1 and not words.continues[end - 1]:
                break
            if (key := "".join(letters[start:end])) in wanted:
                found[start, end] = wanted[key]
    return Ranking(candidates=Candidates.at(words, list(found)), scores=np.array(list(found.values()), dtype=float))


def _letters(phrase: str) -> str:
    """Two tokenizers disagree on spaces and marks, but not on letters."""
    return _NOT_ALPHANUMERIC.sub("", phrase.lower())
