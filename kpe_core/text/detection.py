"""Which language a document is in."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from typing import Any, TypeVar, cast

from kpe_core.documents.document import Document
from kpe_core.text.english.function_words import FUNCTION_WORDS
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.languages import language, names
from kpe_core.text.wrapping import lexicon

Item = TypeVar("Item")
Chances = dict[str, float]

_SAMPLE = 1_500  # Characters.
_PARTS = 3
_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_WORDS = 4
_BENEFIT_OF_THE_DOUBT = 12  # Another language must be so many times as likely as the expected one.
_NEIGHBOURS = 100
_SHORT_TEXT_WORDS = 30
_FEWEST_FOR_SHARE = 15  # Words.
_ENGLISH_SHARE = 0.6  # In abstracts of eight other languages, at most a third of the words were also English.
_LATIN = "la"
_LAST_GREEK_LETTER = "ω"


def language_of(document: Document) -> Language:
    """The language that was named for a document, or else the one detected. A doubtful text is English."""
    if document.language or document.tagged is not None:
        return language(document.language or ENGLISH.code)
    return language(_likeliest(_chances(_sample(document)), ENGLISH.code))


def with_languages(items: Iterable[Item]) -> Iterator[Item]:
    """`items`, each document with its `language`. A short or doubtful one takes that of the documents around it."""
    source, ahead = iter(items), deque[Item]()
    behind: deque[str] = deque(maxlen=_NEIGHBOURS)

    def in_order() -> Iterator[Item]:
        for item in source:
            yield item
            while ahead:
                yield ahead.popleft()

    for item in in_order():
        if not isinstance(item, Document) or item.language or item.tagged is not None:
            yield item
            continue
        chances = _chances(sample := _sample(item))
        behind.append(sample[:100])
        expected = ENGLISH.code
        if len(chances) != 1:
            ahead.extend(islice(source, max(0, _NEIGHBOURS - len(behind) - len(ahead))))
            around = [*behind, *(_sample(other)[:100] for other in ahead if isinstance(other, Document))]
            expected = _likeliest(_chances(" ".join(around[:: 1 + len(around) // 30])), expected)
        yield cast(Item, replace(item, language=_likeliest(chances, expected)))


def _sample(document: Document) -> str:
    """Of a long text, parts from all over: it may open with an abstract in another language."""
    text = document.full_text
    if len(text) <= _SAMPLE:
        return text
    starts = (len(text) * part // _PARTS for part in range(_PARTS))
    return " ".join(text[start : start + _SAMPLE // _PARTS] for start in starts)


def _likeliest(chances: Chances, expected: str) -> str:
    return expected if expected in chances or not chances else max(chances, key=chances.__getitem__)


@lru_cache(maxsize=4 * _NEIGHBOURS)
def _chances(sample: str) -> Chances:
    """The languages that a text may well be in. A few words in Latin letters may be in any, and give none."""
    words = _WORD.findall(sample.lower())
    if len(words) < _FEWEST_WORDS and max("".join(words), default="") <= "\u024f":
        return {}
    if _is_plain_english(words):
        return {ENGLISH.code: 1.0}
    ranked: list[tuple[str, float]] = _detector().rank(sample)
    chances = {code: chance for code, chance in ranked if chance * _BENEFIT_OF_THE_DOUBT >= ranked[0][1]}
    if len(words) >= _SHORT_TEXT_WORDS or ENGLISH.code in chances:
        return chances
    if _LATIN in chances:  # In a title, it is the name of a species or of a disease.
        return {}
    if _may_be_english(sample, ranked[0][0]):
        chances[ENGLISH.code] = 0.0
    return chances


def _is_plain_english(words: list[str]) -> bool:
    """A cheap test that spares English prose the detector, which takes a second to load."""
    function_words = sum(map(FUNCTION_WORDS.__contains__, words))
    if words.count("the") > 0.015 * len(words) and function_words > 0.22 * len(words) + 0.7:
        return True
    if len(words) < _FEWEST_FOR_SHARE or function_words < 0.1 * len(words):
        return False
    english_words = sum(word in FUNCTION_WORDS or (len(word) > 3 and word in lexicon()) for word in words)
    return english_words > _ENGLISH_SHARE * len(words)


def _may_be_english(sample: str, detected: str) -> bool:
    """Whether a short text has English words and no sign of the `detected` language outside its names.

    The detector goes by runs of letters, so technical terms and foreign names mislead it.
    """
    words = _WORD.findall(sample)
    if max(map(max, words)) > _LAST_GREEK_LETTER or not any(map(str.isascii, words)):
        return False
    is_function_word = language(detected).is_function_word
    for word in words:
        is_english = word in FUNCTION_WORDS or (len(word) > 3 and word in lexicon())
        if word.islower() and len(word) > 1 and not is_english and (not word.isascii() or is_function_word(word)):
            return False
    english_words = sum(len(word) > 3 and word.lower() in lexicon() for word in words)
    return 3 * english_words >= len(words)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([code for code in detector.labels if code in names()])
    return detector
