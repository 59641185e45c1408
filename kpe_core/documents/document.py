"""The document that every reader yields and every method takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from kpe_core.documents.reference import Reference
from kpe_core.errors import KpeError

MAX_CHARACTERS = 2_000_000

TaggedSentence = tuple[tuple[str, str], ...]


def is_missing(value: object) -> bool:
    """Whether it is how pandas gives an empty cell."""
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>")


@dataclass(frozen=True)
class TypedCell:
    """A cell that is not text, with its spreadsheet's `number_format` ("0.0%") if it comes from one."""

    value: bool | int | float | datetime | date | time | timedelta
    number_format: str = "General"


@dataclass(frozen=True)
class Origin:
    """All `cells` of a document's row, and for an export its `format` and, if that can be written, its `record`.

    `cells` are text. Those that the file gave another type are also in `typed`.
    If the file `has_types`, as a workbook does and CSV does not, any other cell is text even if it is all digits.
    `roles` names the field of the record that a column was read as, such as ``title``, ``authors`` or ``pmid``.
    """

    cells: Mapping[str, str]
    id_column: str | None = None
    format: str = ""
    record: str = ""
    typed: Mapping[str, TypedCell] = field(default_factory=dict)
    has_types: bool = False
    roles: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Heading:
    """A heading that the file's structure marks. Level 1 is the highest, and its span counts in `full_text`."""

    level: int
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class Document:
    """A text, with its gold `keyphrases` if it is labelled.

    `tagged` holds the (word, Penn tag) sentences of a pretagged corpus, whose gold is already stemmed.
    `keep_all` has it ranked as it stands, markup and furniture included. `language` is an ISO 639-1 code, once known.
    `columns` holds the other short fields of the row that it came from, and `origin` the whole row, if asked for.
    `reference` holds the other bibliographic fields of a row or record. `warnings` are its reader's.
    `converted` marks a text taken out of a PDF or from markup, whose spans do not count characters of the file.
    """

    text: str
    id: str = ""
    title: str = ""
    keyphrases: tuple[str, ...] = ()
    tagged: tuple[TaggedSentence, ...] | None = None
    keep_all: bool = False
    language: str = ""
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    year: int | None = field(default=None, compare=False)
    doi: str = field(default="", compare=False)
    reference: Reference | None = field(default=None, compare=False, repr=False)
    headings: tuple[Heading, ...] = field(default=(), compare=False, repr=False)
    origin: Origin | None = field(default=None, compare=False, repr=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)
    converted: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        length = len(self.title) + len(self.text)
        if length > MAX_CHARACTERS:
            raise KpeError(
                f"The document has {length:,} characters; the limit is {MAX_CHARACTERS:,}. Split it into parts."
            )

    @property
    def full_text(self) -> str:
        """The text that spans count in."""
        return f"{self.title}\n\n{self.text}" if self.title else self.text

    def to_json(self) -> dict[str, Any]:
        """What scoring needs of it."""
        names = ("id", "title", "text", "keyphrases", "tagged", *["language"] * bool(self.language))
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Document":
        """The inverse of `to_json`."""
        tagged = stored["tagged"] and tuple(tuple(map(tuple, sentence)) for sentence in stored["tagged"])
        return cls(**{**stored, "keyphrases": tuple(stored["keyphrases"]), "tagged": tagged})

    @classmethod
    def from_tagged(cls, id: str, sentences: tuple[TaggedSentence, ...], keyphrases: tuple[str, ...]) -> "Document":
        """A pretagged document; its text is its words joined by spaces."""
        text = " ".join(word for sentence in sentences for word, _ in sentence)
        return cls(id=id, text=text, keyphrases=keyphrases, tagged=sentences)
