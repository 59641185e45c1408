"""Words that only serve a number: "Fig. 2", "3 mg/kg", "95% CI"."""

import re
from collections.abc import Iterator

from kpe_core.text.cleaning.edits import GAP, TextEdit
from kpe_core.text.cleaning.scanning import has_any

_CROSS_REFERENCE = re.compile(
    rf"(?:Supplementa(?:ry|l)\s)?(?:Fig(?:ure)?s?|FIG(?:URE)?|Tables?|TABLE|Tab|Eq(?:uation|n)?s?)\.?\s?"
    rf"(?:\(?[SA]?\d{{1,2}}(?:\.\d{{1,2}})?[A-Za-z]?\b|[IVX]{{1,4}}\b|\(?{GAP})"
    rf"|(?:Sections?|Sec\.|Appendix|Theorem|Lemma|Algorithm)\s(?:{GAP}|[1-9](?:\.\d){{0,2}}\b(?!\sof))"
)
_POINTS_TO = re.compile(r"(?:[(\[;]\s?|\b(?:[Ss]ee|[Ii]n|cf\.|also)\s)\Z")
_ENDS_POINTER = re.compile(r"\s?[.,;:)\]]|\s(?:and|for|we|the|is|are|that|below|above)\b")
_SHOWS = re.compile(
    r"\s(?:also\s)?(?:show|present|list|summari[sz]e|illustrate|depict|describe|report|compare|discusse|conclude)s\b"
)
_UNIT = (
    r"(?:[kmµμunpcd]?(?:g|m|[lL]|mol)|[mµμunp]?M|[mµμn]s|[kMGT]?(?:Hz|Wh?|eV|Pa|J|bps)|[kmµμ]?V|m?Ah|mA|[kKMGT][Bb]|"
    r"s|sec|min|h|hrs?|d|yrs?|wk|ha|kcal|mmHg|bpm|rpm|pp[mb]|dBm?|m?Gy|mSv|k?Da|bp|IU|U|mEq|°\s?[CF]|K|kN|"
    r"lbs?|oz|ft|mph|psi|tsp|tbsp|wt)(?:[²³23]|[-−⁻][1-3¹²³])?"
)
_PER = rf"(?:\s?[/·]\s?(?:{_UNIT}|day|week|year))"
_MEASURE = re.compile(
    rf"[0-9](?:[ \xa0\u2009\u202f\n]({_UNIT}{_PER}{{0,3}}(?:\s[a-zL]{{1,3}}[-−⁻][1-3¹²³])*)"
    rf"|((?:[mµμk]g|m[lL]|°[CF]){_PER}{{0,3}}))"
    r"(?![\w'’&+-]|\.[A-Z]\.)"
)
_STATISTIC = re.compile(
    r"[ (\[%±]((?:CI|S[DE]M?|IQR|a?(?:OR|HR|RR)|S?MD|df)(?=[\s,:=]{1,3}[\[(±−-]?\d*\.?\d)|(?<=\d%.)CI\b"
    r"|(?<=%)CI\b|(?<=± )S[DE]M?\b"
    r"|[pPnNrtF](?:[ -]values?)?(?=\s?[=<>≤≥]))"
)


def cross_references(text: str) -> Iterator[TextEdit]:
    """Pointers such as "(Table 2)" and "Figure 3 shows", but not "a Figure 8 knot" or "Section 8 tenants"."""
    if not has_any(text, "Fig", "FIG", "Tab", "TAB", "Eq", "Sec", "Appendix", "Theorem", "Lemma", "Algorithm "):
        return
    matches = [
        match for match in _CROSS_REFERENCE.finditer(text) if not text[match.start() - 1 : match.start()].isalnum()
    ]
    pointers = list(filter(_is_pointer, matches))
    is_paper = len({pointer[0] for pointer in pointers}) > 2
    yield from (TextEdit(*match.span()) for match in (matches if is_paper else pointers))


def _is_pointer(match: re.Match[str]) -> bool:
    text = match.string
    if re.match(r"[A-Za-z]+\.", match[0]) or _SHOWS.match(text, match.end()):
        return True
    before = text[max(0, match.start() - 8) : match.start()]
    is_caption = before[-1:] in "\n" and text[match.end() : match.end() + 1] in ".:"
    return is_caption or bool(_POINTS_TO.search(before) and _ENDS_POINTER.match(text, match.end()))


def units(text: str) -> Iterator[TextEdit]:
    """A unit's symbol after a number, and a statistic's before one. "5G" holds none."""
    if not has_any(text, *"0123456789"):
        return
    for match in _MEASURE.finditer(text):
        before = text[max(0, match.start() - 8) : match.start()].rstrip("0123456789.,")
        in_a_name = before[-1:].isalpha() or (before[-1:] == "-" and before[-2:-1].isalpha())  # "COVID-19 M protein"
        if not in_a_name:
            yield TextEdit(match.start(1) if match[1] else max(0, match.start() - 8) + len(before), match.end())
    yield from (TextEdit(*match.span(1)) for match in _STATISTIC.finditer(text))
