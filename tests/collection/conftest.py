"""A collection with planted subjects, phrases, years and groups, for which no model extracts or encodes anything."""

import numpy as np
import pytest

from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.encoded import Encodings
from kpe_core.collection.listing import Listing
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document, Origin

# Each subject's number of documents, and the phrases of its even and of its odd ones.
SUBJECTS = {
    "reefs": (60, ["coral reefs", "bleaching", "reef"], ["Coral reef", "overfishing"]),
    "banks": (45, ["central bank", "inflation"], ["central banks", "interest rates"]),
    "stars": (30, ["neutron stars", "gravitational waves"], ["neutron star", "GW"]),
    "bread": (15, ["sourdough", "yeast"], ["sourdough", "gluten"]),
}
WIDTH = 24


def planted_rows():
    """(document, listing, vector). Only "stars" is recent, and only "banks" is mostly from the north."""
    random = np.random.default_rng(0)
    for axis, (subject, (size, *lists)) in enumerate(SUBJECTS.items()):
        for number in range(size):
            phrases = [*lists[number % 2], "case study"]
            jargon = " ".join(f"{subject}{word}" for word in random.integers(25, size=25))
            text = f"Report on {' and '.join(phrases)}: {jargon}."
            year = 2022 + number % 2 if subject == "stars" else 2015 + number % 8
            columns = {"subject": subject, "place": "North" if subject == "banks" or number % 5 == 0 else "South"}
            cells = {"No.": (id := f"{subject}-{number}"), "text": text, "Theme": "mine", **columns}
            document = Document(id=id, text=text, year=year, columns=columns, origin=Origin(cells, "No."))
            spans = {phrase: [[text.index(phrase), text.index(phrase) + len(phrase)]] for phrase in phrases}
            defined = {"GW": "gravitational waves"} if subject == "stars" and number % 2 == 0 else {}
            vector = np.eye(WIDTH)[axis] + 0.4 * np.eye(WIDTH)[8 + number % 2] + random.normal(scale=0.12, size=WIDTH)
            yield document, Listing(spans, defined), vector


@pytest.fixture(scope="session")
def rows():
    return list(planted_rows())


@pytest.fixture(scope="session")
def mapped():
    """mapped(rows, themes, edits) -> the map of rows such as the planted ones."""

    def map_rows(rows, themes=None, edits=None, **options):
        known = Encodings("nobody", {text_key(document): (listing, vector) for document, listing, vector in rows})
        request = MapRequest(themes=themes, edits=edits or SavedEdits(), **options)
        return map_collection(request, CollectionSource([document for document, _, _ in rows], "Planted"), known=known)

    return map_rows


@pytest.fixture(scope="session")
def planted(rows, mapped):
    """Its themes 1 to 4 are reefs, banks, stars and bread."""
    return mapped(rows)
