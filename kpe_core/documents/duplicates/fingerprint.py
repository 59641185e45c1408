"""The little that is kept of a record to recognize its copies, and the keys by which they are looked up."""

import hashlib
import re
from typing import NamedTuple

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.normalization import letters, normalized_doi, words
from kpe_core.documents.duplicates.report import RecordLabel
from kpe_core.documents.duplicates.titles import main_title, title_words
from kpe_core.documents.reference import Author, Reference

_OPENING_CHARACTERS = 600
_LONGEST_ABSTRACT = 10_000
_LONGEST_FIELD = 300
_KEY_LETTERS = 20
_AUTHORS_KEPT = 3
# Two people can give the same short answer. This is about ten words, in bytes so that Chinese needs fewer letters.
_SHORTEST_COPIED_TEXT = 50
_ARXIV_DOI = "10.48550/arxiv."
_PARTICLES = frozenset("al da das de del della den der di do dos du el la le ten ter van von".split())  # noqa: SIM905
_NUMBER = re.compile(r"\d+")


class RecordFingerprint(NamedTuple):
    """A record's normalized fields. Each of `authors` is the words of a family name.

    `opening` is the start of the abstract, and `text_hash` is of the title and the whole text, unless they are short.
    """

    id: str
    shown_title: str
    shown_author: str
    shown_journal: str
    source: str
    doi: str
    identifiers: dict[str, str]
    title: list[str]
    main_title: str
    year: int | None
    authors: list[list[str]]
    given_names: list[str]
    opening: str
    is_long: bool
    text_hash: str
    type: str
    journal: str
    volume: str
    issue: str
    first_page: str
    is_notice: bool

    @property
    def label(self) -> RecordLabel:
        """The record as the user is shown it."""
        return RecordLabel(
            self.id, self.shown_title, self.shown_author, self.year, self.shown_journal, self.doi, self.source
        )


def fingerprint_of(document: Document) -> RecordFingerprint:
    """The fingerprint of any document, with or without bibliographic fields."""
    reference = document.reference or Reference()
    doi = normalized_doi(document.doi)
    identifiers = {kind: value.casefold() for kind, value in reference.identifiers.items() if value}
    if doi.startswith(_ARXIV_DOI):  # It names the preprint, and so does not contradict a journal's DOI.
        identifiers.setdefault("arxiv", doi.removeprefix(_ARXIV_DOI))
        doi = ""
    people = [author for author in reference.authors if author.family][:_AUTHORS_KEPT]
    return RecordFingerprint(
        id=document.id,
        shown_author=str(reference.authors[0])[:_LONGEST_FIELD] if reference.authors else "",
        shown_journal=f"{reference.journal} {reference.volume}".strip()[:_LONGEST_FIELD],
        shown_title=" ".join((document.title or document.text)[:_LONGEST_FIELD].split()),
        source=reference.source_file,
        doi=doi,
        identifiers=identifiers,
        title=title_words(document.title),
        main_title="".join(title_words(main_title(document.title))),
        year=document.year,
        authors=[name for author in people if (name := _family_name(author))],
        given_names=words(people[0].given[:_LONGEST_FIELD]) if people else [],
        opening=letters(document.text[:_OPENING_CHARACTERS]),
        is_long=len(document.text) > _LONGEST_ABSTRACT,
        text_hash=_text_hash(document),
        type=reference.type,
        journal=letters(reference.journal[:_LONGEST_FIELD].partition("(")[0]).removeprefix("the"),
        volume=_first_number(reference.volume),
        issue=_first_number(reference.issue),
        first_page=_first_number(reference.pages),
        is_notice=reference.is_notice,
    )


def blocking_keys(record: RecordFingerprint) -> list[str]:
    """Two records are compared only if they share one of these.

    Each common key also occurs joined to another field, so that a copy is found among thousands of editorials.
    """
    keys = [f"{kind} {value}" for kind, value in record.identifiers.items()]
    title = "".join(record.title)
    if record.doi:
        keys += [f"doi {record.doi}", f"doi {record.doi} {title}"]
    if record.text_hash:
        keys.append(f"text {record.text_hash}")
    if title:
        keys += [f"title {title}", f"title {record.main_title}"]
    if title and record.opening:
        keys.append(f"opening {record.opening[: 4 * _KEY_LETTERS]}")
    if title and record.authors:
        author = record.authors[0][-1]
        keys += [f"start {author} {title[:_KEY_LETTERS]}", f"end {author} {title[-_KEY_LETTERS:]}"]
        keys.append(f"place {author} {title} {record.year} {record.volume} {record.first_page}")
    return list(dict.fromkeys(keys))


def _family_name(author: Author) -> list[str]:
    name = words(author.family[:_LONGEST_FIELD])
    return [word for word in name if word not in _PARTICLES] or name


def _text_hash(document: Document) -> str:
    text = " ".join(document.full_text.casefold().split()).encode(errors="replace")
    return hashlib.sha256(text).hexdigest()[:32] if len(text) >= _SHORTEST_COPIED_TEXT else ""


def _first_number(text: str) -> str:
    number = _NUMBER.search(text[:_LONGEST_FIELD])
    return number[0].lstrip("0") if number else ""
