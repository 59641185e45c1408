"""The edges of WordNet and of MeSH that ship with the model of terms, and a term's ancestors in them."""

import io
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.storage.files import SHIPPED, write_atomically

LexiconName = Literal["WordNet", "MeSH"]
FILES: Mapping[LexiconName, str] = {"WordNet": "wordnet.npz", "MeSH": "mesh.npz"}
_MOST_STEPS = 12
_LEAST_SHARE = 0.02


class Ancestor(NamedTuple):
    """`share` is the part of all walks up from a term that pass this one. The shortest of them takes `steps`."""

    share: float
    steps: int


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`keys` are the terms' `term_key`, sorted. Term i has the parents ``parents[starts[i] : starts[i + 1]]``."""

    keys: list[str]
    starts: Indices
    parents: Indices

    @classmethod
    def of(cls, edges: Iterable[tuple[str, str]]) -> "Lexicon":
        """From the keys of children and of their parents."""
        distinct = sorted({(child, parent) for child, parent in edges if child != parent})
        keys = sorted({key for edge in distinct for key in edge})
        numbers = {key: number for number, key in enumerate(keys)}
        children, parents = np.array([(numbers[child], numbers[parent]) for child, parent in distinct]).T
        return cls(keys, np.searchsorted(children, np.arange(len(keys) + 1)), parents)

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            starts = np.concatenate([[0], arrays["parent_counts"].cumsum(dtype=np.int64)])
            return cls(arrays["keys"].tobytes().decode().split("\n"), starts, arrays["parents"].astype(np.int64))

    def save(self, path: Path) -> None:
        """Write three compressed arrays."""
        content = io.BytesIO()
        np.savez_compressed(
            content,
            keys=np.frombuffer("\n".join(self.keys).encode(), dtype=np.uint8),
            parent_counts=np.diff(self.starts).astype(np.uint16),
            parents=self.parents.astype(np.uint32),
        )
        write_atomically(path, content.getvalue())

    def ancestors(self, key: str) -> dict[str, Ancestor]:
        """What lies above a term, by key. It is empty for a term that is not here.

        A word's senses are merged, so a walk upward may change its sense at any step. The walks are therefore divided
        equally among a term's parents, and an ancestor that only a rare path reaches gets a small share.
        """
        start = bisect_left(self.keys, key)
        if self.keys[start : start + 1] != [key]:
            return {}
        ancestors: dict[str, Ancestor] = {}
        level = {start: 1.0}
        for step in range(1, _MOST_STEPS + 1):
            above: dict[int, float] = defaultdict(float)
            for term, share in level.items():
                parents = self.parents[self.starts[term] : self.starts[term + 1]].tolist()
                for parent in parents:
                    above[parent] += share / len(parents)
            level = {term: share for term, share in above.items() if share >= _LEAST_SHARE and term != start}
            for term, share in level.items():
                earlier = ancestors.get(self.keys[term], Ancestor(0.0, step))
                ancestors[self.keys[term]] = Ancestor(min(1.0, earlier.share + share), earlier.steps)
        return ancestors


@cache
def shipped_lexicons() -> dict[LexiconName, Lexicon]:
    """WordNet's nouns and MeSH's descriptors."""
    return {name: Lexicon.load(SHIPPED / "terms" / file) for name, file in FILES.items()}
