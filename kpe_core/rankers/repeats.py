"""Which phrases say again what a better one has said, although they are no variant of it."""

import re

from kpe_core.text.candidates import Candidates
from kpe_core.text.english.abbreviations import definitions
from kpe_core.text.languages import snowball

_ACTION = re.compile(r"(?:ion|ment|ance|ence)$")
_VERB = re.compile(r"(?:ing|ed|ate|ize)$")
_stem = snowball("english") or str  # NLTK's stemmer takes seconds to import.


class Repeats:
    """The phrases of one list so far. An abbreviation that the text defines counts as its long form.

    In a list of `specific` terms, one word more makes another term, as in "data protection officer".
    """

    def __init__(self, candidates: Candidates, *, specific: bool = False) -> None:
        self._specific = specific
        self._keys = candidates.keys
        self._long = {self._keys[short]: self._keys[long] for short, long in definitions(candidates).items()}
        self._listed: set[str] = set()
        self._shortened: set[str] = set()
        self._actions: dict[tuple[str, ...], list[str]] = {}

    def said(self, phrase: int) -> bool:
        """Whether it is a listed phrase in other letters, with a word more or less, or as a verb for its noun."""
        words = self._words(phrase)
        if "".join(words) in self._listed:
            return True
        if not self._specific and ("".join(words) in self._shortened or self._listed & _less_a_word(words)):
            return True
        others = self._actions.get(_stems(words), [])
        return any(_noun_and_verb(other, words[-1]) or _noun_and_verb(words[-1], other) for other in others)

    def add(self, phrase: int) -> None:
        """Note that a phrase is listed."""
        words = self._words(phrase)
        self._listed.add("".join(words))
        self._shortened |= _less_a_word(words)
        self._actions.setdefault(_stems(words), []).append(words[-1])

    def _words(self, phrase: int) -> list[str]:
        """One word keeps the capital that parts "Apple" from "apple". In "Big Data" it makes no other phrase."""
        key = self._keys[phrase]
        spelt_out = self._long.get(key) or " ".join(self._long.get(word, word) for word in key.split())
        return spelt_out.lower().split() if " " in spelt_out else [spelt_out]


def _less_a_word(words: list[str]) -> set[str]:
    """One word alone is a broader thing: "sleep" does not say "sleep apnoea"."""
    return {"".join(words[:-1]), "".join(words[1:])} if len(words) > 2 else set()


def _stems(words: list[str]) -> tuple[str, ...]:
    return *words[:-1], _stem(words[-1])


def _noun_and_verb(noun: str, verb: str) -> bool:
    return bool(_ACTION.search(noun) and _VERB.search(verb))
