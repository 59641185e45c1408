"""Gold keyphrases, however a cell lists them."""

import ast
import json
import re
from collections.abc import Iterable

from kpe_core.documents.reading import Ambiguous
from kpe_core.errors import KpeError

_STRONG = ";|"
_LIST = re.compile(r"\s*\[\s*(?:[\"'\[].*)?\]\s*", re.DOTALL)
_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # Not that of "1,000" or "2,4-D".
_BRACKETED = r"\([^()\r\n]*\)|\[[^\[\]\r\n]*\]|（[^（）\r\n]*）"
_NAME_KEYS = ("text", "display_name", "name", "keyword", "keyphrase", "phrase", "term", "label", "value", "$")
_LONGEST_LIST = 100_000


def separator_of(cells: Iterable[object], name: str) -> str:
    """What separates labels in the column that `cells` are a sample of.

    It is settled for the column and not by cell, because "Washington, D.C." alone in a cell is one label.
    """
    texts = [cell for cell in cells if isinstance(cell, str) and not _LIST.fullmatch(cell)]
    texts = [re.sub(_BRACKETED, "", text).replace("；", ";") for text in texts]
    strong = [text for text in texts if any(mark in text.strip() for mark in _STRONG + "\n")]
    if not strong:
        return f"{_STRONG},"
    both = sum(all(mark in text for mark in _STRONG) for text in strong)
    found = "".join(mark for mark in _STRONG if any(mark in text for text in strong))
    commas_only = sum(bool(_COMMA.search(text)) for text in texts) - sum(bool(_COMMA.search(t)) for t in strong)
    commas_in_labels = any(_COMMA.search(text) for text in strong)
    if 4 * both > len(strong):
        raise Ambiguous(f"Which character separates the keyphrases in {name}?", "separator", [*_STRONG, _STRONG])
    if commas_only > len(strong) / (1 if commas_in_labels else 4):
        choices = dict.fromkeys([found or ";", ",", f"{found},"])
        raise Ambiguous(f"Do commas separate the keyphrases in {name}, or belong to them?", "separator", choices)
    if both:  # The rarer mark is part of a label.
        return max(_STRONG, key=lambda mark: sum(mark in text for text in strong))
    return found or ";"


def labels_of(cell: object, separator: str) -> tuple[str, ...]:
    """The labels in a list, in a list written out as text, or in a text where `separator` or a line end parts them."""
    if isinstance(cell, str) and len(cell) < _LONGEST_LIST and _LIST.fullmatch(cell):
        cell = _written_list(cell)
    while isinstance(cell, dict) and len(cell) == 1:  # As XML leaves it: {"keyword": ["a", "b"]}.
        [cell] = cell.values()
    if cell is None or cell == {} or cell != cell:  # pandas writes a missing value as NaN.
        return ()
    if isinstance(cell, list):
        labels = [_label(item) for item in cell]
    elif isinstance(cell, dict):
        raise KpeError("Its keyphrases are an object. Give them as a list, or as a text separated by semicolons.")
    else:
        labels = _split(str(cell), separator + "\r\n")
    return tuple(filter(None, (" ".join(label.split()) for label in labels)))


def listed(keywords: str) -> list[str]:
    """Keywords that commas separate, unless semicolons do."""
    return _split(keywords, ";" if ";" in keywords else ",")


def _split(text: str, separator: str) -> list[str]:
    """Split at each character of `separator`, but not inside brackets: "marshes (erosion, restoration)" is one."""
    marks = [{",": _COMMA.pattern, ";": "[;；]"}.get(mark, re.escape(mark)) for mark in separator]
    labels = []
    start = 0
    for match in re.finditer(f"({'|'.join(marks)})|{_BRACKETED}", text):
        is_whole_cell = match.span() == (0, len(text))
        if is_whole_cell and not match[1]:
            return _split(text[1:-1], separator)
        if match[1]:
            labels.append(text[start : match.start()])
            start = match.end()
    return [*labels, text[start:]]


def _written_list(text: str) -> object:
    for parse in (json.loads, ast.literal_eval):
        try:
            parsed = parse(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(parsed, list):
            return parsed
    return text


def _label(item: object) -> str:
    """OpenKP gives a label as a list of its words, and ``kpe extract`` and many databases as an object."""
    if isinstance(item, dict):
        for key in _NAME_KEYS:
            if isinstance(item.get(key), str):
                return str(item[key])
        raise KpeError('One of its keyphrases is an object without a "text". Give them as a list of texts.')
    if isinstance(item, list):
        return " ".join(word for word in item if isinstance(word, str))
    return "" if item is None else str(item)
