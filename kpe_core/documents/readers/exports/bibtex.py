"""BibTeX, an entry at a time."""

import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from kpe_core.documents.readers.databases import Database
from kpe_core.documents.readers.exports.latex import printed
from kpe_core.documents.readers.exports.rows import (
    MAX_RECORD_CHARACTERS,
    cut_short,
    export_row,
    record_too_long,
    records,
)
from kpe_core.documents.reading import Problem, Row
from kpe_core.documents.reference import Author
from kpe_core.errors import KpeError

_MISSING_COMMA = re.compile(r'[}"]\s*\n\s*[\w-]+\s*=\s*[{"\d]')
_FAULT = "It is not valid BibTeX. Check that its braces pair up, and that a comma follows its key and each field."
_VERBATIM = ("@key", "@type", "url", "doi", "eprint")
_CONTAINERS = ("proceedings", "book", "collection", "mvbook", "mvproceedings")
_INHERITED = ("year", "date", "booktitle", "journal", "volume")
_MOST_ENTRIES_HELD = 20_000


@dataclass(frozen=True)
class _Entry:
    """`fields` have their abbreviations spelled out, and are still LaTeX. `source` is the entry as it was written."""

    line: int
    fields: dict[str, str]
    source: str


def blocks_of(source: str) -> list[Any]:
    """bibtexparser's blocks, with values as they are written. An entry may repeat a field, as Scopus's do."""
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # What it warns of is reported as a problem.
    blocks = parse_string(source, parse_stack=[]).blocks
    return [getattr(block, "ignore_error_block", None) or block for block in blocks]


def bibtex_rows(database: Database, text: TextIO) -> Iterator[Row | Problem]:
    """The entries in their order. One with a ``crossref`` waits for the book that it names, which comes later."""
    containers: dict[str, dict[str, str]] = {}
    held: deque[_Entry | Problem] = deque()

    def is_waiting(entry: _Entry | Problem) -> bool:
        container = entry.fields.get("crossref", "").lower() if isinstance(entry, _Entry) else ""
        return bool(container) and container not in containers

    def release() -> Row | Problem:
        entry = held.popleft()
        if isinstance(entry, Problem):
            return entry
        fields = containers.get(entry.fields.get("crossref", "").lower(), {}) | entry.fields
        return export_row(database, lambda name: _values(fields, name), f"line {entry.line}", entry.source)

    try:
        for entry in _entries(text, re.compile(database.section["opening"])):
            held.append(entry)
            if isinstance(entry, _Entry) and entry.fields["@type"].lower() in _CONTAINERS:
                inherited = {name: entry.fields[name] for name in _INHERITED if name in entry.fields}
                containers[entry.fields["@key"].lower()] = {"booktitle": entry.fields.get("title", "")} | inherited
            while held and (not is_waiting(held[0]) or len(held) > _MOST_ENTRIES_HELD):
                yield release()
    except KpeError:  # The entries before a break in the file are good.
        yield from (release() for _ in range(len(held)))
        raise
    yield from (release() for _ in range(len(held)))


def _entries(text: TextIO, opening: re.Pattern[str]) -> Iterator[_Entry | Problem]:
    """An entry's source also has the ``@string`` definitions that came just before it."""
    from bibtexparser.model import Entry, ParsingFailedBlock, String

    strings: dict[str, str] = {}
    definitions = ""
    for line, source, is_last in records(text, opening.match):
        blocks = blocks_of(source)
        if is_last and isinstance(blocks[0], ParsingFailedBlock) and source.count("{") > source.count("}"):
            raise cut_short(line)
        for block in blocks:
            if isinstance(block, String):
                strings[block.key.lower()] = _expanded(block.value, strings)
                definitions += f"{block.raw}\n"
            elif isinstance(block, Entry) and not any(_MISSING_COMMA.search(field.value) for field in block.fields):
                fields = {field.key.lower(): _expanded(field.value, strings) for field in reversed(block.fields)}
                fields |= {"@key": block.key, "@type": block.entry_type}
                yield _Entry(line, fields, f"{definitions}{block.raw}")
                definitions = ""
            elif opening.match(block.raw) and not block.raw.lstrip().lower().startswith(("@comment", "@preamble")):
                yield Problem(f"line {line}", _FAULT)


def _split(value: str, separator: str, *, quotes_protect: bool = False) -> list[str]:
    """The parts between the matches of `separator` that stand outside all braces."""
    parts = []
    depth = start = 0
    is_quoted = False
    for mark in re.finditer(rf'\\.|[{{}}"]|(?P<separator>{separator})', value):
        if mark["separator"] and depth == 0 and not is_quoted:
            parts.append(value[start : mark.start()])
            start = mark.end()
        elif mark[0] in ("{", "}"):
            depth += 1 if mark[0] == "{" else -1
        elif mark[0] == '"' and depth == 0 and quotes_protect:
            is_quoted = not is_quoted
    return [*parts, value[start:]]


def _expanded(value: str, strings: dict[str, str]) -> str:
    """A value without its outer braces or quotes. ``#`` joins texts and abbreviations."""
    parts = _split(value, "#", quotes_protect=True) if "#" in value else [value]
    texts = [
        part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else strings.get(part.lower(), part)
        for part in map(str.strip, parts)
    ]
    if sum(map(len, texts)) > MAX_RECORD_CHARACTERS:
        raise record_too_long()
    return "".join(texts)


def _values(fields: dict[str, str], name: str) -> Sequence[object]:
    if name not in fields:
        return []
    if name == "author":
        return [_author(author.strip()) for author in _split(fields[name], r"\s(?:and|AND)\s")]
    if name in _VERBATIM:
        return [fields[name] if name == "@key" else re.sub(r"[\\{}]", "", fields[name])]
    # An abstract's formulas are cleaned later, as any text's are.
    return [printed(fields[name], keep_formulas=name == "abstract")]


def _author(name: str) -> Author | str:
    """Braces round a whole name make it an organization's."""
    if name[:1] + name[-1:] == "{}" and not name.startswith("{\\") and len(_split(name, r"[,\s]")) == 1:
        return Author(organization=" ".join(printed(name).split()))
    if re.search(r",\s*\{\}$", name):  # A person with no given name.
        family, *suffix, _ = map(printed, _split(name, ","))
        return Author(family=family.strip(), suffix="".join(suffix).strip())
    words = _split(name, r"\s+")
    if len(words) > 1 and len(_split(name, ",")) == 1 and " " in words[-1]:  # Ana {García Márquez}
        name = f"{words[-1]}, {' '.join(words[:-1])}"
    return printed(name).replace("~", " ").rstrip(", ")
