"""From what a database says of a record to the fields that all records share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast
from urllib.parse import unquote

from kpe_core.documents.readers.authors import author_from, author_named, authors_in
from kpe_core.documents.readers.databases import CSL_TYPES, STATUSES, plain
from kpe_core.documents.readers.labels import listed
from kpe_core.documents.reference import Author, Reference, Status

# Given a field of ``databases.toml``, it gives the values under each of the field's names in turn.
Lookup = Callable[[str], Iterable[Sequence[object]]]

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_CITATIONS = re.compile(r"^(\d{1,9})(?:\.0)?$|(?:cited by|times cited)\W{0,3}(\d{1,9})", re.IGNORECASE)
_ARXIV = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})"
# For each identifier: its form in a field of its own, its form among other things, and its prefix.
_IDENTIFIERS = {
    "pmid": (r"^(\d{1,9})(?:\.0)?$", r"(?:pubmed(?:\.ncbi\.nlm\.nih\.gov)?/|PMID:? ?|PUBMED )(\d{1,9})", ""),
    "pmcid": (r"^(?:PMC)?(\d{1,9})$", r"(?:\bPMC|pmc/articles/)(\d{1,9})", "PMC"),
    "arxiv": (f"^(?:arXiv:)?{_ARXIV}", rf"arxiv(?:\.org/(?:abs|pdf)/|[:.] ?){_ARXIV}", ""),
    "wos": ("", r"\b(?:WOS|ISI):(\w{15})", "WOS:"),
    "scopus": ("", r"\b2-s2\.0-(\d+)", "2-s2.0-"),
    "openalex": ("", r"openalex\.org/W(\d+)", "W"),
    "embase": (r"^L?(\d{6,})$", r"embase\.com/\S*id=L(\d+)", "L"),
    "dimensions": (r"^pub\.(\d+)$", "", "pub."),
    "lens": (r"^(\d{3}(?:-\w{3}){4})$", "", ""),
    "s2": (r"^([0-9a-f]{40})$", "", ""),
}
_LINKED = {name: re.compile(linked, re.IGNORECASE) for name, (_, linked, _) in _IDENTIFIERS.items() if linked}
_STATUS_OF_TITLE: tuple[tuple[Status, re.Pattern[str]], ...] = tuple(
    (cast(Status, status), re.compile(rf"\W{{0,2}}(?:{pattern})", re.IGNORECASE))
    for status, pattern in (
        ("retraction", r"(?:notice|statement) of retraction|retraction (?:note|notice|statement)\b"),
        ("retraction", r"retraction(?: to\b|\s*[:.(\[\]]|$| (?:of|for)\s*[:\"“‘'])"),
        ("retracted", r"(?:retracted|withdrawn)(?: article| chapter)?\s*[:\])]|.*\(retracted article\b"),
        ("erratum", r"(?:errat(?:um|a)|corrigend(?:um|a))(?: (?:to|for|on|in)\b|\s*[^\w\s]|$)"),
        ("erratum", r"(?:author|publisher)(?:['’]s)? correction\b|.*\(vol \d+, (?:pg )?\w+, \d{4}\)$"),
        ("erratum", r"correction(?: to)?(?:\s*:|\.?$)|correction (?:to|for) [\"“‘']|correction for \S+ et al"),
    )
)
_ABOUT_A_RETRACTION = re.compile(r"\b(?:retracted|withdrawn|retraction)\b", re.IGNORECASE)
_ABOUT_A_PAPER = re.compile(r"\b(?:this|the above|the following) (?:article|paper|chapter|manuscript)\b", re.IGNORECASE)
_NO_ABSTRACT = re.compile(
    r"\W*(?:no abstracts?(?: (?:is|was))?(?: (?:available|provided|found|given))?|without abstract|"
    r"(?:an |the )?abstract(?: is)? (?:not available|unavailable|not provided|missing)|"
    r"this (?:article|paper|record) (?:has no|does not have an) abstract)(?: for this \w+)?\W*",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"[\W_]*(?:(?i:n[./]?a|nan|none|not available|not applicable|unavailable|abstract)|NULL)?[\W_]*")
_TRANSLATION = re.compile(r"(?<=\S)(;?) \[([^\[\]]{4,})\]\s*$")
_LONGEST_SHORT_FIELD = 2_000


def one_line(value: object) -> str:
    """A value as text without line ends. An empty cell of pandas is none."""
    return "" if value is None or value != value else " ".join(str(value).split())


def values_of(lookup: Lookup, field: str) -> list[str]:
    """The values under the first of the field's names that has any."""
    for values in lookup(field):
        if texts := [text for value in values if (text := one_line(value))]:
            return texts
    return []


def first_of(lookup: Lookup, field: str) -> str:
    """The field's first value."""
    return "".join(values_of(lookup, field)[:1])


def every_value(lookup: Lookup, field: str) -> Iterator[str]:
    """The beginning of each value under each of the field's names."""
    return (one_line(value)[:_LONGEST_SHORT_FIELD] for values in lookup(field) for value in values)


def year_in(values: Iterable[object]) -> int | None:
    """The first year among dates of any form."""
    return next((int(year[0]) for value in values if (year := _YEAR.search(str(value)[:200]))), None)


def doi_in(values: Iterable[object]) -> str:
    """The first DOI, bare or in an address."""
    for value in values:
        text = str(value)[:_LONGEST_SHORT_FIELD]
        is_address = text.startswith("http")
        # Another site's address may go on after the DOI, with "/full" or the like.
        if text.endswith("[pii]") or (is_address and "doi.org" not in text):
            continue
        if doi := _DOI.search(unquote(text) if is_address else text):
            return doi[0]
    return ""


def is_nothing(value: object) -> bool:
    """Whether a cell is empty, or says that it is ("NA")."""
    text = one_line(value)
    return len(text) < 30 and bool(_NOTHING.fullmatch(text))


def is_placeholder(abstract: str, *, has_title: bool) -> bool:
    """Whether it only says that there is no abstract. Without a title beside it, "None" may be someone's answer."""
    if not abstract.strip() or len(abstract) > 100:
        return False
    return bool(_NO_ABSTRACT.fullmatch(abstract)) or (has_title and is_nothing(abstract))


def without_translation(title: str, language: str) -> str:
    """Scopus puts the original title after the English one: "Tides; [Las mareas]". It once wrote no semicolon."""
    translation = _TRANSLATION.search(title) if title.endswith("]") and len(title) < _LONGEST_SHORT_FIELD else None
    if not translation:
        return title
    is_foreign = language.lower() not in ("", "english", "eng", "en") and len(translation[2].split()) > 2
    return title[: translation.start()] if translation[1] or is_foreign else title


def status_of(title: str, abstract: str, status: Status) -> Status:
    """The `status` that the database gave, or else the one that the title shows."""
    title = title.strip()[:_LONGEST_SHORT_FIELD]
    status = status or next((shown for shown, pattern in _STATUS_OF_TITLE if pattern.match(title)), "")
    # Some publishers put the notice in the place of the paper's abstract.
    if status == "retracted" and _ABOUT_A_RETRACTION.search(abstract[:300]) and _ABOUT_A_PAPER.search(abstract[:300]):
        return "retraction"
    return status


def terms_of(lookup: Lookup, field: str, *, commas_separate: bool = False) -> tuple[str, ...]:
    """Keywords, each once. A star marks a major topic."""
    split = listed if commas_separate else re.compile("[;；|]" if field == "index_terms" else "[;；]").split
    terms = (term.strip().lstrip("*") for value in values_of(lookup, field) for term in split(value))
    return tuple(dict.fromkeys(filter(None, terms)))


def reference_of(lookup: Lookup, *, usual_type: str = "", family_first: bool = False) -> Reference:
    """The fields that do not depend on which columns are read as the title, the text and the labels."""
    types = [[plain(part) for part in value.split(";")] for value in every_value(lookup, "type")]
    statuses = [STATUSES[part] for parts in types for part in parts if part in STATUSES]
    if not any(values_of(lookup, field) for field in ("journal", "doi", "pmid")):
        statuses.clear()  # In a table of complaints, the type "Correction" is no erratum.
    if first_of(lookup, "retracted").lower() in ("true", "yes", "1"):
        statuses.append("retracted")
    journal = first_of(lookup, "journal")
    counts = (count for value in every_value(lookup, "citations") if (count := _CITATIONS.search(value)))
    return Reference(
        authors=tuple(_authors(lookup, family_first)),
        type=_exact_csl_type(lookup) or _csl_type(types, usual_type, has_journal=bool(journal)),
        journal=journal,
        volume=first_of(lookup, "volume"),
        issue=first_of(lookup, "issue"),
        pages=re.sub(r" ?(?:--|[-–]) ?", "-", _pages(lookup)),
        identifiers=_identifiers(lookup),
        index_terms=terms_of(lookup, "index_terms"),
        citations=next((int(count[1] or count[2]) for count in counts), None),
        status=cast(Status, "".join(statuses[:1])),
    )


def _pages(lookup: Lookup) -> str:
    ends = first_of(lookup, "first_page"), first_of(lookup, "last_page")
    return first_of(lookup, "pages") or (ends[0] if "-" in ends[0] else "-".join(filter(None, ends)))


def _exact_csl_type(lookup: Lookup) -> str:
    """To CSL an "article" is a preprint, but beside a journal's type it is only that type again."""
    name = first_of(lookup, "csl_type")
    if name == "article" and {"JOUR", "article"} & set(values_of(lookup, "type")) and first_of(lookup, "journal"):
        return ""
    return name if name in CSL_TYPES.values() else ""


def _csl_type(types: list[list[str]], usual_type: str, *, has_journal: bool) -> str:
    """The first type that says something. "Article; Book Chapter" is a chapter.

    A record that names a journal and no type is an article, as reference managers take it.
    """
    is_generic = False
    for parts in types:
        known = [CSL_TYPES[part] for part in parts if part in CSL_TYPES]
        if known and known[0] != "document":
            return "chapter" if "chapter" in known else known[0]
        is_generic = is_generic or bool(known)
    if has_journal and not usual_type:
        return "document" if is_generic else "article-journal"
    return usual_type


def _authors(lookup: Lookup, family_first: bool) -> list[Author]:
    authors: list[Author] = []
    for field in ("authors", "author_list"):
        for values in lookup(field):
            if authors:
                break
            if field == "author_list" and len(values) == 1 and isinstance(values[0], str):
                authors = authors_in(values[0], family_first=family_first)
            else:
                authors = [author for value in values for author in _authors_in(value) if author]
    names = (name.strip() for value in values_of(lookup, "organizations") for name in value.split(";"))
    return authors + [Author(organization=name) for name in names if name]


def _authors_in(value: object) -> Sequence[Author | None]:
    if isinstance(value, Author):
        return [value]
    if isinstance(value, dict):
        return [author_from(value)]
    if not isinstance(value, str):
        return []
    return [author_named(name.strip()) for name in re.split("[;；]", value)]


def _identifiers(lookup: Lookup) -> dict[str, str]:
    links = " ".join([*every_value(lookup, "links"), *every_value(lookup, "doi")])
    identifiers = {}
    for name, (alone, _, prefix) in _IDENTIFIERS.items():
        match = re.search(alone, first_of(lookup, name)) if alone else None
        if not match and links and name in _LINKED:
            match = _LINKED[name].search(links)
        if match:
            identifiers[name] = prefix + match[1]
    return identifiers
