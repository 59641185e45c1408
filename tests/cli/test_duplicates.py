"""Duplicates are counted, listed and decided from the command line."""

import csv
import io
import json
from pathlib import Path

import pytest

REPORTED = Path(__file__).parents[1] / "documents" / "duplicates" / "reported"
ABSTRACT = "Tidal marshes trap mud and store carbon. We measured sediment accretion along three estuaries."
SEARCH = f"""id,title,year,doi,abstract
007,Cordgrass dieback in tidal marshes,2019,10.5555/1,{ABSTRACT}
=b,CORDGRASS DIEBACK IN TIDAL MARSHES,2019,,{ABSTRACT}
é,Cordgrass dieback in tidal marshes,2018,10.5555/preprint,{ABSTRACT}
"""


@pytest.fixture(autouse=True)
def search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("search.csv").write_text(SEARCH, encoding="utf-8")


def marks(kpe, path, *flags):
    status, out, err = kpe("extract", path, "--method", "singlerank", "--format", "jsonl", *flags)
    assert status == 0, err
    return [json.loads(line).get("duplicate_of") for line in out.splitlines()]


@pytest.mark.parametrize(
    ("name", "copies"),
    [("duplicate-missed.ris", ["1"]), ("doi-elsewhere.ris", None), ("duplicates-in-map.csv", ["m4"] * 3)],
)
def test_reported_files(kpe, name, copies):
    report = json.loads(kpe("duplicates", REPORTED / name, "--format", "json")[1])
    originals = [pair["first"]["id"] for pair in report["copies"]]
    assert originals == list(filter(None, marks(kpe, REPORTED / name)))
    if copies:
        assert originals == copies
    else:
        assert [pair["reason"] for pair in report["copies"]] == ["same DOI"]


def test_the_counts_and_the_doubtful_pairs_are_shown(kpe):
    status, out, _ = kpe("duplicates", "search.csv")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert {"Found in search.csv 3", "Duplicates removed 1", "Remaining 2"} <= set(lines)
    assert "same title, but different DOIs:" in lines


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_decisions_are_read_back_as_a_spreadsheet_saves_them(kpe, delimiter, encoding):
    kpe("duplicates", "search.csv", "--output", "pairs.csv")
    header, doubtful, merged = csv.reader(io.StringIO(Path("pairs.csv").read_text(encoding="utf-8-sig")))
    doubtful[0], merged[0] = "Merge ", "keep apart"
    with Path("pairs.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, doubtful, merged])
    assert marks(kpe, "search.csv") == [None, "007", None]
    assert marks(kpe, "search.csv", "--decisions", "pairs.csv") == [None, None, "007"]
    assert "holds your decisions" in kpe("duplicates", "search.csv", "--output", "pairs.csv")[2]
    kpe("duplicates", "search.csv", "--decisions", "pairs.csv", "--output", "again.csv")
    assert marks(kpe, "search.csv", "--decisions", "again.csv") == [None, None, "007"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("decision,first id,second id\nmaybe,007,é\n", "row 2: the decision is 'maybe'"),
        ("decision,first id,second id\nmerge,007\n", "needs the ids of two records"),
        ("decision,first id,second id\nmerge,a,b\nkeep apart,b,a\n", "both to merge"),
        (SEARCH, "kpe duplicates"),
        ("", "kpe duplicates"),
    ],
)
def test_a_wrong_table_of_decisions_is_refused(kpe, content, cause):
    Path("pairs.csv").write_text(content, encoding="utf-8")
    status, _, err = kpe("duplicates", "search.csv", "--decisions", "pairs.csv")
    assert status == 1
    assert cause in err
