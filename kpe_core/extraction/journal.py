"""The results so far of a batch that writes to a file, from which it goes on after a kill or a full disk."""

import hashlib
import json
import logging
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import filelock

from kpe_core import __version__
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Item, Problem
from kpe_core.extraction.batch import BatchSettings, Outcome
from kpe_core.extraction.formats import Record
from kpe_core.rankers.methods import checkpoint_folder
from kpe_core.runtime.errors import KpeError

FORMAT_VERSION = 1
_DIGEST_LENGTH = 16
_RECORD_START = _DIGEST_LENGTH + 10
_log = logging.getLogger(__name__)

Extract = Callable[[Iterable[Item]], Iterable[Outcome]]


class Journal:
    """A line of JSON with the version and the settings, then a line a document: its digest, a checksum, its record."""

    def __init__(self, file: BinaryIO, path: Path, settings: BatchSettings) -> None:
        self._file = file
        header = {"format_version": FORMAT_VERSION, "settings": _described(settings)}
        file.seek(0)
        line = file.readline()
        if _header(line, path) != header:
            if line:
                _log.warning("An unfinished run had other settings or is damaged, so this one starts afresh.")
            file.seek(0)
            file.truncate()
            file.write(json.dumps(header).encode() + b"\n")

    def resume(self, items: Iterable[Item], extract: Extract) -> Iterator[Outcome]:
        """The outcome of each item: stored for as long as the documents are the same, and from there on extracted."""
        items = iter(items)
        reused = 0
        for item in items:
            if isinstance(item, Problem):
                yield item
                continue
            position = self._file.tell()
            if stored := _stored(self._file.readline(), _digest(item)):
                reused += 1
                yield stored
                continue
            if reused:
                _log.info("Going on after the %s documents that an earlier run finished.", f"{reused:,}")
            self._file.seek(position)
            self._file.truncate()
            yield from self._extend(chain([item], items), extract)
        self._file.truncate(self._file.tell())  # The input may have become shorter.

    def records(self) -> Iterator[Record]:
        """All records, once `resume` has run to its end."""
        return (json.loads(line[_RECORD_START:]) for line in self.lines())

    def lines(self) -> Iterator[bytes]:
        """The lines under the header."""
        self._file.seek(0)
        return islice(self._file, 1, None)

    def _extend(self, items: Iterable[Item], extract: Extract) -> Iterator[Outcome]:
        digests: deque[bytes] = deque()

        def noted() -> Iterator[Item]:
            for item in items:
                digests.append(_digest(item) if isinstance(item, Document) else b"")
                yield item

        for outcome in extract(noted()):
            digest = digests.popleft()
            if not isinstance(outcome, Problem):
                record = json.dumps(outcome).encode()
                self._file.write(b"%s %08x %s\n" % (digest, zlib.crc32(record), record))
                self._file.flush()
            yield outcome


@contextmanager
def journal_of(output: Path, settings: BatchSettings) -> Iterator[Journal]:
    """The journal beside `output`. It is removed once the block ends well, or if it holds no result."""
    path = output.with_name(f".{output.name}.partial")
    lock = Path(f"{path}.lock")
    spent = False
    try:
        with filelock.FileLock(lock, blocking=False), path.open("a+b") as file:
            journal = Journal(file, path, settings)
            try:
                yield journal
                spent = True
            finally:
                spent = spent or next(journal.lines(), None) is None
    except filelock.Timeout:
        raise KpeError(f"Another run is writing {output}. Wait for it, or choose another --output.") from None
    except OSError as error:
        raise KpeError(
            f"Cannot write {output}: {error.strerror or error}. Free some space and run the same command to go on, "
            "or choose another place."
        ) from error
    finally:
        if spent:
            path.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def _header(line: bytes, path: Path) -> object:
    try:
        header = json.loads(line)
        newer = header["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        return None
    if newer:
        raise KpeError(f"{path} was left by a newer Keyphrase Lab. Upgrade to go on from it, or delete it.")
    return header if line.endswith(b"\n") else None


def _described(settings: BatchSettings) -> str:
    """Changes whenever the results would: a checkpoint that is trained again in its folder is another model."""
    folder = checkpoint_folder(settings.method)
    files = sorted(folder.iterdir()) if folder and folder.is_dir() else []
    return f"{__version__} {settings} {[(file.name, file.stat().st_mtime_ns) for file in files]}"


def _digest(document: Document) -> bytes:
    content = json.dumps([document.id, document.full_text, document.tagged])
    return hashlib.sha256(content.encode()).hexdigest()[:_DIGEST_LENGTH].encode()


def _stored(line: bytes, digest: bytes) -> Record | None:
    """The record on `line`, if the line is whole and is that of the document with `digest`."""
    record = line[_RECORD_START:-1]
    return json.loads(record) if line == b"%s %08x %s\n" % (digest, zlib.crc32(record), record) else None
