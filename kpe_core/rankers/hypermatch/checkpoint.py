"""A checkpoint: ``weights.safetensors`` (the trained tensors only) and ``config.json``, in one folder.

A second stage is a small file beside them, whose checksum is in the config. A release that has no second stage reads
such a folder as the first stage alone.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from kpe_core.arrays import Weights
from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.calibration import Calibration
from kpe_core.rankers.hypermatch.cues import CUE_NAMES
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.rankers.hypermatch.second_stage import SecondStage
from kpe_core.storage.digests import digest
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version

if TYPE_CHECKING:
    from kpe_core.rankers.hypermatch.model import Head

FORMAT_VERSION = 2
CONFIG = "config.json"
_WEIGHTS = "weights.safetensors"
_SECOND_STAGE = "second-stage.safetensors"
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
    """`weights` are the head's, `tuned` the encoder's changed ones, and `record` the settings, data and scores.

    One of format 1 has no `calibration`. `folder` is where it was read from.
    """

    base: BaseModel
    architecture: Architecture
    weights: Weights
    prior: Prior
    tuned: Weights = field(default_factory=dict)
    calibration: Calibration | None = None
    second_stage: SecondStage | None = None
    record: Mapping[str, Any] = field(default_factory=dict)
    folder: Path | None = None

    @cached_property
    def head(self) -> "Head":
        """The head in PyTorch."""
        import torch

        from kpe_core.rankers.hypermatch.model import Head

        with _reading(self.folder), torch.device("meta"):  # No first weights are drawn.
            head = Head(self.architecture, layers=self.base.layers, width=self.base.width)
            weights = {name: torch.from_numpy(array.astype(np.float32)) for name, array in self.weights.items()}
            head.load_state_dict(weights, assign=True)
        return head.eval()

    def save(self, folder: Path) -> None:
        """Write so that a kill at any moment leaves either this checkpoint or the one before it."""
        arrays = {f"head.{name}": array for name, array in self.weights.items()}
        arrays |= {f"encoder.{name}": array for name, array in self.tuned.items()}
        arrays = {name: array if name.endswith(_EXACT) else array.astype(np.float16) for name, array in arrays.items()}
        arrays |= {"prior.hashes": self.prior.hashes, "prior.counts": self.prior.counts}
        weights = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
        config = {
            "format_version": FORMAT_VERSION,
            "base_model": asdict(self.base),
            "architecture": asdict(self.architecture),
            "cues": _cue_names(self.architecture),
            "calibration": self.calibration and asdict(self.calibration),
            "weights_sha256": digest(weights),
            "record": self.record,
        }
        files = {_WEIGHTS: weights}
        if self.second_stage:
            files[_SECOND_STAGE] = safetensors.numpy.save(self.second_stage.to_arrays())
            config["second_stage"] = {"styles": self.second_stage.styles, "sha256": digest(files[_SECOND_STAGE])}
        for name, content in files.items():
            write_atomically(_next(folder / name), content)
        write_atomically(folder / CONFIG, json.dumps(config, indent=2, ensure_ascii=False) + "\n")
        for name in files:
            _next(folder / name).replace(folder / name)
        if not self.second_stage:
            (folder / _SECOND_STAGE).unlink(missing_ok=True)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        """Read a checkpoint, refusing one that is damaged or newer than this version."""
        if not (folder / CONFIG).is_file():
            raise KpeError(f"{folder} is not a checkpoint: it has no {CONFIG}. Name the --output folder of kpe train.")
        with _reading(folder):
            config = json.loads((folder / CONFIG).read_bytes())
            check_version(config["format_version"], FORMAT_VERSION, f"The checkpoint {folder}")
            arrays = safetensors.numpy.load(_verified(folder / _WEIGHTS, config["weights_sha256"]))
            architecture = Architecture(**config["architecture"])
            if config.get("cues", _cue_names(architecture)) != _cue_names(architecture):
                raise KpeError(f"The checkpoint {folder} reads other cues than this program's. Upgrade to open it.")
            return cls(
                base=BaseModel(**config["base_model"]),
                architecture=architecture,
                weights=_under("head.", arrays),
                prior=Prior(arrays["prior.hashes"], arrays["prior.counts"]),
                tuned=_under("encoder.", arrays),
                calibration=Calibration(**config["calibration"]) if config.get("calibration") else None,
                second_stage=_second_stage(folder, config),
                record=config["record"],
                folder=folder,
            )


@contextmanager
def _reading(folder: Path | None) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        reason = f"{CONFIG} lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise KpeError(
            f"The checkpoint {folder} is damaged ({reason}). Restore it from a copy, or train it again."
        ) from error


def _cue_names(architecture: Architecture) -> list[str]:
    return list(CUE_NAMES[architecture.pipeline]) if architecture.cues else []


def _second_stage(folder: Path, config: Mapping[str, Any]) -> SecondStage | None:
    if "second_stage" not in config:
        return None
    content = _verified(folder / _SECOND_STAGE, config["second_stage"]["sha256"])
    return SecondStage.from_arrays(safetensors.numpy.load(content))


def _next(file: Path) -> Path:
    """Where a file waits until the config that names it is written."""
    return file.with_suffix(".next.safetensors")


def _verified(file: Path, sha256: str) -> bytes:
    for path in (file, _next(file)):
        if path.is_file() and digest(content := path.read_bytes()) == sha256:
            return content
    raise ValueError(f"{file.name} is missing or does not match its checksum")


def _under(prefix: str, arrays: Weights) -> Weights:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
