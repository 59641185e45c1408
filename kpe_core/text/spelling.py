"""How to show a phrase that a document writes in several ways."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kpe_core.text.candidates import Candidates
from kpe_core.text.english.stems import variant_key
from kpe_core.text.english.variants import telling_capitals
from kpe_core.text.language import ENGLISH
from kpe_core.text.wrapping import lexicon

_ENOUGH = 200  # Occurrences.
_PROPER_ADJECTIVE = re.compile(r"(?:[iecbm]an|ese|ish|dutch|french|greek|swiss|czech|thai|welsh|arab|arabic|latin)s?$")


class Spelling:
    """The habits of one document."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates

    @cached_property
    def _telling(self) -> NDArray[np.bool_]:
        return telling_capitals(self._candidates.words)

    def usual(self, best: int, occurrences: Sequence[int]) -> str:
        """The commonest spelling in mid-sentence; failing that, one without a sentence's or a heading's capitals.

        In a language other than English, only those that are nearest to the dictionary form compete.
        """
        candidates = self._candidates
        some = list(dict.fromkeys([best, *occurrences[:_ENOUGH]]))
        if candidates.words.language is not ENGLISH:
            inflections = list(map(self._inflections, some))
            some = [one for one, count in zip(some, inflections, strict=True) if count == min(inflections)]
        texts = [candidates.text(occurrence) for occurrence in some]
        if len(set(texts)) == 1 and texts[0] == texts[0].lower():
            return texts[0]
        told = Counter(text for text, one in zip(texts, some, strict=True) if self._telling[candidates.starts[one]])
        anywhere = Counter(map(str.lower, texts))
        text = min(texts, key=lambda text: (-told[text], sum(map(str.isupper, text)), -anywhere[text.lower()]))
        if told[text]:
            return text
        if text.isupper():
            return self._quiet(text)
        return self._without_opening_capitals(text, some[texts.index(text)])

    def _without_opening_capitals(self, text: str, occurrence: int) -> str:
        """`text` in small letters, if all its capitals are only those of a sentence's start or a heading.

        A capital stays unless there is evidence against it, since a name in small letters is the worse mistake.
        """
        words = self._candidates.words
        indices = range(self._candidates.starts[occurrence], self._candidates.ends[occurrence])
        capitalized = [index for index in indices if _is_capitalized(words.surfaces[index])]
        if not all(map(self._is_common_word, capitalized)):
            return text
        for index in capitalized:
            text = text.replace(words.surfaces[index], words.surfaces[index].lower(), 1)
        return text

    def _is_common_word(self, index: int) -> bool:
        """Whether the running text has the word in small letters, or else the tagger and the lexicon both say so."""
        words = self._candidates.words
        word = words.language.fold(words.surfaces[index])
        if self._telling[index]:
            return False
        if word in self._in_running_text:
            return self._in_running_text[word].islower()
        if words.language is not ENGLISH:
            return False
        if words.tags[index].startswith("NNP") or _PROPER_ADJECTIVE.search(word):
            return False
        return all(part in lexicon() or variant_key(part) in lexicon() for part in word.split("-"))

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


def _is_capitalized(word: str) -> bool:
    """As "Deep" and "Self-Organizing" are, but not "DNA", "iPhone" or "X-ray"."""
    parts = word.split("-")
    return len(parts[0]) > 1 and parts[0].istitle() and all(part.isalpha() and part[1:].islower() for part in parts)


def _is_ordinary(word: str) -> bool:
    """A short word in capitals may be an acronym, as AIDS is."""
    return (len(word) > 4 and word.lower() in lexicon()) or word in ("OF", "AND", "IN", "FOR", "THE", "TO", "ON")
