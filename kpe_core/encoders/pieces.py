"""Cut words into an encoder's pieces, and a document into windows that fit it."""

import json
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Literal

import torch
from tokenizers import Tokenizer
from torch import Tensor

from kpe_core.text.words import Words

Pooling = Literal["mean", "first"]
_MOST_PIECES_A_WORD = 40


@dataclass(frozen=True, eq=False)
class Window:
    """Words `start` to `end` (exclusive) as piece `ids`. The i-th of them is pieces ``bounds[i]:bounds[i + 1]``."""

    start: int
    end: int
    ids: Tensor
    bounds: Tensor

    def pool(self, states: Tensor, pooling: Pooling) -> Tensor:
        """[pieces, ...] -> [words, ...]: each word's first piece, or the mean of its pieces."""
        bounds = self.bounds.to(states.device)
        pooled = states.index_select(0, bounds[:-1])
        if pooling == "first":
            return pooled
        counts = bounds.diff()
        for word in (counts > 1).nonzero().flatten().tolist():
            pooled[word] = states[bounds[word] : bounds[word + 1]].mean(dim=0)
        return pooled


class PieceSplitter:
    """A tokenizer that works word by word, so that no piece straddles two words and no window cuts one."""

    def __init__(self, tokenizer_json: str, positions: int) -> None:
        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A literal "<s>" in a document is text.
        probe = tokenizer.encode("a")
        plain = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening, self._closing = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]
        self._room = positions - len(self._opening) - len(self._closing)
        unknown = tokenizer.token_to_id(json.loads(tokenizer_json)["model"].get("unk_token") or "?") or 0
        most = min(_MOST_PIECES_A_WORD, self._room)

        @lru_cache(maxsize=100_000)
        def pieces(word: str) -> list[int]:
            ids: list[int] = tokenizer.encode(word, add_special_tokens=False).ids
            return ids[:most] or [unknown]

        self._pieces = pieces

    def windows(self, words: Words, *, first_only: bool = False) -> list[Window]:
        """Windows of about equal size that end on sentence ends where they can.

        `first_only` gives the one window that the papers read: as many words as fit.
        """
        spans = words.spans
        pieces = [
            self._pieces(form if index and spans[index - 1][1] == spans[index][0] else " " + form)
            for index, form in enumerate(words.forms)
        ]
        before = [0, *accumulate(map(len, pieces))]
        windows: list[Window] = []
        start = 0
        while start < len(pieces) and not (first_only and windows):
            end = bisect_right(before, before[start] + self._room) - 1
            if end < len(pieces) and not first_only:
                end = self._sentence_end(words.sentence_starts, before, start, end)
            ids = [*self._opening, *(piece for word in pieces[start:end] for piece in word), *self._closing]
            bounds = torch.tensor(before[start : end + 1]) - before[start] + len(self._opening)
            windows.append(Window(start, end, torch.tensor(ids), bounds))
            start = end
        return windows

    def _sentence_end(self, sentence_starts: tuple[int, ...], before: list[int], start: int, limit: int) -> int:
        """The sentence end nearest an even share of what is left, so that the last window is no scrap."""
        left = before[-1] - before[start]
        share = left / -(-left // self._room)
        ends = sentence_starts[bisect_right(sentence_starts, start) : bisect_right(sentence_starts, limit)]
        roomy = [end for end in ends if before[end] - before[start] > share / 2]
        return min(roomy, key=lambda end: abs(before[end] - before[start] - share), default=limit)
