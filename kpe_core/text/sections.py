"""A long document's parts, by the headings that its file marks, or else by the clear ones in its plain text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kpe_core.documents.document import Document, Heading
from kpe_core.text.detection import language_of

_FEWEST_CHARACTERS = 200  # Of the text under a numbered heading.
_LONGEST_HEADING = 90
_LINE = re.compile(r"^[ \t\f]*(\S[^\r\n]*)", re.MULTILINE)
_HASHES = re.compile(r"(#{1,6})[ \t]+\S")
_NUMBER = re.compile(
    r"(?:(?i:chapter|section|part) |(?!\w+:))(\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}(?=[.:]))[.:]?[ \t]+(?=\w)"
)
_SUBSECTION = re.compile(r"(?i:chapter |section |part )?\d+\.\d")
_ROMAN = {
    numeral: value
    for value, numeral in enumerate(
        ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII"], 1
    )
}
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
    """Short lines that open with Markdown's hashes; or that continue a numbering, or are a name such as "Methods".

    Failing those, short lines without a final stop that follow a blank line and open a paragraph.
    """
    lines = [line for line in _LINE.finditer(text) if len(line[1]) <= _LONGEST_HEADING]
    hashed = [(len(hashes[1]), line) for line in lines if (hashes := _HASHES.match(line[1]))]
    marked = [Heading(level, *line.span(1)) for level, line in hashed if _reads_as_title(line[1].strip("# \t"))]
    if len(marked) > max(1, len(hashed) / 2):  # In a formula or in code, few lines with a hash read as titles.
        return marked
    repeats = Counter(_without_number(line[1]) for line in lines)
    lines = [line for line in lines if repeats[_without_number(line[1])] == 1]  # A page's header recurs.
    headings = {Heading(1, *line.span(1)) for line in lines if _is_standard(line[1])}
    if len(numbered := list(_numbered(text, lines))) > 1:
        headings.update(numbered)
    elif "\f" not in text:  # In a printed page's text, such lines are mostly captions and table cells.
        headings.update(Heading(1, *line.span(1)) for line in lines if _is_set_off(text, line))
    return sorted(headings, key=lambda heading: heading.start)


def _is_standard(line: str) -> bool:
    name = _without_number(line.strip())
    if _SUBSECTION.match(line) or line.rstrip().endswith(".") or not name[:1].isupper():
        return False
    return bool(_STANDARD.fullmatch(name) or _BACK_MATTER.fullmatch(name))


def _reads_as_title(line: str) -> bool:
    name = line[number.end() :] if (number := _NUMBER.match(line)) else line
    if sum(map(str.isalpha, name)) <= max(1, 0.7 * len(name)):
        return False
    return not name[0].islower() and name[-1] not in ".,;。" and name.count(" ") < 10


def _numbered(text: str, lines: list[re.Match[str]]) -> Iterator[Heading]:
    """Titles whose numbers count up, each with text of its own. The items of a list have none."""
    titles = []
    for line in lines:
        number = _NUMBER.match(line[1])
        if number and not _SUBSECTION.match(line[1]) and _reads_as_title(line[1].rstrip()):
            titles.append((int(number[1]) if number[1].isdigit() else _ROMAN.get(number[1], 0), line))
    ends = [line.start() for _, line in titles[1:]] + [len(text)]
    last = 0
    for (value, line), end in zip(titles, ends, strict=False):
        if last < value <= last + 2 and end - line.end() >= _FEWEST_CHARACTERS:
            last = value
            yield Heading(1, *line.span(1))


def _is_set_off(text: str, line: re.Match[str]) -> bool:
    before = text[max(0, line.start() - 4) : line.start()].replace("\r", "")
    if (line.start() and not before.endswith("\n\n")) or not _reads_as_title(line[1].rstrip()):
        return False
    after = text[line.end() : line.end() + _FEWEST_CHARACTERS].replace("\r", "")
    paragraph = after.lstrip().partition("\n\n")[0]
    if paragraph.startswith(("===", "---")):
        return True
    return len(line[1]) < 50 and len(paragraph) > _FEWEST_CHARACTERS // 2 and not paragraph[0].islower()
