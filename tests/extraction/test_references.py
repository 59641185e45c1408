"""Records that are written for a reference manager come back whole, in the form that Zotero reads."""

import re
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.reference import Author, Reference
from kpe_core.documents.sources import load_corpus, read_uploads
from kpe_core.extraction.bibtex import bibtex_entry
from kpe_core.extraction.ris import ris_record

TABLES = Path(__file__).parent / "tables"
WRITERS = {"out.ris": ris_record, "out.bib": bibtex_entry}
OPTIONS = ReadOptions(labelled=False)


def written(name, write):
    return "".join(write(document, []) for document in load_corpus(TABLES / name, OPTIONS))


def read_again(documents, name):
    content = "".join(WRITERS[name](document, []) for document in documents)
    return read_uploads([(name, content.encode())], OPTIONS).documents


def essentials(document):
    """A line end inside a paragraph counts as a space."""
    paragraphs = [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", document.text)]
    reference = document.reference
    return " ".join(document.title.split()), paragraphs, reference.authors, reference.type, document.year, document.doi


@pytest.mark.parametrize(
    ("name", "in_ris", "in_bibtex"),
    [
        ("scopus-authors.csv", ["Ruiz, Ana M.", "Chen, Bo"], "Ruiz, Ana M. and Chen, Bo"),
        ("publish-or-perish.csv", ["Ruiz, A.", "Chen, B.", "Okoro, C."], "Ruiz, A. and Chen, B. and Okoro, C."),
        (
            "zotero-book-section.json",
            ["van den Berg, Ana", "Food and Agriculture Organization"],
            "van den Berg, Ana and {Food and Agriculture Organization}",
        ),
    ],
)
def test_authors_are_written_family_name_first(name, in_ris, in_bibtex):
    first_record = written(name, ris_record).partition("ER  - ")[0]
    assert re.findall("^AU  - (.*)", first_record, re.MULTILINE) == in_ris
    assert f"author = {{{in_bibtex}}}," in written(name, bibtex_entry)


def test_a_row_keeps_its_type():
    assert re.findall("TY  - (.*)", written("scopus-authors.csv", ris_record)) == ["CONF"]
    assert re.findall("TY  - (.*)", written("zotero-book-section.json", ris_record))[:3] == ["CHAP", "RPRT", "ELEC"]
    entry = written("scopus-authors.csv", bibtex_entry)
    assert entry.startswith("@inproceedings{")
    assert "booktitle = {Proceedings of the Coastal Conference}" in entry


def test_bibtex_is_utf_8_with_only_tex_s_own_characters_escaped():
    entry = written("special-characters.csv", bibtex_entry)
    title = r"[Carbon] burial at pH < 7 and ≥ 5 µm: α-pinene × β-carotene, 5* sites, \textasciitilde{}40\% ± 2"
    assert f"title = {{{title}}}" in entry
    assert r"were ≤ 3 × higher, for x\textasciicircum{}2 | y." in entry
    assert "doi = {10.5555/coast_11}" in entry


def test_a_keyword_with_a_comma_stays_one_tag():
    (document,) = load_corpus(TABLES / "scopus-authors.csv", OPTIONS)
    (keywords,) = re.findall("keywords = {(.*)}", bibtex_entry(document, ["1,25-diol", "Tidal Marsh"]))
    assert re.split("[,;] ?", keywords) == ["Models - Biological", "tidal marsh", "1\uff0c25-diol"]
    assert "KW  - Models, Biological\n" in ris_record(document, [])


@pytest.mark.parametrize("name", WRITERS)
def test_odd_text_stays_in_its_field(name):
    documents = load_corpus(TABLES / "odd-text.csv", OPTIONS)
    assert len(read_again(documents, name)) == len(documents)
    assert "\u202e" not in written("odd-text.csv", WRITERS[name])


def test_a_paragraph_that_begins_like_a_tag_is_kept_in_the_one_before():
    document = Document(title="Marshes", text="Mud.\n\nER  - sediment", reference=Reference())
    assert [again.text for again in read_again([document], "out.ris")] == ["Mud. ER - sediment"]


WORDS = st.sampled_from(
    [
        *("marsh", "Cádiz", "TGF-β", "盐沼", "≤", "pH < 7", "> 5", "±", "40%", "R&D", "$5", "#1", "a_b", "x^2", "~"),
        *("{", "}", "{DNA}", "\\", r"\alpha", "--", "``a''", '"b"', "and", ",", ";", "@book{x,", "@book(", "ER  -"),
    ]
)
LINES = st.lists(WORDS, min_size=1, max_size=8).map(lambda words: " ".join([*words, "sediment"]))
AUTHORS = st.one_of(
    st.builds(
        Author,
        family=st.sampled_from(["Ruiz", "van den Berg", "O'Neil", "García-López", "Łęcki", "王", "St. John"]),
        given=st.sampled_from(["Ana", "Ana M.", "J.A.", "Jean-Luc", "小明"]),
        suffix=st.sampled_from(["", "", "Jr.", "III"]),
    ),
    st.just(Author(family="Suharto")),
    st.builds(
        Author,
        organization=st.sampled_from(
            ["Food and Agriculture Organization", "Google DeepMind", "Ministry of Health, Labour & Welfare", "WHO"]
        ),
    ),
)
TYPES = """article article-journal article-magazine article-newspaper book chapter dataset document entry-encyclopedia
manuscript paper-conference patent post-weblog report review-book software standard thesis webpage"""
DOCUMENTS = st.builds(
    Document,
    id=st.sampled_from(["1", "WOS:0001", "Müller 2019", "a}, b"]),
    title=LINES,
    text=st.lists(LINES.filter(lambda line: not line.startswith("ER")), max_size=3).map("\n\n".join),
    year=st.none() | st.integers(1800, 2030),
    doi=st.sampled_from(["", "10.5555/coast_11", "10.1002/(SICI)1097-0258(1998)17:8<857::AID-SIM777>3.0.CO;2-E"]),
    reference=st.builds(
        Reference, authors=st.lists(AUTHORS, max_size=3, unique=True).map(tuple), type=st.sampled_from(TYPES.split())
    ),
)


@pytest.mark.parametrize("name", WRITERS)
@seed(0)
@settings(max_examples=100, deadline=None, database=None)
@given(documents=st.lists(DOCUMENTS, min_size=1, max_size=2))
def test_any_record_comes_back_unchanged(name, documents):
    assert list(map(essentials, read_again(documents, name))) == list(map(essentials, documents))


@pytest.mark.parametrize("name", WRITERS)
def test_real_records_come_back_unchanged(kpe_data, name):
    paths = [
        str(path) for path in (kpe_data / "sources" / "exports").iterdir() if path.stem not in ("EXPECTED", "article")
    ]
    documents = load_corpus(paths, OPTIONS)
    assert len(documents) > 350
    assert list(map(essentials, read_again(documents, name))) == list(map(essentials, documents))
