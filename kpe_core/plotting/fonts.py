"""Which of the system's fonts Matplotlib needs, beside its own, to draw some text."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from kpe_core.notices import warn

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BUILT_IN = "DejaVu Sans"  # It comes with Matplotlib, and has Latin, Greek, Cyrillic, Arabic and Hebrew.


def choose_fonts(figure: "Figure", kind: str) -> None:
    """Give every text the fonts that it needs. An SVG holds text, which its viewer draws with its own."""
    from matplotlib.text import Text

    texts = figure.findobj(Text)
    families, missing = families_for(text.get_text() for text in texts)
    for text in texts:
        text.set_fontfamily([*families, "sans-serif"])
    if missing and kind != "svg":
        warn(f"No font here has {missing[:10]}, so the picture shows boxes. Install Noto Sans, or save SVG.")


def families_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """The font families, in the order to try them in, and the letters that none of them has."""
    return _covering(
        frozenset(letter for text in texts for letter in text if letter.isprintable() and not letter.isascii())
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
