"""The model of terms as it is stored: ``weights.safetensors`` (the trained tensors only) and ``config.json``."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor, nn

from kpe_core.encoders.phrases import PhraseEncoder
from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest
from kpe_core.storage.files import SHIPPED, write_atomically
from kpe_core.storage.versions import check_version
from kpe_core.terms.linker import Linkers
from kpe_core.terms.placement import Placement
from kpe_core.terms.shortlist import CUES

FORMAT_VERSION = 1
_KIND = "terms"
_CONFIG, _WEIGHTS = "config.json", "weights.safetensors"
_loading = threading.Lock()


@dataclass(frozen=True, eq=False, kw_only=True)
class TermModel:
    """`tuned` holds the changes to the encoder `base`, and `record` the training settings, data and scores.

    `min_confidence` is where edges are cut, unless the caller says otherwise.
    """

    base: str
    revision: str | None
    tuned: Mapping[str, Tensor]
    placement: Placement
    linkers: Linkers
    min_confidence: float
    record: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def encoder(self) -> PhraseEncoder:
        """The fine-tuned encoder. Its base is downloaded if need be."""
        return PhraseEncoder(self.base, revision=self.revision, tuned=self.tuned)

    def save(self, folder: Path) -> None:
        """Write both files. The second holds the first one's checksum."""
        tensors = {f"encoder.{name}": tensor for name, tensor in self.tuned.items()}
        tensors |= _heads(self.placement, self.linkers).state_dict()
        weights = safetensors.torch.save({name: tensor.contiguous() for name, tensor in tensors.items()})
        config = {
            "format_version": FORMAT_VERSION,
            "kind": _KIND,
            "base_model": {"name": self.base, "revision": self.revision, "width": self.placement.turn.in_features},
            "hyperbolic": self.placement.hyperbolic,
            "cues": CUES,
            "min_confidence": self.min_confidence,
            "weights_sha256": digest(weights),
            "record": self.record,
        }
        write_atomically(folder / _WEIGHTS, weights)
        write_atomically(folder / _CONFIG, json.dumps(config, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "TermModel":
        """Read a model, refusing one that is damaged, of another kind, or newer than this version."""
        try:
            config = json.loads((folder / _CONFIG).read_bytes())
            if config.get("kind") != _KIND:
                raise ValueError("it is another kind of model")
            check_version(config["format_version"], FORMAT_VERSION, f"The model of terms in {folder}")
            if tuple(config["cues"]) != CUES:
                raise KpeError(f"The model of terms in {folder} is newer than this program. Upgrade to open it.")
            if digest(weights := (folder / _WEIGHTS).read_bytes()) != config["weights_sha256"]:
                raise ValueError(f"{_WEIGHTS} does not match its checksum")
            tensors, base = safetensors.torch.load(weights), config["base_model"]
            tuned = {name.partition(".")[2]: tensors.pop(name) for name in list(tensors) if name.startswith("encoder.")}
            placement, linkers = Placement(base["width"], hyperbolic=config["hyperbolic"]), Linkers()
            _heads(placement, linkers).requires_grad_(False).load_state_dict(tensors)
            return cls(
                base=base["name"],
                revision=base["revision"],
                tuned=tuned,
                placement=placement,
                linkers=linkers,
                min_confidence=config["min_confidence"],
                record=config["record"],
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
            reason = f"{_CONFIG} lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise KpeError(
                f"{folder} holds no whole model of terms ({reason}). Restore it from a copy, or train it again."
            ) from error


def _heads(placement: Placement, linkers: Linkers) -> nn.Module:
    return nn.ModuleDict({"placement": placement, "linkers": linkers})


def shipped_model() -> TermModel:
    """The one copy of the shipped model in this process, however many threads first ask for it."""
    with _loading:
        return _shipped()


@cache
def _shipped() -> TermModel:
    return TermModel.load(SHIPPED / "terms")
