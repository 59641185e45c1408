"""Words to the states of every layer of a Hugging Face model, and to its attention."""

import logging
import os
import re
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from kpe_core.encoders import hub
from kpe_core.encoders.backbone import Backbone
from kpe_core.encoders.onnx_graph import OnnxGraph
from kpe_core.encoders.pieces import PieceSplitter, Pooling, Window
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.text.words import Words

_log = logging.getLogger(__name__)
_WINDOWS_AT_ONCE = 8
_building = threading.Lock()  # PyTorch's exporter keeps global state. An encoder whose graph is cached never waits.


@dataclass(frozen=True, eq=False)
class LayerStates:
    """`words` is [words, layers + 1, width] and `document` [windows, layers + 1, width]. Layer 0 is the embeddings."""

    words: Tensor
    document: Tensor


def pick_device(name: str | None = None) -> torch.device:
    """The device named here or by ``KPE_DEVICE``, or else the best one present."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind, found in present.items() if found]
    name = name or os.environ.get("KPE_DEVICE") or usable[0]
    if name.partition(":")[0] not in usable or not re.fullmatch(r"[a-z]+(?::(?:0|[1-9][0-9]?))?", name):
        raise KpeError(f"The device {name} is not available here. Choose from: {', '.join(usable)}.")
    return torch.device(name)


class Encoder:
    """A frozen encoder that any number of threads may share.

    On the CPU it runs through ONNX Runtime in float32, a window a call: nothing is padded, and no state depends on
    what else is being encoded. On CUDA or MPS, or without `onnx`, it runs through PyTorch in batches, on CUDA in
    half precision if `half` is set. `depth` keeps the first layers only; `tuned` is a checkpoint's fine-tuned tensors.
    With `attention` it can `attend`, which only PyTorch does. A decoder, or T5's encoder, also runs in PyTorch.
    """

    def __init__(
        self,
        name: str,
        *,
        revision: str | None = None,
        depth: int | None = None,
        tuned: Mapping[str, Tensor] | None = None,
        device: str | None = None,
        half: bool = False,
        onnx: bool = True,
        attention: bool = False,
    ) -> None:
        self.folder = hub.fetch(name, revision)
        self.name, self.revision = hub.identity(name, revision)
        self.device = pick_device(device)
        self.fingerprint = _fingerprint(self.folder, depth, tuned or {})
        self.attention = attention
        self._model, notes = self._load(depth, tuned, half, onnx and not attention and self.device.type == "cpu")
        self.causal: bool = notes["causal"]
        self.has_cls: bool = notes["cls"]
        self.layers: int = notes["layers"]
        self.heads: int = notes["heads"]
        self.width: int = notes["width"]
        self.splitter = PieceSplitter(notes["tokenizer"], notes["positions"], notes["start"])
        self.windows = self.splitter.windows
        # One worker serves the calls in order of arrival, so that a long job cannot starve a short one.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="encoder")

    def _load(
        self, depth: int | None, tuned: Mapping[str, Tensor] | None, half: bool, onnx: bool
    ) -> tuple[OnnxGraph | Backbone, dict[str, Any]]:
        if onnx and (cached := OnnxGraph.open(self.fingerprint)):
            return cached
        with _building:
            backbone = Backbone(self.folder, depth=depth, tuned=tuned, attention=self.attention)
            if onnx and backbone.notes["cls"]:
                _log.info("Preparing %s for this machine (done once).", self.name)
                sample = torch.arange(5, 5 + backbone.notes["positions"]) % backbone.model.config.vocab_size
                try:
                    return OnnxGraph.export(backbone, sample, self.fingerprint, backbone.notes), backbone.notes
                except Exception as error:  # Whatever stops the export, PyTorch gives the same states.
                    _log.warning("%s runs in PyTorch, which is slower: %s", self.name, str(error).partition("\n")[0])
        precision = torch.float16 if half and self.device.type == "cuda" else torch.float32
        return backbone.to(self.device, precision), backbone.notes

    def read(self, words: Words, first_window: bool) -> tuple[Words, list[Window]]:
        """The words that are read, and their windows: all, or with `first_window` as many as one pass takes."""
        windows = self.windows(words, first_only=first_window)
        return words.first(windows[0].end) if first_window and windows else words, windows

    def run(self, windows: Sequence[Window]) -> list[Tensor]:
        """Each window's states, [pieces, layers + 1, width], in float32 on the CPU."""
        model = self._model
        if isinstance(model, OnnxGraph):
            return [self._worker.submit(model, window.ids).result() for window in windows]
        return [states.float().cpu() for states in self._worker.submit(torch.no_grad()(model.run), windows).result()]

    def stream(self, windows: Sequence[Window], *, pooling: Pooling = "mean") -> Iterator[LayerStates]:
        """The states of one window after another, for a document whose states may not fit in memory."""
        step = 1 if isinstance(self._model, OnnxGraph) else _WINDOWS_AT_ONCE
        for first in range(0, len(windows), step):
            some = windows[first : first + step]
            for window, states in zip(some, self.run(some), strict=True):
                yield self.pooled(window, states, pooling)

    def pooled(self, window: Window, states: Tensor, pooling: Pooling = "mean") -> LayerStates:
        """From a window's pieces to its words, and to what `document_vector` names."""
        own = states[window.bounds[0] : window.bounds[-1]]
        return LayerStates(window.pool(states, pooling), states[:1].clone() if self.has_cls else own.mean(0, True))

    @property
    def document_vector(self) -> str:
        """What stands for a window's text. A decoder's first piece has seen none of it, and T5 has no such piece."""
        return hub.CLS if self.has_cls else "the mean of the text's pieces"

    def attend(self, window: Window) -> tuple[Tensor, Tensor]:
        """A window's states, as from `run`, and every head's map, [layers, heads, from, to]."""
        assert isinstance(self._model, Backbone), "The encoder was not loaded with attention."
        states, maps = self._worker.submit(self._model.attend, window.ids.to(self.device)).result()
        return states.float().cpu(), maps.float().cpu()

    def encode(self, documents: Sequence[Words], *, pooling: Pooling = "mean") -> list[LayerStates]:
        """Every layer's states for each document, whole."""
        nothing = LayerStates(*torch.empty(2, 0, self.layers + 1, self.width))
        parts = ([nothing, *self.stream(self.windows(words), pooling=pooling)] for words in documents)
        return [LayerStates(torch.cat([p.words for p in own]), torch.cat([p.document for p in own])) for own in parts]


_shared: "weakref.WeakValueDictionary[tuple[str, torch.device, bool, bool], Encoder]" = weakref.WeakValueDictionary()
_loading: dict[object, threading.Lock] = {}


def shared_encoder(
    name: str,
    *,
    revision: str | None = None,
    depth: int | None = None,
    tuned: Mapping[str, Tensor] | None = None,
    device: str | None = None,
    half: bool = False,
    attention: bool = False,
) -> Encoder:
    """The one copy of an encoder in this process, kept for as long as anything uses it."""
    place = pick_device(device)
    key = (_fingerprint(hub.fetch(name, revision), depth, tuned or {}), place, half and place.type == "cuda", attention)
    with _loading.setdefault(key, threading.Lock()):
        encoder = _shared.get(key) or Encoder(
            name, revision=revision, depth=depth, tuned=tuned, device=device, half=half, attention=attention
        )
        _shared[key] = encoder
        return encoder


def _fingerprint(folder: Path, depth: int | None, tuned: Mapping[str, Tensor]) -> str:
    """Changes whenever the states would."""
    changes = (part for name in sorted(tuned) for part in (name, tuned[name].contiguous().numpy().tobytes()))
    return digest([hub.digest_of(str(folder)), depth], *changes)[:24]
