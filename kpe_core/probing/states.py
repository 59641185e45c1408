"""What scoring needs of a document's states, and the cache on disk that spares a second encoder pass."""

import hashlib
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.probing.moments import Moments
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.storage import cache_dir, replacing
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import words_of

_log = logging.getLogger(__name__)
_LAYOUT = 1  # Part of every key, so that files of another layout are never read, and age out.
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
        words = words_of(document)
        windows = encoder.windows(words, first_only=first_window)
        candidates = noun_phrases(words.first(windows[0].end) if first_window and windows else words)
        rows = [np.arange(start, end) for start, end in zip(candidates.starts, candidates.ends, strict=True)]
        size = 4 * int(candidates.lengths.sum()) * (encoder.layers + 1) * encoder.width
        if size > _LARGEST_DOCUMENT:
            raise KpeError(
                f"The document {document.id or '(pasted)'} is too long to probe whole: its states take "
                f"{size / 1e9:.1f} GB. Read only the first window, or split it into parts."
            )
        digest = hashlib.sha256(f"{_LAYOUT} {encoder.fingerprint}".encode())
        for window in windows:
            digest.update(window.ids.numpy().tobytes() + window.bounds.numpy().tobytes())
        return cls(
            candidates, windows, torch.from_numpy(np.concatenate([np.arange(0), *rows])), digest.hexdigest()[:32]
        )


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

    The files used longest ago make room, but never this sweep's own: a corpus larger than the cap keeps its first
    part, where evicting in order of use would keep nothing that the next sweep reaches in time.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._folder = cache_dir() / "states"
        self._cap = _cap_in_bytes()
        self._own: set[Path] = set()
        self._warned = False

    def protect(self, readings: Sequence[Reading]) -> None:
        """Keep what is cached of `readings` for as long as this sweep lasts."""
        self._own.update(map(self._path, readings))

    def holds(self, reading: Reading) -> bool:
        """Whether `states` is likely to need no encoder."""
        return self._path(reading).is_file()

    def states(self, reading: Reading) -> States:
        """The cached states, or else fresh ones, which are then cached."""
        self.protect([reading])
        if (states := self._read(reading)) is None:
            states = encode(reading, self._encoder)
            self.store(reading, states)
        return states

    def store(self, reading: Reading, states: States) -> None:
        """Cache `states` if there is room. A full disk slows later sweeps down, and stops none."""
        tensors = {
            "rows": reading.rows,
            "words": states.words,
            "document": states.document,
            "sums": states.moments.sums,
            "products": states.moments.products,
        }
        try:
            if not self._make_room(sum(tensor.nbytes + 200 for tensor in tensors.values())):
                raise KpeError(f"They fill the cache of {self._cap / 1e9:g} GB. Raise KPE_CACHE_GB to keep them all.")
            with replacing(self._path(reading)) as scratch:
                save_file(tensors, scratch)
        except (KpeError, SafetensorError) as error:
            if not self._warned:
                _log.warning("Some states are not cached, and will be encoded again when needed. %s", error)
            self._warned = True

    def _path(self, reading: Reading) -> Path:
        return self._folder / f"{reading.key}.safetensors"

    def _read(self, reading: Reading) -> States | None:
        try:
            stored = load_file(self._path(reading))
            rows, words = stored["rows"], stored["words"]
            moments = Moments(len(reading.candidates.words), stored["sums"], stored["products"])
            if not torch.equal(rows, reading.rows):  # The same words under other tags.
                if not torch.isin(reading.rows, rows).all():
                    return None
                words = words[:, torch.searchsorted(rows, reading.rows)]
        except (OSError, SafetensorError, KeyError):
            return None
        with suppress(OSError):
            self._path(reading).touch()
        return States(words, stored["document"], moments)

    def _make_room(self, size: int) -> bool:
        files = []
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(OSError):  # Another sweep may have just removed it.
                    files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        excess = size + sum(taken for _, taken, _ in files) - self._cap
        for _, taken, path in sorted(files):
            if excess <= 0:
                break
            if Path(path) not in self._own:
                with suppress(OSError):
                    Path(path).unlink()
                    excess -= taken
        return excess <= 0


def _cap_in_bytes() -> float:
    given = os.environ.get("KPE_CACHE_GB") or str(_DEFAULT_GB)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e9
    raise KpeError(f"KPE_CACHE_GB is {given!r}. Set it to a number of gigabytes, or to 0 to cache nothing.")
