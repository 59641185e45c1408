"""Make one document of all the records of a work."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.document import MAX_CHARACTERS, Document, Origin, TypedCell
from kpe_core.documents.duplicates.column_union import ColumnUnion
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.duplicates.finder import DuplicateFinder
from kpe_core.documents.duplicates.normalization import without_markup
from kpe_core.documents.duplicates.report import DuplicateReport
from kpe_core.documents.duplicates.titles import title_words
from kpe_core.documents.reference import Reference

_Sized = TypeVar("_Sized", str, tuple[str, ...])


@dataclass(frozen=True)
class MergedCollection:
    """One document a work, in the order and with the id of its first record. `records` has what was read, by id."""

    documents: list[Document]
    records: Mapping[str, tuple[Document, ...]]
    report: DuplicateReport

    def ids_of(self, id: str) -> list[str]:
        """The ids of the records of a document, its own first."""
        return [record.id for record in self.records[id]]

    def sources_of(self, id: str) -> list[str]:
        """The files in which a document was found."""
        sources = (record.reference.source_file for record in self.records[id] if record.reference)
        return list(dict.fromkeys(filter(None, sources)))


def merge_duplicates(documents: Iterable[Document], decisions: DuplicateDecisions = NO_DECISIONS) -> MergedCollection:
    """The documents with each work once. PRISMA's counts and any doubtful pairs are told as notices."""
    collection = merged_quietly(documents, decisions)
    collection.report.tell("removed")
    return collection


def merged_quietly(documents: Iterable[Document], decisions: DuplicateDecisions = NO_DECISIONS) -> MergedCollection:
    """`merge_duplicates` for a caller that shows the report itself."""
    documents = list(documents)
    with closing(DuplicateFinder(decisions, joins_groups=True)) as finder:
        for document in documents:
            finder.add(document)
        works = iter(finder.works())
        report = finder.report()
    groups: dict[int, list[Document]] = {}
    for position, document in enumerate(documents):
        is_empty = not document.title.strip() and not document.text.strip()
        groups.setdefault(-1 - position if is_empty else next(works), []).append(document)
    records = {group[0].id: tuple(group) for group in groups.values()}
    return MergedCollection([_merged(group) for group in groups.values()], records, report)


def are_named_corpora(sources: Iterable[str | os.PathLike[str]]) -> bool:
    """Whether all `sources` are benchmark corpora, which stay as published. A file of that name is none."""
    names = [os.fspath(source) for source in sources]
    return all(find_named(name) is not None and not Path(name).exists() for name in names)


def _merged(records: Sequence[Document]) -> Document:
    """The fullest value of each field. Among equals, the earliest record's stands."""
    if len(records) == 1:
        return records[0]
    fullest = max(records, key=lambda record: len(record.text.strip()))
    title = max((record.title for record in records), key=_title_quality)
    if fullest.headings or fullest.tagged or len(title) + len(fullest.text) > MAX_CHARACTERS:
        title = fullest.title  # The spans of headings count from the start of this title.
    references = [record.reference for record in records if record.reference]
    origins = [record.origin for record in records if record.origin]
    return replace(
        fullest,
        id=records[0].id,
        title=title,
        keyphrases=_longest(record.keyphrases for record in records),
        year=next((record.year for record in records if record.year), None),
        doi=next((record.doi for record in records if record.doi), ""),
        columns=_merged_cells([record.columns for record in records]),
        reference=_merged_reference(references, has_text=bool(fullest.text.strip())) if references else None,
        origin=_merged_origin(origins) if origins else None,
    )


def _title_quality(title: str) -> tuple[int, bool, bool, bool]:
    """The most letters; then not all in capitals, without markup, and with its accents."""
    return len("".join(title_words(title))), not title.isupper(), title == without_markup(title), not title.isascii()


def _longest(values: Iterable[_Sized]) -> _Sized:
    return max(values, key=len)


def _merged_cells(rows: Sequence[Mapping[str, str]]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for row in rows:
        for column, value in row.items():
            cells[column] = _longest([cells.get(column, ""), value])
    return cells


def _merged_reference(references: Sequence[Reference], *, has_text: bool) -> Reference:
    citations = [reference.citations for reference in references if reference.citations is not None]
    identifiers: dict[str, str] = {}
    for reference in reversed(references):
        identifiers.update(reference.identifiers)
    author_lists = [reference.authors for reference in references]
    return replace(
        references[0],
        authors=max(author_lists, key=lambda authors: (len(authors), sum(len(str(author)) for author in authors))),
        type=next((reference.type for reference in references if reference.type), ""),
        journal=_longest(reference.journal for reference in references),
        volume=_longest(reference.volume for reference in references),
        issue=_longest(reference.issue for reference in references),
        pages=_longest(reference.pages for reference in references),
        identifiers=identifiers,
        author_keywords=_longest(reference.author_keywords for reference in references),
        index_terms=_longest(reference.index_terms for reference in references),
        citations=max(citations, default=None),
        status=max(reference.status for reference in references),
        placeholder_abstract=not has_text and any(reference.placeholder_abstract for reference in references),
    )


def _merged_origin(origins: Sequence[Origin]) -> Origin:
    """The first record's row, filled from the others, whose files may name the columns differently."""
    union = ColumnUnion()
    names: dict[int, str] = {}
    cells: dict[str, str] = {}
    typed: dict[str, TypedCell] = {}
    for origin in origins:
        for column, place in union.places(origin).items():
            name = names.setdefault(place, f"{column} (other)" if column in cells else column)
            is_first_id = name in cells and name == origins[0].id_column
            if name not in cells or (len(origin.cells[column]) > len(cells[name]) and not is_first_id):
                cells[name] = origin.cells[column]
                typed.pop(name, None)
                if column in origin.typed:
                    typed[name] = origin.typed[column]
    roles = {name: union.roles[place] for place, name in names.items() if union.roles[place]}
    return replace(origins[0], cells=cells, typed=typed, roles=roles)
