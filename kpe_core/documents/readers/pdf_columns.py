"""Put a page that was written across its columns, row by row, into reading order."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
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
    sides = [piece.left >= gutter for piece in pieces if not piece.left < gutter < piece.right]
    crossings = sum(first != second for first, second in pairwise(sides))
    if crossings < max(_FEWEST_LINES, min(sides.count(True), sides.count(False)) / 2) and not (
        crossings == 1 and sides[0]
    ):
        return None
    return [piece.text for piece in _ordered(pieces)]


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
    sides = [p for p in pieces if p.right <= gutter], [p for p in pieces if p.left >= gutter]
    prose = (
        len(side) >= _FEWEST_LINES and median(len(p.text.split()) for p in side) >= _FEWEST_WORDS_A_LINE
        for side in sides
    )
    return gutter if all(prose) else None
