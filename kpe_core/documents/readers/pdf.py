"""The text of a PDF."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from typing import IO, Any

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.readers.outlines import OutlinedText, Paragraph, outlined
from kpe_core.documents.readers.pdf_columns import Piece, in_reading_order
from kpe_core.documents.readers.pdf_headings import Bookmark, heading_levels
from kpe_core.documents.reading import too_long
from kpe_core.errors import KpeError

_pdfium = threading.Lock()  # The library must not be called from two threads at once.
_BROKEN_WORD = re.compile("[\x02\ufffe]")  # What it puts for a hyphen at a line's end, and the line end with it.
_DIGITS = re.compile(r"\d+")
_WORD = re.compile("[^\\s\x02\ufffe]+[\x02\ufffe]?")
_MARGIN_LINES = 2
_STAMP = 150  # Letters, such as a library puts on the picture of a page.
_PAGES_NOT_COUNTED = 50
_MOST_LAID_OUT = 40_000  # Characters on a page.
_FEWEST_LETTERS_A_SCAN = 20


def pdf_text(file: IO[bytes]) -> tuple[OutlinedText, tuple[str, ...]]:
    """The pages' text, line by line, without running heads and page numbers; and a warning of pages that are scans."""
    pages, pictured, bookmarks = _pages(file)
    pages = _without_running_lines(pages)
    lines = [line for page in pages for line in page]
    text = outlined(map(Paragraph, lines, heading_levels(pages, bookmarks)), "\n")
    letters = [sum(map(str.isalpha, "".join(page))) for page in pages]
    # A scanner may stamp a few words on each page.
    if sum(letters) <= _FEWEST_LETTERS_A_SCAN * len(pictured):
        kind = (
            "a scanned PDF: its pages are pictures, with no text" if pictured else "a PDF with no text, as if scanned"
        )
        raise KpeError(f"It is {kind}. Run OCR on it first.")
    scans = [index + 1 for index, share in pictured.items() if letters[index] <= (_STAMP if share > 0.6 else 0)]
    if not scans:
        return text, ()
    which = f"pages {_ranges(scans)} are pictures" if scans[1:] else f"page {scans[0]} is a picture"
    return text, (f"{len(scans)} of {len(pages)} pages could not be read: {which} with no text. Run OCR on the file.",)


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _pages(file: IO[bytes]) -> tuple[list[list[str]], dict[int, float], list[Bookmark]]:
    """The lines of each page; for each page that has pictures, the share of it that they cover; and the bookmarks."""
    import pypdfium2 as pdfium

    pages: list[list[str]] = []
    pictured = {}
    try:
        with _pdfium, closing(pdfium.PdfDocument(file)) as document:
            _check_length(document)
            bookmarks = list(_bookmarks(document))
            for index, page in enumerate(document):
                with closing(page), closing(page.get_textpage()) as characters:
                    pages.append(_lines(characters))
                    if boxes := [image.get_bounds() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]:
                        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
                        pictured[index] = covered / max(1, page.get_width() * page.get_height())
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise KpeError("It is an encrypted PDF. Open it with its password and save a copy without one.") from error
        raise KpeError("It is a damaged PDF, or no PDF at all. Download or export it again.") from error
    return pages, pictured, bookmarks


def _bookmarks(document: Any) -> Iterator[Bookmark]:
    for entry in document.get_toc():
        destination = entry.get_dest()
        if destination and (page := destination.get_index()) is not None:
            with suppress(UnicodeError):
                yield Bookmark(entry.get_title(), entry.level + 1, page)


def _check_length(document: Any) -> None:
    """Counting is far quicker than laying out, so a long file is counted first."""
    length = 0
    for page in document if len(document) > _PAGES_NOT_COUNTED else ():
        with closing(page), closing(page.get_textpage()) as characters:
            if (length := length + characters.count_chars()) > MAX_CHARACTERS:
                raise too_long()


def _lines(characters: Any) -> list[str]:
    if characters.count_chars() > MAX_CHARACTERS:
        raise too_long()
    text = characters.get_text_range()
    ordered = in_reading_order(list(_pieces(characters, text))) if len(text) < _MOST_LAID_OUT else None
    lines = _BROKEN_WORD.sub("-\n", text if ordered is None else "\n".join(ordered)).splitlines()
    return [line.strip() for line in lines if line.strip()]


def _pieces(characters: Any, text: str) -> Iterator[Piece]:
    """The page's lines, cut wherever two words are further apart than their letters are high."""
    from pypdfium2 import raw

    box = raw.FS_RECTF()
    words: list[str] = []
    left = right = height = 0.0
    position = offset = 0  # The library counts in UTF-16.
    for word in _WORD.finditer(text):
        offset += len(text[position : word.start()].encode("utf-16-le", "surrogatepass")) // 2
        position = word.start()
        raw.FPDFText_GetLooseCharBox(characters, raw.FPDFText_GetCharIndexFromTextIndex(characters, offset), box)
        size = box.top - box.bottom
        if words and (not -size < box.left - right < 0.9 * size or abs(box.bottom - height) > 0.7 * size):
            yield Piece(" ".join(words), left, right, height)
            words = []
        if not words:
            left, height = box.left, box.bottom
        last = raw.FPDFText_GetCharIndexFromTextIndex(characters, offset + len(word[0]) - 1)
        raw.FPDFText_GetLooseCharBox(characters, last, box)
        words.append(word[0])
        right = box.right
    if words:
        yield Piece(" ".join(words), left, right, height)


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
