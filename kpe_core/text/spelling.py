"""How to show a phrase that a document writes in several ways."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kpe_core.text.candidates import Candidates
from kpe_core.text.english.variants import telling_capitals
from kpe_core.text.language import ENGLISH
from kpe_core.text.wrapping import lexicon

_ENOUGH = 200  # Occurrences.


class Spelling:
    """The habits of one document."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates

    @cached_property
    def _telling(self) -> NDArray[np.bool_]:
        return telling_capitals(self._candidates.words)

    def usual(self, best: int, occurrences: Sequence[int]) -> str:
        """The commonest spelling in mid-sentence; failing that, the one with the fewest capitals.

        In a language other than English, only those that are nearest to the dictionary form compete.
        """
        candidates = self._candidates
        some = list(dict.fromkeys([best, *occurrences[:_ENOUGH]]))
        if candidates.words.language is not ENGLISH:
            inflections = list(map(self._inflections, some))
            some = [own for own, count in zip(some, inflections, strict=True) if count == min(inflections)]
        texts = [candidates.text(occurrence) for occurrence in some]
        if len(set(texts)) == 1 and not texts[0].isupper():
            return texts[0]
        told = Counter(text for text, own in zip(texts, some, strict=True) if self._telling[candidates.starts[own]])
        anywhere = Counter(map(str.lower, texts))
        text = min(texts, key=lambda text: (-told[text], sum(map(str.isupper, text)), -anywhere[text.lower()]))
        return self._quiet(text) if text.isupper() and not told[text] else text

    def _inflections(self, occurrence: int) -> int:
        candidates, language = self._candidates, self._candidates.words.language
        forms = candidates.words.forms[candidates.starts[occurrence] : candidates.ends[occurrence]]
        return sum(language.fold(form).replace("-", " ") != language.lemma(form) for form in forms)

    def _quiet(self, heading: str) -> str:
        """Each word as the running text has it. Where it has none, only a word of the dictionary loses its capitals."""
        fold = self._candidates.words.language.fold
        return " ".join(
            self._in_running_text.get(fold(word)) or (word.lower() if _is_ordinary(word) else word)
            for word in heading.split(" ")
        )

    @cached_property
    def _in_running_text(self) -> dict[str, str]:
        surfaces, fold = self._candidates.words.surfaces, self._candidates.words.language.fold
        counts = Counter(surface for surface, telling in zip(surfaces, self._telling, strict=True) if telling)
        return {fold(surface): surface for surface, _ in reversed(counts.most_common())}


def _is_ordinary(word: str) -> bool:
    """A short word in capitals may be an acronym, as AIDS is."""
    return (len(word) > 4 and word.lower() in lexicon()) or word in ("OF", "AND", "IN", "FOR", "THE", "TO", "ON")
