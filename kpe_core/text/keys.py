"""The keys under which the forms of a word or a phrase are one, in any language."""

from collections.abc import Callable

from kpe_core.documents.document import Document
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.english.variants import spelling_key
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import split_words, words_of


def key_of_words(language: Language) -> Callable[[str], str]:
    """What merges a word with its inflections and other spellings."""
    return spelling_key if language is ENGLISH else language.lemma


def phrase_key(phrase: str, language: Language = ENGLISH) -> str:
    """The key of each word of a phrase that stands by itself, such as a label."""
    return " ".join(filter(None, map(key_of_words(language), whole_terms(split_words(phrase, language)).forms)))


def keyed_words(document: Document) -> tuple[list[str], tuple[bool, ...]]:
    """Each word's key, without spaces and empty if it is in no phrase; and whether a phrase may run on into it."""
    words = whole_terms(words_of(document))
    keys = map(key_of_words(words.language), words.forms)
    return [key.replace(" ", "") * usable for key, usable in zip(keys, words.in_phrase, strict=True)], words.continues
