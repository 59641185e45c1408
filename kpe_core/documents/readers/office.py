"""Word documents and Excel workbooks. Both are ZIP archives, whose size is checked before they are unpacked."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.readers.streams import Allowance
from kpe_core.documents.readers.tables import HEADER_SEARCH, Line, header_score, table_rows
from kpe_core.documents.reading import Ambiguous, Problem, ReadOptions, Row, too_long
from kpe_core.runtime.errors import KpeError

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_WORD}tab": "\t", f"{_WORD}br": "\n", f"{_WORD}cr": "\n", f"{_WORD}noBreakHyphen": "-"}
# A text box is stored twice, and moved text at both its places.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{_WORD}moveFrom", f"{_WORD}del")


@contextmanager
def _opening(file: IO[bytes], kind: str, allowance: Allowance | None) -> Iterator[None]:
    try:
        with zipfile.ZipFile(file) as archive:
            if allowance:
                allowance.spend(sum(member.file_size for member in archive.infolist()))
        yield
    except KpeError:
        raise
    except Exception as error:  # The libraries pass on whatever zipfile, zlib and the XML parsers raise.
        raise KpeError(f"It is a damaged {kind} file, or none at all. Open it and save it again as {kind}.") from error


def docx_text(file: IO[bytes], allowance: Allowance | None) -> str:
    """The paragraphs of the body, its tables and its text boxes, with tracked changes accepted."""
    import docx

    paragraphs, length = [], 0
    with _opening(file, "DOCX", allowance or Allowance()):
        body = docx.Document(file).element.body
        for copy in list(body.iter(*_COPIES)):
            copy.getparent().remove(copy)
        for paragraph in body.iter(f"{_WORD}p"):
            runs = (run for run in paragraph.iter(f"{_WORD}r") if next(run.iterancestors(f"{_WORD}p")) is paragraph)
            parts = (part for run in runs for part in run)
            text = "".join((p.text or "") if p.tag == f"{_WORD}t" else _CHARACTERS.get(p.tag, "") for p in parts)
            length += len(text)
            if length > MAX_CHARACTERS:
                raise too_long()
            paragraphs.append(text.strip())
    return "\n\n".join(filter(None, paragraphs))


def xlsx_rows(file: IO[bytes], name: str, options: ReadOptions, allowance: Allowance | None) -> Iterator[Row | Problem]:
    """The rows of the one sheet that holds documents."""
    import openpyxl

    # Its warnings are about styles and validation rules, which are not read.
    warnings.filterwarnings("ignore", module=r"openpyxl\.")
    with (
        _opening(file, "XLSX", allowance),
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as workbook,
    ):
        yield from table_rows(_lines(_sheet(workbook, name, options)), options)


def _lines(sheet: Any) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        texts = ["" if cell is None else unescape(str(cell)) for cell in cells]
        if any(map(str.strip, texts)):
            yield number, texts


def _sheet(workbook: Any, name: str, options: ReadOptions) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if options.sheet is not None and len(sheets) > 1:
        for title, sheet in sheets.items():
            if title.strip().casefold() == options.sheet.strip().casefold():
                return sheet
        raise Ambiguous(f"{name} has no sheet {options.sheet!r}. Which one holds the documents?", "sheet", sheets)
    heads = {title: list(islice(_lines(sheet), HEADER_SEARCH)) for title, sheet in sheets.items()}
    filled = [title for title, head in heads.items() if head]
    shown = [title for title in filled if sheets[title].sheet_state == "visible"] or filled
    likely = [title for title in shown if any(header_score(cells, options) for _, cells in heads[title])] or shown
    if len(likely) > 1:
        raise Ambiguous(f"Which sheet of {name} holds the documents?", "sheet", likely)
    return sheets[likely[0]] if likely else workbook.worksheets[0]
