"""What scoring needs of a document's states, and the cache on disk that spares a second encoder pass."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder, LayerStates
from kpe_core.encoders.pieces import Window
from kpe_core.errors import KpeError
from kpe_core.probing.moments import Moments
from kpe_core.rankers.attention.matches import Matches
from kpe_core.rankers.attention.samrank import uniform, word_scores
from kpe_core.rankers.baselines.sifrank import topical, word_weights
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import words_of

_DEFAULT_GB = 10
_LARGEST_DOCUMENT = 1e9  # Bytes of states: with BERT, a text of about 60,000 words.


@dataclass(frozen=True, eq=False)
class Reading:
    """A document as one encoder reads it. `rows` are the words whose states are kept."""

    candidates: Candidates
    windows: Sequence[Window]
    rows: Tensor
    key: str

    @classmethod
    def of(cls, document: Document, encoder: Encoder, first_window: bool, *, every_word: bool = False) -> "Reading":
        """Cut and tag a document, without running the encoder. The shipped scorers do not read `every_word`."""
        words, windows = encoder.read(words_of(document), first_window)
        candidates = noun_phrases(words)
        rows = np.flatnonzero((candidates.owners < len(candidates)) | topical(words) | every_word)
        size = 4 * len(rows) * (encoder.layers + 1) * encoder.width
        if size > _LARGEST_DOCUMENT:
            raise KpeError(
                f"The document {document.id or '(pasted)'} is too long to probe whole: its states take "
                f"{size / 1e9:.1f} GB. Read only the first window, or split it into parts."
            )
        key = digest(*(part.tobytes() for window in windows for part in (window.ids, window.bounds)))
        return cls(candidates, windows, torch.from_numpy(rows), key)

    @cached_property
    def owners(self) -> Tensor:
        """[rows]: the occurrence that each lies in, or the number of occurrences."""
        return torch.from_numpy(self.candidates.owners)[self.rows]

    @cached_property
    def rarity(self) -> tuple[Tensor, Tensor]:
        """[rows] each: SIFRank's weights, and 1 for the words that make its document."""
        weights, marks = word_weights(self.candidates.words), topical(self.candidates.words)
        return torch.from_numpy(weights).float()[self.rows], torch.from_numpy(marks).float()[self.rows]

    def attended(self, scores: Floats) -> Floats:
        """[..., words] -> [..., occurrences]: SAMRank's score of each one's phrase."""
        return self._matches.by_windows(self.windows, scores)[..., self.candidates.phrases]

    @cached_property
    def _matches(self) -> Matches:
        return Matches.of(self.candidates).standing_alone()


@dataclass(frozen=True, eq=False)
class States:
    """`words` is [layers, rows, width] and `document` [layers, width]. `moments` cover every word that was read.

    `attention` is SAMRank's score of every word, [layers, heads, words], where layer 0 has that of uniform attention.
    """

    words: Tensor
    document: Tensor
    moments: Moments
    attention: Tensor | None = None


def encode(reading: Reading, encoder: Encoder) -> States:
    """One pass, window by window. The document is the mean of its windows' vectors."""
    shape = (encoder.layers + 1, encoder.width)
    words = torch.empty(shape[0], len(reading.rows), shape[1])
    document = torch.zeros(shape)
    moments = Moments.of(torch.empty(0, *shape))
    attended: list[Tensor] = []
    stream = _attending(reading.windows, encoder, attended) if encoder.attention else encoder.stream(reading.windows)
    for window, states in zip(reading.windows, stream, strict=True):
        first, last = torch.searchsorted(reading.rows, torch.tensor([window.start, window.end])).tolist()
        words[:, first:last] = states.words[reading.rows[first:last] - window.start].transpose(0, 1)
        document += states.document[0] / len(reading.windows)
        moments += Moments.of(states.words)
    attention = torch.cat([torch.empty(shape[0], encoder.heads, 0), *attended], dim=-1) if encoder.attention else None
    return States(words, document, Moments(moments.count, moments.sums.float(), moments.products.float()), attention)


def _attending(windows: Sequence[Window], encoder: Encoder, attended: list[Tensor]) -> Iterator[LayerStates]:
    """Each window's states, while its maps, which take 150 MB with BERT, are cut down to scores in `attended`."""
    for window in windows:
        states, maps = encoder.attend(window)
        control = word_scores(uniform(len(window.ids), encoder.causal), window, encoder.causal)
        attended.append(torch.cat([control.expand(1, encoder.heads, -1), word_scores(maps, window, encoder.causal)]))
        yield encoder.pooled(window, states)


class StateCache:
    """One sweep's use of the cache, which ``KPE_CACHE_GB`` caps.

    A reading's key is made of its pieces, so its states serve any version of the text pipeline that cuts it alike.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        remedy = "Raise KPE_CACHE_GB to keep them all."
        self._cache = Cache(
            "states", encoder.fingerprint, encoder.document_vector, gigabytes=_gigabytes(), remedy=remedy
        )

    def protect(self, readings: Sequence[Reading]) -> None:
        """Keep what is cached of `readings` for as long as this sweep lasts."""
        self._cache.protect(key for reading in readings for key in self._keys(reading))

    def holds(self, reading: Reading) -> bool:
        """Whether `states` is likely to need no encoder."""
        return all(self._cache.path(key).is_file() for key in self._keys(reading))

    def _keys(self, reading: Reading) -> list[str]:
        return [reading.key, f"{reading.key} attention"] if self._encoder.attention else [reading.key]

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
        if states.attention is not None:
            self._cache.put(self._keys(reading)[1], safetensors.torch.save({"attention": states.attention}))

    def _read(self, reading: Reading) -> States | None:
        stored: dict[str, Tensor] = {}
        for key in self._keys(reading):
            if (content := self._cache.get(key)) is None:
                return None
            stored |= safetensors.torch.load(content)
        rows, words = stored["rows"], stored["words"]
        if not torch.equal(rows, reading.rows):  # The same words under other tags.
            if not torch.isin(reading.rows, rows).all():
                return None
            words = words[:, torch.searchsorted(rows, reading.rows)]
        moments = Moments(len(reading.candidates.words), stored["sums"], stored["products"])
        return States(words, stored["document"], moments, stored.get("attention"))


def _gigabytes() -> float:
    given = os.environ.get("KPE_CACHE_GB") or str(_DEFAULT_GB)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given)
    raise KpeError(f"KPE_CACHE_GB is {given!r}. Set it to a number of gigabytes, or to 0 to cache nothing.")
