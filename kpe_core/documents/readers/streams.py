"""From a file's bytes to its characters, whichever way it was saved."""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import IO, TYPE_CHECKING, TextIO

from kpe_core.documents.reading import MAX_UNPACKED_BYTES, unpacks_too_far
from kpe_core.errors import KpeError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BLOCK_BYTES = 2**18


@dataclass
class Allowance:
    """How many more bytes a compressed file, with all that is packed inside it, may unpack to."""

    left: int = MAX_UNPACKED_BYTES

    def spend(self, count: int) -> None:
        """Count `count` unpacked bytes, and refuse the file once there are too many."""
        self.left -= count
        if self.left < 0:
            raise unpacks_too_far()


class _Joined(io.RawIOBase):
    """Blocks of bytes as one stream."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if not (count := self._block.readinto(buffer)):
            self._block = io.BytesIO(next(self._blocks, b""))
        return count or self._block.readinto(buffer)


class Peeked(_Joined):
    """A stream whose `head` can be looked at before it is read, even if it is a pipe."""

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase) -> None:
        self._stream = stream
        self.head = stream.read(_BLOCK_BYTES)
        super().__init__(chain([self.head], iter(lambda: stream.read(_BLOCK_BYTES), b"")))

    def whole(self) -> IO[bytes]:
        """The file for a reader that jumps about in it: itself if it is on disk, else a copy in memory."""
        if isinstance(self._stream, io.BufferedReader | io.BytesIO) and self._stream.seekable():
            self._stream.seek(0)
            return self._stream
        content = io.BufferedReader(self).read(MAX_UNPACKED_BYTES + 1)
        Allowance().spend(len(content))
        return io.BytesIO(content)

    def text(self) -> TextIO:
        """The characters, without a byte-order mark and with line ends as they are."""
        return io.TextIOWrapper(
            io.BufferedReader(_Joined(map(str.encode, _decoded(self._blocks)))), "utf-8", newline=""
        )

    @cached_property
    def sample(self) -> str:
        """The characters of `head`."""
        return "".join(_decoded(iter([self.head])))


def _decoded(blocks: Iterator[bytes]) -> Iterator[str]:
    """Plain ASCII says nothing of the encoding, so chardet is shown the first block that holds anything else."""
    for block in blocks:
        if block.isascii() and b"\0" not in block:
            yield block.decode()
            continue
        import chardet

        # With the rarer encodings among its choices, it misreads a short text that has one accent, such as "naïve".
        common = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(block, encoding_era=common, exclude_encodings=["cp1257"], max_bytes=_BLOCK_BYTES)
        if found["encoding"] is None:
            raise KpeError("It is not a text file. Save it as text in UTF-8, or as PDF, DOCX or XLSX.")
        yield from codecs.iterdecode(chain([block], blocks), found["encoding"], "replace")
