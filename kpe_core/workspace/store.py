"""The stored workspace: a small JSON file a record, so that a damaged file or a second server costs no other record."""

import json
import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest
from kpe_core.storage.files import write_atomically

FORMAT_VERSION = 1


class Workspace:
    """One visitor's work, in `folder`. What cannot be written stays in memory, and `troubles` says so.

    Records lie on shelves; what is large lies in ``files/``, named by its digest.
    """

    def __init__(self, folder: Path, *, most_bytes: int | None = None) -> None:
        self.folder, self._most_bytes = folder, most_bytes
        self.token = uuid.uuid4().hex  # Tells a tab that what it knew was of another workspace.
        self.lock = threading.RLock()
        self.troubles: dict[str, str] = {}
        self._unwritten: dict[str, bytes] = {}
        self.erased = False
        self._was_on_disk = folder.is_dir()
        self.values, self.items, self.labels = Shelf(self, "values"), Shelf(self, "items"), Shelf(self, "labels")
        self.jobs, self.results = Shelf(self, "jobs"), Shelf(self, "results")

    def transaction(self) -> AbstractContextManager[object]:
        """A block whose reads and writes no other thread or process comes between."""
        return self.lock

    def add_file(self, content: bytes) -> str:
        """Keep `content`, and return its name. Past the workspace's size, raise KpeError."""
        path = self._file(name := digest(content)[:32])
        with self.lock:
            if not path.is_file():
                if self._most_bytes and self.size() + len(content) > self._most_bytes:
                    raise KpeError(
                        f"Your workspace would pass its limit of {self._most_bytes >> 20} MB. Delete something in it."
                    )
                if not self.write(path, content):
                    self._unwritten[name] = content
        return name

    def file(self, name: str) -> bytes:
        """The content that `add_file` was given."""
        try:
            content = self._unwritten[name] if name in self._unwritten else self._file(name).read_bytes()
        except OSError:
            content = None
        if content is None or digest(content)[:32] != name:
            self._file(name).unlink(missing_ok=True)  # So that bringing it again mends it.
            raise KpeError("The workspace's copy of this is missing or damaged. Delete it, and bring it again.")
        return content

    def drop_files(self, names: list[str]) -> None:
        """Remove those of the files that no record names any more."""
        with self.lock:
            wanted = {name for shelf in (self.items, self.labels, self.results) for name in shelf.files()}
            for name in set(names) - wanted:
                self._unwritten.pop(name, None)
                self._file(name).unlink(missing_ok=True)

    def size(self) -> int:
        """The bytes in its files."""
        return sum(path.stat().st_size for path in self.folder.glob("files/[!.]*"))

    @property
    def gone(self) -> bool:
        """Whether it has been erased, here or by deleting its folder."""
        self.erased = self.erased or (self._was_on_disk and not self.folder.is_dir())
        return self.erased

    def erase(self) -> None:
        """Remove it from the disk. Work that is still running writes no more."""
        with self.lock:
            self.erased = True
            shutil.rmtree(self.folder, ignore_errors=True)

    def write(self, path: Path, content: bytes) -> bool:
        """Whether `content` reached the disk."""
        with self.lock:
            if self.gone:
                return False
            try:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                self._was_on_disk = True
                write_atomically(path, content)
            except (KpeError, OSError) as error:
                reason = getattr(error.__cause__ or error, "strerror", error)
                self.troubles["writing"] = (
                    f"Some of your work could not be saved ({reason}), and will last only until the app stops. Free "
                    "some space, or set KPE_HOME to another folder."
                )
                return False
            return True

    def _file(self, name: str) -> Path:
        return self.folder / "files" / Path(name).name


class Shelf:
    """JSON values by key, read once and written through. A value is replaced whole, and never changed in place."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace, self._folder = workspace, workspace.folder / name
        self._records: dict[str, Any] = {}
        self._newer: set[Path] = set()
        for path in self._folder.glob("*.json"):
            self._read(path)

    def get(self, key: str, default: Any = None) -> Any:
        """The value under `key`."""
        return self._records.get(key, default)

    def all(self) -> dict[str, Any]:
        """Every value by its key."""
        return self._records.copy()

    def put(self, key: str, value: Any) -> None:
        """Keep `value`, as JSON would give it back."""
        content = json.dumps({"format_version": FORMAT_VERSION, "key": key, "value": value})
        value = json.loads(content)["value"]
        with self._workspace.lock:
            if self._records.get(key, ...) != value:
                self._records[key] = value
                if self._path(key) not in self._newer:
                    self._workspace.write(self._path(key), content.encode())

    def remove(self, key: str) -> None:
        """Drop a record, with the files that only it names."""
        with self._workspace.lock:
            value = self._records.pop(key, None)
            self._path(key).unlink(missing_ok=True)
            self._workspace.drop_files(_files_of(value))

    def files(self) -> Iterator[str]:
        """The files that its records name."""
        return (name for value in self._records.values() for name in _files_of(value))

    def _path(self, key: str) -> Path:
        return self._folder / f"{digest(key)[:24]}.json"

    def _read(self, path: Path) -> None:
        troubles = self._workspace.troubles
        try:
            record = json.loads(path.read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                self._newer.add(path)
                troubles["newer"] = "Some of your work was saved by a newer Keyphrase Lab. Upgrade to see it."
            else:
                self._records[record["key"]] = record["value"]
        except (OSError, ValueError, KeyError, TypeError):
            troubles["damaged"] = f"The workspace's record {path.parent.name}/{path.name} is damaged, and was left out."


def _files_of(value: Any) -> list[str]:
    return list(value.get("files", ())) if isinstance(value, dict) else []
