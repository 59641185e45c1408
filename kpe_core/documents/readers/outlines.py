"""A text together with the headings that its file marks."""

from collections.abc import Iterable
from typing import NamedTuple

from kpe_core.documents.document import Heading


class Paragraph(NamedTuple):
    """A paragraph, or with a `level` from 1 a heading."""

    text: str
    level: int = 0


class OutlinedText(NamedTuple):
    """The spans of `headings` count in `text`."""

    text: str
    headings: tuple[Heading, ...] = ()


def outlined(paragraphs: Iterable[Paragraph], separator: str = "\n\n") -> OutlinedText:
    """The paragraphs that are not empty, as one text."""
    texts, headings = [], []
    start = 0
    for text, level in paragraphs:
        if not text:
            continue
        if level:
            headings.append(Heading(level, start, start + len(text)))
        texts.append(text)
        start += len(text) + len(separator)
    return OutlinedText(separator.join(texts), tuple(headings))
