"""The three ways of counting a prediction as right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.statistics import interval
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, spellings
from kpe_core.text.detection import language_of
from kpe_core.text.english.stems import stem
from kpe_core.text.language import ENGLISH, Language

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
    language: Language = ENGLISH

    @classmethod
    def of(cls, document: Document, protocol: Protocol) -> "Gold":
        """A pretagged document's gold is already stemmed, and stays as it is."""
        if protocol not in PROTOCOLS:
            raise KpeError(f"There is no protocol {protocol!r}. Choose from: {', '.join(PROTOCOLS)}.")
        gold = cls(frozenset(), protocol, document.tagged is not None, language_of(document))
        keys = {" ".join(phrase.split()) if gold.stemmed else gold.key(phrase) for phrase in document.keyphrases} - {""}
        if protocol == "present":
            text = f" {gold.key(document.full_text)} "
            keys = {key for key in keys if f" {key} " in text}
        return replace(gold, keys=frozenset(keys))

    def key(self, phrase: str) -> str:
        """A prediction in the form of `keys`: its words' stems, by the stemmer of the document's language."""
        return " ".join(map(stem, phrase.lower().split())) if self.stemmed else self.language.match_key(phrase)

    def counted(self, predictions: Iterable[str], k: int) -> list[tuple[str, str]]:
        """The first `k` predictions that the protocol counts, each with its key. They are read only that far."""
        keyed = ((phrase, key) for phrase in predictions if (key := self.key(phrase)))
        if self.protocol != "jointgl":
            seen: set[str] = set()
            keyed = (pair for pair in keyed if pair[1] not in seen and not seen.add(pair[1]))  # type: ignore[func-returns-value]
        return list(islice(keyed, k))

    def score(self, predictions: Iterable[str], cutoffs: Sequence[int] = CUTOFFS) -> Floats:
        """Precision, recall and F1 in percent, [3, cutoffs]."""
        right = [key in self.keys for _, key in self.counted(predictions, max(cutoffs))]
        hits = [sum(right[:k]) for k in cutoffs]
        listed = [k if self.protocol == "present" else max(1, min(k, len(right))) for k in cutoffs]
        return measures(np.array([hits, listed]), np.array([len(self.keys)]))


def measures(counts: NDArray[Any], gold: NDArray[np.int64]) -> Floats:
    """Hits and phrases listed [..., 2, cutoffs], and `gold` [..., 1] -> precision, recall and F1 [..., 3, cutoffs]."""
    hits, listed = counts[..., 0, :].astype(np.float64), counts[..., 1, :]
    shares: Floats = np.stack([hits / listed, hits / np.maximum(gold, 1), 2 * hits / (listed + gold)], axis=-2)
    return shares * 100.0


def predictions_of(ranking: Ranking, protocol: Protocol) -> list[str]:
    """A method's output: the list that a user gets, or under ``jointgl`` every occurrence if it lists repeats."""
    repeats = protocol == "jointgl" and ranking.lists_repeats
    occurrences = ranking.order[:LISTED] if repeats else choose(ranking, Selection(top=LISTED, style=ranking.style))
    if ranking.candidates.words.language is not ENGLISH:  # There, the form that is shown can decide a match.
        return spellings(ranking, occurrences)
    return [ranking.candidates.text(occurrence) for occurrence in occurrences]


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """`scores` is [documents, 3, cutoffs]: precision, recall and F1. `skipped` documents had no gold."""

    protocol: Protocol
    cutoffs: tuple[int, ...]
    ids: tuple[str, ...]
    scores: Floats
    skipped: int

    def at(self, cutoffs: Sequence[int]) -> "Evaluation":
        """The same scores at only some of the cutoffs."""
        columns = [self.cutoffs.index(k) for k in cutoffs]
        return replace(self, cutoffs=tuple(cutoffs), scores=self.scores[:, :, columns])

    def summary(self) -> dict[str, dict[str, float]]:
        """The macro averages, by measure and then by cutoff."""
        return {
            measure: {str(k): round(float(value), 2) for k, value in zip(self.cutoffs, means, strict=True)}
            for measure, means in zip(MEASURES, self.scores.mean(axis=0), strict=True)
        }

    def intervals(self) -> dict[str, dict[str, list[float]]]:
        """The ends of the averages' 95% intervals, by measure and then by cutoff."""
        ends = np.stack(interval(self.scores), axis=-1).round(2).tolist()
        return {
            name: dict(zip(map(str, self.cutoffs), by_k, strict=True))
            for name, by_k in zip(MEASURES, ends, strict=True)
        }
