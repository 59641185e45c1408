"""Download a model's files from Hugging Face, with one report of progress that can also stop it."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from kpe_core.progress import Progress

WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
SENTENCE_FILES = ["modules.json", "*Pooling/config.json", "config_sentence_transformers.json"]
SMALL_FILES = ["config.json", "token*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "s*.model"]


def download(name: str, revision: str | None, progress: Progress) -> Path:
    """The model's folder in the Hugging Face cache. Files that are there already are not fetched again."""
    from huggingface_hub import constants, snapshot_download

    counters: list[Any] = []
    unwanted = threading.Event()

    class ByteCounter(tqdm):  # type: ignore[misc]
        """The client reports only to bars of its own, so it gets ones that draw nowhere."""

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO(), "position": 0})
            if self.unit == "B":
                counters.append(self)

        def update(self, count: float | None = 1) -> None:
            if unwanted.is_set():
                raise InterruptedError
            super().update(count)

    def fetch_files() -> str:
        # A transfer through Xet ignores an exception, so it could not be cancelled.
        without_xet, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        fetch = partial(snapshot_download, name, revision=revision, tqdm_class=ByteCounter)
        try:
            fetch(allow_patterns=SMALL_FILES + SENTENCE_FILES)
            counters.clear()
            return str(fetch(allow_patterns=[WEIGHTS, SHARD_INDEX, "model-*.safetensors"]))
        finally:
            constants.HF_HUB_DISABLE_XET = without_xet

    pool = ThreadPoolExecutor(1)
    try:
        job = pool.submit(fetch_files)
        while not wait([job], timeout=0.25).done:
            sizes = [(int(counter.n) >> 20, int(counter.total or 0) >> 20) for counter in counters]
            progress(*max(sizes, default=(0, 0)), f"Downloading {Path(name).name} (MB)")
        return Path(job.result())
    finally:
        unwanted.set()  # If `progress` has stopped the work, the download ends at its next block.
        pool.shutdown(wait=False)
