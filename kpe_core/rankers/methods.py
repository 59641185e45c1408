"""The methods by name, and the one loaded copy of each."""

import json
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.encoders import hub
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.storage import data_dir

if TYPE_CHECKING:
    from kpe_core.rankers.ranking import Ranker

DEFAULT = "hypermatch"
LABELS = {
    "hypermatch": "HyperMatch",
    "hypermatch-small": "HyperMatch small",
    "jointgl": "JointGL",
    "jointgl-tuned": "JointGL tuned",
    "tfidf": "TF-IDF",
    "textrank": "TextRank",
    "singlerank": "SingleRank",
    "positionrank": "PositionRank",
    "topicrank": "TopicRank",
    "multipartiterank": "MultipartiteRank",
    "embedrank": "EmbedRank",
    "mderank": "MDERank",
}
# Other people's packages, each a method once the user has installed it.
PEERS = {"keybert": "KeyBERT", "yake": "YAKE"}
LABELS |= {name: peer for name, peer in PEERS.items() if find_spec(name)}
# The module of kpe_core.rankers.baselines and the name in it that make each baseline.
_BASELINES = {
    "tfidf": ("tfidf", "TfIdf"),
    "textrank": ("word_graphs", "text_rank"),
    "singlerank": ("word_graphs", "single_rank"),
    "positionrank": ("word_graphs", "position_rank"),
    "topicrank": ("topic_graphs", "TopicRank"),
    "multipartiterank": ("topic_graphs", "MultipartiteRank"),
    "embedrank": ("embedrank", "EmbedRank"),
    "mderank": ("mderank", "MdeRank"),
    "keybert": ("peers", "KeyBert"),
    "yake": ("peers", "Yake"),
}
_ENCODERS = {
    "jointgl": hub.BERT,
    "jointgl-tuned": hub.BERT,
    "embedrank": hub.MINILM,
    "mderank": hub.MINILM,
    "keybert": hub.MINILM,
}
_ANY_ENCODER = ("jointgl", "embedrank", "mderank")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkpoints inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE / "checkpoints" if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent / "checkpoints"
_VARIANTS_AT_ONCE = 4
_loading: dict[str, threading.Lock] = {}


def models_dir() -> Path:
    """Where the Train page keeps the user's checkpoints."""
    return data_dir() / "models"


def trained_models() -> list[str]:
    """The folders of the user's checkpoints, each usable as a method."""
    return sorted(str(config.parent) for config in models_dir().glob("*/config.json"))


def label(method: str) -> str:
    """A method's name for people."""
    return (LABELS | PEERS).get(method, Path(method).name)


def checkpoint_folder(method: str) -> Path | None:
    """The checkpoint of a HyperMatch method; None for any other method."""
    if method in LABELS:
        return _SHIPPED / method if method.startswith("hypermatch") else None
    if method in PEERS:
        raise KpeError(f"{PEERS[method]} is not installed. To compare with it, run: pip install {method}")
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
    return (_ENCODERS[method], None) if method in _ENCODERS else None


def load_ranker(
    method: str, *, encoder: str | None = None, layers: Mapping[int, float] | None = None, device: str | None = None
) -> "Ranker":
    """The method called `method`. `layers` are JointGL's; it, EmbedRank and MDERank take any `encoder`."""
    folder = checkpoint_folder(method)
    if layers is not None and method != "jointgl":
        raise KpeError(f"Only jointgl takes layers; {label(method)} does not. Choose jointgl.")
    if encoder and method not in _ANY_ENCODER:
        raise KpeError(f"{label(method)} takes no encoder. Choose jointgl, embedrank or mderank.")
    # A checkpoint that is trained again in the same folder is another model.
    stamp = max((file.stat().st_mtime_ns for file in folder.glob("*.json")), default=0) if folder else 0
    variant = method not in LABELS or encoder or layers is not None
    load = _load_variant if variant else _load_named
    with _loading.setdefault(method, threading.Lock()):  # One method's first load keeps no other waiting.
        return load(method, stamp, encoder, None if layers is None else tuple(layers.items()), device)


def _baseline(method: str) -> "Callable[..., Ranker]":
    module, name = _BASELINES[method]
    make: Callable[..., Ranker] = getattr(import_module(f"kpe_core.rankers.baselines.{module}"), name)
    return make


def _load(
    method: str, stamp: int, encoder: str | None, layers: tuple[tuple[int, float], ...] | None, device: str | None
) -> "Ranker":
    if folder := checkpoint_folder(method):
        from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
        from kpe_core.rankers.hypermatch.ranker import HyperMatch

        return HyperMatch(Checkpoint.load(folder), device=device)
    if method not in _ENCODERS:
        return _baseline(method)()
    if method == "keybert":
        return _baseline(method)(device)
    from kpe_core.encoders.encoder import shared_encoder
    from kpe_core.rankers.jointgl.ranker import JointGL, tuned_jointgl

    if method == "jointgl-tuned":
        return tuned_jointgl(device=device)
    shared = shared_encoder(encoder or _ENCODERS[method], device=device)
    if method in _BASELINES:
        return _baseline(method)(shared)
    return JointGL(shared, layers=None if layers is None else dict(layers))


# The named methods stay loaded. Only the user's checkpoints, encoders and layer mixes push each other out.
_load_named = lru_cache(maxsize=2 * len(LABELS))(_load)
_load_variant = lru_cache(maxsize=_VARIANTS_AT_ONCE)(_load)
