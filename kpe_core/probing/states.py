"""What scoring needs of a document's states, and the cache on disk that spares a second encoder pass."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.probing.moments import Moments
from kpe_core.runtime.cache import Cache
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import words_of

_DEFAULT_GB = 10
_LARGEST_DOCUMENT = 1e9  # Bytes of states: with BERT, a text of about 60,000 words.


@dataclass(frozen=True, eq=False)
class Reading:
    """A document as one encoder reads it. `rows` are the words inside candidates, the only ones that are scored."""

    candidates: Candidates
    windows: Sequence[Window]
    rows: Tensor
    key: str

    @classmethod
    def of(cls, document: Document, encoder: Encoder, first_window: bool) -> "Reading":
        """Cut and tag a document, without running the encoder."""
        words, windows = encoder.read(words_of(document), first_window)
        candidates = noun_phrases(words)
        rows = [np.arange(start, end) for start, end in zip(candidates.starts, candidates.ends, strict=True)]
        size = 4 * int(candidates.lengths.sum()) * (encoder.layers + 1) * encoder.width
        if size > _LARGEST_DOCUMENT:
            raise KpeError(
                f"The document {document.id or '(pasted)'} is too long to probe whole: its states take "
                f"{size / 1e9:.1f} GB. Read only the first window, or split it into parts."
            )
        key = digest(*(part.numpy().tobytes() for window in windows for part in (window.ids, window.bounds)))
        return cls(candidates, windows, torch.from_numpy(np.concatenate([np.arange(0), *rows])), key)


@dataclass(frozen=True, eq=False)
class States:
    """`words` is [layers, rows, width] and `document` [layers, width]. `moments` cover every word that was read."""

    words: Tensor
    document: Tensor
    moments: Moments


def encode(reading: Reading, encoder: Encoder) -> States:
    """One pass, window by window. The document is the mean of its windows' ``[CLS]`` states."""
    shape = (encoder.layers + 1, encoder.width)
    words = torch.empty(shape[0], len(reading.rows), shape[1])
    document = torch.zeros(shape)
    moments = Moments.of(torch.empty(0, *shape))
    for window, states in zip(reading.windows, encoder.stream(reading.windows), strict=True):
        first, last = torch.searchsorted(reading.rows, torch.tensor([window.start, window.end])).tolist()
        words[:, first:last] = states.words[reading.rows[first:last] - window.start].transpose(0, 1)
        document += states.cls[0] / len(reading.windows)
        moments += Moments.of(states.words)
    return States(words, document, Moments(moments.count, moments.sums.float(), moments.products.float()))


class StateCache:
    """One sweep's use of the cache, which ``KPE_CACHE_GB`` caps.

    A reading's key is made of its pieces, so its states serve any version of the text pipeline that cuts it alike.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        remedy = "Raise KPE_CACHE_GB to keep them all."
        self._cache = Cache("states", encoder.fingerprint, gigabytes=_gigabytes(), remedy=remedy)

    def protect(self, readings: Sequence[Reading]) -> None:
        """Keep what is cached of `readings` for as long as this sweep lasts."""
        self._cache.protect(reading.key for reading in readings)

    def holds(self, reading: Reading) -> bool:
        """Whether `states` is likely to need no encoder."""
        return self._cache.path(reading.key).is_file()

    def states(self, reading: Reading) -> States:
        """The cached states, or else fresh ones, which are then cached."""
        if (states := self._read(reading)) is None:
            states = encode(reading, self._encoder)
            self.store(reading, states)
        return states

    def store(self, reading: Reading, states: States) -> None:
        """Cache `states` if there is room."""
        tensors = {"rows": reading.rows, "words": states.words, "document": states.document}
        tensors |= {"sums": states.moments.sums, "products": states.moments.products}
        self._cache.put(reading.key, safetensors.torch.save(tensors))

    def _read(self, reading: Reading) -> States | None:
        if (content := self._cache.get(reading.key)) is None:
            return None
        stored = safetensors.torch.load(content)
        rows, words = stored["rows"], stored["words"]
        if not torch.equal(rows, reading.rows):  # The same words under other tags.
            if not torch.isin(reading.rows, rows).all():
                return None
            words = words[:, torch.searchsorted(rows, reading.rows)]
        moments = Moments(len(reading.candidates.words), stored["sums"], stored["products"])
        return States(words, stored["document"], moments)


def _gigabytes() -> float:
    given = os.environ.get("KPE_CACHE_GB") or str(_DEFAULT_GB)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given)
    raise KpeError(f"KPE_CACHE_GB is {given!r}. Set it to a number of gigabytes, or to 0 to cache nothing.")
