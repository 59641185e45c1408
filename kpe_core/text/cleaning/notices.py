"""What publishers and funders add: copyright, licences, funding, thanks and declarations.

An opening such as "This work was funded by" is not enough. The rest of the sentence must say nothing of a subject: it
has only names, numbers and the words that such notices are made of.
"""

import re
from collections.abc import Iterator

import regex

from kpe_core.text.cleaning.edits import PARAGRAPH, TextEdit
from kpe_core.text.cleaning.scanning import at_sentence_starts, has_any
from kpe_core.text.english.function_words import is_function_word

_MARK = re.compile(
    r"(?:Crown )?Copyright:? ?(?:©|\([cC]\)|(?=(?:19|20)\d\d\b))|[©ⓒ]|\([cC]\) ?(?=(?:19|20)\d\d\b|The Author)"
)
_SMALL_WORDS = (
    "of|the|and|by|for|on|behalf|part|an?|under|exclusive|licen[cs]e|to|trading|as|authors?|s|et|al|de|la|für|"
    "und|its|licensors|employer|their|or|in|all|rights|reserved|company|division|journal|published"
)
_HOLDER = regex.compile(rf"(?:[ ,.;:&/()+'’–-]|\r?\n(?![\r\n])|\d++|\p{{Lu}}[\p{{L}}]*+|(?:{_SMALL_WORDS})\b){{1,120}}")
_WORK = r"(?:work|study|research|paper|article|trial|review|material|manuscript|publication)"
_FUNDER = r"(?:[Gg]rant|Foundation|Council|Institute|Fund\b|Ministry|Trust\b|Program|Agency|NSF|NIH|DFG|DARPA)"
_OPENINGS = (
    r"All [Rr]ights (?:are )?[Rr]eserved",
    r"Published (?:\d{4} )?by (?=[A-Z].{0,80}(?:Ltd|Inc|B\.V|GmbH|SAS|LLC|University Press|on behalf of)\b)",
    r"\(?Copyright of .{1,250}? is the property of .{1,200}? may not be copied",
    rf"This (?:is an [Oo]pen[\s-][Aa]ccess {_WORK}|{_WORK} is (?:protected by copyright|a U\.S\. Gov))",
    rf"(?:Open Access )?(?:This|The) {_WORK} is (?:distributed|licen[cs]ed|published|made available) under",
    r"Permission to make digital|For [Pp]ermissions?, please|Re-use permitted|No commercial re-use",
    r"\(?Psyc(?:INFO|Info) Database|\[?ABSTRACT (?:FROM|TRUNCATED)|Communicated by [A-Z]|Downloaded from http",
    r"Personal use (?:of this material )?is permitted",
    rf"(?:(?:This|The present|Our) {_WORK} (?:was|is|has been) (?:\w+ly |in part )?(?:funded|financed|s[pu]\w+ed)"
    rf"|(?:Funding|Financial support) (?:for (?:this|the) {_WORK} )?(?:was|is) provided|(?:Funded|Supported)(?= by))"
    rf"(?=[\s\S]{{0,150}}{_FUNDER})",
    rf"(?:This|The present|Our) (?:{_WORK}|project) (?:has )?received (?:no )?(?:\w+ )?(?:funding|grant)",
    r"The authors? (?:declares?|reports?|ha(?:ve|s)) (?:that they have )?no (?:\w+ )?(?:conflict|competing)",
    r"The authors? (?:would like to )?thanks? |(?:We|The authors) (?:gratefully )?acknowledge (?=.{0,40}support)",
)
_OPENING = re.compile("|".join(_OPENINGS).replace(" ", r"\s"))
_NOTICE_WORDS = re.compile(
    r"abridged|abstracts?|access|accuracy|acknowledge|adaptation|advantage|agenc(?:y|ies)|agreement|anonymous|"
    r"appeared|applies|appropriate|articles?|assistance|authors?|available|awards?|bear|behalf|changes|citation|cited?|"
    r"classroom|comments|commercial|competing|conflicts?|content|contracts?|cop(?:y|ies|ied|yright)|credit(?:ed)?|"
    r"declared?s?|digital|disclose|discussions?|distribut\w+|domain|download|e?mail(?:ed)?|express|external|fee|"
    r"fellowship|financ\w+|first|format|full|fund\w*|given?|grant\w*|grateful(?:ly)?|hard|helpful|holder|"
    r"individual|influence|innovation|interests?|known|licen[cs]e\w*|like|link|listserv|long|made|make|material|"
    r"medium|multiple|non|notice|numbers?|open|original|page|paper|part\w*|permi\w+|personal|please|posted|potential|"
    r"present|print|profit|program\w*|project|properly|property|protected|provided?|public|publi[cs]\w+|received|"
    r"refer|regist\w+|relationships|report\w*|reproduction|research|reserved|reviewers|rights|sectors|sharing|single|"
    r"sites|source|specific|sponsored|study|support\w*|technical|terms|thanks?|trial|unrestricted|use[ds]?|users|"
    r"version|warranty|work|written"
)
_ADDRESS = re.compile(r"(?<!\S)\S{0,80}(?:://|www\.|@)\S+")
_SMALL_WORD = re.compile(r"\b[a-z]{3,}\b")
_WORDS_FOR_EACH_STRANGER = 12
_ON_RIGHTS = re.compile(r"[Cc]op(?:y|ies)|[Ll]icen[cs]e|[Pp]ermi|[Uu]sers (?:may|should)|abridged|warranty")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[Nn]o)(?<!\b[DS][rt])(?<!\bProf)\.[)\]]?(?=\s+[^\sa-z]|\s*\Z)|\]\s|\n[ \t\r]*\n|\Z"
)
_SECTION = re.compile(
    r"(?:A(?i:cknowledge?ments?|uthors?'? contributions?)|F(?i:unding(?: sources?| information| statement)?|"
    r"inancial (?:support|disclosures?))|C(?i:onflicts? of interests?|ompeting interests?)|"
    r"D(?i:eclarations? of (?:competing )?interests?|ata availability(?: statement)?)|"
    r"(?:T(?i:rial)|C(?i:linical trials?)|S(?i:ystematic review)|PROSPERO) (?i:registration(?: number)?))"
    r"(?:[ \t]*:\s*|[ \t]*\r?\n\s*|\.? (?=[A-Z]))"
)
_DECLARES = re.compile(rf"thank|supported|funded|declare|\bNone\b|NCT\d|ISRCTN|CRD\d|[Rr]egist|{_FUNDER}")
_IN_AUTHORS_VOICE = re.compile(
    r"(?:[Ww]e|I|authors?)\s(?:\w+\s){0,4}(?:thank|grateful|indebted|acknowledge|declare)|wrote\sthe\s(?:manuscript|paper)"
    rf"|{_WORK}\s(?:\w+\s){{1,3}}(?:supported|funded)|on\s(?:reasonable\s)?request"
)
_SECTION_END = re.compile(r"\n[ \t\r]*\n|(?<=\.)\r?\n(?=[^\n]{0,50}(?:\n|\Z))|\.(?= [A-Z][A-Za-z ]{3,40}:)|\Z")
_LONGEST = 1_500


def _until(ending: re.Pattern[str], text: str, start: int) -> int:
    """Where `ending` next matches, or `start` if that is not near."""
    match = ending.search(text, start, start + _LONGEST)
    return match.end() if match and match.end() < start + _LONGEST else start


def _content_words(stretch: str) -> list[str]:
    """The words that are neither names nor function words."""
    return [word for word in _SMALL_WORD.findall(_ADDRESS.sub("", stretch)) if not is_function_word(word)]


def _has_no_subject(stretch: str) -> bool:
    strangers = [word for word in _content_words(stretch) if not _NOTICE_WORDS.fullmatch(word)]
    return len(strangers) * _WORDS_FOR_EACH_STRANGER <= len(stretch.split())


def declarations(text: str) -> Iterator[TextEdit]:
    """Sections of thanks, funding and interests, under their heading and after the prose."""
    done = 0
    for heading in at_sentence_starts(_SECTION, text):
        if heading.start() <= done or (heading[0].endswith(" ") and ":" not in heading[0] and not heading[0].isupper()):
            continue
        end = _until(_SECTION_END, text, heading.end())
        body = text[heading.end() : end]
        closes_a_paper = heading.start() > 4 * len(body) and _IN_AUTHORS_VOICE.search(body)
        if closes_a_paper or (_DECLARES.search(body) and _has_no_subject(body)):
            yield TextEdit(heading.start(), end, PARAGRAPH)
            done = end


def formulas(text: str) -> Iterator[TextEdit]:
    """Set sentences about rights, funding and interests, and the sentences of the same kind that follow them."""
    done = 0
    for opening in at_sentence_starts(_OPENING, text):
        end = _until(_SENTENCE_END, text, opening.end() - 1)
        if opening.start() < done or not _has_no_subject(text[opening.end() : end]):
            continue
        while following := text[end : _until(_SENTENCE_END, text, end)]:
            if not (_content_words(following) and _has_no_subject(following) and _ON_RIGHTS.search(following)):
                break
            end += len(following)
        yield TextEdit(opening.start(), end, PARAGRAPH)
        done = end


def copyright_lines(text: str) -> Iterator[TextEdit]:
    """A copyright mark with its year and its holder, which some databases put before the abstract."""
    if not has_any(text, "©", "ⓒ", "Copyright", "(c)", "(C)"):
        return
    done = 0
    for mark in _MARK.finditer(text):
        holder = _HOLDER.match(text, mark.end()) if mark.start() >= done else None
        if holder is None:
            continue
        certain = "©" in mark[0] and re.match(r"\W{0,2}(?:19|20)\d\d", holder[0])
        before = text[max(0, mark.start() - 200) : mark.start()]
        opens_sentence = before.rstrip(" \t0123456789")[-1:] in ".!?)]\r\n"
        if not certain and (not opens_sentence or (mark[0][0] == "(" and "(b)" in before.lower())):
            continue  # "Matlab© was used", or the third item of a list.
        if text[holder.end() : holder.end() + 1] in "\r\n©":
            length = len(holder[0])
        else:  # The run of names has gone on into the next sentence.
            length = holder[0].find("\n") + 1 or holder[0].rfind(".") + 1
            if not length and not certain:
                continue
            length = length or len(holder[0].rstrip().rpartition(" ")[0])
        done = mark.end() + length
        yield TextEdit(mark.start(), done, PARAGRAPH)
