"""Text and tables for LaTeX. A table needs the packages booktabs and graphicx."""

import unicodedata
from collections.abc import Sequence

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # At the start of a row, the \\ before would take them as its own.
)
_ACCENTS = {"\u0300": r"\grave", "\u0301": r"\acute", "\u0308": r"\ddot", "\u0342": r"\tilde"}
_LONGEST_UNWRAPPED = 45  # Characters. A longer cell is wrapped, unless one of its words is that long too.
_ROWS_A_TABLE = 30
_SHRINK_TO_WIDTH = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_SHRINK_TO_HEIGHT = r"\resizebox*{!}{\ifdim\totalheight>.8\textheight.8\textheight\else\totalheight\fi}"


def escape_latex(text: str) -> str:
    """`text` as LaTeX prints it, on one line.

    Greek letters and mathematical signs become commands. Other scripts stay as they are, and need XeLaTeX or LuaLaTeX.
    """
    escaped = unicodedata.normalize("NFC", " ".join(text.split())).translate(_ESCAPES)
    return "".join(character if character.isascii() else _command_for(character) for character in escaped)


def _command_for(character: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    category = unicodedata.category(character)
    if category in ("Cf", "Cc"):  # It is invisible, and pdflatex would stop at it.
        return ""
    if category[0] == "L" and unicodedata.name(character, "").startswith("GREEK"):
        letter, *marks = list(unicodedata.normalize("NFKD", character))
        command: str = unicode_to_latex(letter, unknown_char_warning=False)
        for mark in marks:
            if mark in _ACCENTS:
                command = rf"\ensuremath{{{_ACCENTS[mark]}{{{command}}}}}"
        return command
    if category in ("Sm", "No"):
        return str(unicode_to_latex(character, unknown_char_warning=False))
    return character


def latex_table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool], caption: str) -> str:
    """A table of cells that are escaped already. LaTeX shrinks it to fit the page, and a long one is continued."""
    columns = "".join("r" if is_numeric else "l" for is_numeric in numeric)
    tables: list[str] = []
    for first in range(0, max(1, len(rows)), _ROWS_A_TABLE):
        title = f"{caption} (continued)" if tables else caption
        part = [header, *rows[first : first + _ROWS_A_TABLE]]
        heading, *body = (" & ".join(map(_wrapped, cells)) + r" \\" for cells in part)
        lines = [
            r"\begin{table} % Needs \usepackage{booktabs,graphicx}",
            r"\centering",
            rf"\caption{{{escape_latex(title)}}}",
            _SHRINK_TO_WIDTH + "{%",
            _SHRINK_TO_HEIGHT + "{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            heading,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}}}",
            r"\end{table}",
        ]
        tables.append("\n".join(lines) + "\n")
    return "\n".join(tables)


def _wrapped(cell: str) -> str:
    if len(cell) > _LONGEST_UNWRAPPED > max(map(len, cell.split())):
        return rf"\parbox[t]{{20em}}{{\raggedright {cell}\strut}}"
    return cell
