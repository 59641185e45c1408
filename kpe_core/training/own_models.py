"""Add, rename, delete and restore the user's trained models."""

import itertools
import re
import secrets
import shutil
import time
import unicodedata
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.rankers.model_entries import ModelEntry, entries, entry_file, models_dir

DAYS_KEPT = 30
_NAME = re.compile(r"\w[\w .-]{0,58}\w|\w")


def checked_name(name: str, *, renaming: Path | None = None) -> str:
    """`name` as it is stored, if a new model, or the one that is `renaming`, may take it."""
    name = unicodedata.normalize("NFC", name.strip())
    if not _NAME.fullmatch(name):
        raise KpeError("Name the model with 1 to 60 letters and digits, and spaces, dots or hyphens between them.")
    if _is_built_in(name):
        raise KpeError(f"{name} is the name of a method that comes with Keyphrase Lab. Choose another name.")
    if name.casefold() in _taken(renaming):
        raise KpeError(f"There is already a model called {name}. Choose another name.")
    return name


def free_name(corpus: str, claimed: Container[str] = ()) -> str:
    """A name for a model of the corpus or file called `corpus`, which no model has and which is not `claimed`."""
    words = " ".join(re.findall(r"[\w.-]+", unicodedata.normalize("NFC", Path(corpus).stem[:40])))
    return _numbered(f"My {words} model" if words else "My model", claimed)


def new_folder(name: str) -> Path:
    """Where to put a new model, which is listed once it is there. A `name` that is taken gets a number."""
    readable = "-".join(re.findall(r"[a-z0-9]+", name.lower())) or "model"
    folder = models_dir() / f"{readable}-{secrets.token_hex(3)}"
    ModelEntry(_numbered(name)).save(folder)
    return folder


def rename(folder: Path, name: str) -> None:
    """Give a model another name."""
    ModelEntry(checked_name(name, renaming=folder)).save(folder)


def delete(folder: Path) -> None:
    """Take a model out of use. It can be restored for `DAYS_KEPT` days."""
    ModelEntry(ModelEntry.of(folder).name, deleted=time.time()).save(folder)


def restore(folder: Path) -> None:
    """Undo a deletion."""
    ModelEntry(_numbered(ModelEntry.of(folder).name)).save(folder)


def deleted_models() -> dict[Path, ModelEntry]:
    """Those that can be restored. The files of older ones are removed; of a linked folder, only the link."""
    restorable = {}
    for folder, entry in entries().items():
        if entry.deleted and time.time() - entry.deleted < DAYS_KEPT * 24 * 3600:
            restorable[folder] = entry
        elif entry.deleted:
            with suppress(OSError):  # It stays out of use, and is tried again the next time.
                folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)
                entry_file(folder).unlink()
    return restorable


def _numbered(name: str, claimed: Container[str] = ()) -> str:
    taken = _taken()
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(free for free in names if free not in claimed and free.casefold() not in taken)


def _taken(but_by: Path | None = None) -> set[str]:
    return {entry.name.casefold() for folder, entry in entries().items() if folder != but_by and not entry.deleted}


def _is_built_in(name: str) -> bool:
    """Whether `name` reads as that of a shipped method, whatever its case, spaces and punctuation."""
    names = [name, *methods.METHODS, *map(methods.label, methods.METHODS)]
    wanted, *built_in = ("".join(filter(str.isalnum, each.casefold())) for each in names)
    return wanted in built_in
