"""What stands round a paper's prose: line numbers, the authors and their addresses, the reference list."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import regex

from kpe_core.text.cleaning.edits import PARAGRAPH, TextEdit
from kpe_core.text.cleaning.scanning import has_any
from kpe_core.text.wrapping import lexicon

_BARE_NUMBER = re.compile(r"([0-9](?<!\S.)[0-9]{0,3})(?!\S)[ \t]*")
_LONGEST_LINE = 160

_REFERENCES = re.compile(
    r"(?:R(?i:eferences?(?: list| cited| and notes)?)|B(?i:ibliography)|(?:W(?i:orks)|L(?i:iterature)) (?i:cited))\b:?"
)
_NUMBERING = re.compile(r"[ \t#*]*(?:[\dIVX]{1,4}\.?[ \t]*)?")
_SURNAME = r"(?:\p{Ll}{2,3} ){0,2}\p{Lu}[\p{L}'’-]{1,30}"
_ENTRY = regex.compile(
    rf"\s{{0,20}}+(?:\[\d{{1,3}}\]|\(?\d{{1,3}}[.)]?)?\s{{0,8}}+"
    rf"(?:{_SURNAME}(?:, (?:\p{{Lu}}\.[ -]?){{1,3}}| \p{{Lu}}{{1,3}}[,.] )"
    rf"|(?:\p{{Lu}}\.[ -]?){{1,3}}{_SURNAME}(?:[,.]| and ))"
)
_YEAR = re.compile(r"\b(?:1[89]|20)\d\d[a-z]?[.,;:)]|\b(?:1[89]|20)\d\d\s*$|\bdoi\b|https?://|\bn\.d\.", re.MULTILINE)
# What a citation has and a dated list of people or works lacks: a number in brackets, pages, a journal, a publisher.
_PUBLICATION = re.compile(
    r"\[\s?\d{1,3}\s?\]|\b(?!1[89]\d\d|20\d\d)\d{1,5}\s?[-–]{1,2}\s?\d|\d[(:;]\d|\(\d{4}[a-z]?\)\."
    r"|[a-z]: [A-Z][\w &]{1,40}, \d{4}"
    r"|\b(?:pp|[Vv]ol|et al|Proc|eds?)\.|\b(?:doi|Press|Journal|Proceedings|Conference|arXiv)\b|https?://"
)
_APPENDIX = re.compile(r"^(?:Appendi|APPENDI|Supplementary|SUPPLEMENTARY)", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n|\Z")
_LINE = re.compile(r"\S[^\r\n]*")
_LONGEST_ENTRY = 450

_FRONT_LINES = 100
_LONGEST_FRONT_MATTER = 3_000
_SHORTEST_PAPER = 10_000
_INSTITUTION = re.compile(
    r"\b(?:Universi\w+|Univ\.|Department|Dept\b|Institut\w*|Laborator\w+|Labs?\b|School|Faculty|College|Hospital|"
    r"Cent(?:re|er)\b|Academy|Division|Research\b|Inc\b|Ltd\b|Corporation|GmbH)"
)
_CORRESPONDENCE = re.compile(
    r"\W{0,3}(?:Correspond(?:ing author|ence)|E-?mail(?: address(?:es)?)?:|ORCID|Author information:|Affiliations?:|"
    r"(?:Received|Accepted|Revised|Available online|Published online):? .{0,20}\d{4}"
    r"|(?:These authors c|Equal c)ontribut)"
    r"|.{0,100}[\w}]@[\w-]+\.\w",
    re.IGNORECASE,
)
_BODY_HEADING = re.compile(r"^[\W\d]{0,6}(?:A(?i:bstract)|I(?i:ntroduction)|K(?i:ey ?words))\b(?! [a-z])", re.MULTILINE)
_SENTENCE = re.compile(r"(?!.*orrespondence).*?(?: [a-z]{1,20}){4} ")
_GIVEN_NAME = r"\p{Lu}[\p{L}'’.-]{0,25}+"
_PERSON = rf"{_GIVEN_NAME}(?: (?:(?:v[ao]n|de[rnl]?|d[aiu]|l[ae]|dos|bin|al) ){{0,2}}{_GIVEN_NAME}){{1,3}}"
_FOOTNOTE_MARKS = r"(?:[ ,]{0,2}(?:[\p{N}*∗†‡§¶#]|\(\d\)|\b[a-f]\b|\b(?:MD|PhD|MSc|MPH)\b)){0,8}+"
_PEOPLE = regex.compile(
    rf"(?:[Bb]y |and |Authors?: )?(?:{_PERSON}{_FOOTNOTE_MARKS}(?:,? (?:and|&) |\s*[,;·•|]\s*|\s+|\.?$)){{1,40}}+"
)


def line_numbers(text: str) -> Iterator[TextEdit]:
    """Numbers that count the lines, by ones or fives, also where a copy has run the lines together."""
    numbers = list(_BARE_NUMBER.finditer(text))
    for step in (1, 5) if len(numbers) >= 4 else ():
        runs: list[list[re.Match[str]]] = []
        expecting: dict[tuple[int, bool], list[re.Match[str]]] = {}
        for number in numbers:
            value, in_margin = int(number[1]), _opens_line(number) or _closes_line(number)
            if value % step or (step > 1 and not in_margin):
                continue
            run = expecting.pop((value, in_margin), None)
            if run is None or number.start() - run[-1].end() > step * _LONGEST_LINE:
                runs.append(run := [])
            run.append(number)
            expecting[value + step, in_margin] = run
        for number in (number for run in runs if len(run) >= 4 and _counts_lines(run) for number in run):
            alone = _opens_line(number) and _closes_line(number)
            ending = len(re.findall(r"^\r?\n?", text[number.end() : number.end() + 2])[0]) if alone else 0
            yield TextEdit(number.start(), number.end() + ending, "")


def _opens_line(number: re.Match[str]) -> bool:
    return number.string[max(0, number.start() - 9) : number.start()].rstrip(" \t")[-1:] in "\r\n"


def _closes_line(number: re.Match[str]) -> bool:
    return number.string[number.end() : number.end() + 1] in "\r\n"


def _counts_lines(run: list[re.Match[str]]) -> bool:
    """Numbers that follow the same word, as in "Study 1 … Study 2", or follow closely, count something else."""
    if all(map(_opens_line, run)):
        return True
    text = run[0].string
    before = {tuple(text[max(0, number.start() - 20) : number.start()].lower().split()[-1:]) for number in run}
    gaps = sorted(second.start() - first.end() for first, second in pairwise(run))
    return len(run) >= 5 and len(before) > 0.7 * len(run) and gaps[len(gaps) // 4] >= 40


def reference_lists(text: str) -> Iterator[TextEdit]:
    """Entries under a heading such as "References", or three in a row without one."""
    end = 0
    for heading in _REFERENCES.finditer(text) if has_any(text.lower(), "reference", "bibliog", " cited") else ():
        if heading.start() < end:
            continue
        before = text[max(0, heading.start() - 12) : heading.start()].rpartition("\n")[2]
        after = text[heading.end() : heading.end() + 8]
        on_own_line = _NUMBERING.fullmatch(before) and after.lstrip(" \t*")[:1] in ("\r", "\n")
        if (on_own_line and heading.start() > len(before)) or _ENTRY.match(text, heading.end()):
            end = _end_of_entries(text, heading.end())
            if _are_citations(text[heading.end() : end]):
                yield TextEdit(heading.start() - len(before) * bool(on_own_line), end, PARAGRAPH)
    if text.count("\n") < 3:
        return
    entries: list[int] = []
    for line in _LINE.finditer(text):
        if _is_entry(text, line.start()):
            near = entries and line.start() - entries[-1] < _LONGEST_ENTRY
            if not near:
                yield from _without_heading(text, entries)
                entries = []
            entries.append(line.start())
    yield from _without_heading(text, entries)


def _is_entry(text: str, start: int) -> bool:
    return bool(_ENTRY.match(text, start) and _YEAR.search(text, start, start + _LONGEST_ENTRY))


def _without_heading(text: str, entries: list[int]) -> Iterator[TextEdit]:
    if len(entries) >= 3 and len(_YEAR.findall(text, entries[0], entries[-1])) >= len(entries) - 1:
        end = _end_of_entry(text, entries[-1])
        if len(_PUBLICATION.findall(text, entries[0], end)) >= len(entries):
            yield TextEdit(entries[0], end, PARAGRAPH)


def _are_citations(entries: str) -> bool:
    if _ENTRY.match(entries):
        return True
    return bool(entries) and 3 * len(_PUBLICATION.findall(entries)) >= max(1, len(_YEAR.findall(entries)))


def _end_of_entries(text: str, start: int) -> int:
    """Entries go on for as long as dates keep coming."""
    last = start
    while (date := _YEAR.search(text, last, last + 2 * _LONGEST_ENTRY)) and not _APPENDIX.search(
        text, last, date.end()
    ):
        if _is_prose(text[last : date.start()]):
            break
        last = date.end()
    return _end_of_entry(text, last) if last > start else start


def _is_prose(stretch: str) -> bool:
    """An entry's title may be one sentence, but prose has more of the words that titles avoid."""
    return len(re.findall(r"\b(?:[Ww]e|was|were|is|are|that|this|which|has|have|[Ii]t)\b", stretch)) > 3


def _end_of_entry(text: str, inside: int) -> int:
    """The end of the paragraph if that is near, or else of the line."""
    window = text[inside : inside + _LONGEST_ENTRY]
    paragraph = _PARAGRAPH_END.split(window, maxsplit=1)[0]
    whole = len(paragraph) < _LONGEST_ENTRY and not _is_prose(paragraph) and not _APPENDIX.search(paragraph)
    return inside + len(paragraph if whole else window.partition("\n")[0])


def bylines(text: str) -> Iterator[TextEdit]:
    """Lines of authors, affiliations and dates of receipt, between a paper's title and its abstract."""
    if text.count("\n") < 3:
        return
    block: list[tuple[re.Match[str], str]] = []
    for line in islice(_LINE.finditer(text), 1, _FRONT_LINES):
        if kind := _kind_of_line(line[0].strip(), block[-1][1] if block else None):
            block.append((line, kind))
        else:
            yield from _byline(block)
            block = []
    yield from _byline(block)


def _kind_of_line(line: str, previous: str | None) -> str | None:
    if len(line) > 400:
        return None
    words = regex.findall(r"\p{L}{4,}", line)
    in_capitals = sum(word[0].isupper() or word[1].isupper() for word in words) >= 0.75 * len(words)
    if (
        _CORRESPONDENCE.match(line)
        and (in_capitals or len(words) < 12)
        and not _SENTENCE.match(line)
        and not line.startswith(("From", "To", "Cc"))
    ):
        return "contact"
    if in_capitals and _INSTITUTION.search(line):
        return "institution"
    if _PEOPLE.fullmatch(line):
        if regex.search(r"[\p{N}*∗†‡]|\b\p{Lu}\.", line):
            return "marked people"
        return "people" if any(word.lower() not in lexicon() for word in words) else "perhaps people"
    return "address" if in_capitals and "," in line and previous in ("institution", "address") else None


def _byline(block: list[tuple[re.Match[str], str]]) -> Iterator[TextEdit]:
    """Names alone may be a list or the rest of a title, and institutions alone may be what the text is about."""
    kinds = [kind for _, kind in block]
    start = next((index for index, kind in enumerate(kinds) if kind != "perhaps people"), 0)
    if kinds[start : start + 2] == ["people", "marked people"]:
        start += 1
    elif start and not kinds[start].endswith("people"):
        start -= 1
    end = len(kinds) - next((index for index, kind in enumerate(kinds[::-1]) if kind != "perhaps people"), 0)
    kinds, lines = kinds[start:end], [line for line, _ in block[start:end]]
    if not lines:
        return
    numbered = any(regex.match(r"\W?[\p{N}*†a-f]\W?\p{Lu}", line[0].replace(" ", "", 1)) for line in lines)
    text, end = lines[-1].string, lines[-1].end()
    opens_a_paper = len(text) > _SHORTEST_PAPER and "contact" in kinds
    if not opens_a_paper and not _BODY_HEADING.search(text, end, end + _LONGEST_FRONT_MATTER):
        # A curriculum vitae and a list of clinics have such lines too, but no footnotes that tie them together.
        footnoted = "marked people" in kinds and "institution" in kinds and numbered
        if not footnoted and not any("orresponding author" in line[0] for line in lines):
            return
    before_abstract = text[end : end + 20].lstrip().lower().startswith("abstract")
    placed = "institution" in kinds and (kinds[0].endswith("people") or numbered)
    if "contact" in kinds or placed or (before_abstract and {*kinds} - {"perhaps people"}):
        yield TextEdit(lines[0].start(), end, PARAGRAPH)
