"""What themes are called: by the concepts that a good share of their documents have, and their siblings' do not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.concepts import Concepts
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.mentions import abbreviates, word_keys
from kpe_core.collection.suggested import are_synonymous_keywords, broad_subject
from kpe_core.text.english.function_words import is_function_word

REMAINDER = "Mixed topics"
_LISTED = 12
_CONSIDERED = 40
_SUBJECT_SHARE = 0.4  # A concept that so many of all documents have is the collection's own subject,
_SUBJECT_ELSEWHERE = 0.2  # unless few of those outside the theme have it.
_COMMON_WORDS_WEIGHT = 0.3  # For a concept whose every word is that common.
_MOST_AMONG_SIBLINGS = 0.5  # Of its share in the theme.
_LEAST_SHARE = 0.2  # Of a theme's documents, for each part of its name.
_FEWEST_DOCUMENTS = 3  # Likewise, or most of a tiny theme.
_LEAST_COVERED = 0.4  # Of a theme's documents, for its whole name. A theme with less is a remainder.
_LEAST_MERIT = 0.35  # Of the first part's.
_RIVAL = 0.6  # Of the first part's merit, for a third part of a name that is already long.
_LONG_ENOUGH = 26  # Characters.
_SAME_START = 6  # Letters, which make "microbiome" say no more than "microbiota".
_VERB_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed)$")
_LONGER_FORM = 0.6  # "Coral reefs" replaces "reefs" if it has this much of the latter's documents in the theme.


@dataclass(frozen=True)
class ThemeName:
    """The `parts` of a name are concepts, and `share` of the theme's documents have at least one of them.

    `phrases` are the theme's most distinctive keyphrases, best first.
    """

    parts: tuple[str, ...]
    share: float
    is_remainder: bool
    phrases: tuple[int, ...]

    @property
    def text(self) -> str:
        """The name as it is shown."""
        if self.is_remainder:
            return f"{REMAINDER}, such as {' or '.join(self.parts)}" if self.parts else REMAINDER
        return ", ".join(self.parts)


@dataclass(frozen=True, eq=False)
class _NameCandidates:
    """For each concept: its `share` of a theme's `members`, its `merit`, and whether it is only the subject of all."""

    members: Indices
    share: Floats
    merit: Floats
    is_subject: NDArray[np.bool_]
    is_distinctive: NDArray[np.bool_]


class ThemeNamer:
    """Names the themes of one collection."""

    def __init__(self, concepts: Concepts, collection: EncodedCollection) -> None:
        self._concepts, self._collection, self._documents = concepts, collection, collection.documents
        self._by_concept = concepts.support.T.tocsr()
        self._totals = concepts.support.sum(axis=0)
        # How prominent a concept is where it occurs: "patients" is often mentioned and seldom listed.
        self._keyness = concepts.prominence.sum(axis=0) / (self._totals + 2)
        self._words = _words_of(concepts.texts)
        self._word_support = (concepts.mentions @ self._words).sign()
        self._word_totals = self._word_support.sum(axis=0)

    def names(self, siblings: Sequence[Indices], above: Sequence[str] = ()) -> list[ThemeName]:
        """A name for each of some themes that share a parent. `above` has what the names above them begin with.

        A concept can name only the sibling that it suits best, so no two names are alike.
        """
        family = np.concatenate(siblings)
        in_family = self._concepts.support[family].sum(axis=0)
        candidates = [self._candidates(members, in_family, len(family)) for members in siblings]
        merits = np.array([theme.merit * theme.is_distinctive for theme in candidates])
        merits *= np.arange(len(siblings))[:, None] == merits.argmax(axis=0)
        names: list[ThemeName] = []
        for theme, merit in zip(candidates, merits, strict=True):
            subjects = [self._concepts.texts[concept] for concept in np.flatnonzero(theme.is_subject).tolist()]
            name = self._name(theme, merit, [*above, *subjects])
            if name.is_remainder:
                said = [*above, *subjects, *(part for other in names for part in other.parts)]
                name = self._by_broad_subject(name, theme.members, np.setdiff1d(family, theme.members), said)
            names.append(name)
        return names

    def _candidates(self, members: Indices, in_family: Floats, family_size: int) -> _NameCandidates:
        """Merit = (share in the theme - share among its siblings) × √precision × keyness."""
        inside = self._concepts.support[members].sum(axis=0)
        share = inside / len(members)
        among_siblings = (in_family - inside) / max(1, family_size - len(members))
        precision = inside / (in_family + 1)
        keyness = (self._concepts.prominence[members].sum(axis=0) + 2 * self._keyness) / (inside + 2)
        merit = (share - among_siblings).clip(0) * np.sqrt(precision) * keyness.clip(max=2) ** 0.75
        is_rare_word = ~self._are_subjects(self._word_totals, self._word_support[members].sum(axis=0), len(members))
        merit *= np.where(self._words @ is_rare_word > 0, 1, _COMMON_WORDS_WEIGHT)
        is_subject = self._are_subjects(self._totals, inside, len(members))
        is_distinctive = ~is_subject & (among_siblings <= _MOST_AMONG_SIBLINGS * share)
        return _NameCandidates(members, share, merit, is_subject, is_distinctive)

    def _are_subjects(self, totals: Floats, inside: Floats, theme_size: int) -> NDArray[np.bool_]:
        elsewhere = (totals - inside) / max(1, len(self._documents) - theme_size)
        return np.asarray((totals >= _SUBJECT_SHARE * len(self._documents)) & (elsewhere >= _SUBJECT_ELSEWHERE))

    def _name(self, theme: _NameCandidates, merit: Floats, said: Sequence[str]) -> ThemeName:
        texts = self._concepts.texts
        best = _best(merit, _CONSIDERED)
        ranked = [concept for concept in best if not any(_is_form_of(texts[concept], text) for text in said)]
        fewest = min(_FEWEST_DOCUMENTS, len(theme.members) // 2 + 1) / len(theme.members)
        common = [concept for concept in ranked if theme.share[concept] >= max(_LEAST_SHARE, fewest)]
        parts = self._parts(common, theme, merit)
        is_remainder = self._having(parts)[theme.members].mean() < _LEAST_COVERED
        if is_remainder:
            parts = self._parts(ranked, theme, merit)[:2]
        return ThemeName(
            parts=tuple(map(self._spelling, parts)),
            share=float(self._having(parts)[theme.members].mean()),
            is_remainder=bool(is_remainder),
            phrases=tuple(_best(theme.merit[: len(self._concepts.phrases.all)], _LISTED)),
        )

    def _by_broad_subject(self, name: ThemeName, members: Indices, others: Indices, said: Sequence[str]) -> ThemeName:
        """Texts on bread, sauces and beer share no phrase, and are still all about cooking."""
        subject, share = broad_subject(self._collection, members, others)
        if not subject or any(_is_form_of(subject, text) for text in said):
            return name
        return replace(name, parts=(subject,), share=share, is_remainder=False)

    def _parts(self, ranked: Sequence[int], theme: _NameCandidates, merit: Floats) -> list[int]:
        """Up to three concepts. After the first, one that covers other documents is preferred."""
        texts = self._concepts.texts
        having = {concept: self._having([concept])[theme.members] for concept in ranked}
        is_covered = np.zeros(len(theme.members), dtype=bool)
        parts: list[int] = []
        remaining = list(ranked)
        while remaining and len(parts) < 3:
            gains = [merit[concept] * (2 - is_covered[having[concept]].mean()) for concept in remaining]
            best = remaining[int(np.argmax(gains))]
            is_long = len(parts) == 2 and sum(len(texts[part]) for part in parts) > _LONG_ENOUGH
            least_merit = (_RIVAL if is_long else _LEAST_MERIT) * merit[ranked[0]]
            if merit[best] < least_merit and is_covered.mean() >= _LEAST_COVERED:
                break
            parts.append(part := self._fullest_form(best, remaining, theme))
            is_covered |= having[part]
            remaining = [concept for concept in remaining if not _are_one_term(texts[concept], texts[part])]
        return parts

    def _fullest_form(self, concept: int, ranked: Sequence[int], theme: _NameCandidates) -> int:
        texts = self._concepts.texts
        for other in ranked:
            is_longer = _stems(texts[concept]) < _stems(texts[other]) or abbreviates(texts[concept], texts[other])
            if is_longer and theme.share[other] >= _LONGER_FORM * theme.share[concept]:
                return other
        return concept

    def _having(self, concepts: Sequence[int]) -> NDArray[np.bool_]:
        """For each document, whether it has one of the `concepts`."""
        starts, documents = self._by_concept.indptr, self._by_concept.indices
        having = np.zeros(len(self._documents), dtype=bool)
        for concept in concepts:
            having[documents[starts[concept] : starts[concept + 1]]] = True
        return having

    def _spelling(self, concept: int) -> str:
        """Without capitals that are only a title's or a keyword's. A term of the user's vocabulary keeps them."""
        text, phrases = self._concepts.texts[concept], self._concepts.phrases.all
        plain = " ".join(word.lower() if word.istitle() else word for word in text.split())
        if plain == text or (concept < len(phrases) and phrases[concept].is_term):
            return text
        prose = [self._documents[number].text for number in np.flatnonzero(self._having([concept])).tolist()]
        return plain if 2 * sum(plain in each for each in prose) > sum(text in each for each in prose) else text


def _best(merit: Floats, count: int) -> list[int]:
    positive = np.flatnonzero(merit > 0)
    return list(map(int, positive[np.argsort(-merit[positive].round(9), kind="stable")[:count]]))


def _words_of(texts: Sequence[str]) -> sparse.csr_array:
    """[texts, stems]: 1 where a text has a stem."""
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(stem, len(numbers)) for stem in sorted(_stems(text))] for text in texts]
    columns = np.array([column for row in rows for column in row], dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(texts), len(numbers)))


def _are_one_term(text: str, other: str) -> bool:
    """Also "green supply chain" and "supply chain management", which share two words."""
    if len(_stems(text) & _stems(other)) > 1:
        return True
    return _is_form_of(text, other) or _is_form_of(other, text) or are_synonymous_keywords(text, other)


def _is_form_of(text: str, other: str) -> bool:
    """Whether `text` is the initials of `other`, or has only its words. "Clone" and "cloning" are one word."""
    has_its_words = all(any(_are_one_word(stem, its) for its in _stems(other)) for stem in _stems(text))
    return has_its_words or abbreviates(text, other)


def _are_one_word(stem: str, other: str) -> bool:
    shorter, longer = sorted((stem.removesuffix("e"), other.removesuffix("e")), key=len)
    return shorter == longer or (len(shorter) > 3 and longer.startswith(shorter))


@lru_cache(maxsize=200_000)
def _stems(text: str) -> frozenset[str]:
    keys = [key for key in word_keys(text) if key != "."]
    content_words = [key for key in keys if not is_function_word(key)] or keys
    return frozenset(_VERB_ENDING.sub("", key)[:_SAME_START] for key in content_words)
