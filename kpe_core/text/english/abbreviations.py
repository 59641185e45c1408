"""The abbreviations that a text defines, as in "brain-computer interface (BCI)"."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from kpe_core.text.candidates import Candidates

_LONGEST = 10
_known: WeakKeyDictionary[Candidates, Mapping[int, int]] = WeakKeyDictionary()  # The cues and the list both ask.


def definitions(candidates: Candidates) -> Mapping[int, int]:
    """The phrase that each abbreviation stands for, both by their numbers. Either may be the one in brackets."""
    if candidates not in _known:
        _known[candidates] = _definitions(candidates)
    return _known[candidates]


def _definitions(candidates: Candidates) -> dict[int, int]:
    forms, starts, ends, phrases = candidates.words.forms, candidates.starts, candidates.ends, candidates.phrases
    meanings: dict[int, int] = {}
    ending = np.argsort(ends, kind="stable")
    sorted_ends = ends[ending]
    for bracket in (index for index, form in enumerate(forms) if form == "("):
        before = ending[slice(*np.searchsorted(sorted_ends, [bracket, bracket + 1]))][::-1].tolist()
        inside = range(*np.searchsorted(starts, [bracket + 1, bracket + 2]))
        whole = [one for one in inside if forms[ends[one] : ends[one] + 1] in ((")",), (",",), (";",))]
        pairs = [(short, long) for short in whole for long in before] + [(a, b) for a in before[:1] for b in whole]
        for short, long in pairs:
            if phrases[short] != phrases[long] and _abbreviates(candidates.text(short), candidates.text(long)):
                meanings.setdefault(int(phrases[short]), int(phrases[long]))
                break
    return meanings


def _abbreviates(short: str, long: str) -> bool:
    """After Schwartz and Hearst (2003): the letters come in order, and the first of them opens the long form."""
    if " " in short or not 2 <= len(short) <= min(_LONGEST, len(long) - 2) or sum(map(str.isupper, short)) < 2:
        return False
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    remaining = iter(long.lower())
    return letters[0] == long[0].lower() and all(letter in remaining for letter in letters)
