"""The ranks of a document's phrases at every layer and mix, and what one head attends to in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import CUTOFFS, PROTOCOLS, Protocol, measures
from kpe_core.probing.judge import Judge
from kpe_core.text.candidates import Candidates


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranks:
    """A document's predictions as a protocol counts them. `ranks` is [phrases, columns], counted from 1.

    Phrases with the same stems are one entry, and where a repeat counts again it is an entry of its own. `gold` marks
    the entries that are right, out of `gold_count` keyphrases. A rank of 0 means that a column does not list the entry.
    Column `last` is the last layer. `note` says why some of the run's mixes have no column.
    """

    columns: tuple[str, ...]
    last: int
    phrases: tuple[str, ...]
    gold: NDArray[np.bool_]
    ranks: NDArray[np.intp]
    gold_count: int
    protocol: Protocol
    note: str = ""

    @classmethod
    def of(
        cls,
        document: Document,
        candidates: Candidates,
        orders: Indices,
        columns: Sequence[str],
        *,
        last: int,
        protocol: Protocol,
        lists_repeats: bool = False,
    ) -> "Ranks":
        """`orders` is [columns, occurrences], best first."""
        judge = Judge(document, candidates)
        ranks: dict[tuple[int, int], list[int]] = {}  # By stems, and by how often they have been listed.
        for column, listed in enumerate(judge.listed(orders, lists_repeats)[protocol]):
            times: Counter[int] = Counter()
            for rank, key in enumerate(judge.keys[orders[column, listed]].tolist(), 1):
                times[key] += 1
                ranks.setdefault((key, times[key]), [0] * len(orders))[column] = rank
        phrases, gold = [], []
        for key, time in ranks:
            occurrences = np.flatnonzero(judge.keys == key).tolist()
            spellings = {candidates.text(each).lower(): candidates.text(each) for each in reversed(occurrences)}
            phrase = " / ".join(reversed(spellings.values()))
            phrases.append(phrase if time == 1 else f"{phrase} (repeat {time - 1})")
            gold.append(judge.right[PROTOCOLS.index(protocol), occurrences[0]])
        return cls(
            columns=tuple(columns),
            last=last,
            phrases=tuple(phrases),
            gold=np.array(gold),
            ranks=np.array(list(ranks.values())),
            gold_count=int(judge.gold[PROTOCOLS.index(protocol)]),
            protocol=protocol,
        )

    def in_top(self, top: int) -> NDArray[np.bool_]:
        """[phrases, columns]"""
        return (self.ranks > 0) & (self.ranks <= top)

    def hits(self, top: int) -> Indices:
        """[columns]: how many gold entries are in the `top`."""
        return np.asarray(self.in_top(top)[self.gold].sum(axis=0))

    @property
    def scores(self) -> Floats:
        """[columns, measures]: precision, recall and F1 at every cutoff, from the `hits`."""
        hits = np.stack([self.hits(k) for k in CUTOFFS], axis=-1)
        listed = np.stack([self.in_top(k).sum(axis=0) for k in CUTOFFS], axis=-1)
        divisors = np.broadcast_to(CUTOFFS, hits.shape) if self.protocol == "present" else listed
        return measures(np.stack([hits, divisors], axis=1), np.array([self.gold_count])).reshape(len(hits), -1)

    def notable(self, top: int, most: int = 30) -> list[int]:
        """Every hit, and up to `most` entries that are gold or in the `top` of a column, in the last layer's order."""
        ranks = np.where(self.ranks > 0, self.ranks, self.ranks.max() + 1)
        reaches_top = self.in_top(top).any(axis=1)
        by_interest = np.lexsort((ranks.min(axis=1), ~self.gold))
        wanted = by_interest[(self.gold | reaches_top)[by_interest]]
        shown = wanted[: max(most, int((self.gold & reaches_top).sum()))].tolist()
        return sorted(shown, key=lambda phrase: ranks[phrase, self.last])


@dataclass(frozen=True, eq=False)
class HeadAttention:
    """One head on some `words`: the share that each gives to each, [from, to], and the `ranks` that it gives."""

    words: tuple[str, ...]
    attention: NDArray[np.float32]
    ranks: Ranks
