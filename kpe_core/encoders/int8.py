"""An encoder's graph with its matrix products in 8-bit integers, and where that is the default."""

import logging

import numpy as np

from kpe_core.encoders import graph_cache, hub
from kpe_core.encoders.graph_cache import Notes
from kpe_core.encoders.pieces import PieceSplitter
from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.storage.digests import digest
from kpe_core.text.words import split_words

_INSTRUCTIONS = ("avx512_vnni", "avx_vnni", "amx_int8", "dot")  # The last is ARM's.
_MEASURED = (hub.E5, hub.MINILM, hub.MULTILINGUAL)  # Other encoders can have outliers that rounding would distort.
# Any ordinary text shows which channels have outliers.
_SAMPLE = (
    "Street trees and summer heat. We measured air temperature at 120 sites in Lisbon (Portugal) for three years, and "
    "compared it with a model of urban shade. Trees cooled the streets by 1.5 degrees; green roofs, however, did not. "
    "Why? Their soil dries out in July, so we suggest that cities water them."
)


def graph_key(fingerprint: str) -> str:
    """Where the graph is cached. It suits one kind of processor, and machines with others may share the cache."""
    return digest([fingerprint, "int8, outliers rescaled", np.show_config("dicts")["SIMD Extensions"]])


def usual_precision(encoder: str) -> str:
    """What ``auto`` means for an encoder on this processor."""
    return "int8" if encoder in _MEASURED and has_instructions() else "float32"


def has_instructions() -> bool:
    """Whether the processor multiplies bytes into 32 bits. Without that, int8 is hardly faster.

    Only PyTorch can say, and it takes seconds to import, so its answer is cached.
    """
    key = graph_key("processor")
    features = graph_cache.recalled(key)
    if features is None:
        import torch

        features = dict(getattr(torch.cpu, "get_capabilities", dict)())  # Older torch cannot say.
        graph_cache.note(key, features)
    return any(features.get(name) for name in _INSTRUCTIONS)


def quantized(exact: OnnxGraph, key: str, notes: Notes) -> OnnxGraph:
    """Cache the graph with weights in int8, a scale for each channel. Activations get theirs from each window alone."""
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    from kpe_core.encoders import outliers

    model = onnx.load(exact.path)
    splitter = PieceSplitter(notes["tokenizer"], notes["positions"], notes["start"])
    outliers.scale_channels(model, splitter.windows(split_words(_SAMPLE))[0].ids)
    outliers.scale_pieces(model.graph)
    weights = QuantType.QInt8 if has_instructions() else QuantType.QUInt8  # Elsewhere, sums of signed ones overflow.
    with graph_cache.caching(key, notes) as path:
        root = logging.getLogger()
        root.addHandler(quiet := logging.NullHandler())  # With no handler, its advice would configure all logging.
        try:
            quantize_dynamic(model, path, ["MatMul", "Gather"], per_channel=True, weight_type=weights)
        finally:
            root.removeHandler(quiet)
    return OnnxGraph(graph_cache.path_of(key))
