"""PubMed's XML, EndNote's XML and JATS articles, a record at a time. No entity is resolved, and nothing is fetched."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TextIO

from kpe_core.documents.readers.exports.reference import MAX_RECORD_CHARACTERS, Reference, pages, record_too_long
from kpe_core.documents.readers.exports.tagged import ENDNOTE_TYPES
from kpe_core.documents.reading import Row
from kpe_core.errors import KpeError

_CHUNK = 2**16
_NO_PROSE = ("{*}math", "{*}tex-math", "{*}disp-formula", "{*}table-wrap", "{*}fig", "{*}xref", "{*}object-id")


def _records(text: TextIO, *tags: str) -> Iterator[tuple[str, Any]]:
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


def _text(element: Any) -> str:
    return "".join(element.itertext())


def _finder(record: Any) -> Callable[..., str]:
    """What gives the text at the first of some paths that has any."""
    return lambda *paths: next(filter(None, (_text(found) for path in paths for found in record.iterfind(path))), "")


def _names(people: list[Any], family: str, given: str) -> list[str]:
    return [", ".join(filter(None, (one.findtext(family), one.findtext(given)))) or _text(one) for one in people]


def pubmed_rows(text: TextIO) -> Iterator[Row]:
    """The articles and books of a PubmedArticleSet. A structured abstract's labels are attributes, and stay out."""
    for place, record in _records(text, "PubmedArticle", "PubmedBookArticle"):
        field = _finder(record)
        yield Reference(
            id=field("*/PMID"),
            authors=_names(record.findall(".//AuthorList/Author"), "LastName", "ForeName"),
            title=field(".//ArticleTitle", ".//VernacularTitle", ".//BookTitle"),
            journal=field(".//Journal/Title"),
            year=field(".//PubDate/Year", ".//PubDate/MedlineDate"),
            volume=field(".//JournalIssue/Volume"),
            issue=field(".//JournalIssue/Issue"),
            pages=field(".//MedlinePgn"),
            doi=field("*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
            abstract="\n\n".join(map(_text, record.iterfind(".//Abstract/AbstractText"))),
            keywords=list(map(_text, record.iterfind(".//KeywordList/Keyword"))),
        ).row(place, "PubMed XML")


def endnote_xml_rows(text: TextIO) -> Iterator[Row]:
    """The records of an EndNote library."""
    for place, record in _records(text, "record"):
        field = _finder(record)
        yield Reference(
            id=field("rec-number", "electronic-resource-num"),
            type=ENDNOTE_TYPES.get("".join(record.xpath("ref-type/@name")), "GEN"),
            authors=list(map(_text, record.iterfind("contributors/authors/author"))),
            title=field("titles/title"),
            journal=field("titles/secondary-title", "periodical/full-title"),
            year=field("dates/year"),
            volume=field("volume"),
            issue=field("number"),
            pages=field("pages"),
            doi=field("electronic-resource-num"),
            abstract=field("abstract"),
            keywords=list(map(_text, record.iterfind("keywords/keyword"))),
        ).row(place, "EndNote XML")


def jats_rows(text: TextIO) -> Iterator[Row]:
    """An article, or each of a set. Its body is in a further column, and stands in for an abstract that is missing."""
    from lxml import etree

    for place, record in _records(text, "article"):
        etree.strip_elements(record, *_NO_PROSE, with_tail=False)
        field, meta = _finder(record), "front/article-meta"
        abstracts = sorted(record.findall(f"{meta}/abstract"), key=lambda one: "abstract-type" in one.attrib)
        abstract, body = _paragraphs(abstracts[:1]), _paragraphs(record.findall("body"))
        doi = field(f"{meta}/article-id[@pub-id-type='doi']")
        row = Reference(
            id=doi or field(f"{meta}/article-id"),
            authors=_names(record.findall(f"{meta}//contrib[@contrib-type='author']/name"), "surname", "given-names"),
            title=field(f"{meta}/title-group/article-title"),
            journal=field("front/journal-meta//journal-title"),
            year=field(f"{meta}/pub-date/year"),
            volume=field(f"{meta}/volume"),
            issue=field(f"{meta}/issue"),
            pages=pages(field(f"{meta}/fpage", f"{meta}/elocation-id"), field(f"{meta}/lpage")),
            doi=doi,
            abstract=abstract or body,
            keywords=list(map(_text, record.iterfind(f"{meta}/kwd-group//kwd"))),
        ).row(place, "JATS")
        yield replace(row, fields=row.fields | {"whole article": f"{abstract}\n\n{body}".strip()})


def _paragraphs(parts: list[Any]) -> str:
    paragraphs = [paragraph for part in parts for paragraph in part.xpath(".//p[not(ancestor::p)]") or [part]]
    return "\n\n".join(" ".join(_text(paragraph).split()) for paragraph in paragraphs)
