"""Tell a typesetter's line breaks and hyphens from the author's own."""

import gzip
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import groupby, pairwise
from pathlib import Path

import regex

from kpe_core.text.english.function_words import FUNCTION_WORDS

HYPHEN_AT_LINE_END = r"[-‐\u00ad][ \t]{0,8}(?:\r\n|\n|\r)[ \t]{0,16}(?!(?:and|or)\s)"
LEXICON = Path(__file__).with_name("english") / "lexicon.txt.gz"

_BROKEN = regex.compile(f"({HYPHEN_AT_LINE_END})")
_LINE = regex.compile(r"([^\r\n\f\u2028\u2029]*)(?:\r\n|[\r\n\f\u2028\u2029]|$)")
_BULLET = regex.compile(r"(?:[-*•‣◦#>|]+|\d{1,2}[.)])\s")
_COMPOUND = regex.compile(r"\w+(?:-\w+)*")
_FLATTENED = regex.compile(r"(?<=\b(\p{L}{2,30}))- (\p{Ll}{2,30})\b")
_NEARBY_LINES = 3
_FEWEST_ITEMS = 4
_WRAP_WIDTHS = range(24, 200)
_PREFIXES = frozenset({"non", "self", "multi", "cross", "anti", "semi", "well", "quasi", "two", "three", "four"})
# Words in their own right that far more often begin or end a longer word than stand before or after a hyphen.
_OPENINGS = regex.compile(r"\w+o|inter|intra|hyper|trans|super|over|under|tele|poly|meta|para|ultra|counter|fore")
_ENDINGS = frozenset({"able", "ability", "less", "ness", "ship", "hood", "wise", "ward", "ally", "ration", "gram"})
_ALWAYS_HYPHENATED = frozenset(
    {
        "real-time",
        "one-time",
        "pop-up",
        "trade-off",
        "follow-up",
        "fine-tune",
        "well-being",
        "e-commerce",
        "semi-structured",
    }
)


def deliberate_breaks(text: str) -> Iterator[int]:
    """The offsets of the line ends that close a paragraph, a heading or a list item."""
    paragraph: list[tuple[str, int]] = []
    for match in _LINE.finditer(text):
        if line := match.group(1).strip():
            paragraph.append((line, match.end(1)))
        elif paragraph:
            yield from _breaks_within(paragraph)
            paragraph = []
    yield from _breaks_within(paragraph)


def _breaks_within(lines: list[tuple[str, int]]) -> Iterator[int]:
    """A line was wrapped if the next word would hardly have fitted on it."""
    if not lines:
        return
    widest = max(len(line) for line, _ in lines)
    listed = _list_items([line for line, _ in lines])
    for index, ((line, end), (following, _)) in enumerate(pairwise(lines)):
        needed = len(line) + 1 + len(following.split(None, 1)[0])
        # A PDF's text is one long paragraph, in which narrow columns follow a wide abstract.
        nearby = [near for near, _ in lines[max(0, index - _NEARBY_LINES) : index + _NEARBY_LINES + 1]]
        width = max(map(len, nearby)) if any(near[0].islower() for near in nearby) else widest
        if following[0].islower():
            wrapped = width >= _WRAP_WIDTHS.start and needed > min(0.5 * width, 40)
        else:
            wrapped = width in _WRAP_WIDTHS and needed > 0.8 * width and not _BULLET.match(following)
        if not wrapped or index in listed:
            yield end
    yield lines[-1][1]


def _list_items(lines: list[str]) -> set[int]:
    """The lines that stand in a list without bullets: no sentence runs through them, however even their lengths."""
    items: set[int] = set()
    if len(lines) >= _FEWEST_ITEMS:
        for is_item, run in groupby(range(len(lines)), key=lambda index: _could_be_item(lines[index])):
            indices = list(run)
            in_capitals = all(lines[index][0].isupper() for index in indices)
            if is_item and len(indices) >= _FEWEST_ITEMS and (in_capitals or len(indices) == len(lines) > 5):
                items.update(indices)
    return items


def _could_be_item(line: str) -> bool:
    first, last = line.split(None, 1)[0], line.rsplit(None, 1)[-1].lower()
    unfinished = line[-1] in ",;-‐\u00ad" or first in FUNCTION_WORDS or (last in FUNCTION_WORDS and len(last) > 1)
    return not unfinished and ". " not in line


@cache
def lexicon() -> frozenset[str]:
    """Common English words, in lower case."""
    return frozenset(gzip.decompress(LEXICON.read_bytes()).decode().split())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u00ad", "").lower()


class Dehyphenator:
    """Rejoins words broken across lines, going by the document's own spelling and then by the lexicon."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _spellings(self) -> frozenset[str]:
        """The text's words, and each pair of neighbouring parts of its compounds."""
        spellings: set[str] = set()
        for compound in set(_COMPOUND.findall(_plain(self._text))):
            parts = compound.split("-")
            spellings.update(parts, map("-".join, pairwise(parts)))
        return frozenset(spellings)

    def unflattened(self) -> str:
        """The text, with the line end put back where a copy has made a space of it: "classi- fication"."""

        def restore(match: regex.Match[str]) -> str:
            first, second = _plain(match[1]), _plain(match[2])
            broken = self._is_word(first + second) and not (first in lexicon() and second in lexicon())
            return f"-\n{match[2]}" if broken and second not in FUNCTION_WORDS else match[0]

        return _FLATTENED.sub(restore, self._text) if "- " in self._text else self._text

    def _is_word(self, word: str) -> bool:
        return word in lexicon() or word in self._spellings

    def __call__(self, token: str) -> str:
        if "\n" not in token and "\r" not in token:
            return token
        pieces = _BROKEN.split(token)
        for index in range(1, len(pieces), 2):
            left, right = pieces[index - 1].rpartition("-")[2], pieces[index + 1].partition("-")[0]
            in_compound = "-" in pieces[index - 1] + pieces[index + 1]
            pieces[index] = "-" if pieces[index][0] != "\u00ad" and self._is_compound(left, right, in_compound) else ""
        return "".join(pieces)

    def _is_compound(self, left: str, right: str, in_compound: bool) -> bool:
        first, second = _plain(left), _plain(right)
        if f"{first}-{second}" in self._spellings:
            return True
        if not (left[-1].isalpha() and right[0].isalpha()) or left[-1].isupper() != right[0].isupper():
            return True
        if first + second in self._spellings:
            return False
        both_words = first in lexicon() and second in lexicon()
        if first + second in lexicon():  # Typesetters avoid breaking a part of a compound: "day-to-day".
            return f"{first}-{second}" in _ALWAYS_HYPHENATED or (in_compound and second in ("day", "to", "the"))
        if len(first) == 1 or first in _PREFIXES or in_compound:
            return True
        if second in _ENDINGS or (len(first) > 3 and _OPENINGS.fullmatch(first)):
            return False
        # A break between syllables seldom leaves a long word on either side.
        return (
            both_words
            or (len(second) > 6 and second in lexicon())
            or (len(first) > 4 < len(second) and first in lexicon())
        )
