"""A checkpoint: ``weights.safetensors`` (the trained tensors only) and ``config.json``, in one folder."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.calibration import Calibration
from kpe_core.rankers.hypermatch.cues import CUE_NAMES
from kpe_core.rankers.hypermatch.model import Head
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.storage import write_atomically

FORMAT_VERSION = 2
CONFIG = "config.json"
_WEIGHTS = "weights.safetensors"
_NEXT_WEIGHTS = "weights.next.safetensors"
_EXACT = (".steps", ".step_size")


@dataclass(frozen=True)
class BaseModel:
    """The encoder under a head: its first `layers` layers, each `width` wide. `depth` is None if that is all."""

    name: str
    revision: str | None
    depth: int | None
    layers: int
    width: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Checkpoint:
    """`tuned` holds the encoder's changed tensors, and `record` the training settings, data and scores.

    One of format 1 has no `calibration`.
    """

    base: BaseModel
    head: Head
    prior: Prior
    tuned: Mapping[str, Tensor] = field(default_factory=dict)
    calibration: Calibration | None = None
    record: Mapping[str, Any] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        """Write so that a kill at any moment leaves either this checkpoint or the one before it."""
        tensors = {f"head.{name}": tensor.half() for name, tensor in self.head.state_dict().items()}
        tensors |= {
            f"encoder.{name}": tensor if name.endswith(_EXACT) else tensor.half() for name, tensor in self.tuned.items()
        }
        tensors |= {"prior.hashes": torch.tensor(self.prior.hashes), "prior.counts": torch.tensor(self.prior.counts)}
        weights = safetensors.torch.save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})
        config = {
            "format_version": FORMAT_VERSION,
            "base_model": asdict(self.base),
            "architecture": asdict(self.head.architecture),
            "cues": _cue_names(self.head.architecture),
            "calibration": self.calibration and asdict(self.calibration),
            "weights_sha256": digest(weights),
            "record": self.record,
        }
        write_atomically(folder / _NEXT_WEIGHTS, weights)
        write_atomically(folder / CONFIG, json.dumps(config, indent=2, ensure_ascii=False) + "\n")
        (folder / _NEXT_WEIGHTS).replace(folder / _WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        """Read a checkpoint, refusing one that is damaged or newer than this version."""
        if not (folder / CONFIG).is_file():
            raise KpeError(f"{folder} is no checkpoint: it has no {CONFIG}. Name the --output folder of kpe train.")
        try:
            config = json.loads((folder / CONFIG).read_bytes())
            if config["format_version"] > FORMAT_VERSION:
                raise KpeError(
                    f"The checkpoint {folder} has format version {config['format_version']}, newer than this "
                    f"program's {FORMAT_VERSION}. Upgrade Keyphrase Lab to open it."
                )
            tensors = safetensors.torch.load(_weights(folder, config["weights_sha256"]))
            base = BaseModel(**config["base_model"])
            head = Head(Architecture(**config["architecture"]), layers=base.layers, width=base.width)
            if config.get("cues", _cue_names(head.architecture)) != _cue_names(head.architecture):
                raise KpeError(f"The checkpoint {folder} reads other cues than this program's. Upgrade to open it.")
            head.load_state_dict(_under("head.", tensors))
            prior = Prior(tensors["prior.hashes"].numpy(), tensors["prior.counts"].numpy())
            return cls(
                base=base,
                head=head.eval(),
                prior=prior,
                tuned=_under("encoder.", tensors),
                calibration=Calibration(**config["calibration"]) if config.get("calibration") else None,
                record=config["record"],
            )
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
            reason = f"{CONFIG} lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise KpeError(
                f"The checkpoint {folder} is damaged ({reason}). Restore it from a copy, or train it again."
            ) from error


def _cue_names(architecture: Architecture) -> list[str]:
    return list(CUE_NAMES[architecture.pipeline]) if architecture.cues else []


def _weights(folder: Path, sha256: str) -> bytes:
    for path in (folder / _WEIGHTS, folder / _NEXT_WEIGHTS):
        if path.is_file() and digest(content := path.read_bytes()) == sha256:
            return content
    raise ValueError(f"{_WEIGHTS} is missing or does not match its checksum")


def _under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
