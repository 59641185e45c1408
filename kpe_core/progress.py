"""How long work says how far it is, and how a terminal shows that."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
# Told how much is done, of how much (0 if that is not known), and the name of the stage, in the caller's own thread.
# Whatever it raises stops the work.
Progress = Callable[[int, int, str], None]


def silent(done: int, total: int, stage: str) -> None:
    """The progress that nobody watches."""


def counted(items: Sequence[Item], progress: Progress, stage: str) -> Iterator[Item]:
    """`items`, with a report before each and after the last."""
    for done, item in enumerate(items):
        progress(done, len(items), stage)
        yield item
    if items:
        progress(len(items), len(items), stage)


@contextmanager
def progress_bar(unit: str = "documents", *, always: bool = False) -> Iterator[Progress]:
    """A bar on standard error, `always` or if that is a terminal or a notebook and the work takes a while.

    One that is opened within another takes that one's line while it lasts.
    """
    disable = False if always or "ipykernel" in sys.modules else None
    with tqdm(unit=f" {unit}", disable=disable, delay=0 if always else 2, leave=always, position=0) as bar:

        def show(done: int, total: int, stage: str) -> None:
            begins = bool(bar.n) and (done < bar.n or stage != bar.desc)
            bar.set_description_str(stage, refresh=False)
            bar.total = total or None
            if begins:
                bar.reset()
            bar.update(done - bar.n)

        yield silent if bar.disable else show
