"""Every stored format carries a version. A release opens all earlier ones, and refuses a later one by name."""

from kpe_core.errors import KpeError


class NewerFormat(KpeError):
    """What was stored is intact, but only a later release can open it."""


def check_version(stored: int, supported: int, name: object) -> None:
    """Refuse the thing called `name` if its `stored` format version is later than the `supported` one."""
    if stored > supported:
        raise NewerFormat(
            f"{name} was written by a newer Keyphrase Lab, in format {stored}; this one reads up to format "
            f"{supported}. Upgrade to open it."
        )
