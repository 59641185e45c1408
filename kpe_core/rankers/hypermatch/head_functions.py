"""A head as three functions of arrays, in PyTorch or as the ONNX graphs that are exported from those."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import NDArray

from kpe_core.encoders import graph_cache
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.storage.digests import digest

Stage = Callable[..., list[NDArray[Any]]]
NAMES = ("mix", "match", "directions")
_VERSION = 2  # Raise it with any change to what a stage computes.


@dataclass(frozen=True)
class Stages:
    """``head_modules`` says what each takes and gives."""

    mix: Stage
    match: Stage
    directions: Stage


def tuned_stages(checkpoint: Checkpoint) -> Stages:
    """The graphs, which are exported on first use. Once they are cached, PyTorch is not imported."""
    shape = [_VERSION, asdict(checkpoint.architecture), checkpoint.base.layers, checkpoint.base.width]
    key = digest(shape, *(part for name, own in sorted(checkpoint.weights.items()) for part in (name, own.tobytes())))
    if stages := _cached(key):
        return stages
    from kpe_core.rankers.hypermatch import head_modules

    head = checkpoint.head
    try:
        head_modules.export_stages(head, key)
    except (KpeError, OSError, RuntimeError, ValueError) as error:
        warn("The head runs in PyTorch, which is slower: " + str(error).partition("\n")[0])
    return _cached(key) or head_modules.in_pytorch(head)


def _cached(key: str) -> Stages | None:
    found = [graph_cache.cached(f"{key} {name}", small=True) for name in NAMES]
    return Stages(*(own[0].opened() for own in found if own)) if all(found) else None
