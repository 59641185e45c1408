"""Boolean search, as ``web/search.js`` does it in the browser: whole words, OR, NOT, brackets, quotes and a last ``*``.

Terms side by side must all occur. OR binds more tightly, as in Scopus, so ``hair loss OR growth`` needs "hair".
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import regex

# Scripts that put no spaces between words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_TOKEN = re.compile(r'["“”][^"“”]*["“”]?|[()]|[^\s"“”()]+')
_OPERATORS = ("AND", "OR", "NOT")
_DEEPEST = 50
# How PubMed, Scopus, Web of Science and Ovid name the fields to search.
_FIELD_CODE = re.compile(
    r"\[[^\]]*\]|\b(?:TITLE-ABS-KEY|TITLE-ABS|TITLE|ABS|KEY|AUTHKEY|ALL)(?=\s*\()|\b[A-Z]{2,3}\s*=|[.:][a-z]{2}(?:,[a-z]{2})+\b\.?"
    r"|\.(?:ti|ab|tw|mp|kw|kf)\.|/(?=[\s)]|$)|\bexp\s"
)
_PROXIMITY = re.compile(r"(?i)(?:(?:NEAR|W|PRE)/|adj)\d+|NEAR|adj|SAME")

_Test = Callable[[str], bool]


def folded(text: str) -> str:
    """`text` without case and accents, and with one space for any spaces and dashes."""
    if not text.isascii():
        text = regex.sub(r"\p{Pd}", " ", regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", text)))
        text = text.replace("‘", "'").replace("’", "'")
    return " ".join(text.replace("-", " ").lower().split())


@dataclass(frozen=True)
class SearchTerm:
    """A word or a phrase. A `folded` text can match its `pattern` only if it contains its `stem`."""

    stem: str
    pattern: "regex.Pattern[str]"

    @classmethod
    def of(cls, typed: str) -> "SearchTerm | None":
        """It matches whole words, and the last one's regular English plural. Mere punctuation is no term."""
        words = folded(typed).strip(".,:;!?' ").split()
        if not any(letter.isalnum() for word in words for letter in word):
            return None
        parts = [f"{_LETTER}*".join(map(regex.escape, re.split(r"\*+", word))) for word in words]
        if re.search(r"[b-df-hj-np-tv-z]y$", words[-1]):
            parts[-1] = f"{parts[-1][:-1]}(?:y|ies)"
        elif re.search(r"[a-z]{2}$", words[-1]):
            parts[-1] += "(?:es)?" if words[-1].endswith(("s", "x", "z", "ch", "sh")) else "s?"
        inside_a_word = f"(?<={_LETTER}){_LETTER}"
        pattern = regex.compile(f"(?!{inside_a_word}){' '.join(parts)}(?!{inside_a_word})", regex.V1)
        return cls(max(" ".join(words).removesuffix("y").split("*"), key=len), pattern)

    def occurs_in(self, text: str) -> bool:
        """Whether a `folded` text has it."""
        return self.stem in text and self.pattern.search(text) is not None


class SearchQuery:
    """What was typed. A bracket or a quote that is left open closes at the end. `terms` are those not under a NOT."""

    def __init__(self, typed: str) -> None:
        self.terms: list[SearchTerm] = []
        self._tokens = _TOKEN.findall(typed)[::-1]
        self._test = self._all_of(depth=0, negated=False)

    @classmethod
    def of_database(cls, typed: str) -> "SearchQuery":
        """A query as a database took it. Field codes are ignored, and words that must be near need only both occur."""
        tokens = _TOKEN.findall(_FIELD_CODE.sub(" ", re.sub("[{}]", '"', typed)).replace("$", "*"))
        return cls(" ".join(map(_as_operator, tokens)))

    def __bool__(self) -> bool:
        return self._test is not None

    def matches(self, text: str) -> bool:
        """Whether a `folded` text meets it. An empty query matches nothing."""
        return self._test is not None and self._test(text)

    def _all_of(self, depth: int, negated: bool) -> _Test | None:
        tests = []
        while self._tokens:
            if self._tokens[-1] not in (")", "AND", "OR"):
                tests.append(self._any_of(depth, negated))
            elif self._tokens.pop() == ")" and depth:
                break
        return _joined(all, tests)

    def _any_of(self, depth: int, negated: bool) -> _Test | None:
        tests = [self._operand(depth, negated)]
        while self._take("OR"):
            tests.append(self._operand(depth, negated))
        return _joined(any, tests)

    def _operand(self, depth: int, negated: bool) -> _Test | None:
        is_inverted = False
        while self._take("NOT"):
            is_inverted = not is_inverted
        if not self._tokens or self._tokens[-1] in (")", *_OPERATORS):
            return None
        token = self._tokens.pop()
        if token == "(" and depth < _DEEPEST:
            test = self._all_of(depth + 1, negated != is_inverted)
        else:
            term = SearchTerm.of(token.strip('"“”'))
            test = term.occurs_in if term else None
            if term and negated == is_inverted:
                self.terms.append(term)
        return _inverted(test) if test and is_inverted else test

    def _take(self, token: str) -> bool:
        if self._tokens[-1:] != [token]:
            return False
        self._tokens.pop()
        return True


def _as_operator(token: str) -> str:
    """Most databases take their operators in either case."""
    if _PROXIMITY.fullmatch(token):
        return "AND"
    return token.upper() if token.upper() in _OPERATORS else token


def _inverted(test: _Test) -> _Test:
    return lambda text: not test(text)


def _joined(combine: Callable[[Iterable[bool]], bool], tests: Iterable[_Test | None]) -> _Test | None:
    present = [test for test in tests if test]
    if not present:
        return None
    return lambda text: combine(test(text) for test in present)
