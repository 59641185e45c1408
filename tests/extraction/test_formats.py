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


COPIES = [
    (Document(id="a", title="Mud", text=""), {"id": "a", "keyphrases": [phrase("mud")], "warnings": []}),
    (Document(id="b", title="Mud", text=""), {"id": "b", "keyphrases": [], "warnings": [], "duplicate_of": "a"}),
]


@pytest.mark.parametrize(
    ("format", "mark"),
    [
        ("table", "b (duplicate of a)"),
        ("json", '"duplicate_of": "a"'),
        ("jsonl", '"duplicate_of": "a"'),
        ("ris", "N1  - duplicate_of: a\n"),
        ("bibtex", "duplicate_of = {a}"),
    ],
)
def test_a_copy_is_marked(format, mark):
    assert written(COPIES, format).count(mark) == written(COPIES, format).count("duplicate") == 1


@pytest.mark.parametrize("wide", [False, True])
def test_a_copy_is_marked_in_a_table(wide):
    rows = csv.DictReader(io.StringIO(written(COPIES, "csv", wide=wide)))
    assert [(row["id"], row["duplicate_of"]) for row in rows] == [("a", ""), ("b", "a")]


def test_sections_follow_the_whole_document():
    sections = [{"heading": "Methods", "start": 0, "end": 4, "keyphrases": [phrase("core"), phrase("sieve")]}]
    results = [(COPIES[0][0], {**COPIES[0][1], "sections": sections})]
    rows = csv.DictReader(io.StringIO(written(results, "csv", sections=True)))
    assert [(row["text"], row["section"]) for row in rows] == [("mud", ""), ("core", "Methods"), ("sieve", "Methods")]
    (row,) = csv.DictReader(io.StringIO(written(results, "csv", wide=True, sections=True)))
    assert (row["keyphrases"], row["keyphrases by section"]) == ("mud", "Methods: core; sieve")
    assert written(results, "table").split() == [
        *("a", "1", "mud", "1.000"),
        *("Methods", "1", "core", "1.000", "2", "sieve", "1.000"),
    ]
