"""The state of an unfinished run, from which it goes on exactly where it was."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.storage import write_atomically

FILE = "resume.safetensors"
_FORMAT_VERSION = 1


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
    folder: Path,
    run: Mapping[str, Any],
    position: Position,
    weights: Mapping[str, nn.Parameter],
    optimizer: torch.optim.Optimizer,
) -> None:
    """Write the weights in full precision, with the optimizer's moments. `run` says which run this is."""
    tensors = {f"weight/{name}": weight for name, weight in weights.items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{kind}": moment for kind, moment in moments.items()}
    notes = {"format_version": _FORMAT_VERSION, "run": run, "position": asdict(position)}
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(folder / FILE, safetensors.torch.save(plain, {"notes": json.dumps(notes)}))


def restore(
    folder: Path, run: Mapping[str, Any], weights: Mapping[str, nn.Parameter], optimizer: torch.optim.Optimizer
) -> Position:
    """Put the saved state into `weights` and `optimizer`. With none saved, the run starts at its beginning."""
    path = folder / FILE
    if not path.exists():
        return Position()
    try:
        with safetensors.safe_open(path, "pt") as stored:
            notes = json.loads(stored.metadata()["notes"])
        if notes["format_version"] > _FORMAT_VERSION:
            raise KpeError(f"{path} was written by a newer Keyphrase Lab. Upgrade to resume this run.")
        if differing := [key for key, value in notes["run"].items() if run.get(key) != value]:
            raise KpeError(
                f"{folder} holds an unfinished run that differs in its {', '.join(differing)}. "
                "Repeat that run's command to resume it, or choose another output folder."
            )
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in safetensors.torch.load(path.read_bytes()).items():
            owner, _, name = key.partition("/")
            if owner == "weight":
                weights[name].data.copy_(tensor)
            else:
                moments.setdefault(int(owner), {})[name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return Position(**notes["position"])
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise KpeError(
            f"{path} is damaged, so the run cannot resume. Train on from its best checkpoint with "
            f"--from {folder} and another output folder."
        ) from error
