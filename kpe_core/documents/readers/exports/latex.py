"""The text that a BibTeX field prints.

Exporters escape little: a bare ``%``, ``&``, ``~`` or ``$`` is the text's own. So only the commands are converted.
"""

import logging
import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_PIECE = re.compile(
    r"""\\(?P<escaped>[%&_#${}])
    | (?P<formula>\$(?=[^$]{0,200}[\\^_])(?:[^\s\d$\\]|\\[A-Za-z]|\d(?=\S{0,20}[\\^_]))[^$]{0,200}(?<![\s\\])\$)
    | \\[`'^"~=.](?:\{[^{}]{0,4}\}|\\[ij]\b\ ?|[A-Za-z])
    | \\[uvHckr]\ [A-Za-z]
    | \\(?:ss|aa|AA|ae|AE|oe|OE|[oOlLi])\ (?=[a-z])
    | \\(?P<command>[A-Za-z]+)(?P<argument>\{[^{}\\]{0,200}\})?
    | \\[ ,;\\]
    | [{}]""",
    re.VERBOSE,
)
# The symbols that pylatexenc drops, or gives as look-alikes.
_SYMBOLS = {
    "textless": "<", "textgreater": ">", "textbar": "|", "textbackslash": "\\", "textbraceleft": "{",
    "textbraceright": "}", "textasciitilde": "~", "textasciicircum": "^", "textunderscore": "_", "textquotedbl": '"',
    "textquotesingle": "'", "textdollar": "$", "textasciigrave": "`",
}  # fmt: skip


def printed(value: str, *, keep_formulas: bool = False) -> str:
    """`value` without braces, and with its commands as characters."""

    def replacement(piece: re.Match[str]) -> str:
        if piece["escaped"]:
            return piece["escaped"]
        if piece["formula"] and keep_formulas:
            return piece[0]
        if piece[0] in ("{", "}"):
            return ""
        argument = (piece["argument"] or "")[1:-1]
        if piece["command"] in _SYMBOLS:
            return _SYMBOLS[piece["command"]] + argument
        if piece["argument"] and (piece["command"].startswith("text") or piece["command"] == "emph"):
            return converted(f"\\{piece['command']}{{}}") + argument
        return converted(piece[0])

    return _PIECE.sub(replacement, value)


@lru_cache(maxsize=4096)
def converted(source: str) -> str:
    """A short piece of LaTeX as Unicode text. It is empty if pylatexenc cannot read it."""
    try:
        return unicodedata.normalize("NFC", _converter().latex_to_text(source))
    except Exception:  # It fails in many ways on a command that lacks its arguments.
        return ""


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    return LatexNodes2Text()
