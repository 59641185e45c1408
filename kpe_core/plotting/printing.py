"""A Matplotlib figure as a file for a paper. The page grows to hold every label whole."""

import io
import logging
import textwrap
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kpe_core.output.tables import printable
from kpe_core.plotting.fonts import choose_fonts
from kpe_core.plotting.style import DRAWING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_KINDS = ("svg", "png", "pdf")
INK, SOFT = "#1b2030", "#59627a"

_SETTINGS: Any = {
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "map",
    "pdf.fonttype": 42,
    "savefig.pad_inches": 0.2,
}
_WITHOUT_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH = 300
_LONGEST_SIDE = 9_000  # Pixels.


def printed(draw: Callable[["Figure"], None], kind: str) -> bytes:
    """The content of a file in one of the `PICTURE_KINDS`. The same drawing gives the same bytes."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Otherwise it says for every label that a font for another script has no bold.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with DRAWING, rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # `choose_fonts` says so once.
        draw(figure := Figure())
        choose_fonts(figure, kind)
        resolution = min(_DOTS_PER_INCH, _LONGEST_SIDE / max(figure.get_tightbbox().size))
        content = io.BytesIO()
        figure.savefig(content, format=kind, dpi=resolution, bbox_inches="tight", metadata=_WITHOUT_DATE.get(kind))
    return content.getvalue()


def wrapped(text: str, width: int) -> str:
    """A user's `text` in lines of at most `width` characters."""
    return textwrap.fill(printable(text), width, break_on_hyphens=False)
