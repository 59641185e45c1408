"""Cheap ways to look for noise: a search for a fixed string is many times faster than one for a pattern."""

import re
from collections.abc import Iterator

_SENTENCE_START = re.compile(r"[.!?\r\n][\"”)\]]?[ \t]*")


def has_any(text: str, *cues: str) -> bool:
    """Whether one of `cues` is in `text`."""
    return any(map(text.__contains__, cues))


def at_sentence_starts(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches of `pattern` that open a line or follow a stop."""
    starts = (0, *map(re.Match.end, _SENTENCE_START.finditer(text)))
    return filter(None, (pattern.match(text, start) for start in starts))
