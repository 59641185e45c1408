"""A small convolutional part-of-speech tagger.

It tags a whole document in a few array operations, about twenty times as fast as a perceptron that goes word by word.
"""

import json
import re
import zlib
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from kpe_core.inference.onnx_graph import OnnxGraph

SHIPPED = Path(__file__).with_name("tagger.onnx")
BUCKETS = {"word": 12_000, "affix": 3_000}
DEPTH = 3
_SENTENCE_GAP = ""
_REPEATS = re.compile(r"(.)(?=\1\1)")


@lru_cache(maxsize=100_000)
def _feature_bytes(form: str) -> bytes:
    return array("q", features(form)).tobytes()


def features(form: str) -> tuple[int, ...]:
    """A word's rows in the embedding table: itself (hashed twice), its last part, its affixes and its shape."""
    lower = form.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form[:30])
    whole = (lower, lower[::-1] + "~", lower.rpartition("-")[2] + "$")
    affixes = (lower[-2:] + "2", lower[-3:] + "3", lower[-4:] + "4", "^" + lower[:2], _REPEATS.sub("", shape))
    return (
        *(zlib.crc32(text.encode()) % BUCKETS["word"] for text in whole),
        *(BUCKETS["word"] + zlib.crc32(text.encode()) % BUCKETS["affix"] for text in affixes),
    )


def with_gaps(sentences: Sequence[Sequence[str]]) -> list[str]:
    """The sentences as one stream, with an empty word before each."""
    return [form for sentence in sentences for form in (_SENTENCE_GAP, *sentence)]


class Tagger:
    """The graph that ``scripts/train_tagger.py`` writes, from [words, features] to [words, tags]."""

    def __init__(self, path: Path) -> None:
        self._graph = OnnxGraph(path, small=True)
        self._tagset: list[str] = json.loads(self._graph.notes["tagset"])

    def tag(self, sentences: Sequence[Sequence[str]], *, chunk: int = 20_000) -> tuple[str, ...]:
        """The tags of all the words of `sentences`, as one sequence."""
        stream = with_gaps(sentences)
        best: list[int] = []
        for start in range(0, len(stream), chunk):
            lead = min(start, DEPTH)
            forms = stream[start - lead : start + chunk + DEPTH]
            rows = np.frombuffer(b"".join(map(_feature_bytes, forms)), np.int64).reshape(len(forms), -1)
            best += self._graph(rows)[0].argmax(axis=1)[lead : lead + chunk].tolist()
        return tuple(self._tagset[tag] for tag, form in zip(best, stream, strict=True) if form != _SENTENCE_GAP)


@cache
def shipped_tagger() -> Tagger:
    """The tagger that ships with the package."""
    return Tagger(SHIPPED)
