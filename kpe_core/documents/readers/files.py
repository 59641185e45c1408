"""Read one file of any kind, or the files of a folder or an archive."""

import gzip
import io
import json
import re
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from kpe_core.documents.document import MAX_CHARACTERS, Document
from kpe_core.documents.readers.docx import docx_text
from kpe_core.documents.readers.exports.recognition import export_of, export_rows, refuse_unknown_export
from kpe_core.documents.readers.frames import parquet_rows
from kpe_core.documents.readers.headers import header_score
from kpe_core.documents.readers.json_files import json_rows
from kpe_core.documents.readers.labels import labels_of, separator_of
from kpe_core.documents.readers.markup import html_text, markdown_text
from kpe_core.documents.readers.outlines import OutlinedText
from kpe_core.documents.readers.pdf import pdf_text
from kpe_core.documents.readers.records import documents_of
from kpe_core.documents.readers.streams import Allowance, Peeked
from kpe_core.documents.readers.tables import delimited_rows
from kpe_core.documents.readers.xlsx import xlsx_rows
from kpe_core.documents.reading import Ambiguous, InputChanged, Item, Note, Problem, ReadOptions, Rows, too_long
from kpe_core.errors import KpeError

Packed = TypeVar("Packed")
Unpacked = TypeVar("Unpacked")

KINDS = {
    "txt": "text", "text": "text", "md": "markdown", "markdown": "markdown", "html": "html", "htm": "html",
    "xhtml": "html", "pdf": "pdf", "docx": "docx", "csv": "csv", "tsv": "tsv", "tab": "tsv", "xlsx": "xlsx",
    "xlsm": "xlsx", "json": "json", "jsonl": "jsonl", "ndjson": "jsonl", "key": "key", "zip": "zip",
    "docm": "docx", "dotx": "docx", "dotm": "docx", "xltx": "xlsx", "ris": "export", "bib": "export",
    "bibtex": "export", "nbib": "export", "medline": "export", "ciw": "export", "isi": "export", "enw": "export",
    "xml": "text", "nxml": "text", "tei": "text", "atom": "text", "net": "export", "parquet": "parquet",
}  # fmt: skip
_SAVE_AS = {
    "doc": "DOCX", "rtf": "DOCX", "odt": "DOCX", "pages": "DOCX", "xls": "XLSX", "ods": "XLSX", "numbers": "XLSX",
    "ppt": "PDF", "pptx": "PDF", "epub": "PDF", "tar": "ZIP", "tgz": "ZIP", "enl": "RIS", "enlx": "RIS", "rdf": "RIS",
    "sav": "CSV", "dta": "CSV", "rds": "CSV", "feather": "CSV", "sqlite": "CSV", "yaml": "JSON", "yml": "JSON",
}  # fmt: skip
_BINARY_KINDS = ("pdf", "docx", "xlsx", "zip", "parquet")
_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class File:
    """Bytes with a name: on disk, uploaded, or in an archive. An upload has an `allowance` for unpacking."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    allowance: Allowance | None = None
    packed: bool = False

    @property
    def path(self) -> PurePosixPath:
        """The name without ``.gz``."""
        path = PurePosixPath(self.name)
        return path.with_suffix("") if path.suffix.lower() == ".gz" else path

    @property
    def extension(self) -> str:
        """In lower case, without its dot."""
        return self.path.suffix[1:].lower()


def on_disk(path: Path, name: str | None = None) -> File:
    """The file at `path`, called `name` in ids and messages."""
    return File(name or str(path), partial(_unchanging, path))


@contextmanager
def _unchanging(path: Path) -> Iterator[IO[bytes]]:
    """The open file, which must not have been saved again by the time that it is closed."""

    def version() -> tuple[int, ...]:
        status = path.stat()
        return (status.st_ino, status.st_size, status.st_mtime_ns) if path.is_file() else ()

    version_opened = version()
    try:
        with path.open("rb") as stream:
            yield stream
    finally:
        # A reader that was abandoned has nobody left to tell.
        if not isinstance(sys.exception(), GeneratorExit) and version() != version_opened:
            raise InputChanged(f"{path} was saved again while it was being read. Start again, and leave it as it is.")


def is_wanted(name: str) -> bool:
    """Whether a file in a folder is the user's own, and not something that a system or an editor left there."""
    parts = PurePosixPath(name).parts
    return not any(part.startswith((".", "~$", "__MACOSX")) or part in ("Thumbs.db", "desktop.ini") for part in parts)


def _is_known(file: File) -> bool:
    """Most XML that lies in a folder is some program's own."""
    if file.extension != "xml":
        return file.extension in KINDS
    with suppress(KpeError), opened(file) as stream:
        return export_of(stream.sample, named_so=False) is not None
    return False


def read_folder(files: Iterable[File], name: str, options: ReadOptions) -> Iterator[Item | Note]:
    """Files that were found and not named: those of other kinds are counted, and one that fails is not fatal."""
    known: list[File] = []
    others: list[File] = []
    for file in files:
        (known if _is_known(file) else others).append(file)
    if not known:  # Corpora of bare text files often have no extensions.
        known, others = [file for file in others if not file.extension], [file for file in others if file.extension]
    for item in read_files(known, options, ask=False):
        yield replace(item, fatal=False) if isinstance(item, Problem) else item
    if others:
        names = ", ".join(file.name for file in others[:3]) + (f" and {len(others) - 3} more" if others[3:] else "")
        yield Problem(name, f"Files of other kinds are not read: {names}. Save them as text, PDF or DOCX.")


def read_files(files: Sequence[File], options: ReadOptions, *, ask: bool = True) -> Iterator[Item | Note]:
    """The documents of `files`. A ``.key`` file labels the document of the same name, beside it or elsewhere.

    Among several files, an ambiguous one stops the others only to `ask` what has not been answered yet.
    """
    keys: defaultdict[str, list[File]] = defaultdict(list)
    for file in files:
        if file.extension == "key":
            keys[file.path.stem.casefold()].append(file)
    texts = [file for file in files if file.extension != "key"]
    for stem in sorted(keys.keys() - {file.path.stem.casefold() for file in texts}):
        yield Problem(keys[stem][0].name, "It has keyphrases but no document. Add the .txt file of the same name.")
    for file in texts:
        namesakes = keys.get(file.path.stem.casefold(), []) if options.labelled else []
        near = [key for key in namesakes if key.path.parent == file.path.parent] or namesakes
        try:
            labels = _key_labels(near, options)
            for item in _read(file, options, f"{file.name}:" if len(texts) > 1 else ""):
                yield replace(item, keyphrases=labels) if labels and isinstance(item, Document) else item
        except InputChanged:
            raise
        except KpeError as error:
            if isinstance(error, Ambiguous) and (
                len(texts) == 1 or (ask and getattr(options, error.option, None) is None)
            ):
                raise
            yield Problem(file.name, str(error), fatal=True)
        except MemoryError:
            yield Problem(file.name, "There is not enough memory to read it. Split it.", fatal=True)
        except Exception as error:  # A library's fault, or ours, must not cost the other files.
            cause = f"Its reader failed ({type(error).__name__}: {str(error)[:100]})."
            yield Problem(file.name, f"{cause} Save it again, or in another format.", fatal=True)


def _key_labels(keys: Sequence[File], options: ReadOptions) -> tuple[str, ...]:
    if not keys:
        return ()
    if len(keys) > 1:
        raise KpeError(f"Both {keys[0].name} and {keys[1].name} could be its keyphrases. Put the right one beside it.")
    with opened(keys[0], options.encoding) as stream:
        text = _plain_text(stream)
    return labels_of(text, options.separator or separator_of([text], keys[0].name))


@contextmanager
def opened(file: File, encoding: str | None = None) -> Iterator[Peeked]:
    """A file's bytes, unpacked if they are gzip. What goes wrong in reading them becomes a `KpeError`."""
    peeked = partial(Peeked, encoding=encoding, is_table=KINDS.get(file.extension) in ("csv", "tsv"))
    try:
        with ExitStack() as stack:
            stream = peeked(stack.enter_context(file.open()))
            if stream.head.startswith(_GZIP):
                if file.allowance:
                    _spend_unpacked(file, file.allowance)
                stream = peeked(stack.enter_context(gzip.GzipFile(fileobj=io.BufferedReader(stream))))
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise KpeError("It is compressed, and damaged or cut short. Copy or pack it again.") from error
    except OSError as error:
        raise KpeError(f"It cannot be read: {error.strerror or error}. Check its name and permissions.") from error


def _spend_unpacked(file: File, allowance: Allowance) -> None:
    """Count what gzip unpacks to before any of it is kept: the size that it states cannot be trusted."""
    with file.open() as packed, gzip.GzipFile(fileobj=packed) as unpacked:
        while chunk := unpacked.read(2**20):
            allowance.spend(len(chunk))


def rows_of(file: File, stream: Peeked, options: ReadOptions) -> Rows | None:
    """The rows of a corpus file; None for any other kind."""
    kind = _kind(file, stream)
    if kind == "export":
        if database := export_of(stream.sample, named_so=True):
            return export_rows(database, stream.text())
        raise KpeError("It holds no record of RIS, BibTeX, PubMed, EndNote or Web of Science. Export it again.")
    if kind in ("csv", "tsv"):
        return delimited_rows(stream, options, "," if kind == "csv" else "\t")
    if kind in ("json", "jsonl"):
        return json_rows(stream, options, lines=kind == "jsonl")
    if kind == "parquet":
        return parquet_rows(stream.whole(), file.allowance)
    return xlsx_rows(stream.whole(), file.name, options, file.allowance) if kind == "xlsx" else None


def _read(file: File, options: ReadOptions, id_prefix: str) -> Iterator[Item | Note]:
    with opened(file, options.encoding) as stream:
        kind = _kind(file, stream)
        if kind not in _BINARY_KINDS and not options.encoding and not stream.encoding.lower().startswith("utf"):
            remedy = "If its accents look wrong, give `encoding=`, or save it as UTF-8."
            yield Note(file.name, f"It is not in UTF-8, and was read as {stream.encoding}. {remedy}")
        if (rows := rows_of(file, stream, options)) is not None:
            yield from documents_of(rows, file.name, options, id_prefix)
        elif kind == "zip":
            yield from _archive(file, stream.whole(), options)
        elif kind == "pdf":
            (text, headings), warnings = pdf_text(stream.whole())
            yield Document(id=file.name, text=text, headings=headings, warnings=warnings, converted=True)
        else:
            text, headings = _text(kind, file, stream)
            yield Document(id=file.name, text=text, headings=headings, converted=kind != "text")


def _kind(file: File, stream: Peeked) -> str:
    """What the first bytes show, and else what the name says."""
    head, kind = stream.head, KINDS.get(file.extension)
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if file.extension in _SAVE_AS:
        remedy = f"Save it as {_SAVE_AS[file.extension]}."
        if file.extension == "xls":
            remedy += " Excel and LibreOffice do so under Save As. From Web of Science, export a tab-delimited file."
        raise KpeError(f"Files of the kind .{file.extension} are not read. {remedy}")
    if head.startswith(_OLD_OFFICE):
        raise KpeError("It is encrypted, or in Office's old format. Save it as DOCX or XLSX, without a password.")
    if head.startswith(_ZIP) and kind not in ("docx", "xlsx", "zip"):
        return "docx" if b"word/document" in head else "xlsx" if b"xl/workbook" in head else "zip"
    if not head and kind in _BINARY_KINDS:
        raise KpeError("The file is empty. Export or copy it again.")
    if kind in (*_BINARY_KINDS, "markdown", "html"):
        return kind
    if export_of(stream.sample, named_so=kind == "export"):
        return "export"
    if kind not in (None, "text", "export"):
        return kind
    sample = stream.sample.lstrip()
    first = re.split("[\r\n]", sample[:2_000])[0]
    is_header = len(first.split()) < 2 * len(re.split("[,;]", first))
    # Excel saves "Unicode text" as a .txt with tabs.
    if any(header_score(first.split(mark), ReadOptions()) > 2 for mark in ("\t,;" if is_header or not kind else "\t")):
        return "tsv"
    return "export" if kind == "export" else _kind_of_text(sample)


def _kind_of_text(sample: str) -> str:
    if re.match(r"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", sample, re.IGNORECASE):
        return "html"
    if re.match(r'\[\s*\{\s*"|\{\s*"[^"\n]*"\s*:(?!.*\}\s*\n)', sample):
        return "json"
    try:
        return "jsonl" if isinstance(json.loads(sample.partition("\n")[0]), dict) else "text"
    except (ValueError, RecursionError):
        return "text"


def _text(kind: str, file: File, stream: Peeked) -> OutlinedText:
    if kind == "docx":
        return docx_text(stream.whole(), file.allowance)
    if kind == "html":
        return html_text(stream)
    if kind == "markdown":
        return markdown_text(_plain_text(stream))
    refuse_unknown_export(stream.sample, named_xml=file.extension in ("xml", "nxml", "tei", "atom"))
    return OutlinedText(_plain_text(stream))


def _plain_text(stream: Peeked) -> str:
    text = stream.text().read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise too_long()
    return text


def _unzip(step: Callable[[Packed], Unpacked], packed: Packed) -> Unpacked:
    """A damaged name or offset raises none of zipfile's own errors."""
    try:
        return step(packed)
    except (ValueError, OverflowError, NotImplementedError) as error:
        raise zipfile.BadZipFile from error


def _archive(file: File, content: IO[bytes], options: ReadOptions) -> Iterator[Item | Note]:
    """A ZIP archive is read as the folder that it holds, and never written to disk."""
    if file.packed:
        raise KpeError("An archive inside an archive is not read. Unpack it first.")
    with _unzip(zipfile.ZipFile, content) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and is_wanted(member.filename)]
        if any(member.flag_bits & 1 for member in members):
            raise KpeError("It is an encrypted archive. Pack it again without a password.")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise KpeError("It is packed by an unusual method. Unpack it, or pack it again as an ordinary ZIP.")
        if file.allowance:
            file.allowance.spend(sum(member.file_size for member in members))
        members.sort(key=lambda member: member.filename)
        files = [File(m.filename, partial(_unzip, archive.open, m), file.allowance, packed=True) for m in members]
        yield from read_folder(files, file.name, options)
