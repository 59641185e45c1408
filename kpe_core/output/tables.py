"""Tables as plain text, CSV, LaTeX and Markdown, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real

from kpe_core.output.latex import escape_latex, latex_table

Cell = str | int | float | None
Rows = Iterable[Sequence[object]]
Cells = Container[tuple[int, int]]

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# Embeddings, overrides and isolates. The marks and joiners before U+2010 stay: Persian and Hebrew need them.
_DIRECTION_CONTROL = re.compile("[\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>#+!|~$&:@=]|^-|(?<=\d)[.)](?= )|(?<=www)\.|-(?=-)", re.MULTILINE)


@dataclass(frozen=True)
class Table:
    """`caption` names the data, the protocol and the number of documents, so that it travels with the figures.

    `bold` holds the (row, column) of the cells that LaTeX emphasizes.
    """

    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    bold: Cells = ()

    def written(self, format: str) -> str:
        """The table as ``markdown``, ``latex``, ``csv`` or else as aligned text."""
        if format == "markdown":
            heading = f"**{escape_markdown(self.title)}.** {escape_markdown(self.caption)}"
            return f"{heading}\n\n{markdown_table(self.header, self.rows)}"
        if format == "latex":
            body, numeric = _body(self.header, self.rows, escape_latex, r"\textbf{%s}", self.bold)
            return latex_table(list(map(escape_latex, self.header)), body, numeric, f"{self.title}. {self.caption}")
        if format == "csv":
            about = f"{self.title}. {self.caption}"
            return csv_text(
                [*self.header, "Table"],
                ([*(round(c, 2) if isinstance(c, float) else c for c in row), about] for row in self.rows),
            )
        return without_controls(f"{self.title}\n{self.caption}\n\n{text_table(self.header, self.rows)}")


def written(tables: Sequence[Table], format: str) -> str:
    """Several tables, with an empty line between them."""
    return "\n".join(table.written(format) for table in tables)


def shown(cell: object) -> str:
    """A cell as text on one line."""
    if cell is None:
        return ""
    return f"{cell:.2f}" if isinstance(cell, float) else " ".join(without_controls(str(cell)).split())


def without_controls(text: str) -> str:
    """`text` without the characters that steer a terminal or reorder what is shown. Tabs and line ends stay."""
    return _CONTROL.sub(" ", _DIRECTION_CONTROL.sub("", text))


def printable(text: str) -> str:
    """`text` as one line that a terminal shows as it is."""
    return "".join(character if character.isprintable() else " " for character in text)


def spreadsheet_safe(cell: object) -> object:
    """`cell`, behind an apostrophe if a spreadsheet would run it as a formula. Numbers stay numbers."""
    if not isinstance(cell, str):
        return cell
    text = without_controls(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_lines(rows: Rows, delimiter: str = ",") -> str:
    """Rows of CSV without a header, for output that is written a piece at a time."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(map(spreadsheet_safe, row) for row in rows)
    return buffer.getvalue()


def csv_text(header: Sequence[str], rows: Rows) -> str:
    """A CSV table that is safe to open in a spreadsheet."""
    return csv_lines([header, *rows])


def csv_bytes(header: Sequence[str], rows: Rows) -> bytes:
    """`csv_text` with the byte-order mark without which Excel misreads UTF-8."""
    return csv_text(header, rows).encode("utf-8-sig", errors="replace")


def escape_markdown(text: str) -> str:
    """`text` as Markdown shows it: no emphasis, link, image, HTML, formula or emoji code."""
    return _MARKDOWN.sub(r"\\\g<0>", _DIRECTION_CONTROL.sub("", text))


def text_table(header: Sequence[str], rows: Rows) -> str:
    """Aligned columns for a terminal, with the numbers to the right. The `header` may be empty."""
    from tabulate import tabulate

    body, numeric = _body(header, rows, str, "%s", ())
    sides = ["right" if right else "left" for right in numeric] if body else None
    return tabulate(body, header, "plain", colalign=sides, disable_numparse=True) + "\n"


def markdown_table(header: Sequence[str], rows: Rows, *, bold: Cells = ()) -> str:
    """A table in GitHub's Markdown. `bold` holds (row, column) pairs."""
    body, numeric = _body(header, rows, escape_markdown, "**%s**", bold)
    rule = ["---:" if right else "---" for right in numeric]
    return "".join(
        f"| {' | '.join(cells)} |\n" for cells in [[escape_markdown(shown(name)) for name in header], rule, *body]
    )


def _body(
    header: Sequence[str], rows: Rows, escape: Callable[[str], str], emphasis: str, bold: Cells
) -> tuple[list[list[str]], list[bool]]:
    """The cells as they are to be written, and which columns hold only numbers."""
    body = []
    rows = list(rows)
    numeric = [True] * len(header or rows[0])
    for row, cells in enumerate(rows):
        line = []
        for column, cell in enumerate(cells):
            text = shown(cell)
            numeric[column] &= not text or isinstance(cell, Real) or bool(_NUMBER.fullmatch(text))
            line.append(emphasis % escape(text) if text and (row, column) in bold else escape(text))
        body.append(line)
    return body, numeric
