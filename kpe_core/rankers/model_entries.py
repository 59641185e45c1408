"""The name of each of the user's trained models, and whether it is deleted.

A model's folder is its id, by which stored results refer to it, so it never moves. What can change is kept beside it.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.storage.files import data_dir, write_atomically
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelEntry:
    """`deleted` is the time of its deletion, in seconds since the epoch."""

    name: str
    deleted: float | None = None

    @classmethod
    def of(cls, folder: Path) -> "ModelEntry":
        """A folder that has no readable entry goes by its own name."""
        with suppress(OSError, ValueError, KeyError, TypeError, KpeError):
            if folder.parent.samefile(models_dir()):
                stored = json.loads(entry_file(folder).read_bytes())
                check_version(stored["format_version"], FORMAT_VERSION, entry_file(folder))
                return cls(str(stored["name"]), stored["deleted"] and float(stored["deleted"]))
        return cls(folder.name)

    def save(self, folder: Path) -> None:
        """Make it the entry of the model in `folder`."""
        write_atomically(entry_file(folder), json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}))


def models_dir() -> Path:
    """Where the app keeps the user's checkpoints."""
    return data_dir() / "models"


def entry_file(folder: Path) -> Path:
    """Outside the folder, which may be a link to a checkpoint that the user keeps elsewhere."""
    return folder.with_name(f"{folder.name}.entry.json")


def entries() -> dict[Path, ModelEntry]:
    """Every model of the user's, deleted ones too, in the order of their names."""
    by_folder = {config.parent: ModelEntry.of(config.parent) for config in models_dir().glob("*/config.json")}
    return dict(sorted(by_folder.items(), key=lambda item: item[1].name.casefold()))
