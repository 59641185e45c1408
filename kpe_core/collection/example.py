"""The Map page's example: a search whose abstracts are model-written, and whose encodings are shipped."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.collection.sources import CollectionSource
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import read_uploads

if TYPE_CHECKING:
    from kpe_core.collection.encoded import Encodings

TITLE = "Urban heat (model-written example)"
RECORDS = Path(__file__).parent / "example_search" / "urban-heat.csv"
ENCODINGS = RECORDS.with_name("encodings.json.gz")


@cache
def example_source() -> CollectionSource:
    """Its records."""
    reading = read_uploads([(RECORDS.name, RECORDS.read_bytes())], ReadOptions(labelled=False, whole_rows=True))
    return CollectionSource(reading.documents, TITLE, published=True)


@cache
def example_encodings() -> "Encodings":
    """All that its map needs of any model. ``python -m scripts.example_map`` makes them."""
    from kpe_core.collection.stored import restored

    return restored(json.loads(gzip.decompress(ENCODINGS.read_bytes())), (), TITLE)
