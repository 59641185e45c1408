"""A long document's parts, by the headings that its file marks, or else by the clear ones in its plain text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kpe_core.documents.document import Document, Heading
from kpe_core.text.detection import language_of

_FEWEST_CHARACTERS = 200  # Of the text under a numbered heading.
_LONGEST_HEADING = 90
_LINE = re.compile(r"^[ \t\f]*(\S[^\r\n]*)", re.MULTILINE)
_HASHES = re.compile(r"(#{1,6})[ \t]+\S")
_NUMBER = re.compile(r"(?:(?i:chapter|section|part) )?(\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}(?=[.:]))[.:]?[ \t]+(?=\w)")
_BACK_MATTER = re.compile(
    r"references?|bibliography|(?:works|literature) cited|acknowledge?ments?|(?:table of )?contents|funding"
    r"|author contributions|(?:conflicts? of|competing) interests?",
    re.IGNORECASE,
)
_STANDARD = re.compile(
    r"abstract|(?:executive )?summary|introduction|background|related work|(?:materials and )?methods?|methodology"
    r"|experiments?|evaluation|results?(?: and discussion)?|discussion|conclusions?(?: and future work)?|appendix",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Section:
    """The `heading` of a part, and the `document` of its text, which is characters `start` to `end` of the whole.

    The text before the first heading has an empty `heading`.
    """

    heading: str
    start: int
    end: int
    document: Document


def sections_of(document: Document) -> list[Section]:
    """The parts at the highest level that divides the document; none if it has fewer than two.

    References and acknowledgements are left out.
    """
    text = document.full_text
    headings = document.headings or plain_headings(text)
    for level in sorted({heading.level for heading in headings}):
        parts = list(_parts(text, [heading for heading in headings if heading.level <= level]))
        if sum(bool(heading) for heading, _, _ in parts) > 1:
            code = language_of(document).code
            return [Section(heading, start, end, _part_of(document, start, end, code)) for heading, start, end in parts]
    return []


def _part_of(document: Document, start: int, end: int, language: str) -> Document:
    return Document(id=document.id, text=document.full_text[start:end], keep_all=document.keep_all, language=language)


def _parts(text: str, headings: Sequence[Heading]) -> Iterator[tuple[str, int, int]]:
    """Each part's heading and span. A heading such as "Results" says nothing of the subject, so the span omits it."""
    opening = Heading(0, 0, 0)
    bounds = [opening, *sorted(headings, key=lambda heading: heading.start), Heading(0, len(text), len(text))]
    for heading, following in pairwise(bounds):
        title = " ".join(text[heading.start : heading.end].strip("# \t").split())
        name = _without_number(title)
        if _BACK_MATTER.fullmatch(name) or not text[heading.end : following.start].strip():
            continue
        if not title and following.start < _FEWEST_CHARACTERS:  # Only a title and a byline.
            continue
        yield title, heading.end if _STANDARD.fullmatch(name) else heading.start, following.start


def _without_number(title: str) -> str:
    number = _NUMBER.match(title)
    return (title[number.end() :] if number else title).rstrip(":. ")


def plain_headings(text: str) -> list[Heading]:
    """Short lines that open with Markdown's hashes, continue a numbering, or are a standard name such as "Methods".

    Failing those, short lines without a final stop that stand between blank lines, before a paragraph.
    """
    lines = [line for line in _LINE.finditer(text) if len(line[1]) <= _LONGEST_HEADING]
    marked = [Heading(len(hashes[1]), *line.span(1)) for line in lines if (hashes := _HASHES.match(line[1]))]
    if len(marked) > 1:
        return marked
    named = [Heading(1, *line.span(1)) for line in lines if _is_standard(line[1])]
    numbered = list(_numbered(text, lines))
    if len(numbered) > 1:
        return sorted({*named, *numbered}, key=lambda heading: heading.start)
    set_off = [Heading(1, *line.span(1)) for line in lines if _is_set_off(text, line)]
    if len(named) > 2 and len(set_off) > 3 * len(named):  # In a paper, most such lines are captions and table cells.
        return named
    return sorted({*named, *set_off}, key=lambda heading: heading.start)


def _is_standard(line: str) -> bool:
    name = _without_number(line.strip())
    return (
        name[:1].isupper()
        and not line.rstrip().endswith(".")
        and bool(_STANDARD.fullmatch(name) or _BACK_MATTER.fullmatch(name))
    )


def _reads_as_title(name: str) -> bool:
    letters = sum(map(str.isalpha, name))
    return (
        letters > max(2, 0.7 * len(name)) and not name[0].islower() and name[-1] not in ".,;。" and name.count(" ") < 12
    )


def _numbered(text: str, lines: list[re.Match[str]]) -> Iterator[Heading]:
    """Titles whose numbers count up from 1, each with text of its own. The items of a list have none."""
    numerals = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV")
    titles = []
    for line in lines:
        number = _NUMBER.match(line[1])
        if number and _reads_as_title(line[1][number.end() :].rstrip()):
            titles.append((number[1], line))
    last = 0
    for index, (label, line) in enumerate(titles):
        value = numerals.index(label) + 1 if label in numerals else int(label) if label.isdigit() else 0
        following = (other.start() for later, other in titles[index + 1 : index + 9] if "." not in later)
        if last < value <= last + 2 and next(following, len(text)) - line.end() >= _FEWEST_CHARACTERS:
            last = value
            yield Heading(1, *line.span(1))


def _is_set_off(text: str, line: re.Match[str]) -> bool:
    before, after = text[max(0, line.start() - 4) : line.start()], text[line.end() : line.end() + _FEWEST_CHARACTERS]
    after_blank_line = not line.start() or before.replace("\r", "").endswith("\n\n")
    paragraph = after.replace("\r", "").lstrip().partition("\n\n")[0]
    underlined = paragraph.startswith(("===", "---"))
    is_prose = len(paragraph) > _FEWEST_CHARACTERS // 2 and not paragraph[0].islower()
    return after_blank_line and _reads_as_title(line[1].rstrip()) and (underlined or (is_prose and len(line[1]) < 60))
