"""An encoder's graph with its matrix products in 8-bit integers, and where that is the default."""

import logging
from typing import TYPE_CHECKING

import numpy as np

from kpe_core.encoders import graph_cache, hub
from kpe_core.encoders.graph_cache import Notes
from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.storage.digests import digest

if TYPE_CHECKING:
    from onnx import GraphProto

_INSTRUCTIONS = ("avx512_vnni", "avx_vnni", "amx_int8", "dot")  # The last is ARM's.
_MEASURED = (hub.E5, hub.MINILM, hub.MULTILINGUAL)  # Other encoders can have outliers that rounding would distort.


def graph_key(fingerprint: str) -> str:
    """Where the graph is cached. It suits one kind of processor, and machines with others may share the cache."""
    return digest([fingerprint, "int8, scaled by piece", np.show_config("dicts")["SIMD Extensions"]])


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

    model = onnx.load(exact.path)
    _scale_by_piece(model.graph)
    weights = QuantType.QInt8 if has_instructions() else QuantType.QUInt8  # Elsewhere, sums of signed ones overflow.
    with graph_cache.caching(key, notes) as path:
        root = logging.getLogger()
        root.addHandler(quiet := logging.NullHandler())  # With no handler, its advice would configure all logging.
        try:
            quantize_dynamic(model, path, ["MatMul", "Gather"], per_channel=True, weight_type=weights)
        finally:
            root.removeHandler(quiet)
    return OnnxGraph(graph_cache.path_of(key))


def _scale_by_piece(graph: "GraphProto") -> None:
    """Rewrite the second product of each feed-forward block, x·W, as (x / s)·W × s, with s each piece's largest value.

    A few pieces have huge values there. With one scale for a window, rounding would erase those of the others.
    """
    from onnx import numpy_helper
    from onnx.helper import make_node

    narrow = {matrix.name for matrix in graph.initializer if len(matrix.dims) == 2 and matrix.dims[0] > matrix.dims[1]}
    graph.initializer.append(numpy_helper.from_array(np.array([-1], np.int64), "last axis"))
    graph.initializer.append(numpy_helper.from_array(np.ones((), np.float32), "least scale"))
    nodes = []
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in narrow:
            nodes.append(node)
            continue
        (values, matrix), (product,) = node.input, node.output
        nodes += [
            make_node("ReduceMax", [values, "last axis"], [f"{product} largest"]),
            make_node("Max", [f"{product} largest", "least scale"], [f"{product} scale"]),
            make_node("Reciprocal", [f"{product} scale"], [f"{product} inverse"]),
            make_node("Mul", [values, f"{product} inverse"], [f"{product} input"]),
            make_node("MatMul", [f"{product} input", matrix], [f"{product} scaled"], name=node.name),
            make_node("Mul", [f"{product} scaled", f"{product} scale"], [product]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
