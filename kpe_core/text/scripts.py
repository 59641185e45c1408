"""Scripts that put no spaces between words."""

import re
from collections.abc import Iterator

_HAN_AND_KANA = "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_THAI_LAO_BURMESE_KHMER = "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"
UNSPACED = _HAN_AND_KANA + _THAI_LAO_BURMESE_KHMER  # For a character class.

has_unspaced = re.compile(f"[{UNSPACED}]").search
# A space between two of these comes from a line's end or a tokenizer. In Thai, it is the writer's comma.
takes_no_space = re.compile(f"[{_HAN_AND_KANA}]{{2}}").fullmatch
is_a_pause = re.compile(f"[{_THAI_LAO_BURMESE_KHMER}]{{2}}").fullmatch
_RUNS = re.compile(f"([{UNSPACED}][{UNSPACED}\u3099\u309a\u200b]*)|[^{UNSPACED}]+")


def divided(token: str) -> Iterator[tuple[int, int]]:
    """The (start, end) of each word in a run of letters, by ICU's dictionaries. Other scripts' parts stay whole."""
    from icu4py.breakers import WordBreaker

    for run in _RUNS.finditer(token):
        start = run.start()
        for word in WordBreaker(run[0], "und") if run[1] else [run[0]]:
            if any(map(str.isalnum, word)):
                yield start, start + len(word)
            start += len(word)
