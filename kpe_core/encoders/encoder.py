"""Words to the states of every layer of a Hugging Face model, and to its attention."""

import threading
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Weights
from kpe_core.encoders import graph_cache, hub, int8
from kpe_core.encoders.devices import pick_device
from kpe_core.encoders.graph_cache import Notes
from kpe_core.encoders.pieces import PieceSplitter, Pooling, Window
from kpe_core.errors import KpeError
from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.inference.workers import in_worker
from kpe_core.notices import inform, warn
from kpe_core.storage.digests import digest
from kpe_core.text.words import Words

if TYPE_CHECKING:  # PyTorch is imported only where it is used: `states` of a cached graph does without.
    from torch import Tensor

    from kpe_core.encoders.backbone import Backbone

_WINDOWS_AT_ONCE = 8
_TOLERANCE = 1e-2  # States reach the tens; an export that froze a shape or a mask is wrong by far more.


@dataclass(frozen=True, eq=False)
class LayerStates:
    """`words` is [words, layers + 1, width] and `document` [windows, layers + 1, width]. Layer 0 is the embeddings."""

    words: "Tensor"
    document: "Tensor"


class Encoder:
    """A frozen encoder that any number of threads may share.

    On the CPU it runs through ONNX Runtime, a window a call: nothing is padded, and no state depends on
    what else is being encoded. On CUDA or MPS, or without `onnx`, it runs through PyTorch in batches, on CUDA in
    half precision if `half` is set. `depth` keeps the first layers only; `tuned` is a checkpoint's fine-tuned tensors.
    With `attention` it can `attend`, which only PyTorch does. A decoder, or T5's encoder, also runs in PyTorch.
    `precision` is a graph's: ``float32``, ``int8``, or ``auto`` for `int8.usual_precision`. It becomes what runs.
    A caller that has the `fingerprint` already spares hashing the weights again.
    """

    def __init__(
        self,
        name: str,
        *,
        revision: str | None = None,
        depth: int | None = None,
        tuned: Weights | None = None,
        device: str | None = None,
        half: bool = False,
        onnx: bool = True,
        attention: bool = False,
        precision: str = "float32",
        fingerprint: str | None = None,
    ) -> None:
        self.folder = hub.fetch(name, revision)
        self.name, self.revision = hub.identity(name, revision)
        self.device = pick_device(device)
        self.fingerprint = fingerprint or _fingerprint(self.folder, depth, tuned or {})
        self.attention = attention
        onnx = onnx and not attention and self.device == "cpu"
        self.precision = int8.usual_precision(self.name) if precision == "auto" else precision
        ready = graph_cache.cached(self._graph_key(self.precision)) if onnx else None
        self._model, notes = ready or self._load(depth, tuned, half, onnx)
        if self.precision == "int8" and not ready:
            self._quantize(notes, required=precision == "int8")
        self.causal: bool = notes["causal"]
        self.has_cls: bool = notes["cls"]
        self.layers: int = notes["layers"]
        self.heads: int = notes["heads"]
        self.width: int = notes["width"]
        self.splitter = PieceSplitter(notes["tokenizer"], notes["positions"], notes["start"])
        self.windows = self.splitter.windows
        # One worker serves the calls in order of arrival, so that a long job cannot starve a short one.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="encoder")

    def _graph_key(self, precision: str) -> str:
        return int8.graph_key(self.fingerprint) if precision == "int8" else f"{self.fingerprint} {precision}"

    def _load(
        self, depth: int | None, tuned: Weights | None, half: bool, onnx: bool
    ) -> "tuple[OnnxGraph | Backbone, Notes]":
        """The float32 graph, exported if need be, or else the model in PyTorch."""
        key = self._graph_key("float32")
        if onnx and (cached := graph_cache.cached(key)):
            return cached
        import torch

        from kpe_core.encoders.backbone import Backbone
        from kpe_core.encoders.export import export, exporting

        with exporting:
            backbone = Backbone(self.folder, depth=depth, tuned=tuned, attention=self.attention)
            if onnx and backbone.notes["cls"]:
                inform(f"Preparing {self.name} for this machine (done once).")
                whole = torch.arange(5, 5 + backbone.notes["positions"])[None] % backbone.model.config.vocab_size
                try:
                    with graph_cache.caching(key, backbone.notes) as path:
                        export(backbone, [whole[:, : min(24, whole.numel() // 2)]], [whole], path, _TOLERANCE)
                except Exception as error:  # Whatever stops the export, PyTorch gives the same states.
                    reason = str(error).partition("\n")[0]
                    warn(f"{self.name} runs in PyTorch, which is slower: {reason}")
        kind = torch.float16 if half and self.device.startswith("cuda") else torch.float32
        return (onnx and graph_cache.cached(key)) or (backbone.to(self.device, kind), backbone.notes)

    def _quantize(self, notes: Notes, *, required: bool) -> None:
        """Change to the int8 graph. A model that runs in PyTorch has none."""
        if isinstance(self._model, OnnxGraph):
            self._model = int8.quantized(self._model, self._graph_key("int8"), notes)
        elif required:
            raise KpeError(f"int8 needs ONNX Runtime on the CPU, and {self.name} runs in PyTorch. Choose float32.")
        else:
            self.precision = "float32"

    def read(self, words: Words, first_window: bool) -> tuple[Words, list[Window]]:
        """The words that are read, and their windows: all, or with `first_window` as many as one pass takes."""
        windows = self.windows(words, first_only=first_window)
        return words.first(windows[0].end) if first_window and windows else words, windows

    def states(self, windows: Sequence[Window]) -> Iterator[NDArray[np.float32]]:
        """One window's states after another's, [pieces, layers + 1, width]: a document's may not fit in memory."""
        model = self._model
        if isinstance(model, OnnxGraph):
            for ids in (window.ids[None] for window in windows):
                yield (model(ids) if in_worker() else self._worker.submit(model, ids).result())[0][0]
            return
        import torch

        for first in range(0, len(windows), _WINDOWS_AT_ONCE):
            batch = self._worker.submit(torch.no_grad()(model.run), windows[first : first + _WINDOWS_AT_ONCE])
            yield from (states.float().cpu().numpy() for states in batch.result())

    def run(self, windows: Sequence[Window]) -> "list[Tensor]":
        """All the `states` at once, for PyTorch."""
        import torch

        return list(map(torch.from_numpy, self.states(windows)))

    def stream(self, windows: Sequence[Window], *, pooling: Pooling = "mean") -> Iterator[LayerStates]:
        """The `states`, each `pooled`."""
        import torch

        for window, states in zip(windows, self.states(windows), strict=True):
            yield self.pooled(window, torch.from_numpy(states), pooling)

    def pooled(self, window: Window, states: "Tensor", pooling: Pooling = "mean") -> LayerStates:
        """From a window's pieces to its words, and to what `document_vector` names."""
        text = states[window.bounds[0] : window.bounds[-1]]
        return LayerStates(window.pool(states, pooling), states[:1].clone() if self.has_cls else text.mean(0, True))

    @property
    def document_vector(self) -> str:
        """What stands for a window's text. A decoder's first piece has seen none of it, and T5 has no such piece."""
        return hub.CLS if self.has_cls else "the mean of the text's pieces"

    def attend(self, window: Window) -> "tuple[Tensor, Tensor]":
        """A window's states, as from `run`, and every head's map, [layers, heads, from, to]."""
        import torch

        assert not isinstance(self._model, OnnxGraph), "The encoder was not loaded with attention."
        states, maps = self._worker.submit(self._model.attend, torch.from_numpy(window.ids).to(self.device)).result()
        return states.float().cpu(), maps.float().cpu()

    def encode(self, documents: Sequence[Words], *, pooling: Pooling = "mean") -> list[LayerStates]:
        """Every layer's states for each document, whole."""
        import torch

        nothing = LayerStates(*torch.empty(2, 0, self.layers + 1, self.width))
        parts = ([nothing, *self.stream(self.windows(words), pooling=pooling)] for words in documents)
        return [
            LayerStates(torch.cat([p.words for p in document]), torch.cat([p.document for p in document]))
            for document in parts
        ]


_shared: "weakref.WeakValueDictionary[object, Encoder]" = weakref.WeakValueDictionary()
_loading: dict[object, threading.Lock] = {}


def shared_encoder(
    name: str,
    *,
    revision: str | None = None,
    depth: int | None = None,
    tuned: Weights | None = None,
    device: str | None = None,
    half: bool = False,
    **options: Any,
) -> Encoder:
    """The one copy of an encoder in this process, kept for as long as anything uses it."""
    place, options = pick_device(device), {"onnx": True, "attention": False, "precision": "float32", **options}
    options["fingerprint"] = _fingerprint(hub.fetch(name, revision), depth, tuned or {})
    key = (place, half and place.startswith("cuda"), *options.values())
    with _loading.setdefault(key, threading.Lock()):
        encoder = _shared.get(key) or Encoder(
            name, revision=revision, depth=depth, tuned=tuned, device=device, half=half, **options
        )
        _shared[key] = encoder
        return encoder


def _fingerprint(folder: Path, depth: int | None, tuned: Weights) -> str:
    """Changes whenever the states in float32 would."""
    changes = (part for name in sorted(tuned) for part in (name, tuned[name].tobytes()))
    return digest([hub.digest_of(str(folder)), depth], *changes)[:24]
