"""The records of a JSON object that is a whole corpus."""

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.exports.json_records import database_of
from kpe_core.documents.reading import ReadOptions

_LISTS = columns.ranked("documents docs texts abstracts articles papers records items data results rows reviews corpus")
_PARTS = columns.ranked("sections paragraphs sentences comments replies answers references authors figures images")
_DEEPEST = 3


def unwrapped(value: dict[str, object], options: ReadOptions, depth: int = 0) -> list[object] | None:
    """The records of a table by columns, of lists under keys, or of records by their ids. None of one document."""
    if isinstance(message := value.get("message"), dict) and database_of(message):  # Crossref's answer for one DOI.
        return [message]
    texts = columns.matching(value, columns.TEXT, options.text_column)
    if records := _by_columns(value, texts) or _in_lists(value, options):
        return records
    if texts or columns.matching(value, columns.KEYPHRASES):
        return None
    lists = [item for item in value.values() if isinstance(item, list) and item]
    lists = [item for item in lists if isinstance(item[0], dict) or len(value) == 1]
    if len(lists) == 1:
        return lists[0]
    inner = {key: item for key, item in value.items() if isinstance(item, dict)}
    wrappers = [item for item in inner.values() if not columns.matching(item, columns.TEXT, options.text_column)]
    for wrapper in wrappers if depth < _DEEPEST and len(wrappers) < 4 else ():
        if found := unwrapped(wrapper, options, depth + 1):
            return found
    return [{"id": key} | item for key, item in inner.items()] if inner and len(inner) == len(value) else None


def _by_columns(value: dict[str, object], texts: list[str]) -> list[object] | None:
    """What pandas writes, or a dict of lists. One document may have a list of paragraphs and one of labels."""
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    tables = {name: cells for name, cells in value.items() if isinstance(cells, dict)}
    if texts and len(tables) == len(value):
        return [{name: cells.get(key) for name, cells in tables.items()} for key in tables[texts[0]]]
    lists = {name: cells for name, cells in value.items() if isinstance(cells, list)}
    labels = [name for name in columns.matching(lists, columns.KEYPHRASES) if not any(map(_is_several, lists[name]))]
    even = len(lists) == len(value) > len(labels) + 1 and len(set(map(len, lists.values()))) == 1
    if even and (texts or not any(isinstance(cell, dict) for cells in lists.values() for cell in cells[:1])):
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return None


def _is_several(labels: object) -> bool:
    return isinstance(labels, list) or ";" in str(labels)


def _in_lists(value: dict[str, object], options: ReadOptions) -> list[object]:
    """The items of the lists that hold documents. Beside a "description" any may; beside a "text", only a named one."""
    has_own_text = columns.matching(value, columns.TEXT[:1], options.text_column)
    records: list[object] = []
    for key, items in value.items():
        if not isinstance(items, list) or not items or columns.matching([key], _PARTS + columns.KEYPHRASES):
            continue
        named = columns.matching([key], _LISTS)
        if isinstance(items[0], dict) and columns.matching(items[0], columns.TEXT, options.text_column):
            records += items if named or not has_own_text else []
        elif isinstance(items[0], str) and named:
            records += items
    return records
