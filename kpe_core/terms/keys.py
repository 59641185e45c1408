"""The key under which the spellings of one term are one."""

import re

from kpe_core.text.english.variants import spelling_key

_WORDS = re.compile(r"(?:[^\W\d]\.){2,}|[^\W_]+[+#]*|&")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b", re.IGNORECASE)


def term_words(term: str) -> tuple[str, ...]:
    """A term's words, whatever their case, number, accents, hyphens and side of the Atlantic."""
    return tuple(spelling_key(word) for word in _WORDS.findall(_POSSESSIVE.sub("", term))) or (term,)


def term_key(term: str) -> str:
    """The `term_words` as one string."""
    return " ".join(term_words(term))
