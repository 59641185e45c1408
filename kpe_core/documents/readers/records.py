"""From the rows of a corpus file to documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from kpe_core.documents.document import Document, Heading, Origin
from kpe_core.documents.readers import columns, record_fields
from kpe_core.documents.readers.authors import puts_family_first
from kpe_core.documents.readers.cells import text_of, typed_cell
from kpe_core.documents.readers.exports.json_records import INVERTED_ABSTRACT, uninverted
from kpe_core.documents.readers.labels import labels_of
from kpe_core.documents.readers.layouts import Layout, is_pretagged, layout_of, roles_of, settled
from kpe_core.documents.reading import (
    WHOLE_ARTICLE,
    ColumnsRead,
    InputChanged,
    Item,
    Note,
    Problem,
    ReadOptions,
    Row,
    Rows,
)
from kpe_core.documents.reference import Reference
from kpe_core.errors import KpeError

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 4_000_000
_LONGEST_KEPT_FIELD = 1_000
_NO_REFERENCE = Reference()
_FIELDS_OF_ANY_CORPUS = {"id", "title", "abstract", "year", "keywords", "author_keywords", "language"}


def documents_of(rows: Rows, name: str, options: ReadOptions, id_prefix: str) -> Iterator[Item | Note]:
    """A document a row. One without an id is numbered from 1, after the `id_prefix` of a file among others."""
    head = _sample(rows)
    sample = [row for row in head if isinstance(row, Row) and not row.is_blank]
    options = settled([row.fields for row in sample], name, options, among_others=bool(id_prefix))
    family_first = puts_family_first(_author_cell(row) for row in sample)
    is_numbering_told = False
    if sample and not is_pretagged(sample[0].fields):
        names = tuple(dict.fromkeys(column for row in sample for column in row.fields))
        layout = layout_of(max((tuple(row.fields) for row in sample), key=len), name, options)
        if sample[0].format and not any(_given_id(row, layout) for row in sample):
            layout, is_numbering_told = replace(layout, id=None), True
        yield ColumnsRead.of(name, sample[0].format, names, vars(layout))
        for absent in (kept for kept in options.keep_columns if not columns.matching(names, (), kept)):
            yield Note(name, f"It has no column {absent!r} to keep.")
    number = 0
    for row in chain(head, rows):
        if not isinstance(row, Row):
            number += isinstance(row, Problem)
            yield replace(row, where=f"{name}, {row.where}" if row.where else name)
            continue
        layout = layout_of(tuple(row.fields), name, options)
        if row.is_blank:
            yield _empty_document(row, layout, f"{id_prefix}{row.place}", "The row is empty.")
            continue
        number += 1
        given_id = _given_id(row, layout)
        id = given_id or f"{id_prefix}{number}"
        try:
            yield _document(row, layout, options, id, name, family_first)
        except KpeError as error:
            if options.every_row:
                yield _empty_document(row, layout, id, str(error))
            else:
                yield Problem(f"{name}, {row.place}", str(error))
            continue
        if layout.id and not given_id and not is_numbering_told:
            is_numbering_told = True
            message = f"Its {layout.id!r} is empty, so its id is its number, {id}; likewise for any later."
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


def _author_cell(row: Row) -> object:
    return next((row.fields[column] for column in columns.by_field(tuple(row.fields)).get("author_list", ())), None)


def _given_id(row: Row, layout: Layout) -> str:
    """An "NA" among PMIDs or DOIs is no id. In the user's own column it may well be one."""
    id = id_of(row.fields.get(layout.id or ""))
    return "" if record_fields.is_nothing(id) and columns.matching([layout.id or ""], columns.PUBLIC_ID) else id


def _document(
    row: Row, layout: Layout, options: ReadOptions, id: str, source_file: str, family_first: bool
) -> Document:
    fields = row.fields
    names = columns.by_field(tuple(fields))

    def cell(column: str | None) -> object:
        return None if column is None else fields[column]

    def lookup(field: str) -> Iterator[Sequence[object]]:
        for column in names.get(field, ()):
            if column not in (layout.text, layout.title):
                value = fields[column]
                yield value if isinstance(value, list) else [value]

    keyphrases = labels_of(cell(layout.keyphrases), options.separator or ";")
    if is_pretagged(fields):
        return _pretagged(id, fields["tokens"], fields["tokens_pos"], keyphrases)
    is_inverted = columns.plain(layout.text or "") == columns.plain(INVERTED_ABSTRACT)
    text = uninverted(cell(layout.text)) if is_inverted else _text(cell(layout.text), "text")
    title = _text(cell(layout.title), "title")
    language = record_fields.first_of(lookup, "language")
    title = record_fields.without_translation(title, language) if title.strip() else ""
    is_placeholder = record_fields.is_placeholder(text, has_title=bool(title))
    if is_placeholder:
        text = ""
    if not text.strip() and not title:
        raise KpeError("It has no text. Fill it in, or delete the row.")
    reference = row.reference or _NO_REFERENCE
    doi = record_fields.doi_in([cell(layout.doi)]) if layout.doi else ""
    if names.keys() - _FIELDS_OF_ANY_CORPUS:  # Most corpora have no others, and are read faster for this.
        reference = row.reference or record_fields.reference_of(lookup, family_first=family_first)
        doi = doi or record_fields.doi_in(chain(record_fields.every_value(lookup, "doi"), _links(lookup)))
    year = record_fields.year_in([cell(layout.year)])
    if year is None and options.year_column is None:
        year = record_fields.year_in(record_fields.every_value(lookup, "year"))
    shift = len(title) + 2 if title else 0
    return Document(
        id=id,
        title=title,
        text=text,
        keyphrases=keyphrases,
        year=year,
        doi=doi,
        columns=_other_columns(row, layout),
        reference=replace(
            reference,
            author_keywords=reference.author_keywords if row.reference else _author_keywords(row, layout, keyphrases),
            source_file=source_file,
            status=record_fields.status_of(title, text, reference.status),
            placeholder_abstract=is_placeholder,
            unread_body=options.text_column is None and fields.get(WHOLE_ARTICLE, text) != text and bool(row.format),
        ),
        headings=tuple(
            Heading(heading.level, heading.start + shift, heading.end + shift)
            for heading in row.headings.get(layout.text or "", ())
        ),
        origin=_origin(row, layout) if options.whole_rows else None,
        converted=bool(row.format) or is_inverted,
    )


def _links(lookup: record_fields.Lookup) -> Iterator[str]:
    return (link for link in record_fields.every_value(lookup, "links") if link.startswith("http"))


def _author_keywords(row: Row, layout: Layout, labels: tuple[str, ...]) -> tuple[str, ...]:
    """They are read even where labels are not, and so with no question about their separator."""
    for column in columns.matching(row.fields, columns.AUTHOR_KEYWORDS):
        if column == layout.keyphrases:
            return labels
        cell = row.fields[column]
        try:
            return labels_of(cell, ";；|" if any(mark in text_of(cell) for mark in ";；|") else ",")
        except KpeError:
            continue
    return ()


def _other_columns(row: Row, layout: Layout) -> dict[str, str]:
    used = (layout.text, layout.keyphrases, layout.title, layout.id)
    others = {
        column: str(value)
        for column, value in row.fields.items()
        if column not in used and not isinstance(value, list | dict | bytes | None)
    }
    return {column: text for column, text in others.items() if len(text) <= _LONGEST_KEPT_FIELD}


def _origin(row: Row, layout: Layout) -> Origin:
    cells = {column: text_of(value) for column, value in row.fields.items()}
    typed = {column: cell for column, value in row.fields.items() if (cell := typed_cell(value))}
    return Origin(cells, layout.id, row.format, row.record, typed, row.has_types, roles_of(tuple(row.fields), layout))


def _empty_document(row: Row, layout: Layout, id: str, warning: str) -> Document:
    """It holds the place of a row that cannot be ranked."""
    return Document(id=id, text="", origin=_origin(row, layout), warnings=(warning,))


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
