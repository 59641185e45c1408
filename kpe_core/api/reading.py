"""The public way to read documents."""

import os
from typing import TYPE_CHECKING

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import load_corpus

if TYPE_CHECKING:
    from pandas import DataFrame


def read(
    source: "str | os.PathLike[str] | DataFrame",
    *,
    text_column: str | None = None,
    title_column: str | None = None,
    id_column: str | None = None,
    year_column: str | None = None,
    keyphrase_column: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
) -> list[Document]:
    """The documents of a file, an export, a folder, a named corpus or a DataFrame.

    Each has an `id`, a `title`, a `text`, a `year`, a `doi`, its own `keyphrases`, its row's other `columns`, and the
    reader's `warnings`. A record has its authors, type and identifiers in `reference`, and a paper its `headings`.
    Rows that are left out, and the columns that were read, go to the logger ``kpe_core``.
    """
    options = ReadOptions(
        text_column=text_column,
        title_column=title_column,
        id_column=id_column,
        year_column=year_column,
        keyphrase_column=keyphrase_column,
        separator=separator,
        sheet=sheet,
        encoding=encoding,
        limit=limit,
    )
    return load_corpus(source, options)
