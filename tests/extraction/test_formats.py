"""What is only guessed, and what is only a copy, is marked in every format."""

import csv
import io

import pytest

from kpe_core.documents.document import Document
from kpe_core.extraction.formats import Output, formatted
from kpe_core.notices import collecting


def phrase(text, term=None, match="label", confidence=1.0):
    vocabulary = term and {"term": term, "match": match, "confidence": confidence, "label": term, "id": None}
    return {"text": text, "score": 1.0, "spans": [[0, 1]], "confidence": None, "vocabulary": vocabulary}


def written(results, *format, **options):
    return b"".join(formatted(results, Output(*format, **options))).decode()


PHRASES = [
    phrase("cordgrass", "Spartina"),
    phrase("marsh grass", "Spartina", "meaning", 0.9),
    phrase("mud", "Clay", "meaning", 0.62),
]
WITH_TERMS = [(Document(id="1", title="A marsh", text="Mud."), {"id": "1", "keyphrases": PHRASES, "warnings": []})]


@pytest.mark.parametrize("format", ["ris", "bibtex"])
def test_a_guessed_term_is_no_keyword(format):
    with collecting() as notices:
        record = written(WITH_TERMS, format, vocabulary=True)
    assert "Spartina" in record
    assert "Clay" not in record
    assert "guessed by meaning are not written as keywords: 1." in notices[0].message


def test_a_guessed_term_has_a_column_of_its_own():
    (row,) = csv.DictReader(io.StringIO(written(WITH_TERMS, "csv", wide=True, vocabulary=True)))
    assert (row["terms"], row["guessed terms"]) == ("Spartina", "Clay (62%)")
