"""Bibliographic exports: a document a record, whatever the file is called and however it was saved."""

import csv
import gzip
import io
from pathlib import Path

import pytest

from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import load_corpus, read_paths, read_uploads
from kpe_core.errors import KpeError

FOLDER = Path(__file__).with_name("exports")
LAST_IDS = {
    "three.ris": "rec3",
    "three.bib": "rec3",
    "three.enw": "rec3",
    "three-csl.json": "rec3",
    "three-pubmed.txt": "90000003",
    "three-pubmed.xml": "90000003",
    "three-wos.txt": "WOS:000000000000003",
    "three-wos-tabs.txt": "WOS:000000000000003",
    "three-scopus.csv": "10.5555/example.3",
    "three-endnote.xml": "13",
    "three-jats.xml": "10.5555/example.3",
}
SAVED = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "on an old Mac": lambda text: text.replace("\n", "\r").encode(),
    "by Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "under blank lines": lambda text: f"\n\n{text.rstrip()}".encode("utf-8-sig"),
    "packed": lambda text: gzip.compress(text.encode()),
}


def source(name):
    return (FOLDER / name).read_text(encoding="utf-8-sig")


def read(text, name="export.txt", **options):
    return read_uploads([(name, text.encode())], ReadOptions(**options))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", LAST_IDS)
def test_a_record_is_a_document(name, saved):
    content = SAVED[saved](source(name).replace("afternoon nap", "afternoon café nap"))
    for called in (name, "savedrecs.txt", "-"):
        corpus = read_uploads([(called, content)])
        last = corpus.documents[-1]
        assert (len(corpus.documents), corpus.problems) == (3, [])
        assert (last.id, last.title.rstrip("."), last.year) == (LAST_IDS[name], "Sleep and memory in students", 2020)
        assert last.text == "Short sleep weakens memory consolidation. An afternoon café nap improves word recall."
        assert last.keyphrases == ("sleep",)


def test_real_exports(kpe_data):
    folder = kpe_data / "sources" / "exports"
    lines = (folder / "EXPECTED.tsv").read_text(encoding="utf-8").splitlines()
    for expected in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        documents = load_corpus(folder / expected["file"], on_problem=pytest.fail)
        found = len(documents), sum(bool(document.text) for document in documents), documents[0].title
        assert found == (int(expected["records"]), int(expected["with_abstract"]), expected["first_title"])


@pytest.mark.parametrize("name", ["three.ris", "three.bib", "three-wos.txt", "three-pubmed.xml", "three-endnote.xml"])
def test_a_cut_export_says_so(name):
    corpus = read(source(name).partition("afternoon")[0])
    [problem] = corpus.problems
    assert (len(corpus.documents), problem.fatal) == (2, True)
    assert "cut short" in problem.message


@pytest.mark.parametrize("name", ["three.ris", "three.bib", "three-wos.txt", "three-pubmed.txt", "three-wos-tabs.txt"])
def test_exports_that_were_joined(name):
    assert len(read(f"\ufeff{source(name)}" * 2).documents) == 6


@pytest.mark.parametrize(("name", "nothing"), [("three.ris", ""), ("three-scopus.csv", "[No abstract available]")])
def test_a_record_without_an_abstract_is_counted(name, nothing):
    abstract = "Marine heat waves bleach coral reefs. Reef fish decline after each bleaching event."
    corpus = read(source(name).replace(abstract, nothing))
    assert corpus.documents[0].full_text.strip() == "Coral bleaching in warm seas"
    assert corpus.notes[-1].message.startswith("1 of 3 records has no abstract")


def test_ris_as_other_databases_write_it():
    text = "From: Us\n\n1.\nTY - JOUR\nT1 - Kelp\nN2 - It\ngrows.\nKW - algae\nseas; cold\nY1 - 2019///\n"
    first, _ = read(f"{text}TY - BOOK\nTI - Seals\nER -").documents
    assert (first.title, first.text, first.year) == ("Kelp", "It grows.", 2019)
    assert first.keyphrases == ("algae", "seas", "cold")


def test_bibtex_as_people_write_it():
    corpus = read(
        r"""% My library
        @string{ml = "Marine Letters"}
        @Article{Müller 2019, Title = "{DNA} in {M\"u}ller cells \& 5% more", journal = ml, date = {2019-05},
          keywords = {retina, 2,4-D}, note = {a}, note = {b}, doi = {10.5555/a\_b}}
        @article{open, title = {Never {closed}
        @comment{jabref-meta: groups}
        @article{comma, title = {Kelp}
          abstract = {Lost}}
        @book{last, title = {{Seals}}}""",
        "library.bib",
    )
    first, last = corpus.documents
    assert (first.id, first.title, first.year) == ("Müller 2019", "DNA in Müller cells & 5% more", 2019)
    assert (first.keyphrases, first.doi) == (("retina", "2,4-D"), "10.5555/a_b")
    assert (first.columns["journal"], last.title) == ("Marine Letters", "Seals")
    assert [problem.where for problem in corpus.problems] == ["library.bib, line 5", "library.bib, line 7"]


def test_quotes_are_the_texts_own_in_a_table_from_web_of_science():
    text = source("three-wos-tabs.txt").replace("Coral bleaching in", '"Coral bleaching in')
    assert read(text).documents[0].title == '"Coral bleaching in warm seas'


def test_an_articles_body_can_be_chosen():
    assert read(source("three-jats.xml"), text_column="whole article").documents[0].text.endswith("\n\nWe went on.")


def test_a_text_that_quotes_a_record_is_one_document():
    assert len(read("Cite our work on kelp forests like this. " * 20 + "\n" + source("three.bib")).documents) == 1


def test_an_entity_reads_no_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden words")
    declared = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]>\n<PubmedArticleSet>'
    text = source("three-pubmed.xml").replace("<PubmedArticleSet>", declared).replace("Marine", "&e;")
    assert read(text).documents[0].text.startswith("&e; heat waves")


def test_a_folders_other_xml_is_left_alone(tmp_path):
    (tmp_path / "a.xml").write_text(source("three-pubmed.xml"))
    (tmp_path / "settings.xml").write_text("<settings>on</settings>")
    problems = []
    assert len(load_corpus(tmp_path, on_problem=problems.append)) == 3
    assert "settings.xml" in problems[0].message


@pytest.mark.parametrize("name", ["three.ris", "three.bib", "three-pubmed.xml"])
def test_an_export_is_read_only_as_far_as_the_limit(name, monkeypatch):
    opening, mark, records = source(name).replace("</PubmedArticleSet>", "").rpartition("Set>\n")
    stream = io.BytesIO((opening + mark + records * 40_000).encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    assert len(list(read_paths(["-"], ReadOptions(limit=4)))) == 4
    assert stream.tell() < 4_500_000 < len(stream.getvalue()) / 5


@pytest.mark.parametrize("name", ["three.ris", "three-pubmed.xml"])
def test_a_record_past_the_limit_is_refused(name):
    with pytest.raises(KpeError, match="8,000,000 characters"):
        read(source(name).replace("Marine", "word " * 1_700_000))
