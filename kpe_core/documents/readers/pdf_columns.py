"""Put a page that was written across its columns, row by row, into reading order."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_FEWEST_LINES = 3
_FEWEST_WORDS_A_LINE = 3  # With fewer, the columns are a table's.


class Piece(NamedTuple):
    """A line, or as much of it as has no wide gap. `height` grows up the page."""

    text: str
    left: float
    right: float
    height: float


def in_reading_order(pieces: Sequence[Piece]) -> list[str] | None:
    """The lines, a column after the other. None if there are no columns, or the file has them in order already."""
    gutter = _gutter(pieces)
    if gutter is None:
        return None
    sides = "".join("R" if piece.left >= gutter else "L" if piece.right <= gutter else " " for piece in pieces)
    # A formula or a loosely set line also has wide gaps, but not row after row.
    by_rows = (
        re.search(f"(?:L{{1,2}}R{{1,3}}){{{_FEWEST_LINES}}}", sides) and 2 * sides.count("LR") > sides.count("R") / 2
    )
    backwards = re.fullmatch(" *R+L+ *", sides)
    return [piece.text for piece in _ordered(pieces)] if by_rows or backwards else None


def _ordered(pieces: Sequence[Piece]) -> list[Piece]:
    """A piece that crosses the gutter, such as a title, ends the columns above it."""
    downwards = sorted(pieces, key=lambda piece: (-round(piece.height / 3), piece.left))
    gutter = _gutter(pieces)
    if gutter is None:
        return downwards
    ordered: list[Piece] = []
    left: list[Piece] = []
    right: list[Piece] = []
    for piece in downwards:
        if piece.left < gutter < piece.right:
            ordered += [*_ordered(left), *_ordered(right), piece]
            left, right = [], []
        else:
            (right if piece.left >= gutter else left).append(piece)
    return [*ordered, *_ordered(left), *_ordered(right)]


def _gutter(pieces: Sequence[Piece]) -> float | None:
    """The place across the page that most lines of prose stand to both sides of."""
    if len(pieces) < 2 * _FEWEST_LINES:
        return None
    lefts, rights = np.sort([piece.left for piece in pieces]), np.sort([piece.right for piece in pieces])
    places = lefts - 0.5
    before, after = np.searchsorted(rights, places), len(pieces) - np.searchsorted(lefts, places)
    gutter = float(places[np.argmax(np.minimum(before, after) + 0.001 * (before + after))])
    left = [piece for piece in pieces if piece.right <= gutter]
    right = [piece for piece in pieces if piece.left >= gutter]
    return gutter if _is_column(left) and _is_column(right) else None


def _is_column(pieces: Sequence[Piece]) -> bool:
    """Lines of several words, many of which begin at one margin."""
    margins = Counter(round(piece.left / 2) for piece in pieces if len(piece.text.split()) >= _FEWEST_WORDS_A_LINE)
    return max(margins.values(), default=0) >= max(_FEWEST_LINES, len(pieces) / 4)
