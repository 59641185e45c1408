"""The headings of a PDF, where they are clear: from its bookmarks, or else from a paper's usual sections."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_NUMBER = re.compile(r"^(?:(?:chapter|appendix) )?(?:\d{1,2}(?:\.\d{1,2})*|[IVX]{1,4}|[A-H](?:\.\d)*)\.?\s+", re.I)
_NUMBERED = re.compile(r"(\d{1,2})(?:\.(\d{1,2}))?\.? +[A-Z][^.=,;]{2,70}")
_USUAL = re.compile(
    r"abstract|introduction|background|related work|(?:materials? and )?methods?|methodology|experiments?|discussion"
    r"|results(?: and discussion)?|conclusions?(?: and future work)?|acknowledge?ments?|references|bibliography",
    re.IGNORECASE,
)
_FEWEST_USUAL = 3
_MOST_WORDS = 10


class Bookmark(NamedTuple):
    """An entry of the PDF's own table of contents. `page` counts from 0."""

    title: str
    level: int
    page: int


def heading_levels(pages: Sequence[Sequence[str]], bookmarks: Sequence[Bookmark]) -> list[int]:
    """For each line of the pages in turn, its level as a heading, or 0."""
    marked = {(bookmark.page, _key(bookmark.title)): bookmark.level for bookmark in bookmarks if _key(bookmark.title)}
    levels = [marked.pop((number, _key(line)), 0) for number, page in enumerate(pages) for line in page]
    return levels if any(levels) else _of_a_paper([line for page in pages for line in page])


def _key(title: str) -> str:
    return re.sub(r"\W+", "", _NUMBER.sub("", title.strip())).casefold()


def _of_a_paper(lines: Sequence[str]) -> list[int]:
    """The lines that name a usual section, and those whose number follows that of the heading before."""
    levels = []
    usual = set()
    section = subsection = 0
    for line in lines:
        name, level = _NUMBER.sub("", line), 0
        numbered = _NUMBERED.fullmatch(line) if len(line.split()) <= _MOST_WORDS else None
        is_usual = _USUAL.fullmatch(name) and name[0].isupper() and name.lower() not in usual
        if is_usual and not (numbered and numbered[2]):
            usual.add(name.lower())
            level = 1
        elif numbered and section:
            number = int(numbered[1]), int(numbered[2] or 0)
            level = {(section + 1, 0): 1, (section, subsection + 1): 2}.get(number, 0)
        if numbered and level:
            section, subsection = int(numbered[1]), int(numbered[2] or 0)
        levels.append(level)
    return levels if len(usual) >= _FEWEST_USUAL else [0] * len(lines)
