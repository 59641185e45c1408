"""Candidate phrases: noun phrases for the unsupervised methods, n-grams for HyperMatch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Indices
from kpe_core.text.english.function_words import LETTERED, STOP_WORDS
from kpe_core.text.words import Words

_LONGEST_UNTAGGED = 3


@dataclass(frozen=True, eq=False)
class Candidates:
    """Occurrences of candidate phrases, in reading order.

    Occurrence i is words ``starts[i]`` to ``ends[i]`` (exclusive). Inflected variants of one phrase share
    a number in `phrases`, which indexes `keys`.
    """

    words: Words
    starts: Indices
    ends: Indices
    phrases: Indices
    keys: tuple[str, ...]

    @classmethod
    def at(cls, words: Words, ranges: Sequence[tuple[int, int]]) -> "Candidates":
        """The candidates at the given (start, end) ranges of words."""
        word_keys = [words.language.lemma(form) for form in words.forms]
        numbers: dict[str, int] = {}
        phrases = [numbers.setdefault(" ".join(word_keys[start:end]), len(numbers)) for start, end in ranges]
        bounds = np.fromiter(chain.from_iterable(ranges), np.int64, 2 * len(ranges)).reshape(-1, 2)
        return cls(words, bounds[:, 0].copy(), bounds[:, 1].copy(), np.array(phrases, dtype=np.int64), tuple(numbers))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Indices:
        """The number of words of each occurrence."""
        return self.ends - self.starts

    @property
    def owners(self) -> Indices:
        """[words]: the occurrence that each lies in, or the number of occurrences. For those that do not overlap."""
        owners = np.full(len(self.words), len(self))
        for occurrence, (start, end) in enumerate(zip(self.starts.tolist(), self.ends.tolist(), strict=True)):
            owners[start:end] = occurrence
        return owners

    def text(self, occurrence: int) -> str:
        """An occurrence as written."""
        return self.words.phrase(int(self.starts[occurrence]), int(self.ends[occurrence]))

    def span(self, occurrence: int) -> tuple[int, int]:
        """The characters of an occurrence."""
        return self.words.span(int(self.starts[occurrence]), int(self.ends[occurrence]))

    def occurrences(self, phrase: int) -> Indices:
        """All occurrences of a phrase, in reading order."""
        order, bounds = self._by_phrase
        return order[bounds[phrase] : bounds[phrase + 1]]

    @cached_property
    def _by_phrase(self) -> tuple[Indices, Indices]:
        order = np.argsort(self.phrases, kind="stable")
        return order, np.searchsorted(self.phrases[order], np.arange(len(self.keys) + 1))


def noun_phrases(words: Words) -> Candidates:
    """All longest runs ``(NN.*|JJ)* NN.*``, in which a function word counts as neither."""
    return Candidates.at(words, noun_phrase_ranges(words))


def noun_phrase_ranges(words: Words) -> list[tuple[int, int]]:
    """The (start, end) of each of `noun_phrases`."""
    ranges = []
    start = end = 0
    for index, (tag, content) in enumerate(zip(words.tags, _content_words(words), strict=True)):
        noun = content and tag.startswith("NN")
        member = noun or (content and tag == "JJ")
        if not member or not words.continues[index]:
            if end > start:
                ranges.append((start, end))
            start = index if member else index + 1
        if noun:
            end = index + 1
    if end > start:
        ranges.append((start, end))
    return ranges if words.language.tag or words.given_tags else list(_cut_short(words, ranges))


def _cut_short(words: Words, ranges: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """With no tagger, a long run between stop words holds verbs too. Only its pairs that recur stay together."""
    lemmas = list(map(words.language.lemma, words.forms))
    pairs = Counter(pairwise(lemmas))
    for start, end in ranges:
        for index in range(start + 1, end) if end - start > _LONGEST_UNTAGGED else ():
            if pairs[lemmas[index - 1], lemmas[index]] < 2 or index - start > _LONGEST_UNTAGGED:
                yield start, index
                start = index
        yield start, end


def ngrams(words: Words, longest: int) -> Candidates:
    """All runs of 1 to `longest` words that neither start nor end on a function word.

    A number may close a name ("Windows 11") or stand inside a phrase, but is no phrase by itself.
    """
    content = _content_words(words)
    forms, continues = words.forms, words.continues
    ranges = []
    for start in range(len(words)):
        if not content[start]:
            continue
        if len(forms[start]) > 1:
            ranges.append((start, start + 1))
        for last in range(start + 1, min(start + longest, len(words))):
            if not continues[last]:
                break
            if content[last] or (last == start + 1 and _is_version(forms[start], forms[last])):
                ranges.append((start, last + 1))
    return Candidates.at(words, ranges)


def fragments(candidates: Candidates) -> NDArray[np.bool_]:
    """[phrases]: which are a noun phrase at none of their occurrences. If that is all of them, none is marked.

    A noun phrase does not open on a verb in the present tense, nor close on an adjective, an adverb or a verb
    other than a gerund.
    """
    tags = candidates.words.tags
    opens = np.array([tag not in ("VBZ", "VBP") for tag in tags], dtype=bool)
    closes = np.array([tag == "VBG" or not tag.startswith(("VB", "JJ", "RB")) for tag in tags], dtype=bool)
    whole = np.zeros(len(candidates.keys), dtype=bool)
    whole[candidates.phrases[opens[candidates.starts] & closes[candidates.ends - 1]]] = True
    return ~whole if whole.any() else whole


def _is_version(name: str, number: str) -> bool:
    return name[0].isupper() and len(number) <= 6 and number[0].isdigit()


def _content_words(words: Words) -> list[bool]:
    """Which words may start or end a phrase."""
    if words.given_tags is not None:  # A pretagged corpus is read as in the published runs.
        return [
            usable and form.lower() not in STOP_WORDS for usable, form in zip(words.in_phrase, words.forms, strict=True)
        ]
    content: list[bool] = []
    for index, form in enumerate(words.forms):
        if not words.in_phrase[index] or not (form.isalpha() or any(map(str.isalpha, form))):
            content.append(False)
        elif form in ("A", "I"):  # "vitamin A" and "type I", but not the article or the pronoun.
            content.append(words.continues[index] and words.forms[index - 1].lower() in LETTERED)
        else:
            content.append(not words.language.is_function_word(form))
    return content
