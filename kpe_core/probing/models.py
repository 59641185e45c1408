"""What a sweep can probe: any Hugging Face model, or the encoder of a HyperMatch model as training left it."""

from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.encoders import hub
from kpe_core.rankers import methods

if TYPE_CHECKING:
    from kpe_core.encoders.encoder import Encoder


def is_trained(name: str) -> bool:
    """Whether `name` is a HyperMatch method or a checkpoint's folder."""
    if name in methods.METHODS:
        return bool(methods.METHODS[name].checkpoint)
    return Path(name).is_dir() and methods.encoder_of(name) is not None


def download_of(name: str) -> tuple[str, str | None]:
    """The name and revision of the files that it needs."""
    return (is_trained(name) and methods.encoder_of(name)) or (hub.full_name(name), None)


def open_model(name: str, *, device: str | None = None, attention: bool = False) -> "Encoder":
    """Its one loaded copy."""
    from kpe_core.encoders.encoder import shared_encoder
    from kpe_core.rankers.hypermatch.checkpoint import Checkpoint

    if not (folder := is_trained(name) and methods.checkpoint_folder(name)):
        return shared_encoder(name, device=device, attention=attention)
    checkpoint = Checkpoint.load(folder)
    base = checkpoint.base
    return shared_encoder(
        base.name, revision=base.revision, depth=base.depth, tuned=checkpoint.tuned, device=device, attention=attention
    )


def identity(name: str, encoder: "Encoder") -> tuple[str, str]:
    """What finds the model again from anywhere, and what changes with its weights."""
    if is_trained(name):
        return name if name in methods.METHODS else str(Path(name).resolve()), encoder.fingerprint
    return encoder.name, encoder.revision or encoder.fingerprint
