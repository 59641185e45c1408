"""Settle which column of a file holds each part of a document, or ask."""

from dataclasses import dataclass, replace
from functools import lru_cache

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.labels import separator_of
from kpe_core.documents.reading import Ambiguous, ReadOptions

Fields = dict[str, object]

_CHOICES = {
    "text_column": "the text",
    "keyphrase_column": "the keyphrases",
    "id_column": "the id",
    "title_column": "the title",
    "year_column": "the year",
}


@dataclass(frozen=True)
class Layout:
    """The columns that hold each part of a document."""

    text: str | None
    title: str | None
    id: str | None
    year: str | None
    doi: str | None
    keyphrases: str | None


def is_pretagged(fields: Fields) -> bool:
    """Whether a record is of JointGL's pretagged input."""
    return "tokens" in fields and "tokens_pos" in fields


def settled(sample: list[Fields], name: str, options: ReadOptions, *, among_others: bool) -> ReadOptions:
    """`options`, with what the first rows make clear filled in. What they leave open is asked."""
    if not sample or any(map(is_pretagged, sample)):
        return options
    found = list(dict.fromkeys(column for fields in sample for column in fields))
    filled = [column for column in found if any(fields.get(column) not in ("", None) for fields in sample)]
    longest = sorted(filled, key=lambda column: -sum(len(str(fields.get(column, ""))) for fields in sample))
    for option, part in _CHOICES.items():
        if (chosen := getattr(options, option)) and not columns.matching(found, (), chosen):
            if not among_others:  # Among several files, a column that was chosen for one need not be in all.
                question = f"{name} has no column {chosen!r}. Which one holds {part}?"
                raise Ambiguous(question, option, longest if option == "text_column" else found)
            options = replace(options, **{option: None})  # type: ignore[arg-type]
    for chosen in () if among_others else options.keep_columns:
        if not columns.matching(found, (), chosen):
            raise Ambiguous(f"{name} has no column {chosen!r} to keep.", "keep_column", found)
    if not columns.matching(found, columns.TEXT, options.text_column) and not columns.is_web_of_science(found):
        if len(filled) > 1:
            raise Ambiguous(f"Which column of {name} holds the text?", "text_column", longest)
        options = replace(options, text_column=filled[0] if filled else None)
    layout = layout_of(tuple(found), name, options) if len(set(map(tuple, sample))) == 1 else None
    if options.id_column is None:
        taken = columns.matching(found, columns.TEXT, options.text_column) + ([layout.title or ""] if layout else [])
        options = replace(options, id_column=_id_column([c for c in found if c not in taken], sample))
    if not options.labelled:
        return options
    cells = [fields.get(layout_of(tuple(fields), name, options).keyphrases or "") for fields in sample]
    return replace(options, separator=options.separator or separator_of(cells, name))


def _id_column(found: list[str], sample: list[Fields]) -> str | None:
    """A column such as "Submission ID" whose cells tell the rows apart, unless one has an id's usual name."""
    if any(fields.get(column) not in ("", None) for column in columns.matching(found, columns.ID) for fields in sample):
        return None
    for column in filter(columns.is_like_an_id, found):
        cells = [str(fields[column]).strip() for fields in sample if fields.get(column) not in ("", None)]
        if len(set(cells)) > max(0.5 * len(sample), 0.6 * len(cells)) and max(map(len, cells)) < 100:
            return column
    return None


@lru_cache(maxsize=64)
def layout_of(found: tuple[str, ...], name: str, options: ReadOptions) -> Layout:
    """The layout of a row that has the columns `found`."""
    texts = columns.matching(found, columns.TEXT, options.text_column)
    if len(texts) > 1:
        raise Ambiguous(f"Which column of {name} holds the text?", "text_column", texts)

    def others(names: columns.Names, chosen: str | None) -> list[str]:
        return [column for column in columns.matching(found, names, chosen) if column not in texts]

    labels = others(columns.KEYPHRASES, options.keyphrase_column) if options.labelled else []
    if len(labels) > 1:
        raise Ambiguous(f"Which column of {name} holds the keyphrases?", "keyphrase_column", labels)
    parts = (
        texts,
        others(columns.TITLE, options.title_column),
        others(columns.ID, options.id_column),
        others(columns.YEAR, options.year_column),
        others(columns.DOI, None),
        labels,
    )
    return Layout(*(part[0] if part else None for part in parts))
