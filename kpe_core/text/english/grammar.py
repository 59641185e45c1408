"""Runs of words that look like no term. A model that is sure of one may overrule the tagger."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from kpe_core.text.candidates import Candidates

_WEEKDAYS = frozenset(f"{day}day" for day in ("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun"))


def ill_formed(candidates: Candidates) -> NDArray[np.bool_]:
    """[phrases]: those that at every occurrence hold a verb of the sentence, or do not close on a noun."""
    tags, starts, ends = candidates.words.tags, candidates.starts, candidates.ends
    verb, closes = np.frombuffer(b"".join(map(_kind, tags)), bool).reshape(-1, 2).T
    verbs_before = np.concatenate([[0], verb.cumsum()])
    marked = np.ones(len(candidates.keys), dtype=bool)
    marked[candidates.phrases[(verbs_before[ends] == verbs_before[starts]) & closes[ends - 1]]] = False
    return marked


@cache
def _kind(tag: str) -> bytes:
    """Whether a word is the verb of a sentence, and whether it can close a noun phrase."""
    closes = tag == "VBG" or not tag.startswith(("VB", "JJ", "RB", "RP", "IN"))
    return bytes([tag in ("VB", "VBD", "VBP", "VBZ", "MD"), closes])


def dated(candidates: Candidates) -> NDArray[np.bool_]:
    """[phrases]: those that only once run on into a weekday, as news has it: "fell into the ocean Saturday"."""
    day = np.array([form in _WEEKDAYS for form in candidates.words.forms], dtype=bool)
    marked = np.zeros(len(candidates.keys), dtype=bool)
    days_before = np.concatenate([[0], np.cumsum(day)])
    marked[candidates.phrases[days_before[candidates.ends] > days_before[candidates.starts + 1]]] = True
    marked &= np.bincount(candidates.phrases) == 1
    return marked
