"""Settle which column of a file holds each part of a document, or ask."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.labels import separator_of
from kpe_core.documents.readers.record_fields import is_nothing
from kpe_core.documents.reading import Ambiguous, ReadOptions

Fields = dict[str, object]

_MOST_WORDS_OF_A_FIELD = 15
_LONG_BUT_NO_TEXT = re.compile(r"author|affiliation|address|reference|funding|citation|categor", re.IGNORECASE)
_ID_OF_SOMETHING_ELSE = re.compile(r"author\(s\)|^art\. no|researcher|orcid|grant|conference", re.IGNORECASE)
_ROLE_NAMES = {"author_list": "authors"}
# The layout settles these, or they are no fields of a record.
_NO_ROLES = (
    "id", "public_id", "record_id", "title", "abstract", "year", "doi", "keywords", "author_keywords", "links",
    "unread", "language", "retracted", "organizations",
)  # fmt: skip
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
    if not columns.matching(found, columns.TEXT, options.text_column) and not _has_titles_only(found, sample):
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


def _has_titles_only(names: list[str], sample: list[Fields]) -> bool:
    """Whether it is an export without abstracts, and not a table that has its text under an unknown name."""
    if columns.is_web_of_science(names):
        return True
    by_field = columns.by_field(tuple(names))
    known = {column for named in by_field.values() for column in named}
    unknown = [name for name in names if name not in known and not _LONG_BUT_NO_TEXT.search(name)]
    longest = max((median(len(str(fields.get(name, "")).split()) for fields in sample) for name in unknown), default=0)
    marks = by_field.keys() & {"author_list", "journal", "doi", "pmid"}
    return "title" in by_field and len(marks) > 1 and longest <= _MOST_WORDS_OF_A_FIELD


def _id_column(names: list[str], sample: list[Fields]) -> str | None:
    """The column that best tells the rows apart. None leaves it to the usual names."""

    # A row of totals or units fills few of its cells, and has no say.
    filled_cells = [sum(value not in ("", None) for value in fields.values()) for fields in sample]
    half = median(filled_cells) / 2
    sample = [fields for fields, count in zip(sample, filled_cells, strict=True) if count >= half]

    def cells(column: str) -> list[str]:
        return [str(fields[column]).strip() for fields in sample if not is_nothing(fields.get(column))]

    def tells_apart(column: str) -> bool:
        filled = cells(column)
        return len(set(filled)) > max(0.5 * len(sample), 0.6 * len(filled)) and max(map(len, filled)) < 100

    if any(map(cells, columns.matching(names, columns.ID[:1]))):
        return None
    public = columns.matching(names, columns.PUBLIC_ID)
    by_field = columns.by_field(tuple(names))
    others = [name for name in names if columns.is_like_an_id(name) and not _ID_OF_SOMETHING_ELSE.search(name)]
    candidates = [*public, *filter(tells_apart, [*by_field.get("record_id", ()), *others])]
    complete = [column for column in candidates if len(cells(column)) == len(sample)]
    best = next(iter(complete or filter(cells, candidates)), None)
    return None if [best] == public[:1] else best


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


@lru_cache(maxsize=64)
def roles_of(names: tuple[str, ...], layout: Layout) -> dict[str, str]:
    """The field of the record that each column is read as. Of several columns for one field, only the best is."""
    by_field = columns.by_field(names)
    roles = {named[0]: _ROLE_NAMES.get(field, field) for field, named in by_field.items() if field not in _NO_ROLES}
    roles |= dict.fromkeys(columns.matching(names, columns.AUTHOR_KEYWORDS)[:1], "author_keywords")
    if layout.keyphrases and layout.keyphrases not in roles:
        roles[layout.keyphrases] = "keyphrases"
    chosen = {"id": layout.id, "title": layout.title, "abstract": layout.text, "year": layout.year, "doi": layout.doi}
    return roles | {column: role for role, column in chosen.items() if column}
