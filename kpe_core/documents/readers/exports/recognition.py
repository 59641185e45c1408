"""Tell an export by its content, since most are called ``.txt``."""

import re
from collections.abc import Callable, Iterator
from typing import TextIO

from kpe_core.documents.readers.exports import bibtex, tagged, xml_records
from kpe_core.documents.reading import Problem, Row

Reader = Callable[[TextIO], Iterator[Row | Problem]]

_PREAMBLE = 500  # Characters. A database may say who exported what; a text that quotes a record says more.
_COMMENT = re.compile(r"^%(?!\S ).*\n", re.MULTILINE)
_BY_LINES: tuple[tuple[str, Reader], ...] = (
    (rf"{tagged.RIS_OPENING.pattern}.*\s+[A-Z][A-Z0-9]\s{{1,2}}-", tagged.ris_rows),
    (r"PT [A-Z]\s*\n[A-Z][A-Z0-9] ", tagged.wos_rows),
    (rf"{tagged.MEDLINE_OPENING.pattern}\d+\s+[A-Z]{{2,4}} *- ", tagged.medline_rows),
    (rf"{tagged.ENDNOTE_OPENING.pattern}.*\s+%\S ", tagged.endnote_rows),
    (rf"{bibtex.OPENING.pattern}(?:[^,=]{{0,200}},)?\s*[\w-]+\s*=", bibtex.bibtex_rows),
)
_BY_TAGS: tuple[tuple[str, Reader], ...] = (
    (r"<Pubmed(?:Book)?Article[\s>]", xml_records.pubmed_rows),
    (r"<xml>\s*<records>", xml_records.endnote_xml_rows),
    (r"<article-meta[\s>]", xml_records.jats_rows),
)


def export_reader(sample: str, *, named_so: bool) -> Reader | None:
    """The reader of the export that begins with `sample`. One that is `named_so` may have any preamble."""
    sample = sample.lstrip("\ufeff \t\r\n")
    if sample.startswith("<"):
        return next((reader for pattern, reader in _BY_TAGS if re.search(pattern, sample)), None)
    sample = _COMMENT.sub("", sample.replace("\r\n", "\n").replace("\r", "\n")).lstrip()
    for pattern, reader in _BY_LINES:
        found = re.search(f"^{pattern}", sample if named_so else sample[: 4 * _PREAMBLE], re.MULTILINE)
        if found and (named_so or found.start() < _PREAMBLE):
            return reader
    return None
