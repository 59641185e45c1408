"""Which of the system's fonts Matplotlib needs, beside its own, to draw some text."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

_BUILT_IN = "DejaVu Sans"  # It comes with Matplotlib, and has Latin, Greek, Cyrillic, Arabic and Hebrew.


def families_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """The font families, in the order to try them in, and the letters that none of them has."""
    return _covering(
        frozenset(letter for text in texts for letter in text if letter.isalpha() and not letter.isascii())
    )


@lru_cache(maxsize=8)
def _covering(letters: frozenset[str]) -> tuple[list[str], str]:
    from matplotlib import font_manager
    from matplotlib.ft2font import FT2Font

    def lacking(path: str, among: frozenset[str]) -> frozenset[str]:
        font = FT2Font(path)
        return frozenset(letter for letter in among if not (font.scalable and font.get_char_index(ord(letter))))

    families, missing = [_BUILT_IN], lacking(font_manager.findfont(_BUILT_IN), letters)
    # The files, since Matplotlib's list of fonts is made once and misses those that were installed later.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: ("sans" not in path.lower(), "regular" not in path.lower(), path)):
        with suppress(OSError, RuntimeError):  # A font that FreeType cannot read.
            if missing and (left := lacking(path, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families, missing = [*families, FT2Font(path).family_name], left
    return families, "".join(sorted(missing))
