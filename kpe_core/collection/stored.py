"""A collection's encodings as JSON, from which its map is drawn again with no model."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.collection.encoded import Encodings
from kpe_core.collection.listing import Listing, Spans
from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.storage.digests import digest
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 2
_LOOK_AHEAD = 25  # Entries, of rows that are no longer read.
_LEAST_SHARE = 0.7  # Of an entry's phrases, that its record must contain.

_Entry = tuple[Listing, Floats]


def stored(encodings: Encodings) -> dict[str, Any]:
    """The encodings, ready for JSON."""
    listings, vectors = zip(*encodings.by_text.values(), strict=True)
    return {
        "format_version": FORMAT_VERSION,
        "model": encodings.model,
        "keys": list(encodings.by_text),
        "listings": list(map(vars, listings)),
        "vectors": base64.b64encode(np.array(vectors, dtype="<f4").tobytes()).decode(),
        "broader": encodings.broader,
        "synonyms": encodings.synonyms,
    }


def restored(content: Mapping[str, Any], records: Sequence[Document], name: str) -> Encodings:
    """The encodings that were `stored`. Format 1 has no keys, and lists the `records` in their order."""
    check_version(content["format_version"], FORMAT_VERSION, name)
    listings = [Listing(**listing) for listing in content["listings"]]
    vectors = np.frombuffer(base64.b64decode(content["vectors"]), "<f4").reshape(len(listings), -1)
    entries = list(zip(listings, vectors, strict=True))
    if "keys" in content:
        by_text = dict(zip(content["keys"], entries, strict=True))
        return Encodings(content["model"], by_text, content.get("broader"), content.get("synonyms"))
    if content["texts"] == digest([record.full_text for record in records]):
        return Encodings(content["model"], dict(zip(map(text_key, records), entries, strict=True)))
    return Encodings(content["model"], dict(_realigned(entries, records)))


def _realigned(entries: Sequence[_Entry], records: Sequence[Document]) -> Iterator[tuple[str, _Entry]]:
    """The records are now read differently, with a title more or a row fewer. Each finds its entry by its phrases."""
    start = 0
    for record in records:
        text = " ".join(record.full_text.casefold().split())
        shares = [_share_in(text, listing) for listing, _ in entries[start : start + _LOOK_AHEAD]]
        if max(shares, default=0) >= _LEAST_SHARE:
            start += shares.index(max(shares)) + 1
            listing, vector = entries[start - 1]
            for version in (record, replace(record, title="")):
                phrases: dict[str, Spans] = {phrase: _spans_of(phrase, version.full_text) for phrase in listing.phrases}
                yield text_key(version), (replace(listing, phrases=phrases), vector)


def _share_in(text: str, listing: Listing) -> float:
    return sum(phrase.casefold() in text for phrase in listing.phrases) / max(1, len(listing.phrases))


def _spans_of(phrase: str, text: str) -> list[tuple[int, int]]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return [match.span() for match in re.finditer(words, text, re.IGNORECASE)]
