"""Predictions that were made elsewhere, matched to the documents of a corpus."""

import ast
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean

from kpe_core.documents.document import Document
from kpe_core.documents.readers import columns
from kpe_core.documents.readers.files import File, on_disk, opened, rows_of
from kpe_core.documents.readers.labels import labels_of, separator_of
from kpe_core.documents.readers.records import id_of
from kpe_core.documents.reading import Ambiguous, Note, Problem, ReadOptions, Row
from kpe_core.errors import KpeError
from kpe_core.notices import inform
from kpe_core.output.tables import spreadsheet_safe

_SAYS_PREDICTED = re.compile(r"predict|extracted|generated|\bpreds?(?![a-z])|_preds?$", re.IGNORECASE)
_SAYS_PHRASES = re.compile(r"key[\W_]?(?:word|phrase|term)|tags$|^labels$", re.IGNORECASE)
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")
_SAME_AS_GOLD = 0.9  # A column whose phrases overlap the labels so much is a copy of them.
_ONE_A_ROW = (frozenset({"text", "phrase", "keyphrase"}),)
_FORM = 'Write a line a document: {"id": "...", "keyphrases": ["best", "next best"]}.'
_RENAME = 'Name the column of predictions "predictions".'

PhrasesById = dict[str, list[str]]


def read_predictions(source: str | os.PathLike[str] | File, documents: Sequence[Document]) -> PhrasesById:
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


def _in_order(cells: Sequence[object], documents: Sequence[Document]) -> PhrasesById:
    if not any(str(cell).strip() for cell in cells[len(documents) :]):
        cells = cells[: len(documents)]
    if len(cells) != len(documents):
        raise KpeError(f"It has no ids, and {len(cells):,} lines for the {len(documents):,} documents. {_FORM}")
    return {document.id: phrases for document, phrases in zip(documents, _lists(cells), strict=True)}


def _lists(cells: Sequence[object]) -> list[list[str]]:
    cells = [_without_scores(cell) for cell in cells]
    separator = separator_of(cells, "it")
    return [list(labels_of(cell, separator)) for cell in cells]


def _without_scores(cell: object) -> object:
    """KeyBERT and YAKE give pairs of a phrase and its score, which pandas writes into a cell as Python prints them."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = ast.literal_eval(_NUMPY_NUMBER.sub(r"\1", cell.strip()))
    if isinstance(cell, dict):
        return list(cell)
    if isinstance(cell, list):
        return [list(item) if isinstance(item, tuple) else item for item in cell]
    return cell


def _cell(row: Row, names: columns.Names, what: str) -> object:
    if matching := columns.matching(row.fields, names):
        return row.fields[matching[0]]
    raise KpeError(f"Its {row.place} has no {what}. {_FORM}")


def _by_id(rows: list[Row], documents: Sequence[Document]) -> PhrasesById:
    if not rows:
        raise KpeError(f"It is empty. {_FORM}")
    if not columns.matching(rows[0].fields, columns.ID):
        return _predicted(rows, documents, partial(_in_order, documents=documents))
    unguarded = {str(spreadsheet_safe(document.id)): document.id for document in documents}
    ids = [unguarded.get(id, id) for id in (id_of(_cell(row, columns.ID, "id")) for row in rows)]
    if "rank" in map(columns.plain, rows[0].fields):
        return _ranked(zip(ids, rows, strict=True))
    seen = set()
    for id, row in zip(ids, rows, strict=True):
        if id in seen:
            raise KpeError(f"Its {row.place} repeats the id {id!r}. Keep one line a document.")
        seen.add(id)
    return _predicted(rows, documents, lambda cells: dict(zip(ids, _lists(cells), strict=True)))


def _predicted(
    rows: list[Row], documents: Sequence[Document], read: Callable[[list[object]], PhrasesById]
) -> PhrasesById:
    """The column of predictions, as `read` gives it. The file may hold the labels too, which must never be scored."""
    names = list(rows[0].fields)
    offered = [name for name in names if _SAYS_PREDICTED.search(name)]
    is_named_as_predictions = bool(offered)
    if len(offered) > 1:  # A table from `kpe extract --vocabulary` also has the terms.
        offered = [name for name in offered if _SAYS_PHRASES.search(name)] or offered
    offered = offered or [name for name in names if _SAYS_PHRASES.search(name)]
    if not offered:
        raise KpeError(f"Its {rows[0].place} has no keyphrases. {_FORM}")
    lists = {name: read([row.fields.get(name) for row in rows]) for name in offered}
    has_other_columns = len(names) > 1 + len(columns.matching(names, columns.ID))
    if has_other_columns and not is_named_as_predictions:
        offered = [name for name in offered if not _is_gold(lists[name], documents)]
        if not offered:
            raise KpeError(f"Its column {next(iter(lists))!r} holds the corpus's own labels. {_RENAME}")
        if "keyphrases" in offered and "keyphrases" in names[-3:]:  # `kpe extract --wide` adds it after the user's.
            offered = ["keyphrases"]
    if len(offered) > 1:
        raise KpeError(f"Its predictions could be in any of the columns {', '.join(map(repr, offered))}. {_RENAME}")
    if has_other_columns:
        inform(f"The predictions are read from the column {offered[0]!r}.")
    return lists[offered[0]]


def _is_gold(lists: PhrasesById, documents: Sequence[Document]) -> bool:
    """Words are compared and not phrases, so that a copy of the labels with other separators counts too."""
    overlaps = []
    for document in documents:
        if document.keyphrases and document.id in lists:
            gold, listed = _words(document.keyphrases), _words(lists[document.id])
            overlaps.append(len(gold & listed) / max(1, len(gold | listed)))
    return bool(overlaps) and fmean(overlaps) >= _SAME_AS_GOLD


def _words(phrases: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(phrases).casefold()))


def _ranked(rows: Iterable[tuple[str, Row]]) -> PhrasesById:
    """A row a phrase, which a spreadsheet may have sorted in another order."""
    ranked: dict[str, list[tuple[float, str]]] = {}
    for id, row in rows:
        phrases = ranked.setdefault(id, [])
        if phrase := str(_cell(row, _ONE_A_ROW, "phrase") or "").strip():
            try:
                phrases.append((float(str(_cell(row, (frozenset({"rank"}),), "rank"))), phrase))
            except ValueError:
                raise KpeError(f"The rank in its {row.place} is not a number. Correct it.") from None
    return {id: [phrase for _, phrase in sorted(phrases)] for id, phrases in ranked.items()}
