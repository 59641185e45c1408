"""What a cleaning step may do to a text, and the one map from the cleaned text back to the text as given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]

GAP = "\ufffc"  # The word splitter shows it to no model, and lets no phrase run across it.
PARAGRAPH = "\n\n"


class TextEdit(NamedTuple):
    """Characters `start` to `end` become `text`.

    Without a `text` they are muted: they stay for a model to read, so the sentence keeps its grammar, but are in no
    phrase.
    """

    start: int
    end: int
    text: str | None = None


class Omission(NamedTuple):
    """Characters `start` to `end` of the given text are in no phrase. `kind` says what they are: "references"."""

    start: int
    end: int
    kind: str


class Cleaned:
    """A text in the course of being cleaned. `omissions` has what was dropped or muted."""

    def __init__(self, given: str) -> None:
        self.text = given
        self.omissions: list[Omission] = []
        # [2, characters]: where each starts and ends in the given text. Most texts are never edited, and need none.
        self._origins: NDArray[np.int32] | None = None

    def apply(self, edits: Iterable[TextEdit], kind: str) -> None:
        """Make `edits`, which count in the present text. Of two changes that overlap, the first is made."""
        changes: list[tuple[int, int, str]] = []
        dropped = []
        for start, end, text in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if start >= end or (changes and start < changes[-1][1]):
                continue
            if text is not None:
                changes.append((start, end, text))
            if text is None or (not text.strip(f" \n{GAP}") and self.text[start:end].strip()):
                dropped.append((start, end))
        self.omissions += [Omission(start, end, kind) for start, end in self.as_given(dropped)]
        if changes:
            self._change(changes)

    def _change(self, changes: Sequence[tuple[int, int, str]]) -> None:
        if self._origins is None:
            self._origins = np.arange(len(self.text), dtype=np.int32) + np.array([[0], [1]], dtype=np.int32)
        pieces, origins, position = [], [], 0
        for start, end, text in changes:
            pieces += [self.text[position:start], text]
            origins.append(self._origins[:, position:start])
            if text:  # The new characters share out the place of the old.
                first, last = self._origins.item(0, start), self._origins.item(1, end - 1)
                bounds = [first + (last - first) * index // len(text) for index in range(len(text) + 1)]
                origins.append(np.array([bounds[:-1], bounds[1:]], dtype=np.int32))
            position = end
        self.text = "".join([*pieces, self.text[position:]])
        self._origins = np.concatenate([*origins, self._origins[:, position:]], axis=1)

    def as_given(self, spans: Sequence[Span]) -> Sequence[Span]:
        """Where `spans` of the present text lie in the given one."""
        if self._origins is None or not spans:
            return spans
        starts, ends = np.array(spans).T
        return list(zip(self._origins[0, starts].tolist(), self._origins[1, ends - 1].tolist(), strict=True))


def merged(omissions: Iterable[Omission]) -> tuple[Omission, ...]:
    """`omissions` in order. Those that touch or overlap become one, of the longer one's kind."""
    joined: list[Omission] = []
    for omission in sorted(omissions):
        if joined and omission.start <= joined[-1].end:
            previous = joined.pop()
            longer = max(previous, omission, key=lambda part: part.end - part.start)
            omission = Omission(previous.start, max(previous.end, omission.end), longer.kind)
        joined.append(omission)
    return tuple(joined)
