"""A labelled corpus as one encoder reads it, and the passes that a sweep makes over its states."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.probing.diagnostics import Observer
from kpe_core.probing.judge import Judge
from kpe_core.probing.moments import Moments
from kpe_core.probing.run import Counts
from kpe_core.probing.scorers import ALWAYS, described
from kpe_core.probing.scoring import FUNCTIONS, Score, scores_of
from kpe_core.probing.settings import Transform
from kpe_core.probing.states import Reading, StateCache, States
from kpe_core.probing.transforms import rescaling
from kpe_core.progress import Progress, counted, silent
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import Rescaling

# Encodes on other machines: from each number and reading to that number and its states.
Remote = Callable[[Iterable[tuple[int, Reading]]], Iterator[tuple[int, States]]]


class EncodedCorpus:
    """`readings`, `judges` and `gold` have one entry a document."""

    def __init__(
        self,
        documents: Sequence[Document],
        encoder: Encoder,
        first_window: bool,
        cache: StateCache,
        progress: Progress = silent,
        remote: Remote | None = None,
        *,
        every_word: bool = False,
    ) -> None:
        self.documents, self.encoder = documents, encoder
        self._cache, self._progress, self._remote = cache, progress, remote
        self.readings: list[Reading] = []
        self.judges: list[Judge] = []
        for index in counted(range(len(documents)), self._progress, "Finding candidates"):
            self.readings.append(Reading.of(documents[index], encoder, first_window, every_word=every_word))
            self.judges.append(Judge(documents[index], self.readings[-1].candidates))
        self.gold = np.stack([judge.gold for judge in self.judges])
        cache.protect(self.readings)

    @property
    def cached(self) -> bool:
        """Whether another pass needs no encoder."""
        return all(map(self._cache.holds, self.readings))

    def states(self, stage: str) -> Iterator[tuple[int, States]]:
        """Each document's number and states. The cached come first, so that the time left is that of encoding."""
        cached: list[int] = []
        missing: list[int] = []
        for index, reading in enumerate(self.readings):
            (cached if self._cache.holds(reading) else missing).append(index)
        for index in counted(cached, self._progress, stage):
            yield index, self._cache.states(self.readings[index])
        if self._remote:
            arriving = self._remote((index, self.readings[index]) for index in missing)
            for _, (index, states) in zip(counted(missing, self._progress, "Encoding"), arriving, strict=True):
                self._cache.store(self.readings[index], states)
                yield index, states
        else:
            for index in counted(missing, self._progress, "Encoding"):
                yield index, self._cache.states(self.readings[index])


class Tally:
    """The counts of the mixes `weights` [mixes, layers] under some `transforms`, by document.

    It has the scorers that every run has, and then `more`.

    All transforms but ``none`` need the corpus's `moments`. With `diagnose`, the first mixes must be the layers.
    """

    def __init__(
        self,
        corpus: EncodedCorpus,
        weights: Tensor,
        graph: PhraseGraph,
        transforms: Sequence[Transform] = ("none",),
        moments: Moments | None = None,
        *,
        diagnose: bool = False,
        more: Mapping[str, Score] | None = None,
    ) -> None:
        self._corpus, self._weights, self._graph = corpus, weights, graph
        self.scorers = {**{name: FUNCTIONS[name] for name in ALWAYS}, **(more or {})}
        self._repeating = np.array([described(name).lists_repeats for name in self.scorers])
        self._layers = weights.shape[1]
        zeros = torch.zeros(len(weights), corpus.encoder.width)
        mean, deviation = moments.mixed(weights) if moments else (zeros, zeros)
        made = [rescaling(transform, mean, deviation) for transform in transforms]
        self._rescalings = [None if name == "none" else one for name, one in zip(transforms, made, strict=True)]
        self.observers = [
            Observer(Rescaling(one.shift[: self._layers], one.scale[: self._layers])) for one in made if diagnose
        ]
        self.counts: dict[int, Counts] = {}  # Each is [transforms, scorers, mixes, protocols, 2, cutoffs].

    def add(self, index: int, states: States) -> None:
        """Score one document."""
        reading = self._corpus.readings[index]
        scores = scores_of(reading, states, self._weights, self._rescalings, self._graph, list(self.scorers.values()))
        for observer, transformed in zip(self.observers, scores, strict=False):
            observer.add(reading, states, transformed[: len(ALWAYS), : self._layers])
        self.counts[index] = self._corpus.judges[index].count(scores, lists_repeats=self._repeating[:, None])

    def fill(self, stage: str) -> Counts:
        """Score every document: [documents, transforms, scorers, mixes, protocols, 2, cutoffs]."""
        for index, states in self._corpus.states(stage):
            self.add(index, states)
        return np.stack([self.counts[index] for index in sorted(self.counts)])
