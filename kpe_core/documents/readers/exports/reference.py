"""The fields that all exports have in common, and the cutting of a text export into records."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.reading import Row
from kpe_core.errors import KpeError

MAX_RECORD_CHARACTERS = 4 * MAX_CHARACTERS


@dataclass(frozen=True, kw_only=True)
class Reference:
    """A record. `type` is one of RIS's, such as JOUR. Each of `keywords` may be several, parted by semicolons."""

    id: str = ""
    type: str = "JOUR"
    authors: Sequence[str] = ()
    title: str = ""
    journal: str = ""
    year: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    abstract: str = ""
    keywords: Sequence[str] = ()

    def row(self, place: str, format: str, record: str = "") -> Row:
        """The row that it makes. A line end in a field is the exporter's wrapping; a blank line parts paragraphs."""
        fields: dict[str, object] = {
            name: _one_line(value) for name, value in vars(self).items() if isinstance(value, str)
        }
        labels = (_one_line(label).lstrip("*") for keywords in self.keywords for label in keywords.split(";"))
        fields |= {
            "authors": "; ".join(filter(None, map(_one_line, self.authors))),
            "abstract": "\n\n".join(filter(None, map(_one_line, re.split(r"\n[ \t\r]*\n", self.abstract)))),
            "keywords": list(dict.fromkeys(filter(None, labels))),
        }
        return Row(place, {name: fields[name] for name in vars(self)}, format, record)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def listed(keywords: str) -> list[str]:
    """Keywords that commas part, unless semicolons do."""
    return [keywords] if ";" in keywords else re.split(r"(?<!\d),|,(?!\d)", keywords)


def pages(first: str, last: str) -> str:
    """A range of pages."""
    return "-".join(filter(None, (first, last)))


def records(text: TextIO, opening: re.Pattern[str]) -> Iterator[tuple[int, str, bool]]:
    """The number of each line that matches `opening`, the text up to the next such line, and whether it is last."""
    lines: list[str] = []
    first = size = 0
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
        line = line.lstrip("\ufeff")  # Exports that were joined each bring their mark.
        if opening.match(line):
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
