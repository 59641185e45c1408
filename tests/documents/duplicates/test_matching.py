"""Which records are the same work, which stay apart, and which are left to the user."""

from dataclasses import replace

import pytest

from benchmarks import duplicates as benchmark
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import merged_quietly
from kpe_core.documents.reference import Author, Reference

TITLE = "Dieback of Spartina in the tidal marshes of Cadiz"
ABSTRACT = "Tidal marshes trap mud and store carbon. We measured sediment accretion along three estuaries for a decade."
OTHER = "Marine heat waves reduced the canopy of kelp forests, and grazing by sea urchins prevented its recovery."
DOI = "10.5555/marsh.1"


def record(title=TITLE, text=ABSTRACT, year=2019, doi="", author="Ruiz", **fields):
    authors = (Author(family=author, given="A."),) if author else ()
    return Document(title=title, text=text, year=year, doi=doi, reference=Reference(authors=authors, **fields))


def outcome(*records):
    report = merged_quietly(replace(one, id=str(number)) for number, one in enumerate(records)).report
    if report.copies:
        return "same"
    return "doubtful" if report.doubtful else "different"


def both_ways(first, second):
    assert outcome(first, second) == outcome(second, first)
    return outcome(first, second)


@pytest.mark.parametrize(
    "title",
    [
        TITLE.upper(),
        "Dieback of <i>Spartina</i> in the tidal marshes of Cádiz.",
        "Dieback of &lt;i&gt;Spartina&lt;/i&gt; in the tidal marshes of C&aacute;diz",
        r"Die-back of \textit{Spartina} in the tidal marshes of C\'{a}diz",
        f"[{TITLE}]. [Article in Spanish]",
        f"RETRACTED: {TITLE}",
        f"{TITLE} (Retracted article. See vol. 3, pg. 7, 2021)",
        f"The {TITLE}",
    ],
)
def test_a_title_is_matched_in_any_form_without_a_doi_or_an_abstract(title):
    assert both_ways(record(doi=DOI), record(title, text="")) == "same"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (record(doi=DOI), record(f"{TITLE}: a survey of 3 estuaries", "", 2020, f"https://doi.org/{DOI.upper()}.")),
        (record(doi=DOI), record("Mortalidad de Spartina en las marismas", doi=DOI)),
        (record(identifiers={"pmid": "7"}), record("[Death of cordgrass]", "", identifiers={"pmid": "7"})),
        (record(identifiers={"arxiv": "2101.1"}, doi=DOI), record(doi="10.48550/arXiv.2101.1")),
        (record(identifiers={"scopus": "1"}), record(identifiers={"scopus": "2"})),
        (record("CiteSpace II", "", doi=DOI), record("CiteSpace II: emerging trends", doi=DOI)),
        (record("A man's world of marshes"), record("A MAN&amp;APOS;S WORLD OF MARSHES", "")),
        (
            record(f"Erratum: {TITLE}", "", doi=DOI, status="erratum"),
            record(f"{TITLE} (vol 3, pg 7, 2019)", "", doi=DOI, status="erratum"),
        ),
        (record(), record(text="", year=2020)),
        (record(author="van den Berg"), record(text="", author="BERG")),
        (record(author="Müller"), record(text="", author="Mueller")),
        (record(author="García-López"), record(text="", author="Lopez")),
        (record(author="王"), record(author="Wang")),
        (record(), record(author="", text=ABSTRACT[:70])),
        (record(), record(f"{TITLE}; [Mortalidad de Spartina en las marismas]")),
        (record(), record(TITLE.replace("marshes", "marhses"))),
        (record("TGF-β and CO₂ in tumours"), record("TGF-beta & CO(2) in tumours", "")),
        (record(f"{TITLE}. Part II"), record(f"{TITLE}: part 2", "")),
        (record(journal="Journal of Coastal Research"), record(text="", journal="J. Coast. Res.")),
        (record("Salt marshes"), record("Salt marshes", "")),
        (record("盐沼植被对沉积物淤积的影响", author="王"), record("盐沼植被对沉积物淤积的影响", "", author="王")),
        (record("Editorial", "", volume="3", pages="1-2"), record("EDITORIAL", "", volume="3", pages="1")),
        (Document(text=ABSTRACT), Document(text=f" {ABSTRACT.upper()}\n")),
    ],
)
def test_copies_are_merged(first, second):
    assert both_ways(first, second) == "same"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (record(f"{TITLE}. Part I"), record(f"{TITLE}. Part II")),
        (record(f"{TITLE} I"), record(f"{TITLE} II")),
        (record(f"{TITLE}. I. Soils"), record(f"{TITLE}. II. Soils")),
        (record(f"{TITLE}, part A"), record(f"{TITLE}, part B")),
        (record(f"{TITLE} in 2018"), record(f"{TITLE} in 2019")),
        (record(), record(f"{TITLE}: Part 2")),
        (record(), record(f"Erratum: {TITLE}")),
        (record(), record(f"{TITLE}: Reply")),
        (record(), record(text="", status="erratum")),
        (record(doi=DOI), record("Kelp forests", OTHER, doi=DOI)),
        (record(doi=DOI, pages="1-9"), record("Kelp forests", doi=DOI, pages="10-19")),
        (record("", doi=DOI), record("", OTHER, doi=DOI)),
        (record("Editorial", ""), record("Editorial", "", author="Chen")),
        (record("Editorial", "", issue="1"), record("Editorial", "", issue="2")),
        (record("Introduction to the special issue", "", author=""),) * 2,
        (record(), record(text=OTHER, author="Chen")),
        (record("Programming in C++", ""), record("Programming in C#", "")),
        (Document(text="Too expensive."), Document(text="Too expensive.")),
        (Document(title=TITLE, text=ABSTRACT), Document(title=TITLE, text=OTHER)),
        (Document(text=ABSTRACT), Document(text=ABSTRACT.replace("three", "four"))),
    ],
)
def test_other_works_stay_apart(first, second):
    assert both_ways(first, second) == "different"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (record(doi=DOI), record(doi="10.5555/preprint.9")),
        (record(identifiers={"pmid": "1"}), record(identifiers={"pmid": "2"})),
        (record("Introduction", "", doi=DOI), record("Introduction to marsh soils", "", doi=DOI)),
        (record(), record(year=2023)),
        (record(), record(text=OTHER)),
        (record(author="Wang"), record(author="Yang")),
        (record(volume="3"), record(volume="12")),
        (record(journal="Estuaries", type="article-journal"), record(journal="Coasts 19", type="paper-conference")),
        (record(doi=DOI, type="chapter"), record("Kelp forests", doi=DOI, type="chapter")),
        (record(f"{TITLE}. Part I", doi=DOI), record(f"{TITLE}. Part II", doi=DOI)),
        (record(doi=DOI), record(f"Erratum: {TITLE}", doi=DOI, status="erratum")),
        (record(f"Hypertension and {TITLE}"), record(f"Hypotension and {TITLE}")),
        (record(f"{TITLE}: the north"), record(f"{TITLE}: the south")),
        (record("Editorial", ""), record("Editorial", "")),
    ],
)
def test_with_evidence_on_both_sides_the_user_decides(first, second):
    assert both_ways(first, second) == "doubtful"


def test_a_record_without_a_doi_does_not_join_two_that_have_different_ones():
    records = [record(doi=DOI), record(), record(doi="10.5555/other")]
    for order in ([0, 1, 2], [1, 0, 2], [0, 2, 1]):
        collection = merged_quietly(replace(records[number], id=str(number)) for number in order)
        assert (len(collection.documents), len(collection.report.doubtful)) == (2, 1)


def test_a_copy_is_found_among_many_records_with_its_title_and_doi():
    chapters = [
        record(
            "Introduction",
            "",
            doi=DOI,
            author=f"Name{'abcdefgh'[n % 8] * 4}{'ijklm'[n // 8] * 4}",
            volume="1",
            pages=str(n + 1),
        )
        for n in range(40)
    ]
    collection = merged_quietly(replace(one, id=str(n)) for n, one in enumerate([*chapters, chapters[0]]))
    assert [pair.ids for pair in collection.report.copies] == [("0", "40")]


def test_real_records_that_another_database_wrote_again(kpe_data):
    originals = benchmark.distinct(benchmark.real_records(kpe_data / "sources" / "exports"))
    scores = benchmark.scored(benchmark.rewritten_search(originals, seed) for seed in (100, 101, 102))
    assert scores.copies > 800
    assert scores.precision >= 99
    assert scores.recall >= 98
