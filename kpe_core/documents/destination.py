"""The one way to write a user's output file: whole or not at all, never over an input, and checked before the work."""

import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kpe_core.documents.readers.files import KINDS, on_disk, opened
from kpe_core.documents.sources import STANDARD_INPUT
from kpe_core.errors import KpeError
from kpe_core.output.shell import expanded
from kpe_core.storage.files import replacing

# How the files of `kpe extract`, `kpe subjects`, `kpe disk` and `kpe map` begin.
_EARLIER_OUTPUT = re.compile(
    r'\Z|(?:\[\n)?\{"id": ".*", "keyphrases": \[.*\], "warnings": |id[,\t]rank[,\t]text[,\t]score[,\t]spans'
    r"|.*\n  +(?:1  \S.*  -?\d+\.\d*(?:e[+-]\d+)?(?:  +\d+%)?(?:  +→ .*)?|\(no keyphrases\))\n"
    r'|(?:\[\n)?\{"id": ".*", "subjects": \[|id[,\t]rank[,\t]subject[,\t]confidence|.*\n  +\(no subjects\)\n'
    r"|.*\n  +1  \S.*%  +(?:assigned|suggested)  "
    r'|\{"format_version": \d+, "(?:curvature|themes)"|kind,text,.*,ball_0|<!doctype html>(?s:.*)json" id="scene">'
)


def format_of(output: Path | None, given: str | None, by_extension: Mapping[str, str], usual: str) -> str:
    """The format that was `given`, or that the name of `output` stands for. A plain name gets the `usual` one."""
    extension = Path(output.name.lower().removesuffix(".gz")).suffix[1:] if output else ""
    if given or extension in by_extension:
        return given or by_extension[extension]
    if extension not in ("", "txt"):
        known = ", ".join(f".{name}" for name in by_extension)
        raise KpeError(f"Cannot write a .{extension} file. End the name in one of {known}, or give `format=`.")
    return usual


@dataclass(frozen=True)
class Destination:
    """Where an output goes: a file, a pipe, or for None standard output. Make it before the work starts.

    It refuses a `path` that cannot be written, or that would replace one of the `inputs`, which are files or folders.
    In such a folder, only an earlier output may be replaced.
    """

    path: Path | None
    inputs: Sequence[str | os.PathLike[str]] = ()

    def __post_init__(self) -> None:
        if self.path is None or not self.is_file:
            return
        if os.path.isdir(self.path):  # noqa: PTH112 (Path.is_dir raises where it may not look.)
            raise KpeError(f"{self.path} is a folder. Name a file, such as {self.path / 'keyphrases.csv'}.")
        exists = os.path.exists(self.path)  # noqa: PTH110
        inputs = expanded(os.fspath(source) for source in self.inputs)
        if exists and any(_is_read(self.path, name) for name in inputs):
            raise KpeError(f"{self.path} is also an input, and would be overwritten. Choose another name or place.")
        try:
            folder = next(parent for parent in self.path.resolve().parents if parent.exists())
            tempfile.TemporaryFile(dir=folder).close()
            if exists:
                self.path.open("ab").close()  # On Windows this fails while Excel has the file open.
        except OSError as error:
            raise KpeError(
                f"Cannot write {self.path}: {error.strerror}. Close any program that has it open, check its "
                "permissions, or choose another place."
            ) from error

    @property
    def is_file(self) -> bool:
        """Whether it is replaced when complete. A pipe or a device is written to as the output comes."""
        if self.path is None or self.path.parent in (Path("/dev"), Path("/dev/fd")):
            return False
        return not os.path.exists(self.path) or self.path.is_file() or self.path.is_dir()  # noqa: PTH110

    def write(self, content: str | bytes | Iterable[bytes]) -> None:
        """Write `content`: text as UTF-8, or the pieces as they are made. A name that ends in .gz is compressed."""
        if isinstance(content, str):
            content = content.encode(errors="replace")
        pieces = [content] if isinstance(content, bytes) else content
        if self.path is None:
            _stream(pieces, sys.stdout.buffer)
            return
        if self.path.suffix.lower() == ".gz":
            pieces = _gzipped(pieces)
        if not self.is_file:
            with self.path.open("ab") as stream:
                _stream(pieces, stream)
            return
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # The pieces wait in a file without a name, of which a kill leaves nothing behind.
        with tempfile.TemporaryFile(dir=target.parent) as waiting:
            waiting.writelines(pieces)
            waiting.seek(0)
            with replacing(target) as scratch, scratch.open("wb") as file:
                shutil.copyfileobj(waiting, file)


def _stream(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    for piece in pieces:
        try:
            stream.write(piece)
            stream.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Closing it would fail again.
            raise KpeError(f"Cannot write the output: {error.strerror}. Free some space and run it again.") from error


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=31)
    yield from map(packer.compress, pieces)
    yield packer.flush()


def _is_read(output: Path, name: str) -> bool:
    with suppress(OSError, ValueError):
        if name == STANDARD_INPUT:
            return os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat())
        if not Path(name).is_dir():
            return output.samefile(name)
        inside = (Path(parent, file) for parent, _, files in os.walk(name) for file in files)
        same = [path for path in inside if path.exists() and path.samefile(output)]
        return any(on_disk(path).extension in (*KINDS, "") for path in same) and not _is_earlier_output(output)
    return False


def _is_earlier_output(path: Path) -> bool:
    """A table with the user's own columns, or their own records, cannot be told from an input, and counts as one."""
    with suppress(KpeError, KeyError, zipfile.BadZipFile, zlib.error):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
                return re.findall(rb"<t>(\w+)</t>", sheet.read(2_000))[:5] == b"id rank text score spans".split()
        with opened(on_disk(path)) as stream:
            return bool(_EARLIER_OUTPUT.match(stream.sample))
    return False
