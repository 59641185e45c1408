"""What the engine tells its user beside a result.

Code at any depth calls `warn` or `inform`. A use case runs inside `collecting` and returns the notices with its
result. They also go to the logger ``kpe_core`` as they happen, which is how a terminal shows them during long work.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

_log = logging.getLogger("kpe_core")


@dataclass(frozen=True)
class Notice:
    """A ``warning`` may change how the result should be read. ``info`` says how it was made."""

    message: str
    level: Literal["warning", "info"] = "warning"


_collectors: ContextVar[tuple[list[Notice], ...]] = ContextVar("collectors", default=())


def tell(notice: Notice) -> None:
    """Log `notice`, and add it to every collector that is open."""
    for collected in _collectors.get():
        if notice not in collected:
            collected.append(notice)
    level = logging.WARNING if notice.level == "warning" else logging.INFO
    _log.log(level, "%s", notice.message, extra={"collected": bool(_collectors.get())})  # A page shows the others.


def warn(message: str) -> None:
    """Tell the user of something that may change how they should read the result."""
    tell(Notice(message))


def inform(message: str) -> None:
    """Tell the user how the result was made."""
    tell(Notice(message, "info"))


@contextmanager
def collecting() -> Iterator[list[Notice]]:
    """Gather the notices of the block and of its workers, each once. A generator must not yield inside the block."""
    collected: list[Notice] = []
    token = _collectors.set((*_collectors.get(), collected))
    try:
        yield collected
    finally:
        _collectors.reset(token)
