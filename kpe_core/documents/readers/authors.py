"""Authors' names, in each of the forms that the databases write them."""

import re
from collections.abc import Iterable, Mapping

from kpe_core.documents.reference import Author

_PARTICLES = "van von der den de del della dela di da das dos do du la le ter ten te op het zu zur al el bin ibn"
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|2nd|3rd)\.?")
_INITIALS = re.compile(r"(?:[^\W\d_]\.-?)+[^\W\d_]?|[^\W\d_](?:-?[^\W\d_]){0,2}\.?|[B-DF-HJ-NP-TV-XZ]{4}")
# In capitals, these would pass for three initials.
_SHORT_GIVEN_NAME = re.compile(
    r"ADA|ALI|AMY|ANA|ANN|BEN|EVA|IAN|IDA|INA|JAN|JOE|JUN|KAI|KIM|LEA|LEI|LEO|LUZ|MAX|MEI|MIA|PIA|ROY|TIM|TOM|WEI|YAN|ZOE"
)
_ORGANIZATION = re.compile(
    r"\b(?:organi[sz]ation|group|consortium|committee|collaborat(?:ion|ive|ors)|investigators|association|society|"
    r"institutes?|university|college|council|commission|agency|administration|authority|department|ministry|office|"
    r"cent(?:er|re)s?|network|team|project|program(?:me)?|foundation|academy|alliance|initiative|panel|board|force|"
    r"federation|union|nations|service|laboratory|survey|world bank|inc|ltd|gmbh|corporation|of|for)\b"
    r"|大学|学院|研究所|研究院|委员会|课题组|协会|学会|中心",
    re.IGNORECASE,
)
# Scopus's number for an author, and what stands for no name or for more names.
_NO_NAME = re.compile(r"\(\d+\)|\[(?:no author[^\]]*|anonymous)\]|\bet al\b\.?|…|\.\.\.|^others$", re.IGNORECASE)
_FAMILY_KEYS = ("dropping-particle", "non-dropping-particle", "family", "lastname", "last", "surname")
_GIVEN_KEYS = ("given", "forename", "firstname", "first", "given-names")
_ORGANIZATION_KEYS = ("literal", "collectivename", "collab")
_LONGEST_NAME = 300


def puts_family_first(cells: Iterable[object]) -> bool:
    """Whether the commas in a column of authors follow family names more often than they part two authors."""
    balance = 0
    for cell in cells:
        if isinstance(cell, str) and "," in cell:
            if re.search("[;；|]", cell) or len(cell.partition(",")[0].split()) == 1:
                balance += 1
            elif cell.partition(" and ")[0].count(",") > 1:
                balance -= 1
    return balance > 0


def authors_in(cell: str, *, family_first: bool = False) -> list[Author]:
    """The authors of a cell that names them all.

    Only its column can show that "García Márquez, Gabriel José" has the `family_first`, unlike "Ana Ruiz, Bo Chen".
    """
    cell = _NO_NAME.sub("", cell).strip()
    names = re.split(r"[;；|\n]", cell)
    if len(names) == 1 and not _ORGANIZATION.search(cell):
        names = re.split(r",? (?:and|&) ", cell)
        among_others = len(names) > 1
        names = [name for part in names for name in _split_at_commas(part, among_others, family_first)]
    elif len(names) == 1 and "," in cell and not _ORGANIZATION.search(cell.partition(",")[0]):
        names = _split_at_commas(cell.rstrip("."))  # People, and a study group among them.
    return [author for name in names if (author := author_named(name.strip(" ,")))]


def _split_at_commas(text: str, among_others: bool = False, family_first: bool = False) -> list[str]:
    """A comma parts two authors ("Ruiz A, Chen B"), or one author's family name from the rest ("Ruiz, Ana")."""
    names: list[str] = []
    for part in filter(None, map(str.strip, re.split("[,，、]", text))):
        is_short = _SUFFIX.fullmatch(part) or all(map(_are_initials, part.split()))
        if names and (is_short or (" " not in names[-1] and not _is_ideographic(part))):
            names[-1] += f", {part}"
        else:
            names.append(part)
    if len(names) == 2 and "," not in "".join(names):
        first, second = names[0].split(), names[1].split()
        is_whole_name = any(map(_are_initials, first)) or _is_ideographic(names[0])
        is_given_name = len(second) == 1 or _are_initials(second[-1]) or first[0].lower() in _PARTICLES.split()
        is_given_name = is_given_name and not (among_others and len(second) > 1 and first[0].istitle())
        if (is_given_name or family_first) and not is_whole_name:
            return [", ".join(names)]
    return names


def author_named(name: str) -> Author | None:
    """The one author that `name` names. A comma at its end marks an organization, as in EndNote."""
    name = " ".join(_NO_NAME.sub("", name[:_LONGEST_NAME]).split())
    if not any(map(str.isalpha, name)) or name in ("NA", "N/A", "nan"):
        return None
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffix = next((part for part in parts[1:] if _SUFFIX.fullmatch(part) and (parts[2:] or "r" in part)), "")
    parts = [part for part in parts if part != suffix]
    is_inverted = len(parts) > 1 and not _ORGANIZATION.search(" ".join(parts[0].split()[1:] + parts[1:]))
    if name.endswith(",") or (_ORGANIZATION.search(name) and not is_inverted and not _has_initials_last(name)):
        return Author(organization=name.strip(", "))
    if len(parts) > 1 or (suffix and name.count(",") > 1):
        return _person(parts[0], " ".join(parts[1:]), suffix)
    words = parts[0].split()
    if len(words) > 2 and (suffixes := [word for word in words[1:] if _SUFFIX.fullmatch(word)]):
        suffix = suffixes[-1]
        words.remove(suffix)
    if len(words) == 1:
        return Author(organization=name) if name.isupper() else Author(family=words[0], suffix=suffix)
    if _are_initials(words[-1]) and not (_are_initials(words[0]) and "." in words[0]):
        start = next(index for index in range(1, len(words)) if all(map(_are_initials, words[index:])))
        return _person(" ".join(words[:start]), " ".join(words[start:]), suffix)
    particles = [index for index in range(1, len(words) - 1) if words[index].lower() in _PARTICLES.split()]
    start = min(particles, default=len(words) - 1)
    return _person(" ".join(words[start:]), " ".join(words[:start]), suffix)


def author_from(parts: Mapping[str, object]) -> Author | None:
    """The author whose name a JSON object, or an XML element, gives in parts."""
    by_key = {key.lower(): " ".join(value.split()) for key, value in parts.items() if isinstance(value, str)}

    def joined(keys: tuple[str, ...]) -> str:
        return " ".join(by_key[key] for key in keys if by_key.get(key))

    if organization := joined(_ORGANIZATION_KEYS):
        return Author(organization=organization)
    if family := joined(_FAMILY_KEYS):
        return _person(family, joined(_GIVEN_KEYS) or joined(("initials",)), joined(("suffix",)))
    if "sequence" in by_key and by_key.get("name"):  # Crossref gives only an organization a whole name.
        return Author(organization=by_key["name"])
    return author_named(joined(("name",)) or joined(("fullname",)) or joined(("display_name",)))


def _person(family: str, given: str, suffix: str) -> Author:
    """Initials get their full stops, and a particle that stands after the given name goes back to the family name."""
    words = given.split()
    while len(words) > 1 and words[-1] in _PARTICLES.split():
        family = f"{words.pop()} {family}"
    if len(words) > 1 and not suffix and re.fullmatch(r"[JS]r\.?", words[-1]):
        suffix = words.pop()
    # Where the whole name is in capitals, "ANN" is a name.
    is_in_capitals = family.isupper() and len(given) > 2 and any(vowel in given[:2] for vowel in "AEIOU")
    if not is_in_capitals:
        words = [_with_full_stops(word) for word in words]
    return Author(family=family, given=" ".join(words), suffix=suffix)


def _with_full_stops(word: str) -> str:
    if not _are_initials(word) or _SHORT_GIVEN_NAME.fullmatch(word):
        return word
    return "".join(letter if letter == "-" else f"{letter}." for letter in word.replace(".", ""))


def _are_initials(word: str) -> bool:
    return word.isupper() and bool(_INITIALS.fullmatch(word))


def _has_initials_last(name: str) -> bool:
    """Whether it is such as "Board J", and so a person's."""
    words = name.split()
    return len(words) == 2 and _are_initials(words[1])


def _is_ideographic(name: str) -> bool:
    return "\u4e00" <= name[:1] <= "\u9fff"
