"""JSON and JSON Lines, told apart by their content and read a record at a time."""

import json
import re
from collections.abc import Iterator
from itertools import chain, count, islice
from typing import NamedTuple, TextIO

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.exports.json_records import database_of, json_row
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.readers.tables import bounded_line, overlong
from kpe_core.documents.readers.wrapped_json import unwrapped
from kpe_core.documents.reading import MAX_ROW_CHARACTERS, Note, Problem, ReadOptions, Row, Rows
from kpe_core.errors import KpeError

_DECODER = json.JSONDecoder(strict=False)  # A raw tab or line end inside a string does no harm.
_BETWEEN = re.compile(r"[\s,\ufeff\x1a\x1e\0]*")
_RECORD_A_LINE = re.compile(r'^\ufeff?\{\s*".*\}[ \t,]*\r?$', re.MULTILINE)
_VALUES_LOOKED_AT = 4
_CHUNK = 2**16


class _Value(NamedTuple):
    content: object
    place: str
    in_list: bool


def json_rows(stream: Peeked, options: ReadOptions, *, lines: bool) -> Rows:
    """The records of a list, of an object that wraps one, or one to a line. `lines` is what the file's name says."""
    sample = stream.sample.strip()
    first = sample.partition("\n")[0].strip()
    if sample.startswith("[") and not (lines and first.endswith("]") and first != sample):
        by_line = False
    elif first == sample:  # One record, or one very long one: either way of reading gives the same.
        by_line = lines
    else:
        by_line = first != "{" and (lines or (bool(_RECORD_A_LINE.search(sample)) and not first.endswith(("[", "{"))))
    return _rows(_by_line(stream.text()) if by_line else _by_value(stream.text()), options)


def _by_line(text: TextIO) -> Iterator[_Value | Problem]:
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
            yield _Value(value, place, False)
            position = _skip(line, end)


def _by_value(text: TextIO) -> Iterator[_Value]:
    """The items of a list that need not fit in memory, or values that simply follow each other."""
    buffer, position, lines_before = "", 0, 0

    def read_on() -> bool:
        nonlocal buffer, position, lines_before
        held = len(buffer) - position
        more = text.read(max(_CHUNK, min(held, MAX_ROW_CHARACTERS - held)))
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
                    raise KpeError(f"Line {line} is not valid JSON ({_reason(error)}). Correct it.") from error
        yield _Value(value, f"record {number}", in_list)


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


def _reason(error: Exception) -> str:
    return error.msg.removesuffix(" at").lower() if isinstance(error, json.JSONDecodeError) else "it nests too deeply"


def _rows(values: Iterator[_Value | Problem], options: ReadOptions) -> Rows:
    """An object is a corpus only if it is all that the file holds: among others, it is a document."""
    head: list[_Value | Problem] = []
    good: list[_Value] = []
    for value in islice(values, _VALUES_LOOKED_AT):  # A comment or a Markdown fence may stand round the object.
        head.append(value)
        if isinstance(value, _Value):
            good.append(value)
            if value.in_list or len(good) > 1:
                break
    only = good[0] if len(good) == 1 and len(head) < _VALUES_LOOKED_AT else None
    if only and isinstance(only.content, dict) and not only.in_list:
        if not database_of(only.content) and (records := unwrapped(only.content, options)):
            yield from (value for value in head if isinstance(value, Problem))
            yield from (_row(record, f"record {number}") for number, record in enumerate(records, 1))
            return
        if any(isinstance(item, list) and len(item) > 1 for item in _texts(only.content, options)):
            yield Note("", "Its list of texts is read as one document's parts. For a document each, write a bare list.")
    for value in chain(head, values):
        yield value if isinstance(value, Problem) else _row(value.content, value.place)


def _texts(record: dict[str, object], options: ReadOptions) -> list[object]:
    return [record[name] for name in columns.matching(record, columns.TEXT, options.text_column)]


def _row(record: object, place: str) -> Row | Problem:
    if isinstance(record, dict):
        database = database_of(record)
        return json_row(database, record, place) if database else Row(place, record, has_types=True)
    if isinstance(record, str):
        return Row(place, {"text": record})
    return Problem(place, 'It is not a JSON object. Write it as {"text": "..."}.')
