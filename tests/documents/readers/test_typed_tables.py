"""Workbooks, Parquet files and DataFrames: cells keep their types, and rows their places."""

import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import kpe_core
from kpe_core.documents.document import TypedCell
from kpe_core.documents.reading import Ambiguous, ReadOptions
from kpe_core.documents.sources import load_corpus, read_uploads
from kpe_core.errors import KpeError

DAY = datetime(2019, 5, 3)
WHOLE = ReadOptions(whole_rows=True, every_row=True)


def frame():
    return pd.DataFrame(
        {
            "id": [104.0, 87.0],
            "title": ["Kelp", "Seals"],
            "abstract": ["It grows.", None],
            "keywords": [["algae", "seas"], []],
            "published": pd.to_datetime([DAY, None]),
            "open": pd.array([True, None], dtype="boolean"),
        }
    )


def test_a_workbook_keeps_its_types_and_its_empty_rows():
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["Abstract", "Day", "Share", "Open"], ["Kelp", DAY, 0.25, True], [], [None, DAY], ["Seals", "007"]):
        workbook.active.append(row)
    workbook.active["C2"].number_format = "0.0%"
    workbook.save(content)
    files = [("a.xlsx", content.getvalue())]
    first, blank, textless, last = read_uploads(files, WHOLE).documents
    assert {column: cell.value for column, cell in first.origin.typed.items()} == {
        "Day": DAY,
        "Share": 0.25,
        "Open": True,
    }
    assert first.origin.typed["Share"].number_format == "0.0%"
    assert (first.origin.roles, last.origin.typed, last.origin.has_types) == ({"Abstract": "abstract"}, {}, True)
    assert (blank.warnings, textless.text, textless.origin.typed["Day"].value) == (("The row is empty.",), "", DAY)
    assert [document.id for document in read_uploads(files).documents] == [first.id, last.id]


@pytest.mark.parametrize("as_file", [False, True])
def test_a_frame_and_its_parquet_file(as_file, tmp_path):
    frame().to_parquet(tmp_path / "a.parquet")
    source = tmp_path / "a.parquet" if as_file else frame()
    assert [(d.id, d.title, d.text, d.keyphrases, d.year) for d in kpe_core.read(source)] == [
        ("104", "Kelp", "It grows.", ("algae", "seas"), 2019),
        ("87", "Seals", "", (), None),
    ]
    first, last = load_corpus(source, WHOLE)
    assert (first.origin.typed["published"], first.origin.typed["open"]) == (TypedCell(DAY), TypedCell(True))
    assert (last.origin.cells["published"], last.origin.cells["open"]) == ("", "")


def test_a_frames_named_index_is_a_column_and_its_questions_name_no_flag():
    assert [document.id for document in kpe_core.read(frame().set_index("id"))] == ["104", "87"]
    with pytest.raises(Ambiguous, match="`text_column=`"):
        kpe_core.read(pd.DataFrame({0: ["me"], "said": ["a few words"]}))


def test_a_parquet_file_past_its_limits_is_refused(monkeypatch):
    content = pd.DataFrame({"text": pd.Categorical(["word " * 200_000]).repeat(250)}).to_parquet(store_schema=False)
    with pytest.raises(KpeError, match="200 MB"):
        load_all(content)
    monkeypatch.setattr("kpe_core.documents.readers.frames.MAX_ROW_GROUP_BYTES", 10)
    with pytest.raises(KpeError, match="a row group"):
        load_all(content)


def load_all(content):
    for problem in read_uploads([("a.parquet", content)]).problems:
        raise KpeError(problem.message)
