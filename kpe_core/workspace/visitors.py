"""Each visitor's one workspace in this process, and in a classroom the end of its life."""

import os
import secrets
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.storage.cache import expire
from kpe_core.storage.files import data_dir
from kpe_core.workspace.store import Workspace

HOURS_VARIABLE = "KPE_CLASSROOM_HOURS"
CLASSROOM_HOURS = 24
_MOST_BYTES = 200 << 20
_LAST_VISIT = "last-visit"  # It holds the hours that the visitor was promised.
_CODE_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None looks like another.
_LOOK_EVERY_SECONDS = 60
_open: dict[Path, Workspace] = {}
_lock = threading.RLock()


def hours_kept() -> float:
    """How long after a visitor's last click a classroom keeps their work."""
    return float(os.environ.get(HOURS_VARIABLE) or CLASSROOM_HOURS)


def visitors_dir() -> Path:
    """The folder of a classroom's visitors."""
    return data_dir() / "visitors"


def kept_join_code() -> str:
    """A random code that stays the same over restarts, so that open tabs and shared links go on working."""
    path = visitors_dir() / "join-code"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        if not path.read_text().strip():
            path.write_text("".join(secrets.choice(_CODE_CHARACTERS) for _ in range(10)))
        return path.read_text().strip()
    except OSError as error:
        raise KpeError(f"Cannot keep the join code in {path}: {error.strerror}. Check its permissions.") from error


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
    with _lock, suppress(OSError, ValueError):
        _erase_if_over(home)
        home.mkdir(0o700, parents=True, exist_ok=True)
        (home / _LAST_VISIT).write_text(str(hours_kept()))


def erase(home: Path) -> None:
    """Remove a visitor's workspace."""
    with _lock:
        workspace_in(home).erase()
        del _open[home]
    _forget_readings()


def erase_expired() -> None:
    """Remove all of each classroom visitor whose time is over, and what the cache holds of their documents."""
    for home in visitors_dir().glob("*/"):
        with _lock, suppress(OSError, ValueError):
            _erase_if_over(home)
    with suppress(OSError):
        expire(3600 * hours_kept())


def erase_all() -> int:
    """Remove every classroom visitor's work, what the cache holds of it, and the join code. Return their number."""
    count = len(list(visitors_dir().glob("*/")))
    try:
        if visitors_dir().exists():
            shutil.rmtree(visitors_dir())
        expire(0)
    except OSError as error:
        raise KpeError(f"Cannot remove {error.filename}: {error.strerror}. Stop the app, and try again.") from error
    return count


def start_watching() -> None:
    """Remove expired work now, and from now on as it expires."""

    def watch() -> None:
        while True:
            time.sleep(_LOOK_EVERY_SECONDS)
            erase_expired()

    erase_expired()
    threading.Thread(target=watch, name="expiry", daemon=True).start()


def _erase_if_over(home: Path) -> None:
    if not home.is_dir():
        return
    stamp = home / _LAST_VISIT
    if not stamp.exists():
        stamp.touch()  # With no record of a last visit, the time begins now.
    # The host may shorten the promised time. A start without --keep-hours leaves it as it is.
    limits = [float(hours) for hours in (stamp.read_text(), os.environ.get(HOURS_VARIABLE)) if hours]
    if time.time() - stamp.stat().st_mtime > 3600 * min(limits, default=CLASSROOM_HOURS):
        if home in _open:
            erase(home)
        shutil.rmtree(home)


def _forget_readings() -> None:
    from kpe_core.workspace import library  # It imports every reader, which ``kpe app`` need not wait for.

    library.forget_readings()
