"""The one family of errors that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class KpeError(Exception):
    """A mistake in the input or the set-up. Its message names the cause and the remedy."""


class Unavailable(KpeError):
    """A model cannot be loaded. It is no fault of one document, so a batch stops and does not skip them all."""


@contextmanager
def loading_a_model() -> Iterator[None]:
    """Within the block, which a document has set off, a `KpeError` becomes `Unavailable`."""
    try:
        yield
    except KpeError as error:
        raise Unavailable(str(error)) from error
