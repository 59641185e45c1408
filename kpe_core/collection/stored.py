"""A collection's encodings as JSON, from which its map is drawn again with no model."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kpe_core.collection.encoded import Encodings
from kpe_core.collection.listing import Listing
from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 2


def stored(encodings: Encodings) -> dict[str, Any]:
    """The encodings, ready for JSON."""
    listings, vectors = zip(*encodings.by_text.values(), strict=True)
    return {
        "format_version": FORMAT_VERSION,
        "model": encodings.model,
        "keys": list(encodings.by_text),
        "listings": list(map(vars, listings)),
        "vectors": base64.b64encode(np.array(vectors, dtype="<f4").tobytes()).decode(),
    }


def restored(content: Mapping[str, Any], records: Sequence[Document], name: str) -> Encodings:
    """The encodings that were `stored`. Format 1 has no keys, and lists the `records` in their order."""
    check_version(content["format_version"], FORMAT_VERSION, name)
    listings = [Listing(**listing) for listing in content["listings"]]
    vectors = np.frombuffer(base64.b64decode(content["vectors"]), "<f4").reshape(len(listings), -1)
    if "keys" not in content and content["texts"] != digest([record.full_text for record in records]):
        raise KpeError(f"{name} is no longer read as it was when this was made. Make it again.")
    keys = content.get("keys") or map(text_key, records)
    return Encodings(content["model"], dict(zip(keys, zip(listings, vectors, strict=True), strict=True)))
