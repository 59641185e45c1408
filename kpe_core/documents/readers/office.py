"""What Word's and Excel's files share: both are ZIP archives of XML, whose size is checked before they are parsed."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from kpe_core.documents.readers.streams import Allowance
from kpe_core.errors import KpeError

MAX_TAGS = 5_000_000


@contextmanager
def opening(file: IO[bytes], kind: str, allowance: Allowance | None) -> Iterator[zipfile.ZipFile]:
    """The archive. Whatever goes wrong in reading it is put down to damage."""
    try:
        with zipfile.ZipFile(file) as archive:
            if allowance:
                allowance.spend(sum(member.file_size for member in archive.infolist()))
            yield archive
    except (KpeError, MemoryError):
        raise
    except Exception as error:  # The libraries pass on whatever zipfile, zlib and the XML parsers raise.
        raise KpeError(f"It is a damaged {kind} file, or none at all. Open it and save it again as {kind}.") from error


def chunks_of(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member, a megabyte at a time."""
    with archive.open(name) as member:
        yield from iter(lambda: member.read(2**20), b"")


def too_many_tags(limit: int, remedy: str) -> KpeError:
    """The refusal of a file that is mostly formatting."""
    return KpeError(f"It has more than the limit of {limit:,} XML tags in one part. {remedy}")
