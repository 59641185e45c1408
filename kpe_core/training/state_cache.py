"""A frozen encoder's states on disk, so that only the first epoch of the first run pays for them."""

import hashlib
import io
import shutil
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.runtime.storage import cache_dir, write_atomically

_KEEP_FREE = 10 << 30


class StateCache:
    """Words' first-piece states in half precision, a file a window.

    It stops growing at `gigabytes`, or when under 10 GB of the disk is free; other windows are encoded each time.
    """

    def __init__(self, encoder: Encoder, gigabytes: float) -> None:
        self._encoder = encoder
        self._folder = cache_dir() / "training-states"
        self._folder.mkdir(parents=True, exist_ok=True)
        used = sum(file.stat().st_size for file in self._folder.glob("*.npy"))
        self._room = min(gigabytes * 2**30 - used, shutil.disk_usage(self._folder).free - _KEEP_FREE)

    def states(self, windows: Sequence[Window]) -> Tensor:
        """[words, layers, width] for one document, without the embedding layer."""
        parts = [self._window(window) for window in windows]
        return parts[0] if len(parts) == 1 else torch.cat(parts)

    def _window(self, window: Window) -> Tensor:
        key = self._encoder.fingerprint.encode() + window.ids.numpy().tobytes() + window.bounds.numpy().tobytes()
        path = self._folder / f"{hashlib.sha256(key).hexdigest()[:32]}.npy"
        try:
            return torch.from_numpy(np.load(path))
        except (OSError, ValueError, EOFError):
            states = window.pool(self._encoder.run([window])[0], "first")[:, 1:].half()
        if self._room > states.nbytes:
            content = io.BytesIO()
            np.save(content, states.numpy())
            write_atomically(path, content.getvalue())
            self._room -= states.nbytes
        return states
