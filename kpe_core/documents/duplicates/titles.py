"""How alike two titles are."""

import re
from difflib import SequenceMatcher
from enum import Enum, auto

from kpe_core.documents.duplicates.normalization import without_markup, words

_LONGEST_TITLE = 1_000
_MOST_LETTERS_CHANGED = 2  # Dropped or added. "Hypertension" and "hypotension" differ by three.
_SHORTEST_RESPELLED_WORD = 5

# What a database adds to a title: that the paper was retracted, its language, or its kind.
_ANNOTATION = re.compile(
    r"^\W*(?:retracted|withdrawn)(?: article)?\s*:|\((?:retracted|withdrawn) (?:article|publication)\b.*"
    r"|[\[(](?:(?:article )?in [a-z]+|review|letter|abstract)[\])]\W*$",
    re.IGNORECASE,
)
_SUBTITLE = re.compile(r"[:.?;]\s|\s[-–—]+\s|[—：]|\s[\[(]")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_CARDINAL = "one two three four five six seven eight nine ten"
_DIGITS = {word: str(number) for series in (_ROMAN, _CARDINAL) for number, word in enumerate(series.split(), 1)}
_PART = re.compile(r"\b(?:part|pt|parte|partie|teil|chapter|volume|study|experiment) (\d+|[a-f])\b")
_ARTICLES = frozenset(["a", "an", "the"])
_RESPONSE_WORDS = frozenset(
    """addendum comment commentary comments correction corrigendum discussion errata erratum rejoinder replies reply
    respond response retraction""".split()  # noqa: SIM905
)
_GENERIC_WORDS = _RESPONSE_WORDS | frozenset(
    """abstract abstracts acknowledgements acknowledgments afterword and announcement announcements annual article
    author authors available back board book books brief calendar case chair chairs chief closing concluding conclusion
    conclusions contents correspondence cover editor editorial editors epilogue foreword from front general guest
    highlights in index information introduction issue letter letters matter meeting memoriam message new news no note
    notes notice obituary of on opening our overview preface president proceedings program publisher references remarks
    report research review reviewers reviews s section special summary table this title to untitled welcome""".split()  # noqa: SIM905
)


class TitleMatch(Enum):
    """From the most alike to the least."""

    EQUAL = auto()
    RESPELLED = auto()  # "Colour" and "color", or a typing error.
    SHORTENED = auto()  # One lacks a subtitle or a translation, or was cut off.
    SIMILAR = auto()  # Most words are shared.
    MISSING = auto()
    RESPONSE = auto()  # One is a reply to the other, or a comment on it.
    OTHER_PART = auto()  # "Part I" and "Part II", or "in 2019" and "in 2020".
    DIFFERENT = auto()


def title_words(title: str) -> list[str]:
    """The words that are compared: all but a leading article, with numerals as digits."""
    bare = _ANNOTATION.sub("", without_markup(title[:_LONGEST_TITLE]))
    normalized = words(bare)
    if len(normalized) > 1 and normalized[0] in _ARTICLES:
        del normalized[0]
    return [_DIGITS.get(word, word) for word in normalized]


def main_title(title: str) -> str:
    """The part before any subtitle."""
    return _SUBTITLE.split(without_markup(title[:_LONGEST_TITLE]), maxsplit=1)[0]


def is_generic(title: list[str]) -> bool:
    """Whether many papers have this title, as with "Editorial" or "Reply to the letter to the editor"."""
    return all(word in _GENERIC_WORDS or word in _ARTICLES or word.isdigit() for word in title)


def compare_titles(first: list[str], second: list[str]) -> TitleMatch:
    """The relation of two titles, each given as its `title_words`."""
    if not first or not second:
        return TitleMatch.MISSING
    shorter, longer = sorted(["".join(first), "".join(second)], key=len)
    if shorter == longer:
        return TitleMatch.EQUAL
    only_first, only_second = _unshared(first, second), _unshared(second, first)
    is_prefix = longer.startswith(shorter)
    shared = len(first) - len(only_first)
    if not is_prefix and shared < 0.7 * min(len(first), len(second)):
        return TitleMatch.DIFFERENT
    has_other_numbers = _has_number(only_first) and _has_number(only_second)
    if has_other_numbers or _parts(first, second) != _parts(second, first):
        return TitleMatch.OTHER_PART
    if _is_respelled(only_first, only_second):
        return TitleMatch.RESPELLED
    if _RESPONSE_WORDS.intersection(_edges(only_first + only_second)):
        return TitleMatch.RESPONSE
    return TitleMatch.SHORTENED if is_prefix else TitleMatch.SIMILAR


def _unshared(title: list[str], other: list[str]) -> list[str]:
    return [word for word in title if word not in other]


def _edges(added: list[str]) -> list[str]:
    """A reply is marked at the start or the end of what was added. In between, "response" is an ordinary word."""
    return added[:3] + added[-1:]


def _parts(title: list[str], other: list[str]) -> list[str]:
    """The numbers of the parts that a title names. So is a last digit that the `other` title lacks."""
    parts = _PART.findall(" ".join(title))
    if not parts and title[-1].isdigit() and len(title[-1]) == 1 and title[-1] not in other:
        return [title[-1]]
    return parts


def _has_number(title: list[str]) -> bool:
    return any(word.isdigit() for word in title)


def _is_respelled(only_first: list[str], only_second: list[str]) -> bool:
    """Whether the words that differ pair up, and are nearly the same."""
    if not only_first or len(only_first) != len(only_second):
        return False
    return all(_is_same_word(first, second) for first, second in zip(only_first, only_second, strict=True))


def _is_same_word(first: str, second: str) -> bool:
    """Another first letter, as in "abiotic", changes the sense."""
    if first[0] != second[0] or min(len(first), len(second)) < _SHORTEST_RESPELLED_WORD:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    return len(first) + len(second) - 2 * shared <= _MOST_LETTERS_CHANGED
