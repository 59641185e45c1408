"""The stored workspace: JSON records in one SQLite file, which several processes may share, and large files beside it.

A read error never deletes anything.
"""

import json
import re
import shutil
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version
from kpe_core.workspace.migration import migrate

FORMAT_VERSION = 2
_SCHEMA = "CREATE TABLE IF NOT EXISTS records (shelf TEXT, key TEXT, value TEXT, PRIMARY KEY (shelf, key))"
_FILE_NAME = re.compile(r'"([0-9a-f]{32})"')
_PATIENCE_SECONDS = 30


class Workspace:
    """One visitor's work, in `folder`. A file lies in ``files/`` under its digest, for as long as a record names it.

    What cannot be written stays in memory and is tried again with each transaction. Meanwhile `troubles` says so.
    """

    def __init__(self, folder: Path, *, most_bytes: int | None = None) -> None:
        self.folder, self._most_bytes = folder, most_bytes
        self.token = uuid.uuid4().hex  # Tells a tab that what it knew was of another workspace.
        self.troubles: dict[str, str] = {}
        self.erased = False
        self._path = folder / "records.sqlite"
        self._lock = threading.RLock()
        self._in_transaction = False
        self._database: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._unwritten_records: dict[tuple[str, str], str | None] = {}  # None is a removal.
        self._unwritten_files: dict[str, bytes] = {}
        self._dropped_files: set[str] = set()

        self.values = Shelf(self, "values")
        self.items = Shelf(self, "items", kind=str, name=str, used=float, files=list, file_names=list, options=dict)
        self.labels = Shelf(self, "labels", files=list, choices=list)
        self.jobs = Shelf(self, "jobs", work=str, kind=str, title=str, arguments=dict, state=str, started=float)
        self.results = Shelf(
            self, "results", kind=str, title=str, made=float, arguments=dict, finished=bool, files=list
        )
        self.deleted = Shelf(self, "deleted", name=str, time=float, records=list)
        migrate(self)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A block whose reads and writes no other thread or process comes between. Its writes are stored together."""
        with self._lock:
            if self._in_transaction:
                yield
                return
            self._in_transaction = True
            try:
                with suppress(OSError, sqlite3.Error):  # `_commit` meets the same error, and reports it.
                    self._begin()
                yield
            finally:
                self._in_transaction = False
                self._commit()

    def read(self, shelf: str, key: str | None = None) -> dict[str, str]:
        """The JSON of the record `key` on a `shelf`, or of all its records. If they are unreadable, raise KpeError."""
        with self._lock:
            records: dict[str, str | None] = {}
            try:
                if self._database or self._path.exists():
                    query = "SELECT key, value FROM records WHERE shelf = ? AND (?2 IS NULL OR key = ?2)"
                    records.update(self._connection().execute(query, (shelf, key)))
            except (OSError, sqlite3.Error) as error:
                if "no such table" not in str(error):  # Otherwise nothing has been written yet.
                    raise KpeError(
                        f"The workspace cannot be read ({error}). Nothing was deleted. Reload, and if it goes on, "
                        f"restore {self._path.name} from a backup or move it away to start afresh."
                    ) from error
            for (unwritten_shelf, unwritten_key), value in self._unwritten_records.items():
                if unwritten_shelf == shelf and key in (None, unwritten_key):
                    records[unwritten_key] = value
            return {key: value for key, value in records.items() if value is not None}

    def write(self, shelf: str, key: str, value: str | None) -> None:
        """Store the JSON of a record, or with None remove it. The files that only its old value named go too."""
        with self.transaction():
            if (before := self.read(shelf, key).get(key)) != value:
                self._unwritten_records[shelf, key] = value
                self.drop_files(_FILE_NAME.findall(before or ""))

    def add_file(self, content: bytes) -> str:
        """Keep `content`, and return its name. Past the workspace's size, raise KpeError."""
        name = digest(content)[:32]
        with self.transaction():
            if not self._file(name).is_file() and self._most_bytes and self.size() + len(content) > self._most_bytes:
                raise KpeError(
                    f"Your workspace would pass its limit of {self._most_bytes >> 20} MB. Delete something for good."
                )
            try:
                self.file(name)
            except KpeError:
                self._unwritten_files[name] = content
        return name

    def file(self, name: str) -> bytes:
        """The content that `add_file` was given."""
        if (content := self._unwritten_files.get(name)) is not None:
            return content
        try:
            content = self._file(name).read_bytes()
        except FileNotFoundError:
            content = None
        except OSError as error:
            raise KpeError(f"The workspace's copy of this cannot be read now ({error.strerror}). Try again.") from error
        if content is None or digest(content)[:32] != name:
            raise KpeError("The workspace's copy of this is missing or damaged. Upload or paste it again.")
        return content

    def drop_files(self, names: Iterable[str]) -> None:
        """Remove those of the files that no record names any more."""
        with self.transaction():
            self._dropped_files.update(names)

    def size(self) -> int:
        """The bytes in its files."""
        on_disk = sum(path.stat().st_size for path in self.folder.glob("files/[!.]*"))
        return on_disk + sum(map(len, self._unwritten_files.copy().values()))

    @property
    def gone(self) -> bool:
        """Whether it has been erased: here, by another process, or by deleting its folder."""
        if self._inode is not None and not self.erased:
            try:
                self.erased = self._path.stat().st_ino != self._inode
            except OSError as error:
                self.erased = isinstance(error, FileNotFoundError)
        return self.erased

    def erase(self) -> None:
        """Remove it from the disk. Work that is still running writes no more."""
        with self._lock:
            self.erased = True
            self._unwritten_records.clear()
            if self._database:
                self._database.close()
                self._database = None
            shutil.rmtree(self.folder, ignore_errors=True)

    def _connection(self) -> sqlite3.Connection:
        if self._database is None:
            database = sqlite3.connect(self._path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
            check_version(database.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION, "The workspace")
            database.execute("PRAGMA secure_delete = ON")
            self._database, self._inode = database, self._path.stat().st_ino
        return self._database

    def _begin(self) -> sqlite3.Connection:
        """Take the write lock, unless this process has it."""
        if self.gone:
            raise FileNotFoundError(2, "the workspace was erased")
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        database = self._connection()
        if not database.in_transaction:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("PRAGMA user_version").fetchone()[0]:
                database.execute(_SCHEMA)
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        return database

    def _commit(self) -> None:
        """Write the files, then the records that name them, and only then remove the files that none names."""
        try:
            with self._begin() as database:
                for name in list(self._unwritten_files):
                    write_atomically(self._file(name), self._unwritten_files[name])
                    del self._unwritten_files[name]
                for (shelf, key), value in self._unwritten_records.items():
                    if value is None:
                        database.execute("DELETE FROM records WHERE shelf = ? AND key = ?", (shelf, key))
                    else:
                        database.execute("REPLACE INTO records VALUES (?, ?, ?)", (shelf, key, value))
            self._unwritten_records.clear()
            self.troubles.pop("writing", None)
            with self._begin() as database:
                while self._dropped_files:
                    name = self._dropped_files.pop()
                    if not database.execute("SELECT 1 FROM records WHERE instr(value, ?)", (name,)).fetchone():
                        self._file(name).unlink(missing_ok=True)
        except (KpeError, OSError, sqlite3.Error) as error:
            reason = getattr(error.__cause__ or error, "strerror", error)
            self.troubles["writing"] = (
                f"Your latest work is not saved ({reason}), and will be lost if the app stops. Free some space and "
                "reload, which saves it, or set KPE_HOME to another folder."
            )

    def _file(self, name: str) -> Path:
        return self.folder / "files" / Path(name).name


class Shelf:
    """JSON values by key. One that lacks a `required` field, or has it in another type, is named and left out."""

    def __init__(self, workspace: Workspace, shelf: str, /, **required: type) -> None:
        self._workspace, self.name, self._required = workspace, shelf, required

    def get(self, key: str, default: Any = None) -> Any:
        """The value under `key`."""
        return self._decoded(self._workspace.read(self.name, key)).get(key, default)

    def all(self) -> dict[str, Any]:
        """Every value by its key."""
        return self._decoded(self._workspace.read(self.name))

    def put(self, key: str, value: Any) -> None:
        """Keep `value`, as JSON would give it back."""
        self._workspace.write(self.name, key, json.dumps(value))

    def remove(self, key: str) -> None:
        """Drop a record, with the files that only it names."""
        self._workspace.write(self.name, key, None)

    def _decoded(self, records: dict[str, str]) -> dict[str, Any]:
        values = {}
        for key, text in records.items():
            with suppress(ValueError, KeyError, TypeError):
                value = json.loads(text)
                if all(isinstance(value[name], kind) for name, kind in self._required.items()):
                    values[key] = value
            if key not in values:
                message = f"The workspace's record {self.name}/{key} is damaged, and was left out."
                self._workspace.troubles[f"{self.name}/{key}"] = message
        return values
