"""From a PyTorch module to an ONNX graph that is checked against it."""

import threading
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kpe_core.inference.onnx_graph import OnnxGraph

_OPSET = 20  # The nodes that ``int8`` adds are written for it.
exporting = threading.RLock()  # The exporter keeps global state. A model whose graphs are cached never waits.


def export(
    module: nn.Module, traced: Sequence[Tensor], checked: Sequence[Tensor], path: Path, tolerance: float
) -> None:
    """Write `module`, traced on some inputs and checked on others. Each axis in which they differ may have any size."""
    names = [f"input{number}" for number in range(len(traced))]
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(one.ndim) if one.shape[axis] != other.shape[axis]}
        for name, one, other in zip(names, traced, checked, strict=True)
    }
    with exporting, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # The tracer warns of every Python branch; the check below covers them.
        for name in ("Asinh", "Atanh"):  # ONNX has both, but the exporter does not know it.
            torch.onnx.utils.register_custom_op_symbolic(f"aten::{name.lower()}", lambda g, x, op=name: g.op(op, x), 9)
        torch.onnx.export(
            module, tuple(traced), path, input_names=names, dynamic_axes=axes, opset_version=_OPSET, dynamo=False
        )
        expected = module(*checked)
    outputs = OnnxGraph(path)(*(tensor.numpy() for tensor in checked))
    for output, reference in zip(outputs, expected if isinstance(expected, tuple) else [expected], strict=True):
        if output.shape != reference.shape or not np.allclose(
            output, reference.numpy(), atol=tolerance, rtol=tolerance
        ):
            raise ValueError("its graph gives other values than PyTorch")
