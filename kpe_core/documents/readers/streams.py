"""A file's bytes, and its characters."""

import codecs
import io
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import IO, TYPE_CHECKING, TextIO

from kpe_core.documents.reading import MAX_UNPACKED_BYTES, unpacks_too_far
from kpe_core.errors import KpeError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_HEAD_BYTES = 2**22
_BLOCK_BYTES = 2**16
_SAMPLE_BYTES = 2**18
# What editors and spreadsheets save. Given the rare encodings too, chardet takes "naïve" for Latvian.
# Without ISO 8859-1, it takes many a Windows file for one of MS-DOS.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "big5hkscs", "euc-jp", "koi8-r",
    "mac-roman", "iso8859-1",
)  # fmt: skip
# Excel still offers "CSV (MS-DOS)". For a short text, that choice would turn Windows' "£5" into "ú5".
_TABLE_ENCODINGS = (*_ENCODINGS, "cp850")


@dataclass
class Allowance:
    """How many more bytes a compressed file, with all that is packed inside it, may unpack to."""

    left: int = MAX_UNPACKED_BYTES

    def spend(self, count: int) -> None:
        """Count `count` unpacked bytes, and refuse the file once there are too many."""
        self.left -= count
        if self.left < 0:
            raise unpacks_too_far()


class Peeked(io.RawIOBase):
    """A stream whose `head` can be looked at before it is read, even if it is a pipe."""

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, encoding: str | None, *, is_table: bool) -> None:
        self._stream, self._chosen_encoding = stream, encoding
        self._candidates = _TABLE_ENCODINGS if is_table else _ENCODINGS
        head = bytearray()
        with suppress(EOFError):  # A gzip file that was cut short raises it again, after the rows that it does hold.
            while len(head) < _HEAD_BYTES and (block := stream.read(_BLOCK_BYTES)):
                head += block
            head += stream.readline(_BLOCK_BYTES)  # So that it does not end inside a character.
        self.head = bytes(head)
        self._unread_head = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._unread_head.readinto(buffer):
            return count
        return io.BytesIO(self._stream.read(memoryview(buffer).nbytes)).readinto(buffer)

    def whole(self) -> IO[bytes]:
        """The file for a reader that jumps about in it: itself if it is on disk, else a copy in memory."""
        if isinstance(self._stream, io.BufferedReader | io.BytesIO) and self._stream.seekable():
            self._stream.seek(0)
            return self._stream
        content = io.BufferedReader(self).read(MAX_UNPACKED_BYTES + 1)
        Allowance().spend(len(content))
        return io.BytesIO(content)

    @cached_property
    def encoding(self) -> str:
        """The one that the user chose, or else the one that chardet finds in `head`."""
        if self._chosen_encoding:
            is_utf8 = codecs.lookup(self._chosen_encoding).name == "utf-8"
            return "utf-8-sig" if is_utf8 else self._chosen_encoding
        import chardet

        encoding = chardet.detect(self.head, max_bytes=2 * _HEAD_BYTES, include_encodings=self._candidates)["encoding"]
        if encoding is None:
            raise KpeError("It is not a text file. Save it as text in UTF-8, or as PDF, DOCX or XLSX.")
        return "utf-8" if encoding == "ascii" else encoding  # UTF-8 includes ASCII.

    def text(self) -> TextIO:
        """The characters, without a byte-order mark and with line ends as they are."""
        return io.TextIOWrapper(io.BufferedReader(self), self.encoding, errors="replace", newline="")

    @cached_property
    def sample(self) -> str:
        """The first characters, by which the kind of file is told."""
        return self.head[:_SAMPLE_BYTES].decode(self.encoding, "replace")
