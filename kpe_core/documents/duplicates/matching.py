"""Whether two records describe the same work.

A wrong merge loses a paper, and a missed one only counts it twice. So two records are the same only if something
identifies them and nothing contradicts it. With evidence on both sides they are doubtful, and the user decides.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from kpe_core.documents.duplicates.fingerprint import RecordFingerprint
from kpe_core.documents.duplicates.titles import TitleMatch, compare_titles, is_generic

_SHINGLE = 6  # Letters.
_SAME_ABSTRACT, _OTHER_ABSTRACT = 0.75, 0.35  # The share of the shorter one's shingles that the other has.
_SHORTEST_ABSTRACT = 40  # Bytes.
_SHORTEST_TELLING_TITLE = 25  # Bytes.
_SAME_NAME = 0.8
_IDENTIFIER_NAMES = {"pmid": "PMID", "pmcid": "PMCID", "arxiv": "arXiv id", "wos": "Web of Science id"}
# A citation database can hold one paper twice, under two of its own ids.
_ONE_PER_WORK = ("DOI", "PMID", "PMCID", "arXiv id")

# True if both records have the field and it agrees, False if it conflicts, and None if that cannot be told.
Agreement = bool | None


@dataclass(frozen=True)
class PairVerdict:
    """A `reason` is for the user. With `keeps_apart`, the two are not even merged through a third record."""

    outcome: Literal["same", "doubtful", "different"]
    reason: str = ""
    keeps_apart: bool = False


_DISTINCT = PairVerdict("different", keeps_apart=True)
_UNRELATED = PairVerdict("different")


@dataclass(frozen=True)
class _Evidence:
    title: TitleMatch
    author: Agreement
    abstract: Agreement
    journal: Agreement
    volume: Agreement
    issue: Agreement
    page: Agreement
    years_apart: int | None

    @property
    def same_place(self) -> bool:
        """Whether the same first author has both on the same page of a volume."""
        return bool(self.author and self.volume and self.page) and self.issue is not False


def compare(first: RecordFingerprint, second: RecordFingerprint) -> PairVerdict:
    """The verdict on two records, which does not depend on their order."""
    evidence = _Evidence(
        title=_compared_titles(first, second),
        author=_same_first_author(first, second),
        abstract=_same_abstract(first, second),
        journal=_same_journal(first.journal, second.journal),
        volume=_same_value(first.volume, second.volume),
        issue=_same_value(first.issue, second.issue),
        page=_same_value(first.first_page, second.first_page),
        years_apart=abs(first.year - second.year) if first.year and second.year else None,
    )
    identifiers = _compared_identifiers(first, second)
    if shared := [kind for kind, is_shared in identifiers.items() if is_shared]:
        if identifiers.get("DOI") is False and shared == ["arXiv id"]:
            return PairVerdict("doubtful", "same arXiv id, but different DOIs", keeps_apart=True)
        return _by_identifier(first, second, evidence, shared[0])
    if first.is_notice != second.is_notice or evidence.title in (TitleMatch.OTHER_PART, TitleMatch.RESPONSE):
        return _DISTINCT
    if evidence.title is TitleMatch.MISSING:
        verdict = _by_text(first, second, evidence)
    else:
        verdict = _by_title(first, second, evidence)
    differing = [kind for kind in identifiers if kind in _ONE_PER_WORK]
    if not differing:
        return verdict
    if verdict.outcome in ("same", "doubtful") and evidence.title is TitleMatch.EQUAL and not is_generic(first.title):
        return PairVerdict("doubtful", f"same title, but different {differing[0]}s", keeps_apart=True)
    return _DISTINCT


def _by_identifier(first: RecordFingerprint, second: RecordFingerprint, evidence: _Evidence, kind: str) -> PairVerdict:
    """The chapters of a book, the abstracts of a meeting, and a letter and its reply can all share a DOI."""
    same = PairVerdict("same", f"same {kind}")
    conflicts = [evidence.author, evidence.abstract, evidence.page].count(False)
    if first.is_notice != second.is_notice:
        return PairVerdict(
            "doubtful", f"same {kind}, but only one is an erratum or a retraction notice", keeps_apart=True
        )
    if evidence.title is TitleMatch.EQUAL:
        if conflicts > 1 or (conflicts and is_generic(first.title)):
            return PairVerdict("doubtful", f"same {kind} and title, but other fields differ")
        return same
    if conflicts == 0 and (first.is_notice or evidence.title is TitleMatch.MISSING):
        return same  # Each database words the title of a notice in its own way.
    is_chapter = "chapter" in (first.type, second.type)
    doubt = f"same {kind}, but different titles"
    if evidence.title in (TitleMatch.RESPELLED, TitleMatch.SHORTENED):
        if is_chapter or is_generic(first.title) or is_generic(second.title):
            is_same = not conflicts and (evidence.abstract or evidence.page)
        else:
            is_same = not conflicts or evidence.abstract
        return same if is_same else PairVerdict("doubtful", doubt, keeps_apart=is_chapter)
    if conflicts:
        return _DISTINCT
    if is_chapter or evidence.title in (TitleMatch.OTHER_PART, TitleMatch.RESPONSE):
        return PairVerdict("doubtful", doubt, keeps_apart=True)
    is_reworded = evidence.title is TitleMatch.SIMILAR and (evidence.abstract or evidence.same_place)
    is_translated = evidence.abstract and evidence.author
    return same if is_reworded or is_translated or kind != "DOI" else PairVerdict("doubtful", doubt)


def _by_text(first: RecordFingerprint, second: RecordFingerprint, evidence: _Evidence) -> PairVerdict:
    """Rows without a title are the same only word for word."""
    if _is_same_text(first, second) and evidence.author is not False and not evidence.years_apart:
        return PairVerdict("same", "same text")
    return _UNRELATED


def _by_title(first: RecordFingerprint, second: RecordFingerprint, evidence: _Evidence) -> PairVerdict:
    if evidence.title is TitleMatch.DIFFERENT:
        if evidence.abstract and evidence.same_place:
            return PairVerdict("doubtful", "same abstract, author and page, but different titles")
        return _UNRELATED
    conflict = _conflict(first, second, evidence)
    if is_generic(first.title) or is_generic(second.title):
        return _by_generic_title(evidence, conflict)
    is_equal = evidence.title is TitleMatch.EQUAL
    likeness = "same title" if is_equal else "similar titles"
    is_telling = len("".join(first.title).encode()) >= _SHORTEST_TELLING_TITLE
    is_supported = evidence.author or evidence.abstract
    if conflict:
        is_unopposed = evidence.abstract is not False and evidence.years_apart == 0
        if (is_equal and (is_supported or (is_telling and is_unopposed))) or (evidence.author and evidence.abstract):
            return PairVerdict("doubtful", f"{likeness}, but {conflict}")
        return _UNRELATED
    is_same: Agreement
    if is_equal:
        is_same = is_supported or (is_telling and (evidence.years_apart is not None or _is_same_text(first, second)))
    elif evidence.title is TitleMatch.RESPELLED:
        is_same = evidence.same_place or (evidence.abstract and evidence.author)
    elif evidence.title is TitleMatch.SHORTENED:
        is_same = evidence.same_place or (evidence.abstract and (evidence.author or evidence.years_apart is not None))
    else:
        is_same = evidence.same_place and evidence.abstract
    if is_same:
        return PairVerdict("same", _agreeing(likeness, evidence))
    is_close = evidence.title is not TitleMatch.SIMILAR or (evidence.author and evidence.abstract)
    if (is_equal and is_telling) or (is_supported and is_close):
        return PairVerdict("doubtful", _agreeing(likeness, evidence))
    return _UNRELATED


def _by_generic_title(evidence: _Evidence, conflict: str) -> PairVerdict:
    """An editor writes an "Editorial" for every issue."""
    is_elsewhere = False in (evidence.issue, evidence.page) or bool(evidence.years_apart)
    if evidence.title is not TitleMatch.EQUAL or conflict or (is_elsewhere and not evidence.same_place):
        return _UNRELATED
    if evidence.abstract or evidence.same_place:
        return PairVerdict("same", _agreeing("same title", evidence))
    if evidence.author:
        return PairVerdict("doubtful", "same first author, but a title that many papers have")
    return _UNRELATED


def _conflict(first: RecordFingerprint, second: RecordFingerprint, evidence: _Evidence) -> str:
    """What speaks against a match. The year may be off by one, since a paper appears online before it is printed."""
    if evidence.author is False:
        return "different first authors"
    if evidence.years_apart is not None and evidence.years_apart > 1:
        return "different years"
    if evidence.same_place:
        return ""
    if evidence.abstract is False:
        return "different abstracts"
    if evidence.volume is False:
        return "different volumes"
    if evidence.journal is False and (not evidence.abstract or _same_value(first.type, second.type) is False):
        return "different journals"
    if False in (evidence.issue, evidence.page) and not evidence.abstract:
        return "different issues or pages"
    return ""


def _agreeing(likeness: str, evidence: _Evidence) -> str:
    fields = {"year": evidence.years_apart == 0, "first author": evidence.author, "abstract": evidence.abstract}
    return ", ".join([likeness, *(f"same {name}" for name, agrees in fields.items() if agrees)])


def _is_same_text(first: RecordFingerprint, second: RecordFingerprint) -> bool:
    return bool(first.text_hash) and first.text_hash == second.text_hash


def _compared_titles(first: RecordFingerprint, second: RecordFingerprint) -> TitleMatch:
    """Between two notices, "Erratum" and "Correction" are only two databases' words for the same thing."""
    match = compare_titles(first.title, second.title)
    if match is TitleMatch.RESPONSE and first.is_notice and second.is_notice:
        return TitleMatch.SIMILAR
    return match


def _compared_identifiers(first: RecordFingerprint, second: RecordFingerprint) -> dict[str, bool]:
    """For each kind of identifier that both records have, by its name, whether it is the same."""
    compared = {"DOI": first.doi == second.doi} if first.doi and second.doi else {}
    for kind in sorted(first.identifiers.keys() & second.identifiers.keys()):
        compared[_IDENTIFIER_NAMES.get(kind, f"{kind.title()} id")] = (
            first.identifiers[kind] == second.identifiers[kind]
        )
    return compared


def _same_value(first: str, second: str) -> Agreement:
    return first == second if first and second else None


def _same_journal(first: str, second: str) -> Agreement:
    """An abbreviation's letters occur in the full name, in order."""
    if not first or not second:
        return None
    shorter, longer = sorted([first, second], key=len)
    remaining = iter(longer)
    return all(letter in remaining for letter in shorter.replace("and", ""))


def _same_first_author(first: RecordFingerprint, second: RecordFingerprint) -> Agreement:
    """Databases disagree on where a double name is split, on which is the family name, and on the authors' order."""
    if not first.authors or not second.authors:
        return None
    if _same_name(first.authors[0], second.authors[0]):
        return True
    for one, other in ((first, second), (second, first)):
        if any(_same_name(one.authors[0], name) for name in [other.given_names, *other.authors[1:]]):
            return None
    if "".join(first.authors[0]).isascii() != "".join(second.authors[0]).isascii():
        return None  # One is in another script.
    return False


def _same_name(first: list[str], second: list[str]) -> bool:
    if any(len(word) > 1 and word in second for word in first):
        return True
    shorter, longer = sorted(["".join(first), "".join(second)], key=lambda name: (len(name), name))
    if len(shorter) < 5:  # Wang and Yang are two names.
        return shorter == longer
    return longer.endswith(shorter) or SequenceMatcher(None, shorter, longer).ratio() > _SAME_NAME


def _same_abstract(first: RecordFingerprint, second: RecordFingerprint) -> Agreement:
    """One may be cut off, or have headings or a copyright line. Whole papers must be identical."""
    if not first.opening or not second.opening:
        return None
    if first.is_long and second.is_long:
        return first.text_hash == second.text_hash
    if min(len(first.opening.encode()), len(second.opening.encode())) < _SHORTEST_ABSTRACT:
        return None if first.opening == second.opening else False
    if first.opening == second.opening:
        return True
    shingles, other_shingles = _shingles(first.opening), _shingles(second.opening)
    overlap = len(shingles & other_shingles) / min(len(shingles), len(other_shingles))
    if overlap >= _SAME_ABSTRACT:
        return True
    return False if overlap < _OTHER_ABSTRACT else None


def _shingles(text: str) -> set[str]:
    return {text[start : start + _SHINGLE] for start in range(len(text) - _SHINGLE + 1)}
