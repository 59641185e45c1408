"""Pairs of a collection's phrases that may name one concept. A person decides, so none is merged here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.mentions import abbreviates, is_acronym, word_keys
from kpe_core.collection.phrases import Phrase
from kpe_core.collection.vocabulary import vocabulary_size
from kpe_core.text.english.function_words import is_function_word

_MOST_PROPOSED = 40
_LEAST_COSINE = 0.75
_SURE_COSINE = 0.9  # For phrases whose wording does not show that they are one.
_LEAST_LETTERS = 0.8  # The share of their letters that two spellings of a word have in common.
_SAME_START = 5
_MOST_LETTERS_MORE = 2
_LEAST_TOGETHER = 0.3  # Of the documents that mention an abbreviation, those that also spell it out.
# A word with one of these, against one without it or with another, names something else.
_PREFIXES = (
    "non", "un", "in", "im", "ir", "de", "dis", "anti", "a", "fe", "wo", "hyper", "hypo", "micro", "macro", "nano",
    "inter", "intra", "extra", "pre", "post", "peri", "sub", "super", "semi", "multi", "mono", "bi", "re", "co", "ex",
    "endo", "exo",
)  # fmt: skip


@dataclass(frozen=True)
class ProposedMerge:
    """`other` would become a variant of `kept`, which more documents mention. Both are numbers of phrases."""

    kept: int
    other: int
    reason: str


def proposed_merges(
    phrases: Sequence[Phrase], collection: EncodedCollection, apart: Collection[frozenset[str]]
) -> list[ProposedMerge]:
    """Those that would add the most documents come first. The pairs of keys that are `apart` have been declined."""
    compared = compared_phrases(phrases, collection)
    numbers = {phrases[number].text: number for number in compared}
    pairs = collection.encodings.synonyms
    pairs = synonym_pairs(tuple(numbers)) if pairs is None else pairs
    candidates = [(numbers[a], numbers[b], reason) for a, b, reason in pairs if a in numbers and b in numbers]
    merges: dict[int, ProposedMerge] = {}
    for first, second, reason in [*candidates, *_abbreviations(phrases, compared)]:
        kept, other = sorted((first, second), key=lambda number: _claim(phrases[number]))
        if phrases[other].is_term or frozenset((phrases[kept].key, phrases[other].key)) in apart:
            continue
        if other not in merges or _claim(phrases[kept]) < _claim(phrases[merges[other].kept]):
            merges[other] = ProposedMerge(kept, other, reason)

    def added_documents(merge: ProposedMerge) -> int:
        return len(set(phrases[merge.other].documents) - set(phrases[merge.kept].documents))

    return sorted(merges.values(), key=added_documents, reverse=True)[:_MOST_PROPOSED]


def _abbreviations(phrases: Sequence[Phrase], compared: Sequence[int]) -> Iterator[tuple[int, int, str]]:
    """Those that no document defines in a way that was understood. Some must mention both forms."""
    for short in (number for number in compared if is_acronym(phrases[number].text)):
        initial, documents = phrases[short].text[0].lower(), set(phrases[short].documents)
        for long in (number for number in compared if phrases[number].text[0].lower() == initial):
            shared = len(documents.intersection(phrases[long].documents))
            if shared >= _LEAST_TOGETHER * len(documents) and abbreviates(phrases[short].text, phrases[long].text):
                yield long, short, "its abbreviation"


def compared_phrases(phrases: Sequence[Phrase], collection: EncodedCollection) -> list[int]:
    """The English phrases of the vocabulary, and the rarer ones that have the words or the spelling of one of those."""
    english = [
        number
        for number, phrase in enumerate(phrases)
        if any(collection.listings[document].language == "en" for document in phrase.documents)
    ]
    common = english[: vocabulary_size(collection)]
    outlines = {_outline(phrases[number].text) for number in common}
    return common + [number for number in english[len(common) :] if _outline(phrases[number].text) in outlines]


def _claim(phrase: Phrase) -> tuple[bool, bool, int, str]:
    return not phrase.is_term, is_acronym(phrase.text), -len(phrase.documents), phrase.text


def _words(text: str) -> list[str]:
    return [key for key in word_keys(text) if not is_function_word(key)]


def _outline(text: str) -> frozenset[str]:
    return frozenset(word[:_SAME_START] for word in _words(text))


@lru_cache(maxsize=8)
def synonym_pairs(texts: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """The pairs of `texts` that are near in meaning and that their wording does not part, each with the reason."""
    from kpe_core.encoders.phrases import plain_encoder

    if len(texts) < 2:
        return []
    vectors = plain_encoder().vectors(texts).numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = np.triu(vectors @ vectors.T, 1)
    pairs = []
    for first, second in np.argwhere(cosines >= _LEAST_COSINE).tolist():
        if reason := _reason(texts[first], texts[second], float(cosines[first, second])):
            pairs.append((texts[first], texts[second], reason))
    return pairs


def _reason(text: str, other: str, cosine: float) -> str:
    """Why they may be one, or nothing. Related is not enough: "type 1 diabetes" is near "type 2 diabetes"."""
    words, other_words = set(_words(text)), set(_words(other))
    only, other_only = sorted(words - other_words), sorted(other_words - words)
    if not only and not other_only:
        return "the same words"
    if not only or not other_only or any(_is_mark(word) for word in only + other_only):
        return ""  # One is narrower.
    if len(only) == len(other_only) == 1:
        if _without_prefix(only[0]) & _without_prefix(other_only[0]):
            return ""
        letters = SequenceMatcher(None, only[0], other_only[0]).ratio()
        is_as_long = abs(len(only[0]) - len(other_only[0])) <= _MOST_LETTERS_MORE
        if letters >= _LEAST_LETTERS and is_as_long and only[0][:_SAME_START] == other_only[0][:_SAME_START]:
            return "a similar spelling"
    return "a similar meaning" if cosine >= _SURE_COSINE else ""


def _is_mark(word: str) -> bool:
    return len(word) < 3 or word in _PREFIXES or word == "iii" or any(map(str.isdigit, word))


def _without_prefix(word: str) -> set[str]:
    return {word, *(word.removeprefix(prefix) for prefix in _PREFIXES)}
