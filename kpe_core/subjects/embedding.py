"""A sentence encoder's vectors for a document and for each of its sentences, from one pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from kpe_core.arrays import Indices
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.encoders.pieces import Window
from kpe_core.storage.cache import Cache
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.words import Words

Vectors = NDArray[np.float32]

_MOST_PIECES = 256  # The encoders were trained on no longer texts.
_MOST_WINDOWS = 4
_OPENING_WEIGHT = 2.0  # A long text says what it is about at its start.


def normalized(vectors: NDArray[np.floating]) -> Vectors:
    """Each row at length 1, or still 0."""
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


@dataclass(frozen=True, eq=False)
class DocumentEmbedding:
    """The unit `vector` of a document, and those of the `passages` that were read, with their character `spans`."""

    vector: Vectors
    passages: Vectors
    spans: Indices

    def stored(self) -> bytes:
        """What `restored` reads."""
        return safetensors.numpy.save(
            {"vector": self.vector, "passages": self.passages.astype(np.float16), "spans": self.spans}
        )

    @classmethod
    def restored(cls, content: bytes) -> Self:
        """The embedding that `stored` wrote."""
        arrays = safetensors.numpy.load(content)
        return cls(arrays["vector"], arrays["passages"].astype(np.float32), arrays["spans"])


def embed(encoder: Encoder, words: Words) -> DocumentEmbedding:
    """The mean state of the opening and, in a long text, of a few later windows."""
    windows = encoder.windows(words)
    step = max(1, -(-len(windows) // _MOST_WINDOWS))
    chosen = [_shortened(window) for window in windows[::step]]
    total = np.zeros(encoder.width, np.float32)
    passages, spans = [], []
    for window, all_layers in zip(chosen, encoder.states(chosen), strict=True):
        states = all_layers[:, -1]
        total += states.sum(axis=0) * (_OPENING_WEIGHT if window.start == 0 else 1.0)
        for start, end in _sentences(words, window):
            first_piece, end_piece = window.bounds[start - window.start], window.bounds[end - window.start]
            passages.append(states[first_piece:end_piece].sum(axis=0))
            spans.append(words.span(start, end))
    rounded = normalized(np.reshape(passages, (-1, encoder.width))).astype(np.float16)  # As the cache keeps them.
    return DocumentEmbedding(normalized(total), rounded.astype(np.float32), np.array(spans, np.int64).reshape(-1, 2))


def _shortened(window: Window) -> Window:
    bounds = window.bounds[window.bounds < _MOST_PIECES]
    ids = np.append(window.ids[: bounds[-1]], window.ids[-1])
    return replace(window, end=window.start + len(bounds) - 1, ids=ids, bounds=bounds)


def _sentences(words: Words, window: Window) -> Iterator[tuple[int, int]]:
    for start, end in words.sentences:
        if start < window.end and end > window.start:
            yield max(start, window.start), min(end, window.end)


def sentence_encoder(name: str) -> Encoder:
    """The shared copy of the encoder, on the CPU, where one document takes some 30 milliseconds."""
    return shared_encoder(name, device="cpu", precision="auto")


def embedding_cache(name: str) -> Cache:
    """Where the embeddings by the encoder `name` are kept."""
    return Cache("subjects", hub.digest_of(name), _MOST_PIECES, _MOST_WINDOWS, PIPELINE_VERSION, gigabytes=1)
