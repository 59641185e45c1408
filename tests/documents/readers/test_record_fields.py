"""Every database's export gives the same fields of a record."""

import json
from pathlib import Path

import pytest

from kpe_core.documents.readers.authors import authors_in
from kpe_core.documents.reading import Ambiguous, ReadOptions
from kpe_core.documents.reference import Author
from kpe_core.documents.sources import load_corpus, read_uploads
from kpe_core.errors import KpeError

FOLDER = Path(__file__).with_name("databases")
DOI = "10.5555/coast.11"
# The number of records, and of the first its DOI, first author and journal.
EXPECTED = {
    "arxiv.xml": (1, DOI, "van den Berg, Ana", ""),
    "cochrane.txt": (3, DOI, "Ruiz, A.", "Coastal Letters"),
    "covidence.csv": (3, DOI, "Ruiz, A.", "Coastal Letters"),
    "crossref-api.json": (3, DOI, "Ruiz, Ana", "Coastal Letters"),
    "dimensions.csv": (3, DOI, "Ruiz, Ana", "Coastal Letters"),
    "ebsco.csv": (3, DOI, "Ruiz, Ana", "Coastal Letters"),
    "ebsco.ris": (3, DOI, "Ruiz, Ana", "Coastal Letters"),
    "europepmc.json": (3, DOI, "Ruiz, A.", ""),
    "europepmc.xml": (3, DOI, "", ""),
    "grobid.tei.xml": (1, DOI, "Ruiz, Ana M.", "Coastal Letters"),
    "openalex-2025.csv": (3, DOI, "Ruiz, Ana", "Coastal Letters"),
    "openalex-api.json": (3, DOI, "", ""),
    "openalex-works.jsonl": (3, DOI, "", ""),
    "publish-or-perish.csv": (3, "", "Ruiz, A.", "Coastal Letters"),
    "refworks.txt": (3, "", "Ruiz, Ana", "Coastal Letters"),
    "scopus-authors.csv": (1, DOI, "Ruiz, Ana M.", "Proceedings of the Coastal Conference"),
    "semantic-scholar.json": (3, DOI, "Ruiz, Ana", ""),
    "zotero-book-section.json": (3, "", "van den Berg, Ana", "Coasts"),
}


def read(name, text, **options):
    return read_uploads([(name, text.encode())], ReadOptions(**options))


def ris(*records):
    return "".join(f"TY  - JOUR\n{record}\nER  - \n" for record in records)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("renamed", [False, True])
def test_the_same_paper_from_any_database(name, renamed):
    is_table = name.endswith(".csv")
    documents = read("export.txt" if renamed and not is_table else name, (FOLDER / name).read_text("utf-8")).documents
    first = documents[0]
    assert (first.title, first.year) == ("Tidal marsh restoration and carbon burial", 2019)
    assert "We measured carbon burial in restored tidal marshes" in first.text
    assert "Copyright" not in first.text
    assert "<" not in first.text
    first_author = "".join(map(str, first.reference.authors[:1]))
    assert (len(documents), first.doi, first_author, first.reference.journal) == EXPECTED[name]


@pytest.mark.parametrize("name", ["cnki-custom.txt", "cnki-table.csv"])
def test_cnki(name):
    first, _, last = load_corpus(FOLDER / name)
    assert (first.title, first.keyphrases, last.year) == ("盐沼修复与碳埋藏", ("海岸", "生态"), 2023)
    assert (first.reference.authors, first.reference.type) == ((Author("王明"), Author("李华")), "article-journal")
    assert first.text.endswith("碳埋藏速率。")


def test_noteexpress():
    documents = load_corpus(FOLDER / "noteexpress.txt")
    assert [document.year for document in documents] == [2019, 2021, 2023]
    assert documents[0].text.endswith("fell by half.")


def test_jats_keeps_symbols_and_only_the_authors_keywords():
    [article] = load_corpus(FOLDER / "jats-variants.xml")
    assert article.text.endswith("to β-diversity and to salt–marsh age.")
    assert (article.keyphrases, article.reference.authors) == (("tidal marsh",), (Author("Ruiz", "Ana"),))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            "<jats:title>Abstract</jats:title><jats:p>CO<jats:sub>2</jats:sub> rose.</jats:p><jats:p>So.</jats:p>",
            "CO2 rose.\n\nSo.",
        ),
        ("<h4>Aims</h4>If a<b and c>d, p&lt;0.05.<h4>Results</h4>", "Aims\n\nIf a<b and c>d, p<0.05.\n\nResults"),
        ("&lt;p&gt;R&amp;amp;D &notes, &amp; <i>E. coli</i>&lt;/p&gt;", "R&D &notes, & E. coli"),
    ],
)
@pytest.mark.parametrize(("mark", "field"), [("is-referenced-by-count", "abstract"), ("authorString", "abstractText")])
def test_a_databases_tags_are_no_part_of_the_text(written, expected, mark, field):
    record = {mark: 1, "title": "Growth of <i>Spartina</i>", field: written}
    [document] = read("a.json", json.dumps([record])).documents
    assert (document.title, document.text) == ("Growth of Spartina", expected)


@pytest.mark.parametrize(("column", "is_told"), [(None, True), ("abstract", False), ("whole article", False)])
def test_a_body_that_was_not_read_is_reported(column, is_told):
    notes = read("a.xml", (FOLDER / "grobid.tei.xml").read_text("utf-8"), text_column=column).notes
    assert any("only the abstract was read" in note.message for note in notes) == is_told


def test_a_whole_article_has_its_headings():
    [paper] = load_corpus(FOLDER / "grobid.tei.xml", ReadOptions(text_column="whole article"))
    assert paper.text.split("\n\n")[1:] == ["Introduction", "Marshes trap mud.", "Sites", "There were twelve."]
    assert [(h.level, paper.full_text[h.start : h.end]) for h in paper.headings] == [(1, "Introduction"), (2, "Sites")]
    assert load_corpus(FOLDER / "grobid.tei.xml")[0].headings == ()


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("a.txt", (FOLDER / "pubmed-abstract-text.txt").read_text("utf-8"), "the format PubMed"),
        ("a.txt", (FOLDER / "scopus-plain.txt").read_text("utf-8"), "CSV or RIS"),
        ("a.xml", "<results><hit>Kelp</hit><hit>Seals</hit></results>", "RIS or CSV"),
        ("a.txt", '<?xml version="1.0"?><modsCollection><mods/></modsCollection>', "RIS or CSV"),
        ("a.txt", "Document 1\nTitle: Kelp\nAbstract: It grows.\n\nTitle: Seals\nAbstract: They dive.", "RIS or CSV"),
        ("a.txt", "<1>\nTitle\n  Kelp\nAbstract\n  It grows.\n<2>\nTitle\n  Seals\nAbstract\n  They dive.", "RIS"),
    ],
)
def test_an_unknown_export_is_never_one_document(name, text, remedy):
    with pytest.raises(KpeError, match=remedy):
        read(name, text)


def test_a_single_paper_with_labels_is_a_text():
    assert len(read("a.txt", "Title: Kelp\nDOI: 10.5555/k\nAbstract: It grows.\n\nIntroduction\nKelp.").documents) == 1


def test_an_export_without_abstracts_is_read_by_its_titles():
    corpus = read("a.csv", (FOLDER / "pubmed-summary.csv").read_text("utf-8"))
    assert corpus.documents[0].full_text.strip() == "Tidal marsh restoration and carbon burial"
    assert "export them again with abstracts" in corpus.notes[-1].message
    with pytest.raises(Ambiguous, match="holds the text"):
        read("a.csv", f"Title,Authors,DOI,Resumen\nKelp,Ruiz A,{DOI},{'palabra ' * 40}\n")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Smith J.A.; van den Berg A.; O'Neil J.-P.", "Smith, J.A. | van den Berg, A. | O'Neil, J.-P."),
        ("Smith J.A., de la Cruz A., King Jr. M.L.", "Smith, J.A. | de la Cruz, A. | King, M.L., Jr."),
        ("A Ruiz, JA van den Berg, C Okoro…", "Ruiz, A. | van den Berg, J.A. | Okoro, C."),
        ("Ruiz A, Chen BX, Marsh Study Group.", "Ruiz, A. | Chen, B.X. | {Marsh Study Group}"),
        ("Ana van den Berg|Van Nguyen|World Bank", "van den Berg, Ana | Nguyen, Van | {World Bank}"),
        ("Ruiz, Ana M. (100); Powell, WW (200)", "Ruiz, Ana M. | Powell, W.W."),
        ("Ruiz, A., Chen, B., & Li, X.", "Ruiz, A. | Chen, B. | Li, X."),
        ("Ana Ruiz, Bo Chen", "Ruiz, Ana | Chen, Bo"),
        ("Ruiz, Ana and Chen, Bo", "Ruiz, Ana | Chen, Bo"),
        ("van den Berg, Ana Maria", "van den Berg, Ana Maria"),
        ("Food and Agriculture Organization", "{Food and Agriculture Organization}"),
        ("Board J; Center, Ana", "Board, J. | Center, Ana"),
        ("Ruiz, ANA; ANA Costa; Smith, JAB", "Ruiz, ANA | Costa, ANA | Smith, J.A.B."),
        ("[No author name available]", ""),
    ],
)
def test_authors(cell, expected):
    names = [f"{{{author}}}" if author.organization else str(author) for author in authors_in(cell)]
    assert " | ".join(names) == expected


@pytest.mark.parametrize(
    ("cell", "other_cell", "expected"),
    [
        ("García Márquez, Gabriel José", "Ruiz, Ana; Chen, Bo", ["García Márquez"]),
        ("García Márquez, Gabriel José", "Ruiz, Ana", ["García Márquez"]),
        ("García Márquez, Gabriel José and Chen, Bo", "Ruiz, Ana", ["García Márquez", "Chen"]),
        ("Ruiz A, Chen B", "Ruiz, Ana; Chen, Bo", ["Ruiz", "Chen"]),
        ("Ana Ruiz, Bo Chen", "Li Wei, Tom Park, Eva Berg", ["Ruiz", "Chen"]),
    ],
)
def test_a_column_shows_whether_a_comma_parts_two_authors(cell, other_cell, expected):
    documents = read(
        "a.tsv", f"Authors\tTitle\tAbstract\n{cell}\tKelp\tIt grows.\n{other_cell}\tSeals\tThey dive.\n"
    ).documents
    assert [author.family for author in documents[0].reference.authors] == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Conference paper", "paper-conference"),
        ("Article; Book Chapter", "chapter"),
        ("bookSection", "chapter"),
        ("Review", "article-journal"),
        ("preprint", "article"),
        ("complaint", ""),
    ],
)
def test_a_type_column(written, expected):
    assert read("a.csv", f"Title,Abstract,Document Type\nKelp,x,{written}\n").documents[0].reference.type == expected


def test_identifiers_are_written_alike():
    table = "Title,Abstract,PubMed ID,EID,Cited by\nKelp,x,900.0,2-s2.0-85,7\n"
    record = ris("TI  - Kelp\nUR  - https://pubmed.ncbi.nlm.nih.gov/900/\nUR  - http://a.example/?eid=2-s2.0-85&x")
    for name, text in (("a.csv", table), ("a.ris", record.replace("ER ", "N1  - Cited By: 7\nER "))):
        reference = read(name, text).documents[0].reference
        assert (reference.identifiers, reference.citations) == ({"pmid": "900", "scopus": "2-s2.0-85"}, 7)
        assert reference.source_file == name
    assert load_corpus(FOLDER / "arxiv.xml")[0].reference.identifiers == {"arxiv": "1905.00011"}


@pytest.mark.parametrize("line", [f"L3  - {DOI}", f"M3  - doi:{DOI}", "UR  - https://doi.org/10.5555%2Fcoast.11"])
def test_a_doi_outside_its_field(line):
    [document] = read("a.ris", ris(f"TI  - Kelp\n{line}")).documents
    assert (document.id, document.doi) == (DOI, DOI)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "PT J\nTI Kelp\nEA NOV 2023\nUT WOS:1\nER\n"),
        ("a.txt", "PT\tAU\tTI\tPY\tEA\tUT\nJ\tRuiz, A\tKelp\t\tNOV 2023\tWOS:1\n"),
        ("a.csv", "Title,Abstract,Published\nKelp,x,2023-05-01\n"),
        ("a.csv", "Title,Abstract,Publication Date\nKelp,x,20230501\n"),
        ("a.bib", "@inbook{a, title={Kelp}, crossref={B}}\n@book{b, title={Coasts}, year=2023}"),
    ],
)
def test_a_year_outside_its_field(name, text):
    first = read(name, text).documents[0]
    assert (first.title, first.year) == ("Kelp", 2023)


def test_the_id_is_a_column_that_every_row_fills():
    table = "Lens ID,Title,Abstract,PMID,DOI\n001,A,x,900,10.5555/a\n002,B,y,NA,{}\n003,C,z,NA,10.5555/c\n"
    assert [d.id for d in read("a.csv", table.format("10.5555/b")).documents] == [f"10.5555/{x}" for x in "abc"]
    assert [d.id for d in read("a.csv", table.format("")).documents] == ["001", "002", "003"]


def test_bibtex_is_read_as_it_prints():
    [entry] = read(
        "a.bib",
        r"""@string{m = "tidal marshes"}
        @article{a, title = "Dieback at {\textless}5~km in " # m # { of Gda\'nsk, C\# and $\alpha$},
          author = {Mu{\~n}oz, Ana and {Barnes and Noble} and Berg, Jr., Jan and others},
          abstract = {Of {NOAA} sites, 40% cost $5 or $6 \& p {\textless} 0.05 \textit{in situ}.}}""",
    ).documents
    assert entry.title == "Dieback at <5~km in tidal marshes of Gdańsk, C# and α"
    assert entry.text == "Of NOAA sites, 40% cost $5 or $6 & p < 0.05 in situ."
    assert list(map(str, entry.reference.authors)) == ["Muñoz, Ana", "Barnes and Noble", "Berg, Jan, Jr."]


@pytest.mark.parametrize(
    ("title", "language", "expected"),
    [
        ("Tides in the bay; [Las mareas en la bahía]", "", "Tides in the bay"),
        ("Tides in the bay [Las mareas en la bahía]", "Spanish", "Tides in the bay"),
        ("Tides in the bay [with a reply by the editor]", "English", "Tides in the bay [with a reply by the editor]"),
        ("[Tides in the bay of Vigo]", "Spanish", "[Tides in the bay of Vigo]"),
    ],
)
def test_a_title_loses_its_translation(title, language, expected):
    assert read("a.csv", f"Title,Abstract,Language\n{title},x,{language}\n").documents[0].title == expected


@pytest.mark.parametrize(
    "keywords",
    [
        "marshes (erosion, restoration), mud",
        {"keyword": ["marshes (erosion, restoration)", "mud"]},
        [{"display_name": "marshes (erosion, restoration)"}, {"name": "mud"}],
    ],
)
def test_keywords_in_brackets_and_objects(keywords):
    [document] = read("a.jsonl", json.dumps({"text": "x", "keywords": keywords})).documents
    assert document.keyphrases == ("marshes (erosion, restoration)", "mud")


@pytest.mark.parametrize("placeholder", ["NA", "n/a", "-", "No abstract available.", "[Abstract not available]"])
def test_a_placeholder_is_no_abstract(placeholder):
    corpus = read("a.ris", ris(f"TI  - Kelp\nAB  - {placeholder}", "TI  - Seals\nAB  - NA cells dive."))
    assert [(d.text, d.reference.placeholder_abstract) for d in corpus.documents] == [
        ("", True),
        ("NA cells dive.", False),
    ]
    assert corpus.notes[-1].message.startswith("1 of 2 records has no abstract")


def test_an_answer_of_none_is_kept():
    assert [document.text for document in read("a.csv", "id,text\n1,None\n2,N/A\n").documents] == ["None", "N/A"]


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ("TI  - Retraction Note: Kelp", "retraction"),
        ("TI  - RETRACTED: Kelp\nAB  - This article has been retracted at the editor's request.", "retraction"),
        ("TI  - RETRACTED ARTICLE: Kelp\nAB  - Kelp grows.", "retracted"),
        ("TI  - Corrigendum to “Kelp”", "erratum"),
        ("TI  - Author Correction: Kelp", "erratum"),
        ("TI  - Kelp (vol 12, pg 301, 2019)", "erratum"),
        ("TI  - Kelp\nT2  - Coastal Letters\nM3  - Erratum", "erratum"),
        ("TI  - Retraction of the tongue in frogs", ""),
        ("TI  - Correction for attenuation in sonar", ""),
        ("TI  - Retracted papers are still cited", ""),
    ],
)
def test_retractions_and_errata(lines, status):
    corpus = read("a.ris", ris(lines))
    assert corpus.documents[0].reference.status == status
    assert corpus.notes[-1].message.startswith("1 record is a") == bool(status)


def test_an_inverted_abstract_in_a_table_or_with_other_numbers():
    table = 'display_name,abstract_inverted_index\nKelp,"{""grows"": [1], ""It"": [0]}"\n'
    record = json.dumps({"title": "Kelp", "abstract_inverted_index": {"grows": [1.0], "It": ["0"]}})
    for name, text in (("a.csv", table), ("a.jsonl", record), ("a.json", f'// Saved\n{{"results": [{record}]}}')):
        assert [(document.title, document.text) for document in read(name, text).documents] == [("Kelp", "It grows")]
