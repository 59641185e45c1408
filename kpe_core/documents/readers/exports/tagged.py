"""Exports with a tag before each field: RIS, Web of Science, MEDLINE and EndNote's own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, TextIO

from kpe_core.documents.readers.exports.reference import Reference, cut_short, pages, records
from kpe_core.documents.reading import Row

RIS_OPENING = re.compile(r"[ \t]*TY[ \t\xa0]{1,2}-[ \t\xa0]")
WOS_OPENING = re.compile(r"PT [A-Z]\s*$")
MEDLINE_OPENING = re.compile(r"PMID ?- ")
ENDNOTE_OPENING = re.compile(r"%0 [A-Z]")

_RIS_TAG = re.compile(r"^[ \t]*([A-Z][A-Z0-9])[ \t\xa0]{1,2}-(?:[ \t\xa0]|$)", re.MULTILINE)
_RIS_END = re.compile(r"^ER  -.*\n", re.MULTILINE)
_WOS_END = re.compile(r"^ER[ \t]*\n", re.MULTILINE)
_MEDLINE_FIELD = re.compile(r"^([A-Z]{2,4}) {0,2}- (.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_ENDNOTE_FIELD = re.compile(r"^%(\S) (.*(?:\n(?!%\S ).+)*)", re.MULTILINE)
_WOS_TYPES = {"J": "JOUR", "B": "CHAP", "S": "CONF", "C": "CONF", "P": "PAT"}
ENDNOTE_TYPES = {
    "Journal Article": "JOUR", "Book": "BOOK", "Book Section": "CHAP", "Conference Proceedings": "CONF",
    "Conference Paper": "CONF", "Thesis": "THES", "Report": "RPRT",
}  # fmt: skip


class _Fields:
    """A record's values, by their tags."""

    def __init__(self, values: Mapping[str, list[str]]) -> None:
        self._values = values

    @classmethod
    def found(cls, field: re.Pattern[str], record: str) -> "_Fields":
        values = defaultdict(list)
        for tag, value in field.findall(record):
            values[tag].append(value)
        return cls(values)

    def each(self, *tags: str) -> list[str]:
        """The values of the first of `tags` that has any."""
        return next((self._values[tag] for tag in tags if any(self._values.get(tag, ()))), [])

    def __call__(self, *tags: str) -> str:
        return " ".join(self.each(*tags))


def _parsed(
    text: TextIO, opening: re.Pattern[str], end: re.Pattern[str], kind: Any
) -> Iterator[tuple[int, str, _Fields]]:
    """rispy is given a record at a time: it keeps all that it reads, and drops a last record that has no end."""
    tags = {tag: tag for tag in (*kind.DEFAULT_MAPPING, "AN", "ID", "DA", "JF", "JO", "BT", "CT", "AR")}
    parser = kind(mapping=tags, list_tags=set(tags), delimiter_tags_mapping={}, skip_unknown_tags=True)
    for line, record, is_last in records(text, opening):
        if opening is RIS_OPENING:
            record = _RIS_TAG.sub(r"\1  - ", record)
        ending = end.search(record)
        if not ending and is_last:
            raise cut_short(line)
        body = record[: ending.start()] if ending else record
        values = parser.parse_lines(iter([*body.split("\n"), "ER  - "]))[0]
        if not isinstance(values[kind.START_TAG], list):
            values[kind.START_TAG] = [values[kind.START_TAG]]
        yield line, body, _Fields(values)


def ris_rows(text: TextIO) -> Iterator[Row]:
    """The records of a RIS file."""
    from rispy import RisParser

    for line, record, field in _parsed(text, RIS_OPENING, _RIS_END, RisParser):
        yield Reference(
            id=field("ID", "DO", "AN"),
            type=field("TY"),
            authors=field.each("AU", "A1"),
            title=field("TI", "T1", "CT", "BT"),
            journal=field("T2", "JF", "JO"),
            year=field("PY", "Y1", "DA"),
            volume=field("VL"),
            issue=field("IS"),
            pages=pages(field("SP"), field("EP")),
            doi=field("DO"),
            abstract=field("AB", "N2"),
            keywords=field.each("KW"),
        ).row(f"line {line}", "RIS", record.rstrip())


def wos_rows(text: TextIO) -> Iterator[Row]:
    """The records of Web of Science's plain text. Its ID field holds the indexers' keywords, which are not read."""
    from rispy import WokParser

    for line, _, field in _parsed(text, WOS_OPENING, _WOS_END, WokParser):
        yield Reference(
            id=field("UT", "DI"),
            type=_WOS_TYPES.get(field("PT"), "GEN"),
            authors=field.each("AF", "AU"),
            title=field("TI"),
            journal=field("SO"),
            year=field("PY"),
            volume=field("VL"),
            issue=field("IS"),
            pages=pages(field("BP"), field("EP")),
            doi=field("DI"),
            abstract=field("AB"),
            keywords=[field("DE")],
        ).row(f"line {line}", "Web of Science")


def medline_rows(text: TextIO) -> Iterator[Row]:
    """The records of PubMed's own format. The authors' keywords are OT; MeSH headings are not read."""
    for line, record, _ in records(text, MEDLINE_OPENING):
        field = _Fields.found(_MEDLINE_FIELD, record)
        dois = [value.split("[doi]")[0] for tag in ("LID", "AID") for value in field.each(tag) if "[doi]" in value]
        yield Reference(
            id=field("PMID"),
            authors=field.each("FAU", "AU"),
            title=field("TI", "BTI"),
            journal=field("JT", "TA"),
            year=field("DP"),
            volume=field("VI"),
            issue=field("IP"),
            pages=field("PG"),
            doi="".join(dois[0].split()) if dois else "",
            abstract=field("AB") or "".join(field.each("OAB")[:1]),
            keywords=field.each("OT"),
        ).row(f"line {line}", "PubMed")


def endnote_rows(text: TextIO) -> Iterator[Row]:
    """The records of an ``.enw`` file."""
    for line, record, _ in records(text, ENDNOTE_OPENING):
        field = _Fields.found(_ENDNOTE_FIELD, record)
        yield Reference(
            id=field("F", "R", "M"),
            type=ENDNOTE_TYPES.get(field("0").strip(), "GEN"),
            authors=field.each("A"),
            title=field("T"),
            journal=field("J", "B"),
            year=field("D"),
            volume=field("V"),
            issue=field("N"),
            pages=field("P"),
            doi=field("R"),
            abstract=field("X"),
            keywords="\n".join(field.each("K")).split("\n"),
        ).row(f"line {line}", "EndNote")
