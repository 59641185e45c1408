"""A table of results, as the terminal, the page and the exports show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from kpe_core.runtime.tables import csv_text, escape_markdown, latex_table, markdown_table, text_table

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    """`caption` names the data, the protocol and the number of documents, so that it travels with the figures."""

    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def written(self, format: str) -> str:
        """The table as ``markdown``, ``latex``, ``csv`` or else as aligned text."""
        if format == "markdown":
            heading = f"**{escape_markdown(self.title)}.** {escape_markdown(self.caption)}"
            return f"{heading}\n\n{markdown_table(self.header, self.rows)}"
        if format == "latex":
            return latex_table(self.header, self.rows, caption=f"{self.title}. {self.caption}")
        if format == "csv":
            about = f"{self.title}. {self.caption}"
            return csv_text([*self.header, "Table"], ([*map(_rounded, row), about] for row in self.rows))
        return f"{self.title}\n{self.caption}\n\n{text_table(self.header, self.rows)}"


def written(tables: Sequence[Table], format: str) -> str:
    """Several tables, with an empty line between them."""
    return "\n".join(table.written(format) for table in tables)


def shown(cell: Cell) -> str:
    """A cell as text on one line."""
    return "" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else " ".join(str(cell).split())


def _rounded(cell: Cell) -> Cell:
    return round(cell, 2) if isinstance(cell, float) else cell


def with_interval(mean: float, low: float, high: float, *, signed: bool = False) -> str:
    """A mean, followed by its interval."""
    form = "+.1f" if signed else ".1f"
    return f"{mean:{form}} ({low:{form}} to {high:{form}})"


def p_value(p: float) -> str:
    """A p-value to the precision that its permutations give."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
