"""Where the user's files live, and writes that a kill or a full disk cannot tear."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from kpe_core.errors import KpeError

_APP = "keyphrase-lab"
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkpoints inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "checkpoints" if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent / "checkpoints"


def app_folder() -> Path:
    """The folder of ``app.py``: inside the package in a wheel, beside it in a checkout."""
    return _PACKAGE / "webapp" if (_PACKAGE / "webapp").is_dir() else _PACKAGE.parent


def data_dir() -> Path:
    """The folder of saved runs and trained models. ``KPE_HOME`` overrides it."""
    home = os.environ.get("KPE_HOME")
    return Path(home).expanduser() / "data" if home else platformdirs.user_data_path(_APP)


def cache_dir() -> Path:
    """The folder of everything that can be rebuilt. ``KPE_HOME`` overrides it."""
    home = os.environ.get("KPE_HOME")
    return Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path(_APP)


def keep_private(original: Path, derived: Path) -> None:
    """Let only those read `derived` who may read `original`, if that exists."""
    if original.is_file():
        with suppress(OSError):  # Some file systems have no permissions.
            derived.touch(0o600)
            derived.chmod(original.stat().st_mode & 0o777 | 0o600)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block ends well."""
    scratch = path.parent / (f".{path.name[:200]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        keep_private(path, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):
            shutil.copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        raise KpeError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another place; "
            "what was saved before is untouched."
        ) from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write `content` (text as UTF-8) so that `path` holds either all of it or what it held before."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
