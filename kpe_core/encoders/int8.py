"""An encoder's graph with its matrix products in 8-bit integers, and whether that pays on this machine."""

import logging
import time

import numpy as np

from kpe_core.encoders import graph_cache
from kpe_core.encoders.graph_cache import Notes
from kpe_core.encoders.pieces import PieceSplitter
from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.storage.digests import digest
from kpe_core.text.words import split_words

_INSTRUCTIONS = ("avx512_vnni", "avx_vnni", "amx_int8")
_LEAST_GAIN = 1.2
_LEAST_COSINE = 0.98  # The shipped encoders are above 0.99.
_TIMED_RUNS = 5
_PROBE = (
    "Tidal marshes store carbon in waterlogged soil. We measured sediment, salinity and root growth at twelve sites "
    "over four years, and compared restored marshes with natural ones. Burial was fastest where floods were frequent. "
) * 3


def graph_key(fingerprint: str) -> str:
    """Where the graph is cached. It suits one kind of processor, and machines with others may share the cache."""
    return digest([fingerprint, "int8, widening", np.show_config("dicts")["SIMD Extensions"]])


def choice_key(fingerprint: str) -> str:
    """Where the verdict is noted."""
    return f"{graph_key(fingerprint)} pays"


def has_instructions() -> bool:
    """Whether the processor multiplies bytes into 32 bits. Without that, int8 is hardly faster."""
    import torch

    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # Older torch cannot say.
    return any(features.get(name) for name in _INSTRUCTIONS)


def quantized(exact: OnnxGraph, key: str, notes: Notes) -> tuple[OnnxGraph, Notes] | None:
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
    return graph_cache.cached(key)


def _narrowing(exact: OnnxGraph) -> list[str]:
    """The second product of each feed-forward block. It stays in float32: rounding its input changes the lists."""
    import onnx

    graph = onnx.load(exact.path).graph
    narrow = {own.name for own in graph.initializer if len(own.dims) == 2 and own.dims[0] > own.dims[1]}
    return [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrow]


def pays(exact: OnnxGraph, rough: OnnxGraph, splitter: PieceSplitter) -> bool:
    """Whether `rough` is clearly the faster, and keeps the last layer's directions."""
    ids = splitter.windows(split_words(_PROBE), first_only=True)[0].ids[None]
    one, other = (graph(ids)[0][0, :, -1] for graph in (exact, rough))
    cosines = (one * other).sum(axis=1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)

    def seconds(graph: OnnxGraph) -> float:
        began = time.perf_counter()
        graph(ids)
        return time.perf_counter() - began

    slow, fast = np.min([(seconds(exact), seconds(rough)) for _ in range(_TIMED_RUNS)], axis=0)
    return bool(cosines.mean() > _LEAST_COSINE and slow > _LEAST_GAIN * fast)
