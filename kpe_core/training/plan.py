"""Which documents each step learns from, and at what rate. It depends on the seed alone, so a run can resume."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.training.counting import fold_of
from kpe_core.training.settings import TrainingSettings

DOCUMENTS_OF_LIKE_LENGTH = 4
_STEPS_SORTED_TOGETHER = 32
_JOINED_WORDS = (400, 950)
_STEPS_TO_WARM_AGAIN = 50
_MOST_REPEATS = 3


class Plan:
    """`length` gives the pieces of a document's longest window."""

    def __init__(
        self, corpora: Sequence[Sequence[Document]], settings: TrainingSettings, length: Callable[[Document], int]
    ) -> None:
        self._documents = [
            document
            for corpus in corpora
            for document in with_joined(corpus, settings)
            * min(_MOST_REPEATS, round(settings.balance / len(corpus)) or 1)
        ]
        self._settings, self._length = settings, length
        self.steps_an_epoch = math.ceil(len(self._documents) / settings.batch_size)
        self.steps = self.steps_an_epoch * settings.epochs
        self._pool = lru_cache(1)(self._draw)

    def batch(self, step: int) -> list[Document]:
        """The documents of a step. With `like_lengths`, they come in fours that need hardly any padding."""
        epoch, batch = divmod(step, self.steps_an_epoch)
        pool, place = divmod(batch, _STEPS_SORTED_TOGETHER)
        size = self._settings.batch_size
        return self._pool(epoch, pool)[place * size : (place + 1) * size]

    def rate(self, step: int) -> float:
        """The share of the peak rate: it rises over the warm-up, and falls to 0. So does a new optimizer's, briefly."""
        settings = self._settings
        rising = (step + 1) / max(1, settings.warmup * self.steps)
        falling = (1 - step / self.steps) / max(1e-9, 1 - settings.warmup)
        again = (step - settings.first_step + 1) / _STEPS_TO_WARM_AGAIN if settings.first_step else 1
        return min(rising, falling, 1) * min(again, 1)

    def _draw(self, epoch: int, pool: int) -> list[Document]:
        settings = self._settings
        order = np.random.default_rng([settings.seed, epoch]).permutation(len(self._documents))
        steps = pool * _STEPS_SORTED_TOGETHER, min((pool + 1) * _STEPS_SORTED_TOGETHER, self.steps_an_epoch)
        places = range(steps[0] * settings.batch_size, steps[1] * settings.batch_size)
        documents = [self._documents[index] for index in order.take(places, mode="wrap")]
        if not settings.like_lengths:
            return documents
        documents.sort(key=self._length)
        size = DOCUMENTS_OF_LIKE_LENGTH
        groups = [documents[first : first + size] for first in range(0, len(documents), size)]
        random.Random(f"{settings.seed} {epoch} {pool}").shuffle(groups)
        return [document for group in groups for document in group]


def with_joined(corpus: Sequence[Document], settings: TrainingSettings) -> list[Document]:
    """`corpus`, with the share `joined` of it run together into long texts, whose topics start anywhere."""
    draw = random.Random(settings.seed)
    chosen = set(draw.sample(range(len(corpus)), round(settings.joined * len(corpus))))
    parts = [corpus[index] for index in sorted(chosen, key=lambda index: (fold_of(corpus[index]), draw.random()))]
    return [document for index, document in enumerate(corpus) if index not in chosen] + list(_joined(parts, draw))


def _joined(parts: list[Document], draw: random.Random) -> Iterator[Document]:
    """Only documents of one fold are joined, so that the prior which the whole is given has seen none of them."""
    while parts:
        whole, room = parts.pop(), draw.randint(*_JOINED_WORDS)
        while parts and fold_of(parts[-1]) == fold_of(whole) and len(f"{whole.text} {parts[-1].text}".split()) <= room:
            part = parts.pop()
            whole = replace(whole, text=f"{whole.text}\n\n{part.text}", keyphrases=whole.keyphrases + part.keyphrases)
        yield whole
