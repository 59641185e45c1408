"""The user's own categories: a list of names, each with an optional description and example papers."""

import io
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kpe_core.documents.readers.files import File, on_disk
from kpe_core.documents.readers.term_tables import (
    Cells,
    columns_named,
    reading,
    term_table,
    text_columns,
    whole_text,
)
from kpe_core.errors import KpeError
from kpe_core.output.tables import without_controls

LONGEST_NAME = 120
MOST_CATEGORIES = 200
NO_CATEGORY = "None of these"
_LONGEST_TEXT = 5_000
_COLUMNS = {
    "name": re.compile(r"(?:categor(?:y|ies)|class|theme|topic|track|subject|term|label)s?(?:name)?|names?"),
    "description": re.compile(r"descriptions?|definitions?|(?:scope)?notes?|scope|about"),
    "examples": re.compile(r"(?:example|seed)s?(?:papers?|documents?|ids?|dois?|titles?)?\d*|papers|documents"),
}
# Alone in the first line, "Theme" or "Class" may well be a category.
_LONE_HEADING = re.compile(r"categor(?:y|ies)(?:name)?|names?|topics?|tracks?")
_HOW = 'Give a name a line, or a table with the columns "name", "description" and "examples".'


@dataclass(frozen=True)
class Category:
    """Each of the `examples` is a paper's id, DOI or title."""

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) for text in (self.name, self.description, *self.examples)):
            raise KpeError("A category's name, description and examples must be texts.")
        object.__setattr__(self, "name", " ".join(without_controls(self.name).split()))
        if not self.name:
            raise KpeError(f"A category has no name. {_HOW}")
        if len(self.name) > LONGEST_NAME:
            raise KpeError(
                f"The name {self.name[:40]!r}… has {len(self.name):,} characters; the limit is {LONGEST_NAME}. "
                "Put a description in a column of its own, or after a |."
            )
        if max(map(len, (self.description, *self.examples))) > _LONGEST_TEXT:
            raise KpeError(f"A description or an example of {self.name!r} is over {_LONGEST_TEXT:,} characters.")

    def to_json(self) -> dict[str, Any]:
        """What `categories_of` reads."""
        return {name: value for name, value in vars(self).items() if value}


def categories_of(given: Any) -> tuple[Category, ...]:
    """From a file's path, a list of names or of dicts, or a dict from each name to its description or its dict."""
    if isinstance(given, str | os.PathLike):
        return read_categories(on_disk(Path(given)))
    if isinstance(given, Mapping):
        given = [_named(name, details) for name, details in given.items()]
    if not isinstance(given, Iterable):
        raise KpeError(f"A {type(given).__name__} is no list of categories. Give their names, or a file's path.")
    return _checked([_category(item) for item in given])


def _named(name: str, details: Any) -> dict[str, Any]:
    if isinstance(details, Mapping):
        return {**details, "name": name}
    return {"name": name, "examples" if isinstance(details, list | tuple) else "description": details}


def _category(item: Any) -> Category:
    if isinstance(item, Category):
        return item
    if not isinstance(item, Mapping):
        return Category(item)
    keys = list(map(str, item))
    fields: dict[str, Any] = {}
    for part, pattern in _COLUMNS.items():
        fields[part] = next((item[keys[place]] for place in columns_named(keys, pattern)), None) or ""
    examples = fields["examples"]
    if not isinstance(examples, list | tuple):
        examples = _examples_in([str(examples)])
    return Category(fields["name"], fields["description"], tuple(map(str, examples)))


def _checked(categories: Sequence[Category]) -> tuple[Category, ...]:
    """A name that is given twice, as with an example a row, is one category."""
    by_name: dict[str, Category] = {}
    for category in categories:
        first = by_name.get(category.name.casefold(), category)
        description = " ".join(dict.fromkeys(filter(None, (first.description, category.description))))
        examples = tuple(dict.fromkeys(first.examples + category.examples))
        by_name[category.name.casefold()] = Category(first.name, description, examples)
    by_name.pop(NO_CATEGORY.casefold(), None)  # Every list has it.
    if not 2 <= len(by_name) <= MOST_CATEGORIES:
        raise KpeError(f"There must be from 2 to {MOST_CATEGORIES} categories, not {len(by_name):,}. {_HOW}")
    return tuple(by_name.values())


def read_categories(file: File) -> tuple[Category, ...]:
    """A name a line, lines of ``name | description | examples``, a table, or JSON."""
    with reading(file) as stream:
        if file.extension == "json":
            try:
                content = json.loads(whole_text(stream))
            except (ValueError, RecursionError) as error:
                raise KpeError(f"It is not valid JSON ({error}).") from error
            content = content.get("categories", content) if isinstance(content, dict) else content
            if not isinstance(content, dict | list):
                raise KpeError(f"It holds no list. {_HOW}")
            return categories_of(content)
        return _of_table(*term_table(file, stream))


def typed_categories(text: str) -> tuple[Category, ...]:
    """The categories in lines as `as_lines` writes them."""
    return read_categories(File("The list", lambda: io.BytesIO(text.encode(errors="replace"))))


def as_lines(categories: Iterable[Category]) -> str:
    """A line for each, to be edited by hand."""
    lines = []
    for category in categories:
        examples = "; ".join(example.replace(";", ",") for example in category.examples)
        cells = [" ".join(cell.replace("|", "/").split()) for cell in (category.name, category.description, examples)]
        lines.append(" | ".join(cells).rstrip(" |"))
    return "\n".join(lines)


def _of_table(header: Cells, rows: list[Cells]) -> tuple[Category, ...]:
    if not header and rows and len(rows[0]) == 1:
        rows = [[cell.strip() for cell in re.split(r"[|\t]", line)] for [line] in rows]
    if not header and rows and _is_header(rows[0]):
        header, *rows = rows
    if not rows:
        return _checked([])
    width = max(map(len, [header, *rows]))
    rows = [row + [""] * (width - len(row)) for row in rows]
    if header:
        names, descriptions, examples = (columns_named(header, pattern) for pattern in _COLUMNS.values())
        names = names or [column for column in text_columns(rows) if column not in descriptions + examples]
        if not names:
            raise KpeError(f"It has no column of names. {_HOW}")
    else:
        first = min(text_columns(rows), default=0)  # A column of numbers may come before the names.
        names, descriptions, examples = (
            [first],
            list(range(width))[first + 1 : first + 2],
            list(range(first + 2, width)),
        )
    categories = []
    for row in rows:
        description = " ".join(filter(None, (row[column] for column in descriptions)))
        categories.append(Category(row[names[0]], description, _examples_in(row[column] for column in examples)))
    return _checked(categories)


def _is_header(cells: Cells) -> bool:
    names, *others = (columns_named(cells, pattern) for pattern in _COLUMNS.values())
    return all(others) or bool(names and (any(others) or columns_named(cells, _LONE_HEADING)))


def _examples_in(cells: Iterable[str]) -> tuple[str, ...]:
    examples = (example.strip() for cell in cells for example in re.split(r"[;|\n]", cell))
    return tuple(filter(None, examples))
