"""Cut words into an encoder's pieces, and a document into windows that fit it."""

import copy
import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from kpe_core.arrays import Indices
from kpe_core.text.words import Words

if TYPE_CHECKING:
    from torch import Tensor

Pooling = Literal["mean", "first"]
_MOST_PIECES_A_WORD = 40
_NO_SPACE = {"prepend_scheme": "never", "add_prefix_space": False, "prepend": ""}


@dataclass(frozen=True, eq=False)
class Window:
    """Words `start` to `end` (exclusive) as piece `ids`. The i-th of them is pieces ``bounds[i]:bounds[i + 1]``."""

    start: int
    end: int
    ids: Indices
    bounds: Indices

    @property
    def sizes(self) -> Indices:
        """[words]: how many pieces each has."""
        return np.diff(self.bounds)

    def pool(self, states: "Tensor", pooling: Pooling) -> "Tensor":
        """[pieces, ...] -> [words, ...]: each word's first piece, or the mean of its pieces."""
        pooled = states[self.bounds[:-1].tolist()]
        for word in np.flatnonzero(self.sizes > 1).tolist() if pooling == "mean" else ():
            pooled[word] = states[self.bounds[word] : self.bounds[word + 1]].mean(dim=0)
        return pooled

    def summed(self, values: "Tensor") -> "Tensor":
        """[..., pieces] -> [..., words]: the sum over each word's pieces."""
        owners = values.new_tensor(np.arange(self.end - self.start).repeat(self.sizes)).long()
        of_words = values[..., self.bounds[0] : self.bounds[-1]]
        return values.new_zeros(*values.shape[:-1], self.end - self.start).index_add_(-1, owners, of_words)


class PieceSplitter:
    """A tokenizer that works word by word, so that no piece straddles two words and no window cuts one.

    `start` is a piece to open each window with, if the tokenizer puts none there.
    """

    def __init__(self, tokenizer_json: str, positions: int, start: int | None = None) -> None:
        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A literal "<s>" in a document is text.
        probe = tokenizer.encode("a")
        plain = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening = probe.ids[: plain[0]] or ([] if start is None else [start])
        self._closing = probe.ids[plain[-1] + 1 :]
        self.room = positions - len(self._opening) - len(self._closing)
        unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "?") or 0
        most = min(_MOST_PIECES_A_WORD, self.room)
        steps = _steps_of(tokenizer)
        adds_a_space = _adding_no_space(steps) != steps
        bare = tokenizer
        if adds_a_space:  # It shares the vocabulary, which can take a second to read.
            bare = Tokenizer.from_str(json.dumps(_adding_no_space(steps)))
            bare.model = tokenizer.model

        @lru_cache(maxsize=100_000)
        def pieces(word: str, spaced: bool) -> list[int]:
            text = f" {word}" if spaced and not adds_a_space else word
            ids: list[int] = (tokenizer if spaced else bare).encode(text, add_special_tokens=False).ids
            return ids[:most] or [unknown]

        self._pieces = pieces

    def with_prefix(self, prefix: str) -> "PieceSplitter":
        """A splitter whose windows open with some more text, which belongs to none of the words."""
        ids = list(chain.from_iterable(self._pieces(word, True) for word in prefix.split()))
        splitter = copy.copy(self)
        splitter._opening = [*self._opening, *ids]
        splitter.room = self.room - len(ids)
        return splitter

    def pieces(self, words: Words) -> list[list[int]]:
        """Each word's pieces, as they are in running text."""
        spans = words.spans
        return [
            self._pieces(form, not index or spans[index - 1][1] != spans[index][0])
            for index, form in enumerate(words.forms)
        ]

    def window(self, pieces: Sequence[Sequence[int]], start: int, end: int) -> Window:
        """The window of words `start` to `end`, given all the words' `pieces`. They must fit in `room`."""
        ids = [*self._opening, *chain.from_iterable(pieces[start:end]), *self._closing]
        bounds = accumulate(map(len, pieces[start:end]), initial=len(self._opening))
        return Window(start, end, np.array(ids, dtype=np.int64), np.fromiter(bounds, np.int64))

    def windows(self, words: Words, *, first_only: bool = False) -> list[Window]:
        """Windows of about equal size that end on sentence ends where they can.

        `first_only` gives the one window that the papers read: as many words as fit.
        """
        pieces = self.pieces(words)
        before = [0, *accumulate(map(len, pieces))]
        windows: list[Window] = []
        start = 0
        while start < len(pieces) and not (first_only and windows):
            end = bisect_right(before, before[start] + self.room) - 1
            if end < len(pieces) and not first_only:
                end = self._sentence_end(words.sentence_starts, before, start, end)
            windows.append(self.window(pieces, start, end))
            start = end
        return windows

    def _sentence_end(self, sentence_starts: tuple[int, ...], before: list[int], start: int, limit: int) -> int:
        """The sentence end nearest an even share of what is left, so that the last window is no scrap."""
        left = before[-1] - before[start]
        share = left / -(-left // self.room)
        ends = sentence_starts[bisect_right(sentence_starts, start) : bisect_right(sentence_starts, limit)]
        roomy = [end for end in ends if before[end] - before[start] > share / 2]
        return min(roomy, key=lambda end: abs(before[end] - before[start] - share), default=limit)


def _steps_of(tokenizer: Tokenizer) -> Any:
    """A tokenizer with the same steps before its model, and no vocabulary, as JSON."""
    empty = Tokenizer(WordLevel())
    empty.normalizer, empty.pre_tokenizer = tokenizer.normalizer, tokenizer.pre_tokenizer
    return json.loads(empty.to_str())


def _adding_no_space(step: Any) -> Any:
    """A tokenizer's steps, less the space that SentencePiece puts before any input, even the comma after a word."""
    if isinstance(step, list):
        return list(map(_adding_no_space, step))
    if not isinstance(step, dict):
        return step
    return {name: _NO_SPACE[name] if name in _NO_SPACE else _adding_no_space(part) for name, part in step.items()}
