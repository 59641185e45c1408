"""JSON and JSON Lines, told apart by their content and read a record at a time."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import TextIO

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.readers.tables import bounded_line, overlong
from kpe_core.documents.reading import MAX_ROW_CHARACTERS, Problem, ReadOptions, Row
from kpe_core.runtime.errors import KpeError

_DECODER = json.JSONDecoder(strict=False)  # A raw tab or line end inside a string does no harm.
_BETWEEN = re.compile(r"[\s,\ufeff\x1a\x1e\0]*")
_RECORD_A_LINE = re.compile(r'^\ufeff?\{\s*".*\}[ \t,]*\r?$', re.MULTILINE)
_CHUNK = 2**16


def json_rows(stream: Peeked, options: ReadOptions, *, lines: bool) -> Iterator[Row | Problem]:
    """The records of a list, of an object that wraps one, or one to a line. `lines` is what the file's name says."""
    sample = stream.sample.strip()
    first = sample.partition("\n")[0].strip()
    if sample.startswith("[") and not (lines and first.endswith("]") and first != sample):
        by_line = False
    elif first == sample:  # One record, or one very long one: either way of reading gives the same.
        by_line = lines
    else:
        by_line = first != "{" and (lines or (bool(_RECORD_A_LINE.search(sample)) and not first.endswith(("[", "{"))))
    return _by_line(stream.text(), options) if by_line else _by_value(stream.text(), options)


def _by_line(text: TextIO, options: ReadOptions) -> Iterator[Row | Problem]:
    for number, line in enumerate(iter(lambda: bounded_line(text), ""), 1):
        place = f"line {number}"
        if len(line) > MAX_ROW_CHARACTERS:
            yield overlong(place)
            continue
        position = _skip(line, 0)
        while position < len(line):
            try:
                value, end = _DECODER.raw_decode(line, position)
            except (ValueError, RecursionError) as error:
                yield Problem(place, f"It is not valid JSON ({_reason(error)}). Write one JSON object a line.")
                break
            yield from _rows(value, place, options)
            position = _skip(line, end)


def _by_value(text: TextIO, options: ReadOptions) -> Iterator[Row | Problem]:
    """The items of a list that need not fit in memory, or values that simply follow each other."""
    buffer, position, lines_before = "", 0, 0

    def read_on() -> bool:
        nonlocal buffer, position, lines_before
        more = text.read(max(_CHUNK, len(buffer) - position))
        if more:
            lines_before += buffer.count("\n", 0, position)
            buffer, position = buffer[position:] + more, 0
        return bool(more)

    in_list = False
    for number in count(1):
        while True:
            position = _skip(buffer, position)
            if position == len(buffer):
                if read_on():
                    continue
                if in_list:
                    raise KpeError(f"The list breaks off after record {number - 1}. Copy or export the file again.")
                return
            if buffer[position] == "[]"[in_list]:
                in_list, position = not in_list, position + 1
                continue
            try:
                value, position = _DECODER.raw_decode(buffer, position)
                break
            except (ValueError, RecursionError) as error:
                if len(buffer) - position > MAX_ROW_CHARACTERS:
                    raise KpeError(
                        f"Record {number} is not valid JSON or is longer than the limit of {MAX_ROW_CHARACTERS:,} "
                        "characters. Write a large corpus as a list, or as JSON Lines."
                    ) from error
                if not read_on():
                    line = lines_before + getattr(error, "lineno", 1)
                    raise KpeError(f"Line {line} is not valid JSON ({_reason(error)}). Mend it.") from error
        yield from _rows(value, f"record {number}", options)


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


def _reason(error: Exception) -> str:
    return error.msg.removesuffix(" at").lower() if isinstance(error, json.JSONDecodeError) else "it nests too deeply"


def _rows(value: object, place: str, options: ReadOptions) -> Iterator[Row | Problem]:
    inner = _unwrapped(value, options) if isinstance(value, dict) and place.endswith(" 1") else None
    places = [place] if inner is None else (f"record {number}" for number in count(1))
    for own, record in zip(places, [value] if inner is None else inner, strict=False):
        if isinstance(record, str):
            yield Row(own, {"text": record})
        elif isinstance(record, dict):
            yield Row(own, record)
        else:
            yield Problem(own, 'It is not a JSON object. Write it as {"text": "..."}.')


def _unwrapped(value: dict[str, object], options: ReadOptions) -> list[object] | None:
    """The records of an object that is a whole corpus: pandas's columns, records by their ids, or a wrapped list."""
    values = list(value.values())
    if named := columns.matching(value, columns.TEXT, options.text_column):
        keys = value[named[0]]
        tables = {name: cells for name, cells in value.items() if isinstance(cells, dict)}
        if isinstance(keys, dict) and len(tables) == len(value):
            return [{name: cells.get(key) for name, cells in tables.items()} for key in keys]
        return None
    if columns.matching(value, columns.KEYPHRASES):
        return None
    lists = [item for item in values if isinstance(item, list) and item and isinstance(item[0], dict)]
    if len(lists) == 1:
        return lists[0]
    records: list[object] = [{"id": key} | item for key, item in value.items() if isinstance(item, dict)]
    return records if records and len(records) == len(values) else None
