"""BibTeX, an entry at a time."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, TextIO

from kpe_core.documents.readers.exports.reference import Reference, cut_short, listed, records
from kpe_core.documents.reading import Problem, Row

OPENING = re.compile(r"[ \t]*@[A-Za-z]+[ \t]*[{(]")
TYPES = {
    "article": "JOUR", "book": "BOOK", "incollection": "CHAP", "inbook": "CHAP", "inproceedings": "CONF",
    "conference": "CONF", "phdthesis": "THES", "mastersthesis": "THES", "thesis": "THES", "techreport": "RPRT",
    "misc": "GEN",
}  # fmt: skip
_MISSING_COMMA = re.compile(r'[}"]\s*\n\s*[\w-]+\s*=\s*[{"\d]')
_FAULT = "It is not valid BibTeX. Check that its braces pair up, and that a comma follows its key and each field."


def blocks_of(source: str) -> list[Any]:
    """bibtexparser's blocks, with values as they are written. An entry may repeat a field, as Scopus's do."""
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # What it warns of is reported as a problem.
    blocks = parse_string(source, parse_stack=[]).blocks
    return [getattr(block, "ignore_error_block", None) or block for block in blocks]


def bibtex_rows(text: TextIO) -> Iterator[Row | Problem]:
    """The entries. Each row's record also has the ``@string`` definitions that came just before it."""
    from bibtexparser.model import Entry, ParsingFailedBlock, String

    strings: dict[str, str] = {}
    definitions = ""
    for line, source, is_last in records(text, OPENING):
        blocks = blocks_of(source)
        if is_last and isinstance(blocks[0], ParsingFailedBlock) and source.count("{") > source.count("}"):
            raise cut_short(line)
        for block in blocks:
            if isinstance(block, String):
                strings[block.key.lower()] = _unwrapped(block.value, strings)
                definitions += f"{block.raw}\n"
            elif isinstance(block, Entry) and not any(_MISSING_COMMA.search(field.value) for field in block.fields):
                yield _reference(block, strings).row(f"line {line}", "BibTeX", f"{definitions}{block.raw}")
                definitions = ""
            elif OPENING.match(block.raw) and not _is_aside(block.raw):
                yield Problem(f"line {line}", _FAULT)


def _is_aside(source: str) -> bool:
    return source.lstrip().lower().startswith(("@comment", "@preamble"))


def _reference(entry: Any, strings: dict[str, str]) -> Reference:
    values = {field.key.lower(): field.value for field in reversed(entry.fields)}

    def field(*keys: str) -> str:
        return next((_unwrapped(values[key], strings) for key in keys if key in values), "")

    return Reference(
        id=entry.key,
        type=TYPES.get(entry.entry_type.lower(), "GEN"),
        authors=re.split(r"\s+and\s+", _plain(field("author"))),
        title=_plain(field("title")),
        journal=_plain(field("journal", "journaltitle", "booktitle")),
        year=field("year", "date"),
        volume=field("volume"),
        issue=field("number"),
        pages=field("pages").replace("--", "-"),
        doi=re.sub(r"[\\{}]", "", field("doi")),
        abstract=field("abstract"),  # Its LaTeX is cleaned, as any text's is.
        keywords=listed(_plain(field("author_keywords", "keywords", "keyword"))),
    )


def _unwrapped(value: str, strings: dict[str, str]) -> str:
    """A value without its braces or quotes, or what it is an abbreviation of."""
    value = value.strip()
    while value[:2] + value[-2:] == "{{}}" and "}" not in value[2:-2].partition("{")[0]:
        value = value[1:-1]
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else strings.get(value.lower(), value)


def _plain(value: str) -> str:
    """A short field as it is printed. Exporters do not escape what LaTeX would take for a comment or a table."""
    if "\\" not in value or len(value) > 20_000:
        return value.replace("{", "").replace("}", "")
    try:
        return unicodedata.normalize("NFC", _converter().latex_to_text(re.sub(r"(?<!\\)[%&]", r"\\\g<0>", value)))
    except Exception:  # It fails in many ways on a command that lacks its arguments.
        return value


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    return LatexNodes2Text()
