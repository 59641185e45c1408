"""The keys under which the forms of a word or a phrase are one, in any language."""

from collections.abc import Callable

from kpe_core.text.english.terms import whole_terms
from kpe_core.text.english.variants import spelling_key
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import split_words


def key_of_words(language: Language) -> Callable[[str], str]:
    """What merges a word with its inflections and other spellings."""
    return spelling_key if language is ENGLISH else language.lemma


def phrase_key(phrase: str, language: Language = ENGLISH) -> str:
    """The key of each word of a phrase that stands by itself, such as a label."""
    return " ".join(filter(None, map(key_of_words(language), whole_terms(split_words(phrase, language)).forms)))
