"""Which documents mention a phrase, in any of its spellings. No model runs, and a text is read once."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from kpe_core.collection.listing import Listing
from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.keys import key_of_words
from kpe_core.text.languages import language
from kpe_core.text.scripts import UNSPACED

_MARKS = "\u0300-\u036f\u0483-\u0487\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # Accents, and Indic letters.
_HYPHEN = "-"
# A word, a character of a script that has no spaces, or a mark. In "U.S." and "3.5" the dots are part of the word.
_TOKEN = re.compile(
    rf"[{UNSPACED}]|(?:[^\W\d_]\.){{2,}}|(?:[^\W_{UNSPACED}]|[{_MARKS}]|(?<=\d)\.(?=\d))+[+#]*|\n\s*\n|[^\s\w]"
)
_IGNORED = re.compile(r"(?<=\w)['’]s?(?!\w)|</?(?:i|b|em|su[bp]|inf|italic)>|\u00ad")
_JOINERS = frozenset("-‐‑–/'’")
_LONGEST_ACRONYM = 7


def is_acronym(text: str) -> bool:
    """Whether it is one short word with several capitals. "SET" is not mentioned by a text that has "set"."""
    return len(text) <= _LONGEST_ACRONYM and sum(map(str.isupper, text)) > 1 and text.replace(".", "").isalnum()


@lru_cache(maxsize=300_000)
def _token_key(token: str, code: str) -> str:
    """A mark that joins words is a hyphen. Any other is a full stop, which a phrase seldom spans."""
    if token in _JOINERS:
        return _HYPHEN
    if token != "&" and not any(map(str.isalnum, token)):
        return "."
    return key_of_words(language(code))(token).replace(" ", "") or token


def word_keys(text: str, code: str = "en") -> list[str]:
    """The key of each word of a phrase. Joined, they are the same for "bio-hydrogen" and "biohydrogen"."""
    keys = (_token_key(token, code) for token in _TOKEN.findall(_IGNORED.sub("", text)))
    return [key for key in keys if key != _HYPHEN]


def abbreviates(short: str, long: str) -> bool:
    """Whether they differ only in an acronym that has the other's initials, as "fMRI" or "quantile ARDL" may."""
    short_words, long_words = (re.findall(r"[^\W_]+", text) for text in (short, long))
    shared = {word.lower() for word in short_words} & {word.lower() for word in long_words}
    acronyms = [word for word in short_words if word.lower() not in shared]
    spelt_out = [word.lower() for word in long_words if word.lower() not in shared and not is_function_word(word)]
    if len(acronyms) != 1 or not is_acronym(acronyms[0]) or len(spelt_out) < 2:
        return False
    letters = acronyms[0].removesuffix("s").lower()
    has_initials = re.fullmatch("".join(f"{word[0]}[{word}]?" for word in spelt_out), letters)
    return bool(has_initials) and len(letters) <= len(spelt_out) + 1


class MentionFinder:
    """Finds the numbered spellings that were added, in texts of one language."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._phrases: dict[str, int] = {}
        self._acronyms: dict[str, int] = {}
        self._beginnings: set[str] = set()

    def add(self, spelling: str, number: int) -> None:
        """Let `spelling` stand for `number`, unless it already stands for another."""
        keys = word_keys(spelling, self._code)
        if is_acronym(spelling):
            self._acronyms.setdefault("".join(keys), number)
            return
        self._beginnings.update("".join(keys[:end]) for end in range(1, len(keys)))
        self._phrases.setdefault("".join(keys), number)

    def number_of(self, spelling: str, *, exactly: bool = False) -> int | None:
        """What a whole phrase stands for. A keyword "pet" may be "PET", unless it must match `exactly`."""
        key = "".join(word_keys(spelling, self._code))
        if is_acronym(spelling):
            return self._acronyms.get(key, self._phrases.get(key))
        return self._phrases.get(key, None if exactly else self._acronyms.get(key))

    def mentions(self, text: str, listing: Listing) -> set[int]:
        """What the document's own prose mentions. A mention may lie inside a longer one.

        An abbreviation that the document defines means what it says there, whatever it means in others.
        """
        tokens = _TOKEN.findall(_IGNORED.sub("", " . ".join(_prose(text, listing))))
        keys = [_token_key(token, self._code) for token in tokens]
        defined = {"".join(word_keys(short, self._code)) for short in listing.abbreviations}
        numbers = set(self._phrases_in(keys))
        for token, key in zip(tokens, keys, strict=True):
            if key in self._acronyms and key not in defined and is_acronym(token):
                numbers.add(self._acronyms[key])
        return numbers

    def _phrases_in(self, keys: list[str]) -> Iterator[int]:
        phrases, beginnings, count = self._phrases, self._beginnings, len(keys)
        for start, key in enumerate(keys):
            if key in (_HYPHEN, "."):
                continue
            end = start + 1
            while True:
                if key in phrases:
                    yield phrases[key]
                if end + 1 < count and keys[end] == _HYPHEN and (key in beginnings or end == start + 1):
                    end += 1
                elif end == count or key not in beginnings:
                    break
                key += keys[end]
                end += 1


def _prose(text: str, listing: Listing) -> Iterable[str]:
    start = 0
    for first, last in listing.omitted:
        yield text[start:first]
        start = last
    yield text[start:]
