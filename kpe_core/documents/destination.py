"""What may be given as ``--output``: no input, and no name that promises another format."""

import logging
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kpe_core.documents.readers.files import KINDS, on_disk, opened
from kpe_core.documents.sources import STANDARD_INPUT
from kpe_core.errors import KpeError

_OTHER_FORMATS = re.compile(
    r"png|jpe?g|gif|svg|pdf|docx?|od[st]|rtf|xls[xmb]?|[ct]sv|html?|n?xml|json|jsonl|ndjson|ya?ml|ris|bib|nbib|enw|"
    r"parquet|feather|npz|pkl|db|sqlite3?|zip|gz|bz2|xz|zst|tar"
)
# How the files of `kpe extract`, `kpe disk` and `kpe map` begin.
_EARLIER_OUTPUT = re.compile(
    r'\Z|(?:\[\n)?\{"id": ".*", "keyphrases": \[.*\], "warnings": |id[,\t]rank[,\t]text[,\t]score[,\t]spans'
    r"|.*\n  +(?:1  \S.*  -?\d+\.\d*(?:e[+-]\d+)?(?:  +\d+%)?(?:  +→ .*)?|\(no keyphrases\))\n"
    r'|\{"format_version": \d+, "(?:curvature|themes)"|kind,text,.*,ball_0|<!doctype html>(?s:.*)json" id="scene">'
)
_log = logging.getLogger(__name__)


def format_of(output: Path | None, given: str | None, by_extension: Mapping[str, str], usual: str) -> str:
    """The format that was `given`, or that the name of `output` stands for, or else the `usual` one."""
    extension = output.suffix[1:].lower() if output else ""
    if given or extension in by_extension:
        return given or by_extension[extension]
    if _OTHER_FORMATS.fullmatch(extension):
        known = ", ".join(f".{name}" for name in by_extension)
        raise KpeError(f"This command writes no .{extension} file. End --output in one of {known}, or give --format.")
    if extension not in ("", "txt"):
        _log.warning("The name %s stands for no format, so it is written as %s. --format chooses one.", output, usual)
    return usual


def check_output(output: Path, inputs: Sequence[str]) -> None:
    """Refuse to replace an input. In a folder that is read, only an earlier output may be replaced."""
    if not os.path.exists(output):  # noqa: PTH110 (Path.exists raises where it may not look.)
        return
    if output.is_dir():
        raise KpeError(f"--output {output} is a folder. Name a file, such as {output / 'keyphrases.csv'}.")
    if output.is_file() and any(_is_read(output, name) for name in inputs):
        raise KpeError(f"--output {output} is also an input, and would be overwritten. Choose another name or place.")


def _is_read(output: Path, name: str) -> bool:
    with suppress(OSError, ValueError):
        if name == STANDARD_INPUT:
            return os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat())
        if not Path(name).is_dir():
            return output.samefile(name)
        inside = (Path(parent, own) for parent, _, names in os.walk(name) for own in names)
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
