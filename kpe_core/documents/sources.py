"""The way in for every page and command: corpora by name, files, folders, standard input and uploads."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.documents.checks import Checks
from kpe_core.documents.corpora.named import corpus_names, find_named, load_named
from kpe_core.documents.document import Document
from kpe_core.documents.readers.files import File, is_wanted, on_disk, read_files, read_folder
from kpe_core.documents.readers.frames import frame_rows
from kpe_core.documents.readers.frames import is_frame as is_frame
from kpe_core.documents.readers.records import documents_of
from kpe_core.documents.readers.streams import Allowance
from kpe_core.documents.reading import MAX_UPLOAD_BYTES, MAX_UPLOAD_ROWS, ColumnsRead, Item, Note, Problem, ReadOptions
from kpe_core.errors import KpeError
from kpe_core.notices import inform, warn
from kpe_core.output.shell import expanded
from kpe_core.progress import Progress, silent

if TYPE_CHECKING:
    from pandas import DataFrame

STANDARD_INPUT = "-"

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Gathered:
    """The documents that were read, and the rows and files that were not."""

    documents: list[Document]
    problems: list[Problem]
    notes: list[Note]


def report(problem: Problem) -> None:
    """Warn of a row or a file that was left out."""
    warn(f"Skipped {problem}")


def tell(note: Note) -> None:
    """Pass a note on. Which columns were read is no cause for a warning."""
    (inform if isinstance(note, ColumnsRead) else warn)(str(note))


def load_corpus(
    source: "str | os.PathLike[str] | Sequence[str] | DataFrame",
    options: ReadOptions = _DEFAULTS,
    *,
    on_problem: Callable[[Problem], None] = report,
    progress: Progress = silent,
    ignore: Sequence[Path] = (),
) -> list[Document]:
    """All documents of named corpora, files, folders or a DataFrame.

    A bad row is skipped; a file that breaks off is refused.
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    items = read_frame(source, options) if is_frame(source) else read_paths(sources, options, progress, ignore=ignore)
    corpus = _gathered(items, [])
    for problem in corpus.problems:
        if problem.fatal:
            raise KpeError(str(problem))
        on_problem(problem)
    return corpus.documents


def read_paths(
    sources: Sequence[str | os.PathLike[str]],
    options: ReadOptions = _DEFAULTS,
    progress: Progress = silent,
    *,
    ignore: Sequence[Path] = (),
) -> Iterator[Item]:
    """The documents of named corpora, files, folders and ``-``, a row at a time. A missing path is refused at once.

    `ignore` are the caller's own outputs, which may lie in one of the folders.
    """
    names = expanded(os.fspath(source) for source in sources)
    kinds = [_kind_of_source(name) for name in names]

    def read(kind: str, group: list[str]) -> Iterable[Item | Note]:
        if kind == "file":
            return read_files(list(map(_named_file, group)), options)
        if kind == "named":
            return chain.from_iterable(load_named(name, progress) for name in group)
        return chain.from_iterable(
            read_folder(_walk(Path(name), len(names) > 1, ignore), name, options) for name in group
        )

    groups = groupby(zip(kinds, names, strict=True), key=lambda pair: pair[0])
    items = chain.from_iterable(read(kind, [name for _, name in group]) for kind, group in groups)
    return _checked(items, ", ".join(names[:3]), options, tell)


def read_frame(frame: object, options: ReadOptions = _DEFAULTS) -> Iterator[Item]:
    """The documents of a pandas DataFrame, whose columns are read as a table's are."""
    name = "the DataFrame"
    return _checked(documents_of(frame_rows(frame), name, options, ""), name, options, tell)


def read_uploads(files: Iterable[tuple[str, bytes]], options: ReadOptions = _DEFAULTS) -> Gathered:
    """The documents of uploaded files, each given by its name and content. Nothing on disk is read or written."""
    allowance = Allowance()
    taken, refused = [], []
    for name, content in files:
        if len(content) > MAX_UPLOAD_BYTES:
            message = f"It is larger than the limit of {MAX_UPLOAD_BYTES >> 20} MB. Split it, or use `kpe extract`."
            refused.append(Problem(name, message, fatal=True))
        else:
            taken.append(File(name, partial(io.BytesIO, content), allowance))
    where = ", ".join(file.name for file in taken[:3]) or "The upload"
    items = _few_enough(chain(refused, read_files(taken, options)), where)
    notes: list[Note] = []
    return _gathered(_checked(items, where, options, notes.append), notes)


def as_argument(name: str) -> str:
    """A file's name as a command takes it, which would read a leading dash as a flag."""
    return f"./{name}" if name.startswith("-") else name


def _few_enough(items: Iterable[Item | Note], where: str) -> Iterator[Item | Note]:
    rows = 0
    for item in items:
        if (rows := rows + (not isinstance(item, Note))) > MAX_UPLOAD_ROWS:
            raise KpeError(
                f"{where} has more than the limit of {MAX_UPLOAD_ROWS:,} rows. Split it, or use `kpe extract`."
            )
        yield item


def _kind_of_source(name: str) -> str:
    """What is on disk comes before a named corpus of the same name."""
    if name == STANDARD_INPUT or os.path.exists(name):  # noqa: PTH110 (Path.exists raises on a pasted text.)
        return "folder" if name != STANDARD_INPUT and Path(name).is_dir() else "file"
    if find_named(name):
        return "named"
    raise KpeError(
        f"There is no file, folder or corpus {name[:200]!r}. Check the path, give - to read standard input, "
        f"or choose from: {', '.join(corpus_names())}."
    )


def _named_file(name: str) -> File:
    return File(name, lambda: nullcontext(sys.stdin.buffer)) if name == STANDARD_INPUT else on_disk(Path(name), name)


def _walk(folder: Path, in_full: bool, ignore: Sequence[Path]) -> Iterator[File]:
    """The files under `folder` in a fixed order, named from there unless it is one of several."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(filter(is_wanted, folders))
        for name in sorted(filter(is_wanted, names)):
            path = Path(parent, name)
            if path.is_file() and not any(name == own.name and path.resolve() == own.resolve() for own in ignore):
                yield on_disk(path, (path if in_full else path.relative_to(folder)).as_posix())


def _checked(
    items: Iterable[Item | Note], where: str, options: ReadOptions, on_note: Callable[[Note], None]
) -> Iterator[Item]:
    """The documents up to the limit, and the problems among them. Input that has no document is refused."""
    held: list[Problem] = []  # Until there is a document, a problem may turn out to be the one error to show.
    waiting: list[Note] = []
    with closing(Checks()) as checks:
        for item in items:
            if isinstance(item, Note):
                waiting.append(item)
            elif isinstance(item, Document):
                while waiting:
                    on_note(waiting.pop(0))
                yield from held
                held.clear()
                given = {name: value for name in ("keep_all", "language") if (value := getattr(options, name))}
                yield checks.passed(replace(item, **given) if given else item)
                if checks.documents == options.limit:
                    break
            elif checks.documents:
                yield item
            else:
                held.append(item)
    if held:
        raise KpeError(str(held[0]) + (f" Nor could {len(held) - 1:,} more be read." if held[1:] else ""))
    if not checks.documents:
        raise KpeError(f"{where} holds no documents. Give a text file, or a table with a text column and some rows.")
    for note in chain(waiting, checks.notes(where)):
        on_note(note)


def _gathered(items: Iterable[Item], notes: list[Note]) -> Gathered:
    corpus = Gathered([], [], notes)
    for item in items:
        if isinstance(item, Problem):
            corpus.problems.append(item)
        else:
            corpus.documents.append(item)
    return corpus
