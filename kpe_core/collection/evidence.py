"""A table of evidence and gaps: a map's themes or categories, crossed with a second list of categories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.collection.categories import NO_CATEGORY


@dataclass(frozen=True, eq=False)
class EvidenceTable:
    """Each document is in one of the `rows` and one of the `columns`, by their numbers in `row_of` and `column_of`."""

    rows: Sequence[str]
    columns: Sequence[str]
    row_of: Indices
    column_of: Indices

    @classmethod
    def of(cls, rows: Sequence[tuple[str, Indices]], columns: Sequence[str], column_of: Indices) -> "EvidenceTable":
        """`rows` has each one's name and documents. A document past the last of the `columns` is in none of them."""
        row_of = np.zeros(len(column_of), dtype=np.int64)
        for number, (_, members) in enumerate(rows):
            row_of[members] = number
        if column_of.max() == len(columns):
            columns = [*columns, NO_CATEGORY]
        return cls([name for name, _ in rows], columns, row_of, column_of)

    @property
    def counts(self) -> Indices:
        """[rows, columns]: the number of documents. A 0 is a gap."""
        counts = np.zeros((len(self.rows), len(self.columns)), dtype=np.int64)
        np.add.at(counts, (self.row_of, self.column_of), 1)
        return counts

    def members(self, row: int, column: int) -> Indices:
        """The documents of one cell."""
        return np.flatnonzero((self.row_of == row) & (self.column_of == column))

    def gaps(self) -> list[tuple[str, str]]:
        """The pairs of a row and a column that no document has."""
        empty = ((self.rows[row], self.columns[column]) for row, column in np.argwhere(self.counts == 0))
        return [pair for pair in empty if NO_CATEGORY not in pair]

    def table_rows(self) -> Iterator[list[object]]:
        """The header, a row of counts for each theme, and the totals."""
        counts = self.counts
        yield ["theme", *self.columns, "all"]
        for name, row in zip(self.rows, counts.tolist(), strict=True):
            yield [name, *row, sum(row)]
        yield ["all", *counts.sum(axis=0).tolist(), int(counts.sum())]
