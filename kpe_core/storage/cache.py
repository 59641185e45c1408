"""The one cache on disk. All that it holds can be made again, so no trouble with it ever stops the work."""

import math
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.storage.digests import checksum, digest
from kpe_core.storage.files import cache_dir

KINDS = {
    "encoders": "encoders, prepared for this machine",
    "states": "the layer sweep's states",
    "training-states": "a frozen encoder's states, for training",
    "priors": "phrase counts of training corpora",
    "predictions": "what methods predicted in comparisons",
    "vocabularies": "controlled vocabularies, prepared for matching",
    "maps": "keyphrases and vectors of mapped documents",
    "subjects": "keyphrases and vectors of documents that were given subjects",
    "sources": "downloaded corpora",
}
OF_DOCUMENTS = ("states", "training-states", "priors", "predictions", "maps", "subjects")
CLASSROOM_VARIABLE = "KPE_CLASSROOM"  # Set by ``kpe app --classroom``.
_OF_VISITORS = "classroom"
_CHECKSUM_LENGTH = len(checksum())


class Cache:
    """One piece of work's use of the folder `kind`: a file a value, behind its checksum.

    A value is found by its key together with what it `depends_on`. Between them they must hold all that decides it:
    the digest of any weights, the settings and, if it rests on words or candidates, the text pipeline's version.

    At `gigabytes`, the files used longest ago make room, but never those of this work: a corpus larger than the cap
    keeps its first part, where evicting in order of use would keep nothing that the next pass reaches in time.
    `remedy` tells the user how to raise the cap.
    """

    def __init__(self, kind: str, *depends_on: object, gigabytes: float = math.inf, remedy: str = "") -> None:
        apart = kind in OF_DOCUMENTS and os.environ.get(CLASSROOM_VARIABLE)
        self._folder = cache_dir() / kind / (_OF_VISITORS if apart else "")
        self._shared = digest(depends_on)
        self._cap, self._remedy = gigabytes * 1e9, remedy
        self._in_use: set[Path] = set()
        self._room = 0.0  # What may be written before the folder is measured again.
        self._full = False

    def path(self, key: str) -> Path:
        """The file of `key`, whether or not there is one yet."""
        return self._folder / digest(self._shared, key)[:32]

    def protect(self, keys: Iterable[str]) -> None:
        """Keep the values of `keys`, which this work will ask for."""
        self._in_use.update(map(self.path, keys))

    def get(self, key: str) -> bytes | None:
        """What was kept under `key`; None if nothing was, or if it is damaged."""
        self._in_use.add(path := self.path(key))
        content = None
        with suppress(OSError), path.open("rb") as file:
            expected, stored = file.read(_CHECKSUM_LENGTH), file.read()
            if checksum(stored).encode() == expected:
                content = stored
                path.touch()
        return content

    def put(self, key: str, content: bytes) -> None:
        """Keep `content`. Once there is no room, warn and keep no more. A torn write fails its checksum."""
        if self._full:
            return
        self._in_use.add(path := self.path(key))
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if self._make_room(_CHECKSUM_LENGTH + len(content)):
                path.touch(0o600)  # It may quote a document.
                with path.open("wb") as file:
                    file.writelines([checksum(content).encode(), content])
                return
            reason = f"It has reached its {self._cap / 1e9:g} GB. {self._remedy}"
        except OSError as error:
            reason = f"{error.strerror}. Free some space, or set KPE_HOME to another folder."
            with suppress(OSError):
                path.unlink()
        self._full = True
        warn(f"Cannot add to the cache in {self._folder}, so some work will be repeated later. {reason}")

    def _make_room(self, size: int) -> bool:
        if size > self._room:
            files = sorted(_files(self._folder))
            free = self._cap - sum(taken for _, taken, _ in files)
            wanted = size + self._cap / 100  # Other processes write here too, so it is measured every hundredth.
            for _, taken, path in files if free < size else ():
                if free < wanted and path not in self._in_use:
                    path.unlink(missing_ok=True)
                    free += taken
            self._room = min(free, wanted)
        self._room -= size
        return self._room >= 0


def size_of(kind: str) -> int:
    """The bytes that the cache holds of one kind."""
    return sum(taken for _, taken, _ in _files(cache_dir() / kind, "**/*"))


def clear(kind: str) -> None:
    """Remove all of one kind. Work that is running makes again what it needs."""
    try:
        for _, _, path in _files(cache_dir() / kind, "**/*"):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise KpeError(f"Cannot remove {error.filename}: {error.strerror}. Check its permissions.") from error


def expire(seconds: float) -> None:
    """Remove what a classroom made from its visitors' documents, and has not used for so long."""
    for kind in OF_DOCUMENTS:
        for used, _, path in _files(cache_dir() / kind / _OF_VISITORS):
            if time.time() - used / 1e9 >= seconds:
                path.unlink(missing_ok=True)


def _files(folder: Path, pattern: str = "*") -> list[tuple[int, int, Path]]:
    """Each file's time of last use, size and path."""
    files = []
    for path in filter(Path.is_file, folder.glob(pattern)):
        with suppress(OSError):  # Another process may have just removed it.
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    return files
