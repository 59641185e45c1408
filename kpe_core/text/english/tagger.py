"""A small convolutional part-of-speech tagger.

It tags a whole document in a few array operations, about twenty times as fast as a perceptron that goes word by word.
"""

import json
import re
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

SHIPPED = Path(__file__).with_name("tagger.safetensors")
_BUCKETS = {"word": 12_000, "affix": 3_000}
_FEATURE_WIDTH = 24
_WIDTH = 96
_DEPTH = 3
_SENTENCE_GAP = ""
_REPEATS = re.compile(r"(.)\1{2,}")


@lru_cache(maxsize=100_000)
def features(form: str) -> tuple[int, ...]:
    """A word's rows in the embedding table: itself (hashed twice), its last part, its affixes and its shape."""
    lower = form.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form[:30])
    whole = (lower, lower[::-1] + "~", lower.rpartition("-")[2] + "$")
    affixes = (lower[-2:] + "2", lower[-3:] + "3", lower[-4:] + "4", "^" + lower[:2], _REPEATS.sub(r"\1\1", shape))
    return (
        *(zlib.crc32(text.encode()) % _BUCKETS["word"] for text in whole),
        *(_BUCKETS["word"] + zlib.crc32(text.encode()) % _BUCKETS["affix"] for text in affixes),
    )


def with_gaps(sentences: Sequence[Sequence[str]]) -> list[str]:
    """The sentences as one stream, with an empty word before each."""
    return [form for sentence in sentences for form in (_SENTENCE_GAP, *sentence)]


class Tagger(nn.Module):
    """Hashed word features, residual convolutions over three words, and a linear layer to Penn tags."""

    def __init__(self, tagset: Sequence[str]) -> None:
        super().__init__()
        self.tagset = tuple(tagset)
        self.embed = nn.Embedding(sum(_BUCKETS.values()), _FEATURE_WIDTH)
        nn.init.normal_(self.embed.weight, std=0.1)
        self.join = nn.Linear(len(features("a")) * _FEATURE_WIDTH, _WIDTH)
        self.windows = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(_DEPTH))
        self.output = nn.Linear(_WIDTH, len(tagset))

    def forward(self, rows: Tensor) -> Tensor:
        """[words, features] -> [words, tags]"""
        embedded = self.embed(rows)
        if self.training:  # Whole features go missing, as they do for a word never seen.
            embedded = embedded * nn.functional.dropout(torch.ones(*rows.shape, 1), 0.15)
        states = nn.functional.layer_norm(self.join(embedded.flatten(1)), (_WIDTH,))
        for window in self.windows:
            padded = nn.functional.pad(states, (0, 0, 1, 1))
            states = states + window(torch.cat([padded[:-2], states, padded[2:]], dim=1)).relu()
        logits: Tensor = self.output(states)
        return logits

    @torch.inference_mode()
    def tag(self, sentences: Sequence[Sequence[str]], *, chunk: int = 20_000) -> tuple[str, ...]:
        """The tags of all the words of `sentences`, as one sequence."""
        stream = with_gaps(sentences)
        best: list[int] = []
        for start in range(0, len(stream), chunk):
            lead = min(start, _DEPTH)
            rows = torch.from_numpy(np.array(list(map(features, stream[start - lead : start + chunk + _DEPTH]))))
            best += self(rows).argmax(dim=1)[lead : lead + chunk].tolist()
        return tuple(self.tagset[tag] for tag, form in zip(best, stream, strict=True) if form != _SENTENCE_GAP)

    @classmethod
    def load(cls, path: Path) -> "Tagger":
        """Read what ``scripts/train_tagger.py`` wrote."""
        with safetensors.safe_open(path, "pt") as stored:
            tagger = cls(json.loads(stored.metadata()["tagset"]))
        tagger.load_state_dict(safetensors.torch.load_file(path))
        return tagger.eval()


@cache
def shipped_tagger() -> Tagger:
    """The tagger that ships with the package."""
    return Tagger.load(SHIPPED)
