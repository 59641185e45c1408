"""Exports with a tag before each field, such as RIS, MEDLINE and Web of Science's plain text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TextIO

from kpe_core.documents.readers.databases import Database
from kpe_core.documents.readers.exports.rows import cut_short, export_row, records
from kpe_core.documents.reading import Row

# EBSCO gives its terms of use as a further abstract.
_TERMS_OF_USE = re.compile(r"\s*Copyright of .{1,400}? (?:is the property of|rests with|belongs to) ", re.DOTALL)


def tagged_rows(database: Database, text: TextIO) -> Iterator[Row]:
    """The records of a tagged export. A RIS record is kept as well, so that it can be written again."""
    tag, end = re.compile(database.section["tag"], re.MULTILINE), database.pattern("end")
    opening = database.pattern("opening")
    for line, record, is_last in records(text, opening.match if opening else _opens_like_the_first(tag)):
        if end and (ending := end.search(record)):
            record = record[: ending.start()]
        elif end and is_last:
            raise cut_short(line)
        pieces = tag.split(record)
        fields = list(zip(pieces[1::2], pieces[2::2], strict=True))
        kept = "".join(f"{name}  - {value}" for name, value in fields).rstrip() if database.name == "RIS" else ""
        yield export_row(database, _values_by_tag(database, fields).__getitem__, f"line {line}", kept)


def _opens_like_the_first(tag: re.Pattern[str]) -> Callable[[str], bool]:
    """For an export whose user chooses its fields, and so which of them comes first."""
    first_tag = ""

    def opens_record(line: str) -> bool:
        nonlocal first_tag
        match = tag.match(line)
        if match and not first_tag:
            first_tag = match[1]
        return match is not None and match[1] == first_tag

    return opens_record


def _values_by_tag(database: Database, fields: list[tuple[str, str]]) -> defaultdict[str, list[str]]:
    values: defaultdict[str, list[str]] = defaultdict(list)
    by_line = database.names("by_line")
    for name, value in fields:
        values[name] += value.split("\n") if name in by_line else [value]
    for name in database.names("abstract"):
        parts = [part for part in values[name] if not _TERMS_OF_USE.match(part)]
        values[name] = [" ".join(map(str.strip, parts))]
    return values
