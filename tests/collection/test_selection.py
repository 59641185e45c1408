"""Each work counts once, and notices form no theme."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core.collection.records import document_records, table_rows, theme_records
from kpe_core.documents.duplicates.decisions import NO_DECISIONS
from kpe_core.documents.reference import Reference

CASES = Path(__file__).parent / "cases"


def mapped_case(kpe, name, *flags):
    status, output, errors = kpe("map", CASES / f"{name}.csv", "--method", "tfidf", "--format", "json", *flags)
    assert status == 0
    return json.loads(output), errors


@pytest.fixture(scope="module")
def with_copies(rows):
    copies = [(replace(document, id=f"copy of {document.id}"), *rest) for document, *rest in rows[105:135]]
    return [*rows, *copies]


def test_copies_change_no_theme_count_or_trend(planted, with_copies, mapped):
    theme_map = mapped(with_copies)
    assert theme_records(theme_map) == theme_records(planted)
    assert document_records(theme_map)[105]["records"] == ["stars-0", "copy of stars-0"]
    assert "30 duplicates were removed" in theme_map.notices[0].message
    assert len(document_records(mapped(with_copies, keep_duplicates=True))) == 180


def test_undoing_a_merge_moves_no_other_document(planted, with_copies, mapped):
    edits = planted.edited("rename", ["3"], name="Sky").edits
    theme_map = mapped(with_copies, None, edits, decisions=NO_DECISIONS.deciding("stars-0", "copy of stars-0", False))
    sizes = {theme["name"]: theme["documents"] for theme in theme_records(theme_map)}
    assert sizes["Sky"] == 31 and len(document_records(theme_map)) == 151


def test_the_table_has_every_row_and_says_why_one_has_no_theme(with_copies, mapped):
    document, *rest = with_copies[0]
    erratum = replace(document, id="erratum", title="Erratum", text="", reference=Reference(status="erratum"))
    rows = [(erratum, *rest), (replace(document, id="blank", text=""), *rest), *with_copies]
    header, *cells = table_rows(mapped(rows))
    table = [dict(zip(header, row, strict=True)) for row in cells]
    assert [(row["theme (map)"], row["left out"]) for row in table[:3]] == [("", "erratum"), ("", "no text"), ("1", "")]
    assert (len(table), table[-1]["theme (map)"], table[-1]["duplicate_of"]) == (182, "3", "stars-29")


def test_a_paper_is_a_theme_s_typical_document_once(kpe):
    result, errors = mapped_case(kpe, "duplicates-in-map")
    assert not [id for theme in result["themes"] for id in theme["typical"] if "copy" in id]
    assert result["counts"]["removed"] == 3 and "3 duplicates were removed" in errors
    kept, _ = mapped_case(kpe, "duplicates-in-map", "--keep-duplicates")
    assert len(kept["documents"]) == len(result["documents"]) + 3


def test_the_disk_of_a_corpus_merges_duplicates_too(kpe):
    points = json.loads(kpe("disk", CASES / "duplicates-in-map.csv", "--method", "hypermatch-small")[1])["points"]
    records = {point["id"]: point["records"] for point in points if point["kind"] == "document"}
    assert len(records["m4"]) == 4 and "m4-copy1" not in records


def test_a_cell_of_several_values_joins_each_group(kpe):
    groups = mapped_case(kpe, "multi-valued-groups")[0]["groups"]
    assert {group["value"]: group["documents"] for group in groups} == {"NL": 15, "DE": 15, "BE": 15}


def test_retractions_are_counted_and_form_no_theme(kpe):
    result, errors = mapped_case(kpe, "notices-as-theme")
    assert len(result["left_out"]) == 9 and "Left out (retract" in errors
    with (CASES / "notices-as-theme.csv").open() as file:
        assert len(result["documents"]) == len(list(csv.DictReader(file))) - 9
    assert len({(document["theme"], document["id"][0]) for document in result["documents"]}) == 3
