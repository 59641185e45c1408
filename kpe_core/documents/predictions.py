"""Predictions that were made elsewhere, matched to the documents of a corpus."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from kpe_core.documents.document import Document
from kpe_core.documents.readers import columns
from kpe_core.documents.readers.files import File, on_disk, opened, rows_of
from kpe_core.documents.readers.labels import labels_of, separator_of
from kpe_core.documents.readers.records import id_of
from kpe_core.documents.reading import Ambiguous, Note, Problem, ReadOptions, Row
from kpe_core.errors import KpeError
from kpe_core.output.tables import spreadsheet_safe

_PREDICTIONS = (frozenset({"predictions", "predicted"}), *columns.KEYPHRASES)
_ONE_A_ROW = (frozenset({"text", "phrase", "keyphrase"}),)
_FORM = 'Write a line a document: {"id": "...", "keyphrases": ["best", "next best"]}.'


def read_predictions(source: str | os.PathLike[str] | File, documents: Sequence[Document]) -> dict[str, list[str]]:
    """The phrases for each id, best first. They may cover only some of `documents`, and others besides.

    The file has rows of an id and keyphrases, or is ``kpe extract``'s CSV, or has no ids and so must have a line of
    phrases for each document, in order. A bad row refuses the file, because skipping it would change the scores.
    """
    file = source if isinstance(source, File) else on_disk(Path(source))
    try:
        with opened(file) as stream:
            rows = rows_of(file, stream, ReadOptions())
            if rows is None:
                predictions = _in_order(stream.text().readlines(), documents)
            else:
                predictions = _by_id([_good(row) for row in rows if not isinstance(row, Note)], documents)
    except Ambiguous as error:
        raise KpeError(f"{file.name} can be read in several ways. {error.question} {_FORM}") from error
    except KpeError as error:
        raise KpeError(f"{file.name}: {error}") from error
    if not any(document.id in predictions for document in documents):
        theirs, ours = next(iter(predictions), None), documents[0].id
        raise KpeError(
            f"{file.name} has predictions for none of the corpus's documents: its ids are like {theirs!r} and the "
            f"corpus's like {ours!r}. Give the corpus that they were made for."
        )
    return predictions


def _good(row: Row | Problem) -> Row:
    if isinstance(row, Problem):
        raise KpeError(str(row))
    return row


def _in_order(cells: Sequence[object], documents: Sequence[Document]) -> dict[str, list[str]]:
    if not any(str(cell).strip() for cell in cells[len(documents) :]):
        cells = cells[: len(documents)]
    if len(cells) != len(documents):
        raise KpeError(f"It has no ids, and {len(cells):,} lines for the {len(documents):,} documents. {_FORM}")
    separator = separator_of(cells, "it")
    return {document.id: list(labels_of(cell, separator)) for document, cell in zip(documents, cells, strict=True)}


def _cell(row: Row, names: columns.Names, what: str) -> object:
    if found := columns.matching(row.fields, names):
        return row.fields[found[0]]
    raise KpeError(f"Its {row.place} has no {what}. {_FORM}")


def _by_id(rows: list[Row], documents: Sequence[Document]) -> dict[str, list[str]]:
    if not rows:
        raise KpeError(f"It is empty. {_FORM}")
    if not columns.matching(rows[0].fields, columns.ID):
        return _in_order([_cell(row, _PREDICTIONS, "keyphrases") for row in rows], documents)
    unguarded = {str(spreadsheet_safe(document.id)): document.id for document in documents}
    ids = [unguarded.get(id, id) for id in (id_of(_cell(row, columns.ID, "id")) for row in rows)]
    if "rank" in map(columns.plain, rows[0].fields):
        return _ranked(zip(ids, rows, strict=True))
    cells = [_cell(row, _PREDICTIONS, "keyphrases") for row in rows]
    separator = separator_of(cells, "it")
    predictions: dict[str, list[str]] = {}
    for id, cell, row in zip(ids, cells, rows, strict=True):
        if id in predictions:
            raise KpeError(f"Its {row.place} repeats the id {id!r}. Keep one line a document.")
        predictions[id] = list(labels_of(cell, separator))
    return predictions


def _ranked(rows: Iterable[tuple[str, Row]]) -> dict[str, list[str]]:
    """A row a phrase, which a spreadsheet may have sorted in another order."""
    ranked: dict[str, list[tuple[float, str]]] = {}
    for id, row in rows:
        phrases = ranked.setdefault(id, [])
        if phrase := str(_cell(row, _ONE_A_ROW, "phrase") or "").strip():
            try:
                phrases.append((float(str(_cell(row, (frozenset({"rank"}),), "rank"))), phrase))
            except ValueError:
                raise KpeError(f"The rank in its {row.place} is not a number. Mend it.") from None
    return {id: [phrase for _, phrase in sorted(phrases)] for id, phrases in ranked.items()}
