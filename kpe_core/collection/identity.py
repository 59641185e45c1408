"""Recognize a document again in a later search, where its id, its row and even its abstract may be different."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kpe_core.documents.document import Document
from kpe_core.storage.digests import digest

if TYPE_CHECKING:
    from kpe_core.collection.encoded import EncodedCollection

_HASH_LENGTH = 12
_FEWEST_TITLE_WORDS = 5  # Many works are called "Introduction" or "A case report".
_WORD = re.compile(r"[^\W_]+")
_TEXT, _DOI, _TITLE = "x", "d", "t"


def identity_of(records: Iterable[Document]) -> str:
    """The hashes of a work's texts, DOIs and titles. Each begins with a letter that says which it is."""
    hashes = []
    for record in records:
        title_words = _WORD.findall(record.title.casefold())
        hashes.append(_hashed(_TEXT, record.full_text))
        if record.doi:
            hashes.append(_hashed(_DOI, record.doi.casefold()))
        if len(title_words) >= _FEWEST_TITLE_WORDS:
            hashes.append(_hashed(_TITLE, " ".join(title_words)))
    return " ".join(sorted(set(hashes)))


def _hashed(kind: str, text: str) -> str:
    return kind + digest([text])[:_HASH_LENGTH]


def identities(collection: "EncodedCollection") -> list[str]:
    """One for each document. It reveals nothing of the text."""
    return [identity_of(collection.selection.merged[document.id]) for document in collection.documents]


def matches_by_identity(collection: "EncodedCollection", saved: Iterable[str]) -> dict[str, list[int]]:
    """For each `saved` identity that is found, the numbers of its documents."""
    return matches_among(identities(collection), saved)


def matches_among(present: Sequence[str], saved: Iterable[str]) -> dict[str, list[int]]:
    """For each `saved` identity that is found, its places among those `present`. Only copies of one text are several.

    The text decides first, then the DOI, then the title. A DOI or a title counts only if one document has it, and
    no other identity has that document's text. Nothing joins two different DOIs.
    """
    numbers_of = defaultdict(list)
    for number, identity in enumerate(present):
        for part in identity.split():
            numbers_of[part].append(number)
    wanted = list(dict.fromkeys(saved))
    matches: dict[str, list[int]] = {}
    for kind in (_TEXT, _DOI, _TITLE):
        taken = {number for numbers in matches.values() for number in numbers}
        for identity in wanted:
            if identity in matches:
                continue
            numbers = sorted({number for part in _parts(identity, kind) for number in numbers_of.get(part, ())})
            numbers = [number for number in numbers if not _have_other_dois(identity, present[number])]
            if not numbers or (kind != _TEXT and (len(numbers) > 1 or numbers[0] in taken)):
                continue
            matches[identity] = numbers
    return matches


def numbers_by_identity(collection: "EncodedCollection", saved: Iterable[str]) -> dict[str, int]:
    """For each `saved` identity that is found, the number of its first document."""
    return {identity: numbers[0] for identity, numbers in matches_by_identity(collection, saved).items()}


def _have_other_dois(identity: str, other: str) -> bool:
    dois, other_dois = set(_parts(identity, _DOI)), set(_parts(other, _DOI))
    return bool(dois and other_dois and dois.isdisjoint(other_dois))


def _parts(identity: str, kind: str) -> list[str]:
    return [part for part in identity.split() if part.startswith(kind)]
