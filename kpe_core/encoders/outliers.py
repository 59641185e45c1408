"""Rewrite a graph's matrix products so that a few huge values do not spoil their rounding to int8.

ONNX Runtime rounds a product's input with one scale for the whole window. Neither rewrite changes the exact result.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import GraphProto, ModelProto, NodeProto, numpy_helper
from onnx.helper import make_empty_tensor_value_info, make_node

from kpe_core.arrays import Floats, Indices
from kpe_core.inference.onnx_graph import OnnxGraph

_SHARE_MOVED = 0.6  # The power of a channel's excess that moves into the weights.


def scale_channels(model: ModelProto, sample: Indices) -> None:
    """x·W becomes (x / s)·(s W), with s large for a channel that is large on the `sample` of pieces.

    This is SmoothQuant (Xiao et al. 2023). It is for every product but those of `scale_pieces`.
    """
    graph = model.graph
    matrices = {matrix.name: matrix for matrix in graph.initializer}
    products = _products(graph, narrowing=False)
    scales = _channel_scales(model, list(dict.fromkeys(node.input[0] for node in products)), sample)
    nodes, scaled = [], set()
    for node in graph.node:
        if node in products:
            values, name = node.input
            if values not in scaled:
                scaled.add(values)
                inverse = (1 / scales[values]).astype(np.float32)
                graph.initializer.append(numpy_helper.from_array(inverse, f"{values} inverse"))
                nodes.append(make_node("Mul", [values, f"{values} inverse"], [f"{values} scaled"]))
            matrix = numpy_helper.to_array(matrices[name]) * scales[values][:, None]
            matrices[name].CopyFrom(numpy_helper.from_array(matrix.astype(np.float32), name))
            node.input[0] = f"{values} scaled"
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def scale_pieces(graph: GraphProto) -> None:
    """The second product of each feed-forward block, x·W, becomes (x / s)·W × s, with s each piece's largest value."""
    products = _products(graph, narrowing=True)
    graph.initializer.append(numpy_helper.from_array(np.array([-1], np.int64), "last axis"))
    graph.initializer.append(numpy_helper.from_array(np.ones((), np.float32), "least scale"))
    nodes = []
    for node in graph.node:
        if node not in products:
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


def _products(graph: GraphProto, *, narrowing: bool) -> list[NodeProto]:
    """The products with a matrix of weights whose output is narrower than their input, or the others.

    A matrix that several layers share, as in ALBERT, cannot take the scales of each, and is left alone.
    """
    shapes = {matrix.name: matrix.dims for matrix in graph.initializer if len(matrix.dims) == 2}
    products = [node for node in graph.node if node.op_type == "MatMul" and node.input[1] in shapes]
    names = [node.input[1] for node in products]
    return [
        node
        for node, name in zip(products, names, strict=True)
        if names.count(name) == 1 and (shapes[name][0] > shapes[name][1]) == narrowing
    ]


def _channel_scales(model: ModelProto, names: list[str], sample: Indices) -> dict[str, Floats]:
    """For each of the named values, how far each channel's largest exceeds the usual one's."""
    outputs = len(model.graph.output)
    model.graph.output.extend(map(make_empty_tensor_value_info, names))
    with TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder, "observed.onnx"))
        observed = OnnxGraph(path)(sample[None])[outputs:]
    del model.graph.output[outputs:]
    scales = {}
    for name, values in zip(names, observed, strict=True):
        largest = np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)
        scales[name] = np.maximum(largest / np.median(largest), 1) ** _SHARE_MOVED
    return scales
