"""The state of an unfinished run, from which it goes on exactly where it was."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.checkpoint import CONFIG, Checkpoint
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version
from kpe_core.training.settings import TrainingSettings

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


@dataclass(frozen=True)
class UnfinishedRun:
    """What the resume file in `folder` says of its `run`: the settings, the data and the names of the `tensors`."""

    folder: Path
    run: Mapping[str, Any]
    tensors: frozenset[str]

    @classmethod
    def find(cls, folder: Path) -> "UnfinishedRun | None":
        """The run in `folder`. One that has neither taken a step nor saved a model has nothing to resume."""
        if not (folder / FILE).exists():
            if (folder / CONFIG).exists():
                raise KpeError(f"{folder} already holds a finished model. Choose another output folder, or delete it.")
            return None
        with _reading(folder), safetensors.safe_open(folder / FILE, "pt") as stored:
            notes = json.loads(stored.metadata()["notes"])
            check_version(notes["format_version"], _FORMAT_VERSION, folder / FILE)
            begun = notes["position"]["step"] > notes["run"].get("first_step", 0) or (folder / CONFIG).exists()
            return cls(folder, notes["run"], frozenset(stored.keys())) if begun else None

    @property
    def settings(self) -> TrainingSettings:
        """Those that it began with."""
        names = {item.name for item in fields(TrainingSettings)} - {"architecture"}
        stored = {name: value for name, value in self.run.items() if name in names}
        return TrainingSettings().changed(stored | self.run["architecture"])

    def best_checkpoint(self, recorded: Mapping[str, str | None]) -> Checkpoint | None:
        """It has all that the resume file lacks, even if the run's start has been replaced since.

        Its record must agree with `recorded`. It is returned with the record of the start, if there was one.
        """
        if not (self.folder / CONFIG).exists():
            return None
        best = Checkpoint.load(self.folder)
        _require_same(self.folder, {key: best.record.get(key) for key in recorded}, recorded)
        tuned, rank = dict(best.tuned), self.run["lora_rank"]
        for name, factor in best.tuned.items():  # The run's own LoRA factors are the last ones, and are restored.
            if f"weight/backbone.model.{name}.default.weight" in self.tensors:
                tuned[name] = factor[:-rank] if name.endswith("lora_A") else factor[:, :-rank]
        return replace(best, tuned=tuned, record=best.record.get("continued_from") or {})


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
    if not UnfinishedRun.find(folder):
        return None
    path = folder / FILE
    with _reading(folder):
        with safetensors.safe_open(path, "pt") as stored:
            metadata = stored.metadata()
        notes = json.loads(metadata["notes"])
        tensors = safetensors.torch.load(path.read_bytes())
        if notes["format_version"] > 1 and metadata["checksum"] != _checksum(metadata["notes"], tensors):
            raise ValueError("wrong checksum")
        _require_same(folder, notes["run"], run)
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            owner, _, name = key.partition("/")
            if owner in kept:
                kept[owner][name].data.copy_(tensor)
            else:
                moments.setdefault(int(owner), {})[name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return Position(**notes["position"])


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise KpeError(
            f"{folder / FILE} is damaged, so the run cannot resume. Train on from its best checkpoint with "
            f'`start="{folder}"` and another output folder.'
        ) from error


def _require_same(folder: Path, stored: Mapping[str, Any], run: Mapping[str, Any]) -> None:
    if differing := list(_differences(stored, run)):
        raise KpeError(
            f"{folder} holds an unfinished run that differs in its {', '.join(differing)}. "
            "Repeat that run's command to resume it, or choose another output folder."
        )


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
