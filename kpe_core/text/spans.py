"""Candidates that need no tagger: every run of words that could be listed. The model judges its edges."""

from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from kpe_core.arrays import first_places
from kpe_core.text.candidates import Candidates
from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.english.variants import telling_capitals, word_keys
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.scripts import has_unspaced
from kpe_core.text.words import Words

# What a word can be in a phrase. A word that `_LEANS` is at an edge only next to one that stands `_ALONE`.
_INSIDE, _OPENS, _CLOSES, _ALONE, _LEANS = 1, 2, 4, 8, 16
_ANYWHERE = _INSIDE | _OPENS | _CLOSES
_PARTICLES = frozenset({"down", "up", "off", "out"})
_JOINERS = frozenset(
    {"of", "and", "in", "for", "to", "on", "the", "a", "with", "by", "at", "from", "as", "or", "per", "against"}
    | {"over", "under", "without", "versus", "vs", "vs.", "between", "about", "all", "no", "same", "own", "other"}
    | {"toward", "towards", "into", "through", "after", "among", "across", "'s", "'", "&", "/"}
)
_NUMBER = regex.compile(r"\d{1,4}|\d\.\d")
_ENDINGS = regex.compile(r"\p{Hiragana}{1,3}")
_DAY = regex.compile(r"\d\d?/\d\d")


def spans(words: Words, longest: int) -> Candidates:
    """All runs of 1 to `longest` words that could be a term. Spellings that differ only in spaces are one phrase."""
    english = words.language is ENGLISH
    roles = np.array([_role(form) if english else _role_in(words.language, form) for form in words.forms], np.int64)
    roles *= np.array(words.in_phrase, dtype=bool)
    if english:
        _free_names(words, roles)
    size = len(words)
    joined = np.array(words.continues, dtype=bool) & (roles & _INSIDE > 0)
    alone = np.append(roles & _ALONE > 0, False)
    leans = roles & _LEANS > 0
    suffixed = np.array([*(form[0] == "-" and len(form) > 1 for form in words.forms), False])
    opens = (roles & _OPENS > 0) & (~leans | alone[1:])
    closes = (roles & _CLOSES > 0) & (~leans | np.roll(alone, 1)[:-1]) & ~(leans & suffixed[1:])
    possible = np.zeros((size, longest), dtype=bool)
    possible[:, 0] = alone[:-1]
    unbroken = opens
    for more in range(1, min(longest, size)):
        unbroken = unbroken[:-1] & joined[more:]
        possible[:-more, more] = unbroken & closes[more:]
    starts, extra = (part.astype(np.int64) for part in possible.nonzero())
    ends = starts + extra + 1
    keys = word_keys(words) if english else list(map(words.language.lemma, words.forms))
    closed = [key.replace(" ", "") for key in keys]
    numbers: dict[str, int] = {}
    ranges = list(zip(starts.tolist(), ends.tolist(), strict=True))
    phrases = np.array([numbers.setdefault("".join(closed[a:b]), len(numbers)) for a, b in ranges], dtype=np.int64)
    first = (ranges[occurrence] for occurrence in first_places(phrases).tolist())
    return Candidates(words, starts, ends, phrases, tuple(" ".join(filter(None, keys[a:b])) for a, b in first))


def _free_names(words: Words, roles: NDArray[np.int64]) -> None:
    small = [index for index, form in enumerate(words.forms) if form[0].isupper() and not roles[index] & _ALONE]
    if small:  # With a capital in mid-sentence, a function word is part of a name: "Theresa May", "bisphenol A".
        telling = telling_capitals(words)
        names = {words.forms[index] for index in small if telling[index]}
        for index in small:
            form = words.forms[index]
            if words.in_phrase[index] and form in names and (telling[index] or form not in ("The", "A", "I")):
                roles[index] = _INSIDE | _CLOSES | _LEANS | (0 if form == "I" else _OPENS)


@lru_cache(maxsize=200_000)
def _role(form: str) -> int:
    lower = form.lower()
    if lower in _PARTICLES or _NUMBER.fullmatch(form):
        return _ANYWHERE | _LEANS
    if is_function_word(form) or lower in ("'", "&", "/"):
        return _INSIDE if lower in _JOINERS else 0
    if form[0] == "-":
        return _INSIDE | _CLOSES
    if not any(map(str.isalpha, form)):
        return _ANYWHERE | _ALONE if _DAY.fullmatch(form) else 0
    return _ANYWHERE | (_ALONE if len(form) > 1 or form.isupper() else 0)


@lru_cache(maxsize=200_000)
def _role_in(language: Language, form: str) -> int:
    """Lists of stop words also hold "Russia", "state" and "work", so only the shortest are kept from an edge."""
    if _NUMBER.fullmatch(form.removesuffix(".")):
        return _ANYWHERE | _LEANS
    if not any(map(str.isalpha, form)):
        return 0
    if has_unspaced(form):
        return _INSIDE if _ENDINGS.fullmatch(form) else _ANYWHERE | _ALONE
    if len(form) == 1 and form.isupper():
        return _ANYWHERE | _LEANS
    if len(form) == 1 or (language.is_function_word(form) and (len(language.fold(form)) < 3 or not form.isalpha())):
        return _INSIDE
    return _ANYWHERE | _ALONE
