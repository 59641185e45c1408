"""Every place where a text uses a label of a vocabulary, by the rules that match a single phrase."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from kpe_core.terms.vocabulary.index import joined_key
from kpe_core.terms.vocabulary.vocabulary import Vocabulary
from kpe_core.text.keys import term_words
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import Words

_LONGEST_LABEL = 7  # Words, with each part of a hyphenated word counted.
_parts_of = lru_cache(maxsize=100_000)(term_words)


class Mention(NamedTuple):
    """Words `start` to `end` (exclusive) are the `label` of `concept`. `rivals` other concepts share it."""

    concept: int
    label: int
    start: int
    end: int
    rivals: int


def mentions_in(words: Words, vocabulary: Vocabulary) -> list[Mention]:
    """In reading order. A mention may lie inside a longer one, or inside a hyphenated word."""
    forms: list[Callable[[str], str]] = [str] if words.language is ENGLISH else [str, words.language.lemma]
    by_place = {}
    for form_of in forms:
        for start, end, key in _keyed_runs(words, form_of):
            if labels := vocabulary.index.keyed(key):
                for mention in _mentions(words, start, end, labels, vocabulary):
                    by_place[start, end, mention.concept] = mention
    return [by_place[place] for place in sorted(by_place)]


def _keyed_runs(words: Words, form_of: Callable[[str], str]) -> Iterator[tuple[int, int, str]]:
    """The first word, the word after the last, and the variant key of each run of words that could be a label."""
    parts = [
        (position, part)
        for position, form in enumerate(words.forms)
        if words.in_phrase[position]
        for part in _parts_of(form_of(form))
    ]
    for first, (start, _) in enumerate(parts):
        key, previous = "", start
        for position, part in parts[first : first + _LONGEST_LABEL]:
            if position != previous and (position > previous + 1 or not words.continues[position]):
                break
            key = joined_key(f"{key} {part}") if key[-1:].isdigit() else key + part
            previous = position
            yield start, position + 1, key


def _mentions(words: Words, start: int, end: int, labels: list[int], vocabulary: Vocabulary) -> list[Mention]:
    index, phrase = vocabulary.index, words.phrase(start, end)
    edges = {words.forms[start], words.forms[end - 1]}
    if any(map(words.language.is_function_word, edges)):  # "An ion" is no anion, but "in vitro" is a label.
        labels = [label for label in index.spelt(phrase) if end - start > 1 or index.labels[label] == phrase]
    labels = [label for label in labels if vocabulary.may_be(phrase, label, words.language.code)]
    by_concept = {int(index.concepts[label]): label for label in reversed(labels)}
    return [Mention(concept, label, start, end, len(by_concept) - 1) for concept, label in by_concept.items()]
