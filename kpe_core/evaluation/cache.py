"""Predictions kept between runs, so that nothing is ranked twice and a killed run loses one document."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kpe_core.documents.document import Document
from kpe_core.rankers import methods
from kpe_core.runtime.storage import cache_dir

MOST_KEPT = 200_000
_log = logging.getLogger(__name__)
_PACKAGE = Path(__file__).parent.parent
_SHARED_CODE = (
    "text/*.*",
    "text/english/*.*",
    "rankers/selection.py",
    "rankers/ranking.py",
    "evaluation/predictions.py",
)


@cache
def _digest_of_code(*patterns: str) -> str:
    files = sorted(file for pattern in (*_SHARED_CODE, *patterns) for file in _PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def fingerprint(method: str) -> str:
    """Changes with a method's weights and with its code, so that an edited ranker is never scored on old output."""
    if folder := methods.checkpoint_folder(method):
        config = folder / "config.json"
        own = hashlib.sha256(config.read_bytes()).hexdigest() if config.is_file() else ""
        return f"{own} {_digest_of_code('encoders/*.py', 'geometry/ball.py', 'rankers/hypermatch/*.py')}"
    if method.startswith("jointgl"):
        return f"{method} {_digest_of_code('encoders/*.py', 'rankers/jointgl/*.*')}"
    release = version(method) if method in methods.PEERS else ""
    return f"{method} {release} {_digest_of_code('rankers/baselines/*.*')}"


class Store:
    """One method's JSON records, by document. A cache that cannot be read or written only makes a run slower."""

    def __init__(self, method: str) -> None:
        self._method = fingerprint(method)
        self._path = cache_dir() / "predictions.sqlite"
        self._database: sqlite3.Connection | None = None
        with self._tolerating():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS records (key BLOB UNIQUE, record TEXT)")
            self._database.execute(
                "DELETE FROM records WHERE rowid <= (SELECT max(rowid) FROM records) - ?", [MOST_KEPT]
            )

    def get(self, document: Document) -> dict[str, Any] | None:
        """What was kept for `document`, if anything."""
        with self._tolerating():
            if self._database:
                row = self._database.execute(
                    "SELECT record FROM records WHERE key = ?", [self._key(document)]
                ).fetchone()
                return dict(json.loads(row[0])) if row else None
        return None

    def put(self, document: Document, record: dict[str, Any]) -> None:
        """Keep `record`."""
        with self._tolerating():
            if self._database:
                self._database.execute("REPLACE INTO records VALUES (?, ?)", [self._key(document), json.dumps(record)])

    def close(self) -> None:
        """Let go of the file."""
        if self._database:
            self._database.close()
        self._database = None

    def _key(self, document: Document) -> bytes:
        content = [self._method, document.full_text, document.tagged, document.keyphrases]
        return hashlib.sha256(json.dumps(content).encode()).digest()

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError) as error:
            _log.warning("Predictions are not being kept (%s). Free some space, or delete %s.", error, self._path)
            self.close()
