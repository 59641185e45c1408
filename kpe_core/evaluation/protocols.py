"""The three ways of counting a prediction as right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, get_args

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose
from kpe_core.runtime.arrays import Floats
from kpe_core.runtime.errors import KpeError
from kpe_core.text.english.stems import match_key, stem

Protocol = Literal["standard", "jointgl", "present"]
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)
CUTOFFS = (5, 10, 15)
ALL_CUTOFFS = (1, 3, *CUTOFFS)  # The HyperMatch paper reports the smaller two as well.
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
LISTED = 40  # Enough phrases to fill the largest cutoff once those with the same stems are removed.


@dataclass(frozen=True)
class Gold:
    """A document's gold under one protocol, as `keys`. A document without any is left out of the scores."""

    keys: frozenset[str]
    protocol: Protocol
    stemmed: bool

    @classmethod
    def of(cls, document: Document, protocol: Protocol) -> "Gold":
        """A pretagged document's gold is already stemmed, and stays as it is."""
        if protocol not in PROTOCOLS:
            raise KpeError(f"There is no protocol {protocol!r}. Choose from: {', '.join(PROTOCOLS)}.")
        stemmed = document.tagged is not None
        keys = {" ".join(phrase.split()) if stemmed else match_key(phrase) for phrase in document.keyphrases} - {""}
        if protocol == "present":
            text = f" {_key(document.full_text, stemmed)} "
            keys = {key for key in keys if f" {key} " in text}
        return cls(frozenset(keys), protocol, stemmed)

    def key(self, phrase: str) -> str:
        """A prediction in the form of `keys`."""
        return _key(phrase, self.stemmed)

    def score(self, predictions: Iterable[str], cutoffs: Sequence[int] = CUTOFFS) -> Floats:
        """Precision, recall and F1 in percent, [3, cutoffs]. `predictions` are read only as far as needed."""
        keys: Iterable[str] = filter(None, map(self.key, predictions))
        if self.protocol != "jointgl":
            seen: set[str] = set()
            keys = (key for key in keys if key not in seen and not seen.add(key))  # type: ignore[func-returns-value]
        right = [key in self.keys for key in islice(keys, max(cutoffs))]
        hits = np.array([sum(right[:k]) for k in cutoffs])
        listed = np.array([k if self.protocol == "present" else max(1, min(k, len(right))) for k in cutoffs])
        shares: Floats = np.stack([hits / listed, hits / len(self.keys), 2 * hits / (listed + len(self.keys))])
        return shares * 100.0


def _key(phrase: str, stemmed: bool) -> str:
    return " ".join(map(stem, phrase.lower().split())) if stemmed else match_key(phrase)


def predictions_of(ranking: Ranking, protocol: Protocol) -> list[str]:
    """A method's output: the list that a user gets, or under ``jointgl`` every occurrence if it lists repeats."""
    repeats = protocol == "jointgl" and ranking.lists_repeats
    occurrences = ranking.order[:LISTED] if repeats else choose(ranking, Selection(top=LISTED))
    return [ranking.candidates.text(occurrence) for occurrence in occurrences]


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """`scores` is [documents, 3, cutoffs]: precision, recall and F1. `skipped` documents had no gold."""

    protocol: Protocol
    cutoffs: tuple[int, ...]
    ids: tuple[str, ...]
    scores: Floats
    skipped: int

    def summary(self) -> dict[str, dict[str, float]]:
        """The macro averages, by measure and then by cutoff."""
        return {
            measure: {str(k): round(float(value), 2) for k, value in zip(self.cutoffs, means, strict=True)}
            for measure, means in zip(MEASURES, self.scores.mean(axis=0), strict=True)
        }
