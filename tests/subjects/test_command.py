"""``kpe subjects`` and ``kpe evaluate``, from files to files."""

import csv
import io
import json

import pytest

from kpe_core.api.reading import read

DOUGH = "Knead the dough for the ciabatta, let it rise overnight, and bake it on a stone."


@pytest.fixture
def files(tmp_path, learned):
    learned.save(tmp_path / "shelves.indexer")
    rows = [["id", "text", "keyphrases"], ["a", DOUGH, "Bread; Shelf QX"], ["b", "", ""]]
    with (tmp_path / "new.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)
    return tmp_path / "new.csv", "--indexer", tmp_path / "shelves.indexer"


def test_json_lines_have_a_line_a_row(kpe, files):
    status, out, _ = kpe("subjects", *files, "--top", 3, "--format", "jsonl")
    first, empty = map(json.loads, out.splitlines())
    assert (status, first["id"], len(first["subjects"]), empty["subjects"]) == (0, "a", 3, [])
    assert {"term", "confidence", "evidence"} <= first["subjects"][0].keys()


def test_tables_mark_subjects_as_assigned(kpe, files):
    rows = list(csv.DictReader(io.StringIO(kpe("subjects", *files, "--top", 2, "--format", "csv")[1])))
    assert {(row["subject"], row["status"]) for row in rows} == {
        ("Bread", "assigned"),
        ("Shelf QX", "assigned"),
        ("", ""),
    }
    wide = next(csv.DictReader(io.StringIO(kpe("subjects", *files, "--top", 2, "--wide")[1])))
    assert list(wide) == ["id", "text", "keyphrases", "assigned subjects"]
    assert sorted(wide["assigned subjects"].split("; ")) == ["Bread", "Shelf QX"]


@pytest.mark.parametrize("name", ["out.ris", "out.bib"])
def test_records_keep_their_keywords_and_mark_the_new_ones(kpe, files, tmp_path, name):
    (tmp_path / "in.ris").write_text(f"TY  - JOUR\nTI  - Ciabatta\nAB  - {DOUGH}\nKW  - bread\nER  - \n")
    assert kpe("subjects", tmp_path / "in.ris", *files[1:], "--top", 2, "--output", tmp_path / name)[0] == 0
    assert read(tmp_path / name)[0].keyphrases == ("bread", "Shelf QX (assigned)")


def test_no_input_is_overwritten(kpe, files, thesaurus):
    for flag in ("--save", "--output"):
        status, _, err = kpe("subjects", files[0], "--vocabulary", thesaurus, flag, thesaurus, "--format", "csv")
        assert status == 1 and "also an input" in err


def test_evaluate_scores_subjects_but_not_on_the_examples(kpe, files):
    result = json.loads(kpe("evaluate", *files, "--format", "json")[1])
    assert (result["documents"], result["recall"]["5"], result["precision"]["5"]) == (1, 100, 40)
    generation = json.loads(kpe("evaluate", *files, "--protocol", "generation", "--format", "json")[1])
    assert generation["absent"]["all"]["f1"]["5"] == 57.14
    status, _, err = kpe("evaluate", files[0], "--examples", files[0])
    assert status == 1 and "has learned from all" in err
