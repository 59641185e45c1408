"""The results so far of a batch, from which it goes on after a cancel, a kill, a full disk or an upgrade."""

import json
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, is_dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, cast

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Item, Problem
from kpe_core.errors import KpeError
from kpe_core.extraction.batch import ExtractionRequest, Outcome
from kpe_core.extraction.record import ExtractionRecord
from kpe_core.rankers.methods import checkpoint_folder, fingerprint, for_language
from kpe_core.storage.digests import checksum, digest
from kpe_core.storage.files import keep_private
from kpe_core.text.language import ENGLISH
from kpe_core.text.version import PIPELINE_VERSION

FORMAT_VERSION = 2
_DIGEST_LENGTH = 16
_RECORD_START = _DIGEST_LENGTH + 10
_ALWAYS_DESCRIBED = {"method", "encoder", "layers", "device", "top", "min_words", "max_words", "diversity", "exclude"}
_log = logging.getLogger(__name__)

Extract = Callable[[Iterable[Item]], Iterable[Outcome]]


class Journal:
    """A line a document, from where `file` stands: its digest, a checksum, and its record or why it was refused."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def resume(self, items: Iterable[Item], extract: Extract) -> Iterator[Outcome]:
        """The outcome of each item: stored for as long as the documents are the same, and from there on extracted."""
        items = iter(items)
        reused = 0
        for item in items:
            if isinstance(item, Problem):
                yield item
                continue
            position = self._file.tell()
            stored = _stored(self._file.readline(), _digest(item))
            if stored and _is_in(item.language, stored):
                reused += 1
                yield stored
                continue
            if reused:
                _log.info("Going on after the %s documents that an earlier run finished.", f"{reused:,}")
            self._file.seek(position)
            self._file.truncate()
            yield from self._extend(chain([item], items), extract)
        self._file.truncate(self._file.tell())  # The input may have become shorter.

    def _extend(self, items: Iterable[Item], extract: Extract) -> Iterator[Outcome]:
        digests: deque[str] = deque()

        def noted() -> Iterator[Item]:
            for item in items:
                digests.append(_digest(item) if isinstance(item, Document) else "")
                yield item

        for outcome in extract(noted()):
            if document := digests.popleft():
                self._file.write(
                    _line(document, json.dumps(asdict(outcome) if isinstance(outcome, Problem) else outcome).encode())
                )
                self._file.flush()
            yield outcome


@contextmanager
def journal_of(output: Path, settings: ExtractionRequest) -> Iterator[Journal]:
    """The journal beside `output`, under a line of JSON that says how its results were made.

    It is removed once the block ends well, or if it holds no result.
    """
    import filelock

    path = output.with_name(f".{output.name}.partial")
    lock = Path(f"{path}.lock")
    spent = False
    try:
        with filelock.FileLock(lock, blocking=False), path.open("a+b") as file:
            keep_private(output, path)
            _open(file, path, settings)
            start = file.tell()
            try:
                yield Journal(file)
                spent = True
            finally:
                spent = spent or file.seek(0, os.SEEK_END) == start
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


def _open(file: BinaryIO, path: Path, settings: ExtractionRequest) -> None:
    """Leave `file` after its header, emptied unless its results were made in the same way."""
    method = fingerprint(settings.method, settings.encoder, settings.precision)
    header = {"format_version": FORMAT_VERSION, "settings": _described(settings), "method": method}
    file.seek(0)
    line = file.readline()
    found = _header(line, path)
    if found == _first_header(settings):
        if PIPELINE_VERSION > 1:
            _log.warning("Version 0.1 began this run, and its results can differ. To redo them, delete %s.", path)
    elif found != header:
        if line:
            _log.warning("An unfinished run had other settings or another model, or is damaged: starting afresh.")
        file.seek(0)
        file.truncate()
        file.write(json.dumps(header).encode() + b"\n")


def _header(line: bytes, path: Path) -> object:
    try:
        header = json.loads(line)
        newer = header["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        return None
    if newer:
        raise KpeError(f"{path} was left by a newer Keyphrase Lab. Upgrade to go on from it, or delete it.")
    return header if line.endswith(b"\n") else None


def _described(value: Any) -> str:
    """As ``repr``, but a setting that an upgrade adds shows only when it is used, so that it discards no journal."""
    if not is_dataclass(value):
        return repr(value)
    shown = [f.name for f in fields(value) if f.name in _ALWAYS_DESCRIBED or getattr(value, f.name) != f.default]
    kind = "Settings" if isinstance(value, ExtractionRequest) else type(value).__name__
    return f"{kind}({', '.join(f'{name}={_described(getattr(value, name))}' for name in shown)})"


def _first_header(settings: ExtractionRequest) -> object:
    """Format 1, which knew a checkpoint by its files' dates, and had one default for all languages."""
    settings = replace(settings, method=for_language(settings.method, ENGLISH))
    folder = checkpoint_folder(settings.method)
    dates = [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.iterdir())] if folder else []
    return {"format_version": 1, "settings": f"0.1.0 {_described(settings)} {dates}"}


def _digest(document: Document) -> str:
    return digest([document.id, document.full_text, document.tagged, *["keep all"] * document.keep_all])[
        :_DIGEST_LENGTH
    ]


def _is_in(language: str, stored: Outcome) -> bool:
    """A run that is begun again with --language must not keep what it made of the text as another."""
    return isinstance(stored, Problem) or not language or stored.get("language", language) == language


def _line(document: str, content: bytes) -> bytes:
    return f"{document} {checksum(content)} ".encode() + content + b"\n"


def _stored(line: bytes, document: str) -> Outcome | None:
    """The outcome on `line`, if the line is whole and is that of the document with this digest."""
    content = line[_RECORD_START:-1]
    return _outcome(content) if line == _line(document, content) else None


def _outcome(content: bytes) -> Outcome:
    stored = json.loads(content)
    return cast(ExtractionRecord, stored) if "keyphrases" in stored else Problem(**stored)
