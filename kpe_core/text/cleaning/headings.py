"""The headings that any paper has, and the labels of a structured abstract."""

import re
from collections.abc import Iterator

from kpe_core.text.cleaning.edits import PARAGRAPH, TextEdit
from kpe_core.text.cleaning.scanning import at_sentence_starts
from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.wrapping import lexicon

# These are labels even alone. The others are also the subjects of titles: "Design: a history".
_SURE = "abstract|backgrounds?|introduction|conclusions?|key ?words?|index terms|objectives?|results|article ?info"
_LABEL = (
    f"{_SURE}|aims?|purposes?|goals?|context|rationale|importance|motivation|hypothes[ie]s|questions?|summary|"
    "methods?|methodology|materials?|approach|designs?|settings?|participants?|patients?|subjects?|population|"
    "samples?|interventions?|exposures?|measures?|measurements?|outcomes?|analys[ie]s|procedures?|findings?|result|"
    "discussion|interpretation|implications?|limitations?|significance|relevance|originality|value|highlights|"
    "registration|sources?|selection|extraction|synthesis|criteria|evidence|presentation|related work|future work|"
    "diagnos[ie]s|lessons|patient concerns|"
    "recommendations?|acquisition|availability|implementation|scope|experiments?|points|report|unlabelled|funding"
)
_QUALIFIER = (
    "main|primary|secondary|principal|key|study|research|clinical|practical|social|trial|data|search|case|outcome|"
    "level of|statement of|eligibility|experimental|graphical|systematic review|authors'|materials|patients"
)
_PART = rf"(?:(?:{_QUALIFIER}) ){{0,2}}(?:{_LABEL})(?:\(s\))?"
_NAME = rf"(?i:{_PART}(?:(?:,? and |, | ?[&/] ?| of (?:the )?(?:study|review)\b)(?:{_PART})?){{0,3}})"
_CANDIDATE = re.compile(
    rf"""(?P<number>(?:\d{{1,2}}(?:\.\d{{1,2}})?\.?|[IVX]{{1,4}}\.)[ \t]+)?(?=[A-Z]|(?:abstract|articleinfo)\b)
    (?: (?P<name>{_NAME.replace(" ", "[ ]")})
        (?: (?P<colon>[ ]?:[ \t]*) | (?P<line>[ \t]*(?=[\r\n]|\Z)) | (?P<dash>[ ]?[–—][ ]?|[ ]-+[ ]|\.[ ]?(?=[A-Z]))
          | (?P<glued>(?<=[a-z])(?=[A-Z0-9])) | (?P<bare>[ ]+(?=[A-Z0-9]))
        )
      | (?P<other>[A-Z][A-Z/&,' -]{{4,60}}+):[ ]
    )""",
    re.VERBOSE,
)
_LONGEST_ABSTRACT = 6_000  # Only in an abstract is any word in capitals a label, among known ones.
_OF_A_PAPER = re.compile(f"{_SURE}|aims?|purpose|method|findings")
_IS_SURE = re.compile(_SURE, re.IGNORECASE)
_SPACED = re.compile(r" [A-Za-z](?: [A-Za-z]){3,}(?: {1,4}[A-Za-z])*(?![^\s:.])")
_SPACED_HEADING = re.compile(f"references|{_NAME.replace(' ?', '').replace(' ', '')}", re.IGNORECASE)


def letter_spacing(text: str) -> Iterator[TextEdit]:
    """Make one word of "A B S T R A C T", but not of "A B C D"."""
    for match in _SPACED.finditer(f" {text}".replace("\n", " ")):
        start = match.start()
        letters = match[0].replace(" ", "")
        heading = _SPACED_HEADING.match(letters)
        if heading and len(letters) - heading.end() < 2:  # The next sentence may open on "A" or "I".
            count = heading.end()
        elif len(letters) > 7 or letters.lower() in lexicon():
            count = len(letters)
        else:
            continue
        places = [start + index for index, letter in enumerate(match[0][1:]) if letter != " "][:count]
        yield from (TextEdit(place - 1, place, "") for place in places[1:] if text[place - 1] == " ")


def labels(text: str) -> Iterator[TextEdit]:
    """Labels such as "METHODS: We", "Purpose – The" and "ResultsAsthma", and "2. Methods" on a line of its own."""
    matches = [
        match
        for match in at_sentence_starts(_CANDIDATE, text)
        if not _ends_a_wrapped_line(match) and not _opens_a_title(match)
    ]
    known = {match["name"].lower() for match in matches if match["name"]}
    if len(known) < 2 or len(text) > _LONGEST_ABSTRACT:
        matches = [match for match in matches if match["name"]]
    marked = {(match["name"] or match["other"]).lower() for match in matches if not match["bare"]}
    # A review of a laptop has "Design:" and "Value:" too, but no "Methods:".
    structured = any(map(_OF_A_PAPER.search, known))
    for match in matches:
        among_others = len(known) > 2 or (len(marked) > 1 and not match["bare"])
        if (structured and among_others) or _is_label_alone(match):
            yield TextEdit(*match.span(), PARAGRAPH)


def _opens_a_title(match: re.Match[str]) -> bool:
    """As in "Design: a history" and "SPRINT: A trial"."""
    return match.start() == 0 and bool(match["other"] or match.string[match.end() : match.end() + 1].islower())


def _ends_a_wrapped_line(match: re.Match[str]) -> bool:
    return match["line"] is not None and match.string[match.start() - 1 : match.start()] not in "\r\n"


def _is_label_alone(match: re.Match[str]) -> bool:
    """Without other labels to bear it out, it must not be the first word of "Abstract Expressionism"."""
    name = match["name"] or ""
    if not _IS_SURE.fullmatch(name):
        return False
    if match["glued"] is not None:  # "AbstractKelp grows", but not "model.AbstractNode".
        return name == "Abstract" and match.string[match.start() - 1 : match.start()] in "\r\n"
    if not match["bare"]:
        return bool(match["colon"]) or match["line"] is not None or name.isupper() or name == "Abstract"
    following = match.string[match.end() : match.end() + 30].split()[0]
    return not following.isupper() if name.isupper() else name == "Abstract" and is_function_word(following)
