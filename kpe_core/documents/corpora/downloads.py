"""Public data from pinned addresses: checked by SHA-256, cached, and never fetched twice."""

import csv
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent
from kpe_core.storage.digests import digest
from kpe_core.storage.files import cache_dir

MAMMALS = "wordnet/wordnet_mammal_hypernyms.tsv"
MAMMALS_CREDIT = "The mammal subtree of WordNet, Princeton University"

_HOST = "https://raw.githubusercontent.com"
_AT_ONCE = 8
_REASONS = {
    "ValueError": "its SHA-256 checksum is wrong",
    "ChunkedEncodingError": "the connection was cut",
    "ConnectionError": "the server could not be reached",
}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pin:
    """Where a file is published, and what it must hash to."""

    file: str
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def address(self) -> str:
        """The address, which the commit fixes for good."""
        return f"{_HOST}/{self.repository}/{self.commit}/{self.path}"

    def matches(self, content: bytes) -> bool:
        """Whether `content` is the published file."""
        return digest(content) == self.sha256


@cache
def pins() -> dict[str, Pin]:
    """Every file that can be fetched, by its path under ``sources/``."""
    lines = Path(__file__).with_name("pinned.tsv").read_text(encoding="utf-8").splitlines()
    return {row["file"]: Pin(**row) for row in csv.DictReader(lines, delimiter="\t")}


def data_folder() -> Path | None:
    """The folder that ``KPE_DATA`` names, which serves in place of downloads."""
    return Path(folder).expanduser() if (folder := os.environ.get("KPE_DATA")) else None


def locate(file: str) -> Path | None:
    """A good copy of `file` that needs no download. A damaged copy in the cache counts as none."""
    pin, folder = pins()[file], data_folder()
    if folder and (own := folder / "sources" / file).is_file():
        if not pin.matches(own.read_bytes()):
            raise KpeError(
                f"{own} is not the published file: its SHA-256 checksum differs. Replace it with {pin.address}."
            )
        return own
    cached = _cached(file)
    return cached if cached.is_file() and pin.matches(cached.read_bytes()) else None


def fetch(files: Sequence[str], progress: Progress = silent) -> list[Path]:
    """The paths of `files`, downloaded if need be. After a failure, those that arrived are kept."""
    paths = {file: locate(file) for file in files}
    if missing := [file for file, path in paths.items() if path is None]:
        _log.info("Downloading %s", missing[0] + (f" and {len(missing) - 1} more files" if missing[1:] else ""))
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            for done, _ in enumerate(pool.map(_download, missing), len(files) - len(missing) + 1):
                progress(done, len(files), "Downloading")
        finally:
            pool.shutdown(cancel_futures=True)
    return [paths[file] or _cached(file) for file in files]


def _cached(file: str) -> Path:
    return cache_dir() / "sources" / file


def _download(file: str) -> None:
    import pooch

    pin, path = pins()[file], _cached(file)
    pooch.get_logger().setLevel(logging.WARNING)
    source = pooch.Pooch(path.parent, "", {path.name: pin.sha256}, {path.name: pin.address}, retry_if_failed=2)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)  # Its own way of doing so fails among threads.
        source.fetch(path.name)
    except (OSError, ValueError) as error:
        reason = _REASONS.get(type(error).__name__, error)
        raise KpeError(
            f"Could not download {pin.address}: {reason}. Try again, or save that file as sources/{file} in a folder "
            "of your own and set KPE_DATA to that folder."
        ) from error
