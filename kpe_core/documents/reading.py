"""What all readers share: their options, their limits, and how they report trouble."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from kpe_core.documents.document import MAX_CHARACTERS, Document, Heading
from kpe_core.documents.reference import Reference
from kpe_core.errors import KpeError
from kpe_core.output.shell import command_line

MAX_UPLOAD_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_UPLOAD_ROWS = 200_000
MAX_COLUMNS = 16_384  # Excel's
# Room for the longest document with every character escaped, and for the other fields of its row.
MAX_ROW_CHARACTERS = 16 * MAX_CHARACTERS
WHOLE_ARTICLE = "whole article"  # The column that holds the abstract and the body of a JATS or TEI article.
_CHOICES_NAMED = 20


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Answers to what a file leaves open. Each character of `separator` separates labels.

    Without `labelled`, labels are not read, and so never asked about. A column that is chosen as "" is none.
    With `whole_rows`, each document has its `origin`, in which `keep_columns` must be.
    With `every_row`, a row without text is an empty document with a warning, so that later rows keep their places.
    """

    text_column: str | None = None
    keyphrase_column: str | None = None
    separator: str | None = None
    sheet: str | None = None
    labelled: bool = True
    id_column: str | None = None
    title_column: str | None = None
    year_column: str | None = None
    keep_columns: tuple[str, ...] = ()
    whole_rows: bool = False
    every_row: bool = False
    keep_all: bool = False
    limit: int | None = None
    language: str = ""
    encoding: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep_columns", tuple(self.keep_columns))  # JSON gives it back as a list.
        if self.limit is not None and (not isinstance(self.limit, int) or self.limit < 1):
            raise KpeError(f"The limit must be a whole number of at least 1, not {self.limit!r}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise KpeError(
                f"There is no encoding {self.encoding!r}. Give `encoding=` a name such as utf-8, cp1252 or mac-roman."
            ) from None


class InputChanged(KpeError):
    """A file was saved while it was being read. Its rows may be of two versions, so the whole run fails."""


class Ambiguous(KpeError):
    """The file can be read in several ways. One of `choices`, as the `option` of `ReadOptions`, settles it."""

    def __init__(self, question: str, option: str, choices: Iterable[str]) -> None:
        self.question, self.option, self.choices = question, option, tuple(choices)
        super().__init__(question, option, self.choices)

    def __str__(self) -> str:
        choices = ", ".join(command_line([choice[:60]]) for choice in self.choices[:_CHOICES_NAMED])
        return f"{self.question} Give `{self.option}=` with one of: {choices}"


class HeaderInDoubt(Ambiguous):
    """A table's first row may be its `header` or its first document."""

    def __init__(self, header: str) -> None:
        self.header = header
        question = f"Is the first row, {header!r}, the column's name? If it is a document, the column is 'column 1'."
        super().__init__(question, "text_column", ["column 1", header])
        self.args = (header,)


@dataclass(frozen=True)
class Problem:
    """A row or a file that was left out, and why. `fatal` marks a file that the user named and that was not read."""

    where: str
    message: str
    fatal: bool = False

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


@dataclass(frozen=True)
class Note:
    """Something that a user should know of how a file was read. Nothing was left out."""

    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


@dataclass(frozen=True)
class ColumnsRead(Note):
    """The `columns` of a file, and the one that was `chosen` for each part of a document."""

    columns: tuple[str, ...]
    chosen: Mapping[str, str | None]

    @classmethod
    def of(cls, name: str, format: str, columns: tuple[str, ...], chosen: Mapping[str, str | None]) -> "ColumnsRead":
        """The note for the file `name`, which may be an export in `format`."""
        parts = ", ".join(
            f"{part.replace('doi', 'DOI')} from {column[:60]!r}" for part, column in chosen.items() if column
        )
        numbered = "" if chosen["id"] else " No column is the id, so the rows are numbered from 1."
        return cls(name, f"Read {f'as {format}: ' if format else ''}{parts}.{numbered}", columns, chosen)


Item = Document | Problem


@dataclass(frozen=True)
class Row:
    """A record of a corpus file, and its place there as an editor or a spreadsheet shows it ("row 7").

    `format` names the kind of export that it is from, and `record` is its text there.
    An export's reader also gives its `reference`, and the `headings` in a column's text.
    A row that `is_blank` is passed on only for `ReadOptions.every_row`.
    """

    place: str
    fields: dict[str, object]
    format: str = ""
    record: str = ""
    reference: Reference | None = None
    headings: Mapping[str, tuple[Heading, ...]] = field(default_factory=dict)
    is_blank: bool = False
    has_types: bool = False


Rows = Iterator[Row | Problem | Note]


def too_long() -> KpeError:
    """The refusal of a text that was not read to its end."""
    return KpeError(f"The document is longer than the limit of {MAX_CHARACTERS:,} characters. Split it into parts.")


def unpacks_too_far() -> KpeError:
    """The refusal of a compressed file."""
    return KpeError(
        f"It unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB. Split it, or give `kpe extract` a CSV "
        "or JSON Lines corpus, which may be of any length."
    )
