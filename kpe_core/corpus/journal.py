"""The results so far of a batch, from which it goes on after a cancel, a kill or a full disk.

They are kept beside the output and not in the cache, so that a batch of any size resumes.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.notices import inform
from kpe_core.storage.digests import checksum, digest
from kpe_core.storage.files import keep_private
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 3  # Versions 1 and 2 were text files. Their documents are extracted again.


class Journal:
    """A `ValueStore` in SQLite. A value is found only by a run with the same `recipe`."""

    def __init__(self, database: sqlite3.Connection, recipe: str) -> None:
        self._database, self._recipe = database, recipe
        self._has_earlier_results = self.has_results()
        self._has_resumed = False

    def has_results(self) -> bool:
        """Whether a later run could take anything from it."""
        return self._database.execute("SELECT 1 FROM results LIMIT 1").fetchone() is not None

    def get(self, key: str) -> bytes | None:
        """The value of `key`, unless it is missing or damaged."""
        if not self._has_earlier_results:
            return None
        row = self._database.execute("SELECT content, checksum FROM results WHERE key = ?", [self._key(key)]).fetchone()
        if row is None or checksum(row[0]) != row[1]:
            return None
        if not self._has_resumed:
            inform("Going on after the documents that an earlier run finished.")
            self._has_resumed = True
        return bytes(row[0])

    def put(self, key: str, content: bytes) -> None:
        """Keep `content` under `key`."""
        self._database.execute("REPLACE INTO results VALUES (?, ?, ?)", [self._key(key), content, checksum(content)])

    def _key(self, key: str) -> str:
        return digest(self._recipe, key)[:32]


@contextmanager
def journal_of(output: Path, recipe: str) -> Iterator[Journal]:
    """The journal beside `output`. `recipe` names all that decides the results, apart from the documents.

    The journal is removed once the block ends well, or if it holds no result.
    """
    path = output.with_name(f".{output.name}.partial")
    is_spent = False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        keep_private(output, path)
        with closing(_opened(path)) as database:
            journal = Journal(database, recipe)
            try:
                yield journal
                is_spent = True
            finally:
                is_spent = is_spent or not journal.has_results()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise KpeError(f"Another run is writing {output}. Wait for it, or choose another `output=`.") from None
        raise KpeError(
            f"Cannot write {output}: {error}. Free some space and run the same command to go on, or choose another "
            "place."
        ) from error
    finally:
        if is_spent:
            path.unlink(missing_ok=True)


def _opened(path: Path) -> sqlite3.Connection:
    """The database, locked against other runs. A file that is damaged, or is no database, is begun again."""
    try:
        return _connected(path)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        inform("An unfinished run was damaged or made by an earlier release, so this run starts from the beginning.")
        path.write_bytes(b"")
        return _connected(path)


def _connected(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=0, isolation_level=None)
    try:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        check_version(database.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION, path)
        if database.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("damaged")
        database.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA user_version = {FORMAT_VERSION};
            CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, content BLOB, checksum TEXT);
        """)
    except BaseException:
        database.close()
        raise
    return database
