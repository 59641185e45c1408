"""ONNX graphs that were made on this machine, each with notes and a checksum."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import checksum
from kpe_core.storage.files import replacing

_EXPORT_VERSION = 3  # Raise it with any change to how a graph is exported, quantized or checked.

Notes = dict[str, Any]


def cached(key: str, *, small: bool = False) -> tuple[OnnxGraph, Notes] | None:
    """A graph with the notes saved beside it, or None if either is missing or damaged."""
    saved, path = recalled(key), path_of(key)
    if saved and path.is_file() and saved["checksum"] == checksum(path):
        return OnnxGraph(path, small=small), saved["notes"]
    return None


@contextmanager
def caching(key: str, notes: Notes) -> Iterator[Path]:
    """Yield the file to write a graph to. It is kept if the block ends well."""
    from filelock import FileLock, Timeout

    path = path_of(key)
    path.parent.mkdir(parents=True, exist_ok=True)
    for scratch in path.parent.glob(".*.onnx.*.tmp"):  # One whose lock is free was left by a process that was killed.
        with suppress(Timeout), FileLock(path.with_name(f"{scratch.name.split('.')[1]}.lock"), blocking=False):
            scratch.unlink(missing_ok=True)
    with FileLock(path.with_suffix(".lock")), replacing(path) as scratch:
        yield scratch
        written = checksum(scratch)
    note(key, {"checksum": written, "notes": notes})
    if not recalled(key):
        raise OSError(f"{path.parent} cannot be written")


def note(key: str, value: Notes) -> None:
    """Keep something that was found out about a graph."""
    _cache().put(key, json.dumps(value).encode())


def recalled(key: str) -> Notes | None:
    """What `note` kept."""
    return json.loads(content) if (content := _cache().get(key)) else None


def path_of(key: str) -> Path:
    """ONNX Runtime reads a graph from a file of its own, so the cache's entry holds that file's checksum."""
    return _cache().path(key).with_suffix(".onnx")


def _cache() -> Cache:
    return Cache("encoders", _EXPORT_VERSION, *_versions())


@cache
def _versions() -> tuple[str, str]:
    return version("torch"), version("transformers")
