"""The one family of errors that a user can mend, and how their remedies name an option."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_OPTION = re.compile(r"""`([a-z_]+)=(?:"([^"`]*)"|([^`]*))`""")


class KpeError(Exception):
    """A mistake in the input or the set-up. Its message names the cause and the remedy.

    A message names an option as Python takes it, in backticks: `text_column=`, `language="fr"`, `keep_all=True`.
    The command and the app reword it, and so they do in a notice.
    """


class Unavailable(KpeError):
    """A model cannot be loaded. It is no fault of one document, so a batch stops and does not skip them all."""


def reworded(message: str, wording: Callable[[str, str], str]) -> str:
    """`message` with ``wording(name, value)`` in the place of each option that it names. The value may be empty."""
    return _OPTION.sub(lambda option: wording(option[1], option[2] or option[3] or ""), message)


@contextmanager
def loading_a_model() -> Iterator[None]:
    """Within the block, which a document has set off, a `KpeError` becomes `Unavailable`."""
    try:
        yield
    except KpeError as error:
        raise Unavailable(str(error)) from error
