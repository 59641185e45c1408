"""What the writers for reference managers share: a document as a bibliographic record, and its keywords."""

import re
from collections.abc import Iterable
from dataclasses import replace

from kpe_core.documents.document import Document
from kpe_core.documents.reference import Reference
from kpe_core.output.tables import without_controls

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def as_reference(document: Document) -> tuple[Document, Reference]:
    """The document and its fields as they are to be written.

    A file that is one document is known by its title or its name, and its text is no abstract.
    """
    if document.reference is None:
        return replace(document, title=document.title or document.id, text=""), Reference()
    return document, document.reference


def type_name(reference: Reference) -> str:
    """The name of a type that a format lacks. CSL calls a preprint "article", which a database's field would not."""
    return "preprint" if reference.type == "article" else reference.type


def keywords_of(document: Document, reference: Reference) -> tuple[str, ...]:
    """The keywords that the record came with: its authors', or else its indexers'."""
    return reference.author_keywords or document.keyphrases or reference.index_terms


def new_keywords(phrases: Iterable[str], present: Iterable[str]) -> list[str]:
    """The `phrases` that are not yet among the keywords, in any case."""
    known = {one_line(keyword).casefold() for keyword in present}
    return [one_line(phrase) for phrase in phrases if one_line(phrase).casefold() not in known]


def one_line(text: str) -> str:
    """`text` with a space for each line end, so that it cannot begin another field."""
    return " ".join(without_controls(text).split())


def paragraphs(text: str) -> list[str]:
    """Each paragraph of `text` as one line."""
    return [line for paragraph in _PARAGRAPH_BREAK.split(text) if (line := one_line(paragraph))]
