"""The text of a PDF."""

import re
import threading
from collections import Counter
from contextlib import closing
from typing import IO

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.reading import too_long
from kpe_core.runtime.errors import KpeError

_pdfium = threading.Lock()  # The library must not be called from two threads at once.
_BROKEN_WORD = re.compile("[\x02\ufffe]")  # What it puts for a hyphen at a line's end, and the line end with it.
_DIGITS = re.compile(r"\d+")
_MARGIN_LINES = 2
_FEWEST_LETTERS_A_SCAN = 20


def pdf_text(file: IO[bytes]) -> str:
    """The pages' text, line by line, without running heads and page numbers."""
    pages, pictured = _pages(file)
    text = "\n".join(line for page in _without_running_lines(pages) for line in page)
    # A scanner may stamp a few words on each page.
    if sum(map(str.isalpha, text)) <= _FEWEST_LETTERS_A_SCAN * pictured:
        kind = (
            "a scanned PDF: its pages are pictures, with no text" if pictured else "a PDF with no text, as if scanned"
        )
        raise KpeError(f"It is {kind}. Run OCR on it first.")
    return text


def _pages(file: IO[bytes]) -> tuple[list[list[str]], int]:
    """The lines of each page, and how many pages have a picture."""
    import pypdfium2 as pdfium

    pages: list[list[str]] = []
    length = pictured = 0
    try:
        with _pdfium, closing(pdfium.PdfDocument(file)) as document:
            for page in document:
                with closing(page), closing(page.get_textpage()) as characters:
                    length += characters.count_chars()
                    if length > MAX_CHARACTERS:
                        raise too_long()
                    lines = _BROKEN_WORD.sub("-\n", characters.get_text_range()).splitlines()
                    pages.append([line.strip() for line in lines if line.strip()])
                    pictured += next(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]), None) is not None
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise KpeError("It is an encrypted PDF. Open it with its password and save a copy without one.") from error
        raise KpeError("It is a damaged PDF, or no PDF at all. Download or export it again.") from error
    return pages, pictured


def _without_running_lines(pages: list[list[str]]) -> list[list[str]]:
    """Drop a line at the top or foot of a page that is a bare number or, but for its numbers, is on many pages."""

    def margins(page: list[str]) -> dict[int, str]:
        depth = min(_MARGIN_LINES, len(page) // 3)
        return {index: _DIGITS.sub("0", page[index]) for index in [*range(depth), *range(len(page) - depth, len(page))]}

    counts = Counter(line for page in pages for line in set(margins(page).values()))
    running = {"0"} | {line for line, count in counts.items() if count >= max(3, len(pages) / 3)}
    kept, seen = [], {"0"}
    for page in pages:
        found = {index: line for index, line in margins(page).items() if line in running}
        # The first of them stays: a running head often repeats the title.
        kept.append([line for index, line in enumerate(page) if found.get(index) not in seen])
        seen.update(found.values())
    return kept
