"""What the words of two terms say of whether one is the other's parent."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from kpe_core.text.keys import term_words

Phrase = tuple[str, ...]
_PREPOSITIONS = frozenset({"of", "in", "for", "on", "with", "to", "by", "from", "at", "between", "under", "against"})
_GLUE = _PREPOSITIONS | {"and", "or", "the", "a", "an"}
_STEM_LETTERS = 5
_SHORTEST_ENDING = 4
CUES = (
    "head", "longest_head", "head_before_preposition", "beginning", "inside", "ending_of_a_word", "head_of_a_conjunct",
    "same_head", "same_first_word", "child_inside", "share_of_parent", "share_of_child", "rarest_shared",
    "child_words", "parent_words", "child_heads", "parent_heads", "child_has_head", "parent_has_and",
)  # fmt: skip


@dataclass(frozen=True)
class _Term:
    words: Phrase
    core: Phrase  # The words before a preposition.
    spaced: str
    stems: frozenset[str]
    conjuncts: tuple[Phrase, ...]


def _parsed(term: str) -> _Term:
    words = term_words(term.lower())
    core = words[: next((at for at, word in enumerate(words) if at and word in _PREPOSITIONS), None)]
    stems = frozenset(word[:_STEM_LETTERS] for word in words if word not in _GLUE)
    conjuncts = tuple(tuple(part.split()) for part in " ".join(words).split(" and ")) if "and" in words else ()
    return _Term(words, core, f" {' '.join(words)} ", stems or frozenset(words), conjuncts)


def _ends(words: Phrase, ending: Phrase) -> bool:
    return words[-len(ending) :] == ending


class Wording:
    """The words of a list of terms. `heads` is the head-word rule: the longest term that ends each, or else -1."""

    def __init__(self, terms: Sequence[str]) -> None:
        self._terms = [_parsed(term) for term in terms]
        self._numbers = {term.words: number for number, term in enumerate(self._terms)}
        self.heads = [
            next((self._numbers[ending] for ending in _endings(term.words) if ending in self._numbers), -1)
            for term in self._terms
        ]
        self._headed = Counter(self.heads)
        counts = Counter(stem for term in self._terms for stem in term.stems)
        self._rarity = {stem: 1 / math.log(1 + count) for stem, count in counts.items()}
        self._weights = [math.fsum(map(self._rarity.__getitem__, term.stems)) for term in self._terms]

    def inside(self, child: int) -> list[int]:
        """The terms that are a run of this one's words, or that end its last word."""
        words = self._terms[child].words
        runs = [words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
        runs += [(words[-1][start:],) for start in range(2, len(words[-1]) - _SHORTEST_ENDING + 1)]
        return [self._numbers[run] for run in runs if run != words and run in self._numbers]

    def cues(self, parents: Tensor) -> Tensor:
        """[terms, candidates] -> [terms, candidates, `CUES`]"""
        return torch.tensor([[self._cues(child, each) for each in row] for child, row in enumerate(parents.tolist())])

    def _cues(self, child: int, parent: int) -> list[float]:
        own, other = self._terms[child], self._terms[parent]
        shared = [self._rarity[stem] for stem in own.stems & other.stems]
        weight, last, word = math.fsum(shared), own.core[-1], other.words[0]
        return [
            _ends(own.words, other.words),
            self.heads[child] == parent,
            own.core != own.words and _ends(own.core, other.words),
            own.spaced.startswith(other.spaced),
            other.spaced in own.spaced,
            len(other.words) == 1 and len(last) > len(word) >= _SHORTEST_ENDING and last.endswith(word),
            any(_ends(own.core, part) for part in other.conjuncts),
            last == other.core[-1],
            own.words[0] == word,
            own.spaced in other.spaced,
            weight / self._weights[parent],
            weight / self._weights[child],
            max(shared, default=0.0),
            math.log(len(own.words)),
            math.log(len(other.words)),
            math.log1p(self._headed[child]),
            math.log1p(self._headed[parent]),
            self.heads[child] >= 0,
            bool(other.conjuncts),
        ]


def _endings(words: Phrase) -> list[Phrase]:
    return [words[start:] for start in range(1, len(words))]
