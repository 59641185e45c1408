"""Lists of terms and vocabularies, as people save them."""

import gzip
import io

import openpyxl
import pytest

from kpe_core import KpeError
from kpe_core.documents.readers.files import File, on_disk
from kpe_core.documents.readers.term_tables import read_terms
from kpe_core.documents.readers.vocabularies import read_vocabulary

TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/all> a skos:ConceptScheme ; skos:prefLabel "All" .
<http://example.org/1> skos:prefLabel "Reef"@en-GB, "Riff"@de ; skos:altLabel "atoll"@en, "Atoll-Riff"@de .
<http://example.org/2> skos:prefLabel "Old" ; <http://www.w3.org/2002/07/owl#deprecated> true .
"""
XML = """<?xml version="1.0" encoding="UTF-16"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="http://example.org/1"><skos:prefLabel>Reef</skos:prefLabel>
<skos:hiddenLabel>atoll</skos:hiddenLabel></skos:Concept></rdf:RDF>"""


def file(name, content):
    return File(name, lambda: io.BytesIO(content.encode() if isinstance(content, str) else content))


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "reef\nSea, deep\nNA"),
        ("t.txt", "\ufeff reef \r\n\r\nSea, deep\r\nNA\r\n"),
        ("t.txt", "reef\nSea, deep\nNA".encode("utf-16")),
        ("t.txt", "- reef\n- Sea, deep\n- NA"),
        ("t.txt.gz", gzip.compress(b"reef\nSea, deep\nNA")),
        ("t.csv", 'Term\nreef\n"Sea, deep"\nNA'),
        ("t.csv", "My terms;\ncount;Keyword\n3;reef\n2;Sea, deep\n;\n1;NA"),
        ("t.csv", 'Details,Values\nterm,count\nreef,3\n"Sea, deep",2\nNA,1\nTotal,6'),
        ("t.tsv", "reef\t3\nSea, deep\t2\nNA\t1"),
        ("t.xlsx", workbook(["term", "count"], ["reef", 3], ["Sea, deep", 2], ["NA", 1])),
    ],
    ids=range(10),
)
def test_a_list_of_terms(name, content):
    assert read_terms(file(name, content)) == ["reef", "Sea, deep", "NA"]


def test_a_plain_list_has_no_header():
    assert read_terms(file("t.txt", "name\nsurname")) == ["name", "surname"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.csv", "```csv\natoll,Reef\n```"),
        ("v.txt", "atoll\tReef\nReef\tReef"),
        ("v.csv", "Preferred term;Term\r\nReef;atoll\r\n"),
        ("v.csv", "term,synonyms\nReef,atoll|Reef"),
        ("v.xlsx", workbook(["Entry term", "Descriptor"], ["atoll", "Reef"])),
        ("v.ttl", TURTLE),
        ("v", TURTLE),
        ("v.ttl", TURTLE + '<http://example.org/group> a skos:Collection ; skos:prefLabel "Coasts" .'),
        ("v.txt", "label\treplace by\natoll\tReef\nconclusion\t"),
        ("v.txt", "Reef;atoll"),
        ("v.txt", "atoll, Reef => Reef"),
        ("v.csv", "Ours,Theirs\nterm,preferred term\natoll,Reef"),
        ("v.rdf", XML.encode("utf-16")),
    ],
    ids=range(13),
)
def test_a_vocabulary(name, content):
    labels = [label for label in read_vocabulary(file(name, content)) if label.language != "de"]
    assert {label[:2] for label in labels} == {("Reef", "Reef"), ("atoll", "Reef")}


def test_broader_links_are_kept():
    turtle = TURTLE + '<http://example.org/3> skos:prefLabel "Coast" ; skos:narrower <http://example.org/1> .'
    links = {label.preferred: label.broader for label in read_vocabulary(file("v.ttl", turtle))}
    assert links == {"Reef": ("http://example.org/3",), "Coast": ()}
    assert read_vocabulary(file("v.csv", "term,broader\nReef,Coast|Sea"))[0].broader == ("Coast", "Sea")


@pytest.mark.parametrize(
    ("read", "name", "content", "cause"),
    [
        (read_terms, "t.txt", " \n", "no term"),
        (read_terms, "t.csv", "reef,sea\nkelp,alga", "several columns"),
        (read_terms, "t.pdf", "%PDF-1.7", "not a list of terms"),
        (read_vocabulary, "v.csv", "a,b,c\nd,e,f", "more than two columns"),
        (read_vocabulary, "v.csv", 'term,preferred\n"a,b\nc,d', "quotes"),
        (read_vocabulary, "v.ttl", TURTLE[:-9], "not valid Turtle"),
        (read_vocabulary, "v.ttl", TURTLE.partition("\n")[0], "no skos:prefLabel"),
        (read_vocabulary, "v.csv", "term,target\natoll,Reef", 'column "target"'),
        (read_vocabulary, "v.txt", "reef, atoll, cay\nmud, silt", "semicolons"),
        (read_vocabulary, "v.jsonld", "{}", "JSON"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_file_and_the_cause(read, name, content, cause):
    with pytest.raises(KpeError, match=f"^{name}: .*{cause}"):
        read(file(name, content))


def test_physh(kpe_data):
    labels = read_vocabulary(on_disk(kpe_data / "sources/vocabularies/physh_skos_compat.ttl"))
    assert len({label.id for label in labels}) > 3_500
    assert any(label.preferred == "Superconductivity" and label.id.startswith("https://doi.org/") for label in labels)
