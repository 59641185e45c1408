"""The rules for "the same phrase", in any language. There are several, since a wrong merge costs each use differently.

- `variant_key` merges only inflections. It groups a text's candidates, and checkpoints were trained with it.
- `spelling_key` and `phrase_key` also merge British and American spellings, accents and dots. They serve listing,
  excluding and a user's corrections.
- `term_key` is the same for a vocabulary's labels and a hierarchy's terms. Those come by the hundred thousand and hold
  no sentences, so one pattern splits them.
- `Language.match_key` compares stems, as the published protocols do. It merges "universe" with "university", so it
  serves only for scoring.

``rankers/repeats.py`` goes further within one list: an abbreviation, a word more or less, or a verb for its noun
repeats a listed phrase.
"""

import re
from collections.abc import Callable

from kpe_core.documents.document import Document
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.english.variants import spelling_key
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import split_words, words_of

_TERM_WORD = re.compile(r"(?:[^\W\d]\.){2,}|[^\W_]+[+#]*|&")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b", re.IGNORECASE)


def key_of_words(language: Language) -> Callable[[str], str]:
    """What merges a word with its inflections and other spellings."""
    return spelling_key if language is ENGLISH else language.lemma


def phrase_key(phrase: str, language: Language = ENGLISH) -> str:
    """The key of each word of a phrase that stands by itself, such as a label."""
    return " ".join(filter(None, map(key_of_words(language), whole_terms(split_words(phrase, language)).forms)))


def term_words(term: str) -> tuple[str, ...]:
    """A term's words, whatever their case, number, accents, hyphens and side of the Atlantic."""
    return tuple(spelling_key(word) for word in _TERM_WORD.findall(_POSSESSIVE.sub("", term))) or (term,)


def term_key(term: str) -> str:
    """The `term_words` as one string."""
    return " ".join(term_words(term))


def keyed_words(document: Document) -> tuple[list[str], tuple[bool, ...]]:
    """Each word's key, without spaces and empty if it is in no phrase; and whether a phrase may run on into it."""
    words = whole_terms(words_of(document))
    keys = map(key_of_words(words.language), words.forms)
    return [key.replace(" ", "") * usable for key, usable in zip(keys, words.in_phrase, strict=True)], words.continues
