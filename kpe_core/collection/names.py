"""What themes are called: by the concepts that a good share of their documents have, and their siblings' do not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.concepts import Concepts
from kpe_core.collection.mentions import word_keys
from kpe_core.text.english.function_words import is_function_word

REMAINDER = "Mixed topics"
_LISTED = 12
_CONSIDERED = 40
_SUBJECT_SHARE = 0.4  # A concept that so many of all documents have is the collection's own subject,
_SUBJECT_ELSEWHERE = 0.2  # unless hardly any outside the theme have it.
_MOST_ELSEWHERE = 0.5  # Of its share in the theme.
_LEAST_SHARE = 0.2  # Of a theme's documents, for each part of its name.
_LEAST_COVERED = 0.4  # Of a theme's documents, for its whole name. A theme with less is a remainder.
_LEAST_MERIT = 0.3  # Of the first part's.
_RIVAL = 0.6  # Of the first part's merit, for a third part of a name that is already long.
_LONG_ENOUGH = 26  # Characters.
_SAME_START = 5  # Letters, which make "microbiome" say no more than "microbiota".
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
        listed = ", ".join(self.parts)
        if self.is_remainder:
            return f"{REMAINDER} ({listed}, …)" if listed else REMAINDER
        return listed


@dataclass(frozen=True, eq=False)
class _Candidates:
    """For each concept, its `share` of a theme's `members` and its `merit`, which is 0 in `allowed` if it is barred."""

    members: Indices
    merit: Floats
    share: Floats
    allowed: Floats


class ThemeNamer:
    """Names the themes of one collection."""

    def __init__(self, concepts: Concepts) -> None:
        self._concepts = concepts
        self._by_concept = concepts.support.T.tocsr()
        self._totals = concepts.support.sum(axis=0)
        self._document_count = concepts.support.shape[0]
        # How prominent a concept is where it occurs: "patients" is often mentioned and seldom listed.
        self._keyness = concepts.prominence.sum(axis=0) / (self._totals + 2)

    def names(self, siblings: Sequence[Indices], above: Sequence[str] = ()) -> list[ThemeName]:
        """A name for each of some themes that share a parent, whose own name has the parts `above`.

        A concept can name only the sibling that it suits best, so no two names are alike.
        """
        family = np.concatenate(siblings)
        in_family = self._concepts.support[family].sum(axis=0)
        candidates = [self._candidates(members, in_family, len(family)) for members in siblings]
        best_suited = np.argmax([theme.allowed for theme in candidates], axis=0)
        is_subject = self._totals >= _SUBJECT_SHARE * self._document_count
        names = []
        for place, theme in enumerate(candidates):
            said = [self._concepts.texts[concept] for concept in np.flatnonzero(is_subject & (theme.allowed == 0))]
            names.append(self._name(theme, theme.allowed * (best_suited == place), [*above, *said]))
        return names

    def _candidates(self, members: Indices, in_family: Floats, family_size: int) -> _Candidates:
        """Merit = (share inside - share outside) × √precision × √keyness, where outside means among its siblings."""
        inside = self._concepts.support[members].sum(axis=0)
        share = inside / len(members)
        among_siblings = (in_family - inside) / max(1, family_size - len(members))
        elsewhere = (self._totals - inside) / max(1, self._document_count - len(members))
        keyness = (self._concepts.prominence[members].sum(axis=0) + 2 * self._keyness) / (inside + 2)
        precision = inside / (in_family + 1)
        merit = (share - among_siblings).clip(0) * np.sqrt(precision * keyness.clip(max=2))
        is_subject = (self._totals >= _SUBJECT_SHARE * self._document_count) & (elsewhere >= _SUBJECT_ELSEWHERE)
        is_distinctive = ~is_subject & (among_siblings <= _MOST_ELSEWHERE * share)
        return _Candidates(members, merit, share, merit * is_distinctive)

    def _name(self, theme: _Candidates, merit: Floats, said: Sequence[str]) -> ThemeName:
        ranked = [concept for concept in _best(merit, _CONSIDERED) if not self._is_said(concept, said)]
        fewest = min(2, len(theme.members)) / len(theme.members)
        common = [concept for concept in ranked if theme.share[concept] >= max(_LEAST_SHARE, fewest)]
        parts = self._parts(common, theme, merit)
        is_remainder = self._covered(parts, theme.members).mean() < _LEAST_COVERED
        if is_remainder:
            parts = self._parts(ranked, theme, merit)[:2]
        return ThemeName(
            parts=tuple(self._concepts.texts[concept] for concept in parts),
            share=float(self._covered(parts, theme.members).mean()),
            is_remainder=bool(is_remainder),
            phrases=tuple(_best(theme.merit[: len(self._concepts.phrases.all)], _LISTED)),
        )

    def _parts(self, ranked: Sequence[int], theme: _Candidates, merit: Floats) -> list[int]:
        """Up to three concepts. After the first, one that covers other documents is preferred."""
        texts = self._concepts.texts
        parts: list[int] = []
        remaining = list(ranked)
        while remaining and len(parts) < 3:
            uncovered = ~self._covered(parts, theme.members)

            def gain(concept: int, uncovered: Floats = uncovered) -> float:  # type: ignore[assignment]
                having = self._covered([concept], theme.members)
                return float(merit[concept] * (1 + (having & uncovered).sum() / having.sum()))

            best = max(remaining, key=gain)
            is_long = len(parts) == 2 and sum(len(texts[part]) for part in parts) > _LONG_ENOUGH
            if parts and merit[best] < (_RIVAL if is_long else _LEAST_MERIT) * merit[ranked[0]]:
                break
            parts.append(self._fullest_form(best, remaining, theme))
            remaining = [concept for concept in remaining if not _overlap(texts[concept], texts[parts[-1]])]
        return parts

    def _fullest_form(self, concept: int, ranked: Sequence[int], theme: _Candidates) -> int:
        words = _stems(self._concepts.texts[concept])
        for other in ranked:
            is_longer = words < _stems(self._concepts.texts[other])
            if is_longer and theme.share[other] >= _LONGER_FORM * theme.share[concept]:
                return other
        return concept

    def _covered(self, concepts: Sequence[int], members: Indices) -> Floats:
        """For each of the `members`, whether it has one of the `concepts`."""
        starts, documents = self._by_concept.indptr, self._by_concept.indices
        having = np.zeros(self._document_count, dtype=bool)
        for concept in concepts:
            having[documents[starts[concept] : starts[concept + 1]]] = True
        return having[members]

    def _is_said(self, concept: int, said: Sequence[str]) -> bool:
        """Whether it is only another form, or a piece, of what the collection's subject or a parent's name says."""
        return any(_stems(self._concepts.texts[concept]) <= _stems(text) for text in said)


def _best(merit: Floats, count: int) -> list[int]:
    positive = np.flatnonzero(merit > 0)
    return list(map(int, positive[np.argsort(-merit[positive].round(9), kind="stable")[:count]]))


def _overlap(text: str, other: str) -> bool:
    """Whether they are forms of one term: one has all the words of the other, or is its initials."""
    first, second = _stems(text), _stems(other)
    return first <= second or second <= first or _initials(text) == other.lower() or _initials(other) == text.lower()


def _initials(text: str) -> str:
    return "".join(key[0] for key in word_keys(text) if not is_function_word(key))


def _stems(text: str) -> frozenset[str]:
    return frozenset(key[:_SAME_START] for key in word_keys(text) if not is_function_word(key))
