"""The folders of the user's trained models: naming, renaming and deleting them."""

import itertools
import re
import shutil
import unicodedata
from collections.abc import Container
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.rankers import methods

_NAME = re.compile(r"\w[\w .-]{0,58}\w|\w")


def model_folder(name: str, *, renaming: Path | None = None) -> Path:
    """Where a new model called `name` will live."""
    if not _NAME.fullmatch(name := unicodedata.normalize("NFC", name)):
        raise KpeError("Name the model with 1 to 60 letters and digits, and spaces, dots or hyphens between them.")
    if _is_built_in(name):
        raise KpeError(f"{name} is the name of a method that comes with Keyphrase Lab. Choose another name.")
    if _is_taken(name, renaming):
        raise KpeError(f"There is already a model called {name}. Choose another name.")
    return methods.models_dir() / name


def free_name(corpus: str, claimed: Container[str] = ()) -> str:
    """A name that `model_folder` takes, for a model of the corpus or file called `corpus`, and not `claimed`."""
    words = " ".join(re.findall(r"[\w.-]+", unicodedata.normalize("NFC", Path(corpus).stem[:40])))
    name = f"My {words} model" if words else "My model"
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(free for free in names if free not in claimed and not _is_taken(free))


def rename(folder: Path, name: str) -> Path:
    """Give a model another name, and return its new folder."""
    try:
        return folder.rename(model_folder(name, renaming=folder))
    except OSError as error:
        raise KpeError(f"Cannot rename {folder.name}: {error.strerror}. Check its folder's permissions.") from error


def delete(folder: Path) -> None:
    """Remove a model. Of one that is only linked into the models' folder, remove the link."""
    try:
        folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)
    except OSError as error:
        raise KpeError(f"Cannot delete {folder.name}: {error.strerror}. Check its folder's permissions.") from error


def _is_built_in(name: str) -> bool:
    """Whether `name` reads as that of a shipped method, whatever its case, spaces and punctuation."""
    names = [name, *methods.METHODS, *map(methods.label, methods.METHODS)]
    wanted, *built_in = ("".join(filter(str.isalnum, each.casefold())) for each in names)
    return wanted in built_in


def _is_taken(name: str, but_by: Path | None = None) -> bool:
    return any(other.name.casefold() == name.casefold() for other in methods.models_dir().glob("*") if other != but_by)
