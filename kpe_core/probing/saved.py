"""Saved and shipped runs. A saved run of the user's own corpus keeps a copy of it, to resume and to drill down."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from kpe_core.documents.corpora.named import NAMED_CORPORA, load_named
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Gold
from kpe_core.probing.run import Header, Run, read_header
from kpe_core.storage.digests import digest
from kpe_core.storage.files import write_atomically

SHIPPED = Path(__file__).with_name("shipped")


def runs_folder(home: Path) -> Path:
    """Where the runs of the user whose folder is `home` are kept."""
    return home / "sweeps"


def labelled(documents: Iterable[Document]) -> list[Document]:
    """The documents that can be scored."""
    return [document for document in documents if Gold.of(document, "standard").keys]


def corpus_digest(documents: Iterable[Document]) -> str:
    """Changes with any id, text, tag or label."""
    return digest(_lines(documents))[:16]


def save(run: Run, documents: Sequence[Document], folder: Path) -> None:
    """Save `run` under its id. It never replaces a complete run that has more than it has.

    A complete run takes the place of the same sweep left unfinished by an earlier release, whose id differs.
    """
    path = folder / f"{run.header.id}.npz"
    with suppress(KpeError):
        old, new = read_header(path), run.header
        if old.complete and (not new.complete or len(new.transforms) < len(old.transforms)):
            return
    if run.header.settings.data not in NAMED_CORPORA and not _copy(path).is_file():
        write_atomically(_copy(path), _lines(documents))
    run.save(path)
    if run.header.complete:
        for other, header in listed(folder).items():
            if isinstance(header, Header) and not header.complete and _is_same_sweep(header, run.header):
                delete(other)


def _is_same_sweep(one: Header, other: Header) -> bool:
    same_weights = one.versions["encoder"] == other.versions["encoder"]
    return same_weights and one.corpus == other.corpus and one.settings.asks_the_same_as(other.settings)


def is_complete(folder: Path, id: str) -> bool:
    """Whether `folder` holds that run, finished and readable."""
    with suppress(KpeError):
        return read_header(folder / f"{id}.npz").complete
    return False


def listed(folder: Path) -> dict[Path, Header | KpeError]:
    """The runs in `folder` by name, each with its header or with why that cannot be read."""
    runs: dict[Path, Header | KpeError] = {}
    for path in sorted(folder.glob("*.npz")):
        try:
            runs[path] = read_header(path)
        except KpeError as error:
            runs[path] = error
    return runs


def delete(path: Path) -> None:
    """Remove a saved run and its copy of the corpus."""
    try:
        path.unlink(missing_ok=True)
        _copy(path).unlink(missing_ok=True)
    except OSError as error:
        raise KpeError(f"Cannot delete {path.name}: {error.strerror}. Check the folder's permissions.") from error


def contents_of(path: Path) -> dict[Path, bytes]:
    """The files of a saved run, for writing them back after `delete`."""
    try:
        return {file: file.read_bytes() for file in (_copy(path), path) if file.is_file()}
    except OSError as error:
        raise KpeError(f"Cannot read {path.name}: {error.strerror}. Check the folder's permissions.") from error


def documents_of(path: Path, header: Header) -> list[Document]:
    """The labelled documents of the run at `path`. A path in its settings is never opened."""
    if header.settings.data in NAMED_CORPORA:
        return labelled(load_named(header.settings.data)[: header.settings.reading.limit])
    try:
        return [Document.from_json(json.loads(line)) for line in _copy(path).read_bytes().splitlines()]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise KpeError("The run's copy of its corpus is missing or damaged. Run the sweep again.") from error


def _copy(path: Path) -> Path:
    return path.with_suffix(".jsonl")


def _lines(documents: Iterable[Document]) -> str:
    return "".join(json.dumps(document.to_json()) + "\n" for document in documents)
