"""Citations in the text: by number, raised or not, and by author and year."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from kpe_core.text.cleaning.edits import GAP, TextEdit
from kpe_core.text.cleaning.scanning import has_any
from kpe_core.text.wrapping import lexicon

_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = re.compile(rf"[{_DIGITS}][{_DIGITS}]*+(?:[,˒⁻–-] ?[{_DIGITS}]+)*+(?![\w⁺⁻])")
# What a power or a charge does not follow: a longer word, an acronym, or punctuation.
_CITES = re.compile(r"(?:[^\W\d]{3}|[^\W\d]-\d\d?|[\w)%][.,;:”\"]|[^\W\d]{3}\))\Z")
_TAKES_POWERS = re.compile(
    r"\b(?:inch|mile|yard|feet|foot|met(?:re|er)|sec|min|sin|cos|tan|chi|eta|mol)s?\Z", re.IGNORECASE
)
_FLATTENED = re.compile(r"[1-9](?<=[a-z]{3}\d|[a-z]{2}[.,]\d)\d{0,2}+(?:[,–-]\d{1,3}+)*+(?=[\s;)]|[.,:](?!\w)|\Z)")
_LAST_WORD = re.compile(r"(?<![\w@#/.-])([A-Za-z][a-z]+)[.,]?\Z")

_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?\b"
_ANCHOR = re.compile(
    rf"[ \n(\[](?:(?P<others>et\.?\s+al\b\.?(?:,?\s{_YEAR})?|and\s(?:colleagues|co-?workers)\b)"
    rf"|(?P<year>{_YEAR}|n\.d\.|in\spress|forthcoming)(?=[,;:)\]]))"
)
_PARTICLE = r"(?:\b(?:[Vv][ao]n|[Dd]e[rnl]?|[Dd][aiu]|[Ll][ae]|dos|ten|ter|El|Al)\s){0,2}"
_SURNAME = rf"{_PARTICLE}(?<![\w-])\p{{Lu}}[\p{{L}}'’-]{{0,30}}\p{{Ll}}"
# Matched backwards, from the year or the "et al."
_AUTHORS = regex.compile(
    rf"(?r)(?P<more>(?:{_SURNAME},\s){{0,5}}{_SURNAME},?\s(?:and|&)\s)?(?P<last>{_SURNAME}|\b\p{{Lu}}{{2,7}}(?=,)),?\s?"
)
_OPEN_BRACKET = re.compile(r"[(\[][^()\[\]]*\Z")
_DATES = re.compile(
    r"Jan(?:uary)?|Feb(?:ruary)?|March|April|May|June|July|Aug(?:ust)?|(?:Sept|Nov|Dec)(?:ember)?|Oct(?:ober)?|"
    r"Spring|Summer|Autumn|Fall|Winter|Since|Until|From|In|Act"
)
_REPORTS = re.compile(
    r"[^)\]]{0,20}[)\]],?\s(?:\w+ly\s|also\s|ha[sv]e?\s)?"
    r"(?:found|finds?|(?:show|argu|not|suggest|propos|report|describ|claim|observ|examin|develop|introduc)(?:e?[sdn]?))\b"
)
_CLOSES_CLAUSE = re.compile(r"[^()\[\]]{0,200}[)\]]\s?(?:[.,;:]|\Z)")
_AFTER_A_NAME = re.compile(r"(?:[a-z,] |[(;] ?)(?!See|Also)[A-Z]\w+ \Z")  # "in Hurricane Katrina", "(Toy Story"
_BY_NUMBER = re.compile(r"\[\d{1,3}(?:[,;–-] ?\d{1,3}){0,20}\]|\[(?:citation needed|edit|note \d+)\]")


def raised_numbers(text: str) -> Iterator[TextEdit]:
    """Those of "diabetes²,³", but not "km²", "R²", "Ca²⁺" or "¹³C"."""
    for match in () if text.isascii() else _RAISED.finditer(text):
        before = text[max(0, match.start() - 8) : match.start()]
        if _CITES.search(before) and not _TAKES_POWERS.search(before):
            yield TextEdit(*match.span(), GAP)


def flattened_numbers(text: str) -> Iterator[TextEdit]:
    """Those of "melanoma3" and "inhibitors1,2". Unlike a name's, they follow common words, and count upwards."""
    numbered = []
    for match in _FLATTENED.finditer(text):
        if word := _LAST_WORD.search(text, max(0, match.start() - 40), match.start()):
            numbered.append((word[1].lower(), match))
    if not numbered:
        return
    uses = Counter((word, match[0]) for word, match in numbered)
    # "claudin1" twice is a name, and so are "user1" and "user2" alone.
    distinct_words = {word for word, _ in uses}
    numbered = [(word, match) for word, match in numbered if uses[word, match[0]] == 1]
    firsts = [int(re.split(r"\D", match[0])[0]) for _, match in numbered]
    common = [match for word, match in numbered if len(word) > 3 and word in lexicon()]
    evidence = len(common) + sum(not match[0].isdigit() for match in common)
    rising = sum(0 < second - first < 12 for first, second in pairwise(firsts))
    count = len(numbered)
    if count > 2 and firsts[0] == 1 and rising == count - 1:
        evidence += 1
    if evidence >= min(3, max(2, count)) and len(distinct_words) > 0.6 * count and 2 * rising >= max(1, count - 1):
        yield from (TextEdit(*match.span(), GAP) for word, match in numbered if len(word) > 3 or word in lexicon())


def cited_authors(text: str) -> Iterator[TextEdit]:
    """The names in "(Lee and Kim, 2021)", "Lee et al." and "Lee (2021) found", but not where else they stand."""
    if "[" in text:
        yield from (TextEdit(*match.span()) for match in _BY_NUMBER.finditer(text))
    sure: list[TextEdit] = []
    doubtful: list[TextEdit] = []
    for anchor in _ANCHOR.finditer(text) if has_any(text, "(", "[", " al", "\nal", "and co") else ():
        reach = max(0, anchor.start() - 150)
        authors = _AUTHORS.match(text, reach, anchor.start())
        if authors is None or _DATES.fullmatch(authors["last"]):
            continue
        edit = TextEdit(authors.start("last") if anchor["others"] else authors.start(), anchor.end())
        if anchor["others"]:
            sure.append(edit)
        elif not _AFTER_A_NAME.search(text, reach, authors.start()):
            if anchor[0][0] in "([":
                placed = bool(_REPORTS.match(text, anchor.end()) or text.endswith("According to ", 0, authors.start()))
            elif _OPEN_BRACKET.search(text, reach, authors.start()):
                placed = bool(authors["more"] or _CLOSES_CLAUSE.match(text, anchor.end()))
            else:
                continue
            (sure if placed and not _has_common_word(authors[0]) else doubtful).append(edit)
    yield from sure + doubtful if sure else ()


def _has_common_word(names: str) -> bool:
    """Then they may well be a title or a place: "(Jaws, 1975)", "(Pride and Prejudice, 1813)"."""
    return any(len(name) > 3 and name.lower() in lexicon() for name in regex.findall(r"\p{Lu}\p{L}+", names))
