"""What the whole document shows of each phrase: the cues that the second stage weighs.

A checkpoint names the cues that it reads. A released cue keeps its meaning: a change needs a new name.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrase_ranges

_PARTS = 10


class PhraseCues:
    """The cues of a first-stage `ranking`, each computed when it is first asked for."""

    def __init__(self, ranking: Ranking, logit_scale: float) -> None:
        self.candidates = ranking.candidates
        self.logits = ranking.scores * logit_scale
        self._columns: dict[str, Floats] = {}
        self.counts = np.bincount(self.candidates.phrases)
        self.best_logits = np.empty(len(self.counts))
        self.best_logits[self.candidates.phrases[ranking.best]] = self.logits[ranking.best]

    def __getitem__(self, name: str) -> Floats:
        """[phrases]: the cue called `name`."""
        if name not in self._columns:
            self._columns[name] = np.asarray(CUES[name].compute(self), dtype=float)
        return self._columns[name]

    def total(self, values: NDArray[Any]) -> Floats:
        """[phrases]: the sum of `values` over each phrase's occurrences."""
        return np.asarray(np.bincount(self.candidates.phrases, weights=values), dtype=float)

    def mean(self, values: NDArray[Any]) -> Floats:
        """[phrases]: the mean of `values` over each phrase's occurrences."""
        return self.total(values) / self.counts

    @cached_property
    def sizes(self) -> Floats:
        """[phrases]: the number of words, where the parts of a hyphenated word each count."""
        return np.array([key.count(" ") + 1 for key in self.candidates.keys], dtype=float)

    @cached_property
    def in_noun_phrase(self) -> NDArray[np.bool_]:
        """[words + 1]: whether the gap before a word lies inside a noun phrase."""
        inside = np.zeros(len(self.candidates.words) + 1, dtype=bool)
        for start, end in self.noun_phrases:
            inside[start + 1 : end] = True
        return inside

    @cached_property
    def noun_phrases(self) -> Indices:
        """[noun phrases, 2]: the first word of each, and the word after its last."""
        return np.array(noun_phrase_ranges(self.candidates.words), dtype=np.int64).reshape(-1, 2)

    @cached_property
    def function_words(self) -> NDArray[np.bool_]:
        """[words]: which are function words."""
        words = self.candidates.words
        return np.array(list(map(words.language.is_function_word, words.forms)), dtype=bool)


def _count(cues: PhraseCues) -> Floats:
    """Beyond ten mentions, more only favour the commonest words of a paper."""
    return np.asarray(np.log(np.minimum(cues.counts, 10)))


def _count_in_long_text(cues: PhraseCues) -> Floats:
    """An abstract names a term once, and a story repeats it. So this cue fades in from 200 to 500 words."""
    return cues["count"] * float(np.interp(np.log(len(cues.candidates.words)), np.log([200, 500]), [0, 1]))


def _pooled_score(cues: PhraseCues) -> Floats:
    """The log of the odds of all occurrences over those of the best one. An occurrence at word 200 counts half."""
    odds = np.exp(cues.logits - cues.best_logits[cues.candidates.phrases])
    return np.log(cues.total(odds / (1 + cues.candidates.starts / 200)))


def _first_position(cues: PhraseCues) -> Floats:
    first = np.full(len(cues.counts), len(cues.candidates.words))
    np.minimum.at(first, cues.candidates.phrases, cues.candidates.starts)
    return np.asarray(np.log1p(first / 30))


def _spread(cues: PhraseCues) -> Floats:
    """The share of the document's tenths that mention the phrase."""
    candidates = cues.candidates
    mentioned = np.zeros((len(cues.counts), _PARTS), dtype=bool)
    mentioned[candidates.phrases, candidates.starts * _PARTS // len(candidates.words)] = True
    return np.asarray(mentioned.mean(axis=1))


def _whole_noun_phrase(cues: PhraseCues) -> Floats:
    end_of_phrase_at = np.zeros(len(cues.candidates.words), dtype=np.int64)
    end_of_phrase_at[cues.noun_phrases[:, 0]] = cues.noun_phrases[:, 1]
    return cues.mean(end_of_phrase_at[cues.candidates.starts] == cues.candidates.ends)


def _has_function_word(cues: PhraseCues) -> Floats:
    before = np.concatenate([[0], cues.function_words.cumsum()])
    return cues.mean(before[cues.candidates.ends] > before[cues.candidates.starts])


def _free_edges(cues: PhraseCues) -> Floats:
    """The share of occurrences that have a function word or a mark on both sides. It needs no tagger."""
    content = ~cues.function_words
    tied = np.append(np.array(cues.candidates.words.continues) & content & np.roll(content, 1), False)
    return cues.mean(~tied[cues.candidates.starts] & ~tied[cues.candidates.ends])


def _one_word_name(cues: PhraseCues) -> Floats:
    capitals = np.array([form[0].isupper() for form in cues.candidates.words.forms])
    return cues.mean(capitals[cues.candidates.starts]) * cues["one word"]


class PhraseCue(NamedTuple):
    """How to compute a cue, and how to say that it is `high` or `low` for a phrase."""

    compute: Callable[[PhraseCues], NDArray[Any]]
    high: str = ""
    low: str = ""


CUES = {
    "count": PhraseCue(_count, "it is frequent in the text", "it is rare in the text"),
    "count in a long text": PhraseCue(_count_in_long_text, "it is frequent in the text", "it is rare in the text"),
    "pooled score": PhraseCue(_pooled_score, "it scores well in several early places", "few early mentions score well"),
    "first position": PhraseCue(_first_position, "it first occurs late", "it first occurs early"),
    "spread": PhraseCue(_spread, "it occurs throughout the text", "it occurs in few parts of the text"),
    "one word": PhraseCue(lambda cues: cues.sizes == 1, "it is a single word", "it has several words"),
    "three words": PhraseCue(lambda cues: cues.sizes >= 3, "it has several words"),
    "one-word name": PhraseCue(_one_word_name, "it is a name"),
    "whole noun phrase": PhraseCue(_whole_noun_phrase, "it is a whole noun phrase", "it is seldom a whole noun phrase"),
    "cut start": PhraseCue(
        lambda cues: cues.mean(cues.in_noun_phrase[cues.candidates.starts]),
        "it is often the end of a longer term",
        "it is seldom the end of a longer term",
    ),
    "cut end": PhraseCue(
        lambda cues: cues.mean(cues.in_noun_phrase[cues.candidates.ends]),
        "it is often the start of a longer term",
        "it is seldom the start of a longer term",
    ),
    "free edges": PhraseCue(_free_edges, "it mostly stands by itself", "it seldom stands by itself"),
    "function word": PhraseCue(_has_function_word, "it holds a word such as “of” or “and”"),
}
