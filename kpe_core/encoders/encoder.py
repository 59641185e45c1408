"""Words to the states of every layer of a Hugging Face encoder. The only importer of transformers."""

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
from torch import Tensor, nn

from kpe_core.encoders import changes, hub
from kpe_core.encoders.onnx_graph import OnnxGraph
from kpe_core.encoders.pieces import PieceSplitter, Pooling, Window
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.text.words import Words

_log = logging.getLogger(__name__)
_MOST_POSITIONS = 512
_PIECES_A_BATCH = {"cpu": 2_048, "mps": 8_192, "cuda": 32_768}
_WINDOWS_AT_ONCE = 8
_building = threading.Lock()  # PyTorch's exporter keeps global state. An encoder whose graph is cached never waits.


@dataclass(frozen=True, eq=False)
class LayerStates:
    """`words` is [words, layers + 1, width] and `cls` is [windows, layers + 1, width]. Layer 0 is the embeddings."""

    words: Tensor
    cls: Tensor


def pick_device(name: str | None = None) -> torch.device:
    """The device named here or by ``KPE_DEVICE``, or else the best one present."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind, found in present.items() if found]
    name = name or os.environ.get("KPE_DEVICE") or usable[0]
    if name.partition(":")[0] not in usable or not re.fullmatch(r"[a-z]+(?::(?:0|[1-9][0-9]?))?", name):
        raise KpeError(f"The device {name} is not available here. Choose from: {', '.join(usable)}.")
    return torch.device(name)


class Backbone(nn.Module):
    """The PyTorch model of the encoder in `folder`, cut to its first `depth` layers."""

    def __init__(self, folder: Path, *, depth: int | None = None, tuned: Mapping[str, Tensor] | None = None) -> None:
        super().__init__()
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(folder)
            config.num_hidden_layers = min(depth or config.num_hidden_layers, config.num_hidden_layers)
            self.model, report = transformers.AutoModel.from_pretrained(
                folder, config=config, dtype=torch.float32, use_safetensors=True, output_loading_info=True
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            tokenizer_json = tokenizer.backend_tokenizer.to_str()
        except Exception as error:  # transformers, tokenizers and safetensors share no base error.
            reason = str(error).strip().partition("\n")[0]
            raise KpeError(f"Cannot load the encoder in {folder} ({reason}). Download it again.") from error
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise KpeError(f"The encoder in {folder} lacks weights, among them {missing[0]}. Download it again.")
        if config.is_encoder_decoder:
            raise KpeError(f"{folder} holds an encoder-decoder model. Choose an encoder such as {hub.BERT}.")
        if hasattr(self.model, "pooler"):
            self.model.pooler = None
        self.model.load_state_dict(changes.applied(tuned or {}, self.model.get_parameter), strict=False)
        # RoBERTa's position table has rows that no piece can use: those up to its padding index.
        reserved = getattr(getattr(self.model, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(config, "max_position_embeddings", _MOST_POSITIONS) - reserved
        self.notes: dict[str, Any] = {
            "layers": config.num_hidden_layers,
            "width": config.hidden_size,
            "positions": min(_MOST_POSITIONS, tokenizer.model_max_length, positions),
            "tokenizer": tokenizer_json,
        }
        self.eval()

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """[windows, pieces] -> [windows, pieces, layers + 1, width]"""
        return torch.stack(self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states, 2)

    def run(self, windows: Sequence[Window]) -> list[Tensor]:
        """Each window's states, [pieces, layers + 1, width], from padded batches of windows of like length."""
        device = next(self.parameters()).device
        waiting = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
        states: dict[int, Tensor] = {}
        while waiting:
            longest = len(windows[waiting[0]].ids)
            size = max(1, _PIECES_A_BATCH[device.type] // longest)
            batch = [index for index in waiting[:size] if len(windows[index].ids) > 0.85 * longest]
            waiting = waiting[len(batch) :]
            rows = [windows[index].ids for index in batch]
            ids = nn.utils.rnn.pad_sequence(rows, True, self.model.config.pad_token_id or 0)
            mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True)
            for index, row, padded in zip(batch, rows, self(ids.to(device), mask.to(device)), strict=True):
                states[index] = padded[: len(row)]
        return [states[index] for index in range(len(windows))]


class Encoder:
    """A frozen encoder that any number of threads may share.

    On the CPU it runs through ONNX Runtime in float32, a window a call: nothing is padded, and no state depends on
    what else is being encoded. On CUDA or MPS, or without `onnx`, it runs through PyTorch in batches, on CUDA in
    half precision if `half` is set. `depth` keeps the first layers only; `tuned` is a checkpoint's fine-tuned tensors.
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
    ) -> None:
        self.folder = hub.fetch(name, revision)
        self.name, self.revision = hub.identity(name, revision)
        self.device = pick_device(device)
        self.fingerprint = _fingerprint(self.folder, depth, tuned or {})
        self._model, notes = self._load(depth, tuned, half, onnx and self.device.type == "cpu")
        self.layers: int = notes["layers"]
        self.width: int = notes["width"]
        self.windows = PieceSplitter(notes["tokenizer"], notes["positions"]).windows
        # One worker serves the calls in order of arrival, so that a long job cannot starve a short one.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="encoder")

    def _load(
        self, depth: int | None, tuned: Mapping[str, Tensor] | None, half: bool, onnx: bool
    ) -> tuple[OnnxGraph | Backbone, dict[str, Any]]:
        if onnx and (cached := OnnxGraph.open(self.fingerprint)):
            return cached
        with _building:
            backbone = Backbone(self.folder, depth=depth, tuned=tuned)
            if onnx:
                _log.info("Preparing %s for this machine (done once).", self.name)
                sample = torch.arange(5, 5 + min(48, backbone.notes["positions"])) % backbone.model.config.vocab_size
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
                yield LayerStates(window.pool(states, pooling), states[:1].clone())

    def encode(self, documents: Sequence[Words], *, pooling: Pooling = "mean") -> list[LayerStates]:
        """Every layer's states for each document, whole."""
        nothing = LayerStates(*torch.empty(2, 0, self.layers + 1, self.width))
        parts = ([nothing, *self.stream(self.windows(words), pooling=pooling)] for words in documents)
        return [LayerStates(torch.cat([p.words for p in own]), torch.cat([p.cls for p in own])) for own in parts]


_shared: "weakref.WeakValueDictionary[tuple[str, torch.device, bool], Encoder]" = weakref.WeakValueDictionary()
_loading: dict[object, threading.Lock] = {}


def shared_encoder(
    name: str,
    *,
    revision: str | None = None,
    depth: int | None = None,
    tuned: Mapping[str, Tensor] | None = None,
    device: str | None = None,
    half: bool = False,
) -> Encoder:
    """The one copy of an encoder in this process, kept for as long as anything uses it."""
    place = pick_device(device)
    key = (_fingerprint(hub.fetch(name, revision), depth, tuned or {}), place, half and place.type == "cuda")
    with _loading.setdefault(key, threading.Lock()):
        encoder = _shared.get(key) or Encoder(
            name, revision=revision, depth=depth, tuned=tuned, device=device, half=half
        )
        _shared[key] = encoder
        return encoder


def _fingerprint(folder: Path, depth: int | None, tuned: Mapping[str, Tensor]) -> str:
    """Changes whenever the states would."""
    changes = (part for name in sorted(tuned) for part in (name, tuned[name].contiguous().numpy().tobytes()))
    return digest([hub.digest_of(str(folder)), depth], *changes)[:24]
