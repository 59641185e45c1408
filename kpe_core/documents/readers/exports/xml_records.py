"""XML exports and articles, a record at a time. No entity is fetched, and only HTML's named characters are resolved."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from html.entities import html5
from typing import Any, TextIO

from kpe_core.documents.readers.databases import Database
from kpe_core.documents.readers.exports.rows import MAX_RECORD_CHARACTERS, export_row, record_too_long
from kpe_core.documents.readers.outlines import Paragraph, outlined
from kpe_core.documents.readers.record_fields import one_line
from kpe_core.documents.reading import WHOLE_ARTICLE, Row
from kpe_core.errors import KpeError

_CHUNK = 2**16
# What is no prose, in JATS and then in TEI. A short formula within a sentence is kept: it may be half of a word.
_NO_PROSE = """.//disp-formula | .//table-wrap | .//fig | .//xref | .//object-id | .//annotation | .//tex-math
    | .//math[string-length(normalize-space()) > 40] | .//figure | .//formula | .//note | .//ref[@type='bibr']"""
_BLOCKS = "(.//p | self::body//sec/title | self::body//div/head)[not(ancestor::p)]"
_NAME_PARTS = (
    "LastName", "ForeName", "Initials", "Suffix", "CollectiveName", "lastName", "firstName", "initials",
    "collectiveName", "fullName", "surname", "given-names", "forename", "suffix", "collab",
)  # fmt: skip


def _records(text: TextIO, tags: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """The place and the element of each record, which is emptied once the next is asked for."""
    from lxml import etree

    parser = etree.XMLPullParser(
        ["end"], tag=[f"{{*}}{tag}" for tag in tags], encoding="utf-8", resolve_entities=False, remove_comments=True
    )
    number = held = 0
    chunk = text.read(_CHUNK).lstrip()
    while True:
        failure = None
        try:
            parser.feed(chunk.encode()) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            failure = error
        # On closing, it ends whatever is still open.
        for _, element in () if failure and not chunk else parser.read_events():
            number, held = number + 1, 0
            for inner in element.iter("{*}*"):
                inner.tag = inner.tag.rpartition("}")[2]
            for entity in element.iter(etree.Entity):
                if character := html5.get(f"{entity.name};"):
                    entity.tail = character + (entity.tail or "")
                else:
                    entity.tail = entity.text + (entity.tail or "")
            etree.strip_elements(element, etree.Entity, with_tail=False)
            yield f"record {number}", element
            element.clear()
            while element.getprevious() is not None and element.getparent() is not None:
                del element.getparent()[0]
        if failure:
            raise KpeError(f"Its XML is damaged or cut short at line {failure.lineno}. Export it again.") from failure
        if (held := held + len(chunk)) > MAX_RECORD_CHARACTERS:
            raise record_too_long()
        if not chunk:
            return
        chunk = text.read(_CHUNK)


def xml_rows(database: Database, text: TextIO) -> Iterator[Row]:
    """The records of an XML export, or the articles of a JATS or TEI file."""
    for place, record in _records(text, database.names("records")):
        if "body" in database.section:
            yield _article_row(database, record, place)
        else:
            yield export_row(database, partial(_values, database, record), place)


def _values(database: Database, record: Any, path: str) -> Sequence[object]:
    matches = record.xpath(path)
    if path in database.names("authors"):
        return [_name_parts(match) or _text(match) for match in matches]
    if path in database.names("abstract") and "body" in database.section:
        return [paragraph.text for match in matches for paragraph in _paragraphs(match)]
    return [_text(match) for match in matches]


def _text(match: Any) -> str:
    return str(match) if isinstance(match, str) else "".join(match.itertext())


def _name_parts(author: Any) -> dict[str, str]:
    parts: dict[str, str] = {}
    # A name may be given again in another script, and a group may list its members.
    name = next(author.iter("collab", "name"), author)
    for part in name.iter(*_NAME_PARTS):
        text = part.text or "" if part.tag == "collab" and part.find("contrib-group") is not None else _text(part)
        parts[part.tag] = f"{parts.get(part.tag, '')} {text}"
    return parts


def _article_row(database: Database, article: Any, place: str) -> Row:
    """The body is in a further column, and stands in for an abstract that is missing."""
    from lxml import etree

    for element in article.xpath(_NO_PROSE):
        element.tag = "omitted"
    etree.strip_elements(article, "omitted", with_tail=False)
    for formula in article.xpath(".//math"):
        symbols, tail = "".join(_text(formula).split()), formula.tail
        formula.clear()
        formula.text, formula.tail = symbols, tail
    row = export_row(database, partial(_values, database, article), place)
    abstract = str(row.fields["abstract"])
    body = [paragraph for part in article.xpath(database.names("body")[0]) for paragraph in _paragraphs(part)]
    whole, headings = outlined([Paragraph(abstract), *body])
    return replace(
        row,
        fields=row.fields | {"abstract": abstract or whole, WHOLE_ARTICLE: whole},
        headings={WHOLE_ARTICLE: headings, "abstract": () if abstract else headings},
    )


def _paragraphs(part: Any) -> Iterator[Paragraph]:
    for block in part.xpath(_BLOCKS) or [part]:
        level = 0
        if block.tag == "title":
            level = len(list(block.iterancestors("sec")))
        elif block.tag == "head":  # GROBID does not nest its sections, but numbers them.
            level = max(len(list(block.iterancestors("div"))), len(re.findall(r"\w+", block.get("n", ""))))
        yield Paragraph(one_line(_text(block)), level)
