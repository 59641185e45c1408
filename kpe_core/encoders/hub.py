"""Find an encoder's files: in a local folder, in the Hugging Face cache, or by downloading them."""

import json
import os
from contextlib import nullcontext
from pathlib import Path

from kpe_core.encoders.download import SENTENCE_FILES, SHARD_INDEX, SMALL_FILES, WEIGHTS, download
from kpe_core.errors import KpeError
from kpe_core.notices import inform, warn
from kpe_core.progress import Progress, progress_bar, silent
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest

BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
GPT2 = "openai-community/gpt2"
T5 = "google-t5/t5-base"
CLS = "the [CLS] state"
REVISIONS = {
    BERT: "86b5e0934494bd15c9632b12f734a8a67f723594",
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    E5: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MULTILINGUAL_BERT: "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    GPT2: "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    T5: "a9723ea7f1b39c1eae772870f3b547bf6ef7e6c1",
}
USUAL = (E5, MULTILINGUAL, MINILM, BERT)  # What the default method and the pages need.
ENGLISH_ONLY = REVISIONS.keys() - {MULTILINGUAL, MULTILINGUAL_BERT}
MEGABYTES = {BERT: 420, ROBERTA: 475, MINILM: 87, E5: 127, MULTILINGUAL: 463}
_SHORT_NAMES = {name.partition("/")[2].lower(): name for name in REVISIONS} | {
    "bert": BERT,
    "roberta": ROBERTA,
    "minilm": MINILM,
    "t5": T5,
}
_TOKENIZERS = (["tokenizer.json"], ["vocab.txt", "tokenizer_config.json"], ["vocab.json", "merges.txt"], ["s*.model"])


def full_name(name: str) -> str:
    """The Hugging Face name for ``bert``, ``roberta``, ``minilm`` and the like; any other name or folder as it is."""
    return name if Path(name).is_dir() else _SHORT_NAMES.get(name.lower(), name)


def locate(name: str, revision: str | None = None) -> Path | None:
    """The folder of an encoder that needs no download, else None."""
    from huggingface_hub.constants import HF_HUB_CACHE

    name = full_name(name)
    for folder in (Path(name), *_local_copies(name, revision)):
        if folder.is_dir():
            if not _has_weights(folder):
                raise KpeError(
                    f"{folder} holds no encoder: it needs config.json, the tokenizer's files and {WEIGHTS}. "
                    "Pickled weights (.bin) are never loaded; save the model again with save_pretrained."
                )
            return folder
    # A pinned model's place in the cache is documented, and the client takes a quarter of a second to import.
    pinned = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", REVISIONS.get(name, ""))
    if name in REVISIONS and revision in (None, REVISIONS[name]) and _is_whole(pinned):
        return pinned
    from huggingface_hub import try_to_load_from_cache

    for repository in _repositories(name):
        try:
            config = try_to_load_from_cache(repository, "config.json", revision=revision or REVISIONS.get(name))
        except ValueError as error:
            raise KpeError(f"{name} is neither a folder nor a Hugging Face name such as {BERT}.") from error
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
    return None


def fetch(name: str, revision: str | None = None, *, progress: Progress = silent) -> Path:
    """The folder of an encoder, downloaded if need be. Once it is here, the network is never asked again.

    If nobody watches the `progress` of a download, a terminal shows it.
    """
    name = full_name(name)
    if folder := locate(name, revision):
        return folder
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled

    unwatched = progress is silent
    if unwatched:
        size = f" ({MEGABYTES[name]} MB)" if name in MEGABYTES else ""
        inform(f"Downloading the encoder {name}{size}, which is needed only once.")
    with progress_bar("MB") if unwatched and not are_progress_bars_disabled() else nullcontext(progress) as shown:
        folder = _downloaded(name, revision, shown)
    if not _has_weights(folder):
        raise KpeError(f"{name} has no {WEIGHTS}, and pickled weights are never loaded. Choose another encoder.")
    if not _is_whole(folder):
        raise KpeError(f"{name} has no tokenizer. Choose another encoder.")
    return folder


def with_sentence_files(name: str, revision: str | None = None) -> Path:
    """The folder of an encoder with the files that say how it pools, which a copy in the cache may still lack."""
    folder = fetch(name, revision)
    if folder.parent.name != "snapshots" or name in REVISIONS:  # All of ours take the mean.
        return folder
    if not (folder / "modules.json").is_file() and not Cache("encoders", "downloaded").get(str(folder)):
        try:
            _downloaded(name, folder.name, silent)
        except KpeError:
            warn(f"Hugging Face could not be asked how {name} pools its states, so their mean is taken.")
    return folder


def identity(name: str, revision: str | None = None) -> tuple[str, str | None]:
    """What finds the same encoder again from anywhere: a name with its commit, or a folder's absolute path."""
    name = full_name(name)
    if Path(name).is_dir():
        return str(Path(name).resolve()), None
    folder = fetch(name, revision)
    if folder.parent.name == "snapshots":
        return name, folder.name
    # A folder that bears only a model's last name could be any owner's.
    return (
        (name, revision)
        if name in REVISIONS or folder.match(_folder_name(name, revision))
        else (str(folder.resolve()), None)
    )


def digest_of(name: str, revision: str | None = None) -> str:
    """Changes with the encoder's weights, configuration or tokenizer. A large file is read once, not at each start."""
    if (commit := revision or REVISIONS.get(full_name(name))) and not locate(name, revision):
        return commit
    folder = fetch(name, revision)
    if folder.parent.name == "snapshots":  # The Hub's cache names a folder by its commit.
        return folder.name
    files = sorted(
        {file for pattern in (*SMALL_FILES, *SENTENCE_FILES, "*.safetensors") for file in folder.glob(pattern)}
    )
    stamp = digest(
        [(str(file.resolve()), file.stat().st_size, file.stat().st_ctime_ns, file.stat().st_mtime_ns) for file in files]
    )
    cache = Cache("encoders", "digest")
    if not (known := cache.get(stamp)):
        cache.put(stamp, known := digest(*files).encode())
    return known.decode()


def _folder_name(name: str, revision: str | None) -> str:
    return name if revision in (None, REVISIONS.get(name)) else f"{name}@{revision}"


def _local_copies(name: str, revision: str | None) -> list[Path]:
    """Where ``KPE_MODELS`` may hold a model. The owner can be left out, unless the name is that of one of ours."""
    if not (models := os.environ.get("KPE_MODELS")):
        return []
    folder = Path(_folder_name(name, revision))
    taken = _SHORT_NAMES.get(Path(name).name.lower(), name) != name
    return [Path(models) / folder, *([] if taken else [Path(models) / folder.name])]


def _has_weights(folder: Path) -> bool:
    index = folder / SHARD_INDEX
    try:
        weights = set(json.loads(index.read_bytes())["weight_map"].values()) if index.is_file() else {WEIGHTS}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise KpeError(f"{index} is damaged. Copy the encoder again, or delete it to have it downloaded.") from error
    return all((folder / file).is_file() for file in {"config.json", *weights})


def _is_whole(folder: Path) -> bool:
    """Another program may have cached a model's weights without its tokenizer."""
    return _has_weights(folder) and any(all(any(folder.glob(file)) for file in files) for files in _TOKENIZERS)


def _repositories(name: str) -> list[str]:
    """A name without an owner may be one of sentence-transformers', as it is for that library and for KeyBERT."""
    return [name] if "/" in name else [name, f"sentence-transformers/{name}"]


def _downloaded(name: str, revision: str | None, progress: Progress) -> Path:
    for repository in _repositories(name):
        try:
            folder = download(repository, revision or REVISIONS.get(name), progress)
            Cache("encoders", "downloaded").put(str(folder), b"with every file that is needed")
            return folder
        except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
            failure = error
    reason = str(failure).strip().partition("\n")[0] or type(failure).__name__
    raise KpeError(
        f"Could not download the encoder {name} ({reason}). Check the name and the connection, or use a local "
        f"folder: copy the model's files into a folder called {_folder_name(name, revision)}, and set "
        "KPE_MODELS to the folder that contains it."
    ) from failure
