"""An encoder as an ONNX Runtime graph: exported once, checked against PyTorch, and cached."""

import json
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch import Tensor, nn

from kpe_core.runtime.cache import Cache
from kpe_core.runtime.digests import checksum
from kpe_core.runtime.storage import replacing

_TOLERANCE = 1e-2  # States reach the tens; an export that froze a shape or a mask is wrong by far more.
_EXPORT_VERSION = 2  # Raise it with any change to how a graph is exported or checked.


class OnnxGraph:
    """Piece ids [pieces] -> states [pieces, layers + 1, width], in float32 on the CPU."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # It keeps a plan for every length that it has seen.
        # Its threads and PyTorch's take turns on the same cores, so they must stop spinning after a call.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, ids: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"ids": ids[None].numpy()})[0][0])

    @classmethod
    def open(cls, key: str) -> "tuple[OnnxGraph, dict[str, Any]] | None":
        """A cached graph with the notes saved beside it, or None if either is missing or damaged."""
        cache, path = _place(key)
        if (content := cache.get(key)) and path.is_file():
            saved = json.loads(content)
            if saved["checksum"] == checksum(path):
                return cls(path), saved["notes"]
        return None

    @classmethod
    def export(cls, module: nn.Module, sample: Tensor, key: str, notes: dict[str, Any]) -> "OnnxGraph":
        """Export `module`, which maps ids [1, pieces] to states, and check it on all of `sample`, a full window."""
        cache, path = _place(key)
        with replacing(path) as scratch, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The tracer warns of every Python branch; the check below covers them.
            axes = {"ids": {1: "pieces"}}
            short = sample[None, : min(24, len(sample) // 2)]
            torch.onnx.export(module, (short,), scratch, input_names=["ids"], dynamic_axes=axes, dynamo=False)
            graph = cls(scratch)
            with torch.no_grad():
                torch.testing.assert_close(graph(sample), module(sample[None])[0], atol=_TOLERANCE, rtol=_TOLERANCE)
        cache.put(key, json.dumps({"checksum": checksum(path), "notes": notes}).encode())
        return graph


def _place(key: str) -> tuple[Cache, Path]:
    """ONNX Runtime reads a graph from a file of its own, so the cache's entry holds that file's checksum."""
    cache = Cache("encoders", _EXPORT_VERSION, version("torch"), version("transformers"))
    return cache, cache.path(key).with_suffix(".onnx")
