"""From the rows of a corpus file to documents."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from kpe_core.documents.document import Document, Origin
from kpe_core.documents.readers import columns
from kpe_core.documents.readers.labels import labels_of
from kpe_core.documents.readers.layouts import Layout, is_pretagged, layout_of, settled
from kpe_core.documents.reading import ColumnsRead, InputChanged, Item, Note, Problem, ReadOptions, Row, Rows
from kpe_core.errors import KpeError

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 4_000_000
_LONGEST_KEPT_FIELD = 1_000
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_NO_ABSTRACT = "[No abstract available]"  # Scopus's


def documents_of(rows: Rows, name: str, options: ReadOptions, id_prefix: str) -> Iterator[Item | Note]:
    """A document a row. One without an id is numbered from 1, after the `id_prefix` of a file among others."""
    head = _sample(rows)
    sample = [row for row in head if isinstance(row, Row)]
    options = settled([row.fields for row in sample], name, options, among_others=bool(id_prefix))
    if sample and not is_pretagged(sample[0].fields):
        found = tuple(dict.fromkeys(column for row in sample for column in row.fields))
        layout = layout_of(max((tuple(row.fields) for row in sample), key=len), name, options)
        yield ColumnsRead.of(name, sample[0].format, found, vars(layout))
        for absent in (kept for kept in options.keep_columns if not columns.matching(found, (), kept)):
            yield Note(name, f"It has no column {absent!r} to keep.")
    number, told = 0, False
    for row in chain(head, rows):
        if not isinstance(row, Row):
            number += isinstance(row, Problem)
            yield replace(row, where=f"{name}, {row.where}" if row.where else name)
            continue
        number += 1
        layout = layout_of(tuple(row.fields), name, options)
        own = id_of(row.fields.get(layout.id or ""))
        try:
            yield _document(row, layout, options, own or f"{id_prefix}{number}")
        except KpeError as error:
            yield Problem(f"{name}, {row.place}", str(error))
            continue
        if layout.id and not own and not told:
            told = True
            message = (
                f"Its {layout.id!r} is empty, so its id is its number, {id_prefix}{number}; likewise for any later."
            )
            yield Note(f"{name}, {row.place}", f"{message} Fill it in, or choose another column for the id.")


def _sample(rows: Rows) -> list[Row | Problem | Note]:
    head: list[Row | Problem | Note] = []
    size = 0
    try:
        for row in rows:
            head.append(row)
            if isinstance(row, Row):
                size += sum(len(str(value)) + 50 for value in row.fields.values())
            if len(head) == _SAMPLE_ROWS or size > _SAMPLE_CHARACTERS:
                break
    except KpeError as error:  # The rows before a break in the file are good.
        if not head or isinstance(error, InputChanged):
            raise
        head.append(Problem("the rest", str(error), fatal=True))
    return head


def _document(row: Row, layout: Layout, options: ReadOptions, id: str) -> Document:
    fields = row.fields

    def cell(column: str | None) -> object:
        return None if column is None else fields[column]

    keyphrases = labels_of(cell(layout.keyphrases), options.separator or ";")
    if is_pretagged(fields):
        return _pretagged(id, fields["tokens"], fields["tokens_pos"], keyphrases)
    text, title = _text(cell(layout.text), "text"), _text(cell(layout.title), "title")
    text = "" if text == _NO_ABSTRACT else text
    if not text.strip() and not title.strip():
        raise KpeError("It has no text. Fill it in, or delete the row.")
    used = (layout.text, layout.keyphrases, layout.title, layout.id)
    others = {
        column: str(value)
        for column, value in fields.items()
        if column not in used and isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_KEPT_FIELD
    }
    year, doi = _YEAR.search(str(cell(layout.year))[:200]), _DOI.search(str(cell(layout.doi))[:500])
    cells = {column: _written(value) for column, value in fields.items()} if options.whole_rows else {}
    return Document(
        id=id,
        title=title if title.strip() else "",
        text=text,
        keyphrases=keyphrases,
        year=int(year[0]) if year else None,
        doi=doi[0] if doi else "",
        columns=others,
        origin=Origin(cells, layout.id, row.format, row.record) if cells else None,
        converted=bool(row.format),
    )


def _written(value: object) -> str:
    """A field as a cell of a table."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None or value != value else str(value)


def id_of(value: object) -> str:
    """An id as text, so that 7, 7.0 and "7" are one id."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _text(value: object, part: str) -> str:
    """A text; or a list of its words, sentences or paragraphs."""
    if value is None or value != value:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ("\n\n" if any(" " in item.strip() for item in value) else " ").join(value)
    if isinstance(value, str) or (part == "title" and isinstance(value, int | float)):
        return str(value)
    raise KpeError(f"Its {part} is not a string. Put it in quotes.")


def _pretagged(id: str, tokens: object, tags: object, keyphrases: tuple[str, ...]) -> Document:
    """The input of JointGL's released code: words and Penn tags by sentence."""
    mistake = KpeError("Its tokens and tokens_pos do not match. Give each as a list of sentences, a tag for each word.")
    if not isinstance(tokens, list) or not isinstance(tags, list):
        raise mistake
    if not all(isinstance(sentence, list) for sentence in chain(tokens, tags)):
        raise mistake
    try:
        sentences = tuple(tuple(zip(*pair, strict=True)) for pair in zip(tokens, tags, strict=True))
    except ValueError:
        raise mistake from None
    if not all(isinstance(part, str) and part for sentence in sentences for pair in sentence for part in pair):
        raise mistake
    return Document.from_tagged(id, sentences, keyphrases)
