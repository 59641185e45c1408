"""What publishers and funders add: copyright, licences, funding, thanks and declarations."""

import re
from collections.abc import Iterator

import regex

from kpe_core.text.cleaning.edits import PARAGRAPH, TextEdit
from kpe_core.text.cleaning.scanning import at_sentence_starts, has_any

_MARK = re.compile(
    r"(?:Crown )?Copyright:? ?(?:©|\([cC]\)|(?=(?:19|20)\d\d\b))|[©ⓒ]|\([cC]\) ?(?=(?:19|20)\d\d\b|The Author)"
    r"|Published (?:\d{4} )?by (?=[A-Z])|Licensee (?=[A-Z])"
)
_SMALL_WORDS = (
    "of|the|and|by|for|on|behalf|part|an?|under|exclusive|licen[cs]e|to|trading|as|authors?|s|et|al|de|la|für|"
    "und|its|licensors|employer|their|or|in|all|rights|reserved|company|division|journal|published"
)
_HOLDER = regex.compile(rf"(?:[ ,.;:&/()+'’–-]|\r?\n(?![\r\n])|\d++|\p{{Lu}}[\p{{L}}]*+|(?:{_SMALL_WORDS})\b){{1,120}}")
_WORK = r"(?:work|study|research|project|paper|article|trial|review|material|manuscript|publication)"
# The openings of sentences that say nothing of the subject.
_FORMULAS = (
    r"All [Rr]ights (?:are )?[Rr]eserved",
    rf"This (?:is|{_WORK} is) (?:an [Oo]pen[\s-][Aa]ccess|protected by copyright|a U\.S\. Gov)",
    rf"(?:Open Access )?(?:This|The) {_WORK} is (?:distributed|licen[cs]ed|published|made available) under",
    r"Permission to make digital|For [Pp]ermissions?, please|Re-use permitted|No commercial re-use",
    r"\(?Psyc(?:INFO|Info) Database|\[?ABSTRACT (?:FROM|TRUNCATED)|Communicated by [A-Z]|Downloaded from http",
    rf"(?:This|The present|Our) {_WORK} (?:was|is|has been) (?:\w+ly |in part )?"
    r"(?:funded|financed|sponsored|supported(?=,? in part| by (?:the |an? )?(?:[A-Z]|grant|fund)))",
    rf"(?:This|The present|Our) {_WORK} (?:has )?received (?:no )?(?:\w+ )?(?:funding|grant)",
    rf"(?:Funding|Financial support) (?:for (?:this|the) {_WORK} )?(?:was|is) provided by",
    r"Personal use (?:of this material )?is permitted",
    r"(?:Funded|Supported) by (?:the )?(?:[A-Z]|grant)(?=[^.]{0,150}(?:[Gg]rant|Foundation|Council|Institute|Fund\b))",
    r"The authors? (?:declares? (?:no|that)|reports? no|ha(?:ve|s) no (?:con|com|rel)|(?:would like to )?thanks? )",
    r"(?:We|The authors) (?:gratefully acknowledge|acknowledge (?:the )?(?:funding|financial|support))",
)
_FORMULA = re.compile("|".join(_FORMULAS).replace(" ", r"\s"))
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[Nn]o)(?<!\b[DS][rt])(?<!\bProf)\.[)\]]?(?=\s+[^\sa-z]|\s*\Z)|\n[ \t\r]*\n|\Z"
)
_SECTION = re.compile(
    r"(?:A(?i:cknowledge?ments?|uthors?'? contributions?)|F(?i:unding(?: sources?| information| statement)?|"
    r"inancial (?:support|disclosures?))|C(?i:onflicts? of interests?|ompeting interests?)|"
    r"D(?i:eclarations? of (?:competing )?interests?|ata availability(?: statement)?)|"
    r"(?:T(?i:rial)|C(?i:linical trials?)|S(?i:ystematic review)|PROSPERO) (?i:registration(?: number)?))"
    r"(?:[ \t]*:\s*|[ \t]*\r?\n\s*|\.? (?=[A-Z]))"
)
_DECLARES = re.compile(
    r"thank|grateful|acknowledg|[Gg]rant|supported|funded|declare|\bNone\b|Foundation|Council|Institutes?\b|Trust\b|"
    r"Ministry|wrote the|manuscript|on (?:reasonable )?request|NCT\d|ISRCTN|CRD\d|[Rr]egist"
)
_SECTION_END = re.compile(r"\n[ \t\r]*\n|(?<=\.)\r?\n(?=[^\n]{0,50}(?:\n|\Z))|\.(?= [A-Z][A-Za-z ]{3,40}:)|\Z")
_LONGEST = 1_500


def _opens_sentence(text: str, start: int) -> bool:
    before = text[max(0, start - 8) : start].rstrip(" \t0123456789")
    return not before or before[-1] in ".!?)]\r\n"


def _until(ending: re.Pattern[str], text: str, start: int) -> int | None:
    """Where `ending` next matches, if that is near."""
    match = ending.search(text, start, start + _LONGEST)
    return match.end() if match and match.end() < start + _LONGEST else None


def declarations(text: str) -> Iterator[TextEdit]:
    """Sections and sentences of thanks, funding, interests and licences."""
    done = 0
    for heading in at_sentence_starts(_SECTION, text):
        if heading.start() > done:
            end = _until(_SECTION_END, text, heading.end()) or heading.end()
            labelled = heading[0][-1] != " " or heading[0].isupper()
            aside = ":" in heading[0] or (labelled and 2 * (end - heading.start()) < len(text))
            if aside and _DECLARES.search(text, heading.end(), end):
                yield TextEdit(heading.start(), done := end, PARAGRAPH)
    done = 0
    for formula in at_sentence_starts(_FORMULA, text):
        if formula.start() >= done:
            done = _until(_SENTENCE_END, text, formula.end() - 1) or formula.end()
            yield TextEdit(formula.start(), done, PARAGRAPH)


def copyright_lines(text: str) -> Iterator[TextEdit]:
    """A copyright mark with its year and its holder, which some databases put before the abstract."""
    if not has_any(text, "©", "ⓒ", "Copyright", "(c)", "(C)", "Published ", "Licensee"):
        return
    done = 0
    for mark in _MARK.finditer(text):
        holder = _HOLDER.match(text, mark.end()) if mark.start() >= done else None
        if holder is None:
            continue
        dated = re.match(r"\W{0,2}(?:19|20)\d\d", holder[0])
        if not _opens_sentence(text, mark.start()) and not (dated and mark[0][0] != "P"):
            continue  # "Matlab© was used"
        if text[holder.end() : holder.end() + 1] in "\r\n©":
            length = len(holder[0])
        else:  # The run of names has gone on into the next sentence.
            length = holder[0].find("\n") + 1 or holder[0].rfind(".") + 1
            if not length and not (dated and "©" in mark[0]):
                continue
            length = length or len(holder[0].rstrip().rpartition(" ")[0])
        yield TextEdit(mark.start(), done := mark.end() + length, PARAGRAPH)
