"""From a file's bytes to its characters, whichever way it was saved."""

import codecs
import io
import re
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, TextIO

from kpe_core.documents.reading import MAX_UNPACKED_BYTES, unpacks_too_far
from kpe_core.runtime.errors import KpeError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_HEAD_BYTES = 2**18
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19]")
_STRAY_BYTES = "kpe-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


# A file that is UTF-8 as far as its head shows may still have rows pasted in from elsewhere.
codecs.register_error(_STRAY_BYTES, _as_windows_1252)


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

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase) -> None:
        self._stream = stream
        self.head = stream.read(_HEAD_BYTES)
        self._unread = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        chunk = self._unread.read(len(view)) or self._stream.read(len(view))
        view[: len(chunk)] = chunk
        return len(chunk)

    def whole(self) -> IO[bytes]:
        """The file for a reader that jumps about in it: itself if it is on disk, else a copy in memory."""
        if isinstance(self._stream, io.BufferedReader | io.BytesIO) and self._stream.seekable():
            self._stream.seek(0)
            return self._stream
        content = io.BufferedReader(self).read(MAX_UNPACKED_BYTES + 1)
        Allowance().spend(len(content))
        return io.BytesIO(content)

    def text(self, declared: str | None = None) -> TextIO:
        """The characters, without a byte-order mark and with line ends as they are."""
        encoding = _encoding(self.head, declared)
        errors = _STRAY_BYTES if encoding.startswith("utf-8") else "replace"
        return io.TextIOWrapper(io.BufferedReader(self, 2**16), encoding, errors, newline="")

    def sample(self) -> str:
        """The characters of `head`."""
        return self.head.decode(_encoding(self.head, None), errors="replace")


def _encoding(head: bytes, declared: str | None) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(_CONTROLS.findall(head.rstrip(b"\0"))) > 2 + len(head) / 50:
        raise KpeError("It is not a text file. Save it as text, Markdown, HTML, PDF, DOCX, CSV, XLSX or JSON.")
    decoded = codecs.getincrementaldecoder("utf-8")("replace").decode(head, final=len(head) < _HEAD_BYTES)
    invalid = decoded.count("\ufffd") - head.count("\ufffd".encode())
    valid = len(decoded) - len(decoded.encode("ascii", errors="ignore")) - invalid
    return (declared or "cp1252") if invalid > valid else "utf-8"
