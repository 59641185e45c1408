"""Tables whose cells have types: Parquet files and pandas DataFrames."""

import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any

from kpe_core.documents.readers.streams import Allowance
from kpe_core.documents.readers.tables import distinct_names
from kpe_core.documents.reading import MAX_COLUMNS, Row
from kpe_core.errors import KpeError

MAX_ROW_GROUP_BYTES = 2**30

_BATCH_ROWS = 64
_PANDAS_INDEX = "__index_level_"


def is_frame(source: object) -> bool:
    """Whether it is a pandas DataFrame. It cannot be one unless the caller has imported pandas."""
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def frame_rows(frame: Any) -> Iterator[Row]:
    """The rows of a DataFrame. An index that has a name is a column."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = distinct_names([str(name) for name in frame.columns])
    return _rows(dict(zip(names, cells, strict=True)) for cells in frame.itertuples(index=False, name=None))


def parquet_rows(file: IO[bytes], allowance: Allowance | None) -> Iterator[Row]:
    """The rows of a Parquet file, a few at a time."""
    return _rows(_parquet_records(file, allowance))


def _parquet_records(file: IO[bytes], allowance: Allowance | None) -> Iterator[dict[str, object]]:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        sizes = [table.metadata.row_group(number).total_byte_size for number in range(table.num_row_groups)]
        if max(sizes, default=0) > MAX_ROW_GROUP_BYTES or table.metadata.num_columns > MAX_COLUMNS:
            raise KpeError(
                f"It is past the limit of {MAX_ROW_GROUP_BYTES >> 30} GB a row group or {MAX_COLUMNS:,} columns. "
                "Write it again with a smaller row_group_size, or with fewer columns."
            )
        if allowance:  # The stated size gives a quick refusal, but a value that repeats is stated only once.
            Allowance(allowance.left).spend(sum(sizes))
        names = [name for name in table.schema_arrow.names if not name.startswith(_PANDAS_INDEX)]
        for batch in table.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
            if allowance:
                allowance.spend(batch.nbytes)
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise KpeError("It is a damaged Parquet file, or none at all. Copy it again, or save it as CSV.") from error


def _rows(records: Iterable[dict[str, object]]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        yield Row(f"row {number}", {name: _built_in(value) for name, value in record.items()}, has_types=True)


def _built_in(value: Any) -> object:
    """A value of pandas or NumPy as Python's own, with None for one that is missing."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    for conversion in ("to_pydatetime", "to_pytimedelta", "tolist"):
        if hasattr(value, conversion):
            value = getattr(value, conversion)()
    if isinstance(value, tuple | set):
        return list(value)
    return None if isinstance(value, float) and value != value else value
