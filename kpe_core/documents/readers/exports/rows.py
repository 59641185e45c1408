"""The row that a record of any export makes, and the cutting of a text export into records."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TextIO

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.readers import record_fields as fields
from kpe_core.documents.readers.databases import Database
from kpe_core.documents.readers.exports.tags import without_tags
from kpe_core.documents.reading import Row
from kpe_core.errors import KpeError

MAX_RECORD_CHARACTERS = 4 * MAX_CHARACTERS

_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")


def export_row(database: Database, values: Callable[[str], Sequence[object]], place: str, record: str = "") -> Row:
    """The row of a record, which has `values` under each of the database's names."""

    values = cache(values)

    def lookup(field: str) -> Iterator[Sequence[object]]:
        named = map(values, database.section.get(field, ()))
        if field in database.section.get("has_tags", ()):
            return ([without_tags(value) for value in some if isinstance(value, str)] for some in named)
        return named

    reference = fields.reference_of(lookup, usual_type=database.section.get("usual_type", ""))
    keywords = fields.terms_of(lookup, "keywords", commas_separate=database.name in ("BibTeX", "CSL-JSON"))
    if "author_keywords" not in database.section:
        reference = replace(reference, author_keywords=keywords)
        if fields.values_of(lookup, "index_terms") == fields.values_of(lookup, "keywords"):
            reference = replace(reference, index_terms=())  # BibTeX's one field of keywords is the authors'.
    title = " ".join(fields.values_of(lookup, "title")[: None if database.section["kind"] == "tagged" else 1])
    doi = fields.doi_in(fields.every_value(lookup, "doi"))
    columns: dict[str, object] = {
        "id": fields.first_of(lookup, "id") or doi,
        "type": reference.type,
        "authors": "; ".join(map(str, reference.authors)),
        "title": fields.without_translation(title, fields.first_of(lookup, "language")),
        "journal": reference.journal,
        "year": str(fields.year_in(fields.every_value(lookup, "year")) or ""),
        "volume": reference.volume,
        "issue": reference.issue,
        "pages": reference.pages,
        "doi": doi,
        "abstract": _abstract(lookup) or fields.first_of(lookup, "other_abstract"),
        "keywords": list(keywords),
    }
    return Row(place, columns, database.name, record, reference)


def _abstract(lookup: fields.Lookup) -> str:
    """A line end is the exporter's wrapping, and a blank line parts paragraphs."""
    for values in lookup("abstract"):
        texts = [value for value in values if isinstance(value, str)]
        paragraphs = [fields.one_line(paragraph) for text in texts for paragraph in _PARAGRAPH_BREAK.split(text)]
        if any(paragraphs):
            return "\n\n".join(filter(None, paragraphs))
    return ""


def records(text: TextIO, opens_record: Callable[[str], object]) -> Iterator[tuple[int, str, bool]]:
    """The number of each line that `opens_record`, the text up to the next such line, and whether it is last."""
    lines: list[str] = []
    first = size = 0
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
        line = line.lstrip("\ufeff")  # Exports that were joined each bring their mark.
        if opens_record(line):
            if first:
                yield first, "".join(lines), False
            lines, first, size = [], number, 0
        size += len(line)
        if size > MAX_RECORD_CHARACTERS:
            raise record_too_long()
        lines.append(line.rstrip("\r\n\x1a") + "\n")
    if first:
        yield first, "".join(lines), True


def record_too_long() -> KpeError:
    """The refusal of a record that was not read to its end."""
    return KpeError(
        f"A record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters. Export again with fewer fields."
    )


def cut_short(line: int) -> KpeError:
    """The refusal of a file whose last record has no end."""
    return KpeError(f"It is cut short: the record at line {line} has no end. Export it again, or delete that record.")
