"""The methods by name, and the one loaded copy of each."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.encoders.devices import pick_device, pick_precision
from kpe_core.errors import KpeError
from kpe_core.rankers.model_entries import ModelEntry, entries, models_dir
from kpe_core.rankers.ranking import Ranker
from kpe_core.storage.digests import digest
from kpe_core.storage.files import SHIPPED
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.version import PIPELINE_VERSION

if TYPE_CHECKING:
    from kpe_core.rankers.hypermatch.pipelines import TextPipeline

DEFAULT, ENGLISH_MODEL, MULTILINGUAL_MODEL = "auto", "hypermatch", "hypermatch-multilingual"
FAST_MODEL = "hypermatch-fast"
_VARIANTS_AT_ONCE = 4
_MOST_SHALLOW_LAYERS = 2
_loading: dict[str, threading.Lock] = {}


@dataclass(frozen=True)
class Method:
    """All that is known of a method without importing it.

    `make` names what builds its ranker, inside ``kpe_core.rankers``; a HyperMatch model has a `checkpoint` instead.
    `make` is given the options that it `takes`: ``encoder`` (loaded: the user's, or else the one named here),
    ``layers``, ``device`` and ``precision``. A method from another `package` is offered once the user has installed
    that. It `reads` its encoder's states, its attention too, or its decoder. `stand_in` says where ours is another
    model than the published one.
    """

    label: str
    make: str = ""
    encoder: str | None = None
    takes: tuple[str, ...] = ()
    checkpoint: Path | None = None
    package: str | None = None
    reads: Literal["states", "attention", "decoder"] = "states"
    stand_in: str = ""


def _on_any(label: str, make: str, encoder: str, **more: Any) -> Method:
    return Method(label, make, encoder, ("encoder",), **more)


_FOR_ELMO = "MiniLM for ELMo, and TF-IDF's word counts for Wikipedia's"
METHODS = {
    DEFAULT: Method("HyperMatch, any language", "by_language:ByLanguage", takes=("device", "precision")),
    "hypermatch": Method("HyperMatch", checkpoint=SHIPPED / "hypermatch"),
    "hypermatch-small": Method("HyperMatch small", checkpoint=SHIPPED / "hypermatch-small"),
    "hypermatch-fast": Method("HyperMatch fast", checkpoint=SHIPPED / "hypermatch-fast"),
    "hypermatch-multilingual": Method("HyperMatch multilingual", checkpoint=SHIPPED / "hypermatch-multilingual"),
    "hypermatch-roberta": Method("HyperMatch RoBERTa", checkpoint=SHIPPED / "hypermatch-roberta"),
    "jointgl": Method("JointGL", "jointgl.ranker:JointGL", hub.BERT, ("encoder", "layers")),
    "jointgl-tuned": Method("JointGL tuned", "jointgl.ranker:tuned_jointgl", hub.BERT, ("device",)),
    "tfidf": Method("TF-IDF", "baselines.tfidf:TfIdf"),
    "textrank": Method("TextRank", "baselines.word_graphs:text_rank"),
    "singlerank": Method("SingleRank", "baselines.word_graphs:single_rank"),
    "positionrank": Method("PositionRank", "baselines.word_graphs:position_rank"),
    "topicrank": Method("TopicRank", "baselines.topic_graphs:TopicRank"),
    "multipartiterank": Method("MultipartiteRank", "baselines.topic_graphs:MultipartiteRank"),
    "embedrank": _on_any("EmbedRank", "baselines.embedrank:EmbedRank", hub.MINILM, stand_in="MiniLM for sent2vec"),
    "mderank": _on_any("MDERank", "baselines.mderank:MdeRank", hub.MINILM, stand_in="MiniLM for BERT"),
    "sifrank": _on_any("SIFRank", "baselines.sifrank:SifRank", hub.MINILM, stand_in=_FOR_ELMO),
    "sifrank-plus": _on_any("SIFRank+", "baselines.sifrank:SifRankPlus", hub.MINILM, stand_in=_FOR_ELMO),
    "keygames": _on_any("KeyGames", "baselines.keygames:KeyGames", hub.MINILM, stand_in="MiniLM for fastText"),
    "attentionrank": _on_any("AttentionRank", "attention.attentionrank:AttentionRank", hub.BERT, reads="attention"),
    "samrank": _on_any("SAMRank", "attention.samrank:SamRank", hub.BERT, reads="attention"),
    "attention-seeker": _on_any(
        "Attention-Seeker", "attention.seeker:Seeker", hub.GPT2, reads="attention", stand_in="GPT-2 for Llama-3-8B"
    ),
    "promptrank": _on_any("PromptRank", "baselines.promptrank:PromptRank", hub.T5, reads="decoder"),
    "unsupervised": Method("Unsupervised mix", "unsupervised.ranker:shipped", hub.MINILM, ("device",)),
    "keybert": Method("KeyBERT", "baselines.peers:KeyBert", hub.MINILM, ("device",), package="keybert"),
    "yake": Method("YAKE", "baselines.peers:Yake", package="yake"),
}


def available() -> list[str]:
    """The names of the methods that can run here."""
    return [name for name, method in METHODS.items() if not method.package or find_spec(method.package)]


def find(method: str) -> Method:
    """The record of a method's name, or of a checkpoint's folder."""
    if record := METHODS.get(method):
        if record.package and not find_spec(record.package):
            raise KpeError(f"{record.label} is not installed. To compare with it, run: pip install {record.package}")
        return record
    entry = ModelEntry.of(Path(method))
    if entry.deleted:
        raise KpeError(f"The model {entry.name} was deleted. Undo that on the Train page, or choose another method.")
    if not os.path.isdir(method):  # noqa: PTH112 (Path.is_dir raises on a name that is too long.)
        if Path(method).parent == models_dir():
            raise KpeError(f"The model {entry.name} is not here any more. Choose another method.")
        names = ", ".join(available())
        raise KpeError(f"There is no method {method[:200]!r}. Choose from {names}, or name a checkpoint's folder.")
    return Method(entry.name, checkpoint=Path(method))


def resolved(method: str | os.PathLike[str]) -> str:
    """A method as a user gave it, with a folder as its absolute path. A name that could mean either is refused."""
    name = method if isinstance(method, str) else str(Path(method).absolute())
    find(name)
    if name not in METHODS:
        return str(Path(name).resolve())
    if Path(name, "config.json").is_file() and Path(name).resolve() != (SHIPPED / name).resolve():
        raise KpeError(
            f"{name} is both a method that comes with Keyphrase Lab and a model's folder here. For the folder, write "
            f"./{name}. For the method, rename the folder or work in another one."
        )
    return name


def trained_models() -> list[str]:
    """The folders of the user's checkpoints, each usable as a method."""
    return [str(folder) for folder, entry in entries().items() if not entry.deleted]


def label(method: str) -> str:
    """A method's name for people."""
    return METHODS[method].label if method in METHODS else ModelEntry.of(Path(method)).name


def models_of(method: str) -> list[str]:
    """The methods that may run when `method` is asked for."""
    return [ENGLISH_MODEL, MULTILINGUAL_MODEL] if method == DEFAULT else [method]


def for_language(method: str, language: Language) -> str:
    """The method that runs on a text in `language`. One that the user has named always does."""
    return method if method != DEFAULT else ENGLISH_MODEL if language is ENGLISH else MULTILINGUAL_MODEL


def for_documents(method: str, documents: Iterable[Document]) -> list[str]:
    """The methods that run on some documents."""
    return (
        sorted({for_language(method, language_of(document)) for document in documents})
        if method == DEFAULT
        else [method]
    )


def label_for(method: str, documents: Iterable[Document]) -> str:
    """Their names for people."""
    return " and ".join(map(label, for_documents(method, documents)))


def is_english_only(method: str, encoder: str | None = None) -> bool:
    """Whether its text pipeline is, or else its encoder. Of an `encoder` that we do not know, it is not assumed."""
    if checkpoint_folder(method):
        return not _pipeline(method).any_language
    return hub.full_name(encoder or find(method).encoder or "?") in hub.ENGLISH_ONLY


def is_hypermatch(method: str) -> bool:
    """Whether a HyperMatch model runs."""
    return method == DEFAULT or checkpoint_folder(method) is not None


def checkpoint_folder(method: str) -> Path | None:
    """The checkpoint of a HyperMatch method; None for any other method."""
    return find(method).checkpoint


def encoder_of(method: str) -> tuple[str, str | None] | None:
    """The name and revision of the encoder that a method needs, if it needs one. Imports no model code."""
    base = _config(method).get("base_model")
    if isinstance(base, dict) and "name" in base:
        return base["name"], base.get("revision")
    return (encoder, None) if (encoder := find(method).encoder) else None


def fingerprint(
    method: str, encoder: str | None = None, precision: str | None = None, device: str | None = None
) -> str:
    """Changes whenever the method's results would, and with nothing else: not with a folder's name or its dates."""
    if method == DEFAULT:
        return digest(*(fingerprint(model, None, precision, device) for model in models_of(method)))
    record = find(method)
    folder, needed = record.checkpoint, (encoder, None) if encoder else encoder_of(method)
    files = sorted([*folder.glob("config.json"), *folder.glob("weights*.safetensors")]) if folder else []
    weights = needed and hub.digest_of(*needed)
    running = _running_precision(method, needed[0], precision, device) if folder and needed else ""
    return digest([record.make, weights, record.package and version(record.package), PIPELINE_VERSION, running], *files)


def _running_precision(method: str, encoder: str, precision: str | None, device: str | None) -> str:
    """The precision that a HyperMatch model runs in here, which is never ``auto``."""
    precision = pick_precision(precision)
    if precision != "auto":
        return precision
    device = device or os.environ.get("KPE_DEVICE") or "cpu"
    if device.startswith("cuda"):
        return "float16"
    if device.startswith("mps") or _pipeline(method).float32:
        return "float32"
    from kpe_core.encoders.int8 import usual_precision

    return usual_precision(encoder)


def is_shallow(method: str) -> bool:
    """Whether it is a HyperMatch model whose encoder has only a few layers. Imports no model code."""
    layers: int | None = _config(method).get("base_model", {}).get("layers")
    return layers is not None and layers <= _MOST_SHALLOW_LAYERS


def styles_of(method: str) -> list[str]:
    """The styles in which a method can list its phrases. Imports no model code."""
    config = _config(ENGLISH_MODEL if method == DEFAULT else method)
    return list((config.get("second_stage") or {}).get("styles", ["keywords"]))


def has_confidence(method: str) -> bool:
    """Whether a method's phrases come with a confidence. Imports no model code."""
    return method == DEFAULT or bool(_config(method).get("calibration"))


def _pipeline(method: str) -> "TextPipeline":
    from kpe_core.rankers.hypermatch.pipelines import PIPELINES

    return PIPELINES.get(_config(method).get("architecture", {}).get("pipeline"), PIPELINES[1])


def _config(method: str) -> dict[str, Any]:
    """A HyperMatch method's settings. If they cannot be read, loading the checkpoint says what is wrong with it."""
    try:
        return dict(json.loads((folder / "config.json").read_bytes())) if (folder := checkpoint_folder(method)) else {}
    except (OSError, ValueError, TypeError):
        return {}


def load_ranker(
    method: str,
    *,
    encoder: str | None = None,
    layers: Mapping[int, float] | None = None,
    device: str | None = None,
    precision: str | None = None,
) -> Ranker:
    """The method called `method`. `layers` and `encoder` are for those whose record takes them."""
    record = find(method)
    for option, given in {"layers": layers is not None, "encoder": encoder}.items():
        if given and option not in record.takes:
            takers = " or ".join(name for name, other in METHODS.items() if option in other.takes)
            raise KpeError(f"{record.label} takes no {option}. Choose {takers}.")
    if precision == "int8" and not is_hypermatch(method):
        raise KpeError(f"{record.label} runs only in float32. Leave the precision out, or choose a HyperMatch model.")
    folder, mix = record.checkpoint, None if layers is None else tuple(layers.items())
    # A checkpoint that is trained again in the same folder is another model.
    stamp = max((file.stat().st_mtime_ns for file in folder.glob("config.json")), default=0) if folder else 0
    variant = method not in METHODS or encoder or layers is not None
    load = _load_variant if variant else _load_named
    with _loading.setdefault(method, threading.Lock()):  # One method's first load keeps no other waiting.
        return load(method, stamp, encoder, mix, pick_device(device), pick_precision(precision))


def _load(
    method: str,
    stamp: int,
    encoder: str | None,
    layers: tuple[tuple[int, float], ...] | None,
    device: str,
    precision: str,
) -> Ranker:
    record = find(method)
    if folder := record.checkpoint:
        from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
        from kpe_core.rankers.hypermatch.ranker import HyperMatch

        return HyperMatch(Checkpoint.load(folder), device=device, precision=precision)
    options: dict[str, object] = {"layers": None if layers is None else dict(layers)}
    options |= {"device": device, "precision": precision}
    if record.encoder and record.reads == "decoder":
        from kpe_core.encoders.text_to_text import TextToText

        options["encoder"] = TextToText(encoder or record.encoder, device=device)
    elif record.encoder and "encoder" in record.takes:
        from kpe_core.encoders.encoder import shared_encoder

        attention = record.reads == "attention"
        options["encoder"] = shared_encoder(encoder or record.encoder, device=device, attention=attention)
    make: Callable[..., Ranker] = resolve_name(f"kpe_core.rankers.{record.make}")
    return make(**{option: options[option] for option in record.takes})


# The named methods stay loaded. Only the user's checkpoints, encoders and layer mixes push each other out.
_load_named = lru_cache(maxsize=2 * len(METHODS))(_load)
_load_variant = lru_cache(maxsize=_VARIANTS_AT_ONCE)(_load)
