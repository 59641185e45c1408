"""What names a thing by its content, and what tells whether a stored copy is whole."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_BLOCK = 1 << 22


def digest(*parts: object) -> str:
    """SHA-256, in hexadecimal, of the parts run together: bytes, text, a Path's content, or else a value as JSON.

    Where it matters which part ends where, give one list.
    """
    running = hashlib.sha256()
    for block in _blocks(parts):
        running.update(block)
    return running.hexdigest()


def checksum(*parts: object) -> str:
    """CRC-32 of the same parts, in 8 digits. It finds damage, and is cheap enough for every read of a large file."""
    running = 0
    for block in _blocks(parts):
        running = zlib.crc32(block, running)
    return f"{running:08x}"


def _blocks(parts: Iterable[object]) -> Iterator[bytes]:
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                yield from iter(lambda: file.read(_BLOCK), b"")
        elif isinstance(part, bytes):
            yield part
        else:
            yield (part if isinstance(part, str) else json.dumps(part)).encode(errors="surrogatepass")
