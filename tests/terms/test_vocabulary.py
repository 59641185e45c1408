"""Matching to a controlled vocabulary, with the real MiniLM."""

import csv
import io
import json
from pathlib import Path

import pytest

from kpe_core import Extractor, KpeError
from kpe_core.documents.document import Document
from kpe_core.notices import collecting
from kpe_core.terms.vocabulary import vocabulary as module
from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

TABLE = """term,preferred term,id
Tumors,Neoplasms,D1
"Estrogens, Non-Steroidal",,D2
,Physicians,D3
,Renal Failure,D4
,Type 2 Diabetes,D5
PET,Positron-Emission Tomography,D6
,DNA,D7
,Dogs,D8
,=Sums,D9
"""
TEXT = "The tumours. The doctors. The glacier."


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("terms.csv").write_text(TABLE)
    Path("in.txt").write_text(TEXT)
    return "terms.csv"


def test_a_phrase_gets_its_term_and_says_how(table):
    vocabulary = load_vocabulary(table)
    expected = {
        "tumors": ("Neoplasms", "label"),
        "NEOPLASMS": ("Neoplasms", "label"),
        "dna": ("DNA", "label"),
        "PET": ("Positron-Emission Tomography", "label"),
        "tumour": ("Neoplasms", "variant"),
        "nonsteroidal oestrogen": ("Estrogens, Non-Steroidal", "variant"),
        "doctors": ("Physicians", "meaning"),
        "kidney failure": ("Renal Failure", "meaning"),
    }
    matches = {phrase: vocabulary.match(phrase) for phrase in expected}
    assert {phrase: match and (match.term, match.match) for phrase, match in matches.items()} == expected
    assert (matches["tumour"].confidence, matches["tumour"].label, matches["tumour"].id) == (1, "Tumors", "D1")
    assert 0.5 <= matches["doctors"].confidence < 1
    assert [vocabulary.match(phrase) for phrase in ("type 1 diabetes", "cats", "pet", "glacier", "", "☃")] == [None] * 6


THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:1 skos:prefLabel "Personal computers"@en ; skos:altLabel "PC"@en .
:2 skos:prefLabel "Prostate cancer"@en ; skos:altLabel "PC"@en .
:3 skos:prefLabel "bread"@en, "pain"@fr, "Brot"@de .
:4 skos:prefLabel "eelgrass"@en ; skos:altLabel "Zostera marina"@zxx .
:5 skos:prefLabel "Rails (birds)"@en ; skos:broader :8 .
:6 skos:prefLabel "Mercury (planet)"@en .
:7 skos:prefLabel "Mercury (metal)"@en .
:8 skos:prefLabel "Birds"@en .
"""


@pytest.fixture
def thesaurus(tmp_path):
    (path := tmp_path / "thesaurus.ttl").write_text(THESAURUS)
    return load_vocabulary(path)


@pytest.mark.parametrize(
    ("phrase", "text", "language", "term"),
    [
        ("PC", "Prostate cancer is common. Screening finds PC early.", "en", "Prostate cancer"),
        ("mercury", "Mercury is a liquid metal.", "en", "Mercury (metal)"),
        ("rails", "The rails hide.", "en", "Rails (birds)"),
        ("Zostera marina", "Beds of Zostera marina.", "en", "eelgrass"),
        ("Brot", "Das Brot.", "de", "bread"),
        ("pain", "Le pain.", "fr", "bread"),
        ("pain", "The pain.", "en", None),
    ],
)
def test_a_label_is_read_in_the_light_of_its_document(thesaurus, phrase, text, language, term):
    match = thesaurus.match(phrase, Document(text=text, language=language))
    assert (match and match.term) == term


def test_a_shared_label_that_nothing_decides_gets_a_warning_and_no_term(thesaurus):
    with collecting() as notices:
        assert thesaurus.match("PC", Document(text="The PC was found early.")) is None
    assert notices[0].message.startswith('"PC" stands for several terms (Personal computers; Prostate cancer)')


def test_the_stored_index_keeps_broader_links(thesaurus):
    index = type(thesaurus.index).restored(thesaurus.index.stored())
    assert index.broader[index.terms.index("Rails (birds)")] == [index.terms.index("Birds")]


def test_a_vocabulary_is_read_once_and_again_when_it_changes(table, monkeypatch):
    first = load_vocabulary(table).match("doctors")
    with monkeypatch.context() as patch:
        patch.delattr(module, "read_vocabulary")
        assert load_vocabulary(table).match("doctors") == first
    Path(table).write_text(TABLE.replace("Neoplasms", "Growths"))
    assert load_vocabulary(table).match("tumors").term == "Growths"


def test_every_format_of_the_command_has_the_terms(kpe, table):
    def extract(*flags):
        status, out, _ = kpe("extract", "in.txt", "--method", "singlerank", "--vocabulary", table, *flags)
        assert status == 0
        return out

    found = {phrase["text"]: phrase["vocabulary"] for phrase in json.loads(extract("--format", "jsonl"))["keyphrases"]}
    assert found["tumours"] == {"term": "Neoplasms", "match": "variant", "confidence": 1, "label": "Tumors", "id": "D1"}
    assert found["glacier"] is None
    rows = {row["text"]: row for row in csv.DictReader(io.StringIO(extract("--format", "csv")))}
    assert [rows["doctors"][column] for column in ("term", "term_match", "term_id")] == ["Physicians", "meaning", "D3"]
    assert rows["glacier"]["term"] == ""
    (wide,) = csv.DictReader(io.StringIO(extract("--wide")))
    assert wide["terms"] == "Neoplasms" and wide["guessed terms"].startswith("Physicians (")
    assert "→ Neoplasms (by variant)" in extract()
    ris = extract("--format", "ris")
    assert "KW  - Neoplasms" in ris and "Physicians" not in ris
    assert "vocabulary" not in kpe("extract", "in.txt", "--method", "singlerank", "--format", "jsonl")[1]


def test_the_vocabulary_is_never_overwritten_and_a_missing_one_is_named(kpe, table):
    status, _, error = kpe("extract", "in.txt", "--vocabulary", table, "--output", table)
    assert (status, Path(table).read_text()) == (1, TABLE) and "also an input" in error
    status, _, error = kpe("extract", "in.txt", "--vocabulary", "lost.ttl")
    assert status == 1 and "lost.ttl" in error


def test_an_extractor_takes_a_vocabulary(table):
    found = {phrase.text: phrase.vocabulary for phrase in Extractor("singlerank", vocabulary=table).extract(TEXT)}
    assert (found["tumours"].term, found["glacier"]) == ("Neoplasms", None)
    with pytest.raises(KpeError, match="file's path"):
        Extractor("singlerank", vocabulary=["reef"])
