"""The methods by name, and the one loaded copy of each."""

import json
import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core import hub
from kpe_core.errors import KpeError
from kpe_core.storage import data_dir

if TYPE_CHECKING:
    from kpe_core.rankers.ranking import Ranker

DEFAULT = "hypermatch"
LABELS = {
    "hypermatch": "HyperMatch",
    "hypermatch-small": "HyperMatch small",
    "jointgl": "JointGL",
}
_PACKAGE = Path(__file__).parent
# A wheel carries the checkpoints inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE / "checkpoints" if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent / "checkpoints"
_LOADED_AT_ONCE = 6
_loading = threading.Lock()


def models_dir() -> Path:
    """Where the Train page keeps the user's checkpoints."""
    return data_dir() / "models"


def trained_models() -> list[str]:
    """The folders of the user's checkpoints, each usable as a method."""
    return sorted(str(config.parent) for config in models_dir().glob("*/config.json"))


def label(method: str) -> str:
    """A method's name for people."""
    return LABELS.get(method, Path(method).name)


def checkpoint_folder(method: str) -> Path | None:
    """The checkpoint of a HyperMatch method; None for any other method."""
    if method in LABELS:
        return _SHIPPED / method if method.startswith("hypermatch") else None
    if not Path(method).is_dir():
        raise KpeError(
            f"There is no method {method!r}. Choose from {', '.join(LABELS)}, or name a checkpoint's folder."
        )
    return Path(method)


def encoder_of(method: str) -> tuple[str, str | None] | None:
    """The name and revision of the encoder that a method needs, if it needs one. Imports no model code."""
    if folder := checkpoint_folder(method):
        try:
            base = json.loads((folder / "config.json").read_bytes())["base_model"]
            return base["name"], base["revision"]
        except (OSError, ValueError, KeyError, TypeError):
            return None  # Loading the checkpoint says what is wrong with it.
    return hub.BERT, None


def load_ranker(
    method: str, *, encoder: str | None = None, layers: Mapping[int, float] | None = None, device: str | None = None
) -> "Ranker":
    """The method called `method`. `encoder` and `layers` are JointGL's."""
    folder = checkpoint_folder(method)
    if (encoder or layers is not None) and method != "jointgl":
        raise KpeError(f"Only jointgl takes an encoder or layers; {label(method)} has its own. Choose jointgl.")
    # A checkpoint that is trained again in the same folder is another model.
    stamp = max((file.stat().st_mtime_ns for file in folder.glob("*.json")), default=0) if folder else 0
    with _loading:
        return _load(method, stamp, encoder, None if layers is None else tuple(layers.items()), device)


@lru_cache(maxsize=_LOADED_AT_ONCE)
def _load(
    method: str, stamp: int, encoder: str | None, layers: tuple[tuple[int, float], ...] | None, device: str | None
) -> "Ranker":
    if folder := checkpoint_folder(method):
        from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
        from kpe_core.rankers.hypermatch.ranker import HyperMatch

        return HyperMatch(Checkpoint.load(folder), device=device)
    from kpe_core.encoder import shared_encoder
    from kpe_core.rankers.jointgl import JointGL

    return JointGL(shared_encoder(encoder or hub.BERT, device=device), layers=None if layers is None else dict(layers))
