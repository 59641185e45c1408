"""Each visitor's one workspace in this process, and in a classroom the end of its life."""

import os
import shutil
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from kpe_core.storage.cache import expire
from kpe_core.storage.files import data_dir
from kpe_core.workspace.store import Workspace

HOURS_VARIABLE = "KPE_CLASSROOM_HOURS"
CLASSROOM_HOURS = 24
_MOST_BYTES = 200 << 20
_LAST_VISIT = "last-visit"
_LOOK_EVERY_SECONDS = 60
_open: dict[Path, Workspace] = {}
_lock = threading.RLock()


def hours_kept() -> float:
    """How long after a visitor's last click a classroom keeps their work."""
    return float(os.environ.get(HOURS_VARIABLE) or CLASSROOM_HOURS)


def visitors_dir() -> Path:
    """The folder of a classroom's visitors."""
    return data_dir() / "visitors"


def workspace_in(home: Path) -> Workspace:
    """The workspace of the visitor whose folder is `home`."""
    with _lock:
        if home not in _open or _open[home].erased:
            _open[home] = Workspace(home / "workspace", most_bytes=None if home == data_dir() else _MOST_BYTES)
        return _open[home]


def note_visit(home: Path, *, expires: bool) -> None:
    """See whether the workspace is still there. If it `expires`, begin its time again, unless that is over."""
    if workspace_in(home).gone:
        _forget_readings()
    if "writing" in workspace_in(home).troubles:
        with workspace_in(home).transaction():
            pass  # Its end tries again to write what is unsaved.
    if not expires:
        return
    _start_watching()
    with _lock, suppress(OSError):
        _erase_if_over(home)
        home.mkdir(0o700, parents=True, exist_ok=True)
        (home / _LAST_VISIT).touch()


def erase(home: Path) -> None:
    """Remove a visitor's workspace."""
    with _lock:
        workspace_in(home).erase()
        del _open[home]
    _forget_readings()


def erase_expired() -> None:
    """Remove all of each classroom visitor whose time is over, and what the cache holds of their documents."""
    for home in visitors_dir().glob("*/"):
        with _lock, suppress(OSError):
            _erase_if_over(home)
    with suppress(OSError):
        expire(3600 * hours_kept())


def _erase_if_over(home: Path) -> None:
    stamp = home / _LAST_VISIT
    if home.is_dir() and not stamp.exists():
        stamp.touch()  # With no record of a last visit, the time begins now.
    elif home.is_dir() and time.time() - stamp.stat().st_mtime > 3600 * hours_kept():
        erase(home)
        shutil.rmtree(home)


def _forget_readings() -> None:
    from kpe_core.workspace import library  # It imports every reader, which ``kpe app`` need not wait for.

    library.forget_readings()


@cache
def _start_watching() -> None:
    def watch() -> None:
        while True:
            erase_expired()
            time.sleep(_LOOK_EVERY_SECONDS)

    threading.Thread(target=watch, name="expiry", daemon=True).start()
