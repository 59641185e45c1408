"""Tell the user what cleaning left out of a text."""

from collections import Counter
from textwrap import shorten

from kpe_core.text.words import Words

_QUOTED_CHARACTERS = 60


def omissions_sentence(words: Words) -> str | None:
    """The kinds of `words.omissions`, largest first, and the opening of the longest. None if there are none."""
    if not words.omissions:
        return None
    characters: Counter[str] = Counter()
    for start, end, kind in words.omissions:
        characters[kind] += end - start
    kinds = "; ".join(kind for kind, _ in characters.most_common())
    longest = max(words.omissions, key=lambda omission: omission.end - omission.start)
    opening = words.text[longest.start : longest.end][: 2 * _QUOTED_CHARACTERS]
    quotation = shorten(opening, _QUOTED_CHARACTERS, placeholder="…")
    return f"Left out of the ranking: {kinds} (such as “{quotation}”). To rank all the text, use `keep_all=True`."
