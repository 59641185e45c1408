"""From the rows of a corpus file to documents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from kpe_core.documents.document import Document
from kpe_core.documents.readers import columns
from kpe_core.documents.readers.labels import labels_of, separator_of
from kpe_core.documents.reading import Ambiguous, Item, Problem, ReadOptions, Row
from kpe_core.runtime.errors import KpeError

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 4_000_000
_LONGEST_KEPT_FIELD = 1_000


@dataclass(frozen=True)
class _Layout:
    """The columns that hold each part of a document."""

    text: str | None
    keyphrases: str | None
    title: str | None
    id: str | None


def documents_of(rows: Iterator[Row | Problem], name: str, options: ReadOptions, id_prefix: str) -> Iterator[Item]:
    """A document a row. One without an id is numbered from 1, after the `id_prefix` of a file among others."""
    head = _sample(rows)
    sample = [row.fields for row in head if isinstance(row, Row)]
    if id_prefix and sample:
        options = _without_absent_columns(options, list(sample[0]))
    options = _settled(sample, name, options)
    number = 0
    for row in chain(head, rows):
        number += 1
        if isinstance(row, Problem):
            yield replace(row, where=f"{name}, {row.where}")
            continue
        layout = _layout(tuple(row.fields), name, options)
        try:
            yield _document(row.fields, layout, options, f"{id_prefix}{number}")
        except KpeError as error:
            yield Problem(f"{name}, {row.place}", str(error))


def _sample(rows: Iterator[Row | Problem]) -> list[Row | Problem]:
    head: list[Row | Problem] = []
    size = 0
    try:
        for row in rows:
            head.append(row)
            if isinstance(row, Row):
                size += sum(len(value) for value in row.fields.values() if isinstance(value, str))
            if len(head) == _SAMPLE_ROWS or size > _SAMPLE_CHARACTERS:
                break
    except KpeError as error:  # The rows before a break in the file are good.
        if not head:
            raise
        head.append(Problem("the rest", str(error), fatal=True))
    return head


def _without_absent_columns(options: ReadOptions, found: list[str]) -> ReadOptions:
    """Among several files, a column that was chosen for one need not be in all."""
    text, labels = options.text_column, options.keyphrase_column
    return replace(
        options,
        text_column=text if columns.matching(found, columns.TEXT, text) else None,
        keyphrase_column=labels if columns.matching(found, columns.KEYPHRASES, labels) else None,
    )


def _settled(sample: list[dict[str, object]], name: str, options: ReadOptions) -> ReadOptions:
    """`options`, with what the first rows make clear filled in. What they leave open is asked."""
    if not sample or any(map(_is_pretagged, sample)):
        return options
    found = list(dict.fromkeys(column for fields in sample for column in fields))
    filled = [column for column in found if any(fields.get(column) not in ("", None) for fields in sample)]
    if not columns.matching(found, columns.TEXT, options.text_column):
        if len(filled) == 1 and options.text_column is None:
            options = replace(options, text_column=filled[0])
        elif filled:
            lacking = f"{name} has no column {options.text_column!r}. " if options.text_column else ""
            longest = sorted(filled, key=lambda column: -sum(len(str(fields.get(column, ""))) for fields in sample))
            raise Ambiguous(f"{lacking}Which column of {name} holds the text?", "text_column", longest)
    if not options.labelled:
        return options
    if options.keyphrase_column and not columns.matching(found, columns.KEYPHRASES, options.keyphrase_column):
        question = f"{name} has no column {options.keyphrase_column!r}. Which one holds the keyphrases?"
        raise Ambiguous(question, "keyphrase_column", found)
    cells = [fields.get(_layout(tuple(fields), name, options).keyphrases or "") for fields in sample]
    return replace(options, separator=options.separator or separator_of(cells, name))


@lru_cache(maxsize=64)
def _layout(found: tuple[str, ...], name: str, options: ReadOptions) -> _Layout:
    texts = columns.matching(found, columns.TEXT, options.text_column)
    if len(texts) > 1:
        raise Ambiguous(f"Which column of {name} holds the text?", "text_column", texts)
    others = [column for column in found if column not in texts]
    labels = columns.matching(others, columns.KEYPHRASES, options.keyphrase_column) if options.labelled else []
    if len(labels) > 1:
        raise Ambiguous(f"Which column of {name} holds the keyphrases?", "keyphrase_column", labels)
    parts = texts, labels, columns.matching(others, columns.TITLE), columns.matching(others, columns.ID)
    return _Layout(*(part[0] if part else None for part in parts))


def _document(fields: dict[str, object], layout: _Layout, options: ReadOptions, default_id: str) -> Document:
    def cell(column: str | None) -> object:
        return None if column is None else fields[column]

    id = id_of(cell(layout.id)) or default_id
    keyphrases = labels_of(cell(layout.keyphrases), options.separator or ";")
    if _is_pretagged(fields):
        return _pretagged(id, fields["tokens"], fields["tokens_pos"], keyphrases)
    text, title = _text(cell(layout.text), "text"), _text(cell(layout.title), "title")
    if not text.strip() and not title.strip():
        raise KpeError("It has no text. Fill it in, or delete the row.")
    used = (layout.text, layout.keyphrases, layout.title, layout.id)
    others = {
        column: str(value)
        for column, value in fields.items()
        if column not in used and isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_KEPT_FIELD
    }
    return Document(id=id, title=title if title.strip() else "", text=text, keyphrases=keyphrases, columns=others)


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


def _is_pretagged(fields: dict[str, object]) -> bool:
    return "tokens" in fields and "tokens_pos" in fields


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
