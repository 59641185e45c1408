"""A result as a RIS record for Zotero or EndNote: the user's own, with the keyphrases among its keywords."""

import re
from collections.abc import Sequence

from kpe_core.documents.document import Document
from kpe_core.documents.readers.authors import author_named
from kpe_core.documents.reference import Author
from kpe_core.extraction.references import as_reference, keywords_of, new_keywords, one_line, paragraphs, type_name
from kpe_core.output.tables import without_controls

_TYPES = {
    "": "GEN", "article-journal": "JOUR", "article-magazine": "MGZN", "article-newspaper": "NEWS", "book": "BOOK",
    "chapter": "CHAP", "dataset": "DATA", "manuscript": "UNPB", "paper-conference": "CONF", "patent": "PAT",
    "post-weblog": "BLOG", "report": "RPRT", "software": "COMP", "thesis": "THES", "webpage": "ELEC",
}  # fmt: skip
# Other CSL types get the nearest of RIS's, and their own name as the "type of work".
_NEAREST_TYPES = {
    "entry-dictionary": "DICT", "entry-encyclopedia": "ENCYC", "legal_case": "CASE",
    "legislation": "STAT", "map": "MAP", "motion_picture": "VIDEO", "review": "JOUR", "review-book": "JOUR",
    "speech": "SLIDE", "standard": "STAND",
}  # fmt: skip
_KEYWORDS = re.compile(r"^KW  - (.*(?:\n(?![A-Z][A-Z0-9]  -).*)*)", re.MULTILINE)
_LIKE_A_TAG = re.compile(r"[A-Z][A-Z0-9] +-")


def ris_record(document: Document, phrases: Sequence[str], duplicate_of: str | None = None) -> str:
    """One record. If it was read from RIS, it keeps every line."""
    if document.origin and document.origin.format == "RIS":
        record = without_controls(document.origin.record)
    else:
        record = _written(document)
    present = re.split("[;\n]", "\n".join(_KEYWORDS.findall(record)))
    lines = [record, *(f"KW  - {phrase}" for phrase in new_keywords(phrases, present))]
    if duplicate_of is not None and (note := f"N1  - duplicate_of: {one_line(duplicate_of)}") not in record.split("\n"):
        lines.append(note)
    return "\n".join([*lines, "ER  - \n\n"])


def _written(document: Document) -> str:
    document, reference = as_reference(document)
    first_page, _, last_page = reference.pages.partition("-")
    identifiers = reference.identifiers
    fields = [
        ("TY", _TYPES.get(reference.type) or _NEAREST_TYPES.get(reference.type, "GEN")),
        ("ID", document.id),
        *(("AU", _name(author)) for author in reference.authors),
        ("TI", document.title),
        ("T2", reference.journal),
        ("PY", str(document.year or "")),
        ("VL", reference.volume),
        ("IS", reference.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("DO", document.doi),
        ("AN", identifiers.get("wos") or identifiers.get("pmid", "")),
        ("C2", identifiers.get("pmcid", "")),
        ("M3", "" if reference.type in _TYPES else type_name(reference)),
    ]
    lines = [f"{tag}  - {line}" for tag, value in fields if (line := one_line(value))]
    if abstract := paragraphs(document.text):
        lines.append(f"AB  - {_abstract(abstract)}")
    lines += [f"KW  - {one_line(keyword)}" for keyword in keywords_of(document, reference)]
    return "\n".join(lines)


def _name(author: Author) -> str:
    """A name without a comma is an institution's. A comma at its end marks one that could be a person's."""
    if author.organization:
        is_plain = "," not in author.organization and author_named(author.organization) == author
        return author.organization if is_plain else f"{author.organization},"
    if author.suffix:
        return f"{author.family}, {author.given}, {author.suffix}"
    return f"{author.family}, {author.given}" if author.given else author.family


def _abstract(paragraphs: Sequence[str]) -> str:
    """A paragraph that begins like a tag joins the one before it, since RIS has no way to escape it."""
    abstract = paragraphs[0]
    for paragraph in paragraphs[1:]:
        abstract += f" {paragraph}" if _LIKE_A_TAG.match(paragraph) else f"\n\n{paragraph}"
    return abstract
