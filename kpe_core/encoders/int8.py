"""An encoder's graph with its matrix products in 8-bit integers, and where that is the default."""

import logging

import numpy as np

from kpe_core.encoders import graph_cache, hub
from kpe_core.encoders.graph_cache import Notes
from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.storage.digests import digest

_INSTRUCTIONS = ("avx512_vnni", "avx_vnni", "amx_int8", "dot")  # The last is ARM's.
_MEASURED = (hub.E5, hub.MINILM, hub.MULTILINGUAL)  # Other encoders can have outliers that rounding would distort.


def graph_key(fingerprint: str) -> str:
    """Where the graph is cached. It suits one kind of processor, and machines with others may share the cache."""
    return digest([fingerprint, "int8, widening", np.show_config("dicts")["SIMD Extensions"]])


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
    from onnxruntime.quantization import QuantType, quantize_dynamic

    weights = QuantType.QInt8 if has_instructions() else QuantType.QUInt8  # Elsewhere, sums of signed ones overflow.
    with graph_cache.caching(key, notes) as path:
        root = logging.getLogger()
        root.addHandler(quiet := logging.NullHandler())  # With no handler, its advice would configure all logging.
        try:
            kinds, spared = ["MatMul", "Gather"], _narrowing(exact)
            quantize_dynamic(exact.path, path, kinds, per_channel=True, weight_type=weights, nodes_to_exclude=spared)
        finally:
            root.removeHandler(quiet)
    return OnnxGraph(graph_cache.path_of(key))


def _narrowing(exact: OnnxGraph) -> list[str]:
    """The second product of each feed-forward block. It stays in float32: rounding its input changes the lists."""
    import onnx

    graph = onnx.load(exact.path).graph
    narrow = {matrix.name for matrix in graph.initializer if len(matrix.dims) == 2 and matrix.dims[0] > matrix.dims[1]}
    return [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrow]
