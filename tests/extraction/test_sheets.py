"""The user's table comes back as it was, with the keyphrases beside it."""

import csv
import io
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest

from kpe_core.documents.document import TypedCell
from kpe_core.extraction.workbook import InputCell, workbook

EXPORTS = Path(__file__).parents[1] / "documents" / "readers" / "exports"


@pytest.fixture
def wide(kpe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status, out, err = kpe("extract", "--method", "singlerank", "--wide", *arguments)
        assert status == 0, err
        return list(csv.DictReader(io.StringIO(out, newline="")))

    return run


def cells(path):
    sheet = openpyxl.load_workbook(path).active
    return [[(cell.value, type(cell.value), cell.number_format) for cell in row] for row in sheet.rows]


def test_every_cell_of_a_workbook_keeps_its_type_and_every_row_its_place(wide):
    book = openpyxl.Workbook()
    for row in [
        ["id", "abstract", "seen", "at", "score", "share", "kept", "code"],
        [104, "The dog.", datetime(2019, 5, 1), time(9, 30), 0.1 + 0.2, 0.125, True, "123"],
        [],
        [105, None, datetime(2020, 1, 2, 3, 4), timedelta(hours=30), -2.5, 1, False, "007"],
        [106, "The cat.", None, None, 1e-9, None, None, "TRUE"],
    ]:
        book.active.append(row)
    book.active["C2"].number_format = "dd/mm/yyyy"
    book.active["F2"].number_format = book.active["F4"].number_format = "0.0%"
    book.save("in.xlsx")
    wide("in.xlsx", "--output", "out.xlsx")
    assert [row[:-1] for row in cells("out.xlsx")] == cells("in.xlsx")
    assert [row[-1][0] for row in cells("out.xlsx")] == ["keyphrases", "dog", None, None, "cat"]


def test_a_number_in_a_csv_file_becomes_one_if_it_looks_the_same(wide):
    Path("in.csv").write_text("id,text,a,b,c,d\n1.10,The dog.,2.50,-3,007,12345678901234567\n")
    wide("in.csv", "--output", "out.xlsx")
    row = cells("out.xlsx")[1]
    assert [value for value, _, _ in row] == ["1.10", "The dog.", 2.5, -3, "007", "12345678901234567", "dog"]
    assert row[2][2] == "0.00"


@pytest.mark.parametrize("value", [datetime(2020, 1, 1, tzinfo=UTC), 2**60, float("inf")])
def test_what_excel_cannot_hold_stays_text(value):
    content = b"".join(workbook([[InputCell(str(value), TypedCell(value))]]))
    assert cells(io.BytesIO(content)) == [[(str(value), str, "General")]]


def test_exports_of_several_databases_share_their_columns(wide):
    rows = wide(*(EXPORTS / name for name in ("three-wos-tabs.txt", "three-scopus.csv", "three.ris")))
    header = [name.casefold() for name in rows[0]]
    assert len(rows) == 9
    assert len(set(header)) == len(header)
    assert not {"ti", "ab", "py", "au", "ut"} & set(header)
    for name in ("title", "abstract", "year", "authors", "id"):
        assert all(row[name] for row in rows), name
    assert [row["duplicate_of"] for row in rows[3:]] == [row["id"] for row in rows[:3]] * 2


def test_similar_columns_of_one_table_stay_apart(wide):
    Path("in.csv").write_text("id,text,Note,note\n1,The dog.,a,b\n")
    assert wide("in.csv") == [{"id": "1", "text": "The dog.", "Note": "a", "note": "b", "keyphrases": "dog"}]
