"""How a sentence-transformers model makes one embedding of a text: its pooling, and the prefix that it expects."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kpe_core.encoders import hub
from kpe_core.errors import KpeError

_E5 = re.compile(r"(?:^|/)(?:multilingual-)?e5-(?:small|base|large)(?:-v2|-unsupervised)?$")  # Only its card says so.
_POOLINGS = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens", "lasttoken": "lasttoken"}
_MODULES = ("Transformer", "Pooling", "Normalize")


@dataclass(frozen=True)
class SentenceRecipe:
    """`pooling` is ``mean``, ``cls``, ``max`` or ``lasttoken``."""

    pooling: str = "mean"
    prefix: str = ""


def sentence_recipe(name: str, revision: str | None = None) -> SentenceRecipe:
    """What the model's own files ask for. One without such files gets the mean, as in sentence-transformers."""
    folder = hub.with_sentence_files(name, revision)
    try:
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in _json(folder / "modules.json")}
        pooling = _json(folder / modules["Pooling"] / "config.json") if "Pooling" in modules else {}
        modes = [mode for mode, flag in _POOLINGS.items() if pooling.get(f"pooling_mode_{flag}")]
        mode = pooling.get("pooling_mode", " and ".join(modes)) if pooling else "mean"
        settings = _json(folder / "config_sentence_transformers.json")
        prefix = settings.get("prompts", {}).get(settings.get("default_prompt_name"), "")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise KpeError(f"The sentence-transformers files in {folder} are damaged. Download them again.") from error
    if str(mode) not in _POOLINGS or modules.keys() - _MODULES:
        raise KpeError(
            f"{name} makes its embeddings with a pooling or further layers that EmbedRank does not have. Choose an "
            f"encoder such as {hub.MINILM}."
        )
    return SentenceRecipe(mode, prefix or ("query: " if _E5.search(name) else ""))


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
