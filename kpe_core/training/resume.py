"""The state of an unfinished run, from which it goes on exactly where it was."""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from kpe_core.errors import KpeError
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version

FILE = "resume.safetensors"
_FORMAT_VERSION = 2  # Version 1 has no checksum and no average.

# The tensors to keep, by kind (``weight`` or ``average``) and then by name.
Tensors = Mapping[str, Mapping[str, Tensor]]


@dataclass
class Position:
    """The steps done, and each validation so far: its ``step``, its mean ``f1_at_5`` and its ``scores`` by corpus."""

    step: int = 0
    validations: list[dict[str, Any]] = field(default_factory=list)

    @property
    def best(self) -> dict[str, Any]:
        """The first of the best validations."""
        return max(self.validations, key=lambda validation: validation["f1_at_5"])


def save(
    folder: Path, run: Mapping[str, Any], position: Position, kept: Tensors, optimizer: torch.optim.Optimizer
) -> None:
    """Write the weights in full precision, with the optimizer's moments. `run` says which run this is."""
    tensors = {
        f"{owner}/{name}": tensor.detach().cpu().contiguous()
        for owner, named in (dict(kept) | optimizer.state_dict()["state"]).items()
        for name, tensor in named.items()
    }
    notes = json.dumps({"format_version": _FORMAT_VERSION, "run": run, "position": asdict(position)})
    metadata = {"notes": notes, "checksum": _checksum(notes, tensors)}
    write_atomically(folder / FILE, safetensors.torch.save(tensors, metadata))


def restore(folder: Path, run: Mapping[str, Any], kept: Tensors, optimizer: torch.optim.Optimizer) -> Position | None:
    """Put the saved state, if there is one, into `kept` and `optimizer`."""
    path = folder / FILE
    if not path.exists():
        return None
    try:
        with safetensors.safe_open(path, "pt") as stored:
            metadata = stored.metadata()
        notes = json.loads(metadata["notes"])
        check_version(notes["format_version"], _FORMAT_VERSION, path)
        tensors = safetensors.torch.load(path.read_bytes())
        if notes["format_version"] > 1 and metadata["checksum"] != _checksum(metadata["notes"], tensors):
            raise ValueError("wrong checksum")
        if differing := list(_differences(notes["run"], run)):
            raise KpeError(
                f"{folder} holds an unfinished run that differs in its {', '.join(differing)}. "
                "Repeat that run's command to resume it, or choose another output folder."
            )
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            owner, _, name = key.partition("/")
            if owner in kept:
                kept[owner][name].data.copy_(tensor)
            else:
                moments.setdefault(int(owner), {})[name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return Position(**notes["position"])
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise KpeError(
            f"{path} is damaged, so the run cannot resume. Train on from its best checkpoint with "
            f"--from {folder} and another output folder."
        ) from error


def _differences(stored: Mapping[str, Any], run: Mapping[str, Any]) -> Iterator[str]:
    """A setting that was added after the run began is no difference."""
    for key, value in stored.items():
        if isinstance(value, Mapping):
            yield from _differences(value, run[key])
        elif run.get(key) != value:
            yield key


def _checksum(notes: str, tensors: Mapping[str, Tensor]) -> str:
    checksum = zlib.crc32(notes.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).numpy().data, checksum)
    return str(checksum)
