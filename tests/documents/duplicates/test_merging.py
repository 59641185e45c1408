"""What a merged record holds, what is counted, and how the user overrules the matching."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from kpe_core.documents.document import Document, Origin, TypedCell
from kpe_core.documents.duplicates import finder
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.duplicates.merging import are_named_corpora, merge_duplicates
from kpe_core.documents.reference import Author, Reference
from kpe_core.notices import collecting
from kpe_core.storage.versions import NewerFormat

TITLE = "Dieback of Spartina in the tidal marshes of Cádiz"
ABSTRACT = "Tidal marshes trap mud and store carbon. We measured sediment accretion along three estuaries."
STORED = Path(__file__).parents[2] / "formats" / "duplicate-decisions-1.json"


def record(id, title=TITLE, text=ABSTRACT, doi="", source="a.ris", **fields):
    return Document(
        id=id, title=title, text=text, year=2019, doi=doi, reference=Reference(source_file=source, **fields)
    )


def groups(documents, decisions=NO_DECISIONS):
    collection = merge_duplicates(documents, decisions)
    return [collection.ids_of(document.id) for document in collection.documents]


def test_a_merged_record_has_the_fullest_value_of_each_field():
    first = Document(
        id="a",
        title=TITLE.upper(),
        text="",
        keyphrases=("marsh",),
        columns={"country": "", "track": "A"},
        origin=Origin({"UT": "a", "TI": "X", "TC": "9"}, "UT", roles={"UT": "id", "TI": "title", "TC": "citations"}),
        reference=Reference(
            authors=(Author("Ruiz", "A."),),
            identifiers={"wos": "1"},
            citations=9,
            source_file="wos.txt",
            placeholder_abstract=True,
        ),
    )
    authors = (Author("Ruiz", "Ana"), Author("Chen", "Bo"))
    second = Document(
        id="b",
        title=TITLE,
        text=ABSTRACT,
        keyphrases=("cordgrass", "carbon"),
        year=2019,
        doi="10.5555/1",
        columns={"country": "ES"},
        origin=Origin(
            {"EID": "long id", "Title": "Longer", "Cited by": "12", "Link": "x"},
            "EID",
            typed={"Cited by": TypedCell(12)},
            roles={"EID": "id", "Title": "title", "Cited by": "citations"},
        ),
        reference=Reference(authors=authors, identifiers={"pmid": "2"}, citations=12, source_file="scopus.csv"),
    )
    collection = merge_duplicates([first, second])
    (merged,) = collection.documents
    assert (merged.id, merged.title, merged.text, merged.year, merged.doi) == ("a", TITLE, ABSTRACT, 2019, "10.5555/1")
    assert (merged.keyphrases, merged.columns) == (("cordgrass", "carbon"), {"country": "ES", "track": "A"})
    assert merged.origin.cells == {"UT": "a", "TI": "Longer", "TC": "12", "Link": "x"}
    assert merged.origin.typed == {"TC": TypedCell(12)}
    assert (merged.reference.authors, merged.reference.citations) == (authors, 12)
    assert (merged.reference.identifiers, merged.reference.placeholder_abstract) == ({"wos": "1", "pmid": "2"}, False)
    assert (collection.ids_of("a"), collection.sources_of("a")) == (["a", "b"], ["wos.txt", "scopus.csv"])
    assert collection.report.counts.placeholder_abstracts == 0


def test_prisma_s_counts_are_told():
    records = [
        record("1"),
        record("2", f"Erratum: {TITLE}", "", status="erratum"),
        record("3", "Kelp forests after heat waves", "", placeholder_abstract=True),
        record("4", source="b.csv"),
        record("5", f"Erratum: {TITLE}", "", source="b.csv", status="erratum"),
        record("6", "Retraction: Seagrass", "", source="b.csv", status="retraction"),
        Document(id="empty row", text=""),
    ]
    with collecting() as notices:
        assert groups(records) == [["1", "4"], ["2", "5"], ["3"], ["6"], ["empty row"]]
    assert [notice.message for notice in notices] == [
        "Records found: 6 (3 in a.ris; 3 in b.csv). 2 duplicates were removed. Remaining: 4. "
        "Among those, retraction notices: 1, errata: 1, placeholder abstracts: 1."
    ]


def test_one_file_without_duplicates_gives_no_notice():
    with collecting() as notices:
        assert groups([record("1"), record("2", "Kelp forests", "")]) == [["1"], ["2"]]
    assert notices == []


BRIDGED = [record("1", "[Death of cordgrass]", "", identifiers={"pmid": "7"}), record("2", doi="10.5555/1")]
BRIDGED.append(record("3", doi="10.5555/1", identifiers={"pmid": "7"}))


def test_a_record_with_two_identifiers_joins_their_works():
    assert groups(BRIDGED) == [["1", "2", "3"]]


def test_marks_name_the_first_record_and_are_never_revised():
    with closing(finder.DuplicateFinder()) as marker:
        assert [marker.add(document) for document in [record("a"), record("b"), record("c")]] == [None, "a", "a"]
    with closing(finder.DuplicateFinder()) as marker:
        assert [marker.add(document) for document in BRIDGED] == [None, None, "1"]
        report = marker.report()
    assert (report.counts.removed, [pair.ids for pair in report.doubtful]) == (1, [("2", "3")])


def test_a_merge_is_undone_and_a_doubtful_pair_is_decided_in_any_order_of_the_records():
    records = [record("1", doi="10.5555/1"), record("2", doi="10.5555/1"), record("3", doi="10.5555/preprint")]
    with collecting() as notices:
        assert groups(records) == [["1", "2"], ["3"]]
    assert "Doubtful pairs" in notices[-1].message
    decisions = DuplicateDecisions.from_json(json.loads(STORED.read_text()))
    assert decisions == NO_DECISIONS.deciding("3", "1", True).deciding("1", "2", False)
    assert groups(records, decisions) == [["1", "3"], ["2"]]
    assert groups(records[::-1], decisions) == [["3", "1"], ["2"]]
    assert merge_duplicates(records, decisions).report.doubtful == ()
    assert groups(records, decisions.deciding("2", "1", None)) == [["1", "2", "3"]]


def test_a_decision_about_an_unknown_record_is_named():
    with collecting() as notices:
        merge_duplicates([record("1")], NO_DECISIONS.deciding("1", "gone", True))
    assert "no record has these ids: gone" in notices[0].message


def test_decisions_of_a_later_release_are_refused():
    with pytest.raises(NewerFormat):
        DuplicateDecisions.from_json({"format_version": 2})


@pytest.mark.parametrize("doi", ["", "10.5555/book"])
def test_comparisons_grow_in_proportion_even_if_all_records_share_a_key(monkeypatch, doi):
    def comparisons(size):
        calls = []
        monkeypatch.setattr(finder, "compare", lambda *pair: calls.append(pair) or compare(*pair))
        merge_duplicates(record(str(number), "Editorial", "", doi, issue=str(number + 1)) for number in range(size))
        return len(calls)

    compare = finder.compare
    assert 0 < comparisons(500) < 6 * comparisons(100)


def test_a_file_that_is_named_like_a_corpus_is_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert are_named_corpora(["demo"])
    assert not are_named_corpora(["demo", "mine.csv"])
    Path("demo").write_text("Mine.")
    assert not are_named_corpora(["demo"])
