"""A frozen encoder's states on disk, so that only the first epoch of the first run pays for them."""

from collections.abc import Sequence

import torch
from torch import Tensor

from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest


class FrozenStateCache:
    """Words' first-piece states in half precision, a file a window. Past `gigabytes`, windows are encoded each time."""

    def __init__(self, encoder: Encoder, gigabytes: float) -> None:
        self._encoder = encoder
        self._cache = Cache("training-states", encoder.fingerprint, gigabytes=gigabytes, remedy="Raise `cache_gb=`.")

    def states(self, windows: Sequence[Window]) -> Tensor:
        """[words, layers, width] for one document, without the embedding layer."""
        parts = [self._window(window) for window in windows]
        return parts[0] if len(parts) == 1 else torch.cat(parts)

    def _window(self, window: Window) -> Tensor:
        encoder, key = self._encoder, digest([window.ids.tolist(), window.bounds.tolist()])
        if stored := self._cache.get(key):
            return torch.frombuffer(bytearray(stored), dtype=torch.half).view(-1, encoder.layers, encoder.width)
        states = window.pool(encoder.run([window])[0], "first")[:, 1:].half()
        self._cache.put(key, states.numpy().tobytes())
        return states
