"""A head as three functions of arrays, in PyTorch or as the ONNX graphs that are exported from those."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from kpe_core.encoders import graph_cache
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.storage.digests import digest

if TYPE_CHECKING:
    from kpe_core.rankers.hypermatch.model import Head

_VERSION = 2  # Raise it with any change to what a function computes.


class HeadFunctions(NamedTuple):
    """``head_modules`` says what each takes and gives."""

    mix: Callable[..., list[NDArray[Any]]]
    match: Callable[..., list[NDArray[Any]]]
    directions: Callable[..., list[NDArray[Any]]]


def in_pytorch(head: "Head") -> HeadFunctions:
    """The functions of a head on the CPU, with its weights as they are at each call."""
    from kpe_core.rankers.hypermatch.head_modules import array_functions

    return HeadFunctions(*array_functions(head))


def in_onnx(checkpoint: Checkpoint) -> HeadFunctions:
    """The graphs, which are exported on first use. Once they are cached, PyTorch is not imported."""
    shape = [_VERSION, asdict(checkpoint.architecture), checkpoint.base.layers, checkpoint.base.width]
    weights = (part for name, array in sorted(checkpoint.weights.items()) for part in (name, array.tobytes()))
    head_key = digest(shape, *weights)
    keys = [f"{head_key} {name}" for name in HeadFunctions._fields]
    if functions := _cached(keys):
        return functions
    from kpe_core.rankers.hypermatch.head_modules import export_graphs

    head = checkpoint.head
    try:
        export_graphs(head, keys)
    except (KpeError, OSError, RuntimeError, ValueError) as error:
        warn("The head runs in PyTorch, which is slower: " + str(error).partition("\n")[0])
    return _cached(keys) or in_pytorch(head)


def _cached(keys: list[str]) -> HeadFunctions | None:
    entries = [graph_cache.cached(key, small=True) for key in keys]
    return HeadFunctions(*(entry[0].opened() for entry in entries if entry)) if all(entries) else None
